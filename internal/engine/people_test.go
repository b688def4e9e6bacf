package engine_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/runner/frame"
)

func TestApprovalsThatDoNotCount(t *testing.T) {
	for want, change := range map[string]func(*steps.Approval){
		"digest":          func(a *steps.Approval) { a.Spec.Digest = "sha256:old" },
		"tool is":         func(a *steps.Approval) { a.Spec.Tool = "echo" },
		"Agent is":        func(a *steps.Approval) { a.Spec.Agent = "another" },
		"no step":         func(a *steps.Approval) { a.Spec.Step = "b" },
		"service account": func(a *steps.Approval) { a.Spec.By = "system:serviceaccount:argocd:controller" },
		"takes one of":    func(a *steps.Approval) { a.Spec.Decision = reins.DecisionRetry },
		"not in force":    func(a *steps.Approval) { a.Refusal = "the policies are not in force" },
	} {
		t.Run(want, func(t *testing.T) {
			g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "change", "web")))
			w.asks("a")
			name := w.decide("a", reins.DecisionApprove, "alice", change)
			w.ends(reins.PhaseFailed, reins.ReasonStepFailed)
			g.Expect(w.task.Receipts[name]).To(HaveField("Message", ContainSubstring(want)))
			g.Expect(w.step("a").Error.Reason).To(Equal(reins.ReasonExpired))
			g.Expect(w.ran).To(BeEmpty())
		})
	}
}

func TestTwoApproversAreTwoPeopleAndWaitingTakesNoTime(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, `{limits: {timeout: 1m}}`, pinned(call("a", "pair", "")))
	w.asks("a")
	w.decide("a", reins.DecisionApprove, "alice")
	again := w.decide("a", reins.DecisionApprove, "alice")
	w.After(time.Hour, func() {
		g.Expect(w.ran).To(BeEmpty())
		w.decide("a", reins.DecisionApprove, "bob")
	})
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	g.Expect(w.task.Receipts[again].Honoured).To(BeFalse())
	g.Expect(w.step("a").Decisions).To(HaveExactElements(HaveField("By", "alice"), HaveField("By", "bob")))
}

func TestADenialWinsUntilTheReleaseAndReachesTheModel(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, withModel, `{input: Restart it.}`)
	w.script("["+call("a", "change", "web")+"]", stop)
	w.asks("a")
	w.Agent.Suspend = true
	w.decide("a", reins.DecisionApprove, "alice")
	w.reconcile()
	w.Agent.Suspend = false
	w.reconcile()
	g.Expect(w.step("a").Request.Granted).To(BeTrue())
	w.decide("a", reins.DecisionDeny, "bob")
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	g.Expect(w.ran).To(BeEmpty())
	g.Expect(w.lastPrompt()).To(ContainSubstring("denied by bob: said bob"))
}

func TestAChangedTargetVoidsTheApprovalForGood(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "change", "web")))
	target := "3 replicas"
	w.run = func(invocation frame.Invocation) *frame.Result { return printing(invocation, target, frame.Output{}) }
	first := w.asks("a").Digest
	for _, now := range []string{"5 replicas", "3 replicas"} {
		asked := w.step("a").Digest
		target = now
		w.decide("a", reins.DecisionApprove, "alice")
		w.until(func() bool { return w.step("a").NeedsPerson() && w.step("a").Digest != asked })
		g.Expect(w.step("a").Request.Preview).To(Equal(now))
	}
	g.Expect(w.step("a").Digest).NotTo(Equal(first))
	g.Expect(w.ran).To(BeEmpty())
	w.decide("a", reins.DecisionApprove, "alice")
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	g.Expect(w.step("a").Result.Verified).To(BeTrue())
	g.Expect(w.step("a").Attempts).To(BeEquivalentTo(1))
}

func TestALongRequestIsKeptWhole(t *testing.T) {
	long := strings.Repeat("y", 30000)
	g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "pair", long)))
	step := w.asks("a")
	g.Expect(step.Request.Args).To(BeEmpty())
	g.Expect(w.reader().Request(step)).To(HaveField("Args", ContainSubstring(long)))
}

func TestAnUnknownOutcomeGoesToAPerson(t *testing.T) {
	for decision, want := range map[reins.Decision]struct {
		phase reins.Phase
		runs  int
	}{
		reins.DecisionRetry: {reins.PhaseSucceeded, 2}, reins.DecisionMarkDone: {reins.PhaseSucceeded, 1}, reins.DecisionMarkFailed: {reins.PhaseFailed, 1},
	} {
		g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "once", "vanish")))
		w.run = acting
		g.Expect(w.asks("a").Request.Kind).To(Equal(reins.RequestUnknownOutcome))
		w.run = echo
		w.decide("a", decision, "alice")
		w.until(func() bool { return w.task.Done() })
		g.Expect(w.task.Status.Phase).To(Equal(want.phase))
		g.Expect(w.ran).To(HaveLen(want.runs))
	}
}

func TestAStepWaitsForAnotherTasksLock(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "locked", "")))
	w.until(func() bool { return w.step("a").RunsCommand() })
	holder := w.task
	w.submit("rival", holder.Spec)
	w.reconcile()
	g.Expect(w.step("a").Waiting).To(HaveField("For", reins.WaitLock))
	g.Expect(w.task.Status.Message).To(ContainSubstring(`task task holds the lock "target"`))
	g.Expect(w.task.Pods).To(BeEmpty())
	g.Expect(w.ends(reins.PhaseSucceeded, reins.ReasonCompleted).Steps[0].StartTime.Time).To(BeTemporally(">", holder.Status.Steps[0].CompletionTime.Time))
}

func TestAPreviewThatFailsForNowIsTriedAgain(t *testing.T) {
	const lost = -1
	for name, tc := range map[string]struct {
		// exits has the exit code of each preview in turn.
		exits []int32
		tries string
	}{
		"before the approval": {[]int32{75, 0, 0}, "Preview Failed, Preview Succeeded, Run Succeeded"},
		"after the approval":  {[]int32{0, 75, 75, 0}, "Preview Succeeded, Run NotRun, Run NotRun, Run Succeeded"},
		"with its pod lost":   {[]int32{lost, 0, 0}, "Preview Lost, Preview Succeeded, Run Succeeded"},
		"but not for ever":    {[]int32{0, 75, 75, 75}, "Preview Succeeded, Run NotRun, Run NotRun, Run NotRun"},
		"nor for any code":    {[]int32{0, 1}, "Preview Succeeded, Run NotRun"},
	} {
		t.Run(name, func(t *testing.T) {
			g, w, exits := NewWithT(t), newWorld(t, "", pinned(call("a", "change", "web"))), tc.exits
			w.run = func(invocation frame.Invocation) *frame.Result {
				exit := exits[0]
				switch exits = exits[1:]; exit {
				case 0:
					return echo(invocation)
				case lost:
					return nil
				}
				return &frame.Result{Preview: &frame.Output{ExitCode: exit}}
			}
			w.asks("a")
			w.decide("a", reins.DecisionApprove, "alice")
			w.until(w.allEnded)
			var tries []string
			for _, try := range w.step("a").Tries {
				tries = append(tries, string(try.Kind)+" "+string(try.Outcome))
			}
			g.Expect(strings.Join(tries, ", ")).To(Equal(tc.tries))
			g.Expect(w.step("a").Request.Serial).To(BeEquivalentTo(1))
			g.Expect(w.step("a").Succeeded()).To(Equal(strings.HasSuffix(tc.tries, "Succeeded")))
		})
	}
}

func TestARequestOutlivesTheRuleBehindIt(t *testing.T) {
	w := newWorld(t, `{rules: [{when: "true", action: RequireApproval}]}`, pinned(call("a", "viewed", "")))
	first := w.asks("a").Digest
	w.Agent.Rules = nil
	w.run = func(invocation frame.Invocation) *frame.Result {
		return printing(invocation, "changed", frame.Output{})
	}
	w.decide("a", reins.DecisionApprove, "alice")
	w.until(func() bool { return w.step("a").NeedsPerson() && w.step("a").Digest != first })
	NewWithT(t).Expect(w.ran).To(BeEmpty())
}
