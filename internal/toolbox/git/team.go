package git

import (
	"context"
	"fmt"
	"slices"

	"reins.dev/reins/internal/toolbox/git/edit"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/tool"
)

// A team chooses the arguments, the labels of its objects and any owner in its own namespace. So what makes a file
// the team's must stand in Git, or in the ConfigMap.

// asInGit is the source without anything that its owner adds, so that an object has a namespace only if Git gives it one.
func (c *checkout) asInGit() gitops.Source {
	return gitops.Source{Path: c.source.Path, Flux: c.source.Flux, Directory: c.source.Directory}
}

func (c *checkout) inTeamFolder(name string) bool {
	return c.teamFolder != "" && render.Within(name, c.teamFolder)
}

func errNotTeams(what string) error {
	return fmt.Errorf("%s is not known to belong to namespace %s alone, so it is outside this task; "+
		"its objects must name that namespace in Git, or the platform team must list its folder with teams= in the ConfigMap reins-git", what, tool.Namespace())
}

func (c *checkout) checkTeamMayRead(ctx context.Context) error {
	if !tool.Shared() || c.inTeamFolder(c.source.Path) || c.owner != nil && c.owner.Namespace != tool.Namespace() {
		return nil
	}
	if bare, err := render.Render(ctx, c.tree, c.asInGit()); err == nil && bare.Chart == nil && c.renders(bare) {
		return nil
	}
	return errNotTeams("the folder " + c.source.Path)
}

// checkTeamMayEdit refuses a file unless it is in the team's folder, or all that it changes names the team's namespace in Git.
func (p *proposal) checkTeamMayEdit(ctx context.Context) error {
	files := slices.DeleteFunc(p.edited.Edits.Files(), p.inTeamFolder)
	if len(files) == 0 {
		return nil
	}
	before, err := render.Render(ctx, p.tree, p.asInGit())
	after, err2 := render.Render(ctx, p.edited, p.asInGit())
	for _, file := range files {
		// Who else installs a chart is not written in the repository.
		if err != nil || err2 != nil || after.Chart != nil || !render.Within(file, p.source.Path) ||
			!slices.Contains(before.Read, file) && !slices.Contains(after.Read, file) {
			return errNotTeams(file)
		}
	}
	if !allTeams(edit.Changed(before.Objects, after.Objects)) {
		return errNotTeams(files[0])
	}
	return nil
}

func allTeams(ids []gitops.ID) bool {
	return !slices.ContainsFunc(ids, func(id gitops.ID) bool { return id.Namespace != tool.Namespace() })
}
