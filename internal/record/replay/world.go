package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/standin"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/runner/frame"
)

// Options say what is different this time.
type Options struct {
	// Agent and Tools take the place of the record's.
	Agent *reins.AgentSpec
	Tools []reins.Tool
	// Ask, if set, answers the model calls in place of the record.
	Ask func(context.Context, model.Request) (model.Reply, error)
}

// world is a stand-in cluster in which steps, people and the model do as the record says.
type world struct {
	*standin.World
	*past
	task *standin.Task
	// gap says what the replay needed and the record does not have.
	gap   string
	notes []string
}

// Run runs the engine over a record. No Tool is run.
func Run(ctx context.Context, record *Record, options Options) (*Report, error) {
	switch {
	case record.Format != Format || record.Task == nil:
		return nil, errors.New("this is not a record from kubectl reins export")
	case !record.Task.Done() || record.Task.Status.End == nil:
		return nil, errors.New("the task had not ended when it was exported")
	case record.Agent == nil && options.Agent == nil:
		return nil, errors.New("the record has no Agent, which had been deleted; give one with -f")
	}
	w := newWorld(ctx, record, options)
	for {
		if err := cmp.Or(ctx.Err(), w.Settle()); err != nil {
			return nil, err
		}
		if w.task.Done() || w.gap != "" {
			return w.report(), nil
		}
		for _, step := range view.Waiting(w.task.AgentTask) {
			w.decide(step)
		}
		if w.gap == "" && len(w.task.Approvals) == 0 {
			w.wait()
		}
	}
}

func newWorld(ctx context.Context, record *Record, options Options) *world {
	agent := cmp.Or(options.Agent, &cmp.Or(record.Agent, &reins.Agent{}).Spec).DeepCopy()
	agent.Suspend = false
	task := &reins.AgentTask{ObjectMeta: *record.Task.ObjectMeta.DeepCopy(), Spec: *record.Task.Spec.DeepCopy()}
	// These came at some time during the task, and come again when the record runs out.
	task.Spec.Cancel, task.Annotations, task.Spec.Parent = false, nil, nil
	start := view.Until(record.Task.Status.StartTime, task.CreationTimestamp.Time)
	w := &world{World: standin.New(start, agent, slices.Concat(options.Tools, record.Tools)), past: newPast(record)}
	w.Session, w.task, w.Execute = record.Session, w.Add(task), w.execute
	w.Past, w.Conceive = w.recalled(), w.answerForChild
	w.Answer = func(_ *standin.Task, call calls.Request) *model.Exchange {
		if options.Ask == nil {
			return w.recordedReply(call)
		}
		reply, err := options.Ask(ctx, call.Request)
		if err != nil {
			w.gap = "the model failed: " + err.Error()
			return nil
		}
		return &model.Exchange{Request: call.Request, Reply: &reply}
	}
	return w
}

// wait does what ended the recorded task's wait at this point, where nothing more comes by itself.
func (w *world) wait() {
	recorded, status := w.record.Task, &w.task.Status
	waitsForTime := status.WaitsFor(reins.WaitBackOff, reins.WaitModel, reins.WaitObject, reins.WaitOutside)
	if status.WaitsFor(reins.WaitAlert) && recorded.Status.End.Reason == reins.ReasonAlertFiring {
		waitsForTime = true
	}
	_, resolved := recorded.Annotations[reins.AnnotationResolved]
	withdrew := !waitsForTime && w.withdraw()
	switch {
	case withdrew && status.End != nil:
	case !waitsForTime && resolved && w.task.Annotations == nil:
		w.Edit(w.task, func(task *reins.AgentTask) { task.Annotations = recorded.Annotations })
	case !waitsForTime && recorded.Status.Phase == reins.PhaseCancelled && !w.task.Spec.Cancel:
		w.Edit(w.task, func(task *reins.AgentTask) { task.Spec.Cancel = true })
	case !w.Advance():
		w.gap = "nothing more happens: " + status.Message
	}
}

// withdraw takes back the steps that had not got a pod when the recorded task ended, and reports whether there were any.
func (w *world) withdraw() (found bool) {
	for _, step := range w.task.Status.Steps {
		if step.Release != nil && w.matched[step.ID].Skipped != "" {
			w.task.Pod(step.Release.PodUID).Log, found = &steps.Outcome{NeverRan: true}, true
		}
	}
	if found && w.task.Status.End != nil {
		w.Touch()
	}
	return found
}

// counterpart returns the recorded step that did what this one is to do, or notes that there is none.
func (w *world) counterpart(step *reins.StepStatus) *echo {
	found := w.match(step.ID, signature(w.task.AgentTask, w.Read, step))
	if found == nil {
		w.gap = cmp.Or(w.gap, fmt.Sprintf("the record does not say what comes of step %s (%s)", step.ID, asPlanned(w.Read, step)))
	}
	return found
}

func (w *world) execute(_ *standin.Task, invocation frame.Invocation) *steps.Outcome {
	recorded := w.counterpart(w.task.Status.Step(invocation.Step))
	if recorded == nil {
		return nil
	}
	if w.task.Status.Step(invocation.Step).AwaitedSince != nil {
		return w.recordedCheck(invocation.Step, recorded)
	}
	files, err := artifact.Patch(invocation.Files, w.record.Files[recorded.ID])
	if err != nil {
		w.gap = fmt.Sprintf("step %s is now handed other files than those that it changed", invocation.Step)
		return nil
	}
	if recorded.AwaitedSince != nil {
		// The command succeeded, whatever came of the wait.
		recorded = &echo{StepStatus: recorded.DeepCopy(), pending: recorded.pending}
		recorded.Error = nil
	}
	outcome, fault := recorded.outcome(invocation.Command == nil, files)
	if fault != nil {
		// The cluster failed this step, and the engine only passed that on.
		w.endAsRecorded(invocation.Step, fault, recorded.Result)
	}
	return outcome
}

func (w *world) endAsRecorded(id string, fault *reins.Cause, result *reins.Result) {
	w.Edit(w.task, func(task *reins.AgentTask) {
		step := task.Status.Step(id)
		step.Release, step.Waiting, step.Error, step.Result, step.CompletionTime = nil, nil, fault, result, &metav1.MicroTime{Time: w.Now}
		if try := step.RunningTry(); try != nil {
			try.Outcome = map[bool]reins.TryOutcome{true: reins.TrySucceeded, false: reins.TryFailed}[fault == nil]
		}
	})
}

// recordedCheck ends a step's wait at its first check. One that was cut short never ends.
func (w *world) recordedCheck(id string, recorded *echo) *steps.Outcome {
	if recorded.Error == nil || recorded.Error.Reason != reins.ReasonInterrupted {
		w.endAsRecorded(id, recorded.Error, recorded.Result)
	}
	return nil
}

// answerForChild ends a Delegate step as it was recorded, and makes its child one that has nothing left to do.
func (w *world) answerForChild(child *reins.AgentTask) {
	child.Status = reins.AgentTaskStatus{Phase: reins.PhaseRunning, CompletionTime: &metav1.MicroTime{Time: w.Now}}
	id := child.Spec.Parent.Step
	if recorded := w.counterpart(w.task.Status.Step(id)); recorded != nil {
		w.endAsRecorded(id, recorded.Error, recorded.Result)
		w.Edit(w.task, func(task *reins.AgentTask) { task.Status.Step(id).Child = recorded.Child })
	}
}

func (w *world) decide(step *reins.StepStatus) {
	recorded := w.counterpart(step)
	if recorded == nil {
		return
	}
	if recorded.Request == nil && recorded.Skipped == "" {
		w.gap = fmt.Sprintf("step %s now waits for %s, which nobody was asked for", step.ID, view.Prompts[step.Request.Kind].Awaits)
	}
	if decided, comment := recorded.decision(step); decided != nil {
		w.task.Decide(steps.Approval{Approval: &reins.Approval{
			ObjectMeta: metav1.ObjectMeta{Name: decided.Approval, CreationTimestamp: metav1.NewTime(w.Now)},
			Spec: reins.ApprovalSpec{
				Task: w.task.Name, Step: step.ID, Tool: step.Tool, TargetNamespace: step.TargetNamespace, Digest: step.Digest, Decision: decided.Decision, By: decided.By, Comment: comment,
			},
		}})
	}
}

func (w *world) recordedReply(call calls.Request) *model.Exchange {
	at := slices.IndexFunc(w.task.Status.Calls, func(made reins.ModelCall) bool { return made.Number == call.Number })
	recorded, found := w.nextCall(w.task.Status.Calls[at].Step)
	if !found {
		if !w.wasCutShort() {
			w.gap = fmt.Sprintf("the record has no reply to model call %d", call.Number)
		}
		return nil
	}
	if was, now := firstDifference(recorded.Request, call.Request); was != now && len(w.notes) == 0 {
		w.notes = append(w.notes, fmt.Sprintf("The prompt of call %d differs; the recorded reply is used all the same.\n- %s\n+ %s", call.Number, was, now))
	}
	return &model.Exchange{Request: call.Request, Reply: recorded.Reply, Error: recorded.Error}
}
