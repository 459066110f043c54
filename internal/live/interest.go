package live

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/manifest"
)

// Interest holds the kinds that an app uses, each with the objects that it renders.
type Interest map[manifest.Resource][]manifest.Key

// Follow replaces an app's interest, starting and stopping watches as needed. With nil the app is forgotten.
func (c *Cluster) Follow(app string, interest Interest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	app = cmp.Or(c.guest, app)
	before := c.interests[app]
	for resource, keys := range interest {
		k := c.kinds[resource.GroupVersionKind]
		if k == nil || k.resource.Plural != resource.Plural || k.resource.Namespaced != resource.Namespaced {
			if k != nil {
				k.stop()
			}
			k = c.startKind(resource)
			c.kinds[resource.GroupVersionKind] = k
			c.rejoin(k)
		}
		k.follow(app, keys)
	}
	for resource := range before {
		if k := c.kinds[resource.GroupVersionKind]; k != nil && !interest.has(resource.GroupVersionKind) && k.unfollow(app) {
			k.stop()
			delete(c.kinds, resource.GroupVersionKind)
		}
	}
	if c.interests[app] = interest; interest == nil {
		delete(c.interests, app)
		delete(c.surveys, app)
	}
}

// rejoin gives a new watch the followers of the one that it replaces.
func (c *cache) rejoin(k *kind) {
	for app, interest := range c.interests {
		for resource, keys := range interest {
			if resource.GroupVersionKind == k.resource.GroupVersionKind {
				k.follow(app, keys)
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

func (c *Cluster) kindOf(gvk schema.GroupVersionKind) *kind {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.kinds[gvk]
}

// Followed reports whether any app uses a kind.
func (c *Cluster) Followed(kind schema.GroupKind) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for gvk := range c.kinds {
		if gvk.GroupKind() == kind {
			return true
		}
	}
	return false
}

// Listing returns a channel that is closed once the first list of a followed kind has ended, well or badly.
func (c *Cluster) Listing(resource manifest.Resource) <-chan struct{} {
	if k := c.kindOf(resource.GroupVersionKind); k != nil {
		return k.listed
	}
	closed := make(chan struct{})
	close(closed)
	return closed
}
