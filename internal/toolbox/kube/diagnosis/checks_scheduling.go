package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"reins.dev/reins/internal/text"
)

func unschedulable(g *Graph, w *Workload) []Finding {
	for _, pod := range w.currentPods() {
		if pod.Spec.NodeName != "" || hasEnded(pod) {
			continue
		}
		scheduled, since := podCondition(pod, corev1.PodScheduled), pod.CreationTimestamp.Time
		switch spec := pod.Spec; {
		case len(spec.SchedulingGates) > 0:
			return only(found(Fault, since, "its pod is Pending, because no controller has removed its scheduling gate %s", spec.SchedulingGates[0].Name))
		case scheduled.Status == "" && spec.SchedulerName != corev1.DefaultSchedulerName && spec.SchedulerName != "":
			return only(found(Fault, since, "its pod is Pending, because its schedulerName is %s, and no scheduler of that name has taken it up", spec.SchedulerName).
				fix("run that scheduler, or remove schedulerName"))
		case scheduled.Status == corev1.ConditionFalse:
			return only(g.whyUnschedulable(pod, scheduled))
		}
	}
	return nil
}

// whyUnschedulable adds to the scheduler's message the settings that it refers to.
func (g *Graph) whyUnschedulable(pod *corev1.Pod, scheduled corev1.PodCondition) Finding {
	message, _, _ := strings.Cut(scheduled.Message, " preemption:")
	message = strings.TrimSuffix(strings.TrimSpace(message), " no new claims to deallocate,")
	f := found(Fault, pod.CreationTimestamp.Time, "its pod is Pending, because no node can take it")
	var reasons []string
	if strings.Contains(message, "node affinity/selector") {
		reasons = append(reasons, g.unmetSelector(pod))
	}
	if strings.Contains(message, "free ports") {
		reasons = append(reasons, g.takenHostPorts(pod)...)
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return !strings.Contains(message, "Insufficient "+string(name))
	})
	if len(requests) > 0 {
		reasons = append(reasons, "it requests "+Quantities(requests)+", which is more than any node has free")
	}
	if affinity := pod.Spec.Affinity; affinity != nil && strings.Contains(message, "anti-affinity") && affinity.PodAntiAffinity != nil {
		reasons = append(reasons, "its pod anti-affinity keeps it away from "+g.peers(pod, affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution))
	} else if affinity != nil && strings.Contains(message, "pod affinity") && affinity.PodAffinity != nil {
		reasons = append(reasons, "its pod affinity needs it beside "+g.peers(pod, affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution))
	}
	if strings.Contains(message, "topology spread") {
		reasons = append(reasons, "it must be spread over the node label "+some(collect(pod.Spec.TopologySpreadConstraints,
			func(c corev1.TopologySpreadConstraint) string { return c.TopologyKey }), 3))
	}
	// A claim that is there has its own finding, which says why it is not usable.
	if strings.Contains(strings.ToLower(message), "persistentvolumeclaim") && !strings.Contains(message, "not found") {
		f.Weight = Failure
	}
	if len(reasons) == 0 {
		f.Problem += ": " + quote(message)
		return f
	}
	f.Problem += ": " + strings.Join(reasons, ", and ")
	return f.with("Scheduler: " + because(scheduled.Reason, message))
}

func (g *Graph) unmetSelector(pod *corev1.Pod) string {
	if len(pod.Spec.NodeSelector) == 0 {
		if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
			return "no node matches its node affinity " + quote(text.JSON(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution))
		}
		return "no node matches its node affinity"
	}
	reason := "no free node matches its nodeSelector " + labels.FormatLabels(pod.Spec.NodeSelector)
	seen := map[string]bool{}
	for _, node := range g.Cluster.Nodes {
		for key := range pod.Spec.NodeSelector {
			if value, ok := node.Labels[key]; ok {
				seen[key+"="+value] = true
			}
		}
	}
	if len(seen) > 0 {
		reason += " (nodes have " + some(slices.Sorted(maps.Keys(seen)), 4) + ")"
	}
	return reason
}

func hostPorts(pod *corev1.Pod) (ports []int32) {
	for _, container := range containers(&pod.Spec) {
		for _, port := range container.Ports {
			if port.HostPort != 0 {
				ports = append(ports, port.HostPort)
			}
		}
	}
	return ports
}

// WantsHostPort reports whether a workload waits for a host port, whose holder may be in any namespace.
func (w *Workload) WantsHostPort() bool {
	return slices.ContainsFunc(w.Pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" && len(hostPorts(pod)) > 0 })
}

// SharesHostPort reports whether a pod that has a node holds a host port that the workload asks for.
func (w *Workload) SharesHostPort(holder *corev1.Pod) bool {
	return holder.Spec.NodeName != "" && !hasEnded(holder) &&
		slices.ContainsFunc(hostPorts(holder), func(port int32) bool { return slices.Contains(hostPorts(w.Pods[0]), port) })
}

func (g *Graph) takenHostPorts(pod *corev1.Pod) []string {
	return collect(hostPorts(pod), func(port int32) string {
		var holders []string
		for _, n := range g.Sorted() {
			for _, w := range n.Workloads {
				if slices.ContainsFunc(w.currentPods(), func(other *corev1.Pod) bool {
					return other.Spec.NodeName != "" && slices.Contains(hostPorts(other), port)
				}) {
					holders = append(holders, w.From(pod.Namespace))
				}
			}
		}
		return fmt.Sprintf("its hostPort %d is already taken by %s", port, cmp.Or(some(holders, 3), "a pod in a namespace that was not read"))
	})
}

func (g *Graph) peers(pod *corev1.Pod, terms []corev1.PodAffinityTerm) string {
	return some(collect(terms, func(term corev1.PodAffinityTerm) string {
		names := collect(g.Namespaces[pod.Namespace].selected(term.LabelSelector), func(w *Workload) string { return w.From(pod.Namespace) })
		return fmt.Sprintf("pods with %s (%s)", metav1.FormatLabelSelector(term.LabelSelector), cmp.Or(some(names, 3), "this namespace has none"))
	}), 3)
}

func evicted(g *Graph, w *Workload) []Finding {
	gone := filter(w.Pods, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" })
	if len(gone) == 0 {
		return nil
	}
	// A pod that was evicted stays until it is collected, long after its replacement runs well.
	var last time.Time
	for _, state := range gone[0].Status.Conditions {
		if state.LastTransitionTime.After(last) {
			last = state.LastTransitionTime.Time
		}
	}
	weight := Hint
	if g.Now.Sub(last) < crashMemory || w.Kind == "Pod" {
		weight = Fault
	}
	return only(found(weight, last, "the kubelet ended %s: %s", plural(len(gone), "pod"), because(gone[0].Status.Reason, gone[0].Status.Message)).
		with("Pod: " + gone[0].Name))
}
