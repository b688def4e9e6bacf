// Package engine decides what a task does next. It has no client, clock or network.
package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/artifact"
	"reins.dev/reins/internal/expr"
	"reins.dev/reins/internal/plan"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/text"
)

// pass is the working state of one call of Next.
type pass struct {
	Input
	out    Decision
	status *reins.AgentTaskStatus
	// agent is never nil, so that defaults apply while the Agent is missing.
	agent  *reins.AgentSpec
	limits limits
	tools  registry.Set
	read   artifact.Reader
	// readErr is the first failed read. It voids the pass, so readers need not check.
	readErr error
	index   map[string]int
	// users names the step that has had each Job.
	users map[string]string
	// size is the status's size in bytes, or 0 until someone needs it.
	size int

	// held says why the whole task is held up, if it is.
	held *reins.Cause
	// lacking is true when something that the task refers to is missing.
	lacking bool
	// previews holds the previews that arrived in this pass, by step.
	previews map[string]preview
	// workspace is the last one that was put together.
	workspace *workspace
	// budget is shared by all the expressions of the pass.
	budget expr.Budget
	// waiting holds the Tool of each step that is ready and has no pod.
	waiting []*registry.Tool
}

// Next returns a task's next status and actions. It fails only if an Artifact cannot be read.
func Next(in Input) (Decision, error) {
	p := newPass(in)
	broken := in.Unrecordable
	if !in.Task.Done() && broken == "" {
		p.advance()
	}
	if errors.Is(p.readErr, artifact.ErrMissing) {
		broken = p.readErr.Error()
	}
	if broken != "" {
		// The task ends with no Artifact read or written.
		p = newPass(in)
		p.abort(reins.ReasonFatal, broken)
		p.complete()
		p.out.Artifacts = nil
	}
	// A step or a call that this very pass began may have been ended by it too.
	p.out.Runs = slices.DeleteFunc(p.out.Runs, func(run Run) bool { return p.step(run.Invocation.Step).Release == nil })
	p.out.Calls = slices.DeleteFunc(p.out.Calls, func(call Call) bool { return !IsInFlight(p.status, call.Number) })
	p.judgeApprovals()
	p.balancePods()
	if !in.Task.Done() {
		p.out.Locks = HeldLocks(p.status, p.Pods)
		p.describe()
		if p.out.Changed = !equality.Semantic.DeepEqual(p.status, &in.Task.Status); p.out.Changed {
			p.status.UpdateTime = p.stamp()
		}
	} else {
		p.out.Changed, p.status.ObservedGeneration = p.status.ObservedGeneration != in.Task.Generation, in.Task.Generation
		for i := range p.status.Conditions {
			p.status.Conditions[i].ObservedGeneration = in.Task.Generation
		}
	}
	return p.out, p.readErr
}

func newPass(in Input) *pass {
	in.Now = in.Now.Truncate(time.Microsecond) // What status can hold.
	p := &pass{Input: in, agent: in.Agent, index: map[string]int{}, users: map[string]string{}, previews: map[string]preview{}}
	if p.agent == nil {
		p.agent = &reins.AgentSpec{}
	}
	in.Task.Status.DeepCopyInto(&p.out.Status)
	p.status = &p.out.Status
	p.limits = limitsOf(p.agent.Limits, in.Task.Spec.Limits)
	p.tools = in.Tools.Without(p.status.WithdrawnTools, withdrawnBecause)
	p.read = p.readArtifact
	for i := range p.status.Steps {
		step := &p.status.Steps[i]
		if p.index[step.ID] = i; step.Job != "" {
			p.users[step.Job] = step.ID
		}
	}
	return p
}

func (p *pass) advance() {
	p.collectOutcomes()
	p.collectReplies()
	p.checkInterruptions()
	if p.status.End == nil && p.mayProceed() {
		p.startPinnedPlan()
		p.runSteps()
		p.endRound()
	} else {
		// Time spent held up is not time spent waiting for a pod.
		for step := range p.openSteps {
			step.ReadyTime = nil
		}
	}
	p.followReleases()
	if p.size > maxStatusBytes {
		p.end(reins.ReasonLimitExceeded, fmt.Sprintf("the task's record has reached its limit of %d bytes", maxStatusBytes))
	}
	if p.status.End != nil {
		p.windDown()
	}
	if !p.lacking {
		p.status.MissingSince = nil
	}
}

func (p *pass) checkInterruptions() {
	switch {
	case p.Task.Spec.Cancel:
		p.abort(reins.ReasonCancelled, "the task was cancelled")
	case p.status.StartTime == nil && p.alertResolved():
		p.abort(reins.ReasonAlertResolved, "the alert was resolved before the task started")
	case p.status.End == nil && p.status.StartTime != nil && p.status.PausedSince == nil:
		if p.reached(p.deadline()) {
			p.abort(reins.ReasonLimitExceeded, fmt.Sprintf("the task reached its timeout of %s", p.limits.timeout))
		}
	}
}

func (p *pass) deadline() time.Time {
	return p.status.StartTime.Add(p.limits.timeout + time.Duration(p.status.PausedMs)*time.Millisecond)
}

func (p *pass) alertResolved() bool {
	_, resolved := p.Task.Annotations[reins.AnnotationResolved]
	return resolved
}

// mayProceed starts the task if its turn has come, and reports whether anything new may begin.
func (p *pass) mayProceed() bool {
	switch {
	case p.Agent == nil:
		p.require(reins.ReasonAgentNotFound, fmt.Sprintf("Agent %q does not exist", p.Task.Spec.Agent))
	case p.agent.Suspend:
		p.held = &reins.Cause{Reason: reins.ReasonSuspended, Message: fmt.Sprintf("Agent %q is suspended", p.Task.Spec.Agent)}
	case p.status.StartTime == nil && p.Queued != "":
		p.held = &reins.Cause{Reason: reins.ReasonQueued, Message: p.Queued}
	case p.status.StartTime == nil:
		p.status.StartTime = p.stamp()
		p.wakeAt(p.deadline())
	}
	return p.held == nil
}

// await notes that something is missing, which Git may yet apply, and reports whether to go on waiting.
func (p *pass) await() bool {
	p.lacking = true
	if p.status.MissingSince == nil {
		p.status.MissingSince = p.stamp()
	}
	return !p.reached(p.status.MissingSince.Add(p.limits.startTimeout))
}

// require holds the task for something that is missing, and ends it if that does not come.
func (p *pass) require(reason, message string) {
	if p.held = (&reins.Cause{Reason: reason, Message: message}); !p.await() {
		p.end(reason, message)
	}
}

// reached reports whether a moment has come, and asks to be woken for it if not.
func (p *pass) reached(moment time.Time) bool {
	if !p.Now.Before(moment) {
		return true
	}
	p.wakeAt(moment)
	return false
}

func (p *pass) wakeAt(moment time.Time) {
	if p.out.WakeAt.IsZero() || moment.Before(p.out.WakeAt) {
		p.out.WakeAt = moment
	}
}

func (p *pass) stamp() *metav1.MicroTime { return &metav1.MicroTime{Time: p.Now} }

func (p *pass) step(id string) *reins.StepStatus { return &p.status.Steps[p.index[id]] }

// openSteps yields each step that has not ended.
func (p *pass) openSteps(yield func(*reins.StepStatus) bool) {
	for i := range p.status.Steps {
		if step := &p.status.Steps[i]; !step.Done() && !yield(step) {
			return
		}
	}
}

func (p *pass) anyOpen(matches func(*reins.StepStatus) bool) bool {
	for step := range p.openSteps {
		if matches(step) {
			return true
		}
	}
	return false
}

func (p *pass) planned(step *reins.StepStatus) reins.Step {
	planned, _ := p.read.Planned(step)
	return planned
}

func (p *pass) scope() plan.Scope {
	return plan.Scope{Budget: &p.budget, Alerts: p.Task.Spec.Alerts, Result: func(id string) reins.Result {
		if _, exists := p.index[id]; !exists {
			return reins.Result{}
		}
		result, _ := p.read.Result(p.step(id))
		return result
	}}
}

// begin notes when a step first did something.
func (p *pass) begin(step *reins.StepStatus) {
	if step.StartTime == nil {
		step.StartTime = p.stamp()
	}
}

// finish ends a step, which has succeeded unless it says otherwise.
func (p *pass) finish(step *reins.StepStatus) {
	step.CompletionTime, step.Release, step.Waiting, step.ReadyTime = p.stamp(), nil, nil, nil
}

func (p *pass) fail(step *reins.StepStatus, reason, message string) {
	step.Error = &reins.Cause{Reason: reason, Message: p.clip(message)}
	p.finish(step)
}

func (p *pass) skip(step *reins.StepStatus, why string) {
	step.Skipped = text.Line(why, 120)
	p.finish(step)
}
