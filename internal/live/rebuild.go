package live

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Built returns when the cache was made or last rebuilt. What was learnt from it before, by resourceVersion or by a sweep, is void.
func (c *Cluster) Built() time.Time {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.built
}

func (c *Cluster) notBeforeBuilt(t time.Time) time.Time {
	if built := c.Built(); t.Before(built) {
		return built
	}
	return t
}

// rebuild drops all that the cache knows of a cluster that has shown a sign of a restore, and lists each followed kind anew. It makes
// new stores, as what is under way may still reach the old ones. If asker has ended it does nothing, so watches that meet one restore rebuild once.
func (c *cache) rebuild(asker context.Context, sign string) {
	c.mu.Lock()
	if asker.Err() != nil {
		c.mu.Unlock()
		return
	}
	c.built = time.Now()
	for gvk, k := range c.kinds {
		k.stop()
		c.kinds[gvk] = c.startKind(k.resource)
		c.rejoin(c.kinds[gvk])
	}
	apps := slices.Collect(maps.Keys(c.interests))
	c.mu.Unlock()
	for _, app := range apps {
		c.options.Changed(app)
	}
	if c.options.Rewound != nil {
		c.options.Rewound(sign)
	}
}
