package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/plan"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/triage"
)

func (p *pass) startPinnedPlan() {
	pinned := p.Task.Spec.Plan
	if p.status.Round > 0 || len(pinned) == 0 {
		return
	}
	for _, step := range pinned {
		if p.Tools.Missing[step.Tool] != "" {
			p.require(reins.ReasonToolNotFound, p.missingTool(step.Tool))
			return
		}
	}
	steps, err := plan.Check(pinned, plan.Setting{Tools: p.tools, HasModel: p.agent.Model != nil})
	if err != nil {
		p.end(reins.ReasonInvalidPlan, "spec.plan: "+err.Error())
		return
	}
	p.addRound(steps)
}

func (p *pass) missingTool(name string) string {
	return text.Line(fmt.Sprintf("Tool %q %s", name, p.Tools.Missing[name]), 500)
}

func (p *pass) addRound(steps []reins.Step) {
	work := 0
	for _, step := range steps {
		if step.Type != reins.StepStop {
			work++
		}
	}
	total := work
	for _, step := range p.status.Steps {
		if step.Type != reins.StepStop {
			total++
		}
	}
	if work > 0 && total > int(p.limits.maxSteps) {
		p.end(reins.ReasonLimitExceeded, fmt.Sprintf("the plan would bring the task to %d steps, and maxSteps is %d", total, p.limits.maxSteps))
		return
	}
	p.status.Round++
	for _, step := range steps {
		p.recordStep(step)
	}
	if work > 0 && p.isPlanOnly() {
		lines := []string{"This is the plan. None of it was run."}
		for _, step := range steps {
			lines = append(lines, text.JSON(step))
		}
		p.recordAnswer(strings.Join(lines, "\n"))
		p.end(reins.ReasonPlanned, "the plan was stored, and not run")
	}
}

func (p *pass) isPlanOnly() bool { return p.Task.Spec.PlanOnly || p.agent.Mode == reins.ModePlanOnly }

// runSteps advances every step whose dependencies have ended, until that ends no more of them.
func (p *pass) runSteps() {
	visited := map[string]bool{}
	for again := true; again; {
		again = false
		for step := range p.openSteps {
			if p.status.End != nil {
				return
			}
			if visited[step.ID] || step.Type == reins.StepStop || !p.isUnblocked(step) {
				continue
			}
			visited[step.ID] = true
			if why := p.skipReason(step); why != "" {
				p.skip(step, why)
			} else {
				p.runStep(step)
			}
			again = again || step.Done()
		}
	}
}

func (p *pass) isUnblocked(step *reins.StepStatus) bool {
	return !slices.ContainsFunc(step.DependsOn, func(id string) bool { return !p.step(id).Done() })
}

func (p *pass) skipReason(step *reins.StepStatus) string {
	for _, id := range step.DependsOn {
		switch before := p.step(id); {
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

func (p *pass) runStep(step *reins.StepStatus) {
	switch {
	case step.Type == reins.StepCondition:
		holds, err := p.scope().Holds(p.planned(step).When)
		p.settle(step, fmt.Sprint(holds), reins.ReasonInvalidExpression, err)
	case step.Type == reins.StepModelCall:
		p.runModelStep(step)
	case step.Type == reins.StepAsk:
		p.runAsk(step)
	case step.Tool == reins.ReadOutputTool:
		page, err := p.readOutput(step)
		p.settle(step, page, reins.ReasonInvalidArguments, err)
	case step.Release == nil:
		p.runTool(step)
	}
}

// settle ends a step that needed no pod.
func (p *pass) settle(step *reins.StepStatus, stdout, reason string, err error) {
	if p.begin(step); err != nil {
		p.fail(step, reason, err.Error())
		return
	}
	p.recordResult(step, reins.Result{Stdout: stdout})
	p.finish(step)
}

// endRound does what follows once nothing in the round can still run: a Stop, or the next plan.
func (p *pass) endRound() {
	if p.status.End != nil || p.held != nil || p.anyOpen(func(step *reins.StepStatus) bool { return step.Type != reins.StepStop }) {
		return
	}
	pinned := p.status.Round == 1 && len(p.Task.Spec.Plan) > 0
	stop, answer := p.reachStops(pinned)
	failed := slices.IndexFunc(p.status.Steps, func(step reins.StepStatus) bool { return step.Error != nil })
	// A runbook that reached a Stop is over, even if the Stop's message could not be written.
	brokenStop := pinned && slices.ContainsFunc(p.status.Steps, func(step reins.StepStatus) bool { return step.Type == reins.StepStop && step.Error != nil })
	switch {
	case stop == nil && p.agent.Model != nil && !brokenStop:
		p.planRound()
	case stop == nil && p.status.Round == 0:
		p.require(reins.ReasonNoModel, fmt.Sprintf("Agent %q has no model, so it runs only tasks that have a plan", p.Task.Spec.Agent))
	case stop != nil && stop.Outcome == reins.OutcomeFailed:
		p.recordAnswer(answer)
		p.conclude(stop)
		p.end(reins.ReasonStopped, cmp.Or(answer, "the plan reached a Stop with the outcome Failed"))
	case failed >= 0 && (pinned || stop == nil):
		step := p.status.Steps[failed]
		p.end(reins.ReasonStepFailed, fmt.Sprintf("step %s failed (%s): %s", step.ID, step.Error.Reason, step.Error.Message))
	case stop == nil && !pinned:
		p.require(reins.ReasonNoModel, fmt.Sprintf("Agent %q no longer has a model", p.Task.Spec.Agent))
	default:
		if stop == nil {
			answer = p.prompts(nil).Findings(maxFindingsBytes)
		} else {
			p.conclude(stop)
		}
		p.recordAnswer(answer)
		p.end(reins.ReasonCompleted, cmp.Or(answer, "every step succeeded"))
	}
}

func (p *pass) conclude(stop *reins.StepStatus) {
	p.status.Conclusion, p.status.Evidence = stop.Conclusion, p.checkedEvidence(stop)
}

// checkedEvidence returns those of a step's quotations that a Tool printed or a person said.
func (p *pass) checkedEvidence(step *reins.StepStatus) []reins.Evidence {
	return plan.CheckEvidence(p.planned(step).Evidence, func(id string) []string {
		quoted := p.status.Step(id)
		if quoted == nil || quoted.Type != reins.StepToolCall && quoted.Type != reins.StepAsk {
			return nil
		}
		result, _ := p.read.Result(quoted)
		return []string{result.Stdout, result.Stderr}
	})
}

// reachStops ends the round's Stops, and returns the one that counts with its message. Failed wins.
func (p *pass) reachStops(pinned bool) (winner *reins.StepStatus, answer string) {
	for step := range p.openSteps {
		// A model has seen the results that its Stop refers to, failed or not.
		if why := p.skipReason(step); why != "" && pinned {
			p.skip(step, why)
			continue
		}
		p.begin(step)
		message, err := p.scope().Text(p.planned(step).Message)
		if err != nil {
			p.fail(step, reins.ReasonInvalidExpression, err.Error())
			continue
		}
		p.finish(step)
		if winner == nil || (step.Outcome == reins.OutcomeFailed && winner.Outcome != reins.OutcomeFailed) {
			winner, answer = step, message
		}
	}
	return winner, answer
}

// triage returns the steps that come before the first model call, if they are due and leave room for others.
func (p *pass) triage() []reins.Step {
	if p.status.Round > 0 || p.status.Usage.ModelCalls > 0 || p.isPlanOnly() {
		return nil
	}
	if steps := triage.Steps(p.Task, p.agent, p.tools); len(steps) < int(p.limits.maxSteps) {
		return steps
	}
	return nil
}

func (p *pass) planRound() {
	if p.isCalling("") {
		return
	}
	// Tools that never come are done without: one broken Tool must not stop every task of the Agent.
	if missing := slices.Sorted(maps.Keys(p.Tools.Missing)); len(missing) > 0 && p.status.Usage.ModelCalls == 0 && triage.Rounds(p.Task, p.status) == 0 && p.await() {
		p.held = &reins.Cause{Reason: reins.ReasonToolNotFound, Message: p.missingTool(missing[0])}
		return
	}
	if steps := p.triage(); len(steps) > 0 {
		p.addRound(steps)
		p.runSteps()
		// A rule may have denied them all at once.
		if p.anyOpen(func(*reins.StepStatus) bool { return true }) {
			return
		}
	}
	if p.status.Round-triage.Rounds(p.Task, p.status) >= p.limits.maxRounds {
		p.end(reins.ReasonLimitExceeded, fmt.Sprintf("the task reached maxRounds, which is %d", p.limits.maxRounds))
		return
	}
	p.withdrawFailingTools()
	if p.checkRepetition(); p.status.End == nil {
		p.callPlanner()
	}
}
