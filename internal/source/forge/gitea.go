package forge

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"strconv"

	"github.com/moorcd/moor/api/argo"
)

func giteaSite(api string, token *argo.SecretRef, insecure bool, names map[string]string) site {
	return site{
		field: "gitea", names: names, api: api, root: below("/api/v1"), insecure: insecure,
		login: login{field: "tokenRef", ref: token, header: "Authorization", prefix: "token "},
	}
}

// giteaPage never takes a short page for the last, since each server caps the size as it likes.
func giteaPage[T item](ctx context.Context, c *client, path string, query url.Values, before int) (p page[T], err error) {
	header, err := c.get(ctx, path, query, &p.items)
	total, uncounted := strconv.Atoi(header.Get("X-Total-Count"))
	if p.total = total; uncounted == nil && total == 0 && p.items == nil {
		p.items = []T{}
	}
	if nextLink(header) != "" || len(p.items) > 0 && (uncounted != nil || before+len(p.items) < total) {
		p.next = pageAfter(query)
	}
	return p, err
}

func giteaQuery(filter url.Values) url.Values {
	query := url.Values{"page": {"1"}, "limit": {strconv.Itoa(pageSize)}}
	maps.Copy(query, filter)
	return query
}

func giteaPulls(g *argo.PullRequestGeneratorGitea) pullSource {
	return pullSource{
		site:   giteaSite(g.API, g.TokenRef, g.Insecure, map[string]string{"owner": g.Owner, "repo": g.Repo}),
		labels: g.Labels,
		list: func(ctx context.Context, c *client) ([]PullRequest, error) {
			pulls, err := list(ctx, c, pathOf("repos", g.Owner, g.Repo, "pulls"), giteaQuery(url.Values{"state": {"open"}}), giteaPage[gitHubPull])
			if isAbsent(err) {
				// To a stranger a private repository is absent too.
				err = cmp.Or(c.confirmLogin(ctx, "/user"), err)
			}
			return each(pulls, gitHubPull.convert), err
		},
	}
}

type giteaOrganization struct {
	*argo.SCMProviderGeneratorGitea
}

func (g giteaOrganization) site() site {
	return giteaSite(g.API, g.TokenRef, g.Insecure, map[string]string{"owner": g.Owner})
}

// repositories gives the labels of issues and the address of the web page, as Argo CD does.
func (g giteaOrganization) repositories(ctx context.Context, c *client) (found []repository, err error) {
	all, err := list(ctx, c, pathOf("orgs", g.Owner, "repos"), giteaQuery(nil),
		func(ctx context.Context, c *client, path string, query url.Values, before int) (page[gitHubRepository], error) {
			p, err := giteaPage[gitHubRepository](ctx, c, path, query, before)
			p.total = 0 // Gitea also counts the repositories that it hides from the login.
			return p, err
		})
	if err != nil {
		return nil, err
	}
	// Up to version 1.19, Gitea answers an unknown token as it does a stranger.
	if err := c.confirmLogin(ctx, "/user"); err != nil {
		return nil, err
	}
	for _, r := range all {
		if r.Empty || r.Archived && g.ExcludeArchivedRepos {
			continue
		}
		path := pathOf("repos", g.Owner, r.Name)
		labels, err := list(ctx, c, path+"/labels", giteaQuery(nil), giteaPage[giteaLabel])
		if err != nil {
			return nil, err
		}
		names := each(labels, func(l giteaLabel) string { return l.Name })
		found = append(found, repository{
			Repository{Organization: g.Owner, Name: r.Name, ID: r.ID, URL: r.SSHURL, Branch: r.DefaultBranch, Labels: names}, r.HTMLURL, path,
		})
	}
	return found, nil
}

// giteaLabel has an ID, since two may have the same name.
type giteaLabel struct {
	ID   int64
	Name string
}

func (l giteaLabel) key() string { return keyOf(l.ID, l.Name) }

func (giteaOrganization) defaultBranch(ctx context.Context, c *client, r repository) (branch, error) {
	return getBranch(ctx, c, r.path+"/branches"+pathThrough(r.Branch))
}

func (giteaOrganization) branches(ctx context.Context, c *client, r repository) ([]branch, error) {
	all, err := list(ctx, c, r.path+"/branches", giteaQuery(nil), giteaPage[namedCommit])
	return each(all, namedCommit.convert), err
}

func (giteaOrganization) has(ctx context.Context, c *client, r repository, path string) (bool, error) {
	return c.has(ctx, r.path+"/contents"+pathThrough(path), url.Values{"ref": {r.SHA}}, saying(""))
}
