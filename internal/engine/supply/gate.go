package supply

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Gate holds Jobs back until their namespace's quotas have room. The Job controller would try a refused pod
// again after ever longer pauses, in which the room stands empty. The Gate only saves time: what it lets
// through in error is refused by the API server.
type Gate struct {
	quotas func(namespace string) []corev1.ResourceQuota

	mu sync.Mutex
	// lines has the namespaces in which a Job is held or uncounted.
	lines map[string]*line
}

type line struct {
	held []PendingJob
	// uncounted has the charge of each Job that was let through and has no pod yet.
	uncounted map[string]corev1.ResourceList
}

// PendingJob is a Job that is yet to be created.
type PendingJob struct {
	Name, Template string
	Charge         corev1.ResourceList
	// Create is called when a Job that was held is let through.
	Create func()
}

// NewGate returns a Gate that reads a namespace's quotas from a cache.
func NewGate(quotas func(namespace string) []corev1.ResourceQuota) *Gate {
	return &Gate{quotas: quotas, lines: map[string]*line{}}
}

// Enter lets a Job through, or holds it. It then calls onHold with the reason, before the Job can be created.
func (g *Gate) Enter(namespace string, job PendingJob, onHold func(why string)) (through bool) {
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
	why := shortage(quotas, job.Charge, l.uncounted)
	if why == "" {
		l.uncounted[job.Name] = job.Charge
	} else {
		l.held = append(l.held, job)
		onHold(why)
	}
	return why == ""
}

// Withdraw takes Jobs out of the line, and returns those that were in it.
func (g *Gate) Withdraw(jobs []types.NamespacedName) map[types.NamespacedName]bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	withdrawn := map[types.NamespacedName]bool{}
	for _, job := range jobs {
		if l := g.lines[job.Namespace]; l != nil {
			before := len(l.held)
			l.held = slices.DeleteFunc(l.held, func(held PendingJob) bool { return held.Name == job.Name })
			withdrawn[job] = len(l.held) < before
			g.dropIfEmpty(job.Namespace)
		}
	}
	return withdrawn
}

// Forget is for a Job whose pod the quotas now count, or that has been refused one.
func (g *Gate) Forget(job types.NamespacedName) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if l := g.lines[job.Namespace]; l != nil && l.uncounted[job.Name] != nil {
		delete(l.uncounted, job.Name)
		g.admit(job.Namespace, l)
	}
}

// Review is for a namespace in which a quota has changed.
func (g *Gate) Review(namespace string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if l := g.lines[namespace]; l != nil {
		g.admit(namespace, l)
	}
}

// admit creates the Jobs that there is room for, oldest first.
func (g *Gate) admit(namespace string, l *line) {
	quotas, full := g.quotas(namespace), map[string]bool{}
	l.held = slices.DeleteFunc(l.held, func(held PendingJob) bool {
		full[held.Template] = full[held.Template] || shortage(quotas, held.Charge, l.uncounted) != ""
		if full[held.Template] {
			return false
		}
		l.uncounted[held.Name] = held.Charge
		go held.Create()
		return true
	})
	g.dropIfEmpty(namespace)
}

func (g *Gate) dropIfEmpty(namespace string) {
	if l := g.lines[namespace]; len(l.held)+len(l.uncounted) == 0 {
		delete(g.lines, namespace)
	}
}
