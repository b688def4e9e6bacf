package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MemorySpec is what is remembered of one task that an alert started.
type MemorySpec struct {
	// Task names the task, which may have been deleted since.
	Task string `json:"task"`
	// Incident is the same for the repeats of an alert.
	Incident string `json:"incident"`
	// Title names the alert and its subject.
	Title string `json:"title"`
	// Labels are those of the task's first alert.
	// +optional
	Labels map[string]AlertText `json:"labels,omitempty"`
	// Time is when the task ended.
	Time metav1.Time `json:"time"`
	// Answer is the start of the task's result.
	// +optional
	Answer string `json:"answer,omitempty"`
	// Conclusion is the task's.
	// +optional
	Conclusion Conclusion `json:"conclusion,omitempty"`
	// Evidence is what the answer quoted.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Evidence []Evidence `json:"evidence,omitempty"`
	// Steps are the read-only steps that explained the incident. A repeat runs them first.
	// +kubebuilder:validation:MaxItems=4
	// +listType=atomic
	// +optional
	Steps []Step `json:"steps,omitempty"`
	// Changes describe the changes that the task made. They are never run again.
	// +kubebuilder:validation:MaxItems=4
	// +listType=atomic
	// +optional
	Changes []string `json:"changes,omitempty"`
	// Outcome says whether the alert cleared.
	// +optional
	Outcome *AlertOutcome `json:"outcome,omitempty"`
	// Verdict is Wrong if anyone marked the answer wrong, and Right if all who judged it marked it right.
	// +optional
	Verdict Verdict `json:"verdict,omitempty"`
	// Comment is the latest comment that came with that verdict.
	// +optional
	Comment string `json:"comment,omitempty"`
}

// Memory is one past incident of a namespace, which keeps its latest 100. Only the manager writes it. Delete it to forget.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=reins,path=memories
// +kubebuilder:printcolumn:name="Incident",type=string,JSONPath=".spec.title"
// +kubebuilder:printcolumn:name="Alert",type=string,JSONPath=".spec.outcome.state"
// +kubebuilder:printcolumn:name="Verdict",type=string,JSONPath=".spec.verdict"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".spec.time"
// +kubebuilder:printcolumn:name="Answer",type=string,JSONPath=".spec.answer",priority=1
type Memory struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what is remembered.
	Spec MemorySpec `json:"spec"`
}

// MemoryList is a list of Memories.
// +kubebuilder:object:root=true
type MemoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Memory `json:"items"`
}

func init() { kinds = append(kinds, &Memory{}, &MemoryList{}) }
