package git

import (
	ordered "container/list"
	"sync"
	"time"
)

// lru is a cache that is bounded by the sum of its entries' costs. It is safe
// for concurrent use.
type lru[K comparable, V any] struct {
	limit   int
	evicted func(V)
	// idle, if set, is how long an unused entry outlasts the arrival of others.
	idle time.Duration

	mu      sync.Mutex
	cost    int
	order   ordered.List
	entries map[K]*ordered.Element
}

type lruEntry[K comparable, V any] struct {
	key   K
	value V
	cost  int
	used  time.Time
}

// newLRU returns an empty cache. Evicted, if not nil, gets each value that leaves it.
func newLRU[K comparable, V any](limit int, evicted func(V)) *lru[K, V] {
	return &lru[K, V]{limit: limit, evicted: evicted, entries: map[K]*ordered.Element{}}
}

// forgetting makes a new cache follow what is in use, and not grow to its limit with all that ever was.
func (c *lru[K, V]) forgetting(idle time.Duration) *lru[K, V] {
	c.idle = idle
	return c
}

func (c *lru[K, V]) get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, found := c.entries[key]
	if !found {
		return value, false
	}
	c.order.MoveToFront(element)
	entry := element.Value.(*lruEntry[K, V])
	entry.used = time.Now()
	return entry.value, true
}

// put adds or replaces an entry. The newest entry stays, whatever it costs.
func (c *lru[K, V]) put(key K, value V, cost int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(c.entries[key])
	now := time.Now()
	c.entries[key] = c.order.PushFront(&lruEntry[K, V]{key, value, cost, now})
	c.cost += cost
	for c.order.Len() > 1 && (c.cost > c.limit || c.idle > 0 && now.Sub(c.order.Back().Value.(*lruEntry[K, V]).used) > c.idle) {
		c.drop(c.order.Back())
	}
}

func (c *lru[K, V]) remove(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(c.entries[key])
}

func (c *lru[K, V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.order.Len() > 0 {
		c.drop(c.order.Back())
	}
}

func (c *lru[K, V]) drop(element *ordered.Element) {
	if element == nil {
		return
	}
	entry := c.order.Remove(element).(*lruEntry[K, V])
	delete(c.entries, entry.key)
	c.cost -= entry.cost
	if c.evicted != nil {
		c.evicted(entry.value)
	}
}
