package view_test

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

func TestSafe(t *testing.T) {
	for in, want := range map[string]string{
		"a\tb\r\n结账 👩\u200d💻\n":       "a\tb\n结账 👩\u200d💻\n",
		"ok\rfailed":                  `ok\rfailed`,
		"\x1b]52;c;aGk=\a\x1b[2J":     `\x1b]52;c;aGk=\a\x1b[2J`,
		"\u009b31m \u202egnp.exe\x7f": `\u009b31m \u202egnp.exe\x7f`,
		"\x9b":                        "\ufffd",
	} {
		if got := view.Safe(in); got != want {
			t.Errorf("Safe(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestWhatTakesNoInkIsSpeltOut(t *testing.T) {
	for _, hidden := range []string{`\u200b`, `\u3164`, `\u034f`, `\ufe0f`, `\U000e0041`, `\U000e0100`} {
		word, _ := strconv.Unquote(`"a` + hidden + `"`)
		if exact, command := view.Exact(word), view.Command(word); exact != "a"+hidden || command != "$'a"+hidden+"'" {
			t.Errorf("a%s is shown as %+q and %+q", hidden, exact, command)
		}
	}
}

func FuzzSafe(f *testing.F) {
	f.Add("a\x1b[0m\r\r\n\u009b\u2066\xff\x7f")
	f.Fuzz(func(t *testing.T, s string) {
		encoded := view.SafeJSON(text.JSON(s))
		for _, got := range []string{view.Safe(s), view.Exact(s), view.Line(s), view.Command(s), encoded} {
			if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Fatalf("%q is shown as %q", s, got)
			}
		}
		var back string
		if err := json.Unmarshal([]byte(encoded), &back); err != nil || back != string([]rune(s)) {
			t.Fatalf("%q comes back from JSON as %q, %v", s, back, err)
		}
	})
}

func TestAShellReadsACommandAsItWas(t *testing.T) {
	argv := []string{"plain", "", "two words", "it's", `a\nb`, "line\nbreak", "$HOME `id` *", "结账", "\x1b[2J'\\", "a\u200bb", "cr\r\n"}
	shell := exec.CommandContext(t.Context(), "bash", "-c", `printf '%s\0' `+view.Command(argv...))
	shell.Env = []string{"LC_ALL=C.UTF-8"}
	out, err := shell.Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, argv) {
		t.Fatalf("got %q, %v; want %q", got, err, argv)
	}
}

func TestDoes(t *testing.T) {
	call := func(args string) reins.Step {
		return reins.Step{Type: reins.StepToolCall, Tool: "get", Args: &runtime.RawExtension{Raw: []byte(args)}}
	}
	chained := call(`{"name":"{{ steps.a.stdout }}"}`)
	for want, step := range map[string]*reins.StepStatus{
		`get empty="" kind=pods n=3 none=null text="a b\n"`: {Step: call(`{"text":"a b\n","n":3,"kind":"pods","none":null,"empty":""}`)},
		`get name="{{ steps.a.stdout }}"`:                   {Step: chained},
		`get name=web`:                                      {Step: chained, Request: &reins.Request{Args: `{"kind":"a default","name":"web"}`}},
		`get name=api`:                                      {Step: chained, ResolvedArgs: map[string]string{"name": "api"}},
		`get …`:                                             {Step: reins.Step{Type: reins.StepToolCall, Tool: "get"}, PlanArtifact: "step-1"},
		`ask a person: Is it web?`: {
			Step: reins.Step{Type: reins.StepAsk, Message: "Is it {{ steps.a.stdout }}?"}, Request: &reins.Request{Message: "Is it web?"},
		},
	} {
		if got := view.Does(step); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFindingsPreferWhatAStepDependsOn(t *testing.T) {
	task := &reins.AgentTask{}
	for _, id := range []string{"a", "b", "c", "d", "silent"} {
		task.Status.Steps = append(task.Status.Steps, reins.StepStatus{
			Step: reins.Step{ID: id}, CompletionTime: &metav1.MicroTime{}, Result: &reins.Result{Stdout: strings.TrimPrefix(id, "silent")},
		})
	}
	var got []string
	for _, step := range view.Findings(task, &reins.StepStatus{Step: reins.Step{DependsOn: []string{"a"}}}) {
		got = append(got, step.ID)
	}
	if want := []string{"a", "c", "d"}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestAGlimpseCountsTheLinesThatItHides(t *testing.T) {
	long := strings.Repeat("长", 1000)
	for whole, want := range map[string]string{
		strings.Repeat("a\r\n", 8) + "z":    strings.Repeat("a\n", 8) + "z",
		strings.Repeat("a\n", 6000) + "z":   "a\na\na\na\n[... 5993 more lines ...]\na\na\na\nz",
		strings.Repeat(long+"\n", 99) + "z": "长…\n[... 92 more lines ...]\n长",
	} {
		if got := view.Glimpse(whole); !strings.Contains(got, want) || len(got) > 4000 {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestNote(t *testing.T) {
	child := &reins.Child{TaskRef: reins.TaskRef{Namespace: "db", Name: "slow"}}
	approval := func(serial int32, by, via string) reins.DecisionRecord {
		return reins.DecisionRecord{Serial: serial, Decision: reins.DecisionApprove, By: by, Via: via}
	}
	for want, step := range map[string]*reins.StepStatus{
		"Agent db is at work": {Child: child, Waiting: &reins.Wait{For: reins.WaitChild, Cause: reins.Cause{Reason: "Delegated", Message: "Agent db is at work"}}},
		"has run, and now waits: #8 is open": {AwaitedSince: &metav1.MicroTime{}, Tries: []reins.Try{
			{Kind: reins.TryCheck, Cause: &reins.Cause{Message: "#8 is open"}}, {Kind: reins.TryCheck, Outcome: reins.TryRunning},
		}},
		"answered by task db/slow": {Child: child, CompletionTime: &metav1.MicroTime{}},
		"has run, and now waits: #7 is open": {
			AwaitedSince: &metav1.MicroTime{},
			Waiting:      &reins.Wait{For: reins.WaitOutside, Cause: reins.Cause{Message: "#7 is open"}}, Decisions: []reins.DecisionRecord{approval(1, "a", "")},
		},
		"approved by b; approved by c in Slack": {Decisions: []reins.DecisionRecord{approval(1, "a", ""), approval(2, "b", ""), approval(2, "c", "bridge")}},
	} {
		if got := view.Note(step); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestACardCutsAndHidesNothing(t *testing.T) {
	long := strings.Repeat("line\n", 5000) + "last"
	card := view.NewCard(&reins.StepStatus{Step: reins.Step{ID: "go", Tool: "apply"}, Digest: "sha256:1"}, &reins.Request{
		Kind: reins.RequestApproval, Command: []string{"rm", "sta\u200bging"}, Args: "{}", Preview: long, PreviewDigest: "x",
	}, time.Now())
	if want := []view.Field{{Label: "Command", Text: `rm $'sta\u200bging'`}, {Label: "Preview", Text: long}}; !slices.Equal(card.Blocks, want) {
		t.Fatalf("got %.200q", card.Blocks)
	}
}
