// Package supply turns the demand of tasks for pods into Jobs to create and to delete. It owns spares and quota.
package supply

import (
	"cmp"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/runner/frame"
)

const (
	// usablePodAge leaves a margin before an idle runner gives up.
	usablePodAge = frame.IdleTimeout - time.Minute
	// StoppingPatience is how long a deleted pod counts as stopping. One on a lost node never goes.
	StoppingPatience = time.Minute
)

// PodState is how far a pod has come.
type PodState int

// The states of a pod.
const (
	// PodStarting includes a Job that has no pod yet.
	PodStarting PodState = iota
	PodReady
	PodEnded
	// PodStopping is a pod that is being deleted, and may still be running.
	PodStopping
)

// Pod is one of a task's Jobs, with its pod if it has one.
type Pod struct {
	Job, Template string
	Created       time.Time
	Name, UID     string
	State         PodState
	// Problem is why the pod does not start, or why it ended before it was used.
	Problem *reins.Cause
	// Crowded is true when the Problem is a lack of room, which other pods may yet free.
	Crowded bool
	// Held is true for a Job that will be created as soon as a quota has room.
	Held bool
}

// Demand is what a task needs of pods.
type Demand struct {
	// Used has the outcome of the try that each Job was given. A Job runs one try only.
	Used map[string]reins.TryOutcome
	// Ready has the Tool of each step that waits for a pod, and Planned that of each step that is sure to.
	Ready, Planned []*registry.Tool
	// Guesses are for steps that may never come.
	Guesses []Guess
	// MaxSpares bounds Planned and Guesses together.
	MaxSpares int
	// Active is false for a task that waits with its clock stopped.
	Active bool
	// Shared is true for a task whose pods are in reins-shared.
	Shared bool
	// Released is true when a step has just been given a pod, and Crowded when one is short of room.
	Released, Crowded bool
}

// Guess is a pod that a task may come to need.
type Guess struct {
	Tool *registry.Tool
	Odds Odds
}

// Odds say when a Guess is worth a new Job. A Job that exists is kept for any Guess.
type Odds int

// The odds.
const (
	// Early is never worth one.
	Early Odds = iota
	// Possible is worth one while no other task is active.
	Possible
	// Likely is also worth one beside other tasks, while few Jobs are starting.
	Likely
)

// Pool hands a task's pods to its steps during one decision, and notes their Demand.
type Pool struct {
	Demand
	Pods []Pod
	Now  time.Time
}

// ReadyPod returns the oldest pod that could run the Tool now, or nil.
func (p *Pool) ReadyPod(tool *registry.Tool) *Pod {
	for i := range p.Pods {
		if pod := &p.Pods[i]; p.isFreeFor(tool, pod) && pod.State == PodReady && p.Now.Sub(pod.Created) < usablePodAge {
			return pod
		}
	}
	return nil
}

func (p *Pool) isFreeFor(tool *registry.Tool, pod *Pod) bool {
	return pod.Template == tool.Template && p.Used[pod.Job] == ""
}

// TroubledPod returns the pod that the next step to wait for the Tool would get, if that pod has a Problem.
// Waiting steps get the sound pods first, so the trouble of a spare is not theirs.
func (p *Pool) TroubledPod(tool *registry.Tool) (troubled *Pod) {
	sound := 0
	for i := range p.Pods {
		switch pod := &p.Pods[i]; {
		case !p.isFreeFor(tool, pod):
		case pod.Problem != nil:
			troubled = cmp.Or(troubled, pod)
		case pod.State == PodStarting:
			sound++
		}
	}
	for _, earlier := range p.Ready {
		if earlier.Template == tool.Template {
			sound--
		}
	}
	if sound > 0 {
		return nil
	}
	return troubled
}
