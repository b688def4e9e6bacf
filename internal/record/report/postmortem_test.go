package report

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	marktext "github.com/yuin/goldmark/text"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

func noArtifacts(string) ([]byte, error) { return nil, artifact.ErrMissing }

// incident has the given words wherever a person, an alert, a Tool or a model writes.
func incident(words string) *reins.AgentTask {
	at := func(seconds int) *metav1.MicroTime {
		return new(metav1.NewMicroTime(monday.Add(time.Duration(seconds) * time.Second)))
	}
	whole := func(seconds int) metav1.Time { return metav1.NewTime(at(seconds).Time) }
	return &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "down", CreationTimestamp: whole(0)},
		Spec: reins.AgentTaskSpec{Agent: "default", Input: words, Alerts: []reins.Alert{{
			Labels: map[string]reins.AlertText{"alertname": reins.AlertText(words)}, Annotations: map[string]reins.AlertText{"summary": reins.AlertText(words)},
			StartsAt: "2027-01-03T23:59:00Z",
		}}},
		Status: reins.AgentTaskStatus{
			Phase: reins.PhaseSucceeded, End: &reins.Cause{Reason: reins.ReasonCompleted}, CompletionTime: at(300), StartedBy: words,
			Conclusion: reins.ConclusionCauseFound, Result: words, Evidence: []reins.Evidence{{Step: "look", Quote: words}},
			Outcome:  &reins.AlertOutcome{State: reins.AlertCleared, ClearedTime: new(whole(300))},
			Feedback: []reins.Feedback{{Verdict: reins.VerdictRight, By: "lead", Comment: words, Time: whole(400)}},
			Steps: []reins.StepStatus{
				{Step: reins.Step{ID: "look", Type: reins.StepToolCall, Tool: "logs"}, Risk: reins.RiskLow, Attempts: 1, StartTime: at(1), CompletionTime: at(2)},
				{
					Step: reins.Step{ID: "fix", Type: reins.StepToolCall, Tool: "restart", Reason: words, Args: &runtime.RawExtension{Raw: []byte(`{"app":` + text.JSON(words) + `}`)}},
					Risk: reins.RiskHigh, Attempts: 1, StartTime: at(100), CompletionTime: at(101), Result: &reins.Result{Stdout: words, Verified: true},
					Request:   &reins.Request{Kind: reins.RequestApproval, Time: *at(20), Preview: words, Granted: true},
					Decisions: []reins.DecisionRecord{{Decision: reins.DecisionApprove, By: "on-call", Comment: words, Time: whole(100)}},
				},
			},
		},
	}
}

func TestPostmortem(t *testing.T) {
	for name, tc := range map[string]struct {
		edit func(*reins.AgentTask)
		want []string
	}{
		"fixed": {func(*reins.AgentTask) {}, []string{
			"# Post-mortem: 池满 in shop, 2027-01-04", "Cause found.", "> 池满", "step `look` (`logs`)", "### Step `fix`: `restart app=池满`", "done, and verified",
			"00:01:40 UTC: approved by on-call", "Alert: cleared at 2027-01-04 00:05:00 UTC", "Time to diagnosis: 20s", "Time to fix: 5m",
			"23:59:00 | The alert began", "was started", "`look`", "began to wait for approval", "was approved", "`fix`", "The alert cleared", "The task ended", "marked right by lead",
		}},
		"denied, wrong and still firing": {func(task *reins.AgentTask) {
			step := &task.Status.Steps[1]
			step.Attempts, step.Error, step.Result, step.Decisions[0].Decision = 0, &reins.Cause{Reason: reins.ReasonDenied}, nil, reins.DecisionDeny
			task.Status.Outcome, task.Status.Feedback[0].Verdict = &reins.AlertOutcome{State: reins.AlertFiring}, reins.VerdictWrong
		}, []string{"**This answer was marked wrong.**", "Result: not run (Denied)", "denied by on-call", "Alert: still firing"}},
		"just begun":    {func(task *reins.AgentTask) { task.Status = reins.AgentTaskStatus{} }, []string{"a draft", "gave no answer", "neither made nor proposed", "not known whether"}},
		"a lost answer": {func(task *reins.AgentTask) { task.Status.ResultArtifact = "gone" }, []string{"Only an excerpt of the answer", "> 池满"}},
	} {
		task := incident("池满")
		tc.edit(task)
		whole := Postmortem(task, noArtifacts)
		rest := whole
		for _, want := range tc.want {
			_, after, found := strings.Cut(rest, want)
			if !found {
				t.Fatalf("%s: %q is missing or out of order in\n%s", name, want, whole)
			}
			rest = after
		}
	}
}

// shape counts the parts of a document that text must not be able to add or remove.
func shape(markdown string) map[string]int {
	counts := map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser().Parse(marktext.NewReader([]byte(markdown)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := node.Kind().String(); kind {
		case "Text", "Paragraph", "TextBlock", "List", "ListItem", "CodeBlock":
		default:
			counts[fmt.Sprint(kind, entering)]++
		}
		return ast.WalkContinue, nil
	})
	return counts
}

func TestTextStaysTextInAPostmortem(t *testing.T) {
	want := shape(Postmortem(incident("plain"), noArtifacts))
	pieces := []string{
		"a", " ", "\n", "\r\n", "\r", "\n\n", "\t", "`", "```", "~~~", "\\", "|", "# ", "- ", "+ ", "1. ", "---", "===", "> ", "*b*", "_c_", "<img src=x>",
		"![i](https://a.example)", "[l]: https://a.example", "&lt;", "\x1b[2J", ":-",
	}
	rapid.Check(t, func(t *rapid.T) {
		words := "x" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "words"), "")
		markdown := Postmortem(incident(words), noArtifacts)
		if got := shape(markdown); !maps.Equal(got, want) || strings.ContainsAny(markdown, "\x1b\r") {
			t.Fatalf("got %v, want %v, from\n%s", got, want, markdown)
		}
	})
}
