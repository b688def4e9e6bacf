// Package diagnosis finds what is wrong in a cluster. It has no client: its caller reads objects into a Graph,
// and pure checks over that Graph give findings, which are then ranked by how well they explain a subject.
package diagnosis

import (
	"cmp"
	"maps"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// Ref names an object. Namespace is empty for one that belongs to the whole cluster.
type Ref struct{ Kind, Namespace, Name string }

// RefTo names an object of the given kind.
func RefTo(kind string, object metav1.Object) Ref {
	return Ref{kind, object.GetNamespace(), object.GetName()}
}

// From names the object for a reader who is looking at the given namespace.
func (r Ref) From(namespace string) string {
	if r.Namespace == "" || r.Namespace == namespace {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Name + " in namespace " + r.Namespace
}

// Compare orders objects by namespace, name and kind.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name), cmp.Compare(r.Kind, other.Kind))
}

// Graph is the part of a cluster that has been read.
type Graph struct {
	Now        time.Time
	Namespaces map[string]*Namespace
	Cluster    Cluster
}

// Cluster holds the objects that belong to no namespace. A nil list was not read.
type Cluster struct {
	// Namespaces holds the labels of each namespace.
	Namespaces     map[string]labels.Set
	Nodes          []*corev1.Node
	StorageClasses []*storagev1.StorageClass
	Volumes        []*corev1.PersistentVolume
	Webhooks       []Webhook
	// Backends are the Services that the control plane or every pod relies on, with their ready endpoints.
	Backends map[Ref]int
	// DNS is the cluster's DNS Service, if it has one.
	DNS    *Ref
	Others []Other
	// Services says which namespaces have a Service of each name that was looked for.
	Services map[string][]string
}

// Webhook is one hook of an admission webhook configuration.
type Webhook struct {
	Configuration Ref
	Name          string
	Mutates       bool
	// Service is nil for a webhook at a URL.
	Service                           *Ref
	FailsOpen                         bool
	Rules                             []admissionv1.RuleWithOperations
	NamespaceSelector, ObjectSelector *metav1.LabelSelector
}

// Other is an object that is judged only by its conditions and its finalizers, such as a custom resource.
type Other struct {
	Ref
	Conditions []metav1.Condition
	Deleted    *metav1.Time
	Finalizers []string
}

// Route is an Ingress or an HTTPRoute.
type Route struct {
	Ref
	Backends   []Backend
	Conditions []metav1.Condition
}

// Backend is a Service that a Route sends traffic to, with the port's number or name.
type Backend struct {
	Service Ref
	Port    string
}

// Namespace holds the objects of one namespace. Link must be called once they are all there.
type Namespace struct {
	Name      string
	Workloads []*Workload
	Pods      []*corev1.Pod
	Services  map[string]*Service
	// Endpoints counts the ready addresses in the EndpointSlices of each Service.
	Endpoints map[string]int
	Routes    []Route
	Claims    map[string]*corev1.PersistentVolumeClaim
	Policies  []*networkingv1.NetworkPolicy
	Scalers   []*autoscalingv2.HorizontalPodAutoscaler
	Budgets   []*policyv1.PodDisruptionBudget
	Quotas    []*corev1.ResourceQuota
	Ranges    []*corev1.LimitRange
	Others    []Other
	// Warnings holds the latest warning event of each reason, by the object that it is about.
	Warnings map[types.UID][]Warning
	// Unread holds the resources that could not be listed, such as "services".
	Unread map[string]bool

	byRef   map[Ref]*Workload
	byLabel map[[2]string][]*Workload
}

// Service is a Service with what is behind it.
type Service struct {
	*corev1.Service
	Workloads []*Workload
	Pods      []*corev1.Pod
	// Endpoints counts the ready addresses in its EndpointSlices.
	Endpoints int
}

// Ref names the Service.
func (s *Service) Ref() Ref { return RefTo("Service", s) }

// Warning is a warning event.
type Warning struct {
	Reason, Message string
	First, Last     time.Time
}

// NewGraph returns a Graph with nothing in it.
func NewGraph(now time.Time) *Graph {
	return &Graph{Now: now, Namespaces: map[string]*Namespace{}, Cluster: Cluster{Services: map[string][]string{}}}
}

// Namespace returns the namespace of that name, and adds it if it is new.
func (g *Graph) Namespace(name string) *Namespace {
	if g.Namespaces[name] == nil {
		g.Namespaces[name] = &Namespace{
			Name: name, Services: map[string]*Service{}, Claims: map[string]*corev1.PersistentVolumeClaim{},
			Warnings: map[types.UID][]Warning{}, Unread: map[string]bool{}, Endpoints: map[string]int{},
		}
	}
	return g.Namespaces[name]
}

// Sorted returns the namespaces by name.
func (g *Graph) Sorted() []*Namespace { return sortedValues(g.Namespaces) }

func sortedValues[V any](m map[string]V) []V {
	values := make([]V, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

// Workload returns the workload that a Ref names, or nil.
func (g *Graph) Workload(ref Ref) *Workload {
	if n := g.Namespaces[ref.Namespace]; n != nil {
		return n.byRef[ref]
	}
	return nil
}

// Service returns the Service that a Ref names, or nil.
func (g *Graph) Service(ref Ref) *Service {
	if n := g.Namespaces[ref.Namespace]; n != nil && ref.Kind == "Service" {
		return n.Services[ref.Name]
	}
	return nil
}

// Warn keeps a warning if it is the latest of its reason. The kubelet gives one reason to every kind of probe,
// and tells them apart by the message's first word.
func (n *Namespace) Warn(about types.UID, warning Warning) {
	known := n.Warnings[about]
	at := slices.IndexFunc(known, func(other Warning) bool {
		return other.Reason == warning.Reason && firstWord(other.Message) == firstWord(warning.Message)
	})
	if at < 0 {
		n.Warnings[about] = append(known, warning)
	} else if !warning.Last.Before(known[at].Last) {
		known[at] = warning
	}
}

func (n *Namespace) warning(about types.UID, reasons ...string) (latest Warning, found bool) {
	for _, warning := range n.Warnings[about] {
		if slices.Contains(reasons, warning.Reason) && !warning.Last.Before(latest.Last) {
			latest, found = warning, true
		}
	}
	return latest, found
}

// Link relates the namespace's objects by owner and selector. Afterwards Workloads holds only those that no other
// workload controls, and each pod that has no workload stands as one.
func (n *Namespace) Link() {
	byUID := map[types.UID]*Workload{}
	for _, w := range n.Workloads {
		byUID[w.UID] = w
	}
	n.byRef, n.byLabel = map[Ref]*Workload{}, map[[2]string][]*Workload{}
	for _, pod := range n.Pods {
		owner := byUID[controllerOf(pod)]
		if owner == nil {
			owner = barePod(pod)
			n.Workloads = append(n.Workloads, owner)
		}
		owner.Pods = append(owner.Pods, pod)
		n.byRef[RefTo("Pod", pod)] = cmp.Or(byUID[owner.owner], owner)
	}
	n.Workloads = slices.DeleteFunc(n.Workloads, func(w *Workload) bool {
		owner := byUID[w.owner]
		n.byRef[w.Ref] = cmp.Or(owner, w)
		if owner != nil {
			owner.children = append(owner.children, w)
		}
		return owner != nil
	})
	slices.SortFunc(n.Workloads, func(a, b *Workload) int { return a.Compare(b.Ref) })
	for _, w := range n.Workloads {
		w.adoptPods()
		n.index(w)
	}
	for _, service := range sortedValues(n.Services) {
		service.Endpoints = n.Endpoints[service.Name]
		n.linkService(service)
	}
}

// ReadyEndpoints counts a slice's endpoints that take traffic.
func ReadyEndpoints(slice *discoveryv1.EndpointSlice) int {
	return count(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready })
}

func (n *Namespace) index(w *Workload) {
	add := func(set map[string]string) {
		for key, value := range set {
			pair := [2]string{key, value}
			if list := n.byLabel[pair]; len(list) == 0 || list[len(list)-1] != w {
				n.byLabel[pair] = append(list, w)
			}
		}
	}
	add(w.PodLabels)
	for _, pod := range w.Pods {
		add(pod.Labels)
	}
}

// candidates returns the workloads that have the rarest of the labels, which is all that a selector of them can match.
func (n *Namespace) candidates(set map[string]string) []*Workload {
	fewest := n.Workloads
	for key, value := range set {
		if list := n.byLabel[[2]string{key, value}]; len(list) <= len(fewest) {
			fewest = list
		}
	}
	return fewest
}

func (n *Namespace) linkService(service *Service) {
	// Kubernetes ignores the selector of an ExternalName Service.
	if len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
	for _, w := range n.candidates(service.Spec.Selector) {
		before := len(service.Pods)
		for _, pod := range w.Pods {
			if !hasEnded(pod) && selector.Matches(labels.Set(pod.Labels)) {
				service.Pods = append(service.Pods, pod)
			}
		}
		if len(service.Pods) > before || w.keepsPods() && selector.Matches(labels.Set(w.PodLabels)) {
			service.Workloads, w.Services = append(service.Workloads, w), append(w.Services, service)
		}
	}
}

// selected returns the workloads whose pods a selector matches.
func (n *Namespace) selected(selector *metav1.LabelSelector) []*Workload {
	if selector == nil {
		return nil
	}
	return filter(n.candidates(selector.MatchLabels), func(w *Workload) bool { return matches(selector, w.labels()) })
}

func matches(selector *metav1.LabelSelector, set map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

func controllerOf(object metav1.Object) types.UID {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return owner.UID
	}
	return ""
}

func filter[T any](list []T, wanted func(T) bool) (kept []T) {
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func count[T any](list []T, wanted func(T) bool) int { return len(filter(list, wanted)) }

func collect[T, U any](list []T, of func(T) U) []U {
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = of(item)
	}
	return out
}
