package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	// storeTime is how long a store that no process uses stays on disk.
	storeTime = 24 * time.Hour
	// usedFile is touched by each process that has used the store lately.
	usedFile = "used"
)

// tidyRegularly ends at Close.
func (s *Stores) tidyRegularly() {
	ticker := time.NewTicker(idleTime)
	defer ticker.Stop()
	for {
		select {
		case <-s.shared.ctx.Done():
			return
		case <-ticker.C:
			// A failure loses nothing, and the next turn tries again.
			_ = s.tidy()
		}
	}
}

// tidy drops the commits that nobody has asked for lately, and the stores that nobody uses.
func (s *Stores) tidy() error {
	now := s.shared.now()
	s.mu.Lock()
	s.forgetIdle()
	open := maps.Clone(s.stores)
	s.mu.Unlock()
	entries, err := os.ReadDir(s.shared.dir)
	for _, entry := range entries {
		name := entry.Name()
		if store := open[name]; store != nil {
			err = errors.Join(err, store.locked(func(ctx context.Context) error { return store.trim(ctx, now.Add(-idleTime)) }))
		} else if entry.IsDir() && len(name) == storeNameDigits && isHex(name) {
			err = errors.Join(err, s.removeUnused(name, now.Add(-storeTime)))
		}
	}
	return err
}

func (s *Stores) removeUnused(name string, since time.Time) error {
	unused := newStore(s.shared, name, "")
	isUsed := func() bool {
		info, err := os.Stat(filepath.Join(unused.dir, usedFile))
		return err == nil && info.ModTime().After(since)
	}
	if isUsed() {
		return nil
	}
	return unused.locked(func(context.Context) error {
		if isUsed() {
			return nil
		}
		return errors.Join(unused.empty(), os.RemoveAll(unused.dir), os.Remove(unused.dir+".lock"))
	})
}

// markUsed tells other processes, and later ones, to leave the store.
func (s *store) markUsed() error {
	name, now := filepath.Join(s.dir, usedFile), s.shared.now()
	return errors.Join(os.WriteFile(name, nil, 0o600), os.Chtimes(name, now, now))
}

// use keeps a commit, and the tag that leads to it, from being trimmed for a while.
type use struct {
	commit plumbing.Hash
	at     time.Time
}

func (s *store) use(head plumbing.Hash, commit *commitTree) {
	s.usage.Lock()
	defer s.usage.Unlock()
	s.used[head] = use{commit.objects.owner, s.shared.now()}
}

// useHistory keeps the whole store for a while.
func (s *store) useHistory(now time.Time) {
	s.usage.Lock()
	defer s.usage.Unlock()
	s.historyUsed = now
}

// wanted returns the commits and tags that were used since a time, and the commits alone. It returns none if all must stay.
func (s *store) wanted(since time.Time) (heads, commits []string) {
	s.usage.Lock()
	defer s.usage.Unlock()
	maps.DeleteFunc(s.used, func(_ plumbing.Hash, u use) bool { return u.at.Before(since) })
	if s.historyUsed.After(since) {
		return nil, nil
	}
	for head, u := range s.used {
		if s.objects.has(head) && s.objects.has(u.commit) {
			heads, commits = append(heads, head.String()), append(commits, u.commit.String())
		}
	}
	return heads, slices.Compact(slices.Sorted(slices.Values(commits)))
}

// trim rewrites the store with only what was used since a time, if that frees a fifth of it.
func (s *store) trim(ctx context.Context, since time.Time) error {
	if err := errors.Join(s.markUsed(), s.objects.scan()); err != nil {
		return err
	}
	heads, commits := s.wanted(since)
	if len(heads) == 0 {
		return nil
	}
	work, err := s.newScratch(nil, commits)
	if err != nil {
		return err
	}
	defer work.remove()
	output, err := work.git(ctx, nil, heads, "rev-list", "--objects", "--disk-usage", "--stdin")
	if err != nil {
		return err
	}
	needed, err := strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64)
	if err != nil {
		return fmt.Errorf("measure the store: %w", err)
	}
	if size := s.objects.bytes(); needed+emptyPackBytes > size-size/5 {
		return nil
	}
	// From here on, a commit that is present may lack its ancestors.
	if err := s.writeNames(historyFile, nil); err != nil {
		return err
	}
	return s.replace(ctx, work, s.objects.all(), heads, "--revs", "--window=0")
}
