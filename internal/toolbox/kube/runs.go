package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/kubectl/pkg/util/podutils"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/logs"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	// tooShortToRotate is a run in which a container is very unlikely to have filled a log file and had it rotated.
	tooShortToRotate = 2 * time.Second
	// lateStart is how long after its container a log may begin before a rotation is suspected.
	lateStart = 10 * time.Second
	// linesInAFile is about how many lines fill a log file, which is 10 MiB by default.
	linesInAFile = 50000
)

// samplePods picks pods from a list that has the most urgent first. It takes one of each sort in turn,
// so that many evicted or crashing pods cannot keep out the one that serves.
func samplePods(all []corev1.Pod, most int) []corev1.Pod {
	type sort struct {
		phase            corev1.PodPhase
		ready, restarted bool
		owner            string
	}
	seen := map[sort]int{}
	turn, order := make([]int, len(all)), make([]int, len(all))
	for i := range all {
		pod := &all[i]
		s := sort{phase: pod.Status.Phase, ready: podutils.IsPodReady(pod)}
		s.restarted = slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool { return status.RestartCount > 0 })
		// Two revisions of a workload are two sorts, but the Jobs of a CronJob are not.
		if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "ReplicaSet" && s.phase == corev1.PodRunning {
			s.owner = owner.Name
		}
		turn[i], order[i] = seen[s], i
		seen[s]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return turn[a] - turn[b] })
	var sample []corev1.Pod
	for _, i := range slices.Sorted(slices.Values(order[:min(most, len(order))])) {
		sample = append(sample, all[i])
	}
	return sample
}

func containerNames(pod *corev1.Pod) []string {
	var names []string
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		names = append(names, container.Name)
	}
	return names
}

// loggedContainers names the containers to read. Init containers that succeeded are read only by name or in a search.
func loggedContainers(list []corev1.Pod, query logQuery) ([]string, error) {
	var names []string
	for i := range list {
		for _, name := range containerNames(&list[i]) {
			succeeded := slices.ContainsFunc(list[i].Status.InitContainerStatuses, func(s corev1.ContainerStatus) bool {
				return s.Name == name && s.State.Terminated != nil && s.State.Terminated.ExitCode == 0
			})
			if !slices.Contains(names, name) && (!succeeded || query.container != "" || query.Searches()) {
				names = append(names, name)
			}
		}
	}
	if query.container == "" {
		return names, nil
	}
	if !slices.Contains(names, query.container) {
		return nil, tool.NotFound("container", query.container, names)
	}
	return []string{query.container}, nil
}

// containerRun is one run of a container, as its pod's status tells of it.
type containerRun struct {
	pod       *corev1.Pod
	container string
	// previous is true for the run before the last restart, and restarted if there is such a run.
	previous, restarted bool
	running             bool
	// started is zero if there has been no such run, and ended is zero unless it is over.
	started, ended time.Time
}

func runOf(pod *corev1.Pod, container string, previous bool) (run containerRun, exists bool) {
	run = containerRun{pod: pod, container: container, previous: previous}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name != container {
			continue
		}
		last := status.LastTerminationState.Terminated
		run.restarted = last != nil
		if !previous {
			// While a container waits to restart, the kubelet serves the log of the run that ended.
			last = cmp.Or(status.State.Terminated, last)
		}
		if running := status.State.Running; running != nil && !previous {
			run.running, run.started = true, running.StartedAt.Time
		} else if last != nil {
			run.started, run.ended = last.StartedAt.Time, last.FinishedAt.Time
		}
	}
	return run, slices.Contains(containerNames(pod), container)
}

func (r containerRun) endedRecently() bool { return time.Since(r.ended) < time.Hour }

// hidesEarlierRun reports whether the log of the run before this one has more to tell. A pod's status lags,
// so a container that it shows as crashed may have just begun again, with a log that is empty or newer than the crash.
func (r containerRun) hidesEarlierRun(result logResult) bool {
	if r.running {
		return r.restarted
	}
	return !r.ended.IsZero() && (r.restarted && result.lines == 0 && !result.isFault() || result.began.After(r.ended.Add(time.Second)))
}

// seemsRotated reports whether a log begins late: by a long time, or by enough to fill a file at the log's own pace.
// The kubelet serves only the newest file, and does not say whether there were others.
func (r containerRun) seemsRotated(result logResult) bool {
	if r.started.IsZero() || !r.ended.IsZero() && result.began.After(r.ended.Add(time.Second)) {
		return false
	}
	// The time of the start is rounded down to a second.
	gap := result.began.Sub(r.started) - time.Second
	pace := float64(result.lines) / max(result.last.Sub(result.began).Seconds(), 1)
	return gap > lateStart || gap.Seconds()*pace > linesInAFile
}

// remark says why a log is missing, empty or incomplete. It is empty for a log that was read whole.
func (r containerRun) remark(result logResult, query logs.Query, now time.Time) string {
	switch absent := result.err != nil && r.started.IsZero() && !result.isFault() || result.err == nil && result.lines == 0 && r.pod.Spec.NodeName == ""; {
	case absent && r.previous:
		return "The container has not restarted, so there is no earlier log."
	case absent && r.pod.Status.Phase != corev1.PodFailed:
		return "The container has not started, so it has no log."
	case errors.Is(result.err, context.DeadlineExceeded):
		return fmt.Sprintf("Time ran out after %d lines, so the newest were NOT READ. Set since, or name one pod.", result.lines)
	case apierrors.IsNotFound(result.err):
		return "The pod is gone, and its log with it."
	case result.err != nil && result.lines > 0:
		return fmt.Sprintf("The log COULD NOT BE READ beyond line %d: %s", result.lines, mask.Line(result.err.Error(), 200))
	case result.err != nil:
		return "The log COULD NOT BE READ: " + mask.Line(result.err.Error(), 200)
	}
	if !result.skippedAfter.IsZero() {
		return fmt.Sprintf("Time ran out, so the lines between %s and the last %d were NOT READ. Set since, or name one pod.",
			result.skippedAfter.UTC().Format(time.RFC3339), newestLines)
	}
	lived := cmp.Or(r.ended, now).Sub(r.started)
	switch coversStart := query.Since.Before(r.started); {
	case result.lines == 0 && !coversStart && !query.Since.IsZero():
		return "The kubelet has no lines from that time."
	case result.lines == 0 && (r.started.IsZero() || lived <= tooShortToRotate):
		return "The log is empty: the container has printed nothing."
	case result.lines == 0:
		return fmt.Sprintf("The log is empty after %s of running: the kubelet has just rotated it, or the container prints nothing.", duration.HumanDuration(lived))
	case !query.Until.IsZero() && result.began.After(query.Until):
		return "The kubelet has no lines from that time. Its log begins at " + result.began.UTC().Format(time.RFC3339) + "."
	case coversStart && r.seemsRotated(result):
		return fmt.Sprintf("The log begins %s after the container did. Any earlier lines were rotated away.", duration.HumanDuration(result.began.Sub(r.started)))
	}
	return ""
}
