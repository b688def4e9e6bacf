package engine

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

const (
	// MaxParallelSteps bounds the pods that one task has for steps that are ready.
	MaxParallelSteps = 64
	// maxInputBytes bounds the arguments and files of those steps together.
	maxInputBytes = 32 << 20
	// invocationLife allows for a change of leader, and for a node whose clock is ahead.
	invocationLife = 3 * time.Minute
	// resultGrace is the time, beyond the Tool's timeouts, for an invocation to get there and its result back.
	resultGrace = time.Minute
)

// action is exactly what a ToolCall would run now.
type action struct {
	*registry.Call
	*workspace
	// approval says why a person must approve. It is empty if nobody need.
	approval string
	hash     string
}

// prepare resolves a ToolCall against the Agent and the Tool as they are now.
func (p *pass) prepare(step *reins.StepStatus) (*action, *reins.Cause) {
	if p.isPlanOnly() {
		return nil, &reins.Cause{Reason: reins.ReasonRuleDenied, Message: "the Agent's mode is now PlanOnly"}
	}
	tool, err := p.tools.Lookup(step.Tool)
	if err != nil {
		return nil, &reins.Cause{Reason: reins.ReasonToolUnavailable, Message: err.Error()}
	}
	call, err := p.bind(step, tool)
	if err != nil {
		return nil, &reins.Cause{Reason: reins.ReasonInvalidArguments, Message: err.Error()}
	}
	act := &action{Call: call}
	switch verdict, why := registry.Judge(p.agent.Rules, call); {
	case verdict == reins.RuleDeny:
		return nil, &reins.Cause{Reason: reins.ReasonRuleDenied, Message: "a rule of the Agent denies this call: " + why}
	case verdict == reins.RuleRequireApproval:
		act.approval = "a rule of the Agent demands approval: " + why
	case tool.NeedsApproval():
		act.approval = fmt.Sprintf("the Tool %s needs approval", tool.Name)
	}
	act.workspace = p.workspaceFor(step)
	if err := checkWorkspaceSize(act.files); err != nil {
		return nil, &reins.Cause{Reason: reins.ReasonWorkspaceInvalid, Message: err.Error()}
	}
	act.hash = text.Hash(tool.Digest, call.JSON, act.sources)[:32]
	return act, nil
}

func (p *pass) bind(step *reins.StepStatus, tool *registry.Tool) (*registry.Call, error) {
	args, err := p.scope().Args(p.planned(step))
	if err != nil {
		return nil, err
	}
	return tool.Bind(args)
}

// runTool takes a ToolCall whose dependencies have succeeded as far as it can go towards a pod.
func (p *pass) runTool(step *reins.StepStatus) {
	if step.NeedsPerson() && step.Request.Kind == reins.RequestUnknownOutcome && !p.resolveUnknown(step) {
		return
	}
	if step.ReadyTime != nil && !p.reached(step.ReadyTime.Time) {
		return
	}
	if p.Tools.Missing[step.Tool] != "" && p.await() {
		step.Waiting = &reins.Cause{Reason: reins.ReasonToolNotFound, Message: p.missingTool(step.Tool)}
		return
	}
	if !step.NeedsPerson() && p.isSaturated() {
		step.ReadyTime = nil
		return
	}
	// Nothing has changed for a step that only lacks a pod, and it is checked again when it gets one.
	if tool := p.tools.Usable[step.Tool]; tool != nil && step.ReadyTime != nil && step.Request == nil && step.Lock == "" && p.readyPod(tool) == nil {
		p.waitForPod(step, tool)
		return
	}
	act, fault := p.prepare(step)
	if fault != nil {
		p.fail(step, fault.Reason, fault.Message)
		return
	}
	needsPreview := false
	// A request that was once made stands, even if the rule behind it has gone.
	if act.approval != "" || (step.Request != nil && step.Request.Kind == reins.RequestApproval) {
		if needsPreview = !p.requestApproval(step, act); !needsPreview && !p.isApproved(step) {
			step.ReadyTime, step.Waiting = nil, nil
			return
		}
	}
	if !needsPreview && !p.mayLock(step, act) {
		return
	}
	// Each step in a pod holds a copy of its input in the manager, so heavy ones run fewer at a time.
	if weight := len(act.JSON) + bytesIn(act.files); weight > maxInputBytes/MaxParallelSteps && weight*p.podsNeeded() >= maxInputBytes {
		step.ReadyTime = nil
		return
	}
	if pod := p.readyPod(act.Tool); pod != nil && !p.isSaturated() {
		p.release(step, act, pod, needsPreview)
	} else {
		p.waitForPod(step, act.Tool)
	}
}

func (p *pass) isSaturated() bool {
	return len(p.status.Steps) > MaxParallelSteps && p.podsNeeded() >= MaxParallelSteps
}

// mayLock reports whether nothing else holds the step's target.
func (p *pass) mayLock(step *reins.StepStatus, act *action) bool {
	step.Lock = act.Lock
	holder := ""
	switch {
	case p.contendsForVolume(step):
		holder = "another step is using the workspace"
	case act.Lock == "":
	case slices.Contains(HeldLocks(p.status, p.Pods), act.Lock):
		holder = fmt.Sprintf("another step of this task holds the lock %q", act.Lock)
	case p.LockHolder(act.Lock) != "":
		holder = fmt.Sprintf("task %s holds the lock %q", p.LockHolder(act.Lock), act.Lock)
	}
	if holder != "" {
		step.ReadyTime, step.Waiting = nil, &reins.Cause{Reason: reins.ReasonLocked, Message: holder}
	}
	return holder == ""
}

// HeldLocks returns the locks of the steps that are in a pod, or whose pod may still be at work.
func HeldLocks(status *reins.AgentTaskStatus, pods []Pod) []string {
	var locks []string
	for i := range status.Steps {
		step := &status.Steps[i]
		if step.Lock == "" || step.Attempts == 0 {
			continue
		}
		unsettled := step.Result == nil && slices.ContainsFunc(pods, func(pod Pod) bool { return pod.Job == step.Job && pod.State != PodEnded })
		if (step.Release != nil && !step.Release.Preview) || (step.Release == nil && unsettled) {
			locks = append(locks, step.Lock)
		}
	}
	return locks
}

// release binds the step to a pod. The invocation is sent only once this has been stored.
func (p *pass) release(step *reins.StepStatus, act *action, pod *Pod, previewOnly bool) {
	step.Release = &reins.Release{
		Pod: pod.Name, PodUID: pod.UID, Time: *p.stamp(), Preview: previewOnly, Action: act.hash, Idempotent: act.Tool.Idempotent(),
		ExitCodes: *act.Tool.Spec.ExitCodes.DeepCopy(),
		Deadline:  metav1.NewMicroTime(p.Now.Add(act.Tool.LongestRun() + resultGrace)),
	}
	delete(p.users, step.Job)
	if step.Job, p.users[pod.Job] = pod.Job, step.ID; !previewOnly {
		step.StartedAhead = step.ReadyTime == nil || pod.Created.Before(step.ReadyTime.Time)
		step.Attempts++
		step.Result = nil
		p.begin(step)
	}
	step.ReadyTime, step.Waiting = nil, nil
	p.out.Runs = append(p.out.Runs, Run{*step.Release, p.invocation(step, act)})
}

// followReleases picks up the releases that nobody is following, as after a restart. Sending again is safe:
// a runner takes one invocation. If the step may no longer run as it was released, it is withdrawn instead,
// which a runner that has already started ignores.
func (p *pass) followReleases() {
	for step := range p.openSteps {
		if step.Release == nil {
			continue
		}
		_, followed := p.Outcomes[step.Release.PodUID]
		if followed || slices.ContainsFunc(p.out.Runs, func(run Run) bool { return run.Release.PodUID == step.Release.PodUID }) {
			continue
		}
		invocation := frame.Invocation{Attempt: p.attemptOf(step), PodUID: step.Release.PodUID}
		if act, _ := p.prepare(step); act != nil && p.stillAllows(step, act) {
			invocation = p.invocation(step, act)
		}
		p.out.Runs = append(p.out.Runs, Run{*step.Release, invocation})
	}
}

func (p *pass) stillAllows(step *reins.StepStatus, act *action) bool {
	approved := act.approval == "" || step.Release.Preview || (step.Request != nil && step.Request.Granted)
	return act.hash == step.Release.Action && approved && !p.agent.Suspend && p.status.End == nil
}

// attemptOf names a step's release. A preview counts as attempt 0.
func (p *pass) attemptOf(step *reins.StepStatus) frame.Attempt {
	attempt := frame.Attempt{TaskUID: string(p.Task.UID), Step: step.ID}
	if !step.Release.Preview {
		attempt.Number = step.Attempts
	}
	return attempt
}

func (p *pass) invocation(step *reins.StepStatus, act *action) frame.Invocation {
	spec := act.Tool.Spec
	invocation := frame.Invocation{
		Attempt: p.attemptOf(step), PodUID: step.Release.PodUID, Expires: step.Release.Time.Add(invocationLife),
		Timeout: act.Tool.Timeout(), Args: act.JSON, Env: act.Env, Network: spec.Sandbox.Network == reins.NetworkOpen,
		CarryFiles: p.Task.Spec.Workspace == nil, Files: act.files,
	}
	for _, variable := range spec.Sandbox.Env {
		if variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil {
			invocation.SecretEnv = append(invocation.SecretEnv, variable.Name)
		}
	}
	for _, volume := range spec.Sandbox.Volumes {
		if volume.Secret != "" {
			invocation.SecretDirs = append(invocation.SecretDirs, volume.MountPath)
		}
	}
	if step.Release.Preview {
		invocation.Preview = act.Preview
		return invocation
	}
	invocation.Command, invocation.Verify, invocation.SuccessCodes = act.Command, act.Verify, spec.ExitCodes.Success
	if step.Request != nil && step.Request.Granted && step.Request.PreviewDigest != "" {
		invocation.Preview, invocation.PreviewDigest = act.Preview, step.Request.PreviewDigest
	}
	return invocation
}
