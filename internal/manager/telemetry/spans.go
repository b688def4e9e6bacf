package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// maxContentBytes bounds each text on a span, and with that the memory of a full queue.
const maxContentBytes = 4 << 10

// tracer makes a span when the thing that it describes ends, with the times that status records.
type tracer struct {
	trace.Tracer
	provider *sdk.TracerProvider
	agents   client.Reader
	// content allows text from people, models and tools on spans.
	content bool
}

func (t *tracer) record(c change) {
	if !c.ended && len(c.calls)+len(c.steps)+len(c.closed) == 0 {
		return
	}
	task := c.task
	start := task.CreationTimestamp.Time
	if task.Status.StartTime != nil {
		start = task.Status.StartTime.Time
	}
	// The task's root span is started again at each change, to get its ids and its sampling decision. It is sent only when the task ends.
	ctx, root := t.Start(about(context.Background(), task.UID, "task"), "invoke_agent "+task.AgentRef().Name, trace.WithTimestamp(start))
	if !root.IsRecording() {
		return
	}
	for _, call := range c.calls {
		t.call(ctx, task, call)
	}
	for _, step := range c.closed {
		t.wait(ctx, c, step)
	}
	for _, step := range c.steps {
		if step.Skipped == "" && step.Type != reins.StepStop {
			t.step(ctx, task, step)
		}
	}
	if c.ended {
		t.task(ctx, root, task)
	}
}

func (t *tracer) task(ctx context.Context, span trace.Span, task *reins.AgentTask) {
	status := &task.Status
	span.SetAttributes(
		semconv.GenAIOperationNameInvokeAgent, semconv.GenAIAgentName(task.AgentRef().Name), semconv.K8SNamespaceName(task.Namespace),
		attribute.String("reins.task.name", task.Name), attribute.String("reins.task.phase", string(status.Phase)),
		attribute.Int("reins.task.rounds", int(status.Round)),
	)
	if task.Spec.Session != "" {
		span.SetAttributes(semconv.GenAIConversationID(task.Spec.Session))
	}
	if status.Usage.ModelCalls > 0 {
		span.SetAttributes(append(usage(status.Usage.Tokens), t.providerOf(ctx, task, false)...)...)
	}
	if t.content {
		span.SetAttributes(
			semconv.GenAIInputMessagesKey.String(messages("user", task.Spec.Input, "")),
			semconv.GenAIOutputMessagesKey.String(messages("assistant", status.Result, "stop")))
	}
	var failure *reins.Cause
	if status.Phase == reins.PhaseFailed {
		failure = status.End
	}
	t.end(span, failure, status.CompletionTime.Time)
}

func (t *tracer) call(ctx context.Context, task *reins.AgentTask, call *reins.ModelCall) {
	_, span := t.Start(about(ctx, task.UID, fmt.Sprint("call/", call.Number)), "chat "+call.Model,
		trace.WithTimestamp(call.StartTime.Time), trace.WithSpanKind(trace.SpanKindClient))
	span.SetAttributes(semconv.GenAIOperationNameChat, semconv.GenAIRequestModel(call.Model),
		attribute.Int("reins.call.number", int(call.Number)), attribute.String("reins.call.purpose", string(call.Purpose)))
	span.SetAttributes(append(usage(call.Tokens), t.providerOf(ctx, task, call.Fallback)...)...)
	t.end(span, call.Error, call.CompletionTime.Time)
}

func (t *tracer) step(ctx context.Context, task *reins.AgentTask, step *reins.StepStatus) {
	name := "step " + string(step.Type)
	if step.Type == reins.StepToolCall {
		name = "execute_tool " + step.Tool
	}
	start := cmp.Or(step.StartTime, step.CompletionTime)
	_, span := t.Start(about(ctx, task.UID, "step/"+step.ID), name, trace.WithTimestamp(start.Time))
	span.SetAttributes(attribute.String("reins.step.id", step.ID), attribute.Int("reins.step.round", int(step.Round)))
	if step.Type == reins.StepToolCall {
		span.SetAttributes(semconv.GenAIOperationNameExecuteTool, semconv.GenAIToolName(step.Tool), semconv.GenAIToolCallID(step.ID),
			attribute.Int("reins.step.attempts", int(step.Attempts)), attribute.Bool("reins.step.started_ahead", step.StartedAhead))
		if step.Job != "" && step.Result != nil {
			span.SetAttributes(semconv.K8SJobName(step.Job), semconv.ProcessExitCode(int(step.Result.ExitCode)))
		}
		if t.content && step.Args != nil {
			span.SetAttributes(semconv.GenAIToolCallArgumentsKey.String(text.Clip(string(step.Args.Raw), maxContentBytes)))
		}
		if t.content && step.Result != nil {
			span.SetAttributes(semconv.GenAIToolCallResultKey.String(text.Clip(step.Result.Stdout, maxContentBytes)))
		}
	}
	t.end(span, step.Error, step.CompletionTime.Time)
}

func (t *tracer) wait(ctx context.Context, c change, step *reins.StepStatus) {
	request := step.Request
	_, span := t.Start(about(ctx, c.task.UID, fmt.Sprint("wait/", step.ID, "/", request.Serial)), "wait "+string(request.Kind),
		trace.WithTimestamp(request.Time.Time), trace.WithAttributes(attribute.String("reins.step.id", step.ID)))
	for _, d := range c.decisions {
		if d.step == step.ID {
			span.SetAttributes(attribute.String("reins.decision", string(d.Decision)))
		}
	}
	t.end(span, nil, c.at)
}

// end records a failure's message only if content is allowed, since the message may quote a tool or a model.
func (t *tracer) end(span trace.Span, failure *reins.Cause, at time.Time) {
	if failure != nil {
		description := failure.Reason
		if t.content {
			description = text.Clip(failure.Message, maxContentBytes)
		}
		span.SetAttributes(semconv.ErrorTypeKey.String(failure.Reason))
		span.SetStatus(codes.Error, description)
	}
	span.End(trace.WithTimestamp(at))
}

// providerOf is empty if the Agent, or its model, has gone since the call.
func (t *tracer) providerOf(ctx context.Context, task *reins.AgentTask, fallback bool) []attribute.KeyValue {
	var agent reins.Agent
	err := t.agents.Get(ctx, task.AgentRef().Key(), &agent)
	model := agent.Spec.Model
	if fallback {
		model = agent.Spec.FallbackModel
	}
	if err != nil || model == nil {
		return nil
	}
	return []attribute.KeyValue{map[reins.Provider]attribute.KeyValue{
		reins.ProviderOpenAI:      semconv.GenAIProviderNameOpenAI,
		reins.ProviderAzureOpenAI: semconv.GenAIProviderNameAzureAIOpenAI,
		reins.ProviderAnthropic:   semconv.GenAIProviderNameAnthropic,
	}[model.Provider]}
}

func usage(tokens reins.Tokens) []attribute.KeyValue {
	return []attribute.KeyValue{
		semconv.GenAIUsageInputTokensKey.Int64(tokens.InputTokens), semconv.GenAIUsageOutputTokensKey.Int64(tokens.OutputTokens),
		semconv.GenAIUsageCacheReadInputTokensKey.Int64(tokens.CachedTokens),
	}
}

// messages is one text in the conventions' format for a list of messages.
func messages(role, content, finishReason string) string {
	type part struct {
		Type    string `json:"type"`
		Content string `json:"content"`
	}
	return text.JSON([]struct {
		Role         string `json:"role"`
		Parts        []part `json:"parts"`
		FinishReason string `json:"finish_reason,omitempty"`
	}{{role, []part{{"text", text.Clip(strings.TrimSpace(content), maxContentBytes)}}, finishReason}})
}
