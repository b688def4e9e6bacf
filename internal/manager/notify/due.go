// Package notify tells people when a task needs them, is given a decision, succeeds or fails.
package notify

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

const (
	// maxAttempts, with delays that double from a second up to maxDelay, covers about five hours.
	maxAttempts = 30
	maxDelay    = 15 * time.Minute
	// maxRecords is the schema's bound on status.notifications. An event whose record is dropped would be announced
	// again, so a task has only maxEvents at a time: that many fit for each of sixteen notifications.
	maxRecords = 256
	maxEvents  = 16
	// maxOpen leaves room among those for the latest decisions.
	maxOpen = 10
)

var allEvents = []reins.NotificationEvent{reins.NotifyWaitingHuman, reins.NotifyDecided, reins.NotifySucceeded, reins.NotifyFailed}

// Subscriptions returns what an Agent's status should hold.
func Subscriptions(agent *reins.Agent, now time.Time) []reins.Subscription {
	if agent.Generation == 1 && len(agent.Status.Subscriptions) == 0 {
		// A new Agent is subscribed from its creation, since a quick task may end before the subscriptions are stored.
		now = agent.CreationTimestamp.Time
	}
	var subscriptions []reins.Subscription
	for _, notification := range agent.Spec.Notifications {
		for _, event := range allEvents {
			if len(notification.Events) > 0 && !slices.Contains(notification.Events, event) {
				continue
			}
			subscription := reins.Subscription{Name: notification.Name, Event: event, Since: metav1.NewMicroTime(now)}
			if i := indexOfSubscription(agent.Status.Subscriptions, notification.Name, event); i >= 0 {
				subscription = agent.Status.Subscriptions[i]
			}
			subscriptions = append(subscriptions, subscription)
		}
	}
	return subscriptions
}

func indexOfSubscription(subscriptions []reins.Subscription, name string, event reins.NotificationEvent) int {
	return slices.IndexFunc(subscriptions, func(s reins.Subscription) bool { return s.Name == name && s.Event == event })
}

// event is something about a task that is true now, and worth a message.
type event struct {
	kind reins.NotificationEvent
	id   string
	time time.Time
	// step is the one that waits for a person, or that was given the decision.
	step     *reins.StepStatus
	decision *reins.DecisionRecord
}

func events(task *reins.AgentTask) []event {
	present, decided := presentEvents(task), decisions(task)
	return append(decided[max(len(decided)+len(present)-maxEvents, 0):], present...)
}

func byTime(a, b event) int { return a.time.Compare(b.time) }

func decisions(task *reins.AgentTask) (decided []event) {
	for i := range task.Status.Steps {
		step := &task.Status.Steps[i]
		for j := range step.Decisions {
			decision := &step.Decisions[j]
			id := fmt.Sprintf("%s/%s/%s", reins.NotifyDecided, step.ID, text.Hash(decision.Approval, decision.Serial)[:12])
			decided = append(decided, event{kind: reins.NotifyDecided, id: id, time: decision.Time.Time, step: step, decision: decision})
		}
	}
	slices.SortStableFunc(decided, byTime)
	return decided
}

// presentEvents are a task's end, or else its open requests.
func presentEvents(task *reins.AgentTask) []event {
	if kind := reins.NotificationEvent(task.Status.Phase); task.Done() && slices.Contains(allEvents, kind) {
		return []event{{kind: kind, id: string(kind), time: task.Status.CompletionTime.Time}}
	}
	var open []event
	for _, step := range view.Waiting(task) {
		id := fmt.Sprintf("%s/%s/%s", reins.NotifyWaitingHuman, step.ID, text.Tail(step.Digest, 12))
		open = append(open, event{kind: reins.NotifyWaitingHuman, id: id, time: step.Request.Time.Time, step: step})
	}
	slices.SortStableFunc(open, byTime)
	return open[:min(len(open), maxOpen)]
}

// HasNews reports whether a task is in a state that some notification could announce.
func HasNews(task *reins.AgentTask) bool { return len(events(task)) > 0 }

// Pending is a message that has been neither delivered nor given up on.
type Pending struct {
	// Due is the earliest time for the next try.
	Due          time.Time
	notification *reins.Notification
	// name is the notification's in the task's records, and namespace is where its Secrets are.
	name, namespace string
	event           event
	attempts        int32
}

// recordName keeps a team's notifications apart from those of the shared Agent that it extends.
func recordName(agent *reins.Agent, notification *reins.Notification) string {
	if agent.Spec.ExtendsShared {
		return "team/" + notification.Name
	}
	return notification.Name
}

// Owed returns the messages that a task still owes to its Agents: its own, or a shared one and the team's extension of it.
func Owed(task *reins.AgentTask, now time.Time, agents ...*reins.Agent) (owed []Pending) {
	for _, agent := range agents {
		owed = append(owed, owedTo(agent, task, now)...)
	}
	return owed
}

func owedTo(agent *reins.Agent, task *reins.AgentTask, now time.Time) []Pending {
	subscriptions := Subscriptions(agent, now)
	var owed []Pending
	for _, event := range events(task) {
		for n := range agent.Spec.Notifications {
			pending := Pending{notification: &agent.Spec.Notifications[n], event: event, namespace: agent.Namespace}
			pending.name = recordName(agent, pending.notification)
			s := indexOfSubscription(subscriptions, pending.notification.Name, event.kind)
			if s < 0 || event.time.Before(subscriptions[s].Since.Time) {
				continue
			}
			if i := indexOfRecord(task.Status.Notifications, pending.name, event.id); i >= 0 {
				record := task.Status.Notifications[i]
				if record.Delivered || record.Attempts >= maxAttempts {
					continue
				}
				// The stored time has lost its fraction of a second, so the first delay is between one and two.
				pending.attempts, pending.Due = record.Attempts, record.Time.Add(min(time.Second<<record.Attempts, maxDelay))
			}
			owed = append(owed, pending)
		}
	}
	return owed
}

func indexOfRecord(records []reins.Delivery, name, event string) int {
	return slices.IndexFunc(records, func(r reins.Delivery) bool { return r.Name == name && r.Event == event })
}

// result is the record of one more try.
func (p Pending) result(err error, now time.Time) reins.Delivery {
	record := reins.Delivery{Name: p.name, Event: p.event.id, Attempts: p.attempts + 1, Time: metav1.NewTime(now), Delivered: err == nil}
	if err != nil {
		record.Error = text.Line(err.Error(), 300)
	}
	return record
}

// Record returns a task's records with the results in them. To make room, it forgets what can no longer be sent.
func Record(task *reins.AgentTask, results []reins.Delivery, agents ...*reins.Agent) []reins.Delivery {
	records := slices.Clone(task.Status.Notifications)
	for _, result := range results {
		if i := indexOfRecord(records, result.Name, result.Event); i >= 0 {
			records[i] = result
		} else {
			records = append(records, result)
		}
	}
	current, excess := events(task), len(records)-maxRecords
	return slices.DeleteFunc(records, func(record reins.Delivery) bool {
		if excess <= 0 || slices.ContainsFunc(current, func(e event) bool { return e.id == record.Event }) &&
			slices.ContainsFunc(agents, func(agent *reins.Agent) bool {
				return slices.ContainsFunc(agent.Spec.Notifications, func(n reins.Notification) bool { return recordName(agent, &n) == record.Name })
			}) {
			return false
		}
		excess--
		return true
	})
}
