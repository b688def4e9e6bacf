package engine

import (
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

const (
	failuresToWithdraw = 3
	withdrawnBecause   = "failed three times running, and is withdrawn"
	// repeatMemory is how many earlier rounds a round is compared with.
	repeatMemory = 4
)

// toolFaults are the failures that speak against the Tool, and not against the call or a person's wishes.
var toolFaults = []string{
	reins.ReasonExitCode, reins.ReasonTimeout, reins.ReasonOutOfMemory, reins.ReasonCannotRun, reins.ReasonUnknown,
	reins.ReasonPreviewFailed, reins.ReasonVerifyFailed, reins.ReasonStartTimeout, reins.ReasonImagePull, reins.ReasonQuota,
	reins.ReasonUnschedulable, reins.ReasonPodRefused, reins.ReasonPodFailed,
}

// withdrawFailingTools runs between rounds, so that a plan is never cut short by its own parallel steps.
func (p *pass) withdrawFailingTools() {
	streak, lastSuccess := map[string]int{}, map[string]int32{}
	for _, step := range p.status.Steps {
		if step.Succeeded() {
			streak[step.Tool], lastSuccess[step.Tool] = 0, step.Round
		} else if step.Error != nil && slices.Contains(toolFaults, step.Error.Reason) && step.Round != lastSuccess[step.Tool] {
			streak[step.Tool]++
		}
	}
	for _, tool := range p.tools.Sorted() {
		if streak[tool.Name] >= failuresToWithdraw {
			p.status.WithdrawnTools = append(p.status.WithdrawnTools, tool.Name)
		}
	}
	p.tools = p.Tools.Without(p.status.WithdrawnTools, withdrawnBecause)
}

// checkRepetition tells a model once that it is going round in circles, and then ends the task.
func (p *pass) checkRepetition() {
	if p.status.RepeatedRound == p.status.Round || !p.lastRoundRepeats() {
		return
	}
	if p.status.RepeatedRound > 0 {
		p.end(reins.ReasonRepeating, "the model kept repeating the same calls, to the same results")
		return
	}
	p.status.RepeatedRound = p.status.Round
}

// lastRoundRepeats reports whether every call of the last round was made lately with the same result.
// Looking again after a change is no repetition.
func (p *pass) lastRoundRepeats() bool {
	var latest []*reins.StepStatus
	var earlier []*reins.StepStatus
	for i := range p.status.Steps {
		switch step := &p.status.Steps[i]; {
		case step.Skipped != "" || step.Round < p.status.Round-repeatMemory:
		case step.Round == p.status.Round:
			latest = append(latest, step)
		case step.Succeeded() && p.tools.Usable[step.Tool] != nil && p.tools.Usable[step.Tool].Spec.Risk != reins.RiskLow:
			earlier = []*reins.StepStatus{step}
		default:
			earlier = append(earlier, step)
		}
	}
	calls := map[string][]*reins.StepStatus{}
	for _, step := range earlier {
		call := p.callSignature(step)
		calls[call] = append(calls[call], step)
	}
	return len(latest) > 0 && !slices.ContainsFunc(latest, func(step *reins.StepStatus) bool {
		return !slices.ContainsFunc(calls[p.callSignature(step)], func(other *reins.StepStatus) bool { return p.sameResult(step, other) })
	})
}

func (p *pass) callSignature(step *reins.StepStatus) string {
	planned := p.planned(step)
	return text.Hash(planned.Type, planned.Tool, planned.Args, planned.When, planned.Prompt, planned.Message)
}

func (p *pass) sameResult(a, b *reins.StepStatus) bool {
	first, _ := p.read.Result(a)
	second, _ := p.read.Result(b)
	first.DurationMs, second.DurationMs = 0, 0
	return first == second && (a.Error == nil) == (b.Error == nil)
}
