package diagnosis

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// These checks are for a workload that complains of a Service in which no other check finds a fault.

// blamedCallees returns the Services that a workload's errors name, if they have pods that are ready.
func (g *Graph) blamedCallees(w *Workload) (services []*Service) {
	for _, c := range g.calls(w) {
		if service := g.Service(c.to); c.blamed && service != nil && len(readyPods(service)) > 0 && len(w.errors()) > 0 && !slices.Contains(services, service) {
			services = append(services, service)
		}
	}
	return services
}

// changedCallee finds a rollout behind a Service, soon after which its caller's errors began.
func changedCallee(g *Graph, w *Workload) (findings []Finding) {
	for _, service := range g.blamedCallees(w) {
		for _, callee := range service.Workloads {
			rollout, began := g.recentRollout(callee.Ref), w.errors()[0].First
			if rollout != nil && !rollout.Time.After(began) && began.Sub(rollout.Time) < errorMemory {
				findings = append(findings, found(Failure, rollout.Time, "it was changed %s before the errors of %s began: %s",
					Between(rollout.Time, began), w.Name, rollout.summary()).about(callee.Ref).
					fix("if that change broke its callers, roll it back or adapt them"))
			}
		}
	}
	return findings
}

// mixedBackends finds a Service that spreads its callers over several workloads, which may not all do the same job.
func mixedBackends(g *Graph, w *Workload) (findings []Finding) {
	for _, service := range g.blamedCallees(w) {
		backends := filter(service.Workloads, func(backend *Workload) bool { return backend.WorstPod() != nil })
		if len(backends) < 2 || backends[0].Kind == "Pod" {
			continue
		}
		f := found(Failure, time.Time{}, "its selector %s matches the pods of several workloads, and each gets part of its traffic: %s", labels.FormatLabels(service.Spec.Selector),
			some(collect(backends, func(backend *Workload) string { return backend.From(service.Namespace) }), 4))
		for _, backend := range backends[:min(len(backends), 3)] {
			f = f.with(backend.ownLastLines("Log of " + backend.Name + ": ")...)
		}
		findings = append(findings, f.about(service.Ref()).fix("if one of them should not serve it, narrow the selector or change that one's labels"))
	}
	return findings
}

// quietCallee shows the other side of a call that fails for no reason that a check knows.
func quietCallee(g *Graph, w *Workload) (findings []Finding) {
	for _, service := range g.blamedCallees(w) {
		callee := service.Workloads[0]
		if last := callee.ownLastLines("Log of " + callee.Name + ": "); len(last) > 0 && len(service.Workloads) == 1 && len(callee.errors()) == 0 && !NeedsALook(callee.WorstPod()) {
			f := found(Hint, time.Time{}, "no check explains why its calls to %s fail, which is ready and logs no error", callee.From(w.Namespace)).with(last...)
			findings = append(findings, f.as(lastResort))
		}
	}
	return findings
}

// ownLastLines returns the last lines of a workload's first container, each after the label.
func (w *Workload) ownLastLines(label string) []string {
	if w.Detail == nil || len(w.Detail.Spec.Containers) == 0 {
		return nil
	}
	return slices.Compact(collect(w.Detail.Logs[w.Detail.Spec.Containers[0].Name].Last, func(line string) string { return label + quote(line) }))
}
