package live

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/manifest"
)

// stamp tells the versions of the objects of one name apart. The zero value is that of none.
type stamp struct {
	uid     types.UID
	version string
}

func stampOf(object *manifest.Live) stamp {
	if object == nil {
		return stamp{}
	}
	return stamp{object.UID, object.ResourceVersion}
}

// change is a write or a deletion of an object. The zero value is none.
type change struct {
	name    name
	version string
}

// sample is what a store knew of one object at one time.
type sample struct {
	resource manifest.Resource
	change
	held stamp
	// watched says that held is what the store would answer, and would be kept current.
	watched bool
	// disputed says that an answer has disagreed with the store.
	disputed bool
	// furthest is the highest version that the store had heard of.
	furthest string
}

// sample returns an object about which an answer has disagreed with the cache, or else the one that changed last, or nil.
func (c *cache) sample() *sample {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var last *sample
	for _, k := range c.kinds {
		if !inEtcd(k.resource) {
			continue
		}
		for _, w := range k.parts {
			switch s := w.store.sample(k.resource); {
			case s.disputed:
				return s
			case s.version != "" && (last == nil || older(last.version, s.version)):
				last = s
			}
		}
	}
	return last
}

func (s *store) sample(resource manifest.Resource) *sample {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := &sample{resource: resource, change: s.latest, furthest: s.furthest}
	if s.disputed != (change{}) {
		taken.change, taken.disputed, s.disputed = s.disputed, true, change{}
	}
	object, exists := s.objects[taken.name]
	taken.held, taken.watched = stampOf(object), s.err == nil && (object != nil || !exists)
	return taken
}

func (s *store) reached() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.furthest
}

// contradicts reports whether a list holds an object, unchanged since a version that the watch has passed, that the watch saw change or go.
// That shows a restore also where the revision was bumped.
func (s *store) contradicts(listed map[name]*manifest.Live) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n, object := range listed {
		if object == nil || !older(object.ResourceVersion, s.version) {
			continue
		}
		held, exists := s.objects[n]
		// An answer may have overtaken both the watch and the list.
		if !exists || held != nil && older(object.ResourceVersion, held.ResourceVersion) && !older(s.version, held.ResourceVersion) {
			return true
		}
	}
	return false
}
