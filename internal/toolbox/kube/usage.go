package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"reins.dev/reins/internal/toolbox/kube/diagnosis"

	"reins.dev/reins/internal/toolbox/tool"
)

var metricsAPI = schema.GroupVersion{Group: "metrics.k8s.io", Version: "v1beta1"}

type usageArgs struct {
	scope
	Sort string `json:"sort"`
}

// usage is what a node or a container uses, and what it may use.
type usage struct {
	name        string
	used, bound corev1.ResourceList
}

// QueryUsage shows the CPU and memory in use, from metrics-server.
var QueryUsage = reading(func(c *client, ctx context.Context, args usageArgs) error {
	if err := c.checkTeam(c.namespace); err != nil {
		return err
	}
	by := corev1.ResourceName(cmp.Or(args.Sort, "memory"))
	allocatable := map[string]corev1.ResourceList{}
	c.exploring = c.exploring || tool.Shared() // A team need not be given the nodes.
	if err := each(ctx, c.CoreV1().Nodes().List, metav1.ListOptions{}, func(node *corev1.Node) { allocatable[node.Name] = node.Status.Allocatable }); err != nil {
		return err
	}
	var nodes, containers []usage
	err := each(ctx, c.dynamic.Resource(metricsAPI.WithResource("nodes")).List, metav1.ListOptions{}, func(node *unstructured.Unstructured) {
		nodes = append(nodes, usage{node.GetName(), field[corev1.ResourceList](node, "usage"), allocatable[node.GetName()]})
	})
	switch {
	case apierrors.IsNotFound(err):
		return errors.New("this cluster has no metrics-server, so usage cannot be read; go on without it, or use a Tool for Prometheus")
	case apierrors.IsServiceUnavailable(err):
		return errors.New("metrics-server is installed but does not answer, so usage cannot be read; find-cluster-problems may say why")
	case err != nil:
		return err
	}
	remark, err := c.inScope(ctx, func(namespace string) error {
		found, err := c.containerUsage(ctx, namespace)
		containers = append(containers, found...)
		return err
	})
	if err != nil {
		return err
	}
	c.section("Nodes, by "+string(by), usageLines(nodes, by, "allocatable", 10))
	if missing := len(allocatable) - len(nodes); missing > 0 {
		c.printf("(metrics-server has no figures for %d of %d nodes.)", missing, len(allocatable))
	}
	if len(containers) == 0 {
		c.printf("metrics-server has no figures for pods in %s. It has none for a pod that is not running or has just started.", c.where())
	}
	c.section("Containers in "+c.where()+", by "+string(by), usageLines(containers, by, "limit", 20))
	c.remark(remark)
	return nil
})

func (c *client) containerUsage(ctx context.Context, namespace string) (all []usage, err error) {
	type container struct {
		Name  string              `json:"name"`
		Usage corev1.ResourceList `json:"usage"`
	}
	limits := map[[3]string]corev1.ResourceList{}
	options := metav1.ListOptions{LabelSelector: notSteps}
	if err := each(ctx, c.CoreV1().Pods(namespace).List, options, func(pod *corev1.Pod) {
		for _, spec := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			limits[[3]string{pod.Namespace, pod.Name, spec.Name}] = spec.Resources.Limits
		}
	}); apierrors.IsForbidden(err) {
		c.printf("(Limits are not shown, since this Tool may read only the pods of namespace %s.)", c.home)
	} else if err != nil {
		return nil, err
	}
	err = each(ctx, c.dynamic.Resource(metricsAPI.WithResource("pods")).Namespace(namespace).List, options, func(pod *unstructured.Unstructured) {
		for _, one := range field[[]container](pod, "containers") {
			name := diagnosis.RefTo("Pod", pod).From(c.namespace) + ", container " + one.Name
			all = append(all, usage{name, one.Usage, limits[[3]string{pod.GetNamespace(), pod.GetName(), one.Name}]})
		}
	})
	return all, err
}

func usageLines(list []usage, by corev1.ResourceName, boundName string, most int) (lines []string) {
	slices.SortStableFunc(list, func(a, b usage) int { return b.used.Name(by, resource.DecimalSI).Cmp(a.used[by]) })
	for _, u := range list {
		share := func(name corev1.ResourceName) string {
			used, bound := u.used[name], u.bound[name]
			if bound.IsZero() {
				return ""
			}
			return fmt.Sprintf(" (%.0f%% of %s)", 100*used.AsApproximateFloat64()/bound.AsApproximateFloat64(), boundName)
		}
		lines = append(lines, fmt.Sprintf("%s: cpu %dm%s, memory %.1fMi%s", u.name, u.used.Cpu().MilliValue(), share(corev1.ResourceCPU),
			u.used.Memory().AsApproximateFloat64()/(1<<20), share(corev1.ResourceMemory)))
	}
	return first(lines, most)
}
