package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins.dev/reins/internal/text"
)

const (
	// maxWidth is how many bytes of a line are kept, and maxEntryLines how many lines of an entry.
	maxWidth      = 4000
	maxEntryLines = 400
)

// entry is one thing that a program logged: a line, or several such as a stack trace.
type entry struct {
	source *Source
	// number is its place in its source, from 1.
	number  int
	at      time.Time
	lines   []line
	trace   bool
	matched bool
}

type line struct {
	text    string
	matched bool
	// skipped is how many lines before this one were left out.
	skipped int
}

// set makes e a copy of another entry, in the memory that e already has.
func (e *entry) set(other *entry) {
	memory := e.lines[:0]
	*e = *other
	e.lines = memory
	e.lines = append(e.lines, other.lines...)
}

func (e *entry) size() (bytes int) {
	for _, l := range e.lines {
		bytes += len(l.text)
	}
	return bytes
}

func (e *entry) saysTheSameAs(other *entry) bool { return slices.Equal(e.lines, other.lines) }

func inOrder(a, b *entry) int {
	return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.source.name, b.source.name), a.number-b.number)
}

// headline is the line that says most: a match of the filter, the exception of a stack trace, and otherwise the first.
func (e *entry) headline() string {
	headline, inPython := e.lines[0].text, false
	for _, l := range e.lines {
		switch {
		case l.matched:
			return l.text
		case strings.HasSuffix(l.text, pythonTrace):
			inPython = true
		case isIndented(l.text) || l.text == "":
		case inPython, isException(strings.TrimPrefix(l.text, "Caused by: ")):
			headline, inPython = l.text, false
		}
	}
	return headline
}

// abridge keeps the most telling lines of an entry in their order: its two ends, the matches of the filter,
// the exceptions, and then the frames that are nearest to those.
func abridge(lines []line, most int) []line {
	most = max(most, 2)
	if len(lines) <= most {
		return lines
	}
	last := len(lines) - 1
	distance := make([]int, len(lines))
	for i, l := range lines {
		switch {
		case i == 0 || i == last:
			distance[i] = -2
		case l.matched:
			distance[i] = -1
		case !isException(strings.TrimPrefix(l.text, "Caused by: ")):
			distance[i] = max(distance[i-1], 0) + 1
		}
	}
	// Python prints the innermost frame last, and the others print it first.
	if slices.ContainsFunc(lines, func(l line) bool { return strings.HasSuffix(l.text, pythonTrace) }) {
		for i := last - 1; i > 0; i-- {
			if distance[i] > 0 {
				distance[i] = max(distance[i+1], 0) + 1
			}
		}
	}
	order := make([]int, len(lines))
	for i := range order {
		order[i] = last - i
	}
	slices.SortStableFunc(order, func(a, b int) int { return distance[a] - distance[b] })
	kept, next := make([]line, 0, most), 0
	for _, i := range slices.Sorted(slices.Values(order[:most])) {
		l := lines[i]
		for _, dropped := range lines[next:i] {
			l.skipped += dropped.skipped + 1
		}
		kept, next = append(kept, l), i+1
	}
	return kept
}

// shorten cuts a line to about a width. It keeps both ends, and the filter's match or else the first word of alarm.
func shorten(s string, width int, f *filter) string {
	if len(s) <= width {
		return s
	}
	focus := findAlarm(s)
	if f != nil {
		if match := f.FindStringIndex(s); match != nil {
			focus = match[0]
		}
	}
	cut := func(bytes int) string { return fmt.Sprintf("…[%d bytes]…", bytes) }
	head, tail := text.Head(s, width*2/3), text.Tail(s, width/3)
	if focus < width/3 || focus >= len(s)-len(tail) {
		return head + cut(len(s)-len(head)-len(tail)) + tail
	}
	head = text.Head(s, width/4)
	rest := text.Tail(s, len(s)-focus+width/12)
	if len(rest) <= width*3/4 {
		return head + cut(len(s)-len(head)-len(rest)) + rest
	}
	middle, tail := text.Head(rest, width/2), text.Tail(s, width/4)
	return head + cut(len(s)-len(head)-len(rest)) + middle + cut(len(rest)-len(middle)-len(tail)) + tail
}
