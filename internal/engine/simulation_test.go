package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/prompt"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

// TestSimulation runs random plans under crashes, stale reads, and duplicate and lost pods.
// Repeat one history with -run TestSimulation/SEED.
func TestSimulation(t *testing.T) {
	endings := map[string]int{}
	for seed := range uint64(3000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSimulation(t, seed)
			s.until(func() bool { return s.task.Done() && len(s.pods) == 0 })
			s.checkEnd()
			endings[s.task.Status.End.Reason]++
		})
	}
	t.Log(endings)
	for _, reason := range []string{reins.ReasonCompleted, reins.ReasonStepFailed, reins.ReasonCancelled, reins.ReasonLimitExceeded, reins.ReasonFatal} {
		if len(endings) > 1 && endings[reason] == 0 {
			t.Errorf("no history ended with %s, so the simulation no longer covers it", reason)
		}
	}
}

type simulation struct {
	*world
	ids      []string
	approved map[string][]string
	answered map[string]bool
	lastEnd  map[string]*frame.Result
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	t.Helper()
	s := &simulation{
		world:    newWorld(t, `{approvals: {timeout: 20s}}`, `{input: Look into it.}`),
		approved: map[string][]string{}, answered: map[string]bool{}, lastEnd: map[string]*frame.Result{},
	}
	s.random, s.run, s.reply = rand.New(rand.NewPCG(seed, 0)), s.runStep, s.think
	s.faults = oneOf(s, 0, 0.02, 0.1, 0.2)
	s.agent.Limits = reins.Limits{
		MaxRounds: oneOf[int32](s, 2, 6), MaxSteps: oneOf[int32](s, 8, 30), MaxTokens: oneOf[int64](s, 3000, 50000), Timeout: oneOf[reins.Duration](s, "10s", "1h", "1h"),
	}
	if s.chance(0.6) {
		s.agent.Model = &reins.Model{Name: "scripted"}
	}
	if s.agent.Model == nil || s.chance(0.3) {
		s.task.Spec.Plan = s.randomSteps()
		if s.chance(0.5) {
			s.task.Spec.Plan = append(s.task.Spec.Plan, reins.Step{ID: "end", Type: reins.StepStop, Message: "done"})
		}
	}
	if s.chance(0.1) {
		s.after(5*time.Second, func() { s.edit(func(task *reins.AgentTask) { task.Spec.Cancel = true }) })
	}
	if s.chance(0.1) {
		s.after(3*time.Second, func() { s.agent.Suspend, s.dirty = true, true })
		s.after(20*time.Second, func() { s.agent.Suspend, s.dirty = false, true })
	}
	s.after(time.Second, s.people)
	return s
}

func oneOf[T any](s *simulation, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *simulation) chance(of float64) bool { return s.random.Float64() < of }

func (s *simulation) randomSteps() []reins.Step {
	steps, known := make([]reins.Step, 1+s.random.IntN(6)), []string{}
	for _, step := range s.task.Status.Steps {
		known = append(known, step.ID)
	}
	for i := range steps {
		step := reins.Step{ID: fmt.Sprint("s", len(s.ids)), Type: reins.StepToolCall}
		switch kind := oneOf(s, "echo", "echo", "echo", "other", "once", "once", "change", "pair", "locked", "if", "ask", "model"); {
		case kind == "if":
			step.Type, step.When = reins.StepCondition, oneOf(s, "true", "true", "false")
		case kind == "ask":
			step.Type, step.Message = reins.StepAsk, "Which?"
		case kind == "model" && s.agent.Model != nil:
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
	if need := usage.Total() + int64(prompt.Size(request)); need > s.agent.Limits.MaxTokens {
		s.t.Fatalf("a call is made that takes the task to %d tokens, of %d", need, s.agent.Limits.MaxTokens)
	}
	if len(s.requests) > int(usage.ModelCalls) {
		s.t.Fatal("a call is made that was not counted first")
	}
	switch {
	case s.strikes():
		return model.Reply{}, &model.Error{Class: oneOf(s, model.Transient, model.Transient, model.TooLong, model.Fatal), Message: "no"}
	case s.strikes() || request.Schema == nil:
		return model.Reply{Text: "Some words."}, nil
	case s.chance(0.4):
		return model.Reply{Text: stop}, nil
	}
	return model.Reply{Text: text.JSON(s.randomSteps())}, nil
}

// people answer most requests, once each, and leave the others to expire.
func (s *simulation) people() {
	for _, step := range s.task.Status.Steps {
		if !step.NeedsPerson() || s.answered[step.Digest] {
			continue
		}
		if s.answered[step.Digest] = true; s.chance(0.1) {
			continue
		}
		decision := map[reins.RequestKind]reins.Decision{
			reins.RequestApproval:       oneOf(s, reins.DecisionApprove, reins.DecisionApprove, reins.DecisionApprove, reins.DecisionDeny),
			reins.RequestQuestion:       reins.DecisionAnswer,
			reins.RequestUnknownOutcome: oneOf(s, reins.DecisionRetry, reins.DecisionMarkDone, reins.DecisionMarkFailed),
		}[step.Request.Kind]
		for _, by := range []string{"first", oneOf(s, "first", "second", "second")} {
			if s.decide(step.ID, decision, by); decision == reins.DecisionApprove && !slices.Contains(s.approved[step.Digest], by) {
				s.approved[step.Digest] = append(s.approved[step.Digest], by)
			}
		}
	}
	if !s.task.Done() {
		s.after(2*time.Second, s.people)
	}
}

func (s *simulation) runStep(invocation frame.Invocation) *frame.Result {
	exit := oneOf[int32](s, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 75, 75, oneOf[int32](s, 0, 0, 77))
	result := printing(invocation, oneOf(s, "the same", "the same", "the same", "changed"), frame.Output{ExitCode: exit, Stdout: invocation.Step})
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
	for _, stored := range append(slices.Clone(s.history), s.task) {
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
	if slices.Contains([]string{"once", "change", "pair"}, step.Tool) && s.timesRun(step.ID) > retries {
		s.t.Fatalf("%s is not idempotent, and runs again unasked:\n%s", step.ID, s)
	}
	for _, other := range status.Steps {
		if other.ID != step.ID && other.Release != nil && step.Tool == "locked" && other.Tool == "locked" {
			s.t.Fatalf("%s and %s hold one lock:\n%s", step.ID, other.ID, s)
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
		if step.Error != nil && status.Phase == reins.PhaseSucceeded && s.agent.Model == nil {
			s.t.Errorf("a runbook succeeded past %s", step.ID)
		}
		if step.Type != reins.StepStop {
			work++
		}
	}
	if limits := s.agent.Limits; work > int(limits.MaxSteps) || status.Round > limits.MaxRounds {
		s.t.Errorf("%d steps in %d rounds pass %+v", work, status.Round, limits)
	}
	if s.t.Failed() {
		s.t.Log(s)
	}
}
