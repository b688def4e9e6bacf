package kube

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

var (
	credentials   = mask.New()
	sensitiveName = regexp.MustCompile(`^[A-Z0-9_]*(PASSWORD|PASSWD|_PASS|SECRET|TOKEN|(API|ACCESS|SECRET|PRIVATE)_?KEY)$`)
)

// hideSensitive masks a credential that was written straight into a variable.
func hideSensitive(name, value string) string {
	if value != "" && !strings.HasPrefix(value, "<set to ") && sensitiveName.MatchString(name) {
		return mask.Marker
	}
	return credentials.String(value)
}

// brief is text.Line for text from the cluster. It masks first: the runner cannot tell a credential that has been cut.
func brief(s string, limit int) string { return text.Line(credentials.String(s), limit) }

// presentable is a copy of an object without bookkeeping or credentials.
func presentable(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = withoutBookkeeping(object)
	if object.GetKind() == "Secret" {
		// Tools that apply Secrets keep copies of them in annotations.
		object.SetAnnotations(nil)
		data, _ := object.Object["data"].(map[string]any)
		for key := range data {
			data[key] = mask.Marker
		}
	}
	// Nothing can be read in a ConfigMap's binary data, nor masked, and it is often a key store.
	binary, _ := object.Object["binaryData"].(map[string]any)
	for key := range binary {
		binary[key] = "[binary]"
	}
	hideVariables(object.Object)
	return object
}

func withoutBookkeeping(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	for _, name := range []string{"managedFields", "resourceVersion", "uid", "generation"} {
		unstructured.RemoveNestedField(object.Object, "metadata", name)
	}
	annotations := object.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	delete(annotations, "deployment.kubernetes.io/revision")
	if len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
	return object
}

func hideVariables(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			hideVariables(item)
		}
	case map[string]any:
		for key, item := range value {
			name := key
			if key == "value" {
				name, _ = value["name"].(string)
			}
			if s, ok := item.(string); ok {
				value[key] = hideSensitive(name, s)
			}
			hideVariables(item)
		}
	}
}
