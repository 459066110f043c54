package application

import (
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

// state is what the controller remembers of an app between reconciles. All of it can be lost.
type state struct {
	memo pipeline.Memo

	// standing is read by the apps that depend on this one.
	standing atomic.Pointer[standing]

	// mu guards what events write.
	mu sync.Mutex
	// asked is when someone last asked for a fresh look at Git, and rediscover at the cluster's kinds.
	asked, rediscover time.Time
	// sweepSince is when the app appeared; it is zero once a later sweep has been taken in.
	sweepSince time.Time

	// The rest belongs to the app's reconcile.
	turn *fair.Turn[types.NamespacedName]
	// parked is a reconcile that has yet to store its outcome, which it must at parkedUntil.
	parked      *run
	parkedUntil time.Time
	// latest is the newest known version of the app. After a write it is ahead of the watch.
	latest *argo.Application
	// swept are the kinds that a sweep found, until the status records them.
	swept []schema.GroupKind
	// cacheBuilt identifies the live cache that the app was last compared with.
	cacheBuilt time.Time
	// fetched is how fresh Git's last answer was, and refetch how fresh the controller itself wants the next.
	fetched, refetch time.Time
	// failingSince is when Git stopped answering; retryAt is when an app that cannot be compared tries again.
	failingSince, retryAt time.Time
	// pinFailed is when the commit of the running operation could not be fetched, until that is tried again.
	pinFailed time.Time
	// pinned is the output that the running operation syncs.
	pinned *pipeline.Output
	// outputs are those of the last look, or nil if it rendered nothing.
	outputs []byte
	// renewed is the request for rotation that the cached render was made for.
	renewed string
	// again is the last answer of renderedAgain, and againAsked the two outputs that it is about.
	again      bool
	againAsked string
	// news says that the output newsAsked is not that of the last sync, which was Argo CD's.
	news      bool
	newsAsked manifest.Digest
	// unserved is the last output that had a kind which the cluster lacks.
	unserved manifest.Digest
	// wanted identifies what the app is to sync once its dependencies are ready, and wantedSince is when it found that.
	wanted      string
	wantedSince time.Time
	// lifted names the last pin of a rollback that is known to be gone.
	lifted string
	// sameAsPinned identifies the last output that proved to be no news for a pin.
	sameAsPinned string
	// spared is why objects that wait to be pruned may not be.
	spared string
	// marked is what the app has been given of a hold with no findings. voidedFor and weighedFor name the holds for which that is done.
	marked, voidedFor, weighedFor string
	// ailingSince is when this process began to see the app's last sync fail to make it Healthy.
	ailingSince time.Time
	canaries    canaryState
	// failures counts reconciles in a row that failed, and blind those that could not compare.
	failures, blind int
	heals           heals
	hold            *moor.DeletionHold
	holdLoaded      bool
}

func (c *Controller) stateOf(key types.NamespacedName) *state {
	c.mu.Lock()
	defer c.mu.Unlock()
	st := c.states[key]
	if st == nil {
		now := time.Now()
		st = &state{asked: now, rediscover: now, sweepSince: now}
		c.states[key] = st
	}
	return st
}

// ask notes a wish for a fresh look at Git and, with kinds, at what the cluster serves.
func (s *state) ask(now time.Time, kinds bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asked = later(s.asked, now); kinds {
		s.rediscover = now
	}
}

func (s *state) wishes() (asked, rediscover, sweepSince time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked, s.rediscover, s.sweepSince
}

func (s *state) setSweepSince(t time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweepSince = t
}

// newest returns the later of the watched app and the one that the last write returned.
func (s *state) newest(watched *argo.Application) *argo.Application {
	if s.latest == nil || s.latest.UID != watched.UID || !newer(s.latest.ResourceVersion, watched.ResourceVersion) {
		s.latest = watched
	}
	return s.latest
}

// newer reports whether one resourceVersion is known to be later than another.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func isTrue(text string) bool {
	value, err := strconv.ParseBool(text)
	return err == nil && value
}

func isSet(flag *bool) bool { return flag != nil && *flag }
