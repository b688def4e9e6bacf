package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

const (
	// FinalizerArchive holds a deleted task until its record is in the archive.
	FinalizerArchive = "reins.dev/archive"
	// ReasonDeleted ends a task that was deleted before it had ended.
	ReasonDeleted = "Deleted"
)

// ArchiveStatus says how much an ended task holds in the cluster, and whether its record is in the archive.
type ArchiveStatus struct {
	// Time is when the record was last written to the archive. Unset means never.
	// +optional
	Time *metav1.Time `json:"time,omitempty"`
	// Bucket is the address of the archive that has the record.
	// +optional
	Bucket string `json:"bucket,omitempty"`
	// Revision is a hash of the outcome and the feedback that the archive has. They can change after a task ends.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Error says why the record cannot be written. The manager keeps trying.
	// +optional
	Error string `json:"error,omitempty"`
	// Missing counts the Artifacts that were deleted before they could be archived.
	// +optional
	Missing int32 `json:"missing,omitempty"`
	// Bytes is about how much the task and its Artifacts take in etcd. Unset means that it has yet to be measured.
	// +optional
	Bytes int64 `json:"bytes,omitempty"`
	// TrimmedTime is when the task's output, model calls and read-only steps were removed from the cluster.
	// +optional
	TrimmedTime *metav1.Time `json:"trimmedTime,omitempty"`
}

// Archived returns status.archive, which is empty if it is unset.
func (t *AgentTask) Archived() ArchiveStatus {
	if t.Status.Archive == nil {
		return ArchiveStatus{}
	}
	return *t.Status.Archive
}

// Trimmed reports whether this copy of the task lacks its output, model calls and read-only steps.
func (t *AgentTask) Trimmed() bool { return t.Archived().TrimmedTime != nil }

// OnlyArchived reports whether this is the archive's copy of a task, and stands for no object in the cluster.
func (t *AgentTask) OnlyArchived() bool { return t.ResourceVersion == "" && t.Archived().Time != nil }
