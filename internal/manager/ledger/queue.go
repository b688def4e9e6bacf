package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	reins "reins.dev/reins/api/v1alpha1"
)

// place is where a task stands in its queues.
type place struct {
	uid   types.UID
	agent reins.AgentRef
	team  string
	// session is empty, or names the task's Agent too.
	session  string
	queue    reins.Queue
	priority int32
	created  time.Time
	// arrival orders the tasks that were created in the same second.
	arrival int
	// admitted is true from when the task's turn has come, and updated from its first Update.
	admitted, updated, left bool
	// parked is true while the task only waits for others, so that it takes up no room.
	parked, awaitsModel bool
	lastCall            time.Time
}

func placeOf(task *reins.AgentTask, arrival int) place {
	p := place{
		uid: task.UID, agent: task.AgentRef(), team: task.Team(), queue: *cmp.Or(task.Spec.Queue, &reins.Queue{}),
		priority: task.Spec.Priority, created: task.CreationTimestamp.Time, arrival: arrival,
		admitted: task.Status.StartTime != nil, parked: task.Status.IsParked(),
	}
	if task.Spec.Session != "" {
		p.session = task.Spec.Agent + "/" + task.Spec.Session
	}
	return p
}

// capacity is an Agent's bound on running tasks, in all and for each team.
type capacity struct{ all, team int32 }

// lane is one team's tasks of a shared Agent, or with no team all the other tasks of an Agent.
type lane struct {
	agent reins.AgentRef
	team  string
}

func (p *place) lane() lane {
	if p.agent.Namespace == reins.SharedNamespace && p.team != reins.SharedNamespace {
		return lane{p.agent, p.team}
	}
	return lane{agent: p.agent}
}

func byAge(a, b *entry) int { return cmp.Or(a.created.Compare(b.created), a.arrival-b.arrival) }

// Queued says why a task that has not started must wait. Once it returns nothing, the task has its place.
func (l *Ledger) Queued(task *reins.AgentTask, ref reins.AgentRef, agent *reins.AgentSpec) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.enter(task)
	l.assign(e, ref)
	s, limit := l.spaces[task.Namespace], capacity{agent.ConcurrentTasks(), agent.TeamLimits().MaxConcurrentTasks}
	// While the cap stands, only a task that leaves or pauses makes room, and that has been seen to.
	if !e.admitted && (l.caps[ref] != limit || s.suspended[ref] != agent.Suspend || s.full[e.lane()] == "") {
		l.caps[ref], s.suspended[ref] = limit, agent.Suspend
		l.schedule(s)
	}
	switch {
	case e.admitted:
		return ""
	case agent.Suspend:
		return "Queued: the Agent is suspended"
	case s.full[e.lane()] != "":
		return s.full[e.lane()]
	case e.session != "":
		return fmt.Sprintf("Queued behind an earlier task of the session %q", task.Spec.Session)
	}
	return fmt.Sprintf("Queued: %q runs at most %d tasks at once", e.queue.Name, e.queue.MaxRunning)
}

// tally counts the running tasks of some namespaces, and finds the task at the head of each session.
type tally struct {
	byAgent map[reins.AgentRef]int32
	byLane  map[lane]int32
	byQueue map[[2]string]int32
	heads   map[[2]string]*entry
}

func (t *tally) count(e *entry) {
	t.byAgent[e.agent]++
	t.byLane[e.lane()]++
	t.byQueue[[2]string{e.key.Namespace, e.queue.Name}]++
}

func tallyOf(spaces []*space) *tally {
	t := &tally{map[reins.AgentRef]int32{}, map[lane]int32{}, map[[2]string]int32{}, map[[2]string]*entry{}}
	for _, s := range spaces {
		for _, e := range s.tasks {
			if e.admitted && !e.parked {
				t.count(e)
			}
			session := [2]string{e.key.Namespace, e.session}
			if head := t.heads[session]; e.session != "" && (head == nil || e.admitted || (!head.admitted && byAge(e, head) < 0)) {
				t.heads[session] = e
			}
		}
	}
	return t
}

// fullness says which of an Agent's bounds a lane has reached, as a message to be given the Agent and that bound.
func (t *tally) fullness(in lane, limit capacity) (message string, bound int32) {
	switch {
	case in.team != "" && t.byLane[in] >= limit.team:
		return "Queued: Agent %q runs at most %d tasks at once for one team", limit.team
	case t.byAgent[in.agent] >= limit.all:
		return "Queued: Agent %q runs at most %d tasks at once", limit.all
	}
	return "", 0
}

// next returns the task of a namespace whose turn has come: by priority, then by age, and within a session by age alone.
func (l *Ledger) next(s *space, t *tally) (next *entry) {
	for _, e := range s.tasks {
		if e.admitted || e.left || s.suspended[e.agent] {
			continue
		}
		full, _ := t.fullness(e.lane(), l.caps[e.agent])
		if full != "" || e.queue.Name != "" && t.byQueue[[2]string{e.key.Namespace, e.queue.Name}] >= e.queue.MaxRunning ||
			e.session != "" && t.heads[[2]string{e.key.Namespace, e.session}] != e {
			continue
		}
		if next == nil || cmp.Or(cmp.Compare(next.priority, e.priority), byAge(e, next)) < 0 {
			next = e
		}
	}
	return next
}

// schedule admits the tasks whose turn has come, in a namespace and in those that share Agents with it. Among teams,
// the one with the fewest running tasks goes first, so that priority counts only within a team.
func (l *Ledger) schedule(s *space) {
	spaces := []*space{s}
	if s.sharing {
		spaces = slices.DeleteFunc(slices.Collect(maps.Values(l.spaces)), func(other *space) bool { return !other.sharing })
	}
	t := tallyOf(spaces)
	for {
		var next *entry
		for _, s := range spaces {
			if e := l.next(s, t); e != nil && (next == nil || cmp.Or(cmp.Compare(t.byLane[e.lane()], t.byLane[next.lane()]), byAge(e, next)) < 0) {
				next = e
			}
		}
		if next == nil {
			break
		}
		next.admitted = true
		t.count(next)
		l.wakeTask(next)
	}
	for _, s := range spaces {
		s.full = map[lane]string{}
		for _, e := range s.tasks {
			if _, seen := s.full[e.lane()]; seen {
				continue
			}
			s.full[e.lane()] = ""
			if full, bound := t.fullness(e.lane(), l.caps[e.agent]); full != "" && bound > 0 {
				s.full[e.lane()] = fmt.Sprintf(full, e.agent.Name, bound)
			}
		}
	}
}
