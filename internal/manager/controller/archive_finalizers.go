package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// setupFinalizers gives every task the archive's finalizer, or takes it from every task. That is a controller apart
// from the archiver, so that a new task does not wait for its finalizer behind a slow bucket.
func setupFinalizers(mgr ctrl.Manager, wanted bool) error {
	isWrong := func(task client.Object) bool {
		return controllerutil.ContainsFinalizer(task, reins.FinalizerArchive) != wanted && (!wanted || task.GetDeletionTimestamp() == nil)
	}
	return ctrl.NewControllerManagedBy(mgr).Named("archive-finalizer").
		For(&reins.AgentTask{}, builder.WithPredicates(predicate.NewPredicateFuncs(isWrong))).
		WithOptions(controller.Options{MaxConcurrentReconciles: archiveWorkers}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), finalizers{mgr.GetClient(), wanted, isWrong}))
}

type finalizers struct {
	client  client.Client
	wanted  bool
	isWrong func(client.Object) bool
}

func (f finalizers) Reconcile(ctx context.Context, task *reins.AgentTask) (ctrl.Result, error) {
	if !f.isWrong(task) {
		return ctrl.Result{}, nil
	}
	err := f.client.Patch(ctx, named(task), finalizerPatch(task, f.wanted))
	if apierrors.IsInvalid(err) {
		// The cache is behind.
		return ctrl.Result{RequeueAfter: time.Second}, nil
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

// finalizerPatch checks only the finalizers and the UID. With a check of the version, it could keep losing to a busy task's status.
func finalizerPatch(task *reins.AgentTask, wanted bool) client.Patch {
	after := slices.DeleteFunc(append([]string{}, task.Finalizers...), func(name string) bool { return name == reins.FinalizerArchive })
	if wanted {
		after = append(after, reins.FinalizerArchive)
	}
	return client.RawPatch(types.JSONPatchType, fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},
		{"op":"test","path":"/metadata/finalizers","value":%s},{"op":"add","path":"/metadata/finalizers","value":%s}]`,
		task.UID, text.JSON(task.Finalizers), text.JSON(after)))
}

// named takes the answer to a patch, which must not be written into the cache's own copy.
func named(task *reins.AgentTask) *reins.AgentTask {
	return &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: task.Namespace, Name: task.Name}}
}

// ignoreRace drops the error of a write to a task that has changed or gone. That change brings the task back.
func ignoreRace(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
