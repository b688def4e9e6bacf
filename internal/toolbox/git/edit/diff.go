package edit

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/git/yamledit"
	"reins.dev/reins/internal/toolbox/gitops"
)

// Change is one field that differs. Old or New is nil if the field is absent.
type Change struct {
	Object   gitops.ID
	Path     yamledit.Path
	Old, New any
	// Reorders is true if the field is a list whose items have changed places.
	Reorders bool
}

func (c Change) String() string {
	if len(c.Path) == 0 {
		return c.Object.String()
	}
	return c.Path.String() + " of " + c.Object.String()
}

func (c Change) equal(other Change) bool { return reflect.DeepEqual(c, other) }

// Changed returns the objects that differ, or that only one side has, in a fixed order.
func Changed(before, after render.Objects) (ids []gitops.ID) {
	for id, object := range before {
		if after[id] == nil || !reflect.DeepEqual(object.Object, after[id].Object) {
			ids = append(ids, id)
		}
	}
	for id := range after {
		if before[id] == nil {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b gitops.ID) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
	})
	return ids
}

var generatedName = regexp.MustCompile(`^(.+)-[2456789bcdfghkmt]{10}$`)

// Renamed maps each ConfigMap or Secret that Kustomize has given a new hash to what it was called before.
func Renamed(before, after render.Objects) map[gitops.ID]gitops.ID {
	renamed, changed := map[gitops.ID]gitops.ID{}, Changed(before, after)
	stem := func(id gitops.ID) gitops.ID {
		id.Name = generatedName.ReplaceAllString(id.Name, "$1-")
		return id
	}
	for _, now := range changed {
		for _, was := range changed {
			if before[now] == nil && after[was] == nil && stem(now) == stem(was) {
				renamed[now] = was
			}
		}
	}
	return renamed
}

// Diff lists the fields in which two renderings differ. It leaves out what follows from a change by itself:
// the hash in a generated name, and a chart's checksum annotations.
func Diff(before, after render.Objects) (changes []Change) {
	renamed := Renamed(before, after)
	oldNames := map[string]string{}
	for now, was := range renamed {
		oldNames[now.Name] = was.Name
	}
	gone := slices.Collect(maps.Values(renamed))
	for _, id := range Changed(before, after) {
		was := cmp.Or(renamed[id], id)
		switch {
		case slices.Contains(gone, id):
		case before[was] == nil || after[id] == nil:
			changes = append(changes, Change{Object: id})
		default:
			changes = append(changes, diff(was, nil, essence("", before[was].Object, nil), essence("", after[id].Object, oldNames))...)
		}
	}
	return changes
}

// meaninglessIfEmpty are the mappings for which empty and absent are the same. For others, such as emptyDir, they are not.
var meaninglessIfEmpty = []string{"metadata", "annotations", "labels", "resources", "limits", "requests", "nodeSelector", "data", "securityContext", "affinity"}

// essence is a value without its nulls, empty parts and checksums, and with generated names as they were.
func essence(key string, value any, oldNames map[string]string) any {
	switch value := value.(type) {
	case map[string]any:
		object := map[string]any{}
		for name, field := range value {
			if field = essence(name, field, oldNames); field != nil && (key != "annotations" || !isChecksum(name, field)) {
				object[name] = field
			}
		}
		if len(object) == 0 && slices.Contains(meaninglessIfEmpty, key) {
			return nil
		}
		return object
	case []any:
		var list []any
		for _, item := range value {
			list = append(list, essence("", item, oldNames))
		}
		if list == nil {
			return nil
		}
		return list
	case string:
		return cmp.Or(oldNames[value], value)
	}
	return value
}

var sha256Text = regexp.MustCompile(`^[0-9a-f]{64}$`)

func isChecksum(name string, value any) bool {
	s, _ := value.(string)
	return strings.Contains(name, "checksum") && sha256Text.MatchString(s)
}

func diff(id gitops.ID, path yamledit.Path, before, after any) (changes []Change) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	old, wasObject := before.(map[string]any)
	now, isObject := after.(map[string]any)
	oldList, _ := before.([]any)
	newList, _ := after.([]any)
	oldNames, newNames := names(oldList), names(newList)
	var steps []yamledit.Step
	switch {
	case wasObject && isObject, before == nil && len(now) > 0:
		for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))))) {
			steps = append(steps, yamledit.Key(key))
		}
	case (oldNames != nil || before == nil) && (newNames != nil || after == nil):
		kept := slices.DeleteFunc(slices.Clone(oldNames), func(name yamledit.Step) bool { return !slices.Contains(newNames, name) })
		added := slices.DeleteFunc(slices.Clone(newNames), func(name yamledit.Step) bool { return slices.Contains(oldNames, name) })
		if !slices.Equal(kept, slices.DeleteFunc(newNames, func(name yamledit.Step) bool { return slices.Contains(added, name) })) {
			changes = append(changes, Change{Object: id, Path: path, Reorders: true})
		}
		for _, name := range added {
			changes = append(changes, Change{Object: id, Path: path.To(name), New: yamledit.Get(after, yamledit.Path{name})})
		}
		steps = oldNames
	case len(oldList) > 0 && len(oldList) == len(newList):
		for i := range oldList {
			steps = append(steps, yamledit.Index(i))
		}
	default:
		return []Change{{Object: id, Path: path, Old: before, New: after}}
	}
	for _, step := range steps {
		changes = append(changes, diff(id, path.To(step), yamledit.Get(before, yamledit.Path{step}), yamledit.Get(after, yamledit.Path{step}))...)
	}
	return changes
}

// names returns the steps to the items of a list if each has a name of its own, and otherwise nil.
func names(list []any) (steps []yamledit.Step) {
	for _, item := range list {
		name := yamledit.Named(yamledit.Text(item, "name"))
		if name == "" || slices.Contains(steps, yamledit.Step(name)) {
			return nil
		}
		steps = append(steps, name)
	}
	return steps
}
