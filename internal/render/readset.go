package render

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/moorcd/moor/internal/render/wire"
	"github.com/moorcd/moor/internal/source"
)

// question is one input of a render. A path in it holds no link, except that a
// Stat's last element may be one: following a link is a question of its own.
// So the answer for a path lies wholly inside each folder above it.
type question struct {
	kind      wire.Kind
	ref, name string
}

func (q question) isPath() bool {
	return q.kind == wire.Stat || q.kind == wire.ReadFile || q.kind == wire.ReadDir
}

func (q question) isCluster() bool {
	return q.kind == wire.KubeVersion || q.kind == wire.HasAPI || q.kind == wire.APIVersions
}

// fact is a question with a short value that changes whenever its answer does.
type fact struct {
	question
	value string
}

// The values of Stat facts. That of a link goes on with its target.
const (
	isAbsent = "absent"
	isFile   = "file"
	isFolder = "folder"
	isOther  = "other"
	isLinkTo = "link "
)

// readSet is all that one render read, in the order in which it did.
type readSet struct {
	facts []fact
	// folder is the source's folder without links. It is empty if there is none.
	folder string
	// folderID is the folder's ID when the facts below it last held.
	folderID atomic.Pointer[string]
}

// holds reports whether a render of in would read the same again. It reads no
// file. An error counts as a change: the render that follows will report it.
//
// The facts are checked in order, so a path is known to hold no link before it
// is asked about, and the facts that lead to the folder come before those in it.
func (s *readSet) holds(in Input) bool {
	var id string
	for _, f := range s.facts {
		if s.covers(f.question) {
			if id == "" {
				id, _ = in.Content.Tree.ID(s.folder)
			}
			if last := s.folderID.Load(); id != "" && last != nil && id == *last {
				continue
			}
		}
		if value, err := in.value(f.question); err != nil || value != f.value {
			return false
		}
	}
	if id != "" {
		s.folderID.Store(&id)
	}
	return true
}

// covers reports whether the folder's ID vouches for the answer to q.
func (s *readSet) covers(q question) bool {
	switch {
	case s.folder == "" || !q.isPath() || q.ref != "":
		return false
	case q.name == s.folder:
		return q.kind == wire.ReadDir
	}
	return s.folder == "." || strings.HasPrefix(q.name, s.folder) && q.name[len(s.folder)] == '/'
}

// value returns the value of the fact that q asks about.
func (in Input) value(q question) (string, error) {
	switch q.kind {
	case wire.Variable:
		return in.variable(q.name), nil
	case wire.KustomizeOptions:
		return in.KustomizeBuildOptions, nil
	case wire.KubeVersion:
		return in.Cluster.KubeVersion, nil
	case wire.HasAPI:
		return strconv.FormatBool(slices.Contains(in.Cluster.APIVersions, q.name)), nil
	case wire.APIVersions:
		sum := sha256.Sum256([]byte(strings.Join(in.Cluster.APIVersions, "\n")))
		return string(sum[:]), nil
	}
	tree, err := in.tree(q.ref)
	if err != nil {
		return "", err
	}
	switch q.kind {
	case wire.Stat:
		return statValue(tree, q.name)
	case wire.ReadFile:
		return tree.ID(q.name)
	case wire.ReadDir:
		entries, err := list(tree, q.name)
		return listingValue(entries), err
	}
	return "", fmt.Errorf("unknown kind of input %d", q.kind)
}

func (in Input) tree(ref string) (source.Tree, error) {
	if ref == "" {
		return in.Content.Tree, nil
	}
	if tree := in.Refs[ref].Tree; tree != nil {
		return tree, nil
	}
	return nil, fmt.Errorf("the source with ref %q has no content", ref)
}

func statValue(tree source.Tree, name string) (string, error) {
	info, err := tree.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return isAbsent, nil
	} else if err != nil {
		return "", err
	}
	switch typeOf(info.Mode()) {
	case wire.File:
		return isFile, nil
	case wire.Folder:
		return isFolder, nil
	case wire.Link:
		target, err := tree.ReadLink(name)
		return isLinkTo + target, err
	}
	return isOther, nil
}

func typeOf(mode fs.FileMode) wire.Type {
	switch {
	case mode.IsRegular():
		return wire.File
	case mode.IsDir():
		return wire.Folder
	case mode&fs.ModeSymlink != 0:
		return wire.Link
	}
	return wire.Other
}

func list(tree source.Tree, name string) ([]wire.Entry, error) {
	found, err := tree.ReadDir(name)
	entries := make([]wire.Entry, 0, len(found))
	for _, entry := range found {
		// A work tree renders as its commit would.
		if entry.Name() != ".git" {
			entries = append(entries, wire.Entry{Name: entry.Name(), Type: typeOf(entry.Type())})
		}
	}
	return entries, err
}

func listingValue(entries []wire.Entry) string {
	var text []byte
	for _, entry := range entries {
		text = append(append(text, entry.Name...), '/', byte(entry.Type))
	}
	sum := sha256.Sum256(text)
	return string(sum[:])
}
