package sandbox

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/registry"
)

const (
	parallelWrites = 8
	// unseenPatience is how long a new Job may be missing from the cache before it counts as gone.
	unseenPatience = time.Minute
)

// Pods returns a task's Jobs and pods, oldest first. Jobs of an earlier task of the same name are deleted.
func (s *Sandbox) Pods(ctx context.Context, task client.ObjectKey, uid types.UID) ([]engine.Pod, error) {
	// A Job enters the cache before it leaves unseen, so reading in this order misses none.
	s.mu.Lock()
	unseen := maps.Clone(s.unseen[task])
	s.mu.Unlock()
	var jobs batchv1.JobList
	var pods corev1.PodList
	selection := []client.ListOption{client.InNamespace(task.Namespace), client.MatchingFields{byTask: task.Name}, client.UnsafeDisableDeepCopy}
	if err := errors.Join(s.client.List(ctx, &jobs, selection...), s.client.List(ctx, &pods, selection...)); err != nil {
		return nil, err
	}

	live, stale := map[string]engine.Pod{}, []string{}
	add := func(view engine.Pod, taskUID string) {
		if taskUID != string(uid) {
			stale = append(stale, view.Job)
		} else if !s.isDeleting(task.Namespace, view.Job) {
			live[view.Job] = view
		}
	}
	for _, job := range unseen {
		if job.State == engine.PodStarting && time.Since(job.Created) > unseenPatience {
			job.State = engine.PodEnded
		}
		add(job.Pod, job.taskUID)
	}
	for i := range jobs.Items {
		job := &jobs.Items[i]
		add(viewJob(job, s.warning(ctx, job.Namespace, job.Name)), job.Labels[reins.LabelTaskUID])
	}
	s.Delete(ctx, task, stale, 0)

	var views []engine.Pod
	podless := maps.Clone(live)
	for i := range pods.Items {
		pod := &pods.Items[i]
		if pod.DeletionTimestamp != nil && time.Since(pod.DeletionTimestamp.Time) > engine.StoppingPatience {
			continue
		}
		view := viewPod(pod, func() *corev1.Event { return s.warning(ctx, pod.Namespace, pod.Name) })
		delete(podless, view.Job)
		if _, hasJob := live[view.Job]; !hasJob {
			if view.State == engine.PodEnded {
				continue
			}
			view.State, view.Problem = engine.PodStopping, nil
		}
		views = append(views, view)
	}
	views = slices.AppendSeq(views, maps.Values(podless))
	slices.SortFunc(views, func(a, b engine.Pod) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Job, b.Job), cmp.Compare(a.Name, b.Name))
	})
	return views, nil
}

// Create creates a Job for each Tool. One that cannot be created shows among the task's Pods, with its problem.
func (s *Sandbox) Create(ctx context.Context, task *reins.AgentTask, tools []*registry.Tool) {
	if len(tools) == 0 {
		return
	}
	var claimErr error
	if task.Spec.Workspace != nil {
		claimErr = client.IgnoreAlreadyExists(s.client.Create(ctx, constructClaim(task)))
	}
	key := client.ObjectKeyFromObject(task)
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, tool := range tools {
		job := ConstructJob(reins.StepPodPrefix+rand.String(10), task, tool, s.toolboxImage, time.Now())
		view := identify(&job.ObjectMeta, job.Name)
		s.expect(key, unseenJob{view, string(task.UID)})
		group.Go(func() error {
			err := claimErr
			if err == nil {
				err = s.client.Create(ctx, job)
			}
			if err == nil {
				jobsCreated.Inc()
				return nil
			}
			view.State = engine.PodEnded
			s.expect(key, unseenJob{withProblem(view, refusal(err.Error())), string(task.UID)})
			s.wake(key)
			return nil
		})
	}
	_ = group.Wait() // No function returns an error.
}

func (s *Sandbox) expect(task client.ObjectKey, job unseenJob) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unseen[task] == nil {
		s.unseen[task] = map[string]unseenJob{}
	}
	s.unseen[task][job.Job] = job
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
