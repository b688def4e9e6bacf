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
func (s *Sandbox) Delete(task client.ObjectKey, jobs []client.ObjectKey) {
	if marked := s.markDeleting(jobs); len(marked) > 0 {
		go s.deleteJobs(s.background, task, marked)
	}
}

// markDeleting takes Jobs out of Pods, and returns those that were not out already.
func (s *Sandbox) markDeleting(jobs []client.ObjectKey) (marked []client.ObjectKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, job := range jobs {
		if !s.deleting[job] {
			s.deleting[job], marked = true, append(marked, job)
		}
	}
	return marked
}

func (s *Sandbox) isDeleting(job client.ObjectKey) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.deleting[job]
}

func (s *Sandbox) deleteJobs(ctx context.Context, task client.ObjectKey, jobs []client.ObjectKey) {
	withdrawn := s.gate.Withdraw(jobs)
	for _, key := range jobs {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name,
			Labels: map[string]string{reins.LabelTeam: task.Namespace}, Annotations: map[string]string{reins.AnnotationTask: task.Name},
		}}
		if withdrawn[key] {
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
			log.FromContext(ctx).Error(err, "Could not delete a Job; will try again", "job", key)
			time.AfterFunc(time.Second, func() { s.wake(task) })
		}
	}
}
