package trigger

import (
	"cmp"
	"math"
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
	defaultMaxRunning     = 5
	defaultMaxQueued      = 50
)

// outcome is what becomes of an incident's firing alerts.
type outcome int

const (
	ignore outcome = iota
	start
	fold
	suppress
	refuse
)

// decision is what to do about one incident.
type decision struct {
	*incident
	outcome outcome
	// serial numbers the task to start.
	serial int
	// mark is the task whose annotations must change, to these values.
	mark       *reins.AgentTask
	nowFiring  []string
	isResolved bool
}

func (d decision) writes() bool { return d.outcome == start || d.mark != nil }

// decide says what to do about each incident, given the Trigger's tasks.
func decide(trigger *reins.Trigger, incidents []*incident, truncated bool, tasks []reins.AgentTask, now time.Time) []decision {
	source, latest, queued := trigger.Spec.Alertmanager, latestByIncident(tasks), queuedByPriority(tasks)
	decisions := make([]decision, len(incidents))
	for i, in := range incidents {
		d, task := decision{incident: in}, latest[in.key]
		switch {
		case task != nil && !task.Done() && !calledOff(task):
			d = follow(in, task, truncated)
		case len(in.firing) == 0:
		case trigger.Spec.Suspend, task != nil && now.Before(cooldownEnd(source, task, in.firedBefore)):
			d.outcome = suppress
		case waitingAhead(queued, in.priority) >= cmp.Or(source.MaxQueued, defaultMaxQueued):
			d.outcome = refuse
		default:
			d.outcome, d.serial = start, serial(task)+1
			queued[in.priority]++
		}
		decisions[i] = d
	}
	return decisions
}

// follow keeps an open task's annotations in step with its alerts. A truncated payload may hide some that still fire.
func follow(in *incident, task *reins.AgentTask, truncated bool) decision {
	before := strings.Fields(task.Annotations[reins.AnnotationFiring])
	_, wasResolved := task.Annotations[reins.AnnotationResolved]
	d := decision{incident: in, outcome: fold, nowFiring: in.stillFiring(before)}
	d.isResolved = len(d.nowFiring) == 0 && (wasResolved || !truncated)
	if d.isResolved != wasResolved || !slices.Equal(before, d.nowFiring) {
		d.mark = task
	}
	return d
}

func queuedByPriority(tasks []reins.AgentTask) map[int32]int32 {
	queued := map[int32]int32{}
	for i := range tasks {
		if task := &tasks[i]; task.Status.StartTime == nil && !task.Done() {
			queued[task.Spec.Priority]++
		}
	}
	return queued
}

// crowded reports whether more tasks would take the queue past half of its cap.
func crowded(trigger *reins.Trigger, tasks []reins.AgentTask, more int) bool {
	return waitingAhead(queuedByPriority(tasks), math.MinInt32)+int32(more) > cmp.Or(trigger.Spec.Alertmanager.MaxQueued, defaultMaxQueued)/2
}

// waitingAhead counts the queued tasks that would start before one of the given priority.
func waitingAhead(queued map[int32]int32, priority int32) (count int32) {
	for other, n := range queued {
		if other >= priority {
			count += n
		}
	}
	return count
}

// calledOff reports whether a task ended, or is ending, only because its alerts were resolved. It investigated nothing.
func calledOff(task *reins.AgentTask) bool {
	return task.Status.End != nil && task.Status.End.Reason == reins.ReasonAlertResolved
}

// cooldownEnd is when a finished task stops standing for alerts, which firedBefore says are repeats or not.
func cooldownEnd(source *reins.AlertSource, task *reins.AgentTask, firedBefore func(time.Time) bool) time.Time {
	if calledOff(task) {
		return time.Time{}
	}
	ended := task.Status.CompletionTime.Time
	if firedBefore(ended) {
		return ended.Add(source.Cooldown.Or(defaultRepeatCooldown))
	}
	return ended.Add(source.Cooldown.Or(defaultCooldown))
}

func latestByIncident(tasks []reins.AgentTask) map[string]*reins.AgentTask {
	latest := map[string]*reins.AgentTask{}
	for i := range tasks {
		if key := tasks[i].Labels[reins.LabelIncident]; key != "" && serial(&tasks[i]) > serial(latest[key]) {
			latest[key] = &tasks[i]
		}
	}
	return latest
}

// serial is the number at the end of a task's name, or 0 for no task.
func serial(task *reins.AgentTask) int {
	if task == nil {
		return 0
	}
	number, _ := strconv.Atoi(task.Name[strings.LastIndex(task.Name, "-")+1:])
	return number
}
