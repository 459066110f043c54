package application

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/apply"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/live/login"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/permission"
	"github.com/moorcd/moor/internal/settings"
)

const (
	// probeInterval is how often a remote cluster is probed, and how long it has to answer.
	probeInterval = 10 * time.Second
	// linger is how long a connection outlives its use, for the reconciles that have just picked it.
	linger = 30 * time.Second
)

// destinations are the clusters that apps deploy to. Nothing waits for a cluster while it holds mu.
type destinations struct {
	c *Controller

	mu sync.Mutex
	// term ends with this process's leadership.
	term        context.Context
	connections map[connectionID]*connection
	// used holds, by instance name, where each app was last compared.
	used map[string]usage
}

type usage struct {
	destination *pipeline.Destination
	// connection is nil if it was closed before the app got to use it.
	connection *connection
}

// connectionID is all that a live cache is built for.
type connectionID struct {
	name string
	// invalidated changes when someone asks for a new cache.
	invalidated string
	login       [32]byte
	tracking    manifest.Tracking
	respectRBAC bool
	// confined says that the installation, and no Secret, lists the namespaces.
	confined bool
}

func connectionIDOf(cluster settings.Cluster, s *settings.Settings) connectionID {
	return connectionID{cluster.Name, cluster.Annotations[argo.AnnotationKeyRefresh], s.Confine(cluster).Connection(), s.Tracking, s.RespectRBAC, s.Confines(cluster)}
}

// connection is a cluster under one login, with the cache that its apps share.
type connection struct {
	id       connectionID
	server   string
	config   *rest.Config
	view     *live.Cluster
	accounts map[string]*pipeline.Destination
	users    map[string]bool
	stop     context.CancelFunc
	since    time.Time
	// idle closes the connection if it has no users by then.
	idle *time.Timer
}

func newDestinations(c *Controller) *destinations {
	ds := &destinations{c: c}
	c.plane.OnChange(ds.retire)
	return ds
}

// begin starts afresh, with caches that last until term ends.
func (ds *destinations) begin(term context.Context) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.term, ds.connections, ds.used = term, map[connectionID]*connection{}, map[string]usage{}
}

// open returns a cluster as an account sees it. The pointer stays the same until its Secret or the settings change.
func (ds *destinations) open(cluster settings.Cluster, account string, s *settings.Settings) (*pipeline.Destination, error) {
	id := connectionIDOf(cluster, s)
	ds.mu.Lock()
	defer ds.mu.Unlock()
	conn := ds.connections[id]
	if conn == nil {
		var err error
		if conn, err = ds.connect(s.Confine(cluster), id); err != nil {
			return nil, fmt.Errorf("cluster %s: %w", cluster, err)
		}
		ds.connections[id] = conn
	}
	if len(conn.users) == 0 {
		conn.idle.Reset(linger)
	}
	if conn.accounts[account] == nil {
		view := conn.view.As(account)
		writer, err := apply.New(conn.config, view)
		if err != nil {
			return nil, fmt.Errorf("cluster %s: %w", cluster, err)
		}
		conn.accounts[account] = &pipeline.Destination{Server: cluster.Server, Name: cluster.Name, Cluster: view, Writer: writer}
	}
	return conn.accounts[account], nil
}

func (ds *destinations) connect(cluster settings.Cluster, id connectionID) (*connection, error) {
	plane := ds.c.plane
	config, err := login.Config(cluster, plane.Config)
	if err != nil {
		return nil, err
	}
	server := manifest.RedactURL(cluster.Server)
	config = rest.CopyConfig(config)
	config.Wrap(permission.Advising)
	config.Wrap(plane.Metrics.Requests(server))
	conn := &connection{id: id, since: time.Now(), server: cluster.Server, config: config, accounts: map[string]*pipeline.Destination{}, users: map[string]bool{}}
	options := live.Options{
		Name: cluster.String(), Tracking: id.tracking, RespectRBAC: id.respectRBAC,
		Scope:    live.Scope{Namespaces: cluster.Namespaces, ClusterResources: cluster.ClusterResources, Installed: id.confined},
		Excluded: func(kind schema.GroupKind) bool { return plane.Current().Settings.Excluded(kind, conn.server) },
		Changed:  ds.c.objectChanged, ReachChanged: func() { ds.reachChanged(conn) },
		Rewound: func(sign string) {
			ds.c.log.Warn("a cluster is listed anew, as its etcd may have been restored", "server", server, "sign", sign)
		},
		Observed: func(kind schema.GroupKind) { plane.Metrics.Event(server, kind.Group, kind.Kind) },
	}
	// Without the local cluster there is neither a Lease nor a status to write.
	if !cluster.Local() {
		options.Probe = probeInterval
	}
	for _, u := range ds.used {
		if u.destination.Server == cluster.Server && options.Known == nil {
			options.Known = u.destination.Cluster.Known()
		}
	}
	ctx, stop := context.WithCancel(ds.term)
	if conn.view, err = live.Connect(ctx, config, options); err != nil {
		stop()
		return nil, err
	}
	conn.stop, conn.idle = stop, time.AfterFunc(linger, func() { ds.closeIdle(conn) })
	return conn, nil
}

func (ds *destinations) reachChanged(conn *connection) {
	if err := conn.view.Reachable(); err != nil {
		ds.c.log.Warn("a cluster is unreachable", "server", conn.server, "error", err)
	} else {
		ds.c.log.Info("a cluster is back", "server", conn.server)
	}
	ds.mu.Lock()
	defer ds.mu.Unlock()
	for instance := range conn.users {
		ds.c.objectChanged(instance)
	}
}

// use notes where an app is compared, and returns where it was before, or nil.
func (ds *destinations) use(instance string, d *pipeline.Destination) *pipeline.Destination {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	before, now := ds.used[instance], usage{destination: d}
	if before.destination == d {
		return d
	}
	for _, conn := range ds.connections {
		if conn.accounts[d.Cluster.Account()] == d {
			now.connection, conn.users[instance] = conn, true
		}
	}
	if before.connection != now.connection {
		before.connection.leave(instance)
	}
	ds.used[instance] = now
	return before.destination
}

// forget stops the watches that only an app needed.
func (ds *destinations) forget(instance string) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.used[instance].connection.leave(instance)
	delete(ds.used, instance)
}

func (conn *connection) leave(instance string) {
	if conn == nil {
		return
	}
	conn.view.Follow(instance, nil)
	if delete(conn.users, instance); len(conn.users) == 0 {
		conn.idle.Reset(linger)
	}
}

func (ds *destinations) closeIdle(conn *connection) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if len(conn.users) > 0 {
		return
	}
	if conn.stop(); ds.connections[conn.id] == conn {
		delete(ds.connections, conn.id)
	}
}

// retire closes the connections that the settings no longer give. One that is
// only replaced lingers, so that a new login makes no app Unknown.
func (ds *destinations) retire(current *control.Snapshot) {
	clusters := slices.DeleteFunc(slices.Clone(current.Clusters.WithLocal()), func(cluster settings.Cluster) bool {
		return cluster.Err != nil || cluster.Agent || cluster.Local() && !current.Settings.InClusterEnabled
	})
	ids, servers := map[connectionID]bool{}, map[string]bool{}
	for _, cluster := range clusters {
		ids[connectionIDOf(cluster, current.Settings)], servers[cluster.Server] = true, true
	}
	ds.mu.Lock()
	defer ds.mu.Unlock()
	for id, conn := range ds.connections {
		if ids[id] {
			continue
		}
		if delete(ds.connections, id); servers[conn.server] {
			time.AfterFunc(linger, conn.stop)
		} else {
			conn.stop()
		}
	}
}
