package edit

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/git/yamledit"
)

var (
	valueReference = regexp.MustCompile(`\.Values\.([\w.]*\w)`)
	commonName     = regexp.MustCompile(`common|base|global|default|shared`)
)

// IsCommon reports whether other releases are likely to read a file. It goes by the name, since a repository does not say.
func IsCommon(chart *render.Chart, file string) bool {
	if chart == nil {
		return false
	}
	if at := slices.Index(chart.ValueFiles, file); at >= 0 && file != path.Join(chart.Folder, "values.yaml") {
		return at < len(chart.ValueFiles)-1 && commonName.MatchString(file)
	}
	return render.Within(file, chart.Folder) && !render.IsOtherValues(path.Base(file))
}

// layers returns the places that hold a release's values, the strongest first.
func (s *search) layers() (all []place) {
	if release := s.Source.Release; release != nil {
		values := yamledit.Keys("spec", "values")
		for _, p := range s.places() {
			if _, surely := p.describes(release.Kind, release.Name); surely {
				all = append(all, place{p.file, p.document, p.path.To(values...), yamledit.Get(p.value, values)})
			}
		}
	}
	for _, file := range slices.Backward(s.now.Chart.ValueFiles) {
		content, _ := s.tree.Read(file) // It was read to render.
		documents, _ := yamledit.Documents(content)
		all = append(all, place{file: file, value: append(documents, nil)[0]})
	}
	return all
}

// guessValues sets a value of the chart: one that looks like the field's, or one that is named like it.
func (s *search) guessValues(change Change) (all []guess) {
	values, layers := s.now.Chart.Values, s.layers()
	for _, found := range append(replacements(values, change), s.namesakes(change)...) {
		// Helm does not merge lists, so a list is written whole.
		whole := found.path
		if at := slices.IndexFunc(whole, func(step yamledit.Step) bool { _, isKey := step.(yamledit.Key); return !isKey }); at >= 0 {
			whole = whole[:at]
		}
		value := yamledit.Get(yamledit.With(values, found.path, found.value), whole)
		for _, layer := range layers {
			t := newField
			if yamledit.Get(layer.value, whole) != nil {
				t = sameValue
			}
			guesses := []guess{layer.set(t, whole, value)}
			if value == nil {
				guesses = append(guesses, layer.set(newOverride, whole, yamledit.Null{}))
			}
			for _, g := range guesses {
				g.likeness = likeness(found.path, change.Path.To(yamledit.Key(s.Object.Name)))
				all = append(all, g)
			}
		}
	}
	return all
}

// namesakes takes each value that is named like a field on the change's path for a copy of that field.
func (s *search) namesakes(change Change) (found []setting) {
	var known []yamledit.Path
	yamledit.Walk(s.now.Chart.Values, nil, func(path yamledit.Path, _ any) {
		if len(path) > 0 && !slices.ContainsFunc(path, isIndex) {
			known = append(known, path)
		}
	})
	// A template may use a value that has no default.
	for _, match := range valueReference.FindAllStringSubmatch(s.now.Chart.Templates, -1) {
		path := yamledit.Keys(strings.Split(match[1], ".")...)
		if !slices.ContainsFunc(known, func(other yamledit.Path) bool { return slices.Equal(path, other) }) {
			known = append(known, path)
		}
	}
	for _, path := range known {
		last := path[len(path)-1]
		if _, tag, _ := render.SplitImage(scalarText(change.New)); isImage(change) && alike(last, yamledit.Key("tag")) {
			found = append(found, setting{path, tag})
		}
		for i, step := range change.Path {
			if _, isKey := step.(yamledit.Key); isKey && alike(last, step) {
				found = append(found, copies(path, yamledit.Get(s.now.Chart.Values, path), change.Path[i+1:], change.New)...)
			}
		}
	}
	return found
}

// copies sets what lies under a value of the chart. Many charts take a list of variables as a mapping.
func copies(path yamledit.Path, current any, rest yamledit.Path, value any) (found []setting) {
	_, isMapping := current.(map[string]any)
	_, isList := current.([]any)
	if len(rest) == 0 {
		return []setting{{path, value}}
	}
	_, intoMapping := rest[0].(yamledit.Key)
	if current == nil || intoMapping && isMapping || !intoMapping && isList {
		found = append(found, setting{path.To(rest...), value})
	}
	if name, isNamed := rest[0].(yamledit.Named); isNamed && len(rest) <= 2 && (current == nil || isMapping) {
		if len(rest) == 1 {
			value = yamledit.Get(value, yamledit.Keys("value"))
		}
		found = append(found, setting{path.To(yamledit.Key(fmt.Sprint(name))), value})
	}
	return found
}
