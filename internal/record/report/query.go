package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/text"
)

// Period is a length of calendar time, in UTC. A week starts on Monday.
type Period string

// The periods.
const (
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

const day = 24 * time.Hour

func (p Period) start(t time.Time) time.Time {
	switch t = t.UTC(); p {
	case Month:
		return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
	case Week:
		// Go's zero time is a Monday.
		return t.Truncate(7 * day)
	}
	return t.Truncate(day)
}

func (p Period) next(start time.Time) time.Time {
	switch p {
	case Month:
		return start.AddDate(0, 1, 0)
	case Week:
		return start.Add(7 * day)
	}
	return start.Add(day)
}

// DefaultSince is how far back a report goes unless it is told.
const DefaultSince = "30d"

// Query chooses the tasks that were created from Since until just before Until.
type Query struct {
	// Namespace is empty for all.
	Namespace string    `json:"namespace,omitempty"`
	Since     time.Time `json:"since"`
	// Until is zero for no end, since a laptop's clock may be behind the cluster's.
	Until time.Time `json:"until,omitzero"`
	By    Period    `json:"by"`
}

// Span is the query's tasks.
func (q Query) Span() archive.Span {
	return archive.Span{Namespace: q.Namespace, Since: q.Since, Until: q.Until}
}

// String says which time the query covers.
func (q Query) String() string {
	const layout = "2006-01-02 15:04"
	if q.Until.IsZero() {
		return "since " + q.Since.Format(layout) + " UTC"
	}
	return "from " + q.Since.Format(layout) + " to " + q.Until.Format(layout) + " UTC"
}

// ParseQuery reads a query as a person writes it. With no period, it takes one that suits the length of time.
func ParseQuery(namespace, since, until, by string, now time.Time) (query Query, err error) {
	query = Query{Namespace: namespace, By: Period(strings.ToLower(clean(by)))}
	end := now
	if clean(until) != "" {
		if end, err = parseMoment(clean(until), now); err != nil {
			return query, fmt.Errorf("until: %w", err)
		}
		query.Until = end
	}
	// With only an end, the usual length counts back from that.
	from := now
	if clean(since) == "" {
		from = end
	}
	if query.Since, err = parseMoment(cmp.Or(clean(since), DefaultSince), from); err != nil {
		return query, fmt.Errorf("since: %w", err)
	}
	switch length := end.Sub(query.Since); {
	case length <= 0:
		return query, errors.New("since must be earlier than until, and in the past")
	case query.By == "" && length <= 15*day:
		query.By = Day
	case query.By == "" && length <= 120*day:
		query.By = Week
	case query.By == "":
		query.By = Month
	case !slices.Contains([]Period{Day, Week, Month}, query.By):
		return query, fmt.Errorf("the period must be day, week or month, not %q", text.Head(by, 40))
	}
	return query, nil
}

// clean also takes the wide digits that a Chinese keyboard gives.
func clean(s string) string { return strings.TrimSpace(strings.Trim(norm.NFKC.String(s), "\ufeff")) }

func parseMoment(s string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if moment, err := time.Parse(layout, s); err == nil {
			return moment.UTC(), nil
		}
	}
	const century = 100 * 365 * day
	for suffix, unit := range map[string]time.Duration{"h": time.Hour, "d": day, "w": 7 * day} {
		if number, ok := strings.CutSuffix(s, suffix); ok {
			if n, err := strconv.Atoi(number); err == nil && n >= 0 && n <= int(century/unit) {
				return now.Add(-time.Duration(n) * unit).UTC().Truncate(time.Second), nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is neither a date, such as 2027-01-31, nor an age, such as 12h, 30d or 4w", text.Head(s, 40))
}
