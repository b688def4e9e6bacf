// Package chart_test installs the chart on an API server that has no CRDs yet, and no nodes.
package chart_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/cli"
	"reins.dev/reins/test/harness"
)

func TestTheChartInstallsSharedAgentsFromAGitCheckout(t *testing.T) {
	g, folder, environment := NewWithT(t), t.TempDir(), &envtest.Environment{}
	environment.ControlPlane.GetAPIServer().Configure().Append("feature-gates", "MutatingAdmissionPolicy=true").
		Append("runtime-config", "admissionregistration.k8s.io/v1beta1=true")
	config, err := environment.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(environment.Stop()).To(Succeed()) })
	cluster, err := harness.New(config)
	g.Expect(err).NotTo(HaveOccurred())
	kubeconfig := filepath.Join(folder, "kubeconfig")
	g.Expect(os.WriteFile(kubeconfig, environment.KubeConfig, 0o600)).To(Succeed())
	run := func(program string, args ...string) string {
		command := exec.Command(harness.Path("bin", program), append(args, "--kubeconfig", kubeconfig)...)
		out, err := command.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), string(out))
		return string(out)
	}

	// Flux drops a symbolic link, and Argo CD refuses one that leaves the chart's repository.
	chart := harness.Path("charts", "reins")
	g.Expect(filepath.WalkDir(chart, func(path string, entry fs.DirEntry, err error) error {
		g.Expect(entry.Type()&fs.ModeSymlink).To(BeZero(), path)
		return err
	})).To(Succeed())
	values := []string{"--namespace=reins-system", "--set-json", `shared={"agents": {"default": {"instructions": "Be brief."}}, "tools": ["read", "change", "cluster"],
		"alerts": {"alertmanager": {"cooldown": "2h"}}}`}
	g.Expect(run("helm", append([]string{"template", "reins", chart, "--include-crds", "--api-versions", reins.GroupVersion.String()}, values...)...)).
		To(And(ContainSubstring("kind: CustomResourceDefinition"), ContainSubstring("kind: Agent\n"), Not(ContainSubstring("helm.sh/hook"))), "as Argo CD renders it")

	agent, trigger := &reins.Agent{}, &reins.Trigger{}
	read := func() {
		g.Expect(cluster.Get(t.Context(), client.ObjectKey{Namespace: reins.SharedNamespace, Name: "default"}, agent)).To(Succeed())
		g.Expect(cluster.Get(t.Context(), client.ObjectKey{Namespace: reins.SharedNamespace, Name: "alerts"}, trigger)).To(Succeed())
	}
	run("helm", append([]string{"install", "reins", chart, "--create-namespace"}, values...)...)
	read()
	first := trigger.UID
	g.Expect(agent.Spec.Tools).To(ContainElements("find-problems", "rollout-undo"))
	g.Expect(trigger.Spec.Alertmanager).To(And(HaveField("Cooldown", reins.Duration("2h")), HaveField("RouteBy", ContainElement("namespace"))))

	// The plugin finds that the chart has made each object that it would make, with the same content.
	var out strings.Builder
	g.Expect(cli.Run(t.Context(), []string{"init", "--shared", "--tools", "read,change,cluster", "--upgrade", "--kubeconfig", kubeconfig},
		genericiooptions.IOStreams{In: strings.NewReader(""), Out: &out, ErrOut: &out})).To(BeZero(), out.String())
	g.Expect(out.String()).To(And(ContainSubstring("clusterrole/reins-cluster-shared"), Not(ContainSubstring("created"))))

	run("helm", append(append([]string{"upgrade", "reins", chart}, values...), "--set", "shared.agents.default.instructions=Be clear.")...)
	read()
	g.Expect([]any{agent.Spec.Instructions, trigger.UID}).To(Equal([]any{"Be clear.", first}))
	task := &reins.AgentTask{}
	g.Eventually(func() (map[string]string, error) {
		task = &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "unsigned-"}, Spec: reins.AgentTaskSpec{Input: "x"}}
		err := cluster.Create(t.Context(), task)
		return task.Annotations, err
	}, "30s", "200ms").Should(HaveKeyWithValue(reins.AnnotationStartedBy, "admin"))
	g.Expect(cluster.Patch(t.Context(), task, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"cancel": true}}`)))).To(Succeed())
	g.Expect(task.Annotations).To(HaveKeyWithValue(reins.AnnotationCancelledBy, "admin"))

	deletion := []string{"delete", "crd", "agenttasks.reins.dev", "--dry-run=server", "--kubeconfig", kubeconfig}
	g.Eventually(func() string {
		out, _ := exec.Command(harness.Path("bin", "kubectl"), deletion...).CombinedOutput()
		return string(out)
	}, "30s").Should(ContainSubstring("this CRD is kept"))
	run("kubectl", "label", "crd", "agenttasks.reins.dev", "reins.dev/delete-objects=true")
	run("kubectl", deletion...)
	run("helm", "uninstall", "reins", "--namespace=reins-system")
	read()
}
