package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/text"
)

// startPinnedPlan makes spec.plan the first round, or returns the wait for one of its Tools.
func (l *loop) startPinnedPlan() *reins.Wait {
	if l.Status.Round == 0 && l.Task.Spec.Probe {
		addRound(l.Draft, probes(l.Tools))
	}
	pinned := l.Task.Spec.Plan
	if l.Status.Round > 0 || len(pinned) == 0 {
		return nil
	}
	for _, step := range pinned {
		if l.Tools.Missing[step.Tool] != "" {
			return l.Require(l.Status.Waiting, reins.ReasonToolNotFound, l.Tools.Explain(step.Tool))
		}
	}
	if checked, err := plan.Check(pinned, plan.Setting{Tools: l.Tools, HasModel: l.Agent.Model != nil, Delegates: l.Agent.Delegates}); err != nil {
		l.End(reins.ReasonInvalidPlan, "spec.plan: "+err.Error())
	} else {
		addRound(l.Draft, checked)
	}
	return nil
}

// probes has a step for each pod template, named after the first Tool that has it.
func probes(tools registry.Set) (steps []reins.Step) {
	seen := map[string]bool{}
	for _, tool := range tools.Sorted() {
		if !tool.IsBuiltIn && !seen[tool.Template] {
			seen[tool.Template], steps = true, append(steps, reins.Step{ID: tool.Name, Type: reins.StepToolCall, Tool: tool.Name})
		}
	}
	return append(steps, reins.Step{ID: "_end", Type: reins.StepStop})
}

func addRound(d *draft.Draft, steps []reins.Step) {
	work := 0
	for _, step := range steps {
		if step.Type != reins.StepStop {
			work++
		}
	}
	total := work
	for _, step := range d.Status.Steps {
		if step.Type != reins.StepStop {
			total++
		}
	}
	if work > 0 && total > int(d.Limits.MaxSteps) {
		d.End(reins.ReasonLimitExceeded, fmt.Sprintf("the plan would bring the task to %d steps, and maxSteps is %d", total, d.Limits.MaxSteps))
		return
	}
	d.Status.Round++
	for _, step := range steps {
		d.AddStep(step)
	}
	if work > 0 && d.IsPlanOnly() {
		lines := []string{"This is the plan. None of it was run."}
		for _, step := range steps {
			lines = append(lines, text.JSON(step))
		}
		d.SetAnswer(strings.Join(lines, "\n"))
		d.End(reins.ReasonPlanned, "the plan was stored, and not run")
	}
}

// runSteps advances every step whose dependencies have ended, until that ends no more of them.
func (l *loop) runSteps() {
	visited := map[string]bool{}
	for again := true; again; {
		again = false
		for step := range l.OpenSteps {
			executor := l.executors.For(step)
			if l.Status.End != nil || executor == nil || visited[step.ID] || step.RunningTry() != nil || !isUnblocked(l.Draft, step) {
				continue
			}
			visited[step.ID] = true
			if why := skipReason(l.Draft, step); why != "" {
				l.Skip(step, why)
			} else {
				step.Waiting = executor.Advance(step)
			}
			again = again || step.Done()
		}
	}
}

func isUnblocked(d *draft.Draft, step *reins.StepStatus) bool {
	return !slices.ContainsFunc(step.DependsOn, func(id string) bool { return !d.Step(id).Done() })
}

func skipReason(d *draft.Draft, step *reins.StepStatus) string {
	for _, id := range step.DependsOn {
		switch before := d.Step(id); {
		case before.Error != nil:
			return id + " failed"
		case before.Skipped != "":
			return id + " was skipped"
		case before.Type == reins.StepCondition && before.Result.Stdout == "false":
			return id + " is false"
		}
	}
	return ""
}

// endRound does what follows once nothing in the round can still run: a Stop, or the next plan.
// It returns what that waits for.
func (l *loop) endRound() *reins.Wait {
	if l.Status.End != nil || l.AnyOpen(func(step *reins.StepStatus) bool { return step.Type != reins.StepStop }) {
		return nil
	}
	pinned := l.Status.Round == 1 && (len(l.Task.Spec.Plan) > 0 || l.Task.Spec.Probe)
	stop, answer := reachStops(l.Draft, pinned)
	failed := slices.IndexFunc(l.Status.Steps, func(step reins.StepStatus) bool { return step.Error != nil })
	// A runbook that reached a Stop is over, even if the Stop's message could not be written.
	brokenStop := pinned && slices.ContainsFunc(l.Status.Steps, func(step reins.StepStatus) bool { return step.Type == reins.StepStop && step.Error != nil })
	switch {
	case stop == nil && l.Agent.Model != nil && !brokenStop:
		return l.planRound()
	case stop == nil && l.Status.Round == 0:
		return l.Require(l.Status.Waiting, reins.ReasonNoModel, fmt.Sprintf("Agent %q has no model, so it runs only tasks that have a plan", l.Task.Spec.Agent))
	case stop != nil && stop.Outcome == reins.OutcomeFailed:
		conclude(l.Draft, stop, answer)
		l.End(reins.ReasonStopped, cmp.Or(answer, "the plan reached a Stop with the outcome Failed"))
	case failed >= 0 && (pinned || stop == nil):
		step := l.Status.Steps[failed]
		l.End(reins.ReasonStepFailed, fmt.Sprintf("step %s failed (%s): %s", step.ID, step.Error.Reason, step.Error.Message))
	case stop == nil && !pinned:
		return l.Require(l.Status.Waiting, reins.ReasonNoModel, fmt.Sprintf("Agent %q no longer has a model", l.Task.Spec.Agent))
	default:
		if stop == nil {
			stop, answer = &reins.StepStatus{}, l.Prompts(nil).Findings(maxFindingsBytes)
		}
		conclude(l.Draft, stop, answer)
		l.End(reins.ReasonCompleted, cmp.Or(answer, "every step succeeded"))
	}
	return nil
}

func conclude(d *draft.Draft, stop *reins.StepStatus, answer string) {
	d.SetAnswer(answer)
	d.Status.Conclusion, d.Status.Evidence = stop.Conclusion, d.CheckedEvidence(stop)
}

// reachStops ends the round's Stops, and returns the one that counts with its message. Failed wins.
func reachStops(d *draft.Draft, pinned bool) (winner *reins.StepStatus, answer string) {
	for step := range d.OpenSteps {
		// A model has seen the results that its Stop refers to, failed or not.
		if why := skipReason(d, step); why != "" && pinned {
			d.Skip(step, why)
			continue
		}
		d.Begin(step)
		message, err := d.Scope().Text(d.Planned(step).Message)
		if err != nil {
			d.Fail(step, reins.ReasonInvalidExpression, err.Error())
			continue
		}
		d.Finish(step)
		if winner == nil || (step.Outcome == reins.OutcomeFailed && winner.Outcome != reins.OutcomeFailed) {
			winner, answer = step, message
		}
	}
	return winner, answer
}
