package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

// A session is what the rows of one run share.
type session struct {
	*harness.Cluster
	runs      int
	argo      bool
	argoTimes map[string]time.Duration
	heading   string
}

// A bench is one row's namespace.
type bench struct {
	*session
	namespace string
}

func (s *session) measure(ctx context.Context, r row) error {
	ctx, cancel := context.WithTimeout(ctx, rowTimeout)
	defer cancel()
	namespace, err := s.NewNamespace(ctx, "bench")
	if err != nil {
		return err
	}
	err = r.measure(ctx, &bench{s, namespace})
	return errors.Join(err, s.DeleteNamespace(context.WithoutCancel(ctx), namespace))
}

// under prints a line, after its table's heading if the last line had another.
func (s *session) under(heading, line string) {
	if s.heading != heading {
		s.heading = heading
		fmt.Printf("\n%s\n", heading)
	}
	fmt.Println(line)
}

// report prints a figure that is not a workload's time.
func (s *session) report(what, figure, goal string) {
	const format = "%-58s %-50s %s"
	s.under(fmt.Sprintf(format, "Also", "Measured", "Goal"), fmt.Sprintf(format, what, figure, goal))
}

func (b *bench) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: b.namespace, Name: name}
}

func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, done)
}

// ready creates an object and waits for its Ready condition, so that its first reconcile is not timed.
func (b *bench) ready(ctx context.Context, object client.Object, health *reins.Health) error {
	if err := b.Create(ctx, object); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if err := poll(ctx, func(ctx context.Context) (bool, error) {
		err := b.Get(ctx, client.ObjectKeyFromObject(object), object)
		return meta.IsStatusConditionTrue(health.Conditions, reins.ConditionReady), err
	}); err != nil {
		return fmt.Errorf("%s is not Ready: %v: %w", object.GetName(), health.Conditions, err)
	}
	return nil
}

func (b *bench) addAgent(ctx context.Context, name string, spec reins.AgentSpec) error {
	agent := &reins.Agent{ObjectMeta: b.named(name), Spec: spec}
	return b.ready(ctx, agent, &agent.Status.Health)
}

// scripted serves a model until ctx ends.
func (b *bench) scripted(ctx context.Context, handler http.Handler) (*reins.Model, error) {
	server, err := b.Serve(handler)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() {
		server.CloseClientConnections()
		server.Close()
	})
	return &reins.Model{Name: "scripted", BaseURL: server.URL, Timeout: "20m"}, nil
}

// inParallel calls do for 0 to n-1, from a fixed number of clients.
func inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// changes watches a kind from now until ctx ends. It resumes when a busy API server drops the watch.
func (b *bench) changes(ctx context.Context, list client.ObjectList, namespace string) (watch.Interface, error) {
	if err := b.List(ctx, list, client.InNamespace(namespace), client.Limit(1)); err != nil {
		return nil, err
	}
	return watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return b.Watch(ctx, list, &client.ListOptions{Namespace: namespace, Raw: &options})
		},
	})
}

// timeAll creates the objects, and returns the time until the last has succeeded. list is an empty list of their kind.
func (b *bench) timeAll(ctx context.Context, list client.ObjectList, objects []client.Object, succeeded func(client.Object) (bool, error)) (time.Duration, error) {
	group, ctx := errgroup.WithContext(ctx)
	watcher, err := b.changes(ctx, list, b.namespace)
	if err != nil {
		return 0, err
	}
	defer watcher.Stop()
	pending := map[string]bool{}
	for _, object := range objects {
		pending[object.GetName()] = true
	}

	start := time.Now()
	group.Go(func() error {
		return inParallel(ctx, len(objects), func(ctx context.Context, i int) error { return b.Create(ctx, objects[i]) })
	})
	group.Go(func() error {
		for event := range watcher.ResultChan() {
			object, ok := event.Object.(client.Object)
			if !ok {
				return apierrors.FromObject(event.Object)
			}
			if done, err := succeeded(object); err != nil {
				return fmt.Errorf("%s: %w", object.GetName(), err)
			} else if done {
				delete(pending, object.GetName())
			}
			if len(pending) == 0 {
				return nil
			}
		}
		return fmt.Errorf("the watch ended with %d unfinished", len(pending))
	})
	err = group.Wait()
	return time.Since(start), err
}

// timeTasks runs n tasks of one spec.
func (b *bench) timeTasks(ctx context.Context, prefix string, n int, spec reins.AgentTaskSpec) (time.Duration, error) {
	tasks := make([]client.Object, n)
	for i := range tasks {
		tasks[i] = &reins.AgentTask{ObjectMeta: b.named(fmt.Sprint(prefix, "-", i)), Spec: *spec.DeepCopy()}
	}
	return b.timeAll(ctx, &reins.AgentTaskList{}, tasks, func(object client.Object) (bool, error) {
		task := object.(*reins.AgentTask)
		failed := slices.ContainsFunc(task.Status.Steps, func(s reins.StepStatus) bool { return s.Error != nil })
		if task.Done() && (task.Status.Phase != reins.PhaseSucceeded || failed) {
			return false, fmt.Errorf("not every step succeeded: %s: %s", task.Status.Phase, task.Status.Message)
		}
		return task.Done(), nil
	})
}

// awaitQuiet waits until the node has nothing left to tear down, which would be charged to the next run.
func (b *bench) awaitQuiet(ctx context.Context) error {
	return poll(ctx, func(ctx context.Context) (bool, error) {
		var jobs batchv1.JobList
		var pods corev1.PodList
		err := errors.Join(
			b.List(ctx, &jobs, client.InNamespace(b.namespace), client.Limit(1)),
			b.List(ctx, &pods, client.InNamespace(b.namespace), client.Limit(1)))
		return len(jobs.Items)+len(pods.Items) == 0, err
	})
}

// quantile interpolates between the two nearest values.
func quantile[T ~int64 | ~float64](values []T, q float64) T {
	sorted := slices.Sorted(slices.Values(values))
	at := q * float64(len(sorted)-1)
	low, high := sorted[int(at)], sorted[min(int(at)+1, len(sorted)-1)]
	return low + T(float64(high-low)*(at-float64(int(at))))
}

func median[T ~int64 | ~float64](values []T) T { return quantile(values, 0.5) }

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
