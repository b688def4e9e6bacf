// Package e2e_test tests the deployed manager on the cluster that make dev-up leaves.
package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

// patience bounds every wait. Nothing is expected to come near it.
const patience = 2 * time.Minute

var (
	cluster *harness.Cluster
	ctx     = context.Background()
)

func TestEndToEnd(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	RunSpecs(t, "End to end")
}

var _ = BeforeSuite(func() {
	var err error
	cluster, err = harness.Connect()
	Expect(err).NotTo(HaveOccurred())
})

// Ginkgo's own summary names the failed specs without their messages, and the end of a long log is often all that is kept.
var _ = ReportAfterSuite("the causes of the failures", func(report Report) {
	for _, spec := range report.SpecReports {
		if spec.Failed() {
			AddReportEntry(spec.FailureLocation().String(), fmt.Sprintf("%.600s", spec.FailureMessage()))
		}
	}
})

// space is a namespace that lasts for one spec, or for one ordered container if made in BeforeAll.
type space struct{ name string }

func newSpace() space {
	GinkgoHelper()
	name, err := cluster.NewNamespace(ctx, "e2e")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		var tasks reins.AgentTaskList
		if CurrentSpecReport().Failed() && cluster.List(ctx, &tasks, client.InNamespace(name)) == nil {
			for _, task := range tasks.Items[:min(len(tasks.Items), 3)] {
				status, _ := yaml.Marshal(task.Status)
				GinkgoWriter.Printf("task %s:\n%.6000s\n", task.Name, status)
			}
		}
		Expect(cluster.DeleteNamespace(ctx, name)).To(Succeed())
	})
	return space{name}
}

// apply applies manifests, formatted as by fmt.Sprintf if there are values.
func (s space) apply(manifests string, values ...any) {
	GinkgoHelper()
	if len(values) > 0 {
		manifests = fmt.Sprintf(manifests, values...)
	}
	Expect(cluster.ApplyYAML(ctx, s.name, manifests)).To(Succeed())
}

// applyFile applies a file of the repository.
func (s space) applyFile(path string) {
	GinkgoHelper()
	manifests, err := os.ReadFile(harness.Path(path))
	Expect(err).NotTo(HaveOccurred())
	s.apply(string(manifests))
}

// object applies a Reins object, given its spec as YAML in flow style.
func (s space) object(kind, name, spec string, values ...any) {
	GinkgoHelper()
	s.apply(manifest(kind, name, spec), values...)
}

func manifest(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: reins.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", kind, name, spec)
}

func (s space) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.name, Name: name}
}

// await returns a task once it is as wanted, and fails at once if it ends otherwise.
func (s space) await(name string, wanted func(*reins.AgentTask) bool) *reins.AgentTask {
	GinkgoHelper()
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	task, err := cluster.AwaitTask(bounded, s.name, name, wanted)
	Expect(err).NotTo(HaveOccurred())
	return task
}

// ends returns a task once it has ended, which must be in the given phase.
func (s space) ends(name string, phase reins.Phase) *reins.AgentTask {
	GinkgoHelper()
	task := s.await(name, (*reins.AgentTask).Done)
	Expect(task.Status.Phase).To(Equal(phase), task.Status.Message)
	return task
}

// asks returns a step once it waits for a person, with a digest other than those given.
func (s space) asks(name, id string, oldDigests ...string) *reins.StepStatus {
	GinkgoHelper()
	return s.await(name, func(task *reins.AgentTask) bool {
		step := task.Status.Step(id)
		if step == nil || !step.NeedsPerson() {
			return false
		}
		isOld, _ := ContainElement(step.Digest).Match(oldDigests)
		return !isOld
	}).Status.Step(id)
}

// hasNoJobs waits until no step's Job or pod is left.
func (s space) hasNoJobs() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		var jobs batchv1.JobList
		var pods corev1.PodList
		for _, list := range []client.ObjectList{&jobs, &pods} {
			g.Expect(cluster.List(ctx, list, client.InNamespace(s.name), client.HasLabels{reins.LabelTaskUID})).To(Succeed())
		}
		g.Expect(len(jobs.Items) + len(pods.Items)).To(BeZero())
	}).Should(Succeed())
}

// serve returns the URL at which pods reach a handler, for the rest of the spec.
func serve(handler http.Handler) string {
	GinkgoHelper()
	server, err := cluster.Serve(handler)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// scripted starts a scripted model, and returns it with the YAML for an Agent's spec.model.
func scripted(script func(harness.ModelRequest) harness.ModelReply) (*harness.Model, string) {
	GinkgoHelper()
	model := &harness.Model{Script: script}
	return model, fmt.Sprintf("{name: scripted, baseURL: %q}", serve(model)+"/v1")
}
