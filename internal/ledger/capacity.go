package ledger

import (
	"cmp"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
)

// share is what one task adds to the load.
type share struct {
	working, starting, spares int
	// unready names the Jobs whose start is being timed.
	unready []string
}

// working is 1 for a task that needs pods now or as soon as its turn comes, and else 0.
func working(task *reins.AgentTask) int {
	if task.Status.PausedSince != nil || task.Status.Ready().Reason == reins.ReasonSuspended {
		return 0
	}
	return 1
}

func (l *Ledger) setShare(e *entry, next share) {
	l.working += next.working - e.working
	l.starting += next.starting - e.starting
	e.share = next
}

func (l *Ledger) noteLoad(s *space, e *entry, task *reins.AgentTask, pods []engine.Pod, decision *engine.Decision, now time.Time) {
	next := share{working: working(task), spares: decision.Spares}
	for _, pod := range pods {
		switch {
		case pod.State == engine.PodReady && slices.Contains(e.unready, pod.Job):
			l.pace.note(pod, l.starting, now)
		case pod.State == engine.PodStarting && pod.Problem == nil && !decision.Deletes(pod.Job):
			next.unready = append(next.unready, pod.Job)
		}
	}
	next.starting = len(next.unready) + len(decision.CreateJobs)
	if l.setShare(e, next); len(decision.Runs) > 0 {
		s.lastRelease = now
	}
	if decision.Crowded {
		l.markCrowded(s, now)
	}
}

// markCrowded has the tasks with spares give them up.
func (l *Ledger) markCrowded(s *space, now time.Time) {
	if !now.Before(s.crowdedUntil) {
		for _, e := range s.tasks {
			if e.spares > 0 {
				l.wakeTask(s, e)
			}
		}
	}
	s.crowdedUntil = now.Add(engine.CrowdedFor)
}

// Capacity says how busy the other tasks keep the cluster.
func (l *Ledger) Capacity(task *reins.AgentTask, now time.Time) engine.Capacity {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, e := l.enter(task)
	return engine.Capacity{
		Starting: l.starting - e.starting, Shared: l.working > e.working, Window: l.pace.window,
		Crowded: now.Before(s.crowdedUntil), LastRelease: s.lastRelease,
	}
}

// MayClear reports whether to clear a task's finished Jobs away now. That costs no step any time if the task
// has ended or waits for a person, and no Job is starting. Where room is short, they may hold some.
func (l *Ledger) MayClear(task client.ObjectKey, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := cmp.Or(l.spaces[task.Namespace], &space{})
	return now.Before(s.crowdedUntil) || (l.starting == 0 && cmp.Or(s.tasks[task.Name], &entry{}).working == 0)
}
