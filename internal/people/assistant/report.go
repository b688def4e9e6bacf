package assistant

import (
	"context"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/text"
)

// A report has the latest steps, and the first open requests.
const maxSteps, maxRequests = 50, 5

// report is how a task stands.
type report struct {
	Namespace    string      `json:"namespace"`
	Task         string      `json:"task"`
	Phase        reins.Phase `json:"phase,omitempty"`
	Next         string      `json:"next" jsonschema:"what to do now"`
	Message      string      `json:"message,omitempty"`
	Answer       string      `json:"answer,omitempty"`
	Conclusion   string      `json:"conclusion,omitempty"`
	Evidence     []string    `json:"evidence,omitempty" jsonschema:"quotations that were checked against the output of the step that they name"`
	Requests     []string    `json:"requests,omitempty" jsonschema:"what a person is asked to decide"`
	Facts        []string    `json:"facts,omitempty"`
	Steps        []step      `json:"steps,omitempty"`
	EarlierSteps int         `json:"earlierSteps,omitempty" jsonschema:"how many steps are left out before those listed"`
}

type step struct {
	ID    string      `json:"id"`
	Phase reins.Phase `json:"phase"`
	Does  string      `json:"does"`
	Note  string      `json:"note,omitempty"`
}

func newReport(ctx context.Context, d *desk.Desk, task *reins.AgentTask) (report, error) {
	status := &task.Status
	r := report{
		Namespace: task.Namespace, Task: task.Name, Phase: status.Phase, Message: view.Line(status.Message), Conclusion: view.Conclusion(status),
		Next: "It is still at work. Call wait_for_task.", EarlierSteps: max(len(status.Steps)-maxSteps, 0), Facts: lines(view.Facts(task)),
	}
	if note := archive.Note(task); note != "" {
		r.Facts = append(r.Facts, view.Line(note))
	}
	for i := r.EarlierSteps; i < len(status.Steps); i++ {
		s := &status.Steps[i]
		r.Steps = append(r.Steps, step{s.ID, s.Phase, view.Does(s), view.Note(s)})
	}
	if waiting := view.Waiting(task); len(waiting) > 0 {
		r.Next = "A person must decide " + view.Count(len(waiting), "request") + ". Tell them so, and then call wait_for_task. They can review it with: " +
			view.Command("kubectl", "reins", "show", task.Name, "-n", task.Namespace)
		for _, s := range waiting[:min(len(waiting), maxRequests)] {
			card, err := d.Card(ctx, task, s)
			if err != nil {
				return r, err
			}
			parts := slices.Concat([]string{strings.TrimSpace(card.Title + ". " + card.Target)}, lines(card.Prose), lines(card.Blocks))
			r.Requests = append(r.Requests, text.Excerpt(strings.Join(parts, "\n"), maxTextBytes/maxRequests))
		}
	}
	if !view.Answered(task) {
		return r, nil
	}
	answer, err := d.Contents(ctx, task).Answer(task)
	r.Answer, r.Next = text.Excerpt(view.Safe(answer), maxTextBytes), "It has answered. For more, call get_step_output or ask_about_task."
	if r.Message = view.Ending(task); len(status.Evidence) > 0 {
		r.Evidence = strings.Split(view.Evidence(status.Evidence), "\n")
	}
	return r, err
}

func lines(fields []view.Field) (all []string) {
	for _, field := range fields {
		all = append(all, field.Label+": "+field.Text)
	}
	return all
}
