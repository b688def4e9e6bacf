package kube

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"reins.dev/reins/internal/toolbox/kube/diagnosis"
	"reins.dev/reins/internal/toolbox/tool"
)

// FindClusterProblems lists what is wrong with the objects that belong to no namespace.
var FindClusterProblems = reading(func(c *client, ctx context.Context, _ scope) error {
	s := c.newSurvey()
	if readable := s.readCluster(ctx, true); !readable && tool.Shared() {
		return errors.New("the platform team has not opened the cluster's own objects to this namespace, so go on without them")
	} else if !readable {
		return errors.New("this Tool may not read the cluster's objects: bind the ClusterRole reins-cluster to its service account, as kubectl reins init --tools cluster does")
	}
	c.printf("%s", strings.Join(s.ClusterReport(strings.Replace(c.namespace, everywhere, c.home, 1)), "\n"))
	s.printGaps()
	return nil
})

// ListClusterResources and GetClusterResource are for an identity that cannot read workloads. To ask them for one is
// a wrong argument, and no sign that the set has lost its rights.
var ListClusterResources, GetClusterResource = reading(exploring((*client).listResources)), reading(exploring((*client).getResource))

func exploring[Args any](run func(*client, context.Context, Args) error) func(*client, context.Context, Args) error {
	return func(c *client, ctx context.Context, args Args) error {
		c.exploring = true
		return run(c, ctx, args)
	}
}

// otherNamespaces is the gap of an identity that may not list namespaces.
const otherNamespaces = "the list of namespaces"

// readCluster reads the objects that belong to no namespace, as far as the identity may, and reports whether it could
// read any. Those that no workload leads to are read only if whole is set.
func (s *survey) readCluster(ctx context.Context, whole bool) bool {
	var cluster diagnosis.Cluster
	var mutating, validating []diagnosis.Webhook
	var namespaces, definitions, apis []diagnosis.Other
	all := metav1.ListOptions{}
	sources := []source{
		{otherNamespaces, func() error {
			known := map[string]labels.Set{}
			err := each(ctx, s.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).List, all, func(n *unstructured.Unstructured) {
				known[n.GetName()] = n.GetLabels()
				if whole && n.GetDeletionTimestamp() != nil {
					namespaces = append(namespaces, otherOf(n))
				}
			})
			if err == nil {
				cluster.Namespaces = known
			}
			return err
		}},
		{"nodes", func() (err error) {
			cluster.Nodes, err = listed(ctx, s.CoreV1().Nodes().List, func(node *corev1.Node) { node.Status.Images = nil })
			return err
		}},
		{"storage", func() (err error) {
			if cluster.StorageClasses, err = listed(ctx, s.StorageV1().StorageClasses().List, func(*storagev1.StorageClass) {}); err == nil {
				cluster.Volumes, err = listed(ctx, s.CoreV1().PersistentVolumes().List, func(volume *corev1.PersistentVolume) { volume.Annotations = nil })
			}
			return err
		}},
		{"admission webhooks", func() error {
			return cmp.Or(each(ctx, s.AdmissionregistrationV1().MutatingWebhookConfigurations().List, all, func(config *admissionv1.MutatingWebhookConfiguration) {
				for _, h := range config.Webhooks {
					mutating = append(mutating, webhook(diagnosis.RefTo("MutatingWebhookConfiguration", config), h.Name, h.ClientConfig, h.FailurePolicy, h.Rules, h.NamespaceSelector, h.ObjectSelector))
				}
			}), each(ctx, s.AdmissionregistrationV1().ValidatingWebhookConfigurations().List, all, func(config *admissionv1.ValidatingWebhookConfiguration) {
				for _, h := range config.Webhooks {
					validating = append(validating, webhook(diagnosis.RefTo("ValidatingWebhookConfiguration", config), h.Name, h.ClientConfig, h.FailurePolicy, h.Rules, h.NamespaceSelector, h.ObjectSelector))
				}
			}))
		}},
	}
	if whole {
		others := func(group, resource string, into *[]diagnosis.Other) source {
			list := s.dynamic.Resource(schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource}).List
			return source{resource, func() error {
				// A definition's schema can take a megabyte.
				return each(ctx, list, metav1.ListOptions{Limit: 10}, func(object *unstructured.Unstructured) { *into = append(*into, otherOf(object)) })
			}}
		}
		sources = append(sources, others("apiextensions.k8s.io", "customresourcedefinitions", &definitions), others("apiregistration.k8s.io", "apiservices", &apis))
	}
	var group sync.WaitGroup
	for _, source := range sources {
		group.Go(func() {
			// An identity that is not meant to read the cluster's objects need not hear of each kind.
			if err := source.read(); apierrors.IsForbidden(err) && !whole {
				s.mu.Lock()
				defer s.mu.Unlock()
				s.namespacesHidden = s.namespacesHidden || source.resource == otherNamespaces
				s.clusterHidden = s.clusterHidden || source.resource != otherNamespaces
			} else if err != nil {
				s.gap(source.resource, err)
			}
		})
	}
	group.Wait()
	cluster.Webhooks, cluster.Others = slices.Concat(mutating, validating), slices.Concat(namespaces, definitions, apis)
	s.readBackends(ctx, &cluster, whole)
	cluster.Services = s.Cluster.Services
	s.Cluster = cluster
	return cluster.Nodes != nil || cluster.StorageClasses != nil
}

// listed returns a whole list after trimming each item. It is nil only if it could not be read.
func listed[List runtime.Object, Item listItem](ctx context.Context, list func(context.Context, metav1.ListOptions) (List, error), trim func(Item)) ([]Item, error) {
	items := []Item{}
	if err := each(ctx, list, metav1.ListOptions{}, func(item Item) {
		item.SetManagedFields(nil)
		trim(item)
		items = append(items, item)
	}); err != nil {
		return nil, err
	}
	return items, nil
}

func webhook(configuration diagnosis.Ref, name string, server admissionv1.WebhookClientConfig, onFailure *admissionv1.FailurePolicyType,
	rules []admissionv1.RuleWithOperations, namespaces, objects *metav1.LabelSelector,
) diagnosis.Webhook {
	hook := diagnosis.Webhook{
		Configuration: configuration, Name: name, Mutates: strings.HasPrefix(configuration.Kind, "Mutating"),
		FailsOpen: onFailure != nil && *onFailure == admissionv1.Ignore, Rules: rules, NamespaceSelector: namespaces, ObjectSelector: objects,
	}
	if server.Service != nil {
		hook.Service = &diagnosis.Ref{Kind: "Service", Namespace: server.Service.Namespace, Name: server.Service.Name}
	}
	return hook
}

// readBackends counts the ready endpoints of the cluster's DNS and of the webhooks' Services.
func (s *survey) readBackends(ctx context.Context, cluster *diagnosis.Cluster, whole bool) {
	cluster.Backends = map[diagnosis.Ref]int{}
	// Nearly every distribution gives its DNS Service this label, and EndpointSlices inherit it.
	err := each(ctx, s.DiscoveryV1().EndpointSlices(metav1.NamespaceSystem).List, metav1.ListOptions{LabelSelector: "k8s-app=kube-dns"}, func(slice *discoveryv1.EndpointSlice) {
		cluster.DNS = &diagnosis.Ref{Kind: "Service", Namespace: slice.Namespace, Name: slice.Labels[discoveryv1.LabelServiceName]}
		cluster.Backends[*cluster.DNS] += diagnosis.ReadyEndpoints(slice)
	})
	if err != nil && (whole || !apierrors.IsForbidden(err)) {
		s.gap("cluster DNS", err)
	} else if cluster.DNS == nil && whole {
		s.gap("cluster DNS (no Service has the label k8s-app=kube-dns)", nil)
	}
	for _, hook := range cluster.Webhooks {
		if hook.Service == nil {
			continue
		}
		ready := 0
		if err := each(ctx, s.DiscoveryV1().EndpointSlices(hook.Service.Namespace).List, metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + hook.Service.Name},
			func(slice *discoveryv1.EndpointSlice) { ready += diagnosis.ReadyEndpoints(slice) }); err != nil {
			s.gap("the endpoints of webhook "+hook.Name, err)
		} else {
			cluster.Backends[*hook.Service] = ready
		}
	}
}
