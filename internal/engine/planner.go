package engine

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/memory"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/engine/triage"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

const maxSummaryBytes = 16 << 10

// planRound gets the next round from triage or from the model, and returns what that waits for.
func (l *loop) planRound() *reins.Wait {
	if l.caller.Pending(calls.OfTask) != nil {
		return nil
	}
	triaged := triage.Rounds(l.Task, l.Status)
	// Tools that never come are done without: one broken Tool must not stop every task of the Agent.
	if missing := slices.Sorted(maps.Keys(l.Tools.Missing)); len(missing) > 0 && triaged == 0 && l.Status.Usage.ModelCalls == 0 && l.Status.ModelDownSince == nil {
		if wait := l.AwaitObject(l.Status.Waiting, reins.ReasonToolNotFound, l.Tools.Explain(missing[0])); wait != nil {
			return wait
		}
	}
	if ptr.Deref(l.Agent.Memory, true) {
		l.Recall()
	}
	if first := l.firstLook(); len(first) > 0 && len(first) < int(l.Limits.MaxSteps) && l.Status.End == nil {
		addRound(l.Draft, first)
		l.runSteps()
		return l.endRound() // A rule may have denied them all at once.
	}
	if l.Status.Round-triaged >= l.Limits.MaxRounds {
		l.End(reins.ReasonLimitExceeded, fmt.Sprintf("the task reached maxRounds, which is %d", l.Limits.MaxRounds))
		return nil
	}
	withdrawFailingTools(l.Draft)
	checkRepetition(l.Draft)
	if l.Status.End != nil {
		return nil
	}
	return l.callPlanner()
}

// firstLook returns the round that comes before a task's first model call: the task that it asks about, or else triage
// and what explained its alert last time.
func (l *loop) firstLook() []reins.Step {
	if l.Status.Round > 0 || l.Status.Usage.ModelCalls > 0 || l.IsPlanOnly() {
		return nil
	}
	if about := l.Task.Spec.About; about != "" {
		if past := l.Recall(); past.About == nil && past.Outputs == nil {
			l.End(reins.ReasonInvalidPlan, fmt.Sprintf("spec.about: task %q does not exist", about))
		}
		return []reins.Step{{ID: prompt.AboutStepID, Type: reins.StepToolCall, Tool: reins.ReadTaskTool}}
	}
	first := triage.Steps(l.Task, l.Agent, l.Tools)
	if !ptr.Deref(l.Agent.Memory, true) || !l.Tools.IsBuiltIn(reins.SearchIncidentsTool) {
		return first
	}
	if lead := memory.Lead(l.Task, l.Recall().Memories); lead != nil {
		return append(first, memory.Steps(lead, l.Task, l.Tools, first)...)
	}
	return first
}

func (l *loop) callPlanner() *reins.Wait {
	choice, failed := l.caller.Choose(calls.OfTask, l.Status.Waiting), l.caller.Failures(calls.OfTask)
	if choice.Failure != nil {
		l.End(choice.Failure.Reason, choice.Failure.Message)
	}
	if choice.Model == nil {
		return choice.Wait
	}
	switch next, err := l.Prompts(choice.Model).Plan(l.refusal(failed)); {
	case err == nil:
		l.caller.Call(choice.Model, next, calls.OfTask)
	case len(failed) > 0:
		l.End(reins.ReasonContextTooLong, failed[0].Error.Message+"; "+err.Error())
	default:
		l.End(reins.ReasonContextTooLong, err.Error())
	}
	return nil
}

// refusal returns the latest of the failed calls' replies that was not a valid plan, or nil.
func (l *loop) refusal(failed []reins.ModelCall) *prompt.Refusal {
	at := slices.IndexFunc(failed, func(call reins.ModelCall) bool { return call.Error.Reason == reins.ReasonInvalidPlan })
	if at < 0 {
		return nil
	}
	refused := &prompt.Refusal{Faults: failed[at].Error.Message}
	if exchange, _ := l.Read.Exchange(l.Task, failed[at].Number); exchange.Reply != nil {
		refused.Reply = exchange.Reply.Text
		for _, function := range exchange.Reply.Calls {
			refused.Reply += fmt.Sprintf("\n%s(%s)", function.Name, function.Arguments)
		}
	}
	return refused
}

// collectReply takes in the end of the task's own model call.
func (l *loop) collectReply() {
	call := l.caller.Pending(calls.OfTask)
	// A plan is checked against the Agent, so its reply waits for one that has gone missing.
	if call == nil || call.Purpose == reins.PurposePlan && l.in.Agent == nil {
		return
	}
	switch reply, _ := l.caller.Collect(call); {
	case reply == nil:
	case call.Purpose == reins.PurposePlan:
		l.collectPlan(call, reply)
	case call.Purpose == reins.PurposeCompact:
		l.Status.Memory.Summary, l.Status.Memory.Covers = text.Excerpt(plan.WithoutThinking(reply.Text), maxSummaryBytes), *call.Covers
	default:
		l.SetAnswer(fmt.Sprintf("The task failed: %s\n\n%s", l.Status.End.Message, plan.WithoutThinking(reply.Text)))
	}
}

func (l *loop) collectPlan(call *reins.ModelCall, reply *model.Reply) {
	earlier := make([]string, len(l.Status.Steps))
	for i, step := range l.Status.Steps {
		earlier[i] = step.ID
	}
	planned, err := plan.Parse(*reply, l.caller.ModelOf(call).ReplyMode)
	if err == nil {
		planned, err = plan.Check(plan.Adopt(planned, earlier), plan.Setting{Tools: l.Tools, Earlier: earlier, HasModel: true, Delegates: l.Agent.Delegates, ByModel: true})
	}
	if err != nil {
		call.Error = &reins.Cause{Reason: reins.ReasonInvalidPlan, Message: l.Clip(err.Error())}
		return
	}
	if planned[0].Type == reins.StepStop {
		// Of several Stops, one that fails wins.
		at := slices.IndexFunc(planned, func(step reins.Step) bool { return step.Outcome == reins.OutcomeFailed })
		planned = planned[max(at, 0):][:1]
	}
	addRound(l.Draft, planned)
}

// callForSummary asks, once, for an account of a task that a limit has ended, and reports whether it did.
func (l *loop) callForSummary() bool {
	limited := l.Status.End.Reason == reins.ReasonLimitExceeded || l.Status.End.Reason == reins.ReasonRepeating
	asked := slices.ContainsFunc(l.Status.Calls, func(call reins.ModelCall) bool { return call.Purpose == reins.PurposeSummary })
	learned := slices.ContainsFunc(l.Status.Steps, func(step reins.StepStatus) bool { return step.Result != nil })
	// A runbook that was to end with its own Stop does not come to involve a model.
	if !limited || asked || !learned || l.Status.Usage.ModelCalls == 0 || l.Agent.Model == nil || l.Agent.Suspend || l.Task.Spec.Cancel {
		return false
	}
	left, _ := l.caller.TokensLeft()
	summary, affordable := l.Prompts(l.Agent.Model).LastSummary(l.Status.End.Message, int(left))
	return affordable && l.caller.IsAvailable(l.Agent.Model) && l.caller.Call(l.Agent.Model, summary, calls.OfTask)
}
