package forge

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
)

func bitbucketServerSite(api string, l login, insecure bool, ca *argo.ConfigMapKeyRef, names map[string]string) site {
	return site{
		field: "bitbucketServer", names: names, api: api, login: l, insecure: insecure, ca: ca,
		root: func(u *url.URL) string { return below("/rest")(u) + "/api/1.0" },
	}
}

func listBitbucketServer[T item](ctx context.Context, c *client, path string) ([]T, error) {
	return list(ctx, c, path, url.Values{"limit": {strconv.Itoa(pageSize)}},
		func(ctx context.Context, c *client, path string, query url.Values, _ int) (page[T], error) {
			var body struct {
				Values        []T
				IsLastPage    bool
				NextPageStart int
			}
			header, err := c.get(ctx, path, query, &body)
			// The header names who was logged in, but a proxy may have dropped it.
			if err == nil && header.Get("X-Ausername") == "" {
				err = c.confirmLogin(ctx, "/profile/recent/repos")
			}
			if body.IsLastPage {
				return page[T]{items: body.Values}, err
			}
			return page[T]{items: body.Values, next: url.Values{"start": {strconv.Itoa(body.NextPageStart)}}}, err
		})
}

type bitbucketServerRef struct{ DisplayID, LatestCommit string }

func (b bitbucketServerRef) convert() branch { return branch{b.DisplayID, b.LatestCommit} }
func (b bitbucketServerRef) key() string     { return b.convert().key() }

type bitbucketServerPull struct {
	ID             int64
	Title          string
	Author         struct{ User struct{ Name string } }
	FromRef, ToRef bitbucketServerRef
}

func (p bitbucketServerPull) key() string { return keyOf(p.ID, p.FromRef.DisplayID) }

func bitbucketServerPulls(g *argo.PullRequestGeneratorBitbucketServer) pullSource {
	return pullSource{
		site: bitbucketServerSite(g.API, bitbucketLogin(g.BearerToken, g.BasicAuth), g.Insecure, g.CARef, map[string]string{"project": g.Project, "repo": g.Repo}),
		list: func(ctx context.Context, c *client) ([]PullRequest, error) {
			pulls, err := listBitbucketServer[bitbucketServerPull](ctx, c, pathOf("projects", g.Project, "repos", g.Repo, "pull-requests"))
			return each(pulls, func(p bitbucketServerPull) PullRequest {
				return PullRequest{
					Number: p.ID, Title: p.Title, Author: p.Author.User.Name,
					Branch: p.FromRef.DisplayID, TargetBranch: p.ToRef.DisplayID, HeadSHA: p.FromRef.LatestCommit,
				}
			}), err
		},
	}
}

type bitbucketServerRepository struct {
	ID         int64
	Name, Slug string
	Project    struct{ Key string }
	Links      cloneLinks
}

func (r bitbucketServerRepository) key() string { return keyOf(r.ID, r.Slug) }

type bitbucketProject struct {
	*argo.SCMProviderGeneratorBitbucketServer
}

func (g bitbucketProject) site() site {
	return bitbucketServerSite(g.API, bitbucketLogin(g.BearerToken, g.BasicAuth), g.Insecure, g.CARef, map[string]string{"project": g.Project})
}

// repositories gives no Branch for one whose default branch does not exist, though others may. An empty one answers 204.
func (g bitbucketProject) repositories(ctx context.Context, c *client) (found []repository, err error) {
	all, err := listBitbucketServer[bitbucketServerRepository](ctx, c, pathOf("projects", g.Project, "repos"))
	if err != nil {
		return nil, err
	}
	for _, r := range all {
		path := pathOf("projects", g.Project, "repos", r.Slug)
		var head bitbucketServerRef
		_, err := c.get(ctx, path+"/branches/default", nil, &head)
		said, absent := absence(err)
		switch refused, _ := errors.AsType[*refusal](err); {
		case refused != nil && refused.status == http.StatusNoContent:
			continue
		case absent && strings.Contains(said, "NoDefaultBranch"):
		case err != nil:
			return nil, err
		}
		found = append(found, repository{
			Repository{Organization: r.Project.Key, Name: r.Name, ID: r.ID, URL: r.Links.named("ssh"), Branch: head.DisplayID, SHA: head.LatestCommit},
			r.Links.named("http"), path,
		})
	}
	return found, nil
}

func (bitbucketProject) defaultBranch(_ context.Context, _ *client, r repository) (branch, error) {
	return branch{r.Branch, r.SHA}, nil
}

func (bitbucketProject) branches(ctx context.Context, c *client, r repository) ([]branch, error) {
	all, err := listBitbucketServer[bitbucketServerRef](ctx, c, r.path+"/branches")
	return each(all, bitbucketServerRef.convert), err
}

func (bitbucketProject) has(ctx context.Context, c *client, r repository, path string) (bool, error) {
	return c.has(ctx, r.path+"/browse"+pathThrough(path), url.Values{"at": {r.SHA}, "type": {"true"}}, saying("NoSuchPath"))
}
