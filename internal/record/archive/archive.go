// Package archive decides what is kept of a task once it has ended: in the cluster, in a bucket, and in the bucket's
// index. It has no client. The package bucket stores what it decides, and serves it.
package archive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// APIPath is where the API server offers the archive. RBAC does not look at an API's version, so it treats a request
// under this path exactly as it treats one for the same task or Artifact in the cluster.
const APIPath = "/apis/reins.dev/archive"

// ErrNotFound means that the archive answered, and does not have what was asked for.
var ErrNotFound = errors.New("the archive does not have it")

// Revision identifies the parts of a task that can change after its end. A restore from a backup changes its UID.
func Revision(task *reins.AgentTask) string {
	return text.Hash(task.UID, task.Status.Outcome, task.Status.Feedback)[:16]
}

// IsBehind reports whether a task has ended, and the given bucket does not have it as it now is.
func IsBehind(task *reins.AgentTask, bucket string) bool {
	kept := task.Archived()
	return task.Done() && (kept.Bucket != bucket || kept.Revision != Revision(task))
}

// Urgency orders the work on tasks, highest first. Those that are at work, or that need little more, do not wait behind
// thousands that the archive has never had, as when it is turned on. Among those, someone may be waiting for a deletion.
func Urgency(task *reins.AgentTask, bucket string, now time.Time) int {
	switch {
	case !task.Done() || now.Sub(task.Status.CompletionTime.Time) < time.Minute || task.Archived().Bucket == bucket:
		return 2
	case task.DeletionTimestamp != nil:
		return 1
	}
	return 0
}

// Note says what a reader must know about this copy of a task, if anything.
func Note(task *reins.AgentTask) string {
	var note string
	kept := task.Archived()
	if task.OnlyArchived() {
		note = "This is the archive's copy. The task is no longer in the cluster. "
	}
	switch {
	case task.Trimmed() && kept.Error != "" && kept.Time != nil:
		note += "Its output and read-only steps are no longer in the cluster, and the archive fails: " + kept.Error
	case task.Trimmed():
		note += fmt.Sprintf("Its output and read-only steps were removed on %s to save room, and no archive has them.",
			kept.TrimmedTime.UTC().Format(time.DateOnly))
	case kept.Error != "":
		note += "The archive is not up to date with this task: " + kept.Error
	case kept.Missing > 0:
		note += fmt.Sprintf("%d of its Artifacts were deleted before they could be archived.", kept.Missing)
	}
	return text.Line(note, 400)
}

// RequireWhole refuses a trimmed task, for a use that would be wrong with only some of its steps.
func RequireWhole(task *reins.AgentTask) error {
	if task.Trimmed() {
		return fmt.Errorf("task %s is not whole. %s", task.Name, Note(task))
	}
	return nil
}

// SurroundingsName is the name under which the archive keeps a task's Surroundings, among its Artifacts.
const SurroundingsName = "surroundings"

// Surroundings are the other objects that belong in a task's record.
type Surroundings struct {
	// Session is what the task's session still remembered of the tasks before it.
	Session *reins.SessionSpec `json:"session,omitempty"`
	// Approvals include those that were ignored.
	Approvals []reins.Approval `json:"approvals,omitempty"`
}

// SurroundingsOf picks a task's own from the objects of its namespace.
func SurroundingsOf(task *reins.AgentTask, approvals []reins.Approval, sessions []reins.Session) (s Surroundings) {
	for _, approval := range approvals {
		// An older one was for an earlier task of the same name.
		if approval.Spec.Task == task.Name && !approval.CreationTimestamp.Before(&task.CreationTimestamp) {
			approval.ManagedFields = nil
			s.Approvals = append(s.Approvals, approval)
		}
	}
	slices.SortFunc(s.Approvals, func(a, b reins.Approval) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	for _, session := range sessions {
		memory := session.Spec
		if own := slices.IndexFunc(memory.Turns, func(turn reins.Turn) bool { return turn.TaskUID == string(task.UID) }); own >= 0 {
			memory.Turns, s.Session = memory.Turns[:own], &memory
		}
	}
	return s
}
