package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/git/yamledit"
)

// tier orders guesses: a value is changed where it stands before anything is added.
type tier int

const (
	sameField tier = iota
	sameValue
	imageEntry
	newField
	newOverride
)

// guess is an edit of one file that may make a change.
type guess struct {
	file string
	edit func(content string) (string, error)
	tier tier
	// likeness is how many words the place has in common with the field.
	likeness int
}

// place is a document of a file, or a part of one.
type place struct {
	file     string
	document int
	path     yamledit.Path
	value    any
}

func (p place) set(t tier, path yamledit.Path, value any) guess {
	return guess{file: p.file, tier: t, edit: func(content string) (string, error) {
		return yamledit.Set(content, p.document, p.path.To(path...), value)
	}}
}

// guesses returns the edits to try, the best first.
func (s *search) guesses(change Change) (all []guess) {
	if s.now.Chart != nil {
		all = s.guessValues(change)
	} else {
		all = slices.Concat(s.guessManifests(change), s.guessTextFiles(change), s.guessOverrides(change))
	}
	shared := map[string]int{}
	for _, g := range all {
		if _, known := shared[g.file]; !known {
			if shared[g.file] = 0; s.Shared(g.file) || IsCommon(s.now.Chart, g.file) {
				shared[g.file] = 1
			}
		}
	}
	slices.SortStableFunc(all, func(a, b guess) int {
		return cmp.Or(cmp.Compare(shared[a.file], shared[b.file]), cmp.Compare(a.tier, b.tier), cmp.Compare(b.likeness, a.likeness))
	})
	return all
}

// places returns the documents that were rendered and the patches inside them. What was read last is nearest, and comes first.
func (s *search) places() (all []place) {
	for _, file := range slices.Backward(s.now.Read) {
		if !render.IsYAML(file) || slices.Contains(s.now.Overrides, file) || s.now.Chart != nil && render.Within(file, s.now.Chart.Folder) {
			continue
		}
		content, _ := s.tree.Read(file)             // It was read to render.
		documents, _ := yamledit.Documents(content) // A file that a generator reads need not be YAML.
		for i, document := range documents {
			yamledit.Walk(document, nil, func(path yamledit.Path, value any) {
				inner, isText := value.(string)
				if len(path) == 0 || len(path) == 2 && path[0] == yamledit.Key("items") {
					all = append(all, place{file, i, path, value})
				} else if isText && (path[len(path)-1] == yamledit.Key("patch") || path[0] == yamledit.Key("patchesStrategicMerge")) {
					if patches, _ := yamledit.Documents(inner); len(patches) == 1 {
						all = append(all, place{file, i, path.To(yamledit.Inner{}), patches[0]})
					}
				}
			})
		}
	}
	return all
}

// describes reports whether a place may be the manifest of an object, or a patch of it. Kustomize can add to a name,
// and a patch with a target can have any name.
func (p place) describes(kind, name string) (may, surely bool) {
	if yamledit.Text(p.value, "kind") != kind {
		return false, false
	}
	own := yamledit.Text(p.value, "metadata", "name")
	return true, own != "" && strings.Contains(name, own)
}

func (s *search) guessManifests(change Change) (all []guess) {
	for _, p := range s.places() {
		may, surely := p.describes(s.Object.Kind, s.Object.Name)
		isPatch := len(p.path) > 0 || strings.Contains(p.file, "patch")
		if surely || may && isPatch {
			t := newField
			if yamledit.Get(p.value, change.Path) != nil {
				t = sameField
			}
			g := p.set(t, change.Path, change.New)
			g.likeness = len(yamledit.Text(p.value, "metadata", "name"))
			// An item that a patch would have to add by its position would take the place of the whole list.
			if t == sameField || !slices.ContainsFunc(change.Path, isIndex) || yamledit.Get(p.value, change.Path[:len(change.Path)-1]) != nil {
				all = append(all, g)
			}
		} else if kind := yamledit.Text(p.value, "kind"); kind == "" || kind == "Kustomization" || kind == "Component" || kind == "ConfigMap" || strings.HasSuffix(kind, "Transformer") {
			for _, r := range replacements(p.value, change) {
				g := p.set(sameValue, r.path, r.value)
				g.likeness = likeness(r.path, change.Path)
				all = append(all, g)
			}
		}
	}
	return all
}

func isIndex(step yamledit.Step) bool {
	_, is := step.(yamledit.Index)
	return is
}

// guessTextFiles is for the files that a ConfigMap is generated from: as a whole, or as lines of KEY=VALUE.
func (s *search) guessTextFiles(change Change) (all []guess) {
	old, wasText := change.Old.(string)
	now, isText := change.New.(string)
	if s.Object.Kind != "ConfigMap" || !wasText || !isText {
		return nil
	}
	line := fmt.Sprint(change.Path[len(change.Path)-1], "=")
	for _, file := range slices.Backward(s.now.Read) {
		all = append(all, guess{file: file, tier: sameValue, edit: func(content string) (string, error) {
			lines := strings.SplitAfter(content, "\n")
			for i := range lines {
				if strings.Trim(lines[i], "\ufeff\r\n") == line+old {
					lines[i] = strings.Replace(lines[i], line+old, line+now, 1)
				}
			}
			if content == old {
				return now, nil
			}
			return strings.Join(lines, ""), nil
		}})
	}
	return all
}

// setting is a value for a path.
type setting struct {
	path  yamledit.Path
	value any
}

// replacements finds the scalars that a field's old value may be made from, and what each would have to become.
func replacements(document any, change Change) (found []setting) {
	old, now := scalarText(change.Old), scalarText(change.New)
	if old == "" || change.New == nil || now == "" && change.New != "" {
		return nil
	}
	yamledit.Walk(document, nil, func(path yamledit.Path, value any) {
		piece := scalarText(value)
		if len(path) == 0 || piece == "" {
			return
		}
		if key, isPair := strings.CutSuffix(piece, "="+old); isPair {
			found = append(found, setting{path, key + "=" + now})
		}
		for at := 0; strings.Contains(old[at:], piece); at++ {
			at += strings.Index(old[at:], piece)
			before, after := old[:at], old[at+len(piece):]
			rest, sameStart := strings.CutPrefix(now, before)
			if rest, sameEnd := strings.CutSuffix(rest, after); sameStart && sameEnd {
				found = append(found, setting{path, typedLike(value, rest)})
			}
		}
	})
	return found
}

func scalarText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}

// typedLike keeps a number a number, and a truth value a truth value, where the text allows.
func typedLike(old any, text string) any {
	if _, wasText := old.(string); wasText {
		return text
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && scalarText(number) == text {
		return number
	} else if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}

// alike compares the names of two fields, such as replicaCount and replicas, or podAnnotations and annotations.
func alike(a, b yamledit.Step) bool {
	stem := func(step yamledit.Step) string {
		return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(fmt.Sprint(step), "_", "")), "s")
	}
	x, y := stem(a), stem(b)
	return !isIndex(a) && !isIndex(b) && min(len(x), len(y)) > 2 && (strings.Contains(x, y) || strings.Contains(y, x))
}

func likeness(place, field yamledit.Path) (words int) {
	for _, step := range place {
		if slices.ContainsFunc(field, func(other yamledit.Step) bool { return alike(step, other) }) {
			words++
		}
	}
	return words
}
