package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/artifact"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/view"
)

// maxPasses is far more than the largest task needs. It bounds the work that a damaged record can cause.
const maxPasses = 20_000

// Options say what is different this time.
type Options struct {
	// Agent and Tools take the place of the record's.
	Agent *reins.AgentSpec
	Tools []reins.Tool
	// Ask, if set, answers the model calls in place of the record.
	Ask func(context.Context, model.Request) (model.Reply, error)
}

// world stands in for the cluster. Pods start at once, and steps, people and the model do as the record says.
type world struct {
	engine.Input
	*past
	ask      func(context.Context, model.Request) (model.Reply, error)
	contents map[string][]byte
	jobs     int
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
	w := newWorld(record, options)
	for range maxPasses {
		if w.Task.Done() || w.gap != "" {
			return w.report(), nil
		}
		if err := cmp.Or(ctx.Err(), w.pass(ctx)); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the replay did not end within %d passes of the engine", maxPasses)
}

func newWorld(record *Record, options Options) *world {
	w := &world{past: newPast(record), ask: options.Ask, contents: map[string][]byte{}}
	agent := cmp.Or(options.Agent, &cmp.Or(record.Agent, &reins.Agent{}).Spec).DeepCopy()
	agent.Suspend = false
	task := &reins.AgentTask{ObjectMeta: *record.Task.ObjectMeta.DeepCopy(), Spec: *record.Task.Spec.DeepCopy()}
	// These came at some time during the task, and come again when the record runs out.
	task.Spec.Cancel, task.Annotations = false, nil
	w.Input = engine.Input{
		Task: task, Agent: agent, Tools: registry.New().Resolve(agent, slices.Concat(options.Tools, record.Tools)), Session: record.Session,
		Now:      view.Until(record.Task.Status.StartTime, task.CreationTimestamp.Time),
		Outcomes: map[string]*engine.Outcome{}, Exchanges: map[int32]*model.Exchange{},
		LockHolder: func(string) string { return "" }, MissingSecret: func(*reins.Model) string { return "" },
		Read: func(name string) ([]byte, error) {
			if data, ok := w.contents[name]; ok {
				return data, nil
			}
			return nil, artifact.ErrMissing
		},
	}
	return w
}

func (w *world) pass(ctx context.Context) error {
	decision, err := engine.Next(w.Input)
	if err != nil {
		return err
	}
	before := text.Hash(w.Task.Status)
	w.Task.Status, w.Approvals = decision.Status, nil
	for _, content := range decision.Artifacts {
		w.contents[content.Name] = content.Data
	}
	w.Pods = slices.DeleteFunc(w.Pods, func(pod engine.Pod) bool { return decision.Deletes(pod.Job) })
	for _, tool := range decision.CreateJobs {
		w.jobs++
		name := fmt.Sprint("replay-", w.jobs)
		w.Pods = append(w.Pods, engine.Pod{Job: name, Name: name, UID: name, Template: tool.Template, Created: w.Now, State: engine.PodReady})
	}
	for _, run := range decision.Runs {
		w.run(run)
	}
	for _, call := range decision.Calls {
		w.call(ctx, call)
	}
	for _, step := range view.Waiting(w.Task) {
		w.decide(step)
	}
	if len(decision.CreateJobs)+len(w.Approvals) == 0 && before == text.Hash(w.Task.Status) {
		w.wait(decision)
	}
	return nil
}

// wait does what ended the recorded task's wait at this point, where nothing more comes by itself.
func (w *world) wait(decision engine.Decision) {
	recorded := &w.record.Task.Status
	backingOff := slices.ContainsFunc(w.Task.Status.Steps, func(step reins.StepStatus) bool { return step.ReadyTime != nil }) ||
		w.Task.Status.Activity == reins.ActivityIdle && len(view.Waiting(w.Task)) == 0
	_, resolved := w.record.Task.Annotations[reins.AnnotationResolved]
	withdrew := !backingOff && w.withdraw()
	switch {
	case withdrew && w.Task.Status.End != nil:
	case !backingOff && resolved && w.Task.Annotations == nil:
		w.Task.Annotations = w.record.Task.Annotations
	case !backingOff && recorded.Phase == reins.PhaseCancelled && !w.Task.Spec.Cancel:
		w.Task.Spec.Cancel = true
	case decision.WakeAt.After(w.Now):
		w.Now = decision.WakeAt
	default:
		w.gap = "nothing more happens: " + w.Task.Status.Message
	}
}

// withdraw takes back the steps that had not got a pod when the recorded task ended, and reports whether there were any.
func (w *world) withdraw() (found bool) {
	for _, step := range w.Task.Status.Steps {
		if step.Release != nil && w.matched[step.ID].Skipped != "" {
			w.Outcomes[step.Release.PodUID], found = &engine.Outcome{NeverRan: true}, true
		}
	}
	return found
}

// counterpart returns the recorded step that did what this one is to do, or notes that there is none.
func (w *world) counterpart(step *reins.StepStatus) *echo {
	found := w.match(step.ID, signature(w.Task, w.Read, step))
	if found == nil {
		w.gap = cmp.Or(w.gap, fmt.Sprintf("the record does not say what comes of step %s (%s)", step.ID, asPlanned(w.Read, step)))
	}
	return found
}

func (w *world) run(run engine.Run) {
	step := w.Task.Status.Step(run.Invocation.Step)
	w.Outcomes[run.Release.PodUID] = nil
	recorded := w.counterpart(step)
	if recorded == nil {
		return
	}
	outcome, fault := recorded.outcome(run.Release.Preview, w.record.Files[recorded.ID])
	if w.Outcomes[run.Release.PodUID] = outcome; fault != nil {
		// The cluster failed this step, and the engine only passed that on.
		step.Release, step.Error, step.Result, step.CompletionTime = nil, fault, recorded.Result, &metav1.MicroTime{Time: w.Now}
		w.Outcomes[run.Release.PodUID] = &engine.Outcome{}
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
		w.Approvals = append(w.Approvals, engine.Approval{Approval: &reins.Approval{
			ObjectMeta: metav1.ObjectMeta{Name: decided.Approval, CreationTimestamp: metav1.NewTime(w.Now)},
			Spec: reins.ApprovalSpec{
				Task: w.Task.Name, Step: step.ID, Tool: step.Tool, Digest: step.Digest, Decision: decided.Decision, By: decided.By, Comment: comment,
			},
		}})
	}
}

func (w *world) call(ctx context.Context, call engine.Call) {
	exchange := &model.Exchange{Request: call.Request}
	w.Exchanges[call.Number] = exchange
	if w.ask != nil {
		reply, err := w.ask(ctx, call.Request)
		if failure, failed := errors.AsType[*model.Error](err); failed {
			exchange.Error, w.gap = failure, "the model failed: "+failure.Message
		} else {
			exchange.Reply = &reply
		}
		return
	}
	at := slices.IndexFunc(w.Task.Status.Calls, func(made reins.ModelCall) bool { return made.Number == call.Number })
	recorded, found := w.nextCall(w.Task.Status.Calls[at].Step)
	if exchange.Reply, exchange.Error = recorded.Reply, recorded.Error; !found {
		if w.Exchanges[call.Number] = nil; !w.wasCutShort() {
			w.gap = fmt.Sprintf("the record has no reply to model call %d", call.Number)
		}
	} else if was, now := firstDifference(recorded.Request, call.Request); was != now && len(w.notes) == 0 {
		w.notes = append(w.notes, fmt.Sprintf("The prompt of call %d differs; the recorded reply is used all the same.\n- %s\n+ %s", call.Number, was, now))
	}
}
