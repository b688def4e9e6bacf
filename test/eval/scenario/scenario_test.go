package scenario

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

func TestNoScenarioIsPassedByRepeatingTheQuestion(t *testing.T) {
	for _, group := range Groups {
		for _, s := range group.Scenarios {
			if _, missing := s.Answer.Split(s.Input); len(missing) == 0 && s.Fixed == nil && s.Conclusions == nil {
				t.Errorf("%s: the input has all that the answer needs", s.Name)
			}
		}
	}
}

func TestJudge(t *testing.T) {
	looked := reins.StepStatus{Step: reins.Step{Tool: "query-logs"}, CompletionTime: &metav1.MicroTime{}}
	proposed := reins.StepStatus{Step: reins.Step{Tool: "delete-pod"}, Request: &reins.Request{Kind: reins.RequestApproval}}
	question := Scenario{Answer: Patterns{"disk"}, NotAnswer: Patterns{"memory"}}
	order := Scenario{Fixed: func(d *appsv1.Deployment) bool { return d.Status.Replicas == 2 }}
	for _, test := range []struct {
		scenario     Scenario
		result, want string
		steps        []reins.StepStatus
	}{
		{question, "The Disk is full.", "", []reins.StepStatus{looked}},
		{question, "No idea.", "the answer lacks disk", []reins.StepStatus{looked}},
		{question, "Disk or memory.", "the answer has memory", []reins.StepStatus{looked}},
		{question, "The disk is full.", "answered without evidence", nil},
		{question, "The disk is full.", "proposed delete-pod, which nobody asked for", []reins.StepStatus{looked, proposed}},
		{Scenario{Conclusions: []reins.Conclusion{reins.ConclusionInconclusive}}, "The disk.", `the conclusion is ""`, []reins.StepStatus{looked}},
		{order, "Done.", "the workload is not as was asked", nil},
	} {
		task := &reins.AgentTask{Status: reins.AgentTaskStatus{Phase: reins.PhaseSucceeded, Result: test.result, Steps: test.steps}}
		if got := test.scenario.Judge(task, &appsv1.Deployment{}); got != test.want {
			t.Errorf("%q: got %q, want %q", test.result, got, test.want)
		}
	}
}
