package controller

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/text"
)

// +kubebuilder:rbac:groups=reins.dev,resources=tools,verbs=list;watch
// +kubebuilder:rbac:groups=reins.dev,resources=tools/status,verbs=patch

type toolReconciler struct {
	client client.Client
	tools  *registry.Registry
}

func setupTools(mgr manager.Manager, tools *registry.Registry) error {
	return builder.ControllerManagedBy(mgr).For(&reins.Tool{}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), &toolReconciler{mgr.GetClient(), tools}))
}

// Reconcile reports whether a Tool is valid.
func (r *toolReconciler) Reconcile(ctx context.Context, tool *reins.Tool) (reconcile.Result, error) {
	state := reins.State{Condition: reins.ConditionReady, Reason: reins.ReasonValid, Message: "The Tool can be used"}
	if _, err := r.tools.Compile(tool); err != nil {
		state = invalid(err)
	}
	before := tool.DeepCopy()
	tool.Status.Report(state, tool.Generation, time.Now())
	return reconcile.Result{}, patchStatus(ctx, r.client, before, tool)
}

func invalid(err error) reins.State {
	return reins.State{Condition: reins.ConditionStalled, Reason: reins.ReasonInvalid, Message: text.Line(err.Error(), 1000)}
}

// patchStatus writes what has changed, and leaves the fields that other controllers own.
func patchStatus(ctx context.Context, c client.Client, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	return client.IgnoreNotFound(c.Status().Patch(ctx, after, client.MergeFrom(before)))
}

func resolveTools(ctx context.Context, cached client.Reader, tools *registry.Registry, agent *reins.Agent) (registry.Set, error) {
	var all reins.ToolList
	err := cached.List(ctx, &all, client.InNamespace(agent.Namespace), client.UnsafeDisableDeepCopy)
	return tools.Resolve(&agent.Spec, all.Items), err
}

// allTools is for a probe, which runs nothing, and so also covers the Tools that its Agent does not allow.
func allTools(ctx context.Context, cached client.Reader, tools *registry.Registry, namespace string) (registry.Set, error) {
	var all reins.ToolList
	var everything reins.AgentSpec
	err := cached.List(ctx, &all, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	for i := range all.Items {
		everything.Tools = append(everything.Tools, all.Items[i].Name)
	}
	return tools.Resolve(&everything, all.Items), err
}
