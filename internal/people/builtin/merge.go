package builtin

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// unknown stands for an original value that nothing recorded. It equals no other value.
type unknown struct{}

// Conflict is a field that both the user and the new version have changed. A nil value is a field that is not set.
type Conflict struct {
	Path           string
	Yours, BuiltIn any
}

// merger makes a three-way merge of values as JSON decodes them.
type merger struct {
	preferNew bool
	conflicts []Conflict
}

func (m *merger) merge(path []string, original, yours, latest any) any {
	switch {
	case reflect.DeepEqual(yours, original), reflect.DeepEqual(yours, latest):
		return latest
	// A field that the new version lacks, and that has no recorded origin, is the user's own.
	case reflect.DeepEqual(latest, original), latest == nil && original == unknown{}:
		return yours
	}
	if merged, ok := m.mergeMaps(path, original, yours, latest); ok {
		return merged
	}
	if merged, ok := mergeLists(original, yours, latest); ok {
		return merged
	}
	m.conflicts = append(m.conflicts, Conflict{strings.Join(path, "."), yours, latest})
	if m.preferNew {
		return latest
	}
	return yours
}

func (m *merger) mergeMaps(path []string, original, yours, latest any) (map[string]any, bool) {
	originalFields, _ := original.(map[string]any)
	yourFields, yoursIsMap := yours.(map[string]any)
	latestFields, latestIsMap := latest.(map[string]any)
	if !yoursIsMap || !latestIsMap {
		return nil, false
	}
	merged := maps.Clone(yourFields)
	maps.Copy(merged, latestFields)
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		was := originalFields[name]
		if original == (unknown{}) {
			was = unknown{}
		}
		merged[name] = m.merge(append(slices.Clip(path), name), was, yourFields[name], latestFields[name])
		if merged[name] == nil {
			delete(merged, name)
		}
	}
	return merged, true
}

// mergeLists merges lists of objects, such as a Role's rules or a Tool's variables, as sets. It gives up if both sides
// have changed one item. A list of words, such as a command, has an order, and is never merged.
func mergeLists(original, yours, latest any) ([]any, bool) {
	originalItems, hasOriginal := original.([]any)
	yourItems, _ := yours.([]any)
	latestItems, _ := latest.([]any)
	isWord := func(item any) bool {
		_, isObject := item.(map[string]any)
		return !isObject
	}
	if !hasOriginal && original != nil || len(yourItems) == 0 || len(latestItems) == 0 || slices.ContainsFunc(slices.Concat(yourItems, latestItems), isWord) {
		return nil, false
	}
	removed := without(originalItems, yourItems)
	if len(without(removed, latestItems)) > 0 {
		return nil, false
	}
	merged := without(latestItems, removed)
	for _, added := range without(without(yourItems, originalItems), merged) {
		name := added.(map[string]any)["name"]
		if name != nil && slices.ContainsFunc(merged, func(item any) bool { return item.(map[string]any)["name"] == name }) {
			return nil, false
		}
		merged = append(merged, added)
	}
	return merged, true
}

func without(items, others []any) []any {
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		return slices.ContainsFunc(others, func(other any) bool { return reflect.DeepEqual(item, other) })
	})
}
