package logs

import (
	"strings"
	"unicode/utf8"
)

// level is how much an entry matters.
type level byte

const (
	routine level = iota
	// suspect is an entry that has a word of alarm, though its logger gave it a low level.
	suspect
	warning
	failure
)

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

// nextWord finds the next run of ASCII letters. At the end of s, start equals end.
func nextWord(s string, from int) (start, end int) {
	for start = from; start < len(s) && !isLetter(s[start]); {
		start++
	}
	for end = start; end < len(s) && isLetter(s[end]); {
		end++
	}
	return start, end
}

// lower writes a word in lower case into a buffer. It keeps the end of a word that is too long.
func lower(buffer *[16]byte, word string) []byte {
	word = word[max(len(word)-len(buffer), 0):]
	for i := range len(word) {
		buffer[i] = word[i] | 0x20
	}
	return buffer[:len(word)]
}

func levelOf(s string) level {
	stated, isStated := statedLevel(s)
	switch {
	case stated > routine:
		return stated
	case findAlarm(s) < 0:
		return routine
	case isStated:
		return suspect
	}
	return failure
}

// statedLevel finds the level that a logger has put among the first words of a line.
func statedLevel(s string) (l level, found bool) {
	// klog begins a line with a letter and the date, as in E0131.
	if len(s) > 14 && s[5] == ' ' && s[8] == ':' && isDigit(s[1]) {
		if i := strings.IndexByte("IWEF", s[0]); i >= 0 {
			return [...]level{routine, warning, failure, failure}[i], true
		}
	}
	var buffer [16]byte
	for n, end := 0, 0; n < 8 && end < len(s); n++ {
		var start int
		start, end = nextWord(s, end)
		switch string(lower(&buffer, s[start:end])) {
		case "trace", "debug", "dbg", "info", "inf", "information", "notice":
			l = routine
		case "warn", "warning", "wrn":
			l = warning
		case "error", "err", "fatal", "ftl", "panic", "crit", "critical", "severe", "emerg":
			l = failure
		default:
			continue
		}
		// In lower case, it is a level only where a logger would set it apart, and not in a sentence or a path.
		before, after := s[:start], s[end:]
		if !isInName(before, after) && (s[end-1] < 'a' && !strings.HasPrefix(after, "=") || strings.HasSuffix(before, "[") ||
			strings.HasSuffix(before, "\t") || strings.HasSuffix(before, "level=") ||
			n <= 2 && strings.HasPrefix(after, ":") && !isNothing(after) || start == 0 && strings.HasPrefix(after, " ")) {
			return l, true
		}
	}
	return routine, false
}

var chineseAlarms = []string{"错误", "失败", "异常", "超时", "拒绝", "无法"}

// findAlarm returns the place of the first word that tells of a failure, or -1.
func findAlarm(s string) int {
	var buffer [16]byte
	for start, end := nextWord(s, 0); start < end; start, end = nextWord(s, end) {
		if end-start < 3 {
			continue
		}
		word, before, after := s[start:end], s[:start], s[end:]
		switch string(lower(&buffer, word)) {
		case "timeout":
			// With a number after it, it is a setting.
			if value := strings.TrimLeft(after, `=:" `); value != "" && isDigit(value[0]) || strings.HasPrefix(after, " is ") || strings.HasPrefix(after, " set ") {
				continue
			}
		case "err", "error", "errors", "fatal", "panic", "panicked", "exception", "fail", "fails", "failed", "failing", "failure", "failures",
			"denied", "refused", "forbidden", "unauthorized", "unable", "cannot", "unreachable", "unavailable", "exceeded", "exhausted",
			"killed", "oomkilled", "segfault", "segmentation", "deadlock", "corrupt", "corrupted", "crashed", "aborted",
			"econnrefused", "econnreset", "etimedout", "enotfound", "enospc", "eacces":
		case "timed", "could", "out", "space", "such":
			if !hasPhrase(before, word, after) {
				continue
			}
			return start
		default:
			if !strings.HasSuffix(word, "Error") && !strings.HasSuffix(word, "Exception") {
				continue
			}
			before = strings.TrimSuffix(before, ".")
		}
		if !isInName(before, after) && !isNothing(after) && !strings.HasSuffix(before, " 0 ") && before != "0 " &&
			!strings.HasSuffix(before, "no ") && !strings.HasSuffix(before, "No ") && !strings.HasSuffix(before, "without ") {
			return start
		}
	}
	if utf8.RuneCountInString(s) < len(s) {
		for _, word := range chineseAlarms {
			if at := strings.Index(s, word); at >= 0 {
				return at
			}
		}
	}
	return -1
}

// hasPhrase reports whether a word that is harmless alone is part of a phrase that tells of a failure.
func hasPhrase(before, word, after string) bool {
	switch strings.ToLower(word) {
	case "timed":
		return strings.HasPrefix(after, " out")
	case "could":
		return strings.HasPrefix(after, " not ")
	case "out":
		return strings.HasPrefix(after, " of memory")
	}
	return strings.HasSuffix(before, "no ") || strings.HasSuffix(before, "No ")
}

// isInName reports whether a word is part of a path or a longer name, such as /errors or error_rate.
func isInName(before, after string) bool {
	return before != "" && strings.IndexByte("/_", before[len(before)-1]) >= 0 ||
		len(before) > 1 && before[len(before)-1] == '-' && !isDigit(before[len(before)-2]) && before[len(before)-2] != ' ' ||
		len(after) > 1 && strings.IndexByte("/_-.", after[0]) >= 0 && isLetter(after[1])
}

// isNothing reports whether what follows a word gives it an empty value, as in errors=0 or "error": null.
func isNothing(after string) bool {
	after = strings.TrimPrefix(after, `"`)
	if after == "" || after[0] != '=' && after[0] != ':' {
		return false
	}
	value := strings.TrimLeft(after[1:], " ")
	if end := strings.IndexAny(value, " ,;})"); end >= 0 {
		value = value[:end]
	}
	switch value {
	case "0", "null", "nil", "<nil>", "none", "None", "false", `""`, "[]":
		return true
	}
	return false
}
