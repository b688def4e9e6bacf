package telemetry

import (
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

// change is what happened in one write of a task's status.
type change struct {
	task           *reins.AgentTask
	at             time.Time
	started, ended bool
	// calls and steps are those that ended.
	calls []*reins.ModelCall
	steps []*reins.StepStatus
	// released are the steps that were handed to a pod for their first attempt.
	released []release
	// asked are the steps with a new request. closed are those whose request is over, as they were while it was open.
	asked, closed []*reins.StepStatus
	decisions     []decision
}

type release struct {
	ahead  bool
	waited time.Duration
}

type decision struct {
	reins.DecisionRecord
	step string
}

func compare(before, after *reins.AgentTask) change {
	c := change{
		task: after, at: time.Now(),
		started: before.Status.StartTime == nil && after.Status.StartTime != nil, ended: !before.Done() && after.Done(),
	}
	if after.Status.UpdateTime != nil {
		c.at = after.Status.UpdateTime.Time
	}

	counted := map[int32]bool{}
	for _, call := range before.Status.Calls {
		counted[call.Number] = call.CompletionTime != nil
	}
	for i := range after.Status.Calls {
		if call := &after.Status.Calls[i]; call.CompletionTime != nil && !counted[call.Number] {
			c.calls = append(c.calls, call)
		}
	}

	// Steps are only ever appended.
	for i := range after.Status.Steps {
		was := &reins.StepStatus{}
		if i < len(before.Status.Steps) {
			was = &before.Status.Steps[i]
		}
		c.compareStep(was, &after.Status.Steps[i])
	}
	return c
}

func (c *change) compareStep(was, step *reins.StepStatus) {
	if was.Done() {
		return
	}
	if step.Done() {
		c.steps = append(c.steps, step)
	}
	if was.Attempts == 0 && step.Attempts > 0 && step.Job != "" {
		// A step that found its pod waiting was never stored as ready.
		first := release{ahead: step.StartedAhead}
		if was.Waiting.Is(reins.WaitPod, reins.WaitRoom) {
			first.waited = c.at.Sub(was.Waiting.Since.Time)
		}
		c.released = append(c.released, first)
	}
	if same := was.NeedsPerson() && step.NeedsPerson() && was.Request.Serial == step.Request.Serial; !same {
		if was.NeedsPerson() {
			c.closed = append(c.closed, was)
		}
		if step.NeedsPerson() {
			c.asked = append(c.asked, step)
		}
	}
	known := map[string]bool{}
	for _, record := range was.Decisions {
		known[record.Approval] = true
	}
	for _, record := range step.Decisions {
		if !known[record.Approval] {
			c.decisions = append(c.decisions, decision{record, step.ID})
		}
	}
}

func reason(cause *reins.Cause) string {
	if cause == nil {
		return ""
	}
	return cause.Reason
}
