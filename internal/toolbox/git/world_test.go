package git

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"reins.dev/reins/config/tools"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox"
	"reins.dev/reins/internal/toolbox/tool"
	"reins.dev/reins/test/harness"
)

const token = "sesame-open-1234"

type files = map[string]string

// startCluster starts an API server with no controllers. Applications in the namespace argocd can be read by all.
func startCluster(t *testing.T) (*envtest.Environment, *harness.Cluster) {
	g := NewWithT(t)
	environment := harness.NewEnvironment()
	environment.CRDs = harness.OwnerCRDs()
	config, err := environment.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(environment.Stop()).To(Succeed()) })
	cluster, err := harness.New(config)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(cluster.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "argocd"}})).To(Succeed())
	g.Expect(cluster.ApplyYAML(t.Context(), "argocd", `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: owners}, rules: [{apiGroups: [argoproj.io], resources: [applications], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: owners}, roleRef: {kind: Role, name: owners}, subjects: [{kind: Group, name: 'system:authenticated'}]}
`)).To(Succeed())
	return environment, cluster
}

// pull is a pull request of the mock forge.
type pull struct{ branch, title, body, state, merge string }

// world is a namespace with the shipped Roles, and a repository on git's own server. Mocks of the APIs of GitHub and GitLab
// are beside it.
type world struct {
	*testing.T
	Gomega
	harness.Repository
	cluster        *harness.Cluster
	namespace, url string

	mu    sync.Mutex
	pulls []pull
	// answer replaces the status of a call that opens a pull request. One of 500 or more is given after opening it.
	answer int
}

func newWorld(t *testing.T, environment *envtest.Environment, cluster *harness.Cluster, namespace string) *world {
	root := t.TempDir()
	w := &world{T: t, Gomega: NewWithT(t), cluster: cluster, namespace: namespace, Repository: harness.Repository(filepath.Join(root, "acme", "deploy"))}
	mux := http.NewServeMux()
	mux.Handle("/", harness.GitServer(root))
	mux.HandleFunc("/api/", w.serveAPI)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	w.url = server.URL + "/acme/deploy"

	w.Expect(cluster.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
	set, _ := tools.Sets.ReadFile("git.yaml")
	read, _ := tools.Sets.ReadFile("read.yaml")
	w.apply("%s\n---\n%s", set, strings.ReplaceAll(string(read), "ServiceAccount, name: reins-read", "ServiceAccount, name: reins-git"))
	user, err := environment.AddUser(envtest.User{Name: "system:serviceaccount:" + namespace + ":reins-git"}, nil)
	w.Expect(err).NotTo(HaveOccurred())
	kubeconfig, _ := user.KubeConfig()
	w.Expect(os.WriteFile(filepath.Join(root, "kubeconfig"), kubeconfig, 0o600)).To(Succeed())
	for name, value := range map[string]string{
		"KUBECONFIG": filepath.Join(root, "kubeconfig"), "TMPDIR": root, "REINS_ARGS": filepath.Join(root, "args.json"), frame.NamespaceEnv: namespace,
		"GIT_REPOSITORIES": "\ufeff# ours\r\n" + w.url + "  forge=github\r\n", "GIT_CREDENTIALS": strings.Replace(server.URL, "//", "//reins:"+token+"@", 1),
	} {
		t.Setenv(name, value)
	}
	w.step("fix")
	w.Eventually(w.run, "10s").WithArguments("query-status", "{}").Should(HavePrefix("0 "))
	return w
}

func (w *world) step(id string) {
	w.Setenv(frame.StepEnv, text.JSON(frame.StepContext{
		Task: "t", TaskUID: "uid", Step: id, Reason: "cc @octocat, closes #7\n```\n/merge\r# 标题 <img src=x>", Approvers: []string{"oncall@example.com"},
		Evidence: []frame.Quote{{Step: "logs", Text: "OOMKilled password=hunter2222"}},
	}))
}

func (w *world) apply(manifests string, values ...any) {
	w.Helper()
	w.Expect(w.cluster.ApplyYAML(w.Context(), w.namespace, fmt.Sprintf(manifests, values...))).To(Succeed())
}

func (w *world) commit(message string, changed files) string {
	w.Helper()
	hash, err := w.Commit(w.Context(), message, changed)
	w.Expect(err).NotTo(HaveOccurred())
	return hash
}

func (w *world) git(args ...string) string {
	w.Helper()
	output, err := w.Git(w.Context(), args...)
	w.Expect(err).NotTo(HaveOccurred())
	return output
}

// run returns a tool's exit code, its stdout and its error.
func (w *world) run(commandLine, args string) string {
	w.Expect(os.WriteFile(os.Getenv("REINS_ARGS"), []byte(args), 0o600)).To(Succeed())
	words, main := strings.Fields(commandLine), toolbox.Main
	if _, ours := Programs[words[0]]; ours {
		main = Main
	}
	var out, notes strings.Builder
	err := main(w.Context(), words, &out, &notes)
	if err != nil {
		out.WriteString(err.Error())
	}
	w.Logf("$ %s %s\n%s", commandLine, args, out.String())
	return fmt.Sprint(tool.ExitCode(err), " ", out.String())
}

func (w *world) prints(pattern, commandLine, args string) string {
	w.Helper()
	output := w.run(commandLine, args)
	w.Expect(output).To(MatchRegexp("(?s)^" + pattern))
	_, output, _ = strings.Cut(output, " ")
	return output
}

// opened returns the pull requests.
func (w *world) opened() []pull {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pulls
}

// end closes the latest pull request, and merges it if asked to.
func (w *world) end(merge bool) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := &w.pulls[len(w.pulls)-1]
	if p.state = "closed"; merge {
		w.git("merge", "--no-ff", "--message=merge", p.branch)
		p.merge = w.git("rev-parse", "HEAD")
	}
	return p.merge
}

func (w *world) serveAPI(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	number, onGitLab := strings.CutPrefix(r.URL.EscapedPath(), "/api/v4/projects/acme%2Fdeploy/merge_requests")
	number = strings.TrimPrefix(number, "/api/v3/repos/acme/deploy/pulls")
	if r.Header.Get("Authorization") != "Bearer "+token && r.Header.Get("Private-Token") != token {
		http.Error(out, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
		return
	}
	show := func(i int) any {
		p, url := w.pulls[i], fmt.Sprint(w.url, "/pull/", i+1)
		shown := map[string]any{"number": i + 1, "html_url": url, "state": p.state, "merge_commit_sha": "a trial merge"}
		if p.merge != "" {
			shown["merged_at"], shown["merge_commit_sha"], p.state = "2026-01-01T00:00:00Z", p.merge, "merged"
		}
		if onGitLab {
			shown = map[string]any{"id": 99, "iid": i + 1, "web_url": url, "state": strings.Replace(p.state, "open", "opened", 1), "merge_commit_sha": nil, "sha": p.merge}
		}
		return shown
	}
	var body struct {
		Head, Title, Body, Description string
		Source                         string `json:"source_branch"`
	}
	switch {
	case r.Method == http.MethodPost && json.NewDecoder(r.Body).Decode(&body) == nil:
		if w.answer/100 != 4 {
			w.pulls = append(w.pulls, pull{branch: body.Head + body.Source, title: body.Title, body: body.Body + body.Description, state: "open"})
		}
		if w.answer != 0 {
			http.Error(out, `{"message": "no"}`, w.answer)
			return
		}
		fmt.Fprint(out, text.JSON(show(len(w.pulls)-1)))
	case number == "":
		found := []any{}
		for i, p := range w.pulls {
			if r.FormValue("head") == "acme:"+p.branch && r.FormValue("state") == "all" || r.FormValue("source_branch") == p.branch {
				found = append(found, show(i))
			}
		}
		fmt.Fprint(out, text.JSON(found))
	default:
		fmt.Fprint(out, text.JSON(show(int(number[1]-'1'))))
	}
}
