package forge

import (
	"cmp"
	"context"
	"net/http"

	gitlab "gitlab.com/gitlab-org/api/client-go/v2"
)

type gitLab struct {
	requests gitlab.MergeRequestsServiceInterface
	project  string
}

func newGitLab(origin, project, token string, client *http.Client) (Forge, error) {
	api, err := gitlab.NewClient(token, gitlab.WithBaseURL(origin), gitlab.WithHTTPClient(client), gitlab.WithoutRetries())
	if err != nil {
		return nil, err
	}
	return gitLab{api.MergeRequests, project}, nil
}

func fromGitLab(found *gitlab.MergeRequest, response *gitlab.Response, err error) (*Request, error) {
	switch {
	case err != nil && response != nil:
		return nil, failure(response.Response, err)
	case err != nil:
		return nil, failure(nil, err)
	case found == nil:
		return nil, nil
	}
	// A request is locked while it is being merged.
	request := &Request{Number: found.IID, URL: found.WebURL, Open: found.State == "opened" || found.State == "locked"}
	// A fast-forward makes no merge commit.
	if found.State == "merged" {
		request.Merge = cmp.Or(found.MergeCommitSHA, found.SquashCommitSHA, found.SHA)
	}
	return request, nil
}

func (g gitLab) Find(ctx context.Context, branch, base string) (*Request, error) {
	options := &gitlab.ListProjectMergeRequestsOptions{SourceBranch: &branch, TargetBranch: &base}
	all, response, err := g.requests.ListProjectMergeRequests(g.project, options, gitlab.WithContext(ctx))
	for _, found := range all {
		// Anyone can give a branch of a fork the same name.
		if found.SourceProjectID == found.TargetProjectID {
			return fromGitLab(&gitlab.MergeRequest{BasicMergeRequest: *found}, response, err)
		}
	}
	return fromGitLab(nil, response, err)
}

func (g gitLab) Get(ctx context.Context, number int64) (*Request, error) {
	return fromGitLab(g.requests.GetMergeRequest(g.project, number, nil, gitlab.WithContext(ctx)))
}

func (g gitLab) Create(ctx context.Context, p Proposal) (*Request, error) {
	return fromGitLab(g.requests.CreateMergeRequest(g.project, &gitlab.CreateMergeRequestOptions{
		SourceBranch: &p.Branch, TargetBranch: &p.Base, Title: &p.Title, Description: &p.Body, RemoveSourceBranch: new(true),
	}, gitlab.WithContext(ctx)))
}
