package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/steps"
)

// relative reads a parent or a child. It returns nil if there is none. The cache is believed only of a task that is
// the one asked for and has not ended, since it lags, and keeps little of the others.
func (r *taskReconciler) relative(ctx context.Context, ref reins.TaskRef) (*reins.AgentTask, error) {
	task := &reins.AgentTask{}
	err := r.client.Get(ctx, ref.Key(), task, client.UnsafeDisableDeepCopy)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("this manager does not serve namespace %s: %w", ref.Namespace, err)
	}
	if err == nil && !task.Done() && cmp.Or(ref.UID, task.UID) == task.UID {
		return task, nil
	}
	task = &reins.AgentTask{}
	if err := r.live.Get(ctx, ref.Key(), task); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return task, nil
}

func (r *taskReconciler) gatherFamily(ctx context.Context, in *gathered, state *taskState) error {
	in.Steps.Children = map[string]steps.ChildFact{}
	for _, step := range in.Task.Status.Steps {
		if step.Child == nil || step.Done() {
			continue
		}
		child, err := r.relative(ctx, step.Child.TaskRef)
		// A child that cannot be read is not created either, and its step then says why.
		if step.Child.UID != "" && err != nil {
			return err
		}
		in.Steps.Children[step.ID] = steps.ChildFact{Task: child, Fault: state.childFaults[step.ID]}
	}
	if ref := in.Task.Spec.Parent; ref != nil {
		parent, err := r.relative(ctx, ref.TaskRef)
		if err != nil {
			return err
		}
		in.Queued, in.Void = steps.ParentsWord(in.Task, parent)
	}
	return nil
}

func (r *taskReconciler) createChildren(ctx context.Context, state *taskState, children []*reins.AgentTask) (faults error) {
	for _, child := range children {
		_, err := r.relative(ctx, reins.TaskRef{Namespace: child.Namespace, Name: child.Name})
		if err == nil {
			err = client.IgnoreAlreadyExists(r.client.Create(ctx, child))
		}
		if err != nil {
			state.childFaults[child.Spec.Parent.Step], faults = err.Error(), errors.Join(faults, err)
		}
	}
	return faults
}

// wakeFamily wakes the parent and the children of a task that has changed.
func (r *taskReconciler) wakeFamily(ctx context.Context, task *reins.AgentTask) {
	if parent := task.Spec.Parent; parent != nil && r.ledger.Has(parent.Key()) {
		r.ledger.Wake(parent.Key())
	}
	r.wakeOpen(ctx, client.MatchingFields{openByParent: string(task.UID)})
}
