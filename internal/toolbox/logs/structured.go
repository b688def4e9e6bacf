package logs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// maxDepth is how far nested objects are spelt out as a.b.c=value.
const maxDepth = 3

type field struct{ key, value string }

// role is what a field is for. Fields are shown in this order.
type role int

const (
	timeField role = iota
	levelField
	messageField
	errorField
	otherField
)

func roleOf(key string) role {
	key = strings.ToLower(strings.TrimPrefix(key, "@"))
	switch key {
	case "time", "ts", "t", "timestamp", "asctime":
		return timeField
	case "level", "lvl", "severity", "levelname", "loglevel", "log.level", "log_level", "severitytext":
		return levelField
	case "msg", "message", "event", "log", "fields.message":
		return messageField
	}
	if strings.HasPrefix(key, "err") || strings.HasPrefix(key, "exception") || strings.HasSuffix(key, "error") || strings.HasSuffix(key, ".err") {
		return errorField
	}
	return otherField
}

// restate rewrites a line of JSON or logfmt as its level, message and error, followed by its other fields.
// A value of several lines, such as a stack trace, comes last and on lines of its own.
func restate(s string, at time.Time) (shown string, structured bool) {
	fields := make([]field, 0, 16)
	if s[0] == '{' && s[len(s)-1] == '}' && gjson.Valid(s) {
		fields = flatten(fields, "", gjson.Parse(s), 1)
	} else {
		fields = parseLogfmt(fields, s)
	}
	if len(fields) == 0 {
		return s, false
	}
	roles := make([]role, 0, 16)
	for _, f := range fields {
		r := roleOf(f.key)
		if r < errorField && slices.Contains(roles, r) {
			r = otherField
		}
		roles = append(roles, r)
	}
	out, blocks := make([]byte, 0, 512), ""
	for r := range otherField + 1 {
		for i, f := range fields {
			if roles[i] != r {
				continue
			}
			value, more, _ := strings.Cut(f.value, "\n")
			switch {
			case r == timeField:
				value = ownTime(f, at)
			case r == levelField:
				value = levelName(value)
			case r == errorField && (value == "" || value == "null") && more == "":
				value = ""
			case r != messageField && more != "":
				value, more = "", f.value
			case r != messageField && (value == "" || strings.Contains(value, " ")):
				value = f.key + `="` + value + `"`
			case r != messageField:
				value = f.key + "=" + value
			}
			if value != "" {
				out = append(append(out, ' '), value...)
			}
			if more != "" && len(blocks) < maxLine {
				blocks += "\n" + strings.TrimRight(more, "\n")
			}
		}
	}
	shown = strings.TrimSpace(string(append(out, blocks...)))
	if strings.Contains(s, `\`) {
		// Escapes have been decoded, and may have hidden colours or a credential.
		shown = credentials.String(clean(strings.ReplaceAll(shown, "\r\n", "\n")))
	}
	return cmp.Or(shown, s), true
}

func flatten(fields []field, prefix string, object gjson.Result, depth int) []field {
	object.ForEach(func(key, value gjson.Result) bool {
		switch {
		case value.IsObject() && depth < maxDepth:
			fields = flatten(fields, prefix+key.Str+".", value, depth+1)
		case value.Type == gjson.String:
			fields = append(fields, field{prefix + key.Str, value.Str})
		default:
			fields = append(fields, field{prefix + key.Str, value.Raw})
		}
		return true
	})
	return fields
}

// parseLogfmt returns nothing unless the whole line is pairs of key=value, with a level or a message among them.
func parseLogfmt(fields []field, s string) []field {
	for s != "" {
		end := strings.IndexAny(s, "= ")
		if end <= 0 || s[end] != '=' {
			return nil
		}
		f, rest := field{key: s[:end]}, s[end+1:]
		if strings.HasPrefix(rest, `"`) {
			quoted, err := strconv.QuotedPrefix(rest)
			if err != nil {
				return nil
			}
			f.value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it.
			rest = rest[len(quoted):]
		} else {
			f.value, rest, _ = strings.Cut(rest, " ")
		}
		fields, s = append(fields, f), strings.TrimLeft(rest, " ")
	}
	if !slices.ContainsFunc(fields, func(f field) bool { r := roleOf(f.key); return r == levelField || r == messageField }) {
		return nil
	}
	return fields
}

// ownTime shows a record's time only if it is not the time at which the line was written.
func ownTime(f field, written time.Time) string {
	if own, found := ownClock(f.value); found {
		if agrees(own, written) {
			return ""
		}
		return f.value
	}
	seconds, err := strconv.ParseFloat(f.value, 64)
	if err != nil || !(seconds > 1e9 && seconds < 1e19) {
		return f.key + "=" + f.value
	}
	for seconds > 1e11 {
		seconds /= 1000
	}
	if own := time.Unix(int64(seconds), 0); !agrees(timeOfDay(own), written) {
		return own.UTC().Format(time.RFC3339)
	}
	return ""
}

// numberedLevels are those of pino and Bunyan.
var numberedLevels = map[string]string{"10": "TRACE", "20": "DEBUG", "30": "INFO", "40": "WARN", "50": "ERROR", "60": "FATAL"}

func levelName(value string) string {
	if value != "" && isDigit(value[0]) {
		return cmp.Or(numberedLevels[value], "level="+value)
	}
	return strings.ToUpper(value)
}
