package controller

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/manager/sandbox"
)

// The cache of tasks can lag behind the API server, and behind the cache of Jobs. This file keeps the reconciler
// from acting on what it alone says.

// current returns a copy of a task that may be decided on, and must not be changed.
func (r *taskReconciler) current(ctx context.Context, key client.ObjectKey) (*reins.AgentTask, *taskState, error) {
	remembered, _ := r.states.Load(key)
	state, _ := remembered.(*taskState)
	var task *reins.AgentTask
	cached := &reins.AgentTask{}
	switch err := r.client.Get(ctx, key, cached, client.UnsafeDisableDeepCopy); {
	case err != nil && (!apierrors.IsNotFound(err) || state == nil && !r.ledger.Has(key)):
		return nil, nil, err
	case err == nil && state == nil:
		task = engine.Current(cached, nil)
	case err == nil && state.known != nil:
		task = engine.Current(cached, state.known)
	}
	if task == nil {
		task = &reins.AgentTask{}
		if err := r.live.Get(ctx, key, task); err != nil {
			return nil, nil, err
		}
	}
	if state == nil || state.uid != task.UID {
		r.forget(key)
		state = &taskState{uid: task.UID, calls: map[int32]*modelCall{}, vouched: map[types.UID]string{}, childFaults: map[string]string{}}
		r.states.Store(key, state)
	}
	state.known = task
	return task, state, nil
}

// deleteStrays deletes the Jobs of tasks that the API server no longer has. It reports whether some belong to a
// task that the cache has yet to see.
func (r *taskReconciler) deleteStrays(ctx context.Context, key client.ObjectKey, strays sandbox.Strays) (hasSuccessor bool, _ error) {
	if len(strays) == 0 {
		return false, nil
	}
	var live reins.AgentTask
	if err := r.live.Get(ctx, key, &live); client.IgnoreNotFound(err) != nil {
		return false, err
	}
	for uid, jobs := range strays {
		if uid != live.UID {
			r.sandbox.Delete(key, jobs)
		}
	}
	return len(strays[live.UID]) > 0, nil
}

// claimLocks takes a task's locks. Before this leader first grants one, it learns of those that the
// last leader granted and the cache does not show.
func (r *taskReconciler) claimLocks(ctx context.Context, task *reins.AgentTask, locks []string) error {
	if len(locks) == 0 {
		return nil
	}
	namespaces := []string{metav1.NamespaceAll}
	if !r.directory.Sharing {
		namespaces = r.ledger.Namespaces()
	}
	for _, namespace := range namespaces {
		if _, done := r.caughtUp.Load(namespace); !done {
			if err := r.catchUp(ctx, namespace); err != nil {
				return err
			}
			r.caughtUp.Store(namespace, true)
		}
	}
	if !r.ledger.Claim(task, locks) {
		return errStale
	}
	return nil
}

func (r *taskReconciler) catchUp(ctx context.Context, namespace string) error {
	for page := ""; ; {
		var heads metav1.PartialObjectMetadataList
		heads.SetGroupVersionKind(reins.GroupVersion.WithKind("AgentTaskList"))
		if err := r.live.List(ctx, &heads, client.InNamespace(namespace), client.Limit(1000), client.Continue(page)); err != nil {
			return err
		}
		if err := r.catchUpOn(ctx, heads.Items); err != nil || heads.Continue == "" {
			return err
		}
		page = heads.Continue
	}
}

func (r *taskReconciler) catchUpOn(ctx context.Context, heads []metav1.PartialObjectMetadata) error {
	for _, head := range heads {
		key, task := client.ObjectKeyFromObject(&head), &reins.AgentTask{}
		if r.client.Get(ctx, key, task, client.UnsafeDisableDeepCopy) != nil || task.ResourceVersion != head.ResourceVersion {
			task = &reins.AgentTask{}
			if err := r.live.Get(ctx, key, task); apierrors.IsNotFound(err) {
				continue
			} else if err != nil {
				return err
			}
		}
		if !task.Done() {
			r.ledger.Arrive(task)
			r.ledger.Wake(key) // It may have ended and left since it was read.
		}
	}
	return nil
}
