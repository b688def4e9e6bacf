// Package forge opens and reads pull requests on GitHub, GitLab and Gitea. It has no way to merge one.
package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/tool"
)

// Kinds are the forges that New knows.
var Kinds = []string{"github", "gitlab", "gitea"}

// Proposal is a pull request to open.
type Proposal struct{ Branch, Base, Title, Body string }

// Request is a pull request as it stands.
type Request struct {
	Number int64
	URL    string
	Open   bool
	// Merge is the commit by which it reached the base branch. It is empty if it has not.
	Merge string
}

// Forge is the pull requests of one repository.
type Forge interface {
	// Find returns the pull request from a branch of the repository itself, in any state, or nil.
	Find(ctx context.Context, branch, base string) (*Request, error)
	Get(ctx context.Context, number int64) (*Request, error)
	Create(ctx context.Context, proposal Proposal) (*Request, error)
}

// New connects to the API on the repository's own host.
func New(kind string, repository *url.URL, token string, client *http.Client) (Forge, error) {
	project := strings.TrimSuffix(strings.Trim(repository.Path, "/"), ".git")
	origin := repository.Scheme + "://" + repository.Host
	owner, name := path.Base(path.Dir(project)), path.Base(project)
	switch kind {
	case "github":
		return newGitHub(origin, owner, name, token, client)
	case "gitlab":
		return newGitLab(origin, project, token, client)
	}
	// Gitea may be served under a path.
	return newGitea(origin+path.Dir(path.Dir("/"+project)), owner, name, token, client)
}

// failure says what a forge answered, and marks what may pass.
func failure(response *http.Response, err error) error {
	if response == nil {
		return tool.Transient(err)
	}
	err = fmt.Errorf("the forge answered %d: %s", response.StatusCode, mask.Line(err.Error(), 400))
	switch code := response.StatusCode; {
	case code == http.StatusTooManyRequests, code >= http.StatusInternalServerError, code == http.StatusForbidden && strings.Contains(err.Error(), "rate limit"):
		return tool.Transient(err)
	case code == http.StatusUnauthorized, code == http.StatusForbidden, code == http.StatusNotFound:
		return errors.Join(err, errors.New("an administrator must check that the token in the Secret reins-git may open pull requests there"))
	}
	return err
}
