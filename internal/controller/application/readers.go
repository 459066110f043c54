package application

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

// readers knows which apps have read whose outputs, directly or not. An entry serves
// for one wake: the look that follows makes it again if the outputs are still read.
type readers struct {
	mu sync.Mutex
	of map[types.NamespacedName]map[types.NamespacedName]bool
}

func (r *readers) add(producer, reader types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.of == nil {
		r.of = map[types.NamespacedName]map[types.NamespacedName]bool{}
	}
	if r.of[producer] == nil {
		r.of[producer] = map[types.NamespacedName]bool{}
	}
	r.of[producer][reader] = true
}

// take returns the readers of the apps that which accepts, and forgets them.
func (r *readers) take(which func(producer types.NamespacedName) bool) (keys []types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for producer, readers := range r.of {
		if which(producer) {
			keys = slices.AppendSeq(keys, maps.Keys(readers))
			delete(r.of, producer)
		}
	}
	return keys
}

func (c *Controller) wakeReaders(producer types.NamespacedName) {
	c.wake(fair.Prompt, c.readers.take(func(key types.NamespacedName) bool { return key == producer })...)
}

// wakeReadersOfProjects is for projects that have changed, and may share their outputs with others than before.
func (c *Controller) wakeReadersOfProjects(affected func(project string) bool) {
	c.wake(fair.Prompt, c.readers.take(func(key types.NamespacedName) bool {
		app := c.app(key)
		return app == nil || affected(projectName(app))
	})...)
}

// Producer implements pipeline.Peers. The reader is noted first, so that it misses no change.
func (p peers) Producer(instance, reader string) (*pipeline.Subject, error) {
	p.c.readers.add(p.c.keyOfInstance(instance), p.c.keyOfInstance(reader))
	if app := p.c.app(p.c.keyOfInstance(instance)); app != nil && p.c.elsewhere(app) {
		// It has no subject, and this says why.
		return p.c.subjectWith(app, nil)
	}
	return p.Subject(instance)
}

// announceOutputs wakes the app's readers if its outputs have changed, or have come or gone with its render.
func (r *run) announceOutputs() {
	var outputs []byte
	if r.view.desired != nil {
		outputs = r.view.desired.Outputs
	}
	if !bytes.Equal(outputs, r.st.outputs) {
		r.st.outputs = outputs
		r.c.wakeReaders(manifest.NameOf(r.app))
	}
}
