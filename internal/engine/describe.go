package engine

import (
	"fmt"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

const maxMessageBytes = 160

// describe derives all that is only for display, and stops or starts the task's clock.
func (p *pass) describe() {
	done := 0
	for i := range p.status.Steps {
		step := &p.status.Steps[i]
		if step.Phase = p.stepPhase(step); step.Done() {
			done++
		}
	}
	p.status.Progress = fmt.Sprintf("%d/%d", done, len(p.status.Steps))
	state := reins.State{Condition: reins.ConditionReconciling}
	p.status.Phase, p.status.Activity, state.Reason, state.Message = p.situation()
	switch p.status.Phase {
	case reins.PhaseSucceeded:
		state.Condition = reins.ConditionReady
	case reins.PhaseFailed, reins.PhaseCancelled:
		state.Condition = reins.ConditionStalled
	default:
	}
	p.status.Message = text.Line(state.Message, maxMessageBytes)
	p.status.Report(state, p.Task.Generation, p.Now)
	p.keepTime()
}

func (p *pass) stepPhase(step *reins.StepStatus) reins.Phase {
	switch {
	case step.Skipped != "":
		return reins.PhaseSkipped
	case step.Error != nil:
		return reins.PhaseFailed
	case step.Done():
		return reins.PhaseSucceeded
	case step.NeedsPerson():
		return reins.PhaseWaitingHuman
	case step.Release != nil || (step.Type == reins.StepModelCall && step.Attempts > 0):
		return reins.PhaseRunning
	}
	return reins.PhasePending
}

func phaseOf(end *reins.Cause) reins.Phase {
	switch end.Reason {
	case reins.ReasonCompleted, reins.ReasonPlanned:
		return reins.PhaseSucceeded
	case reins.ReasonCancelled, reins.ReasonAlertResolved:
		return reins.PhaseCancelled
	}
	return reins.PhaseFailed
}

// situation answers "what is it doing?".
func (p *pass) situation() (phase reins.Phase, activity reins.Activity, reason, message string) {
	if end := p.status.End; p.status.CompletionTime != nil {
		if phase, activity = phaseOf(end), reins.ActivityFinished; phase == reins.PhaseFailed {
			activity = reins.ActivityFailed
		}
		return phase, activity, end.Reason, end.Message
	}
	var running []string
	var asking, stuck *reins.StepStatus
	for step := range p.openSteps {
		switch {
		case step.NeedsPerson() && asking == nil:
			asking = step
		case step.Waiting != nil && stuck == nil:
			stuck = step
		case step.Release != nil || step.ReadyTime != nil:
			running = append(running, step.ID)
		}
	}
	activity, message = p.occupation(running)
	switch {
	case p.held != nil && p.status.Round == 0 && p.status.Usage.ModelCalls == 0:
		return reins.PhasePending, activity, p.held.Reason, p.held.Message
	case p.held != nil:
		return reins.PhaseRunning, activity, p.held.Reason, p.held.Message
	case asking != nil:
		return reins.PhaseWaitingHuman, activity, reins.ReasonWaitingHuman, describeRequest(asking)
	case stuck != nil:
		return reins.PhaseRunning, activity, stuck.Waiting.Reason, fmt.Sprintf("Step %s is waiting: %s", stuck.ID, stuck.Waiting.Message)
	case activity == reins.ActivityIdle && len(p.status.Calls) > 0:
		if failure := p.status.Calls[len(p.status.Calls)-1].Error; failure != nil {
			return reins.PhaseRunning, activity, failure.Reason, "The model will be tried again: " + failure.Message
		}
	}
	return reins.PhaseRunning, activity, reins.ReasonRunning, message
}

func (p *pass) occupation(running []string) (reins.Activity, string) {
	if len(running) > 0 {
		return reins.ActivityToolCalling, "Running " + text.Clip(strings.Join(running, ", "), maxMessageBytes)
	}
	for _, call := range p.status.Calls {
		switch {
		case call.CompletionTime != nil:
		case call.Purpose == reins.PurposePlan:
			return reins.ActivityThinking, fmt.Sprintf("The model is planning round %d", p.status.Round+1)
		case call.Purpose == reins.PurposeStep:
			return reins.ActivityThinking, "The model is answering step " + call.Step
		default:
			return reins.ActivityObserving, "The model is summarising the results so far"
		}
	}
	return reins.ActivityIdle, "Waiting"
}

func describeRequest(step *reins.StepStatus) string {
	switch step.Request.Kind {
	case reins.RequestQuestion:
		return fmt.Sprintf("Step %s asks: %s", step.ID, text.Line(step.Request.Message, maxMessageBytes))
	case reins.RequestUnknownOutcome:
		return fmt.Sprintf("Step %s (%s) has an unknown outcome, and needs a decision", step.ID, step.Tool)
	default:
		return fmt.Sprintf("Step %s (%s) needs approval, and has %d of %d", step.ID, step.Tool, len(approvers(step)), step.Request.Approvers)
	}
}

// keepTime stops the clock while the task is suspended, or has nothing to do but wait for a person.
func (p *pass) keepTime() {
	calls, _ := p.inFlight()
	busy := calls > 0 || p.anyOpen(func(step *reins.StepStatus) bool {
		return step.Release != nil || (!p.agent.Suspend && !step.NeedsPerson() && (step.ReadyTime != nil || step.Waiting != nil))
	})
	paused := p.status.StartTime != nil && p.status.CompletionTime == nil && !busy &&
		(p.agent.Suspend || p.anyOpen((*reins.StepStatus).NeedsPerson))
	switch since := p.status.PausedSince; {
	case paused && since == nil:
		p.status.PausedSince = p.stamp()
	case !paused && since != nil:
		p.status.PausedMs += p.Now.Sub(since.Time).Milliseconds()
		p.status.PausedSince = nil
		p.wakeAt(p.deadline())
	}
}
