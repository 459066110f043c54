package forge

import (
	"context"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
)

const (
	azureAPI          = "https://dev.azure.com"
	azureContinuation = "X-Ms-Continuationtoken"
	heads             = "refs/heads/"
)

func azureQuery(parameters url.Values) url.Values {
	query := url.Values{"api-version": {"6.0"}}
	maps.Copy(query, parameters)
	return query
}

// azurePage follows a continuation token, or else counts, if the query has $top.
func azurePage[T item](ctx context.Context, c *client, path string, query url.Values, before int) (page[T], error) {
	var body struct{ Value []T }
	header, err := c.get(ctx, path, query, &body)
	p := page[T]{items: body.Value}
	if token := header.Get(azureContinuation); token != "" {
		p.next = url.Values{"continuationToken": {token}}
	} else if query.Has("$top") && len(p.items) >= pageSize {
		p.next = url.Values{"$skip": {strconv.Itoa(before + len(p.items))}}
	}
	return p, err
}

type azurePull struct {
	PullRequestID                int64
	Title                        string
	CreatedBy                    struct{ UniqueName string }
	SourceRefName, TargetRefName string
	LastMergeSourceCommit        struct{ CommitID string }
	Labels                       []label
}

func (p azurePull) key() string { return keyOf(p.PullRequestID, p.SourceRefName) }

func azurePulls(g *argo.PullRequestGeneratorAzureDevOps) pullSource {
	return pullSource{
		site: site{
			field: "azuredevops", names: map[string]string{"organization": g.Organization, "project": g.Project, "repo": g.Repo},
			api: g.API, publicAPI: azureAPI, login: login{field: "tokenRef", ref: g.TokenRef},
		},
		labels: g.Labels,
		list: func(ctx context.Context, c *client) (found []PullRequest, err error) {
			path := pathOf(g.Organization, g.Project, "_apis", "git", "repositories", g.Repo, "pullrequests")
			query := azureQuery(url.Values{"searchCriteria.status": {"active"}, "$top": {strconv.Itoa(pageSize)}})
			pulls, err := list(ctx, c, path, query, azurePage[azurePull])
			for _, p := range pulls {
				// A new one has no commit until its first trial merge.
				if author, _, _ := strings.Cut(p.CreatedBy.UniqueName, "@"); p.LastMergeSourceCommit.CommitID != "" {
					found = append(found, PullRequest{
						Number: p.PullRequestID, Title: p.Title, Author: author, HeadSHA: p.LastMergeSourceCommit.CommitID, Labels: each(p.Labels, label.key),
						Branch: strings.TrimPrefix(p.SourceRefName, heads), TargetBranch: strings.TrimPrefix(p.TargetRefName, heads),
					})
				}
			}
			return found, err
		},
	}
}

type azureRepository struct {
	ID, Name, DefaultBranch, RemoteURL string
	IsDisabled                         bool
}

func (r azureRepository) key() string { return r.ID }

type azureRef struct{ Name, ObjectID string }

func (r azureRef) convert() branch { return branch{strings.TrimPrefix(r.Name, heads), r.ObjectID} }
func (r azureRef) key() string     { return r.convert().key() }

type azureProject struct {
	*argo.SCMProviderGeneratorAzureDevOps
}

func (g azureProject) site() site {
	return site{
		field: "azureDevOps", names: map[string]string{"organization": g.Organization, "teamProject": g.TeamProject},
		api: g.API, publicAPI: azureAPI, login: login{field: "accessTokenRef", ref: g.AccessTokenRef, required: true},
	}
}

// repositories gives the address for HTTPS whatever cloneProtocol says, as Argo CD does.
func (g azureProject) repositories(ctx context.Context, c *client) (found []repository, err error) {
	path := pathOf(g.Organization, g.TeamProject, "_apis", "git", "repositories")
	all, err := list(ctx, c, path, azureQuery(nil), azurePage[azureRepository])
	for _, r := range all {
		if r.DefaultBranch != "" && !r.IsDisabled {
			found = append(found, repository{
				Repository{Organization: g.Organization, Name: r.Name, ID: r.ID, URL: r.RemoteURL, Branch: strings.TrimPrefix(r.DefaultBranch, heads)},
				r.RemoteURL, path + pathOf(r.ID),
			})
		}
	}
	return found, err
}

func azureBranches(ctx context.Context, c *client, r repository, prefix string) ([]branch, error) {
	all, err := list(ctx, c, r.path+"/refs", azureQuery(url.Values{"filter": {"heads/" + prefix}}), azurePage[azureRef])
	return each(all, azureRef.convert), err
}

func (azureProject) defaultBranch(ctx context.Context, c *client, r repository) (branch, error) {
	alike, err := azureBranches(ctx, c, r, r.Branch)
	for _, b := range alike {
		if b.name == r.Branch {
			return b, nil
		}
	}
	return branch{}, err
}

func (azureProject) branches(ctx context.Context, c *client, r repository) ([]branch, error) {
	return azureBranches(ctx, c, r, "")
}

func (azureProject) has(ctx context.Context, c *client, r repository, path string) (bool, error) {
	query := url.Values{"path": {"/" + path}, "versionDescriptor.version": {r.SHA}, "versionDescriptor.versionType": {"commit"}, "$format": {"json"}}
	return c.has(ctx, r.path+"/items", azureQuery(query), saying("GitItemNotFoundException"))
}
