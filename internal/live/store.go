package live

import (
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/moorcd/moor/internal/manifest"
)

type name struct{ namespace, name string }

func nameOf(key manifest.Key) name { return name{key.Namespace, key.Name} }

// store holds the objects of one kind.
type store struct {
	changed func(app string)

	mu sync.Mutex
	// objects holds nil for an object that no app tracks or renders.
	objects map[name]*manifest.Live
	byOwner map[string]map[name]struct{}
	// followers are the apps that use the kind, with what each renders; wanted is the reverse.
	followers map[string][]manifest.Key
	wanted    map[name][]string
	// version is as far as the watch has come, and furthest the highest version of all, answers included.
	version, furthest string
	// latest is the last change that the watch or a list has shown of an object that some app has or renders.
	latest change
	// disputed is an answer that was put aside as older than the watch, until the audit has taken it.
	disputed change
	// err says why the store cannot be trusted.
	err error
}

var errUnlisted = errors.New("the first list has not arrived yet")

func newStore(changed func(string)) *store {
	return &store{
		changed: changed, err: errUnlisted,
		objects: map[name]*manifest.Live{}, byOwner: map[string]map[name]struct{}{},
		followers: map[string][]manifest.Key{}, wanted: map[name][]string{},
	}
}

// newer reports whether version a is later than b. Versions that cannot be compared are taken as later.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err != nil || order > 0
}

// older reports whether version a is known to be earlier than b.
func older(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}

func (s *store) advance(version string) {
	if !older(version, s.furthest) {
		s.furthest = version
	}
}

func (s *store) follow(app string, keys []manifest.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, known := s.followers[app]
	if known && slices.Equal(before, keys) {
		return
	}
	s.followers[app] = keys
	for _, key := range keys {
		s.wanted[nameOf(key)] = append(s.wanted[nameOf(key)], app)
	}
	s.unwant(app, before)
}

func (s *store) unfollow(app string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unwant(app, s.followers[app])
	delete(s.followers, app)
}

// expects reports whether an app has named any object in the store.
func (s *store) expects(app string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.followers[app]) > 0
}

func (s *store) unwant(app string, keys []manifest.Key) {
	for _, key := range keys {
		n := nameOf(key)
		i := slices.Index(s.wanted[n], app)
		if s.wanted[n] = slices.Delete(s.wanted[n], i, i+1); len(s.wanted[n]) > 0 {
			continue
		}
		delete(s.wanted, n)
		if object := s.objects[n]; object != nil && object.Owner == "" {
			s.objects[n] = nil
		}
	}
}

// objectsFor returns what an app tracks or a follower renders, and the keys of the rendered objects known only by name.
func (s *store) objectsFor(app, follower string) (objects []*manifest.Live, unread []manifest.Key, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return nil, nil, s.err
	}
	for n := range s.byOwner[app] {
		objects = append(objects, s.objects[n])
	}
	for _, key := range s.followers[follower] {
		switch object, exists := s.objects[nameOf(key)]; {
		case exists && object == nil:
			unread = append(unread, key)
		case exists && object.Owner != app:
			objects = append(objects, object)
		}
	}
	return objects, unread, nil
}

// get returns an object, or nil if there is none. It is not known if the store holds only its name, or cannot be trusted.
func (s *store) get(key manifest.Key) (object *manifest.Live, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object, exists := s.objects[nameOf(key)]
	return object, s.err == nil && (object != nil || !exists)
}

// tracked returns all objects that have an owner, unless the store cannot be trusted.
func (s *store) tracked() (objects []*manifest.Live, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, names := range s.byOwner {
		for n := range names {
			objects = append(objects, s.objects[n])
		}
	}
	return objects, s.err == nil
}

// set stores an object, or with nil removes it.
func (s *store) set(n name, object *manifest.Live) {
	if before := s.objects[n]; before != nil && before.Owner != "" {
		if delete(s.byOwner[before.Owner], n); len(s.byOwner[before.Owner]) == 0 {
			delete(s.byOwner, before.Owner)
		}
	}
	switch {
	case object == nil:
		delete(s.objects, n)
	case object.Owner != "":
		if s.byOwner[object.Owner] == nil {
			s.byOwner[object.Owner] = map[name]struct{}{}
		}
		s.byOwner[object.Owner][n] = struct{}{}
		s.objects[n] = object.Packed()
	case len(s.wanted[n]) > 0:
		s.objects[n] = object.Packed()
	default:
		s.objects[n] = nil
	}
}

// concerned lists the apps that a change of an object concerns.
func (s *store) concerned(n name, object *manifest.Live) []string {
	apps := slices.Clone(s.wanted[n])
	for _, o := range []*manifest.Live{s.objects[n], object} {
		if o != nil && o.Owner != "" && !slices.Contains(apps, o.Owner) {
			apps = append(apps, o.Owner)
		}
	}
	return apps
}

func (s *store) notify(apps []string) {
	for _, app := range apps {
		s.changed(app)
	}
}

// observe takes in a watch event.
func (s *store) observe(object *manifest.Live, deleted bool) {
	s.mu.Lock()
	n := nameOf(object.Key)
	s.version = object.ResourceVersion
	s.advance(s.version)
	apps := s.concerned(n, object)
	if len(apps) > 0 {
		s.latest = change{n, s.version}
	}
	switch before := s.objects[n]; {
	case deleted && (before == nil || before.UID == object.UID || newer(object.ResourceVersion, before.ResourceVersion)):
		s.set(n, nil)
	case !deleted && (before == nil || newer(object.ResourceVersion, before.ResourceVersion)):
		s.set(n, object)
	}
	s.mu.Unlock()
	s.notify(apps)
}

// record takes in an answer that may have overtaken the watch. The watch will
// tell the apps concerned, but by then cannot know a former owner.
func (s *store) record(object *manifest.Live) {
	s.mu.Lock()
	n := nameOf(object.Key)
	before, exists := s.objects[n]
	var apps []string
	// An object that the watch has passed and does not hold has been deleted since.
	// One that it holds only by name has lost its owner since.
	if before != nil && newer(object.ResourceVersion, before.ResourceVersion) ||
		before == nil && (exists && object.Owner == "" || newer(object.ResourceVersion, s.version)) {
		if before != nil && before.Owner != object.Owner {
			apps = s.concerned(n, object)
		}
		s.set(n, object)
	} else if object.Owner != "" && stampOf(before) != stampOf(object) {
		s.disputed = change{n, object.ResourceVersion}
	}
	s.advance(object.ResourceVersion)
	s.mu.Unlock()
	s.notify(apps)
}

func (s *store) markDeleting(object *manifest.Live) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before := s.objects[nameOf(object.Key)]; before != nil && before.UID == object.UID {
		marked := *before
		marked.Deleting = true
		s.objects[nameOf(object.Key)] = &marked
	}
}

// worthKeeping reports whether a listed object would be kept whole.
func (s *store) worthKeeping(object *manifest.Live) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return object.Owner != "" || len(s.wanted[nameOf(object.Key)]) > 0
}

// replace takes in a whole list, in which nil stands for an object not worth keeping.
func (s *store) replace(listed map[name]*manifest.Live, version string) {
	s.mu.Lock()
	// What was written while the list was under way is newer than the list.
	// If versions have gone back, the cluster was restored, and only the list counts.
	if s.version == "" || !newer(s.version, version) {
		for n, object := range s.objects {
			if object != nil && version != "" && newer(object.ResourceVersion, version) {
				listed[n] = object
			}
		}
	}
	s.objects, s.byOwner = make(map[name]*manifest.Live, len(listed)), map[string]map[name]struct{}{}
	s.latest = change{}
	for n, object := range listed {
		if s.objects[n] = nil; object != nil {
			if s.set(n, object); !older(object.ResourceVersion, s.latest.version) {
				s.latest = change{n, object.ResourceVersion}
			}
		}
	}
	s.version = version
	s.advance(version)
	s.mu.Unlock()
	s.setError(nil, true)
}

// setError records whether the store can be trusted, and tells its followers if that is news.
func (s *store) setError(err error, news bool) {
	s.mu.Lock()
	var apps []string
	if news || (err == nil) != (s.err == nil) || errors.Is(s.err, errUnlisted) || IsUnreachable(s.err) && !IsUnreachable(err) {
		for app := range s.followers {
			apps = append(apps, app)
		}
	}
	s.err = err
	s.mu.Unlock()
	s.notify(apps)
}

func (s *store) trusted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err == nil
}
