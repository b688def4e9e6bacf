package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

const (
	defaultRequestLife = 24 * time.Hour
	maxDecisions       = 32
)

var decisionsFor = map[reins.RequestKind][]reins.Decision{
	reins.RequestApproval:       {reins.DecisionApprove, reins.DecisionDeny},
	reins.RequestQuestion:       {reins.DecisionAnswer, reins.DecisionDeny},
	reins.RequestUnknownOutcome: {reins.DecisionRetry, reins.DecisionMarkDone, reins.DecisionMarkFailed},
}

// digest covers all that a person decides on. The subject is the action, or the question.
func (p *pass) digest(step *reins.StepStatus, request *reins.Request, subject string) string {
	return "sha256:" + text.Hash(p.Task.UID, step.ID, step.Attempts, request.Kind, request.Serial, request.PreviewDigest, subject)
}

// open puts a new request to a person, which voids any before it.
func (p *pass) open(step *reins.StepStatus, request reins.Request, subject string) {
	request.Serial = cmp.Or(step.Request, &reins.Request{}).Serial + 1
	request.Time = *p.stamp()
	request.Expires = metav1.NewMicroTime(p.Now.Add(p.agent.Approvals.Timeout.Or(defaultRequestLife)))
	step.Digest = p.digest(step, &request, subject)
	p.recordRequest(step, request)
}

// requestApproval makes sure that the step's request is for exactly this action. It returns false
// if that takes a preview first.
func (p *pass) requestApproval(step *reins.StepStatus, act *action) bool {
	subject := act.hash + p.volumeVersion(step)
	if step.Request != nil && step.Digest == p.digest(step, step.Request, subject) && step.Request.Kind == reins.RequestApproval {
		return true
	}
	step.Digest = ""
	seen := p.previews[step.ID]
	if seen.action != act.hash {
		if seen = (preview{}); len(act.Preview) > 0 {
			return false
		}
	}
	why := cmp.Or(act.approval, "approval was asked for before")
	if step.Request != nil && step.Attempts == 0 {
		why = "the Tool, its input or its target has changed since the last request, and " + why
	}
	spec := act.Tool.Spec
	request := reins.Request{
		Kind: reins.RequestApproval, Message: why, Command: act.Command, Args: act.JSON, Preview: seen.output, PreviewDigest: seen.digest,
		Image: spec.Sandbox.Image, ServiceAccountName: spec.Sandbox.ServiceAccountName, Risk: spec.Risk, Approvers: max(spec.Approvers, 1),
		Evidence: p.checkedEvidence(step),
	}
	for _, file := range act.files {
		request.Files = append(request.Files, file.Path)
	}
	p.open(step, request, subject)
	return true
}

// isApproved hears the decisions on a current request. A denial wins, right up to the release.
func (p *pass) isApproved(step *reins.StepStatus) bool {
	for _, decided := range p.hear(step) {
		if decided.Decision == reins.DecisionDeny {
			p.fail(step, reins.ReasonDenied, said("denied", decided))
			return false
		}
	}
	if p.alertResolved() {
		p.fail(step, reins.ReasonAlertResolved, "the alert was resolved, so the request for approval is void")
		return false
	}
	step.Request.Granted = len(approvers(step)) >= int(step.Request.Approvers)
	if !step.Request.Granted {
		p.expire(step)
	}
	return step.Request.Granted
}

func approvers(step *reins.StepStatus) []string {
	var users []string
	for _, decision := range step.Decisions {
		if decision.Serial == step.Request.Serial && decision.Decision == reins.DecisionApprove {
			users = append(users, decision.By)
		}
	}
	return users
}

func said(what string, decided reins.ApprovalSpec) string {
	if decided.Comment == "" {
		return what + " by " + decided.By
	}
	return fmt.Sprintf("%s by %s: %s", what, decided.By, decided.Comment)
}

func (p *pass) expire(step *reins.StepStatus) {
	if !p.reached(step.Request.Expires.Time) {
		return
	}
	if step.Request.Kind == reins.RequestUnknownOutcome {
		p.fail(step, reins.ReasonUnknown, "nobody decided in time, and "+step.Request.Message)
	} else {
		p.fail(step, reins.ReasonExpired, "nobody decided in time, which counts as denied")
	}
}

func (p *pass) runAsk(step *reins.StepStatus) {
	if step.Request == nil {
		question, err := p.scope().Text(p.planned(step).Message)
		if p.begin(step); err != nil {
			p.fail(step, reins.ReasonInvalidExpression, err.Error())
			return
		}
		p.open(step, reins.Request{Kind: reins.RequestQuestion, Message: question}, question)
	}
	switch decided := p.hear(step); {
	case len(decided) == 0:
		p.expire(step)
	case decided[0].Decision == reins.DecisionDeny:
		p.fail(step, reins.ReasonDenied, said("declined", decided[0]))
	default:
		p.settle(step, decided[0].Comment, "", nil)
	}
}

// resolveUnknown applies a person's word on an attempt that gave no result, and reports whether to run it again.
func (p *pass) resolveUnknown(step *reins.StepStatus) bool {
	switch decided := p.hear(step); {
	case len(decided) == 0:
		p.expire(step)
	case decided[0].Decision == reins.DecisionRetry:
		step.Digest, step.Waiting = "", nil
		return true
	case decided[0].Decision == reins.DecisionMarkDone:
		// Its output is lost, so it counts as truncated, and feeds no other step.
		p.recordResult(step, reins.Result{Stderr: said("the output is lost; marked as done", decided[0]), Truncated: true})
		p.finish(step)
	default:
		p.fail(step, reins.ReasonMarkedFailed, said("marked as failed", decided[0]))
	}
	return false
}

// hear records the new decisions on a step's open request, and returns them. Only approvals add up:
// any other decision settles the request, and a refusal is heard before the rest.
func (p *pass) hear(step *reins.StepStatus) []reins.ApprovalSpec {
	var decided []reins.ApprovalSpec
	for _, refusals := range []bool{true, false} {
		for _, approval := range p.Approvals {
			spec := approval.Spec
			isRefusal := spec.Decision == reins.DecisionDeny || spec.Decision == reins.DecisionMarkFailed
			if spec.Step != step.ID || isRefusal != refusals || p.wasHonoured(approval) || p.objection(approval) != "" {
				continue
			}
			record := reins.DecisionRecord{
				Approval: approval.Name, Serial: step.Request.Serial, Decision: spec.Decision, By: spec.By,
				Time: approval.CreationTimestamp, Comment: text.Clip(spec.Comment, p.excerptSize()/2),
			}
			p.grow(record)
			step.Decisions = append(step.Decisions[max(len(step.Decisions)+1-maxDecisions, 0):], record)
			if decided = append(decided, spec); spec.Decision != reins.DecisionApprove {
				return decided
			}
		}
	}
	return decided
}

func (p *pass) wasHonoured(approval Approval) bool {
	step := p.status.Step(approval.Spec.Step)
	return step != nil && slices.ContainsFunc(step.Decisions, func(record reins.DecisionRecord) bool {
		return record.Approval == approval.Name && record.By == approval.Spec.By && record.Decision == approval.Spec.Decision &&
			record.Time.Equal(&approval.CreationTimestamp)
	})
}

// objection says why an Approval does not decide a request that is open now.
func (p *pass) objection(approval Approval) string {
	spec, step := approval.Spec, p.status.Step(approval.Spec.Step)
	switch {
	case approval.Refusal != "":
		return approval.Refusal
	case p.status.End != nil:
		return "the task has ended"
	case step == nil:
		return fmt.Sprintf("the task has no step %q", spec.Step)
	case step.Done() || step.Release != nil || step.Digest == "":
		return "the step is not waiting for a decision"
	case spec.Digest != step.Digest:
		return "the digest is not that of the step's present request: look at the step again"
	case spec.Tool != step.Tool:
		return fmt.Sprintf("the step's tool is %q, not %q", step.Tool, spec.Tool)
	case spec.Agent != "" && spec.Agent != p.Task.Spec.Agent:
		return fmt.Sprintf("the task's Agent is %q, not %q", p.Task.Spec.Agent, spec.Agent)
	case strings.HasPrefix(spec.By, "system:serviceaccount:") && !slices.Contains(p.agent.Approvals.ServiceAccounts, spec.By):
		return "a service account may decide only if the Agent names it in approvals.serviceAccounts"
	case !slices.Contains(decisionsFor[step.Request.Kind], spec.Decision):
		return fmt.Sprintf("this request takes one of %v", decisionsFor[step.Request.Kind])
	case !step.Request.Granted && !approval.CreationTimestamp.Time.Before(step.Request.Expires.Time):
		return "the request had expired"
	case spec.Decision == reins.DecisionApprove && slices.Contains(approvers(step), spec.By):
		return spec.By + " has already approved"
	}
	return ""
}

// judgeApprovals gives a verdict on each Approval, except those that could not be heard yet.
func (p *pass) judgeApprovals() {
	for _, approval := range p.Approvals {
		if p.wasHonoured(approval) {
			p.out.Verdicts = append(p.out.Verdicts, Verdict{approval.Approval, true, "the decision is recorded in the task"})
		} else if objection := p.objection(approval); objection != "" {
			p.out.Verdicts = append(p.out.Verdicts, Verdict{approval.Approval, false, objection})
		}
	}
}

// Dismiss gives the verdicts on Approvals that have no task to go to.
func Dismiss(approvals []Approval, why string) []Verdict {
	verdicts := make([]Verdict, len(approvals))
	for i, approval := range approvals {
		verdicts[i] = Verdict{approval.Approval, false, why}
	}
	return verdicts
}
