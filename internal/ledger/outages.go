package ledger

import (
	"cmp"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/calls"
)

// maxProbePause bounds how long after the end of a long outage its tasks go on waiting.
const maxProbePause = 2 * time.Minute

// server is one of an Agent's models. An edit that points the Agent elsewhere leaves the outage behind.
type server struct{ agent, baseURL, model string }

func serverOf(task *reins.AgentTask, model *reins.Model) server {
	return server{task.Spec.Agent, model.BaseURL, model.Name}
}

// outage is a server that has been failing. Until a call gets through, the Agent's tasks take turns to make one.
type outage struct {
	calls.Outage
	since, lastFailure time.Time
}

// pause grows with the outage, so that a day of it takes hundreds of calls and not thousands.
func (o *outage) pause(now time.Time) time.Duration {
	return max(calls.Pause(o.Failures, 0), min(now.Sub(o.since)/20, maxProbePause))
}

// Outages returns those of the Agent's models that are down, as they stand for one task.
func (l *Ledger) Outages(task *reins.AgentTask, agent *reins.AgentSpec, now time.Time) map[*reins.Model]calls.Outage {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, e := l.enter(task)
	outages := map[*reins.Model]calls.Outage{}
	for _, model := range []*reins.Model{agent.Model, agent.FallbackModel} {
		if model == nil || s.outages[serverOf(task, model)] == nil {
			continue
		}
		known := s.outages[serverOf(task, model)].Outage
		switch prober := s.probers[e.agent]; {
		case prober == nil && now.Sub(known.RetryAt) > maxProbePause:
			delete(s.outages, serverOf(task, model)) // Nobody has asked for so long that it is old news.
			continue
		case prober != nil && prober != e:
			known.RetryAt = time.Time{}
		}
		outages[model] = known
	}
	return outages
}

// noteCalls takes in the calls that a task has just ended and begun.
func (l *Ledger) noteCalls(s *space, e *entry, task *reins.AgentTask, decision *engine.Decision, now time.Time) {
	for _, contact := range decision.Contacts {
		l.noteContact(s, serverOf(task, contact.Model), contact, now)
	}
	for _, call := range decision.Calls {
		e.lastCall = now
		if o := s.outages[serverOf(task, call.Model)]; o != nil {
			o.RetryAt = now.Add(o.pause(now))
		}
	}
	if awaits := task.Status.WaitsFor(reins.WaitModel); awaits || e.awaitsModel {
		e.awaitsModel = awaits
		l.chooseProber(s, e.agent)
	}
}

func (l *Ledger) noteContact(s *space, to server, contact calls.Contact, now time.Time) {
	o := s.outages[to]
	switch {
	case contact.Failure == nil && o != nil:
		delete(s.outages, to)
		l.wakeAll(s, func(e *entry) bool { return e.agent == to.agent && e.awaitsModel })
	// Calls that were in flight together count as one failure.
	case contact.Failure != nil && (o == nil || !contact.Started.Before(o.lastFailure)):
		o = cmp.Or(o, &outage{since: now})
		o.Failures, o.Message, o.lastFailure = o.Failures+1, contact.Failure.Message, now
		o.RetryAt = now.Add(max(o.pause(now), calls.Pause(1, contact.Failure.RetryAfter)))
		s.outages[to] = o
	}
}

// chooseProber gives the next turn to the waiting task that called longest ago. Otherwise one task whose own prompt
// makes the server fail could keep all the others waiting.
func (l *Ledger) chooseProber(s *space, agent string) {
	var next *entry
	for _, e := range s.tasks {
		if e.agent == agent && e.awaitsModel && (next == nil || cmp.Or(e.lastCall.Compare(next.lastCall), byAge(e, next)) < 0) {
			next = e
		}
	}
	if next != nil && next != s.probers[agent] {
		l.wakeTask(s, next)
	}
	s.probers[agent] = next
}
