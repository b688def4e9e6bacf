package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

// readyTrigger waits until a Trigger works.
func (s space) readyTrigger(name string) *reins.Trigger {
	GinkgoHelper()
	trigger := &reins.Trigger{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name}}
	Eventually(readiness(trigger, &trigger.Status.Health)).Should(HaveField("Status", metav1.ConditionTrue))
	return trigger
}

// pages makes a Trigger for alerts, given more fields of spec.alertmanager and its task, and returns its URL.
func (s space) pages(source, task string) string {
	GinkgoHelper()
	s.secretWith("hook", "token", storm.Token)
	s.apply(manifest("Trigger", "pages", fmt.Sprintf(`{alertmanager: {tokenSecretRef: {name: hook, key: token}, %s}, task: %s}`, source, task)))
	s.readyTrigger("pages")
	return receiverURL() + s.name + "/pages"
}

// forThisSpec is a context that ends with the spec.
func forThisSpec() context.Context {
	lasting, stop := context.WithCancel(ctx)
	DeferCleanup(stop)
	return lasting
}

func receiverURL() string {
	GinkgoHelper()
	address, err := cluster.Receiver(forThisSpec(), harness.SystemNamespace, "reins-receiver")
	Expect(err).NotTo(HaveOccurred())
	return "http://" + address + "/alertmanager/"
}

// triggered lists the tasks that Triggers made.
func (s space) triggered() ([]reins.AgentTask, error) {
	var list reins.AgentTaskList
	err := cluster.List(ctx, &list, client.InNamespace(s.name), client.HasLabels{reins.LabelTrigger})
	return list.Items, err
}

// taskAbout waits for the one task of an alert, and returns its name.
func (s space) taskAbout(alertname string) (name string) {
	GinkgoHelper()
	var found reins.AgentTask
	Eventually(s.triggered).Should(ContainElement(HaveField("Name", HavePrefix("pages-"+strings.ToLower(alertname)+"-")), &found))
	return found.Name
}

func sendAlerts(url string, alerts ...reins.Alert) error {
	_, err := storm.Post(ctx, http.DefaultClient, url, storm.Token, storm.Payload(alerts...))
	return err
}

// startAlertmanager runs a real one with the example's configuration, on loopback, and returns the URL that takes alerts.
func startAlertmanager(receiver string) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	example, err := os.ReadFile(harness.Path("examples/alerts/alertmanager.yml"))
	Expect(err).NotTo(HaveOccurred())
	config := strings.NewReplacer(
		"http://reins-receiver.reins-system/alertmanager/shop/pages", receiver, "/etc/alertmanager/secrets/reins", dir,
		"route:", "route:\n  group_wait: 100ms\n  group_interval: 1s\n  repeat_interval: 1s",
	).Replace(string(example))
	Expect(config).To(ContainSubstring(receiver))
	Expect(os.WriteFile(filepath.Join(dir, "config.yml"), []byte(config), 0o600)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(dir, "token"), []byte(storm.Token+"\n"), 0o600)).To(Succeed())

	address := vacantAddress("127.0.0.1")
	command := exec.Command("prometheus-alertmanager", "--config.file", filepath.Join(dir, "config.yml"), "--storage.path", dir,
		"--web.listen-address", address, "--cluster.listen-address=")
	command.Stdout, command.Stderr = GinkgoWriter, GinkgoWriter
	Expect(command.Start()).To(Succeed(), "hack/tools e2e installs it")
	DeferCleanup(func() {
		Expect(command.Process.Kill()).To(Succeed())
		_ = command.Wait()
	})
	return "http://" + address + "/api/v2/alerts"
}

// heapGoal is twice the heap that was live at a replica's last collection, so it follows what is kept, not the garbage.
func heapGoal(pod corev1.Pod) float64 {
	GinkgoHelper()
	page, err := cluster.Clientset.CoreV1().Pods(pod.Namespace).ProxyGet("http", pod.Name, "8080", "metrics", nil).DoRaw(ctx)
	Expect(err).NotTo(HaveOccurred())
	match := regexp.MustCompile(`(?m)^go_memstats_next_gc_bytes (\S+)`).FindSubmatch(page)
	Expect(match).NotTo(BeNil())
	goal, err := strconv.ParseFloat(string(match[1]), 64)
	Expect(err).NotTo(HaveOccurred())
	return goal
}

var _ = Describe("Alerts", Label("alert"), func() {
	It("goes from a real Alertmanager's alert to a verified fix", func() {
		s, chat := newSpace(), &inbox{}
		var restarts atomic.Int32
		shop := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/restart/checkout":
				restarts.Add(1)
			case r.URL.Path == "/logs/checkout":
				fmt.Fprint(w, "connection pool exhausted")
			case restarts.Load() == 0:
				w.WriteHeader(http.StatusInternalServerError)
			}
		}))
		const takesApp = `parameters: {type: object, properties: {app: {type: string}}, required: [app]}, sandbox: {network: Open}`
		s.object("Tool", "logs", `{description: Reads logs., risk: Low, command: [wget, -qO-, "%s/logs/{{ args.app }}"], %s}`, shop, takesApp)
		s.object("Tool", "restart", `{description: Restarts., risk: High, command: [wget, -qO-, "%[1]s/restart/{{ args.app }}"],
  verify: [wget, -qO-, "%[1]s/healthz"], %[2]s}`, shop, takesApp)
		model, modelSpec := scripted(harness.Replies(
			`{"steps":[{"id":"fix","type":"ToolCall","tool":"restart","args":{"app":"checkout"},"reason":"The pool is exhausted. <!channel>"}]}`,
			harness.Stop("Restarted checkout.")))
		s.secretWith("slack", "url", serve(chat))
		s.object("Agent", "default", `{model: %s, tools: [logs, restart], notifications: [{name: s, slack: {urlSecretRef: {name: slack, key: url}}}]}`, modelSpec)
		alertmanager := startAlertmanager(s.pages("", `{input: "Investigate {{ alert.labels.alertname }}",
  plan: [{id: logs, type: ToolCall, tool: logs, args: {app: "{{ alert.labels.deployment }}"}}]}`))

		var alerts []reins.Alert
		for _, pod := range []string{"checkout-1", "checkout-2"} {
			alerts = append(alerts, storm.Firing("alertname", "Down", "deployment", "checkout", "pod", pod))
			alerts[len(alerts)-1].Annotations = map[string]reins.AlertText{"summary": "cannot reach postgres://app:hunter22@db"}
		}
		Eventually(func() (*http.Response, error) {
			return http.Post(alertmanager, "application/json", strings.NewReader(text.JSON(alerts)))
		}).Should(And(HaveHTTPStatus(http.StatusOK), HaveHTTPBody(BeEmpty())))

		name := s.taskAbout("Down")
		Eventually(chat.received).Should(HaveLen(1))
		Expect(model.Requests()[0].User).To(And(ContainSubstring("Investigate Down"), ContainSubstring("connection pool exhausted")))
		Expect(string(model.Requests()[0].Body)).NotTo(ContainSubstring("hunter22"))
		Expect(chat.received()[0]).To(ContainSubstring("The pool is exhausted. &lt;!channel&gt;"))
		Expect(restarts.Load()).To(BeZero())

		By("running the command that the message gives")
		command := regexp.MustCompile(`kubectl reins approve [\w :-]+`).FindString(chat.received()[0])
		Expect(harness.Kubectl(ctx, "", strings.Fields(command)[1:]...)).Error().NotTo(HaveOccurred())
		s.await(name, func(task *reins.AgentTask) bool {
			return strings.Contains(task.Status.Message, "Waiting for the alert to clear")
		})

		By("starting nothing more, though Alertmanager keeps repeating itself")
		folded := func() int64 { return s.readyTrigger("pages").Status.Alerts.Folded }
		Eventually(folded).Should(BeNumerically(">", max(folded(), 1)))

		By("ending once the alert clears")
		ended := strings.ReplaceAll(text.JSON(alerts), `"labels":`, `"endsAt":`+text.JSON(time.Now())+`,"labels":`)
		Expect(http.Post(alertmanager, "application/json", strings.NewReader(ended))).To(HaveHTTPStatus(http.StatusOK))
		Expect(s.ends(name, reins.PhaseSucceeded).Status.Step("fix").Result.Verified).To(BeTrue())
		Eventually(chat.received).Should(HaveExactElements(ContainSubstring("needs approval"), ContainSubstring("pproved"), ContainSubstring("Restarted checkout.")))
		Expect(s.triggered()).To(HaveLen(1))
		Expect(restarts.Load()).To(BeEquivalentTo(1))
	})

	It("runs the most severe first, and drops what was resolved while it waited", func() {
		s, proceed := newSpace(), make(chan struct{})
		model, modelSpec := scripted(func(harness.ModelRequest) harness.ModelReply {
			select {
			case <-proceed:
			case <-time.After(patience):
			}
			return harness.ModelReply{Text: harness.Stop("Done.")}
		})
		s.object("Agent", "default", `{model: %s}`, modelSpec)
		url := s.pages("maxRunning: 1, maxQueued: 2", `{input: "Look at {{ alert.labels.alertname }}"}`)
		send := func(name, severity string) error {
			return sendAlerts(url, storm.Firing("alertname", name, "severity", severity))
		}
		Expect(send("First", "info")).To(Succeed())
		Eventually(model.Requests).Should(HaveLen(1))
		Expect(send("Minor", "info")).To(Succeed())
		Expect(send("Blip", "info")).To(Succeed())
		Expect(send("Surplus", "info")).To(MatchError(ContainSubstring("HTTP 503")))
		Expect(send("Major", "critical")).To(Succeed())
		Expect(sendAlerts(url, storm.Resolved("alertname", "Blip", "severity", "info"))).To(Succeed())
		Expect(s.ends(s.taskAbout("Blip"), reins.PhaseCancelled).Status.End.Reason).To(Equal(reins.ReasonAlertResolved))

		close(proceed)
		Eventually(model.Requests).Should(HaveExactElements(
			HaveField("User", ContainSubstring("First")), HaveField("User", ContainSubstring("Major")), HaveField("User", ContainSubstring("Minor"))))
		Expect(send("Blip", "info")).To(Succeed())
		Eventually(model.Requests).Should(HaveLen(4))
	})

	It("tells workloads apart, and takes a rise in severity for news", func() {
		s := newSpace()
		s.object("Agent", "default", `{}`)
		url := s.pages("", `{plan: [{id: end, type: Stop, message: Seen.}]}`)
		crashing := func(pod, severity string) reins.Alert {
			return storm.Firing("alertname", "KubePodCrashLooping", "namespace", s.name, "pod", pod, "container", "app",
				"job", "kube-state-metrics", "service", "kube-state-metrics", "severity", severity)
		}
		ended := HaveEach(HaveField("Status.Phase", reins.PhaseSucceeded))
		for _, alert := range []reins.Alert{
			crashing("thumbnails-7d9f8b6c5-x2x4z", "warning"), crashing("thumbnails-7d9f8b6c5-q8wln", "warning"), crashing("payments-66b5c4f8d9-k2x9z", "warning"),
			storm.Firing("alertname", "DatasourceNoData", "rulename", "Orders"), storm.Firing("alertname", "DatasourceNoData", "rulename", "Logins"),
		} {
			Expect(sendAlerts(url, alert)).To(Succeed())
		}
		Eventually(s.triggered).Should(And(HaveLen(4), ended))

		By("starting a task for an alert that returns as critical, and none when it falls back")
		Expect(sendAlerts(url, crashing("payments-66b5c4f8d9-k2x9z", "critical"))).To(Succeed())
		Eventually(s.triggered).Should(And(HaveLen(5), ended))
		Expect(sendAlerts(url, crashing("payments-66b5c4f8d9-k2x9z", "warning"))).To(Succeed())
		Expect(s.triggered()).To(HaveLen(5))

		By("reading the owners of pods that exist, whose names alone would make them replicas")
		for _, name := range []string{"tenant-1", "tenant-2"} {
			s.apply(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {schedulingGates: [{name: reins.dev/never}],
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
  containers: [{name: app, image: none.invalid, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`, name))
			Expect(sendAlerts(url, crashing(name, "warning"))).To(Succeed())
		}
		Expect(s.triggered()).To(HaveLen(7))
	})

	It("tries again by itself after a task has failed", func() {
		s := newSpace()
		var mended atomic.Bool
		_, modelSpec := scripted(func(harness.ModelRequest) harness.ModelReply {
			if !mended.Load() {
				return harness.ModelReply{Text: "This is not a plan."}
			}
			return harness.ModelReply{Text: harness.Stop("Found it.")}
		})
		s.object("Agent", "default", `{model: %s}`, modelSpec)
		Expect(sendAlerts(s.pages("", `{input: Investigate}`), storm.Firing("alertname", "Down"))).To(Succeed())
		s.ends(s.taskAbout("Down"), reins.PhaseFailed)
		mended.Store(true)
		Eventually(s.triggered).WithTimeout(patience + 30*time.Second).Should(HaveExactElements(
			HaveField("Annotations", HaveKey(reins.AnnotationRetry)), HaveField("Status.Result", "Found it.")))
	})

	It("starts a task for an alert that was called off before the managers restarted", Serial, Label("disruptive"), func() {
		s := newSpace()
		s.object("Agent", "default", `{suspend: true}`)
		url := s.pages("", `{plan: [{id: end, type: Stop, message: Seen.}]}`)
		Expect(sendAlerts(url, storm.Firing("alertname", "Blip"))).To(Succeed())
		Expect(sendAlerts(url, storm.Resolved("alertname", "Blip"))).To(Succeed())
		s.ends(s.taskAbout("Blip"), reins.PhaseCancelled)

		for _, verb := range []string{"restart", "status"} {
			Expect(harness.Kubectl(ctx, "", "--namespace", harness.SystemNamespace, "rollout", verb, "deployment/"+harness.ManagerName)).Error().NotTo(HaveOccurred())
		}
		Eventually(func() ([]string, error) {
			_, urls, err := storm.Replicas(forThisSpec(), cluster, s.name)
			return urls, err
		}).Should(HaveLen(2))
		Eventually(func() error { return sendAlerts(url, storm.Firing("alertname", "Blip")) }).Should(Succeed())
		Expect(s.triggered()).To(HaveLen(2))
	})

	It("voids a pending approval when its alert is resolved", func() {
		s := newSpace()
		s.object("Tool", "restart", gatedTool)
		s.object("Agent", "default", `{tools: [restart]}`)
		url, alice := s.pages("", "{plan: "+gatedPlan+"}"), s.holder("alice", "reins-approver")
		Expect(sendAlerts(url, storm.Firing("alertname", "Down"))).To(Succeed())
		name := s.taskAbout("Down")
		late := s.approvalOf(name, "alice")

		Expect(sendAlerts(url, storm.Resolved("alertname", "Down"))).To(Succeed())
		Expect(alice.Create(ctx, late)).To(Succeed())
		step := s.await(name, (*reins.AgentTask).Done).Status.Step("fix")
		Expect(step.Attempts).To(BeZero())
		Expect(step.Error).To(HaveField("Reason", reins.ReasonAlertResolved))
	})

	It("makes 20 tasks of a storm while a replica is killed, and loses no notification", Serial, Label("disruptive"), func() {
		s, chat := newSpace(), &inbox{}
		var pods []corev1.Pod
		var urls []string
		lasting := forThisSpec()
		twoReplicas := func() (_ []string, err error) {
			pods, urls, err = storm.Replicas(lasting, cluster, s.name)
			return urls, err
		}
		Eventually(twoReplicas).Should(HaveLen(2))
		DeferCleanup(func() { Eventually(twoReplicas).Should(HaveLen(2)) })
		chat.down.Store(true)
		s.apply(storm.Manifests)
		s.object("Agent", "storm", `{notifications: [{name: chat, webhook: {url: %q}}]}`, serve(chat))
		s.readyTrigger("storm")

		var lease coordinationv1.Lease
		Expect(cluster.Get(ctx, client.ObjectKey{Namespace: harness.SystemNamespace, Name: harness.ManagerName}, &lease)).To(Succeed())
		leader, survivor := pods[0], pods[1]
		if !strings.HasPrefix(*lease.Spec.HolderIdentity, leader.Name) {
			leader, survivor = survivor, leader
		}
		var killErr error
		load := storm.Storm{URLs: urls, Alerts: 10_000, Incidents: 20, PerRequest: 10, Senders: 8, Midway: func() {
			killErr = cluster.Delete(ctx, &leader, client.GracePeriodSeconds(0))
		}}
		report, err := load.Run(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(killErr).NotTo(HaveOccurred())
		AddReportEntry("storm", report.String())
		Expect(s.triggered()).To(HaveLen(20))

		chat.down.Store(false)
		// A leader that dies between sending and recording leaves the same message to be sent again.
		Eventually(func() []string { return slices.Compact(slices.Sorted(slices.Values(chat.received()))) }).Should(HaveLen(20))

		By("keeping nothing of two more storms")
		before := heapGoal(survivor)
		load = storm.Storm{URLs: []string{urls[slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == survivor.Name })]}, Alerts: 20_000, Incidents: 20, PerRequest: 100, Senders: 4}
		Expect(load.Run(ctx)).Error().NotTo(HaveOccurred())
		after := heapGoal(survivor)
		AddReportEntry("heap goal", fmt.Sprintf("%.1f MB before, %.1f MB after", before/1e6, after/1e6))
		Expect(after-before).To(BeNumerically("<", 12e6), "150 live bytes for each alert")
		Expect(s.triggered()).To(HaveLen(20))
	})
})
