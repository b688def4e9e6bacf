package trigger

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // The manager's image has no zone files.

	"github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

const defaultStartingDeadline = time.Hour

// parseSchedule returns a function that gives the first run after a time.
func parseSchedule(schedule *reins.Schedule) (func(time.Time) time.Time, error) {
	zone, err := time.LoadLocation(schedule.TimeZone)
	if err != nil {
		return nil, fmt.Errorf("schedule.timeZone: %w", err)
	}
	if strings.Contains(schedule.Cron, "TZ=") {
		return nil, errors.New("schedule.cron: put the zone in schedule.timeZone")
	}
	parsed, err := cron.ParseStandard(strings.Join(strings.Fields(schedule.Cron), " "))
	if err != nil {
		return nil, fmt.Errorf("schedule.cron: %w", err)
	}
	// Counted from a fixed date, so that a schedule is always valid or always invalid.
	if parsed.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("schedule.cron: that date never comes")
	}
	return func(t time.Time) time.Time { return parsed.Next(t.In(zone)) }, nil
}

// Tick moves a schedule on to now. It returns the new status, and the task to create before that is stored, if any.
func Tick(trigger *reins.Trigger, tasks []reins.AgentTask, now time.Time) (reins.ScheduleStatus, *reins.AgentTask, error) {
	status := *trigger.Status.Schedule.DeepCopy()
	after, err := parseSchedule(trigger.Spec.Schedule)
	if err != nil {
		return status, nil, err
	}
	if status.NextTime == nil || status.NextTime.After(now) {
		if status.NextTime == nil || trigger.Status.ObservedGeneration != trigger.Generation {
			status.NextTime = new(metav1.NewTime(after(now)))
		}
		return status, nil, nil
	}

	due, next := status.NextTime.Time, after(status.NextTime.Time)
	skip := func(why string) {
		status.Skipped++
		status.LastSkip = fmt.Sprintf("the run due at %s: %s", due.UTC().Format(time.RFC3339), why)
	}
	if !next.After(now) {
		skip("it was missed, and a later one came due")
	}
	for !next.After(now) {
		due, next = next, after(next)
	}
	status.NextTime = new(metav1.NewTime(next))

	name := fmt.Sprintf("%s-%s", trigger.Name, due.UTC().Format("20060102-150405"))
	// The run's own task is there if the status could not be stored after it.
	started := slices.ContainsFunc(tasks, func(task reins.AgentTask) bool { return task.Name == name })
	open := slices.IndexFunc(tasks, func(task reins.AgentTask) bool { return !task.Done() })
	var run *reins.AgentTask
	switch {
	case started:
	case trigger.Spec.Suspend:
		skip("the Trigger is suspended")
	case now.Sub(due) > trigger.Spec.Schedule.StartingDeadline.Or(defaultStartingDeadline):
		skip("it was missed by more than startingDeadline")
	case open >= 0:
		skip("task " + tasks[open].Name + " had not ended")
	default:
		run = newTask(trigger, name, nil)
	}
	if started || run != nil {
		status.LastTime, status.LastTask = new(metav1.NewTime(due)), name
	}
	return status, run, nil
}
