// Package engine decides what a task does next: its rounds, its budgets and its ending. The steps themselves are
// for the executors. It has no client, clock or source of randomness.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/record/artifact"
)

// loop is the working state of one call of Next.
type loop struct {
	*draft.Draft
	in        Input
	caller    *calls.Caller
	executors *steps.Executors
	// session has the task's turn added, and memory is what is remembered of its incident, once it has ended.
	session *reins.SessionSpec
	memory  *reins.MemorySpec
}

// Next returns a task's next status and actions. It fails only if an Artifact cannot be read.
func Next(in Input) (Decision, error) {
	l := newLoop(in)
	if in.Task.Done() {
		return l.afterTheEnd(), nil
	}
	broken := in.Unrecordable
	var runs []steps.Run
	if broken == "" {
		l.advance()
		runs = l.executors.Tool.Runs()
		l.keepSetup(len(runs)+len(l.caller.Requests) > 0)
	}
	if errors.Is(l.ReadErr, artifact.ErrMissing) {
		broken = l.ReadErr.Error()
	}
	if broken != "" {
		// The task ends with no Artifact read or written.
		l, runs = newLoop(in), nil
		l.abort(reins.ReasonFatal, broken)
		l.complete()
		l.Artifacts = nil
	}
	describe(l.Draft)
	keepTime(l.Draft)
	changed := !equality.Semantic.DeepEqual(l.Status, &in.Task.Status)
	if changed {
		l.Status.UpdateTime = l.Stamp()
	}
	tool := l.executors.Tool
	return Decision{
		NeedsPast: l.NeedsPast, Memory: l.memory, Spent: l.Status.Usage.Total() - in.Task.Status.Usage.Total() + l.executors.Delegate.Borrowed,
		Children:  slices.DeleteFunc(l.executors.Delegate.Create, func(*reins.AgentTask) bool { return l.Status.End != nil }),
		Artifacts: l.Artifacts, Session: l.session, Locks: tool.Locks(), Status: *l.Status, Changed: changed,
		Runs: runs, Demand: demand(l.Draft, tool.Pool.Demand, l.caller.Pending(calls.OfTask) != nil), Receipts: l.executors.Requests.Receipts(),
		// The task may have ended since a call was counted.
		Calls:    slices.DeleteFunc(l.caller.Requests, func(call calls.Request) bool { return !calls.IsInFlight(l.Status, call.Number) }),
		Contacts: l.caller.Contacts, AwaitedLocks: tool.AwaitedLocks, WakeAt: l.WakeAt,
	}, l.ReadErr
}

func newLoop(in Input) *loop {
	d := draft.New(in.Facts)
	d.Tools = in.Tools.Without(d.Status.WithdrawnTools, withdrawnBecause)
	if in.Task.IsReadOnly() {
		d.Tools = d.Tools.ReadOnly("this task is read-only")
	}
	if parent := in.Task.Spec.Parent; parent != nil && parent.Depth >= reins.MaxDelegationDepth {
		d.Tools.BuiltIn = slices.DeleteFunc(slices.Clone(d.Tools.BuiltIn), func(tool *registry.Tool) bool { return tool.Name == reins.AskAgentTool })
	}
	if in.Agent != nil && d.Status.Agent == nil {
		d.Status.Agent = cmp.Or(in.AgentRef, new(in.Task.AgentRef()))
	}
	noteNews(in.Task, d.Status, d.Now)
	caller := calls.New(d, in.Models)
	return &loop{Draft: d, in: in, caller: caller, executors: steps.New(d, caller, in.Steps)}
}

// afterTheEnd answers late Approvals, and stores late news: of the alert, of a verdict, or of a change of spec.cancel.
func (l *loop) afterTheEnd() Decision {
	l.Status.ObservedGeneration = l.Task.Generation
	for i := range l.Status.Conditions {
		l.Status.Conditions[i].ObservedGeneration = l.Task.Generation
	}
	return Decision{Status: *l.Status, Changed: HasNews(l.Task), Receipts: l.executors.Requests.Receipts()}
}

func (l *loop) advance() {
	for step := range l.OpenSteps {
		if executor := l.executors.For(step); executor != nil {
			executor.Collect(step)
		}
	}
	l.collectReply()
	l.checkInterruptions()
	if l.Status.End == nil {
		l.Status.Waiting = l.proceed()
	}
	l.EndIfFull()
	if l.Status.End != nil {
		l.windDown()
	}
}

func (l *loop) checkInterruptions() {
	switch {
	case l.Task.Spec.Cancel:
		l.abort(reins.ReasonCancelled, "the task was cancelled")
	case l.in.Void != nil:
		l.abort(l.in.Void.Reason, l.in.Void.Message)
	case l.Task.Spec.Workspace != nil && l.UsesSharedAgent():
		l.abort(reins.ReasonInvalidPlan, "a task of a shared Agent cannot have spec.workspace, which would take storage in "+reins.SharedNamespace)
	case l.Status.StartTime == nil && l.AlertResolved():
		l.abort(reins.ReasonAlertResolved, "the alert was resolved before the task started")
	case l.Status.End == nil && l.Status.StartTime != nil && l.Status.PausedSince == nil && l.Reached(l.Deadline()):
		l.abort(reins.ReasonLimitExceeded, fmt.Sprintf("the task reached its timeout of %s", l.Limits.Timeout))
	}
}

// proceed begins whatever may begin, and returns what the task as a whole then waits for.
func (l *loop) proceed() *reins.Wait {
	if wait := l.awaitStart(); wait != nil || l.Status.End != nil {
		// Time spent held up is not time spent waiting for a pod or a lock.
		for step := range l.OpenSteps {
			if !step.Waiting.Is(reins.WaitPerson, reins.WaitBackOff, reins.WaitChild, reins.WaitOutside) {
				step.Waiting = nil
			}
		}
		return wait
	}
	if wait := l.startPinnedPlan(); wait != nil {
		return wait
	}
	l.runSteps()
	return l.endRound()
}

// awaitStart starts the task if its turn has come, or returns what keeps anything new from beginning.
func (l *loop) awaitStart() *reins.Wait {
	switch before := l.Status.Waiting; {
	case l.in.Agent == nil:
		return l.Require(before, reins.ReasonAgentNotFound, cmp.Or(l.in.NoAgent, fmt.Sprintf("Agent %q does not exist", l.Task.Spec.Agent)))
	case l.Agent.Suspend:
		return l.Wait(before, reins.WaitResume, reins.ReasonSuspended, fmt.Sprintf("Agent %q is suspended", l.Status.Agent.Name))
	case l.Status.StartTime == nil && l.in.Queued != "":
		return l.Wait(before, reins.WaitTurn, reins.ReasonQueued, l.in.Queued)
	case l.Status.StartTime == nil:
		l.Status.StartTime = l.Stamp()
		l.Reached(l.Deadline())
	}
	return nil
}
