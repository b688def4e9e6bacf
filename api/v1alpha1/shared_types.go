package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition types, with the meanings that kstatus gives them.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
)

// Labels and annotations that Reins reads or sets.
const (
	// LabelTaskUID marks the Jobs, pods and Artifacts of one task.
	LabelTaskUID = "reins.dev/task-uid"
	// LabelTemplate identifies the pod template of a step's Job.
	LabelTemplate = "reins.dev/template"
	// AnnotationTask names the task on its Jobs and pods; a task's name may not fit in a label.
	AnnotationTask = "reins.dev/task"
	// LabelTrigger names the Trigger that created a task.
	LabelTrigger = "reins.dev/trigger"
	// AnnotationResolved is present on a task while the alerts behind it are resolved. It cancels
	// a task that has not started, and voids the approvals that a started one waits for.
	AnnotationResolved = "reins.dev/resolved"
	// StepPodPrefix begins the name of every step's Job and pod. The manager may attach to no others.
	StepPodPrefix = "reins-step-"
)

// Duration is a positive length of time, such as "30s" or "1h30m".
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) > duration('0s') && duration(self) <= duration('8760h')",message="must be a positive duration of at most a year, such as 30s, 5m or 1h30m"
type Duration string

// Or returns the duration, or fallback when it is unset.
func (d Duration) Or(fallback time.Duration) time.Duration {
	parsed, err := time.ParseDuration(string(d))
	if err != nil {
		return fallback
	}
	return parsed
}

// SecretKeyRef selects one key of a Secret in the same namespace.
type SecretKeyRef struct {
	// Name of the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Key within the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

// Header is an HTTP header to send.
// +kubebuilder:validation:XValidation:rule="has(self.value) != has(self.secretRef)",message="set exactly one of value and secretRef"
type Header struct {
	// Name of the header.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_-]+$`
	Name string `json:"name"`
	// Value is the header's text.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Value string `json:"value,omitempty"`
	// SecretRef takes the header's text from a Secret.
	// +optional
	SecretRef *SecretKeyRef `json:"secretRef,omitempty"`
}

// Health is the part of status that GitOps tools read.
type Health struct {
	// ObservedGeneration is the generation that this status describes; -1 before the manager has seen the object.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, and Reconciling or Stalled while they are true.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
