package kube

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

// named is the arguments of a tool that takes a workload, a Service or a pod, as NAME or KIND/NAME.
type named struct {
	scope
	Name string `json:"name"`
}

// target is an object with the pods behind it, the least healthy first.
type target struct {
	*unstructured.Unstructured
	pods []corev1.Pod
}

func (c *client) findTarget(ctx context.Context, name string) (*target, error) {
	object, err := c.lookUp(ctx, name, targetKinds)
	if err != nil {
		return nil, err
	}
	return c.targetOf(ctx, object)
}

func (c *client) targetOf(ctx context.Context, object *unstructured.Unstructured) (*target, error) {
	t, family := &target{Unstructured: object}, map[types.UID]bool{object.GetUID(): true}
	options := metav1.ListOptions{LabelSelector: notSteps}
	switch object.GetKind() {
	case "Pod":
		options = metav1.ListOptions{FieldSelector: "metadata.name=" + object.GetName()}
	case "Service":
		selector := field[map[string]string](object, "spec", "selector")
		if len(selector) == 0 {
			return t, nil
		}
		options.LabelSelector = labels.FormatLabels(selector)
	case "CronJob":
	default:
		options.LabelSelector = metav1.FormatLabelSelector(field[*metav1.LabelSelector](object, "spec", "selector"))
	}
	if between, ok := map[string]kind{"Deployment": replicaSets, "CronJob": jobs}[object.GetKind()]; ok {
		if err := each(ctx, c.metadata.Resource(between.Resource).Namespace(object.GetNamespace()).List, options, func(child *metav1.PartialObjectMetadata) {
			family[child.UID] = metav1.IsControlledBy(child, object)
		}); err != nil {
			return nil, err
		}
	}
	// Selectors of workloads may overlap, so ownership decides.
	byLabel := object.GetKind() == "Pod" || object.GetKind() == "Service"
	var list []*corev1.Pod
	if err := each(ctx, c.CoreV1().Pods(object.GetNamespace()).List, options, func(pod *corev1.Pod) {
		if owner := metav1.GetControllerOf(pod); byLabel || owner != nil && family[owner.UID] {
			pod.ManagedFields = nil
			list = append(list, pod)
		}
	}); err != nil {
		return nil, err
	}
	// A CronJob is as its latest run is, whatever came before.
	diagnosis.SortPods(list)
	if object.GetKind() == "CronJob" {
		slices.SortStableFunc(list, func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	}
	for _, pod := range list {
		t.pods = append(t.pods, *pod)
	}
	return t, nil
}

// podTemplateOf returns what an object's pods are made from. It is empty for an object that makes none.
func podTemplateOf(object *unstructured.Unstructured) corev1.PodTemplateSpec {
	switch object.GetKind() {
	case "CronJob":
		return field[corev1.PodTemplateSpec](object, "spec", "jobTemplate", "spec", "template")
	case "Pod":
		return field[corev1.PodTemplateSpec](object)
	}
	return field[corev1.PodTemplateSpec](object, "spec", "template")
}
