package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/git/edit"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/kube"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	// maxReview keeps a review within the 65,536 characters of a pull request on GitHub.
	maxReview = 40 << 10
	// maxEnvironments is how many other users of the edited files are rendered.
	maxEnvironments = 20
)

// review is what people are shown of a proposal, as lines.
type review struct{ intro, rendered, diff, remarks []string }

// review refuses a proposal that reaches too far, or that nobody could judge.
func (p *proposal) review(ctx context.Context) (r review, err error) {
	if tool.Shared() {
		if err := p.checkTeamMayEdit(ctx); err != nil {
			return r, err
		}
	}
	if err := p.checkReach(); err != nil {
		return r, err
	}
	if p.owner != nil {
		r.intro = append(r.intro, fmt.Sprintf("%s deploys it from folder %s.", p.owner, p.source.Path))
	}
	if p.reverts != nil {
		r.intro = append(r.intro, "It undoes "+describe(p.reverts))
	}
	if r.rendered = renderedChanges(p.rendering.Objects, p.after.Objects, p.concerns); p.broken != nil {
		r.rendered = []string{fmt.Sprintf("Now %s. Afterwards it renders %d objects, which are not compared with the cluster.", p.broken, len(p.after.Objects))}
	}
	if r.diff, err = p.diff(); err != nil {
		return r, err
	}
	warnings, err := p.foresee(ctx)
	if err != nil {
		return r, err
	}
	elsewhere, err := p.otherEnvironments(ctx)
	if err != nil {
		return r, err
	}
	for _, warning := range slices.Concat(elsewhere, warnings) {
		r.remarks = append(r.remarks, "Warning: "+text.Line(warning, 1000)+".")
	}
	if len(p.unchecked) > 0 {
		r.remarks = append(r.remarks, "Not checked: whether "+text.Line(strings.Join(slices.Compact(slices.Sorted(slices.Values(p.unchecked))), "; whether "), 4000)+".")
	}
	if size := len(text.JSON(slices.Concat(r.rendered, r.diff, r.remarks))); size > maxReview {
		return r, fmt.Errorf("the change takes %d bytes to show, and a pull request can show %d; a person must make it", size, maxReview)
	}
	return r, nil
}

// checkReach keeps a proposal to the namespace in which its approver's rights were checked, and away from Secrets.
func (p *proposal) checkReach() error {
	renamed := edit.Renamed(p.rendering.Objects, p.after.Objects)
	for _, id := range edit.Changed(p.rendering.Objects, p.after.Objects) {
		before, after := p.rendering.Objects[id], p.after.Objects[id]
		_, hasNewValues := renamed[id]
		switch {
		case tool.Shared() && id.Namespace != tool.Namespace():
			return tool.OutsideTeam("an object that this would change")
		case p.broken != nil:
		case !p.concerns(id):
			return fmt.Errorf("it would also change %s, which is not in namespace %s; use propose-change for one object", id, p.subject.GetNamespace())
		case id.Kind == "Secret" && (hasNewValues || before == nil || after == nil ||
			!reflect.DeepEqual([]any{before.Object["data"], before.Object["stringData"]}, []any{after.Object["data"], after.Object["stringData"]})):
			return fmt.Errorf("it would change the values of %s, which must not pass through a task", id)
		}
	}
	return nil
}

// renderedChanges lists the fields that differ in the wanted objects.
func renderedChanges(before, after render.Objects, wanted func(gitops.ID) bool) (lines []string) {
	renamed := edit.Renamed(before, after)
	for _, id := range edit.Changed(before, after) {
		name, was := text.Line(id.String(), 300), before[cmp.Or(renamed[id], id)]
		switch {
		case !wanted(id) || slices.Contains(slices.Collect(maps.Values(renamed)), id):
		case was == nil:
			lines = append(lines, name+" is added")
		case after[id] == nil:
			lines = append(lines, name+" is REMOVED")
		case id.Kind == "Secret":
			lines = append(lines, name+" is changed")
		default:
			for _, line := range kube.Changes(was, after[id]) {
				lines = append(lines, name+": "+line)
			}
		}
	}
	return lines
}

var secretManifest = regexp.MustCompile(`(?m)kind"?: *["']?Secret["']?\s*([,}#]|$)|^secretGenerator:`)

// diff is the unified diff of the files, without credentials.
func (p *proposal) diff() (lines []string, err error) {
	var secrets []string
	for _, objects := range []render.Objects{p.rendering.Objects, p.after.Objects} {
		for _, manifest := range objects {
			secrets = append(secrets, kube.Credentials(manifest)...)
		}
	}
	masker := mask.New(slices.Compact(slices.Sorted(slices.Values(secrets)))...)
	for _, file := range p.edited.Edits.Files() {
		before, _ := p.tree.Read(file) // What does not exist is empty.
		after, _ := p.edited.Read(file)
		around := 3
		if secretManifest.MatchString(before + "\n" + after) {
			if around = 0; !p.isRendered(file) || p.broken != nil {
				return nil, fmt.Errorf("it would change %s, which holds a Secret, and its values must not pass through a task", file)
			}
		}
		diff, err := udiff.ToUnified("a/"+printable(file), "b/"+printable(file), before, udiff.Lines(before, after), around)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(masker.String(diff)) {
			lines = append(lines, printable(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")))
		}
	}
	return lines, nil
}

// printable spells out the characters that could hide text, or pass it off as another line.
func printable(line string) string {
	var out strings.Builder
	for _, r := range line {
		if unicode.IsGraphic(r) || r == '\t' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

func (p *proposal) isRendered(file string) bool {
	return slices.Contains(p.rendering.Read, file) || slices.Contains(p.after.Read, file)
}

// foresee returns what would go wrong after the merge.
func (p *proposal) foresee(ctx context.Context) (warnings []string, err error) {
	if p.owner != nil && p.owner.Held != "" {
		warnings = append(warnings, fmt.Sprintf("%s will not apply the merge by itself: %s", p.owner, p.owner.Held))
	}
	if others := slices.DeleteFunc(p.edited.Edits.Files(), p.isRendered); len(others) > 0 && p.broken == nil {
		warnings = append(warnings, "it also changes files that "+p.source.Path+" does not use: "+strings.Join(others, ", "))
	}
	if p.after.Incomplete != nil {
		p.unchecked = append(p.unchecked, "the workload changes as meant, since "+p.after.Incomplete.Error())
	}
	changed := edit.Changed(p.rendering.Objects, p.after.Objects)
	if p.subject.GetKind() == "ConfigMap" && p.watched() == p.subject.ID() {
		warnings = append(warnings, "no workload changes with the ConfigMap, so pods that read it only at their start need a restart after the sync")
	}
	for _, id := range changed {
		before, after := p.rendering.Objects[id], p.after.Objects[id]
		if before == nil || after == nil {
			continue
		}
		found, unchecked, err := p.subject.Foresee(ctx, before, after)
		if err != nil {
			return nil, err
		}
		for _, warning := range found {
			// What the same commit makes is not in the cluster yet.
			if !slices.ContainsFunc(changed, func(other gitops.ID) bool {
				return strings.Contains(warning, other.String()+" does not exist") && p.after.Objects[other] != nil
			}) {
				warnings = append(warnings, id.String()+": "+warning)
			}
		}
		p.unchecked = append(p.unchecked, unchecked...)
	}
	return append(warnings, p.drift()...), nil
}

// drift tells of a field whose live value is not the one in Git, which may be set somewhere that was not read.
func (p *proposal) drift() (warnings []string) {
	if p.owner != nil || p.subject.GetUID() == "" {
		return nil
	}
	for _, change := range edit.Diff(p.rendering.Objects, p.after.Objects) {
		if change.Object == p.subject.ID() && !holds(p.subject.Unstructured, change, change.Old) {
			warnings = append(warnings, "the live value of "+change.String()+" is not the one in Git, so something else may set it")
		}
	}
	return warnings
}

// otherEnvironments renders whatever else uses the edited files. For a team, it refuses what reaches another namespace.
func (p *proposal) otherEnvironments(ctx context.Context) (warnings []string, err error) {
	others := p.otherSources()
	for i, name := range slices.Sorted(maps.Keys(others)) {
		var before, after *render.Rendering
		if i < maxEnvironments {
			before, _ = render.Render(ctx, p.tree, others[name])
			after, _ = render.Render(ctx, p.edited, others[name])
		}
		var changed []gitops.ID
		if before != nil && after != nil {
			changed = edit.Changed(before.Objects, after.Objects)
		}
		switch {
		case tool.Shared() && !p.inTeamFolder(others[name].Path) && (before == nil || after == nil || !allTeams(changed)):
			return nil, errNotTeams("a file that it edits")
		case before == nil:
			p.unchecked = append(p.unchecked, "it also changes "+name)
		case after == nil:
			warnings = append(warnings, name+" would no longer render")
		case len(changed) > 0:
			warnings = append(warnings, fmt.Sprintf("it ALSO CHANGES %s: %s", name, strings.Join(brief(renderedChanges(before.Objects, after.Objects, func(gitops.ID) bool { return true }), 3), "; ")))
		}
	}
	return warnings, ctx.Err()
}

func (p *proposal) otherSources() map[string]gitops.Source {
	others, files := map[string]gitops.Source{}, p.edited.Edits.Files()
	for _, folder := range p.uses.Of(files, "") {
		// A base of this source counts as an environment only for a team, since someone may deploy it as it is.
		if folder != p.source.Path && (tool.Shared() || !p.after.Builds(folder)) && !render.IsComponent(p.tree, folder) {
			others[folder] = gitops.Source{Path: folder}
		}
	}
	chart := p.after.Chart
	if chart == nil {
		return others
	}
	for _, file := range files {
		if !edit.IsCommon(chart, file) {
			continue
		}
		p.unchecked = append(p.unchecked, "other releases read "+file)
		for _, sibling := range p.tree.Under(chart.Folder) {
			if render.IsOtherValues(strings.TrimPrefix(sibling, chart.Folder+"/")) && !slices.Contains(chart.ValueFiles, sibling) {
				others["the chart with "+path.Base(sibling)] = gitops.Source{
					Path: chart.Folder, Helm: gitops.Helm{ReleaseName: p.source.Helm.ReleaseName, ValueFiles: []string{"/" + sibling}}, Application: p.source.Application,
				}
			}
		}
	}
	return others
}

// brief keeps the first lines, each of a bounded length, and says how many more there are.
func brief(lines []string, most int) (kept []string) {
	for _, line := range lines[:min(len(lines), most)] {
		kept = append(kept, text.Clip(line, 300))
	}
	if len(lines) > most {
		kept = append(kept, fmt.Sprintf("(%d more not shown)", len(lines)-most))
	}
	return kept
}
