package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
)

// receiptTimeout is how long a person waits to hear that the manager took a decision.
const receiptTimeout = 15 * time.Second

// Card is a step's whole request. If the whole of it cannot be read, nothing is shown to decide on.
func (d *Desk) Card(ctx context.Context, task *reins.AgentTask, step *reins.StepStatus) (view.Card, error) {
	read, whole := d.Contents(ctx, task), *step
	request, err := read.Request(step)
	if err == nil {
		whole.Step, err = read.Planned(step)
	}
	if err != nil {
		return view.Card{}, fmt.Errorf("the request of step %s cannot be shown whole: %w", step.ID, err)
	}
	return view.NewCard(&whole, &request, time.Now()), nil
}

// Findings are the outputs that best explain why a step is wanted.
func (d *Desk) Findings(ctx context.Context, task *reins.AgentTask, wanted *reins.StepStatus) (findings []view.Finding) {
	read := d.Contents(ctx, task)
	for _, step := range view.Findings(task, wanted) {
		result, err := read.Result(step)
		glimpse := view.Glimpse(view.Output(&result))
		if err != nil {
			glimpse = view.Line(err.Error())
		}
		findings = append(findings, view.Finding{StepStatus: step, Glimpse: glimpse})
	}
	return findings
}

// Quotes finds each quotation in its step's whole output.
func (d *Desk) Quotes(ctx context.Context, task *reins.AgentTask, evidence []reins.Evidence) (quotes []view.Quote) {
	read := d.Contents(ctx, task)
	for _, quoted := range evidence {
		var result reins.Result
		if step := task.Status.Step(quoted.Step); step != nil {
			// If the output is gone, the quotation is still worth showing, with no line.
			result, _ = read.Result(step)
		}
		quotes = append(quotes, view.Locate(quoted, view.Transcript(result)))
	}
	return quotes
}

// targetOf is the other namespace in which a decision needs the verb approve. A refusal needs it in none.
func targetOf(step *reins.StepStatus, decision reins.Decision) string {
	if !view.Decisions[decision].Proceeds {
		return ""
	}
	return step.TargetNamespace
}

// Choice is a decision on the request that a person saw.
type Choice struct {
	Step     string
	Digest   string
	Decision reins.Decision
	Comment  string
}

// Open returns the step that a choice is about, or says why the choice cannot apply.
// A choice with no digest is about whichever request is open.
func Open(task *reins.AgentTask, choice Choice) (*reins.StepStatus, error) {
	step, err := Step(task, choice.Step)
	if err != nil {
		return nil, err
	}
	// A request that has been granted can only be denied.
	request := step.OpenRequest()
	if request == nil || task.Status.End != nil || request.Granted && choice.Decision != reins.DecisionDeny {
		state := view.Cause(&reins.Cause{Reason: string(step.Phase), Message: view.Note(step)})
		if !step.Done() && task.Status.End != nil {
			state = "the task is ending: " + view.Cause(task.Status.End)
		}
		return nil, fmt.Errorf("step %s does not wait for a person (%s)", step.ID, state)
	}
	if choice.Digest != "" && choice.Digest != step.Digest {
		return nil, fmt.Errorf("step %s now has another request than the one with that digest; read it before you decide", step.ID)
	}
	if decisions := request.Kind.Decisions(); !slices.Contains(decisions, choice.Decision) {
		return nil, fmt.Errorf("step %s waits for %s: use %s", step.ID, view.Prompts[request.Kind].Awaits, view.Decisions[decisions[0]].Verb)
	}
	return step, nil
}

// Decide records a choice in the person's own name, and says what became of it.
// A choice that the manager ignores is an error.
func (d *Desk) Decide(ctx context.Context, task *reins.AgentTask, choice Choice) (string, error) {
	if choice.Digest == "" {
		return "", errors.New("a decision needs the digest of the request that was shown")
	}
	if choice.Decision == reins.DecisionAnswer && strings.TrimSpace(choice.Comment) == "" {
		return "", errors.New("the answer is empty")
	}
	step, err := Open(task, choice)
	if err != nil {
		return "", err
	}
	user, err := d.signature(ctx, RightsToDecide(task, step, choice.Decision)...)
	if err != nil {
		return "", err
	}
	approval := &reins.Approval{
		ObjectMeta: metav1.ObjectMeta{Namespace: task.Namespace, GenerateName: NamePrefix(task.Name)},
		Spec: reins.ApprovalSpec{
			Task: task.Name, Step: step.ID, Tool: step.Tool, Digest: choice.Digest,
			Decision: choice.Decision, By: user, Via: d.person.via, Comment: clean(choice.Comment),
			TargetNamespace: targetOf(step, choice.Decision),
		},
	}
	if step.Tool == "" {
		approval.Spec.Agent = task.Spec.Agent
	}
	if err := d.Create(ctx, approval); err != nil {
		return "", err
	}

	ctx, cancel := context.WithTimeout(ctx, receiptTimeout)
	defer cancel()
	approval, err = Await(ctx, d, approval, &reins.ApprovalList{}, func(latest *reins.Approval) bool {
		return slices.Contains([]string{reins.ReasonHonoured, reins.ReasonIgnored}, latest.Status.Ready().Reason)
	})
	if err != nil {
		return fmt.Sprintf("Approval %s is recorded, but the manager's word on it has not come (%v).", approval.Name, err), nil
	}
	if ready := approval.Status.Ready(); ready.Reason == reins.ReasonIgnored {
		return "", fmt.Errorf("the manager ignored Approval %s: %s", approval.Name, ready.Message)
	}
	receipt := fmt.Sprintf("Step %s %s by %s.", step.ID, view.Decisions[choice.Decision].Past, user)
	if choice.Decision == reins.DecisionApprove && step.Request.Approvers > 1 {
		receipt += fmt.Sprintf(" It runs once %d people have approved.", step.Request.Approvers)
	}
	return receipt, nil
}
