package sandbox

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/steps"
)

// followsPerNode is well below the usual 128 inotify instances, of which the kubelet takes one for each.
const followsPerNode = 32

// Outcomes returns the task's releases that are being followed, by pod UID, with those that have ended.
func (s *Sandbox) Outcomes(task client.ObjectKey) map[string]*steps.Outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	outcomes := make(map[string]*steps.Outcome, len(s.followers[task]))
	for uid, f := range s.followers[task] {
		outcomes[uid] = f.outcome.Load()
	}
	return outcomes
}

// Follow starts the given runs, and forgets those that the task's stored status no longer has.
func (s *Sandbox) Follow(stored *reins.AgentTask, runs []steps.Run) {
	task := client.ObjectKeyFromObject(stored)
	s.mu.Lock()
	defer s.mu.Unlock()
	former, kept := s.followers[task], map[string]*follower{}
	for _, step := range stored.Status.Steps {
		if step.Release != nil && former[step.Release.PodUID] != nil {
			kept[step.Release.PodUID] = former[step.Release.PodUID]
		}
	}
	for uid, f := range former {
		if kept[uid] == nil {
			f.stop()
		}
	}
	for _, run := range runs {
		if kept[run.Release.PodUID] == nil {
			kept[run.Release.PodUID] = s.start(task, stored.AgentRef().Namespace, run)
		}
	}
	s.followers[task] = kept
	if len(kept) == 0 {
		delete(s.followers, task)
	}
}

func (s *Sandbox) start(task client.ObjectKey, home string, run steps.Run) *follower {
	key := client.ObjectKey{Namespace: home, Name: run.Release.Pod}
	var pod corev1.Pod
	missing := s.client.Get(s.background, key, &pod, client.UnsafeDisableDeepCopy) != nil
	if s.slots[pod.Spec.NodeName] == nil {
		s.slots[pod.Spec.NodeName] = make(chan struct{}, followsPerNode)
	}
	// The context ends when the outcome has been stored, or is no longer wanted.
	ctx, stop := context.WithCancel(s.background)
	f := &follower{
		sandbox: s, task: task, pod: key, release: run.Release, attempt: run.Invocation.Attempt, slots: s.slots[pod.Spec.NodeName], stop: stop,
		ended: make(chan struct{}), started: make(chan struct{}),
	}
	f.podEnded, f.sawRunner = sync.OnceFunc(func() { close(f.ended) }), sync.OnceFunc(func() { close(f.started) })
	if missing || hasEnded(&pod) {
		f.podEnded()
	}
	waiting, cancel := context.WithTimeout(ctx, max(time.Until(run.Release.Deadline.Time), leastPatience))
	go f.send(waiting, run)
	go func() {
		defer cancel()
		if outcome := f.follow(ctx, waiting); outcome != nil {
			f.outcome.Store(outcome)
			s.wake(task)
		}
	}()
	return f
}

func (s *Sandbox) podEnded(pod *corev1.Pod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f := s.followers[taskOf(pod)][string(pod.UID)]; f != nil {
		f.podEnded()
	}
}
