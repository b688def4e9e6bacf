// Package steps has an executor for each kind of step.
package steps

import (
	"fmt"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/registry"
)

// Executor runs one kind of step. It changes only the step that it is given, through the Draft.
type Executor interface {
	// Collect takes in the end of a step's running try, if that has come. It is called even while the task is held up.
	Collect(step *reins.StepStatus)
	// Advance takes a step that is free to start as far as it can go, and returns what it then waits for.
	// That is nil if the step is running or has ended. Meanwhile step.Waiting is what it waited for before.
	Advance(step *reins.StepStatus) *reins.Wait
}

// Executors are those of one decision.
type Executors struct {
	Tool     *Tool
	Requests *Requests
	Delegate *Delegate
	byType   map[reins.StepType]Executor
	builtIn  Executor
	tools    registry.Set
}

// New returns the Executors of a Draft.
func New(d *draft.Draft, caller *calls.Caller, facts Facts) *Executors {
	requests := &Requests{d, facts.Approvals}
	tool := newTool(d, requests, facts)
	delegate := &Delegate{Caller: caller, children: facts.Children}
	return &Executors{Tool: tool, Requests: requests, Delegate: delegate, tools: d.Tools, builtIn: instant{d, reins.ReasonInvalidArguments, runBuiltIn},
		byType: map[reins.StepType]Executor{
			reins.StepToolCall:  tool,
			reins.StepModelCall: modelCall{caller},
			reins.StepDelegate:  delegate,
			reins.StepAsk:       ask{requests},
			reins.StepCondition: instant{d, reins.ReasonInvalidExpression, condition},
		}}
}

// For returns a step's Executor. A Stop has none, because it belongs to the task's ending.
func (e *Executors) For(step *reins.StepStatus) Executor {
	if step.Tries == nil && e.tools.IsBuiltIn(step.Tool) {
		return e.builtIn
	}
	return e.byType[step.Type]
}

// instant runs a step whose output the manager can work out by itself.
type instant struct {
	*draft.Draft
	// reason is given to an error from run.
	reason string
	run    func(*draft.Draft, reins.Step) (stdout string, err error)
}

func (instant) Collect(*reins.StepStatus) {}

func (i instant) Advance(step *reins.StepStatus) *reins.Wait {
	i.Begin(step)
	if stdout, err := i.run(i.Draft, i.Planned(step)); err != nil {
		i.Fail(step, i.reason, err.Error())
	} else {
		i.Succeed(step, reins.Result{Stdout: stdout})
	}
	return nil
}

func condition(d *draft.Draft, step reins.Step) (string, error) {
	holds, err := d.Scope().Holds(step.When)
	return fmt.Sprint(holds), err
}

// ask puts a question to a person.
type ask struct{ *Requests }

func (ask) Collect(*reins.StepStatus) {}

func (a ask) Advance(step *reins.StepStatus) *reins.Wait {
	if step.Request == nil {
		a.Begin(step)
		question, err := a.Scope().Text(a.Planned(step).Message)
		if err != nil {
			a.Fail(step, reins.ReasonInvalidExpression, err.Error())
			return nil
		}
		a.open(step, reins.Request{Kind: reins.RequestQuestion, Message: question}, question)
	}
	switch decided := a.hear(step); {
	case len(decided) == 0:
		return a.await(step)
	case decided[0].Decision == reins.DecisionDeny:
		a.Fail(step, reins.ReasonDenied, said("declined", decided[0]))
	default:
		a.Succeed(step, reins.Result{Stdout: decided[0].Comment})
	}
	return nil
}

const maxParallelCalls = 8

// modelCall has the model write a text.
type modelCall struct{ *calls.Caller }

func (m modelCall) Collect(step *reins.StepStatus) {
	call := m.Pending(step.ID)
	if call == nil {
		return
	}
	switch reply, ended := m.Caller.Collect(call); {
	case !ended:
	case reply != nil:
		m.EndTry(step, reins.TrySucceeded, nil)
		m.Succeed(step, reins.Result{Stdout: plan.WithoutThinking(reply.Text), Truncated: reply.CutOff, DurationMs: m.Now.Sub(call.StartTime.Time).Milliseconds()})
	case call.Error.Reason == reins.ReasonModelUnavailable && call.Total() == 0:
		m.EndTry(step, reins.TryNotRun, call.Error)
	default:
		m.EndTry(step, reins.TryFailed, call.Error)
	}
}

func (m modelCall) Advance(step *reins.StepStatus) *reins.Wait {
	if inFlight, _ := m.InFlight(); inFlight >= maxParallelCalls {
		return m.Wait(step.Waiting, reins.WaitTurn, reins.ReasonQueued, "")
	}
	question, err := m.Scope().Text(m.Planned(step).Prompt)
	switch {
	case m.Agent.Model == nil:
		m.Fail(step, reins.ReasonNoModel, "the Agent no longer has a model")
	case err != nil:
		m.Fail(step, reins.ReasonInvalidExpression, err.Error())
	// Among many calls, a step's earlier failures may have left the status.
	case step.Attempts >= calls.MaxPaidFailures+calls.MaxOverflows:
		m.Fail(step, reins.ReasonModelError, fmt.Sprintf("the model failed (tries: %d)", step.Attempts))
	default:
		choice := m.Choose(step.ID, step.Waiting)
		if choice.Failure != nil {
			m.Fail(step, choice.Failure.Reason, choice.Failure.Message)
		} else if choice.Model != nil && m.Call(choice.Model, m.Prompts(choice.Model).Step(question), step.ID) {
			m.StartTry(step, reins.Try{Kind: reins.TryModelCall})
		}
		return choice.Wait
	}
	return nil
}
