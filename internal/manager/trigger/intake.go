package trigger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/mask"
)

// maxPasses bounds how often one payload is decided again after losing a race.
const maxPasses = 10

var errQueueFull = errors.New("the Trigger's queue is full (maxQueued)")

// take acts on a payload. If it returns no error, every incident has its task, or needs none.
// One team's trouble holds up no other: their alerts are stored, and fold when the sender tries again.
func (r *Receiver) take(ctx context.Context, trigger *reins.Trigger, p payload, token string) (counts reins.AlertCounts, failure error) {
	parts, err := route(trigger, p, func(namespace string) (bool, error) {
		if namespace == "" {
			return false, nil
		}
		agent, err := r.store.Directory().Serves(ctx, namespace)
		return agent != "", err
	})
	if err != nil {
		return counts, err
	}
	workloadOf := r.owners.finder(ctx)
	for _, namespace := range slices.Sorted(maps.Keys(parts)) {
		local := trigger
		if namespace != trigger.Namespace {
			local = Routed(trigger, namespace)
		}
		more, err := r.takeInNamespace(ctx, local, parts[namespace], token, workloadOf)
		counts, failure = sum(counts, more), errors.Join(failure, err)
	}
	return counts, failure
}

func (r *Receiver) takeInNamespace(
	ctx context.Context, trigger *reins.Trigger, p payload, token string, workloadOf func(client.ObjectKey) string,
) (reins.AlertCounts, error) {
	news, unmatched, err := gather(trigger, p, workloadOf)
	if err != nil {
		return reins.AlertCounts{}, err
	}
	counts := reins.AlertCounts{Unmatched: unmatched}
	left, err := r.handle(ctx, trigger, news, token, &counts)
	for _, in := range left {
		count(&counts, decision{incident: in, outcome: refuse})
	}
	if err == nil && counts.Refused > 0 {
		err = errQueueFull
	}
	return counts, err
}

// handle decides on each incident and stores the outcome. It returns the incidents for which it could not.
func (r *Receiver) handle(ctx context.Context, trigger *reins.Trigger, news delivery, token string, counts *reins.AlertCounts) ([]*incident, error) {
	// A storm is nearly all repeats, which the cache can answer. A resolution comes only once, so it is never left to the cache.
	past, err := r.store.history(ctx, trigger, r.store.Cached)
	if err != nil {
		return news.incidents, err
	}
	decisions := decide(trigger, news, past, r.now())
	if len(news.resolved) == 0 && !slices.ContainsFunc(decisions, decision.writes) {
		for _, d := range decisions {
			count(counts, d)
		}
		return nil, nil
	}

	release, err := r.turns.wait(ctx, trigger.UID+types.UID(trigger.Namespace))
	if err != nil {
		return news.incidents, err
	}
	defer release()
	masker := mask.New(token)
	for pass := range maxPasses {
		// The API server refuses a write that rests on a stale task, so the first pass can use the cache. It does not
		// check the length of the queue, so a queue that is filling up is read live.
		past, err = r.store.history(ctx, trigger, r.store.Cached)
		if pass > 0 || len(news.resolved) > 0 || queueOf(trigger, past).crowdedBy(len(news.incidents)) {
			past, err = r.store.history(ctx, trigger, r.store.Current)
		}
		if err != nil {
			break
		}
		news.incidents, err = r.carryOutAll(ctx, trigger, decide(trigger, news, past, r.now()), masker, counts)
		if !lostRace(err) {
			break
		}
	}
	return news.incidents, err
}

// carryOutAll returns the incidents whose decisions failed. Its error is a lost race only if every failure was one.
func (r *Receiver) carryOutAll(
	ctx context.Context, trigger *reins.Trigger, decisions []decision, masker *mask.Masker, counts *reins.AlertCounts,
) (failed []*incident, failure error) {
	for _, d := range decisions {
		err := r.carryOut(ctx, trigger, d, masker)
		if err == nil {
			count(counts, d)
			continue
		}
		failed = append(failed, d.incident)
		if failure == nil || lostRace(failure) {
			failure = fmt.Errorf("storing a task: %w", err)
		}
	}
	return failed, failure
}

// lostRace reports whether a write failed because the task had been created, changed or deleted since it was read.
func lostRace(err error) bool {
	return apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) || errors.Is(err, errTaskGone)
}

func (r *Receiver) carryOut(ctx context.Context, trigger *reins.Trigger, d decision, masker *mask.Masker) error {
	if d.outcome == start {
		if err := r.store.Client.Create(ctx, incidentTask(trigger, d, masker)); err != nil {
			return err
		}
	}
	for _, e := range d.edits {
		err := r.store.apply(ctx, e)
		// Once the new task is stored, the alerts are in hand. An older task that has moved on since is left to carry on.
		if err != nil && (d.outcome != start || !lostRace(err)) {
			return err
		}
	}
	return nil
}

func count(counts *reins.AlertCounts, d decision) {
	counts.Resolved += d.resolved
	switch n := int64(len(d.firing)); d.outcome {
	case start:
		counts.Started++
		counts.Folded += n - 1
	case fold:
		counts.Folded += n
	case suppress:
		counts.Suppressed += n
	case refuse:
		counts.Refused += n
	case ignore:
	}
}
