package calls

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

const maxRetryAfter = 5 * time.Minute

// Contact is how a call found its server.
type Contact struct {
	Model   *reins.Model
	Started time.Time
	// Failure is nil if the server was there, whatever it answered.
	Failure *model.Error
}

// Pause is the time to leave a model alone after so many failures in a row.
func Pause(failures int, asked time.Duration) time.Duration {
	return max(min(time.Second<<min(failures-1, 5), 30*time.Second), min(asked, maxRetryAfter))
}

// Collect closes a call that has ended. It returns the reply if that can be used, and otherwise the call has an Error.
func (c *Caller) Collect(call *reins.ModelCall) (reply *model.Reply, ended bool) {
	exchange, ours := c.facts.Exchanges[call.Number]
	if !ours {
		c.Abandon(call, "the manager restarted during the call")
		return nil, true
	}
	if exchange == nil {
		return nil, false
	}
	estimate, failure := call.InputTokens, exchange.Error
	c.close(call, exchange, c.usageOf(call, exchange))
	call.CutOff = exchange.Reply != nil && exchange.Reply.CutOff
	contact := Contact{Model: c.ModelOf(call), Started: call.StartTime.Time}
	switch {
	case failure != nil && failure.Class == model.Transient:
		contact.Failure = failure
		c.failForNow(call, reins.ReasonModelUnavailable, failure.Message, failure.RetryAfter)
	case failure != nil && failure.Class == model.TooLong:
		c.overflow(call, estimate*2/3, failure.Message)
	case failure != nil:
		c.fail(call, reins.ReasonModelError, failure.Message)
	case prompt.WasTruncated(exchange.Request, exchange.Reply.Usage.Input),
		// Ollama cuts a prompt to the size of its window.
		exchange.Window > 0 && exchange.Reply.Usage.Input >= int64(exchange.Window)-1:
		c.overflow(call, exchange.Reply.Usage.Input, fmt.Sprintf(
			"the server counted only %d tokens in a prompt of about %d, so it cut the prompt: raise its context length, or lower the Agent's contextWindow",
			exchange.Reply.Usage.Input, estimate))
	case call.Purpose != reins.PurposePlan && plan.WithoutThinking(exchange.Reply.Text) == "":
		c.failForNow(call, reins.ReasonModelError, "the reply is empty; reasoning may have used up maxOutputTokens", 0)
	default:
		reply = exchange.Reply
	}
	if told := exchange.Window; told > 0 {
		c.Status.Memory.Window = min(cmp.Or(c.Status.Memory.Window, told), told)
	}
	if contact.Failure == nil {
		c.Status.ModelDownSince = nil
	}
	c.Contacts = append(c.Contacts, contact)
	return reply, true
}

// Abandon gives up on a call. The provider may well charge for it, so its estimate stands.
func (c *Caller) Abandon(call *reins.ModelCall, why string) {
	call.Error = &reins.Cause{Reason: reins.ReasonInterrupted, Message: why}
	c.close(call, &model.Exchange{Error: &model.Error{Class: model.Transient, Message: why}}, model.Usage{Input: call.InputTokens})
}

// ModelOf returns the model that a call went to, as the Agent now has it.
func (c *Caller) ModelOf(call *reins.ModelCall) *reins.Model {
	if call.Fallback && c.Agent.FallbackModel != nil {
		return c.Agent.FallbackModel
	}
	return cmp.Or(c.Agent.Model, &reins.Model{})
}

func (c *Caller) close(call *reins.ModelCall, exchange *model.Exchange, usage model.Usage) {
	call.CompletionTime = c.Stamp()
	c.charge(call, usage)
	c.Artifacts = append(c.Artifacts, artifact.Content{Name: artifact.CallName(c.Task.UID, call.Number), Data: []byte(text.JSON(exchange))})
}

func (c *Caller) fail(call *reins.ModelCall, reason, message string) {
	call.Error = &reins.Cause{Reason: reason, Message: c.Clip(text.Line(message, 600))}
}

func (c *Caller) failForNow(call *reins.ModelCall, reason, message string, retryAfter time.Duration) {
	c.fail(call, reason, message)
	call.RetryTime = &metav1.MicroTime{Time: c.Now.Add(Pause(len(c.Failures(call.Step)), retryAfter))}
}

// overflow learns that only so many prompt tokens fit, which makes the next prompt shorter.
func (c *Caller) overflow(call *reins.ModelCall, fits int64, message string) {
	c.fail(call, reins.ReasonContextTooLong, message)
	c.Status.Memory.Window = int32(min(max(fits*4/3, 1), 1<<30)) //nolint:gosec // Bounded.
}
