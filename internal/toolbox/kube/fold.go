package kube

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"reins.dev/reins/internal/text"
)

// maxPatterns bounds the memory that a log of ever new lines takes.
const maxPatterns = 10000

var (
	clockTime = regexp.MustCompile(`(\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d([.,]\d+)?`)
	// beforeStatus tells an HTTP status from a counter, by the request or the name in front of it.
	beforeStatus = regexp.MustCompile(`(?i)(/\S*|status|code|http|[|])["':= ]+$`)
	colour       = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	alarming     = regexp.MustCompile(`(?i)err|fatal|panic|exception|fail|denied|refused|forbidden|time[d ]*out|unable|cannot|\b5\d\d\b|错误|失败|异常`)
)

// pattern is a line with each word that holds a digit blanked, except an HTTP error's status.
func pattern(line string) string {
	var out []byte
	for at := 0; at < len(line); {
		end, digits := at, 0
		for ; end < len(line); end++ {
			if b := line[end]; '0' <= b && b <= '9' {
				digits++
			} else if letter := b | 0x20; letter < 'a' || letter > 'z' {
				break
			}
		}
		isStatus := digits == 3 && end-at == 3 && (line[at] == '4' || line[at] == '5') && beforeStatus.MatchString(text.Tail(line[:at], 200))
		if end = max(end, at+1); digits > 0 && !isStatus {
			out = append(out, '#')
		} else {
			out = append(out, line[at:end]...)
		}
		at = end
	}
	return string(out)
}

// repeat is the latest of the lines that fold together.
type repeat struct {
	line         string
	first, last  time.Time
	count, order int
}

type repeats map[string]*repeat

func (r repeats) add(key, line string, at time.Time, order int) {
	if r[key] == nil {
		r[key] = &repeat{first: at}
	}
	entry := r[key]
	if entry.count++; at.Before(entry.first) {
		entry.first = at
	}
	if !at.Before(entry.last) {
		entry.line, entry.last, entry.order = line, at, order
	}
}

func (r repeats) inOrder() []*repeat {
	return slices.SortedFunc(maps.Values(r), func(a, b *repeat) int { return cmp.Or(a.last.Compare(b.last), a.order-b.order) })
}

// folder shortens a log to a number of lines. It folds equal lines; if that is not enough, lines
// that differ only in numbers; and then it drops the oldest lines that do not look like errors.
type folder struct {
	most, width    int
	total, dropped int
	equal, similar repeats
}

func newFolder(most, width int) *folder {
	return &folder{most: most, width: width, equal: repeats{}, similar: repeats{}}
}

func (f *folder) add(at time.Time, line string) {
	if strings.Contains(line, "\x1b") {
		line = colour.ReplaceAllString(line, "")
	}
	if line = strings.TrimRight(line, " \t\r\n"); line == "" {
		return
	}
	// Cloning lets go of the rest of a long line.
	line = strings.Clone(text.Clip(line, f.width))
	if f.total++; len(f.equal) <= f.most {
		f.equal.add(clockTime.ReplaceAllString(line, ""), line, at, f.total)
	}
	if f.similar.add(pattern(line), line, at, f.total); len(f.similar) > maxPatterns {
		f.keep(maxPatterns / 2)
	}
}

// keep gives up to two thirds of the room to the latest alarming lines, and the rest to the latest of all.
func (f *folder) keep(room int) {
	entries, kept := f.similar.inOrder(), map[*repeat]bool{}
	for _, entry := range slices.Backward(entries) {
		if len(kept) < room*2/3 && alarming.MatchString(entry.line) {
			kept[entry] = true
		}
	}
	for _, entry := range slices.Backward(entries) {
		if len(kept) < room {
			kept[entry] = true
		} else if !kept[entry] {
			f.dropped += entry.count
		}
	}
	maps.DeleteFunc(f.similar, func(_ string, entry *repeat) bool { return !kept[entry] })
}

func (f *folder) lines() []string {
	chosen, likeness := f.equal, ""
	if len(f.equal) > f.most {
		f.keep(f.most)
		chosen, likeness = f.similar, " similar"
	}
	var lines []string
	if f.dropped > 0 {
		lines = append(lines, fmt.Sprintf("(%d other lines not shown; narrow with filter or since)", f.dropped))
	}
	for _, entry := range chosen.inOrder() {
		line := entry.line
		if !clockTime.MatchString(line) {
			line = entry.last.UTC().Format(time.TimeOnly) + " " + line
		}
		if entry.count > 1 {
			line += fmt.Sprintf(" [x%d%s since %s]", entry.count, likeness, entry.first.UTC().Format(time.TimeOnly))
		}
		lines = append(lines, line)
	}
	return lines
}
