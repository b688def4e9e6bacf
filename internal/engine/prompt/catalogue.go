package prompt

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reins.dev/reins/internal/engine/registry"
)

func catalogue(tools []*registry.Tool) string {
	var out strings.Builder
	out.WriteString("# Tools\nAn argument is a string unless its type is given, and only those with * are required.")
	for _, tool := range tools {
		fmt.Fprintf(&out, "\n## %s\n%s\nargs: %s", tool.Name, description(tool), signature(tool.Parameters))
	}
	return out.String()
}

func description(tool *registry.Tool) string {
	if tool.NeedsApproval() {
		return strings.TrimSpace(tool.Spec.Description) + " A person is asked to approve each call."
	}
	return strings.TrimSpace(tool.Spec.Description)
}

// flatSchema is the part of JSON Schema that a signature can say.
type flatSchema struct {
	Type                 string
	AdditionalProperties bool
	Required             []string
	Properties           map[string]struct {
		Type, Description         string
		Enum                      []json.RawMessage
		Default, Minimum, Maximum json.RawMessage
	}
}

// signature lists a Tool's arguments in a third of the tokens of their schema. A schema that says more stays as it is.
func signature(parameters json.RawMessage) string {
	var schema flatSchema
	decoder := json.NewDecoder(strings.NewReader(string(parameters)))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&schema) != nil || schema.AdditionalProperties {
		return string(parameters)
	}
	var all []string
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		property := schema.Properties[name]
		var notes []string
		switch {
		case len(property.Enum) > 0:
			notes = append(notes, string(joinFragments(property.Enum, "|")))
		case property.Type != "string":
			notes = append(notes, strings.TrimSpace(property.Type+" "+bounds(property.Minimum, property.Maximum)))
		}
		if property.Default != nil {
			notes = append(notes, "default "+string(property.Default))
		}
		if property.Description != "" {
			notes = append(notes, strings.TrimSpace(property.Description))
		}
		if slices.Contains(schema.Required, name) {
			name += "*"
		}
		if len(notes) > 0 {
			name += " (" + strings.Join(notes, "; ") + ")"
		}
		all = append(all, name)
	}
	if len(all) == 0 {
		return "none"
	}
	return strings.Join(all, ", ")
}

func bounds(least, most json.RawMessage) string {
	if least == nil && most == nil {
		return ""
	}
	return string(least) + ".." + string(most)
}

// abilities says what each set of built-in Tools can read, by one Tool of the set.
var abilities = []struct{ tool, reads string }{
	{"query-logs", "workloads, events, configuration and logs"},
	{"query-stored-logs", "the logs of deleted pods"},
	{"find-cluster-problems", "nodes, storage and webhooks"},
	{"query-metrics", "past metrics"},
}

// reach tells a model that looks at a cluster what it cannot see there, so that it neither hunts for that nor takes
// it to be in order.
func reach(tools registry.Set) string {
	can, cannot := []string{}, []string{"Secrets"}
	for _, ability := range abilities {
		if tools.Usable[ability.tool] != nil {
			can = append(can, ability.reads)
		} else {
			cannot = append(cannot, ability.reads)
		}
	}
	if len(can) == 0 {
		return ""
	}
	return fmt.Sprintf(`You can read %s. You have no built-in tool for %s. Give a reading tool the namespace "*" to look in all that it may read. `,
		strings.Join(can, "; "), strings.Join(cannot, "; "))
}
