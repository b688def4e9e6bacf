// Package memory is what a namespace learns from its incidents. It keeps the steps that explained one, to be run again
// on a repeat, and offers the old answer only while today's output bears it out.
package memory

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/triage"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/workload"
)

const (
	// MaxPerNamespace is how many Memories a namespace keeps.
	MaxPerNamespace = 100
	maxSteps        = 4
	maxAnswerBytes  = 1500
	maxArgsBytes    = 1000
	maxQuoteBytes   = 300
)

// IncidentOf is the same for the tasks of an alert's repeats. The task must have an alert.
func IncidentOf(task *reins.AgentTask) string {
	if incident := task.Labels[reins.LabelIncident]; incident != "" {
		return incident
	}
	labels := map[string]string{}
	for name, value := range task.Spec.Alerts[0].Labels {
		labels[name] = workload.OfName(string(value))
	}
	return text.Hash(labels)[:12]
}

// Name is the name of the Memory of a task.
func Name(task *reins.AgentTask) string {
	return text.Slug(task.Name, 50) + "-" + text.Hash(task.UID)[:8]
}

// Of returns what to remember of a task that an alert started, and that has come to an answer. argsOf returns a step's
// arguments as they ran, and quoted has the evidence of its answer and of its requests.
func Of(task *reins.AgentTask, status *reins.AgentTaskStatus, quoted []reins.Evidence, argsOf func(*reins.StepStatus) string) *reins.MemorySpec {
	labels := maps.Clone(task.Spec.Alerts[0].Labels)
	maps.DeleteFunc(labels, func(name string, value reins.AlertText) bool { return len(name)+len(value) > 200 })
	remembered := &reins.MemorySpec{
		Task: task.Name, Incident: IncidentOf(task), Labels: labels, Time: metav1.NewTime(status.CompletionTime.Time),
		Title:  text.Line(string(labels["alertname"])+" "+triage.About(task), 100),
		Answer: text.Clip(status.Result, maxAnswerBytes), Conclusion: status.Conclusion,
	}
	for _, evidence := range quoted[:min(len(quoted), maxSteps)] {
		remembered.Evidence = append(remembered.Evidence, reins.Evidence{Step: evidence.Step, Quote: text.Head(evidence.Quote, maxQuoteBytes)})
	}
	for i := range slices.Backward(status.Steps) {
		step := &status.Steps[i]
		// With nothing quoted, the last steps are the likeliest to have shown the cause.
		explains := len(quoted) == 0 || slices.ContainsFunc(quoted, func(evidence reins.Evidence) bool { return evidence.Step == step.ID })
		switch {
		case step.MadeChange() && len(remembered.Changes) < maxSteps:
			remembered.Changes = slices.Insert(remembered.Changes, 0, text.Line(step.Tool+" "+argsOf(step), 200))
		case explains && step.Succeeded() && step.Risk == reins.RiskLow && !triage.Is(task, step) && len(remembered.Steps) < maxSteps:
			if args := argsOf(step); len(args) <= maxArgsBytes {
				remembered.Steps = slices.Insert(remembered.Steps, 0, reins.Step{
					ID: step.ID, Type: reins.StepToolCall, Tool: step.Tool, Args: &runtime.RawExtension{Raw: []byte(args)},
				})
			}
		}
	}
	Update(remembered, status)
	return remembered
}

// Update takes in what is learned after a task has ended: whether its alert cleared, and what people made of it.
func Update(remembered *reins.MemorySpec, status *reins.AgentTaskStatus) {
	remembered.Outcome, remembered.Verdict, remembered.Comment = status.Outcome, status.Verdict(), ""
	for _, feedback := range status.Feedback {
		if feedback.Verdict == remembered.Verdict {
			remembered.Comment = cmp.Or(text.Line(feedback.Comment, 300), remembered.Comment)
		}
	}
}
