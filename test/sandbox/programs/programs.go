// Package programs gets the programs that the sandbox and the checks run: from
// PATH, from conda-forge or by building them, and keeps them in the user's cache folder.
package programs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// Paths holds the file of each program, by name.
type Paths map[string]string

// Get returns the programs of the sets, fetching those that are not cached and
// saying so on progress. MOOR_TOOLS=go or MOOR_TOOLS=conda forces a route for
// the sets that have a choice. Any number of processes may call it at once.
func Get(ctx context.Context, progress io.Writer, sets ...Set) (Paths, error) {
	s, err := openStore(progress)
	if err != nil {
		return nil, err
	}
	all := Paths{}
	for _, set := range sets {
		paths, err := s.get(ctx, set)
		if err != nil {
			return nil, fmt.Errorf("get %s: %w", set.Name, err)
		}
		maps.Copy(all, paths)
	}
	return all, nil
}

type store struct {
	root, dir string
	forced    string
	progress  io.Writer
}

func openStore(progress io.Writer) (store, error) {
	forced := os.Getenv("MOOR_TOOLS")
	if !slices.Contains([]string{"", "go", "conda"}, forced) {
		return store{}, fmt.Errorf("MOOR_TOOLS is %q; it must be go, conda or empty", forced)
	}
	root, err := Root()
	if err != nil {
		return store{}, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return store{}, err
	}
	return store{root: root, dir: filepath.Join(cache, "moor", "programs"), forced: forced, progress: progress}, nil
}

func (s store) get(ctx context.Context, set Set) (Paths, error) {
	if paths := onPath(set); paths != nil && (s.forced == "" || set.debianPackage != "") {
		return paths, nil
	}
	routes, err := s.routes(set)
	if err != nil {
		return nil, err
	}
	if paths := s.cached(set, routes); paths != nil {
		return paths, nil
	}
	unlock, err := s.lock(ctx, set)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if paths := s.cached(set, routes); paths != nil {
		return paths, nil
	}
	for i, r := range routes {
		if err = s.install(ctx, set, r); err == nil || ctx.Err() != nil {
			break
		}
		if i < len(routes)-1 && !errors.Is(err, errNoConda) {
			_, _ = fmt.Fprintf(s.progress, "That failed, so another way is tried: %v\n", err)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.cached(set, routes), nil
}

// routes returns the ways to get a set, best first.
func (s store) routes(set Set) ([]route, error) {
	if set.debianPackage != "" {
		return []route{debianRoute(set)}, nil
	}
	version, err := set.pinnedVersion(s.root)
	if err != nil {
		return nil, err
	}
	build := goRoute(set, s.root, version)
	switch {
	case set.condaVersion == "" || s.forced == "go":
		return []route{build}, nil
	case s.forced == "conda":
		return []route{condaRoute(set)}, nil
	}
	return []route{condaRoute(set), build}, nil
}

// onPath returns nil unless the whole set is there: versions must not be mixed.
func onPath(set Set) Paths {
	if !set.fromPath {
		return nil
	}
	return find(set, "")
}

func (s store) cached(set Set, routes []route) Paths {
	for _, r := range routes {
		if paths := find(set, filepath.Join(s.dir, r.folder)); paths != nil {
			return paths
		}
	}
	return nil
}

// find looks for all of a set in dir, or on PATH if dir is empty.
func find(set Set, dir string) Paths {
	paths := Paths{}
	for name := range set.programs {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil {
			return nil
		}
		paths[name] = path
	}
	return paths
}

func (s store) lock(ctx context.Context, set Set) (unlock func(), err error) {
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.dir, set.Name+".lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		err = Step(s.progress, "Waiting for another process that is getting "+set.Name, func() error {
			_, err := lock.TryLockContext(ctx, 200*time.Millisecond)
			return err
		})
	}
	return func() { _ = lock.Unlock() }, err
}

// install fetches into a scratch folder, checks that each program runs, and
// only then gives the result its name, so the cache never holds half a set.
func (s store) install(ctx context.Context, set Set, r route) error {
	if r.unavailable != nil {
		return r.unavailable
	}
	scratch := filepath.Join(s.dir, set.Name+".partial")
	ready := filepath.Join(scratch, "ready")
	if err := cmp.Or(os.RemoveAll(scratch), os.MkdirAll(ready, 0o755)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return Step(s.progress, r.title, func() error {
		fetched, err := r.fetch(ctx, scratch)
		if err != nil {
			return err
		}
		for name, args := range set.programs {
			file := filepath.Join(ready, name)
			if err := os.Rename(fetched(name), file); err != nil {
				return err
			}
			if err := Run(ctx, exec.Command(file, args...)); err != nil {
				return err
			}
		}
		final := filepath.Join(s.dir, r.folder)
		return cmp.Or(os.RemoveAll(final), os.Rename(ready, final))
	})
}

// Step announces work, and shows for as long as it lasts that it is still going.
func Step(progress io.Writer, title string, work func() error) error {
	_, _ = fmt.Fprintf(progress, "%s ...\n", title)
	start := time.Now()
	done := make(chan error, 1)
	go func() { done <- work() }()
	tick := time.NewTicker(20 * time.Second)
	defer tick.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-tick.C:
			_, _ = fmt.Fprintf(progress, "  still working, %s so far\n", time.Since(start).Round(time.Second))
		}
	}
}
