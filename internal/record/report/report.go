// Package report tells what came of tasks: of one in a post-mortem, and of many in figures by team and period.
package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/archive"
)

// Figures sum up some tasks that have ended.
type Figures struct {
	Tasks int64 `json:"tasks"`
	// Incidents are the tasks that an alert started, and Cleared those of them whose alert has stopped.
	Incidents int64 `json:"incidents"`
	Cleared   int64 `json:"cleared"`
	Diagnosis Times `json:"timeToDiagnosis"`
	Fix       Times `json:"timeToFix"`
	Right     int64 `json:"markedRight"`
	Wrong     int64 `json:"markedWrong"`
	// Approved, Denied and Changes count steps.
	Approved int64   `json:"approved"`
	Denied   int64   `json:"denied"`
	Changes  int64   `json:"changes"`
	Tokens   int64   `json:"tokens"`
	Cost     float64 `json:"cost"`
}

func (f *Figures) count(entry *archive.Entry) {
	f.Tasks++
	if entry.Alert != "" {
		f.Incidents++
	}
	if entry.Cleared {
		f.Cleared++
	}
	switch entry.Verdict {
	case reins.VerdictRight:
		f.Right++
	case reins.VerdictWrong:
		f.Wrong++
	}
	f.Diagnosis.note(entry.Diagnosis)
	f.Fix.note(entry.Fix)
	f.Approved += entry.Approved
	f.Denied += entry.Denied
	f.Changes += entry.Changes
	f.Tokens += entry.Tokens
	f.Cost += entry.Cost
}

func (f *Figures) add(more *Figures) {
	f.Tasks += more.Tasks
	f.Incidents += more.Incidents
	f.Cleared += more.Cleared
	f.Right += more.Right
	f.Wrong += more.Wrong
	f.Diagnosis.add(&more.Diagnosis)
	f.Fix.add(&more.Fix)
	f.Approved += more.Approved
	f.Denied += more.Denied
	f.Changes += more.Changes
	f.Tokens += more.Tokens
	f.Cost += more.Cost
}

// Row is the figures of one team, one period, or one team in one period.
type Row struct {
	// Team is a namespace.
	Team string `json:"team,omitempty"`
	// Period is the day on which the period starts.
	Period string `json:"period,omitempty"`
	Figures
}

// Report covers the tasks of a Query that have ended. A task counts for the period in which it was created.
type Report struct {
	Query
	// HasArchive is false if tasks that have been deleted are missing from the figures.
	HasArchive bool    `json:"hasArchive"`
	Total      Figures `json:"total"`
	// Teams has the most incidents first. Periods has every period from the first task's to the last's.
	Teams   []*Row `json:"teams"`
	Periods []*Row `json:"periods"`
	// Rows has each team in each period in which it had a task.
	Rows []*Row `json:"rows"`
}

// Source is where the tasks come from.
type Source interface {
	Ended(ctx context.Context, span archive.Span, visit func(*archive.Entry)) (hasArchive bool, _ error)
}

// New makes a report. Its memory grows with the number of teams and periods, not with the number of tasks.
func New(ctx context.Context, source Source, query Query) (*Report, error) {
	type key struct {
		team  string
		start int64
	}
	cells := map[key]*Row{}
	hasArchive, err := source.Ended(ctx, query.Span(), func(entry *archive.Entry) {
		start := query.By.start(entry.Created)
		cell := cells[key{entry.Namespace, start.Unix()}]
		if cell == nil {
			cell = &Row{Team: entry.Namespace, Period: start.Format(time.DateOnly)}
			cells[key{entry.Namespace, start.Unix()}] = cell
		}
		cell.count(entry)
	})
	if err != nil {
		return nil, err
	}
	r := &Report{Query: query, HasArchive: hasArchive, Rows: slices.AppendSeq([]*Row{}, maps.Values(cells)), Periods: []*Row{}}
	slices.SortFunc(r.Rows, func(a, b *Row) int { return cmp.Or(cmp.Compare(a.Period, b.Period), cmp.Compare(a.Team, b.Team)) })
	teams := map[string]*Row{}
	for _, cell := range r.Rows {
		if teams[cell.Team] == nil {
			teams[cell.Team] = &Row{Team: cell.Team}
		}
		teams[cell.Team].add(&cell.Figures)
		r.periodUpTo(cell.Period).add(&cell.Figures)
		r.Total.add(&cell.Figures)
	}
	r.Teams = slices.AppendSeq([]*Row{}, maps.Values(teams))
	slices.SortFunc(r.Teams, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(b.Incidents, a.Incidents), cmp.Compare(b.Tasks, a.Tasks), cmp.Compare(a.Team, b.Team))
	})
	return r, nil
}

// periodUpTo adds the periods up to the given one, which is no earlier than any so far, and returns it.
func (r *Report) periodUpTo(period string) *Row {
	if len(r.Periods) == 0 {
		r.Periods = append(r.Periods, &Row{Period: period})
	}
	for {
		last := r.Periods[len(r.Periods)-1]
		if last.Period >= period {
			return last
		}
		start, _ := time.Parse(time.DateOnly, last.Period)
		r.Periods = append(r.Periods, &Row{Period: r.By.next(start).Format(time.DateOnly)})
	}
}

// Times is a set of lengths of time. Each is rounded to two figures, in seconds, so that the set stays small.
type Times struct {
	Count  int64
	counts map[int64]int64
}

func (t *Times) note(d time.Duration) {
	if d <= 0 {
		return
	}
	seconds, unit := int64(d/time.Second), int64(1)
	for seconds >= 100*unit {
		unit *= 10
	}
	t.put((seconds+unit/2)/unit*unit, 1)
}

func (t *Times) put(seconds, count int64) {
	if t.counts == nil {
		t.counts = map[int64]int64{}
	}
	t.counts[seconds] += count
	t.Count += count
}

func (t *Times) add(more *Times) {
	for seconds, count := range more.counts {
		t.put(seconds, count)
	}
}

// Percentile is the shortest of the times that this percentage of them do not exceed, or 0 if there are none.
func (t Times) Percentile(percent int64) time.Duration {
	var seen int64
	for _, seconds := range slices.Sorted(maps.Keys(t.counts)) {
		if seen += t.counts[seconds]; seen*100 >= percent*t.Count {
			return time.Duration(seconds) * time.Second
		}
	}
	return 0
}

// MarshalJSON gives the count, and the median and the 90th percentile if there are any times.
func (t Times) MarshalJSON() ([]byte, error) {
	if t.Count == 0 {
		return []byte(`{"count":0}`), nil
	}
	return fmt.Appendf(nil, `{"count":%d,"medianSeconds":%.0f,"p90Seconds":%.0f}`, t.Count, t.Percentile(50).Seconds(), t.Percentile(90).Seconds()), nil
}
