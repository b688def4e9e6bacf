package prompt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/text"
)

// A grammar lets a weak model go on adding steps for ever, unless it is bounded.
const maxConstrainedSteps = 20

type fragment = json.RawMessage

var (
	stringSchema  = fragment(`{"type":"string"}`)
	idSchema      = fragment(`{"type":"string","pattern":"^[A-Za-z0-9_-]{1,40}$"}`)
	idsSchema     = fragment(`{"type":"array","items":{"type":"string"}}`)
	outcomeSchema = enum(reins.OutcomeSucceeded, reins.OutcomeFailed)

	// strictSchema has every field on every step, as the strict modes demand. Unused ones are left empty.
	strictSchema = object(field{"steps", fmt.Appendf(nil, `{"type":"array","items":%s}`, object(
		field{"id", stringSchema},
		field{"type", enum(reins.StepToolCall, reins.StepStop, reins.StepAsk, reins.StepModelCall, reins.StepCondition)},
		field{"reason", stringSchema}, field{"tool", unlessUnused("")}, field{"args", unlessUnused("A JSON object, as a string. ")},
		field{"when", unlessUnused("")}, field{"prompt", unlessUnused("")}, field{"message", unlessUnused("")},
		field{"outcome", outcomeSchema}, field{"dependsOn", idsSchema},
	))})
)

// field is a property. A name that ends in "?" is optional.
type field struct {
	name   string
	schema fragment
}

// object keeps its fields in order, because a grammar makes the model write them in that order.
func object(fields ...field) fragment {
	properties, required := make([]string, len(fields)), []string{}
	for i, f := range fields {
		name, optional := strings.CutSuffix(f.name, "?")
		if properties[i] = fmt.Sprintf("%q:%s", name, f.schema); !optional {
			required = append(required, name)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`,
		strings.Join(properties, ","), text.JSON(required))
}

func enum[T ~string](values ...T) fragment {
	return fmt.Appendf(nil, `{"type":"string","enum":%s}`, text.JSON(values))
}

func unlessUnused(description string) fragment {
	return fmt.Appendf(nil, `{"type":"string","description":%q}`, description+"Empty if this type of step does not use it.")
}

func schema(tools []*registry.Tool) *model.Schema {
	step := func(kind reins.StepType, fields ...field) []byte {
		return object(append([]field{{"id", idSchema}, {"type", enum(kind)}}, fields...)...)
	}
	// Left open, these two are where a weak model rambles until its reply is cut off.
	reason := field{"reason?", fragment(`{"type":"string","maxLength":160}`)}
	after := field{"dependsOn?", fmt.Appendf(nil, `{"type":"array","maxItems":%d,"items":%s}`, maxConstrainedSteps, idSchema)}
	var kinds [][]byte
	for _, tool := range tools {
		args := tool.Parameters
		if bytes.Contains(args, []byte(`"$ref"`)) {
			args = fragment(`{"type":"object"}`) // Its references would point elsewhere once it is nested.
		}
		kinds = append(kinds, step(reins.StepToolCall, field{"tool", enum(tool.Name)}, field{"args", args}, reason, after))
	}
	kinds = append(kinds,
		step(reins.StepStop, field{"outcome", outcomeSchema}, field{"message", stringSchema}),
		step(reins.StepAsk, field{"message", stringSchema}, after),
		step(reins.StepModelCall, field{"prompt", stringSchema}, after),
		step(reins.StepCondition, field{"when", stringSchema}, after))
	steps := fmt.Appendf(nil, `{"type":"array","minItems":1,"maxItems":%d,"items":{"anyOf":[%s]}}`, maxConstrainedSteps, bytes.Join(kinds, []byte(",")))
	return &model.Schema{Exact: object(field{"steps", steps}), Strict: strictSchema}
}
