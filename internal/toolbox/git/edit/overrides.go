package edit

import (
	"fmt"
	"slices"
	"strings"

	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/git/yamledit"
)

type object = map[string]any

// guessOverrides adds to the source's own kustomization, which leaves its bases as they are.
func (s *search) guessOverrides(change Change) (all []guess) {
	content, _ := s.tree.Read(s.now.Kustomization) // There may be none.
	documents, _ := yamledit.Documents(content)
	if len(documents) == 0 {
		return nil
	}
	root := place{file: s.now.Kustomization, value: documents[0]}
	add := func(t tier, list string, entry object) {
		entries, _ := yamledit.Get(root.value, yamledit.Keys(list)).([]any)
		all = append(all, root.set(t, yamledit.Keys(list), append(slices.Clone(entries), entry)))
	}
	// Patches are applied before the kustomization's own prefix and suffix, and before the hash.
	name := strings.TrimPrefix(s.Object.Name, yamledit.Text(root.value, "namePrefix"))
	if s.Object.Kind == "ConfigMap" {
		name = generatedName.ReplaceAllString(name, "$1")
		all = append(all, guessLiterals(root, name, change)...)
	}
	name = strings.TrimSuffix(name, yamledit.Text(root.value, "nameSuffix"))

	if isImage(change) {
		all = append(all, guessImages(root, change)...)
	}
	if change.Path.String() == "spec.replicas" && change.New != nil {
		all = append(all, root.set(newOverride, yamledit.Keys("replicas").To(yamledit.Named(name), yamledit.Key("count")), change.New))
	}
	target := object{"kind": s.Object.Kind, "name": name}
	if patch, ok := s.mergePatch(name, change); ok {
		add(newOverride, "patches", object{"target": target, "patch": yamledit.Encode(patch)})
	}
	add(newOverride, "patches", object{"target": target, "patch": yamledit.Encode(s.jsonPatch(change))})
	return all
}

// guessImages changes the entry that gives an image its name, or adds one.
func guessImages(root place, change Change) []guess {
	oldName, _, _ := render.SplitImage(scalarText(change.Old))
	name, tag, digest := render.SplitImage(scalarText(change.New))
	entries, _ := yamledit.Get(root.value, yamledit.Keys("images")).([]any)
	var entry any = object{"name": oldName}
	for _, other := range entries {
		if yamledit.Text(other, "newName") == oldName || yamledit.Text(other, "name") == oldName {
			entry = other
		}
	}
	if name == yamledit.Text(entry, "name") && yamledit.Text(entry, "newName") == "" {
		name = ""
	}
	for key, value := range map[string]string{"newName": name, "newTag": tag, "digest": digest} {
		if entry = yamledit.With(entry, yamledit.Keys(key), nil); value != "" {
			entry = yamledit.With(entry, yamledit.Keys(key), value)
		}
	}
	return []guess{root.set(imageEntry, yamledit.Keys("images").To(yamledit.Named(yamledit.Text(entry, "name"))), entry)}
}

// guessLiterals adds a key to a generator of the kustomization, or takes one out.
func guessLiterals(root place, name string, change Change) (all []guess) {
	generators, _ := yamledit.Get(root.value, yamledit.Keys("configMapGenerator")).([]any)
	for i, generator := range generators {
		if len(change.Path) != 2 || !strings.Contains(name, yamledit.Text(generator, "name")) {
			continue
		}
		key := fmt.Sprint(change.Path[1], "=")
		literals, _ := yamledit.Get(generator, yamledit.Keys("literals")).([]any)
		literals = slices.Clone(literals)
		switch at := slices.IndexFunc(literals, func(literal any) bool { return strings.HasPrefix(scalarText(literal), key) }); {
		case at < 0:
			literals = append(literals, key+scalarText(change.New))
		case change.New == nil:
			literals = slices.Delete(literals, at, at+1)
		default:
			literals[at] = key + scalarText(change.New)
		}
		all = append(all, root.set(newField, yamledit.Keys("configMapGenerator").To(yamledit.Index(i), yamledit.Key("literals")), literals))
	}
	return all
}

// mergePatch is the strategic merge patch for a change. It cannot name an item by its position.
func (s *search) mergePatch(name string, change Change) (patch any, ok bool) {
	value := change.New
	if item, isItem := change.Path[len(change.Path)-1].(yamledit.Named); value == nil && isItem {
		value = object{"name": string(item), "$patch": "delete"}
	} else if value == nil {
		value = yamledit.Null{}
	}
	head := object{"apiVersion": s.Wanted.GetAPIVersion(), "kind": s.Object.Kind, "metadata": object{"name": name}}
	return yamledit.With(head, change.Path, value), !slices.ContainsFunc(change.Path, isIndex)
}

// jsonPatch is the JSON patch for a change. It tests the names of the items that it reaches by position.
func (s *search) jsonPatch(change Change) (operations []any) {
	var here any = s.Before.Objects[s.Object].Object
	if current := s.now.Objects[s.Object]; current != nil {
		here = current.Object
	}
	pointer := ""
	for i, step := range change.Path {
		list, _ := here.([]any)
		part := strings.NewReplacer("~", "~0", "/", "~1").Replace(fmt.Sprint(step))
		if name, isNamed := step.(yamledit.Named); isNamed {
			if part = fmt.Sprint(yamledit.Position(list, step)); part == "-1" {
				part = "-"
			} else {
				operations = append(operations, object{"op": "test", "path": pointer + "/" + part + "/name", "value": string(name)})
			}
		}
		pointer += "/" + part
		if here = yamledit.Get(here, yamledit.Path{step}); here == nil {
			return append(operations, object{"op": "add", "path": pointer, "value": yamledit.With(nil, change.Path[i+1:], change.New)})
		}
	}
	if change.New == nil {
		return append(operations, object{"op": "remove", "path": pointer})
	}
	return append(operations, object{"op": "replace", "path": pointer, "value": change.New})
}
