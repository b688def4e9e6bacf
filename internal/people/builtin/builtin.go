// Package builtin compares the built-in Tools and roles that a cluster has with those of this version, and renews them
// without losing a user's edits.
package builtin

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

const (
	// annotation holds a record, so that a later version can tell its own changes from the user's.
	annotation = "reins.dev/built-in"
	// FieldManager is the name under which the plugin creates objects.
	FieldManager = "kubectl-reins"
	// unnamedManager is what the API server calls a Go program that gives no name, as the plugin did for the objects that have no record.
	unnamedManager = "Go-http-client"
)

// record is an object's content as it was shipped, and the version that shipped it.
type record struct {
	Version string `json:"version"`
	Content any    `json:"content"`
}

// contentOf returns the name and the address of the field that a new version may change, or nil for a kind that has none.
func contentOf(object client.Object) (name string, field any) {
	switch object := object.(type) {
	case *reins.Tool:
		return "spec", &object.Spec
	case *rbacv1.Role:
		return "rules", &object.Rules
	case *rbacv1.ClusterRole:
		return "rules", &object.Rules
	}
	return "", nil
}

// IsRenewable reports whether an object is of a kind that changes between versions.
func IsRenewable(object client.Object) bool {
	_, field := contentOf(object)
	return field != nil
}

func plainContent(object client.Object) (content any) {
	_, field := contentOf(object)
	_ = json.Unmarshal([]byte(text.JSON(field)), &content)
	return content
}

// Stamp records on an object that it derives from shipped, as the given version has it.
func Stamp(object, shipped client.Object, ownVersion string) {
	if !IsRenewable(shipped) {
		return
	}
	annotations := object.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[annotation] = text.JSON(record{ownVersion, plainContent(shipped)})
	object.SetAnnotations(annotations)
}

// Comparison is how a stored object stands to the one that this version ships.
type Comparison struct {
	// Outdated is true when this version has changes that the object lacks.
	Outdated bool
	// Edited is true when the object differs from what was installed, or when nothing shows what that was.
	Edited bool
	// Newer is the version that installed the object, if that is later than this one. Nothing else is set then.
	Newer     string
	Conflicts []Conflict
	// Renewed is the object with this version's changes and the user's edits.
	Renewed client.Object
}

// Compare merges a stored object with the shipped one. In a conflict the user's value stays, unless preferNew is set.
func Compare(stored, shipped client.Object, ownVersion string, preferNew bool) (Comparison, error) {
	origin := recordOf(stored)
	theirs, theirErr := version.ParseSemantic(origin.Version)
	ours, ourErr := version.ParseSemantic(ownVersion)
	if theirErr == nil && ourErr == nil && ours.LessThan(theirs) {
		return Comparison{Newer: origin.Version}, nil
	}
	yours, latest, m := plainContent(stored), plainContent(shipped), merger{preferNew: preferNew}
	renewed := stored.DeepCopyObject().(client.Object)
	name, field := contentOf(renewed)
	merged := m.merge([]string{name}, origin.Content, yours, latest)
	reflect.ValueOf(field).Elem().SetZero()
	if err := json.Unmarshal([]byte(text.JSON(merged)), field); err != nil {
		return Comparison{}, fmt.Errorf("merging %s: %w", stored.GetName(), err)
	}
	Stamp(renewed, shipped, ownVersion)
	return Comparison{
		Outdated: !reflect.DeepEqual(merged, yours), Edited: !reflect.DeepEqual(merged, latest) || len(m.conflicts) > 0,
		Conflicts: m.conflicts, Renewed: renewed,
	}, nil
}

// recordOf reads an object's record. Without one, the API server's note of who wrote each field is the best evidence.
func recordOf(stored client.Object) (origin record) {
	if json.Unmarshal([]byte(stored.GetAnnotations()[annotation]), &origin) == nil && origin.Content != nil {
		return origin
	}
	name, _ := contentOf(stored)
	var written map[string]any
	for _, entry := range stored.GetManagedFields() {
		// Other programs have no name either, so an unnamed writer counts only if it wrote nothing after the creation.
		created := entry.Manager == unnamedManager && entry.Time != nil && entry.Time.Sub(stored.GetCreationTimestamp().Time) <= time.Second
		if (created || entry.Manager == FieldManager) && entry.Subresource == "" && entry.FieldsV1 != nil {
			_ = json.Unmarshal([]byte(text.JSON(entry.FieldsV1)), &written)
		}
	}
	return record{Content: asWritten(plainContent(stored), written["f:"+name])}
}

// asWritten returns a value with unknown in place of each part that someone other than the plugin wrote.
func asWritten(value, written any) any {
	parts, owned := written.(map[string]any)
	fields, isMap := value.(map[string]any)
	switch {
	case !owned:
		return unknown{}
	case !isMap || len(parts) == 0:
		return value
	}
	original := map[string]any{}
	for name, field := range fields {
		original[name] = asWritten(field, parts["f:"+name])
	}
	return original
}
