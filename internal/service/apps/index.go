package apps

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/service/api"
)

// remembered is how many changes the index keeps for watches that lag or resume.
const remembered = 1024

// entry is one version of an app, with what lists need of it worked out once. Nobody changes it.
type entry struct {
	app     *argo.Application
	key     types.NamespacedName
	version uint64
	// object is the app's name in rules, and text what a search looks through.
	object, text string
	// summarised is filled when a reader first asks.
	summarised *atomic.Pointer[summarised]
}

func versionOf(app *argo.Application) uint64 {
	// Kubernetes' versions are whole numbers.
	version, _ := strconv.ParseUint(app.ResourceVersion, 10, 64)
	return version
}

func searchText(app *argo.Application) string {
	to := app.Spec.Destination
	words := []string{app.Name, app.Spec.ProjectName(), to.Namespace, to.Name, to.Server}
	for _, source := range app.Spec.AllSources() {
		words = append(words, api.MaskURL(source.RepoURL), source.Path, source.Chart, source.TargetRevision)
	}
	return strings.ToLower(strings.Join(words, "\n"))
}

// byName is the order of lists.
func byName(a, b types.NamespacedName) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
}

// change says that an app came, changed or went.
type change struct {
	key     types.NamespacedName
	version uint64
	// before is what it was until then, without the bulk of its status, or nil.
	before *entry
}

// index keeps the apps sorted, and tells of their changes. It holds nothing for any one reader, so a slow one costs it nothing.
type index struct {
	controlNamespace string

	mu      sync.RWMutex
	entries []*entry
	// log holds the latest of count changes, each at its number modulo the length.
	log   [remembered]change
	count uint64
	// version is the highest that it has seen.
	version uint64
	// changed is closed at the next change.
	changed chan struct{}
}

func newIndex(controlNamespace string) *index {
	return &index{controlNamespace: controlNamespace, changed: make(chan struct{})}
}

func position(entries []*entry, key types.NamespacedName) (int, bool) {
	return slices.BinarySearchFunc(entries, key, func(e *entry, key types.NamespacedName) int { return byName(e.key, key) })
}

func find(entries []*entry, key types.NamespacedName) *entry {
	if i, found := position(entries, key); found {
		return entries[i]
	}
	return nil
}

// note takes in a change of the plane's view.
func (x *index) note(before, after *argo.Application) {
	app := cmp.Or(after, before)
	e := &entry{
		app: app, key: manifest.NameOf(app), version: versionOf(app), text: searchText(app), summarised: new(atomic.Pointer[summarised]),
		object: access.Object(app.Spec.Project, app.Namespace, app.Name, x.controlNamespace),
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	c := change{key: e.key, version: e.version}
	i, found := position(x.entries, e.key)
	switch {
	case found && after == nil:
		// A deletion that the watch missed comes with the app's last version, and is later than all before it.
		if c.before = outline(x.entries[i]); c.version <= c.before.version {
			c.version = x.version + 1
		}
		x.entries = slices.Delete(x.entries, i, i+1)
	case found && x.entries[i].version == e.version && x.entries[i].app.UID == app.UID:
		x.entries[i] = e
		return
	case found:
		c.before, x.entries[i] = outline(x.entries[i]), e
	case after != nil:
		x.entries = slices.Insert(x.entries, i, e)
	}
	x.log[x.count%remembered], x.count, x.version = c, x.count+1, max(x.version, e.version)
	close(x.changed)
	x.changed = make(chan struct{})
}

// outline keeps of an entry what filters read.
func outline(e *entry) *entry {
	slim := *e
	slim.summarised = nil
	slim.app = &argo.Application{ObjectMeta: e.app.ObjectMeta, Spec: e.app.Spec}
	slim.app.Status.Sync.Status, slim.app.Status.Health.Status = e.app.Status.Sync.Status, e.app.Status.Health.Status
	return &slim
}

// all returns the apps in order, and the version that they reflect.
func (x *index) all() ([]*entry, uint64) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.Clone(x.entries), x.version
}

// news is what a watch has to look at.
type news struct {
	// apps holds the newest version of each app that may have changed, or nil for one that is gone.
	apps map[types.NamespacedName]*entry
	// whole says that apps holds all that there are.
	whole bool
	// cursor asks for the news after these, which are there once more is closed.
	cursor uint64
	more   <-chan struct{}
}

// start returns all apps, and what each that has changed after a version was at that version, as far as that is remembered.
func (x *index) start(version uint64) (news, map[types.NamespacedName]*entry) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	earlier := map[types.NamespacedName]*entry{}
	for n := x.count - min(x.count, remembered); version > 0 && n < x.count; n++ {
		c := x.log[n%remembered]
		if _, noted := earlier[c.key]; !noted && c.version > version {
			earlier[c.key] = c.before
		}
	}
	return x.whole(), earlier
}

func (x *index) whole() news {
	n := news{apps: make(map[types.NamespacedName]*entry, len(x.entries)), whole: true, cursor: x.count, more: x.changed}
	for _, e := range x.entries {
		n.apps[e.key] = e
	}
	return n
}

// since returns the news after a cursor.
func (x *index) since(cursor uint64) news {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.count-cursor > remembered {
		return x.whole()
	}
	n := news{apps: map[types.NamespacedName]*entry{}, cursor: x.count, more: x.changed}
	for ; cursor < x.count; cursor++ {
		key := x.log[cursor%remembered].key
		n.apps[key] = find(x.entries, key)
	}
	return n
}

// await returns an app's entry, or nil if there is none, once done accepts that.
func (x *index) await(ctx context.Context, key types.NamespacedName, done func(*entry) bool) (*entry, error) {
	for {
		x.mu.RLock()
		e, changed := find(x.entries, key), x.changed
		x.mu.RUnlock()
		if done(e) {
			return e, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-changed:
		}
	}
}
