package application

import (
	"errors"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

// of returns the destination of a subject that has all else, and gives it the cluster's labels. It makes no request.
func (ds *destinations) of(s *pipeline.Subject, current *control.Snapshot) (*pipeline.Destination, error) {
	cluster, err := clusterFor(s.App, s.Project, current)
	if err != nil {
		return nil, pipeline.InvalidSpec("spec.destination: %w", destinationError{err})
	}
	if cluster.Agent {
		return nil, errElsewhere(s.App, cluster.Name)
	}
	account, err := accountFor(s.App, s.Project, cluster.Server, current.Settings)
	if err != nil {
		return nil, pipeline.InvalidSpec("project %s: %w", s.Project.Name, err)
	}
	s.ClusterLabels = cluster.Labels
	destination, err := ds.open(cluster, account, current.Settings)
	if err != nil {
		return nil, destinationError{err}
	}
	return destination, nil
}

func clusterFor(app *argo.Application, project *argo.AppProject, current *control.Snapshot) (settings.Cluster, error) {
	cluster, err := current.Clusters.Find(app.Spec.Destination.Server, app.Spec.Destination.Name, project.Name)
	switch {
	case err != nil:
	case cluster.Local() && !current.Settings.InClusterEnabled:
		err = errors.New("the cluster that Moor runs against is disabled by cluster.inClusterEnabled in argocd-cm")
	case project.Spec.PermitOnlyProjectScopedClusters && cluster.Project != project.Name:
		err = errors.New("cluster " + cluster.String() + " is not permitted in project " + project.Name +
			": it sets permitOnlyProjectScopedClusters, and the cluster's Secret does not name the project")
	}
	return cluster, err
}

// clusterSkipped reports whether the Secret of an app's cluster asks for its apps to be left alone.
func clusterSkipped(app *argo.Application, current *control.Snapshot) bool {
	if current == nil || len(current.Clusters) == 0 {
		return false
	}
	// A Secret that is not valid is still returned.
	cluster, _ := current.Clusters.Find(app.Spec.Destination.Server, app.Spec.Destination.Name, projectName(app))
	return isTrue(cluster.Annotations[skipReconcile])
}

// attach makes the app a user of its cluster, and drops what it knew of another cluster or under another login.
func (r *run) attach() {
	if r.view.attached {
		return
	}
	r.view.attached = true
	r.ctx = r.pass.Waiting(r.ctx)
	now := r.pass.Destination
	before := r.c.destinations.use(r.pass.Instance, now)
	built := now.Cluster.Built()
	rebuilt := !built.Equal(r.st.cacheBuilt)
	if r.st.cacheBuilt = built; before == now {
		if rebuilt {
			// A restore may have brought back objects of kinds that the app has done with.
			r.st.setSweepSince(built)
		}
		return
	}
	r.st.memo.ForgetVerdicts()
	if before != nil && (before.Server != now.Server || !manifest.EqualJSON(before.Cluster.Scope(), now.Cluster.Scope())) {
		r.st.setSweepSince(time.Now())
	}
}

// explain puts an outage in the place of an error, or of none: whatever was worked out during one may rest on failed requests.
func (r *run) explain(err error) error {
	outage := r.pass.Destination.Cluster.Reachable()
	if outage == nil || errors.As(err, &pipeline.SpecError{}) {
		return err
	}
	r.st.memo.ForgetVerdicts()
	return outage
}
