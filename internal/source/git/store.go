package git

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/gofrs/flock"

	"github.com/moorcd/moor/internal/manifest"
)

// A store's folder holds objects/pack and these files. Git never writes there:
// it works in a scratch repository, whose packs are moved in when it has
// succeeded. So a kill at any point leaves no lock file and no half of a commit.
const (
	// recentFile names the commits last fetched, whose files the server need not send again.
	recentFile = "recent"
	// historyFile names the tips whose whole history is present.
	historyFile = "history"
	// scratchPattern matches the scratch repositories.
	scratchPattern = "scratch-*"

	maxRecent       = 16
	maxVerdicts     = 1024
	storeNameDigits = 32
)

// store holds the objects of one repository.
type store struct {
	shared  *shared
	dir     string
	objects *objects
	// writing is held, along with a file lock, by whoever changes the folder.
	writing sync.Mutex
	// processes has a slot for each git at work for the store's host.
	processes chan struct{}
	verdicts  *lru[verdictKey, verdict]

	usage       sync.Mutex
	used        map[plumbing.Hash]use
	historyUsed time.Time
}

func storeName(url string) string {
	sum := sha256.Sum256([]byte(manifest.NormalizeRepoURL(url)))
	return hex.EncodeToString(sum[:storeNameDigits/2])
}

func newStore(shared *shared, name, host string) *store {
	dir := filepath.Join(shared.dir, name)
	return &store{
		shared: shared, dir: dir, objects: &objects{dir: filepath.Join(dir, "objects", "pack"), caches: shared.caches},
		processes: shared.slotsOf(host).processes, verdicts: newLRU[verdictKey, verdict](maxVerdicts, nil), used: map[plumbing.Hash]use{},
	}
}

// holds reports whether a commit that was fetched earlier can still be read, with
// the tag that may have led to it. Asking keeps both from being trimmed.
func (s *store) holds(head plumbing.Hash, commit *commitTree) bool {
	s.use(head, commit)
	if _, err := os.Stat(s.objects.dir); err != nil || s.objects.damaged.Load() {
		return false
	}
	return s.objects.has(head) && s.objects.has(commit.objects.owner)
}

// fetchCommit fetches one commit or tag without its history. It asks the server
// even if the object is present, since that may be thanks to other credentials.
func (s *store) fetchCommit(from endpoint, sha string) (commit *commitTree, err error) {
	err = s.change(func(ctx context.Context) error {
		recent := s.readNames(recentFile)
		have := recent
		if s.objects.has(plumbing.NewHash(sha)) {
			if known, err := s.objects.commit(plumbing.NewHash(sha)); err == nil {
				have = withFirst(recent, known.sha)
			}
		}
		work, err := s.newScratch(have, have)
		if err != nil {
			return err
		}
		defer work.remove()
		if err := work.fetch(ctx, from, []string{sha}, "--depth=1"); err != nil {
			return err
		}
		if err := s.adopt(work); err != nil {
			return err
		}
		if commit, err = s.objects.commit(plumbing.NewHash(sha)); err != nil {
			return err
		}
		recent = withFirst(recent, commit.sha)
		return s.writeNames(recentFile, recent[:min(len(recent), maxRecent)])
	})
	return commit, err
}

func withFirst(names []string, first string) []string {
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == first })
	return append([]string{first}, others...)
}

// searchHistory fetches all that leads to tips, and returns the commit in it
// whose SHA starts with prefix.
func (s *store) searchHistory(from endpoint, tips []string, prefix string) (commit *commitTree, err error) {
	missing := badRevision("revision %q not found: no branch or tag has that name or holds such a commit", prefix)
	if len(tips) == 0 {
		return nil, missing
	}
	err = s.change(func(ctx context.Context) error {
		history, err := s.deepen(ctx, from, tips)
		if err != nil {
			return err
		}
		switch matches := linesWithPrefix(history, prefix); len(matches) {
		case 0:
			return missing
		case 1:
			commit, err = s.objects.commit(plumbing.NewHash(matches[0]))
			return err
		default:
			return badRevision("revision %q is ambiguous: %d commits start with it; write the full SHA", prefix, len(matches))
		}
	})
	return commit, err
}

// fetchHistory fetches all that leads to a commit.
func (s *store) fetchHistory(from endpoint, sha string) error {
	return s.change(func(ctx context.Context) error {
		_, err := s.deepen(ctx, from, []string{sha})
		return err
	})
}

// deepen fetches all that leads to tips, and returns those commits, one on each line.
func (s *store) deepen(ctx context.Context, from endpoint, tips []string) ([]byte, error) {
	work, err := s.newScratch(s.readNames(historyFile), nil)
	if err != nil {
		return nil, err
	}
	defer work.remove()
	if err := work.fetch(ctx, from, tips, "--update-shallow"); err != nil {
		return nil, err
	}
	history, err := work.git(ctx, nil, tips, "rev-list", "--stdin")
	if err != nil {
		return nil, err
	}
	if err := s.adopt(work); err != nil || work.isShallow() {
		return history, err
	}
	return history, s.writeNames(historyFile, tips)
}

func linesWithPrefix(text []byte, prefix string) []string {
	var lines []string
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte(prefix)) {
			lines = append(lines, string(bytes.TrimSpace(line)))
		}
	}
	return lines
}

var (
	errStoreFull = errors.New("the store is full")
	errDamaged   = errors.New("the local copy of the repository is damaged")
)

// change runs a fetch with the store locked. If the store turns out full or
// damaged, it empties it and runs the fetch again.
func (s *store) change(fetch func(context.Context) error) error {
	err := s.locked(func(ctx context.Context) error {
		if err := s.markUsed(); err != nil {
			return fmt.Errorf("write to the store: %w", err)
		}
		if err := s.objects.scan(); err == nil && !s.objects.damaged.Load() {
			if err = fetch(ctx); !errors.Is(err, errStoreFull) && !errors.Is(err, errDamaged) {
				return err
			}
		}
		if err := s.empty(); err != nil {
			return err
		}
		return fetch(ctx)
	})
	if len(s.objects.all()) > maxPacks {
		// A merge that fails loses nothing, and the next fetch starts another.
		s.shared.background(func() { _ = s.locked(s.mergePacks) })
	}
	return err
}

// locked runs f as the only writer among all processes, and within the time limit.
func (s *store) locked(f func(context.Context) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	select {
	case s.processes <- struct{}{}:
		defer func() { <-s.processes }()
	case <-s.shared.ctx.Done():
	}
	if s.shared.ctx.Err() != nil {
		return errClosed
	}
	ctx, cancel := s.shared.withTimeout(s.shared.timeout)
	defer cancel()
	if err := os.MkdirAll(s.objects.dir, 0o700); err != nil {
		return fmt.Errorf("create the store: %w", err)
	}
	lock := flock.New(s.dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another process to finish with the store: %w", causeOf(ctx, err))
	}
	defer func() { _ = lock.Close() }()
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		// Left by a process that was killed. If its git is still at work, the next turn gets the rest.
		if abandoned, _ := filepath.Match(scratchPattern, entry.Name()); abandoned {
			_ = os.RemoveAll(filepath.Join(s.dir, entry.Name()))
		}
	}
	return f(ctx)
}

func (s *store) empty() error {
	// One rename, so that a kill cannot leave commits without their files.
	old, err := os.MkdirTemp(s.dir, scratchPattern)
	if err == nil {
		err = errors.Join(os.Rename(s.objects.dir, filepath.Join(old, "pack")), os.RemoveAll(old), os.MkdirAll(s.objects.dir, 0o700))
	}
	if err != nil {
		return fmt.Errorf("empty the store: %w", err)
	}
	for _, file := range []string{recentFile, historyFile} {
		if err := s.writeNames(file, nil); err != nil {
			return err
		}
	}
	err = s.objects.scan()
	s.objects.damaged.Store(false)
	return err
}

// adopt moves what was fetched into the store, if there is room.
func (s *store) adopt(work *scratch) error {
	size, limit := work.size(), s.shared.limit()
	if size > limit {
		return tooLarge(limit)
	}
	if size+s.objects.bytes() > limit && len(s.objects.all()) > 0 {
		return errStoreFull
	}
	if _, err := work.movePacks(s.objects.dir); err != nil {
		return err
	}
	return s.objects.scan()
}

func tooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %d bytes for a repository's store (limits.storeSize in moor-cm)", limit)
}

// readNames returns those of the objects named in a file that are present.
func (s *store) readNames(file string) []string {
	data, _ := os.ReadFile(filepath.Join(s.dir, file)) // Without it, the fetch is only larger.
	return slices.DeleteFunc(strings.Fields(string(data)), func(sha string) bool {
		return !isSHA(sha) || !s.objects.has(plumbing.NewHash(sha))
	})
}

func (s *store) writeNames(file string, names []string) error {
	return os.WriteFile(filepath.Join(s.dir, file), lines(names), 0o600)
}

func lines(items []string) []byte {
	var text []byte
	for _, item := range items {
		text = append(append(text, item...), '\n')
	}
	return text
}
