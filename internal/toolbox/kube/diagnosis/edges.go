package diagnosis

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// What an edge costs a finding that is reached through it, where ten make up one step of Weight.
const (
	// A dependency that nothing complains of must have a Fault to rank with a Symptom of the subject.
	costOfQuietCall = 20
	// An autoscaler, a budget or a node seldom explains more than the workload's own trouble.
	costOfNeighbour = 5
)

// edge leads from an object to one whose trouble may be its own.
type edge struct {
	to   Ref
	cost int
	// explains is true if the trouble at its start folds under the trouble at its end.
	explains bool
	// why says how the two are related, if that is not plain.
	why string
}

func (g *Graph) edges(from Ref) (all []edge) {
	n := g.Namespaces[from.Namespace]
	if n == nil {
		for _, hook := range g.Cluster.Webhooks {
			if hook.Configuration == from && hook.Service != nil {
				all = append(all, edge{to: *hook.Service, explains: true})
			}
		}
		return all
	}
	if w := g.Workload(from); w != nil {
		return g.workloadEdges(n, w)
	}
	if service := g.Service(from); service != nil {
		if to, ok := g.aliasOf(service); ok {
			return []edge{{to: to, explains: true, why: from.Name + " is an alias of " + to.Name}}
		}
		return collect(service.Workloads, func(w *Workload) edge { return edge{to: w.Ref, explains: true} })
	}
	for _, route := range n.Routes {
		if route.Ref == from {
			all = append(all, collect(route.Backends, func(b Backend) edge { return edge{to: b.Service, explains: true} })...)
		}
	}
	for _, scaler := range n.Scalers {
		if RefTo("HorizontalPodAutoscaler", scaler) == from {
			all = append(all, edge{to: scaleTarget(scaler), cost: costOfNeighbour})
		}
	}
	if claim := n.Claims[from.Name]; claim != nil && from.Kind == "PersistentVolumeClaim" && claim.Spec.VolumeName != "" {
		all = append(all, edge{to: Ref{"PersistentVolume", "", claim.Spec.VolumeName}, cost: costOfNeighbour})
	}
	return all
}

func (g *Graph) workloadEdges(n *Namespace, w *Workload) (all []edge) {
	refusal, refused := g.refusal(w)
	for _, c := range g.calls(w) {
		e := edge{to: c.to, explains: c.blamed, why: w.Name + " calls " + c.to.Name}
		if refused && c.source == "" {
			e.why = c.to.Name + " serves an admission webhook for the pods of " + w.Name
		}
		if !c.blamed {
			e.cost = costOfQuietCall
		}
		all = append(all, e)
	}
	if dns := g.Cluster.DNS; dns != nil && slices.ContainsFunc(w.complaints(), lookupTrouble.MatchString) {
		all = append(all, edge{to: *dns, explains: true})
	}
	for _, hook := range g.Cluster.Webhooks {
		if refused && strings.Contains(refusal.Message, `"`+hook.Name+`"`) {
			all = append(all, edge{to: hook.Configuration, explains: true})
		}
	}
	for _, pod := range w.Pods[:min(len(w.Pods), 20)] {
		for _, claim := range claimsOf(pod) {
			all = append(all, edge{to: Ref{"PersistentVolumeClaim", w.Namespace, claim}, explains: pod.Status.Phase == corev1.PodPending})
		}
		if pod.Spec.NodeName != "" && NeedsALook(pod) {
			all = append(all, edge{to: Ref{"Node", "", pod.Spec.NodeName}, explains: true, cost: costOfNeighbour, why: "a pod of " + w.Name + " runs on that node"})
		}
	}
	if w.Detail != nil {
		for name := range w.Detail.ConfigMaps {
			all = append(all, edge{to: Ref{"ConfigMap", w.Namespace, name}, cost: costOfNeighbour})
		}
	}
	for _, scaler := range n.Scalers {
		if scaleTarget(scaler) == w.Ref {
			all = append(all, edge{to: RefTo("HorizontalPodAutoscaler", scaler), cost: costOfNeighbour})
		}
	}
	for _, budget := range n.Budgets {
		if budget.Spec.Selector != nil && matches(budget.Spec.Selector, w.labels()) {
			all = append(all, edge{to: RefTo("PodDisruptionBudget", budget), cost: costOfNeighbour})
		}
	}
	return all
}

// front returns a subject with what stands in front of it: a workload's Services, and their routes.
func (g *Graph) front(subject Ref) []Ref {
	all := []Ref{subject}
	if w := g.Workload(subject); w != nil {
		all = append(collect(w.Services, (*Service).Ref), w.Ref)
	}
	if n := g.Namespaces[subject.Namespace]; n != nil {
		for _, service := range sortedValues(n.Services) {
			if len(service.Workloads) == 0 && selectsPods(service) && n.meantBy(service) != nil && n.meantBy(service).Ref == subject {
				all = append(all, service.Ref())
			}
		}
		for _, route := range n.Routes {
			if slices.ContainsFunc(route.Backends, func(b Backend) bool { return slices.Contains(all, b.Service) }) {
				all = append(all, route.Ref)
			}
		}
	}
	return all
}

// reach is the cheapest way from a subject to an object.
type reach struct {
	cost, hops int
	path       []string
}

// reachable returns every object whose trouble may be a subject's.
func (g *Graph) reachable(subjects []Ref) map[Ref]reach {
	reached := map[Ref]reach{}
	var queue []Ref
	for _, subject := range subjects {
		for _, ref := range g.front(subject) {
			reached[ref], queue = reach{}, append(queue, ref)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		from := reached[queue[0]]
		for _, e := range g.edges(queue[0]) {
			if known, ok := reached[e.to]; ok && known.cost <= from.cost+e.cost {
				continue
			}
			next := reach{from.cost + e.cost, from.hops + 1, from.path}
			if e.why != "" {
				next.path = append(slices.Clone(from.path), e.why)
			}
			reached[e.to], queue = next, append(queue, e.to)
		}
	}
	return reached
}

// Related returns the objects whose trouble may be a subject's, the nearest first. Some may not have been read yet.
func (g *Graph) Related(subjects []Ref) []Ref {
	reached := g.reachable(subjects)
	refs := make([]Ref, 0, len(reached))
	for ref := range reached {
		refs = append(refs, ref)
	}
	slices.SortFunc(refs, func(a, b Ref) int {
		if d := (reached[a].cost-reached[b].cost)*100 + reached[a].hops - reached[b].hops; d != 0 {
			return d
		}
		return a.Compare(b)
	})
	return refs
}
