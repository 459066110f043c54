package source

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	archiveFolder = fs.ModeDir | 0o555
	// maxArchiveLinks is how many links one name may lead through, as on Linux.
	maxArchiveLinks = 40
)

// archiveTree is a Tree over a tar file. The garbage collector closes the file.
type archiveTree struct {
	file   *os.File
	root   *archiveNode
	digest string
	// touched is the hour in which the file was last marked as in use.
	touched atomic.Int64
}

var _ Tree = (*archiveTree)(nil)

// archiveNode is a file, folder or link. It is its own fs.FileInfo and fs.DirEntry.
type archiveNode struct {
	name, target string
	mode         fs.FileMode
	id           [20]byte
	offset, size int64
	children     map[string]*archiveNode
}

func (n *archiveNode) Name() string               { return n.name }
func (n *archiveNode) Size() int64                { return n.size }
func (n *archiveNode) Mode() fs.FileMode          { return n.mode }
func (n *archiveNode) Type() fs.FileMode          { return n.mode.Type() }
func (n *archiveNode) ModTime() time.Time         { return time.Time{} }
func (n *archiveNode) IsDir() bool                { return n.mode.IsDir() }
func (n *archiveNode) Sys() any                   { return nil }
func (n *archiveNode) Info() (fs.FileInfo, error) { return n, nil }

func (n *archiveNode) entries() []fs.DirEntry {
	entries := make([]fs.DirEntry, 0, len(n.children))
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		entries = append(entries, n.children[name])
	}
	return entries
}

// seal gives a folder, and those below it, an ID.
func (n *archiveNode) seal() {
	sum := sha256.New()
	_, _ = io.WriteString(sum, "folder\x00")
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		child := n.children[name]
		if child.IsDir() {
			child.seal()
		}
		_, _ = fmt.Fprintf(sum, "%q %d %x\n", name, child.mode, child.id)
	}
	copy(n.id[:], sum.Sum(nil))
}

// find follows the links in name, and one at its end only if asked to.
func (t *archiveTree) find(op, name string, followLast bool) (*archiveNode, error) {
	fail := func(err error) (*archiveNode, error) { return nil, &fs.PathError{Op: op, Path: name, Err: err} }
	if !fs.ValidPath(name) {
		return fail(fs.ErrInvalid)
	}
	trail, steps := []*archiveNode{t.root}, strings.Split(name, "/")
	for links := 0; len(steps) > 0; {
		at, step := trail[len(trail)-1], steps[0]
		steps = steps[1:]
		next := at.children[step]
		switch {
		case !at.IsDir():
			return fail(fs.ErrNotExist)
		case step == "" || step == ".":
		case step == ".." && len(trail) > 1:
			trail = trail[:len(trail)-1]
		case step != ".." && next == nil:
			return fail(fs.ErrNotExist)
		case step != ".." && (next.Type() != fs.ModeSymlink || len(steps) == 0 && !followLast):
			trail = append(trail, next)
		case step == ".." || path.IsAbs(next.target):
			return fail(errors.New("a symbolic link leads outside the archive"))
		case links == maxArchiveLinks:
			return fail(errors.New("its symbolic links lead round in a circle"))
		default:
			links++
			steps = append(strings.Split(next.target, "/"), steps...)
		}
	}
	found := trail[len(trail)-1]
	if base := path.Base(name); base != found.name {
		renamed := *found
		renamed.name, found = base, &renamed
	}
	return found, nil
}

func (t *archiveTree) Open(name string) (fs.File, error) {
	node, err := t.find("open", name, true)
	switch {
	case err != nil:
		return nil, err
	case node.IsDir():
		return &openArchiveFolder{node: node, rest: node.entries()}, nil
	}
	return openArchiveFile{io.NewSectionReader(t.file, node.offset, node.size), node}, nil
}

func (t *archiveTree) ReadFile(name string) ([]byte, error) {
	node, err := t.find("open", name, true)
	if err != nil {
		return nil, err
	}
	data := make([]byte, node.size)
	if node.IsDir() {
		err = errArchiveFolder
	} else {
		_, err = t.file.ReadAt(data, node.offset)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, nil
}

func (t *archiveTree) ReadDir(name string) ([]fs.DirEntry, error) {
	node, err := t.find("open", name, true)
	switch {
	case err != nil:
		return nil, err
	case !node.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: errors.New("it is not a folder")}
	}
	return node.entries(), nil
}

func (t *archiveTree) Stat(name string) (fs.FileInfo, error)  { return t.stat(name, true) }
func (t *archiveTree) Lstat(name string) (fs.FileInfo, error) { return t.stat(name, false) }

func (t *archiveTree) stat(name string, followLast bool) (fs.FileInfo, error) {
	node, err := t.find("stat", name, followLast)
	if err != nil {
		return nil, err
	}
	return node, nil
}

func (t *archiveTree) ReadLink(name string) (string, error) {
	node, err := t.find("readlink", name, false)
	switch {
	case err != nil:
		return "", err
	case node.Type() != fs.ModeSymlink:
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return node.target, nil
}

func (t *archiveTree) ID(name string) (string, error) {
	node, err := t.find("stat", name, true)
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(node.id[:]), nil
}

var errArchiveFolder = errors.New("it is a folder")

type openArchiveFile struct {
	*io.SectionReader
	node *archiveNode
}

func (f openArchiveFile) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f openArchiveFile) Close() error               { return nil }

type openArchiveFolder struct {
	node *archiveNode
	rest []fs.DirEntry
}

func (f *openArchiveFolder) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *openArchiveFolder) Close() error               { return nil }
func (f *openArchiveFolder) Read([]byte) (int, error)   { return 0, errArchiveFolder }

func (f *openArchiveFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case n > 0 && len(f.rest) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.rest):
		n = len(f.rest)
	}
	entries := f.rest[:n:n]
	f.rest = f.rest[n:]
	return entries, nil
}
