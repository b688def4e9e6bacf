package supply

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
)

var (
	now   = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	tools = []*registry.Tool{{Template: "t"}}
)

func TestBalance(t *testing.T) {
	ready := func(age time.Duration) []Pod {
		return []Pod{{Job: "j", Template: "t", State: PodReady, Created: now.Add(-age)}}
	}
	used := func(outcome reins.TryOutcome) Demand { return Demand{Used: map[string]reins.TryOutcome{"j": outcome}} }
	job, planned := []string{"j"}, Demand{Planned: tools, MaxSpares: 9}
	for name, tc := range map[string]struct {
		pods    []Pod
		demand  Demand
		crowded bool
		want    Order
	}{
		"a running try keeps its Job":         {ready(time.Hour), used(reins.TryRunning), true, Order{}},
		"a Job with a result can wait":        {ready(0), used(reins.TryFailed), false, Order{Finished: job}},
		"one that may still be at work can't": {ready(0), used(reins.TryLost), false, Order{Delete: job}},
		"a spare that nothing wants goes":     {ready(0), Demand{}, false, Order{Delete: job, Unused: 1}},
		"an old pod is replaced":              {ready(usablePodAge), Demand{Ready: tools}, false, Order{Delete: job, Create: tools}},
		"a young spare keeps its room":        {ready(time.Second), planned, true, Order{Spares: 1}},
		"an older one gives way":              {ready(giveWayAfter), planned, true, Order{Delete: job, Unused: 1}},
		"an early guess starts no Job":        {nil, Demand{Guesses: []Guess{{tools[0], Early}}, MaxSpares: 9}, false, Order{}},
		"but keeps one":                       {ready(0), Demand{Guesses: []Guess{{tools[0], Early}}, MaxSpares: 9}, false, Order{Spares: 1}},
	} {
		got := Balance(tc.pods, tc.demand, Capacity{Crowded: tc.crowded}, now)
		got.WakeAt = time.Time{}
		NewWithT(t).Expect(got).To(Equal(tc.want), name)
	}
}

func TestTasksShareTheCluster(t *testing.T) {
	g := NewWithT(t)
	var woken []types.NamespacedName
	load := NewLoad(func(task types.NamespacedName) { woken = append(woken, task) })
	own, other := types.NamespacedName{Namespace: "ns", Name: "own"}, types.NamespacedName{Namespace: "ns", Name: "other"}
	guess := Demand{Guesses: []Guess{{tools[0], Possible}}, MaxSpares: 9, Active: true}

	load.Arrive(other)
	g.Expect(load.Order(own, nil, guess, now).Create).To(BeEmpty())
	load.Order(other, nil, Demand{}, now)
	g.Expect([]bool{load.MayClear(own, now), load.MayClear(other, now)}).To(Equal([]bool{false, true}))
	g.Expect(load.Order(own, nil, guess, now).Create).To(HaveLen(1))
	g.Expect(load.MayClear(other, now)).To(BeFalse(), "a Job is starting")

	load.Order(other, nil, Demand{Crowded: true}, now)
	g.Expect(woken).To(ConsistOf(own))
	g.Expect([]bool{load.MayClear(own, now), load.MayClear(own, now.Add(crowdedFor))}).To(Equal([]bool{true, false}))
	load.Leave(own)
	load.Leave(other)
	g.Expect(load.spaces).To(BeEmpty())
	g.Expect(load.total).To(BeZero())
}
