package report

import (
	"fmt"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
)

// Headings name the Cells.
var Headings = []string{"Tasks", "Incidents", "Cleared", "To diagnosis", "To fix", "Right", "Wrong", "Approved", "Denied", "Changes", "Tokens", "Cost"}

// Cells are the figures as a person reads them. The times are medians.
func (f *Figures) Cells() []string {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	return []string{
		number(f.Tasks), number(f.Incidents), f.ClearedShare(), Brief(f.Diagnosis.Percentile(50)), Brief(f.Fix.Percentile(50)),
		number(f.Right), number(f.Wrong), number(f.Approved), number(f.Denied), number(f.Changes), Short(float64(f.Tokens)), Money(f.Cost),
	}
}

// ClearedShare is the number of incidents that cleared, with their share of all. It is 100% only if all did.
func (f *Figures) ClearedShare() string {
	if f.Incidents == 0 {
		return "-"
	}
	return fmt.Sprintf("%d (%d%%)", f.Cleared, 100*f.Cleared/f.Incidents)
}

// Brief is a length of time, or a dash for none.
func Brief(d time.Duration) string {
	if d == 0 {
		return "-"
	}
	return duration.HumanDuration(d)
}

// Short is a large count to about three figures.
func Short(n float64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1fG", n/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", n/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.0fk", n/1e3)
	}
	return fmt.Sprintf("%.0f", n)
}

// Money is a cost, or a dash where the model has no prices.
func Money(cost float64) string {
	switch {
	case cost == 0:
		return "-"
	case cost < 0.01:
		return "<0.01"
	}
	return fmt.Sprintf("%.2f", cost)
}

// What a reader must know of the figures.
const (
	Legend    = "An incident is a task that an alert started. Times are medians, from a task's creation. Tasks that have not ended are left out."
	NoArchive = "There is no archive, so tasks that were deleted or pruned are left out."
)
