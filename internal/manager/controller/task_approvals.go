package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/text"
)

// +kubebuilder:rbac:groups=reins.dev,resources=approvals,verbs=list;watch;patch
// +kubebuilder:rbac:groups=reins.dev,resources=approvals/status,verbs=patch

const vouchPatience = time.Minute

// unjudgedApprovals returns a task's Approvals that have no receipt, oldest first.
func (r *taskReconciler) unjudgedApprovals(ctx context.Context, task client.ObjectKey) ([]steps.Approval, error) {
	var list reins.ApprovalList
	if err := r.client.List(ctx, &list, client.InNamespace(task.Namespace), client.MatchingFields{unjudgedByTask: task.Name}); err != nil {
		return nil, err
	}
	approvals := make([]steps.Approval, len(list.Items))
	for i := range list.Items {
		approvals[i].Approval = &list.Items[i]
	}
	slices.SortFunc(approvals, func(a, b steps.Approval) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return approvals, nil
}

// vouchedApprovals asks the guard about each Approval once, so that a refusal is final.
func (r *taskReconciler) vouchedApprovals(ctx context.Context, task client.ObjectKey, state *taskState) ([]steps.Approval, error) {
	approvals, err := r.unjudgedApprovals(ctx, task)
	if err != nil {
		return nil, err
	}
	for i, approval := range approvals {
		refusal, asked := state.vouched[approval.UID]
		if !asked {
			// The task stands still meanwhile, since the Approval may be a denial. That must not last.
			if refusal, err = r.guard.Vouch(ctx, approval.Approval); err != nil && time.Since(approval.CreationTimestamp.Time) < vouchPatience {
				return nil, err
			} else if err != nil {
				refusal = text.Line("the admission policies could not be checked: "+err.Error(), 500)
			}
			state.vouched[approval.UID] = refusal
		}
		approvals[i].Refusal = refusal
	}
	return approvals, nil
}

// recordReceipts tells each Approval's author what came of it, and has the Approval go when its task does.
func (r *taskReconciler) recordReceipts(ctx context.Context, task *reins.AgentTask, receipts []steps.Receipt) error {
	var errs []error
	for _, receipt := range receipts {
		approval := receipt.Approval
		state := reins.State{Condition: reins.ConditionStalled, Reason: reins.ReasonIgnored, Message: receipt.Message}
		if receipt.Honoured {
			state.Condition, state.Reason = reins.ConditionReady, reins.ReasonHonoured
		}
		// The lock keeps a receipt from landing on another Approval of the same name, or on top of an earlier one.
		unjudged := client.MergeFromWithOptions(approval.DeepCopy(), client.MergeFromWithOptimisticLock{})
		approval.Status.Report(state, approval.Generation, time.Now())
		err := r.client.Status().Patch(ctx, approval, unjudged)
		if err == nil && task != nil && len(approval.OwnerReferences) == 0 {
			unowned := client.MergeFrom(approval.DeepCopy())
			approval.OwnerReferences = task.ChildMeta("").OwnerReferences
			err = r.client.Patch(ctx, approval, unowned)
		}
		if !apierrors.IsConflict(err) {
			errs = append(errs, client.IgnoreNotFound(err))
		}
	}
	return errors.Join(errs...)
}
