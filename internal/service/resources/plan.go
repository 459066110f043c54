package resources

import (
	"cmp"
	"context"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func (s service) plan(ctx context.Context, c *api.Caller, q *rpc.PlanQuery) (*report.Document, error) {
	wanted := revisions{q.Revision, q.SourcePositions, q.Revisions}
	v, err := s.visitAt(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, wanted, application.VisitOptions{})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	if v.app.DeletionTimestamp != nil {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "app %s is being deleted, and will not sync again", v.app.Name)
	}
	// The visit has checked them.
	picked, _ := wanted.of(v.app)
	options := application.SyncOptions{Prune: q.Prune}
	if !application.Automated(v.app) || slices.ContainsFunc(picked, func(revision string) bool { return revision != "" }) {
		options.Person = func() string { return c.Name }
	}
	proposal, err := v.Propose(options)
	if err != nil {
		return nil, failure(v.app, err)
	}
	planned := report.Of(metaOf(v.app, picked, v.Look), proposal.Plan, proposal.Decision, proposal.Redactor, proposal.DigestKey)
	// A report may have hidden a part of a name.
	withheld := map[manifest.Key]string{}
	for key, reason := range v.withheld {
		key.Namespace, key.Name = proposal.Redactor.Name(key.Namespace), proposal.Redactor.Name(key.Name)
		withheld[key] = reason
	}
	for i := range planned.Steps {
		if step := &planned.Steps[i]; withheld[step.Key] != "" {
			step.Changes, step.Requests = nil, nil
			step.Notes = append(step.Notes, "its live fields are not shown: "+withheld[step.Key])
		}
	}
	return report.New(planned), nil
}

func metaOf(app *argo.Application, picked []string, look *application.Look) report.Meta {
	to := app.Spec.Destination
	meta := report.Meta{
		Name: app.Name, Namespace: app.Namespace, Project: app.Spec.Project, DependsOn: application.DependsOn(app), Notes: look.Notes,
		Destination: report.Destination{Server: to.Server, Name: to.Name, Namespace: to.Namespace},
	}
	for i, src := range app.Spec.AllSources() {
		meta.Sources = append(meta.Sources, report.Source{
			RepoURL: src.RepoURL, Path: src.Path, Chart: src.Chart, TargetRevision: cmp.Or(picked[i], src.TargetRevision), Revision: look.Desired.Revisions[i],
		})
	}
	return meta
}
