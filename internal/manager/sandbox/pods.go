package sandbox

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/supply"
)

// unseenPatience is how long a new Job may be missing from the cache before it counts as gone.
const unseenPatience = time.Minute

// Strays names, by the UID of their task, Jobs that were made for another task of the same name.
type Strays map[types.UID][]client.ObjectKey

// Pods returns a task's Jobs and pods, oldest first. Any pod that has lost its Job counts as stopping.
// Only those in the namespace home are the task's, so that a team cannot have a shared step sent to a pod of its own.
// For a task that is gone, uid and home are empty.
func (s *Sandbox) Pods(ctx context.Context, task client.ObjectKey, uid types.UID, home string) ([]supply.Pod, Strays, error) {
	// A Job enters the cache before it leaves unseen, so reading in this order misses none.
	s.mu.Lock()
	unseen := maps.Clone(s.unseen[task])
	s.mu.Unlock()
	var jobs batchv1.JobList
	var pods corev1.PodList
	selection := []client.ListOption{client.MatchingFields{byTask: task.String()}, client.UnsafeDisableDeepCopy}
	if err := errors.Join(s.client.List(ctx, &jobs, selection...), s.client.List(ctx, &pods, selection...)); err != nil {
		return nil, nil, err
	}

	live, strays := map[string]supply.Pod{}, Strays{}
	add := func(view supply.Pod, namespace, taskUID string) {
		switch owner, job := types.UID(taskUID), (client.ObjectKey{Namespace: namespace, Name: view.Job}); {
		case s.isDeleting(job):
		case owner != uid:
			strays[owner] = append(strays[owner], job)
		case namespace == home:
			live[view.Job] = view
		}
	}
	for _, job := range unseen {
		if job.State == supply.PodStarting && !job.Held && time.Since(job.Created) > unseenPatience {
			job.State = supply.PodEnded
		}
		add(job.Pod, job.namespace, job.taskUID)
	}
	for i := range jobs.Items {
		job := &jobs.Items[i]
		add(viewJob(job, s.warning(ctx, job.Namespace, job.Name)), job.Namespace, job.Labels[reins.LabelTaskUID])
	}

	var views []supply.Pod
	podless := maps.Clone(live)
	for i := range pods.Items {
		pod := &pods.Items[i]
		if home != "" && pod.Namespace != home || pod.DeletionTimestamp != nil && time.Since(pod.DeletionTimestamp.Time) > supply.StoppingPatience {
			continue
		}
		view := viewPod(pod, func() *corev1.Event { return s.warning(ctx, pod.Namespace, pod.Name) })
		delete(podless, view.Job)
		if _, hasJob := live[view.Job]; !hasJob {
			if view.State == supply.PodEnded {
				continue
			}
			view.State, view.Problem = supply.PodStopping, nil
		}
		views = append(views, view)
	}
	views = slices.AppendSeq(views, maps.Values(podless))
	slices.SortFunc(views, func(a, b supply.Pod) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Job, b.Job), cmp.Compare(a.Name, b.Name))
	})
	return views, strays, nil
}
