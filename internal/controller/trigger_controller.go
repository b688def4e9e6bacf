package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/notify"
	"reins.dev/reins/internal/plan"
	"reins.dev/reins/internal/registry"
	"reins.dev/reins/internal/secret"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/trigger"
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
func SetupTriggers(ctx context.Context, mgr ctrl.Manager, receiverAddress, receiverTLSDir string) error {
	store := trigger.Store{Client: mgr.GetClient(), Live: mgr.GetAPIReader()}
	if receiverAddress != "0" {
		// A replica that is not the leader starts no controller, and so would fill these caches only on the first alert.
		for _, kind := range []client.Object{&reins.Trigger{}, &reins.AgentTask{}} {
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
		Owns(&reins.AgentTask{}, builder.WithPredicates(predicate.NewPredicateFuncs(func(task client.Object) bool {
			return task.(*reins.AgentTask).Done()
		}))).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Complete(&triggerReconciler{store, registry.New(), trigger.NewRetrier(store)})
}

func (r *triggerReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	// Live, because a stale nextTime would decide one run twice.
	t := &reins.Trigger{}
	if err := r.Live.Get(ctx, request.NamespacedName, t); err != nil || t.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before, now := t.DeepCopy(), time.Now()
	state, agent, err := r.assess(ctx, t)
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

	// Pruning goes on when a retry fails, since it may free the quota that refused the retry.
	nextRetry, retryErr := r.retry(ctx, t, state, now)
	nextPrune, pruneErr := r.prune(ctx, t, agent, now)
	if err := errors.Join(retryErr, pruneErr); err != nil {
		return ctrl.Result{}, err
	}
	wait := secretRecheck
	if state.Condition == reins.ConditionReconciling {
		wait = missingSecretRecheck
	}
	for _, next := range []time.Time{nextRetry, nextPrune, ptr.Deref(t.Status.Schedule.NextTime, metav1.Time{}).Time} {
		if next.After(now) {
			wait = min(wait, time.Until(next))
		}
	}
	return ctrl.Result{RequeueAfter: max(wait, time.Millisecond)}, nil
}

// assess returns how the Trigger stands, and its Agent, which is empty if it is missing.
func (r *triggerReconciler) assess(ctx context.Context, t *reins.Trigger) (reins.State, *reins.Agent, error) {
	agent := &reins.Agent{}
	agentErr := r.Client.Get(ctx, client.ObjectKey{Namespace: t.Namespace, Name: t.Spec.Task.Agent}, agent)
	if client.IgnoreNotFound(agentErr) != nil {
		return reins.State{}, nil, agentErr
	}
	if err := trigger.Check(t); err != nil {
		return invalid(err), agent, nil
	}
	state := reins.State{Condition: reins.ConditionReady, Reason: reins.ReasonValid}
	if source := t.Spec.Alertmanager; source != nil {
		state.Message = fmt.Sprintf("Takes alerts at /alertmanager/%s/%s", t.Namespace, t.Name)
		if _, err := secret.Value(ctx, r.Live, t.Namespace, source.TokenSecretRef); errors.As(err, new(secret.MissingError)) {
			return triggerWaits(reins.ReasonSecretNotFound, err), agent, nil
		} else if err != nil {
			return state, nil, err
		}
	} else {
		state.Message = "Runs at " + t.Spec.Schedule.Cron
	}
	if apierrors.IsNotFound(agentErr) {
		return triggerWaits(reins.ReasonAgentNotFound, fmt.Errorf("the Agent %q does not exist", t.Spec.Task.Agent)), agent, nil
	}
	if pinned := t.Spec.Task.Plan; len(pinned) > 0 {
		tools, err := resolveTools(ctx, r.Client, r.tools, agent)
		if err != nil {
			return state, nil, err
		}
		// Better said now than by the first alert. It is not Stalled, because a Tool that is still to come may mend it.
		if _, err := plan.Check(pinned, plan.Setting{Tools: tools, HasModel: agent.Spec.Model != nil}); err != nil {
			return triggerWaits(reins.ReasonInvalidPlan, fmt.Errorf("task.plan: %w", err)), agent, nil
		}
	}
	if t.Spec.Suspend {
		state.Reason, state.Message = reins.ReasonSuspended, "Suspended: no task starts"
	}
	return state, agent, nil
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
func (r *triggerReconciler) retry(ctx context.Context, t *reins.Trigger, state reins.State, now time.Time) (time.Time, error) {
	if t.Spec.Alertmanager == nil {
		return time.Time{}, nil
	}
	if err := r.retrier.Schedule(ctx, t, now); err != nil || state.Condition != reins.ConditionReady {
		return time.Time{}, err
	}
	return r.retrier.Start(ctx, t, now)
}

// prune returns when a cooldown next frees a task.
func (r *triggerReconciler) prune(ctx context.Context, t *reins.Trigger, agent *reins.Agent, now time.Time) (time.Time, error) {
	tasks, err := r.Cached(ctx, t)
	if err != nil {
		return time.Time{}, err
	}
	surplus, again := trigger.Surplus(t, tasks, now)
	for _, task := range surplus {
		if len(notify.Owed(task, now, agent)) > 0 {
			continue
		}
		// An incident's names come round again, so a conflict means that this task is already gone.
		err := r.Client.Delete(ctx, task, client.Preconditions{UID: &task.UID})
		if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return again, fmt.Errorf("pruning task %s: %w", task.Name, err)
		}
	}
	return again, nil
}
