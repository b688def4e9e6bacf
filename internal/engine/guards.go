package engine

import (
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/text"
)

const (
	failuresToWithdraw = 3
	withdrawnBecause   = "failed three times running, and is withdrawn"
	// repeatMemory is how many earlier rounds a round is compared with.
	repeatMemory = 4
)

// toolFaults are the failures that speak against the Tool, whatever it was asked.
var toolFaults = []string{
	reins.ReasonTimeout, reins.ReasonOutOfMemory, reins.ReasonCannotRun, reins.ReasonUnknown, reins.ReasonStartTimeout,
	reins.ReasonImagePull, reins.ReasonQuota, reins.ReasonUnschedulable, reins.ReasonPodRefused, reins.ReasonPodFailed,
}

// callFaults may come of a wrong argument. They speak against the Tool only when it keeps saying the same.
var callFaults = []string{reins.ReasonExitCode, reins.ReasonPreviewFailed, reins.ReasonVerifyFailed}

// withdrawFailingTools counts rounds, not steps, so that the model has seen each error before the next one counts.
func withdrawFailingTools(d *draft.Draft) {
	type streak struct {
		rounds  int
		last    int32
		message string
	}
	streaks := map[string]streak{}
	for _, step := range d.Status.Steps {
		switch before := streaks[step.Tool]; {
		case step.Succeeded():
			streaks[step.Tool] = streak{last: step.Round}
		case step.Error == nil || step.Round == before.last:
		case slices.Contains(toolFaults, step.Error.Reason) || slices.Contains(callFaults, step.Error.Reason) && step.Error.Message == before.message:
			streaks[step.Tool] = streak{before.rounds + 1, step.Round, step.Error.Message}
		case slices.Contains(callFaults, step.Error.Reason):
			streaks[step.Tool] = streak{1, step.Round, step.Error.Message}
		}
	}
	for _, tool := range d.Tools.Sorted() {
		if streaks[tool.Name].rounds >= failuresToWithdraw && !tool.IsBuiltIn {
			d.Status.WithdrawnTools = append(d.Status.WithdrawnTools, tool.Name)
		}
	}
	d.Tools = d.Tools.Without(d.Status.WithdrawnTools, withdrawnBecause)
}

// checkRepetition tells a model once that it is going round in circles, and then ends the task.
func checkRepetition(d *draft.Draft) {
	if d.Status.RepeatedRound == d.Status.Round || !lastRoundRepeats(d) {
		return
	}
	if d.Status.RepeatedRound > 0 {
		d.End(reins.ReasonRepeating, "the model kept repeating the same calls, to the same results")
		return
	}
	d.Status.RepeatedRound = d.Status.Round
}

// lastRoundRepeats reports whether every call of the last round was made lately with the same result.
// Looking again after a change is no repetition.
func lastRoundRepeats(d *draft.Draft) bool {
	var latest, earlier []*reins.StepStatus
	for i := range d.Status.Steps {
		switch step := &d.Status.Steps[i]; {
		case step.Skipped != "" || step.Round < d.Status.Round-repeatMemory:
		case step.Round == d.Status.Round:
			latest = append(latest, step)
		case step.Succeeded() && d.Tools.Usable[step.Tool] != nil && d.Tools.Usable[step.Tool].Spec.Risk != reins.RiskLow:
			earlier = []*reins.StepStatus{step}
		default:
			earlier = append(earlier, step)
		}
	}
	calls := map[string][]*reins.StepStatus{}
	for _, step := range earlier {
		call := callSignature(d, step)
		calls[call] = append(calls[call], step)
	}
	return len(latest) > 0 && !slices.ContainsFunc(latest, func(step *reins.StepStatus) bool {
		return !slices.ContainsFunc(calls[callSignature(d, step)], func(other *reins.StepStatus) bool { return sameResult(d, step, other) })
	})
}

func callSignature(d *draft.Draft, step *reins.StepStatus) string {
	planned := d.Planned(step)
	return text.Hash(planned.Type, planned.Tool, planned.Agent, planned.Args, planned.When, planned.Prompt, planned.Message)
}

func sameResult(d *draft.Draft, a, b *reins.StepStatus) bool {
	first, _ := d.Read.Result(a)
	second, _ := d.Read.Result(b)
	first.DurationMs, second.DurationMs = 0, 0
	return first == second && (a.Error == nil) == (b.Error == nil)
}
