// Package scenario holds faults and questions, each with the facts that a right answer has.
package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
)

// Group is one of the lists of scenarios, which are scored apart.
type Group struct {
	Name      string
	Scenarios []Scenario
}

// Groups holds every scenario.
var Groups = []Group{{"plain", Plain}, {"hard", amongNoise(Hard)}, {"held-out", amongNoise(HeldOut)}}

// Scenario is one task, in a namespace prepared for it. Patterns are regular expressions, in any letter case.
type Scenario struct {
	Name, Input string
	// Workload begins the names of the objects that the stages are about.
	Workload string
	Stages   []Stage
	// Privileged lifts the Pod Security level of its namespaces.
	Privileged bool
	// Wide lets the set read see the whole cluster, as the role view does.
	Wide bool
	// Sets are the Tools that the task is given.
	Sets []string
	// Plan is a pinned first round that puts files in the workspace.
	Plan []reins.Step

	// Evidence is the calls whose output has all of Facts.
	Evidence []Lookup
	Facts    Patterns

	// Cause is what one of the first three findings of triage must have. It is unset where no fault is to be found.
	Cause Patterns

	// Conclusions are those that a right answer may have. Unset allows any.
	Conclusions []reins.Conclusion
	// Answer and NotAnswer are what the task's result must and must not have.
	Answer, NotAnswer Patterns
	// Fixed is set if the task asks for a change. Its requests are then approved, and the Deployment decides the score.
	Fixed func(*appsv1.Deployment) bool
}

// Stage is manifests to apply, and a pattern that the workload's objects, events or logs then come to have.
// In the manifests, ${HERE} is the task's namespace, ${PEER} is a second one, and ${REWRITER:PATCH} is the
// clientConfig of a webhook that answers with that JSON patch.
type Stage struct {
	Manifests, Symptom string
	// Of takes the place of the scenario's Workload for this stage.
	Of string
	// Delete deletes the objects of the manifests instead.
	Delete bool
}

// Lookup is a Tool with its arguments as JSON.
type Lookup struct{ Tool, Args string }

// Step is the call as a step of a plan.
func (c Lookup) Step(id string) reins.Step {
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

var finding = regexp.MustCompile(`(?m)^[123]\. .*(\n   .*)*`)

// ShowsCause reports whether one of the first three findings in the output of find-problems has the cause.
func (s Scenario) ShowsCause(output string) bool {
	return slices.ContainsFunc(finding.FindAllString(output, -1), func(one string) bool {
		_, missing := s.Cause.Split(one)
		return len(missing) == 0
	})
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
	if s.Conclusions != nil && !slices.Contains(s.Conclusions, task.Status.Conclusion) {
		return fmt.Sprintf("the conclusion is %q", task.Status.Conclusion)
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
