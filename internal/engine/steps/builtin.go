package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/memory"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/text"
)

// runBuiltIn runs a tool that needs no pod.
func runBuiltIn(d *draft.Draft, step reins.Step) (string, error) {
	if step.Tool == reins.ReadOutputTool {
		return readOutput(d, step)
	}
	past := d.Recall()
	if recorded, isReplay := past.Outputs[step.ID]; isReplay {
		return recorded, nil
	}
	if step.Tool == reins.ReadTaskTool {
		return readTask(d, past.About)
	}

	tool, err := d.Tools.Lookup(step.Tool)
	if err != nil {
		return "", err
	}
	call, err := bind(d, step, tool)
	if err != nil {
		return "", err
	}
	if lead := memory.Lead(d.Task, past.Memories); lead != nil && step.ID == memory.LastTimeID {
		today := make([]string, len(step.DependsOn))
		for i, id := range step.DependsOn {
			today[i] = text.Head(d.Scope().Result(id).Stdout, 256<<10)
		}
		return memory.LastTime(lead, today), nil
	}
	search, _ := call.Args["search"].(string)
	return memory.Search(past.Memories, search), nil
}

// readTask says how another task stands, within what the model is shown of one step. What is open comes first.
func readTask(d *draft.Draft, about *reins.AgentTask) (string, error) {
	if about == nil {
		return "", fmt.Errorf("task %q does not exist", d.Task.Spec.About)
	}
	status, room := &about.Status, 3*prompt.OutputTokens(d.Agent, d.Status)
	var parts []string
	add := func(label, content string, share int) {
		if content = strings.TrimSpace(content); content != "" {
			parts = append(parts, label+": "+text.Excerpt(content, max(room/share, 200)))
		}
	}
	add("The question is about task "+about.Name+", which is "+string(cmp.Or(status.Phase, reins.PhasePending)), status.Message, 16)
	add("It was asked", about.Spec.Input, 16)
	if len(about.Spec.Alerts) > 0 {
		add("Its alert", text.JSON(about.Spec.Alerts[0].Labels), 16)
	}
	if status.Outcome != nil {
		add("The alert is now", string(status.Outcome.State), 16)
	}
	for i := range status.Steps {
		if step := &status.Steps[i]; step.NeedsPerson() {
			add(fmt.Sprintf("Its step %s has not run, and waits for a person (%s)", step.ID, step.Request.Kind),
				strings.Join([]string{step.Tool + " " + step.Request.Args, step.Reason, cmp.Or(step.Request.Preview, step.Request.Message)}, "\n"), 4)
		}
	}
	if status.Archive != nil && status.Archive.TrimmedTime != nil {
		parts = append(parts, "Most of its steps and their output are no longer in the cluster.")
	}
	add("Its answer", status.Result, 6)
	if status.Verdict() == reins.VerdictWrong {
		parts = append(parts, "A person has marked that answer wrong.")
	}
	// Its Artifacts can go at any time, which must not end this task, so only its status is read.
	own := &reins.AgentTask{Spec: about.Spec, Status: *status.DeepCopy()}
	own.Status.Steps = slices.DeleteFunc(own.Status.Steps, func(step reins.StepStatus) bool { return !step.Done() })
	for i := range own.Status.Steps {
		step := &own.Status.Steps[i]
		step.PlanArtifact, cmp.Or(step.Result, &reins.Result{}).Artifact = "", ""
		// A model copies an expression that it is shown, and this task has neither those alerts nor those steps.
		args, err := plan.Scope{Alerts: about.Spec.Alerts, Result: func(string) reins.Result { return reins.Result{Truncated: true} }}.Args(step.Step)
		step.Args = nil
		if err == nil && len(args) > 0 {
			step.Args = &runtime.RawExtension{Raw: []byte(text.JSON(args))}
		}
	}
	findings := prompt.Context{Task: own, Status: &own.Status}.Findings(max(room-len(strings.Join(parts, "")), 1000))
	return strings.Join(append(parts, "What its steps found:\n"+cmp.Or(findings, "nothing so far")), "\n\n"), nil
}
