// Package ledger arbitrates between tasks: whose turn it is, who holds a lock, which models are down, and what the
// day has cost. It lives in the leader's memory, and is rebuilt from the statuses, so a crash leaves nothing held.
package ledger

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/steps"
)

// Ledger is safe for concurrent use.
type Ledger struct {
	wake func(task client.ObjectKey, urgency int)

	mu       sync.Mutex
	spaces   map[string]*space
	day      string
	spent    map[client.ObjectKey]reins.DailyUsage
	arrivals int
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
	outages map[server]*outage
	// probers has, by Agent, the task whose turn it is to call a model that is down.
	probers map[string]*entry
}

type entry struct {
	place
	locks, awaitedLocks []string
}

// New returns a Ledger that calls wake, which must not block, when a task's turn may have come.
func New(wake func(task client.ObjectKey, urgency int)) *Ledger {
	return &Ledger{wake: wake, spaces: map[string]*space{}}
}

// Arrive enters a task that may be new to the Ledger. Every stored task must have arrived before any is decided on.
// A newer copy of a task that has had no Update adds its locks.
func (l *Ledger) Arrive(task *reins.AgentTask) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if task.Done() {
		return
	}
	if s, e := l.enter(task); !e.updated {
		l.addLocks(s, e, task)
	}
}

// addLocks takes every try that gave no result to be still at work, until an Update says otherwise.
func (l *Ledger) addLocks(s *space, e *entry, task *reins.AgentTask) {
	l.setLocks(s, e, append(steps.HeldLocks(&task.Status, func(string) bool { return true }), e.locks...))
}

func (l *Ledger) enter(task *reins.AgentTask) (*space, *entry) {
	s := l.spaces[task.Namespace]
	if s == nil {
		s = &space{
			name: task.Namespace, tasks: map[string]*entry{}, caps: map[string]int{}, holders: map[string]string{},
			outages: map[server]*outage{}, probers: map[string]*entry{},
		}
		l.spaces[task.Namespace] = s
	}
	e := cmp.Or(s.tasks[task.Name], &entry{})
	if e.uid != task.UID || e.name == "" {
		l.arrivals++
		agent := e.agent
		s.tasks[task.Name], e.place = e, placeOf(task, l.arrivals)
		l.addLocks(s, e, task)
		if s.probers[agent] == e {
			l.chooseProber(s, agent)
		}
	}
	return s, e
}

// Update records a task as it is now stored, with the Decision that led to that.
func (l *Ledger) Update(task *reins.AgentTask, decision *engine.Decision, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, e := l.enter(task)
	e.updated, e.awaitedLocks = true, decision.AwaitedLocks
	l.setLocks(s, e, decision.Locks)
	// A lock may have been let go while the task was being decided on.
	if slices.ContainsFunc(e.awaitedLocks, func(key string) bool { return s.holders[key] == "" }) {
		l.wakeTask(s, e)
	}
	l.noteCalls(s, e, task, decision, now)
	waited := e.awaitsPerson
	e.awaitsPerson = awaitsPerson(task)
	if e.awaitsPerson && !waited {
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
	agent := e.agent
	e.place, e.awaitedLocks = place{name: e.name, uid: e.uid, left: true, updated: true}, nil
	if s.probers[agent] == e {
		l.chooseProber(s, agent)
	}
	if !atWork || len(e.locks) == 0 {
		l.setLocks(s, e, nil)
		delete(s.tasks, task.Name)
	}
	l.schedule(s)
	if len(s.tasks) == 0 {
		delete(l.spaces, task.Namespace)
	}
	return len(e.locks) > 0
}

func (l *Ledger) wakeTask(s *space, e *entry) {
	l.wake(client.ObjectKey{Namespace: s.name, Name: e.name}, s.urgency())
}

func (l *Ledger) wakeAll(s *space, matches func(*entry) bool) {
	for _, e := range s.tasks {
		if matches(e) {
			l.wakeTask(s, e)
		}
	}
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
