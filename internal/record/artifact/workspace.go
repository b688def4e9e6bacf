package artifact

import (
	"fmt"
	"maps"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/runner/frame"
)

// Change is what a step did to one file. Data takes the place of all but the first KeepHead and the last KeepTail
// bytes of the file that the step was handed, so that a small edit of a large file is small.
type Change struct {
	frame.File
	KeepHead int `json:"keepHead,omitempty"`
	KeepTail int `json:"keepTail,omitempty"`
}

func dataByPath(files []frame.File) map[string][]byte {
	data := make(map[string][]byte, len(files))
	for _, file := range files {
		data[file.Path] = file.Data
	}
	return data
}

// Diff returns the Changes that lead from the files that a step was handed to those that it changed.
func Diff(handed, changed []frame.File) []Change {
	before, changes := dataByPath(handed), make([]Change, len(changed))
	for i, file := range changed {
		old, head, tail := before[file.Path], 0, 0
		shorter := min(len(old), len(file.Data))
		for head < shorter && old[head] == file.Data[head] {
			head++
		}
		for head+tail < shorter && old[len(old)-1-tail] == file.Data[len(file.Data)-1-tail] {
			tail++
		}
		file.Data = file.Data[head : len(file.Data)-tail]
		changes[i] = Change{file, head, tail}
	}
	return changes
}

// Patch undoes Diff.
func Patch(handed []frame.File, changes []Change) ([]frame.File, error) {
	before, changed := dataByPath(handed), make([]frame.File, len(changes))
	for i, change := range changes {
		old := before[change.Path]
		if change.KeepHead < 0 || change.KeepTail < 0 || change.KeepHead > len(old)-change.KeepTail {
			return nil, fmt.Errorf("%w: the change to %q does not fit the file before it", ErrMissing, change.Path)
		}
		changed[i] = change.File
		if change.KeepHead+change.KeepTail > 0 {
			changed[i].Data = slices.Concat(old[:change.KeepHead], change.Data, old[len(old)-change.KeepTail:])
		}
	}
	return changed, nil
}

// Overlay returns a workspace with some of its files changed or deleted, sorted by path.
func Overlay(files, changed []frame.File) (after []frame.File) {
	byPath := map[string]frame.File{}
	for _, file := range slices.Concat(files, changed) {
		byPath[file.Path] = file
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if !byPath[path].Deleted {
			after = append(after, byPath[path])
		}
	}
	return after
}

// LeftFiles reports whether a step added a layer to the workspace.
func LeftFiles(step *reins.StepStatus) bool {
	return step.Succeeded() && step.Result != nil && step.Result.FilesArtifact != ""
}

// Layers names the Artifacts that hold the Changes of the given steps, in the order in which the steps ended.
func Layers(steps []reins.StepStatus) (names []string) {
	writers := slices.DeleteFunc(slices.Clone(steps), func(step reins.StepStatus) bool { return !LeftFiles(&step) })
	slices.SortStableFunc(writers, func(a, b reins.StepStatus) int { return a.CompletionTime.Compare(b.CompletionTime.Time) })
	for _, writer := range writers {
		names = append(names, writer.Result.FilesArtifact)
	}
	return names
}

// Changes returns one layer of a workspace. An empty name has none.
func (read Reader) Changes(layer string) ([]Change, error) { return whole[[]Change](read, layer, nil) }

// Workspace returns the files that the given Layers add up to, sorted by path.
func (read Reader) Workspace(layers []string) (files []frame.File, _ error) {
	for _, layer := range layers {
		changes, err := read.Changes(layer)
		if err != nil {
			return nil, err
		}
		changed, err := Patch(files, changes)
		if err != nil {
			return nil, err
		}
		files = Overlay(files, changed)
	}
	return files, nil
}
