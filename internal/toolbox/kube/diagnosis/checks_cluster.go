package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func dnsDown(g *Graph) []Finding {
	if dns := g.Cluster.DNS; dns != nil && g.Cluster.Backends[*dns] == 0 {
		return only(found(Fault, time.Time{}, "the cluster's DNS has no ready endpoints, so pods cannot resolve any name").about(*dns))
	}
	return nil
}

func webhooksDown(g *Graph) (findings []Finding) {
	for _, hook := range g.Cluster.Webhooks {
		if hook.Service == nil {
			continue
		}
		if ready, known := g.Cluster.Backends[*hook.Service]; !known || ready > 0 {
			continue
		}
		f := found(Fault, time.Time{}, "its webhook %s is down, because %s has no ready endpoints, so the API server refuses the writes of %s that it covers",
			hook.Name, hook.Service.From(""), hook.resources())
		if hook.FailsOpen {
			f = found(Hint, time.Time{}, "its webhook %s is skipped, because %s has no ready endpoints", hook.Name, hook.Service.From(""))
		}
		findings = append(findings, f.about(hook.Configuration))
	}
	return findings
}

func (h Webhook) resources() string {
	var all []string
	for _, rule := range h.Rules {
		all = append(all, rule.Resources...)
	}
	return some(all, 3)
}

// covers reports whether a webhook may apply to objects in a namespace.
func (g *Graph) covers(hook Webhook, namespace string) bool {
	known, ok := g.Cluster.Namespaces[namespace]
	return !ok || hook.NamespaceSelector == nil || matches(hook.NamespaceSelector, known)
}

// mutators returns the webhooks that may change a new pod in a namespace. Nil labels stand for any pod.
func (g *Graph) mutators(namespace string, podLabels map[string]string) []Webhook {
	return filter(g.Cluster.Webhooks, func(hook Webhook) bool {
		return hook.Mutates && g.covers(hook, namespace) && (podLabels == nil || hook.ObjectSelector == nil || matches(hook.ObjectSelector, podLabels)) &&
			slices.ContainsFunc(hook.Rules, func(rule admissionv1.RuleWithOperations) bool {
				return slices.ContainsFunc(rule.Resources, func(resource string) bool { return resource == "pods" || resource == "*" || resource == "*/*" })
			})
	})
}

func troubledNodes(g *Graph) (findings []Finding) {
	for _, node := range g.Cluster.Nodes {
		ref := RefTo("Node", node)
		for _, state := range node.Status.Conditions {

			isReady, since := state.Type == corev1.NodeReady, state.LastTransitionTime.Time
			if isReady && state.Status != corev1.ConditionTrue {
				findings = append(findings, found(Fault, since, "it is NotReady: %s", Because(state.Reason, state.Message)).about(ref))
			} else if state.Status == corev1.ConditionTrue && slices.Contains(nodeProblems, state.Type) {
				findings = append(findings, found(Fault, since, "it has %s: %s", state.Type, Because(state.Reason, state.Message)).about(ref))
			}
		}
		if node.Spec.Unschedulable {
			findings = append(findings, found(Hint, time.Time{}, "it is cordoned, so it takes no new pods").about(ref))
		}
	}
	return findings
}

var nodeProblems = []corev1.NodeConditionType{
	corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeNetworkUnavailable, "KernelDeadlock", "ReadonlyFilesystem",
}

func failedVolumes(g *Graph) (findings []Finding) {
	for _, volume := range g.Cluster.Volumes {
		switch ref := RefTo("PersistentVolume", volume); volume.Status.Phase {
		case corev1.VolumeFailed:
			findings = append(findings, found(Failure, time.Time{}, "it has failed: %s", quote(volume.Status.Message)).about(ref))
		case corev1.VolumeReleased:
			findings = append(findings, found(Hint, time.Time{}, "it is Released: its claim is gone, and no other can bind it until its claimRef is cleared").about(ref))
		default:
		}
	}
	return findings
}

// clusterFacts says what the cluster has that bears on the pods of a namespace.
func (g *Graph) clusterFacts(namespace string) []string {
	ready := count(g.Cluster.Nodes, func(node *corev1.Node) bool {
		return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
	})
	var facts []string
	if g.Cluster.Nodes != nil {
		facts = append(facts, fmt.Sprintf("Nodes: %d/%d ready", ready, len(g.Cluster.Nodes)))
	}
	var taints []string
	for _, node := range g.Cluster.Nodes {
		taints = append(taints, collect(node.Spec.Taints, func(t corev1.Taint) string { return t.ToString() })...)
	}
	if len(taints) > 0 {
		facts = append(facts, "Taints: "+some(slices.Compact(slices.Sorted(slices.Values(taints))), 5))
	}
	if g.Cluster.StorageClasses != nil {
		facts = append(facts, "StorageClasses: "+cmp.Or(some(collect(g.Cluster.StorageClasses, func(class *storagev1.StorageClass) string {
			if class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
				return class.Name + " (default)"
			}
			return class.Name
		}), 6), "none"))
	}
	if hooks := g.mutators(namespace, nil); len(hooks) > 0 {
		facts = append(facts, "Mutating webhooks that can rewrite pods in namespace "+namespace+": "+some(collect(hooks, func(h Webhook) string {
			if h.ObjectSelector == nil || h.ObjectSelector.Size() == 0 {
				return h.Configuration.Name
			}
			return h.Configuration.Name + " (pods with " + metav1.FormatLabelSelector(h.ObjectSelector) + ")"
		}), 6))
	}
	return facts
}
