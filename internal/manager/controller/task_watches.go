package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/manager/ledger"
	"reins.dev/reins/internal/manager/sandbox"
	"reins.dev/reins/internal/manager/team"
	"reins.dev/reins/internal/manager/trust"
)

const (
	taskWorkers = 16
	// These index the tasks that have not ended: by the namespace that their Agent is or may be in, and by their parent's UID.
	openByHome, openByParent = "openByHome", "openByParent"
	// unjudgedByTask indexes the Approvals that have no receipt.
	unjudgedByTask = "unjudgedByTask"
)

func setupTasks(ctx context.Context, mgr manager.Manager, options Options, directory team.Directory, tools *registry.Registry, book *ledger.Ledger, tasks, agents *waker) error {
	box, err := sandbox.New(ctx, mgr, options.Streams, options.Artifacts, sandbox.Site{ToolboxImage: options.ToolboxImage, Defaults: options.StepDefaults}, book.Wake)
	if err = errors.Join(err, addTaskIndexes(ctx, mgr.GetFieldIndexer())); err != nil {
		return err
	}
	r := &taskReconciler{
		background: ctx, client: mgr.GetClient(), live: mgr.GetAPIReader(), artifacts: options.Artifacts, heavy: semaphore.NewWeighted(maxHeavyWorkers),
		directory: directory, keepSetups: options.KeepSetups,
		tools: tools, ledger: book, load: supply.NewLoad(book.Wake), sandbox: box, models: options.Models, agents: agents,
		guard:     trust.NewGuard(mgr.GetClient(), mgr.GetAPIReader()),
		observers: append([]Observer{eventObserver{mgr.GetEventRecorder("reins")}}, options.Observers...),
	}
	// Sources start in any order, so each handler makes sure that wakes reach the queue.
	on := func(changed func(ctx context.Context, object client.Object, deleted bool)) handler.Funcs {
		notice := func(ctx context.Context, q queue, object client.Object, deleted bool) {
			if tasks.attach(q) == nil {
				changed(ctx, object, deleted)
			}
		}
		return handler.Funcs{
			CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { notice(ctx, q, e.Object, false) },
			UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { notice(ctx, q, e.ObjectNew, false) },
			DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { notice(ctx, q, e.Object, true) },
		}
	}
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	watches := builder.ControllerManagedBy(mgr).Named("agenttask")
	if directory.Sharing {
		watches = watches.Watches(&corev1.Namespace{}, on(func(ctx context.Context, namespace client.Object, _ bool) {
			r.wakeOpen(ctx, client.MatchingFields{openByHome: namespace.GetName()})
		}))
	}
	return watches.
		WatchesRawSource(tasks.source()).
		Watches(&reins.AgentTask{}, on(r.noticeTask)).
		Watches(&reins.Agent{}, on(r.noticeSetup), specChanged).
		Watches(&reins.Tool{}, on(r.noticeSetup), specChanged).
		Watches(&reins.Approval{}, on(r.noticeApproval)).
		Watches(&batchv1.Job{}, on(box.Notice)).
		Watches(&corev1.Pod{}, on(box.Notice)).
		Watches(&corev1.Event{}, on(box.Notice)).
		Watches(&corev1.ResourceQuota{}, on(box.Notice)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: taskWorkers,
			ReconciliationTimeout:   time.Minute,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, 10*time.Second),
		}).
		Complete(r)
}

func addTaskIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	return errors.Join(
		indexer.IndexField(ctx, &reins.AgentTask{}, openByHome, func(object client.Object) []string {
			switch task := object.(*reins.AgentTask); {
			case task.Done():
				return nil
			case task.Status.Agent == nil || task.UsesSharedAgent():
				return []string{task.Namespace, reins.SharedNamespace}
			}
			return []string{object.GetNamespace()}
		}),
		indexer.IndexField(ctx, &reins.AgentTask{}, openByParent, func(object client.Object) []string {
			if task := object.(*reins.AgentTask); !task.Done() && task.Spec.Parent != nil {
				return []string{string(task.Spec.Parent.UID)}
			}
			return nil
		}),
		indexer.IndexField(ctx, &reins.Approval{}, unjudgedByTask, func(object client.Object) []string {
			if approval, ok := object.(*reins.Approval); ok && len(approval.Status.Conditions) == 0 {
				return []string{approval.Spec.Task}
			}
			return nil
		}))
}

func (r *taskReconciler) noticeTask(ctx context.Context, object client.Object, deleted bool) {
	key := client.ObjectKeyFromObject(object)
	task, _ := object.(*reins.AgentTask)
	if !deleted && !task.Done() {
		r.load.Arrive(key)
		r.ledger.Arrive(task)
	}
	// History is not worked through at start-up. A Job or an Approval that is left wakes its own task.
	if _, known := r.states.Load(key); known || deleted || !task.Done() || engine.HasNews(task) || r.ledger.Has(key) {
		r.ledger.Wake(key)
	}
	r.wakeFamily(ctx, task)
}

// noticeSetup wakes the tasks that an Agent or a Tool may bear on.
func (r *taskReconciler) noticeSetup(ctx context.Context, object client.Object, _ bool) {
	r.wakeOpen(ctx, client.MatchingFields{openByHome: object.GetNamespace()})
}

func (r *taskReconciler) wakeOpen(ctx context.Context, index client.MatchingFields) {
	var tasks reins.AgentTaskList
	// A synced cache cannot fail to list.
	_ = r.client.List(ctx, &tasks, index, client.UnsafeDisableDeepCopy)
	for i := range tasks.Items {
		r.ledger.Wake(client.ObjectKeyFromObject(&tasks.Items[i]))
	}
}

func agentsThatAllow(ctx context.Context, cached client.Reader, tool client.Object) []reins.Agent {
	var agents reins.AgentList
	_ = cached.List(ctx, &agents, client.InNamespace(tool.GetNamespace()), client.UnsafeDisableDeepCopy)
	return slices.DeleteFunc(agents.Items, func(agent reins.Agent) bool { return !slices.Contains(agent.Spec.Tools, tool.GetName()) })
}

func (r *taskReconciler) noticeApproval(_ context.Context, object client.Object, deleted bool) {
	if approval, _ := object.(*reins.Approval); !deleted && len(approval.Status.Conditions) == 0 {
		r.ledger.Wake(client.ObjectKey{Namespace: approval.Namespace, Name: approval.Spec.Task})
	}
}
