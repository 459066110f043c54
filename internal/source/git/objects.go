package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// objects reads the packs of one store. It is safe for concurrent use.
type objects struct {
	dir    string
	caches *caches
	// damaged is set by a read that fails, and has the next fetch start afresh.
	damaged atomic.Bool

	scanning sync.Mutex
	packs    atomic.Pointer[[]*pack]
}

func (o *objects) all() []*pack {
	if packs := o.packs.Load(); packs != nil {
		return *packs
	}
	return nil
}

// scan brings the list of packs up to date with the folder.
func (o *objects) scan() error {
	o.scanning.Lock()
	defer o.scanning.Unlock()
	entries, err := os.ReadDir(o.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	gone := map[string]*pack{}
	for _, p := range o.all() {
		gone[p.path] = p
	}
	var packs []*pack
	for _, entry := range entries {
		path, isIndex := strings.CutSuffix(filepath.Join(o.dir, entry.Name()), ".idx")
		if !isIndex {
			continue
		}
		p := gone[path]
		if delete(gone, path); p == nil {
			if p, err = openPack(path, o.caches); err != nil {
				return err
			}
		}
		packs = append(packs, p)
	}
	// Most objects are in the largest pack.
	slices.SortFunc(packs, func(a, b *pack) int { return cmp.Compare(b.size, a.size) })
	o.packs.Store(&packs)
	for _, p := range gone {
		o.caches.files.remove(p)
	}
	return nil
}

func (o *objects) find(id plumbing.Hash) (position, bool) {
	for _, p := range o.all() {
		if offset, found := p.find(id); found {
			return position{p, offset}, true
		}
	}
	return position{}, false
}

func (o *objects) has(id plumbing.Hash) bool {
	_, found := o.find(id)
	return found
}

// bytes returns the size of all packs.
func (o *objects) bytes() (size int64) {
	for _, p := range o.all() {
		size += p.size
	}
	return size
}

// view is a store's objects as the files of one commit need them.
type view struct {
	*objects
	owner plumbing.Hash
}

// at calls read with the position of an object that must be there. Its errors
// never wrap fs.ErrNotExist: a lost pack must not look like a deleted file.
func (o view) at(id plumbing.Hash, read func(position) error) error {
	// A merge, also one by another process, may move the object between two tries.
	const tries = 3
	var err error
	var found bool
	for range tries {
		var at position
		if at, found = o.find(id); found {
			if err = read(at); err == nil || errors.Is(err, errObjectTooLarge) || errors.Is(err, errClosed) {
				return err
			}
		}
		_ = o.scan() // If it fails, so does the next try.
	}
	switch {
	case !found && !o.has(o.owner):
		// The store was emptied or trimmed. What it holds now is sound, and must stay.
		return fmt.Errorf("%w: commit %s is gone from it, and will be fetched again", errDamaged, o.owner)
	case !found:
		err = errors.New("it is missing")
	case errors.Is(err, syscall.EMFILE):
		return err
	}
	o.damaged.Store(true)
	return fmt.Errorf("%w: object %s: %s", errDamaged, id, err.Error())
}

func (o view) read(id plumbing.Hash) (result object, err error) {
	err = o.at(id, func(at position) (err error) {
		if result, err = at.pack.readAt(at.offset, 0); err == nil && plumbing.ComputeHash(result.kind, result.data) != id {
			return errors.New("its content does not match its name")
		}
		return err
	})
	return result, err
}

func (o view) size(id plumbing.Hash) (size int64, err error) {
	err = o.at(id, func(at position) (err error) {
		size, err = at.pack.sizeAt(at.offset)
		return err
	})
	return size, err
}

// commit returns the commit that id is, or that it leads to as an annotated tag.
func (o *objects) commit(id plumbing.Hash) (*commitTree, error) {
	for {
		found, err := view{o, id}.read(id)
		if err != nil {
			return nil, err
		}
		// A commit starts with "tree SHA", and a tag with "object SHA".
		first, _, _ := bytes.Cut(found.data, []byte("\n"))
		_, next, _ := strings.Cut(string(first), " ")
		switch {
		case found.kind == plumbing.CommitObject && isSHA(next):
			return &commitTree{objects: view{o, id}, sha: id.String(), root: plumbing.NewHash(next), committed: dateOf(found.data)}, nil
		case found.kind == plumbing.TagObject && isSHA(next):
			id = plumbing.NewHash(next)
		default:
			return nil, badRevision("the revision leads to %s %s, which is not a commit", found.kind, id)
		}
	}
}

// entry is one name in a folder.
type entry struct {
	name string
	id   plumbing.Hash
	kind entryKind
}

type entryKind uint8

const (
	fileEntry entryKind = iota
	executableEntry
	folderEntry
	linkEntry
	submoduleEntry
)

// entryOverhead is about what a cached item costs beyond its bytes.
const entryOverhead = 128

type treeKey struct {
	objects *objects
	id      plumbing.Hash
}

// folder returns the entries of a tree object, sorted by name. Callers share them. The zero ID is an empty folder's.
func (o view) folder(id plumbing.Hash) ([]entry, error) {
	if id.IsZero() {
		return nil, nil
	}
	if entries, cached := o.caches.trees.get(treeKey{o.objects, id}); cached {
		return entries, nil
	}
	tree, err := o.read(id)
	if err != nil {
		return nil, err
	}
	entries, valid := parseTree(string(tree.data))
	if !valid || tree.kind != plumbing.TreeObject {
		return nil, fmt.Errorf("tree %s is malformed", id)
	}
	o.caches.trees.put(treeKey{o.objects, id}, entries, 2*len(tree.data)+2*entryOverhead)
	return entries, nil
}

// parseTree reads entries of the form "MODE NAME\0ID".
func parseTree(data string) (entries []entry, valid bool) {
	for data != "" {
		head, rest, _ := strings.Cut(data, "\x00")
		mode, name, _ := strings.Cut(head, " ")
		e := entry{name: name}
		if len(rest) < len(e.id) || name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, false
		}
		data = rest[copy(e.id[:], rest):]
		switch strings.TrimLeft(mode, "0") {
		case "40000":
			e.kind = folderEntry
		case "120000":
			e.kind = linkEntry
		case "160000":
			e.kind = submoduleEntry
		case "100755":
			e.kind = executableEntry
		}
		entries = append(entries, e)
	}
	// Git sorts a folder as if its name ended in a slash.
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return entries, true
}

// dateOf returns the committer's date in a commit, or zero.
func dateOf(commit []byte) time.Time {
	_, rest, _ := bytes.Cut(commit, []byte("\ncommitter "))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	if words := bytes.Fields(line); len(words) >= 2 {
		if seconds, err := strconv.ParseInt(string(words[len(words)-2]), 10, 64); err == nil {
			return time.Unix(seconds, 0)
		}
	}
	return time.Time{}
}
