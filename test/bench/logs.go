package main

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reins.dev/reins/test/harness"
)

// logScript prints 100 MB in logLines lines: requests, with a stack trace among every thousand.
// It prepares a tenth of that and prints it ten times, to end before the kubelet comes to rotate the log.
const (
	logScript = `awk 'BEGIN { for (i = 1; i <= 80000; i++) {
		printf "2026-01-31 16:05:00,%03d INFO [http-%d] shop.web.Access - GET /api/orders/%d 200 took %dms client=10.0.%d.%d trace=%08x%08x\n",
			i % 1000, i % 8, i, i % 900, i % 9, i % 250, i * 7919, i * 10007
		if (i % 1000 == 0) printf "java.io.IOException: reset\n\tat shop.Db.read(Db.java:12)\n\tat shop.Web.serve(Web.java:40)\n"
	} }' >/tmp/part; for i in $(seq 10); do cat /tmp/part; done`
	logLines = 802400
)

// measureLogs times query-logs beside kubectl logs. Both run on this host, so that neither pays for a pod.
func measureLogs(ctx context.Context, b *bench) error {
	tool, err := buildTool(ctx, harness.Path("bin", "kubeconfig"))
	if err != nil {
		return err
	}
	defer tool.remove()
	pod, err := b.writeLog(ctx)
	if err != nil {
		return err
	}
	var floors, times []time.Duration
	for range max(b.runs, 3) {
		kubectl, start := exec.CommandContext(ctx, harness.Path("bin", "kubectl"), "logs", "--kubeconfig", tool.kubeconfig, "--namespace", b.namespace, pod), time.Now()
		if err := kubectl.Run(); err != nil {
			return fmt.Errorf("kubectl logs: %w", err)
		}
		floor := time.Since(start)
		summary, took, err := tool.run(ctx, "query-logs", fmt.Sprintf(`{"namespace": %q, "name": %q}`, b.namespace, pod))
		if err != nil {
			return err
		}
		if !strings.Contains(summary, fmt.Sprintf("(%d lines, ", logLines)) || !strings.Contains(summary, "IOException") {
			return fmt.Errorf("the summary is not of the whole log:\n%s", summary)
		}
		floors, times = append(floors, floor), append(times, took)
	}
	b.report("query-logs on a 100 MB log", fmt.Sprintf("%.2f x kubectl logs (%.1f s), peak %d MiB",
		median(times).Seconds()/median(floors).Seconds(), median(floors).Seconds(), tool.peakMiB), "1.5 x, in constant memory")
	return nil
}

// writeLog returns a finished pod whose log is whole. The kubelet rotates the logs of running containers
// every ten seconds, so it can take a few tries.
func (b *bench) writeLog(ctx context.Context) (string, error) {
	const tries = 8
	for try := range tries {
		pod := &corev1.Pod{ObjectMeta: b.named(fmt.Sprint("writer-", try)), Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), RunAsUser: ptr.To[int64](65532), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Containers: []corev1.Container{{
				Name: "app", Image: "busybox:1.35", Command: []string{"sh", "-c", logScript},
				SecurityContext: &corev1.SecurityContext{AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}},
			}},
		}}
		if err := b.Create(ctx, pod); err != nil {
			return "", err
		}
		if err := poll(ctx, func(ctx context.Context) (bool, error) {
			err := b.Get(ctx, client.ObjectKeyFromObject(pod), pod)
			return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed, err
		}); err != nil {
			return "", err
		}
		log, err := b.Clientset.CoreV1().Pods(b.namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).Stream(ctx)
		if err != nil {
			return "", err
		}
		size, err := io.Copy(io.Discard, log)
		log.Close()
		if err != nil || size >= 100e6 {
			return pod.Name, err
		}
		if err := b.Delete(ctx, pod); err != nil {
			return "", err
		}
	}
	return "", fmt.Errorf("the log was under 100 MB in each of %d tries: the kubelet rotated it, or the writer failed", tries)
}
