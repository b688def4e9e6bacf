package v1alpha1_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
)

// TestStoredObjectsOpenWhole passes what earlier versions stored through today's types and schemas.
func TestStoredObjectsOpenWhole(t *testing.T) {
	g := NewWithT(t)
	environment := harness.NewEnvironment()
	config, err := environment.Start()
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(environment.Stop()).To(Succeed()) }()
	cluster, err := harness.New(config)
	g.Expect(err).NotTo(HaveOccurred())

	files, _ := filepath.Glob("testdata/*.yaml")
	g.Expect(files).NotTo(BeEmpty())
	kinds, formats := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		namespace, err := cluster.NewNamespace(t.Context(), "stored")
		g.Expect(err).NotTo(HaveOccurred())
		source, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		var tasks []*reins.AgentTask
		for document := range strings.SplitSeq(string(source), "\n---\n") {
			object := reopen(t, cluster, namespace, document)
			kinds[object.GetObjectKind().GroupVersionKind().Kind] = true
			if task, ok := object.(*reins.AgentTask); ok {
				tasks = append(tasks, task)
			}
		}
		readArtifacts(g, artifact.NewStore(cluster).Reader(t.Context(), namespace), tasks, formats)
	}
	g.Expect(kinds).To(HaveLen(len(environment.CRDs)), "the test data lacks a kind")
	g.Expect(slices.Collect(maps.Keys(formats))).To(ConsistOf("step", "output", "request", "files", "call", "reply", "answer", "setup"), "the test data lacks a format of Artifact")
}

// reopen checks that neither the Go type nor the API server loses any of a stored object, and returns it.
func reopen(t *testing.T, cluster *harness.Cluster, namespace, document string) runtime.Object {
	t.Helper()
	g := NewWithT(t)
	var stored unstructured.Unstructured
	g.Expect(yaml.Unmarshal([]byte(document), &stored)).To(Succeed())
	typed, err := cluster.Scheme().New(stored.GroupVersionKind())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(yaml.UnmarshalStrict([]byte(document), typed)).To(Succeed())

	// A status decodes itself, so strictness does not reach it. Migration adds tries and waits to one that records no
	// Agent, and takes nothing else.
	if task, ok := typed.(*reins.AgentTask); ok {
		status := task.Status.DeepCopy()
		for i := 0; status.Agent == nil && i < len(status.Steps); i++ {
			if job := status.Steps[i].Job; job != "" {
				g.Expect(status.Steps[i].Tries).To(ConsistOf(HaveField("Job", job)))
			}
			status.Steps[i].Tries = nil
			if status.Steps[i].NeedsPerson() {
				status.Steps[i].Waiting = nil
			}
		}
		g.Expect(text.JSON(status)).To(MatchJSON(text.JSON(stored.Object["status"])), stored.GetName())
	}

	again, strict := stored.DeepCopy(), client.FieldValidation(metav1.FieldValidationStrict)
	again.SetNamespace(namespace)
	g.Expect(cluster.Create(t.Context(), again, strict)).To(Succeed())
	if status, has := stored.Object["status"]; has {
		again.Object["status"] = status
		g.Expect(cluster.Status().Update(t.Context(), again, strict)).To(Succeed())
	}
	for _, field := range []string{"spec", "status"} {
		g.Expect(text.JSON(again.Object[field])).To(MatchJSON(text.JSON(stored.Object[field])), "%s of %s", field, stored.GetName())
	}
	return typed
}

// readArtifacts reads all that the tasks point to, and notes each format in which it found content.
func readArtifacts(g *WithT, read artifact.Reader, tasks []*reins.AgentTask, found map[string]bool) {
	note := func(format, name string, size int, err error) {
		g.Expect(err).NotTo(HaveOccurred())
		if name != "" {
			g.Expect(size).To(BeNumerically(">", 0), name)
			found[format] = true
		}
	}
	for _, task := range tasks {
		answer, err := read.Answer(task)
		note("answer", task.Status.ResultArtifact, len(answer), err)
		for _, name := range task.Status.SetupArtifacts {
			setup, err := read.Setup(name)
			note("setup", name, len(setup.Tools), err)
		}
		for _, call := range task.Status.Calls {
			exchange, err := read.Exchange(task, call.Number)
			note("call", "a request", len(exchange.Request.User), err)
			if exchange.Reply != nil {
				note("reply", "a reply", len(exchange.Reply.Text), nil)
			}
		}
		for _, step := range task.Status.Steps {
			planned, err := read.Planned(&step)
			note("step", step.PlanArtifact, len(planned.ID), err)
			if step.Request != nil {
				request, err := read.Request(&step)
				note("request", step.Request.Artifact, len(request.Command), err)
			}
			if step.Result != nil {
				result, err := read.Result(&step)
				note("output", step.Result.Artifact, len(result.Stdout), err)
				files, err := read.Workspace(artifact.Layers([]reins.StepStatus{step}))
				note("files", step.Result.FilesArtifact, len(files), err)
			}
		}
	}
}
