package pipeline

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/settings"
)

// Memo spares an app's later passes the work of its earlier ones. Losing it
// costs time and some dry runs. The zero value is ready to use.
type Memo struct {
	// mu guards the fields up to pass, which the passes of other apps use too.
	mu      sync.Mutex
	outputs [2]*Output
	// latest is the last rendering of the app's spec, and previous holds the revisions before that one's.
	latest   *Desired
	previous []string
	// secrets went into renders. watched and reads are what renders read in the destination.
	secrets map[string]bool
	watched live.Interest
	reads   map[string]read

	// pass counts the passes; entries that a pass has not used are dropped.
	pass     int
	facts    map[manifest.Key]*facts
	verdicts map[verdictID]*verdict
	settled  map[manifest.Key]settled
	// cacheBuilt identifies the live cache that facts and verdicts came from.
	cacheBuilt time.Time

	rules         diff.Rules
	rulesSpec     argo.IgnoreDifferences
	rulesSettings *settings.Settings

	// crdWritten is when the app last wrote a CRD; unservedSince is when it began to wait for a kind.
	crdWritten, unservedSince time.Time
}

// facts are what one version of a live object says, decoded once.
type facts struct {
	live    *manifest.Live
	content manifest.Digest
	health  health.Status
	builtIn bool
	images  []string
	urls    []string
	// checked is what the user's check last made of it, if its kind has one.
	checked *checked
	pass    int
}

// verdictID is all that a verdict depends on, but for the live object.
type verdictID struct {
	key     manifest.Key
	desired manifest.Digest
	options string
}

type verdict struct {
	plan.Verdict
	// content is that of the live object, or zero if there was none.
	content manifest.Digest
	// asked is when the API server was asked.
	asked time.Time
	pass  int
}

// settled remembers the manifest that an object last agreed with.
type settled struct {
	desired  *manifest.Object
	accepted []manifest.Digest
}

// init prepares for a comparison with a cache. After a restore, one resourceVersion may stand for two contents.
func (m *Memo) init(cacheBuilt time.Time) {
	if !cacheBuilt.Equal(m.cacheBuilt) {
		m.cacheBuilt = cacheBuilt
		clear(m.facts)
		clear(m.verdicts)
	}
	if m.facts == nil {
		m.facts, m.verdicts, m.settled = map[manifest.Key]*facts{}, map[verdictID]*verdict{}, map[manifest.Key]settled{}
	}
}

func (m *Memo) factsOf(object *manifest.Live) *facts {
	f := m.facts[object.Key]
	if f == nil || f.live != object && (f.live.UID != object.UID || f.live.ResourceVersion != object.ResourceVersion || f.live.Version != object.Version) {
		body := object.Body()
		f = &facts{live: object, images: manifest.ImagesIn(body), urls: externalURLs(body)}
		f.health, f.builtIn = health.Shown(body)
		f.content = diff.Content(body)
		m.facts[object.Key] = f
	}
	f.live, f.pass = object, m.pass
	return f
}

// Collect drops what the pass that has just compared the app had no use for.
func (m *Memo) Collect() {
	maps.DeleteFunc(m.facts, func(_ manifest.Key, f *facts) bool { return f.pass != m.pass })
	maps.DeleteFunc(m.verdicts, func(_ verdictID, v *verdict) bool { return v.pass != m.pass })
	maps.DeleteFunc(m.settled, func(key manifest.Key, _ settled) bool { return m.facts[key] == nil })
	m.pass++
}

// Reset forgets everything, for a new app of the same name.
func (m *Memo) Reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outputs, m.latest, m.previous = [2]*Output{}, nil, nil
	m.secrets, m.watched, m.reads = nil, nil, nil
	m.facts, m.verdicts, m.settled = nil, nil, nil
}

// rendered notes a rendering of the app's spec, which has no Output if it failed.
func (m *Memo) rendered(d *Desired, watched live.Interest) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched = nil; len(watched) > 0 {
		m.watched = watched
	}
	if d.Output == nil {
		return
	}
	if m.latest != nil && !slices.Equal(m.latest.Revisions, d.Revisions) {
		m.previous = m.latest.Revisions
	}
	m.latest = d
}

// Latest returns the last successful rendering of the app's spec, or nil.
func (m *Memo) Latest() *Desired {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

// kindsOf returns the kinds among objects.
func kindsOf(objects []*manifest.Object) map[schema.GroupVersionKind][]manifest.Key {
	kinds := map[schema.GroupVersionKind][]manifest.Key{}
	for _, o := range objects {
		keys := kinds[o.GVK()]
		if o.Name != "" {
			keys = append(keys, o.Key)
		}
		kinds[o.GVK()] = keys
	}
	return kinds
}
