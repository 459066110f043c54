package apps

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

const (
	// fetchPatience is how long a refresh may take beyond the limit on a render.
	fetchPatience = 90 * time.Second
	// leasePatience is how long the Lease may go without a renewal before a refresh is given up. A standby takes less to step in.
	leasePatience = 20 * time.Second
)

func (s *service) get(ctx context.Context, c *api.Caller, q *rpc.ApplicationQuery) (*argo.Application, error) {
	ref := api.AppRef{Name: q.Name, Namespace: q.AppNamespace}
	if projects := projectsOf(q); len(projects) > 1 {
		return nil, rpc.Errorf(rpc.InvalidArgument, "an app is in one project, and the request names %d", len(projects))
	} else if len(projects) == 1 {
		ref.Project = projects[0]
	}
	app, err := s.App(ctx, c, ref, access.Get)
	if err == nil && q.Refresh != "" {
		app, err = s.refresh(ctx, app, q.Refresh == string(argo.RefreshTypeHard))
	}
	if err != nil {
		return nil, err
	}
	// A refresh takes time, in which the app may have moved.
	if !c.May(access.Applications, access.Get, s.Object(app)) {
		return nil, api.ErrDenied
	}
	return shown(app), nil
}

// refresh has the controller compare an app with what Git has now, and returns the outcome.
func (s *service) refresh(ctx context.Context, app *argo.Application, hard bool) (*argo.Application, error) {
	if s.Visitor.Ignored(app) {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "app %s cannot be refreshed: it or its cluster has the annotation argocd.argoproj.io/skip-reconcile", app.Name)
	}
	limit := s.Plane.Current().Settings.Limits.RenderTime + fetchPatience
	ctx, cancel := context.WithTimeoutCause(ctx, limit, rpc.Errorf(rpc.DeadlineExceeded,
		"the controller has not refreshed app %s within %s; see the log of moor run", app.Name, limit))
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go s.mindLease(ctx, giveUp)

	// One that is under way may have asked Git before this call. The next has not, whoever asks for it.
	if refreshing(app) {
		if _, err := s.refreshed(ctx, app); err != nil {
			return nil, err
		}
	}
	asked, err := s.change(ctx, app, func(app *argo.Application) error {
		if hard {
			metav1.SetMetaDataAnnotation(&app.ObjectMeta, argo.AnnotationKeyRefresh, string(argo.RefreshTypeHard))
		} else if !refreshing(app) {
			metav1.SetMetaDataAnnotation(&app.ObjectMeta, argo.AnnotationKeyRefresh, string(argo.RefreshTypeNormal))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.refreshed(ctx, asked)
}

func refreshing(app *argo.Application) bool {
	return metav1.HasAnnotation(app.ObjectMeta, argo.AnnotationKeyRefresh)
}

// refreshed returns the first version of an app, from the one given on, that asks for no refresh.
func (s *service) refreshed(ctx context.Context, app *argo.Application) (*argo.Application, error) {
	s.echo(ctx, app)
	e, err := s.index.await(ctx, manifest.NameOf(app), func(e *entry) bool { return e == nil || e.version >= versionOf(app) && !refreshing(e.app) })
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return nil, rpc.Errorf(rpc.NotFound, "app %s was deleted during its refresh", app.Name)
	}
	return e.app.DeepCopy(), nil
}

// mindLease gives up when no controller has renewed the Lease for a while. It compares two looks, and no clocks.
func (s *service) mindLease(ctx context.Context, giveUp func(error)) {
	last, since := "", time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leasePatience / 8):
		}
		now, err := s.Plane.LeaseVersion(ctx, controller.LeaseName)
		if err != nil || now != last {
			last, since = now, time.Now()
		} else if time.Since(since) >= leasePatience {
			giveUp(rpc.Errorf(rpc.Unavailable, "no controller answers, so the app is not refreshed: nobody renews the Lease %s/%s. Check that moor run is running",
				s.Plane.Namespace, controller.LeaseName))
		}
	}
}
