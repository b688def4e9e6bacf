package telemetry

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// meters take their labels only from namespaces and from words that the manager defines, so that no user, model or
// alert can add a series. Histograms have no namespace, which would multiply their buckets.
type meters struct {
	tasksEnded, taskFailures, stepsEnded, stepFailures, calls, tokens, requests, decisions *prometheus.CounterVec
	taskTime, queueTime, stepTime, startTime, callTime, waitTime                           *prometheus.HistogramVec
	cost                                                                                   *prometheus.CounterVec
	// zeroes each begin a namespace's known series, or increase() would miss the first event of each.
	zeroes []func(namespace string)
	seen   sync.Map
}

func newMeters(registry prometheus.Registerer) *meters {
	with := promauto.With(registry)
	var zeroes []func(string)
	counter := func(name, help, label string, known ...string) *prometheus.CounterVec {
		vec := with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"namespace", label})
		zeroes = append(zeroes, func(namespace string) {
			for _, value := range known {
				vec.WithLabelValues(namespace, value)
			}
		})
		return vec
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	machine := []float64{.01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900}
	human := []float64{1, 2.5, 5, 10, 30, 60, 120, 300, 900, 1800, 3600, 4 * 3600, 24 * 3600}
	m := &meters{
		tasksEnded:   counter("reins_tasks_ended_total", "Tasks that ended.", "phase", "Succeeded", "Failed", "Cancelled"),
		taskFailures: counter("reins_task_failures_total", "Tasks that failed, by why.", "reason"),
		stepsEnded:   counter("reins_steps_ended_total", "Steps that ended.", "phase", "Succeeded", "Failed", "Skipped"),
		stepFailures: counter("reins_step_failures_total", "Steps that failed, by why.", "reason", reins.ReasonStartTimeout, reins.ReasonExpired),
		calls:        counter("reins_model_calls_total", "Model calls that ended: OK, or why they gave nothing usable.", "outcome", "OK"),
		tokens:       counter("reins_tokens_total", "Tokens used. The cached ones are part of the input.", "kind", "input", "output", "cached"),
		requests:     counter("reins_requests_total", "Requests put to people.", "kind", "Approval", "Question", "UnknownOutcome"),
		decisions: counter("reins_decisions_total", "Decisions that were honoured.", "decision",
			"Approve", "Deny", "Answer", "Retry", "MarkDone", "MarkFailed"),
		cost: with.NewCounterVec(prometheus.CounterOpts{Name: "reins_model_cost_total", Help: "Cost of model calls, at the Agents' prices."}, []string{"namespace"}),

		taskTime:  histogram("reins_task_duration_seconds", "Time from a task's start to its end, without its pauses.", human, "phase"),
		queueTime: histogram("reins_task_queue_seconds", "Time from a task's creation, in whole seconds, to its start.", human),
		stepTime:  histogram("reins_step_duration_seconds", "Time that a Tool's command ran.", machine),
		startTime: histogram("reins_step_start_seconds", "Time that a ready step waited for its first pod, by whether that was started ahead.", machine, "ahead"),
		callTime:  histogram("reins_model_call_duration_seconds", "Time that a model call took.", machine, "purpose"),
		waitTime:  histogram("reins_request_wait_seconds", "Time that a request to a person was open.", human, "kind"),
	}
	m.zeroes = zeroes
	return m
}

func observe(vec *prometheus.HistogramVec, d time.Duration, labels ...string) {
	vec.WithLabelValues(labels...).Observe(max(d, 0).Seconds())
}

func (m *meters) record(c change) {
	namespace := c.task.Namespace
	if _, seen := m.seen.LoadOrStore(namespace, true); !seen {
		for _, zero := range m.zeroes {
			zero(namespace)
		}
		m.cost.WithLabelValues(namespace)
	}
	m.recordTask(c)
	for _, call := range c.calls {
		m.calls.WithLabelValues(namespace, cmp.Or(reason(call.Error), "OK")).Inc()
		observe(m.callTime, call.CompletionTime.Sub(call.StartTime.Time), string(call.Purpose))
		// A counter panics at a negative number, and these come from the model's server.
		for kind, n := range map[string]int64{"input": call.InputTokens, "output": call.OutputTokens, "cached": call.CachedTokens} {
			m.tokens.WithLabelValues(namespace, kind).Add(float64(max(n, 0)))
		}
		if cost, _ := strconv.ParseFloat(call.Cost, 64); cost > 0 {
			m.cost.WithLabelValues(namespace).Add(cost)
		}
	}
	for _, step := range c.released {
		observe(m.startTime, step.waited, strconv.FormatBool(step.ahead))
	}
	for _, step := range c.steps {
		m.stepsEnded.WithLabelValues(namespace, string(step.Phase)).Inc()
		if step.Error != nil {
			m.stepFailures.WithLabelValues(namespace, step.Error.Reason).Inc()
		}
		if step.Job != "" && step.Result != nil {
			observe(m.stepTime, time.Duration(step.Result.DurationMs)*time.Millisecond)
		}
	}
	for _, step := range c.asked {
		m.requests.WithLabelValues(namespace, string(step.Request.Kind)).Inc()
	}
	for _, step := range c.closed {
		observe(m.waitTime, c.at.Sub(step.Request.Time.Time), string(step.Request.Kind))
	}
	for _, d := range c.decisions {
		m.decisions.WithLabelValues(namespace, string(d.Decision)).Inc()
	}
}

func (m *meters) recordTask(c change) {
	status := &c.task.Status
	if c.started {
		observe(m.queueTime, status.StartTime.Sub(c.task.CreationTimestamp.Time))
	}
	if !c.ended {
		return
	}
	m.tasksEnded.WithLabelValues(c.task.Namespace, string(status.Phase)).Inc()
	if status.Phase == reins.PhaseFailed {
		m.taskFailures.WithLabelValues(c.task.Namespace, reason(status.End)).Inc()
	}
	if status.StartTime != nil {
		observe(m.taskTime, status.CompletionTime.Sub(status.StartTime.Time)-time.Duration(status.PausedMs)*time.Millisecond, string(status.Phase))
	}
}

var (
	tasksGauge  = prometheus.NewDesc("reins_tasks", "Tasks that have not ended.", []string{"namespace", "phase"}, nil)
	oldestGauge = prometheus.NewDesc("reins_oldest_request_seconds", "Age of the oldest open request to a person; 0 if there is none.", []string{"namespace"}, nil)
)

// census counts the tasks in the cache at each scrape. Counting changes would go wrong at each deletion and restart.
type census struct{ cache client.Reader }

func (census) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- tasksGauge
	descriptions <- oldestGauge
}

func (c census) Collect(samples chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var tasks reins.AgentTaskList
	if err := c.cache.List(ctx, &tasks, client.UnsafeDisableDeepCopy); err != nil {
		samples <- prometheus.NewInvalidMetric(tasksGauge, err)
		return
	}
	type standing struct {
		counts map[reins.Phase]float64
		oldest time.Duration
	}
	namespaces := map[string]*standing{}
	for i := range tasks.Items {
		task := &tasks.Items[i]
		if namespaces[task.Namespace] == nil {
			namespaces[task.Namespace] = &standing{counts: map[reins.Phase]float64{reins.PhasePending: 0, reins.PhaseRunning: 0, reins.PhaseWaitingHuman: 0}}
		}
		if task.Done() {
			continue
		}
		in := namespaces[task.Namespace]
		in.counts[cmp.Or(task.Status.Phase, reins.PhasePending)]++
		for j := range task.Status.Steps {
			if step := &task.Status.Steps[j]; step.NeedsPerson() {
				in.oldest = max(in.oldest, time.Since(step.Request.Time.Time))
			}
		}
	}
	for namespace, in := range namespaces {
		for phase, count := range in.counts {
			samples <- prometheus.MustNewConstMetric(tasksGauge, prometheus.GaugeValue, count, namespace, string(phase))
		}
		samples <- prometheus.MustNewConstMetric(oldestGauge, prometheus.GaugeValue, in.oldest.Seconds(), namespace)
	}
}
