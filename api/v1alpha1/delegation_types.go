package v1alpha1

import "k8s.io/apimachinery/pkg/types"

// The bounds on delegation: how long a chain of child tasks may be, and how many children one task may have.
const (
	MaxDelegationDepth = 2
	MaxChildren        = 8
)

// Delegate is an Agent that another may ask.
type Delegate struct {
	// Name is what a Delegate step calls it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$`
	Name string `json:"name"`
	// Agent is the Agent's own name. Unset means the same as name.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Agent string `json:"agent,omitempty"`
	// Namespace is where the Agent is, and where its task runs and is approved. Unset means the namespace of the Agent
	// that lists it. A shared Agent works in the namespace of the task that asks it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Description tells the model what to ask this Agent.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Description string `json:"description,omitempty"`
}

// TaskRef names a task.
type TaskRef struct {
	// Namespace of the task.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
	// Name of the task.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// UID of the task. Unset means that it has yet to be created.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +optional
	UID types.UID `json:"uid,omitempty"`
}

// Key is the task's key.
func (r TaskRef) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}

// Parent is the task that delegated to this one.
type Parent struct {
	TaskRef `json:",inline"`
	// Step is the parent's Delegate step.
	// +kubebuilder:validation:MaxLength=63
	Step string `json:"step"`
	// Depth is 1 for the child of a task that has no parent.
	Depth int32 `json:"depth"`
	// Team is the namespace of the task at the top of the tree, whose budget pays for all of it.
	// +kubebuilder:validation:MaxLength=63
	Team string `json:"team"`
	// Shared is true when spec.agent names an Agent in reins-shared.
	// +optional
	Shared bool `json:"shared,omitempty"`
}

// Child is the task that a Delegate step started.
type Child struct {
	TaskRef `json:",inline"`
	// Tokens is the part of this task's budget that the child has. Once it has ended, that is what it used.
	// +optional
	Tokens int64 `json:"tokens,omitempty"`
}

// DelegatedTokens adds up what the task's children have used, or may still use.
func (s *AgentTaskStatus) DelegatedTokens() (tokens int64) {
	for i := range s.Steps {
		if child := s.Steps[i].Child; child != nil {
			tokens += child.Tokens
		}
	}
	return tokens
}
