package git

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// rememberedFetches is how many commits a remote knows without asking the server again.
const rememberedFetches = 16384

// remote is a repository as one set of credentials sees it.
type remote struct {
	shared   *shared
	url      string
	endpoint endpoint
	store    *store
	// used is guarded by the mutex of Stores.
	used time.Time
	// listings has a slot for each listing that runs on the remote's host.
	listings chan struct{}
	// late is set from when a submodule's reader has waited for the remote in vain until
	// a fetch succeeds. It is what to tell the readers who do not wait.
	late atomic.Pointer[error]

	mu sync.Mutex
	// latest is the newest finished listing. At most one more is running and one
	// is queued behind it, however many callers want a fresher one.
	latest, running, queued *flight[*listing]
	// fetches is keyed by a target's SHA. A finished one is the proof that these
	// credentials may read the commit.
	fetches *lru[string, *flight[*commitTree]]
	// checks are the questions about history that take requests: of signatures, and of ancestry.
	checks *lru[any, *flight[struct{}]]
}

func newRemote(shared *shared, at endpoint, store *store, host string) *remote {
	return &remote{
		shared: shared, endpoint: at, store: store, listings: shared.slotsOf(host).listings,
		fetches: newLRU[string, *flight[*commitTree]](rememberedFetches, nil), checks: newLRU[any, *flight[struct{}]](maxVerdicts, nil),
	}
}

// flight is work that many callers wait for.
type flight[T any] struct {
	started time.Time
	done    chan struct{}
	value   T
	err     error
}

func newFlight[T any]() *flight[T] { return &flight[T]{done: make(chan struct{})} }

func (f *flight[T]) finished() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

func (f *flight[T]) wait(ctx context.Context) error {
	if f.finished() {
		return nil
	}
	select {
	case <-f.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// resolved is what a revision names.
type resolved struct {
	commit *commitTree
	// head is the annotated tag that leads to the commit, or else the commit.
	head plumbing.Hash
	// refs is the listing that says so, and listed is when that started.
	refs   *listing
	listed time.Time
}

func (r *remote) resolve(ctx context.Context, name revision, notBefore time.Time) (resolved, error) {
	found, err := r.resolveOnce(ctx, name, notBefore)
	if moved, is := errors.AsType[*movedError](err); is {
		return r.resolveOnce(ctx, name, moved.at)
	}
	return found, err
}

func (r *remote) resolveOnce(ctx context.Context, name revision, notBefore time.Time) (resolved, error) {
	listed := r.listingSince(notBefore)
	if err := listed.wait(ctx); err != nil {
		return resolved{}, err
	}
	if listed.err != nil {
		return resolved{}, listed.err
	}
	want, err := listed.value.find(name)
	if err != nil {
		return resolved{}, err
	}
	var stale *flight[*commitTree]
	for {
		fetched := r.fetchOf(listed.value, want, stale)
		if err := fetched.wait(ctx); err != nil {
			return resolved{}, err
		}
		if fetched.err == nil {
			found := resolved{commit: fetched.value, head: fetched.value.objects.owner, refs: listed.value, listed: listed.started}
			if isSHA(want.sha) {
				found.head = plumbing.NewHash(want.sha)
			}
			if r.store.holds(found.head, found.commit) || stale != nil {
				return found, nil
			}
		} else if stale != nil || !fetched.started.Before(listed.started) {
			return resolved{}, fetched.err
		}
		// The store was lost since, or the failure is older than the listing.
		stale = fetched
	}
}

// fetched returns a commit that these credentials have had and that is still there, or nil.
func (r *remote) fetched(sha string) *commitTree {
	if f, known := r.fetches.get(sha); known && f.finished() && f.err == nil && r.store.holds(f.value.objects.owner, f.value) {
		return f.value
	}
	return nil
}

// listingSince returns a listing that started, or will start, at or after a time.
func (r *remote) listingSince(notBefore time.Time) *flight[*listing] {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.latest != nil && !r.latest.started.Before(notBefore):
		return r.latest
	case r.running == nil:
		r.startListing(newFlight[*listing]())
		return r.running
	case !r.running.started.Before(notBefore):
		return r.running
	case r.queued == nil:
		r.queued = newFlight[*listing]()
	}
	return r.queued
}

// startListing must be called with r.mu held.
func (r *remote) startListing(f *flight[*listing]) {
	f.started, r.running, r.queued = time.Now(), f, nil
	r.shared.background(func() {
		f.value, f.err = r.list()
		r.observe(false, f.started, f.err)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.latest, r.running = f, nil
		close(f.done)
		if r.queued != nil {
			r.startListing(r.queued)
		}
	})
}

func (r *remote) observe(fetch bool, started time.Time, err error) {
	if r.shared.observe != nil {
		r.shared.observe(r.url, fetch, time.Since(started), err)
	}
}

func (r *remote) list() (*listing, error) {
	r.listings <- struct{}{}
	defer func() { <-r.listings }()
	ctx, cancel := r.shared.withTimeout(min(r.shared.timeout, maxListingTime))
	defer cancel()
	return r.endpoint.list(ctx)
}

// fetchOf returns the fetch of a target, and starts one if there is none but stale.
func (r *remote) fetchOf(refs *listing, want target, stale *flight[*commitTree]) *flight[*commitTree] {
	r.mu.Lock()
	defer r.mu.Unlock()
	if f, known := r.fetches.get(want.sha); known && f != stale {
		return f
	}
	f := newFlight[*commitTree]()
	f.started = time.Now()
	r.fetches.put(want.sha, f, 1)
	r.shared.background(func() {
		defer close(f.done)
		f.value, f.err = r.fetch(refs, want)
		if r.observe(true, f.started, f.err); f.err == nil {
			r.rememberCommit(f)
		}
	})
	return f
}

// rememberCommit makes a fetch by tag or short SHA answer for the full SHA too,
// which is what a sync asks for next.
func (r *remote) rememberCommit(f *flight[*commitTree]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fetches.put(f.value.sha, f, 1)
}

func (r *remote) fetch(refs *listing, want target) (commit *commitTree, err error) {
	if len(want.sha) == shaDigits {
		commit, err = r.store.fetchCommit(refs.from, want.sha)
	}
	if len(want.sha) < shaDigits || !want.listed && errors.Is(err, errWantRefused) {
		commit, err = r.search(refs, want.sha)
	}
	if errors.Is(err, errWantRefused) {
		return nil, &movedError{at: time.Now(), error: err}
	}
	return commit, err
}

// search finds a commit that cannot be asked for by name.
func (r *remote) search(refs *listing, prefix string) (*commitTree, error) {
	tips := refs.tips(prefix)
	commit, err := r.store.searchHistory(refs.from, tips, prefix)
	if err != nil {
		return nil, err
	}
	// If others had fetched all the history, git did not ask whether this login may fetch.
	if _, err := r.store.fetchCommit(refs.from, tips[0]); err != nil && !errors.Is(err, ErrRevision) {
		return nil, err
	}
	return commit, nil
}

// movedError says that the server refused a commit that it had just listed.
// Servers that give out only the tips of refs do so after a push in between.
type movedError struct {
	error
	at time.Time
}
