package trigger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/mask"
)

// maxPasses bounds how often one payload is decided again after losing a race.
const maxPasses = 10

var errQueueFull = errors.New("the Trigger's queue is full (maxQueued)")

// take acts on a payload. If it returns no error, every incident has its task, or needs none.
func (r *Receiver) take(ctx context.Context, trigger *reins.Trigger, p payload, token string) (reins.AlertCounts, error) {
	incidents, unmatched, err := gather(trigger, p.Alerts)
	if err != nil {
		return reins.AlertCounts{}, err
	}
	counts := reins.AlertCounts{Unmatched: unmatched}
	left, err := r.settle(ctx, trigger, incidents, p.Truncated > 0, token, &counts)
	for _, in := range left {
		count(&counts, decision{incident: in, outcome: refuse})
	}
	if err == nil && counts.Refused > 0 {
		err = errQueueFull
	}
	return counts, err
}

// settle returns the incidents that it could not deal with.
func (r *Receiver) settle(
	ctx context.Context, trigger *reins.Trigger, incidents []*incident, truncated bool, token string, counts *reins.AlertCounts,
) ([]*incident, error) {
	// A storm is nearly all repeats, which the cache can answer. A resolution comes once, so it never trusts the cache.
	tasks, err := r.store.Cached(ctx, trigger)
	if err != nil {
		return incidents, err
	}
	resolves := slices.ContainsFunc(incidents, func(in *incident) bool { return len(in.resolved) > 0 })
	decisions := decide(trigger, incidents, truncated, tasks, r.now())
	if !resolves && !slices.ContainsFunc(decisions, decision.writes) {
		for _, d := range decisions {
			count(counts, d)
		}
		return nil, nil
	}

	release, err := r.turns.wait(ctx, trigger.UID)
	if err != nil {
		return incidents, err
	}
	defer release()
	masker := mask.New(token)
	for pass := range maxPasses {
		// A write from a stale cache is refused, and decided again. Only the length of the queue could be misjudged.
		if tasks, err = r.store.Cached(ctx, trigger); pass > 0 || resolves || crowded(trigger, tasks, len(incidents)) {
			tasks, err = r.store.Current(ctx, trigger)
		}
		if err != nil {
			return incidents, err
		}
		var failure error
		decisions, incidents = decide(trigger, incidents, truncated, tasks, r.now()), nil
		for _, d := range decisions {
			if err = r.carryOut(ctx, trigger, d, masker); err == nil {
				count(counts, d)
				continue
			}
			incidents = append(incidents, d.incident)
			if failure == nil || lostRace(failure) {
				failure = err
			}
		}
		if err = failure; !lostRace(err) {
			break
		}
	}
	return incidents, err
}

func lostRace(err error) bool { return apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) }

func (r *Receiver) carryOut(ctx context.Context, trigger *reins.Trigger, d decision, masker *mask.Masker) error {
	var err error
	if d.outcome == start {
		err = r.store.Client.Create(ctx, incidentTask(trigger, d, masker))
	} else if d.mark != nil {
		err = r.store.mark(ctx, d, r.now())
	}
	if err != nil {
		return fmt.Errorf("storing a task: %w", err)
	}
	return nil
}

func count(counts *reins.AlertCounts, d decision) {
	counts.Resolved += int64(len(d.resolved))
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
