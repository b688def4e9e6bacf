// Package install_test installs Reins as its users do. It replaces the dev cluster's install, and restores it.
package install_test

import (
	"context"
	"crypto/tls"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

const ours = "--selector=app.kubernetes.io/name=reins"

var (
	cluster *harness.Cluster
	ctx     = context.Background()
	// outside is a folder outside the checkout, where every command runs.
	outside string
)

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	outside = t.TempDir()
	RunSpecs(t, "Install")
}

func command(program string, args ...string) *exec.Cmd {
	c := exec.Command(program, args...)
	c.Dir, c.Env = outside, append(os.Environ(), "KUBECONFIG="+harness.Path("bin", "kubeconfig"))
	return c
}

func run(program string, args ...string) string {
	GinkgoHelper()
	var stderr strings.Builder
	c := command(program, args...)
	c.Stderr = &stderr
	out, err := c.Output()
	Expect(err).NotTo(HaveOccurred(), "%s\n%s%s", c, out, &stderr)
	return strings.TrimSpace(string(out))
}

func helm(args ...string) string {
	GinkgoHelper()
	return run(harness.Path("bin", "helm"), args...)
}

func kubectl(args ...string) string {
	GinkgoHelper()
	return run(harness.Path("bin", "kubectl"), args...)
}

func newNamespace() string {
	GinkgoHelper()
	name, err := cluster.NewNamespace(ctx, "install")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { Expect(cluster.DeleteNamespace(ctx, name)).To(Succeed()) })
	return name
}

func awaitManager(namespace, name string) {
	GinkgoHelper()
	kubectl("rollout", "status", "--namespace", namespace, "deployment/"+name, "--timeout=2m")
}

func isUninstalled() {
	GinkgoHelper()
	Expect(kubectl("get", "--all-namespaces", ours, "--output=name",
		"deployments,services,pdb,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings,"+
			"validatingadmissionpolicies,validatingadmissionpolicybindings")).To(BeEmpty())
}

// addTLSSecret returns a client that trusts the Secret's certificate alone.
func addTLSSecret(namespace, name string) *http.Client {
	GinkgoHelper()
	certificate, key, err := cert.GenerateSelfSignedCertKey("receiver", nil, nil)
	Expect(err).NotTo(HaveOccurred())
	Expect(cluster.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key},
	})).To(Succeed())
	roots, err := cert.NewPoolFromBytes(certificate)
	Expect(err).NotTo(HaveOccurred())
	return &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "receiver"}}}
}

const shop = `
apiVersion: v1
kind: Pod
metadata: {name: shop, labels: {app: shop}}
spec:
  terminationGracePeriodSeconds: 0
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: shop
      image: busybox:1.35
      command: [sh, -c, "echo the till is jammed; sleep 600"]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {selector: {app: shop}, ports: [{port: 80}]}
`

// labelled prints a label of its own pod.
const labelled = `---
{apiVersion: reins.dev/v1alpha1, kind: Tool, metadata: {name: label}, spec: {description: x, risk: Low, script: 'printf "$LABEL"',
  sandbox: {env: [{name: LABEL, valueFrom: {fieldRef: {fieldPath: "metadata.labels['cost-centre']"}}}]}}}
---
{apiVersion: reins.dev/v1alpha1, kind: Agent, metadata: {name: plain}, spec: {tools: [label]}}
---
{apiVersion: reins.dev/v1alpha1, kind: AgentTask, metadata: {name: labelled}, spec: {agent: plain, plan: [{id: a, type: ToolCall, tool: label}]}}`

const mainPlan = `{"steps": [
  {"id": "logs", "type": "ToolCall", "tool": "query-logs", "args": {"name": "shop"}},
  {"id": "report", "type": "ToolCall", "tool": "generate-report", "args": {"title": "Shop", "content": "Its logs.", "evidence": "{{ steps.logs.stdout }}"}}]}`

// runsTheMainJob has a scripted model fetch a service's logs and report on them, with the Tools of an install's files.
func runsTheMainJob(namespace, config string) {
	GinkgoHelper()
	server, err := cluster.Serve(&harness.Model{Script: harness.Replies(mainPlan, harness.Stop("Reported."))})
	Expect(err).NotTo(HaveOccurred())
	defer server.Close()

	kubectl("apply", "--namespace", namespace, "--filename", config+"/tools/read.yaml", "--filename", config+"/tools/files.yaml")
	Expect(cluster.ApplyYAML(ctx, namespace, shop)).To(Succeed())
	kubectl("wait", "--namespace", namespace, "pod/shop", "--for=condition=Ready", "--timeout=2m")
	Expect(cluster.ApplyYAML(ctx, namespace, `
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: default}
spec: {model: {name: scripted, baseURL: "`+server.URL+`"}, tools: [query-logs, generate-report]}
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata: {name: main}
spec: {input: Get the recent logs of service shop and write a short report}`)).To(Succeed())

	bounded, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	task, err := cluster.AwaitTask(bounded, namespace, "main", (*reins.AgentTask).Done)
	Expect(err).NotTo(HaveOccurred())
	Expect(task.Status.Phase).To(Equal(reins.PhaseSucceeded), task.Status.Message)
	Expect(task.Status.Step("report")).To(HaveField("Result.Stdout", ContainSubstring("the till is jammed")))
}

func keepsUsersObjects(namespace string) {
	GinkgoHelper()
	Expect(kubectl("get", "--namespace", namespace, "agenttask/main", "--output=jsonpath={.status.phase}")).To(Equal("Succeeded"))
	kubectl("get", "--namespace", namespace, "agents.reins.dev/default", "tools.reins.dev/query-logs")
}

var _ = BeforeSuite(func() {
	var err error
	cluster, err = harness.Connect()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { run(harness.Path("hack", "deploy")) })
	kubectl("delete", "--filename", harness.Path("install.yaml"), ours, "--ignore-not-found")
	isUninstalled()
})

var _ = Describe("Reins", func() {
	It("runs from the packaged chart, in chosen namespaces and in shards, and leaves users' objects", func() {
		// The dev cluster has the images under the chart's version too.
		version := strings.Fields(strings.SplitN(helm("show", "chart", harness.Path("charts", "reins")), "\nversion:", 2)[1])[0]
		run(harness.Path("hack", "package"), "reins.invalid", version, "dist")
		chart := "dist/reins-" + version + ".tgz"
		run("tar", "-xzf", chart)

		system, first, second := newNamespace(), newNamespace(), newNamespace()
		DeferCleanup(func() { helm("uninstall", "reins", "reins-b", "--namespace", system, "--ignore-not-found") })
		// The CRDs are the dev install's. Deleting them would delete a developer's own objects.
		helm("install", "reins", chart, "--namespace", system, "--set", "steps.labels.cost-centre=platform,namespaces={"+first+"}", "--take-ownership", "--force-conflicts")
		sender := addTLSSecret(system, "tls")
		helm("install", "reins-b", chart, "--namespace", system, "--set", "shard=b,replicas=1,receiver.tlsSecret=tls,namespaces={"+second+"}")
		awaitManager(system, "reins-manager")
		awaitManager(system, "reins-manager-b")
		runsTheMainJob(first, "reins/config")
		runsTheMainJob(second, "reins/config")
		Expect(cluster.ApplyYAML(ctx, first, labelled)).To(Succeed())
		kubectl("wait", "--namespace", first, "agenttask/labelled", "--for=jsonpath={.status.steps[0].result.stdout}=platform")

		Expect(cluster.ApplyYAML(ctx, second, storm.Manifests)).To(Succeed())
		receiver, err := cluster.Receiver(GinkgoT().Context(), system, "reins-receiver-b")
		Expect(err).NotTo(HaveOccurred())
		Eventually(storm.Post, "30s", "200ms").WithArguments(ctx, sender, "https://"+receiver+"/alertmanager/"+second+"/storm",
			storm.Token, storm.Payload(storm.Firing("alertname", "Down"))).Should(BeNumerically("<", 300))

		for namespace, allowed := range map[string]string{first: "yes", "default": "no", system: "no"} {
			for _, action := range [][2]string{{"create", "jobs"}, {"get", "secrets"}} {
				answer, _ := command(harness.Path("bin", "kubectl"), "auth", "can-i", action[0], action[1],
					"--namespace", namespace, "--as", "system:serviceaccount:"+system+":reins-manager").Output()
				Expect(string(answer)).To(HavePrefix(allowed), "%v in %s", action, namespace)
			}
		}

		helm("uninstall", "reins-b", "reins", "--namespace", system)
		isUninstalled()
		keepsUsersObjects(first)
	})

	It("runs from a clone's install.yaml, which is its chart, and leaves users' objects", func() {
		run("git", "clone", "--quiet", "file://"+harness.Path(), "clone")
		manifests, err := os.ReadFile(filepath.Join(outside, "clone", "install.yaml"))
		Expect(err).NotTo(HaveOccurred())
		rendered := helm("template", "reins", "clone/charts/reins", "--namespace", harness.SystemNamespace, "--set", "createNamespace=true")
		Expect(strings.Contains(string(manifests), rendered)).To(BeTrue(), "the committed install.yaml is stale: run make generate")

		remove := func() { kubectl("delete", "--filename", "clone/install.yaml", ours, "--ignore-not-found") }
		DeferCleanup(remove)
		kubectl("apply", "--server-side", "--force-conflicts", "--filename", "clone/install.yaml")
		awaitManager(harness.SystemNamespace, harness.ManagerName)
		kubectl("wait", "--namespace", harness.SystemNamespace, "pdb/reins-manager", "--for=jsonpath={.status.disruptionsAllowed}=1")
		namespace := newNamespace()
		runsTheMainJob(namespace, "clone/config")

		// The first thing that a user would try, and what they would try after its errors.
		kubectl("wait", "--for=create", "validatingadmissionpolicybinding/reins-keep-after-uninstall")
		for range 2 {
			out, _ := command(harness.Path("bin", "kubectl"), "delete", "--filename", "clone/install.yaml", "--ignore-not-found").CombinedOutput()
			Expect(string(out)).To(ContainSubstring("this CRD is kept, so that your objects are"))
		}
		isUninstalled()
		keepsUsersObjects(namespace)
	})

	DescribeTable("refuses bad chart values", func(values, cause string) {
		out, err := command(harness.Path("bin", "helm"), "template", harness.Path("charts", "reins"), "--set", values).CombinedOutput()
		Expect(err).To(HaveOccurred())
		Expect(string(out)).To(ContainSubstring(cause))
	},
		Entry("a misspelt key, which would grant rights everywhere", "namespace=shop", "'namespace' not allowed"),
		Entry("a list in one string", `namespaces=a\,b`, "want array"),
		Entry("a shard of everything", "shard=b", "a shard needs namespaces"),
	)
})
