// Package triage is the look that a task takes at the cluster before its first model call.
package triage

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/text"
)

// The Tools that triage runs, and the ids of their steps.
const (
	Tool, StepID               = "find-problems", "triage"
	ClusterTool, ClusterStepID = "find-cluster-problems", "triage-cluster"
)

// maxAboutBytes is how much of a task's input is searched for names.
const maxAboutBytes = 2000

// subjectLabels are the labels by which alerts name an object. Those of kube-state-metrics come first: on its
// alerts, service and job name the exporter itself.
var subjectLabels = [][]string{
	{"deployment", "statefulset", "daemonset", "cronjob", "job_name", "replicaset", "workload", "horizontalpodautoscaler", "persistentvolumeclaim", "poddisruptionbudget", "ingress"},
	{"exported_pod"}, {"pod", "pod_name", "kubernetes_pod_name"},
	{"exported_service"}, {"service", "app", "application", "job"},
}

type arguments struct {
	About     string `json:"about,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// Steps returns the first round of a task, or nothing if its Agent does no triage.
func Steps(task *reins.AgentTask, agent *reins.AgentSpec, tools registry.Set) (steps []reins.Step) {
	if !ptr.Deref(agent.Triage, true) || len(task.Spec.Plan) > 0 {
		return nil
	}
	args := subject(task)
	add := func(id, name string, args arguments) {
		encoded := text.JSON(arguments{expr.Escape(args.About), expr.Escape(args.Namespace)})
		if tool := tools.Usable[name]; tool != nil && !tool.NeedsApproval() {
			steps = append(steps, reins.Step{ID: id, Type: reins.StepToolCall, Tool: name, Args: &runtime.RawExtension{Raw: []byte(encoded)}})
		}
	}
	add(StepID, Tool, args)
	add(ClusterStepID, ClusterTool, arguments{Namespace: args.Namespace})
	return steps
}

// About names the objects that a task is about.
func About(task *reins.AgentTask) string { return subject(task).About }

// subject is what a task is about: the objects that its alerts' labels name, or else its input.
func subject(task *reins.AgentTask) (args arguments) {
	var names []string
	for _, alert := range task.Spec.Alerts {
		namespace := string(cmp.Or(alert.Labels["exported_namespace"], alert.Labels["namespace"], alert.Labels["kubernetes_namespace"]))
		args.Namespace = cmp.Or(args.Namespace, text.Line(namespace, 63))
		if namespace != args.Namespace {
			continue
		}
		for _, group := range subjectLabels {
			before := len(names)
			for _, label := range group {
				if value := alert.Labels[label]; value != "" {
					names = append(names, string(value))
				}
			}
			if len(names) > before {
				break
			}
		}
	}
	args.About = text.Line(cmp.Or(strings.Join(slices.Compact(names), " "), task.Spec.Input), maxAboutBytes)
	return args
}

// Is reports whether a step is part of its task's triage.
func Is(task *reins.AgentTask, step *reins.StepStatus) bool {
	return step.Round == 1 && len(task.Spec.Plan) == 0 && (step.ID == StepID && step.Tool == Tool || step.ID == ClusterStepID && step.Tool == ClusterTool)
}

// Rounds returns 1 if a task's first round was its triage, and otherwise 0.
func Rounds(task *reins.AgentTask, status *reins.AgentTaskStatus) int32 {
	if len(status.Steps) > 0 && Is(task, &status.Steps[0]) {
		return 1
	}
	return 0
}
