package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/artifact"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/plan"
	"reins.dev/reins/internal/prompt"
	"reins.dev/reins/internal/text"
)

const (
	maxSummaryBytes = 16 << 10
	maxRetryAfter   = 5 * time.Minute
)

func (p *pass) collectReplies() {
	for i := range p.status.Calls {
		call := &p.status.Calls[i]
		exchange, ours := p.Exchanges[call.Number]
		switch {
		case call.CompletionTime != nil:
		case !ours:
			p.abandon(call, "the manager restarted during the call")
		// A plan is checked against the Agent, so its reply waits for one that has gone missing.
		case exchange != nil && (p.Agent != nil || call.Purpose != reins.PurposePlan):
			p.collectReply(call, exchange)
		}
	}
}

func (p *pass) abandonCalls(matches func(*reins.ModelCall) bool) {
	for i := range p.status.Calls {
		if call := &p.status.Calls[i]; call.CompletionTime == nil && matches(call) {
			p.abandon(call, "the task ended during the call")
		}
	}
}

// abandon gives up on a call. The provider may well charge for it, so its estimate stands.
func (p *pass) abandon(call *reins.ModelCall, why string) {
	call.Error = &reins.Cause{Reason: reins.ReasonInterrupted, Message: why}
	p.close(call, &model.Exchange{Error: &model.Error{Class: model.Transient, Message: why}}, model.Usage{Input: call.InputTokens})
}

func (p *pass) close(call *reins.ModelCall, exchange *model.Exchange, usage model.Usage) {
	call.CompletionTime = p.stamp()
	p.charge(call, usage)
	p.out.Artifacts = append(p.out.Artifacts, artifact.Content{Name: artifact.CallName(p.Task.UID, call.Number), Data: []byte(text.JSON(exchange))})
}

func (p *pass) modelOf(call *reins.ModelCall) *reins.Model {
	if call.Fallback && p.agent.FallbackModel != nil {
		return p.agent.FallbackModel
	}
	return cmp.Or(p.agent.Model, &reins.Model{})
}

func (p *pass) collectReply(call *reins.ModelCall, exchange *model.Exchange) {
	estimate := call.InputTokens
	p.close(call, exchange, p.usageOf(call, exchange))
	switch failure := exchange.Error; {
	case failure != nil && failure.Class == model.TooLong:
		p.overflow(call, estimate*2/3, failure.Message)
	case failure != nil:
		p.callFailed(call, failure)
	case prompt.WasTruncated(exchange.Request, exchange.Reply.Usage.Input):
		p.overflow(call, exchange.Reply.Usage.Input, fmt.Sprintf(
			"the server counted only %d tokens in a prompt of about %d, so it cut the prompt: raise its context length, or lower the Agent's contextWindow",
			exchange.Reply.Usage.Input, estimate))
	case call.Purpose == reins.PurposePlan:
		p.collectPlan(call, exchange.Reply)
	default:
		p.collectText(call, exchange.Reply)
	}
}

func (p *pass) callFailed(call *reins.ModelCall, failure *model.Error) {
	call.Error = &reins.Cause{Reason: reins.ReasonModelError, Message: p.clip(text.Line(failure.Message, 600))}
	if failure.Class == model.Transient {
		pause := max(backOff(min(len(p.failures(call.Step)), maxTransientFailures)), min(failure.RetryAfter, maxRetryAfter))
		call.RetryTime = &metav1.MicroTime{Time: p.Now.Add(pause)}
	}
}

// overflow learns that only so many prompt tokens fit, which makes the next prompt shorter.
func (p *pass) overflow(call *reins.ModelCall, fits int64, message string) {
	call.Error = &reins.Cause{Reason: reins.ReasonContextTooLong, Message: p.clip(text.Line(message, 600))}
	p.status.Memory.Window = int32(min(max(fits*4/3, 1), 1<<30)) //nolint:gosec // Bounded.
}

func (p *pass) collectPlan(call *reins.ModelCall, reply *model.Reply) {
	earlier := make([]string, len(p.status.Steps))
	for i, step := range p.status.Steps {
		earlier[i] = step.ID
	}
	steps, err := plan.Parse(*reply, p.modelOf(call).ReplyMode)
	if err == nil {
		steps, err = plan.Check(plan.Adopt(steps, earlier), plan.Setting{Tools: p.tools, Earlier: earlier, HasModel: true, ByModel: true})
	}
	if err != nil {
		call.Error = &reins.Cause{Reason: reins.ReasonInvalidPlan, Message: p.clip(err.Error())}
		return
	}
	if at := slices.IndexFunc(steps, func(step reins.Step) bool { return step.Outcome == reins.OutcomeFailed }); steps[0].Type == reins.StepStop {
		steps = steps[max(at, 0):][:1]
	}
	p.addRound(steps)
}

func (p *pass) collectText(call *reins.ModelCall, reply *model.Reply) {
	answer := plan.WithoutThinking(reply.Text)
	switch {
	case answer == "":
		p.callFailed(call, &model.Error{Class: model.Transient, Message: "the reply is empty; reasoning may have used up maxOutputTokens"})
	case call.Purpose == reins.PurposeCompact:
		p.status.Memory.Summary, p.status.Memory.Covers = text.Excerpt(answer, maxSummaryBytes), *call.Covers
	case call.Purpose == reins.PurposeSummary:
		p.recordAnswer(fmt.Sprintf("The task failed: %s\n\n%s", p.status.End.Message, answer))
	default:
		step := p.step(call.Step)
		p.recordResult(step, reins.Result{Stdout: answer, Truncated: reply.CutOff, DurationMs: p.Now.Sub(call.StartTime.Time).Milliseconds()})
		p.finish(step)
	}
}
