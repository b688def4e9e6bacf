package logs

import (
	"maps"
	"slices"
	"strings"
)

const (
	// These bound the memory that a log of ever new lines takes.
	maxPatterns     = 4000
	maxPatternBytes = 8 << 20
	// maxVariants is how many different words one place in a line may have before it counts as a name, such as a user's.
	// Errors are allowed more, because there the word may be the cause. One error on many paths has a single cause.
	maxVariants, maxErrorVariants, maxFailingPaths = 8, 24, 3
	// maxFamilies bounds the families that a new shape is compared with, and maxFamilyWords the length of their lines.
	maxFamilies, maxFamilyWords = 32, 64
)

// catalog sorts entries into patterns.
type catalog struct {
	patterns map[string]*pattern
	families map[familyKind][]*family
	bytes    int
	// forgotten counts the entries whose patterns were let go to save memory.
	forgotten tally
	shape     shape
}

// tally counts entries that are not shown.
type tally struct{ errors, others int }

func (t *tally) add(p *pattern) {
	if p.level == failure {
		t.errors += p.count
	} else {
		t.others += p.count
	}
}

type familyKind struct {
	level level
	words int
}

// family is the shapes that share most of their words. It finds the places at which they hold names.
type family struct {
	// variants has the words that were seen at each place. It is nil at a place that holds names.
	variants [][]string
	keys     []string
}

// add files an entry, and returns its level.
func (c *catalog) add(e *entry) level {
	c.shape.of(e)
	l := levelOf(e.lines[0].text)
	if l != warning && (e.trace || c.shape.serverError) {
		l = failure
	}
	// The level is the key's last word, so that entries of different levels are never one pattern.
	c.shape.key = append(c.shape.key, '0'+byte(l))
	p := c.patterns[string(c.shape.key)]
	if p == nil {
		p = c.place(string(c.shape.key), l, len(e.lines) == 1)
	}
	c.bytes -= p.size()
	p.add(e, c.shape.numbers)
	c.bytes += p.size()
	if len(c.patterns) > maxPatterns || c.bytes > maxPatternBytes {
		c.forget()
	}
	return l
}

// place finds or makes the pattern for a shape that has none of its own.
func (c *catalog) place(key string, l level, oneLine bool) *pattern {
	var f *family
	if oneLine && c.shape.words <= maxFamilyWords {
		words := strings.Split(key, " ")
		f = c.familyOf(words, l)
		if f != nil {
			if f.learn(words, l) {
				c.regroup(f)
			}
			key = f.key(words)
		}
	}
	if c.patterns[key] == nil {
		c.patterns[key] = &pattern{level: l}
		if f != nil {
			f.keys = append(f.keys, key)
		}
	} else {
		c.patterns[key].varied = true
	}
	return c.patterns[key]
}

func (c *catalog) familyOf(words []string, l level) *family {
	kind := familyKind{l, len(words)}
	for _, f := range c.families[kind] {
		if f.resembles(words) {
			return f
		}
	}
	if len(c.families[kind]) == maxFamilies {
		return nil
	}
	f := &family{variants: make([][]string, len(words))}
	for i, word := range words {
		f.variants[i] = []string{word}
	}
	c.families[kind] = append(c.families[kind], f)
	return f
}

// resembles reports whether at least half of a shape's words are those of the family's first shape.
// Times, numbers and the level are in every line, so only words with a small letter are counted.
func (f *family) resembles(words []string) bool {
	same, different := 0, 0
	for i, word := range words {
		if f.variants[i] == nil || word != f.variants[i][0] {
			different++
		} else if strings.ContainsFunc(word, func(r rune) bool { return r >= 'a' }) || word == "GET" || word == "POST" {
			same++
		}
	}
	return same >= different
}

// learn notes a shape's words, and reports whether another place has turned out to hold names.
func (f *family) learn(words []string, l level) (changed bool) {
	for i, word := range words {
		if f.variants[i] == nil || slices.Contains(f.variants[i], word) {
			continue
		}
		most := maxVariants
		if l == failure && strings.Contains(word, "/") {
			most = maxFailingPaths
		} else if l == failure {
			most = maxErrorVariants
		}
		f.variants[i] = append(f.variants[i], strings.Clone(word))
		if len(f.variants[i]) > most {
			f.variants[i], changed = nil, true
		}
	}
	return changed
}

// key joins words, with a star for each name. It changes the slice.
func (f *family) key(words []string) string {
	for i := range words {
		if f.variants[i] == nil {
			words[i] = "*"
		}
	}
	return strings.Join(words, " ")
}

// regroup merges the patterns of a family that differ only in names.
func (c *catalog) regroup(f *family) {
	old := f.keys
	f.keys = nil
	for _, key := range old {
		p := c.patterns[key]
		delete(c.patterns, key)
		key = f.key(strings.Split(key, " "))
		if into := c.patterns[key]; into != nil {
			c.bytes -= into.size() + p.size()
			into.merge(p)
			c.bytes += into.size()
		} else {
			c.patterns[key], f.keys = p, append(f.keys, key)
		}
	}
}

// forget keeps the half of the patterns that would be shown first.
func (c *catalog) forget() {
	kept := map[*pattern]bool{}
	c.bytes = 0
	for _, p := range c.ranked() {
		if len(kept) < maxPatterns/2 && c.bytes < maxPatternBytes/2 {
			kept[p], c.bytes = true, c.bytes+p.size()
		} else {
			c.forgotten.add(p)
		}
	}
	maps.DeleteFunc(c.patterns, func(_ string, p *pattern) bool { return !kept[p] })
	for _, families := range c.families {
		for _, f := range families {
			f.keys = slices.DeleteFunc(f.keys, func(key string) bool { return c.patterns[key] == nil })
		}
	}
}

// ranked orders the patterns by their claim to be shown. The last entry and the first error lead. Then errors,
// warnings, rare patterns and common ones take turns, so that many of one sort cannot crowd out the others.
func (c *catalog) ranked() []*pattern {
	latest := slices.SortedFunc(maps.Values(c.patterns), func(a, b *pattern) int { return inOrder(&b.last, &a.last) })
	if len(latest) == 0 {
		return nil
	}
	var byLevel [failure + 1][]*pattern
	for _, p := range latest {
		byLevel[p.level] = append(byLevel[p.level], p)
	}
	errors, warnings, rare := byLevel[failure], slices.Concat(byLevel[warning], byLevel[suspect]), byLevel[routine]
	slices.SortStableFunc(rare, func(a, b *pattern) int { return a.count - b.count })
	common := slices.Clone(latest)
	slices.SortStableFunc(common, func(a, b *pattern) int { return b.count - a.count })

	ranked, taken := make([]*pattern, 0, len(latest)), map[*pattern]bool{}
	take := func(queue []*pattern) []*pattern {
		for i, p := range queue {
			if !taken[p] {
				ranked, taken[p] = append(ranked, p), true
				return queue[i+1:]
			}
		}
		return nil
	}
	take(latest)
	if len(errors) > 0 {
		take([]*pattern{slices.MinFunc(errors, func(a, b *pattern) int { return inOrder(&a.first, &b.first) })})
	}
	for turn := 0; len(ranked) < len(latest); turn++ {
		errors = take(take(take(take(errors))))
		warnings, rare = take(warnings), take(rare)
		if turn%2 == 0 && len(common) > 0 && common[0].count > 1 {
			common = take(common)
		}
	}
	return ranked
}
