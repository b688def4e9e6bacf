package expr

import (
	"fmt"
	"math"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

var errTooLarge = fmt.Errorf("the value is larger than %d bytes", MaxValueBytes)

// boundedStrings closes the gaps in the cost limit. CEL charges for a call after it has returned, which is
// too late for one whose time or memory is the product of its operands' sizes.
func boundedStrings() []cel.EnvOption {
	str, list := cel.StringType, cel.ListType(cel.StringType)
	return []cel.EnvOption{
		cel.Function("format", cel.DisableDeclaration(true),
			cel.MemberOverload("string_format", []*cel.Type{str, cel.ListType(cel.DynType)}, str)),
		cel.Function("indexOf", cel.DisableDeclaration(true),
			cel.MemberOverload("string_index_of_string", []*cel.Type{str, str}, cel.IntType)),
		cel.Function("lastIndexOf", cel.DisableDeclaration(true),
			cel.MemberOverload("string_last_index_of_string", []*cel.Type{str, str}, cel.IntType)),
		cel.Function("replace",
			cel.MemberOverload("string_replace_string_string", []*cel.Type{str, str, str}, str, cel.FunctionBinding(replace)),
			cel.MemberOverload("string_replace_string_string_int", []*cel.Type{str, str, str, cel.IntType}, str, cel.FunctionBinding(replace))),
		cel.Function("join",
			cel.MemberOverload("list_join", []*cel.Type{list}, str, cel.FunctionBinding(join)),
			cel.MemberOverload("list_join_string", []*cel.Type{list, str}, str, cel.FunctionBinding(join))),
	}
}

func replace(args ...ref.Val) ref.Val {
	s, old, with := String(args[0].Value()), String(args[1].Value()), String(args[2].Value())
	count := strings.Count(s, old)
	if limit, ok := args[len(args)-1].(types.Int); ok && limit >= 0 {
		count = int(min(int64(count), int64(limit)))
	}
	if len(s)+count*(len(with)-len(old)) > MaxValueBytes {
		return types.WrapErr(errTooLarge)
	}
	return types.String(strings.Replace(s, old, with, count))
}

func join(args ...ref.Val) ref.Val {
	room := MaxValueBytes
	value, err := native(args[0], &room)
	if err != nil {
		return types.WrapErr(err)
	}
	separator := ""
	if len(args) > 1 {
		separator = String(args[1].Value())
	}
	items, _ := value.([]any)
	if len(items)*len(separator) > room {
		return types.WrapErr(errTooLarge)
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = String(item)
	}
	return types.String(strings.Join(words, separator))
}

// native converts a value to what encodes as JSON, taking its size from room.
func native(value ref.Val, room *int) (any, error) {
	if s, ok := value.(types.String); ok {
		*room -= len(s)
	}
	*room--
	if *room < 0 {
		return nil, errTooLarge
	}
	switch value := value.(type) {
	case types.Null:
		return nil, nil
	case types.String, types.Bool, types.Int, types.Uint:
		return value.Value(), nil
	case types.Double:
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return nil, fmt.Errorf("%v is not a number", value)
		}
		return value.Value(), nil
	case traits.Mapper:
		return nativeMap(value, room)
	case traits.Lister:
		items := []any{}
		for it := value.Iterator(); it.HasNext() == types.True; {
			item, err := native(it.Next(), room)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	case *types.Err:
		return nil, value
	}
	if s, ok := value.ConvertToType(types.StringType).(types.String); ok {
		return native(s, room)
	}
	return nil, fmt.Errorf("a value of type %s cannot be written as JSON", value.Type().TypeName())
}

func nativeMap(value traits.Mapper, room *int) (any, error) {
	fields := map[string]any{}
	for it := value.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		name, err := native(key, room)
		if err != nil {
			return nil, err
		}
		if fields[String(name)], err = native(value.Get(key), room); err != nil {
			return nil, err
		}
	}
	return fields, nil
}
