package trigger

import (
	"maps"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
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
	// serial and notes are those of the task to start.
	serial int
	notes  notes
	// edits are made once that task is stored.
	edits []edit
}

func (d decision) writes() bool { return d.outcome == start || len(d.edits) > 0 }

// decide says what to do about each incident that a delivery bears on.
func decide(trigger *reins.Trigger, news delivery, past history, now time.Time) (decisions []decision) {
	all, queued := byIncident(past.tasks), queueOf(trigger, past)
	for _, in := range slices.Concat(news.incidents, regrouped(news, all)) {
		d, tasks := decision{incident: in}, all[in.key]
		switch {
		case len(in.firing) == 0:
		case tasks.isInHand(in.priority):
			d.outcome = fold
		case trigger.Spec.Suspend, isCoolingDown(trigger.Spec.Alertmanager, in, tasks.latest(), now):
			d.outcome = suppress
		case !queued.admit(in.priority):
			d.outcome = refuse
		default:
			d.outcome, d.serial = start, serial(tasks.latest())+1
			d.notes = firstNotes(news, in, tasks.latest(), now)
		}
		for _, task := range tasks {
			// The new task is about more severe alerts, so one that has not started has nothing to add.
			superseded := d.outcome == start && isOpen(task) && task.Status.StartTime == nil && !task.Spec.Cancel
			if after, changed := follow(trigger, task, tasks, news, d, now); changed || superseded {
				d.edits = append(d.edits, edit{task: task, notes: after, cancel: superseded})
			}
		}
		decisions = append(decisions, d)
	}
	return decisions
}

// isCoolingDown reports whether the incident's last task still stands for its alerts. It never does for more severe ones.
func isCoolingDown(source *reins.AlertSource, in *incident, latest *reins.AgentTask, now time.Time) bool {
	return latest != nil && latest.Done() && latest.Spec.Priority >= in.priority &&
		now.Before(cooldownEnd(source, latest, in.firedBefore(latest.Status.CompletionTime.Time)))
}

// regrouped returns the incidents whose tasks follow an alert that was resolved under another key. That happens when
// groupBy is edited, or when a pod is gone and its name does not show its owner.
func regrouped(news delivery, all map[string]series) (incidents []*incident) {
	if len(news.resolved) == 0 {
		return nil
	}
	follows := func(task *reins.AgentTask) bool {
		return slices.ContainsFunc(notesOf(task).firing, func(id string) bool { return news.resolved[id] })
	}
	others := maps.Clone(all)
	for _, in := range news.incidents {
		delete(others, in.key)
	}
	for _, key := range slices.Sorted(maps.Keys(others)) {
		if slices.ContainsFunc(others[key], follows) {
			incidents = append(incidents, &incident{key: key})
		}
	}
	return incidents
}

// follow keeps a task's notes in step with its alerts. One that has ended still hears that they are resolved, and takes
// on firing ones for as long as it stands for them.
func follow(trigger *reins.Trigger, task *reins.AgentTask, tasks series, news delivery, d decision, now time.Time) (after notes, changed bool) {
	before, in, latest := notesOf(task), d.incident, tasks.latest()
	// A task may have failed too recently to have been given its retry time.
	mayBeRetried := !before.retry.IsZero() || !endedFor(task, deliberateEndings...) && !endedFor(task, reins.ReasonCompleted, reins.ReasonAlertFiring)
	if isOpen(task) || task == latest && d.outcome != start && (mayBeRetried || isCoolingDown(trigger.Spec.Alertmanager, in, task, now)) {
		after = news.update(before, in, now)
	} else {
		after = news.update(before, &incident{}, now)
	}
	// A task that has handed its alerts to a successor goes by that one's.
	handedOver := !isOpen(task) && len(before.firing) == 0 && len(news.update(notesOf(latest), in, now).firing) > 0
	switch {
	case len(after.firing) > 0:
		after.resolved = time.Time{}
	// A truncated payload may hide alerts that still fire.
	case before.resolved.IsZero() && !news.truncated && !handedOver:
		after.resolved = now
		if in.ended.After(task.CreationTimestamp.Time) && in.ended.Before(now) {
			after.resolved = in.ended
		}
	}
	return after, !slices.Equal(before.firing, after.firing) || !before.resolved.Equal(after.resolved) || !before.received.Equal(after.received)
}

// firstNotes are those of a task that a delivery starts. Inherited alerts come last, so that they never crowd out its own.
func firstNotes(news delivery, in *incident, latest *reins.AgentTask, now time.Time) notes {
	n, inherited := news.update(notes{}, in, now), inheritance(latest, now)
	n.pause = inherited.pause
	for _, id := range inherited.firing {
		if len(n.firing) < 2*trackedAlerts && !news.resolved[id] && !slices.Contains(n.firing, id) {
			n.firing = append(n.firing, id)
		}
	}
	return n
}

// inheritance is the notes that an incident's next task takes over from a latest one that has not finished the job.
func inheritance(latest *reins.AgentTask, now time.Time) notes {
	if latest == nil {
		return notes{}
	}
	before := notesOf(latest)
	switch {
	case isOpen(latest):
		return notes{firing: before.firing, pause: before.pause}
	case !before.retry.IsZero() && now.Before(before.retry.Add(alertMemory)):
		return notes{firing: before.firing, pause: before.retry.Sub(latest.Status.CompletionTime.Truncate(time.Second))}
	}
	return notes{}
}
