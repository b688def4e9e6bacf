package telemetry

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

const private = "PRIVATE"

// life returns each state of a task that plans one step, has it approved, runs it and fails.
func life(uid types.UID) []*reins.AgentTask {
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{UID: uid}, Spec: reins.AgentTaskSpec{Agent: "default", Input: private}}
	states, s := []*reins.AgentTask{task.DeepCopy()}, &task.Status
	for i, change := range []func(now *metav1.MicroTime){
		func(now *metav1.MicroTime) {
			s.StartTime, s.Calls = now, []reins.ModelCall{{Number: 1, Model: "m", Purpose: reins.PurposePlan, StartTime: *now}}
		},
		func(now *metav1.MicroTime) {
			s.Calls[0].CompletionTime, s.Calls[0].Tokens = now, reins.Tokens{InputTokens: 100, OutputTokens: -1, Cost: "0.25"}
			s.Steps = []reins.StepStatus{{
				Step:   reins.Step{ID: "go", Type: reins.StepToolCall, Tool: "restart", Args: &runtime.RawExtension{Raw: []byte(`{"a":"PRIVATE"}`)}},
				Digest: "d", Waiting: &reins.Wait{For: reins.WaitPerson}, Request: &reins.Request{Kind: reins.RequestApproval, Serial: 1, Time: *now},
			}}
		},
		func(*metav1.MicroTime) { s.Message = "a write in which nothing ends" },
		func(now *metav1.MicroTime) {
			s.Steps[0].Request.Granted, s.Steps[0].Waiting = true, &reins.Wait{For: reins.WaitPod, Since: *now}
			s.Steps[0].Decisions = []reins.DecisionRecord{{Approval: "a", Decision: reins.DecisionApprove, Comment: private}}
		},
		func(now *metav1.MicroTime) {
			s.Steps[0].Attempts, s.Steps[0].Job, s.Steps[0].StartTime, s.Steps[0].Waiting = 1, "job", now, nil
		},
		func(now *metav1.MicroTime) {
			s.Steps[0].CompletionTime, s.Steps[0].Phase = now, reins.PhaseFailed
			s.Steps[0].Result, s.Steps[0].Error = &reins.Result{Stdout: private}, &reins.Cause{Reason: reins.ReasonExitCode, Message: private}
		},
		func(now *metav1.MicroTime) {
			s.CompletionTime, s.Phase, s.Result, s.End = now, reins.PhaseFailed, private, &reins.Cause{Reason: reins.ReasonStepFailed, Message: private}
		},
		func(*metav1.MicroTime) { s.Notifications = []reins.Delivery{{Delivered: true}} },
	} {
		s.UpdateTime = &metav1.MicroTime{Time: time.Unix(int64(1000+i), 0)}
		change(s.UpdateTime)
		states = append(states, task.DeepCopy())
	}
	return states
}

const uid = "0b1c2d3e-0000-4000-8000-123456789abc"

func TestEachEventIsCountedOnce(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	observer, states := &Observer{meters: newMeters(registry)}, life(uid)
	for i := range states[1:] {
		observer.Observe(states[i], states[i+1])
	}
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			words := []string{strings.TrimPrefix(family.GetName(), "reins_")}
			for _, label := range metric.GetLabel() {
				if label.GetName() != "namespace" {
					words = append(words, label.GetValue())
				}
			}
			name := strings.Join(words, " ")
			if value := metric.GetCounter().GetValue() + metric.GetHistogram().GetSampleSum(); value != 0 && name != "task_queue_seconds" {
				got[name] = value
			}
		}
	}
	if want := map[string]float64{
		"tasks_ended_total Failed": 1, "task_failures_total StepFailed": 1, "task_duration_seconds Failed": 6,
		"steps_ended_total Failed": 1, "step_failures_total ExitCode": 1, "step_start_seconds false": 1,
		"model_calls_total OK": 1, "model_call_duration_seconds Plan": 1, "tokens_total input": 100, "model_cost_total": 0.25,
		"requests_total Approval": 1, "request_wait_seconds Approval": 2, "decisions_total Approve": 1,
	}; !maps.Equal(got, want) {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

type anthropicAgents struct{ client.Reader }

func (anthropicAgents) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	into.(*reins.Agent).Spec.Model = &reins.Model{Provider: reins.ProviderAnthropic}
	return nil
}

// spans traces a task with a new tracer for every write, as if the manager restarted each time.
func spans(t *testing.T, task types.UID) (all tracetest.SpanStubs) {
	states := life(task)
	for i := range states[1:] {
		exporter := tracetest.NewInMemoryExporter()
		tracer, err := newTracer(t.Context(), exporter, anthropicAgents{}, logr.Discard())
		if err != nil {
			t.Fatal(err)
		}
		tracer.record(compare(states[i], states[i+1]))
		if err := tracer.provider.ForceFlush(t.Context()); err != nil {
			t.Fatal(err)
		}
		all = append(all, exporter.GetSpans()...)
		_ = tracer.provider.Shutdown(t.Context())
	}
	return all
}

func TestOneTraceSurvivesRestarts(t *testing.T) {
	all := spans(t, uid)
	root := all[len(all)-1].SpanContext
	var got []string
	for _, span := range all {
		got = append(got, fmt.Sprint(span.Name, " ", span.EndTime.Sub(span.StartTime), " ", span.Status.Code))
		if span.SpanContext.TraceID().String() != strings.ReplaceAll(uid, "-", "") || !span.SpanContext.Equal(root) && !span.Parent.Equal(root) {
			t.Errorf("%s is not under the task's span", span.Name)
		}
	}
	if want := "[chat m 1s Unset wait Approval 2s Unset execute_tool restart 1s Error invoke_agent default 6s Error]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestTextIsOnSpansOnlyWhenAskedFor(t *testing.T) {
	for setting, want := range map[string]int{"": 0, "true": 6} {
		t.Setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", setting)
		got := 0
		for _, span := range spans(t, uid) {
			got += strings.Count(span.Name+span.Status.Description, private)
			for _, attribute := range span.Attributes {
				got += strings.Count(attribute.Value.AsString(), private)
			}
		}
		if got != want {
			t.Errorf("with %q, the spans hold %d texts, want %d", setting, got, want)
		}
	}
}

func TestSamplingKeepsOrDropsAWholeTrace(t *testing.T) {
	t.Setenv("OTEL_TRACES_SAMPLER", "parentbased_traceidratio")
	t.Setenv("OTEL_TRACES_SAMPLER_ARG", "0.6")
	if kept, dropped := len(spans(t, uid)), len(spans(t, "0b1c2d3e-0000-4000-bfff-123456789abc")); kept != 4 || dropped != 0 {
		t.Fatalf("got %d and %d spans", kept, dropped)
	}
}

func TestTracingIsOffWithoutAnEndpoint(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "")
	if exporter, err := newExporter(t.Context()); exporter != nil || err != nil {
		t.Fatalf("got %v, %v", exporter, err)
	}
}
