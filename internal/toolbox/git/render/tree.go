package render

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Edits are the new contents of files. Nil deletes a file.
type Edits map[string]*string

// Files returns the names of the edited files, sorted.
func (e Edits) Files() []string { return slices.Sorted(maps.Keys(e)) }

// Tree is the files of one commit, with any edits. Names are relative to the repository's root, which is ".".
type Tree struct {
	names []string
	read  func(name string) (string, error)
	// Edits are all that were made since the commit.
	Edits Edits
	// Fetch, if set, gives the repository of a remote base at a branch, a tag or a commit.
	Fetch func(repository, ref string) (Tree, error)
}

// NewTree makes a tree that reads each file only when it is needed.
func NewTree(names []string, read func(name string) (string, error)) Tree {
	return Tree{names: slices.Sorted(slices.Values(names)), read: read}
}

// With returns the tree after more edits.
func (t Tree) With(edits Edits) Tree {
	for name, content := range edits {
		if at, exists := slices.BinarySearch(t.names, name); exists && content == nil {
			t.names = slices.Concat(t.names[:at], t.names[at+1:])
		} else if !exists && content != nil {
			t.names = slices.Concat(t.names[:at], []string{name}, t.names[at:])
		}
	}
	all := Edits{}
	maps.Copy(all, t.Edits)
	maps.Copy(all, edits)
	t.Edits = all
	return t
}

// Has reports whether there is such a file.
func (t Tree) Has(name string) bool {
	_, exists := slices.BinarySearch(t.names, name)
	return exists
}

// Read returns a file's content.
func (t Tree) Read(name string) (string, error) {
	if !t.Has(name) {
		return "", fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	if content := t.Edits[name]; content != nil {
		return *content, nil
	}
	content, err := t.read(name)
	if strings.HasPrefix(content, "\x00GITCRYPT") {
		return "", fmt.Errorf("%s is encrypted with git-crypt", name)
	}
	return content, err
}

// Under lists the files in a folder and below it.
func (t Tree) Under(folder string) []string {
	if folder == "." {
		return t.names
	}
	from, _ := slices.BinarySearch(t.names, folder+"/")
	to, _ := slices.BinarySearch(t.names, folder+"0") // The character after the slash.
	return t.names[from:to]
}

// Clean makes a path that a person wrote a name in a tree. It cannot lead above the root.
func Clean(elements ...string) string {
	return path.Join(".", path.Join("/", path.Join(elements...)))
}

// Within reports whether a name is a folder, or is in it.
func Within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}
