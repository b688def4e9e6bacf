package engine_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/runner/frame"
)

// alerted makes the world's task one that a Trigger started.
func (w *world) alerted(pod string) {
	w.Edit(w.task, func(task *reins.AgentTask) {
		task.Labels = map[string]string{reins.LabelTrigger: "pages", reins.LabelIncident: "abc"}
		task.Spec.Alerts = []reins.Alert{{Labels: map[string]reins.AlertText{"alertname": "Errors", "pod": reins.AlertText(pod)}}}
	})
}

func (w *world) annotate(notes map[string]string) {
	w.Edit(w.task, func(task *reins.AgentTask) { task.Annotations = notes })
}

func TestAChangeSucceedsOnlyOnceItsAlertClears(t *testing.T) {
	for _, clears := range []bool{true, false} {
		g, w := NewWithT(t), newWorld(t, `{limits: {timeout: 1m}}`, `{plan: [{id: a, type: ToolCall, tool: change}, {id: end, type: Stop, message: Restarted.}]}`)
		w.alerted("web")
		w.asks("a")
		w.decide("a", reins.DecisionApprove, "someone")
		w.until(func() bool { return w.task.Status.Waiting.Is(reins.WaitAlert) && len(w.task.Pods) == 0 })
		g.Expect(w.task.Status.IsParked()).To(BeTrue())
		resolved := map[string]string{reins.AnnotationResolved: "2027-01-01T00:03:00Z"}
		if clears {
			w.annotate(resolved)
			w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
		} else {
			status := w.ends(reins.PhaseFailed, reins.ReasonAlertFiring)
			g.Expect([]any{status.Result, status.Outcome.State}).To(Equal([]any{"Restarted.", reins.AlertFiring}))
			w.annotate(resolved)
			w.reconcile()
		}
		g.Expect(w.task.Status.Outcome.ClearedTime.Minute()).To(Equal(3))
		g.Expect(engine.HasNews(w.task.AgentTask)).To(BeFalse())
	}
}

func TestEachPersonsLatestVerdictIsKept(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, `{}`, `{plan: [{id: end, type: Stop}]}`)
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	for _, tc := range [][3]string{{"a", "Right", "Right"}, {"b", "Wrong", "Wrong"}, {"a", "Right", "Wrong"}, {"b", "Right", "Right"}} {
		w.annotate(map[string]string{reins.AnnotationVerdictBy: tc[0], reins.AnnotationVerdict: tc[1]})
		w.reconcile()
		g.Expect(w.task.Status.Verdict()).To(BeEquivalentTo(tc[2]))
	}
	g.Expect(w.task.Status.Feedback).To(HaveLen(2))
}

func TestARepeatRunsWhatExplainedItLastTime(t *testing.T) {
	const oldPod, newPod, cause = "web-5d9c7b6f4d-x2k8p", "web-6c8b5d7f9c-q7m4z", "The disk was full."
	for name, tc := range map[string]struct {
		today            string
		verdict          reins.Verdict
		reruns, showsOld bool
	}{
		"the same cause": {"no space left after 14 writes", "", true, true},
		"a new cause":    {"certificate expired", "", true, false},
		"marked wrong":   {"no space left after 14 writes", reins.VerdictWrong, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			g, w := NewWithT(t), newWorld(t, `{model: {name: scripted}}`, `{input: Investigate.}`)
			log := "no space left after 3 writes"
			w.run = func(invocation frame.Invocation) *frame.Result {
				return printing(invocation, "", frame.Output{Stdout: argument(invocation) + ": " + log})
			}
			w.alerted(oldPod)
			w.script(`{"steps": [{"id": "log", "type": "ToolCall", "tool": "echo", "args": {"text": "`+oldPod+`"}}, {"id": "idle", "type": "ToolCall", "tool": "other"},
				{"id": "fix", "type": "ToolCall", "tool": "change"}]}`,
				`{"steps": [{"type": "Stop", "conclusion": "CauseFound", "message": "`+cause+`", "evidence": [{"step": "log", "quote": "`+oldPod+": "+log+`"}]}]}`, stop)
			w.asks("fix")
			w.decide("fix", reins.DecisionApprove, "someone")
			w.ends(reins.PhaseFailed, reins.ReasonAlertFiring)
			w.Past.Memories[0].Verdict, w.ran, log = tc.verdict, nil, tc.today

			w.submit("repeat", reins.AgentTaskSpec{Input: "Investigate."})
			w.alerted(newPod)
			g.Expect(w.ends(reins.PhaseSucceeded, reins.ReasonCompleted).Usage.ModelCalls).To(BeEquivalentTo(1))
			if tc.reruns {
				g.Expect(w.ran).To(HaveExactElements(WithTransform(argument, Equal(newPod))), "only the quoted step, on today's pod, and never the change")
			} else {
				g.Expect(w.ran).To(BeEmpty())
			}
			g.Expect(strings.Contains(strings.Join(w.requests[2].User, ""), cause)).To(Equal(tc.showsOld))
		})
	}
}

func TestAQuestionAboutATaskSeesItsOpenRequestAndChangesNothing(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, `{model: {name: scripted}, maxConcurrentTasks: 1}`,
		`{session: s, plan: [{id: look, type: ToolCall, tool: echo, args: {text: 3 restarts}}, {id: fix, type: ToolCall, tool: change, args: {text: web}, dependsOn: [look]}]}`)
	w.asks("fix")
	w.script(`{"steps": [{"type": "ToolCall", "tool": "change"}]}`, stop)
	w.submit("question", reins.AgentTaskSpec{Input: "Is that safe?", About: "task"})
	w.until(func() bool { return w.task.Done() })
	g.Expect(strings.Join(w.requests[0].User, "")).To(And(ContainSubstring("3 restarts"), ContainSubstring("step fix has not run"), ContainSubstring(`change {"text":"web"}`)))
	g.Expect(w.requests[1].User).To(ContainElement(ContainSubstring("this task is read-only")))
	g.Expect(string(w.requests[0].Schema.Exact)).To(And(ContainSubstring("3 restarts"), Not(ContainSubstring(string(reins.ConclusionCauseFound)))),
		"a small model chooses among lines to quote, and claims no cause of its own")
}

func TestTheRecordShowsWhatExpressionsCameTo(t *testing.T) {
	w := newWorld(t, `{}`, `{alerts: [{labels: {deployment: web}}], plan: [{id: plain, type: ToolCall, tool: echo, args: {text: `+strings.Repeat("x", 1000)+`}},
		{id: short, type: ToolCall, tool: echo, args: {text: "{{ alert.labels.deployment }}"}},
		{id: long, type: ToolCall, tool: echo, args: {text: "{{ steps.plain.stdout }}"}}, {id: end, type: Stop, dependsOn: [short, long]}]}`)
	g := NewWithT(t)
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	g.Expect(w.step("plain").ResolvedArgs).To(BeEmpty())
	g.Expect(w.step("short").ResolvedArgs).To(Equal(map[string]string{"text": "web"}))
	g.Expect(w.step("long").ResolvedArgs).To(HaveKeyWithValue("text", And(HaveLen(200), HaveSuffix("x…"))))
}

func TestAQuestionAboutATaskSeesValuesAndNoExpressions(t *testing.T) {
	w := newWorld(t, `{model: {name: scripted}}`,
		`{alerts: [{labels: {deployment: web}}], plan: [{id: look, type: ToolCall, tool: echo, args: {text: "{{ alert.labels.deployment }}"}}]}`)
	w.script(stop, stop)
	w.until(func() bool { return w.task.Done() })
	w.submit("question", reins.AgentTaskSpec{Input: "What did it look at?", About: "task"})
	w.until(func() bool { return w.task.Done() })
	NewWithT(t).Expect(strings.Join(w.requests[1].User, "")).To(And(ContainSubstring("What did it look at?"), ContainSubstring(`{"text":"web"}`), Not(ContainSubstring("alert.labels"))))
}
