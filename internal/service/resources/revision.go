package resources

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/source/oci"
)

// sourceOf returns the source that a query is about.
func sourceOf(app *argo.Application, q *rpc.RevisionQuery) (argo.ApplicationSource, error) {
	sources := app.Spec.AllSources()
	if q.VersionID != nil {
		i := slices.IndexFunc(app.Status.History, func(h argo.RevisionHistory) bool { return h.ID == int64(*q.VersionID) })
		if i < 0 {
			return argo.ApplicationSource{}, fmt.Errorf("the history of app %s has no entry %d", app.Name, *q.VersionID)
		}
		if sources = app.Status.History[i].Sources; len(sources) == 0 {
			sources = argo.ApplicationSources{app.Status.History[i].Source}
		}
	}
	if q.SourceIndex < 0 || int(q.SourceIndex) >= len(sources) {
		return argo.ApplicationSource{}, fmt.Errorf("app %s has %d sources, and so none with the index %d", app.Name, len(sources), q.SourceIndex)
	}
	return sources[q.SourceIndex], nil
}

// visitSource returns a view that the caller closes.
func (s service) visitSource(ctx context.Context, c *api.Caller, q *rpc.RevisionQuery, chart bool) (*view, argo.ApplicationSource, error) {
	app, err := s.App(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Get)
	if err != nil {
		return nil, argo.ApplicationSource{}, err
	}
	src, err := sourceOf(app, q)
	switch {
	case err != nil:
		return nil, src, &rpc.Error{Code: rpc.InvalidArgument, Err: err}
	case chart && src.Chart == "":
		return nil, src, rpc.Errorf(rpc.InvalidArgument, "that source of app %s is no chart of a Helm repository", app.Name)
	case !chart && (src.Chart != "" || oci.IsURL(src.RepoURL)):
		return nil, src, rpc.Errorf(rpc.InvalidArgument, "that source of app %s is no Git repository, and has no commits", app.Name)
	}
	v, err := s.visit(ctx, app, application.VisitOptions{Depth: application.Prepared})
	return v, src, err
}

func (s service) commit(ctx context.Context, c *api.Caller, q *rpc.RevisionQuery) (*rpc.RevisionMetadata, error) {
	v, src, err := s.visitSource(ctx, c, q, false)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	commit, err := v.Pass.Commit(ctx, src, q.Revision)
	if err != nil {
		return nil, failure(v.app, err)
	}
	return &rpc.RevisionMetadata{Author: commit.Author, Date: &metav1.Time{Time: commit.Date}, Tags: commit.Tags, Message: commit.Message}, nil
}

func (s service) chart(ctx context.Context, c *api.Caller, q *rpc.RevisionQuery) (*rpc.ChartDetails, error) {
	v, src, err := s.visitSource(ctx, c, q, true)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	files, err := v.Pass.Chart(ctx, src, q.Revision)
	if err != nil {
		return nil, failure(v.app, err)
	}
	var chart struct {
		Description, Home string
		Maintainers       []struct{ Name, Email string }
	}
	data, err := files.ReadFile("Chart.yaml")
	if err == nil {
		err = yaml.Unmarshal(data, &chart)
	}
	if err != nil {
		return nil, failure(v.app, fmt.Errorf("the Chart.yaml of %s %s: %w", src.Chart, q.Revision, err))
	}
	details := &rpc.ChartDetails{Description: chart.Description, Home: chart.Home}
	for _, maintainer := range chart.Maintainers {
		details.Maintainers = append(details.Maintainers, strings.TrimSpace(strings.TrimSuffix(maintainer.Name+" <"+maintainer.Email+">", "<>")))
	}
	return details, nil
}
