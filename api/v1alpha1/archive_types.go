package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ArchiveStatus says where a task's record is kept outside the cluster.
type ArchiveStatus struct {
	// Time is when the record was last written to the archive.
	// +optional
	Time *metav1.Time `json:"time,omitempty"`
}
