// Package git turns a repository's URL and a revision into a commit that can be
// read as a file system.
//
// A remote is a URL with one set of credentials. It lists refs, and remembers
// which commits the server has given to those credentials. A store holds the
// objects of all the remotes of one repository. The git program fetches into
// it, and objects are read from it in process.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/source"
)

const (
	defaultMaxStoreBytes = 10 << 30
	defaultTimeout       = 5 * time.Minute
	maxListingTime       = 30 * time.Second
	maxProcesses         = 16
	maxListingsPerHost   = 16
	// idleTime is how long a remote that nobody asks for stays in memory.
	idleTime = time.Hour
)

// Stores resolves revisions and keeps what it fetched. It is safe for concurrent
// use. Set the fields before the first call, and Close it after the last.
type Stores struct {
	// Dir holds the stores. It is a cache: it may be lost at any time, and
	// processes may share it. If empty, a temporary folder is used until Close.
	Dir string
	// MaxStoreBytes bounds one repository's store. A full store is emptied; a
	// fetch that alone is larger is refused. If zero, 10 GiB.
	MaxStoreBytes int64
	// Timeout bounds one fetch. If zero, 5 minutes. A listing has the same time,
	// up to 30 seconds.
	Timeout time.Duration

	start    sync.Once
	startErr error
	shared   *shared

	mu       sync.Mutex
	remotes  map[remoteKey]*remote
	stores   map[string]*store
	newLimit atomic.Int64
}

// Request names a commit.
type Request struct {
	// URL is an http or https address. A login in it is used if there are no Credentials.
	URL         string
	Credentials source.Credentials
	// Revision is HEAD (also if empty), a branch, a tag, a full ref, a SHA of at
	// least 7 digits, or a semver range.
	Revision string
	// TagPrefix is what stands before the version in the tags that a range or version means.
	TagPrefix string
	// NotBefore is how fresh the answer must be. If zero, any earlier answer will do.
	NotBefore time.Time
}

// Commit is a fetched commit.
type Commit struct {
	// SHA has 40 lower-case hex digits. For an annotated tag it is the commit's, not the tag's.
	SHA  string
	Tree source.Tree
}

// ErrRevision is wrapped by errors that say that the repository was reached, but
// the revision names no commit in it or more than one. A person must fix those.
var ErrRevision = errors.New("bad revision")

type revisionError string

func (e revisionError) Error() string { return string(e) }
func (e revisionError) Unwrap() error { return ErrRevision }

func badRevision(format string, args ...any) error {
	return revisionError(fmt.Sprintf(format, args...))
}

// Resolve returns the commit that a request names, fetching it if need be.
//
// It answers from the newest listing of the remote's refs if that started at or
// after NotBefore, and otherwise waits for one that does. Listings and fetches
// are shared by all callers and outlive one whose ctx ends. A failure is repeated
// by the same rule, so only a later NotBefore tries again.
//
// A caller gets only commits that the server has given to its own credentials.
func (s *Stores) Resolve(ctx context.Context, request Request) (Commit, error) {
	commit, err := s.resolve(ctx, request)
	if err == nil {
		return commit, nil
	}
	if denied := (*deniedError)(nil); errors.As(err, &denied) {
		// The failure is shared, but each caller may have its login from another Secret.
		err = denied.explain(request.Credentials)
	}
	return Commit{}, fmt.Errorf("repository %s: %w", manifest.RedactURL(request.URL), err)
}

func (s *Stores) resolve(ctx context.Context, request Request) (Commit, error) {
	r, err := s.remote(request)
	if err != nil {
		return Commit{}, err
	}
	name := revision{name: cmp.Or(strings.TrimSpace(request.Revision), "HEAD"), tagPrefix: request.TagPrefix}
	commit, err := r.resolve(ctx, name, request.NotBefore)
	if moved := (*movedError)(nil); errors.As(err, &moved) {
		return r.resolve(ctx, name, moved.at)
	}
	return commit, err
}

// SetMaxStoreBytes overrides MaxStoreBytes while s is in use.
func (s *Stores) SetMaxStoreBytes(limit int64) { s.newLimit.Store(limit) }

// Close ends all fetches and waits for them. Trees cannot be read afterwards.
func (s *Stores) Close() error {
	s.start.Do(func() { s.startErr = errClosed })
	if s.shared == nil {
		return nil
	}
	s.shared.close()
	if s.Dir == "" {
		return os.RemoveAll(s.shared.dir)
	}
	return nil
}

var errClosed = errors.New("the Git stores are closed")

func (s *Stores) init() {
	dir := s.Dir
	if dir == "" {
		if dir, s.startErr = os.MkdirTemp("", "moor-git-"); s.startErr != nil {
			return
		}
	}
	s.remotes, s.stores = map[remoteKey]*remote{}, map[string]*store{}
	s.shared = &shared{
		dir:     dir,
		timeout: cmp.Or(s.Timeout, defaultTimeout),
		limit:   func() int64 { return cmp.Or(s.newLimit.Load(), s.MaxStoreBytes, defaultMaxStoreBytes) },
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxConnsPerHost: maxListingsPerHost, MaxIdleConnsPerHost: 4, MaxIdleConns: 64,
			IdleConnTimeout: 90 * time.Second, TLSHandshakeTimeout: maxListingTime,
		},
		processes: make(chan struct{}, maxProcesses),
		caches:    newCaches(),
	}
	s.shared.ctx, s.shared.cancel = context.WithCancelCause(context.Background())
}

type remoteKey struct{ url, username, password string }

func (s *Stores) remote(request Request) (*remote, error) {
	if s.start.Do(s.init); s.startErr != nil {
		return nil, s.startErr
	}
	if s.shared.ctx.Err() != nil {
		return nil, errClosed
	}
	key := remoteKey{request.URL, request.Credentials.Username, request.Credentials.Password}
	s.mu.Lock()
	defer s.mu.Unlock()
	r, known := s.remotes[key]
	if !known {
		address, err := parseEndpoint(request.URL, request.Credentials)
		if err != nil {
			return nil, err
		}
		s.forgetIdle()
		name := storeName(address.url)
		if s.stores[name] == nil {
			s.stores[name] = newStore(s.shared, name)
		}
		r = newRemote(s.shared, address, s.stores[name])
		s.remotes[key] = r
	}
	r.used = time.Now()
	return r, nil
}

// forgetIdle drops the remotes of rotated passwords and of deleted apps.
func (s *Stores) forgetIdle() {
	inUse := map[*store]bool{}
	for key, r := range s.remotes {
		if time.Since(r.used) > idleTime {
			delete(s.remotes, key)
		} else {
			inUse[r.store] = true
		}
	}
	for name, store := range s.stores {
		if !inUse[store] {
			delete(s.stores, name)
		}
	}
}

// shared is what the remotes and stores of one Stores have in common.
type shared struct {
	dir       string
	timeout   time.Duration
	limit     func() int64
	transport *http.Transport
	processes chan struct{}
	caches    *caches

	// ctx ends at Close. Shared work runs under it, and not under any caller's.
	ctx    context.Context
	cancel context.CancelCauseFunc
	mu     sync.Mutex
	work   sync.WaitGroup
}

// background runs f in a goroutine that close waits for. After close f still
// runs, so that it wakes its waiters, but finds ctx ended.
func (s *shared) background(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		go f()
		return
	}
	s.work.Go(f)
}

func (s *shared) close() {
	s.mu.Lock()
	s.cancel(errClosed)
	s.mu.Unlock()
	s.work.Wait()
	s.transport.CloseIdleConnections()
	s.caches.close()
}

// withTimeout returns a context for shared work, whose cause names the time limit.
func (s *shared) withTimeout(limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(s.ctx, limit, fmt.Errorf("timed out after %s", limit))
}
