package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WaitKind is what a step or a task waits for.
type WaitKind string

// The kinds of wait.
const (
	// WaitPerson is a request that is open.
	WaitPerson WaitKind = "Person"
	// WaitLock is a target, or a workspace, that another step is using.
	WaitLock WaitKind = "Lock"
	// WaitPod is a pod that is starting, or that cannot start.
	WaitPod WaitKind = "Pod"
	// WaitRoom is a pod for which a quota or the nodes had no room.
	WaitRoom WaitKind = "Room"
	// WaitBackOff is the pause before another try.
	WaitBackOff WaitKind = "BackOff"
	// WaitModel is a model that is unavailable.
	WaitModel WaitKind = "Model"
	// WaitObject is an Agent, Tool or Secret that is missing.
	WaitObject WaitKind = "Object"
	// WaitTurn is a cap on how many tasks or steps run at once.
	WaitTurn WaitKind = "Turn"
	// WaitChild is the task that a Delegate step started.
	WaitChild WaitKind = "Child"
	// WaitOutside is what a Tool awaits after its command, such as the merge of a pull request.
	WaitOutside WaitKind = "Outside"
	// WaitAlert is an alert that should clear, now that a change has been made.
	WaitAlert WaitKind = "Alert"
	// WaitResume is an Agent that is suspended.
	WaitResume WaitKind = "Resume"
)

// Wait says what a step or a task waits for.
type Wait struct {
	// For is Person, Lock, Pod, Room, BackOff, Model, Object, Turn, Child, Outside, Alert or Resume.
	// +optional
	For   WaitKind `json:"for,omitempty"`
	Cause `json:",inline"`
	// Since is when the wait began.
	// +optional
	Since metav1.MicroTime `json:"since,omitzero"`
	// Until is when a back-off ends, the next check is due, or the wait for an alert is given up.
	// +optional
	Until *metav1.MicroTime `json:"until,omitempty"`
}

// Is reports whether there is a wait, and it is of one of the given kinds.
func (w *Wait) Is(kinds ...WaitKind) bool { return w != nil && slices.Contains(kinds, w.For) }

// Obstacle returns the cause of a wait that is worth a person's notice, or nil. The normal start of a pod, a step's
// turn and a request, which is shown in its own way, are no obstacles.
func (w *Wait) Obstacle() *Cause {
	if w == nil || w.Is(WaitPerson, WaitTurn) || w.Reason == ReasonPodStarting {
		return nil
	}
	return &w.Cause
}

// WaitsFor reports whether the task, or one of its steps, has a wait of one of the given kinds.
func (s *AgentTaskStatus) WaitsFor(kinds ...WaitKind) bool {
	for i := range s.Steps {
		if s.Steps[i].Waiting.Is(kinds...) {
			return true
		}
	}
	return s.Waiting.Is(kinds...)
}

// IsParked reports whether the task only waits for something that may take days, and so takes no place in a queue.
func (s *AgentTaskStatus) IsParked() bool { return s.PausedSince != nil && s.WaitsForOthers() }

// WaitsForOthers reports whether the task or a step waits for a person, a child task, an alert or what a Tool awaits.
func (s *AgentTaskStatus) WaitsForOthers() bool {
	return s.WaitsFor(WaitPerson, WaitChild, WaitAlert) || slices.ContainsFunc(s.Steps, func(step StepStatus) bool { return step.IsAwaiting() })
}

// IsAwaiting reports whether the step's command has succeeded, and its Tool's await has no result yet.
func (s *StepStatus) IsAwaiting() bool { return s.AwaitedSince != nil && !s.Done() }
