package engine_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/triage"
	"reins.dev/reins/internal/engine/triage/report"
	"reins.dev/reins/internal/runner/frame"
)

const findings = `Problems, the likeliest cause first:
1. Deployment cart: its disk  is full [since 2m ago]
` + report.UnrelatedHeading + `cart:
2. Deployment blog: it crashes
`

// withTriage gives a world the Tool find-problems, which prints the findings, and query-status.
func withTriage(t *testing.T, agent, task string) *world {
	w := newWorld(t, agent, task)
	for _, name := range []string{triage.Tool, "query-status"} {
		w.Agent.Tools = append(w.Agent.Tools, name)
		w.Tools = append(w.Tools, reins.Tool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: decode[reins.ToolSpec](t, `{
			description: For tests., risk: Low, command: [reins-tool], sandbox: {serviceAccountName: reader},
			parameters: {properties: {name: {type: string}, about: {type: string}, namespace: {type: string}}}}`)})
	}
	w.run = func(invocation frame.Invocation) *frame.Result {
		if invocation.Step == triage.StepID {
			return printing(invocation, "", frame.Output{Stdout: findings})
		}
		return echo(invocation)
	}
	w.script(stop)
	return w
}

func TestTriageComesBeforeTheFirstCall(t *testing.T) {
	const alerts = `alerts: [{labels: {namespace: shop, pod: cart-0, service: kube-state-metrics}}]`
	for name, test := range map[string]struct{ agent, task, args string }{
		"a question":           {withModel, `{input: "Why is {{ cart }} down?"}`, `{"about":"Why is {{ cart }} down?"}`},
		"an alert":             {withModel, `{input: Look., ` + alerts + `}`, `{"about":"cart-0","namespace":"shop"}`},
		"one round is allowed": {`{model: {name: m}, limits: {maxRounds: 1}}`, `{input: "Why?"}`, `{"about":"Why?"}`},
		"turned off":           {`{model: {name: m}, triage: false}`, `{input: "Why?"}`, ""},
		"only a plan":          {withModel, `{input: "Why?", planOnly: true}`, ""},
		"denied by a rule":     {`{model: {name: m}, rules: [{when: "true", action: Deny}]}`, `{input: "Why?"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, w := NewWithT(t), withTriage(t, test.agent, test.task)
			w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
			g.Expect(w.requests).To(HaveLen(1))
			g.Expect(w.lastPrompt()).To(ContainSubstring("Friday 2027-01-01 at 00:00 UTC"))
			if test.args == "" {
				g.Expect(w.ran).To(BeEmpty())
				return
			}
			g.Expect(w.ran).To(HaveExactElements(HaveField("Args", test.args)))
			g.Expect(w.lastPrompt()).To(ContainSubstring(findings))
		})
	}
}

func TestOnlyTheCallAfterTriageIsNarrow(t *testing.T) {
	g, w := NewWithT(t), withTriage(t, withModel, `{input: "Why?"}`)
	w.script("["+call("a", "echo", "more")+"]", stop)
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	narrow, free := w.requests[0], w.requests[1]
	g.Expect(narrow.System).To(And(ContainSubstring("## echo"), Not(ContainSubstring("query-status"))))
	g.Expect(string(narrow.Schema.Exact)).To(And(
		ContainSubstring(`"enum":["Deployment cart: its disk  is full"]`), ContainSubstring(`"enum":["blog","cart","why"]`), ContainSubstring(`"enum":["ns","*"]`)))
	g.Expect(free.System).To(ContainSubstring("## query-status"))
	g.Expect(string(free.Schema.Exact)).NotTo(ContainSubstring("cart"))
}

func TestTheGrammarLeavesOutAToolThatWasJustRepeated(t *testing.T) {
	w := newWorld(t, withModel, `{input: "Why?"}`)
	w.script("["+call("a", "echo", "")+"]", "["+call("a", "echo", "")+"]", "["+call("a", "other", "")+"]", stop)
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	for i, offered := range []bool{true, true, false, true} {
		NewWithT(t).Expect(strings.Contains(string(w.requests[i].Schema.Exact), `["echo"]`)).To(Equal(offered), "request %d", i+1)
	}
}

func TestOnlyTrueQuotationsBecomeEvidence(t *testing.T) {
	const claims = `"evidence": [{"step": "triage", "quote": "its disk is\nfull"}, {"step": "triage", "quote": "it is out of memory"},
		{"step": "nowhere", "quote": "its disk"}, {"step": "think", "quote": "my own words"}, {"step": "triage", "quote": "s"}]`
	want := []reins.Evidence{{Step: "triage", Quote: "its disk  is full"}}
	g, w := NewWithT(t), withTriage(t, withModel, `{input: "Why?"}`)
	w.script(`[{"id": "think", "type": "ModelCall", "prompt": "Think."}]`, "my own words",
		`[{"type": "Stop", "conclusion": "cause_found", "message": "The disk.", `+claims+`}]`)
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	g.Expect(w.task.Status).To(And(HaveField("Conclusion", reins.ConclusionCauseFound), HaveField("Evidence", want)))

	w = withTriage(t, withModel, `{input: "Mend it."}`)
	w.script(`[{"id": "fix", "type": "ToolCall", "tool": "pair", ` + claims + `}]`)
	w.until(func() bool { return w.task.Status.Phase == reins.PhaseWaitingHuman })
	g.Expect(w.task.Status.Step("fix").Request.Evidence).To(Equal(want))
}

func TestAFailureIsShownOnce(t *testing.T) {
	w := newWorld(t, withModel, `{input: "Why?"}`)
	w.run = func(invocation frame.Invocation) *frame.Result {
		return printing(invocation, "", frame.Output{ExitCode: 1, Stderr: "no such\nworkload\n"})
	}
	w.script("["+call("a", "echo", "")+"]", stop)
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	NewWithT(t).Expect(strings.Count(w.lastPrompt(), "no such")).To(Equal(1))
}
