package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Decision is what a person says to a request.
// +kubebuilder:validation:Enum=Approve;Deny;Answer;Retry;MarkDone;MarkFailed
type Decision string

// The decisions.
const (
	DecisionApprove    Decision = "Approve"
	DecisionDeny       Decision = "Deny"
	DecisionAnswer     Decision = "Answer"
	DecisionRetry      Decision = "Retry"
	DecisionMarkDone   Decision = "MarkDone"
	DecisionMarkFailed Decision = "MarkFailed"
)

// ApprovalSpec is one decision on one exact step.
// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a decision cannot be changed: create another Approval"
// +kubebuilder:validation:XValidation:rule="self.decision in ['Answer', 'Deny'] || (has(self.tool) && size(self.tool) > 0)",message="this decision needs the step's tool"
// +kubebuilder:validation:XValidation:rule="self.decision != 'Answer' || (has(self.comment) && size(self.comment) > 0)",message="put the answer in comment"
type ApprovalSpec struct {
	// Task names the AgentTask.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Task string `json:"task"`
	// Step is the step's id.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Step string `json:"step"`
	// Tool is the step's Tool, on which the caller needs the verb approve. Unset for an Ask.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Tool string `json:"tool,omitempty"`
	// TargetNamespace is the step's targetNamespace, where the caller needs that verb too. A refusal can leave it out.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	TargetNamespace string `json:"targetNamespace,omitempty"`
	// Agent is the task's Agent, on which the caller needs the verb answer to decide an Ask.
	// Unset needs that verb on every Agent in the namespace.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Agent string `json:"agent,omitempty"`
	// Digest is the step's digest, as the person saw it.
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	Digest string `json:"digest"`
	// Decision is Approve or Deny; Answer or Deny for an Ask; Retry, MarkDone or MarkFailed for an Unknown outcome.
	Decision Decision `json:"decision"`
	// By is the caller's own user name, as kubectl auth whoami prints it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=340
	By string `json:"by"`
	// Via is the account of the Slack bridge, when that made the Approval for the user in by. Nobody else may set it.
	// +kubebuilder:validation:MaxLength=340
	// +optional
	Via string `json:"via,omitempty"`
	// Comment goes back to the model. For Answer, it is the answer.
	// +kubebuilder:validation:MaxLength=16384
	// +optional
	Comment string `json:"comment,omitempty"`
}

// ApprovalStatus says whether the decision was honoured.
type ApprovalStatus struct {
	Health `json:",inline"`
}

// Reasons in an Approval's conditions.
const (
	ReasonHonoured = "Honoured"
	ReasonIgnored  = "Ignored"
)

// Approval is a person's immutable decision on, or answer to, one exact step.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=reins
// +kubebuilder:selectablefield:JSONPath=".spec.task"
// +kubebuilder:printcolumn:name="Task",type=string,JSONPath=".spec.task"
// +kubebuilder:printcolumn:name="Step",type=string,JSONPath=".spec.step"
// +kubebuilder:printcolumn:name="Decision",type=string,JSONPath=".spec.decision"
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=".spec.by"
// +kubebuilder:printcolumn:name="Honoured",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].message"
type Approval struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the decision.
	Spec ApprovalSpec `json:"spec"`
	// Status says whether it was honoured, or why not.
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status ApprovalStatus `json:"status,omitzero"`
}

// ApprovalList is a list of Approvals.
// +kubebuilder:object:root=true
type ApprovalList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Approval `json:"items"`
}

func init() { kinds = append(kinds, &Approval{}, &ApprovalList{}) }
