package application

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

const (
	// standbyRefs is how old a standby's knowledge of a repository may be, for commits that a status names.
	standbyRefs = 30 * time.Second
	// orphanAge is how old a list of orphans may be.
	orphanAge = 10 * time.Second
)

// Depth is how far a visit goes.
type Depth int

// The depths.
const (
	// Compared renders the app and compares it.
	Compared Depth = iota
	// Tolerant is Compared, but sees only what the app tracks if it cannot be rendered.
	Tolerant
	// Rendered reads nothing of the app's objects.
	Rendered
	// Prepared only finds the app's project and destination.
	Prepared
)

// VisitOptions say what a visit sees. The zero value compares the app at its present commits.
type VisitOptions struct {
	Depth Depth
	// Reported takes the revisions that the app's status names, if that is about its present sources.
	Reported bool
	// Sources, if set, stand in for the spec's.
	Sources argo.ApplicationSources
	// Revisions, where not empty, stand in for the target revision of the source in the same place.
	Revisions []string
	// Fresh renders again whatever is cached.
	Fresh bool
	// Unsaved, if set, says that the app is not stored as it is given.
	Unsaved *pipeline.Unsaved
}

// Visit looks at a stored app for one call. Any number may run at once, also of one app, and none touches what the
// reconciler keeps. While the process leads they share its live cache. The caller closes the look.
func (v *Visitor) Visit(ctx context.Context, app *argo.Application, options VisitOptions) (*Look, error) {
	if options.Unsaved != nil {
		return v.visitUnsaved(ctx, app, options)
	}
	s := v.seats.take(app)
	aside := options.Fresh || options.Sources != nil || slices.ContainsFunc(options.Revisions, func(revision string) bool { return revision != "" })
	if s.st == nil || time.Since(s.since) > seatMemory {
		s.st, s.since = &state{}, time.Now()
	}
	st := s.st
	if aside {
		// What agreed with another revision must not count for the app's own.
		st = &state{}
	}
	l, err := v.sit(ctx, app, s, st)
	if err == nil && options.Depth != Prepared {
		err = l.visit(options, aside)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// renderOnce renders an app under a name that nothing else has, since a stored one may have its own.
func (v *Visitor) renderOnce(ctx context.Context, app *argo.Application, sources *pipeline.Sources) (*pipeline.Desired, error) {
	s := v.seats.fresh(app)
	s.uid = ""
	l, err := v.sit(ctx, app, s, &state{})
	if err != nil {
		l.Close()
		return nil, err
	}
	defer l.Close()
	l.Pass.Sources = cmp.Or(sources, l.Pass.Sources)
	return l.render(pipeline.Ask{}, true)
}

// sit returns a look that has seen nothing yet, also with an error. It has a controller of its own, which goes with it.
func (v *Visitor) sit(ctx context.Context, app *argo.Application, s *seat, st *state) (*Look, error) {
	c := v.c.shadow()
	if c.destinations = v.c.destinations; v.leads() {
		c.destinations = v.host.destinations
	}
	if v.host != nil {
		v.host.mu.Lock()
		if kept := v.host.states[manifest.NameOf(app)]; kept != nil && s.uid != "" {
			st.memo.Borrow(&kept.memo)
		}
		v.host.mu.Unlock()
	}
	c.states[manifest.NameOf(app)] = st
	r := c.newRun(ctx, st, app)
	l := &Look{Pass: r.pass, v: v, r: r, seat: s}
	if r.pass == nil {
		return l, r.invalid
	}
	if s.at != nil && s.at != c.destinations {
		s.at.forget(s.name)
	}
	s.at, r.view.attached = c.destinations, true
	if s.at.use(s.name, r.pass.Destination) != r.pass.Destination {
		st.memo.ForgetVerdicts()
	}
	guest := *r.pass.Destination
	guest.Cluster = guest.Cluster.Guest(s.name)
	r.pass.Destination, r.pass.Wait, r.pass.FetchedSince, r.pass.CatalogSince = &guest, nil, time.Now(), time.Time{}
	r.pass.Peers = fewerPeers{peers{c}, r, func(other *argo.Application) bool {
		return other.Status.ReconciledAt != nil && !shareRepository(app, other)
	}}
	return l, checkSpec(r.pass.Subject)
}

func (v *Visitor) leads() bool { return v.host != nil && v.host.leading.Load() }

func shareRepository(app, other *argo.Application) bool {
	return slices.ContainsFunc(app.Spec.AllSources(), func(ours argo.ApplicationSource) bool {
		return slices.ContainsFunc(other.Spec.AllSources(), func(theirs argo.ApplicationSource) bool {
			return manifest.NormalizeRepoURL(ours.RepoURL) == manifest.NormalizeRepoURL(theirs.RepoURL)
		})
	})
}

func (l *Look) visit(options VisitOptions, aside bool) error {
	r, ask := l.r, pipeline.Ask{Sources: options.Sources, Revisions: options.Revisions, Fresh: options.Fresh}
	if reported := reportedRevisions(r.app); options.Reported && !aside && reported != nil {
		// A leader has fetched them itself.
		if ask.Revisions, l.Pass.FetchedSince = reported, (time.Time{}); !l.v.leads() {
			l.Pass.FetchedSince = later(r.app.Status.ReconciledAt.Time, time.Now().Add(-standbyRefs))
		}
	}
	if r.view.desired, l.Fault = l.render(ask, aside); l.Fault != nil && (options.Depth != Tolerant || r.ctx.Err() != nil) {
		return l.Fault
	}
	if options.Depth != Rendered {
		if r.app.Status.ReconciledAt == nil {
			if err := l.sweep(r.app.CreationTimestamp.Time); err != nil {
				return r.explain(err)
			}
		}
		r.st.memo.Collect()
		if r.compare(); r.view.err != nil {
			return r.view.err
		}
	}
	l.takeView()
	return nil
}

func (l *Look) render(ask pipeline.Ask, aside bool) (desired *pipeline.Desired, err error) {
	r := l.r
	if !aside {
		desired, err = r.desired(ask)
	} else if desired, err = r.pass.DesiredAside(r.ctx, ask, l.seat.name); err == nil && desired.Unserved {
		r.pass.Rediscover(unservedRetry / 2)
		ask.Fresh = false
		desired, err = r.pass.DesiredAside(r.ctx, ask, l.seat.name)
	} else if err != nil && !errors.As(err, &pipeline.FetchError{}) {
		err = r.explain(err)
	}
	if err == nil {
		err = r.pass.CheckScope(desired.Output)
	}
	if err != nil {
		return nil, err
	}
	return desired, nil
}

// reportedRevisions returns the revisions that an app was last compared at, or nil if its sources were others then.
func reportedRevisions(app *argo.Application) []string {
	sync := app.Status.Sync
	revisions, sources := sync.Revisions, sync.ComparedTo.Sources
	if !app.Spec.HasMultipleSources() {
		revisions, sources = []string{sync.Revision}, argo.ApplicationSources{sync.ComparedTo.Source}
	}
	if app.Status.ReconciledAt == nil || len(revisions) != len(sources) || slices.Contains(revisions, "") || !manifest.EqualJSON(sources, app.Spec.AllSources()) {
		return nil
	}
	return revisions
}

// Close ends a visit. Nothing of the look's pass may be used afterwards.
func (l *Look) Close() {
	if l.seat == nil {
		return
	}
	s := l.seat
	l.seat = nil
	for key := range l.r.c.states {
		if s.uid != "" || key != manifest.NameOf(l.r.app) {
			s.rendered[manifest.InstanceName(key.Namespace, key.Name, l.r.c.plane.Namespace)] = true
		}
	}
	l.v.seats.leave(s, l.v.giveUp)
}

// Foreign reports whether an instance name is that of another app that exists.
func (l *Look) Foreign(instance string) bool {
	return instance != "" && instance != l.Pass.Instance && l.r.c.app(l.r.c.keyOfInstance(instance)) != nil
}

// Orphans returns the objects in the app's namespace that no app has, if its project asks for them. The look is a visit's.
func (l *Look) Orphans() ([]manifest.Key, error) {
	r, namespace := l.r, l.r.app.Spec.Destination.Namespace
	if r.pass.Project.Spec.OrphanedResources == nil {
		return nil, nil
	}
	r.pass.Destination.Cluster.Survey(l.seat.name, namespace)
	// The last sweep may be from before anyone asked.
	for _, age := range []time.Duration{orphanAge, 0} {
		sweep, err := r.pass.Sweep(r.ctx, time.Now().Add(-age))
		if err != nil {
			return nil, err
		}
		if loose, ok := sweep.Loose(namespace); ok {
			return orphans(loose, l.Items, r.pass.Limits(), func(instance string) bool { return r.c.app(r.c.keyOfInstance(instance)) != nil }), nil
		}
	}
	return nil, errors.New("the cluster's connection has changed")
}
