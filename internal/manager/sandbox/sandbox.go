// Package sandbox runs steps: it keeps a task's Jobs, tells a pod its step, and reads the result from the log.
package sandbox

import (
	"context"
	"errors"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/record/artifact"
)

// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=list;watch;create;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=pods/log,verbs=get
// +kubebuilder:rbac:groups="",resources=pods/attach,verbs=get;create
// +kubebuilder:rbac:groups="",resources=events;resourcequotas;limitranges,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=create
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get

var (
	jobsTotal = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "reins_jobs_total", Help: "Jobs that were created for steps, and those of them that were deleted unused.",
	}, []string{"outcome"})
	jobsCreated, jobsUnused = jobsTotal.WithLabelValues("created"), jobsTotal.WithLabelValues("unused")
)

// Sandbox is safe for concurrent use, by one caller for each task.
type Sandbox struct {
	// background outlasts a reconcile, for log streams and deletions.
	background context.Context //nolint:containedctx // The manager's lifetime.
	client     client.Client
	artifacts  *artifact.Store
	live       client.Reader
	streams    Streams
	install    Site
	// namespaces holds the annotations of each.
	namespaces *utilcache.LRUExpireCache
	wake       func(task client.ObjectKey)
	gate       *supply.Gate
	// results counts the bytes of the large results that are in memory, and sending the large invocations.
	results, sending *semaphore.Weighted

	mu sync.Mutex
	// unseen holds, by task and name, the Jobs that were asked for and are not in the cache.
	unseen map[client.ObjectKey]map[string]unseenJob
	// deleting holds the Jobs that are deleted, but still in the cache.
	deleting map[client.ObjectKey]bool
	// followers holds each task's releases, by pod UID.
	followers map[client.ObjectKey]map[string]*follower
	// slots bounds the logs that are followed on each node.
	slots map[string]chan struct{}
}

type unseenJob struct {
	supply.Pod
	namespace, taskUID string
}

// New returns a Sandbox that calls wake when there is news for a task. The manager's cache must have CacheOptions.
func New(ctx context.Context, mgr manager.Manager, streams Streams, artifacts *artifact.Store, install Site, wake func(client.ObjectKey)) (*Sandbox, error) {
	s := &Sandbox{
		results: semaphore.NewWeighted(maxResultBytes), sending: semaphore.NewWeighted(maxLargeSends),
		background: ctx, client: mgr.GetClient(), live: mgr.GetAPIReader(), artifacts: artifacts, streams: streams, install: install, namespaces: utilcache.NewLRUExpireCache(1024), wake: wake,
		unseen: map[client.ObjectKey]map[string]unseenJob{}, deleting: map[client.ObjectKey]bool{},
		followers: map[client.ObjectKey]map[string]*follower{}, slots: map[string]chan struct{}{},
	}
	s.gate = supply.NewGate(func(namespace string) []corev1.ResourceQuota { return s.quotas(ctx, namespace) })
	_, err := mgr.GetCache().GetInformer(ctx, &corev1.LimitRange{})
	return s, errors.Join(err, addIndexes(ctx, mgr.GetFieldIndexer()))
}
