package sandbox

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/registry"
)

const parallelWrites = 8

// Create creates a Job for each Tool. One that is held back or cannot be created shows among the task's Pods,
// with its problem.
func (s *Sandbox) Create(ctx context.Context, task *reins.AgentTask, tools []*registry.Tool) {
	if len(tools) == 0 {
		return
	}
	var claimErr error
	if task.Spec.Workspace != nil {
		claimErr = client.IgnoreAlreadyExists(s.client.Create(ctx, constructClaim(task)))
	}
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, tool := range tools {
		name := reins.StepPodPrefix + rand.String(10)
		job := ConstructJob(name, task, tool, s.toolboxImage, time.Now())
		held := heldJob{name: name, template: tool.Template, charge: chargeOf(&job.Spec.Template.Spec), create: func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
			defer cancel()
			// Its age counts from now.
			s.createJob(ctx, ConstructJob(name, task, tool, s.toolboxImage, time.Now()))
		}}
		onHold := func(why string) {
			view := identify(&job.ObjectMeta, name)
			view.Held = true
			s.expect(job, withProblem(view, refusal(why)))
			s.wake(taskOf(job))
		}
		if claimErr != nil {
			s.refused(job, claimErr)
		} else if s.gate.enter(task.Namespace, held, onHold) {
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
		s.gate.forget(client.ObjectKeyFromObject(job))
		s.refused(job, err)
		return
	}
	jobsCreated.Inc()
}

func (s *Sandbox) refused(job *batchv1.Job, err error) {
	view := identify(&job.ObjectMeta, job.Name)
	view.State = engine.PodEnded
	s.expect(job, withProblem(view, refusal(err.Error())))
	s.wake(taskOf(job))
}

// expect remembers a Job that is not in the cache.
func (s *Sandbox) expect(job *batchv1.Job, view engine.Pod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	task := taskOf(job)
	if s.unseen[task] == nil {
		s.unseen[task] = map[string]unseenJob{}
	}
	s.unseen[task][job.Name] = unseenJob{view, job.Labels[reins.LabelTaskUID]}
}

// settle drops what was remembered of a Job, now that the cache has caught up.
func (s *Sandbox) settle(job client.Object, gone bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	task := taskOf(job)
	if delete(s.unseen[task], job.GetName()); len(s.unseen[task]) == 0 {
		delete(s.unseen, task)
	}
	if gone {
		delete(s.deleting, client.ObjectKeyFromObject(job))
	}
}
