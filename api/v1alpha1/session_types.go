package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SessionSpec is a session's memory.
type SessionSpec struct {
	// Agent is the Agent whose tasks share the memory.
	// +kubebuilder:validation:MaxLength=253
	Agent string `json:"agent"`
	// Session is the name that the tasks give.
	// +kubebuilder:validation:MaxLength=253
	Session string `json:"session"`
	// Summary stands for the turns that are no longer kept word for word.
	// +kubebuilder:validation:MaxLength=32768
	// +optional
	Summary string `json:"summary,omitempty"`
	// Turns are the latest tasks, oldest first.
	// +kubebuilder:validation:MaxItems=200
	// +listType=atomic
	// +optional
	Turns []Turn `json:"turns,omitempty"`
}

// Turn is what a session keeps of one task.
type Turn struct {
	// Number counts the session's tasks from 1.
	Number int32 `json:"number"`
	// TaskUID is the task's UID.
	TaskUID string `json:"taskUID"`
	// Input is the request.
	// +optional
	Input string `json:"input,omitempty"`
	// Phase is how the task ended.
	Phase Phase `json:"phase"`
	// Answer is the task's result.
	// +optional
	Answer string `json:"answer,omitempty"`
	// Findings are excerpts of its last steps' results.
	// +optional
	Findings string `json:"findings,omitempty"`
}

// Session is the memory shared by one Agent's tasks that name it. Only the manager writes it.
// Delete it to forget; it also goes when its Agent does.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=reins
// +kubebuilder:printcolumn:name="Agent",type=string,JSONPath=".spec.agent"
// +kubebuilder:printcolumn:name="Session",type=string,JSONPath=".spec.session"
// +kubebuilder:printcolumn:name="Turns",type=integer,JSONPath=".spec.turns[-1:].number"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
type Session struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the memory.
	Spec SessionSpec `json:"spec"`
}

// SessionList is a list of Sessions.
// +kubebuilder:object:root=true
type SessionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Session `json:"items"`
}

func init() { kinds = append(kinds, &Session{}, &SessionList{}) }
