package git

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/test/harness"
)

func deployment(image, metadata string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web, %s}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        env:
        - name: DB_PASSWORD
          value: swordfish-9
        image: %s
`, metadata, image)
}

var overlays = files{
	"base/web.yaml": deployment("web:1", ""), "base/kustomization.yaml": "resources: [web.yaml]\n",
	"prod/kustomization.yaml": "resources: [../base]\n", "staging/kustomization.yaml": "resources: [../base]\n",
}

// deploy does what a sync would, and reports the Deployment as rolled out.
func (w *world) deploy(image, metadata string) {
	w.Helper()
	w.apply("%s", deployment(image, metadata))
	web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: "web"}}
	w.Expect(w.cluster.Get(w.Context(), client.ObjectKeyFromObject(web), web)).To(Succeed())
	status := fmt.Appendf(nil, `{"status": {"observedGeneration": %d, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1}}`, web.Generation)
	w.Expect(w.cluster.Status().Patch(w.Context(), web, client.RawPatch(types.MergePatchType, status))).To(Succeed())
}

func (w *world) tracked() string {
	return fmt.Sprintf("annotations: {argocd.argoproj.io/tracking-id: '%[1]s:apps/Deployment:%[1]s/web'}", w.namespace)
}

// application names the repository by its SSH address.
func (w *world) application(source, status string) {
	w.Helper()
	w.Expect(w.cluster.ApplyYAML(w.Context(), "argocd", fmt.Sprintf(`---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %[1]s},
 spec: {destination: {namespace: %[1]s}, syncPolicy: {automated: {}}, source: {repoURL: 'git@127.0.0.1:acme/deploy.git', %[2]s}},
 status: {resources: [{group: apps, kind: Deployment, namespace: %[1]s, name: web}], %[3]s}}`, w.namespace, source, status))).To(Succeed())
}

func syncedAt(commit string) string {
	return fmt.Sprintf("sync: {status: Synced, revision: %q}", commit)
}

const (
	toImage3 = `"kind": "Deployment", "name": "web", "patch": {"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "web:3"}]}}}}`
	inProd   = `{"path": "prod", ` + toImage3 + `}`
)

func TestThroughGit(t *testing.T) {
	environment, cluster := startCluster(t)
	worlds := 0
	it := func(name string, test func(w *world)) {
		worlds++
		t.Run(name, func(t *testing.T) { test(newWorld(t, environment, cluster, fmt.Sprint("shop", worlds))) })
	}

	it("a bad release is found, reverted, synced and checked", func(w *world) {
		good := w.commit("start", overlays)
		w.commit("scale", files{"prod/kustomization.yaml": "resources: [../base]\ncommonAnnotations: {team: a}\n"})
		bad := w.commit("Release 2 \x1b[2J", files{"base/web.yaml": deployment("web:2", ""), "notes/2.md": "new\n"})
		later := w.commit("later", files{"base/web.yaml": "# 注释\n" + deployment("web:2", "")})
		w.deploy("web:2", w.tracked())
		history := fmt.Sprintf(", history: [{revision: %q, deployedAt: '2026-01-01T00:00:00Z'}, {revision: %q, deployedAt: '2026-01-02T00:00:00Z'}]", good, bad)
		w.application("path: prod", syncedAt(bad)+history+", conditions: [{type: ComparisonError, message: slow}]")
		w.prints(`0 .*Git:\n  Deployment web is deployed from Git by Argo CD application shop1: Synced; last synced commit `+bad[:8]+`; ERROR: ComparisonError: slow.*git-history`, "find-problems", `{"name": "web"}`)
		w.prints(`0 .*Argo CD application shop1 synced commit `+bad[:8]+`.*Git:`, "what-changed", `{"since": "2020-01-01T00:00:00Z"}`)
		w.prints(`0 .*`+bad[:8]+`, .* by dev: "Release 2 \[2J"\n +Deployment web: .*"web:1" -> "web:2".*From `+good[:8]+`, which was synced before .* to `+bad[:8]+`, which is live:.*team`, "git-history", `{"name": "web"}`)

		args := fmt.Sprintf(`{"name": "web", "commit": %q}`, bad[:8])
		preview := w.prints(`0 Will open .*"web:2" -> "web:1".*\n  -        image: web:2\n.*ALSO CHANGES staging.*does not use: notes/2.md.*Base: commit `+later[:8], "revert-commit --preview", args)
		w.Expect(preview).NotTo(ContainSubstring("swordfish"))
		head := w.commit("unrelated", files{"README.md": "hello\n"})
		w.Expect(w.run("revert-commit --preview", args)).To(Equal("0 " + preview))

		output := w.prints(`0 Opened pull request 1: `, "revert-commit", args)
		w.Expect(w.run("revert-commit", args)).To(Equal("0 " + output))
		w.Expect(w.opened()).To(HaveLen(1))
		request := w.opened()[0]
		w.Log(request.body)
		w.Expect(w.git("rev-parse", "main")).To(Equal(head))
		w.Expect(w.git("diff", "--name-status", "main", request.branch)).To(Equal("M\tbase/web.yaml\nD\tnotes/2.md"))
		w.Expect(w.git("show", request.branch+":base/web.yaml") + "\n").To(Equal("# 注释\n" + deployment("web:1", "")))
		w.git("fsck", "--strict")
		w.Expect(request.body).To(And(ContainSubstring("OOMKilled"), ContainSubstring("Approved by oncall@example.com"), ContainSubstring(`"web:2" -> "web:1"`),
			Not(MatchRegexp(`@octocat|#7|hunter2222|\r`))))
		w.Expect(strings.Split(request.body, "\n")[1:]).To(HaveEach(MatchRegexp(`^($|    |### [A-Z][a-z ]+$)`)))

		w.Setenv(frame.OutputEnv, output)
		const await = "revert-commit --await --wait=1s"
		w.prints(`75 Waiting for a person to merge http`, await, args)
		merge := w.end(true)
		w.prints(`75 Waiting for Argo CD application shop1 to sync commit `+merge[:8], await, args)
		w.application("path: prod", fmt.Sprintf("operationState: {phase: Failed, message: denied, syncResult: {revision: %q}}", merge))
		w.prints(`1 .*could not apply it: .*denied`, await, args)
		w.application("path: prod", syncedAt(w.commit("after", files{"README.md": "again\n"})))
		w.prints(`1 .*has synced it, but .*image of Deployment web is not as it was proposed`, await, args)
		w.deploy("web:1", w.tracked())
		w.prints(`0 It was merged as commit .*1/1 ready`, await, args)
		w.prints(`1 commit .* is already undone`, "revert-commit --preview", args)
	})

	it("a change with no owner goes through GitLab, and its approval rests on its files", func(w *world) {
		w.Setenv("GIT_REPOSITORIES", w.url+" forge=gitlab")
		w.commit("start", overlays)
		w.deploy("web:0", "")
		w.prints(`1 .*names no owner`, "propose-change --preview", "{"+toImage3+"}")
		preview := w.prints(`0 .*\+images:.*Warning: the live value of .* is not the one in Git`, "propose-change --preview", inProd)
		w.commit("touch", files{"base/web.yaml": "# moved\n" + deployment("web:1", "")})
		w.prints(`1 the files changed just after the approval`, "propose-change", inProd)
		w.Expect(w.run("propose-change --preview", inProd)).To(And(HavePrefix("0 "), Not(Equal("0 "+preview))))

		w.answer = http.StatusForbidden
		w.prints(`1 the forge answered 403`, "propose-change", inProd)
		w.Expect(w.git("branch", "--list", "reins/*")).To(BeEmpty())
		w.answer = http.StatusBadGateway
		w.Setenv(frame.OutputEnv, w.prints(`0 Opened pull request 1`, "propose-change", inProd))
		w.end(false)
		const await = "propose-change --await --wait=1s"
		w.prints(`1 .*was closed without a merge`, await, inProd)

		w.step("again")
		w.Setenv(frame.OutputEnv, w.prints(`0 Opened pull request 2`, "propose-change", inProd))
		w.end(true)
		w.prints(`75 Waiting for commit .* to reach the cluster`, await, inProd)
		w.deploy("web:3", "")
		w.prints(`0 It was merged`, await, inProd)
	})

	it("the values of a HelmRelease are changed, or reverted if its chart is elsewhere", func(w *world) {
		release := func(kind, image string) string {
			return fmt.Sprintf("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, labels: {kustomize.toolkit.fluxcd.io/name: apps}}\n"+
				"spec:\n  chart: {spec: {chart: chart, sourceRef: {kind: %s, name: deploy}}}\n  values: {image: '%s'}\n", kind, image)
		}
		w.commit("start", files{"apps/web.yaml": release("GitRepository", "web:1"), "chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "chart/templates/web.yaml": deployment("{{ .Values.image }}", "")})
		bad := w.commit("release", files{"apps/web.yaml": release("GitRepository", "web:2")})
		sync := func(ref, commit string) {
			w.apply(`---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: deploy}, spec: {url: %[1]q, ref: {%[2]s}}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}, spec: {path: ./apps, targetNamespace: %[3]s, sourceRef: {kind: GitRepository, name: deploy}},
 status: {lastAppliedRevision: 'main@sha1:%[4]s', inventory: {entries: [{id: %[3]s_web_helm.toolkit.fluxcd.io_HelmRelease}]}}}`, w.url, ref, w.namespace, commit)
		}
		sync("branch: main", bad)
		w.apply("%sstatus: {observedGeneration: 9, conditions: [{type: Ready, status: 'False', reason: UpgradeFailed, message: timed out}]}", release("GitRepository", "web:2"))
		const labels = "labels: {helm.toolkit.fluxcd.io/name: web}"
		w.deploy("web:2", labels)
		w.prints(`0 .*Flux HelmRelease web: NOT Ready; .*ERROR: UpgradeFailed: timed out`, "find-problems", `{"name": "web"}`)
		args := "{" + toImage3 + "}"
		w.Setenv(frame.OutputEnv, w.prints(`0 Opened .*Deployment web: .*"web:2" -> "web:3"`, "propose-change", args))
		sync("branch: main", w.end(true))
		w.apply("%sstatus: {observedGeneration: 0}", release("GitRepository", "web:3"))
		w.prints(`75 Waiting for Flux HelmRelease web`, "propose-change --await --wait=1s", args)
		w.apply("%sstatus: {observedGeneration: 9}", release("GitRepository", "web:3"))
		w.deploy("web:3", labels)
		w.prints(`0 It was merged`, "propose-change --await --wait=1s", args)

		w.apply("%s", release("HelmRepository", "web:3"))
		w.prints(`1 no edit can be proved: the chart`, "propose-change --preview", args)
		w.prints(`0 .*HelmRelease web: spec.values.image: "web:3" -> "web:2".*Not checked`, "revert-commit --preview", fmt.Sprintf(`{"name": "web", "commit": %q}`, w.git("rev-parse", "HEAD")))
		sync("tag: v1", bad)
		w.prints(`1 .*pinned to "v1"`, "git-history", `{"name": "web"}`)
	})

	it("a remote base is fetched only if it is listed, and is never edited", func(w *world) {
		bases := harness.Repository(string(w.Repository) + "-bases")
		commit, err := bases.Commit(w.Context(), "start", overlays)
		w.Expect(err).NotTo(HaveOccurred())
		w.Expect(bases.Git(w.Context(), "tag", "--annotate", "--message=one", "v1")).Error().NotTo(HaveOccurred())
		w.Expect(bases.Commit(w.Context(), "next", files{"base/web.yaml": deployment("web:2", "")})).Error().NotTo(HaveOccurred())
		args := `{"repository": "acme/deploy", "path": "prod", ` + toImage3 + `}`
		for suffix, image := range map[string]string{"//base?ref=v1": "web:1", ".git/prod?ref=" + commit: "web:1", "/base": "web:2"} {
			w.commit("use", files{"prod/kustomization.yaml": "resources:\n- " + w.url + "-bases" + suffix + "\n"})
			w.Setenv("GIT_REPOSITORIES", w.url)
			w.prints(`1 .*the remote base .* is not fetched: .* is not one of those`, "propose-change --preview", args)
			w.Setenv("GIT_REPOSITORIES", w.url+"\n"+w.url+"-bases")
			w.prints(`0 .*"`+image+`" -> "web:3".*b/prod/kustomization.yaml.*no pull request can be opened until .* has forge=`, "propose-change --preview", args)
		}
	})

	it("bad input is refused by its cause, and leaves no branch", func(w *world) {
		w.commit("start", overlays)
		w.deploy("web:1", w.tracked())
		w.application("path: prod", "")
		revert := func(pattern string, changed files, later ...files) {
			w.Helper()
			commit := w.commit("change", changed)
			for _, changed := range later {
				w.commit("later", changed)
			}
			w.prints(pattern, "revert-commit", fmt.Sprintf(`{"name": "web", "commit": %q}`, commit))
			w.git("reset", "--hard", commit+"^")
		}
		two := deployment("web:2", "")
		revert(`1 .*conflicts with a later change to base/web.yaml`, files{"base/web.yaml": two}, files{"base/web.yaml": deployment("web:4", "")})
		revert(`1 .*would not change what prod renders`, files{"README.md": "x"})
		revert(`1 .*key.yaml is encrypted with SOPS`, files{"base/web.yaml": two, "key.yaml": "a: ENC[AES256_GCM,data:AA]"})
		revert(`1 .*logo.png is binary`, files{"base/web.yaml": two, "logo.png": "\x00"})
		revert(`1 .*values of Secret key`, files{"base/web.yaml": two + "---\n{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {a: b}}"})
		revert(`1 .*ConfigMap theirs, which is not in namespace`, files{"base/web.yaml": two + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: bank}}"})
		w.prints(`1 commit is "--all"`, "revert-commit", `{"name": "web", "commit": "--all"}`)
		w.prints(`1 .*not exactly the name of a namespace`, "revert-commit", `{"name": "web", "commit": "1234567", "namespace": " shop4"}`)
		w.prints(`1 refused: the pods would gain`, "propose-change", `{"kind": "Deployment", "name": "web", "patch": {"spec": {"template": {"spec": {"hostPID": true}}}}}`)

		elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			w.Expect(r.URL.Path).To(HavePrefix("/listed/"))
			w.Expect(r.Header).NotTo(HaveKey("Authorization"))
		}))
		defer elsewhere.Close()
		args := "{" + toImage3 + "}"
		broken := w.commit("fetch", files{"prod/kustomization.yaml": "resources: [../base]\ntransformers: [t.yaml]\n",
			"prod/t.yaml": fmt.Sprintf("{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: %q}", elsewhere.URL+"/patch")})
		w.prints(`1 prod cannot be rendered: .*nothing is fetched`, "propose-change", args)
		w.prints(`0 .*Afterwards it renders 1 objects`, "revert-commit --preview", fmt.Sprintf(`{"name": "web", "commit": %q}`, broken))
		w.git("tag", "v1")
		w.application("path: prod, targetRevision: v1", "")
		w.prints(`1 "v1" is no branch`, "propose-change", args)
		w.application("chart: web", "")
		w.prints(`1 .*Helm or OCI registry`, "propose-change", args)
		w.application("path: prod", "")
		defer func(old int64) { maxClone = old }(maxClone)
		maxClone = 100
		w.prints(`1 .*is too large`, "propose-change", args)
		w.Expect(w.git("branch", "--list", "reins/*")).To(BeEmpty())

		w.Setenv("GIT_REPOSITORIES", elsewhere.URL+"/listed/repo")
		w.prints(`1 the repository .* is not one of those in the ConfigMap`, "propose-change", args)
		w.deploy("web:1", "")
		w.prints(`1 the repository .* is not one of those`, "git-history", fmt.Sprintf(`{"name": "web", "path": "prod", "repository": %q}`, elsewhere.URL+"/other/repo"))
		w.prints(`1 cloning `, "git-history", `{"name": "web", "path": "prod"}`)
		w.deploy("web:1", "annotations: {argocd.argoproj.io/tracking-id: 'shop1:apps/Deployment:shop1/web'}")
		w.prints(`1 .*is not in its inventory`, "git-history", `{"name": "web"}`)
	})

	it("a team changes only what is its own in Git", func(w *world) {
		w.Setenv(frame.SharedEnv, "true")
		own := "namespace: " + w.namespace + "\nresources: [../base]\n"
		w.commit("start", overlays)
		w.commit("teams", files{"ours/kustomization.yaml": own, "bank/kustomization.yaml": "namespace: bank\nresources: [../base]\n", "teams/" + w.namespace + "/web.yaml": deployment("web:1", "")})
		w.deploy("web:1", "")
		in := func(path string) string { return strings.Replace(inProd, "prod", path, 1) }
		const refused = `1 .* is not known to belong to namespace shop6 alone`
		w.prints(`0 .*b/ours/kustomization.yaml`, "propose-change --preview", in("ours"))
		for _, path := range []string{"bank", "prod", "base", "ours/../bank", "teams/shop6", "missing"} {
			w.prints(refused, "propose-change", in(path))
			w.prints(refused, "git-history", fmt.Sprintf(`{"name": "web", "path": %q}`, path))
		}
		for _, changed := range []files{
			{"base/web.yaml": deployment("web:2", "")},
			{"ours/kustomization.yaml": own + "commonAnnotations: {a: b}\n", ".github/workflows/ci.yaml": "on: push\n"},
		} {
			w.prints(refused, "revert-commit", fmt.Sprintf(`{"name": "web", "path": "ours", "commit": %q}`, w.commit("shared", changed)))
		}
		w.commit("built on", files{"bank/kustomization.yaml": "namespace: bank\nresources: [../ours]\n"})
		w.prints(refused, "propose-change", in("ours"))
		w.prints(`1 .*namespace argocd is outside`, "git-history", `{"name": "web", "namespace": "argocd"}`)
		w.prints(`1 namespace argocd is outside`, "get-resource", `{"kind": "applications", "name": "shop1", "namespace": "argocd"}`)

		// An owner that the team could have written itself proves nothing.
		w.apply(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: forged}, spec: {source: {repoURL: %[1]q, path: bank, kustomize: {namespace: %[2]s}}},
  status: {resources: [{group: apps, kind: Deployment, namespace: %[2]s, name: web}]}}`, w.url, w.namespace)
		w.deploy("web:1", "labels: {argocd.argoproj.io/instance: forged}")
		w.prints(refused, "propose-change", "{"+toImage3+"}")
		w.Expect(w.git("branch", "--list", "reins/*")).To(BeEmpty())

		w.deploy("web:1", "")
		w.Setenv("GIT_REPOSITORIES", strings.TrimSpace(os.Getenv("GIT_REPOSITORIES"))+" teams=teams/{namespace}")
		w.prints(`0 Opened`, "propose-change", in("teams/shop6"))
	})
}

func TestATokenGoesOnlyToItsOwnAddress(t *testing.T) {
	t.Setenv("GIT_CREDENTIALS", "https://bot:acme-token@git.example.com/acme\r\nhttps://any-token@git.example.com:8443\n")
	for address, want := range map[string]string{
		"https://GIT.example.com/acme/deploy.git": "acme-token", "https://git.example.com:8443/a/b": "any-token",
		"https://git.example.com/acme-evil/deploy": "", "https://git.example.com/acme/../other/x": "", "http://git.example.com/acme/deploy": "", "https://git.example.com.test/acme/x": "",
	} {
		l, err := parseListing([]string{address})
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		if _, got, err := l.credentials(); got != want || err != nil {
			t.Errorf("%s gets %q, %v", address, got, err)
		}
	}
}

func TestALiveValueCoversWhatWasWritten(t *testing.T) {
	for _, test := range []struct {
		live, written any
		want          bool
	}{
		{"1Gi", "1024Mi", true}, {"500m", 0.5, true}, {int64(3), 3.0, true}, {nil, false, true}, {"web:1", "web:2", false}, {nil, "x", false},
		{[]any{map[string]any{"port": int64(80), "protocol": "TCP"}}, []any{map[string]any{"port": 80.0}}, true}, {[]any{"a", "b"}, []any{"a"}, false},
	} {
		if covers(test.live, test.written) != test.want {
			t.Errorf("%+v", test)
		}
	}
}
