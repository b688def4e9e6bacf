package diagnosis

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// variable is one definition of an environment variable.
type variable struct {
	name, value string
	// configMap is where the value comes from, or empty if it stands in the pod's spec.
	configMap string
	// hidden is true for a value from a Secret or from the pod, which is not known.
	hidden bool
}

func (v variable) origin() string {
	if v.configMap != "" {
		return "ConfigMap " + v.configMap
	}
	return "the pod's env"
}

// variables returns a container's definitions in the order that the kubelet applies them, so the last of a name wins.
func (d *Detail) variables(container corev1.Container) (all []variable) {
	for _, source := range container.EnvFrom {
		if ref := source.ConfigMapRef; ref != nil && d.ConfigMaps[ref.Name] != nil {
			data := d.ConfigMaps[ref.Name].Data
			for _, key := range slices.Sorted(maps.Keys(data)) {
				all = append(all, variable{name: source.Prefix + key, value: data[key], configMap: ref.Name})
			}
		}
	}
	for _, env := range container.Env {
		v := variable{name: env.Name, value: env.Value, hidden: env.ValueFrom != nil}
		if from := env.ValueFrom; from != nil && from.ConfigMapKeyRef != nil && d.ConfigMaps[from.ConfigMapKeyRef.Name] != nil {
			v = variable{name: env.Name, value: d.ConfigMaps[from.ConfigMapKeyRef.Name].Data[from.ConfigMapKeyRef.Key], configMap: from.ConfigMapKeyRef.Name}
		}
		all = append(all, v)
	}
	return all
}

// environment returns the definitions that take effect, by name.
func (d *Detail) environment(container corev1.Container) map[string]variable {
	env := map[string]variable{}
	for _, v := range d.variables(container) {
		if v.configMap == "" {
			v.value = reference.ReplaceAllStringFunc(v.value, func(whole string) string {
				if earlier, ok := env[strings.Trim(whole, "$()")]; ok && !earlier.hidden {
					return earlier.value
				}
				return whole
			})
		}
		env[v.name] = v
	}
	return env
}
