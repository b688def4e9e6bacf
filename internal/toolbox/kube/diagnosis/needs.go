package diagnosis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// RootCA is the ConfigMap that Kubernetes puts in every namespace, and mounts in every pod.
const RootCA = "kube-root-ca.crt"

// Need is another object that a pod uses, or one key of it.
type Need struct {
	Kind, Name, Key string
	// Optional is true if the pod starts without it, and Mounted if it is a volume.
	Optional, Mounted bool
}

// NeedsOf lists what a pod uses, in the order of its spec.
func NeedsOf(spec *corev1.PodSpec) []Need {
	var needs []Need
	mounted := false
	add := func(kind, name string, optional *bool, items ...corev1.KeyToPath) {
		if len(items) == 0 {
			items = []corev1.KeyToPath{{}}
		}
		for _, item := range items {
			if n := (Need{kind, name, item.Key, ptr.Deref(optional, false), mounted}); !slices.Contains(needs, n) {
				needs = append(needs, n)
			}
		}
	}
	if spec.ServiceAccountName != "" && spec.ServiceAccountName != "default" {
		add("ServiceAccount", spec.ServiceAccountName, nil)
	}
	for _, container := range containers(spec) {
		for _, source := range container.EnvFrom {
			if ref := source.ConfigMapRef; ref != nil {
				add("ConfigMap", ref.Name, ref.Optional)
			}
			if ref := source.SecretRef; ref != nil {
				add("Secret", ref.Name, ref.Optional)
			}
		}
		for _, variable := range container.Env {
			from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
			if ref := from.ConfigMapKeyRef; ref != nil {
				add("ConfigMap", ref.Name, ref.Optional, corev1.KeyToPath{Key: ref.Key})
			}
			if ref := from.SecretKeyRef; ref != nil {
				add("Secret", ref.Name, ref.Optional, corev1.KeyToPath{Key: ref.Key})
			}
		}
	}
	mounted = true
	for _, volume := range spec.Volumes {
		switch {
		case volume.ConfigMap != nil:
			add("ConfigMap", volume.ConfigMap.Name, volume.ConfigMap.Optional, volume.ConfigMap.Items...)
		case volume.Secret != nil:
			add("Secret", volume.Secret.SecretName, volume.Secret.Optional, volume.Secret.Items...)
		case volume.PersistentVolumeClaim != nil:
			add("PersistentVolumeClaim", volume.PersistentVolumeClaim.ClaimName, nil)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if ref := source.ConfigMap; ref != nil {
					add("ConfigMap", ref.Name, ref.Optional, ref.Items...)
				}
				if ref := source.Secret; ref != nil {
					add("Secret", ref.Name, ref.Optional, ref.Items...)
				}
			}
		}
	}
	return needs
}

// ConfigMapsOf returns the names of the ConfigMaps that a pod reads into variables, and of those that it mounts.
func ConfigMapsOf(spec *corev1.PodSpec) (inVariables, mounted []string) {
	names := map[bool][]string{}
	for _, need := range NeedsOf(spec) {
		if need.Kind == "ConfigMap" && need.Name != RootCA && !slices.Contains(names[need.Mounted], need.Name) {
			names[need.Mounted] = append(names[need.Mounted], need.Name)
		}
	}
	return names[false], names[true]
}
