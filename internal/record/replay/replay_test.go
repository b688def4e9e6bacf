package replay_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/record/replay"
)

// mended is the record of a task that looked, had a change approved, and answered.
const mended = `
format: reins.dev/record/v1alpha1
agent: {spec: {model: {name: m}, tools: [look, fix]}}
tools:
  - {metadata: {name: look}, spec: {description: d, risk: Low, command: [look], parameters: {properties: {at: {type: string}}}}}
  - {metadata: {name: fix}, spec: {description: d, risk: High, command: [fix], preview: [diff], parameters: {properties: {it: {type: string}}}}}
calls:
  - {number: 1, reply: {text: '{"steps": [{"id": "a", "type": "ToolCall", "tool": "look", "args": {"at": "pods"}},
      {"id": "b", "type": "ToolCall", "tool": "fix", "args": {"it": "{{ steps.a.stdout }}"}}]}'}}
  - {number: 2, reply: {text: '{"steps": [{"id": "end", "type": "Stop", "message": "Mended."}]}'}}
task:
  spec: {input: Mend it, agent: default}
  status:
    startTime: &time "2026-01-01T00:00:00.000000Z"
    completionTime: *time
    phase: Succeeded
    end: {reason: Completed}
    result: Mended.
    steps:
      - {id: a, type: ToolCall, tool: look, args: {at: pods}, round: 1, phase: Succeeded, attempts: 1, result: {stdout: web}}
      - {id: b, type: ToolCall, tool: fix, args: {it: "{{ steps.a.stdout }}"}, round: 1, phase: Succeeded, attempts: 1, result: {stdout: ok},
         request: {kind: Approval, serial: 1}, decisions: [{approval: x, serial: 1, decision: Approve, by: sam}]}
      - {id: end, type: Stop, message: Mended., round: 2, phase: Succeeded}
`

func replies(texts ...string) func(context.Context, model.Request) (model.Reply, error) {
	return func(context.Context, model.Request) (reply model.Reply, _ error) {
		reply.Text, texts = texts[0], texts[1:]
		return reply, nil
	}
}

func TestRun(t *testing.T) {
	step := func(tool, args string) string {
		return fmt.Sprintf(`{"id": %q, "type": "ToolCall", "tool": %[1]q, "args": %s}`, tool, args)
	}
	cutOff := func(r *replay.Record, phase reins.Phase, reason string) *reins.StepStatus {
		status := &r.Task.Status
		status.Phase, status.End.Reason, status.Result, status.Steps, r.Calls = phase, reason, "", status.Steps[:2], r.Calls[:1]
		status.Steps[1].Result = nil
		return &status.Steps[1]
	}
	for name, tc := range map[string]struct {
		change func(*replay.Record, *replay.Options)
		// want is empty for a replay that is the same.
		want string
	}{
		"as recorded": {func(*replay.Record, *replay.Options) {}, ""},
		"denied": {func(r *replay.Record, _ *replay.Options) {
			b := &r.Task.Status.Steps[1]
			b.Decisions[0].Decision, b.Attempts, b.Result, b.Error = reins.DecisionDeny, 0, nil, &reins.Cause{Reason: reins.ReasonDenied}
		}, ""},
		"expired": {func(r *replay.Record, _ *replay.Options) {
			b := &r.Task.Status.Steps[1]
			b.Decisions, b.Attempts, b.Result, b.Error = nil, 0, nil, &reins.Cause{Reason: reins.ReasonExpired}
		}, ""},
		"failed by the cluster": {func(r *replay.Record, _ *replay.Options) {
			b := &r.Task.Status.Steps[1]
			b.Attempts, b.Result, b.Error = 0, nil, &reins.Cause{Reason: reins.ReasonImagePull}
		}, ""},
		"lost and run again": {func(r *replay.Record, _ *replay.Options) {
			b := &r.Task.Status.Steps[1]
			b.Decisions = append(b.Decisions, reins.DecisionRecord{Approval: "y", Decision: reins.DecisionRetry, By: "sam"},
				reins.DecisionRecord{Approval: "z", Decision: reins.DecisionApprove, By: "sam"})
		}, ""},
		"cancelled while it waited": {func(r *replay.Record, _ *replay.Options) {
			b := cutOff(r, reins.PhaseCancelled, reins.ReasonCancelled)
			b.Decisions, b.Phase, b.Skipped = nil, reins.PhaseSkipped, "the task ended"
		}, ""},
		"cancelled before its pod came": {func(r *replay.Record, _ *replay.Options) {
			b := cutOff(r, reins.PhaseCancelled, reins.ReasonCancelled)
			b.Attempts, b.Phase, b.Skipped = 0, reins.PhaseSkipped, "the task ended"
		}, ""},
		"cancelled while it ran": {func(r *replay.Record, _ *replay.Options) {
			cutOff(r, reins.PhaseCancelled, reins.ReasonCancelled).Error = &reins.Cause{Reason: reins.ReasonInterrupted}
		}, ""},
		"another rule": {func(r *replay.Record, _ *replay.Options) {
			r.Agent.Spec.Rules = []reins.Rule{{When: `tool == "fix"`, Action: reins.RuleDeny}}
		}, "-> RuleDenied"},
		"a higher risk": {func(r *replay.Record, _ *replay.Options) { r.Tools[0].Spec.Risk = reins.RiskMedium }, "step a now waits for approval"},
		"another model, with the same calls under other names": {func(_ *replay.Record, o *replay.Options) {
			o.Ask = replies(`{"steps": [`+step("fix", `{"it": "web"}`)+","+step("look", `{"at": "pods"}`)+`]}`,
				`{"steps": [{"id": "x", "type": "Stop", "message": "All well."}]}`)
		}, "[{Answer [Mended.] [All well.]}]"},
		"another model, with a call that was never made": {func(_ *replay.Record, o *replay.Options) {
			o.Ask = replies(`{"steps": [` + step("look", `{"at": "nodes"}`) + `]}`)
		}, "does not say what comes of step look (look at=nodes)"},
	} {
		t.Run(name, func(t *testing.T) {
			var record replay.Record
			var options replay.Options
			if err := yaml.UnmarshalStrict([]byte(mended), &record); err != nil {
				t.Fatal(err)
			}
			tc.change(&record, &options)
			report, err := replay.Run(t.Context(), &record, options)
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(report.Differences, report.Stopped); report.Same() != (tc.want == "") || !strings.Contains(got, tc.want) {
				t.Fatalf("got %s, want %q", got, tc.want)
			}
		})
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(mended)
	f.Add("format: " + replay.Format)
	f.Fuzz(func(t *testing.T, document string) {
		if record := (&replay.Record{}); yaml.Unmarshal([]byte(document), record) == nil {
			if report, err := replay.Run(t.Context(), record, replay.Options{}); err == nil && report.Stopped == "" && report.Status.End == nil {
				t.Fatalf("the replay neither ended nor said why it stopped: %+v", report)
			}
		}
	})
}
