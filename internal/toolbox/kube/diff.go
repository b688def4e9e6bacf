package kube

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"reins.dev/reins/internal/text"
)

// concealed is a string with a credential in it. It is compared by what it holds, and printed without the credential.
type concealed struct{ shown, actual string }

func (c concealed) MarshalJSON() ([]byte, error) { return []byte(text.JSON(c.shown)), nil }

// maskedChanges is changes with credentials masked. It still lists a field in which only a credential differs.
func maskedChanges(before, after map[string]any) []string {
	conceal := func(content map[string]any) map[string]any {
		content = runtime.DeepCopyJSON(content)
		replaceStrings(content, func(name, s string) any {
			if shown := hideSensitive(name, s); shown != s {
				return concealed{shown, s}
			}
			return s
		})
		binary, _ := content["binaryData"].(map[string]any)
		for key, value := range binary {
			binary[key] = concealed{"[binary]", fmt.Sprint(value)}
		}
		return content
	}
	return changes("", conceal(before), conceal(after))
}

// changes lists each field that differs between two JSON values, as "path: old -> new".
func changes(path string, before, after any) []string {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	if old, ok := before.(concealed); ok {
		if now, ok := after.(concealed); ok && old.shown == now.shown {
			return []string{fmt.Sprintf("%s: %s (a masked value changed)", path, show(after))}
		}
	}
	old, wasObject := before.(map[string]any)
	now, isObject := after.(map[string]any)
	if wasObject && isObject {
		var lines []string
		for _, key := range unionOfKeys(old, now) {
			lines = append(lines, changes(strings.TrimPrefix(path+"."+plainKey(key), "."), old[key], now[key])...)
		}
		return lines
	}
	old, oldOrder := byName(before)
	now, newOrder := byName(after)
	if old == nil || now == nil {
		return []string{fmt.Sprintf("%s: %s -> %s", path, show(before), show(after))}
	}
	var lines []string
	for _, name := range unionOfKeys(old, now) {
		lines = append(lines, changes(path+"["+plainKey(name)+"]", old[name], now[name])...)
	}
	// Order matters in such lists as init containers and variables.
	common := func(order []string) []string {
		return slices.DeleteFunc(slices.Clone(order), func(name string) bool { return old[name] == nil || now[name] == nil })
	}
	if !slices.Equal(common(oldOrder), common(newOrder)) {
		lines = append(lines, fmt.Sprintf("order of %s: %q -> %q", path, oldOrder, newOrder))
	}
	return lines
}

func unionOfKeys(a, b map[string]any) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

// byName indexes a list whose items all have different names, and returns nil for anything else.
func byName(value any) (index map[string]any, order []string) {
	items, ok := value.([]any)
	if !ok {
		return nil, nil
	}
	index = map[string]any{}
	for _, item := range items {
		object, _ := item.(map[string]any)
		name, _ := object["name"].(string)
		if name == "" || index[name] != nil {
			return nil, nil
		}
		index[name], order = item, append(order, name)
	}
	return index, order
}

// plainKey keeps a key from passing for another line of a preview.
func plainKey(key string) string {
	if key == text.Line(key, len(key)) {
		return key
	}
	return text.JSON(key)
}

func show(value any) string {
	if value == nil {
		return "(none)"
	}
	return text.JSON(value)
}
