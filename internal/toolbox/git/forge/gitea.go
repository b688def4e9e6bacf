package forge

import (
	"context"
	"net/http"

	"code.gitea.io/sdk/gitea"
)

// giteaPages bounds the search for a branch's pull request, which was opened minutes ago if at all.
const giteaPages = 4

type giteaForge struct {
	api         *gitea.Client
	owner, name string
}

func newGitea(address, owner, name, token string, client *http.Client) (Forge, error) {
	api, err := gitea.NewClient(address, gitea.SetHTTPClient(client), gitea.SetToken(token), gitea.SetGiteaVersion(""))
	return giteaForge{api, owner, name}, err
}

func fromGitea(pull *gitea.PullRequest, response *gitea.Response, err error) (*Request, error) {
	switch {
	case err != nil && response != nil:
		return nil, failure(response.Response, err)
	case err != nil:
		return nil, failure(nil, err)
	case pull == nil:
		return nil, nil
	}
	request := &Request{Number: pull.Index, URL: pull.HTMLURL, Open: pull.State == gitea.StateOpen}
	if pull.HasMerged && pull.MergedCommitID != nil {
		request.Merge = *pull.MergedCommitID
	}
	return request, nil
}

// Find lists the newest requests, since the call that takes a base and a head cannot take a base with a slash.
func (g giteaForge) Find(ctx context.Context, branch, _ string) (*Request, error) {
	g.api.SetContext(ctx)
	for page := 1; page <= giteaPages; page++ {
		options := gitea.ListPullRequestsOptions{State: gitea.StateAll, ListOptions: gitea.ListOptions{Page: page, PageSize: 50}}
		pulls, response, err := g.api.ListRepoPullRequests(g.owner, g.name, options)
		for _, pull := range pulls {
			if pull.Head != nil && pull.Base != nil && pull.Head.Name == branch && pull.Head.RepoID == pull.Base.RepoID {
				return fromGitea(pull, response, err)
			}
		}
		if err != nil || response.NextPage == 0 {
			return fromGitea(nil, response, err)
		}
	}
	return nil, nil
}

func (g giteaForge) Get(ctx context.Context, number int64) (*Request, error) {
	g.api.SetContext(ctx)
	return fromGitea(g.api.GetPullRequest(g.owner, g.name, number))
}

func (g giteaForge) Create(ctx context.Context, p Proposal) (*Request, error) {
	g.api.SetContext(ctx)
	return fromGitea(g.api.CreatePullRequest(g.owner, g.name, gitea.CreatePullRequestOption{Head: p.Branch, Base: p.Base, Title: p.Title, Body: p.Body}))
}
