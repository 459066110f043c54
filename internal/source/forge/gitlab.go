package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
)

func gitLabSite(api string, token *argo.SecretRef, insecure bool, ca *argo.ConfigMapKeyRef, names map[string]string) site {
	return site{
		field: "gitlab", names: names, api: api, publicAPI: "https://gitlab.com", root: below("/api/v4"), insecure: insecure, ca: ca,
		login: login{field: "tokenRef", ref: token, header: "Private-Token"},
	}
}

// gitLabPath escapes dots too, or GitLab may take the end of a name for a format.
func gitLabPath(names ...string) string { return strings.ReplaceAll(pathOf(names...), ".", "%2E") }

type mergeRequest struct {
	IID          int64
	Title, SHA   string
	Author       struct{ Username string }
	SourceBranch string `json:"source_branch"`
	TargetBranch string `json:"target_branch"`
	Labels       []string
}

func (m mergeRequest) key() string { return keyOf(m.IID, m.SourceBranch) }

func gitLabPulls(g *argo.PullRequestGeneratorGitLab) (pullSource, error) {
	query := url.Values{}
	if len(g.Labels) > 0 {
		query.Set("labels", strings.Join(g.Labels, ","))
	}
	if state := g.PullRequestState; state != "" {
		if !slices.Contains([]string{"opened", "closed", "merged", "locked", "all"}, state) {
			return pullSource{}, fmt.Errorf("gitlab: pullRequestState: %q is not opened, closed, merged, locked or all", state)
		}
		query.Set("state", state)
	}
	return pullSource{
		site: gitLabSite(g.API, g.TokenRef, g.Insecure, g.CARef, map[string]string{"project": g.Project}),
		list: func(ctx context.Context, c *client) ([]PullRequest, error) {
			requests, err := listLinked[mergeRequest](ctx, c, gitLabPath("projects", g.Project, "merge_requests"), query)
			return each(requests, func(m mergeRequest) PullRequest {
				return PullRequest{
					Number: m.IID, Title: m.Title, Author: m.Author.Username,
					Branch: m.SourceBranch, TargetBranch: m.TargetBranch, HeadSHA: m.SHA, Labels: m.Labels,
				}
			}), err
		},
	}, nil
}

type gitLabProject struct {
	ID        int64
	Path      string
	Namespace struct {
		FullPath string `json:"full_path"`
	}
	DefaultBranch string `json:"default_branch"`
	SSHURL        string `json:"ssh_url_to_repo"`
	HTTPURL       string `json:"http_url_to_repo"`
	Empty         bool   `json:"empty_repo"`
	Repository    string `json:"repository_access_level"`
	Topics        []string
	// Tags is what topics were called before GitLab 14.
	Tags []string `json:"tag_list"`
}

func (p gitLabProject) key() string { return keyOf(p.ID, p.Path) }

type gitLabGroup struct {
	*argo.SCMProviderGeneratorGitlab
}

func (g gitLabGroup) site() site {
	return gitLabSite(g.API, g.TokenRef, g.Insecure, g.CARef, map[string]string{"group": g.Group})
}

// repositories lists archived projects whatever includeArchivedRepos says. Without that field,
// Argo CD gets them from GitLab too, so leaving them out would delete their apps.
func (g gitLabGroup) repositories(ctx context.Context, c *client) (found []repository, err error) {
	query := url.Values{
		"include_subgroups": {strconv.FormatBool(g.IncludeSubgroups)},
		"with_shared":       {strconv.FormatBool(g.IncludeSharedProjects == nil || *g.IncludeSharedProjects)},
	}
	if g.Topic != "" {
		query.Set("topic", g.Topic)
	}
	all, err := listLinked[gitLabProject](ctx, c, gitLabPath("groups", g.Group, "projects"), query)
	for _, p := range all {
		if len(p.Topics) == 0 {
			p.Topics = p.Tags
		}
		if !p.Empty && p.Repository != "disabled" {
			found = append(found, repository{
				Repository{Organization: p.Namespace.FullPath, Name: p.Path, ID: p.ID, URL: p.SSHURL, Branch: p.DefaultBranch, Labels: p.Topics},
				p.HTTPURL, pathOf("projects", p.key(), "repository"),
			})
		}
	}
	return found, err
}

func (gitLabGroup) defaultBranch(ctx context.Context, c *client, r repository) (branch, error) {
	return getBranch(ctx, c, r.path+gitLabPath("branches", r.Branch))
}

func (gitLabGroup) branches(ctx context.Context, c *client, r repository) ([]branch, error) {
	all, err := listLinked[namedCommit](ctx, c, r.path+"/branches", nil)
	return each(all, namedCommit.convert), err
}

func (gitLabGroup) has(ctx context.Context, c *client, r repository, path string) (bool, error) {
	if found, err := c.has(ctx, r.path+gitLabPath("files", path), url.Values{"ref": {r.SHA}}, saying("File Not Found")); found || err != nil {
		return found, err
	}
	// For a directory that does not exist, GitLab gives an empty list, or 404 since 17.7.
	var entries []anything
	_, err := c.get(ctx, r.path+"/tree", url.Values{"ref": {r.SHA}, "path": {path}, "per_page": {"1"}}, &entries)
	if said, absent := absence(err); absent && !strings.Contains(said, "Project Not Found") {
		return false, nil
	}
	return len(entries) > 0, err
}
