package web

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/text"
)

// openRequests is how many requests a page shows at once. The next ones appear as these are decided.
const openRequests = 10

type taskView struct {
	*reins.AgentTask
	Now     time.Time
	Link    string
	Heading string
	// Input is the request, if the heading could not hold all of it.
	Input string
	// Note says what is special about this copy of the task.
	Note  string
	Alert *view.Alert
	// Answered is true as soon as there is an Answer, or none will come.
	Answered bool
	Answer   template.HTML
	Quotes   []quoteView
	// Requests are open, and Past ones are not.
	Requests, Past []requestView
	Unshown        int
	Family         []view.Relative
	Conversation   []turn
	Graph          graph
	Timeline       timeline
	// These say which controls the person can use.
	CanStart, CanAsk, CanCancel, CanJudge, CanPin bool
}

type requestView struct {
	view.Card
	Step     *reins.StepStatus
	Choices  []reins.Decision
	Quotes   []quoteView
	Findings []view.Finding
	// A past request has a Serial, and the Decisions on it.
	Serial    int32
	Decisions []reins.DecisionRecord
	// Remark says why a choice is not offered, or what became of a past request.
	Remark string
	// Trouble takes the place of a request that cannot be shown whole.
	Trouble error
}

type quoteView struct {
	view.Quote
	Link string
}

// turn is a question about the task.
type turn struct {
	*desk.Row
	Reply template.HTML
}

func (s *Server) newTaskView(ctx context.Context, task *reins.AgentTask, rows []*desk.Row) *taskView {
	now := time.Now()
	input := strings.TrimSpace(task.Spec.Input)
	firstLine, _, _ := strings.Cut(input, "\n")
	v := &taskView{
		AgentTask: task, Now: now, Link: s.link(task), Heading: cmp.Or(text.Clip(view.Line(firstLine), 160), task.Name),
		Note: archive.Note(task), Alert: view.AlertOf(task), Answered: view.Answered(task), Quotes: s.quotes(ctx, task, task.Status.Evidence),
		Conversation: conversation(task, rows), Graph: newGraph(task), Timeline: newTimeline(task, now),
	}
	if input != v.Heading {
		v.Input = input
	}
	v.CanStart = s.offers.refusal(ctx, desk.RightsToStart(task.Namespace, task.Spec.Agent)...) == nil
	v.CanAsk = v.CanStart && !task.OnlyArchived()
	v.CanCancel = !task.Done() && !task.Spec.Cancel && s.offers.refusal(ctx, desk.RightsToMark(task)...) == nil
	v.CanJudge = v.Answered && !task.OnlyArchived() && s.offers.refusal(ctx, desk.RightsToMark(task)...) == nil
	v.CanPin = task.Done() && !task.Trimmed() && slices.ContainsFunc(task.Status.Steps, func(step reins.StepStatus) bool {
		return step.Type == reins.StepToolCall && step.Succeeded()
	})
	if v.Answered {
		v.Answer = s.answer(ctx, task)
	}

	waiting := view.Waiting(task)
	v.Unshown = max(len(waiting)-openRequests, 0)
	for _, step := range waiting[:len(waiting)-v.Unshown] {
		v.Requests = append(v.Requests, s.openRequest(ctx, task, step))
	}
	for i := range task.Status.Steps {
		if step := &task.Status.Steps[i]; step.Request != nil {
			s.addPast(ctx, v, step, slices.Contains(waiting, step))
		}
	}
	return v
}

func (s *Server) answer(ctx context.Context, task *reins.AgentTask) template.HTML {
	read := s.desk.Contents(ctx, task)
	answer, err := read.Answer(task)
	switch {
	case err != nil:
		return verbatim(fmt.Sprintf("This is only part of the answer (%v):\n\n%s", desk.Plain(err), task.Status.Result))
	case answer == "":
		return ""
	case isProse(task, read):
		return markdown(answer)
	}
	return verbatim(answer)
}

func (s *Server) quotes(ctx context.Context, task *reins.AgentTask, evidence []reins.Evidence) (quotes []quoteView) {
	for _, quote := range s.desk.Quotes(ctx, task, evidence) {
		quotes = append(quotes, quoteView{quote, fmt.Sprintf("%s/steps/%s?first=%d&last=%d#quoted", s.link(task), quote.Step, quote.First, quote.Last)})
	}
	return quotes
}

func (s *Server) request(ctx context.Context, task *reins.AgentTask, step *reins.StepStatus) requestView {
	card, err := s.desk.Card(ctx, task, step)
	return requestView{Card: card, Step: step, Quotes: s.quotes(ctx, task, card.Evidence), Trouble: err}
}

func (s *Server) openRequest(ctx context.Context, task *reins.AgentTask, step *reins.StepStatus) requestView {
	request := s.request(ctx, task, step)
	request.Findings = s.desk.Findings(ctx, task, step)
	for _, decision := range step.Request.Kind.Decisions() {
		switch refusal := s.offers.refusal(ctx, desk.RightsToDecide(task, step, decision)...); {
		case refusal != nil:
			request.Remark = cmp.Or(request.Remark, view.Decisions[decision].Label+" is "+refusal.Error()+".")
		case decision == reins.DecisionApprove && slices.Contains(step.Approvers(), s.user):
			request.Remark = "You have approved this. It waits for someone else."
		default:
			request.Choices = append(request.Choices, decision)
		}
	}
	return request
}

// addPast adds those of a step's requests that are no longer open. Status keeps the whole of the latest only.
func (s *Server) addPast(ctx context.Context, v *taskView, step *reins.StepStatus, waits bool) {
	for serial := int32(1); serial <= step.Request.Serial; serial++ {
		past := requestView{Step: step}
		if serial == step.Request.Serial {
			if waits {
				return
			}
			past = s.request(ctx, v.AgentTask, step)
		}
		past.Serial, past.Decisions, past.Remark = serial, view.DecisionsOn(step, serial), view.Fate(v.AgentTask, step, serial)
		v.Past = append(v.Past, past)
	}
}

// conversation returns the questions about a task, oldest first.
func conversation(task *reins.AgentTask, rows []*desk.Row) (turns []turn) {
	session := desk.Conversation(task)
	for _, row := range rows {
		if row.Session == session && row.Namespace == task.Namespace && row.Name != task.Name {
			turns = append(turns, turn{row, markdown(row.Answer)})
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return a.Created.Compare(b.Created) })
	return turns
}
