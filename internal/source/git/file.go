package git

import (
	"bytes"
	"io"
	"io/fs"
	"time"
)

// node is an entry that can be read. It implements fs.DirEntry.
type node struct {
	objects view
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
	size, err := n.objects.size(n.id)
	if err != nil {
		return nil, err
	}
	return fileInfo{n, size}, nil
}

func (n node) content() ([]byte, error) {
	switch n.kind {
	case submoduleEntry:
		return nil, submoduleError(n.entry)
	case folderEntry:
		return nil, errIsFolder
	default:
		blob, err := n.objects.read(n.id)
		return blob.data, err
	}
}

func (n node) children() ([]fs.DirEntry, error) {
	if n.kind == submoduleEntry {
		return nil, submoduleError(n.entry)
	}
	if n.kind != folderEntry {
		return nil, errNotFolder
	}
	entries, err := n.objects.folder(n.id)
	if err != nil {
		return nil, err
	}
	children := make([]fs.DirEntry, len(entries))
	for i, e := range entries {
		children[i] = node{n.objects, e}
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
