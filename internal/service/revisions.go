package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/extent"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/internal/source/oci"
)

// ref is a revision of a repository, as a spec names it.
type ref struct{ url, revision string }

// revisions say what is read in place of what, in the one repository that a plan is about.
type revisions struct {
	// clone is nil if the repository is not at hand. url is its address, if a root names it.
	clone *git.WorkTree
	url   string
	// branches, unless empty, are the only ones that head and base stand for. pins are pinned revisions that they stand for too.
	branches []string
	pins     []ref

	head, base pipeline.Choice
	// files says that head is the working tree.
	files bool
	// tree is head's, if that was needed. changed are the paths at which baseTree differs from it, and uncommitted those at which HEAD does.
	tree, baseTree       source.Tree
	changed, uncommitted []string

	mu      sync.Mutex
	answers map[ref]bool
}

func isGit(src argo.ApplicationSource) bool { return src.Chart == "" && !oci.IsURL(src.RepoURL) }

var repoURLField = regexp.MustCompile(`"repoURL":"([^"{]+)"`)

// refsOf returns the Git sources of apps, and the repositories that sets name anywhere.
func refsOf(apps []*argo.Application, sets []*argo.ApplicationSet) (refs []ref) {
	seen := map[ref]bool{}
	add := func(r ref) {
		if !seen[r] {
			seen[r], refs = true, append(refs, r)
		}
	}
	for _, app := range apps {
		for _, src := range app.Spec.AllSources() {
			if isGit(src) {
				add(ref{src.RepoURL, src.TargetRevision})
			}
		}
	}
	for _, set := range sets {
		for _, src := range set.Spec.Template.Spec.AllSources() {
			if isGit(src) && !strings.Contains(src.RepoURL+src.TargetRevision, "{{") {
				add(ref{src.RepoURL, src.TargetRevision})
			}
		}
		for _, match := range repoURLField.FindAllStringSubmatch(encode(set.Spec.Generators), -1) {
			add(ref{url: match[1]})
		}
	}
	return refs
}

// encode returns the JSON of what was decoded from JSON, which cannot fail.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// choose finds the repository, and what the request wants read of it.
func (p *Plan) choose(ctx context.Context, refs []ref) error {
	r, request := p.revisions, &p.request
	if err := p.findClone(ctx, refs); err != nil {
		return err
	}
	if r.clone == nil && request.Base == "" && request.Revision == "" {
		return nil
	}
	if r.clone == nil {
		switch {
		case request.Revision == "":
			return errors.New("--base compares with the working tree, and this is no clone of an app's repository; go to one, or add --revision")
		case len(refs) == 0:
			return errors.New("--revision: no app has a Git source; for a chart or an artifact, change its targetRevision")
		case slices.ContainsFunc(refs, func(other ref) bool { return !git.SameRepository(other.url, refs[0].url) }):
			return errors.New("--revision: the apps have sources in several repositories; run this in a clone of the one that you mean")
		}
		r.url = refs[0].url
	}
	refs = slices.DeleteFunc(slices.Clone(refs), func(other ref) bool { return !r.concerns(other.url) })
	if request.Revision != "" && request.Base == "" {
		r.pins = refs
	}
	if err := p.chooseHead(ctx); err != nil || request.Base == "" {
		return err
	}
	var err error
	if r.base, err = r.lookUp(ctx, request.Base); err == nil {
		r.narrow(ctx, request.Base, refs)
		r.baseTree, err = p.open(ctx, r.base)
	}
	if err != nil {
		return fmt.Errorf("--base %s: %w", request.Base, err)
	}
	if r.tree, err = p.open(ctx, r.head); err != nil {
		return fmt.Errorf("--revision %s: %w", request.Revision, err)
	}
	r.changed, err = git.Changed(r.baseTree, r.tree)
	return err
}

// findClone takes the first work tree that holds a root's source. A base needs none to: a child's may be there.
func (p *Plan) findClone(ctx context.Context, refs []ref) error {
	r := p.revisions
	var first *git.WorkTree
	for _, dir := range p.request.Dirs {
		clone, err := git.OpenWorkTree(ctx, dir)
		if err != nil {
			p.Notes = append(p.Notes, "no working tree is used: "+err.Error())
		}
		if err != nil || clone == nil {
			continue
		}
		if i := slices.IndexFunc(refs, func(source ref) bool { return clone.Clones(source.url) }); i >= 0 {
			r.clone, r.url = clone, refs[i].url
			return nil
		}
		first = cmp.Or(first, clone)
	}
	if p.request.Base != "" && p.request.Revision == "" {
		r.clone = first
	}
	return ctx.Err()
}

func (p *Plan) chooseHead(ctx context.Context) (err error) {
	r := p.revisions
	if p.request.Revision != "" {
		r.head, err = r.lookUp(ctx, p.request.Revision)
		return err
	}
	files, err := r.clone.Files(ctx)
	if err != nil {
		return fmt.Errorf("read the working tree: %w", err)
	}
	last, err := r.clone.Commit(ctx, "HEAD")
	if err != nil {
		return err
	}
	r.head, r.files = pipeline.Choice{Revision: files.SHA, Local: files, Uncommitted: !files.Equal(last)}, true
	if r.tree = p.local(files); last == nil {
		r.uncommitted = []string{"."}
		return nil
	}
	r.uncommitted, err = git.Changed(p.local(last), r.tree)
	return err
}

// lookUp finds a revision in the clone, or leaves it to the server.
func (r *revisions) lookUp(ctx context.Context, revision string) (pipeline.Choice, error) {
	if r.clone != nil {
		if local, err := r.clone.Commit(ctx, revision); local != nil && err == nil {
			return pipeline.Choice{Revision: local.SHA, Local: local}, nil
		} else if err != nil {
			return pipeline.Choice{}, err
		}
	}
	return pipeline.Choice{Revision: strings.TrimPrefix(revision, "origin/")}, nil
}

// narrow leaves out the apps of other branches, if the base is a branch that some app follows: a merge into it would not reach them.
func (r *revisions) narrow(ctx context.Context, base string, refs []ref) {
	if r.clone == nil {
		return
	}
	branch, standard := r.clone.Branch(base), r.clone.DefaultBranch()
	if r.base.Local == nil {
		branch = r.base.Revision
	}
	branches := []string{branch}
	if standard == "" || standard == branch {
		branches = append(branches, "HEAD")
	}
	if branch != "" && slices.ContainsFunc(refs, func(source ref) bool { return slices.Contains(branches, branchOf(source.revision)) }) {
		r.branches = slices.Concat(branches, []string{r.clone.CurrentBranch(ctx)})
	}
}

func branchOf(revision string) string {
	return cmp.Or(strings.TrimPrefix(strings.TrimSpace(revision), "refs/heads/"), "HEAD")
}

// local returns a tree of the clone, whose submodules cannot be read.
func (p *Plan) local(local *git.Local) source.Tree {
	return p.session.sources.Git.Open(local, git.Request{}).Tree
}

// open returns a tree for finding out what has changed. No app is rendered from it.
func (p *Plan) open(ctx context.Context, choice pipeline.Choice) (source.Tree, error) {
	if choice.Local != nil {
		return p.local(choice.Local), nil
	}
	if p.revisions.url == "" {
		return nil, errors.New("the clone has no such revision")
	}
	current := p.session.Plane.Current()
	reader := pipeline.Reader{Project: &argo.AppProject{}, Settings: current.Settings, Repositories: current.Repositories}
	for _, app := range p.session.Plane.Apps.List() {
		if slices.ContainsFunc(app.Spec.AllSources(), p.revisions.reads) {
			// The login may be a project's own.
			reader.Project.ObjectMeta = metav1.ObjectMeta{Name: app.Spec.Project}
		}
	}
	files, err := p.session.sources.Files(ctx, reader, p.revisions.url, choice.Revision, time.Time{})
	if err != nil && p.revisions.clone != nil {
		return nil, fmt.Errorf("the clone has no such revision, and: %w", err)
	}
	tree, _ := files.(source.Tree)
	return tree, err
}

func (r *revisions) concerns(url string) bool {
	if r.clone != nil {
		return r.clone.Clones(url)
	}
	return r.url != "" && git.SameRepository(r.url, url)
}

// replaces reports whether head and base stand for a revision. A tag or a commit stays what it is.
func (r *revisions) replaces(source ref) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	answer, known := r.answers[source]
	if !known {
		answer = r.concerns(source.url) && (slices.Contains(r.pins, source) ||
			!r.clone.Pinned(source.revision) && (len(r.branches) == 0 || slices.Contains(r.branches, branchOf(source.revision))))
		r.answers[source] = answer
	}
	return answer
}

func (r *revisions) reads(src argo.ApplicationSource) bool {
	return isGit(src) && r.replaces(ref{src.RepoURL, src.TargetRevision})
}

// used reports whether anything that was asked about is in the repository.
func (r *revisions) used() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for source := range r.answers {
		if r.concerns(source.url) {
			return true
		}
	}
	return false
}

// with returns a pipeline.Sources.Choose for one side.
func (r *revisions) with(side pipeline.Choice) func(repoURL, revision string) pipeline.Choice {
	return func(repoURL, revision string) pipeline.Choice {
		if r.replaces(ref{repoURL, revision}) {
			return side
		}
		return pipeline.Choice{}
	}
}

// extentOf bounds what an app reads of head.
func (r *revisions) extentOf(app *argo.Application) *extent.Extent {
	name := ""
	if r.url != "" {
		name = path.Base(manifest.NormalizeRepoURL(r.url))
	}
	return extent.Repository{Tree: r.tree, Is: r.reads, Name: name}.Of(app.Spec.AllSources())
}

// isUncommitted reports whether an app may read something that no commit has.
func (r *revisions) isUncommitted(app *argo.Application) bool {
	return len(r.uncommitted) > 0 && r.extentOf(app).Reached(r.uncommitted)
}
