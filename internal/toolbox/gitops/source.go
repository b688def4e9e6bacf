package gitops

import "encoding/json"

// ID names an object. Namespace is empty if the object has none, or does not say.
type ID struct{ Group, Kind, Namespace, Name string }

func (id ID) String() string { return id.Kind + " " + id.Name }

// Source is a folder in Git, and how it is rendered. The JSON names are those of an Argo CD Application's source.
type Source struct {
	Repository string `json:"repoURL"`
	// Branch is empty or HEAD for the default branch. Argo CD also takes a tag or a commit here.
	Branch    string    `json:"targetRevision"`
	Path      string    `json:"path"`
	Directory Directory `json:"directory"`
	Kustomize Kustomize `json:"kustomize"`
	Helm      Helm      `json:"helm"`

	// Namespace is where the objects go that name none.
	Namespace string `json:"-"`
	// Application is the name of the Argo CD Application, if that is the owner.
	Application string `json:"-"`
	// Flux is true if a folder is read by Flux's rules, and Substitutes if Flux then fills in ${variables}.
	Flux, Substitutes bool `json:"-"`
	// Release is the HelmRelease, among the objects that the folder renders, whose chart makes the workload.
	Release *Release `json:"-"`
}

// Directory says which files of a plain folder are manifests.
type Directory struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
}

// Kustomize is what an owner adds to the kustomization.
type Kustomize struct {
	NamePrefix        string            `json:"namePrefix"`
	NameSuffix        string            `json:"nameSuffix"`
	Namespace         string            `json:"namespace"`
	CommonLabels      map[string]string `json:"commonLabels"`
	CommonAnnotations map[string]string `json:"commonAnnotations"`
	// Images are written as for kustomize edit set image: [OLD=]NAME[:TAG][@DIGEST].
	Images   []string `json:"images"`
	Replicas []struct {
		Name  string      `json:"name"`
		Count json.Number `json:"count"`
	} `json:"replicas"`
	// Patches is a kustomization's list of that name.
	Patches    json.RawMessage `json:"patches"`
	Components []string        `json:"components"`
}

// Helm is how an owner renders a chart. Parameters win over ValuesObject, which takes the place of Values, which win over ValueFiles.
type Helm struct {
	ReleaseName string `json:"releaseName"`
	// ValueFiles are relative to the chart, or to the repository if they begin with a slash.
	ValueFiles              []string       `json:"valueFiles"`
	IgnoreMissingValueFiles bool           `json:"ignoreMissingValueFiles"`
	Values                  string         `json:"values"`
	ValuesObject            map[string]any `json:"valuesObject"`
	Parameters              []Parameter    `json:"parameters"`
	FileParameters          []Parameter    `json:"fileParameters"`
}

// Parameter is one --set of Helm.
type Parameter struct {
	Name        string `json:"name"`
	Value       string `json:"value"`
	ForceString bool   `json:"forceString"`
}

// Release is a Flux HelmRelease.
type Release struct {
	ID
	// ChartHere is true if its chart is in the same repository and branch as the HelmRelease itself.
	ChartHere bool
}
