package e2e_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/test/harness"
)

// foreignKinds are those that the manual shows and that neither Kubernetes nor Reins defines.
var foreignKinds = []string{
	"Application.argoproj.io", "Kustomization.kustomize.config.k8s.io", "Kustomization.kustomize.toolkit.fluxcd.io",
}

// manualFiles lists the files of the manual that have one of the given extensions.
func manualFiles(extensions ...string) (files []string) {
	GinkgoHelper()
	for _, root := range []string{"README.md", "CHANGELOG.md", "docs", "examples"} {
		Expect(fs.WalkDir(os.DirFS(harness.Path()), root, func(path string, _ fs.DirEntry, err error) error {
			if slices.Contains(extensions, filepath.Ext(path)) {
				files = append(files, path)
			}
			return err
		})).To(Succeed())
	}
	return files
}

// manualPage is what the tests need of a file.
type manualPage struct {
	manifests, links, anchors []string
	// commands holds the sh blocks under each heading, by its anchor.
	commands map[string]string
}

var (
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
	hereDocument = regexp.MustCompile(`(?ms)<<'?EOF'?[^\n]*\n(.*?)^EOF$`)
)

func readManualPage(path string) (page manualPage) {
	GinkgoHelper()
	source, err := os.ReadFile(harness.Path(path))
	Expect(err).NotTo(HaveOccurred())
	if filepath.Ext(path) != ".md" {
		return manualPage{manifests: []string{string(source)}}
	}
	page.commands = map[string]string{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	Expect(ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			code := string(node.Lines().Value(source))
			switch language := string(node.Language(source)); {
			case language == "yaml":
				page.manifests = append(page.manifests, code)
			case language == "sh" && len(page.anchors) > 0:
				page.commands[page.anchors[len(page.anchors)-1]] += code
			}
			for _, match := range hereDocument.FindAllStringSubmatch(code, -1) {
				page.manifests = append(page.manifests, match[1])
			}
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			page.anchors = append(page.anchors, strings.ReplaceAll(title, " ", "-"))
		}
		return ast.WalkContinue, nil
	})).To(Succeed())
	return page
}

func (page manualPage) objects(path string) (objects []*unstructured.Unstructured, faults []string) {
	GinkgoHelper()
	for _, manifests := range page.manifests {
		for reader := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifests))); ; {
			document, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			Expect(err).NotTo(HaveOccurred(), path)
			if !bytes.Contains(document, []byte("apiVersion")) {
				continue
			}
			object := &unstructured.Unstructured{}
			if err := yaml.UnmarshalStrict(document, &object.Object); err != nil {
				faults = append(faults, fmt.Sprintf("%s: %v, in:\n%s", path, err, document))
			} else if object.GetAPIVersion() != "" && !slices.Contains(foreignKinds, object.GroupVersionKind().GroupKind().String()) {
				objects = append(objects, object)
			}
		}
	}
	return objects, faults
}

// judged reports whether the manager checks objects of this kind further than the API server can.
func judged(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == reins.GroupVersion.String() && slices.Contains([]string{"Tool", "Agent", "Trigger"}, object.GetKind())
}

// follows runs commands from the manual in one shell, on a terminal, and returns all that they printed. It types y when asked to confirm.
func (s space) follows(commands string) string {
	GinkgoHelper()
	script := filepath.Join(GinkgoT().TempDir(), "commands")
	prelude := fmt.Sprintf(`cd %s
		trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
		cp "$KUBECONFIG" "$0.kubeconfig"
		export KUBECONFIG=$0.kubeconfig NO_COLOR=1
		kubectl config set-context --current --namespace %s
`, view.Command(harness.Path()), s.name)
	Expect(os.WriteFile(script, []byte(prelude+commands), 0o600)).To(Succeed())
	session, typeLine := onTerminal("bash", "-e", script)
	select {
	case <-session.Out.Detect(`\[y/N\]`):
		typeLine("y")
	case <-session.Exited:
	case <-time.After(patience):
	}
	session.Out.CancelDetects()
	Eventually(session.Exited).Should(BeClosed())
	printed := string(session.Out.Contents())
	Expect(session.ExitCode()).To(BeZero(), printed)
	return printed
}

// onTerminal starts a program on a terminal, and returns it with a way to type a line.
func onTerminal(argv ...string) (*gexec.Session, func(string)) {
	GinkgoHelper()
	keys, typist, err := os.Pipe()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(typist.Close)
	defer keys.Close()
	return launched(keys, "script", "-qefc", "exec "+view.Command(argv...), "/dev/null"), func(line string) { fmt.Fprintln(typist, line) }
}

var _ = Describe("The manual", Label("manual"), func() {
	It("leads from an alert to an approved fix in its tutorial", func() {
		s := newSpace()
		// This is what make demo leaves, but with a scripted model.
		model := &harness.Model{Script: harness.Replies(harness.Stop("PORT is out of range."))}
		s.applyFile("config/tools/read.yaml")
		s.applyEdited("examples/demo/agent.yaml", "spec:\n", "spec:\n  model: {name: scripted, baseURL: "+serve(model)+"/v1}\n")

		page := readManualPage("docs/tutorial.md")
		var commands string
		for _, heading := range page.anchors {
			commands += page.commands[heading]
		}
		_, commands, found := strings.Cut(commands, "make demo\nexport KUBECONFIG=$PWD/bin/kubeconfig PATH=$PWD/bin:$PATH\n")
		Expect(found).To(BeTrue())
		_, port, _ := strings.Cut(vacantAddress("127.0.0.1"), ":")
		printed := s.follows(strings.NewReplacer("demo", s.name, "8082", port).Replace(commands))

		Expect(model.Requests()).To(HaveExactElements(HaveField("User", ContainSubstring("Deployment web"))))
		Expect(printed).To(MatchRegexp(`(?s)"started":1.*PORT is out of range\..*` +
			regexp.QuoteMeta(`spec.template.spec.containers[web].env[PORT].value: "80800" -> "8080"`) +
			`.*still firing; the task waits.*"resolved":1.*Succeeded.*undo +Approve .* True`))
	})

	It("shows Tools that work as written", func() {
		s := newSpace()
		const token = "a-token-for-the-orders-api"
		orders := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/api/orders/1001" || r.Header.Get("Authorization") != "Bearer "+token {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprintln(w, "Order 1001 was shipped. You sent", token)
		}))
		commands := readManualPage("docs/tools.md").commands
		Expect(s.follows(commands["a-shell-script"])).To(ContainSubstring(`{"words": 3}`))
		Expect(s.follows("ORDERS_TOKEN=" + token + "\n" + strings.Replace(commands["call-an-http-api-with-a-token"], "http://orders.shop", orders, 1))).
			To(ContainSubstring("Order 1001 was shipped. You sent [masked]"))
	})

	It("holds only manifests that the cluster and the manager take", func() {
		s := newSpace()
		var faults []string
		applied := map[*unstructured.Unstructured]string{}
		for _, path := range manualFiles(".md", ".yaml", ".yml") {
			objects, unreadable := readManualPage(path).objects(path)
			faults = append(faults, unreadable...)
			for _, object := range objects {
				where := fmt.Sprintf("%s: %s %s", path, object.GetKind(), object.GetName())
				options := []client.CreateOption{client.FieldValidation("Strict")}
				object.SetNamespace(s.name)
				if !judged(object) {
					options = append(options, client.DryRunAll)
				} else if err := cluster.Get(ctx, s.key(object.GetName()), object.DeepCopy()); err == nil {
					// Many pages show an Agent named default.
					object.SetName(fmt.Sprint(object.GetName(), "-", len(applied)))
				}
				author := cluster
				// Only the person that an Approval names may create it.
				if by, _, _ := unstructured.NestedString(object.Object, "spec", "by"); by != "" {
					var err error
					author, err = cluster.As(by, "system:masters")
					Expect(err).NotTo(HaveOccurred())
				}
				// A name is found to be taken only after the object has passed every check.
				if err := author.Create(ctx, object, options...); client.IgnoreAlreadyExists(err) != nil {
					faults = append(faults, fmt.Sprint(where, ": ", err))
				} else if judged(object) {
					applied[object] = where
				}
			}
		}
		Expect(applied).NotTo(BeEmpty())
		for object, where := range applied {
			var seen struct {
				Status reins.Health `json:"status"`
			}
			Eventually(func(g Gomega) {
				g.Expect(cluster.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
				g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &seen)).To(Succeed())
				g.Expect(seen.Status.Ready().Reason).NotTo(BeEmpty())
			}).Should(Succeed(), where)
			if ready := seen.Status.Ready(); ready.Reason == reins.ReasonInvalid {
				faults = append(faults, where+": "+ready.Message)
			}
		}
		Expect(faults).To(BeEmpty())
	})

	It("links only to files and headings that exist", func() {
		var broken []string
		for _, path := range manualFiles(".md") {
			for _, link := range readManualPage(path).links {
				if strings.Contains(link, ":") {
					continue
				}
				target, anchor, _ := strings.Cut(link, "#")
				if target == "" {
					target = filepath.Base(path)
				}
				target = filepath.Join(filepath.Dir(path), target)
				if _, err := os.Stat(harness.Path(target)); err != nil || anchor != "" && !slices.Contains(readManualPage(target).anchors, anchor) {
					broken = append(broken, path+": "+link)
				}
			}
		}
		Expect(broken).To(BeEmpty())
	})
})
