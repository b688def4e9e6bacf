package notify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/view"
)

// A message has at most seven long fields, which keeps it under the 20 KB that Feishu and DingTalk take.
const (
	fieldBytes = 2000
	inputBytes = 500
)

// message is what is said, before it is written for a destination. Only its fields hold text that others chose.
type message struct {
	// ID is the same each time that one message is sent.
	ID        string                  `json:"id"`
	Event     reins.NotificationEvent `json:"event"`
	Namespace string                  `json:"namespace"`
	Task      string                  `json:"task"`
	Agent     string                  `json:"agent"`
	Step      string                  `json:"step"`
	Digest    string                  `json:"digest"`
	Title     string                  `json:"title"`
	Fields    []field                 `json:"fields"`
	Commands  []string                `json:"commands"`
	// Text is the title, fields and commands as plain text. The webhook fills it in.
	Text string `json:"text"`
}

type field struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

func compose(task *reins.AgentTask, debt Debt, masker *mask.Masker, now time.Time) message {
	m := message{
		ID: text.Hash(task.UID, debt.notification.Name, debt.event.id)[:32], Event: debt.event.kind,
		Namespace: task.Namespace, Task: task.Name, Agent: task.Spec.Agent, Fields: []field{},
	}
	add := func(label, s string, limit int) {
		if s = strings.TrimSpace(view.Safe(masker.String(s))); s != "" {
			m.Fields = append(m.Fields, field{label, fit(s, limit)})
		}
	}
	add("Request", task.Spec.Input, inputBytes)

	subject := fmt.Sprintf("Reins task %s/%s", task.Namespace, task.Name)
	if step := debt.event.step; step != nil {
		card := view.NewCard(step, step.Request, now)
		m.Step, m.Digest, m.Title = step.ID, step.Digest, subject+": "+card.Title
		for _, part := range slices.Concat(card.Prose, card.Blocks) {
			add(part.Label, part.Text, fieldBytes)
		}
		if step.Request.Artifact != "" && step.Request.Kind == reins.RequestApproval {
			add("Not shown", "The command, its arguments and its files are too large for this message. Read them with kubectl reins show.", fieldBytes)
		}
		add("Details", facts(card), fieldBytes)
		for _, words := range view.DecideWith(task, step) {
			m.Commands = append(m.Commands, "kubectl reins "+view.Command(append(words, "-n", task.Namespace, "--digest", step.Digest)...))
		}
	} else {
		m.Title = subject + " " + strings.ToLower(string(debt.event.kind))
		if debt.event.kind == reins.NotifyFailed && task.Status.Message != task.Status.Result {
			add("Cause", task.Status.Message, fieldBytes)
		}
		add("Conclusion", view.Conclusion(&task.Status), fieldBytes)
		add("Result", task.Status.Result, 4*fieldBytes)
		add("Evidence", view.Evidence(task.Status.Evidence), fieldBytes)
	}
	m.Commands = append(m.Commands, view.Command("kubectl", "reins", "show", task.Name, "-n", task.Namespace))
	return m
}

// fit cuts a text to a limit, and further if it would grow by more than a quarter on its way into a webhook's body.
func fit(s string, limit int) string {
	for kept := limit; ; kept = kept * 3 / 4 {
		if excerpt := text.Excerpt(s, kept); len(text.JSON(barred(chatEscaper.Replace(excerpt)))) <= limit+limit/4 {
			return excerpt
		}
	}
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
