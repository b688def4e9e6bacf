package engine

import (
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/record/artifact"
)

// Input is all that is known about a task at one moment.
type Input struct {
	draft.Facts
	Steps  steps.Facts
	Models calls.Facts
	// NoAgent says why the task has no Agent, if there is more to say than that it does not exist.
	NoAgent string
	// Void says why the task must end at once: its namespace has left its shared Agent, or its parent has ended.
	Void *reins.Cause
	// KeepSetup asks for the Agent and the Tools to be kept in an Artifact. Those of a shared Agent always are.
	KeepSetup bool
	// Queued says why a task that has not started may not start yet.
	Queued string
	// Unrecordable says why earlier Decisions could not be stored, once that has gone on too long.
	Unrecordable string
}

// Decision is a task's next status, and what to do about it.
type Decision struct {
	// NeedsPast voids the Decision, which is to be made again with the Past.
	NeedsPast bool

	// These come first, in any order.
	Artifacts []artifact.Content
	Session   *reins.SessionSpec
	Memory    *reins.MemorySpec
	// Locks are all the keys that the task holds from now on. If another task has taken one, the Decision is void.
	Locks []string

	// Status is stored next, provided that the task has not changed since it was read.
	Status reins.AgentTaskStatus
	// Changed is false if Status is what the task already has.
	Changed bool

	// These come only after that.
	Runs     []steps.Run
	Calls    []calls.Request
	Children []*reins.AgentTask
	// Spent counts the tokens to add to the day of the task's Agent.
	Spent    int64
	Demand   supply.Demand
	Receipts []steps.Receipt
	Contacts []calls.Contact
	// AwaitedLocks are the locks of other tasks whose release must wake this one.
	AwaitedLocks []string
	// WakeAt is when to decide again if nothing happens. Zero means never.
	WakeAt time.Time
}

// Current returns the copy of a task that may be decided on, or nil if only the API server can tell. known is the
// latest copy that this leader has written or read there. Only the leader writes status, so no other is newer.
// Without one, the cache may lag behind what the last leader did, and a Decision that changes nothing would be
// carried out with no write to check it. Only a task that has ended, or that is sure to be written, is safe then.
func Current(cached, known *reins.AgentTask) *reins.AgentTask {
	switch {
	case known == nil && (cached.Done() || cached.Status.Phase == ""):
		return cached
	case known == nil || known.UID != cached.UID:
		return nil
	}
	if order, err := resourceversion.CompareResourceVersion(known.ResourceVersion, cached.ResourceVersion); err == nil && order > 0 {
		return known
	}
	return cached
}
