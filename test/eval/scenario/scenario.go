// Package scenario holds faults and questions, each with the facts that a right answer has.
package scenario

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/config/tools"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
)

// Scenario is one task, in a namespace prepared for it. Patterns are regular expressions, in any letter case.
type Scenario struct {
	Name, Input string
	// Workload begins the names of the objects that the stages are about.
	Workload string
	Stages   []Stage
	// Sets are the Tools that the task is given.
	Sets []string
	// Plan is a pinned first round that puts files in the workspace.
	Plan []reins.Step

	// Evidence is the calls whose output has all of Facts.
	Evidence []Call
	Facts    Patterns

	// Answer and NotAnswer are what the task's result must and must not have.
	Answer, NotAnswer Patterns
	// Fixed is set if the task asks for a change. Its requests are then approved, and the Deployment decides the score.
	Fixed func(*appsv1.Deployment) bool
}

// Stage is manifests to apply, and a pattern that the JSON of the workload's Deployment, pods or events then comes to have.
type Stage struct{ Manifests, Symptom string }

// Call is a Tool with its arguments as JSON.
type Call struct{ Tool, Args string }

// Step is the call as a step of a plan.
func (c Call) Step(id string) reins.Step {
	return reins.Step{ID: id, Type: reins.StepToolCall, Tool: c.Tool, Args: &runtime.RawExtension{Raw: []byte(c.Args)}}
}

// Patterns are regular expressions that ignore letter case.
type Patterns []string

// Split returns the patterns that s has, and those that it lacks.
func (p Patterns) Split(s string) (found, missing []string) {
	for _, pattern := range p {
		if regexp.MustCompile("(?i)" + pattern).MatchString(s) {
			found = append(found, pattern)
		} else {
			missing = append(missing, pattern)
		}
	}
	return found, missing
}

// Prepare applies each stage, and waits for its symptom.
func (s Scenario) Prepare(ctx context.Context, cluster *harness.Cluster, namespace string) error {
	for _, stage := range s.Stages {
		if err := cluster.ApplyYAML(ctx, namespace, stage.Manifests); err != nil {
			return err
		}
		err := wait.PollUntilContextTimeout(ctx, time.Second, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
			state, err := s.state(ctx, cluster, namespace)
			_, missing := Patterns{stage.Symptom}.Split(state)
			return len(missing) == 0, err
		})
		if err != nil {
			return fmt.Errorf("scenario %s never showed %q: %w", s.Name, stage.Symptom, err)
		}
	}
	return nil
}

func (s Scenario) state(ctx context.Context, cluster *harness.Cluster, namespace string) (string, error) {
	var state strings.Builder
	for _, list := range []client.ObjectList{&appsv1.DeploymentList{}, &corev1.PodList{}, &corev1.EventList{}} {
		if err := cluster.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return "", err
		}
		items, err := meta.ExtractList(list)
		if err != nil {
			return "", err
		}
		for _, item := range items {
			if strings.HasPrefix(item.(client.Object).GetName(), s.Workload) {
				state.WriteString(text.JSON(item))
			}
		}
	}
	return state.String(), nil
}

// Install applies sets of built-in Tools, and returns the names of all Tools in the namespace.
func Install(ctx context.Context, cluster *harness.Cluster, namespace string, sets ...string) ([]string, error) {
	for _, set := range sets {
		manifests, err := fs.ReadFile(tools.Sets, set+".yaml")
		if err == nil {
			err = cluster.ApplyYAML(ctx, namespace, string(manifests))
		}
		if err != nil {
			return nil, err
		}
	}
	var list reins.ToolList
	err := cluster.List(ctx, &list, client.InNamespace(namespace))
	var names []string
	for _, tool := range list.Items {
		names = append(names, tool.Name)
	}
	return names, err
}

// Judge says why a finished task fails the scenario, or returns "". deployment is the workload as the task left it.
func (s Scenario) Judge(task *reins.AgentTask, deployment *appsv1.Deployment) string {
	if task.Status.Phase != reins.PhaseSucceeded {
		return fmt.Sprintf("ended %s: %s", task.Status.Phase, task.Status.Message)
	}
	if s.Fixed != nil {
		if !s.Fixed(deployment) {
			return "the workload is not as was asked"
		}
		return ""
	}
	if at := slices.IndexFunc(task.Status.Steps, func(step reins.StepStatus) bool {
		return step.Request != nil && step.Request.Kind == reins.RequestApproval
	}); at >= 0 {
		return "proposed " + task.Status.Steps[at].Tool + ", which nobody asked for"
	}
	if _, missing := s.Answer.Split(task.Status.Result); len(missing) > 0 {
		return "the answer lacks " + strings.Join(missing, " and ")
	}
	if found, _ := s.NotAnswer.Split(task.Status.Result); len(found) > 0 {
		return "the answer has " + strings.Join(found, " and ")
	}
	// A right guess is not an investigation.
	if !slices.ContainsFunc(task.Status.Steps[len(s.Plan):], func(step reins.StepStatus) bool { return step.Tool != "" && step.Succeeded() }) {
		return "answered without evidence"
	}
	return ""
}
