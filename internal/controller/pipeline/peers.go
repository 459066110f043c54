package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/source/git"
)

// holds reports whether another app keeps an object that it tracks: it does while
// it exists, is not being deleted and, for all that Moor can tell, still renders it.
func (p *Pass) holds(ctx context.Context, owner string, key manifest.Key) bool {
	peer, err := p.Peers.Subject(owner)
	if err != nil {
		return true
	}
	if peer == nil || peer.Destination.Server != p.Destination.Server {
		return false
	}
	desired, err := p.desiredOf(ctx, peer, Ask{})
	return err != nil || desired.Find(key) != nil
}

// crdHolder returns another app that renders a CRD as it stands, or "". A CRD
// has no tracking mark, and two apps would otherwise overwrite it in turn.
func (p *Pass) crdHolder(ctx context.Context, item *plan.Item) string {
	for _, peer := range p.Peers.Others(p.Subject, nil) {
		if !renders(peer, peer.Memo.Latest(), item.Key) {
			continue
		}
		desired, err := p.desiredOf(ctx, peer, Ask{})
		if err != nil || desired.Find(item.Key) == nil {
			continue
		}
		if pair, err := diff.NewPair(desired.Find(item.Key), item.Live, diff.Options{}); err == nil {
			if result, err := pair.Guess(); err == nil && len(result.Changes) == 0 {
				return peer.Instance
			}
		}
	}
	return ""
}

// heirs is who takes over the objects that an app gives up.
type heirs struct {
	asked  map[manifest.Key]bool
	claims map[manifest.Key]*manifest.Claim
	doubt  string
	// newest is the app's own rendering at the commits that its spec names now, if that was asked for.
	newest *Desired
}

// findHeirs sets Heir on the items that another app renders and may have. It
// returns why that cannot be told, or "". With followsGit, the app itself is asked too.
func (p *Pass) findHeirs(ctx context.Context, items, all []*plan.Item, followsGit bool) string {
	if len(items) == 0 {
		return ""
	}
	if p.heirs == nil || slices.ContainsFunc(items, func(item *plan.Item) bool { return !p.heirs.asked[item.Key] }) {
		p.heirs = &heirs{asked: map[manifest.Key]bool{}, claims: map[manifest.Key]*manifest.Claim{}}
		for _, item := range items {
			p.heirs.asked[item.Key] = true
		}
		if followsGit {
			p.askSelf(ctx, items)
		}
		var children []*manifest.Live
		for _, item := range all {
			if item.GroupKind() == manifest.ApplicationKind && item.Managed() && item.Live != nil {
				children = append(children, item.Live)
			}
		}
		for _, peer := range p.Peers.Others(p.Subject, children) {
			p.askPeer(ctx, peer)
		}
	}
	for _, item := range items {
		item.Heir = p.heirs.claims[item.Key]
	}
	return p.heirs.doubt
}

// askSelf looks at the newest commit, which a running sync may be behind. An object that has moved away and back is in no peer.
func (p *Pass) askSelf(ctx context.Context, items []*plan.Item) {
	newest, err := p.Desired(ctx, Ask{})
	if err != nil {
		p.heirs.doubt = "the app's newest commit cannot be read, and may have what would be deleted"
		return
	}
	p.heirs.newest = newest
	if i := slices.IndexFunc(items, func(item *plan.Item) bool { return renders(p.Subject, newest, item.Key) }); i >= 0 {
		p.heirs.doubt = fmt.Sprintf("%s is back in Git", items[i].Key)
	}
}

// alongside returns the newest commits for a peer that follows the same branches with the same logins, or nil.
// Seen at different commits, no app might have an object that is on the move.
func (p *Pass) alongside(peer *Subject) (revisions []string) {
	newest := p.heirs.newest
	for _, src := range peer.App.Spec.AllSources() {
		i := p.sourceIndex(src)
		if newest == nil || i < 0 || !InGit(src) || newest.Sources[i].TargetRevision != src.TargetRevision || newest.Sources[i].TagPrefix != src.TagPrefix ||
			peer.Repositories.Access("git", src.RepoURL, peer.Project.Name).Digest() != p.Repositories.Access("git", src.RepoURL, p.Project.Name).Digest() {
			return nil
		}
		revisions = append(revisions, newest.Revisions[i])
	}
	return revisions
}

func (p *Pass) askPeer(ctx context.Context, peer *Subject) {
	related := slices.ContainsFunc(peer.App.Spec.AllSources(), func(s argo.ApplicationSource) bool { return p.sourceIndex(s) >= 0 })
	desired := peer.Memo.Latest()
	revisions := p.alongside(peer)
	var err error
	if related || desired == nil {
		// With its own credentials, the peer has its own list of refs.
		ask := Ask{Revisions: revisions}
		if related {
			ask.notBefore = p.FetchedSince
		}
		if desired, err = p.desiredOf(ctx, peer, ask); err != nil {
			desired = peer.Memo.Latest()
		}
	}
	claim, limits := peer.Claim(), peer.Limits()
	var unclaimed []manifest.Key
	for key := range p.heirs.asked {
		switch {
		case p.heirs.claims[key] != nil:
		case renders(peer, desired, key) && limits.Object(key) == nil:
			p.heirs.claims[key] = &claim
		default:
			unclaimed = append(unclaimed, key)
		}
	}
	// This app has just read those very commits, so the failure will pass.
	unread := revisions != nil && errors.As(err, &FetchError{}) && !errors.Is(err, git.ErrUntrusted)
	if err != nil && related && len(unclaimed) > 0 && p.heirs.doubt == "" && (unread || p.mayHaveMoved(ctx, peer, err, unclaimed)) {
		p.heirs.doubt = fmt.Sprintf("app %s of the same repository cannot be rendered, and may be about to take over what would be deleted", peer.Instance)
	}
}

// renders goes by a peer's status if it has never been rendered here.
func renders(peer *Subject, desired *Desired, key manifest.Key) bool {
	if desired != nil {
		object := desired.Find(key)
		return object != nil && !object.Marks.IsHook()
	}
	return slices.ContainsFunc(peer.App.Status.Resources, func(r argo.ResourceStatus) bool {
		return !r.RequiresPruning && !r.Hook && key == manifest.KeyOfResource(&r)
	})
}

// sourceIndex returns the place of the app's source in the same repository as another, or -1.
func (p *Pass) sourceIndex(other argo.ApplicationSource) int {
	return slices.IndexFunc(p.App.Spec.AllSources(), func(own argo.ApplicationSource) bool {
		return own.RepoURL == other.RepoURL || manifest.NormalizeRepoURL(own.RepoURL) == manifest.NormalizeRepoURL(other.RepoURL)
	})
}

// mayHaveMoved decides about a peer that fails to render. One that has been broken
// all along must not stop every prune in its repository; one that names an
// object, or that the same commit broke, may be where the object went.
func (p *Pass) mayHaveMoved(ctx context.Context, peer *Subject, failure error, keys []manifest.Key) bool {
	if errors.Is(failure, render.ErrPathNotFound) || errors.As(failure, &SpecError{}) || errors.As(failure, &FetchError{}) {
		return false
	}
	if broken := (*RenderError)(nil); errors.As(failure, &broken) && mentions(broken.Content.Tree, broken.Path, keys) {
		return true
	}
	p.Memo.mu.Lock()
	previous := p.Memo.previous
	p.Memo.mu.Unlock()
	if history := p.App.Status.History; previous == nil && len(history) > 0 {
		previous = RevisionsOf(history[len(history)-1])
	}
	sources := peer.App.Spec.AllSources()
	before, moved := make([]string, len(sources)), false
	for i, src := range sources {
		if j := p.sourceIndex(src); j >= 0 && j < len(previous) && p.App.Spec.AllSources()[j].TargetRevision == src.TargetRevision {
			before[i], moved = previous[j], true
		}
	}
	if !moved || p.App.DeletionTimestamp != nil {
		return false
	}
	_, err := p.desiredOf(ctx, peer, Ask{Revisions: before})
	return err == nil || errors.Is(err, render.ErrPathNotFound)
}

// mentions reports whether a file below dir names one of the objects.
func mentions(tree fs.FS, dir string, keys []manifest.Key) bool {
	const maxFiles, maxBytes = 2000, 1 << 20
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = regexp.QuoteMeta(key.Name)
	}
	pattern, err := regexp.Compile(`\bname["']?\s*:\s*["']?(` + strings.Join(names, "|") + `)(["'\s,}]|$)`)
	if err != nil {
		return true
	}
	found, files := false, 0
	// What cannot be read names nothing.
	_ = fs.WalkDir(tree, path.Clean(dir), func(name string, entry fs.DirEntry, err error) error {
		if files++; err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && info.Size() < maxBytes {
				data, _ := fs.ReadFile(tree, name)
				found = pattern.Match(data)
			}
		}
		if found || files > maxFiles {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
