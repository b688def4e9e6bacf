package git

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/git/edit"
	"reins.dev/reins/internal/toolbox/git/forge"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/kube"
	"reins.dev/reins/internal/toolbox/tool"
)

const branchPrefix = "reins/"

// proposal is an edit of a checkout, with its rendering.
type proposal struct {
	*checkout
	title string
	// reverts is the commit that it undoes, if any.
	reverts *object.Commit
	edited  render.Tree
	modes   map[string]filemode.FileMode
	after   *render.Rendering
	uses    render.Uses
}

// proposing makes a tool that previews, opens or awaits the pull request for a plan, as the mode says.
func proposing[Args interface{ arguments() target }](plan func(context.Context, *checkout, Args) (*proposal, error)) tool.Program {
	program := tool.New(func(ctx context.Context, env tool.Env, args Args) error {
		t := args.arguments()
		if err := kube.CheckExact(t.Namespace); err != nil {
			return err
		}
		if env.Mode == tool.Verify {
			return await(ctx, env, t)
		}
		return t.open(ctx, env, func(c *checkout) error {
			p, err := plan(ctx, c, args)
			if err != nil {
				return err
			}
			r, err := p.review(ctx)
			if err != nil {
				return err
			}
			if env.Mode == tool.Preview {
				return p.preview(r)
			}
			return p.deliver(ctx, r)
		})
	})
	program.Changes = true
	return program
}

// restsOn returns the files that the proposal edits, and those that hold the subject.
func (p *proposal) restsOn() []string {
	files := p.edited.Edits.Files()
	for _, file := range p.rendering.Read {
		content, _ := p.tree.Read(file) // It was read to render.
		if strings.Contains(content, "kind: "+p.subject.GetKind()) && strings.Contains(content, p.subject.GetName()) {
			files = append(files, file)
		}
	}
	return files
}

// basis is a hash of those files, and of the objects that the proposal changes. A commit that changes none of them
// leaves an approval valid.
func (p *proposal) basis() string {
	parts := []any{p.edited.Edits}
	for _, file := range p.restsOn() {
		content, _ := p.tree.Read(file) // A file that is restored has no content yet.
		parts = append(parts, file, content)
	}
	for _, id := range edit.Changed(p.rendering.Objects, p.after.Objects) {
		parts = append(parts, p.rendering.Objects[id])
	}
	return text.Hash(parts...)[:16]
}

// basisFile is where a preview leaves the basis for the command, which follows it in the same pod and clones again.
func (p *proposal) basisFile() string {
	return filepath.Join(os.TempDir(), "reins-git-"+text.Hash(p.title, p.place(), os.Getenv(frame.StepEnv))[:16])
}

// preview holds nothing that an unrelated commit would change.
func (p *proposal) preview(r review) error {
	p.printf("Will open a pull request against branch %s of %s: %s.", p.branch, p.listing, p.title)
	p.printf("Nothing changes in the cluster until a person merges it.")
	p.printf("%s", strings.Join(slices.Concat(r.intro, section("Rendered changes", r.rendered), section("Files", r.diff), r.remarks), "\n"))
	if err := p.checkWritable(); err != nil {
		p.printf("Warning: %s.", err)
	}
	base := fmt.Sprintf("the head of the branch, whose last %d commits did not change these files", historyDepth)
	if commit := p.lastChange(p.restsOn()); commit != nil {
		base = fmt.Sprintf("commit %.8s, the last to change these files", commit.Hash)
	}
	p.printf("Base: %s (state %s)", base, p.basis())
	return os.WriteFile(p.basisFile(), []byte(p.basis()), 0o600)
}

func section(title string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return []string{title + ":\n  " + strings.Join(lines, "\n  ")}
}

// branchOf is the same for every try of a step.
func branchOf(step frame.StepContext) string {
	return branchPrefix + text.Slug(step.Task+"-"+step.Step, 60) + "-" + text.Hash(step.TaskUID, step.Step)[:8]
}

func (p *proposal) deliver(ctx context.Context, r review) error {
	var step frame.StepContext
	if err := json.Unmarshal([]byte(os.Getenv(frame.StepEnv)), &step); err != nil || step.TaskUID == "" {
		return fmt.Errorf("$%s must name the task and the step, from which the branch takes its name", frame.StepEnv)
	}
	if previewed, err := os.ReadFile(p.basisFile()); err == nil && string(previewed) != p.basis() {
		return errors.New("the files changed just after the approval, so nothing was pushed; ask again")
	}
	api, err := p.connect()
	if err != nil {
		return err
	}
	proposal := forge.Proposal{Branch: branchOf(step), Base: p.branch, Title: text.Line(p.title, 200), Body: p.body(step, r)}
	request, err := api.Find(ctx, proposal.Branch, proposal.Base)
	if err == nil && request == nil {
		request, err = p.publish(ctx, api, proposal)
	}
	if err != nil {
		return err
	}
	p.printf("%s", receipt{request.Number, p.listing.String(), request.URL, p.watched()})
	p.printf("%s", strings.Join(section("Rendered changes", r.rendered), "\n"))
	return nil
}

func (p *proposal) publish(ctx context.Context, api forge.Forge, proposal forge.Proposal) (*forge.Request, error) {
	message := proposal.Title
	if p.reverts != nil {
		message += fmt.Sprintf("\n\nThis reverts commit %s.", p.reverts.Hash)
	}
	commit, err := p.commit(p.edited.Edits, p.modes, message)
	if err != nil {
		return nil, err
	}
	if err := p.push(ctx, proposal.Branch, commit); err != nil {
		return nil, err
	}
	request, refusal := api.Create(ctx, proposal)
	if refusal == nil {
		return request, nil
	}
	// An earlier try may have got there first, or only the answer was lost.
	request, err = api.Find(ctx, proposal.Branch, proposal.Base)
	switch {
	case request != nil:
		return request, nil
	// The forge may yet open it, and would close it if its branch went.
	case err != nil || tool.ExitCode(refusal) == tool.ExitTransient:
		return nil, fmt.Errorf("%w. The branch %s is left for the next try", refusal, proposal.Branch)
	}
	return nil, errors.Join(refusal, p.push(ctx, proposal.Branch, plumbing.ZeroHash))
}

// watched is what is checked after the sync: the subject, or for a ConfigMap, a workload that changes with it.
func (p *proposal) watched() gitops.ID {
	changed := edit.Changed(p.rendering.Objects, p.after.Objects)
	var workload gitops.ID
	if at := slices.IndexFunc(changed, func(id gitops.ID) bool { return kube.Rolls(id.Kind) && p.after.Objects[id] != nil }); at >= 0 && !kube.Rolls(p.subject.GetKind()) {
		workload = changed[at]
	}
	return cmp.Or(workload, p.subject.ID())
}
