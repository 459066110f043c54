package git

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/moorcd/moor/internal/source"
)

const (
	maxLinks     = 40
	maxLinkBytes = 4096
)

// ErrSubmodule is wrapped by the error of a read into a submodule. A submodule
// is listed as a folder, so that a walk fails on it instead of finding nothing.
var ErrSubmodule = errors.New("a Git submodule, which Moor does not fetch")

var (
	errEscapes   = errors.New("a symbolic link leads out of the repository")
	errLinkLoop  = errors.New("too many levels of symbolic links")
	errIsFolder  = errors.New("is a directory")
	errNotFolder = errors.New("not a directory")
)

// commitTree is the files of one commit.
type commitTree struct {
	objects view
	root    plumbing.Hash
	sha     string
}

var _ source.Tree = (*commitTree)(nil)

// lookup returns the entry at name, under the last element of name. It follows
// a link in that element only if asked.
func (t *commitTree) lookup(op, name string, followLast bool) (entry, error) {
	if !fs.ValidPath(name) {
		return entry{}, pathError(op, name, fs.ErrInvalid)
	}
	found, err := t.walk(strings.Split(name, "/"), followLast)
	found.name = path.Base(name)
	return found, pathError(op, name, err)
}

func (t *commitTree) walk(elements []string, followLast bool) (entry, error) {
	trail := []entry{{id: t.root, kind: folderEntry}}
	for links := 0; len(elements) > 0; {
		element, here := elements[0], trail[len(trail)-1]
		elements = elements[1:]
		switch {
		case here.kind == submoduleEntry:
			return entry{}, submoduleError(here)
		case here.kind != folderEntry:
			return entry{}, fs.ErrNotExist
		case element == "." || element == "":
			continue
		case element == ".." && len(trail) == 1:
			return entry{}, errEscapes
		case element == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		next, err := t.child(here, element)
		if err != nil {
			return entry{}, err
		}
		if next.kind != linkEntry || len(elements) == 0 && !followLast {
			trail = append(trail, next)
			continue
		}
		if links++; links > maxLinks {
			return entry{}, errLinkLoop
		}
		target, err := t.linkTarget(next)
		if err != nil {
			return entry{}, err
		}
		if path.IsAbs(target) {
			return entry{}, errEscapes
		}
		elements = append(strings.Split(target, "/"), elements...)
	}
	return trail[len(trail)-1], nil
}

func (t *commitTree) child(folder entry, name string) (entry, error) {
	entries, err := t.objects.folder(folder.id)
	if err != nil {
		return entry{}, err
	}
	i, found := slices.BinarySearchFunc(entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
	if !found {
		return entry{}, fs.ErrNotExist
	}
	return entries[i], nil
}

func (t *commitTree) linkTarget(link entry) (string, error) {
	size, err := t.objects.size(link.id)
	if err != nil {
		return "", err
	}
	if size == 0 || size > maxLinkBytes {
		return "", errors.New("a symbolic link is malformed")
	}
	target, err := t.objects.read(link.id)
	return string(target.data), err
}

func submoduleError(e entry) error { return fmt.Errorf("%s is %w", e.name, ErrSubmodule) }

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// Open loads nothing until the file is read.
func (t *commitTree) Open(name string) (fs.File, error) {
	e, err := t.lookup("open", name, true)
	if err != nil {
		return nil, err
	}
	if e.kind == submoduleEntry {
		return nil, pathError("open", name, submoduleError(e))
	}
	return &file{node: node{t.objects, e}, path: name}, nil
}

func (t *commitTree) ReadFile(name string) ([]byte, error) {
	e, err := t.lookup("read", name, true)
	if err != nil {
		return nil, err
	}
	data, err := node{t.objects, e}.content()
	return data, pathError("read", name, err)
}

func (t *commitTree) ReadDir(name string) ([]fs.DirEntry, error) {
	e, err := t.lookup("readdir", name, true)
	if err != nil {
		return nil, err
	}
	entries, err := node{t.objects, e}.children()
	return entries, pathError("readdir", name, err)
}

func (t *commitTree) Stat(name string) (fs.FileInfo, error)  { return t.stat("stat", name, true) }
func (t *commitTree) Lstat(name string) (fs.FileInfo, error) { return t.stat("lstat", name, false) }

func (t *commitTree) stat(op, name string, followLast bool) (fs.FileInfo, error) {
	e, err := t.lookup(op, name, followLast)
	if err != nil {
		return nil, err
	}
	info, err := node{t.objects, e}.Info()
	return info, pathError(op, name, err)
}

func (t *commitTree) ReadLink(name string) (string, error) {
	e, err := t.lookup("readlink", name, false)
	if err != nil {
		return "", err
	}
	if e.kind != linkEntry {
		return "", pathError("readlink", name, fs.ErrInvalid)
	}
	target, err := t.linkTarget(e)
	return target, pathError("readlink", name, err)
}

func (t *commitTree) ID(name string) (string, error) {
	e, err := t.lookup("id", name, true)
	if err != nil {
		return "", err
	}
	return e.id.String(), nil
}
