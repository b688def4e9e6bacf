package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/gitops"
)

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

func kustomizationIn(tree Tree, folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if name = path.Join(folder, name); tree.Has(name) {
			return name
		}
	}
	return ""
}

var componentKind = regexp.MustCompile(`(?m)^kind: *["']?Component`)

// IsComponent reports whether a folder's kustomization is only ever a part of others.
func IsComponent(tree Tree, folder string) bool {
	content, _ := tree.Read(kustomizationIn(tree, folder)) // What cannot be read is no component.
	return componentKind.MatchString(content)
}

func (r *renderer) kustomize() error {
	files := &kustomizeFiles{FileSystem: filesys.MakeFsInMemory(), renderer: r, root: cmp.Or(r.Kustomization, path.Join(r.source.Path, "kustomization.yaml"))}
	// The defaults allow no plugin and no Helm. A file may be anywhere in the repository, as with Flux.
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	resources, err := krusty.MakeKustomizer(options).Run(files, path.Join("/", r.source.Path))
	if err = cmp.Or(files.refusal, err); err != nil {
		return err
	}
	for _, resource := range resources.Resources() {
		var value any
		encoded, err := resource.MarshalJSON()
		if err = cmp.Or(err, json.Unmarshal(encoded, &value)); err != nil {
			return err
		}
		r.addValue(value, r.source.Namespace)
	}
	return nil
}

// kustomizeFiles shows Kustomize the tree, with the owner's settings in the root's kustomization.
type kustomizeFiles struct {
	// FileSystem is empty, and takes the calls that rendering does not make.
	filesys.FileSystem
	renderer *renderer
	root     string
	// refusal is kept here because Kustomize takes a file that it cannot read for one that is not there.
	refusal error
}

func (f *kustomizeFiles) IsDir(name string) bool { return len(f.renderer.tree.Under(Clean(name))) > 0 }

func (f *kustomizeFiles) Exists(name string) bool {
	return Clean(name) == f.root || f.renderer.tree.Has(Clean(name)) || f.IsDir(name)
}

func (f *kustomizeFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	switch name = path.Join("/", name); {
	case f.IsDir(name):
		return filesys.ConfirmedDir(name), "", nil
	case f.Exists(name):
		return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
	}
	return "", "", fmt.Errorf("%s: %w", Clean(name), fs.ErrNotExist)
}

func (f *kustomizeFiles) ReadFile(name string) ([]byte, error) {
	name = Clean(name)
	if name != f.root && !f.renderer.tree.Has(name) {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	content, err := f.content(name)
	f.refusal = cmp.Or(f.refusal, err)
	return []byte(content), err
}

func (f *kustomizeFiles) content(name string) (string, error) {
	var k types.Kustomization
	if name == f.root && f.renderer.Kustomization == "" {
		k.Resources = f.renderer.fluxResources()
	} else if content, err := f.renderer.read(name); err != nil || !isKustomization(name) {
		return content, err
	} else if err := k.Unmarshal([]byte(content)); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if name == f.root {
		if err := override(&k, f.renderer.source.Kustomize); err != nil {
			return "", err
		}
	}
	if len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0 {
		return "", fmt.Errorf("%s has helmCharts, for which Kustomize runs a program, and none is run", name)
	}
	// Kustomize would run git for a remote entry of any of these.
	for _, entries := range [][]string{k.Resources, k.Bases, k.Components, k.Generators, k.Transformers, k.Validators} { //nolint:staticcheck // Repositories still have bases.
		for i, entry := range entries {
			if !remote.MatchString(entry) {
				continue
			}
			var err error
			if entries[i], err = f.renderer.mount(path.Dir(name), entry); err != nil {
				return "", fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return text.JSON(k), nil
}

// fluxResources lists a folder that has no kustomization: all its YAML, but a folder that has one as a whole.
func (r *renderer) fluxResources() (resources []string) {
	for _, name := range r.tree.Under(r.source.Path) {
		resource := ""
		if extension := path.Ext(name); extension == ".yaml" || extension == ".yml" {
			resource = name
		}
		for folder := path.Dir(name); folder != r.source.Path; folder = path.Dir(folder) {
			if kustomizationIn(r.tree, folder) != "" {
				resource = folder
			}
		}
		// Flux's source leaves out the files of CI and of SOPS, which all begin with a dot.
		if resource = strings.TrimPrefix(resource, r.source.Path+"/"); resource != "" && !strings.Contains("/"+resource, "/.") {
			resources = append(resources, "./"+resource)
		}
	}
	return slices.Compact(resources)
}

// SplitImage takes a reference apart. Tag and digest may be empty.
func SplitImage(reference string) (name, tag, digest string) {
	name, digest, _ = strings.Cut(reference, "@")
	if at := strings.LastIndex(name, ":"); at > strings.LastIndex(name, "/") {
		name, tag = name[:at], name[at+1:]
	}
	return name, tag, digest
}

// override does to a kustomization what Argo CD and Flux do before they build it.
func override(k *types.Kustomization, with gitops.Kustomize) error {
	k.NamePrefix, k.NameSuffix = cmp.Or(with.NamePrefix, k.NamePrefix), cmp.Or(with.NameSuffix, k.NameSuffix)
	k.Namespace, k.Components = cmp.Or(with.Namespace, k.Namespace), append(k.Components, with.Components...)
	if len(with.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: with.CommonLabels, IncludeSelectors: true})
	}
	if k.CommonAnnotations == nil {
		k.CommonAnnotations = map[string]string{}
	}
	maps.Copy(k.CommonAnnotations, with.CommonAnnotations)
	for _, setting := range with.Images {
		old, reference, renamed := strings.Cut(setting, "=")
		if !renamed {
			reference = old
		}
		var image types.Image
		image.NewName, image.NewTag, image.Digest = SplitImage(reference)
		image.Name, _, _ = SplitImage(old)
		k.Images = append(slices.DeleteFunc(k.Images, func(other types.Image) bool { return other.Name == image.Name }), image)
	}
	for _, replicas := range with.Replicas {
		count, err := replicas.Count.Int64()
		if err != nil {
			return fmt.Errorf("the owner's replicas: %w", err)
		}
		k.Replicas = append(k.Replicas, types.Replica{Name: replicas.Name, Count: count})
	}
	var patches []types.Patch
	if err := json.Unmarshal([]byte(cmp.Or(string(with.Patches), "null")), &patches); err != nil {
		return fmt.Errorf("the owner's patches: %w", err)
	}
	k.Patches = append(k.Patches, patches...)
	return nil
}

// Uses maps each file or folder to the folders whose kustomization may name it. It goes by words, so it may list too many.
type Uses map[string][]string

// FindUses reads every kustomization of a tree.
func FindUses(tree Tree) Uses {
	uses := Uses{}
	for _, name := range tree.Under(".") {
		if !isKustomization(name) {
			continue
		}
		content, _ := tree.Read(name) // What cannot be read cannot be deployed either.
		folder := path.Dir(name)
		uses[name] = append(uses[name], folder)
		for word := range strings.FieldsFuncSeq(content, func(r rune) bool { return strings.ContainsRune(" \t\r\n,=\"'[]{}", r) }) {
			if used := Clean(folder, word); used != folder && (tree.Has(used) || len(tree.Under(used)) > 0) {
				uses[used] = append(uses[used], folder)
			}
		}
	}
	return uses
}

// Of returns the folders whose kustomization leads to any of the files. It does not go on from the folder stop.
func (u Uses) Of(files []string, stop string) []string {
	found := map[string]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		for _, folder := range u[queue[0]] {
			if !found[folder] && folder != stop {
				found[folder], queue = true, append(queue, folder)
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Builds reports whether the kustomization of a folder was a part of the rendering.
func (r *Rendering) Builds(folder string) bool {
	return slices.ContainsFunc(r.Read, func(name string) bool { return path.Dir(name) == folder && isKustomization(name) })
}

// Shares reports whether a kustomization that is no part of a rendering, and is not built on it, uses a file.
func (u Uses) Shares(r *Rendering, file string) bool {
	return slices.ContainsFunc(u.Of([]string{file}, path.Dir(r.Kustomization)), func(folder string) bool { return !r.Builds(folder) })
}
