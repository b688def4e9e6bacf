package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	passageBytes = 700
	maxPassages  = 6
	maxTerms     = 64
	// maxCandidates bounds memory when most passages hold some word of the query.
	maxCandidates = 20000
)

// SearchArgs are the arguments of Search.
type SearchArgs struct {
	Query string `json:"query"`
	Path  string `json:"path"`
}

// passage is a few paragraphs of a file, under the heading before them.
type passage struct {
	file, heading, body string
	line, words         int
	// hits counts each term of the query.
	hits  []int
	score float64
}

// Search prints the passages that best match the words of a query, ranked by BM25.
func Search(_ context.Context, env tool.Env, args SearchArgs) error {
	r := ranking{terms: slices.Compact(slices.Sorted(terms(args.Query)))}
	if len(r.terms) == 0 || len(r.terms) > maxTerms {
		return errors.New("the query needs at least one word, and at most 64")
	}
	r.holding = make([]int, len(r.terms))
	var searched, skipped []string
	err := within(env.Root, args.Path, func(f folder, path string) error {
		unread, err := f.walk(path, func(name string, _ fs.FileInfo) {
			content, err := f.text(name, "")
			if err != nil {
				skipped = append(skipped, name)
				return
			}
			searched = append(searched, name)
			for p := range passages(name, content) {
				r.add(p)
			}
		})
		skipped = append(skipped, unread...)
		return err
	})
	if err != nil {
		return err
	}
	if len(skipped) > 0 {
		fmt.Fprintf(env.Notes, "Not searched, for being too large, unreadable or not UTF-8 text: %s\n", text.Clip(strings.Join(skipped, ", "), 300))
	}
	r.keep(maxPassages)
	switch {
	case len(searched) == 0:
		return errors.New("there is no text file to search")
	case len(r.found) == 0:
		fmt.Fprintf(env.Out, "Nothing matches; try other words, in the language of the %d files: %s\n", len(searched), text.Clip(strings.Join(searched, ", "), 600))
		return nil
	}
	if r.matched > len(r.found) {
		fmt.Fprintf(env.Out, "(The best %d of %d passages that have a word of the query.)\n", len(r.found), r.matched)
	}
	for _, p := range r.found {
		fmt.Fprintf(env.Out, "%s\n%s\n\n", strings.TrimSpace(fmt.Sprintf("%s:%d %s", p.file, p.line, p.heading)), strings.TrimSpace(p.body))
	}
	// Without this, a passage that shares only "the" with the query passes for its answer.
	if absent := slices.DeleteFunc(strings.Fields(args.Query), r.holds); len(absent) > 0 {
		fmt.Fprintf(env.Out, "(No file has these words of the query: %s)\n", strings.Join(absent, " "))
	}
	return nil
}

type ranking struct {
	terms []string
	// holding counts the passages that hold each term.
	holding                  []int
	passages, matched, words int
	found                    []passage
}

// holds reports whether some passage has a term of a word. Punctuation has none, and is not missed.
func (r *ranking) holds(word string) bool {
	own := slices.Collect(terms(word))
	return len(own) == 0 || slices.ContainsFunc(own, func(term string) bool { return r.holding[slices.Index(r.terms, term)] > 0 })
}

func (r *ranking) add(p passage) {
	for term := range terms(p.file + " " + p.heading + " " + p.body) {
		p.words++
		if i, wanted := slices.BinarySearch(r.terms, term); wanted {
			if p.hits == nil {
				p.hits = make([]int, len(r.terms))
			}
			p.hits[i]++
			if p.hits[i] == 1 {
				r.holding[i]++
			}
		}
	}
	r.passages, r.words = r.passages+1, r.words+p.words
	if p.hits != nil {
		r.matched++
		// Cloning lets go of the rest of the file.
		p.heading, p.body = strings.Clone(p.heading), strings.Clone(p.body)
		r.found = append(r.found, p)
		if len(r.found) > maxCandidates {
			r.keep(maxCandidates / 10)
		}
	}
}

func (r *ranking) keep(most int) {
	const saturation, lengthWeight = 1.2, 0.75
	for i := range r.found {
		p := &r.found[i]
		length := 1 - lengthWeight + lengthWeight*float64(p.words*r.passages)/float64(r.words)
		p.score = 0
		for term, hits := range p.hits {
			rarity := math.Log(1 + (float64(r.passages-r.holding[term])+0.5)/(float64(r.holding[term])+0.5))
			p.score += rarity * float64(hits) / (float64(hits) + saturation*length)
		}
	}
	slices.SortStableFunc(r.found, func(a, b passage) int { return cmp.Compare(b.score, a.score) })
	r.found = r.found[:min(len(r.found), most)]
}

// passages splits a text at headings, and at the line breaks that keep each part short.
func passages(file, content string) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		p, number := passage{file: file, line: 1}, 0
		// In a script, a manifest or a block of code, # begins a comment.
		isProse := slices.Contains([]string{".md", ".markdown", ".mdx", ".txt", ""}, strings.ToLower(filepath.Ext(file)))
		inCode, isHeadingNew := false, false
		flush := func() bool {
			more := strings.TrimSpace(p.body) == "" && !isHeadingNew || yield(p)
			p.body, p.line, isHeadingNew = "", number, false
			return more
		}
		for line := range strings.Lines(content) {
			number++
			if fence := strings.TrimSpace(line); strings.HasPrefix(fence, "```") || strings.HasPrefix(fence, "~~~") {
				inCode = !inCode
			}
			isHeading := isProse && !inCode && strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
			if (isHeading || line == "\n" && len(p.body) > passageBytes/2) && !flush() {
				return
			}
			if isHeading {
				p.heading, isHeadingNew = text.Line(line, passageBytes), true
				continue
			}
			for line != "" {
				part := text.Head(line, passageBytes)
				if space := strings.LastIndexByte(part, ' '); len(part) < len(line) && space > 0 {
					part = part[:space]
				}
				if len(p.body)+len(part) > passageBytes && !flush() {
					return
				}
				p.body, line = p.body+part, line[len(part):]
			}
		}
		flush()
	}
}

// terms yields the words of a text in lower case, without the commonest English endings.
// Scripts that are written without spaces yield each character and each pair.
func terms(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var word []rune
		var previous rune
		for _, r := range strings.ToLower(norm.NFKC.String(s)) + " " {
			spaceless := r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
			if !spaceless && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) {
				word, previous = append(word, r), 0
				continue
			}
			if len(word) > 0 && !yield(stem(string(word))) ||
				spaceless && (!yield(string(r)) || previous != 0 && !yield(string([]rune{previous, r}))) {
				return
			}
			word, previous = word[:0], 0
			if spaceless {
				previous = r
			}
		}
	}
}

func stem(word string) string {
	for _, ending := range []string{"s", "ing", "ed", "ion", "e"} {
		if short, ok := strings.CutSuffix(word, ending); ok && len(short) >= 3 && !strings.HasSuffix(word, "ss") {
			word = short
		}
	}
	return word
}
