package controller_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/manager/sandbox"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/test/simulated"
)

var (
	ctx     = context.Background()
	cluster *simulated.Cluster
	// namespace is the present spec's own.
	namespace string
)

func TestControllers(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
	RunSpecs(t, "Controllers")
}

var _ = BeforeSuite(func() {
	var err error
	cluster, err = simulated.Start()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Stop)
})

var _ = BeforeEach(func() {
	var err error
	namespace, err = cluster.NewNamespace(ctx, "test")
	Expect(err).NotTo(HaveOccurred())
	cluster.Behave(simulated.Behavior{})
})

func apply(kind, name, spec string) error {
	return cluster.ApplyYAML(ctx, namespace, fmt.Sprintf("apiVersion: reins.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s", kind, name, spec))
}

func startManager(options manager.Options) (stop func() error) {
	stop, err := cluster.StartManager(options, namespace)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(stop)
	return stop
}

func await(name string, wanted func(*reins.AgentTask) bool) *reins.AgentTask {
	GinkgoHelper()
	bounded, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	task, err := cluster.AwaitTask(bounded, namespace, name, wanted)
	Expect(err).NotTo(HaveOccurred())
	return task
}

func runsOf(task *reins.AgentTask) (runs []frame.Attempt) {
	for _, run := range cluster.Runs() {
		if run.TaskUID == string(task.UID) {
			runs = append(runs, run)
		}
	}
	return runs
}

func jobs() ([]batchv1.Job, error) {
	var list batchv1.JobList
	err := cluster.List(ctx, &list, client.InNamespace(namespace))
	return list.Items, err
}

// setPodStatus does as a kubelet would to the namespace's only pod.
func setPodStatus(status corev1.PodStatus) {
	GinkgoHelper()
	var pods corev1.PodList
	Expect(cluster.List(ctx, &pods, client.InNamespace(namespace))).To(Succeed())
	Expect(pods.Items).To(HaveLen(1))
	pods.Items[0].Status = status
	Expect(cluster.Status().Update(ctx, &pods.Items[0])).To(Succeed())
}

// staleClient answers with an old copy of a task, or with none, some number of times.
type staleClient struct {
	client.Client
	old   *reins.AgentTask
	reads *atomic.Int32
}

func (c staleClient) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if task, ok := object.(*reins.AgentTask); ok && c.reads.Add(-1) >= 0 {
		if c.old == nil {
			return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
		}
		c.old.DeepCopyInto(task)
		return nil
	}
	return c.Client.Get(ctx, key, object, options...)
}

// startStaleManager starts a manager whose first read of a task gives an old copy. What it returns is then 0 or less.
func startStaleManager(old *reins.AgentTask) (reads *atomic.Int32) {
	reads = &atomic.Int32{}
	reads.Store(1)
	startManager(manager.Options{NewClient: func(config *rest.Config, options client.Options) (client.Client, error) {
		c, err := client.New(config, options)
		return staleClient{c, old, reads}, err
	}})
	return reads
}

var _ = Describe("The task controller", func() {
	var gate chan struct{}
	released := func(task *reins.AgentTask) bool {
		return task.Status.Step("a") != nil && task.Status.Step("a").Release != nil
	}
	exited := corev1.ContainerStatus{Name: sandbox.Container, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}}
	BeforeEach(func() {
		gate = make(chan struct{})
		Expect(apply("Tool", "echo", `{description: Echoes., risk: Low, command: [echo]}`)).To(Succeed())
		Expect(apply("Agent", "default", `{tools: [echo]}`)).To(Succeed())
		Expect(apply("AgentTask", "t", `{plan: [{id: a, type: ToolCall, tool: echo}]}`)).To(Succeed())
	})
	succeedsWithOneRun := func() *reins.AgentTask {
		GinkgoHelper()
		task := await("t", (*reins.AgentTask).Done)
		Expect(task.Status.Phase).To(Equal(reins.PhaseSucceeded))
		Eventually(jobs).Should(BeEmpty())
		Expect(runsOf(task)).To(HaveLen(1))
		return task
	}

	DescribeTable("runs nothing on a stale copy of a task that has ended", func(stale func(*reins.AgentTask) bool) {
		cluster.Behave(simulated.Behavior{Gate: gate})
		old := await("t", func(*reins.AgentTask) bool { return true })
		stop := startManager(manager.Options{})
		if seen := await("t", released); stale(seen) {
			old = seen
		}
		close(gate)
		task := succeedsWithOneRun()
		Expect(stop()).To(Succeed())

		// A pod is at hand, so only the version check stands between the old copy and a second run.
		tool, err := registry.Compile("echo", reins.ToolSpec{Description: "Echoes.", Risk: reins.RiskLow, Command: reins.Command{"echo"}})
		Expect(err).NotTo(HaveOccurred())
		Expect(cluster.Create(ctx, sandbox.ConstructJob(task.Status.Step("a").Job, task, tool, sandbox.Site{ToolboxImage: "toolbox"}, time.Now()))).To(Succeed())
		Eventually(func(g Gomega) {
			var pod corev1.Pod
			g.Expect(cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: task.Status.Step("a").Job + "-pod"}, &pod)).To(Succeed())
			g.Expect(pod.Status.Phase).To(Equal(corev1.PodRunning))
		}).Should(Succeed())
		reads := startStaleManager(old)
		Expect(succeedsWithOneRun().ResourceVersion).To(Equal(task.ResourceVersion))
		Expect(reads.Load()).To(BeNumerically("<=", 0))
	},
		Entry("from before the step", func(*reins.AgentTask) bool { return false }),
		Entry("from during the step", released))

	DescribeTable("leaves a running step's Job alone when a new leader's cache of tasks lags", func(stale func(suspended *reins.AgentTask) *reins.AgentTask) {
		cluster.Behave(simulated.Behavior{Gate: gate})
		suspend := func(yes bool) {
			Expect(apply("Agent", "default", fmt.Sprintf(`{tools: [echo], suspend: %t}`, yes))).To(Succeed())
		}
		suspend(true)
		stop := startManager(manager.Options{})
		old := await("t", func(task *reins.AgentTask) bool { return task.Status.Waiting.Is(reins.WaitResume) })
		suspend(false)
		Eventually(runsOf).WithArguments(await("t", released)).Should(HaveLen(1))
		Expect(stop()).To(Succeed())

		// On the old copy nothing needs to be written, and no step has a use for the Job.
		suspend(true)
		reads := startStaleManager(stale(old))
		Eventually(reads.Load).Should(BeNumerically("<=", 0))
		Consistently(jobs, time.Second).Should(HaveLen(1))
		close(gate)
		suspend(false)
		Expect(succeedsWithOneRun().Status.Step("a").Tries).To(HaveLen(1))
	},
		Entry("with an old copy", func(suspended *reins.AgentTask) *reins.AgentTask { return suspended }),
		Entry("with none", func(*reins.AgentTask) *reins.AgentTask { return nil }))

	It("rides out brief trouble with an image", func() {
		cluster.Behave(simulated.Behavior{Status: &corev1.PodStatus{Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{{
			Name: sandbox.Container, Image: "shy:1", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}},
		}}}})
		startManager(manager.Options{})
		waiting := await("t", func(task *reins.AgentTask) bool { return task.Status.Ready().Reason == reins.ReasonImagePull })
		Expect(waiting.Status.Message).To(ContainSubstring("shy:1"))
		setPodStatus(simulated.Running())
		succeedsWithOneRun()
	})

	DescribeTable("takes the result from the step's log, whatever else is said", func(pod corev1.PodStatus, job batchv1.JobStatus) {
		cluster.Behave(simulated.Behavior{Gate: gate})
		stop := startManager(manager.Options{})
		task := await("t", released)
		Eventually(runsOf).WithArguments(task).Should(HaveLen(1))
		Expect(stop()).To(Succeed())
		close(gate)
		setPodStatus(pod)
		all, err := jobs()
		Expect(err).NotTo(HaveOccurred())
		all[0].Status = job
		Expect(cluster.Status().Update(ctx, &all[0])).To(Succeed())
		startManager(manager.Options{})
		succeedsWithOneRun()
	},
		Entry("by a Job that passed its deadline", corev1.PodStatus{Phase: corev1.PodSucceeded, ContainerStatuses: []corev1.ContainerStatus{exited}},
			batchv1.JobStatus{Succeeded: 1, StartTime: new(metav1.Now()), Conditions: []batchv1.JobCondition{
				{Type: batchv1.JobFailureTarget, Status: corev1.ConditionTrue, Reason: batchv1.JobReasonDeadlineExceeded},
				{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: batchv1.JobReasonDeadlineExceeded},
			}}),
		Entry("by a pod that an injected proxy keeps running", corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{
			{Name: "proxy", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}, exited,
		}}, batchv1.JobStatus{Active: 1}))

	It("does not write back a Session that was deleted while its task ran", func() {
		const spec = `{session: s, plan: [{id: a, type: ToolCall, tool: echo}]}`
		startManager(manager.Options{})
		Expect(apply("AgentTask", "first", spec)).To(Succeed())
		await("first", (*reins.AgentTask).Done)
		cluster.Behave(simulated.Behavior{Gate: gate})
		Expect(apply("AgentTask", "second", spec)).To(Succeed())
		second := await("second", released)
		Expect(cluster.DeleteAllOf(ctx, &reins.Session{}, client.InNamespace(namespace))).To(Succeed())
		close(gate)
		await("second", (*reins.AgentTask).Done)
		var sessions reins.SessionList
		Expect(cluster.List(ctx, &sessions, client.InNamespace(namespace))).To(Succeed())
		Expect(sessions.Items).To(ConsistOf(HaveField("Spec.Turns", ConsistOf(HaveField("TaskUID", string(second.UID))))))
	})

	It("leaves the namespaces of other shards alone", func() {
		other, err := cluster.NewNamespace(ctx, "other")
		Expect(err).NotTo(HaveOccurred())
		task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: other, Name: "t"}, Spec: reins.AgentTaskSpec{Input: "hi"}}
		Expect(cluster.Create(ctx, task)).To(Succeed())
		startManager(manager.Options{})
		succeedsWithOneRun()
		Expect(cluster.Get(ctx, client.ObjectKeyFromObject(task), task)).To(Succeed())
		Expect(task.Status.ObservedGeneration).To(BeEquivalentTo(-1))
	})
})
