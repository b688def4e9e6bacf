package engine_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/standin"
	"reins.dev/reins/internal/engine/supply"
)

func TestJobsStartAheadButNotPastAPerson(t *testing.T) {
	g := NewWithT(t)
	w := newWorld(t, "", pinned(call("a", "echo", ""), call("b", "echo", "", "a"), call("c", "pair", "", "b"), call("d", "echo", "", "c")))
	w.reconcile()
	g.Expect(w.Jobs).To(Equal(2))
	w.asks("c")
	g.Expect(w.Jobs).To(Equal(2))
	g.Expect(w.step("b").StartedAhead).To(BeTrue())
}

func TestJobsAtTheStart(t *testing.T) {
	chain := pinned(call("a", "echo", ""), call("b", "echo", "", "a"), call("c", "echo", "", "b"))
	branch := pinned(call("a", "echo", ""), call("b", "echo", "", "a"),
		`{id: if, type: Condition, when: "true", dependsOn: [a]}`, call("c", "echo", "", "if"), call("d", "echo", "", "c"))
	const question = `{input: Look.}`
	for name, tc := range map[string]struct {
		agent, task string
		capacity    supply.Capacity
		jobs        int
	}{
		"a chain":                         {"", chain, supply.Capacity{}, 3},
		"a chain beside others":           {"", chain, supply.Capacity{Shared: true, Starting: 9}, 3},
		"a chain on a very busy cluster":  {"", chain, supply.Capacity{Shared: true, Starting: 200}, 1},
		"a chain where room is short":     {"", chain, supply.Capacity{Crowded: true}, 1},
		"a chain with one spare allowed":  {`{maxSpares: 1}`, chain, supply.Capacity{}, 2},
		"a chain with none":               {`{maxSpares: 0}`, chain, supply.Capacity{}, 1},
		"a branch":                        {"", branch, supply.Capacity{}, 4},
		"a branch beside others":          {"", branch, supply.Capacity{Shared: true}, 2},
		"a model":                         {withModel, question, supply.Capacity{}, 3},
		"a model beside others":           {withModel, question, supply.Capacity{Shared: true}, 1},
		"a model while others start pods": {withModel, question, supply.Capacity{Shared: true, Starting: 3}, 0},
		"a model where room is short":     {withModel, question, supply.Capacity{Crowded: true}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tc.agent, tc.task)
			w.script(stop)
			var demand supply.Demand
			w.Observe = func(_ *standin.Task, decision *engine.Decision, _ *supply.Order) { demand = decision.Demand }
			w.reconcile()
			NewWithT(t).Expect(supply.Balance(nil, demand, tc.capacity, w.Now).Create).To(HaveLen(tc.jobs))
		})
	}
}

func TestAStepAnswersOnlyForThePodThatItNeeds(t *testing.T) {
	for name, tc := range map[string]struct {
		steps  []string
		failed []bool
	}{
		"a spare is held":       {[]string{call("a", "echo", ""), call("b", "echo", "", "a")}, []bool{false, false}},
		"a second step is held": {[]string{call("a", "echo", ""), call("b", "echo", "")}, []bool{false, true}},
	} {
		g, w := NewWithT(t), newWorld(t, "", pinned(tc.steps...))
		// The first pod is slow, and a quota has no room for another.
		over := w.Now.Add(2 * time.Minute)
		w.After(5*time.Minute, w.Touch)
		w.Adjust = func(in *engine.Input) {
			for i := 0; i < len(in.Steps.Pods) && w.Now.Before(over); i++ {
				pod := &in.Steps.Pods[i]
				pod.State = supply.PodStarting
				if i > 0 {
					pod.Held, pod.Crowded, pod.Problem = true, true, &reins.Cause{Reason: reins.ReasonQuota}
				}
			}
		}
		w.until(func() bool { return w.task.Done() })
		g.Expect([]bool{w.step("a").Error != nil, w.step("b").Error != nil}).To(Equal(tc.failed), name)
	}
}

func TestALongWaitInAMovingQueueIsNotHeldAgainstThePod(t *testing.T) {
	w := newWorld(t, "", pinned(call("a", "echo", "")))
	room := w.Now.Add(10 * time.Minute)
	w.At(room.Add(time.Minute), w.Touch)
	w.Adjust = func(in *engine.Input) {
		in.Steps.LastRelease = w.Now
		for i := 0; i < len(in.Steps.Pods) && w.Now.Before(room.Add(time.Minute)); i++ {
			pod := &in.Steps.Pods[i]
			pod.State, pod.Created = supply.PodStarting, room
			if w.Now.Before(room) {
				pod.Held, pod.Crowded, pod.Problem = true, true, &reins.Cause{Reason: reins.ReasonQuota}
			}
		}
	}
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
}
