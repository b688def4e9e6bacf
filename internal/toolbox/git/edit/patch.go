package edit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/git/yamledit"
)

// Patched returns a manifest as kubectl patch would leave it. No API server sees the result before the merge,
// so it also refuses the mistakes that one would.
func Patched(manifest *unstructured.Unstructured, patch map[string]any) (*unstructured.Unstructured, error) {
	typed, unknown := scheme.Scheme.New(manifest.GroupVersionKind())
	var merged []byte
	var err error
	if unknown != nil {
		merged, err = jsonpatch.MergePatch([]byte(text.JSON(manifest.Object)), []byte(text.JSON(patch)))
	} else {
		merged, err = strategicpatch.StrategicMergePatch([]byte(text.JSON(manifest.Object)), []byte(text.JSON(patch)), typed)
	}
	result := &unstructured.Unstructured{}
	if err == nil {
		err = json.Unmarshal(merged, &result.Object)
	}
	// A manifest with variables, or with fields that are newer than this program, does not fit its type even before.
	if err == nil && unknown == nil && fits(manifest, typed) == nil {
		err = fits(result, typed)
	}
	if err != nil {
		return nil, fmt.Errorf("the patch does not fit a %s: %w", manifest.GetKind(), err)
	}
	fixed := [][]string{{"apiVersion"}, {"kind"}, {"status"}, {"metadata", "name"}, {"metadata", "namespace"}}
	if manifest.GroupVersionKind().Group == "apps" {
		fixed = append(fixed, []string{"spec", "selector"})
	}
	for _, keys := range fixed {
		if path := yamledit.Keys(keys...); !reflect.DeepEqual(yamledit.Get(manifest.Object, path), yamledit.Get(result.Object, path)) {
			return nil, fmt.Errorf("%s of a %s cannot be changed", path, manifest.GetKind())
		}
	}
	yamledit.Walk(result.Object, nil, func(path yamledit.Path, value any) {
		if n := len(path); n > 1 && slices.Contains(yamledit.Keys("containers", "initContainers"), path[n-2]) && yamledit.Text(value, "image") == "" &&
			yamledit.Get(manifest.Object, path[:n-1].To(yamledit.Named(yamledit.Text(value, "name")))) == nil {
			err = fmt.Errorf("there is no container %q, and a new one needs an image; there are %v", yamledit.Text(value, "name"), containersOf(manifest, path[:n-1]))
		}
	})
	return result, err
}

func containersOf(manifest *unstructured.Unstructured, path yamledit.Path) []yamledit.Step {
	list, _ := yamledit.Get(manifest.Object, path).([]any)
	return names(list)
}

func fits(manifest *unstructured.Unstructured, typed runtime.Object) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(manifest.Object, typed.DeepCopyObject(), true)
}
