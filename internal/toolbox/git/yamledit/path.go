// Package yamledit changes one value in YAML text, and leaves every other byte as it is.
package yamledit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Step is one of Key, Index, Named and Inner.
type Step interface{ step() }

type (
	// Key is a field of a mapping.
	Key string
	// Index is an item of a list.
	Index int
	// Named is the item of a list whose field "name" has this value.
	Named string
	// Inner enters a string that is itself YAML, such as a patch in a kustomization.
	Inner struct{}
)

func (Key) step()   {}
func (Index) step() {}
func (Named) step() {}
func (Inner) step() {}

// Path leads to a part of a value.
type Path []Step

// Keys is the path through these fields.
func Keys(keys ...string) (path Path) {
	for _, key := range keys {
		path = append(path, Key(key))
	}
	return path
}

// To returns a longer path.
func (p Path) To(steps ...Step) Path { return slices.Concat(p, steps) }

func (p Path) String() string {
	var out strings.Builder
	for _, step := range p {
		if key, ok := step.(Key); ok {
			out.WriteString("." + string(key))
		} else {
			fmt.Fprintf(&out, "[%v]", step)
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

// Null is a null that is written out. A plain nil removes its field.
type Null struct{}

// Position returns where a step leads in a list, or -1.
func Position(list []any, step Step) int {
	switch step := step.(type) {
	case Index:
		if int(step) < len(list) {
			return int(step)
		}
	case Named:
		return slices.IndexFunc(list, func(item any) bool { return Get(item, Keys("name")) == string(step) })
	}
	return -1
}

// Get returns a part of a JSON value, or nil.
func Get(value any, path Path) any {
	for _, step := range path {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = nil
		if key, ok := step.(Key); ok {
			value = object[string(key)]
		} else if at := Position(list, step); at >= 0 {
			value = list[at]
		}
	}
	return value
}

// Text returns the string under some keys, or "".
func Text(value any, keys ...string) string {
	s, _ := Get(value, Keys(keys...)).(string)
	return s
}

// With returns a copy of a JSON value in which a part is set, or removed if part is nil. What is missing on the way is made.
func With(value any, path Path, part any) any {
	if _, null := part.(Null); len(path) == 0 && null {
		return nil
	} else if len(path) == 0 {
		return part
	}
	if part == nil && Get(value, path) == nil {
		return value
	}
	removes := part == nil && len(path) == 1
	if key, ok := path[0].(Key); ok {
		old, _ := value.(map[string]any)
		object := map[string]any{}
		maps.Copy(object, old)
		object[string(key)] = With(old[string(key)], path[1:], part)
		if removes {
			delete(object, string(key))
		}
		return object
	}
	old, _ := value.([]any)
	list, at := slices.Clone(old), Position(old, path[0])
	if removes {
		return slices.Delete(list, at, at+1)
	}
	if at < 0 {
		list, at = append(list, nil), len(list)
		if name, ok := path[0].(Named); ok {
			list[at] = map[string]any{"name": string(name)}
		}
	}
	list[at] = With(list[at], path[1:], part)
	return list
}

// Walk visits a JSON value and all its parts, in a fixed order.
func Walk(value any, path Path, visit func(Path, any)) {
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			Walk(value[key], path.To(Key(key)), visit)
		}
	case []any:
		for i, item := range value {
			Walk(item, path.To(Index(i)), visit)
		}
	}
}
