package notification

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/notify"
)

// maxVersions is how many versions of one app may wait to be judged. Past it, the oldest is skipped.
const maxVersions = 64

// tracked is an app with work that is left, or with something that its annotation does not say yet. One at rest has none.
type tracked struct {
	// versions wait to be judged, oldest first. latest is the last that was added.
	versions []*argo.Application
	latest   *argo.Application
	// heard is the last version that the watch has told of. The view may be ahead of that, so a version that was taken
	// from it is noted, until a time that a restored cluster with lower versions can wait for.
	heard, taken string
	takenUntil   time.Time
	gone         bool

	ledger notify.Ledger
	// unrecorded says that the ledger has changed since the annotation was written, and written is the version that
	// this made. The annotations of earlier ones are out of date, and so are all once the app is found deleted.
	unrecorded, deleted bool
	written             string

	lanes map[notify.Destination]*lane
	// problems are those that were last reported.
	problems []string
}

// older reports whether one resource version is before another. None is before any.
func older(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return than != "" && version == "" || err == nil && order < 0
}

func (a *tracked) add(app *argo.Application) {
	if a.latest = app; !slices.Contains(a.versions, app) {
		a.versions = append(a.versions[max(0, len(a.versions)+1-maxVersions):], app)
	}
}

// knowsMore reports whether the ledger is ahead of a version's annotation.
func (a *tracked) knowsMore(version string) bool {
	return a.unrecorded || a.deleted || older(version, a.written)
}

func (a *tracked) atRest() bool {
	return len(a.versions)+len(a.lanes) == 0 && (a.gone || !a.knowsMore(a.heard) && a.ledger.Settled() && len(a.problems) == 0)
}

// hear is told by the watch.
func (t *term) hear(before, after *argo.Application) {
	configured := t.world.configured()
	t.mu.Lock()
	defer t.mu.Unlock()
	if before != nil && (after == nil || after.UID != before.UID) {
		if a := t.wake(before.UID, configured); a != nil {
			a.gone = true
			// An app with no finalizer is never seen to be going. One whose namespace no longer counts has not gone.
			if before.DeletionTimestamp == nil && t.plane.Apps.Covers(before.Namespace) {
				last := *before
				last.DeletionTimestamp = new(metav1.Now())
				a.add(&last)
			}
		}
	}
	if after == nil {
		return
	}
	if a := t.wake(after.UID, configured); a != nil {
		a.heard, a.gone = after.ResourceVersion, false
		if !older(a.heard, a.taken) || time.Now().After(a.takenUntil) {
			a.add(after)
		}
	}
}

// wake queues an app and returns it, or nil if it is not tracked and need not be. The caller holds mu.
func (t *term) wake(uid types.UID, track bool) *tracked {
	if t.apps[uid] == nil && track {
		t.apps[uid] = &tracked{}
	}
	if t.apps[uid] != nil {
		t.queue.Add(uid)
	}
	return t.apps[uid]
}

// review has apps judged again as they are. A nil which means all.
func (t *term) review(which func(*argo.Application) bool) {
	if !t.world.configured() {
		return
	}
	for _, listed := range t.plane.Apps.List() {
		if which != nil && !which(listed) {
			continue
		}
		t.mu.Lock()
		// It may have changed, been judged and come to rest since it was listed.
		if app := t.plane.Apps.Get(types.NamespacedName{Namespace: listed.Namespace, Name: listed.Name}); app != nil {
			a := t.wake(app.UID, true)
			if a.latest == nil {
				a.taken, a.takenUntil = app.ResourceVersion, time.Now().Add(resync)
			}
			a.add(cmp.Or(a.latest, app))
		}
		t.mu.Unlock()
	}
}

func (t *term) reviewTracked() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for uid, a := range t.apps {
		if a.latest != nil && !a.gone {
			t.wake(uid, false).add(a.latest)
		}
	}
}
