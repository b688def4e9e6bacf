package kube

import (
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/mask"
)

var (
	credentials = mask.New()
	// sensitiveName matches the variables in a description whose values are hidden even if they have several lines.
	sensitiveName = regexp.MustCompile(`^([A-Z0-9_]*(_PASS|SECRET|TOKEN|(API|ACCESS|SECRET|PRIVATE)_?KEY)|(?i)[\w.-]*(password|passwd|[_.-](secret|token)))$`)
)

// hideSensitive masks the whole value of a sensitive name, and the credentials within any other.
func hideSensitive(name, value string) string {
	if !strings.HasPrefix(value, "<set to ") && mask.Sensitive(name, value) {
		return mask.Marker
	}
	return credentials.String(value)
}

// presentable is a copy of an object without credentials, or the bulk that only programs read.
func presentable(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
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
	delete(annotations, revisionAnnotation)
	delete(annotations, appsv1.DeprecatedTemplateGeneration)
	if len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
	return object
}

// hideVariables masks the credentials in a JSON value, in place.
func hideVariables(value any) {
	replaceStrings(value, func(name, s string) any { return hideSensitive(name, s) })
}

// replaceStrings visits each string with the name that it is the value of: its key, its variable or the flag before it.
func replaceStrings(value any, replace func(name, s string) any) {
	switch value := value.(type) {
	case []any:
		flag := ""
		for i, item := range value {
			replaceStrings(item, replace)
			s, isString := item.(string)
			isFlag := strings.HasPrefix(s, "-")
			if isFlag {
				flag = ""
			}
			if isString {
				value[i] = replace(flag, s)
			}
			flag = ""
			if isFlag && !strings.ContainsAny(s, "= ") {
				flag = s
			}
		}
	case map[string]any:
		variable, _ := value["name"].(string)
		for key, item := range value {
			if s, ok := item.(string); !ok {
				replaceStrings(item, replace)
			} else if key == "value" {
				value[key] = replace(variable, s)
			} else {
				value[key] = replace(key, s)
			}
		}
	}
}

// unmask puts the credentials back into a file that was read masked and then edited. Each masked line takes
// the place of the line that was shown so, and lines that were shown alike keep their order.
func unmask(edited, original string) (string, bool) {
	hidden := map[string][]string{}
	for line := range strings.SplitSeq(original, "\n") {
		if shown := credentials.String(line); strings.Contains(shown, mask.Marker) {
			hidden[strings.TrimSuffix(shown, "\r")] = append(hidden[strings.TrimSuffix(shown, "\r")], line)
		}
	}
	lines, places := strings.Split(edited, "\n"), map[string][]int{}
	for i, line := range lines {
		line = strings.TrimSuffix(line, "\r")
		if strings.Contains(line, mask.Marker) {
			places[line] = append(places[line], i)
		}
	}
	for shown, at := range places {
		if len(at) != len(hidden[shown]) {
			return "", false
		}
		for n, i := range at {
			lines[i] = hidden[shown][n]
		}
	}
	return strings.Join(lines, "\n"), true
}
