package engine

import (
	"cmp"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/registry"
)

const (
	maxPlannedSpares = 16
	// A round is guessed to have this many steps, or as many as the last one up to the maximum.
	guessedSteps, maxGuessedSteps = 3, 8
	// A Job for a planned step will almost surely be used, so it is started even on a busy cluster.
	// A guess is not.
	busyForPlanned, busyForGuess = 32, 10
)

// spare is a Job that no step is waiting for yet.
type spare struct {
	tool *registry.Tool
	// whileBelow is how many Jobs may be starting for this one to be created too. At 0, it is only kept.
	whileBelow int
}

// spares returns the Jobs worth having ahead of need, the likeliest to be used first.
func (p *pass) spares() []spare {
	spares := p.wantedSpares()
	if most := p.agent.MaxSpares; most != nil {
		return spares[:min(len(spares), int(*most))]
	}
	return spares
}

func (p *pass) wantedSpares() []spare {
	if p.status.End != nil || p.held != nil || p.isPlanOnly() || p.Capacity.Crowded || p.out.Crowded {
		return nil
	}
	spares := p.plannedSpares()
	awaitsPerson := p.anyOpen((*reins.StepStatus).NeedsPerson)
	willStop := p.anyOpen(func(step *reins.StepStatus) bool { return step.Type == reins.StepStop })
	if p.agent.Model == nil || awaitsPerson || willStop {
		return spares
	}
	whileBelow := 0
	if p.isCalling("") {
		whileBelow = busyForGuess
	}
	for _, tool := range p.guessNextRound() {
		spares = append(spares, spare{tool, whileBelow})
	}
	return spares
}

// plannedSpares covers the steps that wait only for other steps, and for no person, nearest first.
func (p *pass) plannedSpares() []spare {
	const unreachable = 1 << 20
	depths := map[string]int{}
	var depth func(*reins.StepStatus) int
	depth = func(step *reins.StepStatus) int {
		if known, ok := depths[step.ID]; ok || step.Done() {
			return known
		}
		tool, deepest := p.tools.Usable[step.Tool], 1
		if step.Release == nil && (step.Type == reins.StepAsk || step.NeedsPerson() || (tool != nil && tool.NeedsApproval())) {
			deepest = unreachable
		}
		for _, id := range step.DependsOn {
			deepest = max(deepest, depth(p.step(id))+1)
		}
		depths[step.ID] = deepest
		return deepest
	}
	var later []*reins.StepStatus
	for step := range p.openSteps {
		if d := depth(step); d > 1 && d < unreachable && p.tools.Usable[step.Tool] != nil {
			later = append(later, step)
		}
	}
	slices.SortStableFunc(later, func(a, b *reins.StepStatus) int { return depths[a.ID] - depths[b.ID] })
	var spares []spare
	for _, step := range later[:min(len(later), maxPlannedSpares)] {
		spares = append(spares, spare{p.tools.Usable[step.Tool], busyForPlanned})
	}
	return spares
}

// guessNextRound returns Tools that stand for the pods which the model is likeliest to want: several
// of the template that it used most lately, or else that most Tools have, and one of the next.
func (p *pass) guessNextRound() []*registry.Tool {
	var candidates []*registry.Tool
	score, count := map[string]int{}, 0
	for _, tool := range p.tools.Sorted() {
		if tool.Name != reins.ReadOutputTool && !tool.NeedsApproval() {
			if score[tool.Template]++; score[tool.Template] == 1 {
				candidates = append(candidates, tool)
			}
		}
	}
	for _, step := range p.status.Steps {
		if tool := p.tools.Usable[step.Tool]; tool != nil && step.Round == p.status.Round {
			score[tool.Template] += len(p.tools.Usable)
			count++
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	slices.SortStableFunc(candidates, func(a, b *registry.Tool) int { return cmp.Compare(score[b.Template], score[a.Template]) })
	return append(slices.Repeat(candidates[:1], min(max(count, guessedSteps), maxGuessedSteps)), candidates[1:min(len(candidates), 2)]...)
}
