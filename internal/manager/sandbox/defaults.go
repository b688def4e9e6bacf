package sandbox

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// Defaults are what an install sets for the pods of all steps. What a Tool sets goes on top.
type Defaults struct {
	Labels            map[string]string             `json:"labels"`
	Annotations       map[string]string             `json:"annotations"`
	NodeSelector      map[string]string             `json:"nodeSelector"`
	Tolerations       []corev1.Toleration           `json:"tolerations"`
	Affinity          *corev1.Affinity              `json:"affinity"`
	PriorityClassName string                        `json:"priorityClassName"`
	RuntimeClassName  *string                       `json:"runtimeClassName"`
	ImagePullSecrets  []corev1.LocalObjectReference `json:"imagePullSecrets"`
	Resources         corev1.ResourceRequirements   `json:"resources"`
}

// Set reads the Defaults from a flag. An unknown field is an error.
func (d *Defaults) Set(encoded string) error { return yaml.UnmarshalStrict([]byte(encoded), d) }
