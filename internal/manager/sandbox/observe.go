package sandbox

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/mask"
)

var (
	// generatedName is left out of messages, so that the same problem reads the same.
	generatedName = regexp.MustCompile(` ?"?` + reins.StepPodPrefix + `[\w-]+(\([\w-]+\))?"?`)
	shortOfRoom   = regexp.MustCompile(`exceeded quota|Insufficient |Too many pods`)
)

func problem(reason, message string) *reins.Cause {
	return &reins.Cause{Reason: reason, Message: mask.Line(generatedName.ReplaceAllString(message, ""), 500)}
}

// refusal classifies the API server's refusal to create something.
func refusal(message string) *reins.Cause {
	if strings.Contains(message, "quota") {
		return problem(reins.ReasonQuota, message)
	}
	return problem(reins.ReasonPodRefused, message)
}

func identify(meta *metav1.ObjectMeta, job string) supply.Pod {
	created, _ := time.Parse(metav1.RFC3339Micro, meta.Annotations[annotationCreated])
	return supply.Pod{Job: job, Template: meta.Labels[reins.LabelTemplate], Created: created}
}

func withProblem(view supply.Pod, cause *reins.Cause) supply.Pod {
	view.Problem, view.Crowded = cause, cause != nil && shortOfRoom.MatchString(cause.Message)
	return view
}

// viewJob describes a Job that has no pod. A refused pod shows in nothing but an event.
func viewJob(job *batchv1.Job, warning *corev1.Event) supply.Pod {
	view := identify(&job.ObjectMeta, job.Name)
	hasEnded := slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Status == corev1.ConditionTrue && c.Type != batchv1.JobSuspended
	})
	switch {
	case hasEnded:
		view.State, view.Problem = supply.PodEnded, problem(reins.ReasonPodFailed, "the pod was deleted")
	case warning != nil:
		return withProblem(view, refusal(warning.Message))
	}
	return view
}

// viewPod goes by the step's own container: the pod's phase says nothing reliable about it.
func viewPod(pod *corev1.Pod, warning func() *corev1.Event) supply.Pod {
	view := identify(&pod.ObjectMeta, pod.Labels[batchv1.JobNameLabel])
	view.Name, view.UID = pod.Name, string(pod.UID)
	state := stepState(pod)
	switch {
	case hasEnded(pod):
		view.State = supply.PodEnded
		if state.Terminated == nil || state.Terminated.ExitCode != 0 {
			view.Problem = problem(reins.ReasonPodFailed, fate(pod).Message)
		}
	case pod.DeletionTimestamp != nil:
		view.State = supply.PodStopping
	case state.Running != nil:
		view.State = supply.PodReady
	default:
		return withProblem(view, startProblem(pod, warning))
	}
	return view
}

func stepState(pod *corev1.Pod) corev1.ContainerState {
	for _, container := range pod.Status.ContainerStatuses {
		if container.Name == Container {
			return container.State
		}
	}
	return corev1.ContainerState{}
}

func hasEnded(pod *corev1.Pod) bool {
	return stepState(pod).Terminated != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// fate says why a pod that has ended gave no result.
func fate(pod *corev1.Pod) reins.Cause {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch end := container.State.Terminated; {
		case end == nil:
		case end.Reason == "OOMKilled":
			return reins.Cause{Reason: reins.ReasonOutOfMemory, Message: "the pod was killed for passing its memory limit"}
		case pod.Status.Reason == "" && (end.ExitCode != 0 || container.Name == Container):
			return *problem(reins.ReasonUnknown, fmt.Sprintf("the container %s ended with exit code %d and no result. %s", container.Name, end.ExitCode, end.Message))
		}
	}
	return *problem(reins.ReasonUnknown, fmt.Sprintf("the pod ended with no result. %s %s", pod.Status.Reason, pod.Status.Message))
}

func startProblem(pod *corev1.Pod, warning func() *corev1.Event) *reins.Cause {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch waiting := cmp.Or(container.State.Waiting, &corev1.ContainerStateWaiting{}); waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
			return problem(reins.ReasonImagePull, fmt.Sprintf("cannot pull the image %s: %s", container.Image, waiting.Message))
		case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
			return problem(reins.ReasonPodFailed, waiting.Message)
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return problem(reins.ReasonUnschedulable, condition.Message)
		}
	}
	if event := warning(); event != nil {
		return problem(reins.ReasonPodFailed, event.Message)
	}
	return nil
}
