package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/plan/report"
)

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
