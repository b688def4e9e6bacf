package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/git/edit"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/tool"
)

// maxShown is how many commits a history shows, and maxRendered how many it renders to find them.
const maxShown, maxRendered = 6, 25

func describe(commit *object.Commit) string {
	subject, _, _ := strings.Cut(commit.Message, "\n")
	return fmt.Sprintf("%.8s, %s UTC, by %s: %q", commit.Hash, commit.Committer.When.UTC().Format("2006-01-02 15:04"), mask.Line(commit.Author.Name, 60), mask.Line(subject, 160))
}

// past renders the commits of a checkout, each once.
type past struct {
	*checkout
	commits    []*object.Commit
	renderings map[int]*render.Rendering
	failures   map[int]error
}

func (p *past) at(ctx context.Context, i int) (*render.Rendering, error) {
	if _, done := p.failures[i]; !done {
		p.renderings[i], p.failures[i] = p.renderAt(ctx, p.commits[i])
	}
	return p.renderings[i], p.failures[i]
}

// history prints the commits that changed an object, and how what is live differs from what ran before.
func history(ctx context.Context, env tool.Env, t target) error {
	return t.open(ctx, env, func(c *checkout) error {
		if c.broken == nil && !c.renders(c.rendering) {
			c.printf("Warning: %s.", c.errNotRendered())
		}
		c.printf("%s comes from %s.", c.subject.ID(), c.place())
		p := &past{c, c.log(), map[int]*render.Rendering{}, map[int]error{}}
		live := 0
		if c.owner != nil {
			c.printf("%s: %s.", c.owner, c.owner.Summary())
			live = p.synced(0)
		}
		if live < 0 {
			c.printf("What it last synced is not among the last %d commits, so it is not known which are live.", len(p.commits))
		}
		latest, err := p.printCommits(ctx, live)
		if err != nil || latest < 0 {
			return err
		}
		p.printSince(ctx, live, latest)
		c.printf("To undo a commit, use revert-commit. To set a field, use propose-change.")
		return nil
	})
}

// synced returns the position of the newest commit that the owner has synced and that is no newer than from, or -1.
func (p *past) synced(from int) int {
	for _, sync := range p.owner.Syncs {
		at := slices.IndexFunc(p.commits, func(commit *object.Commit) bool { return slices.Contains(sync.Commits, commit.Hash.String()) })
		if at >= from || from == 0 {
			return at
		}
	}
	return -1
}

// printCommits returns the position of the newest live commit that it showed, or -1.
func (p *past) printCommits(ctx context.Context, live int) (latest int, err error) {
	var lines []string
	latest, shown, i := -1, 0, 0
	for ; i < len(p.commits)-1 && shown < maxShown && len(p.failures) < maxRendered; i++ {
		changes, err := changesOf(ctx, p.commits[i])
		if err != nil {
			return -1, err
		}
		if p.broken == nil && !slices.ContainsFunc(changes, p.mayMatter) {
			continue
		}
		effects := p.between(ctx, i+1, i)
		if len(effects) == 0 {
			continue
		}
		state := ""
		if i < live {
			state = " (NOT SYNCED yet)"
		} else if latest < 0 && live >= 0 {
			latest = i
		}
		shown, lines = shown+1, append(lines, describe(p.commits[i])+state+"\n    "+strings.Join(brief(effects, 5), "\n    "))
	}
	if shown == 0 {
		p.printf("No commit that was looked at changed it, or what it uses.")
	} else {
		p.printf("%s", section("Commits that changed it or what it uses, the newest first", lines)[0])
	}
	if p.commits[i].NumParents() > 0 {
		p.printf("(Commit %.8s and those before it were not looked at.)", p.commits[i].Hash)
	}
	return latest, nil
}

func (p *past) mayMatter(change *object.Change) bool {
	return render.Within(nameOf(change), p.source.Path) || slices.Contains(p.rendering.Read, nameOf(change))
}

// between lists how the subject, and the objects that it names or that name it, changed from one commit to another.
func (p *past) between(ctx context.Context, older, newer int) []string {
	before, wasBroken := p.at(ctx, older)
	after, broken := p.at(ctx, newer)
	switch {
	case broken != nil && wasBroken != nil:
		return nil
	case broken != nil && tool.Shared():
		return []string{"after it, the folder does not render"}
	case broken != nil:
		return []string{"after it, " + broken.Error()}
	case wasBroken != nil:
		return []string{"before it, the folder did not render"}
	}
	subject := p.subject.ID()
	own := text.JSON([]any{before.Objects[subject], after.Objects[subject], p.subject.Object["spec"]})
	related := func(id gitops.ID) bool {
		other := text.JSON([]any{before.Objects[id], after.Objects[id]})
		return p.concerns(id) && (id.Kind == "HelmRelease" || id.Kind == "NetworkPolicy" || strings.Contains(own, `"`+id.Name+`"`) || strings.Contains(other, `"`+subject.Name+`"`))
	}
	if !slices.ContainsFunc(edit.Changed(before.Objects, after.Objects), related) {
		return nil
	}
	return renderedChanges(before.Objects, after.Objects, related)
}

// printSince compares what is live with what ran before the latest change. One sync can bring several commits.
func (p *past) printSince(ctx context.Context, live, latest int) {
	earlier, how := latest+1, "which came before the latest change"
	if p.owner != nil && p.synced(earlier) >= 0 {
		earlier, how = p.synced(earlier), "which was synced before the latest change"
	}
	now := "which is live"
	if p.owner == nil {
		now = "the newest, which may not be live"
	}
	title := fmt.Sprintf("From %.8s, %s, to %.8s, %s", p.commits[earlier].Hash, how, p.commits[live].Hash, now)
	p.printf("%s", strings.Join(section(title, brief(p.between(ctx, earlier, live), 20)), ""))
}
