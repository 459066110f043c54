package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/controller/stack"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/policy"
)

// PlanRequest says what is to be planned.
type PlanRequest struct {
	// Input and Names, which are those of the cluster's apps, are the roots. With a Base there need be none: all of the cluster's are then.
	Input *Input
	Names []string
	// Base, if set, leaves out the apps that render the same at that revision, and takes in the children of the others.
	Base string
	// Revision, if set, is read in place of the working tree.
	Revision string
	// Dirs are where a clone is looked for, in order.
	Dirs []string
	// Prune, if set, stands in for each app's own policy.
	Prune *bool
	// Policies bind beside the cluster's.
	Policies *policy.Set
	// ToApply makes a plan that can be applied. User then returns who does that.
	ToApply bool
	User    func() string

	// saved is the plan that this one must equal, and sets are the cluster's that it has apps of.
	saved *report.Document
	sets  []types.NamespacedName
}

func (r *PlanRequest) whole() bool {
	return r.Base != "" && !r.Input.any() && len(r.Input.Stacks) == 0 && len(r.Names) == 0
}

// NeedsSets reports whether the session must have been opened with Options.Sets.
func (r *PlanRequest) NeedsSets() bool { return r.Base != "" || len(r.Input.Sets)+len(r.sets) > 0 }

// Plan is the plans of the apps that a request comes to.
type Plan struct {
	Document *report.Document
	// Notes are about no one app.
	Notes []string

	session   *Session
	request   PlanRequest
	revisions *revisions
	entries   map[string]*entry
	// leaving are the apps that their sets would delete.
	leaving []*entry
	// wrote is a time after the last write of the apps that have been applied.
	wrote time.Time
}

// entry is one app of a plan.
type entry struct {
	origin
	app *argo.Application
	// err is why it has no plan.
	err error
	// leaving says that the Application is deleted, and held why not yet.
	leaving bool
	held    string
	// parentOfApps says that its plan may delete Applications.
	parentOfApps bool
	// uncommitted says that it may read files which no commit has.
	uncommitted bool

	// stack is set if app only stands in for one. It then has an update, and no look or proposal.
	stack  *moor.Stack
	update *stack.Proposal

	look     *application.Look
	proposal *application.Proposal
	steps    []*plan.Step
	report   report.App
}

func (e *entry) id() string { return manifest.NameOf(e.app).String() }

// Plan writes nothing. What is wrong with single apps is in the document. A session makes one plan, which lasts until it is closed.
func (s *Session) Plan(ctx context.Context, request PlanRequest) (*Plan, error) {
	p := &Plan{session: s, request: request, revisions: &revisions{answers: map[ref]bool{}}, entries: map[string]*entry{}}
	p.Notes = slices.Clone(request.Input.Notes)
	if err := request.Policies.Err(); err != nil {
		p.Notes = append(p.Notes, "any write is denied: "+err.Error())
	}
	for _, name := range s.Unused {
		p.Notes = append(p.Notes, "the cluster has its own "+name+", which counts in place of the file's")
	}
	err := p.search(ctx)
	if s.clone = p.revisions.clone; err != nil {
		return nil, err
	}
	if request.saved != nil {
		maps.DeleteFunc(p.entries, func(_ string, e *entry) bool { return p.savedApp(e) == nil })
	}
	if request.ToApply {
		for _, e := range p.leaving {
			p.Notes = append(p.Notes, "app "+e.id()+" is no longer generated; only the controller deletes Applications")
		}
		p.leaving = nil
	}
	// Parents go first: what a deleted app lets go of, another may take.
	p.leave(p.leaving)
	p.each(ctx, func(e *entry) bool { return e.parentOfApps && !e.leaving })
	for found := true; found; found = p.leave(p.doomed()) {
		p.each(ctx, func(e *entry) bool { return e.leaving })
	}
	p.each(ctx, func(*entry) bool { return true })
	p.expectGroundwork()
	var apps []report.App
	for _, id := range slices.Sorted(maps.Keys(p.entries)) {
		apps = append(apps, p.entries[id].report)
	}
	p.Document = report.New(apps...)
	return p, context.Cause(ctx)
}

func (p *Plan) search(ctx context.Context) error {
	roots, err := p.roots()
	if err != nil {
		return err
	}
	var apps []*argo.Application
	var sets []*argo.ApplicationSet
	for _, root := range roots {
		if root.after != nil {
			apps = append(apps, root.after)
		} else {
			sets = append(sets, root.setAfter)
		}
	}
	stacks, err := p.stackEntries()
	if err != nil {
		return err
	}
	for _, e := range stacks {
		apps = append(apps, e.app)
	}
	if err := p.choose(ctx, refsOf(apps, sets)); err != nil {
		return err
	}
	sources, r := p.session.sources, p.revisions
	s := &search{Plan: p, whole: p.request.whole(), seen: map[string]bool{}}
	if sources.Choose = r.with(r.head); p.request.Base != "" {
		s.base = new(*sources)
		s.base.Choose = r.with(r.base)
		// It fails only on a pattern that is not valid.
		sockets, _ := filepath.Glob(filepath.Join(sources.Plugins.SocketDir, "*.sock"))
		s.plugins = len(sockets) > 0
		s.dateBack(roots)
	}
	if err := s.run(ctx, roots); err != nil {
		return err
	}
	p.enterStacks(stacks)
	if s.base != nil && r.url == "" && !r.used() {
		return errNotTheRepository
	}
	return nil
}

// leave puts the deletion of some apps in the place of their syncs. It reports whether any was news.
func (p *Plan) leave(entries []*entry) (news bool) {
	for _, e := range entries {
		if known := p.entries[e.id()]; known != nil && known.leaving {
			continue
		}
		delete(p.entries, e.id())
		stored := p.session.Plane.Apps.Stored(manifest.NameOf(e.app))
		gone := *cmp.Or(stored, e.app)
		gone.DeletionTimestamp = new(metav1.Now())
		if p.session.Plane.Apps.Assume(&gone); stored != nil {
			e.app, p.entries[e.id()], news = stored, e, true
		}
	}
	return news
}

// doomed returns the apps that the plans so far delete, themselves or with their set.
func (p *Plan) doomed() (entries []*entry) {
	if p.request.Base == "" {
		return nil
	}
	for _, e := range p.entries {
		for _, s := range e.steps {
			if !s.Removes() || s.Group != argo.GroupVersion.Group {
				continue
			}
			for _, app := range p.session.Plane.Apps.List() {
				owner := metav1.GetControllerOfNoCopy(app)
				from := origin{parent: e.id(), notes: []string{"its parent deletes the Application"}}
				if s.Kind == setKind && owner != nil && owner.UID == s.Live.UID {
					from.set, from.notes = s.Namespace+"/"+s.Name, []string{"the Application is deleted with its set"}
				} else if app.UID != s.Live.UID || manifest.NameOf(app) == manifest.NameOf(e.app) {
					continue
				}
				entries = append(entries, &entry{origin: from, app: app, leaving: true})
			}
		}
	}
	return entries
}

// each plans the chosen entries that have no report yet.
func (p *Plan) each(ctx context.Context, chosen func(*entry) bool) {
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, e := range p.entries {
		if e.report.Outcome != "" || !chosen(e) {
			continue
		}
		group.Go(func() error {
			switch agent, _ := p.session.Plane.AgentOf(e.app); {
			case agent != "":
				e.err = fmt.Errorf("it is deployed by agent %s, which alone sees its cluster. The hub's server can have it plan what is pushed: moor app plan %s [--revision BRANCH]",
					agent, strings.TrimPrefix(e.id(), p.session.Plane.Namespace+"/"))
			case e.err != nil:
			case e.stack != nil:
				e.err = p.planStack(ctx, e)
			case e.leaving:
				e.err = p.planDeletion(ctx, e)
			default:
				e.err = p.planSync(ctx, e)
			}
			if e.err != nil && e.stack != nil {
				e.report = failedStack(e)
			} else if e.err != nil {
				e.report = report.Failed(p.meta(e), e.err, nil)
			}
			return nil
		})
	}
	// No plan stops another.
	_ = group.Wait()
}

// lookOptions spare a plan that is only shown the work which its statuses have done.
func (p *Plan) lookOptions(app *argo.Application) application.LookOptions {
	switch {
	case p.request.ToApply:
		return application.LookOptions{CatalogSince: p.wrote}
	case p.request.Base != "":
		return application.LookOptions{TrustStatus: true, Settled: func(other *argo.Application) bool { return p.entries[manifest.NameOf(other).String()] == nil }}
	}
	own := map[string]bool{}
	for _, src := range app.Spec.AllSources() {
		own[manifest.NormalizeRepoURL(src.RepoURL)] = true
	}
	return application.LookOptions{Settled: func(other *argo.Application) bool {
		return other.Status.ReconciledAt != nil && p.entries[manifest.NameOf(other).String()] == nil &&
			!slices.ContainsFunc(other.Spec.AllSources(), func(src argo.ApplicationSource) bool { return own[manifest.NormalizeRepoURL(src.RepoURL)] })
	}}
}

func (p *Plan) planSync(ctx context.Context, e *entry) (err error) {
	if e.app.DeletionTimestamp != nil {
		return errors.New("the Application is being deleted")
	}
	if e.look, err = p.session.apps.Look(ctx, e.app, p.lookOptions(e.app)); err != nil {
		return err
	}
	options := application.SyncOptions{Prune: p.request.Prune, Policies: p.request.Policies, Uncommitted: p.revisions.isUncommitted(e.app)}
	if p.request.ToApply {
		options.Person = p.request.User
	}
	if saved := p.savedApp(e); saved != nil {
		options.Prune = pruneOf(saved)
	}
	if e.proposal, err = e.look.Propose(options); err != nil {
		return err
	}
	e.uncommitted, e.steps = options.Uncommitted, e.proposal.Plan.Steps
	p.describe(e)
	return nil
}

func (p *Plan) describe(e *entry) {
	meta := p.meta(e)
	if e.uncommitted {
		meta.Notes = append(meta.Notes, "with the uncommitted changes in the working tree")
	}
	if stored := p.session.Plane.Apps.Stored(manifest.NameOf(e.app)); p.request.ToApply && stored != nil && stored.Spec.SyncPolicy != nil && stored.Spec.SyncPolicy.Automated != nil {
		meta.Notes = append(meta.Notes, "the Application in the cluster syncs by itself, so a controller may undo what its own sources do not say")
	}
	e.report = report.Of(meta, e.proposal.Plan, e.proposal.Decision, e.proposal.Redactor, e.proposal.DigestKey)
}

func (p *Plan) planDeletion(ctx context.Context, e *entry) (err error) {
	preview := pipeline.Preview{Plan: &plan.Plan{}}
	if application.Cascades(e.app) {
		options := p.lookOptions(e.app)
		options.LiveOnly = true
		if e.look, err = p.session.apps.Look(ctx, e.app, options); err == nil {
			preview, err = e.look.PreviewCascade(p.request.Policies)
		}
	} else {
		e.notes = append(e.notes, "its objects stay, since it has no finalizer "+argo.ResourcesFinalizerName)
	}
	if err != nil {
		return err
	}
	if slices.Contains(e.app.Finalizers, argo.PreDeleteFinalizerName) || slices.Contains(e.app.Finalizers, argo.PostDeleteFinalizerName) {
		e.notes = append(e.notes, "its PreDelete and PostDelete hooks run too, and are not shown")
	}
	if manifest.Marks(e.app.Annotations).Protected() {
		preview.Decision.Denied = append(preview.Decision.Denied, gate.Objection{Reason: "the Application is protected by its annotation " + manifest.Protect})
	}
	preview.Decision.Closed = cmp.Or(preview.Decision.Closed, e.held)
	e.steps, e.report = preview.Plan.Steps, report.Of(p.meta(e), preview.Plan, preview.Decision, preview.Redactor, preview.DigestKey)
	if e.report.Outcome == report.NoChange {
		e.report.Outcome = report.Change
	}
	return nil
}

func (p *Plan) meta(e *entry) report.Meta {
	spec := &e.app.Spec
	meta := report.Meta{
		Name: e.app.Name, Namespace: e.app.Namespace, Project: spec.Project, File: e.file, Parent: e.parent, Set: e.set,
		Destination: report.Destination{Server: spec.Destination.Server, Name: spec.Destination.Name, Namespace: spec.Destination.Namespace},
		DependsOn:   application.DependsOn(e.app), Notes: slices.Clone(e.notes),
	}
	if e.look != nil {
		meta.Notes = append(meta.Notes, e.look.Notes...)
	}
	if e.leaving {
		return meta
	}
	for i, src := range spec.AllSources() {
		source := report.Source{RepoURL: src.RepoURL, Path: src.Path, Chart: src.Chart, TargetRevision: src.TargetRevision}
		if e.look != nil {
			source.Revision = e.look.Desired.Revisions[i]
		}
		if r := p.revisions; r.reads(src) && r.files {
			source.WorkTree = true
		} else if r.reads(src) {
			source.TargetRevision = cmp.Or(source.Revision, p.request.Revision)
		}
		meta.Sources = append(meta.Sources, source)
	}
	return meta
}
