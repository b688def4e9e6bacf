package engine

import (
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/artifact"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/runner/frame"
)

// Input is all that is known about a task at one moment. Any of it may be out of date: the Decision is
// only carried out if the task was not.
type Input struct {
	Task *reins.AgentTask
	// Agent is nil if it does not exist.
	Agent *reins.AgentSpec
	Tools registry.Set
	// Session is nil if the task names none.
	Session *reins.SessionSpec
	Now     time.Time
	Read    artifact.Reader

	// Unrecordable says why earlier Decisions could not be stored, once that has gone on too long.
	Unrecordable string

	// Queued says why a task that has not started may not start yet.
	Queued string
	// SpentToday is what all of the Agent's tasks have used.
	SpentToday int64
	// LockHolder names the other task that holds a lock, if any.
	LockHolder func(key string) string
	// MissingSecret says which of a model's Secrets cannot be read, if any. It is asked before each call.
	MissingSecret func(*reins.Model) string

	Pods     []Pod
	Capacity Capacity
	// Outcomes has an entry, by pod UID, for each release that is being followed. It is nil until that ends.
	Outcomes map[string]*Outcome
	// Exchanges has an entry, by number, for each model call that this process made. It is nil until that ends.
	Exchanges map[int32]*model.Exchange
	// Approvals are those for this task that have no verdict yet.
	Approvals []Approval
}

// PodState is how far a pod has come.
type PodState int

// The states of a pod.
const (
	// PodStarting includes a Job that has no pod yet.
	PodStarting PodState = iota
	PodReady
	PodEnded
	// PodStopping is a pod that is being deleted, and may still be running.
	PodStopping
)

// Pod is one of the task's Jobs, with its pod if it has one.
type Pod struct {
	Job, Template string
	Created       time.Time
	Name, UID     string
	State         PodState
	// Problem is why the pod does not start, or why it ended before it was used.
	Problem *reins.Cause
	// Crowded is true when the Problem is a lack of room, which other pods may yet free.
	Crowded bool
	// Held is true for a Job that is yet to be created, which it will be as soon as a quota has room.
	Held bool
}

// Capacity is how busy the cluster is with the pods of other tasks.
type Capacity struct {
	// Starting counts their Jobs that are not ready yet.
	Starting int
	// Shared is true when any of them is at work.
	Shared bool
	// Window is how many Jobs can be starting at once, as far as is known, before that slows them down.
	Window int
	// Crowded is true when a step in this namespace has lately been short of room.
	Crowded bool
	// LastRelease is when a step in this namespace last got a pod.
	LastRelease time.Time
}

// Outcome is how a release ended. If it has no Result and NeverRan is false, nobody knows.
type Outcome struct {
	Result   *frame.Result
	NeverRan bool
	// Lost says what became of a pod that gave no result.
	Lost reins.Cause
}

// Approval is a person's decision.
type Approval struct {
	*reins.Approval
	// Refusal says why it cannot be taken to come from the person that it names.
	Refusal string
}

// Decision is a task's next status, and what to do about it.
type Decision struct {
	// These come first, in any order.
	Artifacts []artifact.Content
	Session   *reins.SessionSpec
	// Locks are all the keys that the task holds from now on. If another task has one, the Decision is void.
	Locks []string

	// Status is stored next, provided that the task has not changed since it was read.
	Status reins.AgentTaskStatus
	// Changed is false if Status is what the task already has.
	Changed bool

	// These come only after that.
	Runs       []Run
	Calls      []Call
	CreateJobs []*registry.Tool
	DeleteJobs []string
	// FinishedJobs are to be deleted too, in no hurry: their results are stored, and their pods end by themselves.
	FinishedJobs []string
	Verdicts     []Verdict
	// Spares counts the Jobs that no step is waiting for, and Unused those of DeleteJobs that never had a step.
	Spares, Unused int
	// Crowded is true when a step of this task is short of room.
	Crowded bool
	// WakeAt is when to decide again if nothing happens. Zero means never.
	WakeAt time.Time
}

// Deletes reports whether the Decision is done with a Job.
func (d *Decision) Deletes(job string) bool {
	return slices.Contains(d.DeleteJobs, job) || slices.Contains(d.FinishedJobs, job)
}

// Run sends an invocation to a pod, and follows the pod's log until it has an Outcome.
type Run struct {
	Release    reins.Release
	Invocation frame.Invocation
}

// Call makes a model call.
type Call struct {
	Number  int32
	Model   *reins.Model
	Request model.Request
}

// Verdict says whether an Approval was honoured.
type Verdict struct {
	Approval *reins.Approval
	Honoured bool
	Message  string
}
