package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slack-go/slack"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

const (
	// annotationThread holds a task's record, so that a bridge that restarts says nothing twice.
	annotationThread = "reins.dev/slack"
	// A task that ended longer ago than newsAge gets no thread. A new bridge catches up on those that changed within catchUpAge.
	newsAge, catchUpAge = time.Hour, 24 * time.Hour
)

// record is what has been said of a task.
type record struct {
	Channel string `json:"channel"`
	Thread  string `json:"thread,omitempty"`
	// Task is the name of the task, so that a copy of its manifest does not take over its messages.
	Task string          `json:"task"`
	Sent map[string]sent `json:"sent,omitempty"`
}

type sent struct {
	Timestamp string `json:"ts"`
	State     string `json:"state"`
}

// recordOf returns a task's record. Whoever can write the task can write that too, so the channel never comes from it.
func (b *bridge) recordOf(task *reins.AgentTask) record {
	var r record
	channel := b.channelOf[task.Namespace]
	if json.Unmarshal([]byte(task.Annotations[annotationThread]), &r) != nil || r.Channel != channel || r.Task != task.Name {
		r = record{Channel: channel, Task: task.Name}
	}
	if r.Sent == nil {
		r.Sent = map[string]sent{}
	}
	return r
}

// trim keeps only what says whether a task has news, and which thread it is in.
func trim(object any) (any, error) {
	if task, ok := object.(*reins.AgentTask); ok {
		task.ManagedFields, task.Annotations = nil, map[string]string{annotationThread: task.Annotations[annotationThread]}
		task.Spec = reins.AgentTaskSpec{About: task.Spec.About, Parent: task.Spec.Parent}
		status := &task.Status
		task.Status = reins.AgentTaskStatus{Phase: status.Phase, UpdateTime: status.UpdateTime, CompletionTime: status.CompletionTime, Outcome: status.Outcome}
	}
	return object, nil
}

func (b *bridge) setupThreads(mgr manager.Manager) error {
	news := predicate.NewTypedPredicateFuncs(func(object client.Object) bool { return b.isNews(object.(*reins.AgentTask)) })
	catchUp := predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool {
		task := e.Object.(*reins.AgentTask)
		return !task.Done() || time.Since(cmp.Or(task.Status.UpdateTime, task.Status.CompletionTime).Time) < catchUpAge
	}}
	return builder.ControllerManagedBy(mgr).Named("slack").For(&reins.AgentTask{}, builder.WithPredicates(news, catchUp)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).Complete(reconcile.Func(b.reconcile))
}

// isNews is true of an incident, of a task that needs a person, and of any task that already has a thread.
func (b *bridge) isNews(task *reins.AgentTask) bool {
	if b.recordOf(task).Thread != "" {
		return true
	}
	isRecent := !task.Done() || time.Since(task.Status.CompletionTime.Time) < newsAge
	return task.Status.Phase == reins.PhaseWaitingHuman || task.Labels[reins.LabelIncident] != "" && isRecent
}

func (b *bridge) reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	// The cache may not show the last message yet.
	task, err := b.desk.LiveTask(ctx, request.NamespacedName)
	if err != nil || !b.isNews(task) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	r := b.recordOf(task)
	if r.Thread == "" {
		r.Thread = b.threadToJoin(ctx, task)
	}
	var failures error
	for _, p := range posts(task, r.Sent) {
		if r.Sent[p.key].State == p.state {
			continue
		}
		// One message that Slack refuses must not hold up a request behind it.
		if failures = errors.Join(failures, b.send(ctx, task, &r, p)); r.Thread == "" {
			break
		}
	}
	return reconcile.Result{}, failures
}

// threadToJoin is the thread of the task's parent, or of an earlier task of its incident whose alert had not cleared.
func (b *bridge) threadToJoin(ctx context.Context, task *reins.AgentTask) string {
	incident, parent := task.Labels[reins.LabelIncident], task.Spec.Parent
	related := b.tasksIn(ctx, b.channelOf[task.Namespace], func(other *reins.AgentTask, thread string) bool {
		if parent != nil {
			return thread != "" && other.UID == parent.UID
		}
		outcome := other.Status.Outcome
		return thread != "" && incident != "" && other.Namespace == task.Namespace && other.Labels[reins.LabelIncident] == incident &&
			(outcome == nil || outcome.State == reins.AlertFiring) && task.CreationTimestamp.Sub(other.CreationTimestamp.Time) < catchUpAge
	})
	if len(related) == 0 {
		return ""
	}
	return b.recordOf(related[0]).Thread
}

// tasksIn returns the wanted tasks of a channel from the cache, newest first.
func (b *bridge) tasksIn(ctx context.Context, channel string, wanted func(task *reins.AgentTask, thread string) bool) (tasks []*reins.AgentTask) {
	var all reins.AgentTaskList
	// A cache that has started cannot fail to list.
	_ = b.cached.List(ctx, &all, client.UnsafeDisableDeepCopy)
	for i := range all.Items {
		if task := &all.Items[i]; b.channelOf[task.Namespace] == channel && wanted(task, b.recordOf(task).Thread) {
			tasks = append(tasks, task)
		}
	}
	slices.SortFunc(tasks, func(a, b *reins.AgentTask) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	return tasks
}

// send posts a message, or updates the one that is there, and records that.
func (b *bridge) send(ctx context.Context, task *reins.AgentTask, r *record, p post) error {
	m, err := p.compose(ctx, b.desk)
	if err != nil {
		return err
	}
	// A message that is out must be recorded even if the bridge is stopping, or its successor would send it again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	timestamp, options := r.Sent[p.key].Timestamp, m.options()
	if timestamp != "" {
		_, _, _, err = b.api.UpdateMessageContext(ctx, r.Channel, timestamp, options...)
	} else {
		if r.Thread != "" {
			options = append(options, slack.MsgOptionTS(r.Thread))
			if p.urgent {
				options = append(options, slack.MsgOptionBroadcast())
			}
		}
		_, timestamp, err = b.api.PostMessageContext(ctx, r.Channel, options...)
	}
	if err != nil && err.Error() != "message_not_found" {
		return fmt.Errorf("sending %s to channel %s: %w", p.key, r.Channel, err)
	}
	r.Thread, r.Sent[p.key] = cmp.Or(r.Thread, timestamp), sent{timestamp, p.state}
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":%s}}`, task.UID, text.JSON(map[string]string{annotationThread: text.JSON(r)}))
	return retry.OnError(retry.DefaultBackoff, func(error) bool { return true }, func() error {
		return client.IgnoreNotFound(b.desk.Patch(ctx, task.DeepCopy(), client.RawPatch(types.MergePatchType, patch)))
	})
}
