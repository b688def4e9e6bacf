package desk

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// outOfReach is how long the cluster may keep failing before a follower gives up.
const outOfReach = time.Minute

// ErrDeleted ends the following of an object that is gone.
var ErrDeleted = errors.New("it was deleted")

// Update is a task's state, or the reason why there will be no more.
type Update struct {
	Task *reins.AgentTask
	Err  error
}

// Follow sends each new state of a task until the context ends, or with an error, the channel's last update.
// A reader that falls behind gets the latest state only. A task that is only in the archive has no new state.
func (d *Desk) Follow(ctx context.Context, task *reins.AgentTask) <-chan Update {
	updates, followed := make(chan Update, 1), task.DeepCopy()
	if task.OnlyArchived() {
		return updates
	}
	go func() {
		_, err := Await(ctx, d, followed, &reins.AgentTaskList{}, func(latest *reins.AgentTask) bool {
			select {
			case <-updates:
			default:
			}
			updates <- Update{Task: d.Whole(ctx, latest)}
			return false
		})
		select {
		case updates <- Update{Err: fmt.Errorf("following task %s: %w", followed.Name, err)}:
		case <-ctx.Done():
		}
	}()
	return updates
}

// Await returns the first state of an object that is as wanted. With an error, it returns the last state that it saw.
func Await[T client.Object](ctx context.Context, d *Desk, object T, list client.ObjectList, wanted func(T) bool) (T, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	latest, source := object, &objectSource{ctx: ctx, stop: stop, client: d, key: client.ObjectKeyFromObject(object), list: list}
	_, err := watchtools.UntilWithSync(ctx, source, object, nil, func(event watch.Event) (bool, error) {
		state := event.Object.(T)
		if event.Type == watch.Deleted || state.GetUID() != object.GetUID() {
			return false, ErrDeleted
		}
		// The informer keeps the object that it hands over.
		latest = state.DeepCopyObject().(T)
		return wanted(latest), nil
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return latest, err
}

// objectSource lists and watches one object for an informer. An informer tries again for ever, so the source calls
// stop when the object is gone, the person is refused, or the cluster stays out of reach.
type objectSource struct {
	ctx          context.Context
	stop         context.CancelCauseFunc
	client       client.WithWatch
	key          client.ObjectKey
	list         client.ObjectList
	failingSince time.Time
}

// IsWatchListSemanticsUnSupported makes the informer begin with List, which is where a missing object is noticed.
func (*objectSource) IsWatchListSemanticsUnSupported() bool { return true }

// List ignores the informer's options, which allow an answer so old that it lacks an object that was just created.
func (s *objectSource) List(metav1.ListOptions) (runtime.Object, error) {
	list := s.list.DeepCopyObject().(client.ObjectList)
	err := s.client.List(s.ctx, list, s.only(nil)...)
	if err == nil && meta.LenList(list) == 0 {
		s.stop(ErrDeleted)
	}
	return list, s.note(err)
}

func (s *objectSource) Watch(options metav1.ListOptions) (watch.Interface, error) {
	events, err := s.client.Watch(s.ctx, s.list, s.only(&options)...)
	return events, s.note(err)
}

func (s *objectSource) only(raw *metav1.ListOptions) []client.ListOption {
	return []client.ListOption{&client.ListOptions{Raw: raw, Namespace: s.key.Namespace}, client.MatchingFields{"metadata.name": s.key.Name}}
}

func (s *objectSource) note(err error) error {
	switch {
	case err == nil:
		s.failingSince = time.Time{}
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err), !s.failingSince.IsZero() && time.Since(s.failingSince) > outOfReach:
		s.stop(err)
	case s.failingSince.IsZero():
		s.failingSince = time.Now()
	}
	return err
}
