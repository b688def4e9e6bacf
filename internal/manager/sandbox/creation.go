package sandbox

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/supply"
)

const (
	parallelWrites = 8
	// clearWithin is the longest that a finished Job is kept.
	clearWithin = 30 * time.Second
)

// Fulfil carries out an Order. Finished Jobs are deleted when mayClear says so: clearing a pod away is work for its
// node, which would slow down the pods and steps that are starting there.
func (s *Sandbox) Fulfil(ctx context.Context, task *reins.AgentTask, order supply.Order, mayClear func(client.ObjectKey, time.Time) bool) {
	key := client.ObjectKeyFromObject(task)
	s.create(ctx, task, order.Create)
	jobsUnused.Add(float64(order.Unused))
	s.Delete(key, jobKeys(task, order.Delete))
	if finished := s.markDeleting(jobKeys(task, order.Finished)); len(finished) > 0 {
		go func() {
			_ = wait.PollUntilContextTimeout(s.background, time.Second, clearWithin, false, func(context.Context) (bool, error) {
				return mayClear(key, time.Now()), nil
			})
			s.deleteJobs(s.background, key, finished)
		}()
	}
}

func jobKeys(task *reins.AgentTask, names []string) []client.ObjectKey {
	keys := make([]client.ObjectKey, len(names))
	for i, name := range names {
		keys[i] = client.ObjectKey{Namespace: task.AgentRef().Namespace, Name: name}
	}
	return keys
}

// create creates a Job for each Tool. One that is held back or cannot be created shows among the task's Pods,
// with its problem.
func (s *Sandbox) create(ctx context.Context, task *reins.AgentTask, tools []*registry.Tool) {
	if len(tools) == 0 {
		return
	}
	namespace := task.AgentRef().Namespace
	site := s.site(ctx, namespace)
	var claimErr error
	if task.Spec.Workspace != nil {
		claimErr = client.IgnoreAlreadyExists(s.client.Create(ctx, constructClaim(task, site)))
	}
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, tool := range tools {
		name := reins.StepPodPrefix + rand.String(10)
		job := ConstructJob(name, task, tool, site, time.Now())
		held := supply.PendingJob{Name: name, Template: tool.Template, Charge: supply.ChargeOf(&job.Spec.Template.Spec), Create: func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
			defer cancel()
			// Its age counts from now.
			s.createJob(ctx, ConstructJob(name, task, tool, site, time.Now()))
		}}
		onHold := func(why string) {
			view := identify(&job.ObjectMeta, name)
			view.Held = true
			s.expect(job, withProblem(view, refusal(why)))
			s.wake(taskOf(job))
		}
		if claimErr != nil {
			s.refused(job, claimErr)
		} else if s.gate.Enter(namespace, held, onHold) {
			group.Go(func() error {
				s.createJob(ctx, job)
				return nil
			})
		}
	}
	_ = group.Wait() // No function returns an error.
}

func (s *Sandbox) createJob(ctx context.Context, job *batchv1.Job) {
	s.expect(job, identify(&job.ObjectMeta, job.Name))
	if err := s.client.Create(ctx, job); err != nil {
		s.gate.Forget(client.ObjectKeyFromObject(job))
		s.refused(job, err)
		return
	}
	jobsCreated.Inc()
}

func (s *Sandbox) refused(job *batchv1.Job, err error) {
	view := identify(&job.ObjectMeta, job.Name)
	view.State = supply.PodEnded
	s.expect(job, withProblem(view, refusal(err.Error())))
	s.wake(taskOf(job))
}

// expect remembers a Job that is not in the cache.
func (s *Sandbox) expect(job *batchv1.Job, view supply.Pod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	task := taskOf(job)
	if s.unseen[task] == nil {
		s.unseen[task] = map[string]unseenJob{}
	}
	s.unseen[task][job.Name] = unseenJob{view, job.Namespace, job.Labels[reins.LabelTaskUID]}
}

// dropExpectation drops what was remembered of a Job, now that the cache has caught up.
func (s *Sandbox) dropExpectation(job client.Object, gone bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	task := taskOf(job)
	delete(s.unseen[task], job.GetName())
	if len(s.unseen[task]) == 0 {
		delete(s.unseen, task)
	}
	if gone {
		delete(s.deleting, client.ObjectKeyFromObject(job))
	}
}
