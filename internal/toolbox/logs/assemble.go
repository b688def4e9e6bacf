package logs

import (
	"regexp"
	"strings"
	"time"
)

const (
	pythonTrace = "Traceback (most recent call last):"
	// maxBlock ends a run of indented lines that is no stack trace, so that a log that is all indented has entries.
	maxBlock = 40
	// together is the longest pause between two lines that only their looks join.
	together = 2 * time.Second
)

var (
	goroutine = regexp.MustCompile(`^goroutine \d+ .*\]:$`)
	goFrame   = regexp.MustCompile(`^([\w./*()\[\]{}%-]+\(.*\)|created by .*|\[signal .*|panic: .* \[recovered.*|runtime stack:|exit status \d+|\.\.\..* frames elided\.\.\.)$`)
)

// expectation is what the lines so far say about the next one.
type expectation int

const (
	anything expectation = iota
	pythonFrames
	pythonChain
	goFrames
)

// assembler puts one entry together.
type assembler struct {
	entry
	expects expectation
	latest  time.Time
	// blank is true if an empty line has come since the latest line.
	blank bool
}

// continuedBy reports whether a line belongs to the entry.
func (a *assembler) continuedBy(at time.Time, s string, structured bool) bool {
	if len(a.lines) == 0 || structured {
		return false
	}
	soon, previous := at.Sub(a.latest) <= together, a.lines[len(a.lines)-1].text
	switch {
	case isIndented(s):
		return a.trace || isFrame(s) || soon && len(a.lines) < maxBlock && !beginsRecord(s)
	case a.expects == pythonFrames:
		return !beginsRecord(s) && s != pythonTrace || isException(s)
	case s == pythonTrace:
		return a.expects == pythonChain || soon && a.announcesTrace()
	case isPythonChain(s), strings.HasPrefix(s, "Caused by: "):
		return true
	case strings.HasPrefix(s, "goroutine ") && goroutine.MatchString(s):
		return a.expects == goFrames || soon && a.announcesTrace()
	case a.expects == goFrames:
		return goFrame.MatchString(s)
	case isGoFunction(s):
		return soon && (isGoPlace(previous) || len(a.lines) == 1 && strings.Contains(previous, "\t") && a.announcesTrace())
	case (s[0] == '#' || s[0] == ';') && !a.trace && isException(a.headline()):
		return soon // The message of a Java exception may have several lines.
	case s == "}" || s == "]" || s == "})":
		return len(a.lines) > 1
	case isException(s):
		// Node points at the failing code with carets before it names the exception.
		return soon && (a.announcesTrace() || strings.Trim(previous, " ^") == "")
	}
	return false
}

// announcesTrace reports whether the entry is a logger's line of the kind that a stack trace follows.
func (a *assembler) announcesTrace() bool {
	first := a.lines[0].text
	return !a.trace && !isException(first) && levelOf(first) >= warning
}

func (a *assembler) add(at time.Time, s string, f *filter) {
	if len(a.lines) == 0 {
		a.at = at
	} else if a.blank {
		a.lines = append(a.lines, line{})
	}
	matched := f != nil && f.matches(s)
	a.lines = append(a.lines, line{text: shorten(s, maxWidth, f), matched: matched})
	if len(a.lines) > maxEntryLines {
		a.lines = abridge(a.lines, maxEntryLines/2)
	}
	a.latest, a.blank, a.matched = at, false, a.matched || matched
	switch {
	case isIndented(s):
		a.trace = a.trace || isFrame(s) || isGoPlace(s)
	case strings.HasSuffix(s, pythonTrace):
		a.trace, a.expects = true, pythonFrames
	case isPythonChain(s):
		a.expects = pythonChain
	case strings.HasPrefix(s, "panic: "), strings.HasPrefix(s, "fatal error: "), strings.HasPrefix(s, "goroutine ") && goroutine.MatchString(s):
		a.trace, a.expects = true, goFrames
	case a.expects != goFrames:
		a.expects = anything
	}
}

func isIndented(s string) bool { return s != "" && (s[0] == ' ' || s[0] == '\t') }

// isFrame reports whether an indented line is a frame of Java, Node or .NET.
func isFrame(s string) bool { return strings.HasPrefix(strings.TrimLeft(s, " \t"), "at ") }

// isGoFunction and isGoPlace tell the two lines of a frame as the logger zap prints it, with no arguments.
func isGoFunction(s string) bool {
	return !strings.ContainsAny(s, " \t") && strings.Contains(s, ".") && !isException(s)
}

func isGoPlace(s string) bool { return strings.HasPrefix(s, "\t") && strings.Contains(s, ".go:") }

func isPythonChain(s string) bool {
	return strings.HasPrefix(s, "During handling of the above exception") || strings.HasPrefix(s, "The above exception was the direct cause")
}

// isException reports whether a line begins with the name of an exception, such as java.io.IOException or TypeError.
func isException(s string) bool {
	name, _, _ := strings.Cut(s, " ")
	name = strings.TrimSuffix(name, ":")
	return name != s && (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")) ||
		strings.Contains(name, ".") && strings.HasSuffix(name, "Exception")
}

// beginsRecord reports whether a line has a time or a level near its start, as a logger writes it.
func beginsRecord(s string) bool {
	_, timed := ownClock(s)
	_, levelled := statedLevel(s)
	return timed || levelled
}
