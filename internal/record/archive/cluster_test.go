package archive_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/controller"
	"reins.dev/reins/internal/people/cli"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/archive/bucket"
	"reins.dev/reins/internal/record/replay"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/simulated"
)

func TestWithSeaweedFS(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "The archive")
}

var (
	ctx               = context.Background()
	cluster           *simulated.Cluster
	seaweed           *harness.Seaweed
	options           controller.ArchiveOptions
	port              int
	folder, namespace string
	stopManager       = func() error { return nil }
)

// longText is too long for a status, so a step that prints it has an Artifact.
var longText = strings.Repeat("连接池已满 ", 2000) + "the end"

var _ = BeforeSuite(func() {
	var err error
	folder = GinkgoT().TempDir()
	seaweed, err = harness.StartSeaweed(ctx)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(seaweed.Stop)
	proxy := httptest.NewServer(seaweed)
	DeferCleanup(proxy.Close)
	options = controller.ArchiveOptions{Keep: time.Hour}
	options.Bucket, err = bucket.Open(proxy.URL+"/"+harness.SeaweedBucket+"/prod", "", seaweed.Keys)
	Expect(err).NotTo(HaveOccurred())
	cluster, err = simulated.StartAggregating(folder)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Stop)
	ports, err := harness.FreePorts(1)
	Expect(err).NotTo(HaveOccurred())
	port = ports[0]
	restartManager(options)
	DeferCleanup(func() error { return stopManager() })
})

func restartManager(options controller.ArchiveOptions) {
	GinkgoHelper()
	Expect(stopManager()).To(Succeed())
	var err error
	stopManager, err = cluster.StartArchiving(ctx, options, port)
	Expect(err).NotTo(HaveOccurred())
}

func plugin(line string) (string, error) {
	streams, _, out, errOut := genericiooptions.NewTestIOStreams()
	args := append([]string{"--kubeconfig", filepath.Join(folder, "kubeconfig"), "--cache-dir", folder, "-n", namespace}, strings.Fields(line)...)
	if cli.Run(ctx, args, streams) != 0 {
		return out.String(), fmt.Errorf("%s: %s%s", line, out, errOut)
	}
	return out.String(), nil
}

func decoded[T any](line string) (value T) {
	GinkgoHelper()
	out, err := plugin(line)
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Unmarshal([]byte(out), &value)).To(Succeed())
	return value
}

// counted is the figures of a report that can be read back.
func counted(line string) (figures struct{ Tasks, MarkedWrong, Approved int }) {
	GinkgoHelper()
	return decoded[struct {
		Total struct{ Tasks, MarkedWrong, Approved int }
	}]("report -o json " + line).Total
}

func apply(kind, name, spec string) {
	GinkgoHelper()
	Expect(cluster.ApplyYAML(ctx, namespace, fmt.Sprintf("apiVersion: reins.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s", kind, name, spec))).To(Succeed())
}

func read(name string) (*reins.AgentTask, error) {
	task := &reins.AgentTask{}
	return task, cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, task)
}

func await(name string, wanted func(*reins.AgentTask) bool) (task *reins.AgentTask) {
	GinkgoHelper()
	Eventually(func() bool {
		task, _ = read(name)
		return len(task.Finalizers) > 0 && wanted(task)
	}).Should(BeTrue(), func() string { return fmt.Sprintf("%s: %+v", task.Status.Message, task.Status.Archive) })
	return task
}

func isArchived(task *reins.AgentTask) bool {
	return task.Done() && !archive.IsBehind(task, options.Bucket.URL)
}

// start runs a step that prints longText, and then the given one.
func start(name, last string) {
	GinkgoHelper()
	apply("AgentTask", name, fmt.Sprintf(`{input: "=1+1", session: talk, plan: [{id: look, type: ToolCall, tool: say, args: {text: %q}}, {id: last, dependsOn: [look], %s}]}`, longText, last))
}

func finish(name, answer string) *reins.AgentTask {
	GinkgoHelper()
	start(name, "type: Stop, message: "+answer)
	return await(name, isArchived)
}

// remove does as the garbage collector would in the foreground: the Artifacts go first.
func remove(task *reins.AgentTask) {
	GinkgoHelper()
	Expect(cluster.DeleteAllOf(ctx, &reins.Artifact{}, client.InNamespace(namespace), client.MatchingLabels{reins.LabelTaskUID: string(task.UID)})).To(Succeed())
	Expect(cluster.Delete(ctx, task)).To(Succeed())
}

func awaitGone(name string) {
	GinkgoHelper()
	Eventually(func() error { _, err := read(name); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

func patchStatus(task *reins.AgentTask, status string) {
	GinkgoHelper()
	Expect(cluster.Status().Patch(ctx, task, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`)))).To(Succeed())
}

const markedWrong = `{"feedback":[{"verdict":"Wrong","by":"on-call","time":"2027-01-01T00:00:00Z"}]}`

// backdate makes a task old enough to be trimmed.
func backdate(task *reins.AgentTask) {
	GinkgoHelper()
	patchStatus(task, `{"completionTime":"2020-01-01T00:00:00.000000Z"}`)
}

func metric(name, label string) (sum float64) {
	GinkgoHelper()
	families, err := metrics.Registry.Gather()
	Expect(err).NotTo(HaveOccurred())
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if family.GetName() == name && series.GetLabel()[0].GetValue() == label {
				sum += series.GetGauge().GetValue() + series.GetCounter().GetValue()
			}
		}
	}
	return sum
}

func artifacts() ([]reins.Artifact, error) {
	var list reins.ArtifactList
	err := cluster.List(ctx, &list, client.InNamespace(namespace))
	return list.Items, err
}

var _ = BeforeEach(func() {
	var err error
	namespace, err = cluster.NewNamespace(ctx, "shop")
	Expect(err).NotTo(HaveOccurred())
	seaweed.Down.Store(false)
	apply("Tool", "say", `{description: Says., risk: Low, command: [echo, "{{ args.text }}"], parameters: {type: object, properties: {text: {type: string}}, required: [text]}}`)
	apply("Agent", "default", `{tools: [say], instructions: As it was.}`)
	Eventually(plugin).WithArguments("list --archived").Should(BeEmpty())
})

var _ = Describe("The archive", func() {
	It("has all of a deleted task, and tells it from a later one of the same name", func() {
		first := finish("why", "First.")
		patchStatus(first, markedWrong)
		remove(first)
		awaitGone("why")
		apply("Agent", "default", `{tools: [say], instructions: As it is now.}`)

		Expect(plugin("show why")).To(ContainSubstring("First."))
		Expect(plugin("logs why look")).To(ContainSubstring(longText))
		Expect(plugin("postmortem why")).To(And(ContainSubstring("marked wrong by on-call"), ContainSubstring("the archive's copy")))
		record := decoded[replay.Record]("export why")
		Expect(record.Agent.Spec.Instructions).To(Equal("As it was."))
		Expect(record.Tools).To(HaveExactElements(HaveField("Name", "say")))
		Expect(record.Session).NotTo(BeNil())
		Expect(plugin("replay why")).To(ContainSubstring("The replay is the same"))
		Expect(plugin("show other")).Error().To(MatchError(ContainSubstring("not found")))

		second := finish("why", "Second.")
		older, newer := "why@"+string(first.UID[:8]), "why@"+string(second.UID[:8])
		Expect(plugin("list --archived -o name")).To(WithTransform(strings.Fields, ConsistOf(older, newer)))
		Expect(plugin("show " + older)).To(ContainSubstring("First."))
		Expect(counted("")).To(And(HaveField("Tasks", 2), HaveField("MarkedWrong", 1)))
		remove(second)
		awaitGone("why")
		Expect(plugin("show why")).To(ContainSubstring("Second."))
		Expect(counted("")).To(HaveField("Tasks", 2))
		Expect(plugin("report --tasks")).To(ContainSubstring(",'=1+1,"))
		Expect(plugin("report")).To(MatchRegexp(`(?s)TEAM +TASKS.*` + namespace + ` +2 .*WEEK`))
	})

	It("counts each of many tasks that end together once", func() {
		const tasks = 40
		for i := range tasks {
			apply("AgentTask", fmt.Sprint("t", i), `{plan: [{id: end, type: Stop}]}`)
		}
		Eventually(plugin).WithArguments("list --archived -o name").Should(WithTransform(strings.Fields, HaveLen(tasks)))
		Expect(counted("")).To(HaveField("Tasks", tasks))
	})

	It("ends a task that is deleted while it waits, so that nobody can decide it", func() {
		start("asks", "type: Ask, message: Go on")
		remove(await("asks", func(task *reins.AgentTask) bool { return task.Status.Phase == reins.PhaseWaitingHuman }))
		awaitGone("asks")
		Expect(decoded[reins.AgentTask]("show asks -o json").Status.End.Reason).To(Equal(reins.ReasonDeleted))
		Expect(plugin("logs asks look")).To(ContainSubstring(longText))
		Expect(plugin("answer asks last yes")).Error().To(HaveOccurred())
	})

	It("is read only by those whom RBAC lets read the same in the cluster", func() {
		remove(finish("why", "Private."))
		awaitGone("why")
		grant := func(user, rule string) {
			Expect(cluster.ApplyYAML(ctx, namespace, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: %[1]s}
rules: [{apiGroups: [reins.dev], %[2]s}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}
subjects: [{kind: User, name: %[1]s}]`, user, rule))).To(Succeed())
		}
		grant("one", "resources: [agenttasks], resourceNames: [mine], verbs: [get, list, watch]")
		grant("tasks", "resources: [agenttasks], verbs: [get, list]")
		grant("viewer", "resources: [agenttasks, artifacts], verbs: [get, list]")
		Eventually(plugin).WithArguments("--as viewer export why").Should(ContainSubstring("Private."))
		Expect(plugin("--as tasks list --archived")).To(ContainSubstring("why@"))
		for _, line := range []string{
			"--as tasks logs why look", "--as one show why", "--as one list --archived", "--as stranger postmortem why", "--as stranger report",
			"--as viewer list --archived -A", "--as viewer report -A", "--as viewer list --archived -n default",
		} {
			Expect(plugin(line)).Error().To(MatchError(ContainSubstring("forbidden")), line)
		}

		By("refusing a selector, with which the API server checks a narrower right")
		one, err := cluster.As("one")
		Expect(err).NotTo(HaveOccurred())
		Expect(one.Clientset.Discovery().RESTClient().Get().AbsPath(archive.APIPath, "namespaces", namespace, "agenttasks").
			Param("fieldSelector", "metadata.name=mine").Do(ctx).Error()).To(MatchError(apierrors.IsBadRequest, "IsBadRequest"))

		By("answering nobody but the API server")
		certificate, key := filepath.Join(folder, "own.crt"), filepath.Join(folder, "own.key")
		Expect(simulated.WriteClientCertificate("front-proxy-client", certificate, key)).To(Succeed())
		own, err := tls.LoadX509KeyPair(certificate, key)
		Expect(err).NotTo(HaveOccurred())
		for _, certificates := range [][]tls.Certificate{nil, {own}} {
			direct := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true, Certificates: certificates}}}
			Expect(direct.Get(fmt.Sprintf("https://127.0.0.1:%d%s/agenttasks", port, archive.APIPath))).To(HaveHTTPStatus(http.StatusUnauthorized))
		}
	})

	It("holds a deleted task while the bucket is down, but not its namespace", func() {
		seaweed.Down.Store(true)
		fails := func(task *reins.AgentTask) bool { return task.Archived().Error != "" }
		start("held", "type: Stop, message: Held.")
		remove(await("held", fails))
		Expect(plugin("report")).Error().To(MatchError(ContainSubstring("the archive cannot be read")))
		Expect(plugin("show other")).Error().To(MatchError(ContainSubstring("the archive cannot be read")))
		first, lost := namespace, metric("reins_records_lost_total", "task")

		var err error
		namespace, err = cluster.NewNamespace(ctx, "leaving")
		Expect(err).NotTo(HaveOccurred())
		apply("Agent", "default", `{}`)
		apply("AgentTask", "lost", `{plan: [{id: end, type: Stop}]}`)
		task := await("lost", fails)
		Expect(cluster.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
		remove(task)
		awaitGone("lost")
		Eventually(metric).WithArguments("reins_records_lost_total", "task").Should(Equal(lost + 1))

		namespace = first
		Expect(read("held")).To(HaveField("Status.Phase", reins.PhaseSucceeded))
		seaweed.Down.Store(false)
		awaitGone("held")
		Expect(plugin("logs held look")).To(ContainSubstring(longText))
	})

	It("has an Approval that went before its task was written", func() {
		start("asks", "type: Ask, message: Go on")
		task := await("asks", func(task *reins.AgentTask) bool { return task.Status.Phase == reins.PhaseWaitingHuman })
		seaweed.Down.Store(true)
		apply("Approval", "denial", fmt.Sprintf(`{task: asks, step: last, digest: %q, decision: Deny, by: someone}`, task.Status.Step("last").Digest))
		Eventually(func() ([]metav1.Condition, error) {
			var approval reins.Approval
			err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "denial"}, &approval)
			return approval.Status.Conditions, err
		}).ShouldNot(BeEmpty())
		Expect(cluster.Delete(ctx, task)).To(Succeed())
		await("asks", func(task *reins.AgentTask) bool { return task.Archived().Error != "" })
		Expect(cluster.DeleteAllOf(ctx, &reins.Approval{}, client.InNamespace(namespace))).To(Succeed())
		seaweed.Down.Store(false)
		awaitGone("asks")
		Expect(decoded[replay.Record]("export asks").Approvals).To(HaveExactElements(HaveField("Spec.By", "someone")))
	})

	It("owns up to Artifacts that went before it had them", func() {
		seaweed.Down.Store(true)
		start("gap", "type: Stop, message: Done.")
		remove(await("gap", (*reins.AgentTask).Done))
		Expect(stopManager()).To(Succeed())
		Eventually(func() error { _, err := plugin("report"); return err }).Should(MatchError(ContainSubstring("cannot reach the manager")))
		restartManager(options)
		seaweed.Down.Store(false)
		awaitGone("gap")
		Eventually(plugin).WithArguments("postmortem gap").Should(ContainSubstring("were deleted before they could be archived"))
		Expect(decoded[replay.Record]("export gap").Task.Status.Step("look").Result.Artifact).NotTo(BeEmpty())
	})

	It("moves the bulk out of the cluster, and keeps the task from running again", func() {
		task := finish("in-git", "Once.")
		runs := len(cluster.Runs())
		backdate(task)
		// A new leader sweeps at once.
		restartManager(options)
		trimmed := await("in-git", (*reins.AgentTask).Trimmed)
		Expect(trimmed.Status.Steps).To(BeEmpty())
		Expect(artifacts()).To(BeEmpty())
		start("in-git", "type: Stop, message: Once.")

		patchStatus(trimmed, markedWrong)
		await("in-git", isArchived)
		Eventually(plugin).WithArguments("logs in-git look").Should(ContainSubstring(longText))
		Expect(plugin("replay in-git")).To(ContainSubstring("The replay is the same"))
		seaweed.Down.Store(true)
		Expect(plugin("postmortem in-git")).To(And(ContainSubstring("Once."), ContainSubstring("the archive fails")))
		seaweed.Down.Store(false)
		remove(trimmed)
		awaitGone("in-git")
		Expect(plugin("logs in-git look")).To(ContainSubstring(longText))
		Expect(counted("")).To(And(HaveField("Tasks", 1), HaveField("MarkedWrong", 1)))
		Expect(cluster.Runs()).To(HaveLen(runs))
	})

	It("lets go of tasks when it is turned off, and still bounds them", func() {
		seaweed.Down.Store(true)
		start("held", "type: Stop, message: Held.")
		remove(await("held", (*reins.AgentTask).Done))
		start("kept", "type: Stop, message: Kept.")
		backdate(await("kept", func(task *reins.AgentTask) bool { return task.Archived().Error != "" }))

		DeferCleanup(restartManager, options)
		Expect(cluster.Clientset.Discovery().RESTClient().Delete().AbsPath("/apis/apiregistration.k8s.io/v1/apiservices/archive.reins.dev").Do(ctx).Error()).To(Succeed())
		restartManager(controller.ArchiveOptions{})
		awaitGone("held")
		Eventually(read).WithArguments("kept").Should(And(HaveField("Finalizers", BeEmpty()), HaveField("Archived().Error", ""), HaveField("Archived().Bytes", BeNumerically(">", len(longText)))))
		Expect(plugin("list --archived")).Error().To(MatchError(ContainSubstring("has no archive")))
		Expect(plugin("show held")).Error().To(MatchError(ContainSubstring("not found")))
		Expect(decoded[map[string]any]("report -o json")).To(HaveKeyWithValue("hasArchive", false))

		lost := metric("reins_records_lost_total", "output")
		restartManager(controller.ArchiveOptions{Limit: 1})
		Eventually(metric).WithArguments("reins_records_lost_total", "output").Should(BeNumerically(">", lost))
		Expect(metric("reins_history_bytes", namespace)).To(BeNumerically(">", 0))
		Eventually(plugin).WithArguments("postmortem kept").Should(And(ContainSubstring("Kept."), ContainSubstring("no archive has them")))
		Expect(plugin("export kept")).Error().To(MatchError(ContainSubstring("is not whole")))
		Expect(counted("")).To(HaveField("Tasks", 1))
	})
})
