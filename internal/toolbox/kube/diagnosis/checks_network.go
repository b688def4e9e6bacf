package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/kubectl/pkg/util/podutils"

	"reins.dev/reins/internal/toolbox/tool"
)

func blockedByPolicy(g *Graph, w *Workload) (findings []Finding) {
	for _, c := range g.calls(w) {
		service := g.Service(c.to)
		if _, refused := g.refusal(w); service == nil || refused {
			continue
		}
		if obstacle, fix := g.policyObstacle(w, service, c.port, c.byName); obstacle != "" {
			findings = append(findings, found(suspicion(c.blamed), time.Time{}, "%s", obstacle).fix("%s", fix))
		}
	}
	if len(findings) > 0 || !w.cannotConnect() {
		return findings
	}
	// The workload calls something outside the cluster, or something that it does not name.
	if policies := g.blockers(flow{w.peer(), dnsPods, 53, corev1.ProtocolUDP}, networkingv1.PolicyTypeEgress); policies != nil {
		return only(found(Cause, time.Time{}, "NetworkPolicy %s blocks its DNS lookups: no egress rule allows UDP port 53", some(policies, 3)))
	}
	outside := peer{pod: &corev1.Pod{Status: corev1.PodStatus{PodIP: "203.0.113.1"}}}
	if policies := g.blockers(flow{w.peer(), outside, 0, corev1.ProtocolTCP}, networkingv1.PolicyTypeEgress); policies != nil {
		return only(found(Hint, time.Time{}, "NetworkPolicy %s limits its connections to hosts outside the cluster", some(policies, 3)))
	}
	return nil
}

// lacks reports whether a Service is known not to exist.
func (g *Graph) lacks(service Ref) bool {
	if n := g.Namespaces[service.Namespace]; n != nil {
		return !n.Unread["services"] && n.Services[service.Name] == nil
	}
	_, exists := g.Cluster.Namespaces[service.Namespace]
	return g.Cluster.Namespaces != nil && !exists
}

// absence says that a Service does not exist, and which one may have been meant.
func (g *Graph) absence(service Ref, home string) string {
	said := "there is no " + service.From(home)
	if elsewhere := g.Cluster.Services[service.Name]; len(elsewhere) > 0 {
		return fmt.Sprintf("%s; it is in namespace %s, as %s.%s", said, some(elsewhere, 3), service.Name, elsewhere[0])
	}
	if n := g.Namespaces[service.Namespace]; n == nil {
		said += ", nor any such namespace"
	} else if like := tool.Alike(service.Name, slices.Collect(maps.Keys(n.Services))); like != "" {
		said += "; the nearest name is " + like
	}
	return said
}

func wrongAddress(g *Graph, w *Workload) (findings []Finding) {
	for _, c := range g.calls(w) {
		calls := fmt.Sprintf("it calls %s", c.host)
		if c.port != 0 {
			calls += fmt.Sprint(" on port ", c.port)
		}
		fix := "correct that address"
		if c.source != "" {
			calls, fix = calls+" (set by "+c.source+")", "correct the "+c.source
		}
		service := g.Service(c.to)
		switch {
		case g.lacks(c.to) && (c.blamed || len(w.complaints()) > 0):
			f := found(suspicion(c.blamed), time.Time{}, "%s, but %s", calls, g.absence(c.to, w.Namespace)).fix("%s, or create the Service", fix)
			if refusal, refused := g.refusal(w); refused && uncalledWebhook.MatchString(refusal.Message) {
				f = found(Cause, refusal.First, "its pods cannot be created, because the admission webhook %s calls %s, which does not exist",
					uncalledWebhook.FindStringSubmatch(refusal.Message)[1], c.to.From(w.Namespace)).fix("restore that Service, or remove the webhook's configuration")
			}
			findings = append(findings, f)
		// A headless Service or an alias passes on any port.
		case service == nil || c.port == 0 || service.Spec.ClusterIP == corev1.ClusterIPNone || service.Spec.Type == corev1.ServiceTypeExternalName:
		default:
			if _, exposed := servicePort(service, c.port); !exposed {
				findings = append(findings, found(suspicion(c.blamed), time.Time{}, "%s, but %s has only port %s", calls, c.to.From(w.Namespace), ports(service)).fix("%s", fix))
			}
		}
	}
	return findings
}

func ports(service *Service) string {
	return some(collect(service.Spec.Ports, func(p corev1.ServicePort) string { return fmt.Sprint(p.Port) }), 6)
}

func targetPorts(service *Service) []string {
	return collect(service.Spec.Ports, func(p corev1.ServicePort) string {
		if len(service.Pods) == 0 {
			return p.TargetPort.String()
		}
		return fmt.Sprint(podPort(service.Pods[0], p.TargetPort))
	})
}

func selectsPods(service *Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != corev1.ServiceTypeExternalName
}

func lastEdit(service *Service) time.Time {
	_, at := lastWrite(service, "")
	return at
}

func selectsNothing(g *Graph, service *Service) []Finding {
	n := g.Namespaces[service.Namespace]
	if !selectsPods(service) || len(service.Workloads) > 0 || n.Unread["pods"] {
		return nil
	}
	selector := labels.FormatLabels(service.Spec.Selector)
	f := found(Fault, lastEdit(service), "it has no endpoints, because its selector %s matches no pod", selector)
	if meant := n.meantBy(service); meant != nil {
		theirs := labels.Set(maps.Clone(meant.PodLabels))
		maps.DeleteFunc(theirs, func(key, _ string) bool { return !labels.Set(service.Spec.Selector).Has(key) })
		if len(theirs) == 0 {
			theirs = meant.PodLabels
		}
		f.Problem += fmt.Sprintf("; the pods of %s have the labels %s", meant.From(n.Name), quote(theirs.String()))
		f = f.fix("make the selector match the pods' labels")
	}
	return only(f)
}

// meantBy returns the workload that a Service which selects nothing was likeliest meant for.
func (n *Namespace) meantBy(service *Service) *Workload {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		if w := n.byRef[Ref{kind, n.Name, service.Name}]; w != nil {
			return w
		}
	}
	for _, key := range slices.Sorted(maps.Keys(service.Spec.Selector)) {
		if sharing := n.byLabel[[2]string{key, service.Spec.Selector[key]}]; len(sharing) == 1 {
			return sharing[0]
		}
	}
	return nil
}

func wrongTargetPort(_ *Graph, service *Service) []Finding {
	if len(service.Pods) == 0 {
		return nil
	}
	pod, w := service.Pods[0], service.Workloads[0]
	var declared, names []string
	protocols := map[int32][]corev1.Protocol{}
	for _, container := range containers(&pod.Spec) {
		declared = append(declared, w.listeningPorts(container.Name)...)
		for _, port := range container.Ports {
			declared, names = append(declared, fmt.Sprint(port.ContainerPort)), append(names, strings.TrimSpace(fmt.Sprint(port.Name, " ", port.ContainerPort)))
			protocols[port.ContainerPort] = append(protocols[port.ContainerPort], port.Protocol)
		}
	}
	declared = slices.Compact(slices.Sorted(slices.Values(declared)))
	// A port works without being declared, so a number is suspect only if none of the Service's ports is among those that are.
	anyDeclared := slices.ContainsFunc(targetPorts(service), func(port string) bool { return slices.Contains(declared, port) })
	for _, port := range service.Spec.Ports {
		target, since := port.TargetPort, lastEdit(service)
		switch number := podPort(pod, target); {
		case target.Type == intstr.String && number == 0 && !slices.ContainsFunc(service.Pods, func(p *corev1.Pod) bool { return podPort(p, target) != 0 }):
			return only(found(Fault, since, "its targetPort is the name %s, but its pods have no port of that name (they have: %s)", target.StrVal, cmp.Or(some(names, 6), "none")).
				fix("correct the Service's targetPort"))
		case len(declared) > 0 && !anyDeclared && service.Spec.ClusterIP != corev1.ClusterIPNone:
			return only(found(Fault, since, "it sends traffic to targetPort %d, but its pods have port %s", number, some(declared, 6)).
				fix("set the Service's targetPort to %s", declared[0]))
		case protocols[number] != nil && !slices.Contains(protocols[number], port.Protocol):
			return only(found(Fault, since, "its port %d has the protocol %s, but its pods have %s on port %d", port.Port, port.Protocol, protocols[number][0], number))
		}
	}
	return nil
}

// selectsStrangers finds a Service whose selector is so wide that it takes in pods which do not serve its port.
func selectsStrangers(_ *Graph, service *Service) []Finding {
	if len(service.Workloads) < 2 || len(service.Spec.Ports) == 0 || service.Spec.Ports[0].TargetPort.Type == intstr.String {
		return nil
	}
	port := service.Spec.Ports[0].TargetPort.IntVal
	serves := func(w *Workload) bool {
		pod := w.WorstPod()
		return pod != nil && slices.ContainsFunc(containers(&pod.Spec), func(c corev1.Container) bool {
			return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == port })
		})
	}
	strangers := filter(service.Workloads, func(w *Workload) bool { return w.WorstPod() != nil && !serves(w) })
	if len(strangers) == 0 || !slices.ContainsFunc(service.Workloads, serves) {
		return nil
	}
	return only(found(Fault, strangers[0].Created, "its selector %s also matches the pods of %s, which have no port %d, so part of its traffic fails",
		labels.FormatLabels(service.Spec.Selector), some(collect(strangers, func(w *Workload) string { return w.From(service.Namespace) }), 3), port).
		fix("narrow the selector, or change the labels of those pods"))
}

func readyPods(service *Service) []*corev1.Pod {
	return filter(service.Pods, func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && (podutils.IsPodReady(pod) || service.Spec.PublishNotReadyAddresses && pod.Status.PodIP != "")
	})
}

func noEndpoints(g *Graph, service *Service) []Finding {
	if service.Spec.Type == corev1.ServiceTypeExternalName || len(readyPods(service)) > 0 {
		return nil
	}
	if !selectsPods(service) {
		if service.Endpoints > 0 || g.Namespaces[service.Namespace].Unread["endpointslices"] {
			return nil
		}
		return only(found(Fault, lastEdit(service), "it has no endpoints: it has no selector, and no EndpointSlice gives it a ready address"))
	}
	if len(service.Workloads) == 0 {
		return nil
	}
	if w := service.Workloads[0]; !slices.ContainsFunc(service.Workloads, func(w *Workload) bool { return !w.keepsPods() || w.wanted > 0 || w.Kind == "DaemonSet" }) {
		return only(found(Fault, w.scaled, "it has no endpoints, because %s is scaled to zero replicas", w.From(service.Namespace)).
			with(w.scaledBy()).fix("scale %s up", w.Name))
	}
	return only(found(Symptom, time.Time{}, "it has no ready endpoints").as(restatement))
}

func (g *Graph) aliasOf(service *Service) (Ref, bool) {
	if host := strings.ToLower(strings.TrimSuffix(service.Spec.ExternalName, ".")); strings.Contains(host, ".svc") {
		return g.ServiceAt(host, service.Namespace)
	}
	return Ref{}, false
}

func danglingAlias(g *Graph, service *Service) []Finding {
	if to, ok := g.aliasOf(service); ok && g.lacks(to) {
		return only(found(Fault, lastEdit(service), "its externalName is %s, but %s", service.Spec.ExternalName, g.absence(to, service.Namespace)).fix("correct the externalName"))
	}
	return nil
}

func noLoadBalancer(g *Graph, service *Service) []Finding {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(service.Status.LoadBalancer.Ingress)+len(service.Spec.ExternalIPs) > 0 {
		return nil
	}
	f := found(Failure, service.CreationTimestamp.Time, "it is of type LoadBalancer, but no controller has given it an external address")
	for _, warning := range g.Namespaces[service.Namespace].Warnings[service.UID] {
		f = f.with("Event: " + Because(warning.Reason, warning.Message))
	}
	return only(f)
}

func admitsNobody(g *Graph, service *Service) []Finding {
	if len(service.Pods) == 0 {
		return nil
	}
	isolating := filter(g.Namespaces[service.Namespace].Policies, func(p *networkingv1.NetworkPolicy) bool {
		return slices.Contains(p.Spec.PolicyTypes, networkingv1.PolicyTypeIngress) && matches(&p.Spec.PodSelector, service.Pods[0].Labels)
	})
	opens := func(rule networkingv1.NetworkPolicyIngressRule) bool {
		return len(rule.Ports) == 0 || slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool {
			pod := service.Pods[0]
			return slices.ContainsFunc(rule.Ports, flow{to: peer{pod: pod}, port: podPort(pod, port.TargetPort), protocol: port.Protocol}.usesPort)
		})
	}
	if len(isolating) == 0 || slices.ContainsFunc(isolating, func(p *networkingv1.NetworkPolicy) bool { return slices.ContainsFunc(p.Spec.Ingress, opens) }) {
		return nil
	}
	return only(found(Fault, isolating[0].CreationTimestamp.Time, "NetworkPolicy %s blocks all traffic to its pods: no ingress rule allows port %s",
		some(collect(isolating, (*networkingv1.NetworkPolicy).GetName), 3), some(targetPorts(service), 4)).fix("allow its callers in an ingress rule"))
}

func brokenRoutes(g *Graph, n *Namespace) (findings []Finding) {
	for _, route := range n.Routes {
		for _, backend := range route.Backends {
			service := g.Service(backend.Service)
			if g.lacks(backend.Service) {
				findings = append(findings, found(Fault, time.Time{}, "it sends traffic to %s, but %s", backend.Service.Name, g.absence(backend.Service, n.Name)).about(route.Ref))
			} else if service != nil && service.Spec.Type != corev1.ServiceTypeExternalName &&
				!slices.ContainsFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == backend.Port || fmt.Sprint(p.Port) == backend.Port }) {
				findings = append(findings, found(Fault, time.Time{}, "it sends traffic to port %s of %s, which has only port %s",
					backend.Port, backend.Service.From(n.Name), ports(service)).about(route.Ref))
			}
		}
		findings = append(findings, g.judgeOthers([]Other{{Ref: route.Ref, Conditions: route.Conditions}})...)
	}
	return findings
}

// serviceState says where a Service sends traffic, without judging it.
func serviceState(service *Service) string {
	state := "ports " + some(collect(service.Spec.Ports, func(p corev1.ServicePort) string { return fmt.Sprintf("%d->%s", p.Port, p.TargetPort.String()) }), 8)
	switch {
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		return "an alias of " + service.Spec.ExternalName
	case !selectsPods(service):
		return fmt.Sprintf("%s, no selector, %s", state, plural(service.Endpoints, "ready endpoint"))
	}
	return fmt.Sprintf("%s, selector %s, %d/%d pods ready", state, labels.FormatLabels(service.Spec.Selector), len(readyPods(service)), len(service.Pods))
}

func routeState(route Route) string {
	backends := collect(route.Backends, func(b Backend) string { return b.Service.From(route.Namespace) + " on port " + b.Port })
	return "routes to " + cmp.Or(some(backends, 4), "no Service")
}
