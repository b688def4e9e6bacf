// Package edit finds the edit of a repository that changes its rendering by exactly a patch. It guesses where each
// field is set, and keeps a guess only if rendering proves it.
package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/git/yamledit"
	"reins.dev/reins/internal/toolbox/gitops"
)

const (
	maxFields = 30
	// maxGuesses bounds the renderings for one field.
	maxGuesses = 40
)

// Request is an object of a rendering, and what it is to become.
type Request struct {
	Tree   render.Tree
	Source gitops.Source
	Before *render.Rendering
	Object gitops.ID
	Wanted *unstructured.Unstructured
	// Shared reports whether other environments use a file. Such a file is edited only if nothing else will do.
	Shared func(file string) bool
}

// search has the tree and its rendering after the edits that were kept so far.
type search struct {
	Request
	tree render.Tree
	now  *render.Rendering
	// made is how that rendering differs from the first.
	made []Change
}

// Find returns the edited tree and its rendering, or says why no edit is exact.
func Find(ctx context.Context, request Request) (render.Tree, *render.Rendering, error) {
	s := &search{Request: request, tree: request.Tree, now: request.Before}
	wanted, err := s.wantedChanges()
	if err != nil {
		return s.tree, nil, err
	}
	for _, change := range wanted {
		if slices.ContainsFunc(s.made, change.equal) {
			continue
		}
		err := s.make(ctx, change, change, wanted)
		// An image's name and its tag are often set in two places.
		if half, ok := halfway(change); err != nil && ok && s.make(ctx, half, half, append(slices.Clone(wanted), half)) == nil {
			err = s.make(ctx, change, Change{Object: change.Object, Path: change.Path, Old: half.New, New: change.New}, wanted)
		}
		if err != nil {
			return s.tree, nil, cmp.Or(ctx.Err(), fmt.Errorf("%s cannot be changed in Git: %w", change, cmp.Or(s.overridden(ctx, change), err)))
		}
	}
	return s.tree, s.now, nil
}

func (s *search) wantedChanges() ([]Change, error) {
	goal := maps.Clone(s.Before.Objects)
	goal[s.Object] = s.Wanted
	// A patch lists its items in any order, and does not mean to move them.
	wanted := slices.DeleteFunc(Diff(s.Before.Objects, goal), func(c Change) bool { return c.Reorders })
	switch {
	case len(wanted) == 0:
		return nil, errors.New("it is already so in Git, so there is nothing to propose; if the cluster differs, the sync is behind or failing, as git-history shows")
	case len(wanted) > maxFields:
		return nil, fmt.Errorf("the patch changes %d fields, and the limit is %d; make it in parts", len(wanted), maxFields)
	}
	for _, change := range wanted {
		if s.Source.Substitutes && strings.Contains(text.JSON([]any{change.Old, change.New}), "${") {
			return nil, fmt.Errorf("%s has a ${variable} that Flux fills in from postBuild, which cannot be edited here", change)
		}
		if scaler := s.scaler(); scaler != "" && change.Path.String() == "spec.replicas" && change.New != nil {
			return nil, fmt.Errorf("%s is set by HorizontalPodAutoscaler %s; change its minReplicas or maxReplicas", change, scaler)
		}
	}
	return wanted, nil
}

func (s *search) scaler() (name string) {
	for id, object := range s.Before.Objects {
		target := yamledit.Get(object.Object, yamledit.Keys("spec", "scaleTargetRef"))
		if id.Kind == "HorizontalPodAutoscaler" && id.Namespace == s.Object.Namespace && yamledit.Text(target, "kind") == s.Object.Kind && yamledit.Text(target, "name") == s.Object.Name {
			name = max(name, id.Name)
		}
	}
	return name
}

// halfway is the change of an image's name alone, if its tag changes too.
func halfway(change Change) (Change, bool) {
	old, _ := change.Old.(string)
	now, _ := change.New.(string)
	oldName, _, _ := render.SplitImage(old)
	newName, _, _ := render.SplitImage(now)
	change.New = newName + old[len(oldName):]
	return change, isImage(change) && change.New != old && change.New != now
}

func isImage(change Change) bool {
	return change.Path[len(change.Path)-1] == yamledit.Key("image") && change.Old != nil && change.New != nil
}

// make keeps the first guess that brings about a change, undoes none, and makes none but those allowed.
// remaining is what is left of that change.
func (s *search) make(ctx context.Context, change, remaining Change, allowed []Change) error {
	var refusal, broken error
	guesses := s.guesses(remaining)
	tried := map[string]bool{}
	for _, g := range guesses {
		old, _ := s.tree.Read(g.file) // It was read to render.
		edited, err := g.edit(old)
		if err != nil || edited == old || tried[g.file+edited] {
			continue
		}
		if tried[g.file+edited] = true; len(tried) > maxGuesses {
			break
		}
		tree := s.tree.With(render.Edits{g.file: &edited})
		after, err := render.Render(ctx, tree, s.Source)
		if err != nil {
			broken = cmp.Or(broken, fmt.Errorf("after an edit of %s, %w", g.file, err))
			continue
		}
		made := s.changesTo(after)
		lost := func(c Change) bool { return !slices.Equal(c.Path, change.Path) && !slices.ContainsFunc(made, c.equal) }
		if !slices.ContainsFunc(made, change.equal) || slices.ContainsFunc(s.made, lost) {
			continue
		}
		// A further guess would only override the file that must not be edited.
		if err := checkEditable(g.file, old, edited); err != nil {
			return err
		}
		if at := slices.IndexFunc(made, func(c Change) bool { return !slices.ContainsFunc(allowed, c.equal) }); at >= 0 {
			refusal = cmp.Or(refusal, fmt.Errorf("its place in %s also sets %s, which the patch does not change", g.file, made[at]))
			continue
		}
		s.tree, s.now, s.made = tree, after, made
		return nil
	}
	if s.Before.Chart != nil {
		return cmp.Or(refusal, errors.Join(errors.New("no value of the chart was found that sets it, and templates are not edited"), broken))
	}
	return cmp.Or(refusal, broken, errors.New("no place was found that sets it"))
}

func (s *search) changesTo(after *render.Rendering) []Change {
	// A HelmRelease holds the values, so it changes with what they set.
	return slices.DeleteFunc(Diff(s.Before.Objects, after.Objects), func(c Change) bool {
		return s.Source.Release != nil && c.Object == s.Source.Release.ID && strings.HasPrefix(c.Path.String(), "spec.values")
	})
}

func checkEditable(file, old, edited string) error {
	for _, e := range udiff.Lines(old, edited) {
		if strings.Contains(old[e.Start:e.End], `"$imagepolicy"`) {
			return fmt.Errorf("Flux's image automation sets that line of %s, and would write it again; change the ImagePolicy", file) //nolint:staticcheck // Flux is a name.
		}
	}
	return render.CheckPlain(file, old)
}

// overridden returns an error if the owner's own settings decide a field, so that no file can.
func (s *search) overridden(ctx context.Context, change Change) error {
	bare, hidden := s.Source, render.Edits{}
	bare.Kustomize.Images, bare.Kustomize.Replicas, bare.Kustomize.Patches = nil, nil, nil
	bare.Helm.Values, bare.Helm.ValuesObject, bare.Helm.Parameters = "", nil, nil
	for _, file := range s.Before.Overrides {
		hidden[file] = nil
	}
	if len(hidden) == 0 && reflect.DeepEqual(bare, s.Source) {
		return nil
	}
	// The owner's value may be the same as the file's, so the test is whether an edit works without the owner.
	request := s.Request
	request.Tree, request.Source = s.Tree.With(hidden), bare
	if request.Before, _ = render.Render(ctx, request.Tree, bare); request.Before == nil || request.Before.Objects[s.Object] == nil {
		return nil
	}
	object := request.Before.Objects[s.Object].Object
	if !reflect.DeepEqual(yamledit.Get(object, change.Path), change.New) {
		request.Wanted = &unstructured.Unstructured{Object: yamledit.With(object, change.Path, change.New).(map[string]any)}
		if _, _, err := Find(ctx, request); err != nil {
			return nil //nolint:nilerr // The owner is not the cause.
		}
	}
	return fmt.Errorf("it is set in %s, which overrides the files; a person must change it there",
		strings.Join(append([]string{"the spec of the Argo CD Application or Flux Kustomization"}, s.Before.Overrides...), " or in "))
}
