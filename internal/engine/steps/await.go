package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

const (
	defaultAwaitTimeout  = 24 * time.Hour
	firstCheckPause      = 5 * time.Second
	defaultMaxCheckPause = 2 * time.Minute
	maxOutputEnvBytes    = 32 << 10
)

// AwaitMessage is what a step's latest check said that it waits for.
func AwaitMessage(step *reins.StepStatus) string {
	for _, try := range slices.Backward(step.Tries) {
		if try.Kind == reins.TryCheck && try.Cause != nil {
			return try.Cause.Message
		}
	}
	return lastLine(cmp.Or(step.Result, &reins.Result{}).Stdout)
}

func lastLine(output string) string {
	output = strings.TrimSpace(output)
	return text.Line(output[strings.LastIndexByte(output, '\n')+1:], 300)
}

// pause has a step wait for its next check, for a tenth of the time that it has waited so far.
func (t *Tool) pause(step *reins.StepStatus) {
	await := t.awaitOf(step)
	pause := min(max(t.Now.Sub(step.AwaitedSince.Time)/10, firstCheckPause), await.MaxInterval.Or(defaultMaxCheckPause))
	step.Waiting = t.Wait(nil, reins.WaitOutside, reins.ReasonAwaiting, AwaitMessage(step))
	step.Waiting.Since, step.Waiting.Until = *step.AwaitedSince, &metav1.MicroTime{Time: t.Now.Add(pause)}
}

func (t *Tool) awaitOf(step *reins.StepStatus) reins.Await {
	if tool := t.Tools.Usable[step.Tool]; tool != nil {
		return ptr.Deref(tool.Spec.Await, reins.Await{})
	}
	return reins.Await{}
}

// check starts a step's next check once that is due.
func (t *Tool) check(step *reins.StepStatus) *reins.Wait {
	if step.Waiting.Is(reins.WaitOutside) && !t.Reached(step.Waiting.Until.Time) {
		return step.Waiting
	}
	switch act, fault := t.prepare(step); {
	case fault != nil:
		t.Fail(step, reins.ReasonAwaitFailed, "the command succeeded, but what came of it cannot be checked: "+fault.Message)
	case len(act.Await) == 0:
		t.Finish(step)
	default:
		return t.start(step, act, reins.TryCheck)
	}
	return nil
}

// collectCheck ends a step whose check has a result. Only a check can end the wait, so that the last one counts even
// if it comes late.
func (t *Tool) collectCheck(step *reins.StepStatus, outcome *Outcome) {
	output := cmp.Or(outcome.Result, &frame.Result{}).Preview
	switch {
	case output == nil:
		t.EndTry(step, reins.TryLost, &reins.Cause{Reason: reins.ReasonUnknown, Message: "the last check gave no result. " + outcome.Lost.Message})
	case output.TimedOut:
		t.EndTry(step, reins.TryFailed, &reins.Cause{Reason: reins.ReasonTimeout, Message: "the last check was stopped at its timeout"})
	case output.ExitCode == frame.NotYet:
		t.EndTry(step, reins.TrySucceeded, &reins.Cause{Reason: reins.ReasonAwaiting, Message: cmp.Or(lastLine(output.Stdout), lastLine(output.Stderr))})
	default:
		t.endAwait(step, output)
		return
	}
	if timeout := t.awaitOf(step).Timeout.Or(defaultAwaitTimeout); t.Now.Sub(step.AwaitedSince.Time) >= timeout {
		t.Fail(step, reins.ReasonAwaitTimeout, fmt.Sprintf("the command succeeded, but after %s: %s", timeout, AwaitMessage(step)))
	} else {
		t.pause(step)
	}
}

func (t *Tool) endAwait(step *reins.StepStatus, output *frame.Output) {
	result, _ := t.Read.Result(step)
	fault := faultOf(output, nil)
	result.Stdout = strings.TrimRight(result.Stdout, "\n") + "\n" + output.Stdout
	result.Stderr, result.Truncated = result.Stderr+output.Stderr, result.Truncated || output.Truncated
	result.Artifact, result.Verified = "", fault == nil
	t.SetResult(step, result)
	if fault == nil {
		t.EndTry(step, reins.TrySucceeded, nil)
		t.Finish(step)
		return
	}
	t.EndTry(step, reins.TryFailed, fault)
	t.Fail(step, reins.ReasonAwaitFailed, "the command succeeded, but what it awaited did not come about: "+fault.Message)
}
