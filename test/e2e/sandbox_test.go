package e2e_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/sandbox"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
)

// shellTool runs whatever it is given, in the sandbox that it is formatted with. It is for tests only.
const shellTool = `{description: Runs code., risk: Low, parameters: {properties: {code: {type: string}, data: {}}},
  command: [sh, -c, 'eval "$1"', sh, "{{ args.code }}"], sandbox: %s}`

func shell(id, code string, after ...string) string { return shellIn("shell", id, code, after...) }

func shellIn(tool, id, code string, after ...string) string {
	return toolCall(id, tool, `{"code": `+text.JSON(code)+`}`, after...)
}

// shells makes a shell Tool for each sandbox, and an Agent that allows them.
func (s space) shells(limits string, sandboxes map[string]string) {
	GinkgoHelper()
	var names []string
	for name, sandbox := range sandboxes {
		s.object("Tool", name, shellTool, sandbox)
		names = append(names, name)
	}
	s.object("Agent", "default", `{tools: [%s], limits: %s}`, strings.Join(names, ","), limits)
}

func failedWith(reason, message string) OmegaMatcher {
	return HaveField("Error", And(Not(BeNil()), HaveField("Reason", reason), HaveField("Message", MatchRegexp(message))))
}

func printed(pattern string) OmegaMatcher {
	return And(HaveField("Phase", reins.PhaseSucceeded), HaveField("Result.Stdout", MatchRegexp(pattern)))
}

var _ = Describe("The sandbox", Label("sandbox"), func() {
	var s space
	BeforeEach(func() { s = newSpace() })

	It("holds a step to its memory, whatever its shell says", func() {
		s.shells("{}", map[string]string{"shell": `{resources: {limits: {memory: 48Mi}}}`})
		const hog = `awk 'BEGIN { s = "x"; while (length(s) < %d) s = s s; system("sleep 2") }'`
		s.pin("t", shell("small", fmt.Sprintf(hog, 1<<20)), shell("one", fmt.Sprintf(hog, 1<<28)+"; exit 0"),
			shell("many", "for i in $(seq 60); do "+fmt.Sprintf(hog, 1<<20)+" & done; wait; exit 0"))
		status := s.ends("t", reins.PhaseFailed).Status
		Expect(status.Step("small").Phase).To(Equal(reins.PhaseSucceeded))
		Expect(status.Step("one")).To(failedWith(reins.ReasonOutOfMemory, "memory limit"))
		Expect(status.Step("many")).To(failedWith(reins.ReasonOutOfMemory, "memory limit"))
	})

	It("holds a step to its CPU, its time and its folders", func() {
		s.shells("{}", map[string]string{"shell": `{image: "busybox:1.35", workspaceSize: 1Mi}`, "slow": `{resources: {limits: {cpu: 100m}, requests: {cpu: 100m}}}`})
		s.object("Tool", "hang", `{description: Hangs., risk: Low, timeout: 2s, command: [sh, -c, "echo begun; setsid sleep 9999 & sleep 9999"]}`)
		s.object("Agent", "default", `{tools: [shell, slow, hang]}`)
		s.pin("t",
			// On a busy node a step may not get as much as its limit for a while, so this one spins until it does.
			shellIn("slow", "spin", `until grep -hs 'nr_throttled [1-9]' /sys/fs/cgroup/cpu.stat /sys/fs/cgroup/cpu/cpu.stat | grep .; do timeout 1 sh -c 'while :; do :; done' || true; done`),
			toolCall("hang", "hang", "{}"), shell("after", "true", "hang"),
			shell("root", `touch /bin/x /reins/bin/x 2>&1; pwd; id -u; grep CapEff /proc/self/status; ls /var/run/secrets 2>&1; true`),
			shell("fill", `dd if=/dev/zero of=big bs=1M count=8`),
			shell("forge", `echo forged >/proc/1/fd/1; kill -TERM 1; kill -KILL 1; sleep 0.2; echo alive`))
		status := s.ends("t", reins.PhaseFailed).Status
		Expect(status.Step("spin")).To(printed(`nr_throttled [1-9]`))
		Expect(status.Step("hang")).To(And(failedWith(reins.ReasonTimeout, ""), HaveField("Result.Stdout", "begun\n")))
		Expect(status.Step("after").Phase).To(Equal(reins.PhaseSkipped))
		Expect(status.Step("root")).To(printed(`(?s)/bin/x: Read-only.*/reins/bin/x: Read-only.*/workspace\n65532\nCapEff:\s+0+\n.*No such file`))
		Expect(status.Step("fill")).To(failedWith(reins.ReasonExitCode, "No space left"))
		Expect(status.Step("forge")).To(And(printed("^alive\n$"), HaveField("Result.Stderr", ContainSubstring("Permission denied"))))
		s.hasNoJobs()
	})

	It("has no network from a step's first instruction, unless its Tool opens it", func() {
		counter := &harness.Counter{}
		url := serve(counter)
		s.shells("{}", map[string]string{"shell": "{}", "open": "{network: Open}"})
		steps := []string{shellIn("open", "open", "wget -qO- "+url+"/open")}
		for i := range 20 {
			steps = append(steps, shell(fmt.Sprint("closed", i), "wget -qO- "+url+"/closed"))
		}
		s.pin("t", steps...)
		Expect(s.ends("t", reins.PhaseFailed).Status.Steps[1:]).To(HaveEach(failedWith(reins.ReasonExitCode, "sandbox.network.*socket")))
		Expect(counter.Hits("/open")).To(Equal(1))
		Expect(counter.Hits("/closed")).To(BeZero())
	})

	It("hands output on whole, or refuses to", func() {
		s.shells("{}", map[string]string{"shell": "{}"})
		var steps []string
		sizes := []int{3900, 200_000, 1 << 20, 12 << 20}
		for _, size := range sizes {
			id := strconv.Itoa(size)
			steps = append(steps, shell("w"+id, fmt.Sprintf(`printf '"'; head -c %d /dev/urandom | base64 -w0 | head -c %[1]d; printf '"'`, size-2)),
				toolCall("r"+id, "shell", `{"code": "sed 's/.*\"data\":\"//; s/\"}//' $REINS_ARGS | tr -d '\\n' | wc -c", "data": "{{ steps.w`+id+`.json }}"}`))
		}
		s.pin("t", append(steps, shell("argv", "{{ steps.w200000.stdout }}"))...)
		status := s.ends("t", reins.PhaseFailed).Status
		for _, size := range sizes[:3] {
			Expect(status.Step(fmt.Sprint("r", size))).To(printed(fmt.Sprintf("^%d\n$", size-2)))
		}
		Expect(status.Step("w12582912").Result.Truncated).To(BeTrue())
		Expect(status.Step("r12582912")).To(failedWith(reins.ReasonInvalidArguments, "truncated"))
		Expect(status.Step("argv")).To(failedWith(reins.ReasonInvalidArguments, "200000 bytes.*131072"))
	})

	It("masks secrets before they leave the pod, and keeps arguments as text", func() {
		s.secretWith("db", "password", "correct horse battery")
		s.shells("{}", map[string]string{"shell": `{serviceAccountName: default, volumes: [{mountPath: /keys, secret: db}],
			env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]}`})
		s.object("Tool", "greet", `{description: Greets., risk: Low, parameters: {properties: {who: {type: string}}},
			script: "printf %s \"$ARG_WHO\"\r\n", sandbox: {env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]}}`)
		s.object("Agent", "default", `{tools: [shell, greet]}`)
		const tricky = "$(PASSWORD) $PASSWORD `id` $$ 结账"
		s.pin("t", toolCall("text", "greet", `{"who": "`+tricky+`"}`),
			shell("leak", `echo "$PASSWORD"; cat /keys/password | base64; cat /var/run/secrets/kubernetes.io/serviceaccount/token; cp /keys/password copy`))
		task := s.ends("t", reins.PhaseSucceeded)
		Expect(task.Status.Step("text").Result.Stdout).To(Equal(tricky))
		Expect(task.Status.Step("leak")).To(printed(`^\[masked\]\n\[masked\].{0,4}\n\[masked\]$`))
		Expect(artifact.NewStore(cluster).Reader(ctx, s.name).Workspace(artifact.Layers(task.Status.Steps))).To(ConsistOf(HaveField("Data", BeEquivalentTo("[masked]"))))
	})

	It("takes a step after half a line was left in a waiting pod's stdin", func() {
		s.shells("{}", map[string]string{"shell": "{}"})
		s.object("Tool", "gate", `{description: Waits., risk: Low, sandbox: {network: Open, runAsUser: 7}, parameters: {properties: {url: {}}}, script: 'wget -qO- "$ARG_URL"'}`)
		s.object("Agent", "default", `{tools: [shell, gate]}`)
		gate, open := newGate()
		s.pin("t", toolCall("gate", "gate", `{"url": "`+gate+`"}`), shell("a", "echo whole", "gate"))
		var spare corev1.Pod
		Eventually(func(g Gomega) {
			var pods corev1.PodList
			g.Expect(cluster.List(ctx, &pods, client.InNamespace(s.name))).To(Succeed())
			g.Expect(pods.Items).To(ContainElement(And(HaveField("Status.Phase", corev1.PodRunning),
				HaveField("Spec.SecurityContext.RunAsUser", BeNil())), &spare))
		}).Should(Succeed())
		streams, err := sandbox.NewStreams(cluster.Config)
		Expect(err).NotTo(HaveOccurred())
		whole := frame.Encode(frame.Invocation{PodUID: string(spare.UID)})
		Expect(streams.Send(ctx, s.key(spare.Name), whole[:len(whole)/2])).To(Succeed())
		open()
		Expect(s.ends("t", reins.PhaseSucceeded).Status.Step("a")).To(And(printed("whole"), HaveField("StartedAhead", true),
			HaveField("Job", spare.Labels["batch.kubernetes.io/job-name"])))
	})

	It("says why a pod cannot start, gives up in time, and leaves no Job", func() {
		s.shells("{startTimeout: 8s}", map[string]string{
			"no-image":  `{image: "reins.invalid/absent:1", imagePullPolicy: Never}`,
			"no-node":   `{nodeSelector: {disk: absent}}`,
			"no-secret": `{volumes: [{mountPath: /keys, secret: absent}]}`,
			"no-one":    `{serviceAccountName: absent}`,
			"no-job":    `{env: [{name: "", value: x}]}`,
		})
		full := newSpace()
		full.quota(0)
		full.shells("{startTimeout: 8s}", map[string]string{"shell": "{}"})
		full.pin("t", shell("a", "true"))
		causes := map[string]OmegaMatcher{
			"no-image":  failedWith(reins.ReasonImagePull, "reins.invalid/absent:1"),
			"no-node":   failedWith(reins.ReasonUnschedulable, "selector"),
			"no-secret": failedWith(reins.ReasonPodFailed, `secret "absent" not found`),
			"no-one":    failedWith(reins.ReasonPodRefused, `"absent" not found`),
			"no-job":    failedWith(reins.ReasonPodRefused, "Required value"),
		}
		for tool := range causes {
			s.pin(tool, shellIn(tool, "a", "true"))
		}
		full.await("t", func(task *reins.AgentTask) bool {
			return strings.Contains(task.Status.Message, "exceeded quota") && !task.Done()
		})
		Expect(full.ends("t", reins.PhaseFailed).Status.Step("a")).To(failedWith(reins.ReasonQuota, "exceeded quota"))
		for tool, cause := range causes {
			Expect(s.ends(tool, reins.PhaseFailed).Status.Step("a")).To(cause, tool)
		}
		s.hasNoJobs()
		full.hasNoJobs()
	})

	It("gives up its spares for a step when the quota is tight", func() {
		s.quota(1)
		s.shells("{}", map[string]string{"shell": "{}", "other": "{runAsUser: 7}"})
		s.pin("t", shell("a", "true"), shellIn("other", "b", "true", "a"), shellIn("other", "c", "true", "b"))
		s.ends("t", reins.PhaseSucceeded)
	})

	It("shares a tight quota among tasks, by holding their Jobs back", func() {
		s.quota(2)
		s.shells("{}", map[string]string{"shell": "{}"})
		for _, name := range []string{"t", "u", "v"} {
			s.pin(name, shell("a", "true"), shell("b", "true", "a"))
		}
		for _, name := range []string{"t", "u", "v"} {
			s.ends(name, reins.PhaseSucceeded)
		}
		s.hasNoJobs()
		reasons, err := harness.Kubectl(ctx, "", "-n", s.name, "get", "events", "-o=jsonpath={..reason}")
		Expect(reasons, err).To(ContainSubstring("SuccessfulCreate"))
		// Four Jobs have no room at first. A quota's count can lag, and let one through.
		Expect(strings.Count(reasons, "FailedCreate")).To(BeNumerically("<=", 1))
	})

	It("keeps no room in a quota for a Job whose pod is refused", func() {
		s.quota(1)
		s.shells("{}", map[string]string{"shell": "{}", "nobody": "{serviceAccountName: absent}"})
		s.pin("refused", shellIn("nobody", "a", "true"))
		s.await("refused", func(task *reins.AgentTask) bool { return task.Status.Ready().Reason == reins.ReasonPodRefused })
		s.pin("t", shell("a", "true"))
		s.ends("t", reins.PhaseSucceeded)
		s.await("refused", func(task *reins.AgentTask) bool { return !task.Done() })
	})

	It("carries files to later steps, as Artifacts or on a volume claim", func() {
		s.shells("{}", map[string]string{"shell": "{}", "own": `{image: "busybox:1.35"}`})
		plan := func(bytes int) string {
			return stepList(shell("a", fmt.Sprintf("mkdir 数据; head -c %d /dev/urandom >数据/f; md5sum 数据/f >sum", bytes)), shellIn("own", "b", "md5sum -c sum", "a"))
		}
		s.object("AgentTask", "small", `{plan: %s}`, plan(3<<20))
		s.object("AgentTask", "too-large", `{plan: %s}`, plan(9<<20))
		s.pin("clash", shell("a", "echo a >f"), shell("b", "echo b >f"))
		s.object("AgentTask", "large", `{plan: %s, workspace: {size: 1Gi, storageClassName: %s}}`, plan(9<<20), s.volume())

		Expect(s.ends("small", reins.PhaseSucceeded).Status.Step("b")).To(printed("OK"))
		Expect(s.ends("too-large", reins.PhaseFailed).Status.Step("a")).To(failedWith(reins.ReasonWorkspaceInvalid, "workspace"))
		Expect(s.ends("clash", reins.PhaseFailed).Status.Steps).To(ContainElement(failedWith(reins.ReasonWorkspaceConflict, `"f"`)))
		large := s.ends("large", reins.PhaseSucceeded)
		Expect(large.Status.Step("b")).To(printed("OK"))
		Expect(cluster.Delete(ctx, large)).To(Succeed())
		Eventually(harness.Kubectl).WithArguments(ctx, "", "-n", s.name, "get", "pvc", "-o", "name").Should(BeEmpty())
	})
})

// newGate returns a URL that answers only once open has been called.
func newGate() (url string, open func()) {
	opened := make(chan struct{})
	open = sync.OnceFunc(func() { close(opened) })
	url = serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-opened:
		case <-r.Context().Done():
		}
	}))
	return url, open
}

func (s space) quota(pods int) {
	GinkgoHelper()
	s.apply("---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: pods}, spec: {hard: {pods: %d}}}", pods)
	Eventually(harness.Kubectl).WithArguments(ctx, "", "-n", s.name, "get", "quota/pods", "-o=jsonpath={.status.used.pods}").Should(Equal("0"))
}

// volume provides one PersistentVolume, and returns its class. Being local, it is handed to the pod's group.
func (s space) volume() string {
	GinkgoHelper()
	// A pod makes the folder, so that this works wherever the node is. It is under /run, and goes with the node.
	Expect(harness.Kubectl(ctx, "", "run", s.name, "--namespace=default", "--image=busybox:1.35", "--restart=Never", "--rm", "--attach", "--overrides",
		`{"spec": {"volumes": [{"name": "v", "hostPath": {"path": "/run/`+s.name+`", "type": "DirectoryOrCreate"}}],
		"containers": [{"name": "c", "image": "busybox:1.35", "command": ["true"], "volumeMounts": [{"name": "v", "mountPath": "/v"}]}]}}`)).
		Error().NotTo(HaveOccurred())
	s.apply(`---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: %[1]s}, spec: {storageClassName: %[1]s, capacity: {storage: 1Gi},
  accessModes: [ReadWriteOnce], local: {path: /run/%[1]s},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}}}`, s.name)
	DeferCleanup(func() error {
		return cluster.Delete(ctx, &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: s.name}})
	})
	return s.name
}
