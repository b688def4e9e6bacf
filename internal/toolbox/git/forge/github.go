package forge

import (
	"context"
	"net/http"

	"github.com/google/go-github/v93/github"
)

type gitHub struct {
	pulls       *github.PullRequestsService
	owner, name string
}

func newGitHub(origin, owner, name, token string, client *http.Client) (Forge, error) {
	options := []github.ClientOptionsFunc{github.WithHTTPClient(client), github.WithAuthToken(token)}
	if origin != "https://github.com" {
		options = append(options, github.WithEnterpriseURLs(origin, origin))
	}
	api, err := github.NewClient(options...)
	if err != nil {
		return nil, err
	}
	return gitHub{api.PullRequests, owner, name}, nil
}

func fromGitHub(pull *github.PullRequest, response *github.Response, err error) (*Request, error) {
	switch {
	case err != nil && response != nil:
		return nil, failure(response.Response, err)
	case err != nil:
		return nil, failure(nil, err)
	case pull == nil:
		return nil, nil
	}
	request := &Request{Number: int64(pull.GetNumber()), URL: pull.GetHTMLURL(), Open: pull.GetState() == "open"}
	// Before the merge, this is the commit of a trial merge.
	if pull.MergedAt != nil {
		request.Merge = pull.GetMergeCommitSHA()
	}
	return request, nil
}

func (g gitHub) Find(ctx context.Context, branch, base string) (*Request, error) {
	pulls, response, err := g.pulls.List(ctx, g.owner, g.name, &github.PullRequestListOptions{State: "all", Head: g.owner + ":" + branch, Base: base})
	return fromGitHub(append(pulls, nil)[0], response, err)
}

func (g gitHub) Get(ctx context.Context, number int64) (*Request, error) {
	return fromGitHub(g.pulls.Get(ctx, g.owner, g.name, int(number)))
}

func (g gitHub) Create(ctx context.Context, p Proposal) (*Request, error) {
	return fromGitHub(g.pulls.Create(ctx, g.owner, g.name, github.CreatePullRequest{Head: p.Branch, Base: p.Base, Title: &p.Title, Body: &p.Body}))
}
