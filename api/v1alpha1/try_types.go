package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MaxTries is how many of a step's tries its status keeps.
const MaxTries = 10

// TryKind says what a try does.
type TryKind string

// The kinds of try.
const (
	// TryPreview runs only the Tool's preview, which changes nothing.
	TryPreview TryKind = "Preview"
	// TryRun runs the Tool's command.
	TryRun TryKind = "Run"
	// TryCheck runs the Tool's await command, which changes nothing.
	TryCheck TryKind = "Check"
	// TryModelCall asks the model.
	TryModelCall TryKind = "ModelCall"
)

// TryOutcome says how a try stands.
type TryOutcome string

// The outcomes of a try.
const (
	TryRunning   TryOutcome = "Running"
	TrySucceeded TryOutcome = "Succeeded"
	TryFailed    TryOutcome = "Failed"
	// TryNotRun means that the command is known not to have started.
	TryNotRun TryOutcome = "NotRun"
	// TryLost means that no result came, so the command may have done all, some or none of its work.
	TryLost TryOutcome = "Lost"
)

// Try is one time that a step was handed to a pod or to the model.
type Try struct {
	// Kind is Preview, Run, Check or ModelCall.
	Kind TryKind `json:"kind"`
	// Job is the Job that the try ran in.
	// +optional
	Job string `json:"job,omitempty"`
	// Pod is that Job's pod.
	// +optional
	Pod string `json:"pod,omitempty"`
	// StartTime is when the try began.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`
	// CompletionTime is when its outcome was stored.
	// +optional
	CompletionTime *metav1.MicroTime `json:"completionTime,omitempty"`
	// Outcome is Running, Succeeded, Failed, NotRun or Lost.
	Outcome TryOutcome `json:"outcome"`
	// Cause says why the try did not succeed.
	// +optional
	Cause *Cause `json:"cause,omitempty"`
}

// Release binds a running try to the only pod that may run it.
type Release struct {
	// Pod is the pod's name.
	Pod string `json:"pod"`
	// PodUID is the pod's UID.
	PodUID string `json:"podUID"`
	// Time is when the release was stored.
	Time metav1.MicroTime `json:"time"`
	// Deadline is when the manager stops waiting for a result.
	Deadline metav1.MicroTime `json:"deadline"`
	// Preview is true when the pod only runs the Tool's preview, or its await command.
	// +optional
	Preview bool `json:"preview,omitempty"`
	// Action is a hash of the Tool and its input. Nothing else is ever sent to the pod.
	Action string `json:"action"`
	// Key encrypts the result in the pod's log. It is deleted once that result is stored.
	// +optional
	Key string `json:"key,omitempty"`
	// Idempotent is true when the Tool allowed retries at the time of the release.
	// +optional
	Idempotent bool `json:"idempotent,omitempty"`
	// Awaits is true when the Tool had an await command at the time of the release.
	// +optional
	Awaits bool `json:"awaits,omitempty"`
	// ExitCodes are the Tool's at the time of the release.
	// +optional
	ExitCodes ExitCodes `json:"exitCodes,omitzero"`
}

// RunningTry returns the step's try that has not ended, or nil.
func (s *StepStatus) RunningTry() *Try {
	if last := len(s.Tries) - 1; last >= 0 && s.Tries[last].Outcome == TryRunning {
		return &s.Tries[last]
	}
	return nil
}

// RunsCommand reports whether a pod may be running the step's command now.
func (s *StepStatus) RunsCommand() bool {
	try := s.RunningTry()
	return try != nil && try.Kind == TryRun
}
