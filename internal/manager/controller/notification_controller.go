package controller

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/notify"
	"reins.dev/reins/internal/manager/team"
	"reins.dev/reins/internal/text"
)

// notificationWorkers is high because a worker waits for a slow endpoint, and others' messages must not.
const notificationWorkers = 64

// notifier has workers of its own, so that no endpoint can hold up a task. It owns status.notifications
// on tasks, and status.subscriptions on Agents.
type notifier struct {
	client client.Client
	live   client.Reader
}

// +kubebuilder:rbac:groups=reins.dev,resources=agents,verbs=get;list;watch
// +kubebuilder:rbac:groups=reins.dev,resources=agents/status;agenttasks/status,verbs=patch

// SetupNotifications adds the reconcilers that send notifications to a manager.
func SetupNotifications(mgr ctrl.Manager) error {
	n := &notifier{client: mgr.GetClient(), live: mgr.GetAPIReader()}
	err := ctrl.NewControllerManagedBy(mgr).Named("subscription").For(&reins.Agent{}).
		Complete(reconcile.AsReconciler[*reins.Agent](n.client, subscriber{n.client}))
	if err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).Named("notification").
		For(&reins.AgentTask{}, builder.WithPredicates(predicate.NewPredicateFuncs(func(task client.Object) bool {
			return notify.HasNews(task.(*reins.AgentTask))
		}))).
		WithOptions(controller.Options{MaxConcurrentReconciles: notificationWorkers}).
		Complete(n)
}

// subscriber records since when each of an Agent's notifications applies.
type subscriber struct{ client client.Client }

func (s subscriber) Reconcile(ctx context.Context, agent *reins.Agent) (ctrl.Result, error) {
	subscriptions := notify.Subscriptions(agent, time.Now())
	if equality.Semantic.DeepEqual(agent.Status.Subscriptions, subscriptions) {
		return ctrl.Result{}, nil
	}
	patch := client.MergeFromWithOptions(agent.DeepCopy(), client.MergeFromWithOptimisticLock{})
	agent.Status.Subscriptions = subscriptions
	err := s.client.Status().Patch(ctx, agent, patch)
	if apierrors.IsConflict(err) {
		// The change that caused it brings the Agent back here.
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

func (n *notifier) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cached := &reins.AgentTask{}
	if err := n.client.Get(ctx, request.NamespacedName, cached, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	assigned, err := team.Directory{Reader: n.client, Sharing: cached.UsesSharedAgent()}.Assign(ctx, cached)
	if err != nil {
		return ctrl.Result{}, err
	}
	agents := assigned.Agents()
	if due, wait := dueMessages(agents, cached); len(due) == 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}

	// The cache lacks a finished task's result, and may not show the last delivery yet.
	task := &reins.AgentTask{}
	if err := n.live.Get(ctx, request.NamespacedName, task); err != nil || task.UID != cached.UID {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	due, wait := dueMessages(agents, task)
	if len(due) == 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	// A message that is out must be recorded even if the manager is stopping, or its successor would send it again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	defer cancel()
	results := make([]reins.Delivery, len(due))
	var sending sync.WaitGroup
	for i, pending := range due {
		sending.Go(func() {
			results[i] = notify.Send(ctx, n.live, task, pending)
			if !results[i].Delivered {
				ctrl.LoggerFrom(ctx).Info("Notification failed", "notification", results[i].Name, "attempt", results[i].Attempts, "cause", results[i].Error)
			}
		})
	}
	sending.Wait()
	// The write brings the task back here, for whatever is left.
	return ctrl.Result{}, n.record(ctx, task, notify.Record(task, results, agents...))
}

// dueMessages returns the messages to send now, and how long it is until the next of the others.
func dueMessages(agents []*reins.Agent, task *reins.AgentTask) (due []notify.Pending, wait time.Duration) {
	now := time.Now()
	owed := notify.Owed(task, now, agents...)
	slices.SortStableFunc(owed, func(a, b notify.Pending) int { return a.Due.Compare(b.Due) })
	if i := slices.IndexFunc(owed, func(pending notify.Pending) bool { return pending.Due.After(now) }); i >= 0 {
		return owed[:i], owed[i].Due.Sub(now)
	}
	return owed, 0
}

// record needs no version check, as nobody else writes this field. The UID keeps it off a task of the same name.
func (n *notifier) record(ctx context.Context, task *reins.AgentTask, records []reins.Delivery) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"status":{"notifications":%s}}`, task.UID, text.JSON(records))
	return retry.OnError(retry.DefaultBackoff, func(error) bool { return true }, func() error {
		return client.IgnoreNotFound(n.client.Status().Patch(ctx, task, client.RawPatch(types.MergePatchType, patch)))
	})
}
