package ledger

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	reins "reins.dev/reins/api/v1alpha1"
)

const defaultMaxConcurrentTasks = 100

// place is where a task stands in its queues.
type place struct {
	name           string
	uid            types.UID
	agent, session string
	queue          reins.Queue
	priority       int32
	created        time.Time
	// arrival orders the tasks that were created in the same second.
	arrival int
	// admitted is true from when the task's turn has come, and updated from its first Update.
	admitted, updated, left bool
	// awaitsPerson is true while the task has nothing else to do, so that it takes up no room.
	awaitsPerson, awaitsModel bool
	lastCall                  time.Time
}

func placeOf(task *reins.AgentTask, arrival int) place {
	return place{
		name: task.Name, uid: task.UID, agent: task.Spec.Agent, session: task.Spec.Session, queue: *cmp.Or(task.Spec.Queue, &reins.Queue{}),
		priority: task.Spec.Priority, created: task.CreationTimestamp.Time, arrival: arrival,
		admitted: task.Status.StartTime != nil, awaitsPerson: awaitsPerson(task),
	}
}

func awaitsPerson(task *reins.AgentTask) bool {
	return task.Status.PausedSince != nil && task.Status.WaitsFor(reins.WaitPerson)
}

func byAge(a, b *entry) int { return cmp.Or(a.created.Compare(b.created), a.arrival-b.arrival) }

// Queued says why a task that has not started must wait. Once it returns nothing, the task has its place.
func (l *Ledger) Queued(task *reins.AgentTask, agent *reins.AgentSpec) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, e := l.enter(task)
	limit := int(cmp.Or(agent.MaxConcurrentTasks, defaultMaxConcurrentTasks))
	if agent.Suspend {
		limit = 0
	}
	// While the cap stands, only a task that leaves or pauses makes room, and that has been seen to.
	if known := s.caps[e.agent]; !e.admitted && (known != limit || !s.full[e.agent]) {
		s.caps[e.agent] = limit
		l.schedule(s)
	}
	switch {
	case e.admitted:
		return ""
	case s.full[e.agent]:
		return fmt.Sprintf("Queued: Agent %q runs at most %d tasks at once", e.agent, limit)
	case e.session != "":
		return fmt.Sprintf("Queued behind an earlier task of the session %q", e.session)
	}
	return fmt.Sprintf("Queued: %q runs at most %d tasks at once", e.queue.Name, e.queue.MaxRunning)
}

// schedule admits the tasks whose turn has come: by priority, then by age, and within a session by age alone.
func (l *Ledger) schedule(s *space) {
	type sessionKey struct{ agent, name string }
	byAgent, byQueue, first := map[string]int{}, map[string]int32{}, map[sessionKey]*entry{}
	for _, e := range s.tasks {
		if e.admitted && !e.awaitsPerson {
			byAgent[e.agent]++
			byQueue[e.queue.Name]++
		}
		key := sessionKey{e.agent, e.session}
		if head := first[key]; e.session != "" && (head == nil || e.admitted || (!head.admitted && byAge(e, head) < 0)) {
			first[key] = e
		}
	}
	for {
		var next *entry
		for _, e := range s.tasks {
			hasRoom := byAgent[e.agent] < s.caps[e.agent] && (e.queue.Name == "" || byQueue[e.queue.Name] < e.queue.MaxRunning)
			if e.admitted || e.left || !hasRoom || (e.session != "" && first[sessionKey{e.agent, e.session}] != e) {
				continue
			}
			if next == nil || cmp.Or(cmp.Compare(next.priority, e.priority), byAge(e, next)) < 0 {
				next = e
			}
		}
		if next == nil {
			break
		}
		next.admitted = true
		byAgent[next.agent]++
		byQueue[next.queue.Name]++
		l.wakeTask(s, next)
	}
	s.full = map[string]bool{}
	for agent, limit := range s.caps {
		s.full[agent] = byAgent[agent] >= limit
	}
}
