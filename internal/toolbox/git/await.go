package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/git/edit"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/git/yamledit"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/tool"
)

// receipt begins the command's output, and is all that the wait knows of it.
type receipt struct {
	number          int64
	repository, url string
	watched         gitops.ID
}

const receiptFormat = "Opened pull request %d: %s\nRepository: %s\nTo be checked after the merge and the sync: %s %s"

func (r receipt) String() string {
	return fmt.Sprintf(receiptFormat, r.number, text.Line(r.url, 500), r.repository, r.watched.Kind, r.watched.Name)
}

// notYet says what the step waits for, and asks to be run again.
func notYet(env tool.Env, format string, values ...any) error {
	fmt.Fprintf(env.Out, "Waiting for "+format+"\n", values...)
	return tool.Transient(errors.New("not yet"))
}

// await looks once at how far the pull request has come. After the sync, it checks the workload.
func await(ctx context.Context, env tool.Env, t target) error {
	var r receipt
	if _, err := fmt.Sscanf(os.Getenv(frame.OutputEnv), receiptFormat, &r.number, &r.url, &r.repository, &t.Kind, &t.Name); err != nil {
		return fmt.Errorf("$%s must hold what the command printed: %w", frame.OutputEnv, err)
	}
	l, err := listed(r.repository)
	if err != nil {
		return err
	}
	api, err := l.connect()
	if err != nil {
		return err
	}
	request, err := api.Get(ctx, r.number)
	switch {
	case tool.ExitCode(err) == tool.ExitTransient:
		return notYet(env, "a person to merge %s, which cannot be read now: %s", r.url, text.Line(err.Error(), 200))
	case err != nil:
		return err
	case request.Open:
		return notYet(env, "a person to merge %s", r.url)
	case request.Merge == "":
		return fmt.Errorf("%s was closed without a merge, so nothing has changed; do not propose it again", r.url)
	}
	err = t.open(ctx, env, func(c *checkout) error {
		if err := c.awaitSync(ctx, request.Merge); err != nil {
			return err
		}
		c.printf("It was merged as commit %s, and the cluster has it.", gitops.Short(request.Merge))
		if len(c.unchecked) > 0 {
			c.printf("Not checked: whether %s.", strings.Join(slices.Compact(c.unchecked), "; whether "))
		}
		return c.subject.AwaitRollout(ctx)
	})
	if err != nil && tool.ExitCode(err) != tool.ExitTransient {
		return fmt.Errorf("%s was merged, and then: %w", r.url, err)
	}
	return err
}

func (c *checkout) awaitSync(ctx context.Context, merge string) error {
	log := c.log()
	at := slices.IndexFunc(log, func(commit *object.Commit) bool { return commit.Hash == plumbing.NewHash(merge) })
	if at < 0 {
		return fmt.Errorf("commit %s is not among the last %d of branch %s, so its sync cannot be followed", gitops.Short(merge), historyDepth, c.branch)
	}
	includesMerge := func(commits []string) bool {
		return slices.ContainsFunc(log[:at+1], func(commit *object.Commit) bool { return slices.Contains(commits, commit.Hash.String()) })
	}
	o := c.owner
	if o != nil && (len(o.Syncs) == 0 || !includesMerge(o.Syncs[0].Commits) || o.Busy) {
		if includesMerge(o.Failed) {
			return fmt.Errorf("%s could not apply it: %s", o, o.Summary())
		}
		return notYet(c.Env, "%s to sync commit %s (%s)", o, gitops.Short(merge), o.Summary())
	}
	missing, seen, err := c.missingChanges(ctx, log[at])
	switch {
	case err != nil:
		return err
	// A HelmRelease can follow its Kustomization by minutes, and does not say which commit it has.
	case len(missing) > 0 && (o == nil || c.source.Release != nil):
		return notYet(c.Env, "commit %s to reach the cluster, where %s is not yet as in Git", gitops.Short(merge), missing[0])
	case len(missing) > 0:
		return fmt.Errorf("%s has synced it, but %s is not as it was proposed; a later commit or something else sets it", o, missing[0])
	case o == nil && seen == 0:
		return errors.New("it has no owner, and changes nothing that this Tool can read, so it is not known whether it was applied")
	case c.source.Release != nil && len(o.Errors) > 0:
		return fmt.Errorf("%s could not apply it: %s", o, o.Summary())
	}
	return nil
}

// missingChanges returns what a commit changed in the rendering and the cluster lacks, and how many changes it could look for.
func (c *checkout) missingChanges(ctx context.Context, commit *object.Commit) (missing []edit.Change, seen int, err error) {
	after, err := c.renderAt(ctx, commit)
	if err != nil {
		return nil, 0, err
	}
	before := &render.Rendering{} // The commit may be what made it render again.
	if parent, err := commit.Parent(0); err == nil {
		if rendering, err := c.renderAt(ctx, parent); err == nil {
			before = rendering
		}
	}
	manifests := maps.Clone(after.Objects)
	for now, was := range edit.Renamed(before.Objects, after.Objects) {
		manifests[was] = after.Objects[now]
	}
	for _, change := range edit.Diff(before.Objects, after.Objects) {
		manifest := manifests[change.Object]
		// A default may take the place of what was removed, hooks come and go, and Flux fills in variables.
		if manifest == nil || !c.concerns(change.Object) || change.Reorders || change.New == nil && c.owner != nil || isHook(manifest) ||
			c.source.Substitutes && strings.Contains(text.JSON(change.New), "${") {
			continue
		}
		switch live, err := c.subject.Live(ctx, manifest); {
		case apierrors.IsForbidden(err):
			c.unchecked = append(c.unchecked, change.Object.String()+" is as in Git")
			continue
		case err != nil && !apierrors.IsNotFound(err):
			return nil, 0, err
		case err != nil, change.New != nil && !holds(live, change, change.New), change.New == nil && change.Old != nil && holds(live, change, change.Old):
			missing = append(missing, change)
		}
		seen++
	}
	return missing, seen, nil
}

func isHook(manifest *unstructured.Unstructured) bool {
	return manifest.GetAnnotations()["helm.sh/hook"]+manifest.GetAnnotations()["argocd.argoproj.io/hook"] != ""
}

func (c *checkout) renderAt(ctx context.Context, commit *object.Commit) (*render.Rendering, error) {
	if commit.Hash == c.head.Hash {
		return c.rendering, c.broken
	}
	tree, err := c.files(ctx, commit)
	if err != nil {
		return nil, err
	}
	return render.Render(ctx, tree, c.source)
}

// holds reports whether the changed field of a live object has a value.
func holds(live *unstructured.Unstructured, change edit.Change, value any) bool {
	return covers(yamledit.Get(live.Object, change.Path), value)
}

// covers allows for what the API server does to a manifest: it adds defaults, drops zeros and rewrites quantities.
func covers(live, written any) bool {
	switch written := written.(type) {
	case nil:
		return true
	case map[string]any:
		for key, value := range written {
			if !covers(yamledit.Get(live, yamledit.Keys(key)), value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := live.([]any)
		return slices.EqualFunc(list, written, covers)
	}
	if live == nil {
		return written == false || written == "" || written == 0.0
	}
	a, b := strings.Trim(text.JSON(live), `"`), strings.Trim(text.JSON(written), `"`)
	x, err := resource.ParseQuantity(a)
	y, err2 := resource.ParseQuantity(b)
	return a == b || err == nil && err2 == nil && x.Cmp(y) == 0
}
