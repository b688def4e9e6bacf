package supply

import (
	"cmp"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Load knows how busy all tasks keep the cluster, and balances the pods of each with that in view.
// It is safe for concurrent use.
type Load struct {
	wake func(task types.NamespacedName)

	mu     sync.Mutex
	spaces map[string]*space
	total  share
	// shared is the room in reins-shared, where the pods of all teams are.
	shared room
}

// space is a namespace that has tasks.
type space struct {
	tasks map[string]share
	own   room
}

// room is how pods fare in one namespace.
type room struct{ lastRelease, crowdedUntil time.Time }

func (l *Load) roomOf(s *space, shared bool) *room {
	if shared {
		return &l.shared
	}
	return &s.own
}

// share counts active tasks, Jobs that are not ready yet, and spares.
type share struct {
	active, starting, spares int
	shared                   bool
}

// NewLoad returns a Load that calls wake, which must not block, when a task should give up its spares.
func NewLoad(wake func(task types.NamespacedName)) *Load {
	return &Load{wake: wake, spaces: map[string]*space{}}
}

// Arrive counts a new task as active, so that the first tasks of a burst do not take themselves to be alone.
func (l *Load) Arrive(task types.NamespacedName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known := l.space(task).tasks[task.Name]; !known {
		l.set(task, share{active: 1})
	}
}

// Leave forgets a task that has ended or is gone.
func (l *Load) Leave(task types.NamespacedName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.set(task, share{})
	delete(s.tasks, task.Name)
	if len(s.tasks) == 0 {
		delete(l.spaces, task.Namespace)
	}
}

// Order returns what to do about a task's Jobs, and takes it that this will be done.
func (l *Load) Order(task types.NamespacedName, pods []Pod, demand Demand, now time.Time) Order {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.set(task, share{})
	r := l.roomOf(s, demand.Shared)
	order := Balance(pods, demand, Capacity{l.total.starting, l.total.active > 0, now.Before(r.crowdedUntil), r.lastRelease}, now)
	own := share{starting: len(order.Create), spares: order.Spares, shared: demand.Shared}
	for _, pod := range pods {
		if pod.State == PodStarting && pod.Problem == nil && !order.Deletes(pod.Job) {
			own.starting++
		}
	}
	if demand.Active {
		own.active = 1
	}
	if demand.Released {
		r.lastRelease = now
	}
	if demand.Crowded {
		for name, other := range s.tasks {
			if other.spares > 0 && !now.Before(r.crowdedUntil) {
				l.wake(types.NamespacedName{Namespace: task.Namespace, Name: name})
			}
		}
		r.crowdedUntil = now.Add(crowdedFor)
	}
	l.set(task, own)
	return order
}

// LastRelease is when a step last got a pod in the namespace of the task's pods.
func (l *Load) LastRelease(task types.NamespacedName) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.space(task)
	return l.roomOf(s, s.tasks[task.Name].shared).lastRelease
}

// MayClear reports whether to delete a task's finished Jobs now. That costs no step any time if the task is not
// active and no Job is starting. Where room is short, finished Jobs may be taking some up.
func (l *Load) MayClear(task types.NamespacedName, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.space(task)
	return now.Before(l.roomOf(s, s.tasks[task.Name].shared).crowdedUntil) || l.total.starting == 0 && s.tasks[task.Name].active == 0
}

func (l *Load) space(task types.NamespacedName) *space {
	return cmp.Or(l.spaces[task.Namespace], &space{tasks: map[string]share{}})
}

func (l *Load) set(task types.NamespacedName, next share) *space {
	s := l.space(task)
	l.total.active += next.active - s.tasks[task.Name].active
	l.total.starting += next.starting - s.tasks[task.Name].starting
	l.spaces[task.Namespace], s.tasks[task.Name] = s, next
	return s
}
