package calls

import (
	"fmt"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

const (
	// MaxPaidFailures is how many calls in a row may fail after using tokens, as one that times out does.
	// Calls that the server turns away cost nothing, and go on for outagePatience.
	MaxPaidFailures = 5
	// MaxOverflows is how many prompts in a row may be too long, each shorter than the last.
	MaxOverflows       = 4
	maxInvalidPlans    = 3
	failuresToFallBack = 2
	outagePatience     = 24 * time.Hour
	// secretRecheck is how often a missing Secret is looked for. Secrets are not watched.
	secretRecheck = 2 * time.Second
)

// Outage is a model whose server has been failing the Agent's tasks.
type Outage struct {
	// Message is the latest error, and Failures counts the errors in a row.
	Message  string
	Failures int
	// RetryAt is when this task may make one call to see whether the model is back. It is zero while
	// that is another task's turn.
	RetryAt time.Time
}

// Choice has the model to call now, or what the call waits for, or why there is to be none.
// It has none of them if the task has ended over it.
type Choice struct {
	Model   *reins.Model
	Wait    *reins.Wait
	Failure *reins.Cause
}

// Failures returns the calls for a step, or for the task, since the last one that worked, newest first.
func (c *Caller) Failures(step string) (failed []reins.ModelCall) {
	for _, call := range slices.Backward(c.Status.Calls) {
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

// candidate is a model, with its record among some failed calls.
type candidate struct {
	*reins.Model
	// passing counts its failures that may pass, and paid those of them that used tokens.
	passing, paid int
	refused       bool
	retryAt       time.Time
}

// candidates returns the models that are still worth calling after some failures, the best first.
func candidates(agent *reins.AgentSpec, failed []reins.ModelCall, outages map[*reins.Model]Outage) []candidate {
	both := []candidate{{Model: agent.Model}, {Model: agent.FallbackModel}}
	for _, call := range slices.Backward(failed) {
		one := &both[0]
		if call.Fallback {
			one = &both[1]
		}
		if call.RetryTime == nil {
			one.refused = one.refused || call.Error.Reason == reins.ReasonModelError
			continue
		}
		one.passing, one.retryAt = one.passing+1, call.RetryTime.Time
		if call.Total() > 0 {
			one.paid++
		}
	}
	if both[0].passing-both[1].passing >= failuresToFallBack {
		slices.Reverse(both)
	} else if outages[agent.Model].Failures < failuresToFallBack && !both[0].refused && both[0].paid < MaxPaidFailures {
		both = both[:1]
	}
	return slices.DeleteFunc(both, func(one candidate) bool { return one.Model == nil || one.refused || one.paid >= MaxPaidFailures })
}

// Choose decides the next call of a step or of the task, given what that has been waiting for.
func (c *Caller) Choose(step string, before *reins.Wait) Choice {
	failed := c.Failures(step)
	models := candidates(c.Agent, failed, c.facts.Outages)
	if failure := giveUp(failed, len(models) > 0); failure != nil {
		return Choice{Failure: failure}
	}
	why := ""
	for _, one := range models {
		if missing := c.facts.MissingSecrets[one.Model]; missing != "" {
			c.Reached(c.Now.Add(secretRecheck))
			return Choice{Wait: c.Require(before, reins.ReasonSecretNotFound, missing)}
		}
		outage, down := c.facts.Outages[one.Model]
		calls, _ := c.InFlight()
		switch {
		case !c.Reached(one.retryAt):
			why = failed[0].Error.Message
		case down && (outage.RetryAt.IsZero() || !c.Reached(outage.RetryAt) || calls > 0):
			why = outage.Message
		default:
			return Choice{Model: one.Model}
		}
	}
	return Choice{Wait: c.awaitModel(before, why)}
}

// IsAvailable reports whether nothing is known to be in the way of a call to a model.
func (c *Caller) IsAvailable(to *reins.Model) bool {
	_, down := c.facts.Outages[to]
	return !down && c.facts.MissingSecrets[to] == ""
}

// giveUp says why there is to be no more call after some failures, or returns nil.
func giveUp(failed []reins.ModelCall, hasCandidate bool) *reins.Cause {
	count := map[string]int{}
	for _, call := range failed {
		count[call.Error.Reason]++
	}
	var how string
	switch {
	case count[reins.ReasonInvalidPlan] >= maxInvalidPlans:
		how = fmt.Sprintf("the model sent %d invalid plans in a row", maxInvalidPlans)
	case count[reins.ReasonContextTooLong] >= MaxOverflows:
		how = fmt.Sprintf("the prompt was too long %d times, each time shorter", MaxOverflows)
	case !hasCandidate:
		how = fmt.Sprintf("the model failed (tries: %d)", len(failed))
	default:
		return nil
	}
	return &reins.Cause{Reason: failed[0].Error.Reason, Message: how + ": " + failed[0].Error.Message}
}

func (c *Caller) awaitModel(before *reins.Wait, why string) *reins.Wait {
	if c.Status.ModelDownSince == nil {
		c.Status.ModelDownSince = c.Stamp()
	}
	if c.Reached(c.Status.ModelDownSince.Add(outagePatience)) {
		c.End(reins.ReasonModelUnavailable, fmt.Sprintf("the model was unavailable for %.0f hours: %s", outagePatience.Hours(), why))
		return nil
	}
	return c.Wait(before, reins.WaitModel, reins.ReasonModelUnavailable, "The model is unavailable, and will be tried again: "+why)
}
