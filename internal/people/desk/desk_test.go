package desk_test

import (
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
)

func TestNamePrefix(t *testing.T) {
	for about, want := range map[string]string{
		"\ufeff  Why is checkout   failing?\r\n": "why-is-checkout-failing-",
		"结账为什么失败":                                "task-",
		"为什么 checkout 失败":                        "checkout-",
		strings.Repeat("x", 99):                  "task-",
		strings.Repeat("word ", 99):              strings.Repeat("word-", 7),
	} {
		if got := desk.NamePrefix(about); got != want {
			t.Errorf("NamePrefix(%q) = %q, want %q", about, got, want)
		}
	}
}

func TestOpen(t *testing.T) {
	approve := desk.Choice{Step: "go", Digest: "sha256:1", Decision: reins.DecisionApprove}
	for name, tc := range map[string]struct {
		change func(*reins.AgentTaskStatus, *desk.Choice)
		fault  string
	}{
		"open":         {func(*reins.AgentTaskStatus, *desk.Choice) {}, ""},
		"no such step": {func(_ *reins.AgentTaskStatus, v *desk.Choice) { v.Step = "og" }, `no step "og"; it has go`},
		"changed":      {func(s *reins.AgentTaskStatus, _ *desk.Choice) { s.Steps[0].Digest = "sha256:2" }, "another request"},
		"granted":      {func(s *reins.AgentTaskStatus, _ *desk.Choice) { s.Steps[0].Request.Granted = true }, "does not wait"},
		"revoked": {func(s *reins.AgentTaskStatus, v *desk.Choice) {
			s.Steps[0].Request.Granted, v.Decision = true, reins.DecisionDeny
		}, ""},
		"ending": {func(s *reins.AgentTaskStatus, _ *desk.Choice) { s.End = &reins.Cause{Reason: "Cancelled"} }, "is ending: Cancelled"},
		"wrong verb": {func(s *reins.AgentTaskStatus, _ *desk.Choice) {
			s.Steps[0].Request.Kind = reins.RequestUnknownOutcome
		}, "use resolve"},
	} {
		t.Run(name, func(t *testing.T) {
			task, choice := &reins.AgentTask{Status: reins.AgentTaskStatus{Steps: []reins.StepStatus{
				{Step: reins.Step{ID: "go"}, Digest: "sha256:1", Request: &reins.Request{Kind: reins.RequestApproval}},
			}}}, approve
			tc.change(&task.Status, &choice)
			_, err := desk.Open(task, choice)
			if (err == nil) != (tc.fault == "") || err != nil && !strings.Contains(err.Error(), tc.fault) {
				t.Fatalf("got %v, want %q", err, tc.fault)
			}
		})
	}
}

func TestAgainBelongsToNoTriggerAndIsNotCancelled(t *testing.T) {
	again := desk.Again(&reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Name: "why", Labels: map[string]string{reins.LabelTrigger: "pages"}},
		Spec:       reins.AgentTaskSpec{Input: "Why?", Cancel: true, Parent: &reins.Parent{}},
	})
	if again.Name != "" || again.GenerateName != "why-" || again.Labels != nil || again.Spec.Cancel || again.Spec.Parent != nil || again.Spec.Input != "Why?" {
		t.Fatalf("got %+v", again)
	}
}

func TestQuestionsAboutOneTaskAreOneConversation(t *testing.T) {
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Name: "why", UID: "1"}, Spec: reins.AgentTaskSpec{Agent: "sre", Session: "own"}}
	first, _ := desk.FollowUp(task, "\ufeff Is it safe?\r\n")
	first.Name, first.UID = "is-it-safe", "2"
	second, _ := desk.FollowUp(first, "Is it safe?")
	want := reins.AgentTaskSpec{Input: "Is it safe?", Agent: "sre", About: "why", Session: "about-1", Priority: 1000}
	for _, question := range []*reins.AgentTask{first, second} {
		if !reflect.DeepEqual(question.Spec, want) {
			t.Errorf("got %+v", question.Spec)
		}
	}
}

func TestRightsToDecide(t *testing.T) {
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}, Spec: reins.AgentTaskSpec{Agent: "sre"}}
	for _, tc := range []struct {
		tool, target string
		decision     reins.Decision
		last         string
	}{
		{"", "", reins.DecisionAnswer, "the verb answer on agents/sre in namespace shop"},
		{"scale", "", reins.DecisionApprove, "the verb approve on tools/scale in namespace shop"},
		{"scale", "db", reins.DecisionApprove, "the verb approve on tools/scale in namespace db"},
		{"scale", "*", reins.DecisionRetry, "the verb approve on tools/scale in every namespace"},
		{"scale", "db", reins.DecisionDeny, "the verb approve on tools/scale in namespace shop"},
	} {
		rights := desk.RightsToDecide(task, &reins.StepStatus{Step: reins.Step{Tool: tc.tool}, TargetNamespace: tc.target}, tc.decision)
		if rights[len(rights)-1].String() != tc.last || rights[0].String() != "the verb create on approvals in namespace shop" {
			t.Errorf("%+v: got %v", tc, rights)
		}
	}
}
