package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/git"
)

// DesiredAside is Desired for what the app does not deploy. Its renders are cached under another name than the
// app's, which Sources.Forget takes, so that they displace none that holds generated values.
func (p *Pass) DesiredAside(ctx context.Context, ask Ask, name string) (*Desired, error) {
	catalog, err := p.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	if ask.notBefore = p.FetchedSince; ask.Revisions == nil {
		ask.Revisions = []string{}
	}
	return p.Sources.desired(ctx, p.Subject, catalog, ask, newReferences(p.Peers, &Subject{Instance: name}))
}

// DesiredOfFiles renders an app of one source, with a tree in the place of its repository. Nothing is cached.
func (p *Pass) DesiredOfFiles(ctx context.Context, tree source.Tree, revision string) (*Desired, error) {
	d := &Desired{Sources: p.App.Spec.AllSources(), Revisions: []string{revision}}
	if err := checkSources(p.Subject, d.Sources); err != nil {
		return nil, err
	}
	if len(d.Sources) > 1 || d.Sources[0].Chart != "" {
		return nil, InvalidSpec("files can stand in only for an app's one source, and not for a chart of a Helm repository")
	}
	catalog, err := p.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	reads := (&reader{Subject: p.Subject, catalog: catalog, notBefore: p.FetchedSince, references: newReferences(p.Peers, p.Subject)}).another()
	results, err := p.Sources.render(ctx, reads, d.Sources, []render.Content{{Tree: tree, Revision: revision, RepoURL: d.Sources[0].RepoURL}}, "", false)
	if err == nil {
		d.Output, err = p.output(results, catalog)
	}
	if err != nil {
		return nil, p.redactor(nil).error(err)
	}
	return d, nil
}

// Borrow learns the secrets that another memo of the same app knows. A pass may be using that one.
func (m *Memo) Borrow(other *Memo) { m.learn(other.learnt()) }

// Secrets returns a redactor that knows what went into the app's renders, and what some items hold.
func (s *Subject) Secrets(items []*plan.Item) (secrets *manifest.Redactor) {
	s.redactor(items).with(func(known *manifest.Redactor) { secrets = known })
	return secrets
}

// TakesSecrets reports whether an app's renders may be given secrets, as far as its switches and its status tell.
func TakesSecrets(app *argo.Application) bool {
	notes := app.Annotations
	return notes[SOPS] != "" || notes[HelmValuesFrom] != "" || notes[HelmLookup] != "" && !strings.EqualFold(notes[HelmLookup], "false") ||
		app.Status.SourceType == render.TypeScript || slices.Contains(app.Status.SourceTypes, render.TypeScript)
}

// Judge sets the health of live items that no comparison has covered.
func (p *Pass) Judge(items []*plan.Item) {
	p.Memo.init(p.Destination.Cluster.Built())
	slow := timeouts{}
	for _, item := range items {
		p.setHealth(item, slow)
	}
}

// ExternalURLs returns the addresses that an Ingress serves, and those that an object links to.
func ExternalURLs(body map[string]any) []string { return externalURLs(body) }

// Commit describes a revision of a Git source.
func (p *Pass) Commit(ctx context.Context, src argo.ApplicationSource, revision string) (git.Description, error) {
	if err := p.Limits().Source(src.RepoURL); err != nil {
		return git.Description{}, SpecError{err}
	}
	return p.Sources.Git.Describe(ctx, git.Request{
		URL: src.RepoURL, Access: p.Repositories.Access("git", src.RepoURL, p.Project.Name), Revision: revision, TagPrefix: src.TagPrefix, NotBefore: p.FetchedSince,
	})
}

// Chart returns the files of a version of a source's chart.
func (p *Pass) Chart(ctx context.Context, src argo.ApplicationSource, version string) (source.Tree, error) {
	if err := p.Limits().Source(src.RepoURL); err != nil {
		return nil, SpecError{err}
	}
	content, err := p.Sources.artifact(ctx, p.Subject, src, version, p.FetchedSince)
	return content.Tree, err
}
