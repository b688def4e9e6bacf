package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/kubectl/pkg/polymorphichelpers"

	"reins.dev/reins/internal/toolbox/kube/diagnosis"
	"reins.dev/reins/internal/toolbox/tool"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// steadyTime is how long a workload must stay up. With the usual wait of two minutes, it is 20 seconds.
func (c *client) steadyTime() time.Duration { return c.Wait / 6 }

// poll waits until done, through faults that may pass. Running out of time is not one of those.
func (c *client) poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	interval := max(min(time.Second, c.Wait/10), time.Millisecond)
	err := wait.PollUntilContextTimeout(ctx, interval, c.Wait+c.steadyTime(), true, func(ctx context.Context) (bool, error) {
		ok, err := done(ctx)
		if tool.ExitCode(c.classify(err)) == tool.ExitTransient {
			return false, nil
		}
		return ok, err
	})
	if wait.Interrupted(err) {
		return errors.New("it is not ready after " + c.Wait.String())
	}
	return err
}

// workloadCheck follows one workload through a check.
type workloadCheck struct {
	stability
	// workload and pods are as they were at the latest look.
	workload *unstructured.Unstructured
	pods     []corev1.Pod
}

// look reports whether a workload has stayed up. It returns an error as soon as it is clear that it will not.
func (c *client) look(ctx context.Context, check *workloadCheck, workload *unstructured.Unstructured, ready bool) (bool, error) {
	check.workload, check.period = workload, c.steadyTime()
	if field[int64](workload, "status", "observedGeneration") < workload.GetGeneration() {
		return false, nil
	}
	t, err := c.targetOf(ctx, workload)
	if err != nil {
		return false, err
	}
	check.pods = t.pods
	current, err := c.currentPods(ctx, workload, t.pods)
	if err != nil {
		return false, err
	}
	switch result, pod, container := check.observe(time.Now(), ready, current); result {
	case stayedUp:
		return true, nil
	case crashing:
		return false, fmt.Errorf("it does not stay up: pod %s: %s%s", pod.Name, diagnosis.PodState(pod), c.lastWords(ctx, pod, container))
	case stuck:
		return false, fmt.Errorf("it is not ready: pod %s: %s%s", pod.Name, diagnosis.PodState(pod), c.lastWords(ctx, pod, container))
	case stalled:
		return false, c.obstacle(ctx, workload, current)
	}
	return false, nil
}

// obstacle returns what keeps a workload's pods from being made or started, which their own status does not tell.
func (c *client) obstacle(ctx context.Context, workload *unstructured.Unstructured, current []corev1.Pod) error {
	var f forecast
	var err error
	if slices.ContainsFunc(current, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending }) {
		err = c.foreseeNeeds(ctx, &f, podTemplateOf(workload).Spec)
	} else if int64(len(current)) < podsWanted(workload) {
		err = c.foreseeQuotas(ctx, &f, workload, len(current) == 0)
	}
	if len(f.warnings) > 0 {
		return errors.New("it is not ready: " + strings.Join(f.warnings, "; "))
	}
	return err
}

// lastWords gives the error with which a container's log ends, if it has one that the Tool may read.
func (c *client) lastWords(ctx context.Context, pod *corev1.Pod, container string) string {
	highlights, err := c.logHighlights(ctx, pod, container, 200)
	switch {
	case err != nil || len(highlights.Last) == 0:
		return ""
	case len(highlights.Errors) > 0 && !highlights.Errors[0].Warning:
		return "; the last error in its log: " + highlights.Errors[0].Text
	}
	return "; its log ends: " + highlights.Last[len(highlights.Last)-1]
}

// currentPods leaves out the pods that are ending, and those of an earlier revision, which may be what the change mends.
func (c *client) currentPods(ctx context.Context, workload *unstructured.Unstructured, all []corev1.Pod) ([]corev1.Pod, error) {
	label, value := "", ""
	switch kind := workload.GetKind(); {
	case isHeld(workload):
	case kind == "StatefulSet":
		label, value = appsv1.StatefulSetRevisionLabel, field[string](workload, "status", "updateRevision")
	case kind == "DaemonSet":
		label, value = "pod-template-generation", workload.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
	case kind == "Deployment":
		set, err := c.replicaSetOf(ctx, workload, workload.GetAnnotations()[revisionAnnotation])
		if err != nil {
			return nil, err
		}
		label, value = appsv1.DefaultDeploymentUniqueLabelKey, set.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	}
	return slices.DeleteFunc(slices.Clone(all), func(pod corev1.Pod) bool {
		return pod.Labels[label] != value || pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	}), nil
}

// replicaSetOf returns the metadata of one revision of a Deployment. It is empty if there is no such revision.
func (c *client) replicaSetOf(ctx context.Context, deployment *unstructured.Unstructured, revision string) (metav1.ObjectMeta, error) {
	selector := metav1.FormatLabelSelector(field[*metav1.LabelSelector](deployment, "spec", "selector"))
	sets, err := c.metadata.Resource(replicaSets.Resource).Namespace(deployment.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return metav1.ObjectMeta{}, err
	}
	for _, set := range sets.Items {
		if metav1.IsControlledBy(&set, deployment) && set.Annotations[revisionAnnotation] == revision {
			return set.ObjectMeta, nil
		}
	}
	return metav1.ObjectMeta{}, nil
}

// printCheck shows the pods if a check failed or saw a crash, and says for how long it watched them if it passed.
func (c *client) printCheck(check *workloadCheck, passed bool) {
	if !passed || len(check.crashes) > 0 {
		c.section("Pods", podLines(check.pods, 3))
	}
	if passed && !check.upSince.IsZero() && len(check.pods) > 0 {
		c.printf("It has stayed up for %s.", check.period.Round(time.Second))
	}
}

// awaitRollout waits until a workload runs what it is told to and has stayed up, and otherwise shows how it is.
func (c *client) awaitRollout(ctx context.Context, k kind, name string, resized bool) error {
	if !slices.ContainsFunc(rollingKinds, func(rolling kind) bool { return rolling.Resource == k.Resource }) {
		return nil
	}
	viewer, err := polymorphichelpers.StatusViewerFor(k.GroupVersionKind.GroupKind())
	if err != nil {
		return err
	}
	var check workloadCheck
	err = c.poll(ctx, func(ctx context.Context) (bool, error) {
		workload, err := c.resource(k).Get(ctx, name, metav1.GetOptions{})
		switch {
		case err != nil:
			return false, err
		case isHeld(workload) && !resized:
			check.workload = workload
			return true, nil
		case isHeld(workload):
			return c.look(ctx, &check, workload, isReady(workload))
		}
		// A missed progress deadline is an error here, but one from before a rollback stays until that is complete.
		_, done, _ := viewer.Status(workload, 0)
		return c.look(ctx, &check, workload, done)
	})
	if check.workload == nil {
		return err
	}
	line, _ := workloadState(check.workload)
	c.printf("%s", line)
	c.printCheck(&check, err == nil)
	if err != nil {
		return fmt.Errorf("the change was made, but %w", err)
	}
	if isHeld(check.workload) {
		c.printf("It is paused or updates on delete, so no rollout was waited for.")
	}
	return nil
}

// isHeld reports whether a workload leaves its pods as they are when its template changes.
func isHeld(object *unstructured.Unstructured) bool {
	return field[bool](object, "spec", "paused") || field[string](object, "spec", "updateStrategy", "type") == "OnDelete"
}
