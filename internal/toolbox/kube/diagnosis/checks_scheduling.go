package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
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

// schedulerAfterword is what the scheduler's plugins for making room add to its message, which explains nothing.
var schedulerAfterword = regexp.MustCompile(`\.? (no new claims to deallocate|preemption:).*|\. not found$`)

// unmatchedNodes finds how many nodes there are, and how many of them a pod's selector or affinity rules out.
var unmatchedNodes = regexp.MustCompile(`0/(\d+) nodes.*?(\d+) node\(s\) didn't match Pod's node affinity/selector`)

// whyUnschedulable adds to the scheduler's message the settings that it refers to.
func (g *Graph) whyUnschedulable(pod *corev1.Pod, scheduled corev1.PodCondition) Finding {
	message := schedulerAfterword.ReplaceAllString(scheduled.Message, "")
	f := found(Fault, pod.CreationTimestamp.Time, "its pod is Pending, because no node can take it")
	var reasons []string
	if counts := unmatchedNodes.FindStringSubmatch(message); counts != nil {
		reasons = append(reasons, g.unmetSelector(pod, counts[2], counts[1]))
	}
	if strings.Contains(message, "free ports") {
		reasons = append(reasons, g.takenHostPorts(pod)...)
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return !strings.Contains(message, "Insufficient "+string(name))
	})
	if len(requests) > 0 {
		// The scheduler gives one reason for each node, so a node that it ruled out for another may well have room.
		nodes := "any node"
		if strings.Contains(message, "node(s)") {
			nodes = "any node that it may use"
		}
		reasons = append(reasons, "it requests "+Quantities(requests)+", which is more than "+nodes+" has free")
	}
	if strings.Contains(message, repelled) {
		reasons = append(reasons, "it is kept away by the pod anti-affinity of "+g.holders(pod.Namespace, func(other *corev1.Pod) bool { return repels(other, pod) }))
	}
	if affinity := pod.Spec.Affinity; affinity != nil && strings.Contains(message, "match pod anti-affinity") && affinity.PodAntiAffinity != nil {
		reasons = append(reasons, "its pod anti-affinity keeps it away from "+g.peers(pod, affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution))
	} else if affinity != nil && strings.Contains(message, "pod affinity") && affinity.PodAffinity != nil {
		reasons = append(reasons, "its pod affinity needs it beside "+g.peers(pod, affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution))
	}
	if strings.Contains(message, "topology spread") {
		reasons = append(reasons, "it must be spread over the node label "+some(collect(pod.Spec.TopologySpreadConstraints,
			func(c corev1.TopologySpreadConstraint) string { return c.TopologyKey }), 3))
	}
	// A claim that is there has its own finding, which says why it is not usable.
	if strings.Contains(strings.ToLower(message), "persistentvolumeclaim") && !strings.Contains(message, `" not found`) {
		f.Weight = Failure
	}
	if len(reasons) == 0 {
		f.Problem += ": " + quote(message)
		return f
	}
	f.Problem += ": " + strings.Join(reasons, ", and ")
	return f.with("Scheduler: " + Because(scheduled.Reason, message))
}

func (g *Graph) unmetSelector(pod *corev1.Pod, unmatched, total string) string {
	var rules []string
	if len(pod.Spec.NodeSelector) > 0 {
		rules = append(rules, "its nodeSelector "+labels.FormatLabels(pod.Spec.NodeSelector))
	}
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil && affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		rules = append(rules, "its node affinity "+quote(text.JSON(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution)))
	}
	rule := cmp.Or(strings.Join(rules, " with "), "its node affinity")
	reason := "no node matches " + rule
	if unmatched != total {
		reason = rule + " rules out " + unmatched + " of the " + total + " nodes"
	}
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

// WaitsForRoom reports whether a workload has a pod that the pods of any namespace may be keeping off a node.
func (w *Workload) WaitsForRoom() bool {
	pod := w.WorstPod()
	if pod == nil {
		return false
	}
	message := podCondition(pod, corev1.PodScheduled).Message
	return strings.Contains(message, "free ports") || strings.Contains(message, repelled)
}

// IsKeptOffBy reports whether another pod holds a host port that the workload asks for, or will not have it beside it.
func (w *Workload) IsKeptOffBy(other *corev1.Pod) bool {
	pod := w.WorstPod()
	return repels(other, pod) || other.Spec.NodeName != "" && !hasEnded(other) &&
		slices.ContainsFunc(hostPorts(other), func(port int32) bool { return slices.Contains(hostPorts(pod), port) })
}

// repelled is the scheduler's words for a pod that another's anti-affinity keeps away.
const repelled = "existing pods anti-affinity"

func repels(other, pod *corev1.Pod) bool {
	if other.Spec.NodeName == "" || hasEnded(other) || other.Spec.Affinity == nil || other.Spec.Affinity.PodAntiAffinity == nil {
		return false
	}
	return slices.ContainsFunc(other.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
		inScope := term.NamespaceSelector != nil || slices.Contains(term.Namespaces, pod.Namespace) || len(term.Namespaces) == 0 && other.Namespace == pod.Namespace
		return inScope && matches(term.LabelSelector, pod.Labels)
	})
}

// holders names the workloads that have a pod of some sort.
func (g *Graph) holders(home string, holds func(*corev1.Pod) bool) string {
	var names []string
	for _, n := range g.Sorted() {
		for _, w := range n.Workloads {
			if slices.ContainsFunc(w.currentPods(), holds) {
				names = append(names, w.From(home))
			}
		}
	}
	return cmp.Or(some(names, 3), "a pod in a namespace that was not read")
}

func (g *Graph) takenHostPorts(pod *corev1.Pod) []string {
	return collect(hostPorts(pod), func(port int32) string {
		return fmt.Sprintf("its hostPort %d is already taken by %s", port,
			g.holders(pod.Namespace, func(other *corev1.Pod) bool {
				return other.Spec.NodeName != "" && slices.Contains(hostPorts(other), port)
			}))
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
	return only(found(weight, last, "the kubelet ended %s: %s", plural(len(gone), "pod"), Because(gone[0].Status.Reason, gone[0].Status.Message)).
		with("Pod: " + gone[0].Name))
}
