package live

// Size returns how many kinds are watched, and how many objects they have.
func (c *Cluster) Size() (kinds, objects int) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, k := range c.kinds {
		for _, w := range k.parts {
			w.store.mu.Lock()
			objects += len(w.store.objects)
			w.store.mu.Unlock()
		}
	}
	return len(c.kinds), objects
}
