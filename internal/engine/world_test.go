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
	"reins.dev/reins/internal/artifact"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/runner/frame"
)

// world is a cluster and a manager in memory. Like the real manager, it decides only when something has
// happened or when it was asked to, so a task that forgets to ask is seen to hang.
type world struct {
	t      *testing.T
	now    time.Time
	random *rand.Rand
	// faults is the chance of a fault at each point where one can strike.
	faults float64

	task      *reins.AgentTask
	history   []*reins.AgentTask
	agent     *reins.AgentSpec
	tools     []reins.Tool
	session   *reins.SessionSpec
	artifacts map[string][]byte
	approvals []engine.Approval
	verdicts  map[string]engine.Verdict
	pods      []*pod
	jobs      int

	// run stands for a runner, reply for a model, and stall for whatever keeps a pod from starting.
	run    func(frame.Invocation) *frame.Result
	reply  func(model.Request) (model.Reply, *model.Error)
	stall  func() *reins.Cause
	adjust func(*engine.Input)

	// What follows is the manager's memory, which a crash takes.
	outcomes  map[string]*engine.Outcome
	exchanges map[int32]*model.Exchange
	epoch     int
	dirty     bool
	wake      time.Time

	timers   []timer
	ran      []frame.Invocation
	requests []model.Request
}

type pod struct {
	engine.Pod
	taken *frame.Invocation
	log   *engine.Outcome
	gone  bool
}

type timer struct {
	at time.Time
	do func()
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
	"echo":   `risk: Low, exitCodes: {retry: [75], fatal: [77], success: [3]}`,
	"other":  `risk: Low, sandbox: {image: busybox}`,
	"once":   `risk: Low, idempotent: false, exitCodes: {retry: [75]}`,
	"change": `risk: High, lock: "{{ args.text }}", preview: [look], verify: [check]`,
	"pair":   `risk: Medium, approvers: 2`,
	"viewed": `risk: Low, preview: [look]`,
	"locked": `risk: Low, lock: target`,
}

func newWorld(t *testing.T, agent, task string) *world {
	t.Helper()
	w := &world{
		t: t, now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), random: rand.New(rand.NewPCG(1, 1)),
		agent: new(decode[reins.AgentSpec](t, agent)), artifacts: map[string][]byte{}, verdicts: map[string]engine.Verdict{},
		run: echo, stall: func() *reins.Cause { return nil }, adjust: func(*engine.Input) {},
	}
	for _, name := range slices.Sorted(maps.Keys(toolSpecs)) {
		w.agent.Tools = append(w.agent.Tools, name)
		w.tools = append(w.tools, reins.Tool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: toolSpec(t, toolSpecs[name])})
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

func (w *world) submit(name string, spec reins.AgentTaskSpec) {
	spec.Agent = "default"
	w.task = &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, UID: types.UID(name), Generation: 1}, Spec: spec}
	w.history = nil
	w.crash()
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
		if result.Command = &command; invocation.Verify != nil && command.ExitCode == 0 {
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

func (w *world) strikes() bool { return w.faults > 0 && w.random.Float64() < w.faults }

func (w *world) after(typical time.Duration, do func()) {
	w.timers = append(w.timers, timer{w.now.Add(typical/2 + time.Duration(w.random.Int64N(int64(typical)))), do})
}

func (w *world) crash() {
	w.outcomes, w.exchanges, w.dirty = map[string]*engine.Outcome{}, map[int32]*model.Exchange{}, true
	w.epoch++
}

func (w *world) edit(change func(*reins.AgentTask)) {
	w.history, w.task, w.dirty = append(w.history, w.task), w.task.DeepCopy(), true
	change(w.task)
}

func (w *world) read(name string) ([]byte, error) {
	if data, ok := w.artifacts[name]; ok {
		return data, nil
	}
	return nil, artifact.ErrMissing
}

func (w *world) reconcile() {
	seen := w.task
	if len(w.history) > 0 && w.strikes() {
		seen = w.history[w.random.IntN(len(w.history))]
	}
	in := engine.Input{
		Task: seen, Agent: w.agent, Session: w.session, Now: w.now, Read: w.read, Approvals: w.approvals,
		Outcomes: maps.Clone(w.outcomes), Exchanges: maps.Clone(w.exchanges),
		LockHolder: func(string) string { return "" }, MissingSecret: func(*reins.Model) string { return "" },
	}
	if w.agent != nil {
		in.Tools = compiled.Resolve(w.agent, w.tools)
	}
	for _, p := range w.pods {
		in.Pods = append(in.Pods, p.Pod)
	}
	w.adjust(&in)
	decision, err := engine.Next(in)
	if err != nil {
		w.t.Fatal(err)
	}
	w.dirty, w.wake = seen != w.task, decision.WakeAt
	changed := decision.Changed
	if seen != w.task && (changed || len(decision.Runs) > 0) {
		return // The write conflicts, or the live read differs.
	}
	for _, content := range decision.Artifacts {
		if w.artifacts[content.Name] == nil {
			w.artifacts[content.Name] = content.Data
		}
	}
	if decision.Session != nil {
		w.session = decision.Session
	}
	if w.strikes() {
		w.crash()
		return
	}
	if changed {
		w.edit(func(task *reins.AgentTask) { task.Status = decision.Status })
	}
	if w.strikes() {
		w.crash()
		return
	}
	if seen == w.task || changed {
		w.act(decision)
	}
}

func (w *world) act(decision engine.Decision) {
	maps.DeleteFunc(w.outcomes, func(uid string, _ *engine.Outcome) bool {
		return !slices.ContainsFunc(w.task.Status.Steps, func(s reins.StepStatus) bool { return s.Release != nil && s.Release.PodUID == uid })
	})
	for _, run := range decision.Runs {
		w.follow(run)
	}
	for _, call := range decision.Calls {
		w.call(call)
	}
	for _, tool := range decision.CreateJobs {
		w.jobs++
		created := engine.Pod{Job: fmt.Sprint("job-", w.jobs), Template: tool.Template, Created: w.now}
		if w.startPod(created); w.strikes() {
			w.startPod(created)
		}
	}
	for _, p := range slices.Clone(w.pods) {
		if decision.Deletes(p.Job) {
			w.lose(p)
		}
	}
	for _, verdict := range decision.Verdicts {
		w.verdicts[verdict.Approval.Name] = verdict
		w.approvals = slices.DeleteFunc(slices.Clone(w.approvals), func(a engine.Approval) bool { return a.Approval == verdict.Approval })
	}
}

func (w *world) startPod(view engine.Pod) {
	p := &pod{Pod: view}
	p.Name = fmt.Sprint(p.Job, "-", len(w.pods))
	p.UID, w.pods = p.Name, append(w.pods, p)
	var start func()
	start = func() {
		if p.Problem, w.dirty = w.stall(), true; p.Problem == nil {
			p.State = engine.PodReady
		} else if !p.gone {
			w.after(time.Second, start)
		}
	}
	if w.after(time.Second, start); w.strikes() {
		w.after(2*time.Second, func() { w.lose(p) })
	}
}

// lose removes a pod with its log. The cache takes a while to notice.
func (w *world) lose(p *pod) {
	if p.gone, p.log = true, nil; w.strikes() {
		w.after(time.Second, func() { w.lose(p) })
		return
	}
	w.pods, w.dirty = slices.DeleteFunc(w.pods, func(other *pod) bool { return other == p }), true
}

func (w *world) follow(run engine.Run) {
	uid, epoch := run.Release.PodUID, w.epoch
	w.outcomes[uid] = nil
	target := &pod{gone: true}
	if at := slices.IndexFunc(w.pods, func(p *pod) bool { return p.UID == uid }); at >= 0 {
		target = w.pods[at]
	}
	w.after(10*time.Millisecond, func() { w.deliver(target, run.Invocation) })
	var look func()
	look = func() {
		switch _, wanted := w.outcomes[uid]; {
		case epoch != w.epoch || !wanted:
		case target.gone:
			w.outcomes[uid], w.dirty = &engine.Outcome{Lost: reins.Cause{Reason: reins.ReasonUnknown, Message: "the pod was deleted"}}, true
		case target.log != nil && target.taken.Attempt != run.Invocation.Attempt:
			w.outcomes[uid], w.dirty = &engine.Outcome{NeverRan: true}, true
		case target.log != nil:
			w.outcomes[uid], w.dirty = target.log, true
		default:
			w.after(100*time.Millisecond, look)
		}
	}
	w.after(100*time.Millisecond, look)
}

// deliver is the runner's side: it takes the first invocation, and no other.
func (w *world) deliver(p *pod, invocation frame.Invocation) {
	if p.gone || p.taken != nil {
		return
	}
	p.taken = &invocation
	outcome := &engine.Outcome{NeverRan: true}
	if w.now.Before(invocation.Expires) {
		outcome = &engine.Outcome{Result: w.run(invocation)}
		if outcome.Result == nil || outcome.Result.Command != nil {
			w.ran = append(w.ran, invocation)
		}
		if outcome.Result == nil {
			w.lose(p)
		}
	}
	w.after(100*time.Millisecond, func() { p.log = outcome })
	w.after(time.Second, func() { p.State, w.dirty = engine.PodEnded, true })
}

func (w *world) call(call engine.Call) {
	epoch := w.epoch
	w.exchanges[call.Number], w.requests = nil, append(w.requests, call.Request)
	reply, failure := w.reply(call.Request)
	exchange := &model.Exchange{Request: call.Request, Error: failure}
	if failure == nil {
		exchange.Reply = &reply
	}
	w.after(2*time.Second, func() {
		if epoch == w.epoch {
			w.exchanges[call.Number], w.dirty = exchange, true
		}
	})
}

// until lets time pass until the world is as wanted.
func (w *world) until(wanted func() bool) {
	w.t.Helper()
	for range 200_000 {
		if w.dirty {
			w.reconcile()
			continue
		}
		if wanted() {
			return
		}
		slices.SortStableFunc(w.timers, func(a, b timer) int { return a.at.Compare(b.at) })
		switch {
		case len(w.timers) > 0 && (w.wake.IsZero() || w.timers[0].at.Before(w.wake)):
			next := w.timers[0]
			w.now, w.timers = next.at, w.timers[1:]
			next.do()
		case !w.wake.IsZero():
			w.now, w.dirty = w.wake.Add(time.Microsecond), true
		default:
			w.t.Fatalf("nothing more will happen, and the task is:\n%s", w)
		}
	}
	w.t.Fatalf("the task never settles:\n%s", w)
}

func (w *world) String() string {
	status, _ := yaml.Marshal(w.task.Status)
	return fmt.Sprintf("%.8000s", status)
}

// ends runs the task to its end, which must leave no Job.
func (w *world) ends(phase reins.Phase, reason string) *reins.AgentTaskStatus {
	w.t.Helper()
	w.until(func() bool { return w.task.Done() && len(w.pods) == 0 })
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
func (w *world) decide(id string, decision reins.Decision, by string, changes ...func(*engine.Approval)) string {
	step := w.step(id)
	approval := engine.Approval{Approval: &reins.Approval{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("approval-", len(w.verdicts)+len(w.approvals)), CreationTimestamp: metav1.NewTime(w.now)},
		Spec:       reins.ApprovalSpec{Step: id, Tool: step.Tool, Digest: step.Digest, Decision: decision, By: by, Comment: "said " + by},
	}}
	for _, change := range changes {
		change(&approval)
	}
	w.approvals, w.dirty = append(w.approvals, approval), true
	return approval.Name
}

func (w *world) timesRun(id string) int {
	return len(slices.DeleteFunc(slices.Clone(w.ran), func(invocation frame.Invocation) bool { return invocation.Step != id }))
}
