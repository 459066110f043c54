package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source/githubapp"
)

func gitHubSite(api string, token *argo.SecretRef, app, account string, names map[string]string) site {
	s := site{field: "github", names: names, api: api, publicAPI: githubapp.PublicAPI, login: bearer("tokenRef", token)}
	s.login.app, s.login.account = app, account
	s.root = func(u *url.URL) string {
		// GitHub's own clouds have a host for the API, and an enterprise server has a path.
		if strings.Contains("."+u.Host, ".api.") {
			return ""
		}
		return below("/api/v3")(u)
	}
	return s
}

// readGitHubApp reads a Secret in the form of repo-creds. Any ApplicationSet may name it, and
// what the key signs is good at the app's real host, so api may not lead away from that.
func readGitHubApp(ctx context.Context, name, api string, access Access) (reach.Access, error) {
	if access.GitHubApp == nil {
		return reach.Access{}, errors.New("GitHub Apps cannot be used here")
	}
	data, err := access.GitHubApp(ctx, name)
	if err != nil {
		return reach.Access{}, err
	}
	text := func(key string) string { return strings.TrimSpace(string(data[key])) }
	app := reach.GitHubApp{
		ID: strings.TrimLeft(text("githubAppID"), "0"), InstallationID: strings.TrimLeft(text("githubAppInstallationID"), "0"),
		PrivateKey: text("githubAppPrivateKey"), BaseURL: text("githubAppEnterpriseBaseUrl"),
	}
	if app.PrivateKey == "" {
		return reach.Access{}, fmt.Errorf("there is no githubAppPrivateKey in Secret %s", name)
	}
	if home := cmp.Or(app.BaseURL, text("url"), githubapp.PublicAPI); api != "" && !sameGitHub(home, api) {
		return reach.Access{}, fmt.Errorf("the app of Secret %s is for %s; to use it with this api, set githubAppEnterpriseBaseUrl there", name, manifest.RedactURL(home))
	}
	return reach.Access{Credentials: reach.Credentials{Secret: name}, GitHubApp: app}, nil
}

// sameGitHub reports whether api is on the server of home, or on that server's host for the API.
func sameGitHub(home, api string) bool {
	from, err := url.Parse(home)
	to, apiErr := parseAPI(api)
	if err != nil || apiErr != nil {
		return false
	}
	return reach.MayShareLogin(from, to) || reach.MayShareLogin(&url.URL{Scheme: from.Scheme, Host: "api." + from.Host}, to)
}

// gitHubPull is also Gitea's.
type gitHubPull struct {
	Number     int64
	Title      string
	User       struct{ Login string }
	Head, Base struct{ Ref, SHA string }
	Labels     []label
}

func (p gitHubPull) key() string { return keyOf(p.Number, p.Head.Ref) }

func (p gitHubPull) convert() PullRequest {
	return PullRequest{
		Number: p.Number, Title: p.Title, Author: p.User.Login,
		Branch: p.Head.Ref, TargetBranch: p.Base.Ref, HeadSHA: p.Head.SHA, Labels: each(p.Labels, label.key),
	}
}

func gitHubPulls(g *argo.PullRequestGeneratorGithub) pullSource {
	return pullSource{
		site:   gitHubSite(g.API, g.TokenRef, g.AppSecretName, g.Owner, map[string]string{"owner": g.Owner, "repo": g.Repo}),
		labels: g.Labels,
		list: func(ctx context.Context, c *client) ([]PullRequest, error) {
			pulls, err := listLinked[gitHubPull](ctx, c, pathOf("repos", g.Owner, g.Repo, "pulls"), url.Values{"state": {"open"}})
			return each(pulls, gitHubPull.convert), err
		},
	}
}

// gitHubRepository is also Gitea's.
type gitHubRepository struct {
	ID              int64
	Name            string
	Owner           struct{ Login string }
	DefaultBranch   string `json:"default_branch"`
	SSHURL          string `json:"ssh_url"`
	CloneURL        string `json:"clone_url"`
	HTMLURL         string `json:"html_url"`
	Topics          []string
	Archived, Empty bool
}

func (r gitHubRepository) key() string { return keyOf(r.ID, r.Name) }

// namedCommit is a branch of GitHub, which fills in SHA, or of GitLab and Gitea, which fill in ID.
type namedCommit struct {
	Name   string
	Commit struct{ SHA, ID string }
}

func (b namedCommit) convert() branch { return branch{b.Name, cmp.Or(b.Commit.SHA, b.Commit.ID)} }
func (b namedCommit) key() string     { return b.convert().key() }

func getBranch(ctx context.Context, c *client, path string) (branch, error) {
	var b namedCommit
	_, err := c.get(ctx, path, nil, &b)
	return b.convert(), err
}

type gitHubOrganization struct {
	*argo.SCMProviderGeneratorGithub
}

func (g gitHubOrganization) site() site {
	return gitHubSite(g.API, g.TokenRef, g.AppSecretName, g.Organization, map[string]string{"organization": g.Organization})
}

func (g gitHubOrganization) repositories(ctx context.Context, c *client) (found []repository, err error) {
	all, err := listLinked[gitHubRepository](ctx, c, pathOf("orgs", g.Organization, "repos"), nil)
	for _, r := range all {
		if owner := cmp.Or(r.Owner.Login, g.Organization); !r.Archived || !g.ExcludeArchivedRepos {
			found = append(found, repository{
				Repository{Organization: owner, Name: r.Name, ID: r.ID, URL: r.SSHURL, Branch: r.DefaultBranch, Labels: r.Topics},
				r.CloneURL, pathOf("repos", owner, r.Name),
			})
		}
	}
	return found, err
}

func (gitHubOrganization) defaultBranch(ctx context.Context, c *client, r repository) (branch, error) {
	return getBranch(ctx, c, r.path+pathOf("branches", r.Branch))
}

func (gitHubOrganization) branches(ctx context.Context, c *client, r repository) ([]branch, error) {
	all, err := listLinked[namedCommit](ctx, c, r.path+"/branches", nil)
	return each(all, namedCommit.convert), err
}

func (gitHubOrganization) has(ctx context.Context, c *client, r repository, path string) (bool, error) {
	return c.has(ctx, r.path+"/contents"+pathThrough(path), url.Values{"ref": {r.SHA}}, notSaying("No commit found"))
}
