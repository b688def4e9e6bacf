package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/text"
)

var (
	notInID          = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	mentionsVariable = regexp.MustCompile(`\bsteps\s*[.\[]|^\s*alerts?\b`)
)

// Adopt fits a model's steps into a task, mending what is not worth another call: ids that are taken or
// ill-formed, braces that are meant as text, a call that is sent several times, and a Stop that was sent before its round's results.
func Adopt(steps []reins.Step, earlier []string) []reins.Step {
	if isWork := func(step reins.Step) bool { return step.Type != reins.StepStop }; slices.ContainsFunc(steps, isWork) {
		steps = slices.DeleteFunc(slices.Clone(steps), func(step reins.Step) bool { return !isWork(step) })
	}
	ids := freshIDs(steps, earlier)
	copies := copiedCalls(steps)
	for at, original := range copies {
		ids[at] = ids[original]
	}
	var adopted []reins.Step
	for i, step := range steps {
		if _, isCopy := copies[i]; isCopy {
			continue
		}
		// A name means the nearest step before this one that has it, else a later one, else an earlier round's.
		rename := func(id string) string {
			for j := i - 1; j >= 0; j-- {
				if steps[j].ID == id {
					return ids[j]
				}
			}
			if later := slices.IndexFunc(steps[i+1:], func(other reins.Step) bool { return other.ID == id }); later >= 0 && step.ID != id {
				return ids[i+1+later]
			}
			return id
		}
		step = renamed(step, rename)
		step.ID = ids[i]
		adopted = append(adopted, step)
	}
	return adopted
}

// copiedCalls gives, for the place of each call that only repeats another, the place of that other. A call that waits for
// a step is never a copy, since it may be a second look after a change.
func copiedCalls(steps []reins.Step) map[int]int {
	first, copies := map[string]int{}, map[int]int{}
	for i, step := range steps {
		args, err := decodeArgs(step.Args)
		call := step.Tool + text.JSON(args)
		if step.Type != reins.StepToolCall || err != nil || len(step.DependsOn) > 0 || mentionsVariable.MatchString(call) {
			continue
		}
		if original, seen := first[call]; seen {
			copies[i] = original
		} else {
			first[call] = i
		}
	}
	return copies
}

func freshIDs(steps []reins.Step, earlier []string) []string {
	taken, written := map[string]bool{}, map[string]bool{}
	for _, id := range earlier {
		taken[id] = true
	}
	for _, step := range steps {
		written[step.ID] = true
	}
	ids := make([]string, len(steps))
	for i, step := range steps {
		base := step.ID
		if base == "" || len(base) > 56 || base[0] == '-' || notInID.MatchString(base) {
			base = strings.Trim(notInID.ReplaceAllString(cmp.Or(base, step.Tool), "_"), "_-")
			base = cmp.Or(text.Head(base, 56), strings.ToLower(string(step.Type)))
		}
		ids[i] = base
		for n := 2; taken[ids[i]] || (ids[i] != step.ID && written[ids[i]]); n++ {
			ids[i] = fmt.Sprintf("%s_%d", base, n)
		}
		taken[ids[i]] = true
	}
	return ids
}

// renamed leaves what it cannot rewrite as it is, for Check to report.
func renamed(step reins.Step, rename func(string) string) reins.Step {
	inExpression := func(source string) string {
		rewritten, err := replaceReferences(source, func(ref reference) string { return "steps." + rename(ref.id) })
		if err != nil {
			return source
		}
		return rewritten
	}
	rewritten, err := mapTemplates(step, func(template string) (string, error) {
		return mapParts(template, func(part expr.Part) (string, error) {
			if !mentionsVariable.MatchString(part.Text) && language.Check(part.Text) != nil {
				return expr.Escape(part.Source()), nil
			}
			part.Text = inExpression(part.Text)
			return part.Source(), nil
		})
	})
	if err != nil {
		return step
	}
	if source, whole := expr.Whole(strings.TrimSpace(step.When)); whole {
		step.When = source
	}
	rewritten.When, rewritten.DependsOn = inExpression(step.When), nil
	for _, id := range step.DependsOn {
		rewritten.DependsOn = append(rewritten.DependsOn, rename(id))
	}
	return rewritten
}
