package e2e_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	"code.gitea.io/sdk/gitea"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/config/tools"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

// giteaServer is a real Gitea on loopback, behind a proxy that pods can reach.
type giteaServer struct {
	*gitea.Client
	local, public, token string
	// stall, if set, is closed when Gitea has opened a pull request. Its answer is then held until the caller is gone.
	stall atomic.Pointer[chan struct{}]
}

func startGitea() *giteaServer {
	GinkgoHelper()
	dir, address := GinkgoT().TempDir(), vacantAddress("127.0.0.1")
	g := &giteaServer{local: "http://" + address}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.StatusCode == http.StatusCreated {
			if stall := g.stall.Swap(nil); stall != nil {
				close(*stall)
				<-r.Request.Context().Done()
			}
		}
		return nil
	}
	g.public = serve(proxy)
	_, port, _ := net.SplitHostPort(address)
	Expect(os.WriteFile(filepath.Join(dir, "app.ini"), fmt.Appendf(nil, `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`, port, g.public), 0o600)).To(Succeed())
	command := func(args ...string) *exec.Cmd {
		return exec.Command(harness.Path("bin", "gitea"), append([]string{"--work-path", dir, "--config", filepath.Join(dir, "app.ini")}, args...)...)
	}
	for _, args := range []string{"migrate", "admin user create --username acme --email acme@example.com --random-password --must-change-password=false --admin",
		"admin user generate-access-token --username acme --scopes all --raw"} {
		output, err := command(strings.Fields(args)...).CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "hack/tools e2e installs it: %s", output)
		g.token = regexp.MustCompile(`(?m)^[0-9a-f]{40}$`).FindString(string(output))
	}
	server := command("web")
	server.Stdout, server.Stderr = GinkgoWriter, GinkgoWriter
	Expect(server.Start()).To(Succeed())
	DeferCleanup(func() {
		Expect(server.Process.Kill()).To(Succeed())
		_ = server.Wait()
	})
	Eventually(func() (err error) {
		g.Client, err = gitea.NewClient(g.local, gitea.SetToken(g.token))
		return err
	}).Should(Succeed())
	return g
}

func (g *giteaServer) withToken(address string) string {
	return strings.Replace(address, "//", "//acme:"+g.token+"@", 1)
}

// gitOps is a namespace whose folder prod is in a repository of the same name. The test stands in for Argo CD.
type gitOps struct {
	space
	harness.Repository
	server *giteaServer
}

func (g *giteaServer) newRepository() gitOps {
	GinkgoHelper()
	o := gitOps{newSpace(), harness.Repository(GinkgoT().TempDir()), g}
	_, _, err := g.CreateRepo(gitea.CreateRepoOption{Name: o.name, Private: true, DefaultBranch: "main"})
	Expect(err).NotTo(HaveOccurred())
	o.commit("Start", map[string]string{
		"base/web.yaml":           scenario.App{Name: "web", Script: `[ "$MODE" != turbo ] || { echo "FATAL unknown mode turbo"; exit 1; }; ` + scenario.Idle, Env: "{name: MODE, value: calm}"}.YAML(),
		"base/kustomization.yaml": "resources: [web.yaml]\n",
		"prod/kustomization.yaml": fmt.Sprintf("namespace: %s\nresources: [../base]\ncommonAnnotations: {argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:%[1]s/web'}\n", o.name),
	})
	return o
}

func (o gitOps) commit(message string, files map[string]string) string {
	GinkgoHelper()
	hash, err := o.Commit(ctx, message, files)
	Expect(err).NotTo(HaveOccurred())
	return hash
}

func (o gitOps) remote(verb string) {
	GinkgoHelper()
	Expect(o.Git(ctx, verb, o.server.withToken(o.server.local)+"/acme/"+o.name, "main")).Error().NotTo(HaveOccurred())
}

func (o gitOps) address() string { return o.server.public + "/acme/" + o.name + ".git" }

// sync applies the folder with kubectl, and writes the Application's status.
func (o gitOps) sync() {
	GinkgoHelper()
	Expect(harness.Kubectl(ctx, "", "apply", "--kustomize", filepath.Join(string(o.Repository), "prod"))).Error().NotTo(HaveOccurred())
	head, err := o.Git(ctx, "rev-parse", "HEAD")
	Expect(err).NotTo(HaveOccurred())
	o.apply(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec: {source: {repoURL: %q, path: prod, targetRevision: main}, destination: {namespace: %s}, syncPolicy: {automated: {}}}
status: {sync: {status: Synced, revision: %q}, resources: [{group: apps, kind: Deployment, namespace: %[2]s, name: web}]}`, o.address(), o.name, head)
}

// allow lists the repository and its token where the Tools are.
func (o gitOps) allow(in space) {
	GinkgoHelper()
	settings := fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: reins-git}, data: {repositories: '%s forge=gitea'}}\n"+
		"---\n{apiVersion: v1, kind: Secret, metadata: {name: reins-git}, stringData: {credentials: %q}}\n", o.address(), o.server.withToken(o.server.public))
	in.apply(settings)
	DeferCleanup(func() {
		Expect(harness.Kubectl(ctx, settings, "delete", "--namespace", in.name, "--filename=-")).Error().NotTo(HaveOccurred())
	})
}

func (o gitOps) pulls() []*gitea.PullRequest {
	GinkgoHelper()
	pulls, _, err := o.server.ListRepoPullRequests("acme", o.name, gitea.ListPullRequestsOptions{State: gitea.StateAll})
	Expect(err).NotTo(HaveOccurred())
	return pulls
}

func (o gitOps) awaitsMerge(task string) {
	GinkgoHelper()
	o.await(task, func(task *reins.AgentTask) bool {
		wait := task.Status.Step("fix").Waiting
		return wait.Is(reins.WaitOutside) && strings.Contains(wait.Message, "a person to merge")
	})
}

// It is serial because it ends the manager's pods.
var _ = Describe("Fixes through Git", Label("git"), Ordered, Serial, func() {
	var server *giteaServer
	BeforeAll(func() {
		definition := harness.OwnerCRDs()[0]
		if _, err := harness.Kubectl(ctx, "", "get", "customresourcedefinition", definition.Name); err != nil {
			Expect(harness.Kubectl(ctx, text.JSON(definition), "create", "--filename=-")).Error().NotTo(HaveOccurred())
			DeferCleanup(func() {
				Expect(harness.Kubectl(ctx, "", "delete", "customresourcedefinition", definition.Name)).Error().NotTo(HaveOccurred())
			})
		}
		server = startGitea()
	})

	It("reverts a bad release in one pull request, though the step and the manager are killed, and reports recovery", func() {
		o := server.newRepository()
		o.sync()
		manifest, err := os.ReadFile(filepath.Join(string(o.Repository), "base/web.yaml"))
		Expect(err).NotTo(HaveOccurred())
		o.commit("Go faster", map[string]string{"base/web.yaml": strings.Replace(string(manifest), "value: calm", "value: turbo", 1)})
		o.remote("push")
		o.sync()

		set, _ := tools.Sets.ReadFile("git.yaml")
		o.toolbox("read")
		o.apply(strings.NewReplacer("--wait=2m", "--wait=30s", "maxInterval: 1m", "maxInterval: 5s").Replace(string(set)))
		o.allow(o.space)
		model, modelSpec := scripted(func(request harness.ModelRequest) harness.ModelReply {
			switch commit := regexp.MustCompile(`([0-9a-f]{8}), .*"Go faster"`).FindStringSubmatch(request.User); {
			case strings.Contains(request.User, "## fix:"):
				return harness.ModelReply{Text: harness.Stop("The release was reverted.")}
			case commit != nil:
				return harness.ModelReply{Text: stepList(fmt.Sprintf(
					`{"id": "fix", "type": "ToolCall", "tool": "revert-commit", "args": {"name": "web", "commit": %q}, "reason": "MODE=turbo crashes it. Ask @acme."}`, commit[1]))}
			}
			return harness.ModelReply{Text: stepList(toolCall("commits", "git-history", `{"name": "web"}`))}
		})
		o.object("Agent", "default", "{model: %s, tools: [find-problems, git-history, revert-commit, propose-change]}", modelSpec)
		receiver, labels := o.pages("", `{input: "Investigate {{ alert.labels.alertname }}"}`), []string{"alertname", "Crashing", "namespace", o.name, "deployment", "web"}
		Eventually(sendAlerts).WithArguments(receiver, storm.Firing(labels...)).Should(Succeed())
		task := o.taskAbout("Crashing")
		step := o.asks(task, "fix")
		Expect(model.Requests()[0].User).To(ContainSubstring("deployed from Git by Argo CD application shop: Synced"))
		Expect(step.Request.Preview).To(ContainSubstring(`env[MODE].value: "turbo" -> "calm"`))

		By("keeping the approval through an unrelated commit")
		o.commit("Describe the shop", map[string]string{"README.md": "A shop.\n"})
		o.remote("push")
		opened := make(chan struct{})
		server.stall.Store(&opened)
		o.grant(task, step)

		By("killing the step and the manager when Gitea has opened the pull request, and neither knows")
		Eventually(opened).Should(BeClosed())
		Expect(cluster.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(o.name), client.HasLabels{reins.LabelTaskUID}, client.GracePeriodSeconds(1))).To(Succeed())
		for _, pod := range managerPods() {
			Expect(cluster.Delete(ctx, &pod, client.GracePeriodSeconds(1))).To(Succeed())
		}
		o.grant(task, o.asks(task, "fix", step.Digest)) // An approval is for one attempt.
		o.awaitsMerge(task)
		Expect(o.pulls()).To(HaveExactElements(HaveField("Body", And(ContainSubstring("MODE=turbo crashes it"), ContainSubstring("Approved by "), Not(ContainSubstring("@acme"))))))

		Eventually(func() bool {
			merged, _, _ := server.MergePullRequest("acme", o.name, 1, gitea.MergePullRequestOption{Style: gitea.MergeStyleSquash})
			return merged // Gitea first checks for conflicts.
		}).Should(BeTrue())
		o.remote("pull")
		o.sync()
		o.await(task, func(task *reins.AgentTask) bool { return task.Status.Waiting.Is(reins.WaitAlert) })
		Eventually(sendAlerts).WithArguments(receiver, storm.Resolved(labels...)).Should(Succeed())
		Expect(o.ends(task, reins.PhaseSucceeded).Status.Outcome.State).To(Equal(reins.AlertCleared))
		Expect(o.toolOutputs(task)["fix"]).To(MatchRegexp(`(?s)^ok: Opened pull request 1: .*the cluster has it.*1/1 ready.*stayed up`))
		Expect(o.pulls()).To(HaveLen(1))
	})

	It("lets a team propose a change through a shared Agent, and reports that it was closed", func() {
		const agent = "git-e2e"
		o := server.newRepository()
		o.remote("push")
		o.sync()
		shareTools(agent, "git")
		o.allow(sharedSpace)
		o.enrol(agent)
		o.startPlan("t", toolStep("fix", "propose-change", `{"kind": "Deployment", "name": "web", "patch": {"spec": {"replicas": 2}}}`))
		step := o.asks("t", "fix")
		Expect(step.Request.Preview).To(And(ContainSubstring("b/prod/kustomization.yaml"), Not(ContainSubstring("b/base/"))))
		o.grant("t", step)
		o.awaitsMerge("t")
		_, _, err := server.EditPullRequest("acme", o.name, 1, gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
		Expect(err).NotTo(HaveOccurred())
		Expect(o.toolOutputs("t")["fix"]).To(ContainSubstring("was closed without a merge"))
	})
})
