package engine

import (
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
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

// end records why the task ends. Steps that are running may finish: a change is not cut off halfway.
func (p *pass) end(reason, message string) {
	if p.status.End == nil {
		p.status.End = &reins.Cause{Reason: reason, Message: text.Line(message, 1000)}
	}
}

// abort ends the task, and what it is running.
func (p *pass) abort(reason, message string) {
	p.end(reason, message)
	for step := range p.openSteps {
		if step.Release != nil && !step.Release.Preview {
			p.fail(step, reins.ReasonInterrupted, message+" while the step ran, so it may have done all, some or none of its work")
		}
	}
	p.abandonCalls(func(*reins.ModelCall) bool { return true })
	p.closeSteps()
}

// closeSteps ends the steps that have not been released.
func (p *pass) closeSteps() {
	for step := range p.openSteps {
		switch {
		case step.Release != nil && !step.Release.Preview:
		case step.NeedsPerson() && step.Request.Kind == reins.RequestUnknownOutcome:
			p.fail(step, reins.ReasonUnknown, step.Request.Message)
		case step.Attempts > 0:
			p.fail(step, reins.ReasonInterrupted, "the task ended before the step could succeed")
		default:
			p.skip(step, "the task ended")
		}
	}
	p.waiting = nil
}

func (p *pass) windDown() {
	p.abandonCalls(func(call *reins.ModelCall) bool { return call.Purpose != reins.PurposeSummary })
	p.closeSteps()
	if p.anyOpen(func(*reins.StepStatus) bool { return true }) || p.isCalling("") || p.callForSummary() {
		return
	}
	if p.status.Result == "" && phaseOf(p.status.End) == reins.PhaseFailed {
		p.recordAnswer(p.explainFailure())
	}
	p.remember()
	p.complete()
}

func (p *pass) complete() { p.status.CompletionTime, p.held, p.lacking = p.stamp(), nil, false }

// explainFailure keeps what was learned, with no model.
func (p *pass) explainFailure() string {
	parts := []string{"The task failed: " + p.status.End.Message}
	if summary := p.status.Memory.Summary; summary != "" {
		parts = append(parts, "Notes on earlier rounds:\n"+summary)
	}
	if findings := p.prompts(nil).Findings(maxFindingsBytes); findings != "" {
		parts = append(parts, "The last steps:\n"+findings)
	}
	return strings.Join(parts, "\n\n")
}

// remember adds the task to its session. Doing so twice changes nothing.
func (p *pass) remember() {
	if p.Task.Spec.Session == "" || p.status.StartTime == nil || p.Agent == nil {
		return
	}
	session := reins.SessionSpec{Agent: p.Task.Spec.Agent, Session: p.Task.Spec.Session}
	if p.Session != nil {
		session = *p.Session.DeepCopy()
	}
	session.Turns = slices.DeleteFunc(session.Turns, func(turn reins.Turn) bool { return turn.TaskUID == string(p.Task.UID) })
	number := p.status.Memory.Covers.Turn
	if len(session.Turns) > 0 {
		number = max(number, session.Turns[len(session.Turns)-1].Number)
	}
	if memory := p.status.Memory; memory.Summary != "" {
		session.Summary = memory.Summary
		session.Turns = slices.DeleteFunc(session.Turns, func(turn reins.Turn) bool { return turn.Number <= memory.Covers.Turn })
	}
	session.Turns = append(session.Turns, reins.Turn{
		Number: number + 1, TaskUID: string(p.Task.UID), Phase: phaseOf(p.status.End),
		Input:    text.Excerpt(p.Task.Spec.Input, maxTurnInputBytes),
		Answer:   text.Excerpt(p.status.Result, maxTurnAnswerBytes),
		Findings: p.prompts(nil).Findings(maxTurnFindingsBytes),
	})
	// Compaction keeps a session well below this, unless no model ever plans in it.
	for len(session.Turns) > maxTurns || sizeOf(session) > maxSessionBytes {
		session.Turns = session.Turns[1:]
	}
	p.out.Session = &session
}
