package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

const (
	maxAttempts = 3
	maxMisses   = 6
)

// preview is a preview's output, and the action that it shows.
type preview struct{ action, output, digest string }

func (p *pass) collectOutcomes() {
	for step := range p.openSteps {
		if step.Release == nil || p.Outcomes[step.Release.PodUID] == nil {
			continue
		}
		release, outcome := *step.Release, p.Outcomes[step.Release.PodUID]
		step.Release = nil
		ranNothing := outcome.NeverRan || (outcome.Result != nil && outcome.Result.Command == nil)
		if ranNothing && !release.Preview {
			step.Attempts--
		}
		switch {
		case outcome.NeverRan:
			p.collectMiss(step)
		case outcome.Result == nil && release.Preview:
			p.fail(step, reins.ReasonPreviewFailed, "the preview gave no result: "+outcome.Lost.Message)
		case outcome.Result == nil:
			p.collectUnknown(step, release, outcome.Lost)
		case outcome.Result.Command != nil:
			p.collectResult(step, release, outcome.Result)
		case outcome.Result.Preview != nil:
			p.collectPreview(step, release, outcome.Result)
		default:
			p.fail(step, reins.ReasonWorkspaceInvalid, outcome.Result.WorkspaceError)
		}
	}
}

func (p *pass) collectMiss(step *reins.StepStatus) {
	const why = "the pod did not take the step in time; if this goes on, check the node's clock"
	if step.Misses++; step.Misses >= maxMisses {
		p.fail(step, reins.ReasonPodFailed, why)
		return
	}
	p.pause(step, int(step.Misses), why)
}

func (p *pass) pause(step *reins.StepStatus, failures int, why string) {
	step.ReadyTime = &metav1.MicroTime{Time: p.Now.Add(backOff(failures))}
	step.Waiting = &reins.Cause{Reason: reins.ReasonBackOff, Message: text.Line(why, 300)}
}

// retryOrFail handles a fault that may pass.
func (p *pass) retryOrFail(step *reins.StepStatus, release reins.Release, fault reins.Cause) {
	if release.Idempotent && step.Attempts < maxAttempts && p.status.End == nil {
		p.pause(step, int(step.Attempts), fmt.Sprintf("attempt %d failed: %s", step.Attempts, fault.Message))
		return
	}
	p.fail(step, fault.Reason, fault.Message)
}

func (p *pass) collectUnknown(step *reins.StepStatus, release reins.Release, lost reins.Cause) {
	if release.Idempotent {
		p.retryOrFail(step, release, lost)
		return
	}
	step.Waiting = &lost
	p.open(step, reins.Request{
		Kind:    reins.RequestUnknownOutcome,
		Message: "the step may have done all, some or none of its work, and is not safe to repeat: " + lost.Message,
	}, release.Action)
}

// collectPreview takes a first preview, or one that differed from what was approved.
func (p *pass) collectPreview(step *reins.StepStatus, release reins.Release, result *frame.Result) {
	if step.Digest = ""; step.Request != nil {
		step.Request.Granted = false
	}
	if fault := faultOf(result.Preview, nil); fault != nil {
		p.recordResult(step, resultOf(result.Preview))
		p.fail(step, reins.ReasonPreviewFailed, "the preview failed: "+fault.Message)
		p.endIfFatal(step, release, result.Preview)
		return
	}
	p.previews[step.ID] = preview{release.Action, result.Preview.Stdout, result.PreviewDigest}
}

func (p *pass) collectResult(step *reins.StepStatus, release reins.Release, ran *frame.Result) {
	result, fault := resultOf(ran.Command), faultOf(ran.Command, release.ExitCodes.Success)
	if fault == nil && ran.Verify != nil {
		if failed := faultOf(ran.Verify, nil); failed != nil {
			fault = &reins.Cause{Reason: reins.ReasonVerifyFailed, Message: "the command succeeded, but its check failed: " + failed.Message}
		}
		result.Verified = fault == nil
	}
	if fault == nil {
		fault = p.workspaceFault(step, ran)
	}
	if fault == nil && len(ran.Files) > 0 {
		result.FilesArtifact = p.store("files", text.JSON(ran.Files))
	}
	p.recordResult(step, result)
	switch {
	case fault == nil:
		p.finish(step)
	case fault.Reason == reins.ReasonExitCode && slices.Contains(release.ExitCodes.Retry, result.ExitCode):
		p.retryOrFail(step, release, *fault)
	default:
		p.fail(step, fault.Reason, fault.Message)
		p.endIfFatal(step, release, ran.Command)
	}
}

func (p *pass) endIfFatal(step *reins.StepStatus, release reins.Release, output *frame.Output) {
	if !output.TimedOut && slices.Contains(release.ExitCodes.Fatal, output.ExitCode) {
		p.end(reins.ReasonFatal, fmt.Sprintf("step %s failed for good: %s", step.ID, step.Error.Message))
	}
}

func resultOf(output *frame.Output) reins.Result {
	return reins.Result{
		ExitCode: output.ExitCode, Stdout: output.Stdout, Stderr: output.Stderr, DurationMs: output.DurationMs,
		Truncated: output.Truncated, StderrTruncated: output.StderrTruncated,
	}
}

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
		return cause(reins.ReasonExitCode, fmt.Sprintf("exit code %d", output.ExitCode))
	}
	return nil
}
