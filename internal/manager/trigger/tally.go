package trigger

import (
	"context"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	reins "reins.dev/reins/api/v1alpha1"
)

var alertsTotal = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
	Name: "reins_alerts_total", Help: "Alerts received, by what became of them.",
}, []string{"outcome"})

// A series that begins at its first event shows no increase for it.
func init() {
	for outcome := range byOutcome(&reins.AlertCounts{}) {
		alertsTotal.WithLabelValues(outcome)
	}
}

func byOutcome(c *reins.AlertCounts) map[string]*int64 {
	return map[string]*int64{
		"started": &c.Started, "folded": &c.Folded, "suppressed": &c.Suppressed,
		"unmatched": &c.Unmatched, "resolved": &c.Resolved, "refused": &c.Refused,
	}
}

func sum(a, b reins.AlertCounts) reins.AlertCounts {
	more := byOutcome(&b)
	for outcome, n := range byOutcome(&a) {
		*n += *more[outcome]
	}
	return a
}

type tallyKey struct {
	client.ObjectKey
	uid types.UID
}

// tally gathers counts, so that a storm costs each Trigger one write a second and not one a request.
type tally struct {
	mu      sync.Mutex
	pending map[tallyKey]reins.AlertCounts
}

func (t *tally) record(trigger *reins.Trigger, counts reins.AlertCounts) {
	for outcome, n := range byOutcome(&counts) {
		alertsTotal.WithLabelValues(outcome).Add(float64(*n))
	}
	t.add(tallyKey{client.ObjectKeyFromObject(trigger), trigger.UID}, counts)
}

func (t *tally) add(key tallyKey, counts reins.AlertCounts) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pending == nil {
		t.pending = map[tallyKey]reins.AlertCounts{}
	}
	t.pending[key] = sum(t.pending[key], counts)
}

// +kubebuilder:rbac:groups=reins.dev,resources=triggers/status,verbs=patch

// flush adds the counts to the Triggers, and keeps for next time those that it could not.
func (t *tally) flush(ctx context.Context, store Store) {
	t.mu.Lock()
	pending := t.pending
	t.pending = nil
	t.mu.Unlock()
	for key, counts := range pending {
		err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			var trigger reins.Trigger
			if err := store.Live.Get(ctx, key.ObjectKey, &trigger); err != nil || trigger.UID != key.uid {
				return err
			}
			patch := client.MergeFromWithOptions(trigger.DeepCopy(), client.MergeFromWithOptimisticLock{})
			trigger.Status.Alerts = sum(trigger.Status.Alerts, counts)
			return store.Client.Status().Patch(ctx, &trigger, patch)
		})
		if client.IgnoreNotFound(err) != nil {
			log.FromContext(ctx).Error(err, "Could not store alert counts", "trigger", key.ObjectKey)
			t.add(key, counts)
		}
	}
}
