package trigger

import (
	"cmp"
	"math"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
)

const defaultMaxQueued = 50

// session identifies a session within a namespace.
type session struct{ agent, name string }

func sessionOf(task *reins.AgentTask) session { return session{task.Spec.Agent, task.Spec.Session} }

// sessionsAwaitingPeople returns the sessions in which nothing starts until a person has answered.
func sessionsAwaitingPeople(tasks []reins.AgentTask) map[session]bool {
	awaiting := map[session]bool{}
	for i := range tasks {
		task := &tasks[i]
		if task.Spec.Session != "" && slices.ContainsFunc(task.Status.Steps, func(step reins.StepStatus) bool { return step.NeedsPerson() }) {
			awaiting[sessionOf(task)] = true
		}
	}
	return awaiting
}

// queue counts, by priority, a Trigger's tasks that wait for their turn.
type queue struct {
	limit  int32
	counts map[int32]int32
}

// queueOf leaves out the tasks that are held up by a person, who may take days.
func queueOf(trigger *reins.Trigger, past history) queue {
	q := queue{limit: cmp.Or(trigger.Spec.Alertmanager.MaxQueued, defaultMaxQueued), counts: map[int32]int32{}}
	for i := range past.tasks {
		if task := &past.tasks[i]; task.Status.StartTime == nil && isOpen(task) && !past.awaitingPeople[sessionOf(task)] {
			q.counts[task.Spec.Priority]++
		}
	}
	return q
}

// admit gives a place to a task of the given priority, unless too many would start before it.
func (q queue) admit(priority int32) bool {
	if q.ahead(priority) >= q.limit {
		return false
	}
	q.counts[priority]++
	return true
}

// crowdedBy reports whether so many more tasks would take the queue past half of its limit.
func (q queue) crowdedBy(more int) bool { return int(q.ahead(math.MinInt32))+more > int(q.limit/2) }

func (q queue) ahead(priority int32) (count int32) {
	for other, n := range q.counts {
		if other >= priority {
			count += n
		}
	}
	return count
}
