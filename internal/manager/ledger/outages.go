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
type server struct {
	agent          reins.AgentRef
	baseURL, model string
}

func serverOf(e *entry, model *reins.Model) server {
	return server{e.agent, model.BaseURL, model.Name}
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
	e := l.enter(task)
	outages := map[*reins.Model]calls.Outage{}
	for _, model := range []*reins.Model{agent.Model, agent.FallbackModel} {
		if model == nil || l.outages[serverOf(e, model)] == nil {
			continue
		}
		known := l.outages[serverOf(e, model)].Outage
		switch prober := l.probers[e.agent]; {
		case prober == nil && now.Sub(known.RetryAt) > maxProbePause:
			delete(l.outages, serverOf(e, model)) // Nobody has asked for so long that it is old news.
			continue
		case prober != nil && prober != e:
			known.RetryAt = time.Time{}
		}
		outages[model] = known
	}
	return outages
}

// noteCalls takes in the calls that a task has just ended and begun.
func (l *Ledger) noteCalls(e *entry, task *reins.AgentTask, decision *engine.Decision, now time.Time) {
	for _, contact := range decision.Contacts {
		l.noteContact(serverOf(e, contact.Model), contact, now)
	}
	for _, call := range decision.Calls {
		e.lastCall = now
		if o := l.outages[serverOf(e, call.Model)]; o != nil {
			o.RetryAt = now.Add(o.pause(now))
		}
	}
	if awaits := task.Status.WaitsFor(reins.WaitModel); awaits || e.awaitsModel {
		e.awaitsModel = awaits
		l.chooseProber(e.agent)
	}
}

func (l *Ledger) noteContact(to server, contact calls.Contact, now time.Time) {
	o := l.outages[to]
	switch {
	case contact.Failure == nil && o != nil:
		delete(l.outages, to)
		l.wakeAll(func(e *entry) bool { return e.agent == to.agent && e.awaitsModel })
	// Calls that were in flight together count as one failure.
	case contact.Failure != nil && (o == nil || !contact.Started.Before(o.lastFailure)):
		o = cmp.Or(o, &outage{since: now})
		o.Failures, o.Message, o.lastFailure = o.Failures+1, contact.Failure.Message, now
		o.RetryAt = now.Add(max(o.pause(now), calls.Pause(1, contact.Failure.RetryAfter)))
		l.outages[to] = o
	}
}

// chooseProber gives the next turn to the waiting task that called longest ago. Otherwise one task whose own prompt
// makes the server fail could keep all the others waiting.
func (l *Ledger) chooseProber(agent reins.AgentRef) {
	var next *entry
	for e := range l.all {
		if e.agent == agent && e.awaitsModel && (next == nil || cmp.Or(e.lastCall.Compare(next.lastCall), byAge(e, next)) < 0) {
			next = e
		}
	}
	if next != nil && next != l.probers[agent] {
		l.wakeTask(next)
	}
	l.probers[agent] = next
	if next == nil {
		delete(l.probers, agent)
	}
}
