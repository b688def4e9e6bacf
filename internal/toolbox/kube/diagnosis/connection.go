package diagnosis

import (
	"fmt"
	"net"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// maxProbedPods bounds the pods that one check connects to.
const maxProbedPods = 3

// Connection is what the objects say of the way from a workload to a Service.
type Connection struct {
	// Steps say how each part of the way stands, and Obstacles which of them would stop a connection.
	Steps, Obstacles []string
	// Probes are the addresses worth trying. Each is the Service's own cluster address, or that of one of its pods.
	Probes []Probe
}

// Probe is an address to connect to.
type Probe struct{ Name, Address string }

// Walk follows the way from a workload, which may be nil, to a port of a Service. A port of 0 means its first.
func (g *Graph) Walk(from *Workload, to Ref, port int32, home string) Connection {
	var c Connection
	service := g.Service(to)
	if service == nil {
		c.Obstacles = append(c.Obstacles, g.absence(to, home))
		return c
	}
	findings := g.Check()
	for _, ref := range append([]Ref{to}, collect(service.Workloads, func(w *Workload) Ref { return w.Ref })...) {
		c.Steps = append(c.Steps, g.State(findings, ref, home))
		for _, f := range findings[ref] {
			if f.Weight > Hint && (ref == to || len(readyPods(service)) == 0 && !f.restatesState()) {
				c.Obstacles = append(c.Obstacles, ref.From(home)+": "+f.Problem)
			}
		}
	}
	if port == 0 && len(service.Spec.Ports) > 0 {
		port = service.Spec.Ports[0].Port
	}
	used, exposed := servicePort(service, port)
	headless := service.Spec.ClusterIP == corev1.ClusterIPNone
	if !exposed && !headless && service.Spec.Type != corev1.ServiceTypeExternalName {
		c.Obstacles = append(c.Obstacles, fmt.Sprintf("%s has no port %d, only %s", to.From(home), port, ports(service)))
	}
	if from != nil {
		c.walkFrom(g, from, service, port, home)
	}
	switch {
	case !selectsPods(service):
		c.Steps = append(c.Steps, "No connection is tried, since a Service with no selector may lead out of the cluster.")
	case used.Protocol != corev1.ProtocolTCP:
		c.Steps = append(c.Steps, "No connection is tried, since the port is not TCP.")
	default:
		c.Probes = probes(service, port)
	}
	return c
}

func (c *Connection) walkFrom(g *Graph, from *Workload, service *Service, port int32, home string) {
	if obstacle, _ := g.policyObstacle(from, service, port, true); obstacle != "" {
		c.Obstacles = append(c.Obstacles, from.From(home)+": "+obstacle)
	} else if !g.Namespaces[from.Namespace].Unread["networkpolicies"] && !g.Namespaces[service.Namespace].Unread["networkpolicies"] {
		c.Steps = append(c.Steps, "No NetworkPolicy blocks "+from.From(home)+".")
	}
	if from.Detail == nil {
		return
	}
	if why := from.Detail.withoutClusterDNS(); why != "" {
		c.Obstacles = append(c.Obstacles, from.From(home)+": "+why+", so it does not use the cluster's DNS")
	}
	for _, f := range slices.Concat(overriddenHost(g, from), wrongAddress(g, from)) {
		if mentions(f.Problem, service.Name) {
			c.Obstacles = append(c.Obstacles, from.From(home)+": "+f.Problem)
		}
	}
}

func probes(service *Service, port int32) (all []Probe) {
	add := func(name, ip string, port int32) {
		if net.ParseIP(ip) != nil && port != 0 {
			all = append(all, Probe{name, net.JoinHostPort(ip, strconv.Itoa(int(port)))})
		}
	}
	used, exposed := servicePort(service, port)
	if !exposed && service.Spec.ClusterIP != corev1.ClusterIPNone {
		return nil
	}
	// The address of a pod on the host's network is its node's, where other programs listen too.
	if !slices.ContainsFunc(service.Pods, func(pod *corev1.Pod) bool { return pod.Spec.HostNetwork }) {
		add("Service "+service.Name, service.Spec.ClusterIP, port)
	}
	pods := filter(service.Pods, func(pod *corev1.Pod) bool { return !pod.Spec.HostNetwork })
	for _, pod := range pods[:min(len(pods), maxProbedPods)] {
		if service.Spec.ClusterIP == corev1.ClusterIPNone {
			add("pod "+pod.Name, pod.Status.PodIP, port)
		} else {
			add("pod "+pod.Name, pod.Status.PodIP, podPort(pod, used.TargetPort))
		}
	}
	return all
}
