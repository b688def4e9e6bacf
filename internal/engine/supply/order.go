package supply

import (
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
)

const (
	// A planned step's Job is started even on a busy cluster: it adds no work there, and a burst that starts all at
	// once ends sooner than one in waves. A Job that may go unused must not slow down another task.
	maxStartingForPlanned, maxStartingForGuess = 128, 3
	// replaceAfter paces the replacement of a Job that has failed.
	replaceAfter = 5 * time.Second
	// crowdedFor is how long a namespace counts as short of room after a step has said so.
	crowdedFor = 30 * time.Second
	// giveWayAfter is the age at which a spare is deleted where room is short. A younger one may be about to be used.
	giveWayAfter = 5 * time.Second
)

// Order is what to do about a task's Jobs.
type Order struct {
	Create []*registry.Tool
	Delete []string
	// Finished Jobs are to be deleted too, in no hurry: their results are stored, and their pods end by themselves.
	Finished []string
	// Spares counts the Jobs that no step waits for yet, and Unused those of Delete that never had a step.
	Spares, Unused int
	// WakeAt is when to order again if nothing happens. Zero means never.
	WakeAt time.Time
}

// Deletes reports whether the Order is done with a Job.
func (o *Order) Deletes(job string) bool {
	return slices.Contains(o.Delete, job) || slices.Contains(o.Finished, job)
}

// Capacity is how busy the other tasks keep the cluster.
type Capacity struct {
	// Starting counts their Jobs that are not ready yet.
	Starting int
	// Shared is true when any of them is active.
	Shared bool
	// Crowded is true when a step in this namespace has lately been short of room.
	Crowded bool
	// LastRelease is when a step in this namespace last got a pod.
	LastRelease time.Time
}

type balance struct {
	Order
	Capacity
	now time.Time
	// free holds the pods that nothing has claimed yet, the most useful first.
	free []Pod
}

// Balance keeps a Job for each step that waits and for each spare that is worth having, and deletes the others.
func Balance(pods []Pod, demand Demand, capacity Capacity, now time.Time) Order {
	b := &balance{Capacity: capacity, now: now}
	if demand.Crowded {
		b.Crowded = true
		b.wakeAt(now.Add(crowdedFor / 2)) // To say so again before that lapses.
	}
	for _, pod := range pods {
		b.sort(pod, demand.Used[pod.Job])
	}
	slices.SortStableFunc(b.free, func(x, y Pod) int { return worth(y) - worth(x) })
	for _, tool := range demand.Ready {
		b.claim(tool, true)
	}
	if b.Crowded {
		b.giveUp(func(pod Pod) bool { return b.reached(pod.Created.Add(giveWayAfter)) })
	}
	spare := func(tool *registry.Tool, maxStarting int) {
		if b.Spares < demand.MaxSpares && b.claim(tool, !b.Crowded && b.Starting+len(b.Create) < maxStarting) {
			b.Spares++
		}
	}
	for _, tool := range demand.Planned {
		spare(tool, maxStartingForPlanned)
	}
	for _, guess := range demand.Guesses {
		spare(guess.Tool, b.maxStarting(guess.Odds))
	}
	b.giveUp(func(Pod) bool { return true })
	return b.Order
}

func (b *balance) maxStarting(odds Odds) int {
	switch {
	case odds != Early && !b.Shared:
		return maxStartingForPlanned
	case odds == Likely:
		return maxStartingForGuess
	}
	return 0
}

func (b *balance) sort(pod Pod, use reins.TryOutcome) {
	switch {
	case pod.State == PodStopping:
		b.wakeAt(b.now.Add(StoppingPatience))
	case use == reins.TryRunning:
	case use == reins.TrySucceeded || use == reins.TryFailed:
		b.Finished = append(b.Finished, pod.Job)
	case use != "" || b.isSpent(pod):
		b.Delete = append(b.Delete, pod.Job)
	default:
		b.free = append(b.free, pod)
	}
}

// claim sets a free pod aside for a Tool, or else orders one if it may, and reports whether the Tool has one.
func (b *balance) claim(tool *registry.Tool, mayCreate bool) bool {
	if at := slices.IndexFunc(b.free, func(pod Pod) bool { return pod.Template == tool.Template }); at >= 0 {
		b.free = slices.Delete(b.free, at, at+1)
		return true
	}
	if mayCreate {
		b.Create = append(b.Create, tool)
	}
	return mayCreate
}

func (b *balance) giveUp(matches func(Pod) bool) {
	b.free = slices.DeleteFunc(b.free, func(pod Pod) bool {
		if !matches(pod) {
			return false
		}
		b.Delete = append(b.Delete, pod.Job)
		if !pod.Held {
			b.Unused++
		}
		return true
	})
}

// isSpent reports whether a Job that never had a step is of no more use. One with a problem is kept
// for a while, to show that problem and so that replacements do not come in a storm.
func (b *balance) isSpent(pod Pod) bool {
	switch {
	case pod.State == PodEnded:
		return pod.Problem == nil || b.reached(pod.Created.Add(replaceAfter))
	case pod.Crowded && pod.Name == "" && !pod.Held && b.LastRelease.After(pod.Created):
		// The Job controller backs off for up to a minute, though there may be room by now.
		return b.reached(pod.Created.Add(replaceAfter))
	}
	return pod.State == PodReady && b.reached(pod.Created.Add(usablePodAge))
}

func worth(pod Pod) int {
	switch {
	case pod.State == PodReady:
		return 3
	case pod.Problem != nil:
		return 0
	case pod.Name != "":
		return 2
	}
	return 1
}

// reached reports whether a moment has come, and asks to be woken for it if not.
func (b *balance) reached(moment time.Time) bool {
	b.wakeAt(moment)
	return !b.now.Before(moment)
}

func (b *balance) wakeAt(moment time.Time) {
	if moment.After(b.now) && (b.WakeAt.IsZero() || moment.Before(b.WakeAt)) {
		b.WakeAt = moment
	}
}
