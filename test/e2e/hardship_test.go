package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

var _ = Describe("Under hardship, Reins", Label("hardship"), func() {
	var s space
	BeforeEach(func() { s = newSpace() })

	It("investigates every alert that came while the model was down", func() {
		var isBack atomic.Bool
		model, modelSpec := scripted(func(harness.ModelRequest) harness.ModelReply {
			if !isBack.Load() {
				return harness.ModelReply{Status: http.StatusServiceUnavailable, Text: `{"error": {"message": "overloaded"}}`}
			}
			return harness.ModelReply{Text: harness.Stop("Looked.")}
		})
		s.object("Agent", "default", `{model: %s, limits: {timeout: 20s}}`, modelSpec)
		url := s.pages("", `{input: "Investigate {{ alert.labels.alertname }}"}`)
		var alerts []reins.Alert
		for i := range 30 {
			alerts = append(alerts, storm.Firing("alertname", fmt.Sprint("Down", i), "severity", "critical"))
		}
		Eventually(sendAlerts).WithArguments(url, alerts[0]).Should(Succeed())
		first := s.taskAbout("Down0")
		Expect(s.await(first, func(task *reins.AgentTask) bool { return task.Status.Waiting.Is(reins.WaitModel) }).Status.Message).To(ContainSubstring("overloaded"))
		Consistently(func(g Gomega) {
			g.Expect(sendAlerts(url, alerts...)).To(Succeed())
			g.Expect(s.triggered()).To(HaveEach(HaveField("Status.End", BeNil())))
		}, 30*time.Second, 2*time.Second).Should(Succeed())
		Expect(len(model.Requests())).To(BeNumerically("<=", 10))
		s.hasNoJobs()

		isBack.Store(true)
		Eventually(s.triggered).Should(And(HaveLen(30), HaveEach(HaveField("Status.Result", "Looked."))))
	})

	It("stays within its memory when large results arrive all at once", Serial, func() {
		const tasks = 40
		restarts := func() (counts []int32) {
			pods, _, err := storm.Replicas(ctx, cluster, s.name)
			Expect(err).NotTo(HaveOccurred())
			for _, pod := range pods {
				counts = append(counts, pod.Status.ContainerStatuses[0].RestartCount)
			}
			return counts
		}
		before := restarts()
		s.object("Tool", "shell", strings.Replace(shellTool, "risk: Low", "risk: Low, timeout: 5m", 1), "{network: Open}")
		s.object("Agent", "default", `{tools: [shell], maxSpares: 0}`)
		var arrived atomic.Int32
		all := make(chan struct{})
		barrier := serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if arrived.Add(1) == tasks {
				close(all)
			}
			select {
			case <-all:
			case <-r.Context().Done():
			}
		}))
		for i := range tasks {
			s.pin(fmt.Sprint("t", i),
				shell("write", "head -c 4000000 /dev/urandom >file; head -c 750000 /dev/urandom | base64; wget -qO- "+barrier),
				shell("read", "wc -c <file", "write"))
		}
		for i := range tasks {
			Expect(s.ends(fmt.Sprint("t", i), reins.PhaseSucceeded).Status.Step("read")).To(printed("^4000000\n$"))
		}
		Expect(restarts()).To(Equal(before))
	})

	It("shows nothing of a result to a reader of the pod's log", func() {
		s.shells("{}", map[string]string{"shell": "{network: Open}"})
		gate, open := newGate()
		// The second step keeps the task active, and so the first one's pod from being cleared away.
		s.pin("t", shell("a", "echo private output; echo private file >file; wget -qO- "+gate), shell("b", "sleep 600", "a"))
		release := s.await("t", func(task *reins.AgentTask) bool {
			return task.Status.Step("a") != nil && task.Status.Step("a").RunsCommand()
		}).Status.Step("a").Release
		open()
		step := s.await("t", func(task *reins.AgentTask) bool { return task.Status.Step("a").Done() }).Status.Step("a")
		Expect(step).To(And(printed("private output"), HaveField("Release", BeNil())))

		log, err := cluster.Clientset.CoreV1().Pods(s.name).GetLogs(release.Pod, &corev1.PodLogOptions{}).DoRaw(ctx)
		Expect(string(log), err).NotTo(ContainSubstring("private"))
		for key, opens := range map[string]bool{"": false, release.Key: true} {
			scanner := frame.NewScanner(strings.NewReader(string(log)))
			scanner.Key = key
			var started, finished frame.Report
			Expect(scanner.Next(&started)).To(Succeed())
			Expect(scanner.Next(&finished) == nil && len(finished.Result.Files) == 1).To(Equal(opens))
		}
	})

	It("masks a Secret that is rotated while the step runs", func() {
		s.secretWith("db", "password", "the first password")
		s.object("Tool", "shell", strings.Replace(shellTool, "risk: Low", "risk: Low, timeout: 2m", 1), "{network: Open, volumes: [{mountPath: /keys, secret: db}]}")
		s.object("Agent", "default", `{tools: [shell]}`)
		var began atomic.Bool
		url := serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { began.Store(true) }))
		s.pin("t", shell("a", "wget -qO- "+url+"; while grep -q first /keys/password; do sleep 0.1; done; cat /keys/password"))
		Eventually(began.Load).Should(BeTrue())
		pod := s.await("t", func(*reins.AgentTask) bool { return true }).Status.Step("a").Release.Pod
		Expect(harness.Kubectl(ctx, "", "-n", s.name, "patch", "secret/db", "-p", `{"stringData": {"password": "quite another one"}}`)).Error().NotTo(HaveOccurred())
		// A change to a pod has the kubelet renew its volumes at once.
		Expect(harness.Kubectl(ctx, "", "-n", s.name, "annotate", "pod/"+pod, "renew=now")).Error().NotTo(HaveOccurred())
		Expect(s.ends("t", reins.PhaseSucceeded).Status.Step("a")).To(printed(`^\[masked\]$`))
	})
})
