// Package git turns a repository's URL and a revision into a commit that can be
// read as a file system.
//
// A remote is a URL with one set of credentials. It lists refs, and remembers
// which commits the server has given to those credentials. A store holds the
// objects of all the remotes of one repository. The git program fetches into
// it through a relay, and objects are read from it in process.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source"
)

const (
	defaultMaxStoreBytes = 10 << 30
	defaultTimeout       = 5 * time.Minute
	maxListingTime       = 30 * time.Second
	// maxSilence is three times the pause after which a busy Git server sends a sign of life.
	maxSilence = 15 * time.Second
	// These limits are for each host, so that a slow one holds up no other.
	maxProcessesPerHost = 8
	maxListingsPerHost  = 32
	// maxLogins bounds the transports and GitHub Apps that are kept for sharing.
	maxLogins = 1024
	// idleTime is how long a remote that nobody asks for stays in memory, and a commit in its store.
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

	// Observe, if set, is told of each fetch and each listing of refs.
	Observe func(url string, fetch bool, took time.Duration, err error)

	// clock defaults to time.Now.
	clock func() time.Time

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
	// URL is an http, https or SSH address. A login in it is used if Access has none.
	URL    string
	Access reach.Access
	// Revision is HEAD (also if empty), a branch, a tag, a full ref, a SHA of at
	// least 7 digits, or a semver range.
	Revision string
	// TagPrefix is what stands before the version in the tags that a range or version means.
	TagPrefix string
	// NotBefore is how fresh the answer must be. If zero, any earlier answer will do.
	NotBefore time.Time
	// Verify, if set, is the signatures that the revision must have. Its submodules need none: it pins them.
	Verify *Policy
	// Submodule says whether and how a submodule may be fetched, when the Tree is
	// first read into it. It may be called from any goroutine. If nil, none may. If it gives
	// neither a Secret nor a login, a submodule on its parent's server gets the parent's Access.
	Submodule func(url string) (reach.Access, error)
	// SubmoduleRules changes whenever Submodule might answer differently. It is part of the
	// IDs of folders that may hold a submodule, so that nothing kept under such an ID gets round it.
	SubmoduleRules string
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
// Signatures are checked at every call.
func (s *Stores) Resolve(ctx context.Context, request Request) (Commit, error) {
	commit, err := s.resolve(ctx, request)
	if err != nil {
		return Commit{}, fmt.Errorf("repository %s: %w", manifest.RedactURL(request.URL), err)
	}
	return commit, nil
}

func (s *Stores) resolve(ctx context.Context, request Request) (Commit, error) {
	request.URL = strings.TrimSpace(request.URL)
	r, err := s.remote(request)
	if err != nil {
		return Commit{}, err
	}
	name := revision{name: cmp.Or(strings.TrimSpace(request.Revision), "HEAD"), tagPrefix: request.TagPrefix}
	found, err := r.resolve(ctx, name, request.NotBefore)
	if err == nil && request.Verify != nil {
		err = r.verify(ctx, request.Verify, name, found, request.NotBefore)
	}
	if err != nil {
		return Commit{}, err
	}
	return Commit{SHA: found.commit.sha, Tree: &tree{commitTree: found.commit, stores: s, request: request}}, nil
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
		dir: dir, observe: s.Observe,
		timeout: cmp.Or(s.Timeout, defaultTimeout),
		limit:   func() int64 { return cmp.Or(s.newLimit.Load(), s.MaxStoreBytes, defaultMaxStoreBytes) },
		now:     time.Now, caches: newCaches(), hosts: map[string]slots{},
		transports:    newLRU[[32]byte](maxLogins, closeConnections),
		installations: newLRU[installationKey, *installation](maxLogins, nil),
	}
	if s.clock != nil {
		s.shared.now = s.clock
	}
	s.shared.ctx, s.shared.cancel = context.WithCancelCause(context.Background())
	s.shared.background(s.tidyRegularly)
}

// remoteKey has the Secret's name, since the failures that a remote repeats name it.
type remoteKey struct {
	url, secret string
	access      [32]byte
}

func (s *Stores) remote(request Request) (*remote, error) {
	if s.start.Do(s.init); s.startErr != nil {
		return nil, s.startErr
	}
	if s.shared.ctx.Err() != nil {
		return nil, errClosed
	}
	key := remoteKey{request.URL, request.Access.Secret, request.Access.Digest()}
	s.mu.Lock()
	defer s.mu.Unlock()
	r, known := s.remotes[key]
	if !known {
		address, err := s.shared.newEndpoint(request.URL, request.Access)
		if err != nil {
			return nil, err
		}
		name, host := storeName(request.URL), serverOf(request.URL)
		if s.stores[name] == nil {
			s.stores[name] = newStore(s.shared, name, host)
		}
		r = newRemote(s.shared, address, s.stores[name], host)
		r.url, s.remotes[key] = request.URL, r
	}
	r.used = s.shared.now()
	return r, nil
}

// forgetIdle drops the remotes of rotated passwords and of deleted apps.
func (s *Stores) forgetIdle() {
	inUse := map[*store]bool{}
	for key, r := range s.remotes {
		if s.shared.now().Sub(r.used) > idleTime {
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
