package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox"
	"reins.dev/reins/internal/toolbox/tool"
	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
)

// direct runs a built-in tool in this process, which saves a pod for each call. It returns the exit code and the output.
func direct(commandLine, args string) string {
	GinkgoHelper()
	file := filepath.Join(GinkgoT().TempDir(), "args.json")
	Expect(os.WriteFile(file, []byte(args), 0o600)).To(Succeed())
	GinkgoT().Setenv("REINS_ARGS", file)
	GinkgoT().Setenv("KUBECONFIG", harness.Path("bin", "kubeconfig"))
	var out strings.Builder
	err := toolbox.Main(ctx, strings.Fields(commandLine), &out, &out)
	if err != nil {
		out.WriteString(err.Error())
	}
	GinkgoWriter.Printf("--- %s %s\n%s\n", commandLine, args, &out)
	return fmt.Sprint(tool.ExitCode(err), " ", &out)
}

// about returns the arguments for a workload in the namespace, with any more fields.
func (s space) about(name string, more ...string) string {
	return fmt.Sprintf(`{"namespace": %q, "name": %q%s}`, s.name, name, strings.Join(append([]string{""}, more...), ", "))
}

func awaitHealthy(url string) {
	GinkgoHelper()
	Eventually(func() (int, error) {
		reply, err := http.Get(url)
		if err != nil {
			return 0, err
		}
		return reply.StatusCode, reply.Body.Close()
	}).Should(Equal(http.StatusOK))
}

var _ = Describe("What the Tools show", Label("toolbox", "evidence"), func() {
	const deployment = `"kind": "Deployment"`

	It("has the whole log, and says why when there is none", func() {
		s := newSpace()
		s.apply(scenario.App{Name: "busy", Script: `seq 20000 | sed 's/^/served /'; echo INFO settings reloaded
			seq 20000 | sed 's/^/served /'; echo ERROR login with DB_PASSWORD=sesame failed; seq 40000 | sed 's/^/served /'; ` + scenario.Idle}.YAML())
		s.apply(scenario.App{Name: "quiet"}.YAML())
		s.apply(scenario.App{Name: "crash", Script: "echo FATAL no database; exit 1"}.YAML())
		s.apply(scenario.App{Name: "waiting", Image: "shop.invalid/absent:1"}.YAML())
		s.rolledOut("busy", "quiet")

		Eventually(direct).WithArguments("run-diagnostic", s.about("busy")).WithPolling(time.Second).Should(MatchRegexp(
			`(?s)^0 .*\(80002 lines, .*served 1 \[first of 80000\].*settings reloaded.*ERROR login with DB_PASSWORD=\[masked\] failed.*served 40000 \[last of 80000`))
		Expect(direct("query-logs", s.about("busy", `"filter": "reloaded", "context": 1`))).To(MatchRegexp(`1 match\):\n.*served 20000\n.*reloaded\n.*served 1\n$`))
		Expect(direct("query-logs", s.about("busy", `"filter": "absent"`))).To(ContainSubstring("No line matches the filter"))
		Expect(direct("query-logs", s.about("quiet"))).To(ContainSubstring("The log is empty"))
		Eventually(direct).WithArguments("query-logs", s.about("waiting")).Should(ContainSubstring("The container has not started"))
		Eventually(direct).WithArguments("query-logs", s.about("crash")).Should(ContainSubstring("FATAL no database"))
	})

	It("fails the check of a worker that crashes soon after it is ready", func() {
		s := newSpace()
		s.apply(scenario.App{Name: "worker"}.YAML())
		s.rolledOut("worker")
		patch := s.about("worker", deployment,
			`"patch": {"spec": {"template": {"spec": {"containers": [{"name": "app", "command": ["sh", "-c", "sleep 4; echo FATAL queue is gone; exit 3"]}]}}}}`)
		Expect(direct("patch-resource", patch)).To(HavePrefix("0 Done"))
		Expect(direct("rollout-restart", s.about("worker", deployment))).To(HavePrefix("0 Done"))
		Expect(direct("rollout-restart --verify", s.about("worker", deployment))).To(MatchRegexp(`(?s)^1 .*the change was made, but .*exited with 3`))
	})

	It("warns of a rollback to a ConfigMap that is gone, and restores the change-cause", func() {
		s := newSpace()
		release := func(version string) {
			s.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings-%s}}\n", version)
			s.apply(scenario.App{
				Name: "web", Container: "volumeMounts: [{name: settings, mountPath: /settings}]", Pod: "volumes: [{name: settings, configMap: {name: settings-" + version + "}}]",
			}.YAML())
			Expect(cluster.Patch(ctx, s.deploymentNamed("web"), mergePatch(`{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}},
				"metadata": {"annotations": {"kubernetes.io/change-cause": "release `+version+`"}}}`))).To(Succeed())
			s.rolledOut("web")
		}
		release("1.0")
		release("1.1")
		pruned := &corev1.ConfigMap{}
		pruned.Namespace, pruned.Name = s.name, "settings-1.0"
		Expect(cluster.Delete(ctx, pruned)).To(Succeed())

		web := s.about("web", deployment)
		Expect(direct("rollout-undo --preview", web)).To(MatchRegexp(`(?s)^0 .*Warning: its strategy is Recreate.*Warning: ConfigMap settings-1.0 does not exist`))
		Expect(direct("patch-resource --preview", s.about("web", deployment, `"patch": {"spec": {"template": {"spec": {"nodeSelector": {"disk": "none"}}}}}`))).
			To(ContainSubstring("Warning: no node matches"))
		Expect(direct("rollout-undo", web)).To(HavePrefix("0 Done"))
		Expect(direct("rollout-undo --verify --wait=1m", web)).To(MatchRegexp(`(?s)^1 .*it is not ready: ConfigMap settings-1.0 does not exist`))

		var sets appsv1.ReplicaSetList
		Expect(cluster.List(ctx, &sets, client.InNamespace(s.name))).To(Succeed())
		Expect(sets.Items).To(ContainElement(HaveField("Annotations", And(
			HaveKeyWithValue("deployment.kubernetes.io/revision", "3"), HaveKeyWithValue("kubernetes.io/change-cause", "release 1.0")))))
	})

	It("finds a short outage in a day of a real Prometheus, and reads its names and rules", func() {
		folder, address, now := GinkgoT().TempDir(), vacantAddress("127.0.0.1"), time.Now().Unix()
		samples := []byte("# TYPE up gauge\n")
		for ago := int64(6 * 3600); ago >= 0; ago -= 60 {
			value := 1
			// These six minutes lie between two steps of twelve minutes.
			if ago > 4*3600+120 && ago <= 4*3600+480 {
				value = 0
			}
			samples = fmt.Appendf(samples, "up{job=\"web\"} %d %d\n", value, now-ago)
		}
		for name, content := range map[string]string{
			"samples": string(samples) + fmt.Sprintf("# TYPE queue_depth gauge\nqueue_depth{queue=\"mail\"} 70 %[1]d\nqueue_depth{queue=\"sms\"} 2 %[1]d\n"+
				"# TYPE up_to_date gauge\nup_to_date{namespace=\"shop\"} 1 %[1]d\nup_to_date{namespace=\"bank\"} 5 %[1]d\n# EOF\n", now),
			"rules.yaml": "groups: [{name: shop, interval: 1s, rules: [{alert: QueueIsLong, expr: queue_depth > 50, labels: {severity: page}}]}]",
			"main.yaml":  "rule_files: [rules.yaml]",
		} {
			Expect(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600)).To(Succeed())
		}
		output, err := exec.CommandContext(ctx, "promtool", "tsdb", "create-blocks-from", "openmetrics", folder+"/samples", folder+"/data").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(output))
		launched(nil, "prometheus", "--config.file="+folder+"/main.yaml", "--web.listen-address="+address, "--storage.tsdb.path="+folder+"/data")
		awaitHealthy("http://" + address + "/-/ready")
		GinkgoT().Setenv("PROMETHEUS_URL_WITHOUT_TOKEN", "http://"+address)

		Expect(direct("query-metrics", `{"query": "up", "since": "24h"}`)).To(MatchRegexp(`sampled every 15s\nup\{job="web"\} last 1, min 0 at .*over time:[ 1]* 0 1.*no data before`))
		Expect(direct("list-metrics", `{}`)).To(ContainSubstring("queue_depth\nup\n"))
		Expect(direct("list-metrics", `{"name": "queue"}`)).To(Equal("0 queue_depth: 2 series\n  queue: mail, sms\n"))
		Expect(direct("list-metrics", `{"name": "queue_length"}`)).To(HavePrefix(`1 no metric "queue_length"; there are queue_depth`))
		Eventually(direct).WithArguments("get-alert-rule", `{"name": "queueislong"}`).Should(MatchRegexp(`(?s)^0 Rule QueueIsLong: firing\n  query: queue_depth > 50\n.*firing \{queue="mail"\}, value 70,`))
		Expect(direct("get-alert-rule", `{}`)).To(ContainSubstring("QueueIsLong (1 firing)"))

		By("showing a team only its own series")
		GinkgoT().Setenv(frame.NamespaceEnv, "shop")
		GinkgoT().Setenv(frame.SharedEnv, "true")
		Expect(direct("query-metrics", `{"query": "sum({__name__=~'.+'}) + count(up or up_to_date)"}`)).To(HaveSuffix("\n{} 2\n"))
		Expect(direct("list-metrics", `{}`)).To(HaveSuffix("\nup_to_date: 1 series\n  namespace: shop\n"))
		Expect(direct("get-alert-rule", `{}`)).NotTo(ContainSubstring("QueueIsLong"))
	})

	Describe("with a real VictoriaLogs", func() {
		var s space
		var url string
		const pod = "web-7d9f8b6c5d-x2x4q"

		BeforeEach(func() {
			s, url = newSpace(), "http://"+vacantAddress(cluster.ListenIP)
			launched(nil, harness.Path("bin", "victoria-logs"), "-httpListenAddr="+strings.TrimPrefix(url, "http://"), "-storageDataPath="+GinkgoT().TempDir(), "-loggerLevel=ERROR")
			awaitHealthy(url + "/health")
			var lines strings.Builder
			at := time.Now().Add(-time.Hour)
			store := func(namespace, pod, message string) {
				at = at.Add(time.Millisecond)
				fmt.Fprintln(&lines, text.JSON(map[string]string{
					"_time": at.Format(time.RFC3339Nano), "_msg": message,
					"kubernetes.pod_namespace": namespace, "kubernetes.pod_name": pod, "kubernetes.container_name": "app",
				}))
			}
			store(s.name, "web-api-7d9f8b6c5d-x2x4q", "ERROR of another workload")
			store("other", pod, "ERROR of another namespace")
			for i := range 12000 {
				store(s.name, pod, fmt.Sprintf("served in %dms", i+1))
				if i == 3000 {
					for _, line := range []string{"Traceback (most recent call last):", `  File "app.py", line 4, in load`, "KeyError: '订单'"} {
						store(s.name, pod, line)
					}
				}
			}
			reply, err := http.Post(url+"/insert/jsonline?_stream_fields=kubernetes.pod_namespace,kubernetes.pod_name", "application/stream+json", strings.NewReader(lines.String()))
			Expect(err).NotTo(HaveOccurred())
			Expect(reply.Body.Close()).To(Succeed())
			for name, value := range map[string]string{"LOGS_STORE": "victorialogs", "LOGS_URL_WITHOUT_TOKEN": url, "POD_NAMESPACE": s.name} {
				GinkgoT().Setenv(name, value)
			}
			Eventually(direct).WithArguments("query-stored-logs", `{"name": "web"}`).WithPolling(time.Second).Should(ContainSubstring("(12003 lines, "))
		})

		It("reads the log of a pod that is gone", func() {
			Expect(direct("query-stored-logs", `{"name": "web"}`)).To(And(Not(ContainSubstring("another")), MatchRegexp(
				`(?s)^0 Log of container app in `+pod+` .*Traceback [^\n]*\n    File [^\n]*\n  KeyError: '订单'\n.*last of 12000 in 12s; in 1ms\.\.12000ms`)))
			Expect(direct("query-stored-logs", `{"name": "`+pod+`", "container": "app", "head": true, "lines": 1}`)).To(MatchRegexp(`(?s)\(12003 lines, .* served in 1ms\n$`))
			Expect(direct("query-stored-logs", `{"name": "wbe"}`)).To(ContainSubstring("Among the pods that it has are " + pod))
			Expect(direct("query-stored-logs", `{"name": "web", "since": "10m"}`)).To(ContainSubstring("It has none of any pod there"))
		})

		It("runs as a step, for its own namespace only", Label("step"), func() {
			s.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: reins-tools}, data: {logsStore: victorialogs, logsURL: %q}}\n", cluster.Advertise(url))
			s.toolbox("logs")
			s.startPlan("stored", toolStep("own", "query-stored-logs", `{"name": "web"}`), toolStep("other", "query-stored-logs", `{"name": "web", "namespace": "other"}`))
			Expect(s.toolOutputs("stored")).To(And(
				HaveKeyWithValue("own", MatchRegexp(`(?s)^ok: .*KeyError`)), HaveKeyWithValue("other", HavePrefix("exit 1: the logs of namespace other are outside"))))
		})
	})
})
