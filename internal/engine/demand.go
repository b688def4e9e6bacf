package engine

import (
	"math"
	"slices"

	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/engine/supply"
)

const (
	maxPlannedSpares = 16
	// A first round is guessed to have firstGuess steps, and a later one as many as the last, up to maxGuess.
	firstGuess, maxGuess = 3, 8
)

// demand adds the pods that the task will or may come to need to those of its steps that are ready.
func demand(d *draft.Draft, ready supply.Demand, planning bool) supply.Demand {
	all := ready
	all.Used, all.MaxSpares = steps.UsedJobs(d.Status), int(ptr.Deref(d.Agent.MaxSpares, math.MaxInt32))
	all.Shared = d.Status.Agent != nil && d.Status.Agent.Namespace == reins.SharedNamespace
	all.Active = d.Status.PausedSince == nil && !d.Status.Waiting.Is(reins.WaitResume)
	if d.Status.End != nil {
		all.Ready = nil
	}
	if d.Status.End != nil || d.Status.Waiting != nil || d.Status.ModelDownSince != nil || d.IsPlanOnly() {
		return all
	}
	all.Planned, all.Guesses = laterSteps(d)
	willStop := d.AnyOpen(func(step *reins.StepStatus) bool { return step.Type == reins.StepStop })
	if d.Agent.Model != nil && !willStop && !d.Status.WaitsForOthers() {
		all.Guesses = append(all.Guesses, nextRound(d, planning)...)
	}
	return all
}

// prospect is what stands between a step and its pod.
type prospect struct {
	// depth is 1 for a step that waits for no other, and 0 for one that has ended.
	depth int
	// person is true behind any wait that may take hours.
	person, condition bool
}

func prospectOf(d *draft.Draft, step *reins.StepStatus, known map[string]prospect) prospect {
	if own, ok := known[step.ID]; ok || step.Done() {
		return own
	}
	tool := d.Tools.Usable[step.Tool]
	own := prospect{
		depth: 1, condition: step.Type == reins.StepCondition,
		person: step.Type == reins.StepDelegate || tool != nil && tool.Spec.Await != nil ||
			step.Release == nil && (step.Type == reins.StepAsk || step.NeedsPerson() || tool != nil && tool.NeedsApproval()),
	}
	for _, id := range step.DependsOn {
		before := prospectOf(d, d.Step(id), known)
		own = prospect{max(own.depth, before.depth+1), own.person || before.person, own.condition || before.condition}
	}
	known[step.ID] = own
	return own
}

// laterSteps covers the steps that wait only for other steps, and for no person, nearest first.
// Those behind a Condition are guesses.
func laterSteps(d *draft.Draft) (planned []*registry.Tool, guesses []supply.Guess) {
	prospects := map[string]prospect{}
	var later []*reins.StepStatus
	for step := range d.OpenSteps {
		if own := prospectOf(d, step, prospects); own.depth > 1 && !own.person && d.Tools.Usable[step.Tool] != nil {
			later = append(later, step)
		}
	}
	slices.SortStableFunc(later, func(a, b *reins.StepStatus) int { return prospects[a.ID].depth - prospects[b.ID].depth })
	for _, step := range later[:min(len(later), maxPlannedSpares)] {
		if tool := d.Tools.Usable[step.Tool]; prospects[step.ID].condition {
			guesses = append(guesses, supply.Guess{Tool: tool, Odds: supply.Possible})
		} else {
			planned = append(planned, tool)
		}
	}
	return planned, guesses
}

// nextRound guesses that the model's next round will need the pods of its last. A first round is guessed to need
// the template that most Tools have.
func nextRound(d *draft.Draft, planning bool) (guesses []supply.Guess) {
	add := func(tool *registry.Tool, odds supply.Odds) {
		if !planning {
			odds = supply.Early
		}
		if tool != nil && !tool.NeedsApproval() && len(guesses) < maxGuess {
			guesses = append(guesses, supply.Guess{Tool: tool, Odds: odds})
		}
	}
	for _, step := range d.Status.Steps {
		if step.Round == d.Status.Round {
			add(d.Tools.Usable[step.Tool], supply.Likely)
		}
	}
	if d.Status.Round == 0 {
		usual := usualTool(d.Tools)
		add(usual, supply.Likely)
		for range firstGuess - 1 {
			add(usual, supply.Possible)
		}
	}
	return guesses
}

// usualTool returns a Tool with the pod template that most of those which need no approval have, or nil.
func usualTool(tools registry.Set) (usual *registry.Tool) {
	count := map[string]int{}
	for _, tool := range tools.Sorted() {
		if tool.IsBuiltIn || tool.NeedsApproval() {
			continue
		}
		count[tool.Template]++
		if usual == nil || count[tool.Template] > count[usual.Template] {
			usual = tool
		}
	}
	return usual
}
