package trigger

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

const rememberedTasks = 16_384

// +kubebuilder:rbac:groups=reins.dev,resources=tools,verbs=list;watch

// Retrier starts another task for an incident whose last one failed before it could investigate. Alertmanager was told
// that the alert had been taken, so it would not send it again for hours.
type Retrier struct {
	store Store
	// final holds the UIDs of tasks found to deserve no retry, so that each is read whole only once.
	final *lru.Cache
}

// NewRetrier returns a Retrier for the tasks in store.
func NewRetrier(store Store) *Retrier { return &Retrier{store: store, final: lru.New(rememberedTasks)} }

// Schedule notes a retry time on each task that has newly ended and deserves one.
func (r *Retrier) Schedule(ctx context.Context, trigger *reins.Trigger, now time.Time) error {
	cached, err := r.store.Cached(ctx, trigger)
	if err != nil {
		return err
	}
	for _, tasks := range byIncident(cached) {
		// An older task must not be tried again when someone deletes its successor.
		for _, older := range tasks[:len(tasks)-1] {
			if awaitsRetry(older, now) {
				n := notesOf(older)
				n.firing = nil
				err = errors.Join(err, ignoreLostRace(r.store.apply(ctx, edit{task: older, notes: n})))
			}
		}
		latest := tasks.latest()
		if _, final := r.final.Get(latest.UID); !final && latest.Done() && notesOf(latest).retry.IsZero() {
			err = errors.Join(err, ignoreLostRace(r.schedule(ctx, latest)))
		}
	}
	return err
}

func (r *Retrier) schedule(ctx context.Context, cached *reins.AgentTask) error {
	task, err := r.store.whole(ctx, cached)
	if task == nil {
		return err
	}
	var tools reins.ToolList
	if err := r.store.Client.List(ctx, &tools, client.InNamespace(task.AgentRef().Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing Tools: %w", err)
	}
	readOnly := map[string]bool{}
	for i := range tools.Items {
		readOnly[tools.Items[i].Name] = tools.Items[i].Spec.Risk == reins.RiskLow
	}
	if !deservesRetry(task, readOnly) {
		r.final.Add(task.UID, nil)
		return nil
	}
	n := notesOf(task)
	n.retry = retryTime(task)
	return r.store.apply(ctx, edit{task: task, notes: n})
}

// Start creates the tasks that are due, and returns when the next one is, if any.
func (r *Retrier) Start(ctx context.Context, trigger *reins.Trigger, now time.Time) (next time.Time, err error) {
	past, err := r.store.history(ctx, trigger, r.store.Cached)
	if err != nil {
		return next, err
	}
	due, next := dueRetries(trigger, past, now)
	if len(due) == 0 {
		return next, nil
	}
	// The cache may not show yet that an alert was resolved, or that a task was started.
	if past, err = r.store.history(ctx, trigger, r.store.Current); err != nil {
		return next, err
	}
	due, next = dueRetries(trigger, past, now)
	for _, cached := range due {
		failed, failure := r.store.whole(ctx, cached)
		if failed != nil && len(failed.Spec.Alerts) > 0 {
			failure = r.store.Client.Create(ctx, retryTask(trigger, failed, now))
		}
		if failure = ignoreLostRace(failure); failure != nil {
			err = errors.Join(err, fmt.Errorf("trying task %s again: %w", cached.Name, failure))
		}
	}
	return next, err
}

// retryTask has the failed task's alerts and the Trigger's present spec, which may be what was mended.
func retryTask(trigger *reins.Trigger, failed *reins.AgentTask, now time.Time) *reins.AgentTask {
	name := failed.Name[:strings.LastIndex(failed.Name, "-")+1] + strconv.Itoa(serial(failed)+1)
	n := inheritance(failed, now)
	n.received = notesOf(failed).received
	return newIncidentTask(trigger, name, failed.Labels[reins.LabelIncident], failed.Spec.Priority, failed.Spec.Alerts, n)
}

// ignoreLostRace drops the error of a write that another got to first. That other write brings the Trigger back.
func ignoreLostRace(err error) error {
	if lostRace(err) {
		return nil
	}
	return err
}
