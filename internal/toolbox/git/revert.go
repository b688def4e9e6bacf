package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/git/edit"
	"reins.dev/reins/internal/toolbox/git/render"
)

type revertArgs struct {
	target
	Commit string `json:"commit"`
}

// revert proposes to undo one commit, and keeps what later commits did.
func revert(ctx context.Context, c *checkout, args revertArgs) (*proposal, error) {
	commit, err := c.findCommit(args.Commit)
	if err != nil {
		return nil, err
	}
	changes, err := changesOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	p := &proposal{
		checkout: c, uses: render.FindUses(c.tree), modes: map[string]filemode.FileMode{},
		title:   fmt.Sprintf("Revert %.8s for %s in namespace %s", commit.Hash, c.subject.ID(), c.subject.GetNamespace()),
		reverts: commit,
	}
	edits := render.Edits{}
	for _, change := range changes {
		name := nameOf(change)
		now, undone, err := c.undo(change)
		if err != nil {
			return nil, fmt.Errorf("commit %.8s cannot be reverted: %w", commit.Hash, err)
		}
		if !sameFile(now, undone) {
			edits[name], p.modes[name] = undone, change.From.TreeEntry.Mode
		}
	}
	if len(edits) == 0 {
		return nil, fmt.Errorf("commit %.8s is already undone on branch %s; if the cluster differs, the sync is behind or failing", commit.Hash, c.branch)
	}
	p.edited = c.tree.With(edits)
	switch p.after, err = render.Render(ctx, p.edited, c.source); {
	case err != nil:
		return nil, fmt.Errorf("without commit %.8s, %w", commit.Hash, err)
	case !c.renders(c.rendering) && !c.renders(p.after):
		return nil, c.errNotRendered()
	case len(edit.Changed(c.rendering.Objects, p.after.Objects)) == 0:
		return nil, fmt.Errorf("reverting commit %.8s would not change what %s renders; git-history shows the commits that would", commit.Hash, c.source.Path)
	}
	return p, nil
}

var commitName = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// findCommit also finds the commits that a merge brought in.
func (r *repository) findCommit(name string) (*object.Commit, error) {
	if name = strings.ToLower(strings.TrimSpace(name)); !commitName.MatchString(name) {
		return nil, fmt.Errorf("commit is %q; give at least 7 characters of its hash, as git-history prints it", mask.Line(name, 60))
	}
	var found []*object.Commit
	commits, err := r.git.CommitObjects()
	if err == nil {
		err = commits.ForEach(func(commit *object.Commit) error {
			if strings.HasPrefix(commit.Hash.String(), name) {
				found = append(found, commit)
			}
			return nil
		})
	}
	if len(found) != 1 {
		return nil, cmp.Or(err, fmt.Errorf("%s is not one of the last %d commits of branch %s; git-history lists them", name, historyDepth, r.branch))
	}
	return found[0], nil
}

func sameFile(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }

// undo returns a file as it is now, and as it would be without a change. Nil is a file that does not exist.
func (c *checkout) undo(change *object.Change) (now, undone *string, err error) {
	name := nameOf(change)
	version := func(exists bool, read func() (string, error)) *string {
		if !exists {
			return nil
		}
		content, failure := read()
		if strings.Contains(content, "\x00") || !utf8.ValidString(content) {
			failure = fmt.Errorf("%s is binary or encrypted, so nobody could see what they approve", name)
		}
		err = cmp.Or(err, failure, render.CheckPlain(name, content))
		return &content
	}
	before := version(change.From.Name != "", func() (string, error) { return c.content(name, change.From.TreeEntry) })
	after := version(change.To.Name != "", func() (string, error) { return c.content(name, change.To.TreeEntry) })
	now = version(c.tree.Has(name), func() (string, error) { return c.tree.Read(name) })
	if err != nil || sameFile(now, after) || sameFile(now, before) {
		return now, before, err
	}
	if before != nil && after != nil && now != nil {
		if merged, err := merge(*after, *before, *now); err == nil {
			return now, &merged, nil
		}
	}
	return nil, nil, fmt.Errorf("it conflicts with a later change to %s; revert that commit first, or use propose-change", name)
}

// merge applies the changes from base to ours and those from base to theirs, unless they meet in a line.
func merge(base, ours, theirs string) (string, error) {
	edits := udiff.Lines(base, theirs)
	for _, a := range udiff.Lines(base, ours) {
		if slices.Contains(edits, a) {
			continue
		}
		if slices.ContainsFunc(edits, func(b udiff.Edit) bool {
			inserts := a.Start == a.End || b.Start == b.End
			return a.Start < b.End && b.Start < a.End || inserts && a.Start <= b.End && b.Start <= a.End
		}) {
			return "", errors.New("conflict")
		}
		edits = append(edits, a)
	}
	return udiff.Apply(base, edits)
}
