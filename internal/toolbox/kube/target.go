package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"reins.dev/reins/internal/toolbox/tool"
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
	// family holds the UIDs of the object, its pods, and what is between them.
	family map[types.UID]bool
}

// lookUp finds the first object of the given kinds that has the name.
func (c *client) lookUp(ctx context.Context, name string, kinds []kind) (*unstructured.Unstructured, error) {
	name = strings.TrimSpace(name)
	if prefix, rest, qualified := strings.Cut(name, "/"); qualified {
		bare, _, _ := strings.Cut(prefix, ".")
		if k, ok := among(kinds, bare); ok {
			return c.get(ctx, k, rest)
		}
		return nil, fmt.Errorf("%q is not one of the kinds %v; give NAME or KIND/NAME, and the namespace as its own argument", prefix, kinds)
	}
	if name == "" {
		return nil, errors.New("name is empty")
	}
	for _, k := range kinds {
		if object, err := c.resource(k).Get(ctx, name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return object, err
		}
	}
	names, err := c.names(ctx, kinds...)
	if err != nil {
		return nil, err
	}
	what := "workload"
	if _, ok := among(kinds, "service"); ok {
		what = "workload, service or pod"
	}
	return nil, fmt.Errorf("in namespace %s: %w", c.namespace, tool.NotFound(what, name, names))
}

func (c *client) findTarget(ctx context.Context, name string) (*target, error) {
	object, err := c.lookUp(ctx, name, targetKinds)
	if err != nil {
		return nil, err
	}
	return c.targetOf(ctx, object)
}

func (c *client) targetOf(ctx context.Context, object *unstructured.Unstructured) (*target, error) {
	t := &target{Unstructured: object, family: map[types.UID]bool{object.GetUID(): true}}
	options := metav1.ListOptions{LabelSelector: notSteps, Limit: maxListed}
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
		children, err := c.metadata.Resource(between.Resource).Namespace(c.namespace).List(ctx, options)
		if err != nil {
			return nil, err
		}
		for _, child := range children.Items {
			t.family[child.UID] = metav1.IsControlledBy(&child, object)
		}
	}
	list, err := c.CoreV1().Pods(c.namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	// Selectors of workloads may overlap, so ownership decides.
	byLabel := object.GetKind() == "Pod" || object.GetKind() == "Service"
	for _, pod := range list.Items {
		if owner := metav1.GetControllerOf(&pod); byLabel || owner != nil && t.family[owner.UID] {
			t.pods, t.family[pod.UID] = append(t.pods, pod), true
		}
	}
	slices.SortFunc(t.pods, func(a, b corev1.Pod) int {
		return cmp.Or(urgency(&b)-urgency(&a), b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return t, nil
}

// template is what the target's pods are made from. A Service has that of its first pod.
func (t *target) template() corev1.PodTemplateSpec {
	switch kind := t.GetKind(); {
	case kind == "CronJob":
		return field[corev1.PodTemplateSpec](t.Unstructured, "spec", "jobTemplate", "spec", "template")
	case (kind == "Pod" || kind == "Service") && len(t.pods) > 0:
		return corev1.PodTemplateSpec{ObjectMeta: t.pods[0].ObjectMeta, Spec: t.pods[0].Spec}
	}
	return field[corev1.PodTemplateSpec](t.Unstructured, "spec", "template")
}
