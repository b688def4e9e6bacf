package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"reins.dev/reins/test/harness"
)

const manyWorkloads = 5000

// measureWorkloads times the Tools that judge a namespace, on an API server of its own that has no controllers.
// Each workload is a Deployment, a ReplicaSet and a pod of about 12 KB each, and the last by name is broken.
func measureWorkloads(ctx context.Context, b *bench) (err error) {
	environment := harness.NewEnvironment()
	config, err := environment.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, environment.Stop()) }()
	server, err := harness.New(config)
	if err != nil {
		return err
	}
	tool, err := buildTool(ctx, "")
	if err != nil {
		return err
	}
	defer tool.remove()
	tool.kubeconfig = filepath.Join(tool.folder, "kubeconfig")
	if err := os.WriteFile(tool.kubeconfig, environment.KubeConfig, 0o600); err != nil {
		return err
	}
	if err := inParallel(ctx, manyWorkloads, func(ctx context.Context, i int) error { return createWorkload(ctx, server, i) }); err != nil {
		return err
	}
	for _, name := range []string{"find-problems", "query-status"} {
		var floors, times []time.Duration
		tool.peakMiB = 0
		for range max(b.runs, 3) {
			floor, err := timeListing(ctx, server)
			if err != nil {
				return err
			}
			output, took, err := tool.run(ctx, name, "{}")
			if err != nil {
				return err
			}
			if !strings.Contains(output, workloadName(manyWorkloads-1)) || !strings.Contains(output, "cannot be pulled") {
				return fmt.Errorf("%s missed the broken workload:\n%s", name, output)
			}
			floors, times = append(floors, floor), append(times, took)
		}
		b.report(name+" on 5,000 workloads of 12 KB", fmt.Sprintf("%.2f x listing them (%.1f s), peak %d MiB",
			median(times).Seconds()/median(floors).Seconds(), median(floors).Seconds(), tool.peakMiB), "1.5 x, in 256 MiB")
	}
	return nil
}

// timeListing is a bare client that lists the same objects in the same pages, and keeps nothing.
func timeListing(ctx context.Context, server *harness.Cluster) (time.Duration, error) {
	apps, start := server.Clientset.AppsV1(), time.Now()
	lists := []func(metav1.ListOptions) (metav1.ListInterface, error){
		func(o metav1.ListOptions) (metav1.ListInterface, error) {
			return apps.Deployments("default").List(ctx, o)
		},
		func(o metav1.ListOptions) (metav1.ListInterface, error) {
			return apps.ReplicaSets("default").List(ctx, o)
		},
		func(o metav1.ListOptions) (metav1.ListInterface, error) {
			return server.Clientset.CoreV1().Pods("default").List(ctx, o)
		},
	}
	err := inParallel(ctx, len(lists), func(_ context.Context, i int) error {
		for options := (metav1.ListOptions{Limit: 250}); ; {
			page, err := lists[i](options)
			if err != nil || page.GetContinue() == "" {
				return err
			}
			options.Continue = page.GetContinue()
		}
	})
	return time.Since(start), err
}

func workloadName(i int) string { return fmt.Sprintf("app-%04d", i) }

func createWorkload(ctx context.Context, server *harness.Cluster, i int) error {
	labels := map[string]string{"app": workloadName(i)}
	container := corev1.Container{Name: "app", Image: "shop.invalid/app:1"}
	for n := range 24 {
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", n), Value: strings.Repeat(fmt.Sprintf("%04d.%03d ", i, n), 50)})
	}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
	child := func(owner metav1.Object, kind string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: owner.GetName() + "-x", Labels: labels, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}}
	}
	apps, pods, selector := server.Clientset.AppsV1(), server.Clientset.CoreV1().Pods("default"), &metav1.LabelSelector{MatchLabels: labels}
	deployment, err := apps.Deployments("default").Create(ctx, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: workloadName(i)}, Spec: appsv1.DeploymentSpec{Selector: selector, Template: template},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	set, err := apps.ReplicaSets("default").Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: child(deployment, "Deployment"), Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: template},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	template.Spec.NodeName = "node"
	pod, err := pods.Create(ctx, &corev1.Pod{ObjectMeta: child(set, "ReplicaSet"), Spec: template.Spec}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	status := corev1.ContainerStatus{Name: "app", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
	deployment.Status = appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: 1, UpdatedReplicas: 1}
	if i == manyWorkloads-1 {
		status = corev1.ContainerStatus{Name: "app", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull"}}}
	} else {
		deployment.Status.ReadyReplicas, pod.Status.Phase = 1, corev1.PodRunning
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{status}
	_, podErr := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	_, err = apps.Deployments("default").UpdateStatus(ctx, deployment, metav1.UpdateOptions{})
	return errors.Join(podErr, err)
}
