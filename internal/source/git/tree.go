package git

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/moorcd/moor/internal/source"
)

const (
	maxLinks     = 40
	maxLinkBytes = 4096
)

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
	// committed is the date of the commit, or zero.
	committed time.Time
}

// Committed returns the date of the commit, or zero.
func (c *commitTree) Committed() time.Time { return c.committed }

// tree is a commit with its submodules, as one request may see them.
type tree struct {
	*commitTree
	stores *Stores
	// request has the URL of this repository, also if that is a submodule.
	request Request
	depth   int
	// mounted holds the root node of each submodule that was read into, by path.
	mounted sync.Map
}

var _ source.Tree = (*tree)(nil)

func (t *tree) top() node { return node{t, entry{id: t.root, kind: folderEntry}} }

// extent says how far a lookup goes with the last element of a name.
type extent int

const (
	toEntry extent = iota
	// toTarget follows a link.
	toTarget
	// toContent also enters a submodule.
	toContent
)

// lookup returns the node at name, under the last element of name.
func (t *tree) lookup(op, name string, last extent) (node, error) {
	if !fs.ValidPath(name) {
		return node{}, pathError(op, name, fs.ErrInvalid)
	}
	at, err := t.walk(strings.Split(name, "/"), last)
	if err == nil && last == toContent {
		err = at.enter()
	}
	if err != nil {
		return node{}, pathError(op, name, err)
	}
	found := at[len(at)-1]
	found.name = path.Base(name)
	return found, nil
}

// trail is the nodes from the root to one of them.
type trail []node

// enter replaces a submodule at the end of the trail by its root folder.
func (t trail) enter() error {
	link := t[len(t)-1]
	if link.kind != submoduleEntry {
		return nil
	}
	name := link.name
	// The root of a repository has no name.
	for i := len(t) - 2; t[i].name != ""; i-- {
		name = t[i].name + "/" + name
	}
	root, err := link.in.mount(name, link.id)
	t[len(t)-1] = root
	return err
}

func (t *tree) walk(elements []string, last extent) (trail, error) {
	at := trail{t.top()}
	for links := 0; len(elements) > 0; {
		element := elements[0]
		elements = elements[1:]
		switch {
		case !at[len(at)-1].IsDir():
			return nil, fs.ErrNotExist
		case element == "." || element == "":
			continue
		case element == ".." && len(at) == 1:
			return nil, errEscapes
		case element == "..":
			at = at[:len(at)-1]
			continue
		}
		if err := at.enter(); err != nil {
			return nil, err
		}
		next, err := at[len(at)-1].child(element)
		if err != nil {
			return nil, err
		}
		if next.kind != linkEntry || len(elements) == 0 && last == toEntry {
			at = append(at, next)
			continue
		}
		if links++; links > maxLinks {
			return nil, errLinkLoop
		}
		target, err := next.linkTarget()
		if err != nil {
			return nil, err
		}
		if path.IsAbs(target) {
			return nil, errEscapes
		}
		elements = append(strings.Split(target, "/"), elements...)
	}
	return at, nil
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// Open loads nothing until the file is read.
func (t *tree) Open(name string) (fs.File, error) {
	n, err := t.lookup("open", name, toContent)
	if err != nil {
		return nil, err
	}
	return &file{node: n, path: name}, nil
}

func (t *tree) ReadFile(name string) ([]byte, error) {
	n, err := t.lookup("read", name, toTarget)
	if err != nil {
		return nil, err
	}
	data, err := n.content()
	return data, pathError("read", name, err)
}

func (t *tree) ReadDir(name string) ([]fs.DirEntry, error) {
	n, err := t.lookup("readdir", name, toContent)
	if err != nil {
		return nil, err
	}
	entries, err := n.children()
	return entries, pathError("readdir", name, err)
}

func (t *tree) Stat(name string) (fs.FileInfo, error)  { return t.stat("stat", name, toTarget) }
func (t *tree) Lstat(name string) (fs.FileInfo, error) { return t.stat("lstat", name, toEntry) }

func (t *tree) stat(op, name string, last extent) (fs.FileInfo, error) {
	n, err := t.lookup(op, name, last)
	if err != nil {
		return nil, err
	}
	info, err := n.Info()
	return info, pathError(op, name, err)
}

func (t *tree) ReadLink(name string) (string, error) {
	n, err := t.lookup("readlink", name, toEntry)
	if err != nil {
		return "", err
	}
	if n.kind != linkEntry {
		return "", pathError("readlink", name, fs.ErrInvalid)
	}
	target, err := n.linkTarget()
	return target, pathError("readlink", name, err)
}

// ID is Git's own, but for a folder of a repository with submodules: what can be
// read below that also depends on where they are, and on who asks.
func (t *tree) ID(name string) (string, error) {
	n, err := t.lookup("id", name, toContent)
	if err != nil {
		return "", err
	} else if !n.IsDir() {
		return n.id.String(), nil
	}
	modules, err := n.in.top().child(modulesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return n.id.String(), nil
	} else if err != nil {
		return "", pathError("id", name, err)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %q %q", n.id, modules.id, n.in.request.URL, t.request.SubmoduleRules))
	return hex.EncodeToString(sum[:20]), nil
}
