// Package telemetry turns the changes in tasks' status into metrics, traces and log lines.
// It keeps nothing about a task, so a manager that takes over goes on where the last one stopped.
package telemetry

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	reins "reins.dev/reins/api/v1alpha1"
)

const flushTimeout = 5 * time.Second

// Observer is told of each status that the manager has stored.
type Observer struct {
	meters *meters
	// tracer is nil when no traces are wanted.
	tracer *tracer
	log    logr.Logger
}

// Setup registers the metrics, and sets up tracing as the standard OTEL_* variables say.
func Setup(ctx context.Context, mgr manager.Manager) (*Observer, error) {
	o := &Observer{meters: newMeters(metrics.Registry), log: mgr.GetLogger().WithName("tasks")}
	exporter, err := newExporter(ctx)
	if err != nil {
		return nil, err
	}
	if exporter != nil {
		if o.tracer, err = newTracer(ctx, exporter, mgr.GetCache(), o.log); err != nil {
			return nil, err
		}
	}
	// This runs on the leader only, so that a sum over the replicas counts each task once.
	return o, mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		if err := metrics.Registry.Register(census{mgr.GetCache()}); err != nil {
			return err
		}
		<-ctx.Done()
		if o.tracer != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
			defer cancel()
			if err := o.tracer.provider.Shutdown(ctx); err != nil {
				o.log.Error(err, "Could not send the last spans")
			}
		}
		return nil
	}))
}

// Observe records what happened between two states of a task. It does not block.
func (o *Observer) Observe(before, after *reins.AgentTask) {
	c := compare(before, after)
	o.meters.record(c)
	if o.tracer != nil {
		o.tracer.record(c)
	}
	o.write(c)
}

// write logs the main events of a task. It logs no text from people, models or tools.
func (o *Observer) write(c change) {
	task := c.task
	say := func(message string, values ...any) {
		o.log.Info(message, append([]any{"namespace", task.Namespace, "task", task.Name, "traceID", traceID(task.UID).String()}, values...)...)
	}
	if c.started {
		say("Task started", "agent", task.AgentRef().Name)
	}
	for _, step := range c.asked {
		say("Step waits for a person", "step", step.ID, "kind", step.Request.Kind, "digest", step.Digest)
	}
	for _, d := range c.decisions {
		say("Step decided", "step", d.step, "decision", d.Decision, "by", d.By, "approval", d.Approval)
	}
	for _, step := range c.steps {
		if step.Error != nil {
			say("Step failed", "step", step.ID, "tool", step.Tool, "reason", step.Error.Reason)
		}
	}
	if c.ended {
		say("Task ended", "phase", task.Status.Phase, "reason", reason(task.Status.End),
			"steps", len(task.Status.Steps), "modelCalls", task.Status.Usage.ModelCalls, "tokens", task.Status.Usage.Total())
	}
}
