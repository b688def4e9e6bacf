// Package controller wires the engine, the sandbox and the models to the cluster.
package controller

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/manager/ledger"
	"reins.dev/reins/internal/manager/sandbox"
	"reins.dev/reins/internal/manager/team"
	"reins.dev/reins/internal/manager/trust"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/record/artifact"
)

// Observer hears of each change to a task, once it is stored.
type Observer interface {
	Observe(before, after *reins.AgentTask)
}

// Options are what the controllers of tasks, Agents and Tools need besides the manager.
type Options struct {
	ToolboxImage string
	StepDefaults sandbox.Defaults
	// WholeCluster is true for a manager that serves every namespace. Only such a one serves shared Agents.
	WholeCluster bool
	// KeepSetups makes every task keep its Agent and Tools in an Artifact, for the archive.
	KeepSetups bool
	// Artifacts is shared with the archive, if there is one.
	Artifacts *artifact.Store
	Streams   sandbox.Streams
	Models    model.Caller
	Observers []Observer
}

// Configure sets what the manager caches: of the given namespaces or else of all, and never a Secret.
func Configure(options *manager.Options, namespaces []string) {
	options.Cache.DefaultTransform = cache.TransformStripManagedFields()
	options.Cache.ByObject = sandbox.CacheOptions()
	options.Cache.ByObject[&reins.AgentTask{}] = cache.ByObject{Transform: trimTask}
	if len(namespaces) == 0 {
		maps.Copy(options.Cache.ByObject, teamCacheOptions())
	}
	options.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &reins.Artifact{}, &reins.Session{}, &reins.Memory{}}}
	if len(namespaces) > 0 {
		options.Cache.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range namespaces {
			options.Cache.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
}

// trimTask keeps little of a task that has ended, so that memory does not grow with history.
// Such a copy must never be written back. client-go may apply a transform twice, which must change nothing.
func trimTask(object any) (any, error) {
	task, ok := object.(*reins.AgentTask)
	if !ok {
		return object, nil
	}
	task.ManagedFields = nil
	delete(task.Annotations, corev1.LastAppliedConfigAnnotation)
	if status := task.Status; task.Done() && status.End != nil {
		task.Spec.Input, task.Spec.Plan, task.Spec.Alerts = "", nil, nil
		task.Status = reins.AgentTaskStatus{
			Health: reins.Health{ObservedGeneration: status.ObservedGeneration}, Phase: status.Phase, End: &reins.Cause{Reason: status.End.Reason},
			StartTime: status.StartTime, CompletionTime: status.CompletionTime, Notifications: status.Notifications,
			Agent: status.Agent, Outcome: status.Outcome, Feedback: status.Feedback, Archive: status.Archive,
		}
		// A decision that ended the task may have yet to be announced.
		for _, step := range status.Steps {
			if len(step.Decisions) > 0 {
				task.Status.Steps = append(task.Status.Steps, reins.StepStatus{Step: reins.Step{ID: step.ID}, CompletionTime: step.CompletionTime, Decisions: step.Decisions})
			}
		}
	}
	return task, nil
}

// Setup adds the controllers of tasks, Agents and Tools. Their background work ends with ctx.
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	tools, tasks, agents := registry.New(), &waker{}, &waker{}
	book := ledger.New(tasks.wake)
	directory := team.Directory{Reader: mgr.GetClient(), Sharing: options.WholeCluster}
	if options.WholeCluster {
		if err := errors.Join(setupTeams(mgr, directory), mgr.Add(manager.RunnableFunc(trust.Keeper(mgr.GetClient(), mgr.GetAPIReader())))); err != nil {
			return err
		}
	}
	return errors.Join(
		setupTasks(ctx, mgr, options, directory, tools, book, tasks, agents),
		setupAgents(mgr, directory, tools, book, agents),
		setupTools(mgr, tools))
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// waker adds to a controller's queue from outside its watches. Until the controller starts, it does nothing:
// every object is reconciled then anyway.
type waker struct {
	queue atomic.Pointer[priorityqueue.PriorityQueue[reconcile.Request]]
}

func (w *waker) source() source.Source {
	return source.Func(func(_ context.Context, q queue) error { return w.attach(q) })
}

func (w *waker) attach(q queue) error {
	prioritised, ok := q.(priorityqueue.PriorityQueue[reconcile.Request])
	if !ok {
		return errors.New("the controller needs a priority queue")
	}
	w.queue.Store(&prioritised)
	return nil
}

func (w *waker) wake(key client.ObjectKey, urgency int) {
	w.add(key, priorityqueue.AddOpts{Priority: &urgency})
}

func (w *waker) add(key client.ObjectKey, options priorityqueue.AddOpts) {
	if q := w.queue.Load(); q != nil {
		(*q).AddWithOpts(options, reconcile.Request{NamespacedName: key})
	}
}
