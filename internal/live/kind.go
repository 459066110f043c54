package live

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/moorcd/moor/internal/manifest"
)

// kind is all that is watched of one kind: the whole cluster, or each namespace of the scope.
type kind struct {
	resource manifest.Resource
	// parts are in the order of the scope, and do not change.
	parts []*watch
	stop  context.CancelFunc
	// listed is closed when the first list of each part has ended, well or badly.
	listed chan struct{}
	// followers is guarded by the cache's lock.
	followers map[string]bool
}

func (c *cache) startKind(resource manifest.Resource) *kind {
	ctx, stop := context.WithCancel(c.ctx)
	k := &kind{resource: resource, stop: stop, listed: make(chan struct{}), followers: map[string]bool{}}
	namespaces := c.options.Scope.parts(resource)
	if len(namespaces) == 0 {
		close(k.listed)
	}
	var unlisted atomic.Int64
	unlisted.Store(int64(len(namespaces)))
	for _, namespace := range namespaces {
		w := &watch{conn: c.conn, link: c.link, resource: resource, namespace: namespace, tracking: c.options.Tracking, store: newStore(c.options.Changed), observed: c.options.Observed}
		if c.link != nil && inEtcd(resource) {
			w.rewound = func() { c.rebuild(ctx, "a list holds an object as it was before a change") }
		}
		k.parts = append(k.parts, w)
		go w.run(ctx, sync.OnceFunc(func() {
			if unlisted.Add(-1) == 0 {
				close(k.listed)
			}
		}))
	}
	return k
}

func (k *kind) follow(app string, keys []manifest.Key) {
	k.followers[app] = true
	for _, w := range k.parts {
		if w.namespace == "" {
			w.store.follow(app, keys)
		} else {
			w.store.follow(app, slices.DeleteFunc(slices.Clone(keys), func(key manifest.Key) bool { return key.Namespace != w.namespace }))
		}
	}
}

// unfollow reports whether no app is left.
func (k *kind) unfollow(app string) bool {
	for _, w := range k.parts {
		w.store.unfollow(app)
	}
	delete(k.followers, app)
	return len(k.followers) == 0
}

// storeOf returns the store that covers a namespace, or nil. So does a nil kind.
func (k *kind) storeOf(namespace string) *store {
	if k != nil {
		for _, w := range k.parts {
			if w.namespace == "" || w.namespace == namespace {
				return w.store
			}
		}
	}
	return nil
}
