package web

import (
	"fmt"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
)

// timeline sets the model's time against the steps' and against the waits for people.
type timeline struct {
	Tracks []*track
	// Squeezed is true when waits for people are drawn shorter than they were.
	Squeezed bool
}

type track struct {
	Name string
	// Busy is the time in which the track had any bar.
	Busy time.Duration
	Bars []bar
	// Lanes is how many bars overlap at most.
	Lanes int
}

type bar struct {
	Title string
	Kind  string
	// X and Width are hundredths of the timeline's width.
	X, Width float64
	Lane     int

	start, end time.Time
}

func (t *track) add(kind, title string, start, end time.Time) {
	if !end.Before(start) {
		t.Bars = append(t.Bars, bar{Kind: kind, Title: title + ", " + view.Duration(end.Sub(start)), start: start, end: end})
	}
}

func newTimeline(task *reins.AgentTask, now time.Time) timeline {
	now = view.Until(task.Status.CompletionTime, now)
	model, steps, people := &track{Name: "Model"}, &track{Name: "Steps"}, &track{Name: "People"}
	for _, call := range task.Status.Calls {
		model.add("model", fmt.Sprintf("Call %d (%s)", call.Number, call.Purpose), call.StartTime.Time, view.Until(call.CompletionTime, now))
	}
	for i := range task.Status.Steps {
		step := &task.Status.Steps[i]
		var decided time.Time
		if step.Request != nil {
			var asked time.Time
			asked, decided = view.Wait(step, now)
			people.add("person", step.ID, asked, decided)
			if ready := readyAt(task, step, time.Time{}); step.Request.PreviewDigest != "" && step.Request.Serial == 1 && !ready.IsZero() {
				steps.add("starting", step.ID+" makes its preview", ready, asked)
			}
		}
		if step.Type != reins.StepToolCall && step.Type != reins.StepDelegate || step.StartTime == nil && !step.Waiting.Is(reins.WaitPod, reins.WaitRoom) {
			continue
		}
		start, end := view.Until(step.StartTime, now), view.Until(step.CompletionTime, now)
		if step.Request != nil && step.Request.Kind == reins.RequestUnknownOutcome {
			end, decided = step.Request.Time.Time, time.Time{}
		}
		if step.AwaitedSince != nil {
			people.add("person", step.ID+" waits for something outside", step.AwaitedSince.Time, end)
			end = step.AwaitedSince.Time
		}
		if ready := readyAt(task, step, decided); !ready.IsZero() && ready.Before(start) {
			steps.add("starting", step.ID+" waits to start", ready, start)
		}
		if step.StartTime != nil {
			steps.add(string(step.Phase), step.ID, start, end)
		}
	}

	t := timeline{Tracks: []*track{model, steps, people}}
	if len(model.Bars)+len(steps.Bars)+len(people.Bars) == 0 {
		return timeline{}
	}
	for _, track := range t.Tracks {
		track.pack()
	}
	t.scale(people)
	return t
}

// readyAt is when the last thing that a step waited for came: the start, its plan, another step or a decision.
func readyAt(task *reins.AgentTask, step *reins.StepStatus, decided time.Time) time.Time {
	moments := []time.Time{decided, view.Until(task.Status.StartTime, decided)}
	for _, call := range task.Status.Calls {
		if call.Purpose == reins.PurposePlan && call.Round < step.Round {
			moments = append(moments, view.Until(call.CompletionTime, decided))
		}
	}
	for _, id := range step.DependsOn {
		if earlier := task.Status.Step(id); earlier != nil {
			moments = append(moments, view.Until(earlier.CompletionTime, decided))
		}
	}
	return slices.MaxFunc(moments, time.Time.Compare)
}

// pack gives each bar the first lane that is free, and adds up the time that they cover.
func (t *track) pack() {
	slices.SortStableFunc(t.Bars, func(a, b bar) int { return a.start.Compare(b.start) })
	var lanes []time.Time
	var reached time.Time
	for i := range t.Bars {
		b := &t.Bars[i]
		// A step goes on in the lane where it waited to start.
		b.Lane = slices.IndexFunc(lanes, b.start.Equal)
		if b.Lane < 0 {
			b.Lane = slices.IndexFunc(lanes, b.start.After)
		}
		if b.Lane < 0 {
			b.Lane, lanes = len(lanes), append(lanes, b.end)
		}
		lanes[b.Lane] = b.end
		if b.start.After(reached) {
			reached = b.start
		}
		if b.end.After(reached) {
			t.Busy, reached = t.Busy+b.end.Sub(reached), b.end
		}
	}
	t.Lanes = max(len(lanes), 1)
}

// scale places the bars. An hour's wait for a person would leave no room for seconds of work, so the time in
// which nothing else went on gets at most a quarter of the width.
func (t *timeline) scale(people *track) {
	type change struct {
		at      time.Time
		working int
		waiting int
	}
	var changes []change
	for _, track := range t.Tracks {
		for _, b := range track.Bars {
			if track == people {
				changes = append(changes, change{at: b.start, waiting: 1}, change{at: b.end, waiting: -1})
			} else {
				changes = append(changes, change{at: b.start, working: 1}, change{at: b.end, working: -1})
			}
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })

	type spent struct{ work, wait float64 }
	var total spent
	before, open := map[int64]spent{}, change{at: changes[0].at}
	for _, next := range changes {
		gap := next.at.Sub(open.at).Seconds()
		if open.waiting > 0 && open.working == 0 {
			total.wait += gap
		} else {
			total.work += gap
		}
		before[next.at.UnixNano()] = total
		open = change{next.at, open.working + next.working, open.waiting + next.waiting}
	}
	squeeze := 1.0
	t.Squeezed = total.work > 0 && total.wait > total.work/3
	if t.Squeezed {
		squeeze = total.work / 3 / total.wait
	}
	x := func(at time.Time) float64 {
		s := before[at.UnixNano()]
		return 100 * (s.work + s.wait*squeeze) / max(total.work+total.wait*squeeze, 1e-9)
	}
	const thinnest = 0.4
	for _, track := range t.Tracks {
		for i := range track.Bars {
			b := &track.Bars[i]
			b.X = min(x(b.start), 100-thinnest)
			b.Width = max(x(b.end)-b.X, thinnest)
		}
	}
}
