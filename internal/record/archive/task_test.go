package archive

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

func at(seconds int) *metav1.MicroTime {
	return new(metav1.NewMicroTime(january.Add(time.Duration(seconds) * time.Second)))
}

// incident proposes a change after 20 s, which two people approve. Its alert clears after 300 s.
func incident() *reins.AgentTask {
	large := strings.Repeat("output ", 2000)
	return &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "down", UID: "1", ResourceVersion: "7", CreationTimestamp: metav1.NewTime(january)},
		Spec:       reins.AgentTaskSpec{Input: "Why\r\ndown?", Alerts: []reins.Alert{{Labels: map[string]reins.AlertText{"alertname": "Down"}}}},
		Status: reins.AgentTaskStatus{
			Phase: reins.PhaseSucceeded, End: &reins.Cause{}, CompletionTime: at(310), Conclusion: reins.ConclusionCauseFound, Result: large, ResultArtifact: "answer",
			Usage:    reins.Usage{ModelCalls: 1, Tokens: reins.Tokens{InputTokens: 90, OutputTokens: 10, Cost: "0.5"}},
			Calls:    []reins.ModelCall{{Number: 1, CompletionTime: at(19)}},
			Outcome:  &reins.AlertOutcome{State: reins.AlertCleared, ClearedTime: &metav1.Time{Time: at(300).Time}},
			Feedback: []reins.Feedback{{Verdict: reins.VerdictRight, By: "a"}},
			Steps: []reins.StepStatus{
				{Step: reins.Step{ID: "look", Type: reins.StepToolCall}, Risk: reins.RiskLow, Attempts: 1, StartTime: at(1), CompletionTime: at(2), Result: &reins.Result{Stdout: large, Artifact: "out"}},
				{
					Step: reins.Step{ID: "fix", Type: reins.StepToolCall}, Risk: reins.RiskHigh, Attempts: 1, StartTime: at(100), CompletionTime: at(101),
					Request:   &reins.Request{Kind: reins.RequestApproval, Time: *at(20), Risk: reins.RiskHigh, Granted: true, Preview: large},
					Decisions: []reins.DecisionRecord{{Decision: reins.DecisionApprove, By: "a"}, {Decision: reins.DecisionApprove, By: "b"}},
				},
			},
		},
	}
}

func TestEntryOf(t *testing.T) {
	for name, tc := range map[string]struct {
		edit func(*reins.AgentTask)
		want string
	}{
		"fixed":        {func(*reins.AgentTask) {}, "Down true 20s 5m0s 1 0 1"},
		"still firing": {func(task *reins.AgentTask) { task.Status.Outcome = nil }, "Down false 20s 0s 1 0 1"},
		"cleared before the change": {
			func(task *reins.AgentTask) { task.Status.Outcome.ClearedTime.Time = at(50).Time }, "Down true 20s 0s 1 0 1",
		},
		"only diagnosed": {func(task *reins.AgentTask) { task.Status.Steps = task.Status.Steps[:1] }, "Down true 5m10s 0s 0 0 0"},
		"denied by the second": {func(task *reins.AgentTask) {
			step := &task.Status.Steps[1]
			step.Risk, step.StartTime, step.Error, step.Decisions[1].Decision = "", nil, &reins.Cause{}, reins.DecisionDeny
		}, "Down true 20s 0s 0 1 0"},
		"an order, not a question": {func(task *reins.AgentTask) { task.Spec.Alerts, task.Status.Conclusion = nil, "" }, " false 0s 0s 1 0 1"},
		"a follow-up":              {func(task *reins.AgentTask) { task.Spec.About, task.Status.Steps = "other", nil }, " false 0s 0s 0 0 0"},
	} {
		task := incident()
		tc.edit(task)
		e := EntryOf(task)
		if got := fmt.Sprintf("%s %t %s %s %d %d %d", e.Alert, e.Cleared, e.Diagnosis, e.Fix, e.Approved, e.Denied, e.Changes); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
		if Trim(task, january); EntryOf(task) != e {
			t.Errorf("%s: trimming changed the entry from %+v to %+v", name, e, EntryOf(task))
		}
	}
}

func TestTrimAndRestore(t *testing.T) {
	whole := incident()
	stored, err := UnpackTask(artifact.Pack([]byte(text.JSON(Copy(whole, reins.ArchiveStatus{Time: &metav1.Time{Time: january}})))))
	if err != nil || !stored.OnlyArchived() || whole.OnlyArchived() {
		t.Fatalf("got %v, %v", stored, err)
	}
	trimmed := incident()
	Trim(trimmed, january)
	if size := len(text.JSON(trimmed)); size > 6000 || !trimmed.Done() || len(trimmed.Status.Step("fix").Decisions) != 2 || RequireWhole(trimmed) == nil {
		t.Errorf("%d bytes: %s", size, text.JSON(trimmed))
	}
	restored := Restore(trimmed, stored)
	if whole.Status.Archive = (&reins.ArchiveStatus{}); !equality.Semantic.DeepEqual(restored, whole) {
		t.Errorf("got %s", text.JSON(restored))
	}
}

func TestEndLeavesNothingOpen(t *testing.T) {
	task := &reins.AgentTask{Status: reins.AgentTaskStatus{
		Usage: reins.Usage{ModelCalls: 1}, Calls: []reins.ModelCall{{Number: 1}},
		Steps: []reins.StepStatus{
			{Digest: "d", Request: &reins.Request{}, Waiting: &reins.Wait{For: reins.WaitPerson}},
			{Risk: reins.RiskHigh, Attempts: 1, Tries: []reins.Try{{Outcome: reins.TryRunning}}, Release: &reins.Release{Key: "the-key"}},
		},
	}}
	End(task, january)
	waited, ran := &task.Status.Steps[0], &task.Status.Steps[1]
	if !task.Done() || waited.OpenRequest() != nil || waited.NeedsPerson() || waited.Succeeded() || ran.MadeChange() || ran.Tries[0].Outcome != reins.TryLost ||
		strings.Contains(text.JSON(task), "the-key") || len(artifact.Names(task)) > 0 {
		t.Errorf("got %s", text.JSON(task))
	}
}

func TestABacklogHoldsUpNothingNew(t *testing.T) {
	old, deleted, judged, later := incident(), incident(), incident(), january.Add(time.Hour)
	deleted.DeletionTimestamp, judged.Status.Archive = &metav1.Time{}, &reins.ArchiveStatus{Bucket: "s3"}
	got := []int{Urgency(old, "s3", later), Urgency(deleted, "s3", later), Urgency(judged, "s3", later), Urgency(old, "s3", at(311).Time), Urgency(&reins.AgentTask{}, "s3", later)}
	if fmt.Sprint(got) != "[0 1 2 2 2]" {
		t.Errorf("got %v", got)
	}
}

func TestExcess(t *testing.T) {
	task := func(namespace, name string, age time.Duration, bucket string) reins.AgentTask {
		return reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Status: reins.AgentTaskStatus{
			CompletionTime: new(metav1.NewMicroTime(january.Add(-age))), Archive: &reins.ArchiveStatus{Bucket: bucket, Revision: Revision(&reins.AgentTask{}), Bytes: 100},
		}}
	}
	tasks := []reins.AgentTask{
		task("quiet", "oldest", 99*time.Hour, ""), task("quiet", "archived", time.Hour, "s3"),
		task("busy", "old", 50*time.Hour, "s3"), task("busy", "b", 2*time.Hour, ""), task("busy", "a", 3*time.Hour, "elsewhere"),
		task("busy", "fresh", time.Minute, "s3"), {},
	}
	for _, tc := range []struct {
		bound Bound
		want  string
	}{
		{Bound{}, ""},
		{Bound{Limit: 600}, ""},
		{Bound{Limit: 400}, "old a"},
		{Bound{Bucket: "s3", Keep: 24 * time.Hour}, "old"},
		{Bound{Bucket: "s3", Keep: 24 * time.Hour, Limit: 400}, "old archived"},
		{Bound{Bucket: "s3", Keep: 24 * time.Hour, Limit: 300}, "old archived a"},
		{Bound{Bucket: "s3", Keep: 24 * time.Hour, Limit: 1}, "old archived a b oldest"},
	} {
		var names []string
		for _, task := range tc.bound.Excess(tasks, january) {
			names = append(names, task.Name)
		}
		if got := strings.Join(names, " "); got != tc.want {
			t.Errorf("%+v: got %q, want %q", tc.bound, got, tc.want)
		}
	}
}
