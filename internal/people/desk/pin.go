package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/text"
)

// Runbook is a task that repeats an ended task's successful steps with no model. It also says which steps it leaves out, and why.
func (d *Desk) Runbook(ctx context.Context, task *reins.AgentTask) (runbook *reins.AgentTask, omissions []string, err error) {
	if !task.Done() {
		return nil, nil, fmt.Errorf("task %s has not ended, so its runbook would stop halfway", task.Name)
	}
	if err := archive.RequireWhole(task); err != nil {
		return nil, nil, err
	}
	read, whole := d.Contents(ctx, task), task.DeepCopy()
	for i := range whole.Status.Steps {
		step := &whole.Status.Steps[i]
		if step.Step, err = read.Planned(step); err != nil {
			return nil, nil, err
		}
	}
	if runbook, omissions = pin(whole); runbook == nil {
		err = fmt.Errorf("task %s has no successful ToolCall to repeat", task.Name)
	}
	return runbook, omissions, err
}

// pin returns the runbook of a task, or nil if it would run no Tool, and says which steps it leaves out and why.
func pin(task *reins.AgentTask) (*reins.AgentTask, []string) {
	steps, omissions := repeatable(task.Status.Steps)
	if !slices.ContainsFunc(steps, func(step reins.StepStatus) bool { return step.Type == reins.StepToolCall }) {
		return nil, omissions
	}
	plan := inOneRound(steps)
	runbook := &reins.AgentTask{
		TypeMeta:   metav1.TypeMeta{APIVersion: reins.GroupVersion.String(), Kind: "AgentTask"},
		ObjectMeta: metav1.ObjectMeta{Name: strings.TrimRight(text.Head(task.Name, 200), "-.") + "-pinned"},
		Spec: reins.AgentTaskSpec{
			Agent: task.Spec.Agent, Workspace: task.Spec.Workspace, Queue: task.Spec.Queue,
			Input: "Repeat the steps of " + task.Name,
			Plan:  append(plan, stops(plan)...),
		},
	}
	if strings.Contains(text.JSON(plan), "alert") {
		runbook.Spec.Alerts = task.Spec.Alerts
	}
	return runbook, omissions
}

// repeatable keeps the steps that succeeded and need no model, and the Conditions that guard them.
func repeatable(all []reins.StepStatus) (kept []reins.StepStatus, omissions []string) {
	why := map[string]string{}
	for _, step := range all {
		switch {
		case step.Type == reins.StepStop:
		case !step.Succeeded():
			why[step.ID] = "it did not succeed"
		case step.Type == reins.StepModelCall:
			why[step.ID] = "it calls a model"
		case step.Type == reins.StepDelegate:
			why[step.ID] = "it asks another Agent"
		case step.Tool == reins.ReadOutputTool, step.Tool == reins.ReadTaskTool:
			why[step.ID] = "it only read another step's output"
		default:
			kept = append(kept, step)
		}
	}
	for before := -1; before != len(kept); {
		before = len(kept)
		needed := map[string]bool{}
		for _, step := range kept {
			for _, id := range step.DependsOn {
				needed[id] = true
				if why[id] != "" {
					why[step.ID] = "it depends on " + id
				}
			}
		}
		kept = slices.DeleteFunc(kept, func(step reins.StepStatus) bool {
			return why[step.ID] != "" || step.Type == reins.StepCondition && !needed[step.ID]
		})
	}
	for _, step := range all {
		if why[step.ID] != "" {
			omissions = append(omissions, step.ID+": "+why[step.ID])
		}
	}
	return kept, omissions
}

// inOneRound keeps the order of the rounds as dependencies: a look after a change must still come after it.
func inOneRound(steps []reins.StepStatus) (plan []reins.Step) {
	var ends []string
	for _, round := range view.Rounds(steps) {
		var last []string
		for _, step := range round {
			last = append(last, step.ID)
		}
		own := slices.Clone(last)
		for _, step := range round {
			last = slices.DeleteFunc(last, func(id string) bool { return slices.Contains(step.DependsOn, id) })
			if !slices.ContainsFunc(step.DependsOn, func(id string) bool { return slices.Contains(own, id) }) {
				step.DependsOn = slices.Compact(slices.Sorted(slices.Values(slices.Concat(step.DependsOn, ends))))
			}
			plan = append(plan, step.Step)
		}
		ends = last
	}
	return plan
}

// stops returns the two Stops that end a runbook. The first answers with the new output. The second depends on nothing, so that no model takes
// over when a step fails or a Condition turns out false.
func stops(plan []reins.Step) []reins.Step {
	unused := func(id string) string {
		for slices.ContainsFunc(plan, func(step reins.Step) bool { return step.ID == id }) {
			id += "_"
		}
		return id
	}
	var sections []string
	for _, step := range plan {
		if step.Type == reins.StepToolCall {
			sections = append(sections, fmt.Sprintf("%s:\n```\n{{ steps[%q].stdout }}\n```\n", step.ID, step.ID))
		}
	}
	return []reins.Step{
		{ID: unused("answer"), Type: reins.StepStop, Message: strings.Join(sections, "\n")},
		{ID: unused("otherwise"), Type: reins.StepStop, Message: "Not every step ran. See the steps for their output."},
	}
}
