package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/manager/ledger"
	"reins.dev/reins/internal/manager/notify"
	"reins.dev/reins/internal/manager/secret"
	"reins.dev/reins/internal/manager/team"
	"reins.dev/reins/internal/text"
)

// +kubebuilder:rbac:groups=reins.dev,resources=agents,verbs=list;watch
// +kubebuilder:rbac:groups=reins.dev,resources=agents/status,verbs=patch

// Secrets are not watched, so they are looked at again: soon if one is missing, and seldom if not.
const (
	missingSecretRecheck = 5 * time.Second
	secretRecheck        = 5 * time.Minute
)

type agentReconciler struct {
	client    client.Client
	live      client.Reader
	tools     *registry.Registry
	ledger    *ledger.Ledger
	directory team.Directory
}

func setupAgents(mgr manager.Manager, directory team.Directory, tools *registry.Registry, book *ledger.Ledger, agents *waker) error {
	r := &agentReconciler{mgr.GetClient(), mgr.GetAPIReader(), tools, book, directory}
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).For(&reins.Agent{}).WatchesRawSource(agents.source()).
		Watches(&reins.Tool{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, tool client.Object) []reconcile.Request {
			var requests []reconcile.Request
			for _, agent := range agentsThatAllow(ctx, r.client, tool) {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&agent)})
			}
			return requests
		}), specChanged).
		Complete(reconcile.AsReconciler(r.client, r))
}

// Reconcile reports what is wrong with an Agent, and stores what its tasks have spent today.
func (r *agentReconciler) Reconcile(ctx context.Context, agent *reins.Agent) (reconcile.Result, error) {
	tools, err := resolveTools(ctx, r.client, r.tools, agent)
	if err != nil {
		return reconcile.Result{}, err
	}
	result, missingSecret := reconcile.Result{RequeueAfter: secretRecheck}, ""
	for _, model := range []*reins.Model{agent.Spec.FallbackModel, agent.Spec.Model} {
		if model == nil {
			continue
		}
		_, err := secret.Endpoint(ctx, r.live, agent.Namespace, model)
		if _, missing := errors.AsType[secret.MissingError](err); missing {
			result.RequeueAfter, missingSecret = missingSecretRecheck, err.Error()
		} else if err != nil {
			return reconcile.Result{}, err
		}
	}
	before, now := agent.DeepCopy(), time.Now()
	r.ledger.Report(agent, now)
	state := agentState(&agent.Spec, tools, missingSecret)
	if agent.Spec.ExtendsShared && state.Condition == reins.ConditionReady {
		shared, err := r.directory.Serves(ctx, agent.Namespace)
		if err != nil {
			return reconcile.Result{}, err
		}
		if shared == "" {
			result.RequeueAfter, state = missingSecretRecheck, reins.State{Condition: reins.ConditionReconciling, Reason: reins.ReasonNotEnrolled,
				Message: "There is no shared Agent to extend: the namespace needs the label " + reins.LabelAgent + ", with the name of one"}
		}
	}
	agent.Status.Report(state, agent.Generation, now)
	return result, patchStatus(ctx, r.client, before, agent)
}

func agentState(agent *reins.AgentSpec, tools registry.Set, missingSecret string) reins.State {
	if err := checkAgent(agent); err != nil {
		return invalid(err)
	}
	state := reins.State{Condition: reins.ConditionReconciling}
	switch missing := slices.Sorted(maps.Keys(tools.Missing)); {
	case missingSecret != "":
		state.Reason, state.Message = reins.ReasonSecretNotFound, missingSecret
	case len(missing) > 0:
		state.Reason, state.Message = reins.ReasonToolNotFound, fmt.Sprintf("Tool %q %s", missing[0], tools.Missing[missing[0]])
	case agent.Suspend:
		state = reins.State{Condition: reins.ConditionReady, Reason: reins.ReasonSuspended, Message: "The Agent is suspended"}
	default:
		state = reins.State{Condition: reins.ConditionReady, Reason: reins.ReasonValid, Message: "The Agent can be used"}
	}
	state.Message = text.Line(state.Message, 1000)
	return state
}

func checkAgent(agent *reins.AgentSpec) error {
	for i := range agent.Notifications {
		if err := notify.Check(&agent.Notifications[i]); err != nil {
			return err
		}
	}
	return registry.CheckRules(agent.Rules)
}
