package trigger

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/storm"
)

func TestWhichTasksDeserveARetry(t *testing.T) {
	const (
		read    = `{type: ToolCall, tool: logs, result: {}}`
		noPod   = `{type: ToolCall, tool: restart, error: {reason: ImagePull}}`
		changed = `{type: ToolCall, tool: restart, result: {}}`
	)
	for _, tc := range []struct {
		name, reason, status string
		want                 bool
	}{
		{"the model refused", reins.ReasonModelError, `steps: [` + read + `]`, true},
		{"the model stayed down", reins.ReasonModelUnavailable, `{}`, true},
		{"no Agent", reins.ReasonAgentNotFound, `{}`, true},
		{"no Secret", reins.ReasonSecretNotFound, `{}`, true},
		{"interrupted", reins.ReasonInterrupted, `{}`, true},
		{"a pod could not start", reins.ReasonStepFailed, `steps: [` + read + `, ` + noPod + `]`, true},
		{"a read's pod was lost", reins.ReasonStepFailed, `steps: [{type: ToolCall, tool: logs, error: {reason: Unknown}}]`, true},
		{"a runbook's model step failed", reins.ReasonStepFailed, `steps: [{type: ModelCall, error: {reason: ModelError}}]`, true},
		{"the day's tokens were gone", reins.ReasonLimitExceeded, `steps: [` + read + `]`, true},
		{"an answer with no Tool run", reins.ReasonCompleted, `steps: [` + noPod + `]`, true},
		{"an answer with some Tools run", reins.ReasonCompleted, `steps: [` + read + `, ` + noPod + `]`, false},
		{"an answer", reins.ReasonCompleted, `{}`, false},
		{"the model gave up", reins.ReasonStopped, `steps: [` + read + `]`, false},
		{"the task used up its limits", reins.ReasonLimitExceeded, `{usage: {outputTokens: 900}, steps: [` + read + `]}`, false},
		{"a command failed", reins.ReasonStepFailed, `steps: [{type: ToolCall, tool: logs, result: {}, error: {reason: ExitCode}}]`, false},
		{"cancelled", reins.ReasonCancelled, `steps: [` + noPod + `]`, false},
		{"after a change", reins.ReasonModelError, `steps: [` + changed + `]`, false},
		{"after what may have been a change", reins.ReasonStepFailed, `steps: [{type: ToolCall, tool: restart, error: {reason: Unknown}}]`, false},
		{"after a person was asked", reins.ReasonModelError, `steps: [{type: Ask, request: {}}]`, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			g, task := NewWithT(t), &reins.AgentTask{}
			g.Expect(yaml.UnmarshalStrict([]byte(tc.status), &task.Status)).To(Succeed())
			task.Status.End = &reins.Cause{Reason: tc.reason}
			g.Expect(deservesRetry(task, map[string]bool{"logs": true})).To(Equal(tc.want))
		})
	}
}

// retry does the Trigger's retries as a newly started leader would, and returns when the next is due.
func (r *rig) retry() time.Time {
	r.THelper()
	retrier := NewRetrier(r.store)
	r.Expect(retrier.Schedule(context.Background(), r.trigger, r.clock)).To(Succeed())
	next, err := retrier.Start(context.Background(), r.trigger, r.clock)
	r.Expect(err).NotTo(HaveOccurred())
	return next
}

func TestThePauseGrows(t *testing.T) {
	const s, m, h = time.Second, time.Minute, time.Hour
	for status, pauses := range map[string][]time.Duration{
		`{}`:                        {30 * s, 2 * m, 8 * m, 32 * m, h, h, h, h},
		`usage: {inputTokens: 900}`: {30 * s, 2 * m, 8 * m, 32 * m, 128 * m, 512 * m, 24 * h, 24 * h},
	} {
		t.Run(status, func(t *testing.T) {
			r, alert := newRig(t, "alertmanager: {}"), storm.Firing("alertname", "A")
			alert.StartsAt = epoch.Add(-h).Format(time.RFC3339)
			r.send(alert)
			for i, pause := range pauses {
				r.setStatus(r.tasks()[i], status)
				r.end(reins.ReasonModelError)
				r.Expect(r.retry()).To(BeTemporally("==", r.clock.Add(pause)))
				r.clock = r.clock.Add(pause - s)
				r.send(alert)
				r.retry()
				r.Expect(r.tasks()).To(HaveLen(i + 1))
				r.clock = r.clock.Add(s)
				// Whichever comes first starts the task: the Trigger itself, or a reminder.
				if i%2 == 1 {
					r.send(alert)
				}
				r.retry()
				r.Expect(r.tasks()).To(HaveLen(i + 2))
				r.Expect(r.tasks()[i+1].Spec.Alerts).To(Equal(r.tasks()[0].Spec.Alerts))
			}
		})
	}
}

func TestWhatStopsARetry(t *testing.T) {
	fires, clears := storm.Firing("alertname", "A"), storm.Resolved("alertname", "A")
	for name, tc := range map[string]struct {
		meanwhile func(*rig)
		open      int
	}{
		"nothing":                    {func(*rig) {}, 1},
		"the alert is resolved":      {func(r *rig) { r.send(clears) }, 0},
		"it is resolved and fires":   {func(r *rig) { r.send(clears); r.send(fires) }, 1},
		"no word of it for a day":    {func(r *rig) { r.clock = r.clock.Add(alertMemory) }, 0},
		"the Trigger is suspended":   {func(r *rig) { r.trigger.Spec.Suspend = true }, 0},
		"another fills up the queue": {func(r *rig) { r.send(storm.Firing("alertname", "B")) }, 1},
		"the next task is deleted": {func(r *rig) {
			r.clock = r.clock.Add(time.Minute)
			r.retry()
			r.retry()
			r.Expect(r.api.Delete(context.Background(), &r.tasks()[1])).To(Succeed())
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "alertmanager: {maxQueued: 1}")
			r.send(fires)
			r.end(reins.ReasonAgentNotFound)
			r.retry()
			tc.meanwhile(r)
			r.clock = r.clock.Add(time.Minute)
			r.retry()
			r.Expect(r.tasks()[1:]).To(HaveLen(tc.open))
		})
	}
}
