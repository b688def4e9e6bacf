package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/replay"
	"reins.dev/reins/internal/runner/frame"
)

func TestReadChoice(t *testing.T) {
	for _, tc := range []struct {
		kind       reins.RequestKind
		line, want string
	}{
		{reins.RequestApproval, "Y", "Approve:"},
		{reins.RequestApproval, "no, not at night", "Deny:not at night"},
		{reins.RequestApproval, "yes but not in production", ""},
		{reins.RequestApproval, "yikes", ""},
		{reins.RequestQuestion, "no idea", "Answer:no idea"},
		{reins.RequestQuestion, "/deny ask Sam", "Deny:ask Sam"},
		{reins.RequestUnknownOutcome, "yes", ""},
		{reins.RequestUnknownOutcome, "done", "MarkDone:"},
	} {
		got := ""
		if choice, ok := readChoice(&reins.StepStatus{Request: &reins.Request{Kind: tc.kind}}, tc.line); ok {
			got = fmt.Sprintf("%s:%s", choice.Decision, choice.Comment)
		}
		if got != tc.want {
			t.Errorf("%s %q: got %q, want %q", tc.kind, tc.line, got, tc.want)
		}
	}
}

func TestWhatWasTypedAheadAnswersNothing(t *testing.T) {
	k := newKeyboard(strings.NewReader("y\ny\n"))
	k.terminal = true
	for len(k.lines()) < 2 {
		time.Sleep(time.Millisecond)
	}
	if line := <-k.fresh(); line != "" {
		t.Fatalf("got %q", line)
	}
}

func TestDecodeTask(t *testing.T) {
	const task = "apiVersion: reins.dev/v1alpha1\nkind: AgentTask\nspec:\n  input: 为什么\n"
	for manifest, fault := range map[string]string{
		task: "",
		"\ufeff" + strings.ReplaceAll("---\n# note\n---\n"+task+"---\n", "\n", "\r\n"):  "",
		`{"apiVersion":"reins.dev/v1alpha1","kind":"AgentTask","spec":{"input":"为什么"}}`: "",
		task + "  plann: []\n": `unknown field "spec.plann"`,
		task + "---\n" + task:  "one AgentTask",
		"":                     "one AgentTask",
	} {
		got, err := decodeTask([]byte(manifest))
		if fault == "" && (err != nil || got.Spec.Input != "为什么") || fault != "" && (err == nil || !strings.Contains(err.Error(), fault)) {
			t.Errorf("%q: got %v, want %q", manifest, err, fault)
		}
	}
}

func TestALiveFrameFitsAndShowsTheActiveStep(t *testing.T) {
	for _, active := range []int{0, 50, 99} {
		task := &reins.AgentTask{}
		for i := range 100 {
			step := reins.StepStatus{Step: reins.Step{ID: fmt.Sprintf("step%03d", i)}, Round: int32(i / 3)}
			if i < active {
				step.CompletionTime = &metav1.MicroTime{}
			}
			task.Status.Steps = append(task.Status.Steps, step)
		}
		lines := newScreen(io.Discard).liveFrame(task, 12, time.Now())
		if all := strings.Join(lines, "\n"); len(lines) > 12 || !strings.Contains(all, fmt.Sprintf("step%03d", active)) {
			t.Errorf("with step %d active:\n%s", active, all)
		}
	}
}

func TestRunPrintsTheAnswerOnceAndBeforeTheAlertHasCleared(t *testing.T) {
	waits := &reins.AgentTask{Status: reins.AgentTaskStatus{
		Result: "Restarted web.", End: &reins.Cause{Reason: reins.ReasonCompleted}, Waiting: &reins.Wait{For: reins.WaitAlert},
		Outcome: &reins.AlertOutcome{State: reins.AlertFiring}, Agent: &reins.AgentRef{Namespace: reins.SharedNamespace, Name: "sre"},
	}}
	failed := waits.DeepCopy()
	failed.Status.Waiting, failed.Status.CompletionTime, failed.Status.Phase = nil, &metav1.MicroTime{}, reins.PhaseFailed
	failed.Status.End = &reins.Cause{Reason: reins.ReasonAlertFiring, Message: "it had not cleared"}
	updates, out := make(chan desk.Update, 1), &strings.Builder{}
	updates <- desk.Update{Task: failed}
	a := &app{in: newKeyboard(nil), out: newScreen(out), desk: &desk.Desk{}}
	w := &watcher{app: a, screen: a.out, task: waits, updates: updates, reported: map[string]string{}}
	want := regexp.MustCompile(`(?s)sre \(shared\).*still firing.*Restarted web.*Failed.*AlertFiring: it had not cleared`)
	if err := w.untilEnded(t.Context()); err != nil || !want.MatchString(out.String()) || strings.Count(out.String(), "Restarted web") != 1 {
		t.Fatalf("got %v after:\n%s", err, out)
	}
}

func TestWrapBreaksBetweenWordsAndLosesNothing(t *testing.T) {
	for line, want := range map[string]string{
		"set the image  busybox": "set the \nimage  \nbusybox", "  a 0123456789abc d": "  a \n0123456789\nabc d", "结账结账结账": "结账结账结\n账",
	} {
		if got := wrap(line, 10); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestColumnsLineUpWideCharacters(t *testing.T) {
	if got := columns([][]string{{"结账", "", "a"}, {"x", "", "b"}}); !slices.Equal(got, []string{"结账  a", "x     b"}) {
		t.Fatalf("got %q", got)
	}
}

func TestSaveFilesStaysInItsFolderAndKeepsWhatIsThere(t *testing.T) {
	outside := t.TempDir()
	folder := filepath.Join(outside, "task")
	if err := saveFiles(folder, []frame.File{{Path: "a/b", Data: []byte("old")}}, false); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Join(folder, "link")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"a/b", "../escaped", filepath.Join(outside, "escaped"), "link/escaped"} {
		if err := saveFiles(folder, []frame.File{{Path: "first"}, {Path: path}}, path != "a/b"); err == nil {
			t.Errorf("%s was written", path)
		}
	}
	kept, _ := os.ReadFile(filepath.Join(folder, "a/b"))
	around, _ := os.ReadDir(outside)
	within, _ := os.ReadDir(folder)
	if string(kept) != "old" || len(around) != 1 || len(within) != 2 {
		t.Fatalf("got %q, %v around and %v within", kept, around, within)
	}
}

func TestReplayTakesTheTasksOwnAgentOfSeveral(t *testing.T) {
	record := &replay.Record{Task: &reins.AgentTask{Spec: reins.AgentTaskSpec{Agent: "own"}}}
	for names, want := range map[string]string{"other": "other", "own other": "own", "other own last": "own", "a b": "", "own own": ""} {
		var manifests strings.Builder
		for name := range strings.FieldsSeq(names) {
			fmt.Fprintf(&manifests, "---\n{apiVersion: reins.dev/v1alpha1, kind: Agent, metadata: {name: %s}, spec: {instructions: %[1]s}}\n", name)
		}
		options, err := (&app{in: newKeyboard(strings.NewReader(manifests.String()))}).replayOptions(record, &replayFlags{file: "-"})
		if (err != nil) != (want == "") || err == nil && options.Agent.Instructions != want {
			t.Errorf("%s: got %+v, %v", names, options.Agent, err)
		}
	}
}

func TestEverySetOfToolsLoads(t *testing.T) {
	agent := &reins.Agent{}
	objects, err := loadSets(append(toolSets(), "read"), "shop")
	if err != nil || configure(agent, &modelFlags{}, objects) != nil || !slices.Contains(agent.Spec.Tools, "query-logs") {
		t.Fatalf("got %v, %v", agent.Spec.Tools, err)
	}
	if unique := slices.Compact(slices.Sorted(slices.Values(agent.Spec.Tools))); len(unique) != len(agent.Spec.Tools) {
		t.Fatalf("a Tool is allowed twice: %v", agent.Spec.Tools)
	}
}

func TestAnUpdateYieldsOnlyToAChangeOfTheSpec(t *testing.T) {
	for generation, conflict := range map[int64]bool{1: false, 2: true} {
		mine := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Name: "default", Generation: 1, ResourceVersion: "1"}}
		stored := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Name: "default", Generation: generation, ResourceVersion: "2"}}
		a := &app{desk: &desk.Desk{WithWatch: fake.NewClientBuilder().WithScheme(desk.Scheme).WithObjects(stored).Build()}}
		if err := a.update(t.Context(), mine); (err != nil) != conflict || apierrors.IsConflict(err) != conflict {
			t.Errorf("at generation %d: %v", generation, err)
		}
	}
}

func TestAKeyStaysWithItsService(t *testing.T) {
	for _, tc := range []struct {
		flags modelFlags
		kept  bool
	}{
		{modelFlags{}, true},
		{modelFlags{name: "other"}, true},
		{modelFlags{name: "other", baseURL: "https://b.example"}, false},
		{modelFlags{name: "other", provider: choice{value: "Anthropic"}}, false},
	} {
		agent := &reins.Agent{Spec: reins.AgentSpec{Model: &reins.Model{
			Provider: reins.ProviderOpenAI, Name: "m", BaseURL: "https://a.example", APIKeySecretRef: &reins.SecretKeyRef{},
		}}}
		err := configure(agent, &tc.flags, nil)
		if got := agent.Spec.Model; err != nil || (got.APIKeySecretRef != nil) != tc.kept || (got.BaseURL == "https://a.example") != tc.kept {
			t.Errorf("%+v: got %+v, %v", tc.flags, got, err)
		}
	}
}

func TestManifestsCannotSteerATerminalAndReadBackTheSame(t *testing.T) {
	for _, description := range []string{"plain 结账", "\x1b[2J\u009b", "safe \u202egnp.exe", "two\nlines\u2028more"} {
		var out strings.Builder
		tool := &reins.Tool{Spec: reins.ToolSpec{Description: description}}
		if err := (&app{out: newScreen(&out)}).printManifests([]client.Object{tool, tool}); err != nil {
			t.Fatal(err)
		}
		back, err := decodeManifests([]byte(out.String()))
		if err != nil || len(back) != 2 || back[1].(*reins.Tool).Spec.Description != description || view.Safe(out.String()) != out.String() {
			t.Errorf("%q is printed as %q: %v", description, out.String(), err)
		}
	}
}

func TestDoctorFailsWhenItMayCheckNothing(t *testing.T) {
	cluster := fake.NewClientBuilder().WithInterceptorFuncs(interceptor.Funcs{
		Create: func(context.Context, client.WithWatch, client.Object, ...client.CreateOption) error {
			return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("you are anonymous"))
		},
	}).Build()
	var checks []check
	d := &doctor{app: &app{desk: &desk.Desk{WithWatch: cluster}}, report: func(c check) { checks = append(checks, c) }}
	if err := d.examine(t.Context()); err != nil || len(checks) != 1 || checks[0].Result != reins.PhaseFailed {
		t.Fatalf("got %+v, %v", checks, err)
	}
}

func TestAHintReachesTheSameClusterAsTheSamePerson(t *testing.T) {
	const flags = "--context c --cluster staging --server https://a.example --user sam --as kim --as-group a --as-group b"
	a := &app{flags: genericclioptions.NewConfigFlags(true)}
	if err := a.root().ParseFlags(strings.Fields(flags + " --token secret")); err != nil {
		t.Fatal(err)
	}
	if got, want := a.hint("shop", "cancel", "why"), "kubectl reins cancel why -n shop "+flags; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}
