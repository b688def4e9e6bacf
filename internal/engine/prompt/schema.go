package prompt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// A grammar lets a weak model go on adding steps for ever, unless it is bounded.
const maxConstrainedSteps = 20

// otherConclusion is what a model writes for an answer that is no diagnosis.
const otherConclusion = "Other"

type fragment = json.RawMessage

var (
	stringSchema     = fragment(`{"type":"string"}`)
	trueSchema       = fragment(`{"const":true}`)
	falseSchema      = fragment(`{"const":false}`)
	idSchema         = fragment(`{"type":"string","pattern":"^[A-Za-z0-9_-]{1,40}$"}`)
	idsSchema        = fragment(`{"type":"array","items":{"type":"string"}}`)
	outcomeSchema    = enum(reins.OutcomeSucceeded, reins.OutcomeFailed)
	conclusionSchema = enum(reins.ConclusionCauseFound, reins.ConclusionNothingWrong, reins.ConclusionInconclusive, otherConclusion)
	quoteSchema      = object(field{"step", stringSchema}, field{"quote", stringSchema})
	evidenceSchema   = array(0, 3, quoteSchema)
	// Left open, these two are where a weak model rambles until its reply is cut off.
	reasonField = field{"reason?", fragment(`{"type":"string","maxLength":160}`)}
	afterField  = field{"dependsOn?", array(0, maxConstrainedSteps, idSchema)}
	askSchema   = stepSchema(reins.StepAsk, field{"message", stringSchema}, afterField)

	// strictSchema has every field on every step, as the strict modes demand. Unused ones are left empty.
	strictSchema = object(field{"steps", fmt.Appendf(nil, `{"type":"array","items":%s}`, object(
		field{"id", stringSchema},
		field{"type", enum(reins.StepToolCall, reins.StepStop, reins.StepAsk, reins.StepModelCall, reins.StepCondition)},
		field{"reason", stringSchema}, field{"tool", unlessUnused("")}, field{"args", unlessUnused("A JSON object, as a string. ")},
		field{"when", unlessUnused("")}, field{"prompt", unlessUnused("")},
		field{"evidence", fmt.Appendf(nil, `{"type":"array","items":%s}`, quoteSchema)}, field{"conclusion", conclusionSchema}, field{"message", unlessUnused("")},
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
		properties[i] = fmt.Sprintf("%q:%s", name, f.schema)
		if !optional {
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

func joinFragments(parts []fragment, separator string) fragment {
	var joined fragment
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, separator...)
		}
		joined = append(joined, part...)
	}
	return joined
}

func anyOf(options ...fragment) fragment {
	if len(options) == 1 {
		return options[0]
	}
	return fmt.Appendf(nil, `{"anyOf":[%s]}`, joinFragments(options, ","))
}

func array(least, most int, items ...fragment) fragment {
	return fmt.Appendf(nil, `{"type":"array","minItems":%d,"maxItems":%d,"items":%s}`, least, most, anyOf(items...))
}

func stepSchema(kind reins.StepType, fields ...field) fragment {
	return object(append([]field{{"id", idSchema}, {"type", enum(kind)}}, fields...)...)
}

func toolCall(tool *registry.Tool, args fragment) fragment {
	if bytes.Contains(args, []byte(`"$ref"`)) {
		args = fragment(`{"type":"object"}`) // Its references would point elsewhere once it is nested.
	}
	fields := []field{{"tool", enum(tool.Name)}, {"args", args}, reasonField, afterField}
	if tool.NeedsApproval() {
		fields = append(fields, field{"evidence?", evidenceSchema})
	}
	return stepSchema(reins.StepToolCall, fields...)
}

// schema has the model say first whether it is done. A small model that may write either a call or a Stop goes on calling.
func schema(tools []*registry.Tool, answer fragment) *model.Schema {
	kinds := []fragment{askSchema, stepSchema(reins.StepModelCall, field{"prompt", stringSchema}, afterField), stepSchema(reins.StepCondition, field{"when", stringSchema}, afterField)}
	for _, tool := range tools {
		kinds = append(kinds, toolCall(tool, tool.Parameters))
	}
	stop := stepSchema(reins.StepStop, field{"outcome", outcomeSchema}, field{"evidence?", evidenceSchema}, field{"conclusion?", conclusionSchema}, field{"message", answer})
	return &model.Schema{Strict: strictSchema, Exact: anyOf(
		object(field{"done", trueSchema}, field{"steps", array(1, 1, stop)}),
		object(field{"done", falseSchema}, field{"steps", array(1, maxConstrainedSteps, kinds...)}),
	)}
}

// unrepeated leaves out the Tools of a round that only repeated earlier calls. A small model that is told to do
// something different does the same again, unless its grammar keeps it from that.
func (c Context) unrepeated(tools []*registry.Tool) []*registry.Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(tool *registry.Tool) bool {
		return c.Status.RepeatedRound == c.Status.Round && slices.ContainsFunc(c.Status.Steps, func(step reins.StepStatus) bool {
			return step.Round == c.Status.Round && step.Tool == tool.Name
		})
	})
}
