package source

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// DirTree is a Tree over a folder on disk. Unlike a commit it shows later changes.
type DirTree struct {
	root *os.Root
	fs   fs.FS
}

var _ Tree = (*DirTree)(nil)

// Dir opens a folder as a Tree. Nothing outside it can be read, through links or otherwise.
func Dir(root string) (*DirTree, error) {
	r, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	return &DirTree{root: r, fs: r.FS()}, nil
}

// Close releases the folder.
func (d *DirTree) Close() error { return d.root.Close() }

// Open implements fs.FS.
func (d *DirTree) Open(name string) (fs.File, error) {
	if err := d.checkOrdinary(name); err != nil {
		return nil, err
	}
	return d.fs.Open(name)
}

// ReadFile implements fs.ReadFileFS.
func (d *DirTree) ReadFile(name string) ([]byte, error) {
	if err := d.checkOrdinary(name); err != nil {
		return nil, err
	}
	return fs.ReadFile(d.fs, name)
}

// ReadDir implements fs.ReadDirFS.
func (d *DirTree) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := d.checkOrdinary(name); err != nil {
		return nil, err
	}
	return fs.ReadDir(d.fs, name)
}

// Stat implements fs.StatFS.
func (d *DirTree) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(d.fs, name)
	return info, absentBelowFile(name, err)
}

// Lstat implements fs.ReadLinkFS.
func (d *DirTree) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(d.fs, name)
	return info, absentBelowFile(name, err)
}

// ReadLink implements fs.ReadLinkFS.
func (d *DirTree) ReadLink(name string) (string, error) {
	target, err := fs.ReadLink(d.fs, name)
	return target, absentBelowFile(name, err)
}

// ID hashes the content at name, so it reads all of it. Git's own .git is no content.
func (d *DirTree) ID(name string) (string, error) {
	info, err := d.Stat(name)
	if err != nil {
		return "", err
	}
	return d.hash(name, info.Mode().Type())
}

func (d *DirTree) hash(name string, kind fs.FileMode) (string, error) {
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, kind)
	var err error
	switch {
	case kind.IsDir():
		err = d.hashFolder(sum, name)
	case kind.IsRegular():
		err = d.hashFile(sum, name)
	case kind&fs.ModeSymlink != 0:
		var target string
		target, err = d.ReadLink(name)
		_, _ = io.WriteString(sum, target)
	}
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)[:20]), nil
}

func (d *DirTree) hashFolder(sum io.Writer, name string) error {
	entries, err := fs.ReadDir(d.fs, name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		id, err := d.hash(path.Join(name, entry.Name()), entry.Type())
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(sum, "%q %s\n", entry.Name(), id)
	}
	return nil
}

func (d *DirTree) hashFile(sum io.Writer, name string) error {
	file, err := d.fs.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(sum, file)
	return errors.Join(err, file.Close())
}

// checkOrdinary refuses pipes and devices, which could block a reader for ever.
func (d *DirTree) checkOrdinary(name string) error {
	info, err := d.Stat(name)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return &fs.PathError{Op: "open", Path: name, Err: errors.New("neither a file nor a folder")}
	}
	return err
}

// absentBelowFile makes a name below a file count as absent, as it does in a commit.
func absentBelowFile(name string, err error) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return err
}
