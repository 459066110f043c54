package resources

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

const (
	parallelLists = 8
	// listPatience is how long a tree waits for one kind.
	listPatience = 10 * time.Second
)

var (
	podKind      = schema.GroupKind{Kind: "Pod"}
	revisionKind = schema.GroupKind{Group: "apps", Kind: "ControllerRevision"}
	claimKind    = schema.GroupKind{Kind: "PersistentVolumeClaim"}
)

// childKinds says what the objects of a kind may own. Other kinds of Kubernetes' own have no children, and a kind of anyone else's may have any.
var childKinds = map[string][]schema.GroupKind{
	"Deployment.apps":            {{Group: "apps", Kind: "ReplicaSet"}},
	"ReplicaSet.apps":            {podKind},
	"StatefulSet.apps":           {podKind, revisionKind, claimKind},
	"DaemonSet.apps":             {podKind, revisionKind},
	"CronJob.batch":              {{Group: "batch", Kind: "Job"}},
	"Job.batch":                  {podKind},
	"ReplicationController":      {podKind},
	"ApplicationSet.argoproj.io": {manifest.ApplicationKind},
	"Application.argoproj.io":    nil,
	"AppProject.argoproj.io":     nil,
}

// ownsAnything reports whether all kinds must be searched for an object's children. Others' controllers act on an Ingress and a Gateway.
func ownsAnything(kind schema.GroupKind) bool {
	_, known := childKinds[kind.String()]
	return !known && (!manifest.BuiltInGroup(kind.Group) || kind.Kind == "Ingress" || kind.Kind == "Gateway")
}

// Children returns the kinds that a tree reads below an object of some kind. With anything, it also tries all others.
func Children(kind schema.GroupKind) (kinds []schema.GroupKind, anything bool) {
	if ownsAnything(kind) {
		return []schema.GroupKind{podKind}, true
	}
	return childKinds[kind.String()], false
}

// member is one object of a tree.
type member struct {
	*plan.Item
	parents, children []*member
	// withheld, if set, is why no more than its name may be shown.
	withheld string
}

// family is an app's objects and all that they own.
type family struct {
	*view
	members []*member
	byUID   map[types.UID]*member
	notes   []string
	// versions holds, for each collection that has or is likely to get members, the version that was read.
	versions map[live.Collection]string

	mu sync.Mutex
	// read holds the collections that were listed, and owned what they have that names an owner, by that owner.
	read   map[live.Collection]bool
	owned  map[types.UID][]owned
	unread map[string]error
}

type owned struct {
	live.Collection
	object  *manifest.Live
	whole   bool
	version string
}

func ownersOf(object *manifest.Live) (uids []types.UID) {
	var head struct {
		Metadata struct{ OwnerReferences []struct{ UID types.UID } }
	}
	if object.Dependent && json.Unmarshal(object.JSON(), &head) == nil {
		for _, owner := range head.Metadata.OwnerReferences {
			uids = append(uids, owner.UID)
		}
	}
	return uids
}

// roots returns the family of just the objects that the app renders or tracks.
func (v *view) roots() *family {
	f := &family{
		view: v, byUID: map[types.UID]*member{}, versions: map[live.Collection]string{},
		read: map[live.Collection]bool{}, owned: map[types.UID][]owned{}, unread: map[string]error{},
	}
	for _, item := range v.Items {
		if !item.Implied && (item.Live != nil || item.Managed()) && v.Pass.Limits().Object(item.Key) == nil {
			f.add(&member{Item: item, withheld: v.withheld[item.Key]})
		}
	}
	return f
}

func (f *family) add(m *member) {
	if f.members = append(f.members, m); m.Live != nil {
		f.byUID[m.Live.UID] = m
	}
}

// grow adds the children of all members, generation by generation. A kind that cannot be listed is only noted.
func (f *family) grow(ctx context.Context) error {
	catalog, err := f.Pass.Catalog(ctx)
	if err != nil {
		return failure(f.app, err)
	}
	for generation := f.members; len(generation) > 0; {
		generation = slices.DeleteFunc(slices.Clone(generation), func(m *member) bool { return m.Live == nil || m.withheld != "" })
		wanted := map[live.Collection]bool{}
		for _, parent := range generation {
			f.collectionsBelow(parent, catalog, wanted)
		}
		f.list(ctx, wanted)
		known := len(f.members)
		f.adopt(ctx, generation)
		generation = f.members[known:]
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, m := range f.members {
		if m.Live == nil || m.withheld != "" {
			continue
		}
		for _, uid := range ownersOf(m.Live) {
			if parent := f.byUID[uid]; parent != nil && parent != m {
				m.parents, parent.children = append(m.parents, parent), append(parent.children, m)
			}
		}
	}
	if kinds := slices.Sorted(maps.Keys(f.unread)); len(kinds) > 0 {
		names := strings.Join(kinds[:min(len(kinds), 5)], ", ")
		if len(kinds) > 5 {
			names += fmt.Sprintf(" and %d more kinds", len(kinds)-5)
		}
		f.notes = append(f.notes, f.mask.Prose(fmt.Sprintf("children may be missing, since %s could not be listed: %v", names, f.unread[kinds[0]])))
	}
	return nil
}

// collectionsBelow adds where an object's children may be, each with whether they are likely to be there.
func (f *family) collectionsBelow(parent *member, catalog *live.Catalog, wanted map[live.Collection]bool) {
	add := func(resource manifest.Resource, likely bool) {
		of := live.Collection{Resource: resource, Namespace: parent.Namespace}
		if parent.Namespace == "" && resource.Namespaced {
			of.Namespace = f.app.Spec.Destination.Namespace
		}
		key := manifest.Key{Group: resource.Group, Kind: resource.Kind, Namespace: of.Namespace}
		if !f.read[of] && resource.Namespaced == (of.Namespace != "") && resource.Kind != "Event" && f.Pass.Limits().Object(key) == nil &&
			f.Pass.Destination.Cluster.Admits(key) == nil && !f.Pass.Settings.Excluded(resource.GroupKind(), f.Pass.Destination.Server) {
			wanted[of] = wanted[of] || likely
		}
	}
	for _, kind := range childKinds[parent.GroupKind().String()] {
		if resource, served := catalog.Preferred(kind); served {
			add(resource, true)
		}
	}
	if ownsAnything(parent.GroupKind()) {
		for _, resource := range catalog.Stored() {
			add(resource, resource.GroupKind() == podKind)
		}
	}
}

// list reads the likely collections whole, and of the others the metadata.
func (f *family) list(ctx context.Context, wanted map[live.Collection]bool) {
	var group errgroup.Group
	group.SetLimit(parallelLists)
	for of, whole := range wanted {
		f.read[of] = true
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, listPatience)
			defer cancel()
			var found []*manifest.Live
			version, err := f.Pass.Destination.Cluster.Scan(ctx, of, whole, func(object *manifest.Live) {
				if object.Dependent {
					found = append(found, object)
				}
			})
			f.mu.Lock()
			defer f.mu.Unlock()
			if err != nil && !apierrors.IsNotFound(err) {
				f.unread[of.Kind] = err
			} else if err == nil && whole {
				f.versions[of] = version
			}
			for _, object := range found {
				for _, uid := range ownersOf(object) {
					f.owned[uid] = append(f.owned[uid], owned{of, object, whole, version})
				}
			}
			return nil
		})
	}
	// Failures are in unread.
	_ = group.Wait()
}

// adopt makes members of the children of some.
func (f *family) adopt(ctx context.Context, parents []*member) {
	var items []*plan.Item
	var partial []*plan.Item
	seen := map[types.UID]bool{}
	for _, parent := range parents {
		for _, child := range f.owned[parent.Live.UID] {
			object := child.object
			if f.byUID[object.UID] != nil || seen[object.UID] || f.Foreign(object.Owner) || f.Pass.Limits().Object(object.Key) != nil {
				continue
			}
			item := &plan.Item{Key: object.Key, Resource: child.Resource, Live: object}
			seen[object.UID], f.versions[child.Collection], items = true, child.version, append(items, item)
			if !child.whole {
				partial = append(partial, item)
			}
		}
	}
	f.fetch(ctx, partial)
	for _, m := range f.judged(items) {
		f.add(m)
	}
}

// fetch reads the objects of some items afresh. One that is gone, or cannot be read, is left with none.
func (f *family) fetch(ctx context.Context, items []*plan.Item) {
	var group errgroup.Group
	group.SetLimit(parallelLists)
	for _, item := range items {
		group.Go(func() (err error) {
			if item.Live, err = f.Pass.Destination.Cluster.Fetch(ctx, item.Resource, item.Key); err != nil {
				f.mu.Lock()
				defer f.mu.Unlock()
				f.unread[item.Kind] = err
			}
			return nil
		})
	}
	// Failures are in unread.
	_ = group.Wait()
}

// judged returns members, with their health, of the items that have an object. The mask learns their secrets.
func (f *family) judged(items []*plan.Item) (members []*member) {
	items = slices.DeleteFunc(items, func(item *plan.Item) bool { return item.Live == nil })
	f.Pass.Judge(items)
	for _, item := range items {
		f.mask.AddLive(item.Live)
		members = append(members, &member{Item: item})
	}
	return members
}

// orphans returns the objects that the project reports as orphaned, and that which accepts.
func (f *family) orphans(ctx context.Context, which func(manifest.Key) bool) ([]*member, error) {
	keys, err := f.Orphans()
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	catalog, err := f.Pass.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	var items []*plan.Item
	for _, key := range keys {
		if resource, served := catalog.Preferred(key.GroupKind()); served && which(key) {
			items = append(items, &plan.Item{Key: key, Resource: resource})
		}
	}
	f.fetch(ctx, items)
	// The list may be older than an app's claim.
	return slices.DeleteFunc(f.judged(items), func(m *member) bool { return f.Foreign(m.Live.Owner) || f.byUID[m.Live.UID] != nil }), nil
}

// find returns the first object that matches, or nil. It reads children and orphans only if it must.
func (f *family) find(ctx context.Context, named func(manifest.Key) bool, uid types.UID) (*member, error) {
	first := func(members []*member) *member {
		for _, m := range members {
			if m.Live != nil && named(m.Key) && (uid == "" || m.Live.UID == uid) {
				return m
			}
		}
		return nil
	}
	if m := first(f.members); m != nil {
		return m, nil
	}
	if err := f.grow(ctx); err != nil {
		return nil, err
	}
	if m := first(f.members); m != nil {
		return m, nil
	}
	orphans, err := f.orphans(ctx, named)
	if err != nil {
		return nil, failure(f.app, err)
	}
	return first(orphans), nil
}
