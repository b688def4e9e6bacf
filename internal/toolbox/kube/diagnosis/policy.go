package diagnosis

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// peer is one end of a connection, as a NetworkPolicy sees it.
type peer struct {
	namespace string
	labels    map[string]string
	// pod is nil for a workload that has none.
	pod *corev1.Pod
}

func (w *Workload) peer() peer { return peer{w.Namespace, w.labels(), w.WorstPod()} }

// flow is a connection that a NetworkPolicy may allow. A port of 0 stands for any.
type flow struct {
	from, to peer
	port     int32
	protocol corev1.Protocol
}

// blockers returns the policies that isolate one end of a flow in the given direction, if none of them allows it.
func (g *Graph) blockers(f flow, direction networkingv1.PolicyType) (names []string) {
	own, other := f.to, f.from
	if direction == networkingv1.PolicyTypeEgress {
		own, other = f.from, f.to
	}
	n := g.Namespaces[own.namespace]
	// What policies do to a pod on the host's network is left to each network plugin.
	if n == nil || own.pod != nil && own.pod.Spec.HostNetwork || other.pod != nil && other.pod.Spec.HostNetwork {
		return nil
	}
	allows := func(peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) bool {
		return (len(peers) == 0 || slices.ContainsFunc(peers, func(p networkingv1.NetworkPolicyPeer) bool { return g.admits(p, own.namespace, other) })) &&
			(len(ports) == 0 || slices.ContainsFunc(ports, f.usesPort))
	}
	for _, policy := range n.Policies {
		if !slices.Contains(policy.Spec.PolicyTypes, direction) || !matches(&policy.Spec.PodSelector, own.labels) {
			continue
		}
		if direction == networkingv1.PolicyTypeEgress && slices.ContainsFunc(policy.Spec.Egress, func(r networkingv1.NetworkPolicyEgressRule) bool { return allows(r.To, r.Ports) }) ||
			direction == networkingv1.PolicyTypeIngress && slices.ContainsFunc(policy.Spec.Ingress, func(r networkingv1.NetworkPolicyIngressRule) bool { return allows(r.From, r.Ports) }) {
			return nil
		}
		names = append(names, policy.Name)
	}
	return names
}

// admits reports whether a rule's peer may cover the other end. What is not known counts as covered, so that
// no policy is blamed on a guess.
func (g *Graph) admits(rule networkingv1.NetworkPolicyPeer, policyNamespace string, other peer) bool {
	if block := rule.IPBlock; block != nil {
		ip, err := netip.ParseAddr(cmp.Or(other.pod, &corev1.Pod{}).Status.PodIP)
		within := func(cidr string) bool {
			prefix, err := netip.ParsePrefix(cidr)
			return err == nil && prefix.Contains(ip)
		}
		return err != nil || within(block.CIDR) && !slices.ContainsFunc(block.Except, within)
	}
	if rule.PodSelector != nil && !matches(rule.PodSelector, other.labels) {
		return false
	}
	selector := rule.NamespaceSelector
	if selector == nil {
		return other.namespace == policyNamespace
	}
	if known, ok := g.Cluster.Namespaces[other.namespace]; ok {
		return matches(selector, known)
	}
	name, byName := selector.MatchLabels[corev1.LabelMetadataName]
	return !byName || name == other.namespace
}

func (f flow) usesPort(rule networkingv1.NetworkPolicyPort) bool {
	switch {
	case ptr.Deref(rule.Protocol, corev1.ProtocolTCP) != f.protocol:
		return false
	case rule.Port == nil || f.port == 0:
		return true
	case rule.Port.Type == intstr.String:
		return f.to.pod == nil || podPort(f.to.pod, *rule.Port) == f.port
	}
	return rule.Port.IntVal <= f.port && f.port <= ptr.Deref(rule.EndPort, rule.Port.IntVal)
}

// podPort returns the number that a port has on a pod, or 0 if the pod has no port of that name.
func podPort(pod *corev1.Pod, port intstr.IntOrString) int32 {
	if port.Type == intstr.Int || pod == nil {
		return port.IntVal
	}
	for _, container := range containers(&pod.Spec) {
		if at := slices.IndexFunc(container.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.StrVal }); at >= 0 {
			return container.Ports[at].ContainerPort
		}
	}
	return 0
}

// servicePort returns the port of a Service that a caller uses. With none given, that is the Service's only one.
func servicePort(service *Service, port int32) (corev1.ServicePort, bool) {
	ports := service.Spec.Ports
	if at := slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Port == port || port == 0 && len(ports) == 1 }); at >= 0 {
		return ports[at], true
	}
	return corev1.ServicePort{Protocol: corev1.ProtocolTCP}, false
}

// dnsPods stands for the cluster's DNS, which has these labels in nearly every distribution.
var dnsPods = peer{namespace: "kube-system", labels: map[string]string{"k8s-app": "kube-dns"}}

// policyObstacle says which NetworkPolicy keeps a workload from a Service, or is empty if none does.
func (g *Graph) policyObstacle(w *Workload, service *Service, port int32, byName bool) (obstacle, fix string) {
	name := func(namespace string, policies []string) string {
		return Ref{"NetworkPolicy", namespace, some(policies, 3)}.From(w.Namespace)
	}
	if len(service.Workloads) > 0 {
		target, to := service.Workloads[0], service.Ref().From(w.Namespace)
		used, _ := servicePort(service, port)
		f := flow{w.peer(), target.peer(), podPort(target.WorstPod(), used.TargetPort), used.Protocol}
		if policies := g.blockers(f, networkingv1.PolicyTypeIngress); policies != nil {
			return name(target.Namespace, policies) + " blocks its connections to " + to + ": no ingress rule allows them", "allow it in an ingress rule of that policy"
		}
		if policies := g.blockers(f, networkingv1.PolicyTypeEgress); policies != nil {
			return name(w.Namespace, policies) + " blocks its connections to " + to + ": no egress rule allows them", "allow them in an egress rule of that policy"
		}
	}
	if policies := g.blockers(flow{w.peer(), dnsPods, 53, corev1.ProtocolUDP}, networkingv1.PolicyTypeEgress); policies != nil && byName {
		return name(w.Namespace, policies) + " blocks its DNS lookups: no egress rule allows UDP port 53", "allow egress to the cluster's DNS on port 53"
	}
	return "", ""
}
