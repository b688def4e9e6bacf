package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The annotations by which people put their name to what they do with a task. An admission policy refuses any name
// but the caller's, and the manager copies them to the task's status.
const (
	// AnnotationStartedBy can be set only as the task is created.
	AnnotationStartedBy = "reins.dev/started-by"
	// AnnotationCancelledBy can be set only together with spec.cancel.
	AnnotationCancelledBy = "reins.dev/cancelled-by"
	// AnnotationVerdict is Right or Wrong. It goes with AnnotationVerdictBy, and may have AnnotationVerdictComment.
	AnnotationVerdict        = "reins.dev/verdict"
	AnnotationVerdictBy      = "reins.dev/verdict-by"
	AnnotationVerdictComment = "reins.dev/verdict-comment"
)

// Verdict is a person's word on a task's answer.
type Verdict string

// The verdicts.
const (
	VerdictRight Verdict = "Right"
	VerdictWrong Verdict = "Wrong"
)

// MaxFeedback is how many people's verdicts a task keeps.
const MaxFeedback = 16

// Feedback is one person's verdict.
type Feedback struct {
	// Verdict is Right or Wrong.
	Verdict Verdict `json:"verdict"`
	// By is the user who gave it.
	By string `json:"by"`
	// Comment is the start of their comment.
	// +optional
	Comment string `json:"comment,omitempty"`
	// Time is when it was recorded.
	Time metav1.Time `json:"time"`
}

// AlertState says whether the alerts behind a task have stopped.
type AlertState string

// The states of an alert.
const (
	AlertFiring  AlertState = "Firing"
	AlertCleared AlertState = "Cleared"
)

// AlertOutcome is what became of the alerts behind a task. It is kept up to date after the task has ended.
type AlertOutcome struct {
	// State is Cleared once the sender has reported every alert as resolved, and otherwise Firing.
	State AlertState `json:"state"`
	// ClearedTime is when the last of them stopped.
	// +optional
	ClearedTime *metav1.Time `json:"clearedTime,omitempty"`
}

// Verdict is Wrong if anyone marked the answer wrong, Right if all who judged it marked it right, and otherwise empty.
func (s *AgentTaskStatus) Verdict() (verdict Verdict) {
	for _, feedback := range s.Feedback {
		if verdict != VerdictWrong {
			verdict = feedback.Verdict
		}
	}
	return verdict
}

// MadeChange reports whether the step succeeded in running a Tool that changes something.
func (s *StepStatus) MadeChange() bool { return s.Succeeded() && s.Risk != "" && s.Risk != RiskLow }
