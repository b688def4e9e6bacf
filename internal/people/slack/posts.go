package slack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

const (
	// maxOpenRequests is how many of a task's requests are posted at once. The next ones follow as these are decided.
	maxOpenRequests = 10
	// answerField names the block and the field in which a question is answered.
	answerField = "answer"
)

// post is one of the messages that a task's thread should have.
type post struct {
	key string
	// state changes when the message must.
	state string
	// urgent shows the message in the channel too, and not only in its thread.
	urgent  bool
	compose func(context.Context, *desk.Desk) (*message, error)
}

func stateOf(values ...any) string { return text.Hash(values...)[:12] }

// ready is a post that needs nothing read.
func ready(key string, m *message, state ...any) post {
	return post{key: key, state: stateOf(state...), compose: func(context.Context, *desk.Desk) (*message, error) { return m, nil }}
}

func nameOf(task *reins.AgentTask) string { return task.Namespace + "/" + task.Name }

func showCommand(task *reins.AgentTask) string {
	return view.Command("kubectl", "reins", "show", task.Name, "-n", task.Namespace)
}

// posts returns a task's messages in order: what it is about, its requests, its answer, and how its alert ended.
func posts(task *reins.AgentTask, already map[string]sent) []post {
	all := []post{opening(task)}
	waiting := view.Waiting(task)
	for i := range task.Status.Steps {
		step := &task.Status.Steps[i]
		for serial := int32(1); step.Request != nil && serial <= step.Request.Serial; serial++ {
			key := fmt.Sprint("request/", step.ID, "/", serial)
			_, posted := already[key]
			place := slices.Index(waiting, step)
			isOpen := place >= 0 && serial == step.Request.Serial
			if posted || isOpen && place < maxOpenRequests || len(view.DecisionsOn(step, serial)) > 0 {
				all = append(all, request(task, step, key, serial, isOpen))
			}
		}
	}
	if view.Answered(task) {
		all = append(all, answer(task))
	}
	outcome := task.Status.Outcome
	if _, posted := already["cleared"]; posted || outcome != nil && outcome.State == reins.AlertCleared {
		m := &message{summary: nameOf(task) + ": the alert has cleared"}
		m.heading("Alert " + view.Outcome(task) + ".")
		all = append(all, ready("cleared", m, outcome))
	}
	if end := task.Status.End; task.Done() && end != nil && end.Reason == reins.ReasonAlertFiring {
		m := &message{summary: nameOf(task) + ": the alert did not clear"}
		m.quote("The alert did not clear.", end.Message)
		firing := ready("firing", m)
		firing.urgent = true
		all = append(all, firing)
	}
	return all
}

func opening(task *reins.AgentTask) post {
	m := &message{summary: "Reins is working on " + nameOf(task)}
	if alert := view.AlertOf(task); alert != nil {
		m.heading(alert.Title + " in " + task.Namespace)
		m.quote("", alert.Summary)
		m.link("Runbook", alert.Runbook)
	} else if task.Spec.About == "" {
		m.quote("Asked in "+task.Namespace, view.Glimpse(strings.TrimSpace(task.Spec.Input)))
	}
	// Slack allows about one call a second, so the message does not follow every change of phase.
	phase := "At work"
	if task.Done() || task.Status.Phase == reins.PhaseWaitingHuman {
		phase = view.Phase(task.Status.Phase)
	}
	facts := slices.DeleteFunc(view.Aftermath(task), func(fact view.Field) bool { return fact.Label == view.VerdictLabel })
	m.facts(append([]view.Field{{Label: phase, Text: nameOf(task) + ", Agent " + view.Agent(task)}}, facts...))
	action, label := actionCancel, "Cancel"
	if task.Done() {
		action, label = actionAgain, "Run again"
	}
	if task.Spec.About == "" {
		m.buttons(targetOf(task).button(action, label).WithConfirm(slack.NewConfirmationBlockObject(plain(label+"?"), plain(nameOf(task)), plain("Yes"), plain("No"))))
	}
	return ready("task", m, phase, facts, view.Agent(task))
}

func request(task *reins.AgentTask, step *reins.StepStatus, key string, serial int32, isOpen bool) post {
	fate := ""
	if !isOpen {
		fate = view.Fate(task, step, serial)
	}
	return post{key: key, state: stateOf(isOpen, fate, view.DecisionsOn(step, serial)), urgent: isOpen, compose: func(ctx context.Context, d *desk.Desk) (*message, error) {
		// Status keeps the text of a step's latest request only.
		card := view.Card{Title: "An earlier request of step " + step.ID}
		if serial == step.Request.Serial {
			var err error
			if card, err = d.Card(ctx, task, step); err != nil {
				return nil, err
			}
		}
		m := cardMessage(task, card)
		if isOpen {
			m.offer(task, step)
		} else {
			m.heading("No longer open: " + cmp.Or(fate, "closed"))
		}
		return m, nil
	}}
}

func cardMessage(task *reins.AgentTask, card view.Card) *message {
	m := &message{summary: nameOf(task) + ": " + card.Title}
	title := card.Title + " in " + task.Namespace
	if card.Risk != "" {
		title += fmt.Sprintf(" (%s risk)", card.Risk)
	}
	m.heading(title)
	m.heading(card.Target)
	for _, field := range card.Prose {
		m.quote(field.Label, field.Text)
	}
	for _, field := range card.Blocks {
		m.code(field.Label, field.Text)
	}
	m.facts(card.Facts)
	return m
}

// offer adds the buttons that decide a request. Nobody lets a command run that they could not read whole.
func (m *message) offer(task *reins.AgentTask, step *reins.StepStatus) {
	about, partial := targetOf(task), m.partial
	about.Step, about.Digest = step.ID, step.Digest
	if partial {
		m.code("Part of this request is cut or masked here. To read all of it and decide:", showCommand(task))
	}
	if step.Request.Kind == reins.RequestQuestion {
		m.blocks = append(m.blocks, slack.NewInputBlock(answerField, plain("Your answer"), nil, slack.NewPlainTextInputBlockElement(nil, answerField)))
	}
	var buttons []slack.BlockElement
	for _, decision := range step.Request.Kind.Decisions() {
		if wording := view.Decisions[decision]; !partial || !wording.Proceeds {
			style := map[reins.Decision]slack.Style{reins.DecisionApprove: slack.StylePrimary, reins.DecisionDeny: slack.StyleDanger}[decision]
			buttons = append(buttons, about.button(string(decision), wording.Label).WithStyle(style))
		}
	}
	m.buttons(buttons...)
}

func answer(task *reins.AgentTask) post {
	status := &task.Status
	m := &message{summary: nameOf(task) + " has an answer"}
	title := cmp.Or(view.Conclusion(status), "Answer")
	if task.Done() && status.Phase != reins.PhaseSucceeded {
		title, m.summary = view.Phase(status.Phase), nameOf(task)+": "+view.Phase(status.Phase)
	}
	m.heading(title)
	m.quote("", view.Ending(task))
	m.quote("", strings.TrimSpace(status.Result))
	m.code("Evidence, checked against the output of its steps", view.Evidence(status.Evidence))
	if m.partial {
		m.code("To read all of it:", showCommand(task))
	}
	var verdicts []string
	for _, feedback := range status.Feedback {
		verdicts = append(verdicts, view.Verdict(feedback))
	}
	m.line(strings.Join(verdicts, "\n"))
	if status.Result != "" {
		about := targetOf(task)
		m.buttons(about.button(string(reins.VerdictRight), "Right"), about.button(string(reins.VerdictWrong), "Wrong"))
	}
	return ready("answer", m, title, verdicts)
}
