package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

// toolCall writes a step that both a pinned plan and a model's reply can hold.
func toolCall(id, tool, args string, after ...string) string {
	return fmt.Sprintf(`{"id": %q, "type": "ToolCall", "tool": %q, "args": %s, "dependsOn": %s}`,
		id, tool, args, strings.ReplaceAll(fmt.Sprintf("%q", after), " ", ","))
}

func stepList(steps ...string) string { return "[" + strings.Join(steps, ",") + "]" }

// pin creates a task with a pinned plan.
func (s space) pin(name string, steps ...string) {
	GinkgoHelper()
	s.object("AgentTask", name, "{plan: "+stepList(steps...)+"}")
}

var _ = Describe("The main job", Label("task"), Ordered, ContinueOnFailure, func() {
	var s space
	agent := func(name string, script func(harness.ModelRequest) harness.ModelReply) *harness.Model {
		model, spec := scripted(script)
		s.object("Agent", name, `{model: %s, tools: [query-logs, query-status, generate-report]}`, spec)
		return model
	}
	BeforeAll(func() {
		s = newSpace()
		for _, file := range []string{"config/tools/read.yaml", "config/tools/files.yaml", "examples/demo/shop.yaml"} {
			s.applyFile(file)
		}
		Expect(harness.Kubectl(ctx, "", "-n", s.name, "rollout", "status", "deployment/database", "--timeout=2m")).Error().NotTo(HaveOccurred())
	})

	It("gets a service's logs and writes a report, each in its own Job", func() {
		model := agent("default", harness.Replies(
			"<think>Logs first.</think>\n```json\n"+stepList(
				toolCall("get-logs", "query-logs", `"{\"name\": \"database\"}"`),
				toolCall("report", "generate-report", `{"title": "Database", "content": "It is up.", "evidence": "{{ steps.get-logs.stdout }}"}`),
			)+"\n```",
			harness.Stop("{{ steps.report.stdout }}")))
		s.object("AgentTask", "report", `{input: Get the recent logs of service database and write a short report}`)

		status := s.ends("report", reins.PhaseSucceeded).Status
		Expect(status.Result).To(And(ContainSubstring("# Database"), ContainSubstring("ready for connections on port 5432")))
		Expect(status.Step("get-logs").Job).To(And(HavePrefix(reins.StepPodPrefix), Not(Equal(status.Step("report").Job))))
		Expect(status.Usage.ModelCalls).To(BeEquivalentTo(2))
		first, second := model.Requests()[0], model.Requests()[1]
		Expect(first.System).To(And(Equal(second.System), ContainSubstring("## query-logs")))
		Expect(second.User).To(And(ContainSubstring("write a short report"), ContainSubstring("port 5432")))
		Eventually(harness.Kubectl).WithArguments(ctx, "", "-n", s.name, "events", "--for", "agenttask/report").Should(ContainSubstring("Succeeded"))
	})

	It("explains that a service does not exist", func() {
		agent("lost", harness.Replies(stepList(toolCall("logs", "query-logs", `{"name": "payments"}`)),
			`[{"type": "Stop", "outcome": "Failed", "message": "I cannot: {{ steps.logs.stderr }}"}]`))
		s.object("AgentTask", "lost", `{agent: lost, input: Get the recent logs of service payments and write a short report}`)
		status := s.ends("lost", reins.PhaseFailed).Status
		Expect(status.Result).To(And(ContainSubstring("payments"), ContainSubstring("checkout")))
		Expect(status.Usage.ModelCalls).To(BeEquivalentTo(2))
	})

	It("runs a session's tasks in order, remembers a deleted one, and shows another Agent nothing", func() {
		script := func(request harness.ModelRequest) harness.ModelReply {
			switch task, _, _ := strings.Cut(request.User, "\n\n"); {
			case strings.Contains(request.User, "# Round 1"):
				return harness.ModelReply{Text: harness.Stop("{{ steps.look.stdout }}")}
			case strings.Contains(task, "What is the status"):
				return harness.ModelReply{Text: stepList(toolCall("look", "query-status", `{"name": "checkout"}`))}
			case strings.Contains(request.User, "status of service checkout"):
				return harness.ModelReply{Text: stepList(toolCall("look", "query-logs", `{"name": "checkout"}`))}
			}
			return harness.ModelReply{Text: harness.Stop("Which service?")}
		}
		agent("talk", script)
		agent("stranger", script)
		const followUp = `{agent: %s, session: 事故 42, input: "If it is unhealthy, find the recent error logs"}`
		s.object("AgentTask", "z-first", `{agent: talk, session: 事故 42, input: "What is the status of service checkout?"}`)
		s.object("AgentTask", "a-second", followUp, "talk")
		second := s.ends("a-second", reins.PhaseSucceeded).Status
		first := s.ends("z-first", reins.PhaseSucceeded)
		Expect(second.Result).To(ContainSubstring("connecting to database:5433"))
		Expect(second.StartTime.Time).To(BeTemporally(">=", first.Status.CompletionTime.Time))

		Expect(cluster.Delete(ctx, first)).To(Succeed())
		s.object("AgentTask", "third", followUp, "talk")
		s.object("AgentTask", "other", followUp, "stranger")
		Expect(s.ends("third", reins.PhaseSucceeded).Status.Step("look")).NotTo(BeNil())
		Expect(s.ends("other", reins.PhaseSucceeded).Status.Result).To(Equal("Which service?"))
		s.hasNoJobs()
	})
})

var _ = Describe("A task", Label("task"), func() {
	var s space
	BeforeEach(func() {
		s = newSpace()
		s.object("Tool", "shell", shellTool, "{}")
	})

	It("takes function calls, and never runs text that only looks like one", func() {
		model := &harness.Model{Script: func(request harness.ModelRequest) harness.ModelReply {
			lookalike := stepList(shell("text", "echo from text"))
			return []harness.ModelReply{
				{Text: lookalike},
				{Text: lookalike, Calls: [][2]string{{"shell", `{"code": "echo from a call"}`}}},
				{Calls: [][2]string{{"finish", `{"outcome": "Succeeded", "message": "{{ steps.shell.stdout }}"}`}}},
			}[request.Number-1]
		}}
		s.secretWith("model", "apiKey", "key-for-tests\r\n")
		s.object("Agent", "default", `{tools: [shell], model: {name: scripted, baseURL: %q, replyMode: FunctionCalls,
			apiKeySecretRef: {name: model, key: apiKey}}}`, serve(model))
		s.object("AgentTask", "t", `{input: Say something.}`)
		status := s.ends("t", reins.PhaseSucceeded).Status
		Expect(status.Result).To(Equal("from a call\n"))
		Expect(status.Steps).To(HaveLen(2))
		Expect(model.Requests()[0].Header.Get("Authorization")).To(Equal("Bearer key-for-tests"))
		Expect(harness.Kubectl(ctx, "", "reins", "export", "-n", s.name, "t")).To(ContainSubstring("echo from text"))
	})

	It("names the cause of each kind of bad input", func() {
		answering := func(reply harness.ModelReply) string {
			_, spec := scripted(func(harness.ModelRequest) harness.ModelReply { return reply })
			return spec
		}
		closed, err := cluster.Serve(http.NotFoundHandler())
		Expect(err).NotTo(HaveOccurred())
		closed.Close()
		for name, model := range map[string]string{
			"prose":       answering(harness.ModelReply{Text: "I would check the pods first."}),
			"cut-off":     answering(harness.ModelReply{Text: harness.Stop("fine"), FinishReason: "length"}),
			"no-credit":   answering(harness.ModelReply{Status: 429, Text: `{"error":{"code":"insufficient_quota","message":"no credit"}}`}),
			"bad-gateway": answering(harness.ModelReply{Status: 502, Text: "upstream gone"}),
			"truncating":  answering(harness.ModelReply{Text: harness.Stop("fine"), PromptTokens: 2050}),
			"unreachable": fmt.Sprintf("{name: m, baseURL: %q}", closed.URL),
			"no-secret":   "{name: m, baseURL: " + closed.URL + ", apiKeySecretRef: {name: absent, key: k}}",
		} {
			s.object("Agent", name, `{model: %s, limits: {startTimeout: 2s}}`, model)
			s.object("AgentTask", name, `{agent: %s, input: %s}`, name, strings.Repeat("some words ", 4000))
		}
		s.object("Tool", "broken", `{description: x, risk: Low, parameters: {properties: {a: {}}}, command: [sh, -c, "echo {{ args.a }}"]}`)
		s.object("Agent", "default", `{tools: [shell, broken], limits: {startTimeout: 2s}}`)
		s.object("AgentTask", "no-agent", `{agent: absent, input: hi, limits: {startTimeout: 2s}}`)
		s.pin("unknown-tool", toolCall("a", "rm", "{}"))
		s.pin("broken-tool", toolCall("a", "broken", "{}"))
		s.pin("cycle", shell("a", "true", "b"), shell("b", "true", "a"))
		s.pin("bad-expression", shell("a", "{{ 1 + }}"))

		full := newSpace()
		full.apply("---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: records}, spec: {hard: {count/artifacts.reins.dev: 0}}}")
		full.object("Agent", "default", `{model: %s}`, answering(harness.ModelReply{Text: harness.Stop("fine"), Delay: time.Second}))
		full.object("AgentTask", "t", `{input: hi}`)

		for name, cause := range map[string]string{
			"prose": "InvalidPlan.*holds no plan", "cut-off": "InvalidPlan.*cut off", "no-credit": "ModelError.*tries: 1.*429.*no credit",
			"truncating": "ContextTooLong.*2050", "no-secret": `SecretNotFound.*"absent"`, "no-agent": `AgentNotFound.*"absent"`,
			"unknown-tool": `InvalidPlan.*unknown tool "rm"`, "broken-tool": "ToolNotFound.*would become code", "cycle": "InvalidPlan.*cycle",
			"bad-expression": "InvalidPlan.*Syntax error",
		} {
			ready := s.ends(name, reins.PhaseFailed).Status.Ready()
			Expect(ready.Reason+" "+ready.Message).To(MatchRegexp(cause), name)
		}
		for name, cause := range map[string]string{"bad-gateway": "502.*upstream gone", "unreachable": "refused"} {
			waiting := s.await(name, func(task *reins.AgentTask) bool { return task.Status.Waiting.Is(reins.WaitModel) })
			Expect(waiting.Status.Message).To(MatchRegexp("model is unavailable.*"+cause), name)
		}
		Expect(full.ends("t", reins.PhaseFailed).Status.End.Message).To(MatchRegexp("cannot be stored.*quota"))
		Expect(harness.Kubectl(ctx, "", "-n", s.name, "get", "tool/broken", "agent/default", "agent/no-secret")).
			To(MatchRegexp(`(?s)broken .* False .*become code.*default .* False .*"broken" is invalid.*no-secret .* False .*"absent"`))
		s.hasNoJobs()
	})

	It("stops its steps when it is cancelled or deleted, and passes no label on", func() {
		s.object("Agent", "default", `{tools: [shell]}`)
		for _, name := range []string{"cancelled", "deleted"} {
			s.apply(`---
{apiVersion: reins.dev/v1alpha1, kind: AgentTask, spec: {plan: %s},
  metadata: {name: %s, labels: {app.kubernetes.io/instance: demo}, annotations: {argocd.argoproj.io/tracking-id: demo}}}`,
				stepList(shell("big", "seq 99999"), shell("a", "sleep 999", "big"), shell("b", "true", "a")), name)
		}
		running := func(task *reins.AgentTask) bool {
			return task.Status.Step("a") != nil && task.Status.Step("a").Release != nil
		}
		cancelled, deleted := s.await("cancelled", running), s.await("deleted", running)

		var jobs batchv1.JobList
		var pods corev1.PodList
		var artifacts reins.ArtifactList
		for _, list := range []client.ObjectList{&jobs, &pods, &artifacts} {
			Expect(cluster.List(ctx, list, client.InNamespace(s.name))).To(Succeed())
			Expect(list).To(HaveField("Items", HaveEach(And(
				HaveField("Labels", Not(HaveKey("app.kubernetes.io/instance"))),
				HaveField("Annotations", Not(HaveKey("argocd.argoproj.io/tracking-id"))),
				HaveField("OwnerReferences", HaveLen(1))))))
		}

		Expect(cluster.Patch(ctx, cancelled, mergePatch(`{"spec": {"cancel": true}}`))).To(Succeed())
		Expect(cluster.Delete(ctx, deleted)).To(Succeed())
		status := s.ends("cancelled", reins.PhaseCancelled).Status
		Expect(status.Step("a").Error.Reason).To(Equal(reins.ReasonInterrupted))
		Expect(status.Step("b").Phase).To(Equal(reins.PhaseSkipped))
		s.hasNoJobs()
	})

	It("waits while its Agent is suspended or full, by priority, and within the day's budget", func() {
		_, model := scripted(func(harness.ModelRequest) harness.ModelReply {
			return harness.ModelReply{Text: harness.Stop("fine"), PromptTokens: 5000, Delay: 100 * time.Millisecond}
		})
		const agent = `{model: %s, suspend: %t, maxConcurrentTasks: 1, maxTokensPerDay: 10500}`
		s.object("Agent", "default", agent, model, true)
		for _, priority := range []int{1, 3, 2} {
			name := fmt.Sprint("p", priority)
			s.object("AgentTask", name, `{input: hi, priority: %d}`, priority)
			s.await(name, func(task *reins.AgentTask) bool { return task.Status.Ready().Reason == reins.ReasonSuspended })
		}
		s.object("Agent", "default", agent, model, false)
		first, second := s.ends("p3", reins.PhaseSucceeded).Status, s.ends("p2", reins.PhaseSucceeded).Status
		Expect(second.StartTime.Time).To(BeTemporally(">=", first.CompletionTime.Time))
		Expect(s.ends("p1", reins.PhaseFailed).Status.Message).To(ContainSubstring("maxTokensPerDay"))
		Eventually(harness.Kubectl).WithArguments(ctx, "", "-n", s.name, "get", "agent/default", "-o=jsonpath={.status.today.tokens}").
			Should(Equal(fmt.Sprint(first.Usage.Total() + second.Usage.Total())))
	})
})
