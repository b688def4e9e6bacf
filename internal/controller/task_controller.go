package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/artifact"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/ledger"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/sandbox"
	"reins.dev/reins/internal/trust"
)

// +kubebuilder:rbac:groups=reins.dev,resources=agenttasks,verbs=get;list;watch
// +kubebuilder:rbac:groups=reins.dev,resources=agenttasks/status,verbs=update

const parallelWrites = 8

// spendingDelay batches the writes of an Agent's daily count, where no budget depends on it.
const spendingDelay = 5 * time.Second

type taskReconciler struct {
	// background outlasts a reconcile, for model calls and log streams.
	background context.Context //nolint:containedctx // The manager's lifetime.
	client     client.Client
	live       client.Reader
	artifacts  *artifact.Store
	tools      *registry.Registry
	ledger     *ledger.Ledger
	sandbox    *sandbox.Sandbox
	guard      *trust.Guard
	models     model.Caller
	agents     *waker
	observers  []Observer
	// states holds a *taskState for each task that has not ended.
	states sync.Map
}

// Reconcile reads, decides, stores the status once, and only then acts.
func (r *taskReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	task, state, err := r.load(ctx, request.NamespacedName)
	if apierrors.IsNotFound(err) {
		return r.retire(ctx, request.NamespacedName, nil)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	if task.Done() || task.DeletionTimestamp != nil {
		return r.retire(ctx, request.NamespacedName, task)
	}
	gathered, err := r.gather(ctx, task, state)
	if err != nil {
		return reconcile.Result{}, err
	}
	decision, err := engine.Next(gathered.Input)
	if err = errors.Join(err, gathered.err); err != nil {
		return reconcile.Result{}, err
	}
	stored, err := r.store(ctx, gathered, &decision)
	if errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		state.stale = true
		return reconcile.Result{RequeueAfter: time.Millisecond}, nil
	}
	if err != nil {
		state.stale = true // The write may have been made.
		state.noteRefusal(err)
		return reconcile.Result{}, err
	}
	state.latest, state.refusal = stored, nil
	if err := r.act(ctx, gathered, state, stored, &decision); err != nil {
		return reconcile.Result{}, err
	}
	return wakeAt(decision.WakeAt), nil
}

func wakeAt(moment time.Time) reconcile.Result {
	if moment.IsZero() {
		return reconcile.Result{}
	}
	return reconcile.Result{RequeueAfter: max(time.Until(moment), time.Millisecond)}
}

var errStale = errors.New("the decision was made on old facts")

// store makes a Decision the truth, and returns the task as it then is.
func (r *taskReconciler) store(ctx context.Context, in *gathered, decision *engine.Decision) (*reins.AgentTask, error) {
	task := in.Task
	held := engine.HeldLocks(&task.Status, in.Pods)
	if !r.ledger.Claim(task, slices.DeleteFunc(slices.Clone(decision.Locks), func(key string) bool { return slices.Contains(held, key) })) {
		return nil, errStale
	}
	if !decision.Changed {
		if len(decision.Runs) == 0 {
			return task, nil
		}
		// No write will vouch for this copy, and nothing is sent to a pod on the word of a cache.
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
	if err := group.Wait(); err != nil {
		return nil, err
	}
	stored := &reins.AgentTask{ObjectMeta: *task.ObjectMeta.DeepCopy(), Spec: *task.Spec.DeepCopy(), Status: decision.Status}
	return stored, r.client.Status().Update(ctx, stored)
}

func (r *taskReconciler) act(ctx context.Context, in *gathered, state *taskState, stored *reins.AgentTask, decision *engine.Decision) error {
	key := client.ObjectKeyFromObject(stored)
	r.sandbox.Follow(r.background, key, &stored.Status, decision.Runs)
	r.makeCalls(state, stored, decision.Calls, in.endpoints)
	if spent := stored.Status.Usage.Total() - in.Task.Status.Usage.Total(); spent > 0 && in.agent != nil {
		r.ledger.Spend(in.agent, spent, in.Now)
		options := priorityqueue.AddOpts{}
		if in.agent.Spec.MaxTokensPerDay == 0 {
			options.After = spendingDelay
		}
		r.agents.add(client.ObjectKeyFromObject(in.agent), options)
	}
	r.ledger.Update(stored, in.Pods, decision, in.Now)
	r.sandbox.Create(ctx, stored, decision.CreateJobs)
	r.sandbox.Delete(r.background, key, decision.DeleteJobs, decision.Unused)
	r.sandbox.DeleteInLull(r.background, key, decision.FinishedJobs, r.ledger.MayClear)
	if stored != in.Task {
		for _, observer := range r.observers {
			observer.Observe(in.Task, stored)
		}
	}
	return r.recordVerdicts(ctx, stored, decision.Verdicts)
}

// retire lets go of a task that has ended, or that is nil because it is gone.
func (r *taskReconciler) retire(ctx context.Context, key client.ObjectKey, task *reins.AgentTask) (reconcile.Result, error) {
	r.forget(key)
	// No Job has an empty UID, so all are deleted as strays, and only the pods that have yet to stop are returned.
	stopping, err := r.sandbox.Pods(r.background, key, "")
	if err != nil {
		return reconcile.Result{}, err
	}
	var result reconcile.Result
	if r.ledger.Leave(key, len(stopping) > 0) {
		result.RequeueAfter = engine.StoppingPatience
	}
	approvals, err := r.unjudgedApprovals(ctx, key)
	if err != nil || (len(approvals) == 0 && (task == nil || task.Status.ObservedGeneration == task.Generation)) {
		return result, err
	}
	return result, r.answerLate(ctx, key, approvals)
}

// answerLate responds to what is done to a task after its end: an Approval, or a change of spec.cancel.
func (r *taskReconciler) answerLate(ctx context.Context, key client.ObjectKey, approvals []engine.Approval) error {
	task := &reins.AgentTask{}
	err := r.live.Get(ctx, key, task)
	if apierrors.IsNotFound(err) {
		return r.recordVerdicts(ctx, nil, engine.Dismiss(approvals, "the task does not exist"))
	}
	if err != nil || !task.Done() {
		return err
	}
	decision, err := engine.Next(engine.Input{Task: task, Approvals: approvals, Now: time.Now()})
	if err == nil && decision.Changed {
		task.Status = decision.Status
		err = r.client.Status().Update(ctx, task)
	}
	return errors.Join(err, r.recordVerdicts(ctx, task, decision.Verdicts))
}
