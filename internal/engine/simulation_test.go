package engine_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/engine/standin"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

// TestSimulation runs up to four tasks with random plans side by side, under crashes, caches that lag, model
// outages, and duplicate and lost pods. Some have a shared Agent, and some delegate. Repeat one history with -run TestSimulation/SEED.
func TestSimulation(t *testing.T) {
	endings, waits := map[string]int{}, map[reins.WaitKind]int{}
	histories := 0
	for seed := range uint64(1500) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSimulation(t, seed, waits)
			s.until(func() bool { return s.toCome == 0 && s.allEnded() })
			for _, s.task = range s.Tasks {
				s.checkEnd()
				endings[s.task.Status.End.Reason]++
			}
			histories++
		})
	}
	t.Log(endings, waits)
	if histories < 1000 {
		return
	}
	for _, reason := range []string{reins.ReasonCompleted, reins.ReasonStepFailed, reins.ReasonCancelled, reins.ReasonLimitExceeded, reins.ReasonFatal, reins.ReasonNotEnrolled} {
		if endings[reason] == 0 {
			t.Errorf("no task ended with %s, so the simulation no longer covers it", reason)
		}
	}
	for _, kind := range waitKinds {
		if waits[kind] == 0 {
			t.Errorf("no task waited for %s, so the simulation no longer covers it", kind)
		}
	}
}

var waitKinds = []reins.WaitKind{reins.WaitPerson, reins.WaitLock, reins.WaitPod, reins.WaitBackOff, reins.WaitModel, reins.WaitTurn, reins.WaitResume, reins.WaitChild, reins.WaitOutside}

// simulation gives every step of every task its own id. Its task is whichever one a hook is called for.
type simulation struct {
	*world
	toCome      int
	ids         []string
	approved    map[string][]string
	answered    map[string]bool
	lastEnd     map[string]*frame.Result
	outageUntil time.Time
}

func newSimulation(t *testing.T, seed uint64, waits map[reins.WaitKind]int) *simulation {
	t.Helper()
	s := &simulation{
		world:    newWorld(t, `{approvals: {timeout: 20s}}`, `{}`),
		approved: map[string][]string{}, answered: map[string]bool{}, lastEnd: map[string]*frame.Result{},
	}
	s.Tasks, s.random, s.run, s.reply = nil, rand.New(rand.NewPCG(seed, 0)), s.runStep, s.think
	s.Crash()
	s.Execute = func(task *standin.Task, invocation frame.Invocation) *steps.Outcome {
		s.task = task
		return s.execute(task, invocation)
	}
	s.Answer = func(task *standin.Task, call calls.Request) *model.Exchange {
		s.task = task
		if !calls.IsInFlight(&task.Status, call.Number) {
			t.Fatal("a call is made that was not counted first")
		}
		return s.answer(task, call)
	}
	s.Observe = func(task *standin.Task, _ *engine.Decision, order *supply.Order) {
		s.task = task
		s.checkAction(order)
		for _, kind := range waitKinds {
			if task.Status.WaitsFor(kind) {
				waits[kind]++
			}
		}
	}
	s.faults, s.Agent.MaxConcurrentTasks = oneOf(s, 0, 0.02, 0.05, 0.1), oneOf[int32](s, 1, 9, 9)
	s.Agent.Limits = reins.Limits{
		MaxRounds: oneOf[int32](s, 2, 6), MaxSteps: oneOf[int32](s, 8, 30), MaxTokens: oneOf[int64](s, 3000, 50000), Timeout: oneOf[reins.Duration](s, "10s", "1h", "1h"),
	}
	if s.chance(0.6) {
		s.Agent.Model, s.outageUntil = &reins.Model{Name: "scripted"}, s.Now.Add(oneOf(s, 0, 0, time.Minute))
	}
	s.Shared, s.Agent.PerTeam.MaxConcurrentTasks, s.Agent.Delegates = s.chance(0.5), oneOf[int32](s, 1, 2), []reins.Delegate{{Name: "default"}}
	s.toCome = oneOf(s, 1, 2, 4)
	for range s.toCome {
		s.After(time.Second, s.addTask)
	}
	if s.chance(0.1) {
		s.After(3*time.Second, func() { s.Agent.Suspend = true; s.Touch() })
		s.After(20*time.Second, func() { s.Agent.Suspend = false; s.Touch() })
	}
	s.After(3*time.Second, s.people)
	return s
}

func (s *simulation) addTask() {
	spec := reins.AgentTaskSpec{Input: "Look into it.", Session: oneOf(s, "", "", "", "shared")}
	if s.Agent.Model == nil || s.chance(0.3) {
		spec.Plan = s.randomSteps(nil)
		if s.chance(0.5) {
			spec.Plan = append(spec.Plan, reins.Step{ID: "end", Type: reins.StepStop, Message: "done"})
		}
	}
	s.submitTo(oneOf(s, "ns", "ns", "other"), fmt.Sprint("task-", s.toCome), spec)
	if task := s.task; s.Shared && s.chance(0.1) {
		s.After(4*time.Second, func() { task.Void = &reins.Cause{Reason: reins.ReasonNotEnrolled}; s.Touch() })
	}
	s.toCome--
	if task := s.task; s.chance(0.1) {
		s.After(5*time.Second, func() { s.Edit(task, func(task *reins.AgentTask) { task.Spec.Cancel = true }) })
	}
}

func oneOf[T any](s *simulation, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *simulation) chance(of float64) bool { return s.random.Float64() < of }

func (s *simulation) randomSteps(earlier []reins.StepStatus) []reins.Step {
	steps, known := make([]reins.Step, 1+s.random.IntN(6)), []string{}
	for _, step := range earlier {
		known = append(known, step.ID)
	}
	for i := range steps {
		step := reins.Step{ID: fmt.Sprint("s", len(s.ids)), Type: reins.StepToolCall}
		switch kind := oneOf(s, "echo", "echo", "echo", "other", "once", "once", "change", "pair", "locked", "locked", "if", "ask", "model", "delegate", "awaited"); {
		case kind == "delegate":
			step.Type, step.Agent, step.Message = reins.StepDelegate, "default", "Why?"
		case kind == "if":
			step.Type, step.When = reins.StepCondition, oneOf(s, "true", "true", "false")
		case kind == "ask":
			step.Type, step.Message = reins.StepAsk, "Which?"
		case kind == "model" && s.Agent.Model != nil:
			step.Type, step.Prompt = reins.StepModelCall, "Explain."
		default:
			step.Tool, step.Args = strings.Replace(kind, "model", "echo", 1), &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"text":%q}`, step.ID)}
		}
		for _, id := range known {
			if s.chance(0.25) {
				step.DependsOn = append(step.DependsOn, id)
			}
		}
		steps[i], s.ids, known = step, append(s.ids, step.ID), append(known, step.ID)
	}
	s.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	return steps
}

func (s *simulation) think(request model.Request) (model.Reply, *model.Error) {
	usage := s.task.Status.Usage
	if need := usage.Total() + s.task.Status.DelegatedTokens() + int64(prompt.Size(request)); need > cmp.Or(s.task.Spec.Limits, &s.Agent.Limits).MaxTokens {
		s.t.Fatalf("a call is made that takes the task to %d tokens, of %d", need, s.Agent.Limits.MaxTokens)
	}
	switch {
	case s.Now.Before(s.outageUntil):
		return model.Reply{}, unavailable
	case s.Strikes():
		return model.Reply{}, &model.Error{Class: oneOf(s, model.Transient, model.Transient, model.TooLong, model.Fatal), Message: "no"}
	case s.Strikes() || request.Schema == nil:
		return model.Reply{Text: "Some words."}, nil
	case s.chance(0.4):
		return model.Reply{Text: stop}, nil
	}
	return model.Reply{Text: text.JSON(s.randomSteps(s.task.Status.Steps))}, nil
}

// people answer most requests, once each, and leave the others to expire.
func (s *simulation) people() {
	for _, s.task = range s.Tasks {
		s.answerRequests()
	}
	if !s.allEnded() {
		s.After(2*time.Second, s.people)
	}
}

func (s *simulation) answerRequests() {
	for _, step := range s.task.Status.Steps {
		if !step.NeedsPerson() || s.answered[step.Digest] {
			continue
		}
		s.answered[step.Digest] = true
		if s.chance(0.1) {
			continue
		}
		decision := map[reins.RequestKind]reins.Decision{
			reins.RequestApproval:       oneOf(s, reins.DecisionApprove, reins.DecisionApprove, reins.DecisionApprove, reins.DecisionDeny),
			reins.RequestQuestion:       reins.DecisionAnswer,
			reins.RequestUnknownOutcome: oneOf(s, reins.DecisionRetry, reins.DecisionMarkDone, reins.DecisionMarkFailed),
		}[step.Request.Kind]
		for _, by := range []string{"first", oneOf(s, "first", "second", "second")} {
			s.decide(step.ID, decision, by)
			if decision == reins.DecisionApprove && !slices.Contains(s.approved[step.Digest], by) {
				s.approved[step.Digest] = append(s.approved[step.Digest], by)
			}
		}
	}
}

func (s *simulation) runStep(invocation frame.Invocation) *frame.Result {
	exit := oneOf[int32](s, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 75, 75, oneOf[int32](s, 0, 0, 77))
	result := printing(invocation, oneOf(s, "the same", "the same", "the same", "changed"), frame.Output{ExitCode: exit, Stdout: invocation.Step})
	if result.Preview != nil && s.chance(0.1) {
		return &frame.Result{Preview: &frame.Output{ExitCode: 75}}
	}
	if result.Command != nil {
		s.checkStart(invocation)
		s.lastEnd[invocation.Step] = result
	}
	return result
}

// checkStart checks the promises that hold when a command starts, against the status that released it.
func (s *simulation) checkStart(invocation frame.Invocation) {
	if slices.ContainsFunc(s.ran, func(earlier frame.Invocation) bool { return earlier.Attempt == invocation.Attempt }) {
		s.t.Fatalf("%+v runs twice:\n%s", invocation.Attempt, s)
	}
	var status *reins.AgentTaskStatus
	for _, stored := range s.task.Versions {
		if step := stored.Status.Step(invocation.Step); step != nil && step.Release != nil && step.Release.PodUID == invocation.PodUID {
			status = &stored.Status
		}
	}
	if status == nil {
		s.t.Fatalf("%+v runs with no stored release:\n%s", invocation.Attempt, s)
	}
	step := status.Step(invocation.Step)
	for _, id := range step.DependsOn {
		if before := status.Step(id); !before.Succeeded() || before.When == "false" {
			s.t.Fatalf("%s runs though %s does not allow it:\n%s", step.ID, id, s)
		}
	}
	if needed := map[string]int{"change": 1, "pair": 2}[step.Tool]; needed > 0 {
		if len(s.approved[step.Digest]) < needed {
			s.t.Fatalf("%s runs unapproved:\n%s", step.ID, s)
		}
		delete(s.approved, step.Digest)
	}
	retries := len(slices.DeleteFunc(slices.Clone(step.Decisions), func(d reins.DecisionRecord) bool { return d.Decision != reins.DecisionRetry }))
	if slices.Contains([]string{"once", "change", "pair", "awaited"}, step.Tool) && s.timesRun(step.ID) > retries {
		s.t.Fatalf("%s is not idempotent, and runs again unasked:\n%s", step.ID, s)
	}
	if parent := s.task.Spec.Parent; parent != nil {
		s.checkParent(parent)
	}
	if step.Tool == "locked" {
		s.checkLock(invocation)
	}
}

// checkParent makes sure that a child does nothing before its parent has recorded it.
func (s *simulation) checkParent(ref *reins.Parent) {
	parent := s.Tasks[slices.IndexFunc(s.Tasks, func(task *standin.Task) bool { return task.UID == ref.UID })]
	if child := parent.Status.Step(ref.Step).Child; child == nil || child.UID != s.task.UID || ref.Depth > reins.MaxDelegationDepth {
		s.t.Fatalf("%s runs a step, and its parent has recorded %+v", s.task.Name, child)
	}
}

// checkLock looks at the pods themselves: none may be running another step that has the lock.
func (s *simulation) checkLock(starting frame.Invocation) {
	for _, task := range s.Tasks {
		for _, step := range task.Status.Steps {
			if task.Namespace == s.task.Namespace && step.Tool == "locked" && step.ID != starting.Step && step.Release != nil {
				if pod := task.Pod(step.Release.PodUID); !pod.Gone && pod.Log == nil {
					s.t.Fatalf("%s and %s of %s hold one lock:\n%s", starting.Step, step.ID, task.Name, s)
				}
			}
		}
	}
}

// checkAction checks an Order, and the state that goes with it, against the task as it is really stored.
func (s *simulation) checkAction(order *supply.Order) {
	for _, step := range s.task.Status.Steps {
		try := step.RunningTry()
		if try != nil && order.Deletes(try.Job) {
			s.t.Fatalf("the Job of %s is deleted while it runs:\n%s", step.ID, s)
		}
		if (step.Release != nil) != (try != nil && try.Job != "") || try != nil && step.Waiting != nil || step.Done() && (try != nil || step.Waiting != nil) {
			s.t.Fatalf("%s is in two states at once:\n%s", step.ID, s)
		}
	}
	if len(order.Create) > 0 && s.task.Status.End != nil {
		s.t.Fatalf("a Job is created for a task that is ending:\n%s", s)
	}
	for _, other := range s.Tasks {
		isRunning := func(task *standin.Task) bool {
			return task.Spec.Session != "" && task.Status.StartTime != nil && !task.Done()
		}
		if other != s.task && other.Namespace == s.task.Namespace && isRunning(other) && isRunning(s.task) {
			s.t.Fatalf("%s and %s run at once in one session", other.Name, s.task.Name)
		}
	}
}

func (s *simulation) checkEnd() {
	status, work := s.task.Status, 0
	for _, step := range status.Steps {
		marked := slices.ContainsFunc(step.Decisions, func(d reins.DecisionRecord) bool { return d.Decision == reins.DecisionMarkDone })
		if last := s.lastEnd[step.ID]; step.Succeeded() && step.Tool != "" && !marked && (last == nil || last.Command.ExitCode != 0) {
			s.t.Errorf("%s succeeded falsely", step.ID)
		}
		if !step.Done() || (step.Skipped != "" && s.timesRun(step.ID) > 0) {
			s.t.Errorf("%s is open, or ran and is said to be skipped", step.ID)
		}
		if step.Error != nil && status.Phase == reins.PhaseSucceeded && s.Agent.Model == nil {
			s.t.Errorf("a runbook succeeded past %s", step.ID)
		}
		if step.Type == reins.StepDelegate && step.Succeeded() && !slices.ContainsFunc(s.Tasks, func(child *standin.Task) bool {
			return child.UID == step.Child.UID && child.Status.Phase == reins.PhaseSucceeded
		}) {
			s.t.Errorf("%s succeeded, and its child did not", step.ID)
		}
		if step.Type != reins.StepStop {
			work++
		}
	}
	if limits := s.Agent.Limits; work > int(limits.MaxSteps) || status.Round > limits.MaxRounds {
		s.t.Errorf("%d steps in %d rounds pass %+v", work, status.Round, limits)
	}
	if s.t.Failed() {
		s.t.Log(s)
	}
}
