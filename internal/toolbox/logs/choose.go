package logs

import (
	"fmt"
	"slices"
)

// row is an entry that is to be shown, or a remark in place of one.
type row struct {
	*entry
	// room is how many of its lines are shown.
	room int
	// pattern is set if the entry is the first or the last of several.
	pattern *pattern
	remark  string
}

// verbatim shows the entries themselves, source by source.
func (d *Digest) verbatim() (rows []row, notes []string) {
	sources := slices.DeleteFunc(slices.Clone(d.sources), func(s *Source) bool { return len(s.kept.entries) == 0 })
	dropped := 0
	// If there is no room for a line of each source, the latest are shown.
	if most := max(d.query.Lines/(2*d.query.context+1), 1); len(sources) > most {
		slices.SortStableFunc(sources, func(a, b *Source) int { return b.Last.Compare(a.Last) })
		if d.query.Head {
			slices.SortStableFunc(sources, func(a, b *Source) int { return a.First.Compare(b.First) })
		}
		for _, s := range sources[most:] {
			dropped += s.kept.dropped + len(s.kept.entries)
		}
		sources = sources[:most]
	}
	for i, s := range sources {
		share := d.query.Lines
		if d.wantedLines > share {
			share = max(share/len(sources), 2*d.query.context+1)
		}
		s.kept.trim(share, d.query.Head)
		dropped += s.kept.dropped
		entries := s.kept.entries
		if i > 0 && slices.EqualFunc(entries, sources[i-1].kept.entries, func(a, b entry) bool { return a.saysTheSameAs(&b) }) {
			rows = append(rows, row{remark: "In " + s.name + ": the same lines."})
			continue
		}
		if len(d.sources) > 1 {
			rows = append(rows, row{remark: "In " + s.name + ":"})
		}
		for j := range entries {
			if j > 0 && d.query.context > 0 && entries[j].number > entries[j-1].number+1 {
				rows = append(rows, row{remark: "--"})
			}
			rows = append(rows, row{entry: &entries[j], room: min(share, len(entries[j].lines))})
		}
	}
	if dropped > 0 {
		which := "earlier"
		if d.query.Head {
			which = "later"
		}
		notes = append(notes, fmt.Sprintf("(Not shown: %s. Raise lines, or set since or until.)", plural(dropped, which+" entry", which+" entries")))
	}
	return rows, notes
}

// summary shows the last entry of as many patterns as fit, and then their first entries, in the order of time.
func (d *Digest) summary() (rows []row, notes []string) {
	ranked := d.catalog.ranked()
	// Two thirds of the room are for errors. Each gets a line before any stack trace gets a second.
	left, spare, traces := d.query.Lines, d.query.Lines*2/3, 0
	for _, p := range ranked {
		if p.level == failure && len(p.last.lines) > 1 {
			traces++
		} else if p.level == failure {
			spare--
		}
	}
	share := max(spare/max(traces, 1), 1)
	show := func(e *entry, p *pattern, most int) bool {
		if i := slices.IndexFunc(rows, func(r row) bool { return r.source == e.source && r.number == e.number }); i >= 0 {
			if p != nil {
				rows[i].entry, rows[i].pattern = e, p
			}
			return true
		}
		room := min(len(e.lines), most, left)
		if room == 0 {
			return false
		}
		rows, left = append(rows, row{entry: e, room: room, pattern: p}), left-room
		return true
	}

	var shown []*pattern
	hidden := d.catalog.forgotten
	for i, p := range ranked {
		most := 1
		if p.level == failure {
			most = share
		}
		if show(&p.last, p, most) {
			shown = append(shown, p)
		} else {
			hidden.add(p)
		}
		// The first error is among the first two patterns. It and what led up to it come before all the rest.
		if i == min(1, len(ranked)-1) {
			for _, p := range shown {
				if p.level == failure && p.first.at.Equal(d.firstError) && len(p.first.lines) == 1 && !p.first.saysTheSameAs(&p.last) {
					show(&p.first, p, 1)
				}
			}
			// In very little room, further errors matter more than a second entry before the first.
			for j := range slices.Backward(d.beforeError) {
				if j < len(d.beforeError)-1 && spare < traces {
					break
				}
				show(&d.beforeError[j], nil, 1)
			}
		}
	}
	showFirsts := func(oneLine bool) {
		for _, p := range shown {
			if (len(p.first.lines) == 1) == oneLine && len(p.first.lines) <= left && !p.first.saysTheSameAs(&p.last) {
				show(&p.first, p, len(p.first.lines))
			}
		}
	}
	showFirsts(true)
	for i := range rows {
		more := min(len(rows[i].lines)-rows[i].room, left)
		rows[i].room, left = rows[i].room+more, left-more
	}
	showFirsts(false)
	slices.SortFunc(rows, func(a, b row) int { return inOrder(a.entry, b.entry) })

	const advice = "Query the log with a filter or more lines."
	if others := plural(hidden.others, "other entry", "other entries"); hidden.errors > 0 {
		notes = append(notes, fmt.Sprintf("(Not shown: %s and %s. %s)", plural(hidden.errors, "more ERROR", "more ERRORS"), others, advice))
	} else if hidden.others > 0 {
		notes = append(notes, fmt.Sprintf("(Not shown: %s. %s)", others, advice))
	}
	return rows, notes
}

func plural(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprint(count, " ", many)
}
