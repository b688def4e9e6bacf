package engine_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/standin"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/runner/frame"
)

// world is a stand-in cluster with a seeded Chance, and with one task that the helpers are about.
type world struct {
	*standin.World
	t      *testing.T
	task   *standin.Task
	random *rand.Rand
	// faults is the chance of a fault at each point where one can strike.
	faults float64

	// run stands for a runner, whose pod is lost if it returns nil, and reply for a model.
	run      func(frame.Invocation) *frame.Result
	reply    func(model.Request) (model.Reply, *model.Error)
	window   int32
	ran      []frame.Invocation
	requests []model.Request
}

var compiled = registry.New()

func decode[T any](t *testing.T, source string) T {
	t.Helper()
	var value T
	if err := yaml.UnmarshalStrict([]byte(source), &value); err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return value
}

// The Tools of every world. By default, each prints its argument text.
var toolSpecs = map[string]string{
	"echo":    `risk: Low, exitCodes: {retry: [75], fatal: [77], success: [3]}`,
	"other":   `risk: Low, sandbox: {image: busybox}`,
	"once":    `risk: Low, idempotent: false, exitCodes: {retry: [75]}`,
	"change":  `risk: High, lock: "{{ args.text }}", preview: [look], verify: [check], exitCodes: {retry: [75]}`,
	"pair":    `risk: Medium, approvers: 2`,
	"viewed":  `risk: Low, preview: [look]`,
	"awaited": `risk: Medium, approval: Never, await: {command: [merged], timeout: 1h}`,
	"locked":  `risk: Low, lock: target`,
}

func newWorld(t *testing.T, agent, task string) *world {
	t.Helper()
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	w := &world{World: standin.New(start, new(decode[reins.AgentSpec](t, agent)), nil), t: t, random: rand.New(rand.NewPCG(1, 1)), run: echo}
	w.Registry, w.Chance, w.Execute, w.Answer = compiled, w, w.execute, w.answer
	for _, name := range slices.Sorted(maps.Keys(toolSpecs)) {
		w.Agent.Tools = append(w.Agent.Tools, name)
		w.Tools = append(w.Tools, reins.Tool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: toolSpec(t, toolSpecs[name])})
	}
	w.submit("task", decode[reins.AgentTaskSpec](t, task))
	return w
}

var decodedTools = map[string]reins.ToolSpec{}

func toolSpec(t *testing.T, fields string) reins.ToolSpec {
	t.Helper()
	if _, known := decodedTools[fields]; !known {
		decodedTools[fields] = decode[reins.ToolSpec](t,
			`{description: For tests., command: [run], parameters: {properties: {text: {type: string, default: ""}}}, `+fields+`}`)
	}
	return decodedTools[fields]
}

func (w *world) submit(name string, spec reins.AgentTaskSpec) { w.submitTo("ns", name, spec) }

func (w *world) submitTo(namespace, name string, spec reins.AgentTaskSpec) {
	spec.Agent = "default"
	w.task = w.Add(&reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name), Generation: 1}, Spec: spec})
}

func argument(invocation frame.Invocation) string {
	var args struct{ Text string }
	_ = json.Unmarshal([]byte(invocation.Args), &args)
	return args.Text
}

func echo(invocation frame.Invocation) *frame.Result {
	return printing(invocation, "the same", frame.Output{Stdout: argument(invocation)})
}

// printing does as a runner does, given what the preview and the command would put out.
func printing(invocation frame.Invocation, preview string, command frame.Output) *frame.Result {
	result := &frame.Result{}
	if invocation.Preview != nil {
		result.Preview, result.PreviewDigest = &frame.Output{Stdout: preview}, "digest of "+preview
	}
	if invocation.Command != nil && result.PreviewDigest == invocation.PreviewDigest {
		result.Command = &command
		if invocation.Verify != nil && command.ExitCode == 0 {
			result.Verify = &frame.Output{}
		}
	}
	return result
}

// script has the model give these replies in order, and then the last one for ever.
func (w *world) script(replies ...string) {
	w.reply = func(model.Request) (model.Reply, *model.Error) {
		return model.Reply{Text: replies[min(len(w.requests), len(replies))-1]}, nil
	}
}

func (w *world) Strikes() bool { return w.faults > 0 && w.random.Float64() < w.faults }

func (w *world) Delay(typical time.Duration) time.Duration {
	return typical/2 + time.Duration(w.random.Int64N(int64(typical)))
}

func (w *world) execute(task *standin.Task, invocation frame.Invocation) *steps.Outcome {
	result := w.run(invocation)
	if result == nil && invocation.Command != nil || result != nil && result.Command != nil {
		w.ran = append(w.ran, invocation)
	}
	if result == nil {
		w.Lose(task, task.Pod(invocation.PodUID))
		return nil
	}
	return &steps.Outcome{Result: result}
}

func (w *world) answer(_ *standin.Task, call calls.Request) *model.Exchange {
	w.requests = append(w.requests, call.Request)
	reply, failure := w.reply(call.Request)
	if failure != nil {
		return &model.Exchange{Request: call.Request, Error: failure}
	}
	return &model.Exchange{Request: call.Request, Reply: &reply, Window: w.window}
}

func (w *world) reconcile() {
	w.t.Helper()
	if err := w.Reconcile(w.task); err != nil {
		w.t.Fatal(err)
	}
}

// until lets time pass until the world is as wanted.
func (w *world) until(wanted func() bool) {
	w.t.Helper()
	for {
		if err := w.Settle(); err != nil {
			w.t.Fatalf("%v:\n%s", err, w)
		}
		if wanted() {
			return
		}
		if !w.Advance() {
			w.t.Fatalf("nothing more will happen, and the task is:\n%s", w)
		}
	}
}

// allEnded reports whether every task has ended and left no Job.
func (w *world) allEnded() bool {
	return !slices.ContainsFunc(w.Tasks, func(task *standin.Task) bool { return !task.Done() || len(task.Pods) > 0 })
}

func (w *world) String() string {
	status, _ := yaml.Marshal(w.task.Status)
	return fmt.Sprintf("%.8000s", status)
}

// ends runs the task to its end, which must leave no Job.
func (w *world) ends(phase reins.Phase, reason string) *reins.AgentTaskStatus {
	w.t.Helper()
	w.until(w.allEnded)
	if status := &w.task.Status; status.Phase != phase || status.Ready().Reason != reason {
		w.t.Fatalf("want %s (%s), got:\n%s", phase, reason, w)
	}
	return &w.task.Status
}

func (w *world) step(id string) *reins.StepStatus {
	if step := w.task.Status.Step(id); step != nil {
		return step
	}
	return &reins.StepStatus{}
}

func (w *world) asks(id string) *reins.StepStatus {
	w.t.Helper()
	w.until(func() bool { return w.step(id).NeedsPerson() })
	return w.step(id)
}

// decide submits an Approval of a step as it now is, and returns its name.
func (w *world) decide(id string, decision reins.Decision, by string, changes ...func(*steps.Approval)) string {
	return w.decideFor(w.task, w.step(id), id, decision, by, changes...)
}

func (w *world) decideFor(task *standin.Task, step *reins.StepStatus, id string, decision reins.Decision, by string, changes ...func(*steps.Approval)) string {
	approval := steps.Approval{Approval: &reins.Approval{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("approval-", len(task.Receipts)+len(task.Approvals)), CreationTimestamp: metav1.NewTime(w.Now)},
		Spec:       reins.ApprovalSpec{Step: id, Tool: step.Tool, TargetNamespace: step.TargetNamespace, Digest: step.Digest, Decision: decision, By: by, Comment: "said " + by},
	}}
	for _, change := range changes {
		change(&approval)
	}
	task.Decide(approval)
	return approval.Name
}

func (w *world) timesRun(id string) int {
	return len(slices.DeleteFunc(slices.Clone(w.ran), func(invocation frame.Invocation) bool { return invocation.Step != id }))
}
