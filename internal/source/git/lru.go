package git

import (
	ordered "container/list"
	"sync"
)

// lru is a cache that is bounded by the sum of its entries' costs. It is safe
// for concurrent use.
type lru[K comparable, V any] struct {
	limit   int
	evicted func(V)

	mu      sync.Mutex
	cost    int
	order   ordered.List
	entries map[K]*ordered.Element
}

type lruEntry[K comparable, V any] struct {
	key   K
	value V
	cost  int
}

// newLRU returns an empty cache. Evicted, if not nil, gets each value that leaves it.
func newLRU[K comparable, V any](limit int, evicted func(V)) *lru[K, V] {
	return &lru[K, V]{limit: limit, evicted: evicted, entries: map[K]*ordered.Element{}}
}

func (c *lru[K, V]) get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, found := c.entries[key]
	if !found {
		return value, false
	}
	c.order.MoveToFront(element)
	return element.Value.(lruEntry[K, V]).value, true
}

// put adds or replaces an entry. The newest entry stays, whatever it costs.
func (c *lru[K, V]) put(key K, value V, cost int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(c.entries[key])
	c.entries[key] = c.order.PushFront(lruEntry[K, V]{key, value, cost})
	c.cost += cost
	for c.cost > c.limit && c.order.Len() > 1 {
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
	entry := c.order.Remove(element).(lruEntry[K, V])
	delete(c.entries, entry.key)
	c.cost -= entry.cost
	if c.evicted != nil {
		c.evicted(entry.value)
	}
}
