package artifact

import (
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
)

// Names lists the Artifacts that a task's status refers to.
func Names(task *reins.AgentTask) []string {
	if task.Trimmed() {
		return nil
	}
	status := &task.Status
	names := append([]string{status.ResultArtifact}, status.SetupArtifacts...)
	for i := range status.Steps {
		step := &status.Steps[i]
		names = append(names, step.PlanArtifact)
		if step.Request != nil {
			names = append(names, step.Request.Artifact)
		}
		if step.Result != nil {
			names = append(names, step.Result.Artifact, step.Result.FilesArtifact)
		}
	}
	for number := int32(1); number <= status.Usage.ModelCalls; number++ {
		if !slices.ContainsFunc(status.Calls, func(call reins.ModelCall) bool { return call.Number == number && !hasExchange(call) }) {
			names = append(names, CallName(task.UID, number))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func hasExchange(call reins.ModelCall) bool {
	return call.CompletionTime != nil && (call.Error == nil || call.Error.Reason != reins.ReasonDeleted)
}
