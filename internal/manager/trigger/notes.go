package trigger

import (
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

// notes are what a Trigger keeps in a task's annotations. A zero value has no annotation.
type notes struct {
	// firing holds the IDs of the incident's alerts that have not been resolved.
	firing []string
	// resolved is when the last of them was.
	resolved time.Time
	// received is when a firing alert last came, to within receivedPrecision.
	received time.Time
	// retry is when the incident is due another task, because this one failed before it could investigate.
	retry time.Time
	// pause is how long the incident waited for this task, after the one before it failed in that way.
	pause time.Duration
}

// receivedPrecision keeps reminders from each costing a write.
const receivedPrecision = time.Hour

func notesOf(task *reins.AgentTask) notes {
	moment := func(name string) time.Time {
		t, _ := time.Parse(time.RFC3339, task.Annotations[name])
		return t
	}
	pause, _ := time.ParseDuration(task.Annotations[reins.AnnotationPause])
	return notes{
		firing: strings.Fields(task.Annotations[reins.AnnotationFiring]), pause: pause,
		resolved: moment(reins.AnnotationResolved), received: moment(reins.AnnotationReceived), retry: moment(reins.AnnotationRetry),
	}
}

// writeTo replaces the notes in a task's annotations, and leaves the other annotations alone.
func (n notes) writeTo(task *reins.AgentTask) {
	if task.Annotations == nil {
		task.Annotations = map[string]string{}
	}
	set := func(name, value string, present bool) {
		if present {
			task.Annotations[name] = value
		} else {
			delete(task.Annotations, name)
		}
	}
	set(reins.AnnotationFiring, strings.Join(n.firing, " "), len(n.firing) > 0)
	set(reins.AnnotationPause, n.pause.String(), n.pause > 0)
	for name, t := range map[string]time.Time{reins.AnnotationResolved: n.resolved, reins.AnnotationReceived: n.received, reins.AnnotationRetry: n.retry} {
		set(name, t.UTC().Format(time.RFC3339), !t.IsZero())
	}
}

// edit is a change to a stored task.
type edit struct {
	task   *reins.AgentTask
	notes  notes
	cancel bool
}
