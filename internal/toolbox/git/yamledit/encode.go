package yamledit

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"reins.dev/reins/internal/text"
)

// leadingKeys come first in a new mapping, as people write them.
var leadingKeys = []string{"apiVersion", "kind", "metadata", "name", "op", "path", "target"}

func orderedKeys(object map[string]any) []string {
	rank := func(key string) uint { return uint(slices.Index(leadingKeys, key)) } //nolint:gosec // -1 is meant to come last.
	return slices.SortedFunc(maps.Keys(object), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
}

func nodeOf(value any) *yaml.Node {
	node := &yaml.Node{}
	switch value := value.(type) {
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range orderedKeys(value) {
			node.Content = append(node.Content, nodeOf(key), nodeOf(value[key]))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range value {
			node.Content = append(node.Content, nodeOf(item))
		}
	case string:
		// The library writes some such text as a block that it cannot read back.
		if strings.Contains(value, "\n") && !fitsBlock.MatchString(value) {
			return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}
		}
		_ = node.Encode(value) // A scalar always encodes.
	case float64:
		if _ = node.Encode(value); value == math.Trunc(value) && math.Abs(value) < 1<<62 {
			_ = node.Encode(int64(value))
		}
	default:
		_ = node.Encode(value)
	}
	return node
}

var (
	fitsBlock = regexp.MustCompile(`^\S(?s:.*\S)?\n?$`)
	fitsFlow  = regexp.MustCompile(`^[\w./-][\w./:@=+-]*$`)
)

// Encode writes a JSON value as block YAML, with no final line break.
func Encode(value any) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = encoder.Encode(nodeOf(value)) // A JSON value always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// inline writes a value on one line, in a way that is safe inside brackets too.
func inline(value any, json bool) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range orderedKeys(value) {
			parts = append(parts, inline(key, json)+": "+inline(value[key], json))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, inline(item, json))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		if !json && fitsFlow.MatchString(value) && Encode(value) == value {
			return value
		}
	}
	return text.JSON(value)
}

// inStyleOf writes a value on one line, with the quotes of the node that it replaces.
func inStyleOf(old *yaml.Node, value any, flow, json bool) string {
	s, isString := value.(string)
	switch {
	case !isString || strings.ContainsAny(s, "\r\n"):
	case old.Style&yaml.DoubleQuotedStyle != 0:
		return text.JSON(s)
	case old.Style&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	case !flow:
		return Encode(s)
	}
	return inline(value, json)
}
