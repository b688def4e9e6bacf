package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/model"
)

var unavailable = &model.Error{Class: model.Transient, Message: "HTTP 503"}

func TestTasksOutlastAnOutage(t *testing.T) {
	for name, tc := range map[string]struct {
		outage    time.Duration
		task      string
		mostCalls int
	}{
		"three minutes":       {3 * time.Minute, `{input: Look.}`, 20},
		"six hours":           {6 * time.Hour, `{input: Look.}`, 260},
		"for ModelCall steps": {time.Hour, pinned(`{id: a, type: ModelCall, prompt: A}`, `{id: b, type: ModelCall, prompt: B}`, `{id: end, type: Stop}`), 110},
	} {
		t.Run(name, func(t *testing.T) {
			g, w := NewWithT(t), newWorld(t, `{model: {name: m}, limits: {timeout: 2m}}`, tc.task)
			back := w.Now.Add(tc.outage)
			w.reply = func(model.Request) (model.Reply, *model.Error) {
				if w.Now.Before(back) {
					return model.Reply{}, unavailable
				}
				return model.Reply{Text: stop}, nil
			}
			w.until(func() bool { return w.task.Status.PausedSince != nil })
			for i := range 29 {
				w.submit(fmt.Sprint("task-", i), w.task.Spec)
			}
			w.until(func() bool { return back.Sub(w.Now) < tc.outage/2 && w.task.Status.PausedSince != nil })
			g.Expect(w.task.Status.Ready()).To(And(HaveField("Reason", reins.ReasonModelUnavailable), HaveField("Message", ContainSubstring("HTTP 503"))))
			for _, task := range w.Tasks {
				g.Expect(task.Pods).To(BeEmpty())
				g.Expect(task.Status.Usage.Total()).To(BeZero())
			}
			w.until(func() bool { return !w.Now.Before(back) })
			g.Expect(len(w.requests)).To(BeNumerically("<=", tc.mostCalls))
			w.until(w.allEnded)
			g.Expect(w.Tasks).To(HaveEach(HaveField("Status.Phase", reins.PhaseSucceeded)))
			g.Expect(w.Now.Sub(back)).To(BeNumerically("<", min(tc.outage/4, 3*time.Minute)))
		})
	}
}

func TestAnOutageIsNotWaitedOutForEver(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, withModel, `{input: Look.}`)
	w.reply = func(model.Request) (model.Reply, *model.Error) { return model.Reply{}, unavailable }
	w.until(w.allEnded)
	g.Expect(w.task.Status.End).To(And(HaveField("Reason", reins.ReasonModelUnavailable), HaveField("Message", ContainSubstring("24 hours: HTTP 503"))))
	g.Expect(len(w.requests)).To(BeNumerically("<", 900))
}

func TestAPromptThatBreaksTheServerHoldsUpNoOtherTask(t *testing.T) {
	w := newWorld(t, withModel, `{input: poison}`)
	w.reply = func(request model.Request) (model.Reply, *model.Error) {
		if strings.Contains(whole(request), "poison") {
			return model.Reply{}, unavailable
		}
		return model.Reply{Text: stop}, nil
	}
	w.until(func() bool { return len(w.requests) == 10 })
	began := w.Now
	w.submit("sound", reins.AgentTaskSpec{Input: "Look."})
	w.until(func() bool { return w.task.Done() })
	NewWithT(t).Expect(w.task.Status.Phase).To(Equal(reins.PhaseSucceeded))
	NewWithT(t).Expect(w.Now.Sub(began)).To(BeNumerically("<", time.Minute))
}

func TestOtherTasksGoStraightToTheFallback(t *testing.T) {
	w := newWorld(t, `{model: {name: first}, fallbackModel: {name: second}}`, `{input: Look.}`)
	w.reply = func(model.Request) (model.Reply, *model.Error) {
		if calls := w.task.Status.Calls; !calls[len(calls)-1].Fallback {
			return model.Reply{}, &model.Error{Class: model.Transient, RetryAfter: 20 * time.Second}
		}
		return model.Reply{Text: stop}, nil
	}
	w.until(func() bool { return len(w.requests) == 3 })
	w.submit("later", w.task.Spec)
	NewWithT(t).Expect(w.ends(reins.PhaseSucceeded, reins.ReasonCompleted).Calls).To(HaveExactElements(HaveField("Model", "second")))
}

func TestAMissingSecretIsWaitedFor(t *testing.T) {
	for missing, reason := range map[time.Duration]string{time.Minute: reins.ReasonCompleted, time.Hour: reins.ReasonSecretNotFound} {
		w := newWorld(t, withModel, `{input: Look.}`)
		w.script(stop)
		until := w.Now.Add(missing)
		w.Adjust = func(in *engine.Input) {
			if w.Now.Before(until) {
				in.Models.MissingSecrets = map[*reins.Model]string{in.Agent.Model: `Secret "key" does not exist`}
			}
		}
		w.until(w.allEnded)
		NewWithT(t).Expect(w.task.Status.End.Reason).To(Equal(reason))
		NewWithT(t).Expect(slices.ContainsFunc(w.task.Versions, func(task *reins.AgentTask) bool { return task.Status.Waiting.Is(reins.WaitObject) })).To(BeTrue())
	}
}
