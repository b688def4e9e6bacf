// Package scale_test runs many tasks on simulated nodes. It checks that they all succeed, and prints the times.
package scale_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/simulated"
)

const (
	atOnce = 1000
	kept   = 10_000
)

var (
	oneStep  = reins.AgentTaskSpec{Plan: []reins.Step{{ID: "a", Type: reins.StepToolCall, Tool: "echo"}}}
	justStop = reins.AgentTaskSpec{Plan: []reins.Step{{ID: "end", Type: reins.StepStop, Message: "Nothing to do."}}}
)

type rig struct {
	*WithT
	*simulated.Cluster
	ctx context.Context //nolint:containedctx // The test's.
}

func TestScale(t *testing.T) {
	r := rig{WithT: NewWithT(t), ctx: t.Context()}
	r.SetDefaultEventuallyTimeout(20 * time.Minute)
	r.SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	var err error
	r.Cluster, err = simulated.Start()
	r.Expect(err).NotTo(HaveOccurred())
	defer func() { r.Expect(r.Stop()).To(Succeed()) }()
	stop, err := r.StartManager(manager.Options{})
	r.Expect(err).NotTo(HaveOccurred())
	defer func() { r.Expect(stop()).To(Succeed()) }()

	quiet := r.space("")
	t.Log("one task, with nothing else:", r.probe(quiet))
	for _, count := range []int{atOnce / 10, atOnce} {
		gate := make(chan struct{})
		r.Behave(simulated.Behavior{Gate: gate})
		space, began, ran := r.space(""), time.Now(), len(r.Runs())
		r.submit(space, count, oneStep)
		r.Eventually(r.Runs).Should(HaveLen(ran + count))
		starting := time.Since(began)
		r.Behave(simulated.Behavior{})
		t.Logf("one task, with %d running: %s", count, r.probe(quiet))
		began = time.Now()
		close(gate)
		r.drain(space)
		t.Logf("%d tasks at once: all running after %s, all ended %s after their steps", count, starting.Round(time.Millisecond), time.Since(began).Round(time.Millisecond))
	}

	stuck := &harness.Model{Script: func(harness.ModelRequest) harness.ModelReply { return harness.ModelReply{Delay: time.Hour} }}
	server, err := r.Serve(stuck)
	r.Expect(err).NotTo(HaveOccurred())
	defer server.Listener.Close()
	slow := r.space(fmt.Sprintf("mode: PlanOnly, model: {name: scripted, baseURL: %q}", server.URL))
	r.submit(slow, 200, reins.AgentTaskSpec{Input: "Think."})
	r.Eventually(stuck.Requests).Should(HaveLen(200))
	t.Log("one task, while 200 wait for a silent model in another namespace:", r.probe(quiet))
	r.Expect(r.DeleteAllOf(r.ctx, &reins.AgentTask{}, client.InNamespace(slow))).To(Succeed())

	stormy, began := r.space(""), time.Now()
	r.submit(stormy, kept, justStop)
	t.Logf("one task, with %d of a storm still to do in another namespace: %s", r.unfinished(stormy, kept), r.probe(quiet))
	r.drain(stormy)
	t.Logf("%d tasks with no step took %s", kept, time.Since(began).Round(time.Millisecond))
	t.Logf("one task, with %d kept: %s", kept, r.probe(quiet))
	r.reportSizes(t)
}

func (r rig) space(agent string) string {
	name, err := r.NewNamespace(r.ctx, "scale")
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(r.ApplyYAML(r.ctx, name, fmt.Sprintf(`---
{apiVersion: reins.dev/v1alpha1, kind: Tool, metadata: {name: echo}, spec: {description: Echoes., risk: Low, command: [echo], timeout: 30m,
  parameters: {properties: {text: {type: string}}}}}
---
{apiVersion: reins.dev/v1alpha1, kind: Agent, metadata: {name: default}, spec: {tools: [echo], maxConcurrentTasks: %d, %s}}`, atOnce, agent))).To(Succeed())
	return name
}

func (r rig) submit(namespace string, count int, spec reins.AgentTaskSpec) (last string) {
	var group errgroup.Group
	group.SetLimit(32)
	batch := time.Now().UnixNano()
	for i := range count {
		last = fmt.Sprint("t-", batch, "-", i)
		task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: last}, Spec: *spec.DeepCopy()}
		group.Go(func() error { return r.Create(r.ctx, task) })
	}
	r.Expect(group.Wait()).To(Succeed())
	return last
}

func (r rig) unfinished(namespace string, most int64) int {
	var tasks reins.AgentTaskList
	r.Expect(r.List(r.ctx, &tasks, &client.ListOptions{
		Namespace: namespace, Limit: most, FieldSelector: fields.OneTermNotEqualSelector("status.phase", string(reins.PhaseSucceeded)),
	})).To(Succeed())
	return len(tasks.Items)
}

func (r rig) drain(namespace string) {
	r.Eventually(r.unfinished).WithArguments(namespace, int64(1)).Should(BeZero())
}

func (r rig) finish(namespace string, spec reins.AgentTaskSpec) *reins.AgentTask {
	task, err := r.AwaitTask(r.ctx, namespace, r.submit(namespace, 1, spec), (*reins.AgentTask).Done)
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(task.Status.Phase).To(Equal(reins.PhaseSucceeded))
	return task
}

// probe runs one-step tasks one at a time, and describes their median time and the mean cost of a reconcile.
func (r rig) probe(namespace string) string {
	seconds, count := r.reconciles()
	times := make([]time.Duration, 21)
	for i := range times {
		began := time.Now()
		r.finish(namespace, oneStep)
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	secondsNow, countNow := r.reconciles()
	return fmt.Sprintf("%s; %.2f ms a reconcile", times[len(times)/2].Round(time.Millisecond), 1000*(secondsNow-seconds)/float64(countNow-count))
}

func (r rig) reconciles() (seconds float64, count uint64) {
	families, err := metrics.Registry.Gather()
	r.Expect(err).NotTo(HaveOccurred())
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if family.GetName() == "controller_runtime_reconcile_time_seconds" && series.GetLabel()[0].GetValue() == "agenttask" {
				return series.GetHistogram().GetSampleSum(), series.GetHistogram().GetSampleCount()
			}
		}
	}
	return 0, 0
}

// reportSizes prints the JSON that etcd holds for a task and its Artifacts.
func (r rig) reportSizes(t *testing.T) {
	t.Helper()
	for _, shape := range []struct{ rounds, outputBytes int }{{0, 0}, {3, 1 << 10}, {13, 4 << 10}} {
		model := &harness.Model{Script: func(request harness.ModelRequest) harness.ModelReply {
			if request.Number > shape.rounds || !strings.Contains(request.System, "# Tools") {
				return harness.ModelReply{Text: harness.Stop(logText(1, 1<<10))}
			}
			return harness.ModelReply{Text: fmt.Sprintf(`[{"tool": "echo", "args": {"text": %q}}]`, logText(request.Number, shape.outputBytes))}
		}}
		server, err := r.Serve(model)
		r.Expect(err).NotTo(HaveOccurred())
		space := r.space(fmt.Sprintf("limits: {maxTokens: 9000000}, model: {name: scripted, baseURL: %q, contextWindow: 200000}", server.URL))
		task := r.finish(space, reins.AgentTaskSpec{Input: "Why is checkout failing?"})
		server.Close()
		var artifacts reins.ArtifactList
		r.Expect(r.List(r.ctx, &artifacts, client.InNamespace(space))).To(Succeed())
		t.Logf("%d rounds of one step with %d bytes of output: task %d bytes, and %d Artifacts %d bytes",
			shape.rounds, shape.outputBytes, r.size(task), len(artifacts.Items), r.size(artifacts.Items))
	}
}

func (r rig) size(value any) int {
	encoded, err := json.Marshal(value)
	r.Expect(err).NotTo(HaveOccurred())
	return len(encoded)
}

// logText compresses about as well as a real log.
func logText(seed, size int) string {
	var out strings.Builder
	for i := 0; out.Len() < size; i++ {
		fmt.Fprintf(&out, "12:%02d:%02d INFO request %s served in %d ms\n", seed, i%60, text.Hash(seed, i)[:12], i*seed%900)
	}
	return out.String()
}
