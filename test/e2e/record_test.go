package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/replay"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/browser"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

// renderChart renders one of the chart's templates for the images that are deployed.
func renderChart(template, values string) string {
	GinkgoHelper()
	container := managerPods()[0].Spec.Containers[0]
	toolbox := container.Args[slices.IndexFunc(container.Args, func(arg string) bool { return strings.HasPrefix(arg, "--toolbox-image=") })]
	helm := exec.Command(harness.Path("bin", "helm"), "template", "reins", harness.Path("charts", "reins"), "--namespace", harness.SystemNamespace,
		"--show-only", "templates/"+template, "--set", "images.manager="+container.Image, "--set", "images.toolbox="+strings.TrimPrefix(toolbox, "--toolbox-image="), "--set", values)
	helm.Stderr = GinkgoWriter
	manifests, err := helm.Output()
	Expect(err).NotTo(HaveOccurred())
	return string(manifests)
}

// redeploy applies manifests that change the manager, and waits until its old pods have gone.
func redeploy(manifests string) {
	GinkgoHelper()
	old := managerPods()
	Expect(harness.Kubectl(ctx, manifests, "apply", "--server-side", "--force-conflicts", "--filename", "-")).Error().To(Succeed())
	for _, pod := range old {
		Eventually(managerPods).ShouldNot(ContainElement(HaveField("ObjectMeta.UID", pod.UID)))
	}
}

func awaitDeletion(object client.Object) {
	GinkgoHelper()
	Eventually(cluster.Get).WithArguments(ctx, client.ObjectKeyFromObject(object), object).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

// The archive is on only for these specs, which is why they run alone.
var _ = Describe("The record", Label("record"), Serial, Ordered, func() {
	var seaweed *harness.Seaweed

	BeforeAll(func() {
		var err error
		seaweed, err = harness.StartSeaweed(ctx)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(seaweed.Stop)
		keys := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: harness.SystemNamespace, GenerateName: "archive-"},
			StringData: map[string]string{"AWS_ACCESS_KEY_ID": harness.SeaweedKeyID, "AWS_SECRET_ACCESS_KEY": harness.SeaweedSecret},
		}
		Expect(cluster.Create(ctx, keys)).To(Succeed())
		DeferCleanup(func() error { return cluster.Delete(ctx, keys) })

		values := fmt.Sprintf("archive.url=%s/%s,archive.credentialsSecret=%s,archive.patience=1s", serve(seaweed), harness.SeaweedBucket, keys.Name)
		api, without := renderChart("archive.yaml", values), renderChart("manager.yaml", "archive.url=")
		DeferCleanup(func() {
			Expect(harness.Kubectl(ctx, api, "delete", "--ignore-not-found", "--filename", "-")).Error().To(Succeed())
			redeploy(without)
			Eventually(func() ([]reins.AgentTask, error) {
				var tasks reins.AgentTaskList
				err := cluster.List(ctx, &tasks)
				return tasks.Items, err
			}).ShouldNot(ContainElement(HaveField("Finalizers", ContainElement(reins.FinalizerArchive))))
		})
		// The API comes first, so the new managers must start while nothing answers for it.
		redeploy(api + renderChart("manager.yaml", values))
		Eventually(harness.Kubectl).WithArguments(ctx, "", "reins", "list", "--archived").Should(Not(BeEmpty()))
	})

	It("follows a real Alertmanager's alert to its post-mortem, after the task is deleted", func() {
		s := newSpace()
		var restarted atomic.Bool
		shop := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/restart" {
				restarted.Store(true)
			} else {
				fmt.Fprint(w, "ERROR connection pool exhausted")
			}
		}))
		s.object("Tool", "logs", `{description: Reads logs., risk: Low, command: [wget, -qO-, "%s/logs"], sandbox: {network: Open}}`, shop)
		s.object("Tool", "restart", `{description: Restarts., risk: High, command: [wget, -qO-, "%s/restart"], sandbox: {network: Open}}`, shop)
		const evidence = `"evidence":[{"step":"logs","quote":"connection pool exhausted"}]`
		_, model := scripted(func(request harness.ModelRequest) harness.ModelReply {
			switch {
			case strings.Contains(request.User, "Is a restart safe?") && strings.Contains(request.User, "The pool is exhausted."):
				return harness.ModelReply{Text: harness.Stop("Yes, it only drops idle connections.")}
			case !restarted.Load():
				return harness.ModelReply{Text: `{"steps":[{"id":"fix","type":"ToolCall","tool":"restart","reason":"The pool is exhausted.",` + evidence + `}]}`}
			}
			return harness.ModelReply{Text: `{"steps":[{"id":"end","type":"Stop","conclusion":"CauseFound","message":"Checkout ran out of connections.",` + evidence + `}]}`}
		})
		s.object("Agent", "default", `{model: %s, tools: [logs, restart]}`, model)
		alertmanager := startAlertmanager(s.pages("", `{input: "Investigate {{ alert.labels.alertname }}", plan: [{id: logs, type: ToolCall, tool: logs}]}`))
		alert := map[string]any{"labels": storm.Firing("alertname", "Down", "deployment", "checkout").Labels, "startsAt": time.Now().Add(-time.Minute)}
		send := func() (*http.Response, error) {
			return http.Post(alertmanager, "application/json", strings.NewReader(text.JSON([]any{alert})))
		}
		Eventually(send).Should(And(HaveHTTPStatus(http.StatusOK), HaveHTTPBody(BeEmpty())))
		name := s.taskAbout("Down")
		s.asks(name, "fix")

		By("asking about the fix before approving it")
		answer, _ := s.plugin(0, "", "ask", name, "Is a restart safe?")
		Expect(answer).To(ContainSubstring("only drops idle connections"))
		s.plugin(0, "", "approve", name, "--yes")

		By("waiting for the alert to clear")
		s.await(name, func(task *reins.AgentTask) bool { return task.Status.Waiting.Is(reins.WaitAlert) })
		alert["endsAt"] = time.Now()
		Eventually(send).Should(And(HaveHTTPStatus(http.StatusOK), HaveHTTPBody(BeEmpty())))
		task := s.ends(name, reins.PhaseSucceeded)
		s.plugin(0, "", "feedback", name, "right", "-m", "It was the pool.")

		By("deleting the task, its Artifacts first")
		Expect(cluster.Delete(ctx, task, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
		awaitDeletion(task)
		Expect(cluster.Delete(ctx, &reins.Tool{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "restart"}})).To(Succeed())

		postmortem, _ := s.plugin(0, "", "postmortem", name)
		GinkgoWriter.Print(postmortem)
		Expect(postmortem).To(MatchRegexp(`(?s)^# Post-mortem: Down .*the archive's copy.*Checkout ran out of connections.*connection pool exhausted` +
			`.*## Changes.*restart.*approved by \S+.*Alert: cleared at .*marked right by \S+: It was the pool.*Time to fix.*## Timeline`))
		exported, _ := s.plugin(0, "", "export", name)
		var record replay.Record
		Expect(json.Unmarshal([]byte(exported), &record)).To(Succeed())
		Expect(record.Tools).To(ContainElement(HaveField("Name", "restart")))
		Expect(record.Approvals).To(HaveLen(1))
		Expect(record.Calls).To(HaveEach(HaveField("Reply", Not(BeNil()))))
		s.plugin(0, "", "replay", name)
		figures, _ := s.plugin(0, "", "report", "-o", "csv", "--by", "month")
		Expect(figures).To(MatchRegexp(s.name + `,[\d-]+,\d,1,1,1,\d+,\d+,1,\d+,\d+,1,0,1,0,1,`))

		By("showing both on the page")
		server := launched(nil, s.pluginCommand("ui")...)
		Eventually(server).Should(gbytes.Say(`^http://127\.0\.0\.1:\d+/\w+/\n`))
		page, address := browser.NewTab(ctx), strings.TrimSpace(string(server.Out.Contents()))
		page.Do(chromedp.Navigate(address + "tasks/" + s.name + "/" + name))
		page.Shows("main", "Checkout ran out of connections.")
		page.Do(chromedp.Navigate(address + "report"))
		page.Shows("#teams", "1 (100%)")
	})

	It("has the tasks of a deleted namespace, and does not hold a namespace for a bucket that is down", func() {
		waitingTask := func() space {
			s := newSpace()
			s.object("Tool", "count", `{description: Counts., risk: Low, command: [seq, "9000"]}`)
			s.object("Agent", "default", `{tools: [count]}`)
			s.object("AgentTask", "asks", `{plan: [{id: count, type: ToolCall, tool: count}, {id: ask, type: Ask, message: More, dependsOn: [count]}]}`)
			Expect(s.await("asks", func(task *reins.AgentTask) bool {
				return task.Status.Phase == reins.PhaseWaitingHuman && len(task.Finalizers) > 0
			}).Status.Step("count").Result.Artifact).NotTo(BeEmpty())
			return s
		}
		remove := func(s space) {
			Expect(cluster.DeleteNamespace(ctx, s.name)).To(Succeed())
			awaitDeletion(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}})
		}
		kept := waitingTask()
		Expect(harness.Kubectl(ctx, "", "create", "rolebinding", "user", "--namespace", kept.name, "--clusterrole", "reins-user", "--user", "user")).Error().To(Succeed())
		Eventually(func() error {
			_, err := harness.Kubectl(ctx, "", "patch", "task", "asks", "--namespace", kept.name, "--as", "user", "--dry-run=server", "--type", "merge", "--patch", `{"metadata":{"finalizers":null}}`)
			return err
		}).Should(MatchError(ContainSubstring("keeps the task until the archive has it")))
		remove(kept)
		output, _ := kept.plugin(0, "", "logs", "asks", "count")
		Expect(output).To(ContainSubstring("\n4500\n"))

		seaweed.Down.Store(true)
		lost := waitingTask()
		remove(lost)
		logs, err := harness.Kubectl(ctx, "", "logs", "--namespace", harness.SystemNamespace, "--selector", "app.kubernetes.io/name=reins", "--tail", "-1")
		Expect(logs, err).To(MatchRegexp(`record is lost.*` + lost.name + `/asks`))
	})
})
