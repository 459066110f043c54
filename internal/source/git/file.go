package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"
)

// node is an entry that can be read. It implements fs.DirEntry.
type node struct {
	in *tree
	entry
}

func (n node) Name() string      { return n.name }
func (n node) IsDir() bool       { return n.Mode().IsDir() }
func (n node) Type() fs.FileMode { return n.Mode().Type() }

func (n node) Mode() fs.FileMode {
	switch n.kind {
	case folderEntry, submoduleEntry:
		return fs.ModeDir | 0o555
	case linkEntry:
		return fs.ModeSymlink | 0o777
	case executableEntry:
		return 0o555
	default:
		return 0o444
	}
}

// Info reads only the header of a file's object.
func (n node) Info() (fs.FileInfo, error) {
	if n.IsDir() {
		return fileInfo{node: n}, nil
	}
	size, err := n.in.objects.size(n.id)
	if err != nil {
		return nil, err
	}
	return fileInfo{n, size}, nil
}

// ErrLFS is wrapped by the error of reading a file whose content is kept in Git LFS.
var ErrLFS = errors.New("the file is stored in Git LFS, which Moor does not fetch; commit it as an ordinary file, or keep it out of what the app renders")

const maxLFSPointerBytes = 1024

var lfsPointer = regexp.MustCompile(`\Aversion https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:.*\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+`)

func (n node) content() ([]byte, error) {
	if n.IsDir() {
		return nil, errIsFolder
	}
	blob, err := n.in.objects.read(n.id)
	if len(blob.data) < maxLFSPointerBytes && lfsPointer.Match(blob.data) {
		return nil, ErrLFS
	} else if err != nil {
		return nil, err
	}
	return blob.data, nil
}

func (n node) linkTarget() (string, error) {
	size, err := n.in.objects.size(n.id)
	if err != nil {
		return "", err
	}
	if size == 0 || size > maxLinkBytes {
		return "", errors.New("a symbolic link is malformed")
	}
	target, err := n.in.objects.read(n.id)
	return string(target.data), err
}

func (n node) child(name string) (node, error) {
	entries, err := n.in.objects.folder(n.id)
	if err != nil {
		return node{}, err
	}
	i, found := slices.BinarySearchFunc(entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
	if !found {
		return node{}, fs.ErrNotExist
	}
	return node{n.in, entries[i]}, nil
}

func (n node) children() ([]fs.DirEntry, error) {
	if n.kind != folderEntry {
		return nil, errNotFolder
	}
	entries, err := n.in.objects.folder(n.id)
	if err != nil {
		return nil, err
	}
	children := make([]fs.DirEntry, len(entries))
	for i, e := range entries {
		children[i] = node{n.in, e}
	}
	return children, nil
}

type fileInfo struct {
	node
	size int64
}

func (i fileInfo) Size() int64      { return i.size }
func (fileInfo) ModTime() time.Time { return time.Time{} }
func (fileInfo) Sys() any           { return nil }

// file is an open file or folder.
type file struct {
	node node
	path string
	// reader and unread are nil until the first read.
	reader *bytes.Reader
	unread []fs.DirEntry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.node.Info() }
func (f *file) Close() error               { return nil }

func (f *file) Read(buffer []byte) (int, error) {
	if f.reader == nil {
		data, err := f.node.content()
		if err != nil {
			return 0, pathError("read", f.path, err)
		}
		f.reader = bytes.NewReader(data)
	}
	return f.reader.Read(buffer)
}

func (f *file) ReadDir(count int) ([]fs.DirEntry, error) {
	if f.unread == nil {
		var err error
		if f.unread, err = f.node.children(); err != nil {
			return nil, pathError("readdir", f.path, err)
		}
	}
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	batch := f.unread[:count:count]
	f.unread = f.unread[count:]
	return batch, nil
}
