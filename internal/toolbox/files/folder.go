// Package files holds the tools that work on the workspace, or on a mounted folder.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins.dev/reins/internal/toolbox/tool"
)

const (
	maxSize  = 32 << 20
	maxFiles = 20000
)

// folder is a root that neither paths nor links can leave.
type folder struct{ *os.Root }

// within opens the root, and gives use the path relative to it.
func within(root, path string, use func(f folder, path string) error) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	relative := filepath.Clean(strings.TrimSpace(path))
	if filepath.IsAbs(relative) {
		relative, _ = filepath.Rel(root, relative) // Two absolute paths always relate.
	}
	if !filepath.IsLocal(relative) {
		return fmt.Errorf("%q is outside %s; give a path inside it", path, root)
	}
	opened, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer opened.Close()
	f := folder{opened}
	if err = use(f, relative); errors.Is(err, fs.ErrNotExist) {
		var names []string
		_, _ = f.walk(".", func(name string, _ fs.FileInfo) { names = append(names, name) }) // Any names will do for a hint.
		return tool.NotFound("file", path, names)
	}
	return err
}

// walk visits the regular files under a path, in order. It follows links, which is how the kubelet
// presents a ConfigMap, and passes over the folders where the kubelet and Git keep their own copies.
// It returns the paths that it could not look into.
func (f folder) walk(path string, visit func(name string, info fs.FileInfo)) (unread []string, err error) {
	if _, err := f.Stat(path); err != nil {
		return nil, err
	}
	queue := []string{path}
	for seen := 0; len(queue) > 0; seen++ {
		if seen == maxFiles {
			return nil, fmt.Errorf("there are more than %d files; give the path of a smaller folder", maxFiles)
		}
		name := queue[0]
		queue = queue[1:]
		switch info, err := f.Stat(name); {
		case err != nil:
			unread = append(unread, name)
		case info.Mode().IsRegular():
			visit(name, info)
		case info.IsDir():
			entries, err := fs.ReadDir(f.FS(), name)
			if err != nil {
				unread = append(unread, name)
			}
			for _, entry := range entries {
				if !strings.HasPrefix(entry.Name(), "..") && entry.Name() != ".git" {
					queue = append(queue, filepath.Join(name, entry.Name()))
				}
			}
		}
	}
	return unread, nil
}

// ReadText returns a file under root as UTF-8 with plain line ends. With no encoding named,
// it must be UTF-8 or have a byte-order mark.
func ReadText(root, path, encodingName string) (content string, err error) {
	err = within(root, path, func(f folder, path string) error {
		content, err = f.text(path, encodingName)
		return err
	})
	return content, err
}

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

func (f folder) text(path, encodingName string) (string, error) {
	switch info, err := f.Stat(path); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a file; list it to see what it holds", path)
	case info.Size() > maxSize:
		return "", fmt.Errorf("%s has %d bytes, and the limit is %d MiB; take a part of it with a script", path, info.Size(), maxSize>>20)
	}
	raw, err := f.ReadFile(path)
	if err != nil {
		return "", err
	}
	source := encoding.Nop
	if encodingName != "" {
		if source, err = htmlindex.Get(encodingName); err != nil {
			return "", fmt.Errorf("unknown encoding %q; try windows-1252, gb18030, shift_jis or utf-16le", encodingName)
		}
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(source.NewDecoder()), raw)
	if before, _, found := bytes.Cut(decoded, []byte{0}); found {
		return "", fmt.Errorf("%s has a NUL on line %d, so it is not plain text; if it is UTF-16, set encoding to utf-16le", path, 1+bytes.Count(before, []byte("\n")))
	}
	if err != nil || !utf8.Valid(decoded) {
		return "", fmt.Errorf("%s is not UTF-8 text; if it is text, name its encoding, such as windows-1252 or gb18030", path)
	}
	return lineEnds.Replace(string(decoded)), nil
}
