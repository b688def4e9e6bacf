package desk

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// ErrDeleted ends the following of an object that is gone.
var ErrDeleted = errors.New("it was deleted")

// Follow sends each new state of a task until the context ends, or with an error, the channel's last update.
// A reader that falls behind gets the latest state only.
func (d *Desk) Follow(ctx context.Context, task *reins.AgentTask) <-chan Update {
	updates := make(chan Update, 1)
	send := func(update Update) {
		select {
		case <-updates:
		default:
		}
		updates <- update
	}
	go func() {
		err := follow(ctx, d, task, &reins.AgentTaskList{}, func(latest *reins.AgentTask) bool {
			send(Update{Task: latest})
			return true
		})
		select {
		case updates <- Update{Err: fmt.Errorf("following task %s: %w", task.Name, err)}:
		case <-ctx.Done():
		}
	}()
	return updates
}

// Update is a task's state, or the reason why there will be no more.
type Update struct {
	Task *reins.AgentTask
	Err  error
}

// Await returns the first state of an object that is as wanted.
func Await[T client.Object](ctx context.Context, d *Desk, object T, list client.ObjectList, wanted func(T) bool) (T, error) {
	latest := object
	err := follow(ctx, d, object, list, func(state T) bool {
		latest = state
		return !wanted(state)
	})
	return latest, err
}

// follow hands over the states of one object for as long as more are wanted.
func follow[T client.Object](ctx context.Context, d *Desk, object T, list client.ObjectList, more func(T) bool) error {
	key, uid, blank := client.ObjectKeyFromObject(object), object.GetUID(), object.DeepCopyObject()
	return reconnect(ctx, func() (bool, error) {
		// A new watch begins with the present state, but says nothing of a deletion that came before it.
		events, err := d.Watch(ctx, list, client.InNamespace(key.Namespace), client.MatchingFields{"metadata.name": key.Name})
		if err != nil {
			return false, err
		}
		defer events.Stop()
		if err := d.Get(ctx, key, blank.(T)); apierrors.IsNotFound(err) {
			return true, ErrDeleted
		} else if err != nil {
			return false, err
		}
		for event := range events.ResultChan() {
			state, ok := event.Object.(T)
			switch {
			case !ok:
				return false, nil
			case event.Type == watch.Deleted || state.GetUID() != uid:
				return true, ErrDeleted
			case !more(state):
				return true, nil
			}
		}
		return false, nil
	})
}

// reconnect repeats a watch, which servers end at will, until it is done, refused, or out of reach for a minute.
func reconnect(ctx context.Context, watch func() (done bool, err error)) error {
	const tries = 60
	for failures := 0; ; {
		done, err := watch()
		if failures++; err == nil {
			failures = 0
		}
		if done || failures == tries || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}
