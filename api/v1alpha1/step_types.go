package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// StepType says what a step does.
// +kubebuilder:validation:Enum=ToolCall;ModelCall;Condition;Ask;Delegate;Stop
type StepType string

// The types of step.
const (
	StepToolCall  StepType = "ToolCall"
	StepModelCall StepType = "ModelCall"
	StepCondition StepType = "Condition"
	StepAsk       StepType = "Ask"
	StepDelegate  StepType = "Delegate"
	StepStop      StepType = "Stop"
)

// Outcome is how a Stop ends its task.
// +kubebuilder:validation:Enum=Succeeded;Failed
type Outcome string

// The outcomes of a Stop.
const (
	OutcomeSucceeded Outcome = "Succeeded"
	OutcomeFailed    Outcome = "Failed"
)

// Conclusion is what an investigation came to.
// +kubebuilder:validation:Enum=CauseFound;NothingWrong;Inconclusive
type Conclusion string

// The conclusions.
const (
	ConclusionCauseFound   Conclusion = "CauseFound"
	ConclusionNothingWrong Conclusion = "NothingWrong"
	ConclusionInconclusive Conclusion = "Inconclusive"
)

// The bounds on evidence.
const (
	MaxEvidence   = 8
	MaxQuoteBytes = 1000
)

// Evidence is a quotation from a step's output.
type Evidence struct {
	// Step is the id of the step.
	// +kubebuilder:validation:MaxLength=63
	Step string `json:"step"`
	// Quote is text from its stdout or stderr. It is not a template.
	// +kubebuilder:validation:MaxLength=1000
	Quote string `json:"quote"`
}

// The built-in tools, which the manager runs with no pod.
const (
	// ReadOutputTool pages and searches a task's stored output.
	ReadOutputTool = "read-output"
	// ReadTaskTool shows the task that a follow-up question is about.
	ReadTaskTool = "read-task"
	// SearchIncidentsTool searches a namespace's Memories.
	SearchIncidentsTool = "search-incidents"
	// AskAgentTool is how a model writes a Delegate step.
	AskAgentTool = "ask-agent"
)

// Step is one unit of a plan. Text in args, prompt and message may hold {{ expressions }}.
type Step struct {
	// ID names the step within its task.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][A-Za-z0-9_-]*$`
	ID string `json:"id"`
	// Type says what the step does.
	Type StepType `json:"type"`
	// Tool is the Tool that a ToolCall runs.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Tool string `json:"tool,omitempty"`
	// Args are a ToolCall's arguments. Unset means none.
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Args *runtime.RawExtension `json:"args,omitempty"`
	// Agent is the one of the Agent's delegates that a Delegate asks.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Agent string `json:"agent,omitempty"`
	// When is a Condition's CEL expression. If it is false, the steps that depend on it are skipped.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	When string `json:"when,omitempty"`
	// Prompt is what a ModelCall asks the model. The reply becomes the step's stdout.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Prompt string `json:"prompt,omitempty"`
	// Message is an Ask's or a Delegate's question, or a Stop's answer.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Message string `json:"message,omitempty"`
	// Outcome is how a Stop ends the task. Unset means Succeeded.
	// +optional
	Outcome Outcome `json:"outcome,omitempty"`
	// Conclusion is what a Stop says of an investigation. Unset means that the task was none.
	// +optional
	Conclusion Conclusion `json:"conclusion,omitempty"`
	// Evidence is what a Stop's answer, or a ToolCall's request for approval, claims to rest on. Only the quotations
	// that stand in their step's output are shown to people.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Evidence []Evidence `json:"evidence,omitempty"`
	// Reason says why the step is needed. Approvers see it.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Reason string `json:"reason,omitempty"`
	// DependsOn lists the steps that must succeed first. A step that an expression refers to need not be listed.
	// +kubebuilder:validation:MaxItems=500
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=atomic
	// +optional
	DependsOn []string `json:"dependsOn,omitempty"`
}

// Phase summarises a task or a step for display.
type Phase string

// The phases. Only tasks are Cancelled, and only steps are Skipped.
const (
	PhasePending      Phase = "Pending"
	PhaseRunning      Phase = "Running"
	PhaseWaitingHuman Phase = "WaitingHuman"
	PhaseSucceeded    Phase = "Succeeded"
	PhaseFailed       Phase = "Failed"
	PhaseCancelled    Phase = "Cancelled"
	PhaseSkipped      Phase = "Skipped"
)

// StepStatus is a step as planned, and what became of it. In it, dependsOn also lists the steps
// that its expressions refer to.
type StepStatus struct {
	Step `json:",inline"`
	// PlanArtifact holds the whole step as JSON, when its args or texts were too large to keep here.
	// +optional
	PlanArtifact string `json:"planArtifact,omitempty"`
	// Round is the plan that the step came in, counted from 1.
	Round int32 `json:"round"`
	// Phase is Pending, Running, WaitingHuman, Succeeded, Failed or Skipped.
	Phase Phase `json:"phase"`
	// Tries are the latest 10 times that the step was handed to a pod or to the model, oldest first.
	// +kubebuilder:validation:MaxItems=10
	// +listType=atomic
	// +optional
	Tries []Try `json:"tries,omitempty"`
	// Attempts counts the tries that ran the step's command, or may have.
	// +optional
	Attempts int32 `json:"attempts,omitempty"`
	// Job is the Job of the latest try.
	// +optional
	Job string `json:"job,omitempty"`
	// Release is present while a try is in a pod. It is stored before the pod is told anything.
	// +optional
	Release *Release `json:"release,omitempty"`
	// Waiting says what the step waits for, when that is not another step.
	// +optional
	Waiting *Wait `json:"waiting,omitempty"`
	// Risk is that of the step's Tool when its command was last released.
	// +optional
	Risk Risk `json:"risk,omitempty"`
	// ResolvedArgs has what each argument with an expression came to, when the command was last released. It has up to 16
	// arguments, and the first 200 bytes of each.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	ResolvedArgs map[string]string `json:"resolvedArgs,omitempty"`
	// TargetNamespace is the namespace that the step changes, when that is not the task's. "*" means any namespace.
	// +optional
	TargetNamespace string `json:"targetNamespace,omitempty"`
	// AwaitedSince is when the step's command succeeded, if its Tool then awaits something outside.
	// +optional
	AwaitedSince *metav1.MicroTime `json:"awaitedSince,omitempty"`
	// Child is the task that a Delegate started.
	// +optional
	Child *Child `json:"child,omitempty"`
	// Lock is the key of the target that the step holds or waits for.
	// +optional
	Lock string `json:"lock,omitempty"`
	// StartTime is when the first attempt was released.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`
	// CompletionTime is when the step succeeded, failed or was skipped.
	// +optional
	CompletionTime *metav1.MicroTime `json:"completionTime,omitempty"`
	// StartedAhead is true when the step's Job was created before the step was ready.
	// +optional
	StartedAhead bool `json:"startedAhead,omitempty"`
	// Digest identifies exactly what a person is asked to decide. An Approval must quote it.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Request is what a person is, or was last, asked to decide.
	// +optional
	Request *Request `json:"request,omitempty"`
	// Decisions records who decided what, and when.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Decisions []DecisionRecord `json:"decisions,omitempty"`
	// Result is the output of the latest try.
	// +optional
	Result *Result `json:"result,omitempty"`
	// Error says why the step failed.
	// +optional
	Error *Cause `json:"error,omitempty"`
	// Skipped says why the step never ran.
	// +optional
	Skipped string `json:"skipped,omitempty"`

	// Misses is no longer written. Where it is stored, it is read as tries.
	// +optional
	Misses int32 `json:"misses,omitempty"`
	// ReadyTime is no longer written. Where it is stored, it is read as waiting.
	// +optional
	ReadyTime *metav1.MicroTime `json:"readyTime,omitempty"`
}

// Done reports whether the step succeeded, failed or was skipped.
func (s *StepStatus) Done() bool { return s.CompletionTime != nil }

// Succeeded reports whether the step ran and did not fail.
func (s *StepStatus) Succeeded() bool { return s.Done() && s.Error == nil && s.Skipped == "" }

// NeedsPerson reports whether the step waits for a decision.
func (s *StepStatus) NeedsPerson() bool { return s.Waiting.Is(WaitPerson) }

// OpenRequest returns the request that an Approval can decide now, or nil. One that has been granted stays open
// until the step is released, so that it can still be denied.
func (s *StepStatus) OpenRequest() *Request {
	if s.Done() || s.Digest == "" || s.RunningTry() != nil {
		return nil
	}
	return s.Request
}

// Cause is a machine-readable reason with its explanation.
type Cause struct {
	// Reason is one word in CamelCase.
	Reason string `json:"reason"`
	// Message explains it.
	// +optional
	Message string `json:"message,omitempty"`
}

// Result is what a step put out.
type Result struct {
	// ExitCode is the command's exit code; 128 plus the signal if one ended it.
	ExitCode int32 `json:"exitCode"`
	// Stdout is the standard output: for a Condition "true" or "false", for a ModelCall the reply, for an Ask
	// or a Delegate the answer.
	// +optional
	Stdout string `json:"stdout"`
	// Stderr is the standard error.
	// +optional
	Stderr string `json:"stderr"`
	// DurationMs is how long the command ran.
	// +optional
	DurationMs int64 `json:"durationMs"`
	// Truncated is true when stdout passed the cap, so that its middle is lost.
	// +optional
	Truncated bool `json:"truncated"`
	// StderrTruncated says the same of stderr.
	// +optional
	StderrTruncated bool `json:"stderrTruncated,omitempty"`
	// Artifact holds the whole result as JSON, when stdout and stderr here are only excerpts.
	// +optional
	Artifact string `json:"artifact,omitempty"`
	// FilesArtifact holds the files that the step changed in the workspace.
	// +optional
	FilesArtifact string `json:"filesArtifact,omitempty"`
	// FilesBytes is the size of filesArtifact.
	// +optional
	FilesBytes int64 `json:"filesBytes,omitempty"`
	// Verified is true when the Tool's verify command passed.
	// +optional
	Verified bool `json:"verified,omitempty"`
}

// RequestKind says what a person is asked for.
type RequestKind string

// The kinds of request.
const (
	RequestApproval       RequestKind = "Approval"
	RequestQuestion       RequestKind = "Question"
	RequestUnknownOutcome RequestKind = "UnknownOutcome"
)

// Decisions returns those that a request of this kind takes.
func (k RequestKind) Decisions() []Decision {
	return map[RequestKind][]Decision{
		RequestApproval:       {DecisionApprove, DecisionDeny},
		RequestQuestion:       {DecisionAnswer, DecisionDeny},
		RequestUnknownOutcome: {DecisionRetry, DecisionMarkDone, DecisionMarkFailed},
	}[k]
}

// Request is what a step asks of a person.
type Request struct {
	// Kind is Approval, Question or UnknownOutcome.
	Kind RequestKind `json:"kind"`
	// Serial counts the step's requests, so that no digest is ever valid a second time.
	Serial int32 `json:"serial"`
	// Time is when the request was made.
	Time metav1.MicroTime `json:"time"`
	// Expires is when silence becomes a denial.
	Expires metav1.MicroTime `json:"expires"`
	// Message is the question, or says why a person is needed.
	// +optional
	Message string `json:"message,omitempty"`
	// Evidence holds the step's quotations that stand in the output that they name.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Evidence []Evidence `json:"evidence,omitempty"`
	// Command is the command that will run, one argument to an element.
	// +listType=atomic
	// +optional
	Command []string `json:"command,omitempty"`
	// Args are the arguments after substitution and defaults, as JSON.
	// +optional
	Args string `json:"args,omitempty"`
	// Files lists the workspace files that the step is handed.
	// +listType=atomic
	// +optional
	Files []string `json:"files,omitempty"`
	// Image is the image that the command runs in. Unset means the toolbox.
	// +optional
	Image string `json:"image,omitempty"`
	// ServiceAccountName is the identity that the command runs as. Unset means none.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Risk is the Tool's risk.
	// +optional
	Risk Risk `json:"risk,omitempty"`
	// Preview is the output of the Tool's preview command.
	// +optional
	Preview string `json:"preview,omitempty"`
	// PreviewDigest is the hash that the preview must have again just before the command runs.
	// +optional
	PreviewDigest string `json:"previewDigest,omitempty"`
	// Approvers is how many different people must approve.
	// +optional
	Approvers int32 `json:"approvers,omitempty"`
	// Granted is true once enough people have approved.
	// +optional
	Granted bool `json:"granted,omitempty"`
	// Artifact holds the whole request as JSON, when the texts here are only excerpts.
	// +optional
	Artifact string `json:"artifact,omitempty"`
}

// DecisionRecord is the task's own copy of an Approval that was honoured.
type DecisionRecord struct {
	// Approval is the name of the Approval.
	Approval string `json:"approval"`
	// Serial is the request that it decided.
	Serial int32 `json:"serial"`
	// Decision is what was decided.
	Decision Decision `json:"decision"`
	// By is the user who decided.
	By string `json:"by"`
	// Via is the account of the bridge that they decided through. Unset means that they used their own credentials.
	// +optional
	Via string `json:"via,omitempty"`
	// Time is when the Approval was created.
	Time metav1.Time `json:"time"`
	// Comment is the start of the user's comment.
	// +optional
	Comment string `json:"comment,omitempty"`
}

// Approvers returns the people who have approved the step's present request.
func (s *StepStatus) Approvers() (users []string) {
	for _, decision := range s.Decisions {
		if decision.Serial == s.Request.Serial && decision.Decision == DecisionApprove {
			users = append(users, decision.By)
		}
	}
	return users
}
