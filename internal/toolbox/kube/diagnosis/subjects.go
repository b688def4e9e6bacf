package diagnosis

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// maxSubjects bounds the objects that one question is taken to be about.
const maxSubjects = 6

// Named returns every object of the namespace that has the name. A pod, a ReplicaSet or a CronJob's Job stands for
// its workload. An empty kind means any.
func (n *Namespace) Named(kind, name string) (refs []Ref) {
	add := func(ref, as Ref) {
		if ref.Name == name && (kind == "" || kind == ref.Kind) && !slices.Contains(refs, as) {
			refs = append(refs, as)
		}
	}
	for _, k := range []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "ReplicaSet", "Pod"} {
		if ref := (Ref{k, n.Name, name}); n.byRef[ref] != nil {
			add(ref, n.byRef[ref].Ref)
		}
	}
	var others []Ref
	if service := n.Services[name]; service != nil {
		others = append(others, service.Ref())
	}
	if claim := n.Claims[name]; claim != nil {
		others = append(others, RefTo("PersistentVolumeClaim", claim))
	}
	for _, route := range n.Routes {
		others = append(others, route.Ref)
	}
	for _, scaler := range n.Scalers {
		others = append(others, RefTo("HorizontalPodAutoscaler", scaler))
	}
	for _, budget := range n.Budgets {
		others = append(others, RefTo("PodDisruptionBudget", budget))
	}
	for _, other := range n.Others {
		others = append(others, other.Ref)
	}
	for _, ref := range others {
		add(ref, ref)
	}
	return refs
}

// Focus is one object with its pods, the least healthy first.
type Focus struct {
	Ref
	Pods []*corev1.Pod
	// Family holds the UIDs of the object, its pods, and what is between them. It is nil unless the object is a workload or a Service.
	Family map[types.UID]bool
}

// Focus picks the one that is most worth a close look among the objects that Named returned for a name.
// If the name is that of a pod, a ReplicaSet or a Job, it is that, and not its workload.
func (g *Graph) Focus(subjects []Ref, name string) Focus {
	unready := slices.IndexFunc(subjects, func(ref Ref) bool { return g.Workload(ref) != nil && !g.Workload(ref).IsReady() })
	focus := Focus{Ref: subjects[max(unready, 0)]}
	if service := g.Service(focus.Ref); service != nil {
		focus.Pods, focus.Family = slices.Clone(service.Pods), map[types.UID]bool{service.UID: true}
		SortPods(focus.Pods)
	} else if w := g.Workload(focus.Ref); w != nil {
		if at := slices.IndexFunc(w.children, func(child *Workload) bool { return child.Name == name }); at >= 0 && w.Name != name {
			w = w.children[at]
			SortPods(w.Pods)
		} else if pods := filter(g.Namespaces[w.Namespace].Pods, func(pod *corev1.Pod) bool { return pod.Name == name }); len(pods) > 0 && w.Name != name {
			w = barePod(pods[0])
			w.Pods = pods
		}
		focus = Focus{w.Ref, w.Pods, map[types.UID]bool{w.UID: true}}
		for _, child := range w.children {
			focus.Family[child.UID] = true
		}
	}
	for _, pod := range focus.Pods {
		focus.Family[pod.UID] = true
	}
	return focus
}

// Question is a text that may name objects.
type Question struct {
	// Words are those that could be names, and the names that two neighbouring words would make.
	Words []string
	// Namespaces are the words that the text calls namespaces.
	Namespaces []string
	parts      []string
}

var (
	nameLike = regexp.MustCompile(`[a-z0-9]([a-z0-9.-]*[a-z0-9])?`)
	// A pod that is gone still names its workload: NAME-HASH-XXXXX of a Deployment, NAME-XXXXX or NAME-NUMBER of the others.
	podSuffix      = regexp.MustCompile(`^(.+?)(-[bcdfghjklmnpqrstvwxz2456789]{6,10}|-\d{8})?-([bcdfghjklmnpqrstvwxz2456789]{5}|\d+)$`)
	namespaceAfter = regexp.MustCompile(`(?:\bnamespace|\bns|\s-n|命名空间)[\s:="'` + "`" + `]+([a-z0-9][a-z0-9-]*)`)
	namespaceFirst = regexp.MustCompile(`([a-z0-9][a-z0-9-]*)["'` + "`" + `]?\s*(?:namespace\b|命名空间)`)
	// Words that questions use for kinds of things say nothing of which thing is meant.
	generic = strings.Fields("the a an this that my our your which what any each every all other another same in of is for and to with " +
		"service services server app api pod pods job deployment cluster node system error errors default new not")
)

// NewQuestion picks the words out of a text in any language.
func NewQuestion(s string) Question {
	s = strings.ToLower(s)
	var q Question
	words := nameLike.FindAllString(s, -1)
	for i, word := range words {
		q.Words = append(q.Words, word)
		if parts := strings.Split(word, "."); len(parts) > 1 {
			q.Words = append(q.Words, parts[:2]...)
		}
		if match := podSuffix.FindStringSubmatch(word); match != nil {
			q.Words = append(q.Words, match[1])
		}
		if i > 0 {
			q.Words = append(q.Words, words[i-1]+"-"+word)
		}
		if len(word) > 2 && !slices.Contains(generic, word) {
			q.parts = append(q.parts, word)
		}
	}
	for _, match := range slices.Concat(namespaceAfter.FindAllStringSubmatch(s, -1), namespaceFirst.FindAllStringSubmatch(s, -1)) {
		if match[1] == "default" || !slices.Contains(generic, match[1]) {
			q.Namespaces = append(q.Namespaces, match[1])
		}
	}
	// The Service of that name is in the default namespace of every cluster.
	q.Words = filter(q.Words, func(word string) bool { return word != "kubernetes" })
	return q
}

// Subjects returns the objects of a namespace that the question names, in the order that it names them.
func (q Question) Subjects(n *Namespace) (refs []Ref) {
	for _, word := range q.Words {
		for _, ref := range n.Named("", word) {
			if !slices.Contains(refs, ref) && len(refs) < maxSubjects {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// LikelySubjects returns the workloads that have a word of the question as part of their name, as checkout-api has
// checkout, unless there are too many for that to mean anything.
func (q Question) LikelySubjects(n *Namespace) []Ref {
	likely := filter(n.Workloads, func(w *Workload) bool {
		return slices.ContainsFunc(strings.Split(w.Name, "-"), func(part string) bool { return part != n.Name && slices.Contains(q.parts, part) })
	})
	if len(likely) > maxSubjects {
		return nil
	}
	return collect(likely, func(w *Workload) Ref { return w.Ref })
}
