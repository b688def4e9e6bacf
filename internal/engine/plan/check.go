package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/text"
)

const (
	maxFaults    = 8
	maxTextBytes = 64 << 10
)

var stepFields = []string{"stdout", "stderr", "exitCode", "json", "truncated"}

// Setting is what a plan must fit.
type Setting struct {
	Tools registry.Set
	// Earlier holds the ids of the steps in earlier rounds.
	Earlier   []string
	HasModel  bool
	Delegates []reins.Delegate
	// ByModel is true for a model's reply, and false for a pinned plan.
	ByModel bool
}

// Check returns the steps with the dependencies that their expressions imply, or all that is wrong with them.
func Check(steps []reins.Step, setting Setting) ([]reins.Step, error) {
	if len(steps) == 0 {
		return nil, errors.New("the plan has no steps: to finish, send one Stop step with the answer")
	}
	if size := len(text.JSON(steps)); size > MaxBytes {
		return nil, fmt.Errorf("the plan is %d bytes, and the limit is %d", size, MaxBytes)
	}
	types := map[string]reins.StepType{}
	for _, id := range setting.Earlier {
		types[id] = reins.StepToolCall
	}
	var faults []string
	for _, step := range steps {
		if types[step.ID] != "" {
			faults = append(faults, fmt.Sprintf("the id %q is used twice", step.ID))
		}
		types[step.ID] = step.Type
	}
	checked := slices.Clone(steps)
	for i := range checked {
		step := &checked[i]
		if step.Tool == reins.AskAgentTool && setting.Tools.IsBuiltIn(step.Tool) && checkCall(*step, setting.Tools) == nil {
			*step = asDelegate(*step)
		}
		for _, err := range []error{checkShape(*step, setting), link(step, types)} {
			if err != nil {
				faults = append(faults, fmt.Sprintf("step %q: %s", step.ID, text.Line(err.Error(), 600)))
			}
		}
	}
	if cycle := findCycle(checked); cycle != nil {
		faults = append(faults, "the steps form a cycle: "+text.Clip(strings.Join(cycle, " -> "), 300))
	}
	if len(faults) > 0 {
		return nil, errors.New(strings.Join(faults[:min(len(faults), maxFaults)], "\n"))
	}
	return checked, nil
}

func checkShape(step reins.Step, setting Setting) error {
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	switch {
	case len(step.Prompt) > maxTextBytes || len(step.Message) > maxTextBytes:
		return fmt.Errorf("a prompt or message may have at most %d bytes", maxTextBytes)
	case step.Type != reins.StepCondition && step.When != "":
		return errors.New("only a Condition takes when: make this step depend on one")
	case step.Type == reins.StepCondition && blank(step.When):
		return errors.New("a Condition needs when")
	case step.Type == reins.StepModelCall && blank(step.Prompt):
		return errors.New("a ModelCall needs a prompt")
	case step.Type == reins.StepModelCall && !setting.HasModel:
		return errors.New("a ModelCall needs a model, and the Agent has none")
	case step.Type == reins.StepAsk && blank(step.Message):
		return errors.New("an Ask needs a message")
	case step.Type == reins.StepStop && setting.ByModel && blank(step.Message):
		return errors.New("a Stop needs a message with the answer")
	case step.Type == reins.StepDelegate && blank(step.Message):
		return errors.New("a Delegate needs a message with its question")
	case step.Type == reins.StepDelegate:
		_, err := Delegate(setting.Delegates, step.Agent)
		return err
	case step.Type == reins.StepToolCall:
		return checkCall(step, setting.Tools)
	}
	return nil
}

// Delegate returns the delegate with the given name, or says which there are.
func Delegate(delegates []reins.Delegate, name string) (reins.Delegate, error) {
	var names []string
	for _, delegate := range delegates {
		if delegate.Name == name {
			return delegate, nil
		}
		names = append(names, delegate.Name)
	}
	return reins.Delegate{}, fmt.Errorf("%q is not among the Agent's delegates, which are: %s", text.Clip(name, 63), cmp.Or(strings.Join(names, ", "), "none"))
}

// asDelegate rewrites a valid call of ask-agent.
func asDelegate(call reins.Step) reins.Step {
	args, _ := decodeArgs(call.Args)
	return reins.Step{
		ID: call.ID, Type: reins.StepDelegate, Agent: expr.String(args["agent"]), Message: expr.String(args["question"]), Reason: call.Reason, DependsOn: call.DependsOn,
	}
}

func checkCall(step reins.Step, tools registry.Set) error {
	tool, err := tools.Lookup(step.Tool)
	if err != nil {
		return err
	}
	args, err := decodeArgs(step.Args)
	if err != nil {
		return err
	}
	var deferred []string
	for name, value := range args {
		if expr.IsTemplate(text.JSON(value)) {
			deferred = append(deferred, name)
		}
	}
	_, err = tool.CheckArgs(args, deferred...)
	return err
}

// link checks a step's expressions, and adds the steps that they mention to its dependencies.
func link(step *reins.Step, types map[string]reins.StepType) error {
	needs := slices.Clone(step.DependsOn)
	checkExpression := func(source string, check func(string) error) error {
		source, references, err := compilable(source)
		if err != nil {
			return err
		}
		for _, ref := range references {
			if ref.field != "" && !slices.Contains(stepFields, ref.field) {
				return fmt.Errorf("steps.%s has no field %s: it has %s", ref.id, ref.field, strings.Join(stepFields, ", "))
			}
			needs = append(needs, ref.id)
		}
		return check(source)
	}
	_, err := mapTemplates(*step, func(template string) (string, error) {
		return mapParts(template, func(part expr.Part) (string, error) { return "", checkExpression(part.Text, language.Check) })
	})
	if err == nil && step.When != "" {
		err = checkExpression(step.When, language.CheckBool)
	}
	if err != nil {
		return err
	}
	slices.Sort(needs)
	step.DependsOn = slices.Compact(needs)
	for _, id := range step.DependsOn {
		if types[id] == "" {
			return fmt.Errorf("there is no step %q: name only the ids of steps, or leave dependsOn out", text.Clip(id, 63))
		}
		if types[id] == reins.StepStop {
			return fmt.Errorf("nothing can come after the Stop %q", id)
		}
	}
	return nil
}

// findCycle returns the ids around a cycle, with the first one again at the end, or nil.
func findCycle(steps []reins.Step) []string {
	needs := make(map[string][]string, len(steps))
	for _, step := range steps {
		needs[step.ID] = step.DependsOn
	}
	cleared := map[string]bool{}
	var visit func(path []string, id string) []string
	visit = func(path []string, id string) []string {
		if cleared[id] {
			return nil
		}
		if at := slices.Index(path, id); at >= 0 {
			return append(path[at:], id)
		}
		for _, next := range needs[id] {
			if cycle := visit(append(path, id), next); cycle != nil {
				return cycle
			}
		}
		cleared[id] = true
		return nil
	}
	for _, step := range steps {
		if cycle := visit(nil, step.ID); cycle != nil {
			return cycle
		}
	}
	return nil
}
