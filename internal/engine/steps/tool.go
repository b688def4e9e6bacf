package steps

import (
	"fmt"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/text"
)

const (
	// MaxParallel bounds the pods that one task has for steps that are ready.
	MaxParallel = 64
	// maxArgumentBytes bounds the arguments of those steps together, which the manager holds until they are sent.
	maxArgumentBytes = 8 << 20
	// slowStartFactor is how much longer a pod may take when nothing is known to be wrong with it, or when it lacks
	// a node, which an autoscaler takes minutes to add.
	slowStartFactor = 5
)

// Facts are what the executors know of pods, other tasks and people.
type Facts struct {
	Pods []supply.Pod
	// LastRelease is when a step in this namespace last got a pod.
	LastRelease time.Time
	// Outcomes has an entry, by pod UID, for each release that is being followed. It is nil until that ends.
	Outcomes map[string]*Outcome
	// Locks describes the holder of each lock that another task has.
	Locks map[string]string
	// Seed is random. The keys of new releases are derived from it.
	Seed string
	// Approvals are those for this task that have no Receipt yet.
	Approvals []Approval
	// Children has an entry, by step, for each Delegate that names a child.
	Children map[string]ChildFact
}

// Tool runs ToolCalls, each try in a pod of its own.
type Tool struct {
	*Requests
	facts Facts
	// Pool ends up with the demand of the steps that are ready.
	Pool supply.Pool
	// AwaitedLocks are those of other tasks that a step waits for.
	AwaitedLocks []string
	// inPods counts the steps that have a release.
	inPods int
	// previews and released hold, by step, the previews that arrived and the actions released in this decision.
	previews map[string]preview
	released map[string]*action
	// workspace is the last one that was put together.
	workspace *workspace
}

func newTool(d *draft.Draft, requests *Requests, facts Facts) *Tool {
	t := &Tool{Requests: requests, facts: facts, previews: map[string]preview{}, released: map[string]*action{}}
	t.Pool = supply.Pool{Pods: facts.Pods, Now: d.Now, Demand: supply.Demand{Used: UsedJobs(d.Status)}}
	for step := range d.OpenSteps {
		if step.Release != nil {
			t.inPods++
		}
	}
	return t
}

// UsedJobs returns the outcome of the try that each of a task's Jobs was given.
func UsedJobs(status *reins.AgentTaskStatus) map[string]reins.TryOutcome {
	used := map[string]reins.TryOutcome{}
	for i := range status.Steps {
		for _, try := range status.Steps[i].Tries {
			used[try.Job] = try.Outcome
		}
	}
	return used
}

// HeldLocks returns the locks of the steps whose command is running, or is lost in a Job that may still be at work.
func HeldLocks(namespace string, status *reins.AgentTaskStatus, atWork func(job string) bool) (locks []string) {
	for i := range status.Steps {
		step := &status.Steps[i]
		if step.Lock != "" && slices.ContainsFunc(step.Tries, func(try reins.Try) bool {
			return try.Kind == reins.TryRun && (try.Outcome == reins.TryRunning || try.Outcome == reins.TryLost && atWork(try.Job))
		}) {
			locks = append(locks, lockKey(namespace, step))
		}
	}
	return locks
}

// lockKey is the same for all steps that change one target, in whatever namespace their tasks are. A step reaches into
// another namespace's locks only once someone with rights there has approved it, or any Tool's author could block them.
func lockKey(namespace string, step *reins.StepStatus) string {
	switch {
	case step.TargetNamespace == "":
		return namespace + "/" + step.Lock
	case slices.ContainsFunc(step.Decisions, func(d reins.DecisionRecord) bool { return d.Decision == reins.DecisionApprove }):
		return step.TargetNamespace + "/" + step.Lock
	}
	return namespace + ":" + step.TargetNamespace + "/" + step.Lock
}

// Locks returns those that the task holds as its Draft stands.
func (t *Tool) Locks() []string {
	return HeldLocks(t.Task.Namespace, t.Status, func(job string) bool {
		return slices.ContainsFunc(t.facts.Pods, func(pod supply.Pod) bool { return pod.Job == job && pod.State != supply.PodEnded })
	})
}

// Advance takes a ToolCall through its approval and its lock to a pod.
func (t *Tool) Advance(step *reins.StepStatus) *reins.Wait {
	if wait := t.awaitReadiness(step); wait != nil || step.Done() {
		return wait
	}
	if step.AwaitedSince != nil {
		return t.check(step)
	}
	// Nothing has changed for a step that only lacks a pod, and it is checked again when it gets one.
	tool := t.Tools.Usable[step.Tool]
	if tool != nil && step.Waiting.Is(reins.WaitPod, reins.WaitRoom) && step.Request == nil && step.Lock == "" && t.Pool.ReadyPod(tool) == nil {
		return t.awaitPod(step, tool)
	}
	act, fault := t.prepare(step)
	if fault != nil {
		t.Fail(step, fault.Reason, fault.Message)
		return nil
	}
	// A request from before the target was known may have been granted by someone with no rights there.
	if step.TargetNamespace != act.Namespace {
		step.TargetNamespace, step.Digest = act.Namespace, ""
	}
	// A request that was once made stands, even if the rule behind it has gone.
	if act.approval != "" || step.Request != nil && step.Request.Kind == reins.RequestApproval {
		if !t.requestApproval(step, act) {
			return t.start(step, act, reins.TryPreview)
		}
		if wait := t.awaitApproval(step); wait != nil || step.Done() {
			return wait
		}
	}
	if holder := t.lockHolder(step, act); holder != "" {
		return t.Wait(step.Waiting, reins.WaitLock, reins.ReasonLocked, holder)
	}
	return t.start(step, act, reins.TryRun)
}

// awaitReadiness returns what a step waits for before it is worth preparing.
func (t *Tool) awaitReadiness(step *reins.StepStatus) *reins.Wait {
	if request := step.OpenRequest(); request != nil && request.Kind == reins.RequestUnknownOutcome {
		if wait := t.awaitResolution(step); wait != nil || step.Done() {
			return wait
		}
	}
	if step.Waiting.Is(reins.WaitBackOff) && !t.Reached(step.Waiting.Until.Time) {
		return step.Waiting
	}
	if t.Tools.Missing[step.Tool] != "" {
		return t.AwaitObject(step.Waiting, reins.ReasonToolNotFound, t.Tools.Explain(step.Tool))
	}
	if step.OpenRequest() == nil && t.inPods+len(t.Pool.Ready) >= MaxParallel {
		return t.Wait(step.Waiting, reins.WaitTurn, reins.ReasonQueued, "")
	}
	return nil
}

// action is exactly what a ToolCall would run now.
type action struct {
	*registry.Call
	*workspace
	// approval says why a person must approve. It is empty if nobody need.
	approval string
	hash     string
}

// prepare resolves a ToolCall against the Agent and the Tool as they are now.
func (t *Tool) prepare(step *reins.StepStatus) (*action, *reins.Cause) {
	if t.IsPlanOnly() {
		return nil, &reins.Cause{Reason: reins.ReasonRuleDenied, Message: "the Agent's mode is now PlanOnly"}
	}
	tool, err := t.Tools.Lookup(step.Tool)
	if err != nil {
		return nil, &reins.Cause{Reason: reins.ReasonToolUnavailable, Message: err.Error()}
	}
	if t.Task.Spec.Probe {
		call := t.Tools.Probe(tool)
		return &action{Call: call, workspace: &workspace{}, hash: text.Hash(tool.Template, call.JSON)[:32]}, nil
	}
	call, err := bind(t.Draft, t.Planned(step), tool)
	if err != nil {
		return nil, &reins.Cause{Reason: reins.ReasonInvalidArguments, Message: err.Error()}
	}
	if call.Namespace == t.Task.Namespace {
		call.Namespace = ""
	}
	act := &action{Call: call}
	switch ruling, why := registry.Judge(t.Agent.Rules, call); {
	case ruling == reins.RuleDeny:
		return nil, &reins.Cause{Reason: reins.ReasonRuleDenied, Message: "a rule of the Agent denies this call: " + why}
	case ruling == reins.RuleRequireApproval:
		act.approval = "a rule of the Agent demands approval: " + why
	case tool.NeedsApproval():
		act.approval = fmt.Sprintf("the Tool %s needs approval", tool.Name)
	}
	act.workspace = t.workspaceFor(step)
	if act.err != nil {
		return nil, &reins.Cause{Reason: reins.ReasonWorkspaceInvalid, Message: act.err.Error()}
	}
	act.hash = text.Hash(tool.Digest, call.JSON, act.sources)[:32]
	return act, nil
}

func bind(d *draft.Draft, step reins.Step, tool *registry.Tool) (*registry.Call, error) {
	args, err := d.Scope().Args(step)
	if err != nil {
		return nil, err
	}
	return tool.Bind(args)
}

// lockHolder says what else is using the step's target, if anything.
func (t *Tool) lockHolder(step *reins.StepStatus, act *action) string {
	step.Lock = act.Lock
	switch key := lockKey(t.Task.Namespace, step); {
	case contendsForVolume(t.Draft, step):
		return "another step is using the workspace"
	case act.Lock == "":
	case slices.Contains(t.Locks(), key):
		return fmt.Sprintf("another step of this task holds the lock %q", act.Lock)
	case t.facts.Locks[key] != "":
		t.AwaitedLocks = append(t.AwaitedLocks, key)
		return fmt.Sprintf("%s holds the lock %q", t.facts.Locks[key], act.Lock)
	}
	return ""
}

// start releases a try to a pod if there is one, and the task may have another step in a pod.
func (t *Tool) start(step *reins.StepStatus, act *action, kind reins.TryKind) *reins.Wait {
	if others := t.inPods + len(t.Pool.Ready); others >= MaxParallel || others*len(act.JSON) >= maxArgumentBytes {
		return t.Wait(step.Waiting, reins.WaitTurn, reins.ReasonQueued, "")
	}
	pod := t.Pool.ReadyPod(act.Tool)
	if pod == nil {
		return t.awaitPod(step, act.Tool)
	}
	t.release(step, act, pod, kind)
	return nil
}

// awaitPod shows what keeps a step's pod from starting, and fails the step if that goes on.
func (t *Tool) awaitPod(step *reins.StepStatus, tool *registry.Tool) *reins.Wait {
	wait := t.Wait(nil, reins.WaitPod, reins.ReasonPodStarting, "")
	if step.Waiting.Is(reins.WaitPod, reins.WaitRoom) {
		*wait = *step.Waiting
	}
	fault, patience := reins.Cause{Reason: reins.ReasonStartTimeout, Message: "the pod was slow, with no error"}, t.Limits.StartTimeout*slowStartFactor
	if pod := t.Pool.TroubledPod(tool); pod != nil {
		fault, wait.For, wait.Cause = *pod.Problem, reins.WaitPod, *pod.Problem
		if fault.Reason != reins.ReasonUnschedulable {
			patience = t.Limits.StartTimeout
		}
		if pod.Crowded {
			wait.For, t.Pool.Crowded = reins.WaitRoom, true
		}
	}
	// A queue for room is no fault for as long as other steps get pods.
	since := wait.Since.Time
	if wait.Is(reins.WaitRoom) && t.facts.LastRelease.After(since) {
		since = t.facts.LastRelease
	}
	if t.Reached(since.Add(patience)) {
		t.Fail(step, fault.Reason, fmt.Sprintf("no pod started within %s: %s", patience, fault.Message))
		return nil
	}
	t.Pool.Ready = append(t.Pool.Ready, tool)
	return wait
}
