package steps

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

// maxHistoryBytes bounds the Artifacts that hold a task's changes to its workspace, together.
const maxHistoryBytes = 32 << 20

const useAClaim = "set spec.workspace to use a volume claim"

// writers splits the steps that left files into those that come before a step, and those beside it.
func writers(d *draft.Draft, step *reins.StepStatus) (before, beside []reins.StepStatus) {
	var ancestors map[string]bool
	for i := range d.Status.Steps {
		other := &d.Status.Steps[i]
		if !artifact.LeftFiles(other) {
			continue
		}
		if ancestors == nil {
			ancestors = map[string]bool{}
			addAncestors(d, step, ancestors)
		}
		if other.Round < step.Round || ancestors[other.ID] {
			before = append(before, *other)
		} else {
			beside = append(beside, *other)
		}
	}
	return before, beside
}

func addAncestors(d *draft.Draft, step *reins.StepStatus, found map[string]bool) {
	for _, id := range step.DependsOn {
		if !found[id] {
			found[id] = true
			addAncestors(d, d.Step(id), found)
		}
	}
}

// workspace describes the files that a step starts with.
type workspace struct {
	layers, paths []string
	// sources has the layers in the order of the plan. They are named by their content, so this stands for the files.
	sources string
	// err says why the files cannot be handed to a step.
	err error
}

// workspaceFor reads the files only once for steps that start with the same ones.
func (t *Tool) workspaceFor(step *reins.StepStatus) *workspace {
	before, _ := writers(t.Draft, step)
	names := make([]string, len(before))
	for i, writer := range before {
		names[i] = writer.Result.FilesArtifact
	}
	if sources := strings.Join(names, " "); t.workspace == nil || t.workspace.sources != sources {
		t.workspace = &workspace{layers: artifact.Layers(before), sources: sources}
		files, err := t.Read.Workspace(t.workspace.layers)
		t.workspace.err = errors.Join(err, checkSize(files))
		for _, file := range files {
			t.workspace.paths = append(t.workspace.paths, file.Path)
		}
	}
	return t.workspace
}

func checkSize(files []frame.File) error {
	size := 0
	for _, file := range files {
		size += len(file.Data)
	}
	if size > frame.MaxWorkspaceBytes || len(files) > frame.MaxWorkspaceFiles {
		return fmt.Errorf("the workspace would hold %d bytes in %d files, and the limits are %d and %d: %s",
			size, len(files), frame.MaxWorkspaceBytes, frame.MaxWorkspaceFiles, useAClaim)
	}
	return nil
}

// keepFiles stores what a step changed in the workspace and notes that in its result, or says why it cannot.
func keepFiles(d *draft.Draft, step *reins.StepStatus, ran *frame.Result, result *reins.Result) *reins.Cause {
	refuse := func(reason, why string) *reins.Cause {
		return &reins.Cause{Reason: reason, Message: "the command succeeded, but its files are not kept: " + why}
	}
	if ran.WorkspaceError != "" {
		return refuse(reins.ReasonWorkspaceInvalid, ran.WorkspaceError)
	}
	if len(ran.Files) == 0 {
		return nil
	}
	before, beside := writers(d, step)
	for _, other := range beside {
		theirs, _ := d.Read.Changes(other.Result.FilesArtifact)
		for _, file := range ran.Files {
			if slices.ContainsFunc(theirs, func(change artifact.Change) bool { return overlaps(file.Path, change.Path) }) {
				return refuse(reins.ReasonWorkspaceConflict, fmt.Sprintf(
					"step %s ran in parallel and also wrote %q; give them different paths, or make one depend on the other", other.ID, file.Path))
			}
		}
	}
	// Steps in parallel could together leave more than any later step can be handed.
	all := slices.Concat(before, beside)
	files, err := d.Read.Workspace(artifact.Layers(all))
	if err = errors.Join(err, checkSize(artifact.Overlay(files, ran.Files))); err != nil {
		return refuse(reins.ReasonWorkspaceInvalid, err.Error())
	}
	layer := text.JSON(artifact.Diff(files, ran.Files))
	history := int64(len(layer))
	for _, other := range all {
		history += other.Result.FilesBytes
	}
	if history > maxHistoryBytes {
		return refuse(reins.ReasonWorkspaceInvalid, fmt.Sprintf("the task's changes to its files would take more than %d MiB to store: %s", maxHistoryBytes>>20, useAClaim))
	}
	result.FilesArtifact, result.FilesBytes = d.Store("files", layer), int64(len(layer))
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
func volumeVersion(d *draft.Draft, step *reins.StepStatus) string {
	if d.Task.Spec.Workspace == nil {
		return ""
	}
	var attempts int32
	for i := range d.Status.Steps {
		if other := &d.Status.Steps[i]; other != step && other.Tool != "" && other.Release == nil {
			attempts += other.Attempts
		}
	}
	return fmt.Sprint("/", attempts)
}

// contendsForVolume keeps an approved step alone on a volume claim, so that its files stay as they were approved.
func contendsForVolume(d *draft.Draft, step *reins.StepStatus) bool {
	return d.Task.Spec.Workspace != nil && d.AnyOpen(func(other *reins.StepStatus) bool {
		return other.Release != nil && (isGranted(step) || isGranted(other))
	})
}
