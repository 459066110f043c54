package app

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/source/git"
)

// localFiles are the flags that put files of this machine in the place of an app's repository.
type localFiles struct {
	dir      string
	isRoot   bool
	patterns []string
}

func (l *localFiles) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&l.dir, "local", "", "compare with the files of this `folder`, which is the app's or the top of a clone, in place of Git")
	flags.BoolVar(&l.isRoot, "server-side-generate", false, "--local names the top of the repository, also outside a clone")
	flags.StringArrayVar(&l.patterns, "local-include", nil, "send only the files whose names match this `pattern`; may be repeated")
	flags.String("local-repo-root", "", "")
	flags.Lookup("local-repo-root").Hidden = true // A clone knows its top.
}

// pack returns the files as a gzipped tar archive of a repository, for an app whose source has a path.
func (l localFiles) pack(ctx context.Context, appPath string) (_ []byte, err error) {
	folder, err := os.Stat(l.dir)
	if err != nil {
		return nil, err
	} else if !folder.IsDir() {
		return nil, fmt.Errorf("%s is no folder", l.dir)
	}
	is := func(other string) bool {
		info, err := os.Stat(other)
		return err == nil && os.SameFile(folder, info)
	}
	// An app may read files beside its folder, such as a base of Kustomize.
	clone, err := git.OpenWorkTree(ctx, l.dir)
	if err != nil {
		return nil, err
	} else if clone != nil {
		defer func() { err = errors.Join(err, clone.Close()) }()
		if is(clone.Root) || !l.isRoot && is(filepath.Join(clone.Root, appPath)) {
			names, err := clone.Names(ctx)
			if err != nil {
				return nil, err
			}
			return l.archive(os.DirFS(clone.Root), names, "")
		}
	}
	if l.isRoot {
		appPath = ""
	}
	var names []string
	err = fs.WalkDir(os.DirFS(l.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		names = append(names, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return l.archive(os.DirFS(l.dir), names, appPath)
}

func (l localFiles) archive(files fs.FS, names []string, under string) ([]byte, error) {
	for _, pattern := range l.patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("--local-include %q: %w", pattern, err)
		}
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	// Git lists a file once for each side of a conflict.
	for _, name := range slices.Compact(names) {
		if !l.includes(path.Base(name)) {
			continue
		}
		if err := addFile(archive, files, name, under); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

// addFile follows no link, and passes over what is neither a link nor a file.
func addFile(archive *tar.Writer, files fs.FS, name, under string) error {
	header := tar.Header{Name: path.Join(".", under, name), Mode: 0o644}
	var content []byte
	info, err := fs.Lstat(files, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		header.Typeflag = tar.TypeSymlink
		header.Linkname, err = fs.ReadLink(files, name)
	case info.Mode().IsRegular():
		content, err = fs.ReadFile(files, name)
		header.Size = int64(len(content))
	default:
		return nil
	}
	if err == nil {
		err = archive.WriteHeader(&header)
	}
	if err == nil {
		_, err = archive.Write(content)
	}
	return err
}

func (l localFiles) includes(name string) bool {
	return len(l.patterns) == 0 || slices.ContainsFunc(l.patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
