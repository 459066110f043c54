package application

import (
	"context"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/apply"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
)

// destinations are the clusters that apps deploy to.
type destinations struct {
	c *Controller

	mu    sync.Mutex
	local *destination
	// term ends with this process's leadership.
	term context.Context
}

// destination is a cluster under one identity, with the tracking that its cache was built for.
type destination struct {
	pipeline.Destination
	tracking manifest.Tracking
	stop     context.CancelFunc
}

func newDestinations(c *Controller) *destinations { return &destinations{c: c} }

// begin starts afresh, with caches that last until term ends.
func (ds *destinations) begin(term context.Context) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.term, ds.local = term, nil
}

// forget stops the watches that only an app needed.
func (ds *destinations) forget(instance string) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.local != nil {
		ds.local.Cluster.Follow(instance, nil)
	}
}

// of returns the destination of a subject that has all else.
func (ds *destinations) of(s *pipeline.Subject, current *control.Snapshot) (*pipeline.Destination, error) {
	d, tracking := s.App.Spec.Destination, current.Settings.Tracking
	switch server := strings.TrimSuffix(d.Server, "/"); {
	case d.Server != "" && d.Name != "":
		return nil, pipeline.InvalidSpec("spec.destination has both server and name; keep one")
	case d.Server == "" && d.Name == "":
		return nil, pipeline.InvalidSpec("spec.destination needs a server or a name")
	case d.Name != "" && d.Name != argo.KubernetesInClusterName:
		return nil, pipeline.InvalidSpec("spec.destination.name: there is no cluster %q. Remote clusters are not supported yet; the local one is %s",
			d.Name, argo.KubernetesInClusterName)
	case d.Server != "" && server != argo.KubernetesInternalAPIServerAddr:
		return nil, pipeline.InvalidSpec("spec.destination.server: there is no cluster %s. Remote clusters are not supported yet; the local one is %s",
			manifest.RedactURL(d.Server), argo.KubernetesInternalAPIServerAddr)
	}
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.local != nil && ds.local.tracking == tracking {
		return &ds.local.Destination, nil
	}
	local, plane := &destination{tracking: tracking}, ds.c.plane
	local.Server, local.Name = argo.KubernetesInternalAPIServerAddr, argo.KubernetesInClusterName
	ctx, stop := context.WithCancel(ds.term)
	local.stop = stop
	var err error
	local.Cluster, err = live.Connect(ctx, plane.Config, live.Options{
		Tracking: tracking, Changed: ds.c.objectChanged,
		Excluded: func(kind schema.GroupKind) bool { return plane.Current().Settings.Excluded(kind, local.Server) },
	})
	if err == nil {
		local.Writer, err = apply.New(plane.Config, local.Cluster)
	}
	if err != nil {
		stop()
		return nil, err
	}
	if ds.local != nil {
		ds.local.stop()
	}
	ds.local = local
	return &local.Destination, nil
}
