package kube

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

// forecast is what would go wrong after a change. Any difference in a preview voids its approval,
// so a forecast has no figure that moves by itself, such as how much of a quota is in use.
type forecast struct {
	warnings []string
	// unchecked has what the Tool has no right to look at, each as the end of a sentence that begins "whether".
	unchecked []string
}

func (f *forecast) warn(format string, values ...any) {
	if warning := fmt.Sprintf(format, values...); !slices.Contains(f.warnings, warning) {
		f.warnings = append(f.warnings, warning)
	}
}

// excuse notes a question that could not be answered for lack of a right, and returns any other error.
func (f *forecast) excuse(err error, question string) error {
	if !apierrors.IsForbidden(err) {
		return err
	}
	if !slices.Contains(f.unchecked, question) {
		f.unchecked = append(f.unchecked, question)
	}
	return nil
}

// foresee looks for what would fail if one object became the other.
func (c *client) foresee(ctx context.Context, before, after *unstructured.Unstructured) (f forecast, err error) {
	if after.GetKind() == "Service" {
		return f, c.foreseeSelector(ctx, &f, before, after)
	}
	old, template := podTemplateOf(before), podTemplateOf(after)
	rolls := !reflect.DeepEqual(old, template)
	if len(template.Spec.Containers) == 0 || !rolls && podsWanted(after) <= podsWanted(before) {
		return f, nil
	}
	if gained := escalations(old, template); len(gained) > 0 {
		f.warn("its pods gain %s", strings.Join(gained, "; "))
	}
	if partition := field[int64](after, "spec", "updateStrategy", "rollingUpdate", "partition"); rolls && partition > 0 {
		f.warn("its partition is %d, so the pods with a lower number stay as they are", partition)
	}
	if rolls && field[string](after, "spec", "strategy", "type") == "Recreate" {
		f.warn("its strategy is Recreate, so all its pods stop before a new one starts")
	}
	if err := c.foreseeNeeds(ctx, &f, template.Spec); err != nil {
		return f, err
	}
	if err := c.foreseeQuotas(ctx, &f, after, rolls); err != nil {
		return f, err
	}
	return f, c.foreseeNodes(ctx, &f, old.Spec, template.Spec, after.GetKind() == "DaemonSet")
}

func podsWanted(object *unstructured.Unstructured) int64 {
	if object.GetKind() == "DaemonSet" {
		return field[int64](object, "status", "desiredNumberScheduled")
	}
	if replicas := field[*int64](object, "spec", "replicas"); replicas != nil {
		return *replicas
	}
	return 1
}

func (c *client) foreseeSelector(ctx context.Context, f *forecast, before, after *unstructured.Unstructured) error {
	selector := labels.Set(field[map[string]string](after, "spec", "selector"))
	if len(selector) == 0 || labels.Equals(selector, field[map[string]string](before, "spec", "selector")) {
		return nil
	}
	list, err := c.CoreV1().Pods(after.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: selector.String(), Limit: 1})
	if err == nil && len(list.Items) == 0 {
		f.warn("the selector %s matches no pod, so the Service would have no endpoints", selector)
	}
	return f.excuse(err, "the selector matches a pod")
}

func (c *client) foreseeNeeds(ctx context.Context, f *forecast, spec corev1.PodSpec) error {
	for _, n := range diagnosis.NeedsOf(&spec) {
		if n.Optional {
			continue
		}
		whole := needName(diagnosis.Need{Kind: n.Kind, Name: n.Name})
		resource := corev1.SchemeGroupVersion.WithResource(strings.ToLower(n.Kind) + "s")
		object, err := c.dynamic.Resource(resource).Namespace(c.namespace).Get(ctx, n.Name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			f.warn("%s does not exist, so new pods cannot start", whole)
		case err != nil:
			if err := f.excuse(err, whole+" exists"); err != nil {
				return err
			}
		case n.Kind == "PersistentVolumeClaim" && object.GetDeletionTimestamp() != nil:
			f.warn("%s is being deleted, so new pods cannot start", whole)
		case n.Key != "" && field[*string](object, "data", n.Key) == nil && field[*string](object, "binaryData", n.Key) == nil:
			f.warn("%s does not exist, so new pods cannot start", needName(n))
		}
	}
	return nil
}

func (c *client) foreseeQuotas(ctx context.Context, f *forecast, workload *unstructured.Unstructured, rolls bool) error {
	const question = "a quota has room"
	quotas, err := c.CoreV1().ResourceQuotas(c.namespace).List(ctx, metav1.ListOptions{})
	if err != nil || len(quotas.Items) == 0 {
		return f.excuse(err, question)
	}
	ranges, err := c.CoreV1().LimitRanges(c.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return f.excuse(err, question)
	}
	steps, err := c.CoreV1().Pods(c.namespace).List(ctx, metav1.ListOptions{LabelSelector: reins.LabelTaskUID})
	if err != nil {
		return f.excuse(err, question)
	}
	t, err := c.targetOf(ctx, workload)
	if err != nil {
		return f.excuse(err, question)
	}
	d := demand{
		pod: withDefaults(podTemplateOf(workload).Spec, ranges.Items), count: podsWanted(workload),
		own: t.pods, passing: steps.Items, surges: rolls && mustSurge(workload),
	}
	for _, quota := range quotas.Items {
		if problem := d.exceeds(quota); problem != "" {
			f.warn("ResourceQuota %s %s", quota.Name, problem)
		}
	}
	return nil
}

func (c *client) foreseeNodes(ctx context.Context, f *forecast, old, spec corev1.PodSpec, onEveryNode bool) error {
	if !isChoosy(old, spec) {
		return nil
	}
	ctx, settle := context.WithCancel(ctx)
	defer settle()
	furthest := wrongLabels
	err := each(ctx, c.CoreV1().Nodes().List, metav1.ListOptions{}, func(node *corev1.Node) {
		furthest = max(furthest, fitOf(spec, node, onEveryNode))
		if furthest == fits {
			settle()
		}
	})
	if furthest == fits {
		return nil
	}
	if err == nil {
		f.warn("%s, so new pods cannot be scheduled", misfits[furthest])
	}
	return f.excuse(err, "a node fits the pods")
}
