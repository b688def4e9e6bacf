package render

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"reins.dev/reins/internal/text"
)

// remoteFolder holds the remote bases of a rendering. Git allows no folder of this name, so it hides none.
const remoteFolder = ".git"

var (
	remote = regexp.MustCompile(`(?i)^(git::|[a-z]+://|github\.com[/:]|[a-z][a-z0-9-]*@)`)
	// remoteBase parts a repository from a folder in it: at //, after .git, or after OWNER/NAME.
	remoteBase = regexp.MustCompile(`^(?:git::)?((?:[a-z]+://)?[^/]+/(?:.+?(?://|\.git(?:/|$))|[^/]+/[^/]+(?:/|$)|[^/]+$))(.*)$`)
)

// mount adds the repository of a remote base to the tree, and returns the base's path from a folder.
func (r *renderer) mount(from, entry string) (string, error) {
	address, query, _ := strings.Cut(entry, "?")
	options, _ := url.ParseQuery(query) // What does parse is used.
	parts := remoteBase.FindStringSubmatch(address)
	if parts == nil || r.tree.Fetch == nil {
		return "", fmt.Errorf("%q is remote, and is not fetched", entry)
	}
	repository, ref := strings.TrimRight(parts[1], "/"), cmp.Or(options.Get("ref"), options.Get("version"))
	folder := path.Join(remoteFolder, text.Hash(repository, ref)[:12])
	if len(r.tree.Under(folder)) == 0 {
		other, err := r.tree.Fetch(repository, ref)
		if err != nil {
			return "", fmt.Errorf("the remote base %q is not fetched: %w", entry, err)
		}
		names, read := slices.Clone(r.tree.names), r.tree.read
		for _, name := range other.names {
			names = append(names, path.Join(folder, name))
		}
		slices.Sort(names)
		r.tree.names, r.tree.read = names, func(name string) (string, error) {
			if relative, mounted := strings.CutPrefix(name, folder+"/"); mounted {
				return other.Read(relative)
			}
			return read(name)
		}
	}
	up := strings.Repeat("../", strings.Count(path.Join(from, "x"), "/"))
	return up + path.Join(folder, Clean(parts[2])), nil
}
