package prompt

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/memory"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/triage"
	"reins.dev/reins/internal/engine/triage/report"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// A small model reads evidence well, and fails at choosing among tools and at spelling names. So the call that
// follows triage, or the look at the task that a question is about, offers it a narrow choice. Every later call is free.

const maxNarrowSteps = 4

// A grammar lists the lines that may be quoted, so of a recalled step it takes only so many.
const maxQuotableLines, maxQuotableBytes = 60, 400

// coveredByTriage are the Tools that would mostly show again what triage has shown.
var coveredByTriage = []string{triage.ClusterTool, "query-status", "run-diagnostic", "query-events", "describe-resource", "rollout-history"}

// choices is what the triage steps have shown.
type choices struct {
	// quotes holds the lines that an answer may quote, by step.
	quotes            []quotable
	names, namespaces []string
	// found is true if they have a finding that bears on the task.
	found bool
	// recalled is true if there is other output to quote: of steps that explained an earlier incident, or of another task.
	recalled bool
	// followUp is true if the question is about another task, whose conclusion this answer does not replace.
	followUp bool
	// cut is true if the model does not see all of their output.
	cut bool
}

type quotable struct {
	step  string
	lines []string
}

// afterTriage returns the choices for the call that follows a triage that worked, and nil for any other call.
func (c Context) afterTriage() *choices {
	if c.Status.Round != 1 || triage.Rounds(c.Task, c.Status) == 0 && !c.isFollowUp() {
		return nil
	}
	n := &choices{names: nameLike.FindAllString(strings.ToLower(text.Head(c.Task.Spec.Input, 2000)), -1), namespaces: []string{c.Task.Namespace}}
	n.followUp = c.isFollowUp()
	for i := range c.Status.Steps {
		step := &c.Status.Steps[i]
		if !step.Succeeded() && step.ID == triage.StepID {
			return nil
		}
		stdout := c.observe(step).result.Stdout
		if step.ID == memory.LastTimeID {
			continue
		}
		shown := report.Read(stdout)
		if strings.HasPrefix(step.ID, memory.StepPrefix) || n.followUp {
			lines := slices.DeleteFunc(slices.Concat(shown.Findings, shown.Others), func(line string) bool { return len(line) > maxQuotableBytes })
			shown.Findings, n.recalled = nil, true
			if len(lines) > 0 {
				n.quotes = append(n.quotes, quotable{step.ID, lines[:min(len(lines), maxQuotableLines)]})
			}
		}
		// Where the look at the subject has findings, an answer quotes those. Otherwise it may quote any of its lines.
		lines := shown.Findings
		n.found = n.found || len(lines) > 0
		if len(lines) == 0 && step.ID == triage.StepID {
			lines = shown.Others
		}
		if len(lines) > 0 {
			n.quotes = append(n.quotes, quotable{step.ID, lines})
		}
		n.namespaces = append(n.namespaces, shown.Namespaces...)
		n.names, n.cut = append(n.names, shown.Names...), n.cut || Estimate(stdout) > c.window().output
	}
	n.names = slices.Compact(slices.Sorted(slices.Values(n.names)))
	n.namespaces = slices.Compact(slices.Sorted(slices.Values(n.namespaces)))
	return n
}

func (c Context) isFollowUp() bool {
	return len(c.Status.Steps) > 0 && c.Status.Steps[0].Tool == reins.ReadTaskTool
}

var nameLike = regexp.MustCompile(`[a-z0-9]([a-z0-9.-]*[a-z0-9])?`)

// offered leaves out the Tools that triage has covered, unless the task or the Agent asks for one by name.
func (c Context) offered(narrow *choices) []*registry.Tool {
	return slices.DeleteFunc(c.Tools.Sorted(), func(tool *registry.Tool) bool {
		if narrow == nil || strings.Contains(c.Task.Spec.Input+c.Agent.Instructions, tool.Name) {
			return false
		}
		return slices.Contains(coveredByTriage, tool.Name) || tool.Name == reins.ReadOutputTool && !narrow.cut ||
			tool.Name == reins.SearchIncidentsTool && len(c.Task.Spec.Alerts) > 0
	})
}

// schema has the model first say whether the task commands a change. If not, it can only answer or read further.
func (n *choices) schema(tools []*registry.Tool, answer fragment) *model.Schema {
	var quotes []fragment
	for _, q := range n.quotes {
		quotes = append(quotes, object(field{"step", enum(q.step)}, field{"quote", enum(q.lines...)}))
	}
	evidence := evidenceSchema
	if len(quotes) > 0 {
		evidence = array(1, 1, quotes...)
	}
	reads, all := []fragment{askSchema}, []fragment{askSchema}
	for _, tool := range tools {
		call := toolCall(tool, n.withNames(tool))
		all = append(all, call)
		if tool.Spec.Risk == reins.RiskLow {
			reads = append(reads, call)
		}
	}
	// An answer that quotes a finding cannot say that nothing is wrong. With no finding, a cause would be a guess.
	conclusion := enum(reins.ConclusionCauseFound, reins.ConclusionInconclusive, otherConclusion)
	switch {
	case n.followUp:
		conclusion = enum(otherConclusion)
	case !n.found && n.recalled:
		conclusion = conclusionSchema
	case !n.found:
		conclusion = enum(reins.ConclusionNothingWrong, reins.ConclusionInconclusive, otherConclusion)
	}
	stop := object(field{"type", enum(reins.StepStop)}, field{"evidence", evidence}, field{"conclusion", conclusion},
		field{"message", answer}, field{"outcome?", outcomeSchema})
	question := field{"task", enum("question")}
	return &model.Schema{Strict: strictSchema, Exact: anyOf(
		object(question, field{"answered", trueSchema}, field{"steps", array(1, 1, stop)}),
		object(question, field{"answered", falseSchema}, field{"steps", array(1, maxNarrowSteps, reads...)}),
		object(field{"task", enum("command")}, field{"steps", array(1, maxNarrowSteps, all...)}),
	)}
}

// withNames returns the parameters of a Tool. Those of a built-in one that works on the cluster take only the names
// and namespaces that have been seen.
func (n *choices) withNames(tool *registry.Tool) fragment {
	var schema, properties map[string]json.RawMessage
	if len(tool.Spec.Command) == 0 || !strings.HasPrefix(tool.Spec.Command[0], "reins-") || tool.Spec.Sandbox.ServiceAccountName == "" ||
		json.Unmarshal(tool.Parameters, &schema) != nil || json.Unmarshal(schema["properties"], &properties) != nil {
		return tool.Parameters
	}
	namespaces := n.namespaces
	if tool.Spec.Risk == reins.RiskLow {
		namespaces = append(slices.Clone(namespaces), "*")
	}
	for property, values := range map[string][]string{"name": n.names, "namespace": namespaces} {
		if properties[property] != nil && len(values) > 0 {
			properties[property] = enum(values...)
		}
	}
	schema["properties"] = fragment(text.JSON(properties))
	return fragment(text.JSON(schema))
}

const narrowGuidance = `You work for an on-call engineer. The cluster has been checked for you, and the findings come with the likeliest cause first. ` +
	`State only what the results show, in the task's language. Change only what the task tells you to.`

// narrowFormat shows the forms of a reply. Its example of an answer quotes the given step, and draws the given conclusion.
func narrowFormat(step, quote string, conclusion reins.Conclusion) string {
	return `Reply with one JSON object, in one of three forms.
The task is a question, and the results answer it:
{"task": "question", "answered": true, "steps": [{"type": "Stop", "evidence": [{"step": "` + step + `", "quote": "` + quote + `, copied exactly"}], "conclusion": "` + string(conclusion) + `", "message": ...}]}
` + conclusions + `
The task is a question, and you must look further:
{"task": "question", "answered": false, "steps": [{"id": "a", "type": "ToolCall", "tool": "NAME", "args": {...}}]}
The task is a command to change something:
{"task": "command", "steps": [{"id": "a", "type": "ToolCall", "tool": "NAME", "args": {...}, "reason": "why"}]}
{"type": "Ask", "message": ...} asks a person. Later rounds offer more tools.`
}

// AboutStepID is the ID of the step that shows the task that a follow-up question is about.
const AboutStepID = "about"

// The guidance and note of a follow-up question take the place of the narrow ones.
const (
	followUpGuidance = `You work for an on-call engineer, who asks about another task. The step named ` + AboutStepID + ` shows what that task found and what it proposes. ` +
		`State only what the results show, in the question's language.`
	followUpNote = "If that output is enough, answer the question from it now, with the exact names and values. Say so if it does not show something."
)

const narrowNote = "If it only asks, answer: name the object, what is wrong, quoting the exact names and values, and the fix. " +
	"If it tells you to change something, it is a command: call the tool."
