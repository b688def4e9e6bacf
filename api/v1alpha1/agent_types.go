package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Mode restricts what an Agent's tasks do.
// +kubebuilder:validation:Enum=Normal;ReadOnly;PlanOnly
type Mode string

// The modes.
const (
	ModeNormal   Mode = "Normal"
	ModeReadOnly Mode = "ReadOnly"
	ModePlanOnly Mode = "PlanOnly"
)

// AgentSpec is the boundary that tasks run in.
// +kubebuilder:validation:XValidation:rule="!has(self.fallbackModel) || has(self.model)",message="fallbackModel needs a model"
// +kubebuilder:validation:XValidation:rule="!self.?extendsShared.orValue(false) || !(has(self.model) || has(self.tools) || has(self.delegates) || has(self.mode) || has(self.triage) || has(self.memory) || has(self.clearTimeout) || has(self.approvals) || has(self.limits) || has(self.maxConcurrentTasks) || has(self.maxSpares) || has(self.maxTokensPerDay) || has(self.perTeam) || has(self.context))",message="with extendsShared, only instructions, rules, notifications and suspend can be set"
type AgentSpec struct {
	// ExtendsShared makes this Agent the namespace's shared Agent, with this one's instructions, rules, notifications
	// and suspend added. No other field can then be set.
	// +optional
	ExtendsShared bool `json:"extendsShared,omitempty"`
	// Model plans the steps. Unset means that only pinned plans run.
	// +optional
	Model *Model `json:"model,omitempty"`
	// FallbackModel takes a call that the model has failed twice, or refused for good.
	// +optional
	FallbackModel *Model `json:"fallbackModel,omitempty"`
	// Instructions are given to the model with every call.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Instructions string `json:"instructions,omitempty"`
	// Tools is the allow-list. Unset allows none.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=set
	// +optional
	Tools []string `json:"tools,omitempty"`
	// Delegates are the Agents that a Delegate step may ask. Unset allows none.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	// +optional
	Delegates []Delegate `json:"delegates,omitempty"`
	// Mode is Normal, ReadOnly (only Low risk Tools) or PlanOnly (store the first plan, run nothing). Unset means Normal.
	// +optional
	Mode Mode `json:"mode,omitempty"`
	// Triage makes a task that has no plan run find-problems and find-cluster-problems before its first model call,
	// if tools lists them. Unset means true.
	// +optional
	Triage *bool `json:"triage,omitempty"`
	// Memory makes the Agent remember the incidents of each namespace, and use them when an alert repeats. Unset means true.
	// +optional
	Memory *bool `json:"memory,omitempty"`
	// ClearTimeout is how long a task that made a change waits for its alert to clear. Unset means 10m.
	// +optional
	ClearTimeout Duration `json:"clearTimeout,omitempty"`
	// Rules are checked before every call of a Tool. They can only tighten what a Tool allows.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Rules []Rule `json:"rules,omitempty"`
	// Approvals sets how people are waited for.
	// +optional
	Approvals ApprovalSettings `json:"approvals,omitzero"`
	// Limits bound each task. A task may lower them.
	// +optional
	Limits Limits `json:"limits,omitzero"`
	// MaxConcurrentTasks is how many tasks run at once; the rest queue by priority. Tasks that wait for a person
	// do not count. Unset means 100.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxConcurrentTasks int32 `json:"maxConcurrentTasks,omitempty"`
	// MaxSpares is how many Jobs one task may start before a step needs them. 0 starts none, so each step waits for
	// its pod. Unset leaves it to Reins, which keeps at most 25.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxSpares *int32 `json:"maxSpares,omitempty"`
	// MaxTokensPerDay bounds all tasks together, per UTC day. Unset means no bound.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxTokensPerDay int64 `json:"maxTokensPerDay,omitempty"`
	// PerTeam bounds each namespace's use of a shared Agent.
	// +optional
	PerTeam TeamLimits `json:"perTeam,omitzero"`
	// Suspend is the kill switch: while it is true, no task, step or model call starts.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// Context tunes what the model is shown.
	// +optional
	Context ContextSettings `json:"context,omitzero"`
	// Notifications are sent by the manager, never by the model.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	// +optional
	Notifications []Notification `json:"notifications,omitempty"`
}

// RuleAction is what a matching rule does.
// +kubebuilder:validation:Enum=Deny;RequireApproval
type RuleAction string

// The actions of a rule.
const (
	RuleDeny            RuleAction = "Deny"
	RuleRequireApproval RuleAction = "RequireApproval"
)

// Rule denies some calls, or demands approval for them.
type Rule struct {
	// When is a CEL expression over tool (its name), risk and args. One that cannot be evaluated denies the call.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	When string `json:"when"`
	// Action is Deny or RequireApproval.
	Action RuleAction `json:"action"`
	// Message tells the model or the approver why. Unset means the expression.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Message string `json:"message,omitempty"`
}

// ApprovalSettings sets how people are waited for.
type ApprovalSettings struct {
	// Timeout is how long a request stays open before it counts as denied. Unset means 24h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
	// ServiceAccounts may decide, given the right verb, written as system:serviceaccount:NAMESPACE:NAME.
	// Unset means only people.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=340
	// +kubebuilder:validation:items:Pattern=`^system:serviceaccount:[^:]+:[^:]+$`
	// +listType=set
	// +optional
	ServiceAccounts []string `json:"serviceAccounts,omitempty"`
}

// ContextSettings tunes what the model is shown.
// +kubebuilder:validation:XValidation:rule="self.?compactToPercent.orValue(30) < self.?compactAtPercent.orValue(60)",message="compactToPercent (30 if unset) must be below compactAtPercent (60 if unset)"
type ContextSettings struct {
	// CompactAtPercent is the share of the window at which old rounds are summarised. Unset means 60.
	// +kubebuilder:validation:Minimum=10
	// +kubebuilder:validation:Maximum=90
	// +optional
	CompactAtPercent int32 `json:"compactAtPercent,omitempty"`
	// CompactToPercent is the share of the window that compaction aims to leave in use. Unset means 30.
	// +kubebuilder:validation:Minimum=5
	// +optional
	CompactToPercent int32 `json:"compactToPercent,omitempty"`
	// MaxOutputTokens is how much of one step's output the model sees. Unset means a tenth of the window, up to 4000.
	// +kubebuilder:validation:Minimum=50
	// +optional
	MaxOutputTokens int32 `json:"maxOutputTokens,omitempty"`
	// PlannerPrompt replaces the built-in guidance on how to work. The reply format and the tools are still described.
	// +kubebuilder:validation:MaxLength=32768
	// +optional
	PlannerPrompt string `json:"plannerPrompt,omitempty"`
}

// AgentStatus says whether an Agent can be used, and what it has spent.
type AgentStatus struct {
	Health `json:",inline"`
	// Today is what the Agent's tasks used on the latest day that they used anything.
	// +optional
	Today DailyUsage `json:"today,omitzero"`
	// Teams splits today's tokens of a shared Agent by the namespace that asked.
	// +kubebuilder:validation:MaxItems=5000
	// +listType=atomic
	// +optional
	Teams []TeamUsage `json:"teams,omitempty"`
	// Subscriptions say since when each notification applies.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Subscriptions []Subscription `json:"subscriptions,omitempty"`
}

// DailyUsage counts one day's tokens.
type DailyUsage struct {
	// Date is the UTC day, as YYYY-MM-DD.
	Date string `json:"date"`
	// Tokens counts input and output.
	Tokens int64 `json:"tokens"`
}

// Agent is the boundary for tasks: a model, instructions, allowed Tools and budgets.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=reins
// +kubebuilder:printcolumn:name="Model",type=string,JSONPath=".spec.model.name"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="Tokens",type=integer,JSONPath=".status.today.tokens",priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].message"
type Agent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the Agent.
	// +kubebuilder:default={}
	// +optional
	Spec AgentSpec `json:"spec"`
	// Status says whether it can be used.
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status AgentStatus `json:"status,omitzero"`
}

// AgentList is a list of Agents.
// +kubebuilder:object:root=true
type AgentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Agent `json:"items"`
}

func init() { kinds = append(kinds, &Agent{}, &AgentList{}) }
