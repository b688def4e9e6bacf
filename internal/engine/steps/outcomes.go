package steps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

// How many tries in a row a step gets: of a command or a preview that fails in a way that may pass, and of pods
// that never take the step up.
const maxAttempts, maxMisses = 3, 6

// Outcome is how a release ended. If it has no Result and NeverRan is false, nobody knows.
type Outcome struct {
	Result   *frame.Result
	NeverRan bool
	// Lost says what became of a pod that gave no result.
	Lost reins.Cause
}

// Collect takes in the Outcome of a step's release.
func (t *Tool) Collect(step *reins.StepStatus) {
	if step.Release == nil || t.facts.Outcomes[step.Release.PodUID] == nil {
		return
	}
	release, outcome := step.Release, t.facts.Outcomes[step.Release.PodUID]
	t.inPods--
	switch ran := outcome.Result; {
	case step.AwaitedSince != nil:
		t.collectCheck(step, outcome)
	case outcome.NeverRan:
		fault := &reins.Cause{Reason: reins.ReasonPodFailed, Message: "the pod did not take the step in time; if this goes on, check the node's clock"}
		t.EndTry(step, reins.TryNotRun, fault)
		t.retry(step, fault, failuresInARow(step, fault.Reason), maxMisses)
	// On cgroup v2 the kernel kills the runner with the command, so there is no result, but no doubt either.
	case ran == nil && outcome.Lost.Reason == reins.ReasonOutOfMemory:
		t.EndTry(step, reins.TryFailed, &outcome.Lost)
		t.Fail(step, reins.ReasonOutOfMemory, outcome.Lost.Message)
	case ran == nil && release.Preview:
		fault := &reins.Cause{Reason: reins.ReasonPreviewFailed, Message: "the preview gave no result: " + outcome.Lost.Message}
		t.EndTry(step, reins.TryLost, fault)
		t.retry(step, fault, failuresInARow(step, fault.Reason), maxAttempts)
	case ran == nil:
		t.collectLoss(step, release, &outcome.Lost)
	case ran.Command != nil:
		t.collectResult(step, release, ran)
	case ran.Preview != nil:
		t.collectPreview(step, release, ran)
	default:
		t.EndTry(step, reins.TryNotRun, &reins.Cause{Reason: reins.ReasonWorkspaceInvalid})
		t.Fail(step, reins.ReasonWorkspaceInvalid, ran.WorkspaceError)
	}
}

// failuresInARow counts the tries that ended for a reason since the last one that succeeded.
func failuresInARow(step *reins.StepStatus, reason string) (count int) {
	for _, try := range step.Tries {
		if try.Outcome == reins.TrySucceeded {
			count = 0
		} else if try.Cause != nil && try.Cause.Reason == reason {
			count++
		}
	}
	return count
}

// retry has a step back off after a fault that may pass, or fails it if there have been too many.
func (t *Tool) retry(step *reins.StepStatus, fault *reins.Cause, failures, most int) {
	if failures >= most {
		t.Fail(step, fault.Reason, fault.Message)
		return
	}
	step.Waiting = t.Wait(nil, reins.WaitBackOff, reins.ReasonBackOff, text.Line(fmt.Sprintf("try %d failed: %s", failures, fault.Message), 300))
	step.Waiting.Until = &metav1.MicroTime{Time: t.Now.Add(time.Second << (failures - 1))}
}

// retryCommand is retry for a command that has run, or may have.
func (t *Tool) retryCommand(step *reins.StepStatus, release *reins.Release, fault *reins.Cause) {
	most := maxAttempts
	if !release.Idempotent || t.Status.End != nil {
		most = 1
	}
	t.retry(step, fault, int(step.Attempts), most)
}

func (t *Tool) collectLoss(step *reins.StepStatus, release *reins.Release, lost *reins.Cause) {
	t.EndTry(step, reins.TryLost, lost)
	if release.Idempotent {
		t.retryCommand(step, release, lost)
		return
	}
	t.open(step, reins.Request{
		Kind:    reins.RequestUnknownOutcome,
		Message: "the step may have done all, some or none of its work, and is not safe to repeat: " + lost.Message,
	}, release.Action)
	step.Waiting = t.await(step)
}

// collectPreview takes a first preview, or one that kept an approved command from running.
func (t *Tool) collectPreview(step *reins.StepStatus, release *reins.Release, ran *frame.Result) {
	fault := faultOf(ran.Preview, nil)
	mayPass := isListed(fault, ran.Preview, release.ExitCodes.Retry)
	if fault != nil {
		fault = &reins.Cause{Reason: reins.ReasonPreviewFailed, Message: "the preview failed: " + fault.Message}
	}
	switch {
	case !release.Preview:
		t.EndTry(step, reins.TryNotRun, cmp.Or(fault, &reins.Cause{Reason: reins.ReasonPreviewChanged, Message: "the preview differs from the one that was approved"}))
	case fault != nil:
		t.EndTry(step, reins.TryFailed, fault)
	default:
		t.EndTry(step, reins.TrySucceeded, nil)
	}
	// A preview changes nothing, so it is tried again whatever the Tool, and an approval stands meanwhile.
	if failures := failuresInARow(step, reins.ReasonPreviewFailed); mayPass && failures < maxAttempts {
		t.retry(step, fault, failures, maxAttempts)
		return
	}
	step.Digest = ""
	if step.Request != nil {
		step.Request.Granted = false
	}
	if fault == nil {
		t.previews[step.ID] = preview{release.Action, ran.Preview.Stdout, ran.PreviewDigest}
		return
	}
	t.SetResult(step, resultOf(ran.Preview))
	t.failForGood(step, release, fault, ran.Preview)
}

func (t *Tool) collectResult(step *reins.StepStatus, release *reins.Release, ran *frame.Result) {
	result, fault := resultOf(ran.Command), faultOf(ran.Command, release.ExitCodes.Success)
	if fault == nil && ran.Verify != nil {
		if failed := faultOf(ran.Verify, nil); failed != nil {
			fault = &reins.Cause{Reason: reins.ReasonVerifyFailed, Message: "the command succeeded, but its check failed: " + failed.Message}
		}
		result.Verified = fault == nil
	}
	if fault == nil {
		fault = keepFiles(t.Draft, step, ran, &result)
	}
	t.SetResult(step, result)
	if fault == nil {
		t.EndTry(step, reins.TrySucceeded, nil)
		if !release.Awaits {
			t.Finish(step)
			return
		}
		step.AwaitedSince, step.Digest = t.Stamp(), ""
		t.pause(step)
		return
	}
	t.EndTry(step, reins.TryFailed, fault)
	if isListed(fault, ran.Command, release.ExitCodes.Retry) {
		t.retryCommand(step, release, fault)
	} else {
		t.failForGood(step, release, fault, ran.Command)
	}
}

// failForGood fails a step, and ends the task too if the Tool calls the exit code fatal.
func (t *Tool) failForGood(step *reins.StepStatus, release *reins.Release, fault *reins.Cause, output *frame.Output) {
	t.Fail(step, fault.Reason, fault.Message)
	if !output.TimedOut && slices.Contains(release.ExitCodes.Fatal, output.ExitCode) {
		t.End(reins.ReasonFatal, fmt.Sprintf("step %s failed for good: %s", step.ID, step.Error.Message))
	}
}

// isListed reports whether a command's fault is that it exited with one of the given codes.
func isListed(fault *reins.Cause, output *frame.Output, codes []int32) bool {
	return fault != nil && fault.Reason == reins.ReasonExitCode && slices.Contains(codes, output.ExitCode)
}

func resultOf(output *frame.Output) reins.Result {
	return reins.Result{
		ExitCode: output.ExitCode, Stdout: output.Stdout, Stderr: output.Stderr, DurationMs: output.DurationMs,
		Truncated: output.Truncated, StderrTruncated: output.StderrTruncated,
	}
}

// socketRefusal matches what common programs say when they cannot open a socket, or cannot look up a name for that reason.
var socketRefusal = regexp.MustCompile(`(?i)operation not permitted|\bEPERM\b|\bEAI_AGAIN\b|name resolution|bad address|could not resolve|UnknownHost`)

// faultOf says why a command did not succeed, or returns nil.
func faultOf(output *frame.Output, successCodes []int32) *reins.Cause {
	cause := func(reason, message string) *reins.Cause {
		if said := strings.TrimSpace(cmp.Or(output.Stderr, output.Stdout)); said != "" {
			message += ": " + text.LastWords(said)
		}
		return &reins.Cause{Reason: reason, Message: message}
	}
	switch {
	case output.StartError != "":
		return cause(reins.ReasonCannotRun, output.StartError)
	case output.OutOfMemory:
		return cause(reins.ReasonOutOfMemory, "a process was killed for passing the memory limit")
	case output.TimedOut:
		return cause(reins.ReasonTimeout, "the command was stopped at its timeout")
	case output.ExitCode != 0 && !slices.Contains(successCodes, output.ExitCode):
		message := fmt.Sprintf("exit code %d", output.ExitCode)
		if output.NetworkClosed && socketRefusal.MatchString(output.Stderr) {
			message += " (the Tool has no network; if it needs one, set its sandbox.network to Open)"
		}
		return cause(reins.ReasonExitCode, message)
	}
	return nil
}
