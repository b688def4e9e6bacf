//go:build linux

package runner

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/runner/frame"
)

// maxEntries bounds a walk through empty folders, and through links that lead back up.
const maxEntries = 10 * frame.MaxWorkspaceFiles

const tooMuchAdvice = "keep scratch files in /tmp, or give the task a volume claim for its workspace"

type fingerprint struct {
	sum        [sha256.Size]byte
	executable bool
}

// snapshot is the workspace as it was handed in, by path.
type snapshot map[string]fingerprint

func fingerprintOf(file frame.File) fingerprint {
	return fingerprint{sha256.Sum256(file.Data), file.Executable}
}

func unpack(dir string, files []frame.File) (snapshot, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	handed := snapshot{}
	for _, file := range files {
		if file.Deleted {
			continue
		}
		if _, twice := handed[path.Clean(file.Path)]; twice {
			return nil, fmt.Errorf("unpacking %q: it is handed in twice", file.Path)
		}
		mode := fs.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		if err = root.MkdirAll(path.Dir(file.Path), 0o755); err == nil {
			err = root.WriteFile(file.Path, file.Data, mode)
		}
		if err != nil {
			return nil, fmt.Errorf("unpacking %q: %w", file.Path, err)
		}
		handed[path.Clean(file.Path)] = fingerprintOf(file)
	}
	return handed, nil
}

// collect returns how the workspace differs from what was handed in. No command is running by then.
func collect(dir string, handed snapshot, masker *mask.Masker) ([]frame.File, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	walk := walker{root: root}
	if err := walk.folder(".", "."); err != nil {
		return nil, err
	}

	var changes []frame.File
	present := map[string]bool{}
	for _, file := range walk.files {
		present[file.Path] = true
		if before, ok := handed[file.Path]; ok && before == fingerprintOf(file) {
			continue
		}
		if masker.String(file.Path) != file.Path {
			return nil, fmt.Errorf("the name of %s holds a secret", file.Path)
		}
		file.Data = []byte(masker.String(string(file.Data)))
		changes = append(changes, file)
	}
	for name := range handed {
		if !present[name] {
			changes = append(changes, frame.File{Path: name, Deleted: true})
		}
	}
	slices.SortFunc(changes, func(a, b frame.File) int { return cmp.Compare(a.Path, b.Path) })
	return changes, nil
}

// walker reads a workspace. Each thing has the name that it is carried under, and the source that links resolve to.
type walker struct {
	root    *os.Root
	files   []frame.File
	bytes   int64
	entries int
}

func (w *walker) folder(name, source string) error {
	folder, err := w.root.Open(source)
	if err != nil {
		return err
	}
	defer folder.Close()
	children, err := folder.Readdirnames(-1)
	if err != nil {
		return err
	}
	slices.Sort(children)
	for _, child := range children {
		if err := w.entry(path.Join(name, child), path.Join(source, child)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) entry(name, source string) error {
	switch w.entries++; {
	case w.entries > maxEntries:
		return fmt.Errorf("the workspace has more than %d entries; %s", maxEntries, tooMuchAdvice)
	case len(name) > frame.MaxPathLength:
		return fmt.Errorf("the path %s is longer than %d bytes", name, frame.MaxPathLength)
	case !utf8.ValidString(name):
		return fmt.Errorf("the path %s is not UTF-8", name)
	}
	info, err := w.root.Lstat(source)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := filepath.EvalSymlinks(filepath.Join(w.root.Name(), source))
		if err != nil {
			return fmt.Errorf("the link %s leads nowhere", name)
		}
		if target, err = filepath.Rel(w.root.Name(), target); err != nil || !filepath.IsLocal(target) {
			return fmt.Errorf("the link %s leads out of the workspace", name)
		}
		return w.entry(name, target)
	case info.IsDir():
		return w.folder(name, source)
	case info.Mode().IsRegular():
		return w.file(name, source, info)
	}
	// Pipes and sockets have no content to lose.
	return nil
}

func (w *walker) file(name, source string, info fs.FileInfo) error {
	if len(w.files) == frame.MaxWorkspaceFiles {
		return fmt.Errorf("the workspace has more than %d files; %s", frame.MaxWorkspaceFiles, tooMuchAdvice)
	}
	w.bytes += info.Size()
	if w.bytes > frame.MaxWorkspaceBytes {
		return fmt.Errorf("%s (%d bytes) takes the workspace past %d MiB; %s", name, info.Size(), frame.MaxWorkspaceBytes>>20, tooMuchAdvice)
	}
	data, err := w.root.ReadFile(source)
	w.files = append(w.files, frame.File{Path: name, Data: data, Executable: info.Mode()&0o100 != 0})
	return err
}
