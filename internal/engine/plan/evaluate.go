package plan

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/runner/frame"
)

var language = expr.New("steps", "alert", "alerts")

// Scope is what a step's expressions can see.
type Scope struct {
	// Result returns the whole result of a step.
	Result func(id string) reins.Result
	Alerts []reins.Alert
	Budget *expr.Budget
}

// Args returns a ToolCall's arguments after substitution.
func (s Scope) Args(step reins.Step) (registry.Args, error) {
	args, err := decodeArgs(step.Args)
	if err != nil {
		return nil, err
	}
	room := frame.MaxArgs
	resolved, err := expr.MapStrings(args, func(template string) (any, error) {
		if !expr.IsTemplate(template) {
			return template, nil
		}
		template, vars, err := s.prepare(template, true)
		if err != nil {
			return nil, err
		}
		value, err := language.Within(s.Budget).Value(template, vars)
		room -= len(expr.String(value))
		if room < 0 {
			return nil, fmt.Errorf("the arguments are larger than %d bytes", frame.MaxArgs)
		}
		return value, err
	})
	args, _ = resolved.(registry.Args)
	return args, err
}

// Text renders a prompt or a message. Output that was cut may appear in it, with its marker.
func (s Scope) Text(template string) (string, error) {
	template, vars, err := s.prepare(template, false)
	if err != nil {
		return "", err
	}
	return language.Within(s.Budget).Render(template, vars)
}

// Holds evaluates a Condition.
func (s Scope) Holds(when string) (bool, error) {
	source, references, err := compilable(when)
	if err != nil {
		return false, err
	}
	vars, err := s.vars(references, true)
	if err != nil {
		return false, err
	}
	return language.Within(s.Budget).Bool(source, vars)
}

func (s Scope) prepare(template string, needsWhole bool) (string, expr.Vars, error) {
	var all []reference
	template, err := mapParts(template, func(part expr.Part) (string, error) {
		source, references, err := compilable(part.Text)
		part.Text, all = source, append(all, references...)
		return part.Source(), err
	})
	if err != nil {
		return "", nil, err
	}
	vars, err := s.vars(all, needsWhole)
	return template, vars, err
}

func (s Scope) vars(references []reference, needsWhole bool) (expr.Vars, error) {
	steps, results := map[string]any{}, map[string]reins.Result{}
	for _, ref := range references {
		result, known := results[ref.id]
		if !known {
			result = s.Result(ref.id)
			results[ref.id] = result
			steps[ref.id] = map[string]any{
				"stdout": result.Stdout, "stderr": result.Stderr, "exitCode": int64(result.ExitCode), "truncated": result.Truncated,
			}
		}
		if needsWhole && isCut(result, ref.field) {
			return nil, fmt.Errorf("the output of step %q was truncated, and a fragment cannot feed another step: have it print less, or write a file", ref.id)
		}
		if fields, _ := steps[ref.id].(map[string]any); ref.field == "json" && fields["json"] == nil {
			var value any
			if err := json.Unmarshal([]byte(strings.TrimPrefix(result.Stdout, "\ufeff")), &value); err != nil {
				return nil, fmt.Errorf("the output of step %q is not JSON: %w", ref.id, err)
			}
			fields["json"] = value
		}
	}
	vars := expr.AlertVars(s.Alerts)
	vars["steps"] = steps
	return vars, nil
}

func isCut(result reins.Result, field string) bool {
	switch field {
	case "exitCode", "truncated":
		return false
	case "stdout", "json":
		return result.Truncated
	case "stderr":
		return result.StderrTruncated
	}
	return result.Truncated || result.StderrTruncated
}
