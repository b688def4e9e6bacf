package engine

import (
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/text"
)

// What a session keeps of each task, in bytes, and of how many.
const (
	maxFindingsBytes     = 8 << 10
	maxTurnInputBytes    = 2 << 10
	maxTurnAnswerBytes   = 4 << 10
	maxTurnFindingsBytes = 3 << 10
	maxSessionBytes      = 640 << 10
	maxTurns             = 100
)

// abort ends the task, and what it is running.
func (l *loop) abort(reason, message string) {
	l.End(reason, message)
	for step := range l.OpenSteps {
		if step.RunsCommand() {
			l.Fail(step, reins.ReasonInterrupted, message+" while the step ran, so it may have done all, some or none of its work")
		}
	}
	l.abandonCalls("")
	closeSteps(l.Draft)
}

// abandonCalls gives up on the model calls that are in flight, except for one purpose.
func (l *loop) abandonCalls(except reins.Purpose) {
	for i := range l.Status.Calls {
		if call := &l.Status.Calls[i]; call.CompletionTime == nil && call.Purpose != except {
			l.caller.Abandon(call, "the task ended during the call")
		}
	}
}

// closeSteps ends the steps whose command is not running.
func closeSteps(d *draft.Draft) {
	for step := range d.OpenSteps {
		switch request := step.OpenRequest(); {
		case step.RunsCommand():
		case request != nil && request.Kind == reins.RequestUnknownOutcome:
			d.Fail(step, reins.ReasonUnknown, request.Message)
		case step.AwaitedSince != nil:
			d.Fail(step, reins.ReasonInterrupted, "the command succeeded, but the task ended during the wait: "+steps.AwaitMessage(step))
		case step.Attempts > 0 || step.Child != nil:
			d.Fail(step, reins.ReasonInterrupted, "the task ended before the step could succeed")
		default:
			d.Skip(step, "the task ended")
		}
	}
}

// windDown completes a task that is ending, once its commands have finished and the model has had its last word.
func (l *loop) windDown() {
	before := l.Status.Waiting
	l.Status.Waiting = nil
	l.abandonCalls(reins.PurposeSummary)
	closeSteps(l.Draft)
	if l.AnyOpen((*reins.StepStatus).RunsCommand) || l.caller.Pending(calls.OfTask) != nil || l.callForSummary() {
		return
	}
	if l.Status.Waiting = l.awaitAlert(before); l.Status.Waiting != nil {
		return
	}
	if l.Status.Result == "" && phaseOf(l.Status.End) == reins.PhaseFailed {
		l.SetAnswer(explainFailure(l.Draft))
	}
	if l.Task.Spec.Session != "" && l.Status.StartTime != nil && l.in.Agent != nil {
		l.session = withTurn(l.Draft)
	}
	l.complete()
	l.memory = l.remember()
}

func (l *loop) complete() { l.Status.CompletionTime, l.Status.Waiting = l.Stamp(), nil }

// explainFailure keeps what was learned, with no model.
func explainFailure(d *draft.Draft) string {
	parts := []string{"The task failed: " + d.Status.End.Message}
	if summary := d.Status.Memory.Summary; summary != "" {
		parts = append(parts, "Notes on earlier rounds:\n"+summary)
	}
	if findings := d.Prompts(nil).Findings(maxFindingsBytes); findings != "" {
		parts = append(parts, "The last steps:\n"+findings)
	}
	return strings.Join(parts, "\n\n")
}

// withTurn returns the task's session with the task added. Adding it twice changes nothing.
func withTurn(d *draft.Draft) *reins.SessionSpec {
	session := reins.SessionSpec{Agent: d.Task.Spec.Agent, Session: d.Task.Spec.Session}
	if d.Session != nil {
		session = *d.Session.DeepCopy()
	}
	session.Turns = slices.DeleteFunc(session.Turns, func(turn reins.Turn) bool { return turn.TaskUID == string(d.Task.UID) })
	number := d.Status.Memory.Covers.Turn
	if len(session.Turns) > 0 {
		number = max(number, session.Turns[len(session.Turns)-1].Number)
	}
	if memory := d.Status.Memory; memory.Summary != "" {
		session.Summary = memory.Summary
		session.Turns = slices.DeleteFunc(session.Turns, func(turn reins.Turn) bool { return turn.Number <= memory.Covers.Turn })
	}
	session.Turns = append(session.Turns, reins.Turn{
		Number: number + 1, TaskUID: string(d.Task.UID), Phase: phaseOf(d.Status.End),
		Input:    text.Excerpt(d.Task.Spec.Input, maxTurnInputBytes),
		Answer:   text.Excerpt(d.Status.Result, maxTurnAnswerBytes),
		Findings: d.Prompts(nil).Findings(maxTurnFindingsBytes),
	})
	// Compaction keeps a session well below this, unless no model ever plans in it.
	for len(session.Turns) > maxTurns || draft.SizeOf(session) > maxSessionBytes {
		session.Turns = session.Turns[1:]
	}
	return &session
}
