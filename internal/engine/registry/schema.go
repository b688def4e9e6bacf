package registry

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"reins.dev/reins/internal/text"
)

// typeNames gives JSON Schema's name for what other languages call a type.
var typeNames = map[string]string{
	"number": "number", "float": "number", "double": "number", "decimal": "number", "float32": "number", "float64": "number",
	"integer": "integer", "int": "integer", "long": "integer", "int32": "integer", "int64": "integer",
	"string": "string", "str": "string", "text": "string", "boolean": "boolean", "bool": "boolean",
	"array": "array", "list": "array", "object": "object", "dict": "object", "map": "object",
}

// explainSchema says what is wrong with a schema, beginning with the field. The library's own message begins with the
// addresses of the schemas that it was checked against, and reaches the field only after a status line has been cut.
func explainSchema(err error, document any) string {
	var invalid *jsonschema.SchemaValidationError
	var root *jsonschema.ValidationError
	if !errors.As(err, &invalid) || !errors.As(invalid.Err, &root) {
		return err.Error()
	}
	// Of the ways in which a field might have been right, the one that got furthest says most.
	fault := slices.MaxFunc(leaves(root), func(a, b *jsonschema.ValidationError) int { return len(a.InstanceLocation) - len(b.InstanceLocation) })
	path, value := fault.InstanceLocation, valueAt(document, fault.InstanceLocation)
	field := strings.Join(path, ".")
	name, isText := value.(string)
	switch keyword := path[max(len(path)-2, 0):]; {
	case isText && slices.Contains(keyword, "type") && typeNames[strings.ToLower(name)] != "" && typeNames[name] != name:
		return fmt.Sprintf("%s is %q: use %s", field, name, typeNames[strings.ToLower(name)])
	case isText && strings.HasSuffix(field, ".type") && typeNames[name] != name:
		return fmt.Sprintf("%s is %q: use string, number, integer, boolean, array or object", field, name)
	case isText && typeNames[name] == name:
		return fmt.Sprintf("%s is %q: write {type: %s}", field, name, name)
	case strings.HasSuffix(field, ".required") && value == true:
		return field + " is true: list the argument's name in required, beside properties"
	}
	_, why, _ := strings.Cut(fault.Error(), "': ")
	return fmt.Sprintf("%s is %s: %s", field, text.Clip(text.JSON(value), 60), why)
}

func leaves(fault *jsonschema.ValidationError) (found []*jsonschema.ValidationError) {
	if len(fault.Causes) == 0 {
		return append(found, fault)
	}
	for _, cause := range fault.Causes {
		found = append(found, leaves(cause)...)
	}
	// The library goes through a map, and one fault must always give one message.
	slices.SortStableFunc(found, func(a, b *jsonschema.ValidationError) int {
		return slices.Compare(a.InstanceLocation, b.InstanceLocation)
	})
	return found
}

func valueAt(value any, path []string) any {
	for _, name := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[name]
		case []any:
			index, _ := strconv.Atoi(name)
			value = parent[index]
		}
	}
	return value
}
