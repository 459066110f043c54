package resources

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

const (
	// treeRest is the least time between two readings of a watched tree.
	treeRest = 250 * time.Millisecond
	// treeRecheck is the most: nothing tells of a new kind of child, of an orphan, or of a right that has gone.
	treeRecheck = 10 * time.Second
	maxOrphans  = 500
)

func (s service) tree(ctx context.Context, c *api.Caller, q *rpc.ResourcesQuery) (*rpc.ApplicationTree, error) {
	tree, _, err := s.readTree(ctx, c, q)
	return tree, err
}

func (s service) readTree(ctx context.Context, c *api.Caller, q *rpc.ResourcesQuery) (*rpc.ApplicationTree, *family, error) {
	app, err := s.App(ctx, c, appOf(q), access.Get)
	if err != nil {
		return nil, nil, err
	}
	v, err := s.visit(ctx, app, asReported)
	if err != nil {
		return nil, nil, err
	}
	defer v.Close()
	f := v.roots()
	if err := f.grow(ctx); err != nil {
		return nil, nil, err
	}
	count := 0
	orphans, err := f.orphans(ctx, func(manifest.Key) bool { count++; return count <= maxOrphans })
	tree := &rpc.ApplicationTree{Nodes: nodesOf(f.members, v.mask), OrphanedNodes: nodesOf(orphans, v.mask), Notes: f.notes}
	if err != nil {
		tree.Notes = append(tree.Notes, "orphans could not be looked for: "+v.mask.Prose(err.Error()))
	} else if count > maxOrphans {
		tree.Notes = append(tree.Notes, "there are more orphans than are shown")
	}
	if v.Fault != nil {
		tree.Notes = append(tree.Notes, "objects that are only in Git are left out, since the app cannot be rendered: "+v.mask.Prose(v.Fault.Error()))
	}
	return tree, f, nil
}

func nodesOf(members []*member, m *mask) (nodes []rpc.ResourceNode) {
	for _, member := range members {
		nodes = append(nodes, nodeOf(member, m))
	}
	slices.SortFunc(nodes, func(a, b rpc.ResourceNode) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return nodes
}

func (s service) watchTree(ctx context.Context, c *api.Caller, q *rpc.ResourcesQuery, send func(*rpc.ApplicationTree) error) error {
	var sent *rpc.ApplicationTree
	for {
		started := time.Now()
		tree, f, err := s.readTree(ctx, c, q)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(tree, sent) {
			if sent, err = tree, send(tree); err != nil {
				return err
			}
		}
		// A tree that is slow to read is read less often.
		if s.awaitChange(ctx, f, max(treeRest, 2*time.Since(started))); ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// awaitChange returns, no sooner than after rest, when a member or the app's status has changed.
func (s service) awaitChange(ctx context.Context, f *family, rest time.Duration) {
	rested := time.After(rest)
	waiting, changed := context.WithTimeout(ctx, treeRecheck)
	var watches sync.WaitGroup
	for of, version := range f.versions {
		watches.Go(func() {
			err := f.Pass.Destination.Cluster.AwaitChange(waiting, of, version, func(object *manifest.Live) bool {
				return f.byUID[object.UID] != nil || slices.ContainsFunc(ownersOf(object), func(uid types.UID) bool { return f.byUID[uid] != nil })
			})
			// A kind that cannot be watched waits for the recheck.
			if err == nil {
				changed()
			}
		})
	}
	key, tick := types.NamespacedName{Namespace: f.app.Namespace, Name: f.app.Name}, time.NewTicker(treeRest)
	defer tick.Stop()
	for waiting.Err() == nil {
		select {
		case <-waiting.Done():
		case <-tick.C:
			if app := s.Plane.Apps.Stored(key); app == nil || app.ResourceVersion != f.app.ResourceVersion {
				changed()
			}
		}
	}
	changed()
	watches.Wait()
	select {
	case <-rested:
	case <-ctx.Done():
	}
}
