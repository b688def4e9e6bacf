package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/runner/frame"
)

const (
	// usablePodAge leaves a margin before an idle runner gives up.
	usablePodAge = frame.IdleTimeout - time.Minute
	// slowStartFactor is how much longer a pod may take when nothing is known to be wrong with it.
	slowStartFactor = 5
	// StoppingPatience is how long a pod may outlast its deletion, as on a lost node, before it is left out of Pods.
	StoppingPatience = time.Minute
	// replaceAfter paces the replacement of a Job that has come to nothing.
	replaceAfter = 5 * time.Second
	// CrowdedFor is how long a Decision's Crowded stands. A task that is still short of room says so again before then.
	CrowdedFor = 30 * time.Second
	// giveWayAfter is how long a spare may keep room that a ready step lacks. One that is about to be used frees it as soon.
	giveWayAfter = 5 * time.Second
)

// podsNeeded counts the steps that are in a pod, or waiting for one.
func (p *pass) podsNeeded() int {
	count := len(p.waiting)
	for step := range p.openSteps {
		if step.Release != nil {
			count++
		}
	}
	return count
}

// userOf returns the step that has had a pod's Job, or nil.
func (p *pass) userOf(pod *Pod) *reins.StepStatus {
	if id, used := p.users[pod.Job]; used {
		return p.step(id)
	}
	return nil
}

func (p *pass) isTooOld(pod *Pod) bool { return p.Now.Sub(pod.Created) >= usablePodAge }

// readyPod returns the oldest pod that could run the Tool now, or nil.
func (p *pass) readyPod(tool *registry.Tool) *Pod {
	for i := range p.Pods {
		pod := &p.Pods[i]
		if _, followed := p.Outcomes[pod.UID]; pod.State == PodReady && pod.Template == tool.Template && !followed && !p.isTooOld(pod) && p.userOf(pod) == nil {
			return pod
		}
	}
	return nil
}

// waitForPod shows what keeps a step's pod from starting, and fails the step if that goes on.
func (p *pass) waitForPod(step *reins.StepStatus, tool *registry.Tool) {
	if step.ReadyTime == nil {
		step.ReadyTime, step.Waiting = p.stamp(), nil
	}
	since, patience := step.ReadyTime.Time, p.limits.startTimeout*slowStartFactor
	fault := reins.Cause{Reason: reins.ReasonStartTimeout, Message: "the pod was slow, with no error"}
	// A step that has queued for room still says so while its pod starts.
	queued := step.Waiting != nil && (step.Waiting.Reason == reins.ReasonQuota || step.Waiting.Reason == reins.ReasonUnschedulable)
	if pod := p.troubledPod(tool); pod != nil {
		fault, patience, step.Waiting, queued = *pod.Problem, p.limits.startTimeout, pod.Problem, pod.Crowded
		if p.out.Crowded = p.out.Crowded || pod.Crowded; pod.Held {
			p.wakeAt(p.Now.Add(CrowdedFor / 2))
		}
	}
	// A queue that is moving is no fault.
	if queued && p.Capacity.LastRelease.After(since) {
		since = p.Capacity.LastRelease
	}
	if p.reached(since.Add(patience)) {
		p.fail(step, fault.Reason, fmt.Sprintf("no pod started within %s: %s", patience, fault.Message))
		return
	}
	p.waiting = append(p.waiting, tool)
}

// troubledPod returns a pod with a Problem that the next step to wait for the Tool depends on, or nil.
// The steps that wait have the sound pods, in order, so a spare's trouble is not theirs.
func (p *pass) troubledPod(tool *registry.Tool) (troubled *Pod) {
	sound := 0
	for i := range p.Pods {
		switch pod := &p.Pods[i]; {
		case pod.Template != tool.Template || p.userOf(pod) != nil:
		case pod.Problem != nil:
			troubled = cmp.Or(troubled, pod)
		case pod.State == PodStarting:
			sound++
		}
	}
	for _, earlier := range p.waiting {
		if earlier.Template == tool.Template {
			sound--
		}
	}
	if sound > 0 {
		return nil
	}
	return troubled
}

// balancePods keeps a Job for each step that waits and for each spare, and deletes the others.
func (p *pass) balancePods() {
	free := map[string][]*Pod{}
	for i := range p.Pods {
		pod := &p.Pods[i]
		switch user := p.userOf(pod); {
		case pod.State == PodStopping:
			p.wakeAt(p.Now.Add(StoppingPatience))
		case user != nil && user.Release != nil:
		case user != nil && user.Result != nil:
			p.out.FinishedJobs = append(p.out.FinishedJobs, pod.Job)
		case user != nil || p.isSpent(pod):
			p.deleteJob(pod)
		default:
			free[pod.Template] = append(free[pod.Template], pod)
		}
	}
	for _, pods := range free {
		slices.SortStableFunc(pods, func(a, b *Pod) int { return worth(b) - worth(a) })
	}
	take := func(tool *registry.Tool, mayCreate bool) bool {
		if pods := free[tool.Template]; len(pods) > 0 {
			free[tool.Template] = pods[1:]
			return true
		}
		if mayCreate {
			p.out.CreateJobs = append(p.out.CreateJobs, tool)
		}
		return mayCreate
	}
	for _, tool := range p.waiting {
		take(tool, true)
	}
	giveUp := func(matches func(*Pod) bool) {
		for i := range p.Pods {
			pod := &p.Pods[i]
			if at := slices.Index(free[pod.Template], pod); at >= 0 && matches(pod) {
				free[pod.Template] = slices.Delete(free[pod.Template], at, at+1)
				if p.deleteJob(pod); !pod.Held {
					p.out.Unused++
				}
			}
		}
	}
	if p.isCrowded() {
		giveUp(func(pod *Pod) bool { return p.reached(pod.Created.Add(giveWayAfter)) })
	}
	for _, spare := range p.spares() {
		if take(spare.tool, !p.isCrowded() && p.Capacity.Starting+len(p.out.CreateJobs) < spare.whileBelow) {
			p.out.Spares++
		}
	}
	giveUp(func(*Pod) bool { return true })
}

func (p *pass) isCrowded() bool { return p.Capacity.Crowded || p.out.Crowded }

// isSpent reports whether a Job that never had a step is of no more use. One with a problem is kept
// for a while, to show that problem and so that replacements do not come in a storm.
func (p *pass) isSpent(pod *Pod) bool {
	switch {
	case pod.State == PodEnded:
		return pod.Problem == nil || p.reached(pod.Created.Add(replaceAfter))
	case pod.Crowded && pod.Name == "" && !pod.Held && p.Capacity.LastRelease.After(pod.Created):
		// The Job controller backs off for up to a minute, though there may be room by now.
		return p.reached(pod.Created.Add(replaceAfter))
	}
	return pod.State == PodReady && p.reached(pod.Created.Add(usablePodAge))
}

func worth(pod *Pod) int {
	switch {
	case pod.State == PodReady:
		return 3
	case pod.Problem != nil:
		return 0
	case pod.Name != "":
		return 2
	}
	return 1
}

func (p *pass) deleteJob(pod *Pod) {
	if !slices.Contains(p.out.DeleteJobs, pod.Job) {
		p.out.DeleteJobs = append(p.out.DeleteJobs, pod.Job)
	}
}
