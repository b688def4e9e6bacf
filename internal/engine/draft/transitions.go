package draft

import (
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// Begin notes when a step first did something.
func (d *Draft) Begin(step *reins.StepStatus) {
	if step.StartTime == nil {
		step.StartTime = d.Stamp()
	}
}

// StartTry adds a running try to a step. All but a preview and a check count as an attempt.
func (d *Draft) StartTry(step *reins.StepStatus, try reins.Try) {
	try.StartTime, try.Outcome = d.Stamp(), reins.TryRunning
	if len(step.Tries) >= reins.MaxTries {
		// A long series of checks must not push out the run.
		oldest := max(slices.IndexFunc(step.Tries, func(try reins.Try) bool { return try.Kind == reins.TryCheck }), 0)
		step.Tries = slices.Delete(step.Tries, oldest, oldest+1)
	}
	step.Tries = append(step.Tries, try)
	if isAttempt(&try) {
		step.Attempts++
		step.Result = nil
		d.Begin(step)
	}
}

func isAttempt(try *reins.Try) bool {
	return try.Kind != reins.TryPreview && try.Kind != reins.TryCheck
}

// EndTry records how a step's running try ended, if it has one.
func (d *Draft) EndTry(step *reins.StepStatus, outcome reins.TryOutcome, cause *reins.Cause) {
	try := step.RunningTry()
	if try == nil {
		return
	}
	try.CompletionTime, try.Outcome, step.Release = d.Stamp(), outcome, nil
	if cause != nil {
		try.Cause = &reins.Cause{Reason: cause.Reason, Message: text.Line(cause.Message, d.excerptSize()/10)}
	}
	if outcome == reins.TryNotRun && isAttempt(try) {
		step.Attempts--
	}
}

// Finish ends a step, which has succeeded unless it says otherwise. A try that is still running is lost.
func (d *Draft) Finish(step *reins.StepStatus) {
	d.EndTry(step, reins.TryLost, &reins.Cause{Reason: reins.ReasonInterrupted})
	step.CompletionTime, step.Waiting = d.Stamp(), nil
}

// Succeed ends a step with a result.
func (d *Draft) Succeed(step *reins.StepStatus, result reins.Result) {
	d.SetResult(step, result)
	d.Finish(step)
}

// Fail ends a step with an error.
func (d *Draft) Fail(step *reins.StepStatus, reason, message string) {
	step.Error = &reins.Cause{Reason: reason, Message: d.Clip(message)}
	d.Finish(step)
}

// Skip ends a step that never ran.
func (d *Draft) Skip(step *reins.StepStatus, why string) {
	step.Skipped = text.Line(why, 120)
	d.Finish(step)
}
