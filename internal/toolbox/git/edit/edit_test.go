package edit

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/git/yamledit"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/test/harness"
)

func treeOf(all files) render.Tree {
	return render.NewTree(slices.Collect(maps.Keys(all)), func(name string) (string, error) { return all[name], nil })
}

// propose returns the request for a layout's patch, and the files after the edit.
func (l layout) propose(ctx context.Context) (r Request, edited files, err error) {
	r.Tree, r.Source = treeOf(l.files), l.source
	r.Source.Namespace = "shop"
	if r.Before, err = render.Render(ctx, r.Tree, r.Source); err != nil {
		return r, nil, err
	}
	for id := range r.Before.Objects {
		if id.Kind+"/"+generatedName.ReplaceAllString(id.Name, "$1") == cmp.Or(l.object, "Deployment/web") {
			r.Object = id
		}
	}
	var patch map[string]any
	if err := yaml.Unmarshal([]byte(l.patch), &patch); err != nil {
		return r, nil, err
	}
	if r.Wanted, err = Patched(r.Before.Objects[r.Object], patch); err != nil {
		return r, nil, err
	}
	uses := render.FindUses(r.Tree)
	r.Shared = func(file string) bool { return uses.Shares(r.Before, file) }
	tree, _, err := Find(ctx, r)
	edited = with(l.files)
	for name, content := range tree.Edits {
		edited[name] = *content
	}
	return r, edited, err
}

var derived = regexp.MustCompile(`-[2456789bcdfghkmt]{10}"|[0-9a-f]{64}`)

// flatten lists every value of the objects under its path. It shares no code with Diff. Variables count by name, not by place.
func flatten(objects []any) (lines []string) {
	for _, object := range objects {
		if kind := yamledit.Text(object, "kind"); kind == "" || kind == "Secret" || kind == "HelmRelease" {
			continue
		}
		yamledit.Walk(object, nil, func(path yamledit.Path, value any) {
			switch value.(type) {
			case nil, map[string]any, []any:
				return
			}
			if at := slices.Index(path, yamledit.Step(yamledit.Key("env"))); at >= 0 {
				path = slices.Concat(path[:at+1], yamledit.Keys(yamledit.Text(yamledit.Get(object, path[:at+2]), "name")), path[at+2:])
			}
			if path.String() != "metadata.namespace" {
				lines = append(lines, derived.ReplaceAllString(fmt.Sprint(yamledit.Text(object, "kind"), " ", path, "=", text.JSON(value)), ""))
			}
		})
	}
	slices.Sort(lines)
	return lines
}

func flattenAll(objects render.Objects, replace map[gitops.ID]*unstructured.Unstructured) []string {
	var all []any
	for id, object := range objects {
		all = append(all, cmp.Or(replace[id], object).Object)
	}
	return flatten(all)
}

// byPrograms renders with kubectl or helm themselves. It returns nil for a source that they cannot render alone.
func byPrograms(t *testing.T, all files, r Request) []string {
	folder := t.TempDir()
	for name, content := range all {
		name = filepath.Join(folder, name)
		NewWithT(t).Expect(cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))).To(Succeed())
	}
	source := "./" + r.Source.Path
	arguments := []string{"kubectl", "kustomize", source}
	switch {
	case r.Source.Flux || r.Before.Kustomization == "" && r.Before.Chart == nil:
		return nil
	case r.Before.Chart != nil:
		arguments = []string{"helm", "template", "web", source, "--dependency-update", "--namespace=shop"}
		for _, file := range r.Before.Chart.ValueFiles {
			arguments = append(arguments, "--values="+file)
		}
	}
	command := exec.CommandContext(t.Context(), harness.Path("bin", arguments[0]), arguments[1:]...)
	command.Dir = folder
	output, err := command.Output()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "hack/tools kubectl helm installs them")
	_, manifests, _ := strings.Cut(string(output), "---\n# Source")
	documents, err := yamledit.Documents(cmp.Or(strings.TrimSuffix("#"+manifests, "#"), string(output)))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return flatten(documents)
}

func TestLayouts(t *testing.T) {
	for _, l := range layouts {
		t.Run(l.name, func(t *testing.T) {
			g := NewWithT(t)
			r, edited, err := l.propose(t.Context())
			if l.refusal != "" {
				g.Expect(err).To(MatchError(ContainSubstring(l.refusal)))
				return
			}
			g.Expect(err).NotTo(HaveOccurred())
			wanted := with(l.files)
			for edit := range slices.Chunk(l.edits, 3) {
				wanted[edit[0]] = strings.Replace(wanted[edit[0]], edit[1], edit[2], 1)
			}
			for name := range wanted {
				if edited[name] != wanted[name] {
					t.Errorf("%s is\n%s\nand should be\n%s", name, edited[name], wanted[name])
				}
			}
			if rendered := byPrograms(t, edited, r); rendered != nil {
				g.Expect(rendered).To(Equal(flattenAll(r.Before.Objects, render.Objects{r.Object: r.Wanted})))
			}
		})
	}
}

func TestAnAcceptedEditChangesTheRenderingByExactlyThePatch(t *testing.T) {
	NewWithT(t).Expect(flag.Set("rapid.seed", "18")).To(Succeed())
	workloads := slices.DeleteFunc(slices.Clone(layouts), func(l layout) bool { return l.object != "" || l.refusal != "" })
	word := rapid.SampledFrom([]any{"2", "no", "1.10", "fast", "a: b #c", "商店", "one\ntwo\n", "it's", "128Mi"}).AsAny()
	app := yamledit.Keys("spec", "template", "spec", "containers").To(yamledit.Named("app"))
	variable := func(name string) yamledit.Path {
		return app.To(yamledit.Key("env"), yamledit.Named(name), yamledit.Key("value"))
	}
	type field struct {
		path   yamledit.Path
		values *rapid.Generator[any]
	}
	oneOf := func(values ...any) *rapid.Generator[any] { return rapid.SampledFrom(values) }
	fields := []field{
		{yamledit.Keys("spec", "replicas"), oneOf(0, 2, 3, 5)},
		{yamledit.Keys("spec", "template", "metadata", "annotations", "a/b"), word},
		{app.To(yamledit.Key("image")), oneOf("shop/web:1.10", "shop/web:v1", "other:5000/web:2", "shop/web@sha256:cc")},
		{app.To(yamledit.Key("args")), oneOf(yamledit.Null{}, []any{"--port=80"}, []any{"-v", "--port=80", "--workers=2"})},
		{app.To(yamledit.Keys("resources", "limits", "memory")...), oneOf(yamledit.Null{}, "1Gi", "128Mi")},
		{app.To(yamledit.Keys("resources", "requests", "cpu")...), oneOf("2", "100m")},
		{variable("MODE"), word}, {variable("NEW"), word},
	}
	accepted, tried := 0, 0
	rapid.Check(t, func(rt *rapid.T) {
		l := workloads[rapid.IntRange(0, 1<<20).Draw(rt, "layout")*7919%len(workloads)]
		var patch any
		for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(fields)-1), 1, 3, rapid.ID).Draw(rt, "fields") {
			patch = yamledit.With(patch, fields[i].path, fields[i].values.Draw(rt, "value"))
		}
		l.patch = text.JSON(patch)
		r, edited, err := l.propose(t.Context())
		if tried++; err != nil {
			return
		}
		accepted++
		after, err := render.Render(t.Context(), treeOf(edited), r.Source)
		if err != nil {
			rt.Fatal(err)
		}
		if got, want := flattenAll(after.Objects, nil), flattenAll(r.Before.Objects, render.Objects{r.Object: r.Wanted}); !reflect.DeepEqual(got, want) {
			rt.Fatalf("%s, %s:\ngot  %q\nwant %q", l.name, l.patch, got, want)
		}
		// A field that is removed takes its comment along, as a tag does when a digest takes its place.
		removes := strings.Contains(l.patch, "null") || strings.Contains(l.patch, "@sha256")
		for name, content := range l.files {
			if strings.Count(edited[name], "# ") < strings.Count(content, "# ") && !removes {
				rt.Fatalf("%s, %s: a comment is gone from\n%s", l.name, l.patch, edited[name])
			}
		}
	})
	t.Logf("%d of %d patches were made", accepted, tried)
	NewWithT(t).Expect(accepted).To(BeNumerically(">", tried/2))
}

func TestLayoutsWithCRLFAndAByteOrderMark(t *testing.T) {
	dress := func(all files) files {
		all = with(all)
		for name, content := range all {
			if render.IsYAML(name) && !strings.Contains(content, "\r") {
				all[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
			}
		}
		return all
	}
	// A file of one line does not say how its lines end.
	for _, l := range layouts {
		if l.refusal != "" || !strings.Contains(l.files[l.edits[0]], "\n") {
			continue
		}
		_, clean, err := l.propose(t.Context())
		NewWithT(t).Expect(err).NotTo(HaveOccurred(), l.name)
		l.files = dress(l.files)
		_, edited, err := l.propose(t.Context())
		NewWithT(t).Expect(edited, err).To(Equal(dress(clean)), l.name)
	}
}
