// Package ledger arbitrates between tasks: whose turn it is, who holds a lock, which models are down, and what the
// day has cost. It lives in the leader's memory, and is rebuilt from the statuses, so a crash leaves nothing held.
package ledger

import (
	"cmp"
	"maps"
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

	mu     sync.Mutex
	spaces map[string]*space
	// holders has the task that holds each lock.
	holders map[string]*entry
	caps    map[reins.AgentRef]capacity
	outages map[server]*outage
	// probers has, by Agent, the task whose turn it is to call a model that is down.
	probers  map[reins.AgentRef]*entry
	day      string
	spent    map[client.ObjectKey]*spending
	arrivals int
}

// space is one namespace. It has only the tasks that have not ended, and goes when it has none.
type space struct {
	tasks map[string]*entry
	// sharing is true once one of its tasks has had a shared Agent.
	sharing bool
	// suspended is kept by namespace, since a team can suspend a shared Agent for itself.
	suspended map[reins.AgentRef]bool
	// full says why a lane had no room when tasks were last admitted.
	full map[lane]string
}

type entry struct {
	key client.ObjectKey
	place
	locks, awaitedLocks []string
}

// New returns a Ledger that calls wake, which must not block, when a task's turn may have come.
func New(wake func(task client.ObjectKey, urgency int)) *Ledger {
	return &Ledger{
		wake: wake, spaces: map[string]*space{}, holders: map[string]*entry{}, caps: map[reins.AgentRef]capacity{},
		outages: map[server]*outage{}, probers: map[reins.AgentRef]*entry{},
	}
}

// Arrive enters a task that may be new to the Ledger. Every stored task must have arrived before any is decided on.
// A newer copy of a task that has had no Update adds its locks.
func (l *Ledger) Arrive(task *reins.AgentTask) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if task.Done() {
		return
	}
	if e := l.enter(task); !e.updated {
		l.addLocks(e, task)
	}
}

// addLocks takes every try that gave no result to be still at work, until an Update says otherwise.
func (l *Ledger) addLocks(e *entry, task *reins.AgentTask) {
	l.setLocks(e, append(steps.HeldLocks(task.Namespace, &task.Status, func(string) bool { return true }), e.locks...))
}

func (l *Ledger) enter(task *reins.AgentTask) *entry {
	s := cmp.Or(l.spaces[task.Namespace], &space{tasks: map[string]*entry{}, suspended: map[reins.AgentRef]bool{}})
	e := cmp.Or(s.tasks[task.Name], &entry{key: client.ObjectKeyFromObject(task)})
	if e.uid != task.UID || e.arrival == 0 {
		l.arrivals++
		agent := e.agent
		l.spaces[task.Namespace], s.tasks[task.Name], e.place = s, e, placeOf(task, l.arrivals)
		l.addLocks(e, task)
		if l.probers[agent] == e {
			l.chooseProber(agent)
		}
	}
	if task.Status.Agent != nil && !e.left {
		l.assign(e, *task.Status.Agent)
	}
	return e
}

// assign notes the Agent that a task turned out to have.
func (l *Ledger) assign(e *entry, agent reins.AgentRef) {
	e.agent = agent
	if agent.Namespace == reins.SharedNamespace {
		l.spaces[e.key.Namespace].sharing = true
	}
}

// Update records a task as it is now stored, with the Decision that led to that.
func (l *Ledger) Update(task *reins.AgentTask, decision *engine.Decision, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.enter(task)
	e.updated, e.awaitedLocks = true, decision.AwaitedLocks
	l.setLocks(e, decision.Locks)
	// A lock may have been let go while the task was being decided on.
	if slices.ContainsFunc(e.awaitedLocks, func(key string) bool { return l.holders[key] == nil }) {
		l.wakeTask(e)
	}
	l.noteCalls(e, task, decision, now)
	wasParked := e.parked
	e.parked = task.Status.IsParked()
	if e.parked && !wasParked {
		l.schedule(l.spaces[task.Namespace])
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
	e.place, e.awaitedLocks = place{uid: e.uid, arrival: e.arrival, left: true, updated: true}, nil
	if l.probers[agent] == e {
		l.chooseProber(agent)
	}
	if !atWork || len(e.locks) == 0 {
		l.setLocks(e, nil)
		delete(s.tasks, task.Name)
	}
	l.schedule(s)
	if len(s.tasks) == 0 {
		delete(l.spaces, task.Namespace)
		l.forgetIdleAgents()
	}
	return len(e.locks) > 0
}

func (l *Ledger) forgetIdleAgents() {
	busy := map[reins.AgentRef]bool{}
	for e := range l.all {
		busy[e.agent] = true
	}
	maps.DeleteFunc(l.caps, func(agent reins.AgentRef, _ capacity) bool { return !busy[agent] })
	maps.DeleteFunc(l.outages, func(to server, _ *outage) bool { return !busy[to.agent] })
}

func (l *Ledger) all(yield func(*entry) bool) {
	for _, s := range l.spaces {
		for _, e := range s.tasks {
			if !yield(e) {
				return
			}
		}
	}
}

func (l *Ledger) wakeTask(e *entry) { l.wake(e.key, l.urgency(e.key.Namespace)) }

func (l *Ledger) wakeAll(matches func(*entry) bool) {
	for e := range l.all {
		if matches(e) {
			l.wakeTask(e)
		}
	}
}

// Wake wakes a task, with the urgency of its namespace.
func (l *Ledger) Wake(task client.ObjectKey) {
	l.mu.Lock()
	urgency := l.urgency(task.Namespace)
	l.mu.Unlock()
	l.wake(task, urgency)
}

// urgency is lower the more tasks a namespace has, so that a storm in one does not hold up another.
func (l *Ledger) urgency(namespace string) int {
	const quiet = 32
	return -bits.Len(uint(len(cmp.Or(l.spaces[namespace], &space{}).tasks) / quiet))
}

// Has reports whether a task has yet to Leave.
func (l *Ledger) Has(task client.ObjectKey) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.spaces[task.Namespace], &space{}).tasks[task.Name] != nil
}

// Namespaces returns those that have tasks.
func (l *Ledger) Namespaces() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.spaces))
}
