package desk

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

func TestPin(t *testing.T) {
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Name: "why"}}
	add := func(round int32, kind reins.StepType, id string, after ...string) *reins.StepStatus {
		task.Status.Steps = append(task.Status.Steps, reins.StepStatus{
			Step: reins.Step{ID: id, Type: kind, DependsOn: after}, Round: round, CompletionTime: &metav1.MicroTime{},
		})
		return &task.Status.Steps[len(task.Status.Steps)-1]
	}
	add(1, reins.StepToolCall, "broke").Error = &reins.Cause{}
	if runbook, _ := pin(task); runbook != nil {
		t.Fatalf("pinned a task in which nothing succeeded: %+v", runbook)
	}
	add(1, reins.StepToolCall, "look")
	add(1, reins.StepCondition, "idle", "look")
	add(2, reins.StepToolCall, "post", "note")
	add(2, reins.StepModelCall, "note", "look")
	add(3, reins.StepCondition, "bad", "look")
	add(3, reins.StepToolCall, "fix", "bad")
	add(4, reins.StepToolCall, "answer")
	add(5, reins.StepStop, "end").Message = "the old answer"

	runbook, omissions := pin(task)
	var got []string
	for _, step := range runbook.Spec.Plan {
		got = append(got, fmt.Sprint(step.ID, step.DependsOn))
	}
	if want := "[look[] bad[look] fix[bad] answer[fix] answer_[] otherwise[]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if want := "[broke: it did not succeed post: it depends on note note: it calls a model]"; fmt.Sprint(omissions) != want {
		t.Errorf("got %v, want %s", omissions, want)
	}
	if runbook.Name == task.Name || strings.Contains(fmt.Sprint(runbook), "old answer") {
		t.Errorf("got %+v", runbook)
	}
}
