package sandbox

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	reins "reins.dev/reins/api/v1alpha1"
)

// Delete deletes Jobs with their pods, in the background.
func (s *Sandbox) Delete(task client.ObjectKey, names []string) {
	if marked := s.markDeleting(task.Namespace, names); len(marked) > 0 {
		go s.deleteJobs(s.background, task, marked)
	}
}

// markDeleting takes Jobs out of Pods, and returns those that were not out already.
func (s *Sandbox) markDeleting(namespace string, names []string) (marked []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		if key := (client.ObjectKey{Namespace: namespace, Name: name}); !s.deleting[key] {
			s.deleting[key], marked = true, append(marked, name)
		}
	}
	return marked
}

func (s *Sandbox) isDeleting(namespace, job string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.deleting[client.ObjectKey{Namespace: namespace, Name: job}]
}

func (s *Sandbox) deleteJobs(ctx context.Context, task client.ObjectKey, names []string) {
	withdrawn := s.gate.Withdraw(task.Namespace, names)
	for _, name := range names {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{
			Namespace: task.Namespace, Name: name, Annotations: map[string]string{reins.AnnotationTask: task.Name},
		}}
		if withdrawn[name] {
			s.dropExpectation(job, true)
			continue
		}
		// With no policy, the API server would leave the pod running.
		err := s.client.Delete(ctx, job.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground))
		if err == nil {
			continue
		}
		s.dropExpectation(job, true)
		if !apierrors.IsNotFound(err) && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Could not delete a Job; will try again", "job", name)
			time.AfterFunc(time.Second, func() { s.wake(task) })
		}
	}
}
