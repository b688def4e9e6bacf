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
	"reins.dev/reins/internal/supply"
)

// unseenPatience is how long a new Job may be missing from the cache before it counts as gone.
const unseenPatience = time.Minute

// Strays names, by the UID of their task, Jobs that were made for another task of the same name.
type Strays map[types.UID][]string

// Pods returns a task's Jobs and pods, oldest first. Any pod that has lost its Job counts as stopping.
func (s *Sandbox) Pods(ctx context.Context, task client.ObjectKey, uid types.UID) ([]supply.Pod, Strays, error) {
	// A Job enters the cache before it leaves unseen, so reading in this order misses none.
	s.mu.Lock()
	unseen := maps.Clone(s.unseen[task])
	s.mu.Unlock()
	var jobs batchv1.JobList
	var pods corev1.PodList
	selection := []client.ListOption{client.InNamespace(task.Namespace), client.MatchingFields{byTask: task.Name}, client.UnsafeDisableDeepCopy}
	if err := errors.Join(s.client.List(ctx, &jobs, selection...), s.client.List(ctx, &pods, selection...)); err != nil {
		return nil, nil, err
	}

	live, strays := map[string]supply.Pod{}, Strays{}
	add := func(view supply.Pod, taskUID string) {
		switch owner := types.UID(taskUID); {
		case s.isDeleting(task.Namespace, view.Job):
		case owner != uid:
			strays[owner] = append(strays[owner], view.Job)
		default:
			live[view.Job] = view
		}
	}
	for _, job := range unseen {
		if job.State == supply.PodStarting && !job.Held && time.Since(job.Created) > unseenPatience {
			job.State = supply.PodEnded
		}
		add(job.Pod, job.taskUID)
	}
	for i := range jobs.Items {
		job := &jobs.Items[i]
		add(viewJob(job, s.warning(ctx, job.Namespace, job.Name)), job.Labels[reins.LabelTaskUID])
	}

	var views []supply.Pod
	podless := maps.Clone(live)
	for i := range pods.Items {
		pod := &pods.Items[i]
		if pod.DeletionTimestamp != nil && time.Since(pod.DeletionTimestamp.Time) > supply.StoppingPatience {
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
