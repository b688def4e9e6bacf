package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

const (
	// maxPods keeps a survey within a step's default memory.
	maxPods = 20_000
	// parallelReads is how many requests a survey has under way at once.
	parallelReads = 6
)

// survey reads a cluster into a graph, and remembers what it could not read.
type survey struct {
	*client
	*diagnosis.Graph
	// mu guards the graph and the gaps while requests run side by side.
	mu   sync.Mutex
	gaps []string
	// These are true where the identity has the usual rights, which end at its namespace.
	namespacesHidden, clusterHidden bool
	// tried holds the namespaces that were asked for, whether or not they could be read.
	tried map[string]bool
	pods  int
	// deployed holds the objects that were seen to name an owner in Argo CD or Flux.
	deployed []deployed
}

func (c *client) newSurvey() *survey {
	return &survey{client: c, Graph: diagnosis.NewGraph(time.Now()), tried: map[string]bool{}}
}

// gap notes something that could not be read. A missing right needs no more words.
func (s *survey) gap(what string, err error) {
	if err != nil && !apierrors.IsForbidden(err) {
		what += " (" + mask.Line(err.Error(), 160) + ")"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.gaps, what) {
		s.gaps = append(s.gaps, what)
	}
}

func (s *survey) printGaps() {
	var uncovered []string
	if s.namespacesHidden && len(s.Namespaces) <= 1 {
		uncovered = append(uncovered, "other namespaces")
	}
	if s.clusterHidden {
		uncovered = append(uncovered, "cluster-wide objects such as nodes (the Tool set named cluster does)")
	}
	if len(uncovered) > 0 {
		s.printf("This Tool does not look at %s.", strings.Join(uncovered, ", or at "))
	}
	if len(s.gaps) > 0 {
		s.printf("Could not read: %s.", strings.Join(first(slices.Sorted(slices.Values(s.gaps)), 12), ", "))
	}
}

// readScope reads the namespace that was asked about, or all of them.
func (s *survey) readScope(ctx context.Context) error {
	remark, err := s.inScope(ctx, func(namespace string) error { return s.read(ctx, namespace) })
	s.remark(remark)
	return err
}

// source is one list that a survey reads.
type source struct {
	resource string
	read     func() error
}

type listItem interface {
	runtime.Object
	metav1.Object
}

// into lists objects, and hands each to keep with its namespace in the graph.
func into[List runtime.Object, Item listItem](ctx context.Context, s *survey, g *diagnosis.Graph, resource string, list func(context.Context, metav1.ListOptions) (List, error),
	keep func(*diagnosis.Namespace, Item),
) source {
	options := metav1.ListOptions{LabelSelector: notSteps}
	if resource == "events" {
		options = metav1.ListOptions{FieldSelector: "type=Warning"}
	}
	return source{resource, func() error {
		return each(ctx, list, options, func(item Item) {
			s.mu.Lock()
			defer s.mu.Unlock()
			item.SetAnnotations(nil)
			keep(g.Namespace(item.GetNamespace()), item)
		})
	}}
}

func keepWorkload[Item listItem](n *diagnosis.Namespace, item Item) {
	w := diagnosis.NewWorkload(item)
	if !w.IsRetired() {
		n.Workloads = append(n.Workloads, w)
	}
	keepIfDeleted(n, w.Kind, item)
}

func keepIfDeleted(n *diagnosis.Namespace, kind string, item metav1.Object) {
	if item.GetDeletionTimestamp() != nil {
		n.Others = append(n.Others, diagnosis.Other{Ref: diagnosis.RefTo(kind, item), Deleted: item.GetDeletionTimestamp(), Finalizers: item.GetFinalizers()})
	}
}

// read adds a namespace to the graph, or every namespace if it is empty. Without its pods nothing true can be said
// of a namespace, so that is an error; any other list that fails is a gap.
func (s *survey) read(ctx context.Context, namespace string) error {
	s.tried[namespace] = true
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	g := diagnosis.NewGraph(s.Now)
	if namespace != metav1.NamespaceAll {
		g.Namespace(namespace)
	}
	sources := s.sources(ctx, g, namespace, cancel)
	faults := make([]error, len(sources))
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for i, source := range sources {
		group.Go(func() error {
			faults[i] = source.read()
			if i == 0 && faults[i] != nil {
				cancel(faults[i])
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return err
	}
	for i, err := range faults {
		// An API that this cluster does not have holds no objects.
		if err == nil || apierrors.IsNotFound(err) {
			continue
		}
		s.gap(sources[i].resource, err)
		for _, n := range g.Namespaces {
			n.Unread[sources[i].resource] = true
		}
	}
	for name, n := range g.Namespaces {
		n.Link()
		s.tried[name] = true
	}
	maps.Copy(s.Namespaces, g.Namespaces)
	return nil
}

// sources returns the lists of a namespace, with its pods first.
func (s *survey) sources(ctx context.Context, g *diagnosis.Graph, in string, giveUp func(error)) []source {
	core, apps := s.CoreV1(), s.AppsV1()
	return []source{
		into(ctx, s, g, "pods", core.Pods(in).List, func(n *diagnosis.Namespace, pod *corev1.Pod) {
			s.pods++
			if s.pods > maxPods {
				giveUp(fmt.Errorf("there are more than %d pods, which is more than one step can judge; name a namespace that has fewer", maxPods))
			}
			n.Pods = append(n.Pods, diagnosis.SlimPod(pod))
		}),
		into(ctx, s, g, "deployments", apps.Deployments(in).List, keepWorkload[*appsv1.Deployment]),
		into(ctx, s, g, "replicasets", apps.ReplicaSets(in).List, keepWorkload[*appsv1.ReplicaSet]),
		into(ctx, s, g, "statefulsets", apps.StatefulSets(in).List, keepWorkload[*appsv1.StatefulSet]),
		into(ctx, s, g, "daemonsets", apps.DaemonSets(in).List, keepWorkload[*appsv1.DaemonSet]),
		into(ctx, s, g, "jobs", s.BatchV1().Jobs(in).List, keepWorkload[*batchv1.Job]),
		into(ctx, s, g, "cronjobs", s.BatchV1().CronJobs(in).List, keepWorkload[*batchv1.CronJob]),
		into(ctx, s, g, "services", core.Services(in).List, func(n *diagnosis.Namespace, service *corev1.Service) {
			for i := range service.ManagedFields {
				service.ManagedFields[i].FieldsV1 = nil
			}
			n.Services[service.Name] = &diagnosis.Service{Service: service}
			keepIfDeleted(n, "Service", service)
		}),
		into(ctx, s, g, "endpointslices", s.DiscoveryV1().EndpointSlices(in).List, func(n *diagnosis.Namespace, slice *discoveryv1.EndpointSlice) {
			n.Endpoints[slice.Labels[discoveryv1.LabelServiceName]] += diagnosis.ReadyEndpoints(slice)
		}),
		into(ctx, s, g, "events", core.Events(in).List, func(n *diagnosis.Namespace, event *corev1.Event) {
			n.Warn(event.InvolvedObject.UID, diagnosis.Warning{
				Reason: event.Reason, Message: event.Message, First: cmp.Or(event.FirstTimestamp.Time, event.CreationTimestamp.Time), Last: lastSeen(event),
			})
		}),
		into(ctx, s, g, "configmaps", s.metadata.Resource(configMaps.Resource).Namespace(in).List, func(n *diagnosis.Namespace, item *metav1.PartialObjectMetadata) {
			keepIfDeleted(n, "ConfigMap", item)
		}),
		into(ctx, s, g, "persistentvolumeclaims", core.PersistentVolumeClaims(in).List, func(n *diagnosis.Namespace, claim *corev1.PersistentVolumeClaim) {
			claim.ManagedFields, n.Claims[claim.Name] = nil, claim
		}),
		into(ctx, s, g, "networkpolicies", s.NetworkingV1().NetworkPolicies(in).List, func(n *diagnosis.Namespace, policy *networkingv1.NetworkPolicy) {
			policy.ManagedFields, n.Policies = nil, append(n.Policies, policy)
		}),
		into(ctx, s, g, "horizontalpodautoscalers", s.AutoscalingV2().HorizontalPodAutoscalers(in).List, func(n *diagnosis.Namespace, scaler *autoscalingv2.HorizontalPodAutoscaler) {
			scaler.ManagedFields, n.Scalers = nil, append(n.Scalers, scaler)
		}),
		into(ctx, s, g, "poddisruptionbudgets", s.PolicyV1().PodDisruptionBudgets(in).List, func(n *diagnosis.Namespace, budget *policyv1.PodDisruptionBudget) {
			budget.ManagedFields, n.Budgets = nil, append(n.Budgets, budget)
		}),
		into(ctx, s, g, "resourcequotas", core.ResourceQuotas(in).List, func(n *diagnosis.Namespace, quota *corev1.ResourceQuota) { n.Quotas = append(n.Quotas, quota) }),
		into(ctx, s, g, "limitranges", core.LimitRanges(in).List, func(n *diagnosis.Namespace, limits *corev1.LimitRange) { n.Ranges = append(n.Ranges, limits) }),
		into(ctx, s, g, "ingresses", s.NetworkingV1().Ingresses(in).List, keepIngress),
		s.ifServed(ctx, httpRoutes, into(ctx, s, g, "httproutes", s.dynamic.Resource(httpRoutes.Resource).Namespace(in).List, keepHTTPRoute)),
	}
}

// ifServed keeps the refusal to list an API that the cluster does not have from counting as a gap.
func (s *survey) ifServed(ctx context.Context, k kind, list source) source {
	return source{list.resource, func() error {
		err := list.read()
		if apierrors.IsForbidden(err) {
			return cmp.Or(s.Discovery().RESTClient().Get().AbsPath("/apis", k.Resource.Group, k.Resource.Version).Do(ctx).Error(), err)
		}
		return err
	}}
}
