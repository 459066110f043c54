package service

import (
	"cmp"
	"context"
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
	"github.com/moorcd/moor/internal/controller/stack"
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
