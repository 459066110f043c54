package control

import (
	"sync"
	"sync/atomic"
)

// ConfigMap returns the data of one of the ConfigMaps that configure Moor, or nil. Nobody changes it.
func (p *Plane) ConfigMap(name string) map[string]string { return p.setup.configMap(name) }

// Secret returns the data of one of Moor's own Secrets, or of one labelled as part of Argo CD, or nil. Nobody changes it.
func (p *Plane) Secret(name string) map[string][]byte { return p.setup.secret(name) }

// Follow resolves a value of the form $key or $secret:key. One that leads nowhere stands as it is written.
func (p *Plane) Follow(value string) string { return string(p.setup.follow([]byte(value))) }

// Derive returns a function that gives a value made from the plane's ConfigMaps and Secrets. derive is called again,
// with its last result, once any of them has changed. The plane must be ready when the function is first called.
func Derive[T any](p *Plane, derive func(last T) T) func() T {
	type result struct {
		edition uint64
		value   T
	}
	var mu sync.Mutex
	var latest atomic.Pointer[result]
	latest.Store(&result{})
	return func() T {
		if r := latest.Load(); r.edition == p.setup.edition.Load() {
			return r.value
		}
		mu.Lock()
		defer mu.Unlock()
		if edition, last := p.setup.edition.Load(), latest.Load(); last.edition != edition {
			latest.Store(&result{edition, derive(last.value)})
		}
		return latest.Load().value
	}
}
