package live

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	sweepParallel = 8
	// sweepPatience is how long a kind may stay silent before the sweep goes on without it.
	sweepPatience = 10 * time.Second
	// brokenPatience is the same for a kind that the last sweep could not read.
	brokenPatience = 500 * time.Millisecond
)

// Sweep is a look at the metadata of all kinds. It finds what apps track outside
// the kinds that are watched: what an earlier controller left, and what the
// deletion of a Namespace would take along.
type Sweep struct {
	kinds map[string]map[schema.GroupKind]bool
	// occupants holds, for each namespace and app, one of the app's objects.
	occupants map[string]map[string]manifest.Key
	// Unread are the kinds that could not be listed.
	Unread []manifest.Resource
}

// Kinds returns the kinds of which an app tracks objects.
func (s *Sweep) Kinds(app string) []schema.GroupKind {
	return slices.Collect(maps.Keys(s.kinds[app]))
}

// Occupants returns the apps that track objects in a namespace, each with one of them.
func (s *Sweep) Occupants(namespace string) map[string]manifest.Key { return s.occupants[namespace] }

// Sweep returns a sweep that started at notBefore or later.
func (c *Cluster) Sweep(ctx context.Context, notBefore time.Time) (*Sweep, error) {
	return c.sweep.since(ctx, notBefore)
}

func (c *Cluster) readSweep() (*Sweep, error) {
	catalog, err := c.Catalog(c.ctx, time.Now().Add(-time.Second))
	if err != nil {
		return nil, err
	}
	sweep := &Sweep{kinds: map[string]map[schema.GroupKind]bool{}, occupants: map[string]map[string]manifest.Key{}}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(sweepParallel)
	read := 0
	for _, resource := range catalog.stored {
		if c.options.Excluded != nil && c.options.Excluded(resource.GroupKind()) {
			continue
		}
		patience := sweepPatience
		if slices.Contains(c.unread, resource) {
			patience = brokenPatience
		}
		group.Go(func() error {
			objects, err := c.trackedOf(resource, patience)
			mu.Lock()
			defer mu.Unlock()
			if err != nil && !apierrors.IsNotFound(err) {
				sweep.Unread = append(sweep.Unread, resource)
				return err
			}
			read++
			for _, object := range objects {
				sweep.add(object)
			}
			return nil
		})
	}
	// One broken kind is its own matter. All of them are an outage.
	if err := group.Wait(); err != nil && read == 0 {
		return nil, err
	}
	c.unread = sweep.Unread
	return sweep, nil
}

func (s *Sweep) add(object *manifest.Live) {
	if object.Dependent {
		return
	}
	if s.kinds[object.Owner] == nil {
		s.kinds[object.Owner] = map[schema.GroupKind]bool{}
	}
	s.kinds[object.Owner][object.GroupKind()] = true
	if object.Namespace != "" && !object.Deleting {
		if s.occupants[object.Namespace] == nil {
			s.occupants[object.Namespace] = map[string]manifest.Key{}
		}
		s.occupants[object.Namespace][object.Owner] = object.Key
	}
}

// trackedOf returns the objects of a kind that have an owner, perhaps without their content.
func (c *Cluster) trackedOf(resource manifest.Resource, patience time.Duration) ([]*manifest.Live, error) {
	if w := c.watchOf(resource.GroupVersionKind); w != nil {
		if objects, ok := w.store.tracked(); ok {
			return objects, nil
		}
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	silence := time.AfterFunc(patience, cancel)
	defer silence.Stop()
	var objects []*manifest.Live
	_, err := c.conn.list(ctx, resource.Path("", ""), url.Values{}, metadataOnly, func(data []byte) error {
		silence.Reset(sweepPatience)
		object, err := manifest.ParseLive(data, resource.GroupVersionKind, c.options.Tracking)
		if err == nil && object.Owner != "" {
			object.JSON = nil
			objects = append(objects, object)
		}
		return err
	})
	return objects, err
}
