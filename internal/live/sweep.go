package live

import (
	"cmp"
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
	// sheltered holds, for each namespace, one protected object that an app tracks.
	sheltered map[string]manifest.Key
	// Unread are the kinds that could not be listed.
	Unread []manifest.Resource

	scope Scope
	// loose has an entry for each namespace that was surveyed.
	loose map[string][]Loose
}

// Kinds returns the kinds of which an app tracks objects.
func (s *Sweep) Kinds(app string) []schema.GroupKind {
	return slices.Collect(maps.Keys(s.kinds[app]))
}

// Occupants returns the apps that track objects in a namespace, each with one of them.
func (s *Sweep) Occupants(namespace string) map[string]manifest.Key { return s.occupants[namespace] }

// Sheltered returns, by namespace, one of the protected objects that apps track there.
func (s *Sweep) Sheltered() map[string]manifest.Key { return s.sheltered }

// Covers reports whether the sweep has looked into a namespace.
func (s *Sweep) Covers(namespace string) bool { return s.scope.Has(namespace) }

// Sweep returns a sweep that started at notBefore or later.
func (c *Cluster) Sweep(ctx context.Context, notBefore time.Time) (*Sweep, error) {
	return c.sweep.since(ctx, c.notBeforeBuilt(notBefore))
}

func (c *Cluster) readSweep() (*Sweep, error) {
	catalog, err := c.Catalog(c.ctx, time.Now().Add(-time.Second))
	if err != nil {
		return nil, err
	}
	up, err := c.link.check(c.ctx)
	if err != nil {
		return nil, err
	}
	surveyed := c.surveyed()
	sweep := &Sweep{
		kinds: map[string]map[schema.GroupKind]bool{}, occupants: map[string]map[string]manifest.Key{},
		scope: c.Scope(), loose: map[string][]Loose{}, sheltered: map[string]manifest.Key{},
	}
	for namespace := range surveyed {
		sweep.loose[namespace] = nil
	}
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
		for _, namespace := range c.Scope().parts(resource) {
			group.Go(func() error {
				found, err := c.look(resource, namespace, surveyed, patience)
				mu.Lock()
				defer mu.Unlock()
				if err != nil && !apierrors.IsNotFound(err) {
					if !slices.Contains(sweep.Unread, resource) {
						sweep.Unread = append(sweep.Unread, resource)
					}
					return err
				}
				read++
				for _, object := range found.tracked {
					sweep.add(object)
				}
				for _, object := range found.loose {
					sweep.addLoose(object)
				}
				return nil
			})
		}
	}
	// One broken kind is its own matter. All of them are an outage.
	if err := group.Wait(); err != nil && (read == 0 || up.Err() != nil) {
		return nil, cmp.Or(context.Cause(up), err)
	}
	c.unread = sweep.Unread
	return sweep, nil
}

func (s *Sweep) add(object *manifest.Live) {
	if object.Namespace != "" && !object.Deleting && object.Marks.Protected() {
		s.sheltered[object.Namespace] = object.Key
	}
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

// findings are the objects of one kind that have an owner, perhaps without their content, and the loose ones.
type findings struct {
	tracked []*manifest.Live
	loose   []Loose
}

// look goes through a kind in a namespace or, with "", in the whole cluster.
func (c *Cluster) look(resource manifest.Resource, namespace string, surveyed surveyed, patience time.Duration) (found findings, err error) {
	// A watch knows too little of the objects that nobody tracks.
	survey := resource.Namespaced && (namespace == "" && len(surveyed) > 0 || surveyed.has(namespace))
	if s := c.kindOf(resource.GroupVersionKind).storeOf(namespace); s != nil && !survey {
		if objects, ok := s.tracked(); ok {
			return findings{tracked: objects}, nil
		}
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	silence := time.AfterFunc(patience, cancel)
	defer silence.Stop()
	_, err = c.conn.list(ctx, resource.Path(namespace, ""), url.Values{}, metadataOnly, func(data []byte) error {
		silence.Reset(sweepPatience)
		object, err := manifest.ParseLive(data, resource.GroupVersionKind, c.options.Tracking)
		if err != nil {
			return err
		}
		if survey && surveyed.has(object.Namespace) && standsAlone(object) {
			found.loose = append(found.loose, Loose{object.Key, object.Owner})
		}
		if object.Owner != "" {
			found.tracked = append(found.tracked, object.Bare())
		}
		return nil
	})
	return found, err
}
