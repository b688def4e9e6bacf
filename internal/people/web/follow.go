package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

var errReplaced = errors.New("the task on this page was deleted, and another has its name now; reload the page to see that one")

func (s *Server) link(task *reins.AgentTask) string {
	link := s.base + "/tasks/" + task.Namespace + "/" + task.Name
	if task.OnlyArchived() {
		link += "@" + string(task.UID)
	}
	return link
}

func (s *Server) shows(namespace string) error {
	if s.Namespace != "" && namespace != s.Namespace {
		return fmt.Errorf("this page shows namespace %s only", s.Namespace)
	}
	return nil
}

func keyOf(r *http.Request) client.ObjectKey {
	return client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
}

// task reads the task in a request's path. A page that already shows one names it by its UID too.
func (s *Server) task(r *http.Request) (*reins.AgentTask, error) {
	key := keyOf(r)
	if err := s.shows(key.Namespace); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), desk.Patience)
	defer cancel()
	task, err := s.desk.Task(ctx, key)
	if uid := r.URL.Query().Get("uid"); err == nil && uid != "" && uid != string(task.UID) {
		return nil, errReplaced
	}
	return task, desk.Plain(err)
}

// followed is the last that a page knows of its task.
type followed struct {
	task *reins.AgentTask
	// err says why that may be out of date, or why there is no task.
	err error
	// The other tasks of a delegation are not watched, but read again from time to time.
	family     []view.Relative
	familyTime time.Time
}

func (f *followed) take(update desk.Update) {
	if f.err = update.Err; f.err == nil {
		f.task, f.familyTime = update.Task, time.Time{}
	}
}

func (s *Server) serveTask(w http.ResponseWriter, r *http.Request) {
	var f followed
	fill := func(ctx context.Context, p *page, rows []*desk.Row) {
		p.Title = keyOf(r).String()
		switch {
		case apierrors.IsNotFound(f.err), errors.Is(f.err, desk.ErrDeleted):
			p.Frozen = "This task has been deleted, or never existed."
			if f.task != nil || r.FormValue("uid") != "" {
				p.Frozen = "This task has been deleted."
			}
		case errors.Is(f.err, errReplaced):
			p.Frozen = "This task has been deleted, and another has its name now. Reload the page to see that one."
		case f.err != nil:
			p.Stale = f.err
		}
		if f.task == nil {
			p.Trouble = f.err
			return
		}
		if time.Since(f.familyTime) > desk.FamilyPace {
			f.family, f.familyTime = s.desk.Family(ctx, f.task), time.Now()
		}
		p.Task = s.newTaskView(ctx, f.task, rows)
		p.Task.Family = f.family
	}
	if !wantsStream(r) {
		// The index is enough for a first look. The stream that follows, and every action, read the task afresh.
		if f.task = s.index.Task(keyOf(r)); f.task == nil || f.task.Trimmed() {
			task, err := s.task(r)
			f.take(desk.Update{Task: task, Err: err})
		}
		s.servePage(w, r, fill)
		return
	}
	updates := s.follow(r)
	select {
	case update := <-updates:
		f.take(update)
		s.stream(w, r, fill, updates, f.take)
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
