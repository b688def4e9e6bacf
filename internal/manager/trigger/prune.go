package trigger

import (
	"cmp"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

const (
	defaultHistoryLimit = 50
	// successionTime keeps an incident's last task a little past its cooldown. Alerts that never paused start the next
	// task just then, and every replica must still see the last one to give the next the same number.
	successionTime = 10 * time.Second
)

// Surplus returns the finished tasks that a Trigger no longer needs, and when the next cooldown that keeps one ends.
func Surplus(trigger *reins.Trigger, tasks []reins.AgentTask, now time.Time) (surplus []*reins.AgentTask, again time.Time) {
	var finished []*reins.AgentTask
	for i := range tasks {
		if tasks[i].Done() {
			finished = append(finished, &tasks[i])
		}
	}
	slices.SortFunc(finished, func(a, b *reins.AgentTask) int { return b.Status.CompletionTime.Compare(a.Status.CompletionTime.Time) })
	limit := int(cmp.Or(trigger.Spec.HistoryLimit, defaultHistoryLimit))
	all := byIncident(tasks)
	for _, task := range finished[min(limit, len(finished)):] {
		if source := trigger.Spec.Alertmanager; source != nil && all[task.Labels[reins.LabelIncident]].latest() == task {
			end := cooldownEnd(source, task, true)
			// A task that failed holds the length of the pause, and perhaps the only copy of alerts that are still to be investigated.
			if retry := notesOf(task).retry; !retry.IsZero() {
				end = retry.Add(alertMemory)
			}
			end = end.Add(successionTime)
			if end.After(now) || awaitsRetry(task, now) {
				again = earliest(again, end)
				continue
			}
		}
		surplus = append(surplus, task)
	}
	return surplus, again
}
