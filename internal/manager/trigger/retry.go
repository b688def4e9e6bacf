package trigger

import (
	"cmp"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

const (
	// The pause before an incident's next task begins at firstPause, and grows fourfold with each failure in a row.
	firstPause = 30 * time.Second
	// After a task that spent tokens it grows to the usual cooldown, so a lasting fault costs no more than an answer would.
	longestFreePause   = time.Hour
	longestCostlyPause = defaultRepeatCooldown
	// alertMemory is how long an alert that is neither sent again nor resolved is taken to be firing. A silence ends
	// an alert without a word.
	alertMemory = 24 * time.Hour
)

var (
	builtInTools = []string{reins.ReadOutputTool, reins.SearchIncidentsTool}
	// deliberateEndings are those that somebody asked for.
	deliberateEndings = []string{reins.ReasonCancelled, reins.ReasonAlertResolved, reins.ReasonPlanned}
	// passingFaults are the reasons for which a task or a step fails that say nothing about the incident.
	passingFaults = []string{
		reins.ReasonModelError, reins.ReasonModelUnavailable, reins.ReasonNoModel, reins.ReasonInvalidPlan, reins.ReasonContextTooLong,
		reins.ReasonAgentNotFound, reins.ReasonToolNotFound, reins.ReasonSecretNotFound, reins.ReasonInterrupted, reins.ReasonUnknown,
	}
	// startFaults are the reasons for which a step never gets to run its command.
	startFaults = []string{
		reins.ReasonStartTimeout, reins.ReasonImagePull, reins.ReasonQuota, reins.ReasonUnschedulable, reins.ReasonPodRefused,
		reins.ReasonPodFailed, reins.ReasonToolUnavailable, reins.ReasonToolNotFound, reins.ReasonSecretNotFound,
	}
)

func isPassing(reason string) bool {
	return slices.Contains(passingFaults, reason) || slices.Contains(startFaults, reason)
}

// deservesRetry reports whether a task ended before it could investigate, and left nothing that another task must not
// repeat. It needs the whole task, which the cache does not keep. readOnly says which Tools change nothing.
func deservesRetry(task *reins.AgentTask, readOnly map[string]bool) bool {
	if task.Status.End == nil || endedFor(task, deliberateEndings...) {
		return false
	}
	var hindered, looked bool
	for _, step := range task.Status.Steps {
		neverRan := step.Skipped != "" || step.Result == nil && step.Error != nil && slices.Contains(startFaults, step.Error.Reason)
		ranTool := step.Type == reins.StepToolCall && !neverRan && (step.Tries != nil || !slices.Contains(builtInTools, step.Tool))
		// A person has been told of the incident, or the cluster may have been changed.
		if step.Request != nil || step.Child != nil || ranTool && !readOnly[step.Tool] {
			return false
		}
		hindered = hindered || step.Error != nil && isPassing(step.Error.Reason)
		looked = looked || ranTool && step.Result != nil
	}
	switch reason := task.Status.End.Reason; {
	case isPassing(reason):
		return true
	case reason == reins.ReasonStepFailed:
		return hindered
	// The day's tokens were gone before the model could say anything.
	case reason == reins.ReasonLimitExceeded && task.Status.Usage.OutputTokens == 0:
		return true
	}
	// Whatever the model made of it, a task that could run no Tool has seen nothing.
	return hindered && !looked
}

// retryTime is when the incident of a task that deserves a retry is due its next task.
func retryTime(task *reins.AgentTask) time.Time {
	longest := longestFreePause
	if task.Status.Usage.Total() > 0 {
		longest = longestCostlyPause
	}
	return task.Status.CompletionTime.Truncate(time.Second).Add(min(max(4*notesOf(task).pause, firstPause), longest))
}

// awaitsRetry reports whether a task is to be tried again, now or later, without waiting for its alerts to be sent again.
func awaitsRetry(task *reins.AgentTask, now time.Time) bool {
	n := notesOf(task)
	return !n.retry.IsZero() && len(n.firing) > 0 && now.Before(n.received.Add(alertMemory))
}

// dueRetries returns the tasks to try again now, most severe first, and when the next of the others is due.
func dueRetries(trigger *reins.Trigger, past history, now time.Time) (due []*reins.AgentTask, next time.Time) {
	if trigger.Spec.Suspend {
		return nil, next
	}
	for _, tasks := range byIncident(past.tasks) {
		switch task := tasks.latest(); {
		case !awaitsRetry(task, now) || tasks.isInHand(task.Spec.Priority):
		case notesOf(task).retry.After(now):
			next = earliest(next, notesOf(task).retry)
		default:
			due = append(due, task)
		}
	}
	slices.SortFunc(due, func(a, b *reins.AgentTask) int {
		return cmp.Or(cmp.Compare(b.Spec.Priority, a.Spec.Priority), notesOf(a).retry.Compare(notesOf(b).retry), cmp.Compare(a.Name, b.Name))
	})
	queued := queueOf(trigger, past)
	for i, task := range due {
		if !queued.admit(task.Spec.Priority) {
			return due[:i], earliest(next, now.Add(firstPause))
		}
	}
	return due, next
}

// earliest takes the zero time to mean never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
