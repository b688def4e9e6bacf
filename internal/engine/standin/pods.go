package standin

import (
	"fmt"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/runner/frame"
)

// Pod is a pod with its runner.
type Pod struct {
	supply.Pod
	// Taken is the invocation that the runner took, and Log how that ended.
	Taken *frame.Invocation
	Log   *steps.Outcome
	// Gone is true for a pod that has been deleted, which a cache may go on showing.
	Gone bool
}

// Pod returns the task's pod with the given UID, which is Gone if there is none.
func (t *Task) Pod(uid string) *Pod {
	if at := slices.IndexFunc(t.Pods, func(pod *Pod) bool { return pod.UID == uid }); at >= 0 {
		return t.Pods[at]
	}
	return &Pod{Gone: true}
}

func (w *World) fulfil(t *Task, order *supply.Order) {
	for _, tool := range order.Create {
		w.Jobs++
		job := supply.Pod{Job: fmt.Sprint("job-", w.Jobs), Template: tool.Template, Created: w.Now}
		w.startPod(t, job, "a")
		if w.strikes() {
			w.startPod(t, job, "b") // The Job controller can make two.
		}
	}
	for _, pod := range slices.Clone(t.Pods) {
		if order.Deletes(pod.Job) && !pod.Gone {
			w.Lose(t, pod)
		}
	}
}

func (w *World) startPod(t *Task, job supply.Pod, suffix string) {
	pod := &Pod{Pod: job}
	pod.Name = job.Job + suffix
	pod.UID, t.Pods = pod.Name, append(t.Pods, pod)
	var start func()
	start = func() {
		t.dirty = true
		if w.Stall != nil {
			pod.Problem = w.Stall()
		}
		if pod.Problem == nil {
			pod.State = supply.PodReady
		} else if !pod.Gone {
			w.After(time.Second, start)
		}
	}
	w.After(time.Second, start)
	if w.strikes() {
		w.After(2*time.Second, func() { w.Lose(t, pod) })
	}
}

// Lose removes a pod with its log. The cache may take a while to notice.
func (w *World) Lose(t *Task, pod *Pod) {
	pod.Gone, pod.Log, t.dirty = true, nil, true
	if w.strikes() {
		w.After(time.Second, func() { w.Lose(t, pod) })
		return
	}
	t.Pods = slices.DeleteFunc(t.Pods, func(other *Pod) bool { return other == pod })
}

func (w *World) follow(t *Task, run steps.Run) {
	t.followed[run.Release.PodUID], t.outcomes[run.Release.PodUID] = run, nil
	sender, pod := w.leader, t.Pod(run.Release.PodUID)
	w.After(10*time.Millisecond, func() {
		// An invocation may or may not get through before its sender crashes.
		t.dirty = true
		if sender == w.leader || w.strikes() {
			w.deliver(t, pod, run)
		}
	})
}

// deliver is the runner's side: it takes the first invocation, and no other.
func (w *World) deliver(t *Task, pod *Pod, run steps.Run) {
	invocation := run.Invocation
	files, err := artifact.Reader(w.Read).Workspace(run.Workspace)
	if pod.Gone || pod.Taken != nil || err != nil {
		return
	}
	invocation.Files, pod.Taken = files, &invocation
	outcome := &steps.Outcome{NeverRan: true}
	if w.Now.Before(invocation.Expires) {
		outcome = w.Execute(t, invocation)
	}
	if outcome != nil {
		w.After(100*time.Millisecond, func() { pod.Log, t.dirty = outcome, true })
		w.After(time.Second, func() { pod.State, t.dirty = supply.PodEnded, true })
	}
}

// readLogs does what the manager's followers do.
func (t *Task) readLogs() {
	for uid, run := range t.followed {
		switch pod := t.Pod(uid); {
		case t.outcomes[uid] != nil:
		case pod.Gone:
			t.outcomes[uid] = &steps.Outcome{Lost: reins.Cause{Reason: reins.ReasonUnknown, Message: "the pod was deleted"}}
		case pod.Log != nil && pod.Taken.Attempt != run.Invocation.Attempt:
			t.outcomes[uid] = &steps.Outcome{NeverRan: true}
		default:
			t.outcomes[uid] = pod.Log
		}
	}
}
