package trigger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

const (
	defaultCooldown = time.Hour
	// defaultRepeatCooldown is longer than the usual repeat_interval, so that a reminder starts nothing.
	defaultRepeatCooldown = 24 * time.Hour
)

// history is what a Trigger knows of its incidents.
type history struct {
	tasks          []reins.AgentTask
	awaitingPeople map[session]bool
}

// series is the tasks of one incident, oldest first.
type series []*reins.AgentTask

func byIncident(tasks []reins.AgentTask) map[string]series {
	all := map[string]series{}
	for i := range tasks {
		if key := tasks[i].Labels[reins.LabelIncident]; key != "" {
			all[key] = append(all[key], &tasks[i])
		}
	}
	for _, s := range all {
		slices.SortFunc(s, func(a, b *reins.AgentTask) int { return cmp.Compare(serial(a), serial(b)) })
	}
	return all
}

// latest is nil for an incident that has had no task.
func (s series) latest() *reins.AgentTask {
	if len(s) == 0 {
		return nil
	}
	return s[len(s)-1]
}

// isInHand reports whether a task that has not ended is about alerts at least as severe as the given priority.
func (s series) isInHand(priority int32) bool {
	return slices.ContainsFunc(s, func(task *reins.AgentTask) bool { return isOpen(task) && task.Spec.Priority >= priority })
}

// serial is the number at the end of a task's name, or 0 for no task.
func serial(task *reins.AgentTask) int {
	if task == nil {
		return 0
	}
	number, _ := strconv.Atoi(task.Name[strings.LastIndex(task.Name, "-")+1:])
	return number
}

func isOpen(task *reins.AgentTask) bool { return !task.Done() && !calledOff(task) }

// calledOff reports whether a task ended, or is ending, only because its alerts were resolved. It investigated nothing.
func calledOff(task *reins.AgentTask) bool { return endedFor(task, reins.ReasonAlertResolved) }

func endedFor(task *reins.AgentTask, reasons ...string) bool {
	return task.Status.End != nil && slices.Contains(reasons, task.Status.End.Reason)
}

// cooldownEnd is when a task that has ended stops holding back its incident's alerts. Reminders are alerts that have
// been firing since before it ended.
func cooldownEnd(source *reins.AlertSource, task *reins.AgentTask, reminders bool) time.Time {
	if calledOff(task) {
		return time.Time{}
	}
	cooldown := defaultCooldown
	if reminders {
		cooldown = defaultRepeatCooldown
	}
	end := task.Status.CompletionTime.Add(source.Cooldown.Or(cooldown))
	if retry := notesOf(task).retry; !retry.IsZero() && retry.Before(end) {
		return retry
	}
	return end
}
