// Package ledger arbitrates between tasks: whose turn it is, who holds a lock, how busy they keep the cluster, and
// what the day has cost. It lives in the leader's memory, and is rebuilt from the statuses, so a crash leaves nothing held.
package ledger

import (
	"cmp"
	"math/bits"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
)

// Ledger is safe for concurrent use.
type Ledger struct {
	wake func(task client.ObjectKey, urgency int)

	mu       sync.Mutex
	spaces   map[string]*space
	day      string
	spent    map[client.ObjectKey]reins.DailyUsage
	arrivals int
	// working counts the tasks that are at work, and starting their Jobs that are not ready yet.
	working, starting int
	pace              pace
}

// space is one namespace. It has only the tasks that have not ended, and goes when it has none.
type space struct {
	name  string
	tasks map[string]*entry
	// caps holds each Agent's bound on running tasks.
	caps map[string]int
	// full says which Agents were at that bound when tasks were last admitted.
	full map[string]bool
	// holders names the task that holds each lock.
	holders map[string]string
	// waiters names the tasks that have found each lock held.
	waiters                   map[string][]string
	lastRelease, crowdedUntil time.Time
}

type entry struct {
	place
	locks []string
	share
}

// New returns a Ledger that calls wake, which must not block, when a task's turn may have come.
func New(wake func(task client.ObjectKey, urgency int)) *Ledger {
	return &Ledger{wake: wake, spaces: map[string]*space{}, pace: newPace()}
}

// Arrive enters a task that may be new to the Ledger. Every stored task must have arrived before any is decided on.
func (l *Ledger) Arrive(task *reins.AgentTask) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !task.Done() {
		l.enter(task)
	}
}

func (l *Ledger) enter(task *reins.AgentTask) (*space, *entry) {
	s := l.spaces[task.Namespace]
	if s == nil {
		s = &space{name: task.Namespace, tasks: map[string]*entry{}, caps: map[string]int{}, holders: map[string]string{}, waiters: map[string][]string{}}
		l.spaces[task.Namespace] = s
	}
	e := s.tasks[task.Name]
	if e == nil {
		e = &entry{}
		s.tasks[task.Name] = e
	}
	if e.uid != task.UID {
		l.arrivals++
		e.place = placeOf(task, l.arrivals)
		l.setShare(e, share{working: working(task)})
		// Until the first Update says otherwise, a step with no result may still have a pod at work.
		var pods []engine.Pod
		for _, step := range task.Status.Steps {
			if step.Lock != "" {
				pods = append(pods, engine.Pod{Job: step.Job, State: engine.PodStopping})
			}
		}
		l.setLocks(s, e, append(engine.HeldLocks(&task.Status, pods), e.locks...))
	}
	return s, e
}

// Update records a task as it is now stored, with the pods that it had and what was decided about them.
func (l *Ledger) Update(task *reins.AgentTask, pods []engine.Pod, decision *engine.Decision, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, e := l.enter(task)
	l.setLocks(s, e, decision.Locks)
	l.noteLoad(s, e, task, pods, decision, now)
	wasWaiting := e.waiting
	if e.waiting = waitsForPerson(task); e.waiting && !wasWaiting {
		l.schedule(s)
	}
}

// Leave removes a task that has ended or is gone. It keeps its locks for as long as it may have a pod at work.
func (l *Ledger) Leave(task client.ObjectKey, atWork bool) (holdsLocks bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.spaces[task.Namespace]
	if s == nil || s.tasks[task.Name] == nil {
		return false
	}
	e := s.tasks[task.Name]
	l.setShare(e, share{})
	e.place = place{name: e.name, uid: e.uid, left: true}
	if !atWork || len(e.locks) == 0 {
		l.setLocks(s, e, nil)
		delete(s.tasks, task.Name)
	}
	if l.schedule(s); len(s.tasks) == 0 {
		delete(l.spaces, task.Namespace)
	}
	return len(e.locks) > 0
}

func (l *Ledger) wakeTask(s *space, e *entry) {
	l.wake(client.ObjectKey{Namespace: s.name, Name: e.name}, s.urgency())
}

// Wake wakes a task, with the urgency of its namespace.
func (l *Ledger) Wake(task client.ObjectKey) {
	l.mu.Lock()
	urgency := cmp.Or(l.spaces[task.Namespace], &space{}).urgency()
	l.mu.Unlock()
	l.wake(task, urgency)
}

// urgency is lower the more tasks a namespace has, so that a storm in one does not hold up another.
func (s *space) urgency() int {
	const quiet = 32
	return -bits.Len(uint(len(s.tasks) / quiet))
}

// Has reports whether a task has yet to Leave.
func (l *Ledger) Has(task client.ObjectKey) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.spaces[task.Namespace], &space{}).tasks[task.Name] != nil
}
