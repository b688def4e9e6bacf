package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/kube"
	"reins.dev/reins/internal/toolbox/tool"
)

// target is the arguments that every tool here has. The last three are for an object with no owner that can be read.
type target struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Namespace  string `json:"namespace"`
	Repository string `json:"repository"`
	Path       string `json:"path"`
	Values     string `json:"values"`
}

func (t target) arguments() target { return t }

// checkout is an object of the cluster with the place in Git that it comes from.
type checkout struct {
	tool.Env
	*repository
	subject *kube.Subject
	// owner is nil if the arguments gave the source.
	owner  *gitops.Owner
	source gitops.Source
	tree   render.Tree
	// rendering is that of the head. It has no objects if broken is set.
	rendering *render.Rendering
	broken    error
	// unchecked has what could not be looked at, each as the end of a sentence that begins "whether".
	unchecked []string
}

// open finds the source of an object, clones it, and renders its head.
func (t target) open(ctx context.Context, env tool.Env, run func(*checkout) error) error {
	lookup := kube.Lookup{Namespace: t.Namespace, Kind: t.Kind, Name: strings.TrimSpace(t.Name), MayBeAbsent: t.Path != ""}
	return kube.WithSubject(ctx, env, lookup, func(subject *kube.Subject) error {
		c := checkout{Env: env, subject: subject}
		sources, err := c.findSources(ctx, t)
		if err != nil {
			return err
		}
		var best *checkout
		for _, source := range sources {
			next, failure := c.of(ctx, source)
			if failure == nil && (best == nil || next.renders(next.rendering)) {
				best = next
			}
			if err = cmp.Or(err, failure); best != nil && best.renders(best.rendering) {
				break
			}
		}
		if best == nil {
			return err
		}
		if err := best.checkTeamMayRead(ctx); err != nil {
			return err
		}
		return run(best)
	})
}

func (c *checkout) findSources(ctx context.Context, t target) (sources []gitops.Source, err error) {
	c.owner, err = c.subject.Owner(ctx)
	switch {
	case c.owner != nil && len(c.owner.Sources) == 0:
		return nil, fmt.Errorf("%s is deployed by %s, but %w", c.subject.ID(), c.owner, c.owner.NoSource)
	case c.owner != nil:
		return c.owner.Sources, nil
	case err != nil && (t.Path == "" || !errors.Is(err, gitops.ErrUnreadable)):
		return nil, err
	case t.Path == "":
		return nil, fmt.Errorf("%s names no owner in Argo CD or Flux; give repository and path if you know them, or else change it live", c.subject.ID())
	case err != nil:
		c.unchecked = append(c.unchecked, "its owner, which this Tool may not read, deploys that folder as it is")
	}
	l, err := listed(t.Repository)
	if err != nil {
		return nil, err
	}
	release := cmp.Or(c.subject.GetAnnotations()["meta.helm.sh/release-name"], c.subject.GetLabels()["app.kubernetes.io/instance"], c.subject.GetName())
	return []gitops.Source{{
		Repository: l.String(), Branch: l.branch, Path: strings.TrimSpace(t.Path), Namespace: c.subject.GetNamespace(),
		Directory: gitops.Directory{Recurse: true},
		Helm:      gitops.Helm{ReleaseName: release, ValueFiles: strings.Fields(strings.ReplaceAll(t.Values, ",", " "))},
	}}, nil
}

// of returns the checkout of one source.
func (c checkout) of(ctx context.Context, source gitops.Source) (*checkout, error) {
	l, err := listed(cmp.Or(source.Repository, "(none)"))
	if err != nil {
		return nil, err
	}
	c.source = source
	c.source.Path = render.Clean(source.Path)
	if c.repository, err = clone(ctx, l, source.Branch); err != nil {
		return nil, err
	} else if c.branch == "HEAD" {
		return nil, fmt.Errorf("%q is no branch; %w", source.Branch, errNoBranch)
	}
	if c.tree, err = c.files(ctx, c.head); err != nil {
		return nil, err
	}
	if c.rendering, c.broken = render.Render(ctx, c.tree, c.source); c.broken != nil {
		c.rendering = &render.Rendering{}
	}
	return &c, nil
}

// renders reports whether a rendering has the subject, or the HelmRelease that makes it.
func (c *checkout) renders(r *render.Rendering) bool {
	return r.Objects[c.subject.ID()] != nil || c.source.Release != nil && r.Objects[c.source.Release.ID] != nil
}

// concerns reports whether an object is in the subject's namespace, or is the HelmRelease that makes the subject.
func (c *checkout) concerns(id gitops.ID) bool {
	return id.Namespace == c.subject.GetNamespace() || c.source.Release != nil && id == c.source.Release.ID
}

func (c *checkout) errNotRendered() error {
	return cmp.Or(c.broken, fmt.Errorf("%s does not render %s in namespace %s", c.place(), c.subject.ID(), c.subject.GetNamespace()))
}

func (c *checkout) place() string {
	return fmt.Sprintf("folder %s on branch %s of %s", c.source.Path, c.branch, c.listing)
}

func (c *checkout) printf(format string, values ...any) { fmt.Fprintf(c.Out, format+"\n", values...) }
