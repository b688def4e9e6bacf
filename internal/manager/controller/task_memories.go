package controller

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/memory"
)

// +kubebuilder:rbac:groups=reins.dev,resources=memories,verbs=get;list;create;update;delete

func (r *taskReconciler) readPast(ctx context.Context, task *reins.AgentTask) (*draft.Past, error) {
	var memories reins.MemoryList
	if err := r.live.List(ctx, &memories, client.InNamespace(task.Namespace)); err != nil {
		return nil, err
	}
	past := &draft.Past{}
	for _, remembered := range memories.Items {
		past.Memories = append(past.Memories, remembered.Spec)
	}
	if task.Spec.About != "" {
		about := &reins.AgentTask{}
		if err := r.live.Get(ctx, client.ObjectKey{Namespace: task.Namespace, Name: task.Spec.About}, about); err == nil {
			past.About = about
		} else if !apierrors.IsNotFound(err) && !apierrors.IsBadRequest(err) && len(validation.IsDNS1123Subdomain(task.Spec.About)) == 0 {
			return nil, err
		}
	}
	return past, nil
}

// storeMemory makes room first. A namespace whose quota or policies refuse a Memory does without.
func (r *taskReconciler) storeMemory(ctx context.Context, task *reins.AgentTask, spec *reins.MemorySpec) error {
	var kept metav1.PartialObjectMetadataList
	kept.SetGroupVersionKind(reins.GroupVersion.WithKind("MemoryList"))
	if err := r.live.List(ctx, &kept, client.InNamespace(task.Namespace)); err != nil {
		return err
	}
	slices.SortFunc(kept.Items, func(a, b metav1.PartialObjectMetadata) int {
		return b.CreationTimestamp.Compare(a.CreationTimestamp.Time)
	})
	for _, old := range kept.Items[min(len(kept.Items), memory.MaxPerNamespace-1):] {
		if err := r.client.Delete(ctx, &reins.Memory{ObjectMeta: old.ObjectMeta}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	remembered := &reins.Memory{ObjectMeta: metav1.ObjectMeta{Namespace: task.Namespace, Name: memory.Name(task)}}
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, remembered, func() error {
		remembered.Spec = *spec
		return nil
	})
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		log.FromContext(ctx).Info("The incident is not remembered", "cause", err.Error())
		return nil
	}
	return err
}

// updateMemory adds late news to a task's Memory. One that has been deleted stays forgotten.
func (r *taskReconciler) updateMemory(ctx context.Context, task *reins.AgentTask, status *reins.AgentTaskStatus) error {
	var remembered reins.Memory
	if err := r.live.Get(ctx, client.ObjectKey{Namespace: task.Namespace, Name: memory.Name(task)}, &remembered); err != nil {
		return client.IgnoreNotFound(err)
	}
	memory.Update(&remembered.Spec, status)
	return client.IgnoreNotFound(r.client.Update(ctx, &remembered))
}
