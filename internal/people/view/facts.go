package view

import (
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

// Relative is one task of a delegation.
type Relative struct {
	reins.TaskRef
	// Depth counts the relatives above it.
	Depth int
	// Task is nil if it could not be read, and then Unread says why.
	Task   *reins.AgentTask
	Unread string
}

// Date is a moment as people in any time zone can quote it.
func Date(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

// Agent names the Agent that a task runs under.
func Agent(task *reins.AgentTask) string {
	if task.UsesSharedAgent() {
		return Line(task.AgentRef().Name) + " (shared)"
	}
	return Line(task.Spec.Agent)
}

// Answered reports whether a task has said all that it will. It may still be waiting for its alert to clear.
func Answered(task *reins.AgentTask) bool {
	return task.Done() || task.Status.Waiting.Is(reins.WaitAlert)
}

// Facts say where a task came from, and what became of it.
func Facts(task *reins.AgentTask) []Field {
	started := Date(task.CreationTimestamp.Time)
	if by := task.Status.StartedBy; by != "" {
		started += " by " + Line(by)
	}
	facts := []Field{{"Started", started}, {"Agent", Agent(task)}}
	if task.Spec.About != "" {
		facts = append(facts, Field{"Asks about", Line(task.Spec.About)})
	}
	if task.IsReadOnly() {
		facts = append(facts, Field{"Access", "read-only"})
	}
	for i := range task.Status.Steps {
		if step := &task.Status.Steps[i]; !step.Done() && LastCheck(step) != nil {
			facts = append(facts, Field{"Step " + Line(step.ID), Try(*LastCheck(step))})
		}
	}
	return append(facts, Aftermath(task)...)
}

// VerdictLabel is the label of each fact that is a verdict.
const VerdictLabel = "Verdict"

// Aftermath says who cancelled a task, whether its alert cleared, and what people made of its answer.
func Aftermath(task *reins.AgentTask) (facts []Field) {
	if by := task.Status.CancelledBy; by != "" {
		facts = append(facts, Field{"Cancelled by", Line(by)})
	}
	if outcome := Outcome(task); outcome != "" {
		facts = append(facts, Field{"Alert", outcome})
	}
	for _, feedback := range task.Status.Feedback {
		facts = append(facts, Field{VerdictLabel, Verdict(feedback)})
	}
	return facts
}

// Outcome says what became of the alert behind a task, or is empty if nothing follows it.
func Outcome(task *reins.AgentTask) string {
	outcome, wait := task.Status.Outcome, task.Status.Waiting
	switch {
	case outcome == nil:
		return ""
	case outcome.State == reins.AlertCleared && outcome.ClearedTime != nil:
		return "cleared at " + Date(outcome.ClearedTime.Time)
	case outcome.State == reins.AlertCleared:
		return "cleared"
	case wait.Is(reins.WaitAlert) && wait.Until != nil:
		return "still firing; the task waits until " + Date(wait.Until.Time) + " to see it clear"
	}
	return "still firing"
}

// Verdict says who judged an answer, and how.
func Verdict(feedback reins.Feedback) string {
	return Cause(&reins.Cause{Reason: "marked " + strings.ToLower(string(feedback.Verdict)) + " by " + feedback.By, Message: feedback.Comment})
}
