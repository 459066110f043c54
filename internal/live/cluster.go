// Package live knows what is in a cluster. It watches only the kinds that some
// app uses, each failing alone, and keeps whole only the objects that an app
// tracks or renders. It cannot write.
package live

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/manifest"
)

// Options configure a Cluster.
type Options struct {
	// Name is what messages call the cluster.
	Name string
	// Tracking says how objects name their app.
	Tracking manifest.Tracking
	Scope    Scope
	// Excluded names the kinds that a sweep leaves out. If unset, none is.
	Excluded func(schema.GroupKind) bool
	// RespectRBAC takes a list that is forbidden for an empty one, for the apps whose Interest names nothing in it.
	RespectRBAC bool
	// Changed is called with an app's instance name when anything that it follows
	// changes, a watch's failure and recovery included. It must not block.
	Changed func(app string)
	// Observed, if set, is told of each change that a watch reports.
	Observed func(schema.GroupKind)
	// Known, if set, is what an earlier view of the cluster found it to serve. It stands in for what does not answer.
	Known *Catalog
	// Probe is how often the cluster is asked whether it is there, and how long it
	// has to answer. If unset it never is, and each request and watch fails by itself.
	Probe time.Duration
	// ReachChanged, if set, is called when the cluster has gone or is back. It must not block.
	ReachChanged func()
	// Rewound, if set, is told why a probed cluster's cache has rebuilt itself. It must not block.
	Rewound func(sign string)
}

// Cluster is the view of one destination for one account.
type Cluster struct {
	*cache
	account string
	// acting makes the requests that the account answers for.
	acting *Conn
	// guest, if set, is the name under which the view follows, whatever app it asks about.
	guest string
}

// cache is what all accounts share. It is filled under the login of the cluster itself.
type cache struct {
	ctx     context.Context
	link    *link
	conn    *Conn
	options Options
	catalog shared[*Catalog]
	sweep   shared[*Sweep]
	// unread is what the last sweep could not list. Only the running sweep touches it.
	unread []manifest.Resource

	mu sync.RWMutex
	// built is when the cache was made, or last rebuilt.
	built     time.Time
	kinds     map[schema.GroupVersionKind]*kind
	interests map[string]Interest
	// surveys holds the namespace in which an app asks for loose objects.
	surveys map[string]string
}

// Connect returns a view that lives until ctx ends. It makes no request yet.
func Connect(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	conn, err := dialReadOnly(config)
	if err != nil {
		return nil, err
	}
	if options.Changed == nil {
		options.Changed = func(string) {}
	}
	c := &Cluster{cache: &cache{
		ctx: ctx, link: newLink(ctx, conn, options), options: options, built: time.Now(),
		kinds: map[schema.GroupVersionKind]*kind{}, interests: map[string]Interest{}, surveys: map[string]string{},
	}}
	if c.link != nil {
		c.link.audit = (&auditor{cache: c.cache, conn: conn}).audit
	}
	c.conn = conn.For(c)
	c.acting = c.conn
	bounded := *c.conn.client
	bounded.Timeout = requestLimit
	client, err := discovery.NewDiscoveryClientForConfigAndClient(config, &bounded)
	if err != nil {
		return nil, fmt.Errorf("discovery client: %w", err)
	}
	c.catalog.read = (&discoverer{client: client, link: c.link, last: options.Known}).read
	c.sweep.read, c.sweep.rest = c.readSweep, 2
	return c, nil
}

// As returns a view of the same cache in which DryRun, Fetch and List impersonate a user. With "" they do not.
func (c *Cluster) As(account string) *Cluster {
	acting := *c.conn
	acting.account = account
	return &Cluster{cache: c.cache, account: account, acting: &acting}
}

// Guest returns a view whose interest is kept under a name of its own, so that it leaves that of its app as it is.
// Changed is told that name, and Follow of that name with nil forgets it.
func (c *Cluster) Guest(name string) *Cluster {
	guest := *c
	guest.guest = name
	return &guest
}

// Account returns the user that the view impersonates, or "".
func (c *Cluster) Account() string { return c.account }

// Objects returns the objects of a followed kind that an app tracks or renders.
// It fails if the watch is unsynced or failing, when nothing can be said about the kind.
func (c *Cluster) Objects(ctx context.Context, app string, resource manifest.Resource) ([]*manifest.Live, error) {
	k := c.kindOf(resource.GroupVersionKind)
	if k == nil {
		return nil, fmt.Errorf("%s is not watched", resource.GroupKind())
	}
	if err := c.Reachable(); err != nil {
		return nil, err
	}
	var objects []*manifest.Live
	follower := cmp.Or(c.guest, app)
	for _, w := range k.parts {
		some, unread, err := w.store.objectsFor(app, follower)
		if apierrors.IsForbidden(err) && c.options.RespectRBAC && !w.store.expects(follower) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("watch %s: %w", resource.GroupKind(), err)
		}
		objects = append(objects, some...)
		for _, key := range unread {
			object, err := c.Read(ctx, resource, key)
			if err != nil {
				return nil, err
			}
			if object != nil {
				objects = append(objects, object)
			}
		}
	}
	return objects, nil
}

// Get returns an object, or nil if there is none: from the cache if some app follows it, else from the API server.
func (c *Cluster) Get(ctx context.Context, resource manifest.Resource, key manifest.Key) (*manifest.Live, error) {
	if s := c.kindOf(resource.GroupVersionKind).storeOf(key.Namespace); s != nil {
		if object, known := s.get(key); known {
			return object, nil
		}
	}
	return c.Read(ctx, resource, key)
}

// Read gets an object from the API server, or nil if there is none, and brings the cache up to date.
func (c *Cluster) Read(ctx context.Context, resource manifest.Resource, key manifest.Key) (*manifest.Live, error) {
	return c.read(ctx, c.conn, resource, key)
}

// Fetch is Read under the view's account.
func (c *Cluster) Fetch(ctx context.Context, resource manifest.Resource, key manifest.Key) (*manifest.Live, error) {
	return c.read(ctx, c.acting, resource, key)
}

func (c *Cluster) read(ctx context.Context, conn *Conn, resource manifest.Resource, key manifest.Key) (*manifest.Live, error) {
	if err := c.Admits(key); err != nil {
		return nil, err
	}
	data, err := conn.Send(ctx, manifest.Request{Method: http.MethodGet, Path: resource.Path(key.Namespace, key.Name)})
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
	if s := c.kindOf(resource.GroupVersionKind).storeOf(object.Namespace); s != nil {
		s.record(object)
	}
	return object, nil
}

// RecordDeletion notes that the API server has agreed to delete an object.
func (c *Cluster) RecordDeletion(object *manifest.Live) {
	if s := c.kindOf(object.GVK()).storeOf(object.Namespace); s != nil {
		s.markDeleting(object)
	}
}

// DryRun asks what a request of the view's account would do.
func (c *Cluster) DryRun(ctx context.Context, request manifest.Request) ([]byte, error) {
	return c.acting.Send(ctx, request.DryRun())
}

// Pods reads the pods of a namespace that match a label selector. Nothing is kept.
func (c *Cluster) Pods(ctx context.Context, namespace, selector string) ([]*manifest.Live, error) {
	resource := manifest.Resource{GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: "Pod"}, Plural: "pods"}
	return c.list(ctx, c.conn, resource, namespace, url.Values{"labelSelector": {selector}})
}

// List reads the objects of a kind in a namespace, under the view's account. Nothing is kept.
func (c *Cluster) List(ctx context.Context, resource manifest.Resource, namespace string) ([]*manifest.Live, error) {
	return c.list(ctx, c.acting, resource, namespace, url.Values{})
}

func (c *Cluster) list(ctx context.Context, conn *Conn, resource manifest.Resource, namespace string, query url.Values) ([]*manifest.Live, error) {
	if err := c.Admits(manifest.Key{Group: resource.Group, Kind: resource.Kind, Namespace: namespace, Name: "*"}); err != nil {
		return nil, err
	}
	var objects []*manifest.Live
	_, err := conn.list(ctx, resource.Path(namespace, ""), query, "application/json", func(data []byte) error {
		object, err := manifest.ParseLive(data, resource.GroupVersionKind, c.options.Tracking)
		objects = append(objects, object)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list %s in namespace %q: %w", resource.Plural, namespace, err)
	}
	return objects, nil
}
