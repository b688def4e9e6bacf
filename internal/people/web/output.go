package web

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

// outputView is a step's whole output. The Marked lines are those of a quotation.
type outputView struct {
	Task                  *reins.AgentTask
	Step                  *reins.StepStatus
	Link                  string
	Before, Marked, After string
	// Line is the number of the first marked line.
	Line int
}

func (s *Server) serveOutput(w http.ResponseWriter, r *http.Request) {
	s.servePage(w, r, func(ctx context.Context, p *page, _ []*desk.Row) {
		p.Title, p.Still = r.PathValue("step"), true
		p.Output, p.Trouble = s.newOutputView(r.WithContext(ctx))
	})
}

func (s *Server) newOutputView(r *http.Request) (*outputView, error) {
	task, err := s.task(r)
	if err != nil {
		return nil, err
	}
	step, err := desk.Step(task, r.PathValue("step"))
	if err != nil {
		return nil, err
	}
	result, err := s.desk.Contents(r.Context(), task).Result(step)
	lines := strings.SplitAfter(view.Safe(view.Transcript(result)), "\n")
	first, _ := strconv.Atoi(r.FormValue("first"))
	last, _ := strconv.Atoi(r.FormValue("last"))
	start := min(max(first-1, 0), len(lines))
	end := min(max(last, start), len(lines))
	return &outputView{
		Task: task, Step: step, Link: s.link(task), Line: start + 1,
		Before: strings.Join(lines[:start], ""), Marked: strings.Join(lines[start:end], ""), After: strings.Join(lines[end:], ""),
	}, desk.Plain(err)
}
