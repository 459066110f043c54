package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render"
)

const (
	// parallel is how many apps are looked at side by side.
	parallel = 8
	// maxDepth ends a chain of apps that make ever new apps.
	maxDepth = 32
)

// origin is what led to an app or a set.
type origin struct {
	file, parent, set string
	notes             []string
}

// lead is an app or a set that a change may touch, as it is at the base and as it is to be. A new one has no before.
type lead struct {
	origin
	before, after       *argo.Application
	setBefore, setAfter *argo.ApplicationSet
}

// search finds the apps to plan, a generation at a time. It renders what it must, and watches nothing.
type search struct {
	*Plan
	// base reads the base. It is nil if every root is wanted, and no child.
	base *pipeline.Sources
	// whole says that all the cluster's apps and sets are roots.
	whole bool
	// plugins says that any folder may be claimed by a plugin, which reads what it likes.
	plugins bool

	mu   sync.Mutex
	next []lead
	seen map[string]bool
}

func (s *search) run(ctx context.Context, roots []lead) error {
	s.next = roots
	for depth := 0; len(s.next) > 0; depth++ {
		if depth == maxDepth {
			return fmt.Errorf("apps and ApplicationSets are nested more than %d deep", maxDepth)
		}
		generation := s.next
		s.next = nil
		for _, l := range generation {
			if l.after != nil && l.after != s.session.Plane.Apps.Stored(manifest.NameOf(l.after)) {
				s.session.Plane.Apps.Assume(l.after)
			}
		}
		var group errgroup.Group
		group.SetLimit(parallel)
		for _, l := range generation {
			group.Go(func() error {
				if l.after != nil {
					s.visit(ctx, l)
				} else {
					s.visitSet(ctx, l)
				}
				return ctx.Err()
			})
		}
		if err := group.Wait(); err != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// follow adds a lead to the next generation, once. Apps may manage themselves and each other.
func (s *search) follow(l lead) {
	var id string
	if l.after != nil {
		if s.whole && sameIntent(l.before, l.after) && s.session.Plane.Apps.Stored(manifest.NameOf(l.after)) != nil {
			return
		}
		id = manifest.NameOf(l.after).String() + intent(l.after)
	} else {
		id = setKind + manifest.NameOf(l.setAfter).String() + encode(l.setAfter.Spec)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.seen[id] {
		s.seen[id], s.next = true, append(s.next, l)
	}
}

func (s *search) note(e *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries[e.id()] = e
}

// visit finds out whether the change touches an app, and follows its children.
func (s *search) visit(ctx context.Context, l lead) {
	if s.base == nil {
		s.note(&entry{origin: l.origin, app: l.after})
		return
	}
	bound, same := s.revisions.extentOf(l.after), sameIntent(l.before, l.after)
	// A program in any repository may read the outputs of an app in this one.
	if usesTool(l.after, render.TypeScript) ||
		(s.plugins || usesTool(l.after, argo.ApplicationSourceTypePlugin)) && slices.ContainsFunc(l.after.Spec.AllSources(), s.revisions.reads) {
		bound.Unbounded = true
	}
	reached := !same || bound.Reached(s.revisions.changed)
	if !reached && (s.whole || !s.mayHaveChildren(l.after, bound.MayHold)) {
		return
	}
	after, err := s.session.apps.Render(ctx, l.after, s.session.sources)
	before := after
	if reached {
		if before = nil; l.before != nil {
			// One that cannot be rendered at the base differs.
			before, _ = s.session.apps.Render(ctx, l.before, s.base)
		}
	}
	// An app that cannot be rendered may hide children that the change touches.
	if err != nil || !same || before == nil || before.Digest != after.Digest {
		s.note(&entry{origin: l.origin, app: l.after, err: err, parentOfApps: listsApps(l.after) || s.childrenOf(l.after, before).any()})
	}
	if err == nil {
		s.followChildren(l, s.childrenOf(l.after, before), s.childrenOf(l.after, after))
	}
}

func usesTool(app *argo.Application, tool argo.ApplicationSourceType) bool {
	return app.Status.SourceType == tool || slices.Contains(app.Status.SourceTypes, tool)
}

// listsApps reports whether an app's status lists an app or a set.
func listsApps(app *argo.Application) bool {
	return slices.ContainsFunc(app.Status.Resources, func(r argo.ResourceStatus) bool {
		return r.Group == argo.GroupVersion.Group && strings.HasPrefix(r.Kind, manifest.ApplicationKind.Kind)
	})
}

// mayHaveChildren decides about an app that the change does not reach.
func (s *search) mayHaveChildren(app *argo.Application, mayHold func(text string) bool) bool {
	group := argo.GroupVersion.Group + "/v"
	switch stored := s.session.Plane.Apps.Stored(manifest.NameOf(app)); {
	case !s.session.apps.DeploysHome(app):
		return false
	case stored != nil && stored.Status.Sync.Status == argo.SyncStatusCodeSynced && sameIntent(stored, app):
		return listsApps(stored)
	}
	return strings.Contains(encode(app.Spec), group) || mayHold(group)
}

func (in *Input) any() bool { return len(in.Apps)+len(in.Sets) > 0 }

// childrenOf returns the apps, sets and projects that an app puts into the control plane.
func (s *search) childrenOf(app *argo.Application, desired *pipeline.Desired) *Input {
	children := &Input{}
	if desired == nil || !s.session.apps.DeploysHome(app) {
		return children
	}
	for _, o := range desired.Objects {
		if o.Group == argo.GroupVersion.Group && !o.Marks.IsHook() && s.session.Plane.Apps.Covers(o.Namespace) {
			// One that is not valid fails in the parent's own plan.
			_ = children.Add(o)
		}
	}
	return children
}

func (s *search) followChildren(parent lead, before, after *Input) {
	for _, project := range after.Given.Projects {
		if project.Namespace == s.session.Plane.Namespace {
			s.session.Plane.AssumeProject(project)
		}
	}
	from := origin{parent: manifest.NameOf(parent.after).String()}
	for _, app := range after.Apps {
		l := lead{origin: from, before: s.session.asStored(find(before.Apps, app)), after: s.session.asStored(app)}
		if manifest.NameOf(app) == manifest.NameOf(parent.after) {
			if l.origin = parent.origin; sameIntent(l.before, l.after) {
				continue
			}
		}
		s.follow(l)
	}
	for _, set := range after.Sets {
		l := lead{origin: from, setBefore: s.session.setAsStored(find(before.Sets, set)), setAfter: s.session.setAsStored(set)}
		if !s.whole || !sameSet(l) || s.session.sets.Stored(manifest.NameOf(set)) == nil {
			s.follow(l)
		}
	}
}

var errNotTheRepository = errors.New("no app has a source in the repository of this clone, so --base can tell nothing; compare its remotes with the apps' repoURL, and check --namespace")
