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
	// A Job that will almost surely be used is started even on a busy cluster: it adds no work there, and a burst
	// that is started all at once ends sooner than one in waves.
	busyForSure = 128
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
	if p.status.End != nil || p.held != nil || p.isPlanOnly() {
		return nil
	}
	spares := p.plannedSpares()
	awaitsPerson := p.anyOpen((*reins.StepStatus).NeedsPerson)
	willStop := p.anyOpen(func(step *reins.StepStatus) bool { return step.Type == reins.StepStop })
	if p.agent.Model == nil || awaitsPerson || willStop || p.isCrowded() {
		return spares
	}
	tools, likely := p.guessNextRound()
	for i, tool := range tools {
		guess := spare{tool: tool}
		if p.isCalling("") {
			guess = p.guess(tool, i < likely)
		}
		spares = append(spares, guess)
	}
	return spares
}

// guess returns a spare that may go unused, and so must not slow down another task.
func (p *pass) guess(tool *registry.Tool, likely bool) spare {
	switch {
	case !p.Capacity.Shared:
		return spare{tool, busyForSure}
	case likely:
		return spare{tool, p.Capacity.Window}
	}
	return spare{tool, 0}
}

// prospect is what stands between a step and its pod.
type prospect struct {
	// depth is 1 for a step that waits for no other, and 0 for one that has ended.
	depth             int
	person, condition bool
}

// prospects returns that of each open step.
func (p *pass) prospects() map[string]prospect {
	found := map[string]prospect{}
	var of func(*reins.StepStatus) prospect
	of = func(step *reins.StepStatus) prospect {
		if known, ok := found[step.ID]; ok || step.Done() {
			return known
		}
		tool := p.tools.Usable[step.Tool]
		own := prospect{
			depth: 1, condition: step.Type == reins.StepCondition,
			person: step.Release == nil && (step.Type == reins.StepAsk || step.NeedsPerson() || (tool != nil && tool.NeedsApproval())),
		}
		for _, id := range step.DependsOn {
			before := of(p.step(id))
			own = prospect{max(own.depth, before.depth+1), own.person || before.person, own.condition || before.condition}
		}
		found[step.ID] = own
		return own
	}
	for step := range p.openSteps {
		of(step)
	}
	return found
}

// plannedSpares covers the steps that wait only for other steps, and for no person, nearest first.
// Those behind a Condition are guesses, and come last.
func (p *pass) plannedSpares() []spare {
	prospects := p.prospects()
	var later []*reins.StepStatus
	for step := range p.openSteps {
		if own := prospects[step.ID]; own.depth > 1 && !own.person && p.tools.Usable[step.Tool] != nil {
			later = append(later, step)
		}
	}
	slices.SortStableFunc(later, func(a, b *reins.StepStatus) int { return prospects[a.ID].depth - prospects[b.ID].depth })
	var sure, guesses []spare
	for _, step := range later[:min(len(later), maxPlannedSpares)] {
		if tool := p.tools.Usable[step.Tool]; prospects[step.ID].condition {
			guesses = append(guesses, p.guess(tool, false))
		} else {
			sure = append(sure, spare{tool, busyForSure})
		}
	}
	return append(sure, guesses...)
}

// guessNextRound returns Tools that stand for the pods which the model is likeliest to want: several
// of the template that it used most lately, or else that most Tools have, and one of the next.
// The first so many are likely to be used: as many as the last round had.
func (p *pass) guessNextRound() (tools []*registry.Tool, likely int) {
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
		return nil, 0
	}
	slices.SortStableFunc(candidates, func(a, b *registry.Tool) int { return cmp.Compare(score[b.Template], score[a.Template]) })
	count = min(count, maxGuessedSteps)
	return append(slices.Repeat(candidates[:1], max(count, guessedSteps)), candidates[1:min(len(candidates), 2)]...), max(count, 1)
}
