package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ArtifactSpec is one part of some stored content.
// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="an Artifact cannot be changed"
type ArtifactSpec struct {
	// Task names the task that owns it.
	// +kubebuilder:validation:MaxLength=253
	Task string `json:"task"`
	// Size is the length of the whole content, uncompressed.
	Size int64 `json:"size"`
	// Parts is the number of Artifacts that hold the content: this one, and those that series names.
	// It is 0 on those later ones.
	// +kubebuilder:validation:Maximum=64
	// +optional
	Parts int32 `json:"parts,omitempty"`
	// Series names the later parts NAME-SERIES-1, NAME-SERIES-2 and so on, which keeps them apart from those of
	// a write that was broken off. Unset means NAME-1, NAME-2.
	// +kubebuilder:validation:MaxLength=16
	// +optional
	Series string `json:"series,omitempty"`
	// Data is this part of the content, which is compressed with gzip as a whole, in base64.
	// ---
	// With the format byte, the API server would spend most of each write matching it against a pattern.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=1400000
	Data []byte `json:"data"`
}

// Artifact holds what is too large for a task's status: output, files and model exchanges.
// Only the manager writes it, and it goes when its task does.
// +kubebuilder:object:root=true
// +kubebuilder:selectablefield:JSONPath=".spec.task"
// +kubebuilder:printcolumn:name="Task",type=string,JSONPath=".spec.task"
// +kubebuilder:printcolumn:name="Size",type=integer,JSONPath=".spec.size"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
type Artifact struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the content.
	Spec ArtifactSpec `json:"spec"`
}

// ArtifactList is a list of Artifacts.
// +kubebuilder:object:root=true
type ArtifactList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Artifact `json:"items"`
}

func init() { kinds = append(kinds, &Artifact{}, &ArtifactList{}) }
