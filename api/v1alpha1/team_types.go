package v1alpha1

import (
	"cmp"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// SharedNamespace holds the shared Agents, their Tools and Secrets, and the pods of their steps.
	SharedNamespace = "reins-shared"
	// LabelAgent on a namespace enrols it, and names its shared Agent.
	LabelAgent = "reins.dev/agent"
	// LabelTeam names the team that a Job, a pod, an account or a binding was made for.
	LabelTeam = "reins.dev/team"
	// DefaultAgent is the Agent of a task that names none.
	DefaultAgent = "default"
)

// AgentRef names an Agent.
type AgentRef struct {
	// Namespace is the task's own, or reins-shared.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
	// Name of the Agent.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// Key is the Agent's key.
func (r AgentRef) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}

// TeamAccount is the service account in reins-shared that stands for a Tool's account when it works for a team.
// A namespace has no dot in its name, so no two teams can get the same.
func TeamAccount(account, team string) string { return account + "." + team }

// TeamLimits bound one namespace's use of a shared Agent.
type TeamLimits struct {
	// MaxConcurrentTasks is how many of a team's tasks run at once. Unset means a tenth of the Agent's
	// maxConcurrentTasks, and at least 1.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxConcurrentTasks int32 `json:"maxConcurrentTasks,omitempty"`
	// MaxTokensPerDay bounds a team's tasks together, per UTC day. Unset means a quarter of the Agent's maxTokensPerDay.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxTokensPerDay int64 `json:"maxTokensPerDay,omitempty"`
}

// TeamUsage is one team's tokens.
type TeamUsage struct {
	// Namespace is the team's.
	Namespace string `json:"namespace"`
	// Tokens counts input and output.
	Tokens int64 `json:"tokens"`
}

// AgentRef returns the Agent that the task runs under, which is in its own namespace until its status says otherwise.
func (t *AgentTask) AgentRef() AgentRef {
	if t.Status.Agent != nil {
		return *t.Status.Agent
	}
	return AgentRef{Namespace: t.Namespace, Name: t.Spec.Agent}
}

// UsesSharedAgent reports whether the task's Agent, Tools and pods are in another namespace than the task.
func (t *AgentTask) UsesSharedAgent() bool { return t.AgentRef().Namespace != t.Namespace }

// Team is the namespace that the task's tokens and its place in the queue count against.
func (t *AgentTask) Team() string {
	if t.Spec.Parent != nil {
		return t.Spec.Parent.Team
	}
	return t.Namespace
}

// TeamLimits returns perTeam with its defaults applied.
func (a *AgentSpec) TeamLimits() TeamLimits {
	return TeamLimits{
		MaxConcurrentTasks: cmp.Or(a.PerTeam.MaxConcurrentTasks, max(a.ConcurrentTasks()/10, 1)),
		MaxTokensPerDay:    cmp.Or(a.PerTeam.MaxTokensPerDay, (a.MaxTokensPerDay+3)/4),
	}
}

// ConcurrentTasks is maxConcurrentTasks, or its default.
func (a *AgentSpec) ConcurrentTasks() int32 { return cmp.Or(a.MaxConcurrentTasks, 100) }
