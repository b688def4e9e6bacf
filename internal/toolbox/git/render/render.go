// Package render turns a folder of a repository into objects, as Argo CD or Flux would. It runs no program, and fetches only through its tree.
package render

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/gitops"
)

// Objects are manifests by name. Their numbers are float64.
type Objects map[gitops.ID]*unstructured.Unstructured

// Rendering is what a source makes, and what it was made from.
type Rendering struct {
	Objects Objects
	// Read has the files of the repository itself that were read, in order.
	Read []string
	// Kustomization is the source's own, if it has one.
	Kustomization string
	// Overrides are the files in which Argo CD keeps settings of the Application.
	Overrides []string
	// Chart is set if one was rendered.
	Chart *Chart
	// Incomplete says what else goes into the live objects, if anything does.
	Incomplete error
}

type renderer struct {
	Rendering
	tree   Tree
	source gitops.Source
	seen   map[string]bool
}

// Render renders a source.
func Render(ctx context.Context, tree Tree, source gitops.Source) (*Rendering, error) {
	source.Path = Clean(source.Path)
	r := &renderer{Rendering: Rendering{Objects: Objects{}}, tree: tree, source: source, seen: map[string]bool{}}
	if err := errors.Join(ctx.Err(), r.render(ctx)); err != nil {
		return nil, fmt.Errorf("%s cannot be rendered: %s", source.Path, mask.Line(err.Error(), 600))
	}
	return &r.Rendering, nil
}

func (r *renderer) render(ctx context.Context) error {
	folder := r.source.Path
	if len(r.tree.Under(folder)) == 0 {
		return errors.New("the repository has no such folder")
	}
	if err := r.readOverrides(); err != nil {
		return err
	}
	r.Kustomization = kustomizationIn(r.tree, folder)
	switch {
	case r.Kustomization != "" || r.source.Flux:
		if err := r.kustomize(); err != nil || r.source.Release == nil {
			return err
		}
		return r.helmRelease(ctx)
	case r.tree.Has(path.Join(folder, "Chart.yaml")):
		return r.argoChart(ctx)
	}
	return r.directory()
}

func (r *renderer) read(name string) (string, error) {
	content, err := r.tree.Read(name)
	if err == nil && !r.seen[name] && !Within(name, remoteFolder) {
		r.seen[name], r.Read = true, append(r.Read, name)
	}
	return content, err
}

func (r *renderer) readOverrides() error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + r.source.Application + ".yaml"} {
		if name = path.Join(r.source.Path, name); r.source.Flux || !r.tree.Has(name) {
			continue
		}
		content, err := r.read(name)
		// The copy keeps the file from writing into the caller's lists and maps.
		merged := struct {
			Kustomize gitops.Kustomize
			Helm      gitops.Helm
		}{r.source.Kustomize, r.source.Helm}
		own, _ := json.Marshal(merged)
		merged.Kustomize, merged.Helm = gitops.Kustomize{}, gitops.Helm{}
		if err = errors.Join(err, json.Unmarshal(own, &merged), yaml.Unmarshal([]byte(content), &merged)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		r.source.Kustomize, r.source.Helm, r.Overrides = merged.Kustomize, merged.Helm, append(r.Overrides, name)
	}
	return nil
}

// IsYAML goes by a file's name.
func IsYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) || isKustomization(name)
}

func (r *renderer) directory() error {
	options := r.source.Directory
	for _, name := range r.tree.Under(r.source.Path) {
		relative := strings.TrimPrefix(name, r.source.Path+"/")
		if !options.Recurse && strings.Contains(relative, "/") || options.Include != "" && !matchesGlob(options.Include, relative) || matchesGlob(options.Exclude, relative) {
			continue
		}
		if path.Ext(name) == ".jsonnet" {
			return fmt.Errorf("%s is Jsonnet, which is not rendered", name)
		}
		if !IsYAML(name) {
			continue
		}
		content, err := r.read(name)
		if err == nil && !strings.Contains(content, "+argocd:skip-file-rendering") {
			err = r.add(content, r.source.Namespace)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

var globToRegexp = strings.NewReplacer(`\*`, ".*", `\?`, ".", `\{`, "(", `\}`, ")", ",", "|", `\[!`, "[^", `\[`, "[", `\]`, "]")

// matchesGlob takes Argo CD's patterns, which have {a,b}, and in which * also matches a slash.
func matchesGlob(pattern, name string) bool {
	matches, _ := regexp.MatchString("^("+globToRegexp.Replace(regexp.QuoteMeta(pattern))+")$", name) // A bad pattern matches nothing.
	return matches
}

// add takes the objects of a YAML stream.
func (r *renderer) add(stream, namespace string) error {
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(strings.TrimPrefix(stream, "\ufeff") + "\n"))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var value any
		if err := yaml.Unmarshal(document, &value); err != nil {
			return err
		}
		r.addValue(value, namespace)
	}
}

func (r *renderer) addValue(value any, namespace string) {
	content, _ := value.(map[string]any)
	object := &unstructured.Unstructured{Object: content}
	if items, isList := content["items"].([]any); isList && strings.HasSuffix(object.GetKind(), "List") {
		for _, item := range items {
			r.addValue(item, namespace)
		}
	}
	// A chart's tests are not deployed.
	if object.GetKind() == "" || object.GetName() == "" || strings.HasPrefix(object.GetAnnotations()["helm.sh/hook"], "test") {
		return
	}
	if openapi.IsCertainlyClusterScoped(kyaml.TypeMeta{APIVersion: object.GetAPIVersion(), Kind: object.GetKind()}) {
		object.SetNamespace("")
	} else if object.GetNamespace() == "" {
		object.SetNamespace(namespace)
	}
	r.Objects[gitops.ID{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}] = object
}

var sopsMark = regexp.MustCompile(`ENC\[AES256_GCM,data:`)

// CheckPlain refuses an encrypted file. SOPS signs even the values that it leaves readable.
func CheckPlain(name, content string) error {
	if sopsMark.MatchString(content) {
		return fmt.Errorf("%s is encrypted with SOPS, so a person with its key must make this change", name)
	}
	return nil
}
