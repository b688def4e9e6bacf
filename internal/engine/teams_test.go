package engine_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/runner/frame"
)

func TestAnApprovalMustNameTheNamespaceThatAStepChanges(t *testing.T) {
	for given, target := range map[string]string{"ns": "", "": "", "billing": "billing", "Billing/web": "*"} {
		g, w := NewWithT(t), newWorld(t, `{}`, fmt.Sprintf(`{plan: [{id: a, type: ToolCall, tool: change, args: {namespace: %q}}]}`, given))
		w.Registry = registry.New()
		for i := range w.Tools {
			w.Tools[i].Spec.Parameters = &runtime.RawExtension{Raw: []byte(`{"properties": {"namespace": {"type": "string"}, "text": {"type": "string"}}}`)}
		}
		g.Expect(w.asks("a").TargetNamespace).To(Equal(target))
		if target != "" {
			unchecked := w.decide("a", reins.DecisionApprove, "someone", func(a *steps.Approval) { a.Spec.TargetNamespace = "" })
			w.reconcile()
			g.Expect(w.task.Receipts[unchecked].Message).To(ContainSubstring("targetNamespace"))
			g.Expect(w.ran).To(BeEmpty())
		}
		w.decide("a", reins.DecisionApprove, "owner")
		w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	}
}

const delegating = `{model: {name: scripted}, delegates: [{name: db, namespace: data, description: Knows the database.}], maxConcurrentTasks: 1}`

func TestADelegateTakesItsChildsAnswerAndItsTokens(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, delegating, `{input: "Why is it slow?", session: s}`)
	parent := w.task
	w.script(`{"steps": [{"id": "q", "type": "ToolCall", "tool": "ask-agent", "args": {"agent": "db", "question": "Is it locked?"}}]}`,
		`{"steps": [{"type": "Stop", "message": "Table orders is locked."}]}`, stop)
	status := w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)

	child := w.Tasks[1]
	g.Expect(w.requests[0].System).To(ContainSubstring("db: Knows the database."))
	g.Expect(w.requests[2].User).To(ContainElement(ContainSubstring("Table orders is locked.")))
	g.Expect([]string{child.Namespace, child.Spec.Input, child.Spec.Session, child.Team(), child.Status.StartedBy}).To(Equal([]string{"data", "Is it locked?", "", "ns", "task ns/task"}))
	g.Expect(child.Spec.Limits.MaxTokens).To(BeNumerically("<", 100_000))
	g.Expect(status.DelegatedTokens()).To(And(BeNumerically(">", 0), Equal(child.Status.Usage.Total())))
	g.Expect(parent.Status.Step("q").Type).To(Equal(reins.StepDelegate))
}

func TestAChildIsCancelledWithItsParentAndInheritsReadOnly(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, delegating, `{readOnly: true, plan: [{id: q, type: Delegate, agent: db, message: "Fix it."}]}`)
	w.script(`{"steps": [{"type": "ToolCall", "tool": "change"}]}`, `{"steps": [{"type": "Ask", "message": "Which?"}]}`)
	w.until(func() bool { return strings.Contains(w.task.Status.Message, "waits for a person") })
	g.Expect(w.requests[1].User).To(ContainElement(ContainSubstring("this task is read-only")))
	g.Expect(w.task.Status.IsParked()).To(BeTrue())

	w.Edit(w.task, func(task *reins.AgentTask) { task.Spec.Cancel = true })
	w.ends(reins.PhaseCancelled, reins.ReasonCancelled)
	g.Expect(w.Tasks[1].Status.Message).To(Equal("the task that asked, ns/task, has ended"))
}

func TestAgentsThatAskEachOtherEndAtTheDepthLimit(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, `{model: {name: scripted}, delegates: [{name: default}], maxConcurrentTasks: 1}`, `{input: "Why?"}`)
	w.reply = func(request model.Request) (model.Reply, *model.Error) {
		if strings.Contains(strings.Join(request.User, ""), "# Round 1") {
			return model.Reply{Text: stop}, nil
		}
		return model.Reply{Text: `{"steps": [{"id": "q", "type": "Delegate", "agent": "default", "message": "Why?"}]}`}, nil
	}
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	g.Expect(w.Tasks).To(HaveLen(1 + reins.MaxDelegationDepth))
	g.Expect(w.Tasks[reins.MaxDelegationDepth].Status.Step("q").Error.Message).To(ContainSubstring("at most 2 times"))
}

func TestATeamCannotSpendAnothersPartOfTheDay(t *testing.T) {
	w := newWorld(t, `{model: {name: scripted}, maxTokensPerDay: 40000}`, `{input: "Why?"}`)
	w.Shared, w.Adjust = true, func(in *engine.Input) { in.Models.SpentToday, in.Models.SpentByTeam = 10_000, 10_000 }
	status := w.ends(reins.PhaseFailed, reins.ReasonLimitExceeded)
	NewWithT(t).Expect(status.End.Message).To(ContainSubstring("perTeam.maxTokensPerDay, which is 10000"))
}

func TestASharedStepIsToldItsTeamAndItsRecordHasNoCredential(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, `{model: {name: m, baseURL: "https://user:hunter2@models.example/v1?key=hunter2", headers: [{name: k, value: hunter2}]}}`,
		`{plan: [{id: a, type: ToolCall, tool: echo}, {id: end, type: Stop}]}`)
	w.Shared = true
	status := w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	g.Expect(w.ran[0].Env).To(ContainElements("REINS_NAMESPACE=ns", "REINS_SHARED=true"))
	g.Expect(status.SetupArtifacts).To(HaveLen(1))
	g.Expect(string(w.Artifacts[status.SetupArtifacts[0]])).To(And(ContainSubstring("models.example"), Not(ContainSubstring("hunter2"))))
}

func TestAStepAwaitsWithoutAPodOrTheClock(t *testing.T) {
	for _, tc := range []struct {
		after  time.Duration
		last   frame.Output
		reason string
	}{
		{50 * time.Minute, frame.Output{Stdout: "Merged."}, ""},
		{time.Minute, frame.Output{ExitCode: 1, Stdout: "Closed."}, reins.ReasonAwaitFailed},
		{2 * time.Hour, frame.Output{}, reins.ReasonAwaitTimeout},
	} {
		g, w := NewWithT(t), newWorld(t, `{limits: {timeout: 20s}}`, `{plan: [{id: a, type: ToolCall, tool: awaited, args: {text: "Opened 7."}}]}`)
		due := w.Now.Add(tc.after)
		w.run = func(invocation frame.Invocation) *frame.Result {
			if invocation.Command != nil {
				return echo(invocation)
			}
			g.Expect(invocation.Env).To(ContainElement("REINS_OUTPUT=Opened 7."))
			if w.Now.Before(due) {
				return &frame.Result{Preview: &frame.Output{ExitCode: frame.NotYet, Stdout: "7 is not merged yet.\n"}}
			}
			return &frame.Result{Preview: &tc.last}
		}
		w.until(func() bool {
			return strings.HasSuffix(w.task.Status.Message, "7 is not merged yet.") && len(w.task.Pods) == 0
		})
		w.Crash()
		w.until(w.allEnded)
		step := w.step("a")
		g.Expect(cmp.Or(step.Error, &reins.Cause{}).Reason).To(Equal(tc.reason))
		g.Expect(step.Result.Stdout).To(And(HavePrefix("Opened 7."), HaveSuffix(tc.last.Stdout)))
		g.Expect(step.Tries[0].Kind).To(Equal(reins.TryRun))
		g.Expect(w.ran).To(HaveLen(1))
	}
}
