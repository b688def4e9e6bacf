package steps

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

const (
	// invocationLife allows for a change of leader, and for a node whose clock is ahead.
	invocationLife = 3 * time.Minute
	// resultGrace is the time, beyond the Tool's timeouts, for an invocation to get there and its result back.
	resultGrace = time.Minute
)

// Run sends an invocation to a pod, and follows the pod's log until it has an Outcome.
type Run struct {
	Release    reins.Release
	Invocation frame.Invocation
	// Workspace names the layers that make up the invocation's files. They are read only as it is sent.
	Workspace []string
}

// release binds a try to a pod. The invocation is sent only once this has been stored.
func (t *Tool) release(step *reins.StepStatus, act *action, pod *supply.Pod, kind reins.TryKind) {
	t.StartTry(step, reins.Try{Kind: kind, Job: pod.Job, Pod: pod.Name})
	step.Job, step.Release = pod.Job, &reins.Release{
		Pod: pod.Name, PodUID: pod.UID, Time: *t.Stamp(), Preview: kind != reins.TryRun, Awaits: len(act.Await) > 0, Action: act.hash,
		Key: text.Hash(t.facts.Seed, pod.UID)[:32], Idempotent: act.Tool.Idempotent(), ExitCodes: *act.Tool.Spec.ExitCodes.DeepCopy(),
		Deadline: metav1.NewMicroTime(t.Now.Add(act.Tool.LongestRun() + resultGrace)),
	}
	if kind == reins.TryRun {
		step.Risk = act.Tool.Spec.Risk
		t.SetResolvedArgs(step, act.Args)
		step.StartedAhead = !step.Waiting.Is(reins.WaitPod, reins.WaitRoom) || pod.Created.Before(step.Waiting.Since.Time)
	}
	t.Pool.Used[pod.Job], t.Pool.Released, t.released[step.ID] = reins.TryRunning, true, act
	t.inPods++
}

// Runs returns the releases that nobody is following: the new ones, and after a restart the others too. Sending again
// is safe, because a runner takes one invocation. A step that may no longer run as it was released gets an
// invocation that has expired, which withdraws it unless it has started.
func (t *Tool) Runs() (runs []Run) {
	for step := range t.OpenSteps {
		if step.Release == nil {
			continue
		}
		if _, followed := t.facts.Outcomes[step.Release.PodUID]; followed {
			continue
		}
		run := Run{Release: *step.Release, Invocation: frame.Invocation{
			Attempt: frame.Attempt{TaskUID: string(t.Task.UID), Step: step.ID}, PodUID: step.Release.PodUID, Key: step.Release.Key,
		}}
		if !step.Release.Preview {
			run.Invocation.Number = step.Attempts
		}
		if act := t.allowedAction(step); act != nil {
			run.Workspace, run.Invocation.CarryFiles = act.layers, t.Task.Spec.Workspace == nil
			t.fill(&run.Invocation, step, act)
		}
		runs = append(runs, run)
	}
	return runs
}

// allowedAction returns the action that a step was released for, or nil if that may no longer run.
func (t *Tool) allowedAction(step *reins.StepStatus) *action {
	if act := t.released[step.ID]; act != nil {
		return act
	}
	act, _ := t.prepare(step)
	if act == nil || act.hash != step.Release.Action || t.Agent.Suspend || t.Status.End != nil {
		return nil
	}
	if act.approval != "" && !step.Release.Preview && !isGranted(step) {
		return nil
	}
	return act
}

func (t *Tool) fill(invocation *frame.Invocation, step *reins.StepStatus, act *action) {
	spec := act.Tool.Spec
	invocation.Expires, invocation.Timeout = step.Release.Time.Add(invocationLife), act.Tool.Timeout()
	invocation.Args, invocation.Env, invocation.Network = act.JSON, slices.Concat(act.Env, t.environment(step, act)), spec.Sandbox.Network == reins.NetworkOpen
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
	if step.AwaitedSince != nil {
		invocation.Preview = act.Await
		return
	}
	if step.Release.Preview {
		invocation.Preview = act.Preview
		return
	}
	invocation.Command, invocation.Verify, invocation.SuccessCodes = act.Command, act.Verify, spec.ExitCodes.Success
	if isGranted(step) && step.Request.PreviewDigest != "" {
		invocation.Preview, invocation.PreviewDigest = act.Preview, step.Request.PreviewDigest
	}
}

// environment tells a command whose step it is. Nothing that a Tool or a model sets can override it.
func (t *Tool) environment(step *reins.StepStatus, act *action) []string {
	about := frame.StepContext{Task: t.Task.Name, TaskUID: string(t.Task.UID), Step: step.ID}
	if act.Tool.Spec.Risk != reins.RiskLow {
		about.Input, about.Reason = text.Clip(t.Task.Spec.Input, 2000), t.Planned(step).Reason
		for _, evidence := range t.CheckedEvidence(step) {
			about.Evidence = append(about.Evidence, frame.Quote{Step: evidence.Step, Text: evidence.Quote})
		}
		if isGranted(step) {
			about.Approvers = step.Approvers()
		}
	}
	env := []string{
		frame.NamespaceEnv + "=" + t.Task.Namespace, frame.StepEnv + "=" + text.JSON(about),
		fmt.Sprint(frame.SharedEnv, "=", t.UsesSharedAgent()),
	}
	if step.AwaitedSince != nil {
		result, _ := t.Read.Result(step)
		env = append(env, frame.OutputEnv+"="+strings.ReplaceAll(text.Head(result.Stdout, maxOutputEnvBytes), "\x00", ""))
	}
	return env
}
