package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TriggerSpec turns alerts or a schedule into tasks.
// +kubebuilder:validation:XValidation:rule="has(self.alertmanager) != has(self.schedule)",message="set exactly one of alertmanager and schedule"
type TriggerSpec struct {
	// Alertmanager takes alerts from Alertmanager or Grafana.
	// +optional
	Alertmanager *AlertSource `json:"alertmanager,omitempty"`
	// Schedule creates tasks at set times.
	// +optional
	Schedule *Schedule `json:"schedule,omitempty"`
	// Task is the spec of the tasks to create.
	Task AgentTaskSpec `json:"task"`
}

// AlertSource says which alerts start a task.
type AlertSource struct {
	// TokenSecretRef holds the token that senders must give.
	TokenSecretRef SecretKeyRef `json:"tokenSecretRef"`
}

// Schedule says when tasks start.
type Schedule struct {
	// Cron is a five-field cron expression.
	// +kubebuilder:validation:MaxLength=256
	Cron string `json:"cron"`
}

// TriggerStatus says whether a Trigger works, and what it has done.
type TriggerStatus struct {
	Health `json:",inline"`
}

// Trigger turns alerts or a schedule into tasks.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=reins
type Trigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the Trigger.
	Spec TriggerSpec `json:"spec"`
	// Status says what it has done.
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status TriggerStatus `json:"status,omitzero"`
}

// TriggerList is a list of Triggers.
// +kubebuilder:object:root=true
type TriggerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Trigger `json:"items"`
}
