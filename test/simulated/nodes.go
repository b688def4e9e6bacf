package simulated

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"reins.dev/reins/internal/manager/sandbox"
	"reins.dev/reins/internal/runner/frame"
)

const nodeCount = 100

// Nodes stands in for the Job controller, the kubelets and the runners. Each Job gets a pod at once,
// whose runner prints its arguments.
type Nodes struct {
	client client.Client
	pods   atomic.Int64

	mu       sync.Mutex
	runners  map[string]*runner
	runs     []frame.Attempt
	behavior Behavior
}

// Behavior changes what new pods do. The zero value has them start and finish at once.
type Behavior struct {
	// Status, if set, is what a pod reports in place of running.
	Status *corev1.PodStatus
	// Gate, if set, holds each step until it is closed.
	Gate <-chan struct{}
}

type runner struct {
	gate <-chan struct{}
	// The Invocation is set before started is closed.
	frame.Invocation
	started chan struct{}
	once    sync.Once
}

// Running is the status of a pod whose runner waits.
func Running() corev1.PodStatus {
	return corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{
		{Name: sandbox.Container, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
	}}
}

// Behave sets what new pods do.
func (n *Nodes) Behave(behavior Behavior) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.behavior = behavior
}

// Runs returns the attempts that runners have taken so far.
func (n *Nodes) Runs() []frame.Attempt {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.runs[:len(n.runs):len(n.runs)]
}

func (n *Nodes) setup(_ context.Context, mgr manager.Manager) error {
	n.client = mgr.GetClient()
	return builder.ControllerManagedBy(mgr).Named("nodes").For(&batchv1.Job{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).Complete(reconcile.Func(n.reconcile))
}

func (n *Nodes) reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name + "-pod"}}
	var job batchv1.Job
	gone := apierrors.IsNotFound(n.client.Get(ctx, request.NamespacedName, &job))
	n.mu.Lock()
	behavior, known := n.behavior, n.runners[pod.Name] != nil
	if gone {
		delete(n.runners, pod.Name)
	} else if !known {
		n.runners[pod.Name] = &runner{gate: behavior.Gate, started: make(chan struct{})}
	}
	n.mu.Unlock()
	if gone {
		return reconcile.Result{}, client.IgnoreNotFound(n.client.Delete(ctx, pod, client.GracePeriodSeconds(0)))
	}
	if known {
		return reconcile.Result{}, nil
	}
	pod.Labels, pod.Annotations, pod.Spec = job.Spec.Template.Labels, job.Spec.Template.Annotations, job.Spec.Template.Spec
	pod.Spec.NodeName = fmt.Sprint("node-", n.pods.Add(1)%nodeCount)
	if err := n.client.Create(ctx, pod); err != nil {
		return reconcile.Result{}, err
	}
	pod.Status = Running()
	if behavior.Status != nil {
		pod.Status = *behavior.Status.DeepCopy()
	}
	return reconcile.Result{}, n.client.Status().Update(ctx, pod)
}

func (n *Nodes) runner(pod client.ObjectKey) (*runner, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if r := n.runners[pod.Name]; r != nil {
		return r, nil
	}
	return nil, apierrors.NewNotFound(corev1.Resource("pods"), pod.Name)
}

// Send gives a runner an invocation, of which it takes only the first.
func (n *Nodes) Send(_ context.Context, pod client.ObjectKey, data []byte) error {
	r, err := n.runner(pod)
	if err != nil {
		return err
	}
	var invocation frame.Invocation
	if err := frame.NewScanner(bytes.NewReader(data)).Next(&invocation); err != nil {
		return err
	}
	r.once.Do(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		r.Invocation, n.runs = invocation, append(n.runs, invocation.Attempt)
		close(r.started)
	})
	return nil
}

// Log returns a runner's log as it is written.
func (n *Nodes) Log(ctx context.Context, pod client.ObjectKey, _ bool) (io.ReadCloser, error) {
	r, err := n.runner(pod)
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	report := func(after <-chan struct{}, line func() []byte) bool {
		if after != nil {
			select {
			case <-after:
			case <-ctx.Done():
				return false
			}
		}
		_, err := writer.Write(line())
		return err == nil
	}
	go func() {
		defer writer.Close()
		if report(r.started, func() []byte { return frame.Encode(frame.Report{Event: frame.Started, Attempt: r.Attempt}) }) {
			report(r.gate, func() []byte {
				return frame.EncodeFinished(frame.Report{Event: frame.Finished, Attempt: r.Attempt, Result: &frame.Result{Command: &frame.Output{Stdout: r.Args}}}, r.Key)
			})
		}
	}()
	return reader, nil
}
