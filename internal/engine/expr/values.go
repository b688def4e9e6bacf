package expr

import (
	"fmt"
	"maps"
	"slices"
)

const maxDepth = 32

// MapStrings returns a copy of a JSON value with each string value replaced.
func MapStrings(value any, replace func(string) (any, error)) (any, error) {
	return mapStrings(value, 0, replace)
}

func mapStrings(value any, depth int, replace func(string) (any, error)) (any, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("values are nested more than %d deep", maxDepth)
	}
	var err error
	switch value := value.(type) {
	case string:
		return replace(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			if items[i], err = mapStrings(item, depth+1, replace); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if fields[name], err = mapStrings(value[name], depth+1, replace); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}
