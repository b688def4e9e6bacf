package controller

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/engine/supply"
)

// retire lets go of a task that has ended, or that is nil because it seems to be gone.
func (r *taskReconciler) retire(ctx context.Context, key client.ObjectKey, task *reins.AgentTask) (reconcile.Result, error) {
	// No Job has an empty UID, so all are strays, and only the pods that have yet to stop are returned.
	stopping, strays, err := r.sandbox.Pods(ctx, key, "", "")
	if err != nil {
		return reconcile.Result{}, err
	}
	if task != nil {
		r.sandbox.Delete(key, strays[task.UID])
		delete(strays, task.UID)
	}
	if hasSuccessor, err := r.deleteStrays(ctx, key, strays); err != nil || hasSuccessor {
		return reconcile.Result{}, err
	}
	r.forget(key)
	r.load.Leave(key)
	var result reconcile.Result
	if r.ledger.Leave(key, len(stopping) > 0) {
		result.RequeueAfter = supply.StoppingPatience
	}
	approvals, err := r.unjudgedApprovals(ctx, key)
	if err != nil || (len(approvals) == 0 && (task == nil || !task.Done() || !engine.HasNews(task))) {
		return result, err
	}
	return result, r.answerLate(ctx, key, approvals)
}

// answerLate responds to what is done to a task after its end: an Approval, a verdict, news of its alert, or a change of spec.cancel.
func (r *taskReconciler) answerLate(ctx context.Context, key client.ObjectKey, approvals []steps.Approval) error {
	task := &reins.AgentTask{}
	err := r.live.Get(ctx, key, task)
	if apierrors.IsNotFound(err) {
		receipts := make([]steps.Receipt, len(approvals))
		for i, approval := range approvals {
			receipts[i] = steps.Receipt{Approval: approval.Approval, Message: "the task does not exist"}
		}
		return r.recordReceipts(ctx, nil, receipts)
	}
	if err != nil || !task.Done() {
		return err
	}
	decision, err := engine.Next(engine.Input{Facts: draft.Facts{Task: task, Now: time.Now()}, Steps: steps.Facts{Approvals: approvals}})
	if err == nil && decision.Changed {
		// The Memory comes first, since nothing brings the task back here once its status is up to date.
		if err = r.updateMemory(ctx, task, &decision.Status); err == nil {
			task.Status = decision.Status
			err = r.client.Status().Update(ctx, task)
		}
	}
	return errors.Join(err, r.recordReceipts(ctx, task, decision.Receipts))
}
