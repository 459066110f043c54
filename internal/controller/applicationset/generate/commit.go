package generate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/config"

	"github.com/moorcd/moor/api/argo"
)

// commit finds and reads the files of one revision, within the limits of a run.
type commit struct {
	fs.FS
	run *run
}

// commit asks the World once for a revision, so that a push cannot give two rows of a matrix different files.
func (r *run) commit(repoURL, revision string) (*commit, error) {
	key := [2]string{repoURL, revision}
	if r.commits[key] == nil {
		files, err := r.world.Commit(r.ctx, repoURL, revision)
		if err != nil {
			return nil, err
		}
		r.commits[key] = &commit{files, r}
	}
	return r.commits[key], nil
}

func (c *commit) look(entries int) error {
	if err := c.run.ctx.Err(); err != nil {
		return err
	}
	return c.run.used.look(entries)
}

// ReadDir implements fs.ReadDirFS. It leaves out the .git of a working tree, which no commit has.
func (c *commit) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(c.FS, name)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool { return entry.Name() == ".git" })
	return entries, c.look(1 + len(entries))
}

// Stat implements fs.StatFS. A link that leads nowhere, or out of the repository, passes for a file: it is
// an error if a pattern matches it, and not for lying near one that does.
func (c *commit) Stat(name string) (fs.FileInfo, error) {
	if err := c.look(1); err != nil {
		return nil, err
	}
	info, err := fs.Stat(c.FS, name)
	if err != nil {
		if link, linkErr := fs.Lstat(c.FS, name); linkErr == nil && link.Mode().Type() == fs.ModeSymlink {
			return link, nil
		}
	}
	return info, err
}

func (c *commit) read(name string) ([]byte, error) {
	info, err := fs.Stat(c.FS, name)
	if err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("is larger than %d MiB", maxFileBytes>>20)
	}
	var content []byte
	if err == nil {
		content, err = fs.ReadFile(c.FS, name)
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok && named.Path == name {
		return nil, named.Err
	} else if err != nil {
		return nil, err
	}
	return content, c.look(1 + len(content)/256)
}

// mayHold reports whether a path that starts with prefix can be this folder or lie below it.
func mayHold(folder, prefix string) bool {
	return folder == "." || strings.HasPrefix(folder, prefix) || strings.HasPrefix(prefix, folder+"/")
}

// literalStart is the part of a pattern before its first special character.
func literalStart(pattern string) string {
	return pattern[:strings.IndexAny(pattern+"*", `*?[\`)]
}

// directories enters only the folders that a pattern can reach, as entering a submodule fetches it.
func (c *commit) directories(patterns []argo.GitDirectoryGeneratorItem, hidden bool) (names []string, err error) {
	for i, pattern := range patterns {
		if _, err := path.Match(pattern.Path, ""); err != nil {
			return nil, fmt.Errorf("directories[%d]: %q: %w", i, pattern.Path, err)
		}
	}
	err = fs.WalkDir(c, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || !entry.IsDir() {
			return err
		}
		if !hidden && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		var included, excluded, deeper bool
		for _, pattern := range patterns {
			matches, _ := path.Match(pattern.Path, name)
			included, excluded = included || matches, excluded || matches && pattern.Exclude
			// A class such as [^a] can match a slash.
			levels := strings.Count(pattern.Path, "/") + strings.Count(pattern.Path, "[")
			deeper = deeper || !pattern.Exclude && levels > strings.Count(name, "/") && mayHold(name, literalStart(pattern.Path))
		}
		if included && !excluded {
			names = append(names, name)
		}
		if !deeper {
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

// files returns the sorted names that an including pattern matches and no excluding one does.
func (c *commit) files(patterns []argo.GitFileGeneratorItem, newGlobbing bool) ([]string, error) {
	find := c.listFiles
	if newGlobbing {
		find = c.glob
	}
	excluded := map[string]bool{}
	for i, pattern := range patterns {
		names, err := find(pattern.Path)
		if err != nil {
			return nil, fmt.Errorf("files[%d]: %q: %w", i, pattern.Path, err)
		}
		for _, name := range names {
			excluded[name] = excluded[name] || pattern.Exclude
		}
	}
	maps.DeleteFunc(excluded, func(_ string, out bool) bool { return out })
	return slices.Sorted(maps.Keys(excluded)), nil
}

var errOutside = errors.New("the path leads out of the repository")

// glob follows links and enters submodules.
func (c *commit) glob(pattern string) ([]string, error) {
	pattern = path.Join(".", pattern)
	if !fs.ValidPath(pattern) {
		return nil, errOutside
	}
	if !doublestar.ValidatePattern(pattern) {
		return nil, path.ErrBadPattern
	}
	// Stat lets a bad link pass for a file, below which nothing would be found.
	base, _ := doublestar.SplitPattern(pattern)
	if _, err := fs.Stat(c.FS, base); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return doublestar.Glob(c, pattern, doublestar.WithFailOnIOErrors())
}

// listFiles finds what git ls-files does: it follows no link to a folder, and enters no submodule.
func (c *commit) listFiles(pattern string) (names []string, err error) {
	spec, err := parsePathspec(pattern)
	if err != nil {
		return nil, err
	}
	submodules, err := c.submodules()
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(c, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (submodules[name] || !mayHold(name, spec.start)):
			return fs.SkipDir
		case !entry.IsDir() && spec.matches(name):
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func (c *commit) submodules() (map[string]bool, error) {
	content, err := c.read(".gitmodules")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	modules := config.NewModules()
	if err == nil {
		err = modules.Unmarshal(content)
	}
	if err != nil {
		return nil, fmt.Errorf(".gitmodules: %w", err)
	}
	paths := map[string]bool{}
	for _, module := range modules.Submodules {
		paths[path.Clean(module.Path)] = true
	}
	return paths, nil
}
