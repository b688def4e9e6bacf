package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

// actionTimeout leaves time for the manager's word on a decision.
const actionTimeout = 25 * time.Second

// reply is what an action says, and the page to go to next, if any.
type reply struct{ said, next string }

type action func(*http.Request) (reply, error)

// asText serves an action's reply as plain text.
func asText(act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), actionTimeout)
		defer cancel()
		var result reply
		err := r.ParseForm()
		if err == nil {
			result, err = act(r.WithContext(ctx))
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("%w, so check whether this took effect", desk.Plain(err))
		}
		if err != nil {
			http.Error(w, view.Safe(err.Error()), statusOf(err))
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		if result.next != "" {
			w.Header().Set("Location", result.next)
			w.WriteHeader(http.StatusCreated)
		}
		fmt.Fprint(w, view.Safe(result.said))
	}
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && refusal.ErrStatus.Code >= http.StatusBadRequest {
		return int(refusal.ErrStatus.Code)
	}
	return http.StatusUnprocessableEntity
}

// onTask makes an action of something that is done to the task in the path.
func (s *Server) onTask(act func(*http.Request, *reins.AgentTask) (reply, error)) action {
	return func(r *http.Request) (reply, error) {
		task, err := s.task(r)
		if err != nil {
			return reply{}, err
		}
		return act(r, task)
	}
}

func (s *Server) ask(r *http.Request) (reply, error) {
	namespace, agent, _ := strings.Cut(r.PostForm.Get("agent"), "/")
	if err := s.shows(namespace); err != nil {
		return reply{}, err
	}
	return s.start(r.Context(), desk.Question(namespace, agent, r.PostForm.Get("question")))
}

func (s *Server) again(r *http.Request, task *reins.AgentTask) (reply, error) {
	return s.start(r.Context(), desk.Again(task))
}

func (s *Server) followUp(r *http.Request, task *reins.AgentTask) (reply, error) {
	question, err := desk.FollowUp(task, r.PostForm.Get("question"))
	if err != nil {
		return reply{}, err
	}
	started, err := s.start(r.Context(), question)
	return reply{said: started.said}, err
}

func (s *Server) start(ctx context.Context, task *reins.AgentTask) (reply, error) {
	err := s.desk.Start(ctx, task)
	return reply{"Task " + task.Name + " has started.", s.link(task)}, err
}

func (s *Server) decide(r *http.Request, task *reins.AgentTask) (reply, error) {
	form := r.PostForm
	receipt, err := s.desk.Decide(r.Context(), task, desk.Choice{
		Step: form.Get("step"), Digest: form.Get("digest"), Decision: reins.Decision(form.Get("decision")), Comment: form.Get("comment"),
	})
	return reply{said: receipt}, err
}

func (s *Server) cancel(r *http.Request, task *reins.AgentTask) (reply, error) {
	return reply{said: "The task is being cancelled."}, s.desk.Cancel(r.Context(), task)
}

func (s *Server) judge(r *http.Request, task *reins.AgentTask) (reply, error) {
	receipt, err := s.desk.Judge(r.Context(), task, reins.Verdict(r.PostForm.Get("verdict")), r.PostForm.Get("comment"))
	return reply{said: receipt}, err
}

func (s *Server) runbook(r *http.Request, task *reins.AgentTask) (reply, error) {
	runbook, omissions, err := s.desk.Runbook(r.Context(), task)
	if err != nil {
		return reply{}, err
	}
	lines := []string{"# Save this, read the arguments, and run it with: kubectl reins run -f FILE"}
	for _, omission := range omissions {
		lines = append(lines, "# Left out "+view.Line(omission))
	}
	manifest, err := view.YAML(runbook)
	return reply{said: strings.Join(append(lines, manifest), "\n")}, err
}

func (s *Server) exchange(r *http.Request, task *reins.AgentTask) (reply, error) {
	number, err := strconv.ParseInt(r.PathValue("number"), 10, 32)
	if err != nil {
		return reply{}, err
	}
	exchange, err := s.desk.Contents(r.Context(), task).Exchange(task, int32(number))
	return reply{said: fmt.Sprintf("--- system ---\n%s\n\n--- user ---\n%s\n\n--- reply ---\n%s\n",
		exchange.Request.System, strings.Join(exchange.Request.User, "\n\n"), view.Reply(exchange))}, err
}
