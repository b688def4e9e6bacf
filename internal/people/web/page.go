package web

import (
	"bytes"
	"context"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"safe": view.Safe, "line": view.Line, "phase": view.Phase, "mark": view.Mark, "does": view.Does, "note": view.Note,
	"elapsed": view.Elapsed, "duration": view.Duration, "cause": view.Cause, "tokens": view.Tokens,
	"decided": view.Decided, "try": view.Try, "ending": view.Ending, "diffSign": view.DiffSign, "date": view.Date,
	"verdict": view.Verdict, "agent": view.Agent, "outcome": view.Outcome,
	"conclusion": func(task *reins.AgentTask) string { return view.Conclusion(&task.Status) },
	"brief":      func(s string) string { return view.Line(text.Clip(s, 160)) },
	"wording":    func(decision reins.Decision) view.Wording { return view.Decisions[decision] },
	"lines":      func(s string) []string { return strings.Split(s, "\n") },
	"age":        func(t time.Time) string { return duration.ShortHumanDuration(time.Since(t)) },
	"args":       func(step *reins.StepStatus) string { return string(step.Args.Raw) },
}).ParseFS(files, "templates/*.html"))

// page is what the templates draw. One of its views, or Trouble, fills it.
type page struct {
	Options
	Base, User, Title string
	// Waiting counts the tasks that need a person.
	Waiting int
	// Stale says why the page may be out of date.
	Stale error
	// Frozen says why nothing on the page can be acted on. A page that is Still never changes.
	Frozen  string
	Still   bool
	List    *listView
	Task    *taskView
	Output  *outputView
	Report  *reportView
	Trouble error
}

// content fills a page in from the rows of all tasks.
type content func(ctx context.Context, p *page, rows []*desk.Row)

// render draws a template, and returns a channel that is closed when the list of tasks next changes.
func (s *Server) render(ctx context.Context, name string, fill content) (*page, []byte, <-chan struct{}, error) {
	rows, changed, stale := s.index.Rows()
	p := &page{Options: s.Options, Base: s.base, User: s.user, Stale: stale}
	if p.Waiting = slices.IndexFunc(rows, func(row *desk.Row) bool { return row.Phase != reins.PhaseWaitingHuman }); p.Waiting < 0 {
		p.Waiting = len(rows)
	}
	ctx, cancel := context.WithTimeout(ctx, desk.Patience)
	defer cancel()
	fill(ctx, p, rows)
	var out bytes.Buffer
	err := templates.ExecuteTemplate(&out, name, p)
	return p, out.Bytes(), changed, err
}

func wantsStream(r *http.Request) bool { return r.Header.Get("Accept") == "text/event-stream" }

func (s *Server) servePage(w http.ResponseWriter, r *http.Request, fill content) {
	p, html, _, err := s.render(r.Context(), "page", fill)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if p.Trouble != nil {
		w.WriteHeader(statusOf(p.Trouble))
	}
	_, _ = w.Write(html)
}

// stream sends the page's live part whenever it would look different. Updates, if any, go to take.
func (s *Server) stream(w http.ResponseWriter, r *http.Request, fill content, updates <-chan desk.Update, take func(desk.Update)) {
	const (
		// pace bounds the work that a burst of changes causes, and tick keeps the clocks on the page going.
		pace = 100 * time.Millisecond
		tick = time.Second
	)
	w.Header().Set("Content-Type", "text/event-stream")
	for sent := []byte(nil); ; time.Sleep(pace) {
		_, html, changed, err := s.render(r.Context(), "live", fill)
		if err != nil {
			return
		}
		// An empty message tells the page that it is still up to date.
		news := ""
		if !bytes.Equal(html, sent) {
			sent, news = html, string(html)
		}
		fmt.Fprintf(w, "retry: 1000\ndata: %s\n\n", text.JSON(news))
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-changed:
		case <-time.After(tick):
		case update := <-updates:
			take(update)
		}
	}
}
