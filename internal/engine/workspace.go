package engine

import (
	"fmt"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/runner/frame"
)

func wroteFiles(step *reins.StepStatus) bool {
	return step.Succeeded() && step.Result != nil && step.Result.FilesArtifact != ""
}

// writers splits the steps that left files into those that come before a step, and those beside it.
func (p *pass) writers(step *reins.StepStatus) (before, beside []reins.StepStatus) {
	var ancestors map[string]bool
	for i := range p.status.Steps {
		other := &p.status.Steps[i]
		if !wroteFiles(other) {
			continue
		}
		if ancestors == nil {
			ancestors = map[string]bool{}
			p.addAncestors(step, ancestors)
		}
		if other.Round < step.Round || ancestors[other.ID] {
			before = append(before, *other)
		} else {
			beside = append(beside, *other)
		}
	}
	return before, beside
}

func (p *pass) addAncestors(step *reins.StepStatus, found map[string]bool) {
	for _, id := range step.DependsOn {
		if !found[id] {
			found[id] = true
			p.addAncestors(p.step(id), found)
		}
	}
}

// workspace is the files that a step starts with.
type workspace struct {
	files []frame.File
	// sources names the Artifacts that they come from. Those are named by their content, so this stands for the files.
	sources string
}

// workspaceFor shares one copy among the steps that start with the same files.
func (p *pass) workspaceFor(step *reins.StepStatus) *workspace {
	before, _ := p.writers(step)
	names := make([]string, len(before))
	for i, writer := range before {
		names[i] = writer.Result.FilesArtifact
	}
	sources := strings.Join(names, " ")
	if p.workspace == nil || p.workspace.sources != sources {
		files, _ := p.read.Workspace(before)
		p.workspace = &workspace{files, sources}
	}
	return p.workspace
}

func bytesIn(files []frame.File) (size int) {
	for _, file := range files {
		size += len(file.Data)
	}
	return size
}

func checkWorkspaceSize(files []frame.File) error {
	size := bytesIn(files)
	if size > frame.MaxWorkspaceBytes || len(files) > frame.MaxWorkspaceFiles {
		return fmt.Errorf("the workspace would hold %d bytes in %d files, and the limits are %d and %d: set spec.workspace to use a volume claim",
			size, len(files), frame.MaxWorkspaceBytes, frame.MaxWorkspaceFiles)
	}
	return nil
}

// workspaceFault says why the files that a step left cannot be kept, or returns nil.
func (p *pass) workspaceFault(step *reins.StepStatus, ran *frame.Result) *reins.Cause {
	const prefix = "the command succeeded, but its files are not kept: "
	if ran.WorkspaceError != "" {
		return &reins.Cause{Reason: reins.ReasonWorkspaceInvalid, Message: prefix + ran.WorkspaceError}
	}
	if len(ran.Files) == 0 {
		return nil
	}
	before, beside := p.writers(step)
	for i := range beside {
		theirs, _ := p.read.Changes(&beside[i])
		for _, file := range ran.Files {
			if slices.ContainsFunc(theirs, func(other frame.File) bool { return overlaps(file.Path, other.Path) }) {
				return &reins.Cause{Reason: reins.ReasonWorkspaceConflict, Message: fmt.Sprintf(
					prefix+"step %s ran in parallel and also wrote %q; give them different paths, or make one depend on the other", beside[i].ID, file.Path)}
			}
		}
	}
	// Steps in parallel could together leave more than any later step can be handed.
	files, _ := p.read.Workspace(append(before, beside...))
	files = slices.DeleteFunc(files, func(old frame.File) bool {
		_, changed := slices.BinarySearchFunc(ran.Files, old.Path, func(file frame.File, path string) int { return strings.Compare(file.Path, path) })
		return changed
	})
	kept := slices.DeleteFunc(slices.Clone(ran.Files), func(file frame.File) bool { return file.Deleted })
	if err := checkWorkspaceSize(append(files, kept...)); err != nil {
		return &reins.Cause{Reason: reins.ReasonWorkspaceInvalid, Message: prefix + err.Error()}
	}
	return nil
}

// overlaps reports whether two paths are the same, or one is a folder of the other.
func overlaps(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return strings.HasPrefix(b, a) && (len(a) == len(b) || b[len(a)] == '/')
}

// volumeVersion stands in for the contents of a workspace on a volume claim, which cannot be hashed:
// it changes whenever another step has had the chance to write there.
func (p *pass) volumeVersion(step *reins.StepStatus) string {
	if p.Task.Spec.Workspace == nil {
		return ""
	}
	var attempts int32
	for i := range p.status.Steps {
		if other := &p.status.Steps[i]; other != step && other.Tool != "" && other.Release == nil {
			attempts += other.Attempts
		}
	}
	return fmt.Sprint("/", attempts)
}

// contendsForVolume keeps an approved step alone on a volume claim, so that its files stay as they were approved.
func (p *pass) contendsForVolume(step *reins.StepStatus) bool {
	isApproved := func(s *reins.StepStatus) bool { return s.Request != nil && s.Request.Granted }
	return p.Task.Spec.Workspace != nil && p.anyOpen(func(other *reins.StepStatus) bool {
		return other.Release != nil && (isApproved(step) || isApproved(other))
	})
}
