package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AgentTaskSpec is one request.
// +kubebuilder:validation:XValidation:rule="(has(self.input) && size(self.input) > 0) || (has(self.plan) && size(self.plan) > 0)",message="a task needs an input or a plan"
type AgentTaskSpec struct {
	// Input is the request, in any language.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Input string `json:"input,omitempty"`
	// Agent names the Agent that bounds the task. If the namespace has none of that name, then default, and the name
	// in the namespace's label reins.dev/agent, both mean the shared Agent that the label names.
	// +kubebuilder:default=default
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Agent string `json:"agent,omitempty"`
	// Session makes the task run after, and remember, the Agent's earlier tasks that gave the same name.
	// Unset means no memory.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Session string `json:"session,omitempty"`
	// About names a task of this namespace that the input asks about. This task sees that one's findings and open
	// requests, and is read-only.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	About string `json:"about,omitempty"`
	// Plan is a pinned first round. If it reaches a Stop, no model plans anything. Unset leaves it all to the model.
	// +kubebuilder:validation:MaxItems=500
	// +kubebuilder:validation:items:XValidation:rule="(self.type == 'ToolCall') == has(self.tool)",message="a ToolCall needs a tool, and no other step takes one"
	// +kubebuilder:validation:items:XValidation:rule="(self.type == 'Condition') == has(self.when)",message="a Condition needs when, and no other step takes it: make the step depend on a Condition"
	// +kubebuilder:validation:items:XValidation:rule="(self.type == 'ModelCall') == has(self.prompt)",message="a ModelCall needs a prompt, and no other step takes one"
	// +kubebuilder:validation:items:XValidation:rule="self.type != 'Ask' || has(self.message)",message="an Ask needs a message"
	// +kubebuilder:validation:items:XValidation:rule="(self.type == 'Delegate') == has(self.agent) && (self.type != 'Delegate' || has(self.message))",message="a Delegate needs an agent and a message, and no other step takes an agent"
	// +listType=map
	// +listMapKey=id
	// +optional
	Plan []Step `json:"plan,omitempty"`
	// Cancel ends the task and its running steps. Once seen, setting it back has no effect.
	// +optional
	Cancel bool `json:"cancel,omitempty"`
	// PlanOnly stores the first plan and runs none of it.
	// +optional
	PlanOnly bool `json:"planOnly,omitempty"`
	// ReadOnly allows only Low risk Tools, to this task and to its children.
	// +optional
	ReadOnly bool `json:"readOnly,omitempty"`
	// Probe starts a pod for each kind that the Tools need, checks that their programs are there, and runs none of them.
	// +optional
	Probe bool `json:"probe,omitempty"`
	// Parent is the task that delegated to this one. Only the manager sets it.
	// +optional
	Parent *Parent `json:"parent,omitempty"`
	// Limits lower the Agent's limits. Higher values are ignored.
	// +optional
	Limits *Limits `json:"limits,omitempty"`
	// Priority orders queued tasks, highest first. Unset means 0.
	// +kubebuilder:validation:Minimum=-1000
	// +kubebuilder:validation:Maximum=1000
	// +optional
	Priority int32 `json:"priority,omitempty"`
	// Queue caps how many tasks of one group run at once, on top of the Agent's cap.
	// +optional
	Queue *Queue `json:"queue,omitempty"`
	// Workspace puts /workspace on a volume claim that lasts as long as the task.
	// Unset carries files between steps as Artifacts, up to 4 MiB.
	// +optional
	Workspace *Workspace `json:"workspace,omitempty"`
	// Alerts are what the task is about. Expressions see them as alerts, and the first as alert.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	// +optional
	Alerts []Alert `json:"alerts,omitempty"`
}

// Limits bound one task.
type Limits struct {
	// MaxRounds is the most plans that a task may have, not counting its triage. Unset means 15.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	// +optional
	MaxRounds int32 `json:"maxRounds,omitempty"`
	// MaxSteps is the most steps that a task may have, not counting Stops. Unset means 100.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	// +optional
	MaxSteps int32 `json:"maxSteps,omitempty"`
	// MaxTokens is the most input and output tokens that a task may use. Unset means 200000.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxTokens int64 `json:"maxTokens,omitempty"`
	// Timeout bounds a task's time, not counting time queued, suspended, or waiting for a person, a child task,
	// what a Tool awaits, an alert to clear or a model that is unavailable. Unset means 30m.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
	// StartTimeout bounds the wait for a missing Agent, Tool or Secret, and for a pod that is refused or cannot
	// pull its image. A pod that is only slow, or that has no node yet, gets five times as long. Unset means 90s.
	// +optional
	StartTimeout Duration `json:"startTimeout,omitempty"`
}

// Queue is a group of tasks in one namespace that share a cap.
type Queue struct {
	// Name of the group.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// MaxRunning is how many of the group's tasks may be running for this one to be among them.
	// +kubebuilder:validation:Minimum=1
	MaxRunning int32 `json:"maxRunning"`
}

// Workspace asks for a volume claim.
type Workspace struct {
	// Size of the claim, such as 1Gi.
	// +kubebuilder:validation:XValidation:rule="string(self).matches('^[+]?[0.]*[1-9]')",message="must be above zero, such as 1Gi"
	Size resource.Quantity `json:"size"`
	// StorageClassName is the claim's class. Unset means the cluster's default.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`
}

// AlertText is a label's or an annotation's value.
// +kubebuilder:validation:MaxLength=4096
type AlertText string

// Alert is one alert, with its secrets masked. Its text is only ever data.
type Alert struct {
	// Status is firing or resolved.
	// +kubebuilder:validation:MaxLength=16
	// +optional
	Status string `json:"status,omitempty"`
	// Labels identify the alert.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Labels map[string]AlertText `json:"labels,omitempty"`
	// Annotations describe it.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Annotations map[string]AlertText `json:"annotations,omitempty"`
	// StartsAt is when it began to fire, in RFC 3339.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	StartsAt string `json:"startsAt,omitempty"`
	// GeneratorURL points to its source.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	GeneratorURL string `json:"generatorURL,omitempty"`
	// Fingerprint is the sender's hash of its labels.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Activity says what the loop is doing.
type Activity string

// The activities.
const (
	ActivityIdle        Activity = "Idle"
	ActivityThinking    Activity = "Thinking"
	ActivityToolCalling Activity = "ToolCalling"
	ActivityObserving   Activity = "Observing"
	ActivityFinished    Activity = "Finished"
	ActivityFailed      Activity = "Failed"
)

// AgentTaskStatus is the whole record of a task.
type AgentTaskStatus struct {
	Health `json:",inline"`
	// Phase is Pending, Running, WaitingHuman, Succeeded, Failed or Cancelled.
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// Activity is Idle, Thinking, ToolCalling, Observing, Finished or Failed.
	// +optional
	Activity Activity `json:"activity,omitempty"`
	// Message says in one line what the task is doing, or how it ended.
	// +optional
	Message string `json:"message,omitempty"`
	// Progress is the number of steps done, out of those planned.
	// +optional
	Progress string `json:"progress,omitempty"`
	// Result is the answer. A failed task keeps here what it had learned.
	// +optional
	Result string `json:"result,omitempty"`
	// ResultArtifact holds the whole answer as text, when result is only an excerpt.
	// +optional
	ResultArtifact string `json:"resultArtifact,omitempty"`
	// Conclusion is CauseFound, NothingWrong or Inconclusive. Unset means that the answer is not a diagnosis.
	// +optional
	Conclusion Conclusion `json:"conclusion,omitempty"`
	// Evidence holds the answer's quotations that stand in the output of the step that they name.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Evidence []Evidence `json:"evidence,omitempty"`
	// End says why the task ends. Once it is set, no step starts.
	// +optional
	End *Cause `json:"end,omitempty"`
	// Agent is the Agent that the task runs under: one of its own namespace, or a shared one.
	// +optional
	Agent *AgentRef `json:"agent,omitempty"`
	// StartedBy is the user, Trigger or parent task that created the task. Unset means that its creator gave no name.
	// +optional
	StartedBy string `json:"startedBy,omitempty"`
	// CancelledBy is the user who cancelled the task. Unset means nobody, or someone who gave no name.
	// +optional
	CancelledBy string `json:"cancelledBy,omitempty"`
	// Outcome says whether and when the alerts behind the task cleared. Unset means that no Trigger follows them.
	// +optional
	Outcome *AlertOutcome `json:"outcome,omitempty"`
	// Feedback holds each person's latest verdict on the answer, oldest first.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Feedback []Feedback `json:"feedback,omitempty"`
	// SetupArtifacts each hold the Agent and the Tools as the task saw them, oldest first. They are kept where there is
	// an archive, and for a shared Agent.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	SetupArtifacts []string `json:"setupArtifacts,omitempty"`
	// Archive says how much the ended task holds in the cluster, and whether its record is in the archive.
	// +optional
	Archive *ArchiveStatus `json:"archive,omitempty"`
	// StartTime is when the task left the queue.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`
	// UpdateTime is when the record last changed.
	// +optional
	UpdateTime *metav1.MicroTime `json:"updateTime,omitempty"`
	// CompletionTime is when the task ended.
	// +optional
	CompletionTime *metav1.MicroTime `json:"completionTime,omitempty"`
	// PausedSince is set while the task's clock stands still.
	// +optional
	PausedSince *metav1.MicroTime `json:"pausedSince,omitempty"`
	// PausedMs is the time spent in earlier pauses.
	// +optional
	PausedMs int64 `json:"pausedMs,omitempty"`
	// Waiting says what the task as a whole waits for. Its steps have waits of their own.
	// +optional
	Waiting *Wait `json:"waiting,omitempty"`
	// ModelDownSince is when the task first found its model unavailable. It is cleared by the next reply.
	// +optional
	ModelDownSince *metav1.MicroTime `json:"modelDownSince,omitempty"`
	// Round counts the plans so far.
	// +optional
	Round int32 `json:"round,omitempty"`
	// Usage adds up the model calls.
	// +optional
	Usage Usage `json:"usage,omitzero"`
	// Steps are all the steps, in the order planned.
	// +kubebuilder:validation:MaxItems=1500
	// +listType=atomic
	// +optional
	Steps []StepStatus `json:"steps,omitempty"`
	// Calls are the latest 100 model calls. Every call also has an Artifact.
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	// +optional
	Calls []ModelCall `json:"calls,omitempty"`
	// Memory is what compaction made of the oldest rounds.
	// +optional
	Memory Compaction `json:"memory,omitzero"`
	// WithdrawnTools failed three times running, and are no longer offered.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	WithdrawnTools []string `json:"withdrawnTools,omitempty"`
	// RepeatedRound is the round after which the model was told that it repeats itself.
	// +optional
	RepeatedRound int32 `json:"repeatedRound,omitempty"`
	// Notifications records the delivery of the latest notifications.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Notifications []Delivery `json:"notifications,omitempty"`

	// MissingSince is no longer written. Where it is stored, it is read as waiting.
	// +optional
	MissingSince *metav1.MicroTime `json:"missingSince,omitempty"`
}

// Usage adds up model calls.
type Usage struct {
	// ModelCalls counts calls, from just before each is made.
	// +optional
	ModelCalls int32 `json:"modelCalls"`
	Tokens     `json:",inline"`
}

// Tokens is what one or more model calls used.
type Tokens struct {
	// InputTokens counts prompts, including cached parts.
	// +optional
	InputTokens int64 `json:"inputTokens"`
	// OutputTokens counts replies, including reasoning.
	// +optional
	OutputTokens int64 `json:"outputTokens"`
	// CachedTokens is the part of inputTokens that the provider read from its cache.
	// +optional
	CachedTokens int64 `json:"cachedTokens,omitempty"`
	// Cost is a decimal in the currency of the model's prices. Unset means that it has none.
	// +optional
	Cost string `json:"cost,omitempty"`
	// Estimated is true when the provider did not report some of this.
	// +optional
	Estimated bool `json:"estimated,omitempty"`
}

// Total is the input and output together.
func (t Tokens) Total() int64 { return t.InputTokens + t.OutputTokens }

// Purpose says why the model is called.
type Purpose string

// The purposes of a model call.
const (
	PurposePlan    Purpose = "Plan"
	PurposeStep    Purpose = "Step"
	PurposeCompact Purpose = "Compact"
	PurposeSummary Purpose = "Summary"
)

// ModelCall is one request to a model.
type ModelCall struct {
	// Number counts the task's calls from 1.
	Number int32 `json:"number"`
	// Purpose is Plan, Step (a ModelCall step), Compact or Summary.
	Purpose Purpose `json:"purpose"`
	// Step is the ModelCall step that made the call.
	// +optional
	Step string `json:"step,omitempty"`
	// Round is the number of plans that the task had when the call began.
	// +optional
	Round int32 `json:"round,omitempty"`
	// Model is the model's name.
	Model string `json:"model"`
	// Fallback is true when the call went to the fallback model.
	// +optional
	Fallback bool `json:"fallback,omitempty"`
	// Covers is how much of the history a Compact call summarises.
	// +optional
	Covers *Span `json:"covers,omitempty"`
	// StartTime is when the call was counted.
	StartTime metav1.MicroTime `json:"startTime"`
	// CompletionTime is when its reply or error was stored.
	// +optional
	CompletionTime *metav1.MicroTime `json:"completionTime,omitempty"`
	// RetryTime is the earliest time for the next try, after an error that may pass.
	// +optional
	RetryTime *metav1.MicroTime `json:"retryTime,omitempty"`
	Tokens    `json:",inline"`
	// Error says why the call gave nothing usable.
	// +optional
	Error *Cause `json:"error,omitempty"`
	// CutOff is true if the reply reached its cap.
	// +optional
	CutOff bool `json:"cutOff,omitempty"`
}

// Span is the start of a task's history, up to a point.
type Span struct {
	// Turn is the last of the session's earlier tasks that is included.
	// +optional
	Turn int32 `json:"turn,omitempty"`
	// Round is the last of this task's rounds that is included.
	// +optional
	Round int32 `json:"round,omitempty"`
}

// Compaction is the part of the model's context that no longer stands word for word.
type Compaction struct {
	// Summary stands for the history that covers spans.
	// +optional
	Summary string `json:"summary,omitempty"`
	// Covers is how much of the history the summary stands for.
	// +optional
	Covers Span `json:"covers,omitzero"`
	// Window is the context window that the server turned out to have, when that is less than the Agent says.
	// +optional
	Window int32 `json:"window,omitempty"`
}

// Delivery is the state of one notification.
type Delivery struct {
	// Name is the notification's name on the Agent.
	Name string `json:"name"`
	// Event identifies what is announced.
	Event string `json:"event"`
	// Attempts counts the tries.
	// +optional
	Attempts int32 `json:"attempts,omitempty"`
	// Time is when the last try ended.
	Time metav1.Time `json:"time"`
	// Delivered is true once the destination accepted it.
	// +optional
	Delivered bool `json:"delivered,omitempty"`
	// Error says why the last try failed.
	// +optional
	Error string `json:"error,omitempty"`
}

// AgentTask is one request to an Agent. Its status holds the plan, the steps and the answer.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=task;tasks,categories=reins
// +kubebuilder:selectablefield:JSONPath=".status.phase"
// +kubebuilder:selectablefield:JSONPath=".spec.session"
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="Activity",type=string,JSONPath=".status.activity"
// +kubebuilder:printcolumn:name="Steps",type=string,JSONPath=".status.progress"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Agent",type=string,JSONPath=".spec.agent",priority=1
// +kubebuilder:printcolumn:name="Calls",type=integer,JSONPath=".status.usage.modelCalls",priority=1
// +kubebuilder:printcolumn:name="Updated",type=date,JSONPath=".status.updateTime",priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.message"
type AgentTask struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the request. Only cancel may change.
	// +kubebuilder:validation:XValidation:rule="(has(self.input) ? self.input : '') == (has(oldSelf.input) ? oldSelf.input : '') && (has(self.agent) ? self.agent : '') == (has(oldSelf.agent) ? oldSelf.agent : '') && (has(self.session) ? self.session : '') == (has(oldSelf.session) ? oldSelf.session : '') && (has(self.planOnly) ? self.planOnly : false) == (has(oldSelf.planOnly) ? oldSelf.planOnly : false) && (has(self.priority) ? self.priority : 0) == (has(oldSelf.priority) ? oldSelf.priority : 0) && (has(self.limits) ? has(oldSelf.limits) && self.limits == oldSelf.limits : !has(oldSelf.limits)) && (has(self.queue) ? has(oldSelf.queue) && self.queue == oldSelf.queue : !has(oldSelf.queue)) && (has(self.workspace) ? has(oldSelf.workspace) && self.workspace == oldSelf.workspace : !has(oldSelf.workspace)) && (has(self.plan) && has(oldSelf.plan) ? self.plan == oldSelf.plan : (!has(self.plan) || size(self.plan) == 0) && (!has(oldSelf.plan) || size(oldSelf.plan) == 0)) && (has(self.alerts) && has(oldSelf.alerts) ? self.alerts == oldSelf.alerts : (!has(self.alerts) || size(self.alerts) == 0) && (!has(oldSelf.alerts) || size(oldSelf.alerts) == 0))",message="a task runs once, so only spec.cancel may change: to run something else, create a task with a new name"
	// +kubebuilder:validation:XValidation:rule="(has(self.about) ? self.about : '') == (has(oldSelf.about) ? oldSelf.about : '') && (has(self.readOnly) && self.readOnly) == (has(oldSelf.readOnly) && oldSelf.readOnly) && (has(self.probe) && self.probe) == (has(oldSelf.probe) && oldSelf.probe) && (has(self.parent) ? has(oldSelf.parent) && self.parent == oldSelf.parent : !has(oldSelf.parent))",message="a task runs once, so only spec.cancel may change: to run something else, create a task with a new name"
	Spec AgentTaskSpec `json:"spec"`
	// Status is the record of the task.
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status AgentTaskStatus `json:"status,omitzero"`
}

// Done reports whether the task has ended.
func (t *AgentTask) Done() bool { return t.Status.CompletionTime != nil }

// IsReadOnly reports whether the task itself is limited to Low risk Tools.
func (t *AgentTask) IsReadOnly() bool { return t.Spec.ReadOnly || t.Spec.About != "" }

// Step returns the step with the given id, or nil.
func (s *AgentTaskStatus) Step(id string) *StepStatus {
	for i := range s.Steps {
		if s.Steps[i].ID == id {
			return &s.Steps[i]
		}
	}
	return nil
}

// AgentTaskList is a list of AgentTasks.
// +kubebuilder:object:root=true
type AgentTaskList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AgentTask `json:"items"`
}

// ChildMeta is the metadata of an object that belongs to the task. None of the task's own labels or
// annotations is copied: a GitOps tool would take the child for one of its own.
func (t *AgentTask) ChildMeta(name string) metav1.ObjectMeta {
	controller := true
	return metav1.ObjectMeta{
		Namespace: t.Namespace, Name: name,
		Labels: map[string]string{LabelTaskUID: string(t.UID)},
		OwnerReferences: []metav1.OwnerReference{{
			APIVersion: GroupVersion.String(), Kind: "AgentTask", Name: t.Name, UID: t.UID, Controller: &controller,
		}},
	}
}

func init() { kinds = append(kinds, &AgentTask{}, &AgentTaskList{}) }
