// Package live knows what is in a cluster. It watches only the kinds that some
// app uses, each failing alone, and keeps whole only the objects that an app
// tracks or renders. It cannot write.
package live

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/manifest"
)

// Options configure a Cluster.
type Options struct {
	// Tracking says how objects name their app.
	Tracking manifest.Tracking
	// Excluded names the kinds that a sweep leaves out. If unset, none is.
	Excluded func(schema.GroupKind) bool
	// Changed is called with an app's instance name when anything that it follows
	// changes, a watch's failure and recovery included. It must not block.
	Changed func(app string)
}

// Cluster is the view of one destination under one identity.
type Cluster struct {
	ctx     context.Context
	conn    *Conn
	options Options
	catalog shared[*Catalog]
	sweep   shared[*Sweep]
	// unread is what the last sweep could not list. Only the running sweep touches it.
	unread []manifest.Resource

	mu        sync.RWMutex
	watches   map[schema.GroupVersionKind]*watch
	interests map[string]Interest
}

// Connect returns a view that lives until ctx ends. It makes no request yet.
func Connect(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	conn, err := dialReadOnly(config)
	if err != nil {
		return nil, err
	}
	bounded := *conn.client
	bounded.Timeout = requestLimit
	client, err := discovery.NewDiscoveryClientForConfigAndClient(config, &bounded)
	if err != nil {
		return nil, fmt.Errorf("discovery client: %w", err)
	}
	if options.Changed == nil {
		options.Changed = func(string) {}
	}
	c := &Cluster{
		ctx: ctx, conn: conn, options: options,
		watches: map[schema.GroupVersionKind]*watch{}, interests: map[string]Interest{},
	}
	c.catalog.read = (&discoverer{client: client}).read
	c.sweep.read, c.sweep.rest = c.readSweep, 2
	return c, nil
}

// Interest holds the kinds that an app uses, each with the objects that it renders.
type Interest map[manifest.Resource][]manifest.Key

// Follow replaces an app's interest, starting and stopping watches as needed. With nil the app is forgotten.
func (c *Cluster) Follow(app string, interest Interest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.interests[app]
	for resource, keys := range interest {
		w := c.watches[resource.GroupVersionKind]
		if w == nil || w.resource.Plural != resource.Plural {
			if w != nil {
				w.stop()
			}
			w = c.startWatch(resource)
			c.watches[resource.GroupVersionKind] = w
			c.rejoin(w)
		}
		w.store.follow(app, keys)
	}
	for resource := range before {
		if w := c.watches[resource.GroupVersionKind]; w != nil && !interest.has(resource.GroupVersionKind) && w.store.unfollow(app) {
			w.stop()
			delete(c.watches, resource.GroupVersionKind)
		}
	}
	if c.interests[app] = interest; interest == nil {
		delete(c.interests, app)
	}
}

// rejoin gives a new watch the followers of the one that it replaces.
func (c *Cluster) rejoin(w *watch) {
	for app, interest := range c.interests {
		for resource, keys := range interest {
			if resource.GroupVersionKind == w.resource.GroupVersionKind {
				w.store.follow(app, keys)
			}
		}
	}
}

func (i Interest) has(gvk schema.GroupVersionKind) bool {
	for resource := range i {
		if resource.GroupVersionKind == gvk {
			return true
		}
	}
	return false
}

func (c *Cluster) watchOf(gvk schema.GroupVersionKind) *watch {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.watches[gvk]
}

// Followed reports whether any app uses a kind.
func (c *Cluster) Followed(kind schema.GroupKind) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for gvk := range c.watches {
		if gvk.GroupKind() == kind {
			return true
		}
	}
	return false
}

// Listing returns a channel that is closed once the first list of a followed kind has ended, well or badly.
func (c *Cluster) Listing(resource manifest.Resource) <-chan struct{} {
	if w := c.watchOf(resource.GroupVersionKind); w != nil {
		return w.listed
	}
	closed := make(chan struct{})
	close(closed)
	return closed
}

// Objects returns the objects of a followed kind that an app tracks or renders.
// It fails if the watch is unsynced or failing, when nothing can be said about the kind.
func (c *Cluster) Objects(ctx context.Context, app string, resource manifest.Resource) ([]*manifest.Live, error) {
	w := c.watchOf(resource.GroupVersionKind)
	if w == nil {
		return nil, fmt.Errorf("%s is not watched", resource.GroupKind())
	}
	objects, unread, err := w.store.objectsOf(app)
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", resource.GroupKind(), err)
	}
	for _, key := range unread {
		object, err := c.Read(ctx, resource, key)
		if err != nil {
			return nil, err
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// Get returns an object, or nil if there is none: from the cache if some app follows it, else from the API server.
func (c *Cluster) Get(ctx context.Context, resource manifest.Resource, key manifest.Key) (*manifest.Live, error) {
	if w := c.watchOf(resource.GroupVersionKind); w != nil {
		if object, known := w.store.get(key); known {
			return object, nil
		}
	}
	return c.Read(ctx, resource, key)
}

// Read gets an object from the API server, or nil if there is none, and brings the cache up to date.
func (c *Cluster) Read(ctx context.Context, resource manifest.Resource, key manifest.Key) (*manifest.Live, error) {
	data, err := c.conn.Send(ctx, manifest.Request{Method: http.MethodGet, Path: resource.Path(key.Namespace, key.Name)})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", key, err)
	}
	return c.Record(resource, data)
}

// Record takes in the API server's answer to a write, so that nobody acts on
// the older object while the watch is behind.
func (c *Cluster) Record(resource manifest.Resource, data []byte) (*manifest.Live, error) {
	object, err := manifest.ParseLive(data, resource.GroupVersionKind, c.options.Tracking)
	if err != nil {
		return nil, err
	}
	if w := c.watchOf(resource.GroupVersionKind); w != nil {
		w.store.record(object)
	}
	return object, nil
}

// RecordDeletion notes that the API server has agreed to delete an object.
func (c *Cluster) RecordDeletion(object *manifest.Live) {
	if w := c.watchOf(object.GVK()); w != nil {
		w.store.markDeleting(object)
	}
}

// DryRun asks what a request would do.
func (c *Cluster) DryRun(ctx context.Context, request manifest.Request) ([]byte, error) {
	return c.conn.Send(ctx, request.DryRun())
}

// Pods reads the pods of a namespace that match a label selector. Nothing is kept.
func (c *Cluster) Pods(ctx context.Context, namespace, selector string) ([]*manifest.Live, error) {
	resource := manifest.Resource{GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: "Pod"}, Plural: "pods"}
	return c.list(ctx, resource, namespace, url.Values{"labelSelector": {selector}})
}

// List reads the objects of a kind in a namespace, or only the one of a name. Nothing is kept.
func (c *Cluster) List(ctx context.Context, resource manifest.Resource, namespace, name string) ([]*manifest.Live, error) {
	query := url.Values{}
	if name != "" {
		query.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", name).String())
	}
	return c.list(ctx, resource, namespace, query)
}

func (c *Cluster) list(ctx context.Context, resource manifest.Resource, namespace string, query url.Values) ([]*manifest.Live, error) {
	var objects []*manifest.Live
	_, err := c.conn.list(ctx, resource.Path(namespace, ""), query, "application/json", func(data []byte) error {
		object, err := manifest.ParseLive(data, resource.GroupVersionKind, c.options.Tracking)
		objects = append(objects, object)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list %s in namespace %q: %w", resource.Plural, namespace, err)
	}
	return objects, nil
}
