package v1alpha1

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// State is how an object stands: one of the condition types, whichever is true.
// +kubebuilder:object:generate=false
type State struct {
	Condition string
	Reason    string
	Message   string
}

// Report makes the conditions say state. Ready is always present, and carries the reason.
func (h *Health) Report(state State, generation int64, now time.Time) {
	h.ObservedGeneration = generation
	for _, kind := range []string{ConditionReady, ConditionReconciling, ConditionStalled} {
		status := metav1.ConditionFalse
		if kind == state.Condition {
			status = metav1.ConditionTrue
		} else if kind != ConditionReady {
			meta.RemoveStatusCondition(&h.Conditions, kind)
			continue
		}
		meta.SetStatusCondition(&h.Conditions, metav1.Condition{
			Type: kind, Status: status, Reason: state.Reason, Message: state.Message,
			ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now.Truncate(time.Second)),
		})
	}
}

// Ready returns the Ready condition, which is empty before the first report.
func (h *Health) Ready() metav1.Condition {
	if ready := meta.FindStatusCondition(h.Conditions, ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}
