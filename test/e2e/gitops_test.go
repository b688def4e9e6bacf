package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

// argoHealth runs the shipped script for an object's kind as Argo CD does, with only the libraries that it always opens.
func argoHealth(object *unstructured.Unstructured) string {
	GinkgoHelper()
	var config corev1.ConfigMap
	patch, err := os.ReadFile(harness.Path("config/argocd/argocd-cm.yaml"))
	Expect(err).NotTo(HaveOccurred())
	Expect(yaml.Unmarshal(patch, &config)).To(Succeed())
	key := "resource.customizations.health.reins.dev_" + object.GetKind()
	Expect(config.Data).To(HaveKey(key))

	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	for name, open := range map[string]lua.LGFunction{lua.BaseLibName: lua.OpenBase, lua.TabLibName: lua.OpenTable} {
		Expect(state.CallByParam(lua.P{Fn: state.NewFunction(open), Protect: true}, lua.LString(name))).To(Succeed())
	}
	state.SetGlobal("obj", toLua(state, object.Object))
	Expect(state.DoString(config.Data[key])).To(Succeed())
	return state.GetField(state.Get(-1), "status").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
	case map[string]any:
		for name, item := range value {
			table.RawSetString(name, toLua(state, item))
		}
	}
	return table
}

// verdicts is what Argo CD and Flux each make of an object.
func verdicts(object *unstructured.Unstructured) string {
	GinkgoHelper()
	flux, err := kstatus.Compute(object)
	Expect(err).NotTo(HaveOccurred())
	return argoHealth(object) + "/" + flux.Status.String()
}

func (s space) verdicts(kind, name string) func() (string, error) {
	return func() (string, error) {
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(reins.GroupVersion.WithKind(kind))
		err := cluster.Get(ctx, s.key(name), object)
		return verdicts(object), err
	}
}

var _ = Describe("GitOps", Label("gitops"), func() {
	const healthy, failed, progressing, suspended = "Healthy/Current", "Degraded/Failed", "Progressing/InProgress", "Suspended/InProgress"
	var s space
	BeforeEach(func() { s = newSpace() })

	It("gives Argo CD and Flux the right verdict on each kind, at each stage", func() {
		By("not counting as ready what the manager has not seen")
		for kind, spec := range map[string]string{
			"AgentTask": "{input: hi}", "Agent": "{}", "Tool": gatedTool, "Trigger": "{schedule: {cron: '@yearly'}, task: {input: hi}}",
		} {
			object := &unstructured.Unstructured{}
			Expect(yaml.Unmarshal([]byte(manifest(kind, "unseen", spec)), object)).To(Succeed())
			object.SetNamespace(s.name)
			Expect(cluster.Create(ctx, object, client.DryRunAll)).To(Succeed())
			Expect(verdicts(object)).To(Equal(progressing), kind)
		}

		By("waiting for objects that arrive in any order")
		s.object("AgentTask", "t", "{session: s, plan: %s}", gatedPlan)
		s.object("Trigger", "nightly", "{schedule: {cron: '@yearly'}, task: {input: hi}}")
		s.await("t", func(task *reins.AgentTask) bool { return task.Status.Ready().Reason == reins.ReasonAgentNotFound })
		Expect(s.verdicts("AgentTask", "t")()).To(Equal(progressing))
		Expect(s.verdicts("Trigger", "nightly")()).To(Equal(progressing))
		s.object("Agent", "default", `{tools: [restart]}`)
		s.object("Tool", "restart", gatedTool)
		Eventually(s.verdicts("AgentTask", "t")).Should(Equal(suspended))

		alice := s.holder("alice", "reins-approver")
		stale, good := s.approvalOf("t", "alice"), s.approvalOf("t", "alice")
		stale.Spec.Digest = "sha256:" + strings.Repeat("0", 64)
		Expect(alice.Create(ctx, stale)).To(Succeed())
		Eventually(s.verdicts("Approval", stale.Name)).Should(Equal(failed))
		Expect(alice.Create(ctx, good)).To(Succeed())
		var sessions reins.SessionList
		Eventually(func() ([]reins.Session, error) {
			err := cluster.List(ctx, &sessions, client.InNamespace(s.name))
			return sessions.Items, err
		}).Should(HaveLen(1))
		for kind, name := range map[string]string{
			"AgentTask": "t", "Agent": "default", "Tool": "restart", "Trigger": "nightly", "Approval": good.Name, "Session": sessions.Items[0].Name,
		} {
			Eventually(s.verdicts(kind, name)).Should(Equal(healthy), kind)
		}

		By("failing fast on what cannot work")
		s.object("Trigger", "nightly", "{schedule: {cron: never}, task: {input: hi}}")
		s.object("Tool", "restart", `{description: d, risk: Low, command: [echo, "{{ 1 + }}"]}`)
		Eventually(s.verdicts("Trigger", "nightly")).Should(Equal(failed))
		Eventually(s.verdicts("Tool", "restart")).Should(Equal(failed))
	})

	It("fails the sync when the example's PostSync check does", func() {
		example, err := os.ReadFile(harness.Path("examples/gitops/post-sync.yaml"))
		Expect(err).NotTo(HaveOccurred())
		shop := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, strings.TrimPrefix(r.URL.Path, "/")) }))
		for answer, want := range map[string]string{"ok": healthy, "broken": failed} {
			local := strings.NewReplacer("http://checkout/healthz", shop+"/"+answer, "  name: smoke-test", "  name: "+answer).Replace(string(example))
			Expect(local).To(ContainSubstring(shop))
			s.apply(local)
			s.await(answer, (*reins.AgentTask).Done)
			Expect(s.verdicts("AgentTask", answer)()).To(Equal(want))
		}
	})

	It("runs a task once however often Git applies it, and keeps it", func() {
		witness := &harness.Counter{}
		s.object("Tool", "ping", `{description: Pings., risk: Low, command: [wget, -qO-, "%s/ran"], sandbox: {network: Open}}`, serve(witness))
		model, modelSpec := scripted(harness.Replies(`{"steps":[{"id":"a","type":"ToolCall","tool":"ping"}]}`, harness.Stop("Done.")))
		s.object("Agent", "default", `{model: %s, tools: [ping]}`, modelSpec)
		resync := func() *reins.AgentTask {
			s.object("AgentTask", "t", `{input: Ping it., cancel: false}`)
			var task reins.AgentTask
			Expect(cluster.Get(ctx, s.key("t"), &task)).To(Succeed())
			return &task
		}
		uid := resync().UID
		Eventually(resync).Should(HaveField("Status.Phase", reins.PhaseSucceeded))
		s.hasNoJobs()
		Consistently(resync, "2s", "200ms").Should(And(HaveField("UID", uid), HaveField("Generation", int64(1))))
		Expect(witness.Hits("/ran")).To(Equal(1))
		Expect(model.Requests()).To(HaveLen(2))
		Expect(resync().OwnerReferences).To(BeEmpty())

		Expect(cluster.ApplyYAML(ctx, s.name, manifest("AgentTask", "t", `{input: Ping it again.}`))).
			To(MatchError(ContainSubstring("create a task with a new name")))
	})

	It("lets self-heal undo neither an approval nor a cancel", func() {
		s.object("Tool", "restart", gatedTool)
		s.object("Agent", "default", `{tools: [restart]}`)
		const spec = `{cancel: false, plan: [{id: fix, type: ToolCall, tool: restart}, {id: q, type: Ask, message: "Go on?", dependsOn: [fix]}]}`
		s.object("AgentTask", "t", spec)
		approval := s.approvalOf("t", "alice")
		Expect(s.holder("alice", "reins-approver").Create(ctx, approval)).To(Succeed())
		s.await("t", func(task *reins.AgentTask) bool { return len(task.Status.Step("fix").Decisions) > 0 })
		Expect(cluster.Delete(ctx, approval)).To(Succeed())
		s.object("AgentTask", "t", spec)
		s.asks("t", "q")

		task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "t"}}
		Expect(cluster.Patch(ctx, task, mergePatch(`{"spec":{"cancel":true}}`))).To(Succeed())
		s.ends("t", reins.PhaseCancelled)
		s.object("AgentTask", "t", spec)
		Eventually(s.verdicts("AgentTask", "t")).Should(Equal(failed))
		Expect(s.ends("t", reins.PhaseCancelled).Status.Step("fix").Attempts).To(BeEquivalentTo(1))
	})
})
