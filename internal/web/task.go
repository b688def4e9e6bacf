package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/desk"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/view"
)

// openRequests is how many requests a page shows at once. The next ones appear as these are decided.
const openRequests = 10

type taskView struct {
	*reins.AgentTask
	Now     time.Time
	Link    string
	Heading string
	// Input is the request, if the heading could not hold all of it.
	Input    string
	Answer   string
	Requests []requestView
	Unshown  int
	Graph    graph
	Timeline timeline
}

type requestView struct {
	view.Card
	Step     *reins.StepStatus
	Choices  []reins.Decision
	Findings []view.Finding
	// Trouble takes the place of a request that cannot be shown whole.
	Trouble error
}

func (s *Server) task(r *http.Request) (*reins.AgentTask, error) {
	key := client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
	if s.Namespace != "" && key.Namespace != s.Namespace {
		return nil, fmt.Errorf("this page shows namespace %s only", s.Namespace)
	}
	return s.desk.Task(r.Context(), key)
}

func (s *Server) serveTask(w http.ResponseWriter, r *http.Request) {
	var latest desk.Update
	fill := func(ctx context.Context, p *page, _ []desk.Row) {
		p.Title, p.Trouble = r.PathValue("name"), latest.Err
		if latest.Err == nil {
			p.Task, p.Trouble = s.newTaskView(ctx, latest.Task)
		}
	}
	if !wantsStream(r) {
		latest.Task, latest.Err = s.task(r)
		s.servePage(w, r, fill)
		return
	}
	updates := s.follow(r)
	select {
	case latest = <-updates:
		s.stream(w, r, fill, updates, func(update desk.Update) { latest = update })
	case <-r.Context().Done():
	}
}

// follow sends the states of a request's task, or why it has none. A laptop sleeps and credentials are renewed,
// so no failure is final.
func (s *Server) follow(r *http.Request) <-chan desk.Update {
	updates := make(chan desk.Update)
	go wait.UntilWithContext(r.Context(), func(ctx context.Context) {
		task, err := s.task(r)
		update := desk.Update{Task: task, Err: err}
		var later <-chan desk.Update
		if err == nil {
			later = s.desk.Follow(ctx, task)
		}
		for {
			select {
			case updates <- update:
			case <-ctx.Done():
				return
			}
			if update.Err != nil {
				return
			}
			select {
			case update = <-later:
			case <-ctx.Done():
				return
			}
		}
	}, time.Second)
	return updates
}

func (s *Server) newTaskView(ctx context.Context, task *reins.AgentTask) (*taskView, error) {
	now := time.Now()
	input := strings.TrimSpace(task.Spec.Input)
	firstLine, _, _ := strings.Cut(input, "\n")
	v := &taskView{
		AgentTask: task, Now: now, Link: s.base + "/tasks/" + task.Namespace + "/" + task.Name,
		Heading: cmp.Or(text.Clip(view.Line(firstLine), 160), task.Name), Graph: newGraph(task), Timeline: newTimeline(task, now),
	}
	if input != v.Heading {
		v.Input = input
	}
	waiting := view.Waiting(task)
	v.Unshown = max(len(waiting)-openRequests, 0)
	for _, step := range waiting[:len(waiting)-v.Unshown] {
		request := requestView{Step: step, Choices: step.Request.Kind.Decisions(), Findings: s.desk.Findings(ctx, task, step)}
		request.Card, request.Trouble = s.desk.Card(ctx, task, step)
		v.Requests = append(v.Requests, request)
	}
	var err error
	v.Answer, err = s.desk.Contents(ctx, task).Answer(task)
	return v, err
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && refusal.ErrStatus.Code >= http.StatusBadRequest {
		return int(refusal.ErrStatus.Code)
	}
	return http.StatusUnprocessableEntity
}

// asText serves what is said of one task as plain text.
func (s *Server) asText(say func(*http.Request, *reins.AgentTask) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var said string
		task, err := s.task(r)
		if err == nil {
			said, err = say(r, task)
		}
		if err != nil {
			http.Error(w, view.Safe(err.Error()), statusOf(err))
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprint(w, view.Safe(said))
	}
}

func (s *Server) stepOutput(r *http.Request, task *reins.AgentTask) (string, error) {
	step, err := desk.Step(task, r.PathValue("step"))
	if err != nil {
		return "", err
	}
	result, err := s.desk.Contents(r.Context(), task).Result(step)
	if result.Stderr != "" {
		result.Stdout += "\n--- stderr ---\n" + result.Stderr
	}
	return result.Stdout, err
}

func (s *Server) exchange(r *http.Request, task *reins.AgentTask) (string, error) {
	number, err := strconv.ParseInt(r.PathValue("number"), 10, 32)
	if err != nil {
		return "", err
	}
	exchange, err := s.desk.Contents(r.Context(), task).Exchange(task, int32(number))
	return fmt.Sprintf("--- system ---\n%s\n\n--- user ---\n%s\n\n--- reply ---\n%s\n",
		exchange.Request.System, strings.Join(exchange.Request.User, "\n\n"), view.Reply(exchange)), err
}

func (s *Server) decide(r *http.Request, task *reins.AgentTask) (string, error) {
	if err := r.ParseForm(); err != nil {
		return "", err
	}
	return s.desk.Decide(r.Context(), task, desk.Choice{
		Step: r.PostForm.Get("step"), Digest: r.PostForm.Get("digest"), Decision: reins.Decision(r.PostForm.Get("decision")),
		Comment: strings.TrimSpace(strings.ReplaceAll(r.PostForm.Get("comment"), "\r\n", "\n")),
	})
}

func (s *Server) cancel(r *http.Request, task *reins.AgentTask) (string, error) {
	if r.PostFormValue("uid") != string(task.UID) {
		return "", errors.New("another task has this name now; reload the page")
	}
	return "The task is being cancelled.", s.desk.Cancel(r.Context(), task)
}
