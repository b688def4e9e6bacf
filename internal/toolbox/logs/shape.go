package logs

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxNumbers is how many numbers of an entry are followed.
const maxNumbers = 12

// shape is an entry with its numbers, times and identifiers taken out. Entries of one shape are one pattern.
type shape struct {
	// key has one space between words, and # for what was taken out.
	key     []byte
	numbers []number
	// words counts the spaces in key.
	words int
	// serverError is true if the entry has an HTTP status of 500 or more.
	serverError bool
}

// number is a quantity in an entry.
type number struct {
	// word and nth say where it is: in which word of the key, and after how many other numbers in that word.
	word, nth int
	// before is the line up to it. text is the number as it was written, with its unit.
	before, text string
	value        float64
}

// Shape returns a line without its numbers, times and identifiers, so that lines of one kind are equal.
func Shape(line string) string {
	var s shape
	s.scan(line)
	return string(s.key)
}

func (s *shape) of(e *entry) {
	*s = shape{key: s.key[:0], numbers: s.numbers[:0]}
	for _, l := range e.lines {
		s.scan(l.text)
		s.space()
	}
}

func (s *shape) space() {
	if len(s.key) > 0 && s.key[len(s.key)-1] != ' ' {
		s.key, s.words = append(s.key, ' '), s.words+1
	}
}

func (s *shape) scan(line string) {
	for at := 0; at < len(line); {
		end, digits := alphanumeric(line, at)
		switch b := line[at]; {
		case b == ' ' || b == '\t':
			s.space()
			at++
		case b == '-' && at > 0 && at+1 < len(line) && isDigit(line[at+1]) && (line[at-1] == ' ' || line[at-1] == '='):
			end = endOfValue(line, at+1)
			s.value(line[:at], line[at:end], line[end:])
			at = end
		case end == at:
			s.key = append(s.key, b)
			at++
		case digits == 0 && (end-at < 8 || !isHex(line[at:end])):
			s.key = append(s.key, line[at:end]...)
			at = end
		default:
			// The letters of a name such as shard12 tell it from replica12.
			if stem := strings.TrimRight(line[at:end], "0123456789"); len(stem) > 1 && len(stem) == end-at-digits && !isHex(stem) {
				s.key = append(s.key, stem...)
			}
			end = endOfValue(line, at)
			s.value(line[:at], line[at:end], line[end:])
			at = end
		}
	}
}

// value takes a number or an identifier out of the key, unless it is a status, which says what happened.
func (s *shape) value(before, text, after string) {
	if len(text) <= 3 && isStatus(before, text, after) {
		s.key = append(s.key, text...)
		s.serverError = s.serverError || len(text) == 3 && text[0] == '5'
		return
	}
	s.key = append(s.key, '#')
	// A number in a path, a date or a name such as worker-3 is no quantity.
	inPath := bytes.IndexByte(s.key[bytes.LastIndexByte(s.key, ' ')+1:], '/') >= 0
	if len(s.numbers) == maxNumbers || inPath || strings.HasSuffix(before, "-") || strings.HasPrefix(after, "/") && len(after) > 1 && after[1] != 's' {
		return
	}
	if value, ok := quantity(text); ok {
		n := number{word: s.words, before: before, text: text, value: value}
		if last := len(s.numbers) - 1; last >= 0 && s.numbers[last].word == n.word {
			n.nth = s.numbers[last].nth + 1
		}
		s.numbers = append(s.numbers, n)
	}
}

func alphanumeric(s string, from int) (end, digits int) {
	for end = from; end < len(s); end++ {
		if isDigit(s[end]) {
			digits++
		} else if !isLetter(s[end]) {
			break
		}
	}
	return end, digits
}

func isHex(s string) bool {
	for i := range len(s) {
		if b := s[i] | 0x20; !isDigit(s[i]) && (b < 'a' || b > 'f') {
			return false
		}
	}
	return true
}

// endOfValue finds the end of something with several parts, such as a time, an address, a UUID or a pod's suffix.
func endOfValue(s string, from int) int {
	end, _ := alphanumeric(s, from)
	for end+1 < len(s) {
		if strings.HasPrefix(s[end:], "µs") {
			return end + len("µs")
		}
		joint := s[end]
		if joint != '.' && joint != ':' && joint != '-' && joint != ',' && joint != '+' {
			break
		}
		next, digits := alphanumeric(s, end+1)
		part := s[end+1 : next]
		generated := joint == '-' && len(part) >= 4 && (isHex(part) || !strings.ContainsAny(part, "aeiouAEIOU"))
		if joint == ',' && digits != 3 || digits == 0 && !generated {
			break
		}
		end = next
	}
	return end
}

// isStatus tells an HTTP status or an exit code from a quantity, by the request or the name in front of it.
func isStatus(before, text, after string) bool {
	code, err := strconv.Atoi(text)
	if err != nil {
		return false
	}
	name := strings.TrimRight(before, `"':= `)
	for _, suffix := range [...]string{"status", "code", "errno", "signal", "http"} {
		if len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix) {
			return true
		}
	}
	if code < 400 || code != 499 && http.StatusText(code) == "" || !strings.HasSuffix(before, " ") ||
		strings.HasPrefix(after, " ms") || strings.HasPrefix(after, " bytes") {
		return false
	}
	name = strings.TrimSuffix(name, " ->")
	previous := name[strings.LastIndexByte(name, ' ')+1:]
	return previous == "|" || previous == "returned" || strings.Contains(previous, "/") || strings.HasPrefix(after, " "+http.StatusText(code)) && code != 499
}

var unitsOfSize = map[string]float64{"k": 1e3, "ki": 1 << 10, "m": 1e6, "mi": 1 << 20, "g": 1e9, "gi": 1 << 30, "t": 1e12, "ti": 1 << 40, "": 1}

// quantity reads a number, a duration or a size, so that 900ms is less than 6s.
func quantity(text string) (float64, bool) {
	end := 0
	for end < len(text) && (isDigit(text[end]) || text[end] == '.' || text[end] == ',' || end == 0 && text[0] == '-') {
		end++
	}
	// A number that is very long or begins with a zero is an identifier.
	if end == 0 || end > 12 && !strings.Contains(text, ".") || end > 1 && text[0] == '0' && isDigit(text[1]) || text[end:] == "b" ||
		strings.Count(text, ".") > 1 || end < len(text) && (text[end] == '-' || text[end] == ':') {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(text[:end], ",", ""), 64)
	if err != nil || end == len(text) {
		return value, err == nil
	}
	if last := text[len(text)-1]; last == 's' || last == 'm' || last == 'h' {
		length, err := time.ParseDuration(text)
		return length.Seconds(), err == nil
	}
	scale, known := unitsOfSize[strings.TrimSuffix(strings.ToLower(text[end:]), "b")]
	return value * scale, known
}
