package diagnosis

import (
	"fmt"
	"slices"
	"time"
)

// Weight is how much a finding explains.
type Weight int

// The weights, from the least to the greatest.
const (
	// Hint is something that may be meant, or is over. It makes nothing unhealthy.
	Hint Weight = iota
	// Symptom is trouble with no reason given, such as a pod that is not ready.
	Symptom
	// Failure is trouble with a reason that may lie elsewhere, such as a crash with an error in the log.
	Failure
	// Fault is trouble whose reason is in the object itself, such as an image that cannot be pulled.
	Fault
	// Cause is a setting that explains the object's other findings, such as a variable with the wrong port.
	Cause
)

// Finding is one thing that is wrong with one object.
type Finding struct {
	Object Ref
	Weight Weight
	// Problem is one sentence, which follows the object's name.
	Problem  string
	Evidence []string
	// Fix says what would mend it, where the check can tell.
	Fix string
	// Since is zero if it is not known.
	Since time.Time
	role  role
}

// role is what a report needs to know of a finding besides its weight.
type role int

const (
	// restatement says no more than the object's State does.
	restatement role = iota + 1
	// switchedOff is the restatement of a workload that has been told to run nothing.
	switchedOff
	// lastResort is shown only if nothing explains its object's trouble.
	lastResort
)

func (f Finding) restatesState() bool { return f.role == restatement || f.role == switchedOff }

func found(weight Weight, since time.Time, format string, values ...any) Finding {
	return Finding{Weight: weight, Since: since, Problem: fmt.Sprintf(format, values...)}
}

func (f Finding) with(evidence ...string) Finding {
	f.Evidence = append(slices.Clip(f.Evidence), filter(evidence, func(line string) bool { return line != "" })...)
	return f
}

func (f Finding) fix(format string, values ...any) Finding {
	f.Fix = fmt.Sprintf(format, values...)
	return f
}

func (f Finding) about(object Ref) Finding {
	f.Object = object
	return f
}

func (f Finding) as(r role) Finding {
	f.role = r
	return f
}

func only(f Finding) []Finding { return []Finding{f} }

// The checks. Each is named for the fault that it finds, and among findings of equal weight the earlier one leads.
var (
	workloadChecks = []func(*Graph, *Workload) []Finding{
		rewrittenPod, blockedByPolicy, wrongDNSPolicy, overriddenHost, shadowedVariable, unexpandedVariable, wrongAddress, staleConfig,
		podsRefused, unschedulable, missingConfig, imageNotPulled, cannotStart, outOfMemory, failingProbe, closedGate, sidecarKeepsJobAlive,
		permissionDenied, listensOnLoopback, podWarnings, missedSchedule, failingProgram, evicted, jobFailed,
		changedCallee, mixedBackends, quietCallee,
		rolloutStuck, notReady, runsNothing,
	}
	serviceChecks = []func(*Graph, *Service) []Finding{
		selectsNothing, wrongTargetPort, selectsStrangers, noEndpoints, danglingAlias, noLoadBalancer, admitsNobody,
	}
	namespaceChecks = []func(*Graph, *Namespace) []Finding{
		brokenRoutes, unboundClaims, failingScalers, blockingBudgets, fullQuotas, stuckPods,
		func(g *Graph, n *Namespace) []Finding { return g.judgeOthers(n.Others) },
	}
	clusterChecks = []func(*Graph) []Finding{
		dnsDown, webhooksDown, troubledNodes, failedVolumes,
		func(g *Graph) []Finding { return g.judgeOthers(g.Cluster.Others) },
	}
)

func run[T any](g *Graph, checks []func(*Graph, T) []Finding, on T, object Ref) (all []Finding) {
	for _, check := range checks {
		for _, f := range check(g, on) {
			if f.Object == (Ref{}) {
				f.Object = object
			}
			all = append(all, f)
		}
	}
	return all
}

// Findings holds what is wrong with each object, the weightiest first.
type Findings map[Ref][]*Finding

// Check runs every check on every object.
func (g *Graph) Check() Findings {
	var all []Finding
	for _, n := range g.Sorted() {
		for _, w := range n.Workloads {
			all = append(all, run(g, workloadChecks, w, w.Ref)...)
		}
		for _, service := range sortedValues(n.Services) {
			all = append(all, run(g, serviceChecks, service, service.Ref())...)
		}
		all = append(all, run(g, namespaceChecks, n, Ref{})...)
	}
	for _, check := range clusterChecks {
		all = append(all, check(g)...)
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return int(b.Weight - a.Weight) })
	findings := Findings{}
	for i := range all {
		findings[all[i].Object] = append(findings[all[i].Object], &all[i])
	}
	return findings
}

// Unhealthy reports whether an object has a finding that is more than a hint.
func (f Findings) Unhealthy(object Ref) bool { return len(f[object]) > 0 && f[object][0].Weight > Hint }
