package e2e_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
)

// toolbox installs sets of Tools, and a default Agent with no model that allows every Tool in the namespace.
func (s space) toolbox(sets ...string) {
	GinkgoHelper()
	names, err := scenario.Install(ctx, cluster, s.name, sets...)
	Expect(err).NotTo(HaveOccurred())
	s.object("Agent", "default", "{tools: %s}", text.JSON(names))
}

func toolStep(id, tool, args string, dependsOn ...string) reins.Step {
	step := scenario.Lookup{Tool: tool, Args: args}.Step(id)
	step.DependsOn = dependsOn
	return step
}

func (s space) startPlan(name string, steps ...reins.Step) {
	GinkgoHelper()
	s.object("AgentTask", name, "{plan: %s}", text.JSON(steps))
}

// toolOutputs waits for a task's end, and returns for each step "ok: " or "exit N: " and all that it printed.
func (s space) toolOutputs(name string) map[string]string {
	GinkgoHelper()
	outputs := map[string]string{}
	for _, step := range s.await(name, (*reins.AgentTask).Done).Status.Steps {
		if step.Result == nil {
			outputs[step.ID] = "did not run: " + step.Skipped + text.JSON(step.Error)
			continue
		}
		result, err := artifact.NewStore(cluster).Reader(ctx, s.name).Result(&step)
		Expect(err).NotTo(HaveOccurred())
		verdict := "ok: "
		if step.Error != nil {
			verdict = fmt.Sprintf("exit %d: ", result.ExitCode)
		}
		outputs[step.ID] = verdict + result.Stdout + result.Stderr
		GinkgoWriter.Printf("--- %s\n%s\n", step.ID, outputs[step.ID])
	}
	return outputs
}

// grant approves a step's request as the cluster's administrator.
func (s space) grant(task string, step *reins.StepStatus) {
	GinkgoHelper()
	GinkgoWriter.Printf("--- preview of %s\n%s\n", step.ID, step.Request.Preview)
	self := &authenticationv1.SelfSubjectReview{}
	Expect(cluster.Create(ctx, self)).To(Succeed())
	Expect(cluster.Create(ctx, &reins.Approval{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, GenerateName: "grant-"},
		Spec: reins.ApprovalSpec{
			Task: task, Step: step.ID, Tool: step.Tool, Digest: step.Digest, Decision: reins.DecisionApprove, By: self.Status.UserInfo.Username,
		},
	})).To(Succeed())
}

func (s space) deploymentNamed(name string) *appsv1.Deployment {
	GinkgoHelper()
	deployment := &appsv1.Deployment{}
	Expect(cluster.Get(ctx, s.key(name), deployment)).To(Succeed())
	return deployment
}

// rolledOut waits until each Deployment runs exactly one pod, of its latest template.
func (s space) rolledOut(names ...string) {
	GinkgoHelper()
	for _, name := range names {
		Eventually(func() bool {
			d := s.deploymentNamed(name)
			return d.Status.ObservedGeneration == d.Generation && d.Status.Replicas == 1 && d.Status.UpdatedReplicas == 1 && d.Status.AvailableReplicas == 1
		}).Should(BeTrue(), name)
	}
}

func (s space) podOfApp(app string) string {
	GinkgoHelper()
	var pods corev1.PodList
	Expect(cluster.List(ctx, &pods, client.InNamespace(s.name), client.MatchingLabels{"app": app})).To(Succeed())
	Expect(pods.Items).To(HaveLen(1))
	return pods.Items[0].Name
}

// vacantAddress returns an address on this host for another program to listen at.
func vacantAddress(host string) string {
	GinkgoHelper()
	ports, err := harness.FreePorts(1)
	Expect(err).NotTo(HaveOccurred())
	return net.JoinHostPort(host, fmt.Sprint(ports[0]))
}

var _ = Describe("The toolbox", Label("toolbox"), func() {
	It("shows the decisive fact of every scenario in two calls and 2,000 tokens", func() {
		s := newSpace()
		var preparing errgroup.Group
		var steps []reins.Step
		for _, sc := range scenario.Plain {
			preparing.Go(func() error { return scenario.NewSite(cluster, s.name).Stage(ctx, sc) })
			Expect(len(sc.Evidence)).To(BeNumerically("<=", 2))
			steps = append(steps, sc.Plan...)
			for i, call := range sc.Evidence {
				step := call.Step(fmt.Sprint(sc.Name, i))
				for _, earlier := range sc.Plan {
					step.DependsOn = append(step.DependsOn, earlier.ID)
				}
				steps = append(steps, step)
			}
		}
		s.toolbox("read", "files", "data", "documents")
		Expect(preparing.Wait()).To(Succeed())
		s.startPlan("evidence", append(steps, toolStep("overview", "query-status", `{}`))...)
		outputs := s.toolOutputs("evidence")
		for _, sc := range scenario.Plain {
			output := strings.TrimPrefix(outputs[sc.Name+"0"], "ok: ") + outputs[sc.Name+"1"]
			_, missing := sc.Facts.Split(output)
			Expect(missing).To(BeEmpty(), "%s:\n%s", sc.Name, output)
			Expect(prompt.Estimate(output)).To(BeNumerically("<", 2000), sc.Name)
			GinkgoWriter.Printf("tokens %s %d\n", sc.Name, prompt.Estimate(output))
		}
		Expect(outputs["overview"]).To(MatchRegexp(`(?s)Problems:.*Deployment trainer: UNHEALTHY.*Fine:.*Deployment frontend`))
		Expect(outputs["overview"]).NotTo(ContainSubstring(reins.StepPodPrefix))
	})

	It("reads the cluster, files and servers, and says what to try when it cannot", func() {
		s := newSpace()
		prometheus := vacantAddress(cluster.ListenIP)
		launched(nil, "prometheus", "--config.file=/dev/null", "--web.listen-address="+prometheus, "--storage.tsdb.path="+GinkgoT().TempDir())
		url := serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "draining", http.StatusServiceUnavailable) }))
		s.apply(scenario.App{Name: "web-api", Script: `for i in $(seq 300); do echo "served $i in 3ms"; done; echo 'ERROR disk full'; ` + scenario.Idle}.YAML())
		s.apply(`
apiVersion: v1
kind: ConfigMap
metadata: {name: reins-tools}
data: {prometheusURL: %q, allowedHosts: %q}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: reins-documents}
data: {oncall.md: "Page the database team."}
---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: opensesame}
`, "http://"+cluster.Advertise(prometheus), strings.TrimPrefix(url, "http://"))
		s.toolbox("read", "files", "data", "documents", "metrics", "http")
		s.rolledOut("web-api")

		checks := []struct {
			step reins.Step
			want string
		}{
			{toolStep("logs", "query-logs", `{"name": "web-api"}`), `(?s)^ok: .*served 1 in 3ms \[first of 300\].*served 1\.\.300\].*ERROR disk full`},
			{toolStep("filter", "query-logs", `{"name": "deploy/web-api", "filter": "error", "since": "1h"}`), `^ok: Log of .*\n.*ERROR disk full\n$`},
			{toolStep("previous", "query-logs", `{"name": "web-api", "previous": true}`), `^ok: .*\n.*has not restarted`},
			{toolStep("absent", "query-logs", `{"name": "web"}`), `^exit 1: .*no workload, service or pod "web"; there are web-api\n`},
			{toolStep("events", "query-events", `{"name": "web-api"}`), `(?s)^ok: .*ScalingReplicaSet`},
			{toolStep("list", "list-resources", `{"kind": "cm"}`), `(?s)^ok: NAME \| DATA.*reins-tools \| 2`},
			{toolStep("get", "get-resource", `{"kind": "Deployment", "name": "web-api"}`), `(?s)^ok: .*name: START_SECRET\s+value: '\[masked\]'`},
			{toolStep("describe", "describe-resource", `{"kind": "deployments.apps", "name": "web-api"}`), `(?s)^ok: .*START_SECRET: \[masked\].*Events:`},
			{toolStep("secret", "get-resource", `{"kind": "secret", "name": "db"}`), `^exit 1: .*forbidden.*go on without it`},
			{toolStep("history", "rollout-history", `{"name": "web-api"}`), `^ok: .*\n  revision 1 `},
			{toolStep("write", "write-file", `{"path": "in/a.csv", "content": "n\n1\n2\n"}`), `^ok: Wrote 6 bytes`},
			{toolStep("script", "run-script", `{"script": "echo 4 >>in/a.csv; ls /var/run/secrets 2>&1 || true"}`, "write"), `^ok: .*No such file`},
			{toolStep("sum", "query-data", `{"path": "in/a.csv", "query": "map(.n) | add"}`, "script"), `^ok: 7\n$`},
			{toolStep("report", "generate-report", `{"title": "Sum", "content": "It is {{ steps.sum.stdout }}"}`), `^ok: # Sum\n\nIt is 7\n$`},
			{toolStep("files", "list-files", `{}`, "report"), `^ok: report.md .*\nin/a.csv`},
			{toolStep("read", "read-file", `{"path": "/workspace/report.md"}`, "report"), `^ok: # Sum`},
			{toolStep("search", "search-files", `{"query": "sums"}`, "report"), `^ok: report.md:1 # Sum\nIt is 7`},
			{toolStep("documents", "list-documents", `{}`), `^ok: oncall.md \(23 bytes\)\n$`},
			{toolStep("document", "read-document", `{"path": "oncall.md"}`), `^ok: Page the database team.$`},
			{toolStep("metrics", "query-metrics", `{"query": "label_replace(vector(1+1), 'a', 'b', '', '')"}`), `^ok: \{a="b"\} 2\n$`},
			{toolStep("range", "query-metrics", `{"query": "vector(3)", "since": "1h"}`), `^ok: .* UTC, sampled every 15s\n\{\} always 3\n$`},
			{toolStep("typo", "query-metrics", `{"query": "sum("}`), `^exit 1: .*400.*unclosed left parenthesis`},
			{toolStep("http", "http-get", `{"url": "`+url+`/healthz"}`), `^ok: HTTP 503 Service Unavailable\ndraining`},
		}
		var steps []reins.Step
		for _, check := range checks {
			steps = append(steps, check.step)
		}
		s.startPlan("all", steps...)
		outputs := s.toolOutputs("all")
		for _, check := range checks {
			Expect(outputs[check.step.ID]).To(MatchRegexp(check.want), check.step.ID)
		}
		Expect(outputs["get"]).NotTo(ContainSubstring("managedFields"))

		By("ending the task when a set has lost its rights")
		Expect(cluster.Delete(ctx, &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "reins-read"}})).To(Succeed())
		s.startPlan("denied", toolStep("status", "query-status", `{}`))
		Expect(s.toolOutputs("denied")["status"]).To(MatchRegexp(`^exit 77: .*apply the Role`))
	})

	It("previews, makes and checks changes", func() {
		s := newSpace()
		apps := []string{"restart", "undo", "scale", "patch", "delete", "guarded"}
		for _, name := range apps {
			s.apply(scenario.App{Name: name}.YAML())
		}
		s.apply("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: keep}, spec: {minAvailable: 1, selector: {matchLabels: {app: guarded}}}}\n")
		s.object("Tool", "hasty", `{description: A patch with no patience., risk: Low, parameters: {type: object, additionalProperties: true},
  command: [reins-tool, patch-resource], verify: [reins-tool, patch-resource, --verify, --wait=1s],
  sandbox: {serviceAccountName: reins-change, network: Open}}`)
		s.toolbox("change")
		s.rolledOut(apps...)

		By("failing the check of a change that breaks its target")
		s.startPlan("break", toolStep("break", "hasty", `{"kind": "Deployment", "name": "undo",
			"patch": {"spec": {"progressDeadlineSeconds": 1, "template": {"spec": {"containers": [{"name": "app", "image": "shop.invalid/undo:2"}]}}}}}`))
		Expect(s.ends("break", reins.PhaseFailed).Status.Step("break").Error).To(And(
			HaveField("Reason", reins.ReasonVerifyFailed), HaveField("Message", ContainSubstring("the change was made, but it is not ready"))))
		Eventually(func() map[string]string { return s.deploymentNamed("undo").Annotations }).Should(HaveKeyWithValue("deployment.kubernetes.io/revision", "2"))
		mergeInto := func(name, patch string) {
			Expect(cluster.Patch(ctx, s.deploymentNamed(name), mergePatch(patch))).To(Succeed())
		}
		mergeInto("patch", `{"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "shop:apps/Deployment:x/patch"}}}`)
		oldPods := []string{s.podOfApp("restart"), s.podOfApp("delete")}

		s.startPlan("changes",
			toolStep("restart", "rollout-restart", `{"name": "restart"}`),
			toolStep("undo", "rollout-undo", `{"name": "undo"}`),
			toolStep("scale", "scale-workload", `{"name": "scale", "replicas": 2}`),
			toolStep("patch", "patch-resource", `{"kind": "Deployment", "name": "patch",
				"patch": {"spec": {"template": {"spec": {"containers": [{"name": "app", "env": [{"name": "MODE", "value": "safe"}]}]}}}}}`),
			toolStep("delete", "delete-pod", `{"name": "`+oldPods[1]+`"}`),
			toolStep("guarded", "delete-pod", `{"name": "`+s.podOfApp("guarded")+`"}`))
		for id, want := range map[string]string{
			"restart": `Will restart the pods of Deployment restart`,
			"undo":    `image: "shop.invalid/undo:2" -> "busybox:1.35"`,
			"patch":   `(?s)env\[MODE\]: \(none\) -> .*Argo CD application shop, which will revert`,
			"delete":  `its ReplicaSet delete-\w+ will replace it`,
		} {
			step := s.asks("changes", id)
			Expect(step.Request.Preview).To(MatchRegexp(want))
			if id == "undo" {
				Expect(s.deploymentNamed(id).Spec.Template.Spec.Containers[0].Image).To(Equal("shop.invalid/undo:2"), "a preview changes nothing")
			}
			s.grant("changes", step)
		}

		By("asking again when the target has changed since the preview")
		stale := s.asks("changes", "scale")
		Expect(stale.Request.Preview).To(ContainSubstring("spec.replicas: 1 -> 2"))
		mergeInto("scale", `{"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/name": "apps"}}}`)
		s.grant("changes", stale)
		fresh := s.asks("changes", "scale", stale.Digest)
		Expect(fresh.Request.Preview).To(ContainSubstring("Flux Kustomization apps, which will revert"))
		Expect(*s.deploymentNamed("scale").Spec.Replicas).To(BeEquivalentTo(1))
		s.grant("changes", fresh)

		task := s.await("changes", (*reins.AgentTask).Done)
		for _, id := range apps[:5] {
			Expect(task.Status.Step(id).Result).To(HaveField("Verified", true), id)
		}
		Expect(text.JSON(task.Status.Step("guarded"))).To(ContainSubstring("The disruption budget keep"))
		Expect(s.deploymentNamed("scale").Status.AvailableReplicas).To(BeEquivalentTo(2))
		Expect(s.deploymentNamed("undo").Spec.Template.Spec.Containers[0].Image).To(Equal("busybox:1.35"))
		Expect(s.deploymentNamed("patch").Spec.Template.Spec.Containers[0].Env).To(HaveLen(2))
		for _, name := range oldPods {
			Eventually(func() error { return cluster.Get(ctx, s.key(name), &corev1.Pod{}) }).Should(MatchError(ContainSubstring("not found")))
		}
	})
})

var _ = Describe("The toolbox image", func() {
	It("has a wget that takes a timeout, as the released image does", func() {
		s := newSpace()
		url := serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "here") }))
		s.object("Tool", "fetch", `{description: fetches, risk: Low, command: [wget, -T, "5", -qO-, %q], sandbox: {network: Open}}`, url)
		s.object("Agent", "default", "{tools: [fetch]}")
		s.startPlan("t", toolStep("get", "fetch", `{}`))
		Expect(s.toolOutputs("t")).To(HaveKeyWithValue("get", "ok: here"))
	})
})

// shareTools makes a shared Agent with a set of Tools, for one serial spec.
func shareTools(agent, set string) {
	GinkgoHelper()
	DeferCleanup(func() {
		Expect(harness.Kubectl(ctx, "", "delete", "--namespace", reins.SharedNamespace, "--ignore-not-found", "--wait=false", "agents.reins.dev/"+agent,
			"triggers.reins.dev/alerts", "secret/alerts", "secret/"+agent+"-model", "configmap/reins-tools")).Error().NotTo(HaveOccurred())
	})
	model := serve(&harness.Model{Script: harness.Replies(harness.Stop("Done."))})
	sharedSpace.plugin(0, modelKey, "init", "--shared", "--agent", agent, "--model", "scripted", "--base-url", model+"/v1", "--api-key-file", "-", "--tools", set)
}

var _ = Describe("A shared http-get", Serial, func() {
	It("reaches the team's Service by its short name, and no other team's by any name", func() {
		mine, theirs := newSpace(), newSpace()
		for _, s := range []space{mine, theirs} {
			s.apply(scenario.App{Name: "web", Script: "exec httpd -f -p 8080 -h /etc"}.WithService(8080))
		}
		mine.apply("{apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: web.%s.svc.cluster.local}}\n", theirs.name)
		shareTools("http-e2e", "http")
		sharedSpace.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: reins-tools}, data: {allowedHosts: '*.svc, web.%s'}}\n", theirs.name)
		mine.enrol("http-e2e")
		mine.rolledOut("web")
		theirs.rolledOut("web")
		get := func(id, host string) reins.Step {
			return toolStep(id, "http-get", fmt.Sprintf(`{"url": "http://%s:8080/hostname"}`, host))
		}
		mine.startPlan("t", get("own", "web"), get("alias", "alias"), get("short", "web."+theirs.name), get("long", "web."+theirs.name+".svc"))
		outputs, refused := mine.toolOutputs("t"), ContainSubstring("is outside namespace "+mine.name)
		Expect(outputs).To(And(HaveKeyWithValue("own", HavePrefix("ok: "+mine.podOfApp("web"))),
			HaveKeyWithValue("alias", refused), HaveKeyWithValue("short", refused), HaveKeyWithValue("long", refused)))
	})
})
