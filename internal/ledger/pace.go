package ledger

import (
	"maps"
	"time"

	"reins.dev/reins/internal/engine"
)

const (
	firstWindow = 3
	// slowFactor is how many times the quickest start of its kind a start must take to count as slowed down.
	slowFactor = 2
	// quickestFor is how long a quickest start stands, so that a cluster which has changed is learned again.
	quickestFor = time.Hour
)

// pace learns how many pods the cluster can start at once, much as TCP learns what a link can carry: from
// whether they take longer than they might. That holds for one small node as for a thousand large ones.
type pace struct {
	window int
	// quickest is by pod template, since images and volumes differ in what they take.
	quickest map[string]start
}

type start struct {
	took time.Duration
	at   time.Time
}

func newPace() pace { return pace{window: firstWindow, quickest: map[string]start{}} }

// note takes in a pod that has just become ready, as one of so many that were starting.
func (p *pace) note(pod engine.Pod, starting int, now time.Time) {
	took := now.Sub(pod.Created)
	switch best, known := p.quickest[pod.Template]; {
	case !known || now.Sub(best.at) > quickestFor:
		maps.DeleteFunc(p.quickest, func(_ string, old start) bool { return now.Sub(old.at) > quickestFor })
		p.quickest[pod.Template] = start{took, now}
		return
	case took > slowFactor*best.took:
		p.window /= 2
		return
	case took < best.took:
		p.quickest[pod.Template] = start{took, now}
	}
	// A quick start says nothing of a window that was not filled.
	if starting >= p.window {
		p.window++
	}
}
