// Package logs turns a log of any length into a few lines, in one pass and in constant memory.
//
// Each line is cleaned and masked, and joined with the others of its entry, such as a stack trace. The entries that
// the Query wants go into a Digest, which shows them as they are if they fit, and as patterns if they do not.
package logs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"reins.dev/reins/internal/toolbox/tool"
)

const (
	defaultLines = 50
	// FewLines is the least room that a log gets when several share it.
	FewLines = 6
)

// Args are the arguments that every tool for logs takes.
type Args struct {
	Filter  string `json:"filter"`
	Context int    `json:"context"`
	Since   string `json:"since"`
	Until   string `json:"until"`
	Lines   int    `json:"lines"`
	Raw     bool   `json:"raw"`
	Head    bool   `json:"head"`
}

// Query says which entries are wanted, and how they are shown.
type Query struct {
	// Lines is how many lines of the log may be shown.
	Lines int
	// Since and Until bound the time at which a line was written. Zero means no bound.
	Since, Until time.Time
	// Raw asks for the last lines as they were written, and Head for the first lines. Neither makes patterns.
	Raw, Head bool
	filter    *filter
	// context is how many entries are shown on each side of a match.
	context int
}

// Query checks the arguments.
func (a Args) Query(now time.Time) (query Query, err error) {
	query = Query{Lines: cmp.Or(max(a.Lines, 0), defaultLines), Raw: a.Raw, Head: a.Head}
	if a.Filter != "" {
		if query.filter, err = newFilter(a.Filter); err != nil {
			return query, err
		}
		query.context = max(a.Context, 0)
	}
	if a.Since != "" {
		if query.Since, err = tool.Time(a.Since, now); err != nil {
			return query, fmt.Errorf("since: %w", err)
		}
	}
	if a.Until != "" {
		if query.Until, err = tool.Time(a.Until, now); err != nil {
			return query, fmt.Errorf("until: %w", err)
		}
		if query.Until.Before(query.Since) {
			return query, errors.New("until is before since; for the hour before last, give since 2h and until 1h")
		}
	}
	return query, nil
}

// Searches reports whether the query has a filter.
func (q Query) Searches() bool { return q.filter != nil }

func (q Query) makesPatterns() bool { return !q.Raw && !q.Head && q.context == 0 }

func (q Query) covers(at time.Time) bool {
	return !at.Before(q.Since) && (q.Until.IsZero() || !at.After(q.Until))
}

// filter is a regular expression that ignores case.
type filter struct {
	*regexp.Regexp
	// words is set if the expression is only a choice of plain words, which are much faster to look for.
	words []string
	// seeksTime is true if the expression may be meant for the time that is shown before a line.
	seeksTime bool
}

var partOfTime = regexp.MustCompile(`\d\d:[\d\[(\\]`)

func newFilter(expression string) (*filter, error) {
	compiled, err := regexp.Compile("(?i)" + expression)
	if err != nil {
		return nil, fmt.Errorf("filter: %w; put \\ before a character that is meant as it is", err)
	}
	f := &filter{Regexp: compiled, seeksTime: partOfTime.MatchString(expression)}
	if !strings.ContainsAny(expression, `\.+*?()[]{}^$`) {
		f.words = strings.Split(strings.ToLower(expression), "|")
	}
	return f, nil
}

func (f *filter) matches(s string) bool {
	if f.words == nil {
		return f.MatchString(s)
	}
	s = strings.ToLower(s)
	return slices.ContainsFunc(f.words, func(word string) bool { return strings.Contains(s, word) })
}
