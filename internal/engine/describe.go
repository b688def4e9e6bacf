package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/text"
)

const maxMessageBytes = 160

// describe derives all that is only for display.
func describe(d *draft.Draft) {
	done := 0
	for i := range d.Status.Steps {
		step := &d.Status.Steps[i]
		step.Phase = stepPhase(step)
		if step.Done() {
			done++
		}
	}
	d.Status.Progress = fmt.Sprintf("%d/%d", done, len(d.Status.Steps))
	state := reins.State{Condition: reins.ConditionReconciling}
	d.Status.Phase, d.Status.Activity, state.Reason, state.Message = situation(d)
	switch d.Status.Phase {
	case reins.PhaseSucceeded:
		state.Condition = reins.ConditionReady
	case reins.PhaseFailed, reins.PhaseCancelled:
		state.Condition = reins.ConditionStalled
	default:
	}
	d.Status.Message = text.Line(state.Message, maxMessageBytes)
	d.Status.Report(state, d.Task.Generation, d.Now)
}

func stepPhase(step *reins.StepStatus) reins.Phase {
	switch {
	case step.Skipped != "":
		return reins.PhaseSkipped
	case step.Error != nil:
		return reins.PhaseFailed
	case step.Done():
		return reins.PhaseSucceeded
	case step.NeedsPerson():
		return reins.PhaseWaitingHuman
	case step.RunningTry() != nil:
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
func situation(d *draft.Draft) (phase reins.Phase, activity reins.Activity, reason, message string) {
	if end := d.Status.End; d.Status.CompletionTime != nil {
		if phaseOf(end) == reins.PhaseFailed {
			return reins.PhaseFailed, reins.ActivityFailed, end.Reason, end.Message
		}
		return phaseOf(end), reins.ActivityFinished, end.Reason, end.Message
	}
	var running []string
	var asking, stuck, awaiting *reins.StepStatus
	for step := range d.OpenSteps {
		switch {
		case step.NeedsPerson():
			asking = cmp.Or(asking, step)
		case step.Waiting.Obstacle() != nil:
			stuck = cmp.Or(stuck, step)
		case step.AwaitedSince != nil:
			awaiting = cmp.Or(awaiting, step)
		case step.Release != nil || step.Waiting.Is(reins.WaitPod):
			running = append(running, step.ID)
		}
	}
	activity, message = occupation(d, running)
	switch wait := d.Status.Waiting; {
	case wait != nil && d.Status.Round == 0 && d.Status.Usage.ModelCalls == 0:
		return reins.PhasePending, activity, wait.Reason, wait.Message
	case wait != nil:
		return reins.PhaseRunning, activity, wait.Reason, wait.Message
	case asking != nil:
		return reins.PhaseWaitingHuman, activity, reins.ReasonWaitingHuman, describeRequest(asking)
	case stuck != nil:
		return reins.PhaseRunning, activity, stuck.Waiting.Reason, fmt.Sprintf("Step %s is waiting: %s", stuck.ID, stuck.Waiting.Message)
	case awaiting != nil:
		return reins.PhaseRunning, activity, reins.ReasonAwaiting, fmt.Sprintf("Step %s is waiting: %s", awaiting.ID, steps.AwaitMessage(awaiting))
	}
	return reins.PhaseRunning, activity, reins.ReasonRunning, message
}

func occupation(d *draft.Draft, running []string) (reins.Activity, string) {
	if len(running) > 0 {
		return reins.ActivityToolCalling, "Running " + text.Clip(strings.Join(running, ", "), maxMessageBytes)
	}
	for _, call := range d.Status.Calls {
		switch {
		case call.CompletionTime != nil:
		case call.Purpose == reins.PurposePlan:
			return reins.ActivityThinking, fmt.Sprintf("The model is planning round %d", d.Status.Round+1)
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
		return fmt.Sprintf("Step %s (%s) needs approval, and has %d of %d", step.ID, step.Tool, len(step.Approvers()), step.Request.Approvers)
	}
}

// keepTime stops the clock while nothing runs and the task only waits for what it cannot hasten: a person, a
// child, something outside, its model, or the end of a suspension. The checks of a step that awaits do not count.
func keepTime(d *draft.Draft) {
	status := d.Status
	running := d.AnyOpen(func(step *reins.StepStatus) bool { return step.RunningTry() != nil && step.AwaitedSince == nil }) ||
		slices.ContainsFunc(status.Calls, func(call reins.ModelCall) bool { return call.CompletionTime == nil })
	idle := (status.WaitsForOthers() || status.WaitsFor(reins.WaitModel)) && !status.Waiting.Is(reins.WaitObject) &&
		!d.AnyOpen(func(step *reins.StepStatus) bool {
			return step.AwaitedSince == nil && step.Waiting.Is(reins.WaitLock, reins.WaitPod, reins.WaitRoom, reins.WaitBackOff, reins.WaitObject)
		})
	paused := status.StartTime != nil && !running && (idle || status.Waiting.Is(reins.WaitResume))
	switch since := status.PausedSince; {
	case paused && since == nil:
		status.PausedSince = d.Stamp()
	case !paused && since != nil:
		status.PausedMs += d.Now.Sub(since.Time).Milliseconds()
		status.PausedSince = nil
		d.Reached(d.Deadline())
	}
}
