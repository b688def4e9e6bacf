package logs

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// lineWidth is the bytes that each line of the query adds to the room. The fewer lines are shown, the wider each may be.
const lineWidth = 200

// Extent says how much was read, as in "80002 lines, 16:05:01 to 16:09:55 UTC".
func (d *Digest) Extent(now time.Time) string {
	clock := d.clock(now)
	extent := plural(d.read, "line", "lines") + ", " + strings.Join(slices.Compact([]string{clock(d.from), clock(d.to)}), " to ") + " UTC"
	if d.query.filter != nil && d.matches > 0 {
		extent += ", " + plural(d.matches, "match", "matches")
	}
	return extent
}

// clock writes times in UTC, with the date unless the whole log is from today.
func (d *Digest) clock(now time.Time) func(time.Time) string {
	layout := time.TimeOnly
	if !d.from.Truncate(24 * time.Hour).Equal(now.Truncate(24 * time.Hour)) {
		layout = "Jan 2 " + layout
	}
	return func(t time.Time) string { return t.UTC().Format(layout) }
}

// Lines shows the log, with a remark in brackets on all that it leaves out. Close every Source first.
func (d *Digest) Lines(now time.Time) []string {
	var rows []row
	var notes []string
	switch {
	case d.Empty():
	case d.matches == 0 && d.query.filter != nil:
		notes = []string{"(No line matches the filter.)"}
	case d.matches == 0:
		notes = []string{"(All lines are blank.)"}
	case d.query.makesPatterns() && d.wantedLines > d.query.Lines:
		rows, notes = d.summary()
	default:
		rows, notes = d.verbatim()
	}
	if d.overlong > 0 {
		notes = append(notes, fmt.Sprintf("(Only the first MiB was read of %s.)", plural(d.overlong, "line", "lines")))
	}
	used := 1
	for _, r := range rows {
		used += r.room
	}
	width, clock := max(lineWidth*d.query.Lines/used, lineWidth), d.clock(now)
	var lines []string
	twoClocks := false
	for _, r := range rows {
		if r.entry == nil {
			lines = append(lines, r.remark)
			continue
		}
		facts, kept := d.describe(r, rows, clock), abridge(r.lines, r.room)
		if r.room == 1 && len(r.lines) > 1 {
			facts, kept = append(facts, fmt.Sprintf("1 of its %d lines", len(r.lines))), []line{{text: r.headline()}}
		}
		for i, l := range kept {
			if l.skipped > 0 {
				lines = append(lines, fmt.Sprintf("  (%s left out)", plural(l.skipped, "line", "lines")))
			}
			shown := shorten(l.text, width, d.query.filter)
			if i == 0 {
				if own, timed := ownClock(shown); !d.query.Raw && (!timed || !agrees(own, r.at)) {
					shown, twoClocks = clock(r.at)+" "+shown, twoClocks || timed
				}
				if len(facts) > 0 {
					shown += " [" + strings.Join(facts, "; ") + "]"
				}
			}
			lines = append(lines, shown)
		}
	}
	if twoClocks {
		notes = append(notes, "(A line's first time is when it was written, in UTC. A second time is by the program's own clock.)")
	}
	return append(notes, lines...)
}

// describe says what a row stands for. It gives lengths of time, which hold whichever clock the line itself uses.
func (d *Digest) describe(r row, rows []row, clock func(time.Time) string) (facts []string) {
	p := r.pattern
	if p == nil {
		return nil
	}
	if r.entry == &p.first {
		return []string{fmt.Sprint("first of ", p.count)}
	}
	if p.count > 1 {
		count := fmt.Sprintf("x%d similar", p.count)
		if slices.ContainsFunc(rows, func(other row) bool { return other.entry == &p.first }) {
			count = fmt.Sprint("last of ", p.count)
		} else if p.first.saysTheSameAs(&p.last) && !p.varied && len(p.movements(clock)) == 0 {
			count = fmt.Sprint("x", p.count)
		}
		if length := p.last.at.Sub(p.first.at).Round(time.Second); length > 0 {
			count += " in " + length.String()
		}
		facts = append([]string{count}, p.movements(clock)...)
	}
	if p.varied {
		facts = append(facts, "words vary")
	}
	if len(d.sources) > 1 && !p.mixed && p.level >= warning {
		facts = append(facts, "only in "+r.source.name)
	}
	return facts
}
