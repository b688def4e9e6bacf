package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/manager/notify"
	"reins.dev/reins/internal/manager/secret"
	"reins.dev/reins/internal/manager/trigger"
	"reins.dev/reins/internal/text"
)

// triggerReconciler reports whether a Trigger can work, runs its schedule, and retries and prunes its tasks.
type triggerReconciler struct {
	trigger.Store
	tools   *registry.Registry
	retrier *trigger.Retrier
}

// +kubebuilder:rbac:groups=reins.dev,resources=triggers,verbs=get;list;watch
// +kubebuilder:rbac:groups=reins.dev,resources=triggers/status,verbs=patch

// SetupTriggers adds the Trigger reconciler to a manager, and the alert receiver unless its address is "0".
func SetupTriggers(ctx context.Context, mgr ctrl.Manager, receiverAddress, receiverTLSDir string, wholeCluster bool) error {
	store := trigger.Store{Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Sharing: wholeCluster}
	if receiverAddress != "0" {
		// A replica that is not the leader starts no controller, and so would fill these caches only on the first alert.
		kinds := []client.Object{&reins.Trigger{}, &reins.AgentTask{}}
		if store.Sharing {
			kinds = append(kinds, &corev1.Namespace{}, &reins.Agent{})
		}
		for _, kind := range kinds {
			if _, err := mgr.GetCache().GetInformer(ctx, kind); err != nil {
				return err
			}
		}
		server, err := trigger.Listen(trigger.NewReceiver(store), receiverAddress, receiverTLSDir)
		if err != nil {
			return err
		}
		if err := mgr.Add(server); err != nil {
			return err
		}
	}
	return ctrl.NewControllerManagedBy(mgr).
		For(&reins.Trigger{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&reins.AgentTask{}, handler.EnqueueRequestsFromMapFunc(triggerOfEndedTask)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Complete(&triggerReconciler{store, registry.New(), trigger.NewRetrier(store)})
}

// routedPrefix marks a request for what a Trigger in reins-shared has in one team's namespace.
const routedPrefix = reins.SharedNamespace + "/"

func triggerOfEndedTask(_ context.Context, task client.Object) []ctrl.Request {
	name := task.GetLabels()[reins.LabelTrigger]
	if name == "" || !task.(*reins.AgentTask).Done() {
		return nil
	}
	if task.GetLabels()[reins.LabelRouted] != "" {
		name = routedPrefix + name
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: task.GetNamespace(), Name: name}}}
}

// reconcileRouted retries and prunes the tasks that a shared Trigger has made in one namespace.
func (r *triggerReconciler) reconcileRouted(ctx context.Context, name, namespace string) (ctrl.Result, error) {
	shared := &reins.Trigger{}
	err := r.Client.Get(ctx, client.ObjectKey{Namespace: reins.SharedNamespace, Name: name}, shared)
	if err != nil || shared.Spec.Alertmanager == nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	agent, err := r.Directory().Serves(ctx, namespace)
	if err != nil {
		return ctrl.Result{}, err
	}
	return r.tend(ctx, trigger.Routed(shared, namespace), agent != "" && shared.Status.Ready().Status == metav1.ConditionTrue, time.Now(), secretRecheck)
}

func (r *triggerReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if name, routed := strings.CutPrefix(request.Name, routedPrefix); routed {
		return r.reconcileRouted(ctx, name, request.Namespace)
	}
	// Live, because a stale nextTime would decide one run twice.
	t := &reins.Trigger{}
	if err := r.Live.Get(ctx, request.NamespacedName, t); err != nil || t.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before, now := t.DeepCopy(), time.Now()
	state, err := r.assess(ctx, t)
	if err != nil {
		return ctrl.Result{}, err
	}

	if t.Spec.Schedule == nil || state.Condition == reins.ConditionStalled {
		t.Status.Schedule.NextTime = nil
	} else if tasks, err := r.Current(ctx, t); err != nil {
		// No status is written: it would mark an edit as seen, and keep the old schedule's nextTime.
		return ctrl.Result{}, err
	} else if err := r.tick(ctx, t, tasks, now); err != nil {
		state = triggerWaits(reins.ReasonCannotRun, err)
	}
	t.Status.Report(state, t.Generation, now)
	if err := patchStatus(ctx, r.Client, before, t); err != nil {
		return ctrl.Result{}, err
	}

	wait := secretRecheck
	if state.Condition == reins.ConditionReconciling {
		wait = missingSecretRecheck
	}
	return r.tend(ctx, t, state.Condition == reins.ConditionReady, now, wait)
}

// tend retries and prunes a Trigger's tasks, and asks to be back for whatever is due next, within wait.
// now must be the time at which the schedule was judged: by a later clock, a run that has come due since would look past.
func (r *triggerReconciler) tend(ctx context.Context, t *reins.Trigger, ready bool, now time.Time, wait time.Duration) (ctrl.Result, error) {
	// Pruning goes on when a retry fails, since it may free the quota that refused the retry.
	nextRetry, retryErr := r.retry(ctx, t, ready, now)
	nextPrune, pruneErr := r.prune(ctx, t, now)
	if err := errors.Join(retryErr, pruneErr); err != nil {
		return ctrl.Result{}, err
	}
	// What was due already has been tried, and is tried again after wait.
	moments := []time.Time{now.Add(wait), nextRetry, nextPrune, ptr.Deref(t.Status.Schedule.NextTime, metav1.Time{}).Time}
	return wakeAt(slices.DeleteFunc(moments, func(moment time.Time) bool { return !moment.After(now) })...), nil
}

// assess returns how the Trigger stands.
func (r *triggerReconciler) assess(ctx context.Context, t *reins.Trigger) (reins.State, error) {
	assigned, err := r.Directory().Assign(ctx, &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace}, Spec: t.Spec.Task})
	if err != nil {
		return reins.State{}, err
	}
	if err := trigger.Check(t); err != nil {
		return invalid(err), nil
	}
	agent := assigned.Agent
	state := reins.State{Condition: reins.ConditionReady, Reason: reins.ReasonValid}
	if source := t.Spec.Alertmanager; source != nil {
		state.Message = fmt.Sprintf("Takes alerts at /alertmanager/%s/%s", t.Namespace, t.Name)
		if _, err := secret.Value(ctx, r.Live, t.Namespace, source.TokenSecretRef); errors.As(err, new(secret.MissingError)) {
			return triggerWaits(reins.ReasonSecretNotFound, err), nil
		} else if err != nil {
			return state, err
		}
	} else {
		state.Message = "Runs at " + t.Spec.Schedule.Cron
	}
	if agent == nil {
		return triggerWaits(reins.ReasonAgentNotFound, errors.New(cmp.Or(assigned.Missing, fmt.Sprintf("the Agent %q does not exist", t.Spec.Task.Agent)))), nil
	}
	if pinned := t.Spec.Task.Plan; len(pinned) > 0 {
		tools, err := resolveTools(ctx, r.Client, r.tools, agent)
		if err != nil {
			return state, err
		}
		// Better said now than by the first alert. It is not Stalled, because a Tool that is still to come may mend it.
		if _, err := plan.Check(pinned, plan.Setting{Tools: tools, HasModel: agent.Spec.Model != nil, Delegates: agent.Spec.Delegates}); err != nil {
			return triggerWaits(reins.ReasonInvalidPlan, fmt.Errorf("task.plan: %w", err)), nil
		}
	}
	if t.Spec.Suspend {
		state.Reason, state.Message = reins.ReasonSuspended, "Suspended: no task starts"
	}
	return state, nil
}

func triggerWaits(reason string, cause error) reins.State {
	return reins.State{Condition: reins.ConditionReconciling, Reason: reason, Message: text.Line(cause.Error(), 1000)}
}

// tick leaves the status as it was if a due run cannot be created, so that it is tried again.
func (r *triggerReconciler) tick(ctx context.Context, t *reins.Trigger, tasks []reins.AgentTask, now time.Time) error {
	status, run, err := trigger.Tick(t, tasks, now)
	if err != nil {
		return err
	}
	if run != nil {
		if err := r.Client.Create(ctx, run); err != nil {
			return fmt.Errorf("creating a task: %w", err)
		}
	}
	t.Status.Schedule = status
	return nil
}

// retry returns when the next retry is due. None starts while the Trigger is not ready, since it would fail as well.
func (r *triggerReconciler) retry(ctx context.Context, t *reins.Trigger, ready bool, now time.Time) (time.Time, error) {
	if t.Spec.Alertmanager == nil {
		return time.Time{}, nil
	}
	if err := r.retrier.Schedule(ctx, t, now); err != nil || !ready {
		return time.Time{}, err
	}
	return r.retrier.Start(ctx, t, now)
}

// prune returns when a cooldown next frees a task.
func (r *triggerReconciler) prune(ctx context.Context, t *reins.Trigger, now time.Time) (time.Time, error) {
	tasks, err := r.Cached(ctx, t)
	if err != nil {
		return time.Time{}, err
	}
	surplus, again := trigger.Surplus(t, tasks, now)
	for _, task := range surplus {
		assigned, err := r.Directory().Assign(ctx, task)
		if err != nil {
			return again, err
		}
		if task.DeletionTimestamp != nil || len(notify.Owed(task, now, assigned.Agents()...)) > 0 {
			continue
		}
		// An incident's names come round again, so a conflict means that this task is already gone.
		err = r.Client.Delete(ctx, task, client.Preconditions{UID: &task.UID})
		if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return again, fmt.Errorf("pruning task %s: %w", task.Name, err)
		}
	}
	return again, nil
}
