package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/moorcd/moor/api/argo"
)

// catalog is an organization, group or project that has repositories.
type catalog interface {
	site() site
	// repositories leaves out those that the host marks as having no commits.
	repositories(context.Context, *client) ([]repository, error)
	defaultBranch(context.Context, *client, repository) (branch, error)
	branches(context.Context, *client, repository) ([]branch, error)
	// has reports whether a file or directory exists at the repository's SHA.
	has(ctx context.Context, c *client, r repository, path string) (bool, error)
}

// repository has its default branch as Branch at first, and the address for SSH as URL.
type repository struct {
	Repository
	httpsURL string
	// path is the repository's in the API.
	path string
}

type branch struct{ name, sha string }

func (b branch) key() string {
	if b.sha == "" {
		return ""
	}
	return b.name
}

// Repositories lists the branches that pass a generator's filters.
// A host's rate limit gives an error that wraps a *reach.RateLimitError.
func (h *Hosts) Repositories(ctx context.Context, g *argo.SCMProviderGenerator, access Access) ([]Repository, error) {
	s := h.searchOf(g)
	if s.catalog == nil && g.AWSCodeCommit != nil {
		return searchCodeCommit(ctx, g, access)
	} else if s.catalog == nil {
		return nil, errors.New("no host is set: give github, gitlab, gitea, bitbucket, bitbucketServer, azureDevOps or awsCodeCommit")
	}
	// Azure DevOps ignores it, as in Argo CD.
	if _, azure := s.catalog.(azureProject); !azure && !slices.Contains([]string{"", "ssh", "https"}, g.CloneProtocol) {
		return nil, fmt.Errorf("cloneProtocol: %q is neither ssh nor https", g.CloneProtocol)
	}
	var err error
	if s.filters, err = compileRepositoryFilters(g.Filters); err != nil {
		return nil, err
	}
	site := s.site()
	if s.client, err = h.connect(ctx, site, access); err != nil {
		return nil, fmt.Errorf("%s: %w", site.field, err)
	}
	repositories, err := s.repositories(ctx, s.client)
	if err != nil {
		return nil, fmt.Errorf("%s: list repositories: %w", site.field, err)
	}
	var found []Repository
	for _, r := range repositories {
		if g.CloneProtocol == "https" {
			r.URL = r.httpsURL
		}
		kept, err := s.within(ctx, r)
		if err != nil {
			return nil, fmt.Errorf("%s: repository %s/%s: %w", site.field, r.Organization, r.Name, err)
		}
		if found = append(found, kept...); len(found) > maxItems {
			return nil, fmt.Errorf("%s: more than %d branches pass the filters", site.field, maxItems)
		}
	}
	return found, nil
}

// search is one run of a generator. Its requests go one at a time, as GitHub asks.
type search struct {
	catalog
	allBranches bool
	filters     repositoryFilters
	client      *client
}

// searchOf takes the first host that is set, in Argo CD's order. With none, the search has no catalog.
func (h *Hosts) searchOf(g *argo.SCMProviderGenerator) search {
	switch {
	case g.Github != nil:
		return search{catalog: gitHubOrganization{g.Github}, allBranches: g.Github.AllBranches}
	case g.Gitlab != nil:
		return search{catalog: gitLabGroup{g.Gitlab}, allBranches: g.Gitlab.AllBranches}
	case g.Gitea != nil:
		return search{catalog: giteaOrganization{g.Gitea}, allBranches: g.Gitea.AllBranches}
	case g.BitbucketServer != nil:
		return search{catalog: bitbucketProject{g.BitbucketServer}, allBranches: g.BitbucketServer.AllBranches}
	case g.AzureDevOps != nil:
		return search{catalog: azureProject{g.AzureDevOps}, allBranches: g.AzureDevOps.AllBranches}
	case g.Bitbucket != nil:
		return search{catalog: bitbucketWorkspace{g.Bitbucket, h.bitbucketAPI}, allBranches: g.Bitbucket.AllBranches}
	}
	return search{}
}

// within returns the branches of a repository that pass the filters.
func (s search) within(ctx context.Context, r repository) (kept []Repository, err error) {
	if !s.filters.mayKeep(r.Repository) {
		return nil, nil
	}
	branches, err := s.branchesOf(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, b := range branches {
		r.Branch, r.SHA = b.name, b.sha
		keep, err := s.filters.keep(r.Repository, func(path string) (bool, error) { return s.has(ctx, s.client, r, path) })
		if err != nil {
			return nil, fmt.Errorf("branch %s: %w", b.name, err)
		}
		if keep {
			kept = append(kept, r.Repository)
		}
	}
	return kept, nil
}

func (s search) branchesOf(ctx context.Context, r repository) ([]branch, error) {
	if s.allBranches {
		return s.branches(ctx, s.client, r)
	}
	if r.Branch != "" {
		b, err := s.defaultBranch(ctx, s.client, r)
		switch {
		case err == nil && b.key() != "":
			return []branch{b}, nil
		case err != nil && !isAbsent(err):
			return nil, err
		}
	}
	// Hosts say the same of an empty repository as of one that the login may no longer see. The list tells them apart.
	all, err := s.branches(ctx, s.client, r)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	if i := slices.IndexFunc(all, func(b branch) bool { return b.name == r.Branch }); i >= 0 {
		return all[i : i+1], nil
	} else if r.Branch == "" {
		return nil, errors.New("it has branches, but none is its default branch; choose one in the repository's settings")
	}
	return nil, fmt.Errorf("it has branches, but not its default branch %q", r.Branch)
}
