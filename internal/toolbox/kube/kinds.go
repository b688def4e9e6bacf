package kube

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"

	"reins.dev/reins/internal/toolbox/tool"
)

// kind is a type of object, and where the API serves it.
type kind struct {
	meta.RESTMapping
	aliases []string
}

func (k kind) String() string { return k.GroupVersionKind.Kind }

func (k kind) namespaced() bool { return k.Scope.Name() != meta.RESTScopeNameRoot }

func builtIn(group, name, short string) kind {
	gvk := schema.GroupVersionKind{Group: group, Version: "v1", Kind: name}
	plural, singular := meta.UnsafeGuessKindToResource(gvk)
	return kind{
		meta.RESTMapping{Resource: plural, GroupVersionKind: gvk, Scope: meta.RESTScopeNamespace},
		[]string{singular.Resource, plural.Resource, short},
	}
}

var (
	deployments  = builtIn("apps", "Deployment", "deploy")
	statefulSets = builtIn("apps", "StatefulSet", "sts")
	daemonSets   = builtIn("apps", "DaemonSet", "ds")
	replicaSets  = builtIn("apps", "ReplicaSet", "rs")
	cronJobs     = builtIn("batch", "CronJob", "cj")
	jobs         = builtIn("batch", "Job", "job")
	services     = builtIn("", "Service", "svc")
	pods         = builtIn("", "Pod", "po")
	configMaps   = builtIn("", "ConfigMap", "cm")
	httpRoutes   = builtIn("gateway.networking.k8s.io", "HTTPRoute", "httproute")

	// rollingKinds have revisions. targetKinds are what a bare name may mean, in that order.
	rollingKinds = []kind{deployments, statefulSets, daemonSets}
	targetKinds  = []kind{deployments, statefulSets, daemonSets, cronJobs, jobs, services, pods, replicaSets}
)

func among(kinds []kind, name string) (kind, bool) {
	for _, k := range kinds {
		if slices.Contains(k.aliases, strings.ToLower(name)) {
			return k, true
		}
	}
	return kind{}, false
}

// kindNamed understands what kubectl does: plurals, short names and groups.
func (c *client) kindNamed(name string) (kind, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if known, ok := among(targetKinds, name); ok {
		return known, nil
	}
	if name == "all" || strings.ContainsAny(name, ", ") {
		return kind{}, fmt.Errorf("%q is not one kind; give one in each call, such as pods. query-status shows all workloads and Services", name)
	}
	c.exploring = true
	cache := memory.NewMemCacheClient(c.Discovery())
	mapper := restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(cache), cache, nil)
	gvk, err := mapper.KindFor(schema.ParseGroupResource(name).WithVersion(""))
	if meta.IsNoMatchError(err) {
		var names []string
		lists, _ := cache.ServerPreferredResources() // The groups that do answer are enough for a hint.
		for _, list := range lists {
			for _, resource := range list.APIResources {
				names = append(names, resource.Kind)
			}
		}
		return kind{}, tool.NotFound("kind", name, names)
	} else if err != nil {
		return kind{}, err
	}
	// All teams may be granted these at once, for the Tools that show each only its own part.
	grantedWidely := gvk.Group == metricsAPI.Group || gvk.Group == "argoproj.io" || strings.HasSuffix(gvk.Group, ".toolkit.fluxcd.io")
	if err := c.checkTeam(c.namespace); err != nil && grantedWidely {
		return kind{}, err
	}
	mapping, err := mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
	if err != nil {
		return kind{}, err
	}
	return kind{RESTMapping: *mapping}, nil
}
