package engine_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
)

func TestJobsStartAheadButNotPastAPerson(t *testing.T) {
	g := NewWithT(t)
	w := newWorld(t, "", pinned(call("a", "echo", ""), call("b", "echo", "", "a"), call("c", "pair", "", "b"), call("d", "echo", "", "c")))
	w.reconcile()
	g.Expect(w.jobs).To(Equal(2))
	w.asks("c")
	g.Expect(w.jobs).To(Equal(2))
	g.Expect(w.step("b").StartedAhead).To(BeTrue())
}

func TestJobsAtTheStart(t *testing.T) {
	chain := pinned(call("a", "echo", ""), call("b", "echo", "", "a"), call("c", "echo", "", "b"))
	branch := pinned(call("a", "echo", ""), call("b", "echo", "", "a"),
		`{id: if, type: Condition, when: "true", dependsOn: [a]}`, call("c", "echo", "", "if"), call("d", "echo", "", "c"))
	const question = `{input: Look.}`
	for name, tc := range map[string]struct {
		agent, task string
		capacity    engine.Capacity
		jobs        int
	}{
		"a chain":                         {"", chain, engine.Capacity{}, 3},
		"a chain beside others":           {"", chain, engine.Capacity{Shared: true, Starting: 9}, 3},
		"a chain on a very busy cluster":  {"", chain, engine.Capacity{Shared: true, Starting: 200}, 1},
		"a chain where room is short":     {"", chain, engine.Capacity{Crowded: true}, 1},
		"a chain with one spare allowed":  {`{maxSpares: 1}`, chain, engine.Capacity{}, 2},
		"a chain with none":               {`{maxSpares: 0}`, chain, engine.Capacity{}, 1},
		"a branch":                        {"", branch, engine.Capacity{}, 4},
		"a branch beside others":          {"", branch, engine.Capacity{Shared: true, Window: 50}, 2},
		"a model":                         {withModel, question, engine.Capacity{}, 4},
		"a model beside others":           {withModel, question, engine.Capacity{Shared: true, Window: 50}, 1},
		"a model once the window is full": {withModel, question, engine.Capacity{Shared: true, Starting: 3, Window: 3}, 0},
		"a model where room is short":     {withModel, question, engine.Capacity{Crowded: true}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tc.agent, tc.task)
			w.script(stop)
			w.adjust = func(in *engine.Input) { in.Capacity = tc.capacity }
			w.reconcile()
			NewWithT(t).Expect(w.jobs).To(Equal(tc.jobs))
			w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
		})
	}
}

func TestASpareGivesWayUnlessItIsSoonUsed(t *testing.T) {
	for stall, jobs := range map[time.Duration]int{0: 2, time.Minute: 3} {
		w := newWorld(t, "", pinned(call("a", "echo", ""), call("b", "echo", "", "a")))
		w.reconcile()
		over := w.now.Add(stall)
		w.adjust = func(in *engine.Input) {
			in.Capacity.Crowded = true
			// The first step's result is late.
			for uid := range in.Outcomes {
				if w.now.Before(over) {
					in.Outcomes[uid] = nil
				}
			}
		}
		w.after(4*time.Minute, func() { w.dirty = true })
		w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
		NewWithT(t).Expect(w.jobs).To(Equal(jobs), "with a step of %s", stall)
	}
}

func TestOnlyAJobWithAResultMayBeDeletedLater(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "echo", ""), call("b", "echo", "", "a"), call("c", "echo", "", "b")))
	var last engine.Input
	w.adjust = func(in *engine.Input) {
		if last.Task == nil && in.Task.Status.Step("a") != nil && in.Task.Status.Step("a").Release != nil && in.Outcomes[in.Task.Status.Step("a").Release.PodUID] != nil {
			last = *in
		}
	}
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	last.Task = last.Task.DeepCopy()
	last.Task.Spec.Cancel = true
	decision, err := engine.Next(last)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(decision.FinishedJobs).To(ConsistOf(w.step("a").Job))
	g.Expect(decision.DeleteJobs).To(ConsistOf(w.step("b").Job, w.step("c").Job))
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
		over := w.now.Add(2 * time.Minute)
		w.after(5*time.Minute, func() { w.dirty = true })
		w.adjust = func(in *engine.Input) {
			for i := 0; i < len(in.Pods) && w.now.Before(over); i++ {
				pod := &in.Pods[i]
				if pod.State = engine.PodStarting; i > 0 {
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
	room := w.now.Add(10 * time.Minute)
	w.timers = append(w.timers, timer{room.Add(time.Minute), func() { w.dirty = true }})
	w.adjust = func(in *engine.Input) {
		in.Capacity.LastRelease = w.now
		for i := 0; i < len(in.Pods) && w.now.Before(room.Add(time.Minute)); i++ {
			pod := &in.Pods[i]
			if pod.State, pod.Created = engine.PodStarting, room; w.now.Before(room) {
				pod.Held, pod.Crowded, pod.Problem = true, true, &reins.Cause{Reason: reins.ReasonQuota}
			}
		}
	}
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
}
