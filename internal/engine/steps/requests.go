package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/text"
)

const defaultRequestLife = 24 * time.Hour

// Approval is a person's decision.
type Approval struct {
	*reins.Approval
	// Refusal says why it cannot be taken to come from the person that it names.
	Refusal string
}

// Receipt tells an Approval's author whether it was honoured.
type Receipt struct {
	Approval *reins.Approval
	Honoured bool
	Message  string
}

// Requests puts steps' requests to people, and hears their decisions.
type Requests struct {
	*draft.Draft
	approvals []Approval
}

// digest covers all that a person decides on. The subject is the action, or the question.
func (r *Requests) digest(step *reins.StepStatus, request *reins.Request, subject string) string {
	return "sha256:" + text.Hash(r.Task.UID, step.ID, step.Attempts, request.Kind, request.Serial, request.PreviewDigest, subject)
}

// open puts a new request to a person, which voids any before it.
func (r *Requests) open(step *reins.StepStatus, request reins.Request, subject string) {
	request.Serial = cmp.Or(step.Request, &reins.Request{}).Serial + 1
	request.Time = *r.Stamp()
	request.Expires = metav1.NewMicroTime(r.Now.Add(r.Agent.Approvals.Timeout.Or(defaultRequestLife)))
	step.Digest = r.digest(step, &request, subject)
	r.SetRequest(step, request)
}

func said(what string, decided reins.ApprovalSpec) string {
	if decided.Comment == "" {
		return what + " by " + decided.By
	}
	return fmt.Sprintf("%s by %s: %s", what, decided.By, decided.Comment)
}

// await returns the wait for a step's request, or fails the step once the request has expired.
func (r *Requests) await(step *reins.StepStatus) *reins.Wait {
	switch {
	case !r.Reached(step.Request.Expires.Time):
		return &reins.Wait{For: reins.WaitPerson, Cause: reins.Cause{Reason: reins.ReasonWaitingHuman}, Since: step.Request.Time}
	case step.Request.Kind == reins.RequestUnknownOutcome:
		r.Fail(step, reins.ReasonUnknown, "nobody decided in time, and "+step.Request.Message)
	default:
		r.Fail(step, reins.ReasonExpired, "nobody decided in time, which counts as denied")
	}
	return nil
}

// hear records the new decisions on a step's open request, and returns them. Only approvals add up:
// any other decision closes the request, and a refusal is heard before the rest.
func (r *Requests) hear(step *reins.StepStatus) []reins.ApprovalSpec {
	var decided []reins.ApprovalSpec
	for _, refusals := range []bool{true, false} {
		for _, approval := range r.approvals {
			spec := approval.Spec
			if spec.Step != step.ID || isRefusal(spec.Decision) != refusals || r.wasHonoured(approval) || r.objection(approval) != "" {
				continue
			}
			r.AddDecision(step, reins.DecisionRecord{
				Approval: approval.Name, Serial: step.Request.Serial, Decision: spec.Decision, By: spec.By, Via: spec.Via,
				Time: approval.CreationTimestamp, Comment: spec.Comment,
			})
			decided = append(decided, spec)
			if spec.Decision != reins.DecisionApprove {
				return decided
			}
		}
	}
	return decided
}

func isRefusal(decision reins.Decision) bool {
	return decision == reins.DecisionDeny || decision == reins.DecisionMarkFailed
}

func (r *Requests) wasHonoured(approval Approval) bool {
	step := r.Status.Step(approval.Spec.Step)
	return step != nil && slices.ContainsFunc(step.Decisions, func(record reins.DecisionRecord) bool {
		return record.Approval == approval.Name && record.By == approval.Spec.By && record.Decision == approval.Spec.Decision &&
			record.Time.Equal(&approval.CreationTimestamp)
	})
}

// objection says why an Approval does not decide a request that is open now.
func (r *Requests) objection(approval Approval) string {
	spec, step := approval.Spec, r.Status.Step(approval.Spec.Step)
	switch {
	case approval.Refusal != "":
		return approval.Refusal
	case r.Status.End != nil:
		return "the task has ended"
	case step == nil:
		return fmt.Sprintf("the task has no step %q", spec.Step)
	case step.OpenRequest() == nil:
		return "the step is not waiting for a decision"
	case spec.Digest != step.Digest:
		return "the digest is not that of the step's present request: look at the step again"
	case spec.Tool != step.Tool:
		return fmt.Sprintf("the step's tool is %q, not %q", step.Tool, spec.Tool)
	case spec.TargetNamespace != step.TargetNamespace && !isRefusal(spec.Decision):
		return fmt.Sprintf("the step's targetNamespace is %q, not %q: an Approval must name it, so that your rights there are checked", step.TargetNamespace, spec.TargetNamespace)
	case spec.Agent != "" && spec.Agent != r.Task.Spec.Agent:
		return fmt.Sprintf("the task's Agent is %q, not %q", r.Task.Spec.Agent, spec.Agent)
	case strings.HasPrefix(spec.By, "system:serviceaccount:") && !slices.Contains(r.Agent.Approvals.ServiceAccounts, spec.By):
		return "a service account may decide only if the Agent names it in approvals.serviceAccounts"
	case !slices.Contains(step.Request.Kind.Decisions(), spec.Decision):
		return fmt.Sprintf("this request takes one of %v", step.Request.Kind.Decisions())
	case !step.Request.Granted && !approval.CreationTimestamp.Time.Before(step.Request.Expires.Time):
		return "the request had expired"
	case spec.Decision == reins.DecisionApprove && slices.Contains(step.Approvers(), spec.By):
		return spec.By + " has already approved"
	}
	return ""
}

// Receipts returns one for each Approval, except those that could not be heard yet.
func (r *Requests) Receipts() (receipts []Receipt) {
	for _, approval := range r.approvals {
		if r.wasHonoured(approval) {
			receipts = append(receipts, Receipt{approval.Approval, true, "the decision is recorded in the task"})
		} else if objection := r.objection(approval); objection != "" {
			receipts = append(receipts, Receipt{approval.Approval, false, objection})
		}
	}
	return receipts
}
