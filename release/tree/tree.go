// Package tree holds files in memory, and writes them as archives that depend on nothing but the files.
package tree

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"
)

// Time is that of every file. The ZIP format has no year before 1980.
var Time = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// File is a file, a folder or a symbolic link.
type File struct {
	Mode fs.FileMode
	// Content is the target of a link.
	Content []byte
	// Owner is the id of both user and group.
	Owner int
}

// Text returns a file that anyone may read.
func Text(content []byte) File { return File{Mode: 0o644, Content: content} }

// Program returns a file that anyone may run.
func Program(content []byte) File { return File{Mode: 0o755, Content: content} }

// Link returns a symbolic link.
func Link(target string) File { return File{Mode: fs.ModeSymlink | 0o777, Content: []byte(target)} }

// Tree holds files by their path, which has no leading slash. Folders are implied.
type Tree map[string]File

// TarGzip returns the tree as a compressed tar archive.
func (t Tree) TarGzip() ([]byte, error) {
	plain, err := t.Tar()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err = w.Write(plain)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

// Tar returns the tree as a tar archive, with an entry for each folder.
func (t Tree) Tar() ([]byte, error) {
	all := maps.Clone(t)
	for name := range t {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, there := all[dir]; !there {
				all[dir] = File{Mode: fs.ModeDir | 0o755}
			}
		}
	}
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		header, content := all[name].header(name)
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

func (f File) header(name string) (header *tar.Header, content []byte) {
	header = &tar.Header{Name: name, Mode: int64(f.Mode.Perm()), Uid: f.Owner, Gid: f.Owner, ModTime: Time}
	if f.Mode&fs.ModeSticky != 0 {
		header.Mode |= 0o1000
	}
	switch f.Mode.Type() {
	case fs.ModeDir:
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
	case fs.ModeSymlink:
		header.Typeflag, header.Linkname = tar.TypeSymlink, string(f.Content)
	default:
		header.Typeflag, header.Size, content = tar.TypeReg, int64(len(f.Content)), f.Content
	}
	return header, content
}

// Zip returns the tree as a ZIP archive.
func (t Tree) Zip() ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: Time}
		header.SetMode(t[name].Mode)
		entry, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(t[name].Content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
