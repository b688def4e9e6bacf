// Package draft is the next status of a task while it is being decided. It keeps that status within its size
// limit, and notes when to decide again.
package draft

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

// Facts are what every part of a decision goes by.
type Facts struct {
	// Task is as it is stored, and is never changed.
	Task *reins.AgentTask
	// Agent is nil if it does not exist. A Draft then has an empty one, so that defaults apply.
	Agent *reins.AgentSpec
	// AgentRef says where that Agent is. Unset means in the task's namespace.
	AgentRef *reins.AgentRef
	Tools    registry.Set
	// Past is nil until a Draft has asked for it.
	Past *Past
	// Session is nil if the task names none.
	Session *reins.SessionSpec
	Now     time.Time
	// Read looks up an Artifact. A name stands for the same bytes for ever, so the answer is a constant. Artifacts
	// are read one at a time because those of one task need not fit in memory together.
	Read artifact.Reader
}

// Past is what a task may know of others in its namespace.
type Past struct {
	Memories []reins.MemorySpec
	// About is the task that spec.about names, or nil if there is none.
	About *reins.AgentTask
	// Outputs holds, in a replay, what the steps that read the Past printed, by their ids.
	Outputs map[string]string
}

// Draft is a task's next status, with the Artifacts that it refers to.
type Draft struct {
	Facts
	Status    *reins.AgentTaskStatus
	Limits    Limits
	Artifacts []artifact.Content
	// WakeAt is when to decide again if nothing happens. Zero means never.
	WakeAt time.Time
	// ReadErr is the first failed read. It voids the Draft, so readers need not check.
	ReadErr error

	// NeedsPast voids the Draft, which is to be made again with the Past.
	NeedsPast bool

	index map[string]int
	// size is the status's size in bytes, or 0 until someone needs it.
	size int
	// budget is shared by all the expressions of one decision.
	budget expr.Budget
}

// New starts a Draft from the stored status.
func New(facts Facts) *Draft {
	d := &Draft{Facts: facts, Status: facts.Task.Status.DeepCopy(), index: map[string]int{}}
	d.Now = d.Now.Truncate(time.Microsecond) // Status holds no finer time.
	d.Agent, d.Read = cmp.Or(d.Agent, &reins.AgentSpec{}), d.withUnstored(facts.Read)
	d.Limits = limitsOf(d.Agent.Limits, d.Task.Spec.Limits)
	for i := range d.Status.Steps {
		d.index[d.Status.Steps[i].ID] = i
	}
	return d
}

// Reached reports whether a moment has come, and asks to be woken for it if not.
func (d *Draft) Reached(moment time.Time) bool {
	if !d.Now.Before(moment) {
		return true
	}
	if d.WakeAt.IsZero() || moment.Before(d.WakeAt) {
		d.WakeAt = moment
	}
	return false
}

// Recall returns the Past. If that has not been read, it asks for it, and returns an empty one.
func (d *Draft) Recall() *Past {
	d.NeedsPast = d.NeedsPast || d.Past == nil
	return cmp.Or(d.Past, &Past{})
}

// Deadline is when a task that has started runs out of time, unless it is paused.
func (d *Draft) Deadline() time.Time {
	return d.Status.StartTime.Add(d.Limits.Timeout + time.Duration(d.Status.PausedMs)*time.Millisecond)
}

// Stamp is the present moment, for a field of status.
func (d *Draft) Stamp() *metav1.MicroTime { return &metav1.MicroTime{Time: d.Now} }

// Wait returns a wait that carries on the one before if that is of the same kind, and otherwise begins now.
func (d *Draft) Wait(before *reins.Wait, kind reins.WaitKind, reason, message string) *reins.Wait {
	wait := &reins.Wait{For: kind, Cause: reins.Cause{Reason: reason, Message: text.Line(message, 700)}, Since: *d.Stamp()}
	if before.Is(kind) {
		wait.Since = before.Since
	}
	return wait
}

// AwaitObject is Wait for something that is missing, which Git may yet apply. It returns nil after startTimeout.
func (d *Draft) AwaitObject(before *reins.Wait, reason, message string) *reins.Wait {
	if wait := d.Wait(before, reins.WaitObject, reason, message); !d.Reached(wait.Since.Add(d.Limits.StartTimeout)) {
		return wait
	}
	return nil
}

// Require is AwaitObject for something that the task cannot do without. After startTimeout it ends the task.
func (d *Draft) Require(before *reins.Wait, reason, message string) *reins.Wait {
	wait := d.AwaitObject(before, reason, message)
	if wait == nil {
		d.End(reason, message)
	}
	return wait
}

// End records why the task ends. Commands that are running may finish: a change is not cut off halfway.
func (d *Draft) End(reason, message string) {
	if d.Status.End == nil {
		d.Status.End = &reins.Cause{Reason: reason, Message: text.Line(message, 1000)}
	}
}

// IsPlanOnly reports whether the task may store a plan but run none of it.
func (d *Draft) IsPlanOnly() bool { return d.Task.Spec.PlanOnly || d.Agent.Mode == reins.ModePlanOnly }

// UsesSharedAgent is the task's method of that name, by the status that is being drafted.
func (d *Draft) UsesSharedAgent() bool {
	return d.Status.Agent != nil && d.Status.Agent.Namespace != d.Task.Namespace
}

// AlertResolved reports whether the alerts behind the task have stopped firing.
func (d *Draft) AlertResolved() bool {
	_, resolved := d.Task.Annotations[reins.AnnotationResolved]
	return resolved
}

// Step returns a step that exists.
func (d *Draft) Step(id string) *reins.StepStatus { return &d.Status.Steps[d.index[id]] }

// OpenSteps yields each step that has not ended.
func (d *Draft) OpenSteps(yield func(*reins.StepStatus) bool) {
	for i := range d.Status.Steps {
		if step := &d.Status.Steps[i]; !step.Done() && !yield(step) {
			return
		}
	}
}

// AnyOpen reports whether a step that has not ended matches.
func (d *Draft) AnyOpen(matches func(*reins.StepStatus) bool) bool {
	for step := range d.OpenSteps {
		if matches(step) {
			return true
		}
	}
	return false
}

// Planned returns a step as it was planned, with nothing cut.
func (d *Draft) Planned(step *reins.StepStatus) reins.Step {
	planned, _ := d.Read.Planned(step)
	return planned
}

// Scope is what the task's expressions can see.
func (d *Draft) Scope() plan.Scope {
	return plan.Scope{Budget: &d.budget, Alerts: d.Task.Spec.Alerts, Result: func(id string) reins.Result {
		if _, exists := d.index[id]; !exists {
			return reins.Result{}
		}
		result, _ := d.Read.Result(d.Step(id))
		return result
	}}
}

// Prompts builds the task's prompts for a model.
func (d *Draft) Prompts(model *reins.Model) prompt.Context {
	tools := d.Tools
	// A tool that could find nothing would only cost tokens, and mislead a small model.
	if d.Past == nil || len(d.Past.Memories) == 0 {
		tools.BuiltIn = slices.DeleteFunc(slices.Clone(tools.BuiltIn), func(tool *registry.Tool) bool { return tool.Name == reins.SearchIncidentsTool })
	}
	return prompt.Context{Task: d.Task, Status: d.Status, Agent: d.Agent, Model: model, Tools: tools, Session: d.Session, Read: d.Read}
}

// CheckedEvidence returns those of a step's quotations that a Tool printed, or that a person or another Agent said.
func (d *Draft) CheckedEvidence(step *reins.StepStatus) []reins.Evidence {
	return plan.CheckEvidence(d.Planned(step).Evidence, func(id string) []string {
		quoted := d.Status.Step(id)
		if quoted == nil || quoted.Type != reins.StepToolCall && quoted.Type != reins.StepAsk && quoted.Type != reins.StepDelegate {
			return nil
		}
		result, _ := d.Read.Result(quoted)
		return []string{result.Stdout, result.Stderr}
	})
}
