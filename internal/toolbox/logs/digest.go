package logs

import (
	"slices"
	"time"

	"reins.dev/reins/internal/text"
)

const (
	// leadUp is how many entries before the first error are shown.
	leadUp = 2
	// lastEntries is how many entries Highlights gives from the end of a log, and headlineWidth how long each may be.
	lastEntries, headlineWidth = 3, 200
)

// Digest collects the wanted entries of one or more sources. It is not safe for concurrent use.
type Digest struct {
	query   Query
	sources []*Source
	catalog catalog
	// read counts the lines in the query's time, and overlong those that were longer than maxLine.
	read, overlong int
	from, to       time.Time
	// matches counts the entries that the filter matched, and wantedLines the lines that would have to be shown.
	matches, wantedLines int
	firstError           time.Time
	beforeError          []entry
}

// NewDigest returns an empty Digest.
func NewDigest(query Query) *Digest {
	// A match must not be pushed out by its own context.
	query.context = min(query.context, max((query.Lines-1)/2, 1))
	return &Digest{query: query, catalog: catalog{patterns: map[string]*pattern{}, families: map[familyKind][]*family{}}}
}

// Source adds a source, such as a pod.
func (d *Digest) Source(name string) *Source {
	s := &Source{name: name, digest: d, recent: make([]entry, max(d.query.context, lastEntries, leadUp))}
	d.sources = append(d.sources, s)
	return s
}

// Share divides a number of lines among digests that are shown together. What a short log leaves goes to the longer ones.
func Share(lines int, digests []*Digest) {
	needs := func(d *Digest) int { return min(d.wantedLines, d.query.Lines) }
	for i, d := range slices.SortedFunc(slices.Values(digests), func(a, b *Digest) int { return needs(a) - needs(b) }) {
		d.query.Lines = min(d.query.Lines, max(lines/(len(digests)-i), FewLines))
		lines -= needs(d)
	}
}

// Empty reports whether no line was written in the query's time.
func (d *Digest) Empty() bool { return d.read == 0 }

func (d *Digest) count(at time.Time) {
	d.read++
	if d.read == 1 || at.Before(d.from) {
		d.from = at
	}
	if at.After(d.to) {
		d.to = at
	}
}

func (d *Digest) add(e *entry) {
	d.wantedLines += len(e.lines)
	if !d.query.makesPatterns() || d.wantedLines <= d.query.Lines {
		e.source.kept.add(e, d.query.Lines, d.query.Head)
	}
	if d.query.makesPatterns() && d.catalog.add(e) == failure && (d.firstError.IsZero() || e.at.Before(d.firstError)) {
		d.firstError = e.at
		if d.query.filter == nil {
			d.beforeError = e.source.before(e, leadUp)
		}
	}
}

// window holds the first or the last entries of a source, up to a number of lines.
type window struct {
	entries []entry
	lines   int
	// dropped counts the entries that it has let go.
	dropped int
}

func (w *window) add(e *entry, most int, head bool) {
	if head && w.dropped > 0 {
		w.dropped++
		return
	}
	var own entry
	own.set(e)
	w.entries, w.lines = append(w.entries, own), w.lines+len(e.lines)
	w.trim(most, head)
}

// trim lets go of whole entries, but keeps one however long it is.
func (w *window) trim(most int, head bool) {
	for ; w.lines > most && len(w.entries) > 1; w.dropped++ {
		if last := len(w.entries) - 1; head {
			w.lines, w.entries = w.lines-len(w.entries[last].lines), w.entries[:last]
		} else {
			w.lines, w.entries = w.lines-len(w.entries[0].lines), w.entries[1:]
		}
	}
}

// Highlights is what a health check needs from a log.
type Highlights struct {
	// Errors has the patterns of errors and then those of warnings, each with the latest first.
	Errors []Pattern
	// Last has the last three entries, one line each.
	Last []string
	// Ended is true if Last is from a run of the container that has ended.
	Ended bool
	// Partial is true if there may be errors that Errors lacks, because the log was too long or a part was unreadable.
	Partial bool
}

// Pattern is the errors or warnings that differ only in numbers, times and names.
type Pattern struct {
	// Warning is true for a warning, and false for an error.
	Warning bool
	// Text is the latest entry as one short line. For a stack trace, that is its exception.
	Text        string
	Count       int
	First, Last time.Time
}

// Highlights returns the errors of all sources, and the last entries of the first source that has any.
func (d *Digest) Highlights() Highlights {
	brief := func(e *entry) string { return text.Line(shorten(e.headline(), headlineWidth, nil), 2*headlineWidth) }
	h := Highlights{Partial: d.catalog.forgotten.errors > 0}
	patterns := slices.DeleteFunc(d.catalog.ranked(), func(p *pattern) bool { return p.level < warning })
	slices.SortFunc(patterns, func(a, b *pattern) int {
		if a.level != b.level {
			return int(b.level) - int(a.level)
		}
		return inOrder(&b.last, &a.last)
	})
	for _, p := range patterns {
		h.Errors = append(h.Errors, Pattern{Warning: p.level == warning, Text: brief(&p.last), Count: p.count, First: p.first.at, Last: p.last.at})
	}
	if i := slices.IndexFunc(d.sources, func(s *Source) bool { return s.entries > 0 }); i >= 0 {
		for _, e := range d.sources[i].before(&entry{number: d.sources[i].entries + 1}, lastEntries) {
			h.Last = append(h.Last, brief(&e))
		}
	}
	return h
}
