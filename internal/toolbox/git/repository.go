package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/memory"

	"reins.dev/reins/internal/egress"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/tool"
)

// historyDepth is how many commits are cloned.
const historyDepth = 100

// maxClone bounds the unpacked bytes of a clone, which is held in memory.
var maxClone int64 = 256 << 20

// repository is one branch of a listed repository.
type repository struct {
	listing
	git    *gogit.Repository
	auth   transport.AuthMethod
	branch string
	head   *object.Commit
	// bases holds the remote bases that were fetched, by address and ref.
	bases map[[2]string]render.Tree
}

// newClient follows no redirect to another origin, so a token stays with its host.
func newClient() (*http.Client, error) {
	web, err := egress.NewClient([]byte(os.Getenv("CA_BUNDLE")))
	if err == nil {
		web.Timeout = 90 * time.Second
	}
	return web, err
}

// boundedStorage refuses to grow past maxClone.
type boundedStorage struct {
	*memory.Storage
	size int64
}

func (s *boundedStorage) SetEncodedObject(o plumbing.EncodedObject) (plumbing.Hash, error) {
	if s.size += o.Size(); s.size > maxClone {
		return plumbing.ZeroHash, errors.New("too large")
	}
	return s.Storage.SetEncodedObject(o)
}

var errNoBranch = errors.New("a source that is pinned to a tag or a commit would not follow a merge")

// clone takes a branch by its name, or any ref by its full name.
func clone(ctx context.Context, l listing, branch string) (*repository, error) {
	web, err := newClient()
	if err != nil {
		return nil, err
	}
	client.InstallProtocol(l.address.Scheme, githttp.NewClient(web))
	r := &repository{listing: l, bases: map[[2]string]render.Tree{}}
	if user, token, err := l.credentials(); err != nil {
		return nil, err
	} else if token != "" {
		r.auth = &githttp.BasicAuth{Username: user, Password: token}
	}
	options := &gogit.CloneOptions{URL: l.String(), Auth: r.auth, SingleBranch: true, Depth: historyDepth, Tags: gogit.NoTags}
	if strings.HasPrefix(branch, "refs/") {
		options.ReferenceName = plumbing.ReferenceName(branch)
	} else if branch != "" && branch != "HEAD" {
		options.ReferenceName = plumbing.NewBranchReferenceName(branch)
	}
	storage := &boundedStorage{Storage: memory.NewStorage()}
	r.git, err = gogit.CloneContext(ctx, storage, nil, options)
	switch {
	case storage.size > maxClone:
		return nil, fmt.Errorf("%s is too large: its last %d commits take over %d MiB when unpacked", l, historyDepth, maxClone>>20)
	case errors.Is(err, gogit.NoMatchingRefSpecError{}):
		return nil, fmt.Errorf("%q is no branch of %s; %w", mask.Line(branch, 100), l, errNoBranch)
	case err != nil:
		return nil, r.failure("cloning", err)
	}
	head, err := r.git.Head()
	if err != nil {
		return nil, err
	}
	r.branch = strings.TrimPrefix(head.Name().String(), "refs/heads/")
	r.head, err = r.git.CommitObject(head.Hash())
	return r, err
}

// failure names what went wrong with the server, and marks what may pass.
func (r *repository) failure(doing string, cause error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](cause); ok {
		cause = unexpected.Err
	}
	err := fmt.Errorf("%s %s: %s", doing, r.listing, mask.Line(cause.Error(), 400))
	_, network := errors.AsType[net.Error](cause)
	status, answered := errors.AsType[*githttp.Err](cause)
	switch {
	case errors.Is(cause, transport.ErrAuthenticationRequired), errors.Is(cause, transport.ErrAuthorizationFailed), errors.Is(cause, transport.ErrRepositoryNotFound):
		return fmt.Errorf("%w; an administrator must check the address, and its token in the Secret reins-git", err)
	case errors.Is(cause, egress.ErrRefused):
	case network, errors.Is(cause, io.ErrUnexpectedEOF), answered && (status.StatusCode() >= http.StatusInternalServerError || status.StatusCode() == http.StatusTooManyRequests):
		return tool.Transient(err)
	}
	return err
}

// files returns the tree of a commit.
func (r *repository) files(ctx context.Context, commit *object.Commit) (render.Tree, error) {
	entries := map[string]object.TreeEntry{}
	var names []string
	var walk func(folder string, hash plumbing.Hash) error
	walk = func(folder string, hash plumbing.Hash) error {
		tree, err := r.git.TreeObject(hash)
		if err != nil {
			return err
		}
		for _, entry := range tree.Entries {
			if name := path.Join(folder, entry.Name); entry.Mode != filemode.Dir {
				entries[name], names = entry, append(names, name)
			} else if err := walk(name, entry.Hash); err != nil {
				return err
			}
		}
		return nil
	}
	err := walk(".", commit.TreeHash)
	tree := render.NewTree(names, func(name string) (string, error) { return r.content(name, entries[name]) })
	tree.Fetch = func(address, ref string) (render.Tree, error) { return r.fetchBase(ctx, address, ref) }
	return tree, err
}

// fetchBase clones the repository of a remote base, if it is listed.
func (r *repository) fetchBase(ctx context.Context, address, ref string) (tree render.Tree, err error) {
	if tree, fetched := r.bases[[2]string{address, ref}]; fetched {
		return tree, nil
	}
	l, err := listed(address)
	if err != nil {
		return tree, err
	}
	var other *repository
	if len(ref) == 40 && commitName.MatchString(ref) {
		if other, err = clone(ctx, l, ""); err == nil {
			other.head, err = other.findCommit(ref)
		}
	} else if other, err = clone(ctx, l, ref); errors.Is(err, errNoBranch) {
		other, err = clone(ctx, l, "refs/tags/"+ref)
	}
	if err != nil {
		return tree, err
	}
	if tree, err = other.files(ctx, other.head); err == nil {
		r.bases[[2]string{address, ref}] = tree
	}
	return tree, err
}

func (r *repository) content(name string, entry object.TreeEntry) (string, error) {
	if entry.Mode == filemode.Symlink || entry.Mode == filemode.Submodule {
		return "", fmt.Errorf("%s is a symbolic link or a submodule, and those are not followed", name)
	}
	blob, err := r.git.BlobObject(entry.Hash)
	if err != nil {
		return "", err
	}
	reader, err := blob.Reader()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	var content strings.Builder
	_, err = io.Copy(&content, reader)
	return content.String(), err
}

// log returns the commits of the branch itself that were cloned, the newest first. A merge stands for what it brought in.
func (r *repository) log() (commits []*object.Commit) {
	for commit := r.head; commit != nil; commit, _ = commit.Parent(0) {
		commits = append(commits, commit)
	}
	return commits
}

// lastChange returns the newest commit that changed any of the files, or nil if that was not cloned.
func (r *repository) lastChange(files []string) *object.Commit {
	versions := func(commit *object.Commit) (hashes []plumbing.Hash) {
		tree, err := commit.Tree()
		for i := 0; err == nil && i < len(files); i++ {
			if entry, err := tree.FindEntry(files[i]); err == nil {
				hashes = append(hashes, entry.Hash)
			}
		}
		return hashes
	}
	log, now := r.log(), versions(r.head)
	for i, commit := range log {
		if commit.NumParents() == 0 || i+1 < len(log) && !slices.Equal(versions(log[i+1]), now) {
			return commit
		}
	}
	return nil
}

// changesOf lists the files that a commit changed.
func changesOf(ctx context.Context, commit *object.Commit) (object.Changes, error) {
	parent, err := commit.Parent(0)
	if err != nil {
		return nil, fmt.Errorf("the commit before %.8s is not among the last %d", commit.Hash, historyDepth)
	}
	before, err := parent.Tree()
	after, err2 := commit.Tree()
	if err = cmp.Or(err, err2); err != nil {
		return nil, err
	}
	return object.DiffTreeContext(ctx, before, after)
}

func nameOf(change *object.Change) string { return cmp.Or(change.To.Name, change.From.Name) }

// commit stores the edits as a child of the head.
func (r *repository) commit(edits render.Edits, modes map[string]filemode.FileMode, message string) (plumbing.Hash, error) {
	tree := r.head.TreeHash
	for _, name := range edits.Files() {
		file := object.TreeEntry{Mode: modes[name]}
		var err error
		if content := edits[name]; content != nil {
			blob := &plumbing.MemoryObject{}
			blob.SetType(plumbing.BlobObject)
			_, _ = blob.Write([]byte(*content)) // It is memory.
			file.Hash, err = r.git.Storer.SetEncodedObject(blob)
		}
		if err == nil {
			tree, err = r.withEntry(tree, name, file)
		}
		if err != nil {
			return tree, err
		}
	}
	author := object.Signature{Name: "Reins", Email: cmp.Or(tool.Setting("GIT_EMAIL"), "reins@reins.invalid"), When: time.Now()}
	return r.store(&object.Commit{Author: author, Committer: author, Message: message + "\n", TreeHash: tree, ParentHashes: []plumbing.Hash{r.head.Hash}})
}

// withEntry stores a tree in which a file is set, or removed if its hash is zero. The hash of an empty tree is zero too.
func (r *repository) withEntry(hash plumbing.Hash, name string, entry object.TreeEntry) (plumbing.Hash, error) {
	var err error
	tree := &object.Tree{}
	if !hash.IsZero() {
		if tree, err = r.git.TreeObject(hash); err != nil {
			return hash, err
		}
	}
	first, rest, deeper := strings.Cut(name, "/")
	var old object.TreeEntry
	if at := slices.IndexFunc(tree.Entries, func(e object.TreeEntry) bool { return e.Name == first }); at >= 0 {
		old = tree.Entries[at]
		tree.Entries = slices.Delete(tree.Entries, at, at+1)
	}
	if deeper {
		if entry.Hash, err = r.withEntry(old.Hash, rest, entry); err != nil {
			return hash, err
		}
		entry.Mode = filemode.Dir
	}
	if entry.Name, entry.Mode = first, cmp.Or(entry.Mode, old.Mode, filemode.Regular); !entry.Hash.IsZero() {
		tree.Entries = append(tree.Entries, entry)
	}
	if len(tree.Entries) == 0 {
		return plumbing.ZeroHash, nil
	}
	slices.SortFunc(tree.Entries, func(a, b object.TreeEntry) int { return cmp.Compare(sortName(a), sortName(b)) })
	return r.store(tree)
}

// sortName is how Git orders a tree.
func sortName(entry object.TreeEntry) string {
	if entry.Mode == filemode.Dir {
		return entry.Name + "/"
	}
	return entry.Name
}

func (r *repository) store(o object.Object) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := o.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return r.git.Storer.SetEncodedObject(encoded)
}

// push sets a branch of Reins's own to a commit, or deletes it if the commit is zero. It is the only write to a repository.
func (r *repository) push(ctx context.Context, branch string, commit plumbing.Hash) error {
	if !strings.HasPrefix(branch, branchPrefix) || branch == r.branch {
		return fmt.Errorf("refusing to push to %s", branch)
	}
	spec := ":refs/heads/" + branch
	if !commit.IsZero() {
		spec = "+" + commit.String() + spec
	}
	err := r.git.PushContext(ctx, &gogit.PushOptions{Auth: r.auth, RefSpecs: []config.RefSpec{config.RefSpec(spec)}})
	if err != nil && !errors.Is(err, gogit.NoErrAlreadyUpToDate) {
		return r.failure("pushing to", err)
	}
	return nil
}
