package steps

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/text"
)

// leastChildTokens is the smallest budget that is worth a child task.
const leastChildTokens = 2000

// ChildFact is what is known of the task that a Delegate step names.
type ChildFact struct {
	// Task is nil if there is none of that name. Fault then says why it could not be created, if that is known.
	Task  *reins.AgentTask
	Fault string
}

// Delegate hands a question to another Agent, as a child task. The child's name is stored before it is created, and
// the child starts only once its UID is stored too, so a step has one child at most that ever does anything.
type Delegate struct {
	*calls.Caller
	children map[string]ChildFact
	// Create holds the children to create once the Draft is stored.
	Create []*reins.AgentTask
	// Borrowed counts the tokens of the children of other Agents that have just ended.
	Borrowed int64
}

// Collect does nothing, since a Delegate has no tries.
func (*Delegate) Collect(*reins.StepStatus) {}

// Advance creates the step's child, and takes its answer once it has ended.
func (g *Delegate) Advance(step *reins.StepStatus) *reins.Wait {
	fact := g.children[step.ID]
	switch child := fact.Task; {
	case step.Child == nil || step.Child.UID == "" && child == nil:
		return g.create(step, fact.Fault)
	case child == nil || step.Child.UID != "" && child.UID != step.Child.UID:
		g.Fail(step, reins.ReasonDelegateFailed, "its task was deleted")
	case child.Spec.Parent == nil || child.Spec.Parent.UID != g.Task.UID:
		g.giveUp(step, "another task has taken the name "+child.Name)
	case child.Done():
		g.collect(step, child)
	default:
		step.Child.UID = child.UID
		doing := "is at work"
		if child.Status.Phase == reins.PhaseWaitingHuman {
			doing = "waits for a person"
		} else if child.Status.Waiting != nil && child.Status.Waiting.Reason != reins.ReasonQueued {
			doing = fmt.Sprintf("is waiting (%s)", child.Status.Waiting.Reason)
		}
		return g.Wait(step.Waiting, reins.WaitChild, reins.ReasonDelegated, fmt.Sprintf("Agent %s %s, in task %s/%s", step.Agent, doing, child.Namespace, child.Name))
	}
	return nil
}

// giveUp fails a step whose child never started, and so used none of its budget.
func (g *Delegate) giveUp(step *reins.StepStatus, why string) {
	step.Child = nil
	g.Fail(step, reins.ReasonDelegateFailed, why)
}

func (g *Delegate) create(step *reins.StepStatus, fault string) *reins.Wait {
	g.Begin(step)
	delegate, err := plan.Delegate(g.Agent.Delegates, step.Agent)
	question, textErr := g.Scope().Text(g.Planned(step).Message)
	if err = cmp.Or(err, textErr); err == nil && step.Child == nil {
		err = g.reserve(step, delegate)
	}
	if err != nil {
		g.giveUp(step, err.Error())
		return nil
	}
	if g.Reached(step.StartTime.Add(g.Limits.StartTimeout)) {
		g.giveUp(step, "its task could not be created: "+cmp.Or(fault, "it did not appear in time"))
		return nil
	}
	g.Create = append(g.Create, g.construct(step, delegate, question))
	return g.Wait(step.Waiting, reins.WaitChild, reins.ReasonDelegated, cmp.Or(fault, "Agent "+step.Agent+" is being asked"))
}

// homeOf is the namespace of a delegate's Agent.
func (g *Delegate) homeOf(delegate reins.Delegate) string {
	return cmp.Or(delegate.Namespace, g.Status.Agent.Namespace)
}

func (g *Delegate) depth() int32 { return cmp.Or(g.Task.Spec.Parent, &reins.Parent{}).Depth + 1 }

// reserve names the step's child, and sets aside its budget: an equal share with the task and its other open questions.
func (g *Delegate) reserve(step *reins.StepStatus, delegate reins.Delegate) error {
	children, shares := 0, int64(1)
	for _, other := range g.Status.Steps {
		if other.Child != nil {
			children++
		} else if other.Type == reins.StepDelegate && !other.Done() {
			shares++
		}
	}
	left, budget := g.TokensLeft()
	switch {
	case g.depth() > reins.MaxDelegationDepth:
		return fmt.Errorf("a question can be passed on at most %d times", reins.MaxDelegationDepth)
	case children >= reins.MaxChildren:
		return fmt.Errorf("a task can ask at most %d questions of other Agents", reins.MaxChildren)
	case left/shares < leastChildTokens:
		return errors.New("too little is left of " + budget)
	}
	namespace := g.homeOf(delegate)
	if namespace == reins.SharedNamespace {
		namespace = g.Task.Namespace
	}
	name := strings.Trim(text.Slug(g.Task.Name, 30)+"-"+text.Slug(step.Agent, 20), "-") + "-" + text.Hash(g.Task.UID, step.ID)[:8]
	step.Child = &reins.Child{TaskRef: reins.TaskRef{Namespace: namespace, Name: name}, Tokens: left / shares}
	return nil
}

// construct gives a child no session and no queue, in which it could come to wait for its own parent.
func (g *Delegate) construct(step *reins.StepStatus, delegate reins.Delegate, question string) *reins.AgentTask {
	timeLeft := g.Deadline().Sub(cmp.Or(g.Status.PausedSince, g.Stamp()).Time)
	return &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Namespace: step.Child.Namespace, Name: step.Child.Name},
		Spec: reins.AgentTaskSpec{
			Input: text.Excerpt(question, 60_000), Agent: cmp.Or(delegate.Agent, delegate.Name),
			ReadOnly: g.Task.IsReadOnly() || g.Agent.Mode == reins.ModeReadOnly,
			Limits:   &reins.Limits{MaxTokens: step.Child.Tokens, Timeout: reins.Duration(fmt.Sprintf("%ds", max(timeLeft/time.Second, 1)))},
			Parent: &reins.Parent{
				TaskRef: reins.TaskRef{Namespace: g.Task.Namespace, Name: g.Task.Name, UID: g.Task.UID},
				Step:    step.ID, Depth: g.depth(), Team: g.Task.Team(), Shared: g.homeOf(delegate) == reins.SharedNamespace,
			},
		},
	}
}

// collect takes only the child's answer. The output of its steps belongs to its own namespace.
func (g *Delegate) collect(step *reins.StepStatus, child *reins.AgentTask) {
	status := &child.Status
	step.Child.UID, step.Child.Tokens = child.UID, status.Usage.Total()+status.DelegatedTokens()
	if child.AgentRef() != *g.Status.Agent {
		g.Borrowed += step.Child.Tokens
	}
	switch end := cmp.Or(status.End, &reins.Cause{}); {
	case status.Phase == reins.PhaseSucceeded:
		g.Succeed(step, reins.Result{Stdout: status.Result, Truncated: status.ResultArtifact != "", DurationMs: g.Now.Sub(step.StartTime.Time).Milliseconds()})
	case end.Reason == reins.ReasonStepFailed || end.Reason == reins.ReasonFatal:
		g.Fail(step, reins.ReasonDelegateFailed, fmt.Sprintf("task %s/%s failed, because one of its steps did", child.Namespace, child.Name))
	default:
		g.Fail(step, reins.ReasonDelegateFailed, fmt.Sprintf("task %s/%s ended (%s): %s", child.Namespace, child.Name, end.Reason, end.Message))
	}
}

// ParentsWord says why a child task may not start yet, or why it must end. The parent is nil if it does not exist.
func ParentsWord(child, parent *reins.AgentTask) (hold string, end *reins.Cause) {
	ref := child.Spec.Parent
	orphaned := func(how string) *reins.Cause {
		return &reins.Cause{Reason: reins.ReasonCancelled, Message: fmt.Sprintf("the task that asked, %s/%s, %s", ref.Namespace, ref.Name, how)}
	}
	if parent == nil || parent.UID != ref.UID || parent.DeletionTimestamp != nil {
		return "", orphaned("was deleted")
	}
	switch step := cmp.Or(parent.Status.Step(ref.Step), &reins.StepStatus{}); {
	case parent.Status.End != nil:
		return "", orphaned("has ended")
	case step.Done() || step.Child != nil && step.Child.UID != "" && step.Child.UID != child.UID:
		return "", orphaned("no longer waits for the answer")
	case step.Child == nil || step.Child.UID == "":
		return "Queued until the task that asked has recorded this one", nil
	}
	return "", nil
}
