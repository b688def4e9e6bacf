package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/team"
)

// teamReconciler gives an enrolled namespace its identities, and takes them away when it leaves. Its rights are in the
// chart's ClusterRole reins-teams.
type teamReconciler struct {
	client    client.Client
	directory team.Directory
}

// teamCacheOptions keep only the enrolled namespaces, and what was made for them.
func teamCacheOptions() map[client.Object]cache.ByObject {
	having := func(label string) labels.Selector {
		exists, _ := labels.NewRequirement(label, selection.Exists, nil)
		return labels.NewSelector().Add(*exists)
	}
	return map[client.Object]cache.ByObject{
		&corev1.Namespace{}:      {Label: having(reins.LabelAgent)},
		&corev1.ServiceAccount{}: {Label: having(reins.LabelTeam), Field: fields.OneTermEqualSelector("metadata.namespace", reins.SharedNamespace)},
		&rbacv1.RoleBinding{}:    {Label: having(reins.LabelTeam)},
	}
}

var inSharedNamespace = predicate.NewPredicateFuncs(func(object client.Object) bool { return object.GetNamespace() == reins.SharedNamespace })

func setupTeams(mgr manager.Manager, directory team.Directory) error {
	r := &teamReconciler{mgr.GetClient(), directory}
	itsTeam := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: object.GetLabels()[reins.LabelTeam]}}}
	})
	everyTeam := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) (requests []reconcile.Request) {
		var enrolled corev1.NamespaceList
		_ = r.client.List(ctx, &enrolled, client.UnsafeDisableDeepCopy)
		for i := range enrolled.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&enrolled.Items[i])})
		}
		return requests
	})
	sharedSpec := builder.WithPredicates(inSharedNamespace, predicate.GenerationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).Named("team").For(&corev1.Namespace{}).
		Watches(&corev1.ServiceAccount{}, itsTeam).Watches(&rbacv1.RoleBinding{}, itsTeam).
		Watches(&reins.Agent{}, everyTeam, sharedSpec).Watches(&reins.Tool{}, everyTeam, sharedSpec).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Complete(r)
}

func (r *teamReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if request.Name == "" {
		return reconcile.Result{}, nil
	}
	wanted, err := r.wanted(ctx, request.Name)
	var accounts corev1.ServiceAccountList
	var bindings rbacv1.RoleBindingList
	ofTeam := client.MatchingLabels{reins.LabelTeam: request.Name}
	if err := errors.Join(err, r.client.List(ctx, &accounts, ofTeam, client.UnsafeDisableDeepCopy),
		r.client.List(ctx, &bindings, ofTeam, client.InNamespace(request.Name), client.UnsafeDisableDeepCopy)); err != nil {
		return reconcile.Result{}, err
	}

	var faults []error
	// keepOrDelete crosses an object off the wanted ones, or else deletes it.
	keepOrDelete := func(existing client.Object, isSame func(client.Object) bool) {
		if at := slices.IndexFunc(wanted, isSame); at >= 0 {
			wanted = slices.Delete(wanted, at, at+1)
			return
		}
		err := r.client.Delete(ctx, existing.DeepCopyObject().(client.Object), client.Preconditions{UID: new(existing.GetUID())})
		faults = append(faults, client.IgnoreNotFound(err))
	}
	for i := range bindings.Items {
		// Anyone who may write RoleBindings can put the label on one of their own.
		if existing := &bindings.Items[i]; existing.Name == existing.RoleRef.Name && strings.HasSuffix(existing.Name, team.Role("")) {
			keepOrDelete(existing, func(object client.Object) bool {
				binding, ok := object.(*rbacv1.RoleBinding)
				return ok && binding.RoleRef == existing.RoleRef && slices.Equal(binding.Subjects, existing.Subjects)
			})
		}
	}
	for i := range accounts.Items {
		existing := &accounts.Items[i]
		keepOrDelete(existing, func(object client.Object) bool {
			_, ok := object.(*corev1.ServiceAccount)
			return ok && object.GetName() == existing.Name && slices.Equal(object.GetOwnerReferences(), existing.OwnerReferences)
		})
	}
	for _, object := range wanted {
		// A binding is refused for an account whose role the manager may not bind. That account then has no rights.
		if err := client.IgnoreAlreadyExists(r.client.Create(ctx, object)); err != nil {
			faults = append(faults, fmt.Errorf("creating %s/%s: %w", object.GetNamespace(), object.GetName(), err))
		}
	}
	return reconcile.Result{}, errors.Join(faults...)
}

// wanted has each binding before its account, so that no pod starts without its rights.
func (r *teamReconciler) wanted(ctx context.Context, name string) (objects []client.Object, err error) {
	label, err := r.directory.Enrolment(ctx, name)
	if label == "" {
		return nil, err
	}
	var namespace corev1.Namespace
	var tools reins.ToolList
	agents, err := r.directory.Reach(ctx, label)
	if err := errors.Join(err, r.client.Get(ctx, client.ObjectKey{Name: name}, &namespace),
		r.client.List(ctx, &tools, client.InNamespace(reins.SharedNamespace), client.UnsafeDisableDeepCopy)); err != nil {
		return nil, err
	}
	for _, account := range team.Accounts(agents, tools.Items) {
		own, binding := team.Identity(account, &namespace)
		objects = append(objects, binding, own)
	}
	return objects, nil
}
