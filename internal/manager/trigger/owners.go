package trigger

import (
	"context"
	"reins.dev/reins/internal/workload"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// One payload may read this many pods, within this time. The rest are known by their names.
	maxPodReads = 200
	podReadTime = 3 * time.Second

	rememberedPods = 4096
	// An owner is remembered for longer than a cooldown, so that an alert that outlives its pod stays in its incident.
	ownerMemory      = defaultRepeatCooldown + time.Hour
	missingPodMemory = time.Minute
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=get

// owners finds the workloads of the pods that alerts name. It reads only those pods, and only their metadata.
type owners struct {
	live  client.Reader
	known *cache.LRUExpireCache
}

// finder returns the function that finds workloads for one payload. It cannot fail: a pod that is gone, is in another
// cluster or may not be read is known by its name.
func (o owners) finder(ctx context.Context) func(client.ObjectKey) string {
	reads, deadline := 0, time.Now().Add(podReadTime)
	return func(key client.ObjectKey) string {
		if known, ok := o.known.Get(key); ok {
			return known.(string)
		}
		if reads == maxPodReads || time.Now().After(deadline) ||
			len(validation.IsDNS1123Label(key.Namespace))+len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
			return workload.OfName(key.Name)
		}
		reads++
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		pod := &metav1.PartialObjectMetadata{}
		pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
		owner, memory := workload.OfName(key.Name), missingPodMemory
		if o.live.Get(ctx, key, pod) == nil {
			owner, memory = workload.OfPod(pod), ownerMemory
		}
		o.known.Add(key, owner, memory)
		return owner
	}
}
