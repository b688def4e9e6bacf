// Package upgrade_test upgrades the dev cluster from a released commit to this checkout, with tasks under way.
package upgrade_test

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/test/harness"
)

// released is the oldest commit whose stored objects must open.
const released = "429f633"

// Each Tool tells a server that it ran. That answers /wait only when the test lets it.
const manifests = `
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: call}
spec:
  description: Calls the server.
  risk: Low
  idempotent: false
  timeout: 10m
  lock: "{{ args.path }}"
  parameters: {properties: {path: {type: string}}}
  script: wget -qO- "%[1]s/$ARG_PATH"; echo "$ARG_PATH" >>notes
  sandbox: {network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: change}
spec:
  description: Calls the server, once that is approved.
  risk: High
  preview: [cat, notes]
  script: wget -qO- %[1]s/change; echo change >>notes
  sandbox: {network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: default}
spec: {tools: [call, change]}
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata: {name: running}
spec:
  plan:
    - {id: a, type: ToolCall, tool: call, args: {path: wait}}
    - {id: b, type: ToolCall, tool: call, args: {path: after}, dependsOn: [a]}
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata: {name: asking}
spec:
  plan:
    - {id: a, type: ToolCall, tool: call, args: {path: before}}
    - {id: b, type: ToolCall, tool: change, dependsOn: [a]}
`

func TestTasksThatAreUnderWayFinish(t *testing.T) {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	run := func(program string, args ...string) {
		out, err := exec.Command(program, args...).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s %q:\n%s", program, args, out)
	}
	cluster, err := harness.Connect()
	g.Expect(err).NotTo(HaveOccurred())
	old := filepath.Join(t.TempDir(), "reins")
	run("git", "clone", "--quiet", "--no-checkout", harness.Path(), old)
	run("git", "-C", old, "checkout", "--quiet", released)
	run(filepath.Join(old, "hack", "devcluster"), "up")
	upgrade := sync.OnceFunc(func() { run(harness.Path("hack", "deploy")) })
	t.Cleanup(upgrade)
	run(filepath.Join(old, "hack", "deploy"))

	var calls atomic.Int32
	proceed, waiting := make(chan struct{}), make(chan struct{}, 9)
	server, err := cluster.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if r.URL.Path == "/wait" {
			waiting <- struct{}{}
			select {
			case <-proceed:
			case <-t.Context().Done():
			}
		}
		fmt.Fprint(w, "answered")
	}))
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(server.Close)
	namespace, err := cluster.NewNamespace(t.Context(), "upgrade")
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(cluster.DeleteNamespace(context.Background(), namespace)).To(Succeed()) })
	await := func(name string, wanted func(*reins.AgentTask) bool) *reins.AgentTask {
		bounded, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		task, err := cluster.AwaitTask(bounded, namespace, name, wanted)
		g.Expect(err).NotTo(HaveOccurred())
		return task
	}

	g.Expect(cluster.ApplyYAML(t.Context(), namespace, fmt.Sprintf(manifests, server.URL))).To(Succeed())
	g.Eventually(waiting).Should(Receive())
	digest := await("asking", func(task *reins.AgentTask) bool { return task.Status.Phase == reins.PhaseWaitingHuman }).Status.Step("b").Digest
	g.Expect(await("running", func(*reins.AgentTask) bool { return true }).Status.Step("a").Release.Key).To(BeEmpty(), "the released manager must be the one at work")

	upgrade()
	g.Eventually(harness.Kubectl).WithArguments(t.Context(), "", "get", "pods", "--namespace", harness.SystemNamespace,
		"--output=jsonpath={.items[*].metadata.deletionTimestamp}").Should(BeEmpty())
	close(proceed)
	run(harness.Path("bin", "kubectl-reins"), "--kubeconfig", harness.Path("bin", "kubeconfig"), "--namespace", namespace, "approve", "asking", "b", "--digest", digest)

	for name, notes := range map[string]string{"running": "wait\nafter\n", "asking": "before\nchange\n"} {
		status := await(name, (*reins.AgentTask).Done).Status
		g.Expect(status.Phase).To(Equal(reins.PhaseSucceeded), status.Message)
		g.Expect(status.Steps).To(HaveEach(And(HaveField("Attempts", BeEquivalentTo(1)), HaveField("Result.Stdout", "answered"))))
		g.Expect(artifact.NewStore(cluster).Reader(t.Context(), namespace).Workspace(artifact.Layers(status.Steps))).
			To(ConsistOf(HaveField("Data", BeEquivalentTo(notes))))
	}
	g.Expect(calls.Load()).To(BeEquivalentTo(4))
}
