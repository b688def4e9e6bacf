package logs

import (
	"slices"
	"strings"
	"time"
)

// pattern sums up the entries of one shape and level.
type pattern struct {
	level       level
	count       int
	first, last entry
	spreads     []spread
	// mixed is true if its entries come from more than one source.
	mixed bool
	// varied is true if its entries differ in words too, and not only in numbers.
	varied bool
}

// spread is how far one number of a pattern has moved.
type spread struct {
	low, high number
	// peak is when the highest value was written.
	peak time.Time
	sum  float64
}

func (p *pattern) size() int { return p.first.size() + p.last.size() }

func (p *pattern) add(e *entry, numbers []number) {
	p.cover(e, e, 1)
	for _, n := range numbers {
		p.widen(spread{low: n, high: n, peak: e.at, sum: n.value})
	}
}

func (p *pattern) merge(other *pattern) {
	p.cover(&other.first, &other.last, other.count)
	p.mixed, p.varied = p.mixed || other.mixed, true
	for _, s := range other.spreads {
		p.widen(s)
	}
}

func (p *pattern) cover(first, last *entry, count int) {
	p.mixed = p.mixed || p.count > 0 && last.source != p.last.source
	if p.count == 0 || inOrder(first, &p.first) < 0 {
		p.first.set(first)
	}
	if p.count == 0 || inOrder(last, &p.last) > 0 {
		p.last.set(last)
	}
	p.count += count
}

func (p *pattern) widen(by spread) {
	for i := range p.spreads {
		if s := &p.spreads[i]; s.low.word == by.low.word && s.low.nth == by.low.nth {
			s.sum += by.sum
			if by.low.value < s.low.value {
				s.low = by.low.detached()
			}
			if by.high.value > s.high.value {
				s.high, s.peak = by.high.detached(), by.peak
			}
			return
		}
	}
	if len(p.spreads) < maxNumbers {
		by.low, by.high = by.low.detached(), by.high.detached()
		p.spreads = append(p.spreads, by)
	}
}

// detached returns a number that does not keep its whole line in memory.
func (n number) detached() number {
	n.before, n.text = strings.Clone(n.before[max(len(n.before)-32, 0):]), strings.Clone(n.text)
	return n
}

// label is the word in front of a number, if there is one.
func (n number) label() string {
	before := strings.TrimRight(n.before, `"':=( `)
	start := strings.LastIndexFunc(before, func(r rune) bool { return r > 0x7f || !isLetter(byte(r)) && r != '_' })
	if start >= 0 && (before[start] > 0x7f || isDigit(before[start]) || before[start] == '/') {
		return ""
	}
	return before[start+1:]
}

// movements describes each number that has moved, as in "took 100ms..6s". Identifiers have no range worth knowing.
func (p *pattern) movements(clock func(time.Time) string) []string {
	var moved []string
	for _, s := range p.spreads {
		label := s.high.label()
		if s.low.value == s.high.value || slices.Contains([]string{"id", "pid", "port"}, strings.ToLower(label)) ||
			strings.HasSuffix(label, "_id") || strings.HasSuffix(label, "Id") || strings.HasSuffix(label, "ID") {
			continue
		}
		described := strings.TrimSpace(label + " " + s.low.text + ".." + s.high.text)
		if mean := s.sum / float64(p.count); mean > 0 && s.high.value > 5*mean && s.peak.After(p.first.at) && s.peak.Before(p.last.at) {
			described += " with its peak at " + clock(s.peak)
		}
		moved = append(moved, described)
	}
	return moved
}
