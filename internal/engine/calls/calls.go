// Package calls decides a task's model calls: which model, when, and within what budget.
package calls

import (
	"fmt"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/model"
)

const (
	maxCallsInStatus = 100
	// leastReplyTokens is the smallest allowance that a call is worth making with.
	leastReplyTokens = 256
	// OfTask stands in the place of a step's id for the calls that plan, compact and summarise.
	OfTask = ""
)

// Facts are what is known about the Agent's models.
type Facts struct {
	// Exchanges has an entry, by number, for each call that this process made. It is nil until the call ends.
	Exchanges map[int32]*model.Exchange
	// SpentToday is what all of the Agent's tasks have used, and SpentByTeam the part of the task's team.
	SpentToday, SpentByTeam int64
	// Outages has the Agent's models that are known to be unavailable.
	Outages map[*reins.Model]Outage
	// MissingSecrets says, for each of its models whose Secret is known to be missing, which that is.
	MissingSecrets map[*reins.Model]string
}

// Request is a call to make.
type Request struct {
	Number int32
	Model  *reins.Model
	model.Request
}

// Caller counts and collects the calls of one decision.
type Caller struct {
	*draft.Draft
	facts Facts
	// Requests are to be made once the Draft is stored.
	Requests []Request
	// Contacts say how the calls that have just ended found their server.
	Contacts []Contact
}

// New returns the Caller of a Draft.
func New(d *draft.Draft, facts Facts) *Caller { return &Caller{Draft: d, facts: facts} }

// IsInFlight reports whether a task is waiting for the call with the given number.
func IsInFlight(status *reins.AgentTaskStatus, number int32) bool {
	return slices.ContainsFunc(status.Calls, func(call reins.ModelCall) bool { return call.CompletionTime == nil && call.Number == number })
}

// Pending returns the call that is in flight for a step or for the task, or nil. Neither ever has two.
func (c *Caller) Pending(step string) *reins.ModelCall {
	for i := range c.Status.Calls {
		if call := &c.Status.Calls[i]; call.CompletionTime == nil && call.Step == step {
			return call
		}
	}
	return nil
}

// InFlight counts the calls that have not ended, and the tokens of their prompts.
func (c *Caller) InFlight() (calls int, tokens int64) {
	for _, call := range c.Status.Calls {
		if call.CompletionTime == nil {
			calls, tokens = calls+1, tokens+call.InputTokens
		}
	}
	return calls, tokens
}

// TokensLeft returns what the tightest of the task's, the team's and the day's budgets leaves, and which that is.
func (c *Caller) TokensLeft() (left int64, budget string) {
	_, pending := c.InFlight()
	left = c.Limits.MaxTokens - c.Status.Usage.Total() - c.Status.DelegatedTokens() - pending
	budget = fmt.Sprintf("maxTokens, which is %d", c.Limits.MaxTokens)
	daily := func(name string, bound, spent int64) {
		if rest := bound - spent - (c.Status.Usage.Total() - c.Task.Status.Usage.Total()) - pending; bound > 0 && rest < left {
			left, budget = rest, fmt.Sprintf("the Agent's %s, which is %d", name, bound)
		}
	}
	daily("maxTokensPerDay", c.Agent.MaxTokensPerDay, c.facts.SpentToday)
	if agent := c.Status.Agent; agent != nil && agent.Namespace == reins.SharedNamespace && c.Task.Team() != reins.SharedNamespace {
		daily("perTeam.maxTokensPerDay", c.Agent.TeamLimits().MaxTokensPerDay, c.facts.SpentByTeam)
	}
	return left, budget
}

// Call counts a call in status, and reports whether it will be made. If the budget does not allow it, the task ends.
func (c *Caller) Call(to *reins.Model, next prompt.Prompt, step string) bool {
	size := int64(prompt.Size(next.Request))
	if next.Purpose != reins.PurposeSummary {
		next.MaxTokens = model.RoomOf(to, c.Status.Memory.Window).Cap(int(size), c.cutOffs(step))
	}
	left, budget := c.TokensLeft()
	if left-size < min(leastReplyTokens, int64(next.MaxTokens)) {
		c.End(reins.ReasonLimitExceeded, fmt.Sprintf("the next model call needs about %d tokens, which would pass %s", size+leastReplyTokens, budget))
		return false
	}
	next.MaxTokens = int32(min(int64(next.MaxTokens), left-size)) //nolint:gosec // No larger than it was.
	c.Status.Usage.ModelCalls++
	call := reins.ModelCall{
		Number: c.Status.Usage.ModelCalls, Purpose: next.Purpose, Step: step, Round: c.Status.Round, Covers: next.Covers,
		Model: to.Name, Fallback: to != c.Agent.Model, StartTime: *c.Stamp(), Tokens: reins.Tokens{InputTokens: size, Estimated: true},
	}
	if len(c.Status.Calls) >= maxCallsInStatus {
		oldest := slices.IndexFunc(c.Status.Calls, func(call reins.ModelCall) bool { return call.CompletionTime != nil })
		c.Status.Calls = slices.Delete(c.Status.Calls, oldest, oldest+1)
	}
	c.Status.Calls = append(c.Status.Calls, call)
	c.Requests = append(c.Requests, Request{call.Number, to, next.Request})
	return true
}

// cutOffs counts the replies that reached their cap since the last call that went well.
func (c *Caller) cutOffs(step string) (count int) {
	for _, call := range c.Failures(step) {
		if call.CutOff {
			count++
		}
	}
	return count
}
