package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// podTemplateOf returns what an object's pods are made from. It is empty for an object that makes none.
func podTemplateOf(object *unstructured.Unstructured) corev1.PodTemplateSpec {
	switch object.GetKind() {
	case "CronJob":
		return field[corev1.PodTemplateSpec](object, "spec", "jobTemplate", "spec", "template")
	case "Pod":
		return field[corev1.PodTemplateSpec](object)
	}
	return field[corev1.PodTemplateSpec](object, "spec", "template")
}

// need is another object that a pod uses, or one key of it.
type need struct {
	kind, name, key string
	// optional is true if the pod starts without it.
	optional bool
}

func needsOf(spec corev1.PodSpec) []need {
	var needs []need
	add := func(kind, name string, optional *bool, items ...corev1.KeyToPath) {
		if len(items) == 0 {
			items = []corev1.KeyToPath{{}}
		}
		for _, item := range items {
			if n := (need{kind, name, item.Key, ptr.Deref(optional, false)}); !slices.Contains(needs, n) {
				needs = append(needs, n)
			}
		}
	}
	if spec.ServiceAccountName != "" && spec.ServiceAccountName != "default" {
		add("ServiceAccount", spec.ServiceAccountName, nil)
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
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
