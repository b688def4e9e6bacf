package git

import (
	"context"
	"errors"
	"fmt"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/git/edit"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/kube"
	"reins.dev/reins/internal/toolbox/tool"
)

type changeArgs struct {
	target
	Patch map[string]any `json:"patch"`
}

// change proposes the edit that makes the rendered object match a patch.
func change(ctx context.Context, c *checkout, args changeArgs) (*proposal, error) {
	id := c.subject.ID()
	manifest := c.rendering.Objects[id]
	switch {
	case id.Kind == "Secret":
		return nil, errors.New("a Secret's values must not pass through a task")
	case c.rendering.Incomplete != nil:
		return nil, fmt.Errorf("no edit can be proved: %w. revert-commit can still undo a commit", c.rendering.Incomplete)
	case manifest == nil:
		return nil, c.errNotRendered()
	}
	if err := render.CheckPlain("the manifest of "+id.String(), text.JSON(manifest.Object)); err != nil {
		return nil, err
	}
	if err := kube.UnmaskPatch(args.Patch, manifest); err != nil {
		return nil, err
	}
	wanted, err := edit.Patched(manifest, args.Patch)
	if err != nil {
		return nil, err
	}
	if err := kube.CheckPrivilege(manifest, wanted); err != nil {
		return nil, err
	}
	p := &proposal{checkout: c, uses: render.FindUses(c.tree), title: fmt.Sprintf("Change %s in namespace %s", id, id.Namespace)}
	p.edited, p.after, err = edit.Find(ctx, edit.Request{
		Tree: c.tree, Source: c.source, Before: c.rendering, Object: id, Wanted: wanted,
		Shared: func(file string) bool {
			return tool.Shared() && !render.Within(file, c.source.Path) && !c.inTeamFolder(file) || p.uses.Shares(c.rendering, file)
		},
	})
	return p, err
}
