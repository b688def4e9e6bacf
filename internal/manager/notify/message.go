package notify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

const (
	// fieldBytes is the room that a field has at first. A result has four times as much, and the task's input a quarter.
	fieldBytes = 2000
	// leastFieldBytes is as far as fields are cut to make a message fit its destination.
	leastFieldBytes = 40
	runbookLabel    = "Runbook"
)

// message is what is said, before it is written for a destination. Only its fields, its alert and By hold text that others chose.
type message struct {
	// ID is the same each time that one message is sent.
	ID        string                  `json:"id"`
	Event     reins.NotificationEvent `json:"event"`
	Namespace string                  `json:"namespace"`
	Task      string                  `json:"task"`
	Agent     string                  `json:"agent"`
	Step      string                  `json:"step"`
	Digest    string                  `json:"digest"`
	Decision  reins.Decision          `json:"decision"`
	By        string                  `json:"by"`
	Alert     alert                   `json:"alert"`
	Title     string                  `json:"title"`
	Fields    []field                 `json:"fields"`
	Commands  []string                `json:"commands"`
	// Text is the title, fields and commands as plain text. The webhook fills it in.
	Text string `json:"text"`
}

// alert is the first of a task's alerts. It is empty for a task that has none.
type alert struct {
	Name     string `json:"name"`
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Runbook  string `json:"runbook"`
}

type field struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// compose gives each field so many bytes of room.
func compose(task *reins.AgentTask, pending Pending, masker *mask.Masker, room int, now time.Time) message {
	m := message{
		ID: text.Hash(task.UID, pending.name, pending.event.id)[:32], Event: pending.event.kind,
		Namespace: task.Namespace, Task: task.Name, Agent: task.Spec.Agent, Fields: []field{},
	}
	add := func(label, s string, limit int) {
		s = strings.TrimSpace(view.Safe(masker.String(s)))
		if s != "" {
			m.Fields = append(m.Fields, field{label, text.Excerpt(s, limit)})
		}
	}
	if about := view.AlertOf(task); about != nil {
		m.Alert = alert{masker.String(about.Name), masker.String(about.Severity), masker.String(about.Summary), masker.String(about.Runbook)}
		add("Alert", about.Title+"\n"+about.Summary, room)
		add(runbookLabel, about.Runbook, fieldBytes)
	}
	add("Request", task.Spec.Input, max(room/4, leastFieldBytes))

	subject := fmt.Sprintf("Reins task %s/%s", task.Namespace, task.Name)
	switch step, decision := pending.event.step, pending.event.decision; {
	case decision != nil:
		m.Step, m.Decision, m.By = step.ID, decision.Decision, view.Line(decision.By)
		m.Title = fmt.Sprintf("%s: Step %s was %s", subject, step.ID, view.Decisions[decision.Decision].Past)
		add("Step", view.Does(step), room)
		add("Decision", view.Decided(*decision), room)
		if request := step.Request; request != nil && request.Approvers > 1 && request.Serial == decision.Serial {
			add("Approvers", fmt.Sprintf("%d of %d", len(step.Approvers()), request.Approvers), fieldBytes)
		}
	case step != nil:
		request := *step.Request
		request.Evidence = shortened(request.Evidence, masker, room)
		card := view.NewCard(step, &request, now)
		m.Step, m.Digest, m.Title = step.ID, step.Digest, subject+": "+card.Title
		add("Take care", card.Target, fieldBytes)
		for _, part := range slices.Concat(card.Prose, card.Blocks) {
			add(part.Label, part.Text, room)
		}
		if step.Request.Artifact != "" && step.Request.Kind == reins.RequestApproval {
			add("Not shown", "The command, its arguments and its files are too large for this message. Read them with kubectl reins show.", fieldBytes)
		}
		add("Details", facts(card), room)
		for _, words := range view.DecideWith(task, step) {
			m.Commands = append(m.Commands, "kubectl reins "+view.Command(append(words, "-n", task.Namespace, "--digest", step.Digest)...))
		}
	default:
		m.Title = subject + " " + strings.ToLower(string(pending.event.kind))
		if pending.event.kind == reins.NotifyFailed && task.Status.Message != task.Status.Result {
			add("Cause", task.Status.Message, room)
		}
		add("Outcome of the alert", view.Outcome(task), fieldBytes)
		add("Conclusion", view.Conclusion(&task.Status), fieldBytes)
		add("Result", task.Status.Result, 4*room)
		add("Evidence", view.Evidence(shortened(task.Status.Evidence, masker, room)), room)
	}
	m.Commands = append(m.Commands, view.Command("kubectl", "reins", "show", task.Name, "-n", task.Namespace))
	return m
}

// shortened shares the room among quotations, so that each stays one piece of text, beside the step that printed it.
func shortened(quotations []reins.Evidence, masker *mask.Masker, room int) []reins.Evidence {
	quotations = slices.Clone(quotations)
	for i := range quotations {
		q := &quotations[i]
		q.Quote = view.Safe(masker.String(q.Quote))
	}
	if len(view.Evidence(quotations)) <= room {
		return quotations
	}
	for i := range quotations {
		q := &quotations[i]
		q.Quote = text.Clip(q.Quote, room/len(quotations)-len(q.Step+": \n"))
	}
	return quotations
}

func facts(card view.Card) string {
	var lines []string
	if card.Risk != "" {
		lines = append(lines, "Risk: "+string(card.Risk))
	}
	for _, fact := range card.Facts {
		lines = append(lines, fact.Label+": "+fact.Text)
	}
	return strings.Join(lines, "\n")
}
