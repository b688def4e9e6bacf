package engine

import (
	"fmt"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/prompt"
)

const (
	maxParallelCalls = 8
	maxCallsInStatus = 100
	// How often in a row a call may fail in each way.
	maxTransientFailures = 5
	failuresToFallBack   = 2
	maxInvalidPlans      = 3
	maxOverflows         = 4
	// leastReplyTokens is the smallest allowance that a call is worth making with.
	leastReplyTokens = 256
	// secretRecheck is how often a missing Secret is looked for. Secrets are not watched.
	secretRecheck = 2 * time.Second
)

func (p *pass) prompts(model *reins.Model) prompt.Context {
	return prompt.Context{Task: p.Task, Status: p.status, Agent: p.agent, Model: model, Tools: p.tools, Session: p.Session, Read: p.read}
}

// isCalling reports whether a call is in flight for a step or, given no step, for the task as a whole.
func (p *pass) isCalling(step string) bool {
	return slices.ContainsFunc(p.status.Calls, func(call reins.ModelCall) bool { return call.CompletionTime == nil && call.Step == step })
}

// IsInFlight reports whether a task is waiting for the call with the given number.
func IsInFlight(status *reins.AgentTaskStatus, number int32) bool {
	return slices.ContainsFunc(status.Calls, func(call reins.ModelCall) bool { return call.CompletionTime == nil && call.Number == number })
}

// failures returns the calls for a step, or for the task, since the last one that worked, newest first.
func (p *pass) failures(step string) []reins.ModelCall {
	var failed []reins.ModelCall
	for _, call := range slices.Backward(p.status.Calls) {
		if call.Step != step {
			continue
		}
		if call.Error == nil {
			break
		}
		failed = append(failed, call)
	}
	return failed
}

// chooseModel returns the model for the next try after the given failures, or why there is to be none.
func (p *pass) chooseModel(failed []reins.ModelCall) (*reins.Model, *reins.Cause) {
	count, byModel := map[string]int{}, map[bool]int{}
	for _, call := range failed {
		count[call.Error.Reason]++
		if call.RetryTime != nil {
			byModel[call.Fallback]++
		} else if call.Error.Reason == reins.ReasonModelError {
			byModel[call.Fallback] = maxTransientFailures
		}
	}
	useFallback := p.agent.FallbackModel != nil && byModel[false] >= failuresToFallBack
	giveUp := func(format string, times int) (*reins.Model, *reins.Cause) {
		return nil, &reins.Cause{Reason: failed[0].Error.Reason, Message: fmt.Sprintf(format, times) + failed[0].Error.Message}
	}
	switch {
	case count[reins.ReasonInvalidPlan] >= maxInvalidPlans:
		return giveUp("the model sent %d invalid plans in a row: ", maxInvalidPlans)
	case count[reins.ReasonContextTooLong] >= maxOverflows:
		return giveUp("the prompt was too long %d times, each time shorter: ", maxOverflows)
	case byModel[useFallback] >= maxTransientFailures:
		return giveUp("the model failed (tries: %d): ", len(failed))
	case useFallback:
		return p.agent.FallbackModel, nil
	}
	return p.agent.Model, nil
}

// readyModel returns the model to call now. It returns neither a model nor a cause while the call must wait.
func (p *pass) readyModel(step string) (*reins.Model, *reins.Cause) {
	failed := p.failures(step)
	model, cause := p.chooseModel(failed)
	if cause != nil {
		return nil, cause
	}
	sameModel := len(failed) > 0 && failed[0].Fallback == (model != p.agent.Model)
	if sameModel && failed[0].RetryTime != nil && !p.reached(failed[0].RetryTime.Time) {
		return nil, nil
	}
	if missing := p.MissingSecret(model); missing != "" {
		p.wakeAt(p.Now.Add(secretRecheck))
		p.require(reins.ReasonSecretNotFound, missing)
		return nil, nil
	}
	return model, nil
}

func (p *pass) callPlanner() {
	model, cause := p.readyModel("")
	if cause != nil {
		p.end(cause.Reason, cause.Message)
	}
	if model == nil {
		return
	}
	next, err := p.prompts(model).Plan(p.refusal())
	if err != nil {
		why := err.Error()
		if failed := p.failures(""); len(failed) > 0 {
			why = failed[0].Error.Message + "; " + why
		}
		p.end(reins.ReasonContextTooLong, why)
		return
	}
	p.call(model, next, "")
}

// refusal returns the last plan that was refused, if none has been accepted since.
func (p *pass) refusal() *prompt.Refusal {
	for _, call := range p.failures("") {
		if call.Error.Reason == reins.ReasonInvalidPlan {
			exchange, _ := p.read.Exchange(p.Task, call.Number)
			refused := &prompt.Refusal{Faults: call.Error.Message}
			if exchange.Reply != nil {
				refused.Reply = exchange.Reply.Text
				for _, function := range exchange.Reply.Calls {
					refused.Reply += fmt.Sprintf("\n%s(%s)", function.Name, function.Arguments)
				}
			}
			return refused
		}
	}
	return nil
}

func (p *pass) runModelStep(step *reins.StepStatus) {
	if calls, _ := p.inFlight(); p.isCalling(step.ID) || calls >= maxParallelCalls {
		return
	}
	if p.agent.Model == nil {
		p.fail(step, reins.ReasonNoModel, "the Agent no longer has a model")
		return
	}
	question, err := p.scope().Text(p.planned(step).Prompt)
	if err != nil {
		p.fail(step, reins.ReasonInvalidExpression, err.Error())
		return
	}
	model, cause := p.readyModel(step.ID)
	// Among many calls, a step's earlier failures may have left the status.
	if step.Attempts >= maxTransientFailures+maxOverflows {
		cause = &reins.Cause{Reason: reins.ReasonModelError, Message: fmt.Sprintf("the model failed (tries: %d)", step.Attempts)}
	}
	if cause != nil {
		p.fail(step, cause.Reason, cause.Message)
		return
	}
	if model != nil && p.call(model, p.prompts(model).Step(question), step.ID) {
		step.Attempts++
		p.begin(step)
	}
}

// callForSummary asks, once, for an account of a task that a limit has ended, and reports whether it did.
func (p *pass) callForSummary() bool {
	limited := p.status.End.Reason == reins.ReasonLimitExceeded || p.status.End.Reason == reins.ReasonRepeating
	asked := slices.ContainsFunc(p.status.Calls, func(call reins.ModelCall) bool { return call.Purpose == reins.PurposeSummary })
	learned := slices.ContainsFunc(p.status.Steps, func(step reins.StepStatus) bool { return step.Result != nil })
	// A runbook that was to end with its own Stop does not come to involve a model.
	if !limited || asked || !learned || p.status.Usage.ModelCalls == 0 || p.agent.Model == nil || p.agent.Suspend || p.Task.Spec.Cancel {
		return false
	}
	left, _ := p.tokensLeft()
	summary, affordable := p.prompts(p.agent.Model).LastSummary(p.status.End.Message, int(left))
	return affordable && p.MissingSecret(p.agent.Model) == "" && p.call(p.agent.Model, summary, "")
}

// inFlight counts the calls that have not ended, and the tokens of their prompts.
func (p *pass) inFlight() (calls int, tokens int64) {
	for _, call := range p.status.Calls {
		if call.CompletionTime == nil {
			calls, tokens = calls+1, tokens+call.InputTokens
		}
	}
	return calls, tokens
}

// tokensLeft returns what the tighter of the task's and the day's budgets leaves, and which that is.
func (p *pass) tokensLeft() (int64, string) {
	_, pending := p.inFlight()
	left := p.limits.maxTokens - p.status.Usage.Total() - pending
	justSpent := p.status.Usage.Total() - p.Task.Status.Usage.Total()
	if daily := p.agent.MaxTokensPerDay; daily > 0 && daily-p.SpentToday-justSpent-pending < left {
		return daily - p.SpentToday - justSpent - pending, fmt.Sprintf("the Agent's maxTokensPerDay, which is %d", daily)
	}
	return left, fmt.Sprintf("maxTokens, which is %d", p.limits.maxTokens)
}

// call counts a call in status, to be made once that is stored. If the budget does not allow it, the task ends.
func (p *pass) call(model *reins.Model, next prompt.Prompt, step string) bool {
	size := int64(prompt.Size(next.Request))
	left, budget := p.tokensLeft()
	if left-size < min(leastReplyTokens, int64(next.MaxTokens)) {
		p.end(reins.ReasonLimitExceeded, fmt.Sprintf("the next model call needs about %d tokens, which would pass %s", size+leastReplyTokens, budget))
		return false
	}
	next.MaxTokens = int32(min(int64(next.MaxTokens), left-size)) //nolint:gosec // No larger than it was.
	p.status.Usage.ModelCalls++
	call := reins.ModelCall{
		Number: p.status.Usage.ModelCalls, Purpose: next.Purpose, Step: step, Round: p.status.Round, Covers: next.Covers,
		Model: model.Name, Fallback: model != p.agent.Model, StartTime: *p.stamp(), Tokens: reins.Tokens{InputTokens: size, Estimated: true},
	}
	if len(p.status.Calls) >= maxCallsInStatus {
		oldest := slices.IndexFunc(p.status.Calls, func(call reins.ModelCall) bool { return call.CompletionTime != nil })
		p.status.Calls = slices.Delete(p.status.Calls, oldest, oldest+1)
	}
	p.status.Calls = append(p.status.Calls, call)
	p.out.Calls = append(p.out.Calls, Call{call.Number, model, next.Request})
	return true
}
