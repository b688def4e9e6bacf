package prompt

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/triage"
)

// A small model reads evidence well, and fails at choosing among tools and at spelling names. So the call that
// follows triage offers it a narrow choice. Every later call is free.

const maxNarrowSteps = 4

// coveredByTriage are the Tools that would mostly show again what triage has shown.
var coveredByTriage = []string{triage.ClusterTool, "query-status", "run-diagnostic", "query-events", "describe-resource", "rollout-history"}

// choices is what the triage steps have shown.
type choices struct {
	// quotes holds the lines that an answer may quote, by step.
	quotes []quotable
	names  []string
	// cut is true if the model does not see all of their output.
	cut bool
}

type quotable struct {
	step  string
	lines []string
}

// afterTriage returns the choices for the call that follows a triage that worked, and nil for any other call.
func (c Context) afterTriage() *choices {
	if c.Status.Round != 1 || triage.Rounds(c.Task, c.Status) == 0 {
		return nil
	}
	found := &choices{names: nameLike.FindAllString(strings.ToLower(text.Head(c.Task.Spec.Input, 2000)), -1)}
	var findings, others []quotable
	for i := range c.Status.Steps {
		step := &c.Status.Steps[i]
		if !step.Succeeded() && step.ID == triage.StepID {
			return nil
		}
		stdout := c.observe(step).result.Stdout
		shown := triage.Read(stdout)
		findings, others = append(findings, quotable{step.ID, shown.Findings}), append(others, quotable{step.ID, shown.Others})
		found.names, found.cut = append(found.names, shown.Names...), found.cut || Estimate(stdout) > c.window().output
	}
	isEmpty := func(q quotable) bool { return len(q.lines) == 0 }
	if found.quotes = slices.DeleteFunc(findings, isEmpty); len(found.quotes) == 0 {
		found.quotes = slices.DeleteFunc(others, isEmpty)
	}
	found.names = slices.Compact(slices.Sorted(slices.Values(found.names)))
	return found
}

var nameLike = regexp.MustCompile(`[a-z0-9]([a-z0-9.-]*[a-z0-9])?`)

// offered leaves out the Tools that triage has covered, unless the task or the Agent asks for one by name.
func (c Context) offered(narrow *choices) []*registry.Tool {
	return slices.DeleteFunc(c.Tools.Sorted(), func(tool *registry.Tool) bool {
		if narrow == nil || strings.Contains(c.Task.Spec.Input+c.Agent.Instructions, tool.Name) {
			return false
		}
		return slices.Contains(coveredByTriage, tool.Name) || tool.Name == reins.ReadOutputTool && !narrow.cut
	})
}

// schema has the model first say whether the task asks for a change. If not, it can only answer or read further.
func (n *choices) schema(tools []*registry.Tool) *model.Schema {
	var quotes, reads, all []fragment
	for _, q := range n.quotes {
		quotes = append(quotes, object(field{"step", enum(q.step)}, field{"quote", enum(q.lines...)}))
	}
	evidence := evidenceSchema
	if len(quotes) > 0 {
		evidence = array(1, 2, quotes...)
	}
	for _, tool := range tools {
		call := toolCall(tool, n.withNames(tool))
		if all = append(all, call); tool.Spec.Risk == reins.RiskLow {
			reads = append(reads, call)
		}
	}
	stop := array(1, 1, object(field{"type", enum(reins.StepStop)}, field{"evidence", evidence}, field{"conclusion", conclusionSchema},
		field{"message", stringSchema}, field{"outcome?", outcomeSchema}))
	reply := func(request string, calls []fragment) fragment {
		return object(field{"request", enum(request)}, field{"steps", anyOf(stop, array(1, maxNarrowSteps, append(calls, askSchema)...))})
	}
	return &model.Schema{Exact: anyOf(reply("question", reads), reply("change", all)), Strict: strictSchema}
}

// withNames returns the parameters of a Tool. Those of a built-in one that works on the cluster take only the names
// that have been seen.
func (n *choices) withNames(tool *registry.Tool) fragment {
	var schema map[string]json.RawMessage
	var properties map[string]json.RawMessage
	if len(tool.Spec.Command) == 0 || tool.Spec.Command[0] != "reins-tool" || tool.Spec.Sandbox.ServiceAccountName == "" || len(n.names) == 0 ||
		json.Unmarshal(tool.Parameters, &schema) != nil || json.Unmarshal(schema["properties"], &properties) != nil || properties["name"] == nil {
		return tool.Parameters
	}
	properties["name"] = enum(n.names...)
	schema["properties"] = fragment(text.JSON(properties))
	return fragment(text.JSON(schema))
}

const narrowFormat = `Reply with one JSON object and nothing else. Its "request" is "change" if the task tells you to change something, and otherwise "question".
To answer:
{"request": "question", "steps": [{"type": "Stop", "evidence": [{"step": "triage", "quote": "the finding, copied exactly"}], "conclusion": "CauseFound", "message": "the answer"}]}
` + conclusions + `
To look further, or to make a change:
{"request": "change", "steps": [{"id": "a", "type": "ToolCall", "tool": "NAME", "args": {...}, "reason": "why"}]}
{"type": "Ask", "message": ...} asks a person. Later rounds offer more tools.`

func (n *choices) note() string {
	return fmt.Sprint("If the findings answer the task, finish now. Say what is wrong with which object, with the names and numbers, and what would fix it. " +
		"Call a tool only if they do not, or if the task tells you to change something.")
}
