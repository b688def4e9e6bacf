package kube

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// QueryStatus shows the state of one target, or of a whole namespace.
var QueryStatus = program(func(c *client, ctx context.Context, args named) error {
	if args.Name == "" {
		return c.namespaceStatus(ctx)
	}
	t, err := c.findTarget(ctx, args.Name)
	if err != nil {
		return err
	}
	return c.targetStatus(ctx, t)
})

func (c *client) servicesAndPods(ctx context.Context) ([]corev1.Service, []corev1.Pod, error) {
	options := metav1.ListOptions{LabelSelector: notSteps, Limit: maxListed}
	serviceList, err := c.CoreV1().Services(c.namespace).List(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	podList, err := c.CoreV1().Pods(c.namespace).List(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	if podList.Continue != "" || serviceList.Continue != "" {
		c.printf("(only the first %d pods and Services of the namespace were read)", maxListed)
	}
	return serviceList.Items, podList.Items, nil
}

func (c *client) targetStatus(ctx context.Context, t *target) error {
	allServices, allPods, err := c.servicesAndPods(ctx)
	if err != nil {
		return err
	}
	if t.GetKind() != "Service" {
		line, _ := workloadState(t.Unstructured)
		c.printf("%s", line)
	}
	podLabels := t.template().Labels
	var lines []string
	for i := range allServices {
		if service := &allServices[i]; service.Name == t.GetName() || t.GetKind() != "Service" && selects(service, podLabels) {
			line, _ := serviceState(service, allPods)
			lines = append(lines, line)
		}
	}
	for _, line := range first(lines, 5) {
		c.printf("%s", line)
	}
	if len(t.pods) == 0 {
		c.printf("It has no pods.")
	}
	c.section("Pods", podLines(t.pods, 5))
	return nil
}

func (c *client) namespaceStatus(ctx context.Context) error {
	allServices, allPods, err := c.servicesAndPods(ctx)
	if err != nil {
		return err
	}
	lines := map[bool][]string{}
	note := func(line string, fine bool) { lines[fine] = append(lines[fine], line) }
	for _, k := range []kind{deployments, statefulSets, daemonSets, cronJobs, jobs} {
		list, err := c.resource(k).List(ctx, metav1.ListOptions{LabelSelector: notSteps, Limit: maxListed})
		if err != nil {
			return err
		}
		for i := range list.Items {
			// A CronJob's line stands for those of its Jobs that went well.
			if line, fine := workloadState(&list.Items[i]); !fine || k.String() != "Job" || len(list.Items[i].GetOwnerReferences()) == 0 {
				note(line, fine)
			}
		}
	}
	for i := range allServices {
		note(serviceState(&allServices[i], allPods))
	}
	total := len(allPods)
	troubled := slices.DeleteFunc(allPods, func(pod corev1.Pod) bool { return urgency(&pod) == 1 })
	slices.SortStableFunc(troubled, func(a, b corev1.Pod) int { return urgency(&b) - urgency(&a) })
	c.printf("Namespace %s: %d pods, of which %d are not ready or have restarted", c.namespace, total, len(troubled))
	c.section("Problems", first(lines[false], 20))
	c.section("Pods to look at", podLines(troubled, 15))
	c.section("Fine", first(lines[true], 40))
	return nil
}
