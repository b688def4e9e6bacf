package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/manager/ledger"
	"reins.dev/reins/internal/manager/sandbox"
	"reins.dev/reins/internal/manager/team"
	"reins.dev/reins/internal/manager/trust"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/record/artifact"
)

// +kubebuilder:rbac:groups=reins.dev,resources=agenttasks,verbs=get;list;watch
// +kubebuilder:rbac:groups=reins.dev,resources=agenttasks/status,verbs=update

const parallelWrites = 8

// spendingDelay batches the writes of an Agent's daily count, where no budget depends on it.
const spendingDelay = 5 * time.Second

// maxHeavyWorkers bounds the reconciles that may be reading Artifacts, each of which can take tens of MiB.
const maxHeavyWorkers = 3

type taskReconciler struct {
	// background outlasts a reconcile, for model calls.
	background context.Context //nolint:containedctx // The manager's lifetime.
	client     client.Client
	live       client.Reader
	directory  team.Directory
	keepSetups bool
	artifacts  *artifact.Store
	tools      *registry.Registry
	ledger     *ledger.Ledger
	load       *supply.Load
	sandbox    *sandbox.Sandbox
	guard      *trust.Guard
	models     model.Caller
	agents     *waker
	observers  []Observer
	heavy      *semaphore.Weighted
	// states holds a *taskState for each task that has not ended.
	states sync.Map
	// caughtUp holds the namespaces whose locks this leader has checked with the API server. Empty stands for all.
	caughtUp sync.Map
}

// Reconcile reads, decides, stores the status once, and only then acts.
func (r *taskReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	task, state, err := r.current(ctx, request.NamespacedName)
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	if task == nil || task.Done() || task.DeletionTimestamp != nil {
		return r.retire(ctx, request.NamespacedName, task)
	}
	if artifact.HasAny(&task.Status) {
		if err := r.heavy.Acquire(ctx, 1); err != nil {
			return reconcile.Result{}, err
		}
		defer r.heavy.Release(1)
	}
	in, err := r.gather(ctx, task, state)
	if err != nil {
		return reconcile.Result{}, err
	}
	decision, err := r.decide(ctx, in, state)
	if err != nil {
		return reconcile.Result{}, err
	}
	stored, err := r.store(ctx, in, &decision)
	if err != nil {
		state.known = nil // Someone else has written, or this write may have been made.
		if errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return reconcile.Result{RequeueAfter: time.Millisecond}, nil
		}
		state.noteRefusal(err)
		return reconcile.Result{}, err
	}
	state.known, state.refusal = stored, nil
	order := r.act(ctx, in, state, stored, &decision)
	if err := errors.Join(r.createChildren(ctx, state, decision.Children), r.recordReceipts(ctx, stored, decision.Receipts)); err != nil {
		return reconcile.Result{}, err
	}
	return wakeAt(decision.WakeAt, order.WakeAt), nil
}

// wakeAt requeues for the first of the moments that are set.
func wakeAt(moments ...time.Time) reconcile.Result {
	moments = slices.DeleteFunc(moments, time.Time.IsZero)
	if len(moments) == 0 {
		return reconcile.Result{}
	}
	return reconcile.Result{RequeueAfter: max(time.Until(slices.MinFunc(moments, time.Time.Compare)), time.Millisecond)}
}

var errStale = errors.New("the decision was made on old facts")

// store makes a Decision the truth, and returns the task as it then is.
func (r *taskReconciler) store(ctx context.Context, in *gathered, decision *engine.Decision) (*reins.AgentTask, error) {
	task := in.Task
	if err := r.claimLocks(ctx, task, decision.Locks); err != nil {
		return nil, err
	}
	if !decision.Changed {
		if len(decision.Runs)+len(decision.Children) == 0 {
			return task, nil
		}
		// No write will show that the task has not been cancelled, and nothing is sent to a pod on the word of a cache.
		var live reins.AgentTask
		if err := r.live.Get(ctx, client.ObjectKeyFromObject(task), &live); err != nil || live.ResourceVersion != task.ResourceVersion {
			return nil, cmp.Or(err, errStale)
		}
		return task, nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for _, content := range decision.Artifacts {
		group.Go(func() error { return r.artifacts.Put(groupCtx, task, content) })
	}
	if decision.Session != nil {
		group.Go(func() error { return r.storeSession(groupCtx, in, decision.Session) })
	}
	if decision.Memory != nil {
		group.Go(func() error { return r.storeMemory(groupCtx, task, decision.Memory) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	stored := &reins.AgentTask{ObjectMeta: *task.ObjectMeta.DeepCopy(), Spec: *task.Spec.DeepCopy(), Status: decision.Status}
	return stored, r.client.Status().Update(ctx, stored)
}

func (r *taskReconciler) act(ctx context.Context, in *gathered, state *taskState, stored *reins.AgentTask, decision *engine.Decision) supply.Order {
	key := client.ObjectKeyFromObject(stored)
	r.sandbox.Follow(stored, decision.Runs)
	if decision.Spent > 0 && in.agent != nil {
		r.ledger.Spend(in.agent, stored.Team(), decision.Spent, in.Now)
		options := priorityqueue.AddOpts{}
		if in.agent.Spec.MaxTokensPerDay+in.agent.Spec.PerTeam.MaxTokensPerDay == 0 {
			options.After = spendingDelay
		}
		r.agents.add(client.ObjectKeyFromObject(in.agent), options)
	}
	r.ledger.Update(stored, decision, in.Now)
	r.makeCalls(state, stored, decision.Calls, in.endpoints)
	order := r.load.Order(key, in.Steps.Pods, decision.Demand, in.Now)
	r.sandbox.Fulfil(ctx, stored, order, r.load.MayClear)
	if stored != in.Task {
		for _, observer := range r.observers {
			observer.Observe(in.Task, stored)
		}
	}
	return order
}
