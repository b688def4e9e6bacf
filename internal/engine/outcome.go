package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/memory"
	"reins.dev/reins/internal/text"
)

const (
	defaultClearTimeout = 10 * time.Minute
	maxCommentBytes     = 1000
)

// noteNews copies to a status what Triggers and people have written on the task. The admission policies vouch for the names.
func noteNews(task *reins.AgentTask, status *reins.AgentTaskStatus, now time.Time) {
	notes := task.Annotations
	if status.Phase == "" {
		status.StartedBy = starter(task)
	}
	if task.Spec.Cancel && !task.Done() {
		status.CancelledBy = cmp.Or(status.CancelledBy, text.Line(notes[reins.AnnotationCancelledBy], 340))
	}

	cleared, err := time.Parse(time.RFC3339, notes[reins.AnnotationResolved])
	switch {
	case err == nil:
		status.Outcome = &reins.AlertOutcome{State: reins.AlertCleared, ClearedTime: &metav1.Time{Time: cleared.Truncate(time.Second)}}
	// Nobody followed the alerts of a task that ended with no outcome.
	case status.Outcome != nil, task.Labels[reins.LabelIncident] != "" && !task.Done():
		status.Outcome = &reins.AlertOutcome{State: reins.AlertFiring}
	}

	feedback := reins.Feedback{
		Verdict: reins.Verdict(notes[reins.AnnotationVerdict]), By: text.Line(notes[reins.AnnotationVerdictBy], 340),
		Comment: text.Clip(notes[reins.AnnotationVerdictComment], maxCommentBytes), Time: metav1.NewTime(now.Truncate(time.Second)),
	}
	isNew := !slices.ContainsFunc(status.Feedback, func(known reins.Feedback) bool {
		return known.By == feedback.By && known.Verdict == feedback.Verdict && known.Comment == feedback.Comment
	})
	if isNew && feedback.By != "" && (feedback.Verdict == reins.VerdictRight || feedback.Verdict == reins.VerdictWrong) {
		others := slices.DeleteFunc(slices.Clone(status.Feedback), func(known reins.Feedback) bool { return known.By == feedback.By })
		status.Feedback = slices.Concat(others[max(len(others)+1-reins.MaxFeedback, 0):], []reins.Feedback{feedback})
	}
}

func starter(task *reins.AgentTask) string {
	switch trigger := task.Labels[reins.LabelTrigger]; {
	case task.Spec.Parent != nil:
		return "task " + task.Spec.Parent.Key().String()
	case task.Labels[reins.LabelRouted] != "":
		return "Trigger " + reins.SharedNamespace + "/" + trigger
	case trigger != "":
		return "Trigger " + trigger
	}
	return text.Line(task.Annotations[reins.AnnotationStartedBy], 340)
}

// HasNews reports whether something has been written on a task that has ended, which its status does not show yet.
func HasNews(task *reins.AgentTask) bool {
	stored := &task.Status
	next := reins.AgentTaskStatus{Phase: stored.Phase, Outcome: stored.Outcome, Feedback: stored.Feedback}
	noteNews(task, &next, time.Time{})
	return stored.ObservedGeneration != task.Generation ||
		!equality.Semantic.DeepEqual(next.Outcome, stored.Outcome) || !equality.Semantic.DeepEqual(next.Feedback, stored.Feedback)
}

// awaitAlert keeps a task that has made a change from calling that a success while its alert still fires.
func (l *loop) awaitAlert(before *reins.Wait) *reins.Wait {
	var changed time.Time
	for i := range l.Status.Steps {
		if step := &l.Status.Steps[i]; step.MadeChange() && step.CompletionTime.After(changed) {
			changed = step.CompletionTime.Time
		}
	}
	if changed.IsZero() || l.Status.End.Reason != reins.ReasonCompleted || l.Status.Outcome == nil || l.Status.Outcome.State == reins.AlertCleared {
		return nil
	}
	timeout := l.Agent.ClearTimeout.Or(defaultClearTimeout)
	until := changed.Add(timeout)
	switch {
	case l.Task.Spec.Cancel:
		l.Status.End = &reins.Cause{Reason: reins.ReasonCancelled, Message: "the task was cancelled after its change, while the alert was still firing"}
	case !l.Reached(until):
		wait := l.Wait(before, reins.WaitAlert, reins.ReasonAlertFiring, "The change is made. Waiting for the alert to clear, until "+until.UTC().Format("15:04 UTC"))
		wait.Until = &metav1.MicroTime{Time: until}
		return wait
	default:
		l.Status.End = &reins.Cause{Reason: reins.ReasonAlertFiring, Message: fmt.Sprintf(
			"the change was made, but %s later the alert had not cleared. If it has by now, its sender is slow to say so, or does not send resolved alerts", timeout)}
	}
	return nil
}

// remember returns what to keep of an alert's task that came to an answer, or nil.
func (l *loop) remember() *reins.MemorySpec {
	answered := l.Status.End.Reason == reins.ReasonCompleted || l.Status.End.Reason == reins.ReasonAlertFiring
	if !answered || len(l.Task.Spec.Alerts) == 0 || l.in.Agent == nil || !ptr.Deref(l.Agent.Memory, true) {
		return nil
	}
	quoted := slices.Clone(l.Status.Evidence)
	for i := range l.Status.Steps {
		if step := &l.Status.Steps[i]; step.MadeChange() {
			quoted = append(quoted, l.CheckedEvidence(step)...)
		}
	}
	// An old answer is no evidence for a new one.
	quoted = slices.DeleteFunc(quoted, func(evidence reins.Evidence) bool { return l.Step(evidence.Step).Tool == reins.SearchIncidentsTool })
	return memory.Of(l.Task, l.Status, quoted, func(step *reins.StepStatus) string {
		args, _ := l.Scope().Args(l.Planned(step))
		return text.JSON(args)
	})
}
