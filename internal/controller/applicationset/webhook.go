package applicationset

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/applicationset/generate"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/source"
)

// RefreshAnnotation has a set generated afresh, whatever its value. It is removed when the status shows the result.
const RefreshAnnotation = "argocd.argoproj.io/application-set-refresh"

// Pushed has the sets that read what was pushed generated again.
func (c *Controller) Pushed(_ context.Context, push source.Push) error {
	return c.refresh(func(g leaf) bool { return g.follows(push) })
}

// Reviewed has the sets that list a repository's pull requests generated again.
func (c *Controller) Reviewed(_ context.Context, review source.Review) error {
	return c.refresh(func(g leaf) bool { return g.lists(review) })
}

// Missed has all the sets that a webhook may concern generated again.
func (c *Controller) Missed() {
	// A term that has not begun yet generates them anyway.
	_ = c.refresh(func(g leaf) bool { return g.Git != nil || g.PullRequest != nil })
}

func (c *Controller) refresh(concerned func(leaf) bool) error {
	t, now := c.term.Load(), time.Now()
	for _, set := range c.sets.List() {
		switch {
		// What a plugin reads is not known.
		case !slices.ContainsFunc(leavesOf(set), func(g leaf) bool { return g.Plugin != nil || concerned(g) }):
		case t != nil:
			t.ask(manifest.NameOf(set), now)
		default:
			return control.ErrStandby
		}
	}
	return nil
}

// leaf is a generator at any depth, as far as webhooks concern it.
type leaf struct {
	Git         *argo.GitGenerator
	PullRequest *argo.PullRequestGenerator
	Plugin      *argo.PluginGenerator
}

func leavesOf(set *argo.ApplicationSet) (leaves []leaf) {
	var visit func(*argo.ApplicationSetGenerator)
	descend := func(children []argo.ApplicationSetNestedGenerator) {
		for i := range children {
			// One that cannot be read fails when the set is generated.
			if entry, err := generate.EntryOf(&children[i], generate.Lenient); err == nil {
				visit(entry)
			}
		}
	}
	visit = func(g *argo.ApplicationSetGenerator) {
		leaves = append(leaves, leaf{g.Git, g.PullRequest, g.Plugin})
		if g.Matrix != nil {
			descend(g.Matrix.Generators)
		}
		if g.Merge != nil {
			descend(g.Merge.Generators)
		}
	}
	for i := range set.Spec.Generators {
		visit(&set.Spec.Generators[i])
	}
	return leaves
}

func templated(text string) bool { return strings.Contains(text, "{{") }

// follows takes what is still a template for a match.
func (g leaf) follows(push source.Push) bool {
	if g.Git == nil || len(push.URLs) == 0 {
		return false
	}
	url, revision := g.Git.RepoURL, g.Git.Revision
	if templated(url) {
		url = push.URLs[0]
	}
	if templated(revision) {
		revision = push.Ref
	}
	return push.Concerns(url, revision)
}

func (g leaf) lists(review source.Review) bool {
	var path []string
	switch p := g.PullRequest; {
	case p == nil:
		return false
	case p.Github != nil:
		path = []string{p.Github.Owner, p.Github.Repo}
	case p.GitLab != nil:
		path = []string{p.GitLab.Project}
	case p.Gitea != nil:
		path = []string{p.Gitea.Owner, p.Gitea.Repo}
	case p.Bitbucket != nil:
		path = []string{p.Bitbucket.Owner, p.Bitbucket.Repo}
	case p.BitbucketServer != nil:
		path = []string{p.BitbucketServer.Project, p.BitbucketServer.Repo}
	case p.AzureDevOps != nil:
		path = []string{p.AzureDevOps.Project, p.AzureDevOps.Repo}
	}
	return slices.ContainsFunc(path, templated) || review.Concerns(path...)
}
