package archive

import (
	"cmp"
	"maps"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

// settling is how long an ended task stays whole whatever the bound, for those who still read it: a parent task, a
// notification, a person at a terminal.
const settling = 5 * time.Minute

// Bound says how much ended tasks may hold in the cluster.
type Bound struct {
	// Bucket is the archive's address, or empty if there is none.
	Bucket string
	// Keep is how long a task that the archive has stays whole.
	Keep time.Duration
	// Limit is the most bytes for all ended tasks together. 0 means no limit.
	Limit int64
}

// Has reports whether the archive has a task that has ended.
func (b Bound) Has(task *reins.AgentTask) bool {
	return b.Bucket != "" && !IsBehind(task, b.Bucket)
}

// Held adds up what ended tasks hold, by namespace.
func Held(tasks []reins.AgentTask) map[string]int64 {
	held := map[string]int64{}
	for i := range tasks {
		held[tasks[i].Namespace] += tasks[i].Archived().Bytes
	}
	return held
}

// Excess returns the tasks to trim. Those that the archive has go first, since nothing is lost with them. If that is
// not enough, the namespace that holds the most gives up its oldest, so that a busy team does not push out a quiet one.
func (b Bound) Excess(tasks []reins.AgentTask, now time.Time) (excess []*reins.AgentTask) {
	var whole []*reins.AgentTask
	var total int64
	for i := range tasks {
		task := &tasks[i]
		total += task.Archived().Bytes
		if task.Done() && !task.Trimmed() && now.Sub(task.Status.CompletionTime.Time) >= settling {
			whole = append(whole, task)
		}
	}
	slices.SortFunc(whole, func(x, y *reins.AgentTask) int { return x.Status.CompletionTime.Compare(y.Status.CompletionTime.Time) })
	held, unarchived := Held(tasks), map[string][]*reins.AgentTask{}
	isOver := func() bool { return b.Limit > 0 && total > b.Limit }
	trim := func(task *reins.AgentTask) {
		excess = append(excess, task)
		total -= task.Archived().Bytes
		held[task.Namespace] -= task.Archived().Bytes
	}
	for _, task := range whole {
		switch {
		case b.Has(task) && (isOver() || now.Sub(task.Status.CompletionTime.Time) >= b.Keep):
			trim(task)
		case !b.Has(task) && task.Archived().Bytes > 0:
			unarchived[task.Namespace] = append(unarchived[task.Namespace], task)
		}
	}
	for isOver() && len(unarchived) > 0 {
		largest := slices.MaxFunc(slices.Collect(maps.Keys(unarchived)), func(x, y string) int {
			return cmp.Or(cmp.Compare(held[x], held[y]), cmp.Compare(y, x))
		})
		trim(unarchived[largest][0])
		if unarchived[largest] = unarchived[largest][1:]; len(unarchived[largest]) == 0 {
			delete(unarchived, largest)
		}
	}
	return excess
}
