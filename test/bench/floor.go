package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// endMark is printed after a step's output, and occurs in none.
const endMark = 0x04

// A floorJob is one step of the floor. Each channel is closed when its name comes true.
type floorJob struct {
	step
	name                 string
	needs                []*floorJob
	pod                  string
	running, done, ended chan struct{}
}

// timeFloor is a bare client that creates every Job at once, hands each its input through attach when
// the steps before it are done, and stores nothing. Under a quota it creates a Job whenever a pod has ended.
func (b *bench) timeFloor(ctx context.Context, w workload, image image) (time.Duration, error) {
	var order []*floorJob
	jobs := map[string]*floorJob{}
	for _, s := range w.steps {
		for task := range w.tasks {
			job := &floorJob{step: s, name: fmt.Sprint("floor-", task, "-", s.id),
				running: make(chan struct{}), done: make(chan struct{}), ended: make(chan struct{})}
			for _, id := range s.after {
				job.needs = append(job.needs, jobs[fmt.Sprint("floor-", task, "-", id)])
			}
			jobs[job.name], order = job, append(order, job)
		}
	}

	running, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	pods, err := b.changes(running, &corev1.PodList{}, b.namespace)
	if err != nil {
		return 0, err
	}
	go func() { cancel(follow(pods, jobs, w.quota > 0)) }()

	start := time.Now()
	var group errgroup.Group
	slots := cmp.Or(w.quota, len(order))
	for i, job := range order {
		group.Go(func() (err error) {
			if i >= slots {
				err = await(running, order[i-slots].ended)
			}
			if err == nil {
				err = b.runFloorJob(running, job, image, w.unattended)
			}
			if err != nil {
				cancel(err)
			}
			return err
		})
	}
	if group.Wait() != nil {
		return 0, context.Cause(running)
	}
	took := time.Since(start)
	cancel(nil)

	if err := b.DeleteAllOf(ctx, &batchv1.Job{}, client.InNamespace(b.namespace), client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
		return 0, err
	}
	return took, b.awaitQuiet(ctx)
}

func await(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// follow tells each Job of its pod, until one fails or the watch ends. A quota counts a pod until its
// phase says that it has ended, which is later than its container does.
func follow(pods watch.Interface, jobs map[string]*floorJob, byPhase bool) error {
	defer pods.Stop()
	ended := map[*floorJob]bool{}
	for event := range pods.ResultChan() {
		pod, ok := event.Object.(*corev1.Pod)
		if !ok || len(pod.Status.ContainerStatuses) == 0 {
			continue
		}
		job, state := jobs[pod.Labels[batchv1.JobNameLabel]], pod.Status.ContainerStatuses[0].State
		switch {
		case job == nil:
		case state.Running != nil && job.pod == "":
			job.pod = pod.Name
			close(job.running)
		case pod.Status.Phase == corev1.PodFailed, state.Terminated != nil && state.Terminated.ExitCode != 0:
			return fmt.Errorf("pod %s failed", pod.Name)
		case state.Terminated != nil && !ended[job] && (!byPhase || pod.Status.Phase == corev1.PodSucceeded):
			ended[job] = true
			close(job.ended)
		}
	}
	return errors.New("the watch of pods ended")
}

func (b *bench) runFloorJob(ctx context.Context, job *floorJob, image image, unattended bool) error {
	script := `read -r script; eval "$script"`
	if unattended {
		script = job.script
	}
	if err := b.Create(ctx, &batchv1.Job{ObjectMeta: b.named(job.name), Spec: batchv1.JobSpec{
		BackoffLimit: new(int32(0)), Template: corev1.PodTemplateSpec{Spec: floorPod(script, image, !unattended)},
	}}); err != nil {
		return err
	}
	if unattended {
		return await(ctx, job.ended)
	}
	if err := await(ctx, job.running); err != nil {
		return err
	}
	for _, need := range job.needs {
		if err := await(ctx, need.done); err != nil {
			return err
		}
	}
	if err := b.handOver(ctx, job); err != nil {
		return err
	}
	close(job.done)
	return nil
}

func floorPod(script string, image image, stdin bool) corev1.PodSpec {
	container := func(name string, command ...string) []corev1.Container {
		return []corev1.Container{{
			Name: name, Image: busybox, Command: command, Resources: stepResources,
			WorkingDir: "/dev/shm", // writable with no volume, which the kubelet would wait for
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}}
	}
	pod := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false),
		TerminationGracePeriodSeconds: new(int64(1)),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(65532)), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: container("step", "sh", "-c", script),
	}
	pod.Containers[0].Stdin = stdin
	if image.reference != "" {
		pod.InitContainers = container("copy", "cp", "/bin/busybox", "/shared/")
		pod.Volumes = []corev1.Volume{{Name: "shared", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
		mounts := []corev1.VolumeMount{{Name: "shared", MountPath: "/shared"}}
		pod.InitContainers[0].VolumeMounts, pod.Containers[0].VolumeMounts = mounts, mounts
	}
	return pod
}

// handOver sends the script, and returns as soon as all of its output has come back.
func (b *bench) handOver(ctx context.Context, job *floorJob) error {
	url := b.Clientset.CoreV1().RESTClient().Post().Namespace(b.namespace).Resource("pods").Name(job.pod).SubResource("attach").
		VersionedParams(&corev1.PodAttachOptions{Container: "step", Stdin: true, Stdout: true}, scheme.ParameterCodec).URL()
	executor, err := remotecommand.NewSPDYExecutor(b.Config, http.MethodPost, url)
	if err != nil {
		return err
	}
	// The runtime detaches stdout when stdin ends, so stdin stays open.
	open, keepOpen := io.Pipe()
	defer keepOpen.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{
		Stdin:  io.MultiReader(bytes.NewBufferString(fmt.Sprintf("%s && printf '\\%03o'\n", job.script, endMark)), open),
		Stdout: untilMark(cancel),
	})
	if errors.Is(context.Cause(ctx), errMarkSeen) {
		return nil
	}
	return cmp.Or(err, fmt.Errorf("the output of %s broke off", job.pod))
}

var errMarkSeen = errors.New("the step is done")

type untilMark context.CancelCauseFunc

func (cancel untilMark) Write(output []byte) (int, error) {
	if bytes.IndexByte(output, endMark) >= 0 {
		cancel(errMarkSeen)
	}
	return len(output), nil
}
