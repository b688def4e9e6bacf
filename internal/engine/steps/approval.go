package steps

import (
	"cmp"

	reins "reins.dev/reins/api/v1alpha1"
)

// preview is a preview's output, and the action that it shows.
type preview struct{ action, output, digest string }

func isGranted(step *reins.StepStatus) bool { return step.Request != nil && step.Request.Granted }

// requestApproval makes sure that the step's request is for exactly this action. It returns false
// if that takes a preview first.
func (t *Tool) requestApproval(step *reins.StepStatus, act *action) bool {
	subject := act.hash + volumeVersion(t.Draft, step)
	if step.Request != nil && step.Digest == t.digest(step, step.Request, subject) && step.Request.Kind == reins.RequestApproval {
		return true
	}
	step.Digest = ""
	var seen preview
	if len(act.Preview) > 0 {
		seen = t.previews[step.ID]
		if seen.action != act.hash {
			return false
		}
	}
	why := cmp.Or(act.approval, "approval was asked for before")
	if step.Request != nil && step.Attempts == 0 {
		why = "the Tool, its input or its target has changed since the last request, and " + why
	}
	spec := act.Tool.Spec
	t.open(step, reins.Request{
		Kind: reins.RequestApproval, Message: why, Command: act.Command, Args: act.JSON, Files: act.paths, Preview: seen.output, PreviewDigest: seen.digest,
		Image: spec.Sandbox.Image, ServiceAccountName: spec.Sandbox.ServiceAccountName, Risk: spec.Risk, Approvers: max(spec.Approvers, 1),
		Evidence: t.CheckedEvidence(step),
	}, subject)
	return true
}

// awaitApproval hears the decisions on a request for approval. A denial wins, right up to the release.
func (t *Tool) awaitApproval(step *reins.StepStatus) *reins.Wait {
	for _, decided := range t.hear(step) {
		if decided.Decision == reins.DecisionDeny {
			t.Fail(step, reins.ReasonDenied, said("denied", decided))
			return nil
		}
	}
	if t.AlertResolved() {
		t.Fail(step, reins.ReasonAlertResolved, "the alert was resolved, so the request for approval is void")
		return nil
	}
	step.Request.Granted = len(step.Approvers()) >= int(step.Request.Approvers)
	if step.Request.Granted {
		return nil
	}
	return t.await(step)
}

// awaitResolution hears a person's word on a try that gave no result. A step that is left open runs again.
func (t *Tool) awaitResolution(step *reins.StepStatus) *reins.Wait {
	switch decided := t.hear(step); {
	case len(decided) == 0:
		return t.await(step)
	case decided[0].Decision == reins.DecisionRetry:
		step.Digest = ""
	case decided[0].Decision == reins.DecisionMarkDone:
		// Its output is lost, so it counts as truncated, and feeds no other step.
		t.Succeed(step, reins.Result{Stderr: said("the output is lost; marked as done", decided[0]), Truncated: true})
	default:
		t.Fail(step, reins.ReasonMarkedFailed, said("marked as failed", decided[0]))
	}
	return nil
}
