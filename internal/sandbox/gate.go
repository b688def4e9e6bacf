package sandbox

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// gate holds Jobs back until their namespace's quotas have room. The Job controller would try a refused pod
// again after ever longer pauses, in which the room stands empty. The gate only saves time: what it lets
// through in error is refused by the API server.
type gate struct {
	// quotas returns those of a namespace, from a cache.
	quotas func(namespace string) []corev1.ResourceQuota

	mu sync.Mutex
	// lines has the namespaces in which a Job is held or uncounted.
	lines map[string]*line
}

type line struct {
	held []heldJob
	// uncounted has the charge of each Job that was let through and has no pod yet.
	uncounted map[string]corev1.ResourceList
}

type heldJob struct {
	name, template string
	charge         corev1.ResourceList
	create         func()
}

// enter lets a Job through, or holds it. It then calls onHold with the reason, before the Job can be released.
func (g *gate) enter(namespace string, job heldJob, onHold func(why string)) (through bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	quotas := g.quotas(namespace)
	if len(quotas) == 0 {
		return true
	}
	l := g.lines[namespace]
	if l == nil {
		l = &line{uncounted: map[string]corev1.ResourceList{}}
		g.lines[namespace] = l
	}
	why := shortage(quotas, job.charge, l.uncounted)
	if why == "" {
		l.uncounted[job.name] = job.charge
	} else {
		l.held = append(l.held, job)
		onHold(why)
	}
	return why == ""
}

// withdraw takes Jobs out of the line, and returns those that were in it.
func (g *gate) withdraw(namespace string, names []string) map[string]bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	withdrawn := map[string]bool{}
	if l := g.lines[namespace]; l != nil {
		l.held = slices.DeleteFunc(l.held, func(held heldJob) bool {
			withdrawn[held.name] = slices.Contains(names, held.name)
			return withdrawn[held.name]
		})
		g.dropIfEmpty(namespace)
	}
	return withdrawn
}

// forget is for a Job whose pod its quotas now count, or that has been refused one. It releases the Jobs
// that there is room for, oldest first.
func (g *gate) forget(job client.ObjectKey) {
	g.mu.Lock()
	defer g.mu.Unlock()
	l := g.lines[job.Namespace]
	if l == nil {
		return
	}
	delete(l.uncounted, job.Name)
	quotas, full := g.quotas(job.Namespace), map[string]bool{}
	l.held = slices.DeleteFunc(l.held, func(held heldJob) bool {
		if full[held.template] = full[held.template] || shortage(quotas, held.charge, l.uncounted) != ""; full[held.template] {
			return false
		}
		l.uncounted[held.name] = held.charge
		go held.create()
		return true
	})
	g.dropIfEmpty(job.Namespace)
}

func (g *gate) dropIfEmpty(namespace string) {
	if l := g.lines[namespace]; len(l.held)+len(l.uncounted) == 0 {
		delete(g.lines, namespace)
	}
}

// review releases the Jobs that there is room for, after a change to a quota.
func (g *gate) review(namespace string) { g.forget(client.ObjectKey{Namespace: namespace}) }
