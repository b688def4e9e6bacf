package mask

import (
	"slices"
	"strings"
	"sync"
)

// maxName bounds a name, and how far text is searched for what surrounds a value.
const maxName = 128

// keywordIndex finds the places at which a sensitive name may be.
var keywordIndex = sync.OnceValue(func() *index[string] {
	keywords := &index[string]{}
	for word := range strings.FieldsSeq("pass pwd secret token key credential 密码 口令 密钥 令牌") {
		for _, form := range slices.Compact([]string{word, capitalized(word), strings.ToUpper(word)}) {
			keywords.add(form, form)
		}
	}
	return keywords
})

func capitalized(word string) string {
	if !isLetter(word[0]) {
		return word
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

func inName(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' || b == '-' || b == '.' }

// findAssignments finds the values that are given to sensitive names, as in password=X, "token": "X" or --api-key X.
func findAssignments(s string) []span {
	var spans []span
	done := 0
	for at, keywords := range keywordIndex().scan(s) {
		i := slices.IndexFunc(keywords, func(keyword string) bool { return strings.HasPrefix(s[at:], keyword) })
		if at < done || i < 0 {
			continue
		}
		start, end := at, at+len(keywords[i])
		for start > 0 && at-start < maxName && inName(s[start-1]) {
			start--
		}
		for end < len(s) && end-at < maxName && inName(s[end]) {
			end++
		}
		// The n of an escaped line break is no part of the name.
		if start > 0 && start < at && s[start-1] == '\\' {
			start++
		}
		done = end
		a := assignment{before: s[max(start-maxName, 0):start], name: s[start:end], rest: s[end:min(len(s), end+maxShape/2)]}
		a.sensitivity = sensitivityOf(a.name)
		if a.sensitivity == harmless {
			continue
		}
		value := a.value()
		if text := a.rest[value.start:value.end]; !strings.HasPrefix(text, Marker) && a.sensitivity.covers(text) {
			spans, done = append(spans, span{end + value.start, end + value.end}), end+value.end
		} else if len(text) > maxName {
			done = end + value.end
		}
	}
	return spans
}

// assignment is a sensitive name with the text around it.
type assignment struct {
	before, name, rest string
	sensitivity        sensitivity
}

// skip returns the place of the first byte of s from a given one that is not in the set.
func skip(s string, from int, set string) int { return len(s) - len(strings.TrimLeft(s[from:], set)) }

// value returns the value's place in rest. It is empty if the name is not given one.
func (a assignment) value() span {
	rest := a.rest
	// A list of variables has the name in one field and the value in the next.
	if at := skip(rest, 0, "\\\"', \r\n"); at > 0 && strings.HasPrefix(rest[at:], "value") && strings.HasSuffix(strings.TrimRight(a.before, `\"':= `), "name") {
		inner := assignment{name: a.name, rest: rest[at+len("value"):], sensitivity: a.sensitivity}.value()
		return span{at + len("value") + inner.start, at + len("value") + inner.end}
	}
	if strings.HasPrefix(rest, ">") && strings.HasSuffix(a.before, "<") {
		if end := strings.IndexAny(rest, "<\n"); end > 0 && strings.HasPrefix(rest[end:], "</") {
			return span{1, end}
		}
		return span{}
	}
	nameEnd := skip(rest, 0, `\"']`)
	at := skip(rest, nameEnd, " \t")
	separator := ""
	for _, candidate := range [...]string{"==", "::", "=>", ":=", "=", ":", "："} {
		if strings.HasPrefix(rest[at:], candidate) {
			separator = candidate
			break
		}
	}
	switch separator {
	case "":
		return a.flagValue()
	case "==", "::":
		return span{}
	}
	from := skip(rest, at+len(separator), " \t")
	spaced := from > at+len(separator)
	// After a quoted name in a sentence comes the reason, as in: key "password": not found.
	switch quotedName := nameEnd > 0; {
	case from == len(rest), a.name == "PASS" && separator == ":", strings.HasSuffix(a.before, "checksum/"), separator == "=" && spaced && at == 0:
		return span{}
	case isQuote(rest[from:]):
		return quoted(rest, from)
	case separator == "=" && !spaced:
		return a.afterEquals(from)
	case strings.IndexByte("{[(<", rest[from]) >= 0:
		return span{}
	case a.beginsLine() && spaced && !quotedName:
		return a.restOfLine(from)
	case separator == ":" && !spaced && !quotedName && (strings.Contains(a.name, "-") || strings.HasSuffix(a.before, "/") || strings.HasSuffix(a.before, ":")):
		return span{} // It is an image's tag, a port or a part of an ARN.
	}
	return a.inSentence(from)
}

func isQuote(s string) bool {
	s = strings.TrimLeft(s, `\`)
	return s != "" && (s[0] == '"' || s[0] == '\'')
}

// quoted returns what is between a quote, which may itself be escaped, and its partner or the end of the line.
func quoted(s string, from int) span {
	start := skip(s, from, `\`) + 1
	quote := s[from:start]
	end := start
	for ; end < len(s) && s[end] != '\n'; end++ {
		// YAML and SQL escape a single quote by doubling it.
		if s[end] == '\\' && !strings.HasPrefix(s[end:], quote) || quote == "'" && strings.HasPrefix(s[end:], "''") && end > start {
			end++
		} else if strings.HasPrefix(s[end:], quote) {
			break
		}
	}
	return span{start, min(end, len(s))}
}

// word returns a value with no quotes. Punctuation ends it only where something else can be seen to follow.
func word(s string, from int) span {
	end := from
	for ; end < len(s) && !isSpace(s[end]); end++ {
		next := s[end+1:]
		if b := s[end]; b == '\\' && next != "" && strings.IndexByte(`nrt"'`, next[0]) >= 0 ||
			(b == '"' || b == '\'') && (next == "" || !inName(next[0])) ||
			(b == '&' || b == ';' || b == ',') && beginsPair(next) || strings.HasPrefix(s[end:], "，") || strings.HasPrefix(s[end:], "。") {
			break
		}
	}
	value := strings.TrimRight(s[from:end], ",;")
	if !strings.ContainsAny(value, "([{") {
		value = strings.TrimRight(value, ",;)]}")
	}
	return span{from, from + len(value)}
}

// beginsPair reports whether text begins with a name and its separator.
func beginsPair(s string) bool {
	for i := 0; i < len(s) && i < maxName/4; i++ {
		if !inName(s[i]) && s[i] != ' ' {
			return i > 0 && s[i] == '=' || s[i] == '"'
		}
	}
	return false
}

func (a assignment) afterEquals(from int) span {
	line, _, _ := strings.Cut(a.rest[from:min(len(a.rest), from+maxName)], "\n")
	for _, ends := range [...][2]string{{"{{", "}}"}, {"{", "}"}, {"<", ">"}} {
		if end := strings.Index(line, ends[1]); strings.HasPrefix(line, ends[0]) && end > 0 {
			return span{from, from + end + len(ends[1])}
		}
	}
	// In a connection string, a value may have spaces.
	if end := strings.IndexByte(line, ';'); strings.HasSuffix(a.before, ";") && end >= 0 && !strings.ContainsAny(line[:end], `="`) {
		return span{from, from + end}
	}
	return word(a.rest, from)
}

// flagValue returns the argument after a flag such as --password, on a command line or in a list.
func (a assignment) flagValue() span {
	from := skip(a.rest, 0, " ")
	if next := skip(a.rest, 0, "\r\n "); strings.HasPrefix(a.rest[next:], "- ") {
		from = next + len("- ")
	} else if strings.Contains(a.rest[:next], "\n ") && a.beginsLine() {
		from = next
	} else if next := skip(a.rest, 0, `\"'`); next > 0 && strings.HasPrefix(a.rest[next:], ",") {
		from = skip(a.rest, next+1, " \r\n")
	}
	if !strings.HasPrefix(a.name, "-") || from == 0 {
		return span{}
	}
	value := word(a.rest, from)
	if isQuote(a.rest[from:]) {
		value = quoted(a.rest, from)
	}
	if text := a.rest[value.start:value.end]; strings.HasPrefix(text, "-") || isProse(text) {
		return span{}
	}
	return value
}

func (a assignment) beginsLine() bool {
	before := strings.TrimRight(a.before, " \t-#")
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, `\n`) || before == "\ufeff"
}

// restOfLine returns the value of a line in YAML, INI or a properties file, which may have spaces.
func (a assignment) restOfLine(from int) span {
	line, below, _ := strings.Cut(a.rest[from:], "\n")
	for _, end := range [...]string{`\n`, `\r`, " #"} {
		line, _, _ = strings.Cut(line, end)
	}
	line = strings.TrimRight(line, " \t\r")
	first, _, _ := strings.Cut(line, " ")
	switch {
	case line != "" && strings.Trim(line, "|>+-") == "":
		return a.block(len(a.rest) - len(below))
	case isPlaceholder(line), isProse(first) && first != line:
		return span{}
	case first != line && (a.sensitivity != passwordName || strings.ContainsAny(line[len(first):], `:=("`)), strings.ContainsAny(line, `",`):
		return a.inSentence(from)
	}
	return span{from, from + len(line)}
}

// block returns the lines of a YAML block, which are indented more deeply than the name.
func (a assignment) block(from int) span {
	depth := len(a.before) - len(strings.TrimRight(a.before, " -"))
	value := span{skip(a.rest, from, " "), from}
	first := value.start - from
	for line := range strings.Lines(a.rest[from:]) {
		if indent := skip(line, 0, " "); indent <= depth || indent < first {
			break
		}
		value.end, from = from+len(strings.TrimRight(line, "\r\n")), from+len(line)
	}
	return span{min(value.start, value.end), value.end}
}

// inSentence returns the word after a colon, unless it begins a reason, as in "cannot get token: connection refused".
func (a assignment) inSentence(from int) span {
	value := word(a.rest, from)
	text, after := a.rest[value.start:value.end], a.rest[value.end:]
	if text == "" || isProse(text) || strings.HasSuffix(text, ":") || strings.Contains(text, "://") {
		return span{}
	}
	plain := strings.Trim(text[1:], lowerCase+".-") == "" || text[0] > 0x7f
	continues := len(after) > 1 && after[0] == ' ' && isLetter(after[1]) && !beginsPair(after[1:]) && a.rest[from-1] == ' '
	if plain && (continues && a.tellsOfFailure() || a.sensitivity == ambiguous || text[0] > 0x7f) || a.sensitivity != passwordName && strings.Trim(text, "0123456789") == "" {
		return span{}
	}
	return value
}

// tellsOfFailure reports whether the name ends a clause such as "failed to read password", after which a reason is due.
func (a assignment) tellsOfFailure() bool {
	clause := strings.ToLower(a.before[strings.LastIndexAny(a.before, "\n:,=")+1:])
	return slices.ContainsFunc(failureWords, func(word string) bool { return strings.Contains(clause, word) })
}

var failureWords = strings.Fields("fail error cannot can't unable invalid could bad wrong read get fetch load check verif pars refresh")

var proseWords = strings.Fields("a an the is was are must should can cannot could not no to or and for in of with when if flag option argument " +
	"invalid incorrect wrong missing expired empty failed error unauthorized forbidden denied authentication permission too " +
	"mismatch timeout unknown eof ok changed updated accepted rejected")

func isProse(word string) bool {
	return slices.Contains(proseWords, strings.ToLower(strings.TrimRight(word, ".,")))
}

// findDSNs finds the password in user:password@tcp(host), as Go's driver for MySQL takes it.
func findDSNs(s string) []span {
	var spans []span
	for from := 0; ; {
		at := strings.Index(s[from:], "@tcp(")
		if at < 0 {
			return spans
		}
		at += from
		login := s[max(at-maxName, from):at]
		login = login[strings.LastIndexAny(login, " \t\n\"'")+1:]
		if _, password, found := strings.Cut(login, ":"); found && !strings.HasPrefix(password, "//") && passwordName.covers(password) {
			spans = append(spans, span{at - len(password), at})
		}
		from = at + 1
	}
}
