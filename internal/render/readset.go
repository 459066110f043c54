package render

import (
	"context"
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
	// needs has the request behind each fact from outside.
	needs map[question]wire.Need
	// anchors has the source's folder and the root of each remote repository, by ref.
	anchors map[string]*anchor
}

// anchor is a folder whose ID vouches for the facts below it.
type anchor struct {
	// folder has no links.
	folder string
	// id is the folder's ID when the facts below it last held.
	id atomic.Pointer[string]
}

// holds reports whether a render of in would read the same again. It reads no
// file. A failure to read a tree counts as a change: the render that follows
// will report it. A failure outside is the error, since that render would meet
// it too, or else would replace a result that stands.
//
// The facts are checked in order, so a path is known to hold no link before it
// is asked about, and the facts that lead to a folder come before those in it.
func (s *readSet) holds(ctx context.Context, in *Input) (bool, error) {
	v := view{Input: in}
	ids := map[*anchor]string{}
	for _, f := range s.facts {
		if a := s.anchors[f.ref]; a.covers(f.question) {
			id, known := ids[a]
			if !known {
				id, _ = v.id(f.ref, a.folder)
				ids[a] = id
			}
			if id != "" && id == *a.id.Load() {
				continue
			}
		}
		if isOutside(f.kind) {
			need := s.needs[f.question]
			got, err := in.fetch(ctx, need)
			if err := v.accept(need, got, err); err != nil || got.value != f.value {
				return false, err
			}
		} else if !v.confirms(f) {
			return false, nil
		}
	}
	for a, id := range ids {
		a.id.Store(&id)
	}
	return true, nil
}

// covers reports whether the folder's ID vouches for the answer to q.
func (a *anchor) covers(q question) bool {
	switch {
	case a == nil || !q.isPath():
		return false
	case q.name == a.folder:
		return q.kind == wire.ReadDir
	}
	return a.folder == "." || strings.HasPrefix(q.name, a.folder) && q.name[len(a.folder)] == '/'
}

// view is an Input with the remote trees that have been opened for it.
type view struct {
	*Input
	opened map[string]source.Tree
	// notAFile is why the last fetch, if it was a Probe, got nothing.
	notAFile error
}

func (v *view) open(ref string, tree source.Tree) {
	if v.opened == nil {
		v.opened = map[string]source.Tree{}
	}
	v.opened[ref] = tree
}

func (v *view) confirms(f fact) bool {
	value, err := v.value(f.question)
	return err == nil && value == f.value
}

// value returns the value of the fact that q asks about, which is not one from outside.
func (v *view) value(q question) (string, error) {
	if !q.isPath() {
		return v.setting(q)
	}
	tree, err := v.tree(q.ref)
	if err != nil {
		return "", err
	}
	switch q.kind {
	case wire.Stat:
		return statValue(tree, q.name)
	case wire.ReadFile:
		return tree.ID(q.name)
	}
	entries, err := list(tree, q.name)
	return listingValue(entries), err
}

func (in *Input) setting(q question) (string, error) {
	switch q.kind {
	case wire.Variable:
		return in.variable(q.name), nil
	case wire.KustomizeOptions:
		return in.KustomizeBuildOptions, nil
	case wire.KubeVersion:
		return in.Cluster.KubeVersion, nil
	case wire.HasAPI:
		if len(in.Cluster.APIVersions) == 0 {
			return isAbsent, nil
		}
		return strconv.FormatBool(slices.Contains(in.Cluster.APIVersions, q.name)), nil
	case wire.APIVersions:
		return digest([]byte(strings.Join(in.Cluster.APIVersions, "\n"))), nil
	case wire.Values:
		return digest(in.Values...), nil
	case wire.ValuesSchemes:
		return strings.Join(in.ValuesFileSchemes, ","), nil
	case wire.Decrypt:
		if in.Decrypt == nil {
			return isAbsent, nil
		}
		return "keys " + in.KeysID, nil
	}
	return "", fmt.Errorf("unknown kind of input %d", q.kind)
}

func (v *view) tree(ref string) (source.Tree, error) {
	if ref == "" {
		return v.Content.Tree, nil
	}
	if tree := v.opened[ref]; tree != nil {
		return tree, nil
	}
	if tree := v.Refs[ref].Tree; tree != nil {
		return tree, nil
	}
	return nil, fmt.Errorf("the source with ref %q has no content", ref)
}

func (v *view) id(ref, name string) (string, error) {
	tree, err := v.tree(ref)
	if err != nil {
		return "", err
	}
	return tree.ID(name)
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
