package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
)

// listPatience is how long a pass waits for a kind's first list before it calls the app Unknown.
const listPatience = 15 * time.Second

// Following says what a pass must see in the cluster.
type Following struct {
	// Outputs are the renderings that will be compared.
	Outputs []*Output
	// Kinds are those of which the app may still track objects.
	Kinds []schema.GroupKind
	// Namespace asks for the destination namespace too.
	Namespace bool
}

// Follow makes sure that all that the app uses is watched, and waits for first lists.
func (p *Pass) Follow(ctx context.Context, f Following) error {
	catalog, err := p.Catalog(ctx)
	if err != nil {
		return err
	}
	interest, rendered := live.Interest{}, map[schema.GroupKind]bool{}
	for _, output := range f.Outputs {
		for gvk, keys := range output.kinds {
			resource, served := catalog.Lookup(gvk)
			if !served {
				continue
			}
			rendered[gvk.GroupKind()] = true
			interest[resource] = union(interest[resource], keys)
		}
	}
	for _, kind := range f.Kinds {
		resource, served := catalog.Preferred(kind)
		switch {
		case rendered[kind] || p.excludes(kind) || kind == manifest.CRDKind:
		case served:
			interest[resource] = nil
		case catalog.Silent(kind.Group):
			err = fmt.Errorf("the server of API group %s does not answer, so the app's objects of kind %s cannot be seen", kind.Group, kind.Kind)
		}
	}
	if resource, ok := catalog.Preferred(manifest.NamespaceKind); ok && f.Namespace && p.Claim().Namespace != "" {
		interest[resource] = union(interest[resource], []manifest.Key{p.namespaceKey()})
	}
	if p.Settings.RespectRBAC {
		p.expect(interest, f.Outputs)
	}
	p.Memo.mu.Lock()
	for resource, keys := range p.Memo.watched {
		if _, served := catalog.Lookup(resource.GroupVersionKind); served {
			interest[resource] = union(interest[resource], keys)
		}
	}
	p.Memo.mu.Unlock()
	p.Destination.Cluster.Follow(p.Instance, interest)
	p.resources = p.resources[:0]
	for resource := range interest {
		p.resources = append(p.resources, resource)
	}
	p.awaitLists(ctx)
	return cmp.Or(p.Destination.Cluster.Reachable(), err)
}

// Followed returns the kinds that the last Follow has asked to be watched.
func (p *Pass) Followed() []manifest.Resource { return slices.Clone(p.resources) }

// CheckScope refuses an output with objects that the cluster's Secret puts out of reach.
func (p *Pass) CheckScope(output *Output) error {
	for _, object := range output.Objects {
		if err := p.Destination.Cluster.Admits(object.Key); err != nil {
			return SpecError{p.redactor(nil).error(err)}
		}
	}
	return nil
}

// expect adds the places where the app has objects that are not rendered by name.
// A list that is forbidden there must not pass for an empty one.
func (p *Pass) expect(interest live.Interest, outputs []*Output) {
	more := map[schema.GroupKind][]manifest.Key{}
	add := func(key manifest.Key) { more[key.GroupKind()] = append(more[key.GroupKind()], key) }
	for _, r := range p.App.Status.Resources {
		add(manifest.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace})
	}
	for _, output := range outputs {
		for _, object := range output.Objects {
			if object.Name == "" {
				add(object.Key)
			}
		}
	}
	for resource, keys := range interest {
		places := more[resource.GroupKind()]
		slices.SortFunc(places, manifest.Key.Compare)
		interest[resource] = union(keys, slices.Compact(places))
	}
}

func union(a, b []manifest.Key) []manifest.Key {
	if len(a) == 0 || slices.Equal(a, b) {
		return b
	}
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(a, b)), manifest.Key.Compare))
}

func (p *Pass) awaitLists(ctx context.Context) {
	for i, resource := range p.resources {
		select {
		case <-p.Destination.Cluster.Listing(resource):
			continue
		default:
		}
		p.wait(func() {
			ctx, cancel := context.WithTimeout(ctx, listPatience)
			defer cancel()
			for _, resource := range p.resources[i:] {
				select {
				case <-p.Destination.Cluster.Listing(resource):
				case <-ctx.Done():
				}
			}
		})
		return
	}
}

func (p *Pass) namespaceKey() manifest.Key {
	return manifest.Key{Kind: manifest.NamespaceKind.Kind, Name: p.Claim().Namespace}
}

// Sweep returns a look at all kinds that began at notBefore or later.
func (p *Pass) Sweep(ctx context.Context, notBefore time.Time) (sweep *live.Sweep, err error) {
	p.wait(func() { sweep, err = p.Destination.Cluster.Sweep(ctx, notBefore) })
	return sweep, err
}
