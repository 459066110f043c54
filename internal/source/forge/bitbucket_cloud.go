package forge

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"github.com/moorcd/moor/api/argo"
)

const bitbucketCloudAPI = "https://api.bitbucket.org/2.0"

// bitbucketLogin is for Cloud and Server. A token wins over a password.
func bitbucketLogin(token *argo.BearerTokenBitbucket, basic *argo.BasicAuthBitbucketServer) login {
	switch {
	case token != nil:
		l := bearer("bearerToken.tokenRef", token.TokenRef)
		l.required = true
		return l
	case basic != nil:
		return login{field: "basicAuth.passwordRef", ref: basic.PasswordRef, username: basic.Username, required: true}
	}
	return login{field: "bearerToken or basicAuth"}
}

// cloneLinks are those of Cloud and Server.
type cloneLinks struct {
	Clone []struct{ Name, Href string }
}

func (l cloneLinks) named(name string) string {
	for _, link := range l.Clone {
		if link.Name == name {
			return link.Href
		}
	}
	return ""
}

func bitbucketCloudPage[T item](ctx context.Context, c *client, path string, query url.Values, _ int) (page[T], error) {
	var body struct {
		Values []T
		Next   string
	}
	_, err := c.get(ctx, path, query, &body)
	if body.Next == "" {
		return page[T]{items: body.Values}, err
	}
	return page[T]{items: body.Values, next: queryOf(body.Next)}, err
}

type bitbucketCloudPull struct {
	ID                  int64
	Title               string
	Author              struct{ Nickname string }
	Source, Destination struct {
		Branch struct{ Name string }
		Commit struct{ Hash string }
	}
}

func (p bitbucketCloudPull) key() string { return keyOf(p.ID, p.Source.Branch.Name) }

func bitbucketCloudPulls(g *argo.PullRequestGeneratorBitbucket) pullSource {
	return pullSource{
		site: site{
			field: "bitbucket", names: map[string]string{"owner": g.Owner, "repo": g.Repo}, api: g.API, publicAPI: bitbucketCloudAPI,
			login: bitbucketLogin((*argo.BearerTokenBitbucket)(g.BearerToken), g.BasicAuth),
		},
		list: func(ctx context.Context, c *client) ([]PullRequest, error) {
			// A page of more than 50 pull requests is refused.
			query := url.Values{"state": {"OPEN"}, "pagelen": {"50"}}
			pulls, err := list(ctx, c, pathOf("repositories", g.Owner, g.Repo, "pullrequests"), query, bitbucketCloudPage[bitbucketCloudPull])
			return each(pulls, func(p bitbucketCloudPull) PullRequest {
				return PullRequest{
					Number: p.ID, Title: p.Title, Author: p.Author.Nickname,
					Branch: p.Source.Branch.Name, TargetBranch: p.Destination.Branch.Name, HeadSHA: p.Source.Commit.Hash,
				}
			}), err
		},
	}
}

type bitbucketCloudRepository struct {
	UUID, Slug string
	MainBranch struct{ Name string }
	Links      cloneLinks
}

func (r bitbucketCloudRepository) key() string { return r.Slug }

type bitbucketCloudBranch struct {
	Name   string
	Target struct{ Hash string }
}

func (b bitbucketCloudBranch) convert() branch { return branch{b.Name, b.Target.Hash} }
func (b bitbucketCloudBranch) key() string     { return b.convert().key() }

type bitbucketWorkspace struct {
	*argo.SCMProviderGeneratorBitbucket
	api string
}

func (g bitbucketWorkspace) site() site {
	return site{
		field: "bitbucket", names: map[string]string{"owner": g.Owner, "user": g.User}, publicAPI: cmp.Or(g.api, bitbucketCloudAPI),
		login: login{field: "appPasswordRef", ref: g.AppPasswordRef, username: g.User, required: true},
	}
}

func (g bitbucketWorkspace) repositories(ctx context.Context, c *client) ([]repository, error) {
	query := url.Values{"role": {"member"}, "pagelen": {strconv.Itoa(pageSize)}}
	all, err := list(ctx, c, pathOf("repositories", g.Owner), query, bitbucketCloudPage[bitbucketCloudRepository])
	return each(all, func(r bitbucketCloudRepository) repository {
		return repository{
			Repository{Organization: g.Owner, Name: r.Slug, ID: r.UUID, URL: r.Links.named("ssh"), Branch: r.MainBranch.Name},
			r.Links.named("https"), pathOf("repositories", g.Owner, r.Slug),
		}
	}), err
}

func (bitbucketWorkspace) defaultBranch(ctx context.Context, c *client, r repository) (branch, error) {
	var b bitbucketCloudBranch
	_, err := c.get(ctx, r.path+"/refs/branches"+pathThrough(r.Branch), nil, &b)
	return b.convert(), err
}

func (bitbucketWorkspace) branches(ctx context.Context, c *client, r repository) ([]branch, error) {
	all, err := list(ctx, c, r.path+"/refs/branches", url.Values{"pagelen": {strconv.Itoa(pageSize)}}, bitbucketCloudPage[bitbucketCloudBranch])
	return each(all, bitbucketCloudBranch.convert), err
}

func (bitbucketWorkspace) has(ctx context.Context, c *client, r repository, path string) (bool, error) {
	return c.has(ctx, r.path+pathOf("src", r.SHA)+pathThrough(path), url.Values{"format": {"meta"}}, saying("No such file"))
}
