package data

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/itchyny/gojq"
)

// absentFields returns the fields that a query reads, and that neither the input has nor the query makes.
// jq takes such a field for null, so a misspelt one gives a count of 0 and no error.
func absentFields(query *gojq.Query, input any) (absent []string) {
	read, made := map[string]bool{}, []string{"", "key", "value"}
	eachNode(reflect.ValueOf(query), func(node any) {
		switch node := node.(type) {
		case *gojq.Index:
			read[fieldOf(node)] = true
		case *gojq.ObjectKeyVal:
			if node.Val != nil {
				made = append(made, fieldOf(&gojq.Index{Name: node.Key, Str: node.KeyString}))
			}
		case *gojq.Query:
			if node.Op == gojq.OpAssign && node.Left.Term != nil && node.Left.Term.Index != nil {
				made = append(made, fieldOf(node.Left.Term.Index))
			}
		}
	})
	for _, name := range made {
		delete(read, name)
	}
	strikeKeys(read, input)
	for _, name := range slices.Sorted(maps.Keys(read)) {
		absent = append(absent, strconv.Quote(name))
	}
	return absent
}

// fieldOf returns the name in .name, ."name" or .["name"], and nothing for an index that is computed.
func fieldOf(index *gojq.Index) string {
	literal := index.Str
	if index.Start != nil && index.Start.Term != nil {
		literal = index.Start.Term.Str
	}
	if literal != nil {
		return literal.Str
	}
	return index.Name
}

// eachNode walks a parsed query, for which gojq has no function.
func eachNode(node reflect.Value, visit func(any)) {
	switch node.Kind() {
	case reflect.Pointer:
		if !node.IsNil() {
			visit(node.Interface())
			for _, field := range node.Elem().Fields() {
				eachNode(field, visit)
			}
		}
	case reflect.Slice:
		for _, item := range node.Seq2() {
			eachNode(item, visit)
		}
	default:
	}
}

// strikeKeys removes from names each key that an object within the value has.
func strikeKeys(names map[string]bool, value any) {
	if len(names) == 0 {
		return
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			strikeKeys(names, item)
		}
	case map[string]any:
		for key, item := range value {
			delete(names, key)
			strikeKeys(names, item)
		}
	}
}
