// Package extent bounds what a render can read in a repository, without rendering. It errs only
// towards more: a source whose extent a change does not reach renders the same before and after it.
package extent

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/source"
)

// Repository is one revision of a repository.
type Repository struct {
	Tree source.Tree
	// Is says whether a source is read from Tree.
	Is func(argo.ApplicationSource) bool
	// Name is the last element of its address. A file that has it in a URL may be pointing back at the repository.
	Name string
}

// Extent is what the sources of an app can read.
type Extent struct {
	// Paths are files and folders, which need not exist. All below a folder counts.
	Paths []string
	// Unbounded says that anything in the repository may be read, or that the result depends on the commit's name.
	Unbounded bool
	// Foreign says that something is also read from elsewhere.
	Foreign bool

	repository Repository
	files      []string
}

// Of returns the extent of an app's sources.
func (r Repository) Of(sources argo.ApplicationSources) *Extent {
	e := &Extent{repository: r}
	for _, src := range sources {
		own := r.Is(src)
		e.Foreign = e.Foreign || !own
		// What was decoded from JSON encodes again.
		text, _ := json.Marshal(src)
		if own && (src.Plugin != nil || bytes.Contains(text, []byte("ARGOCD_APP_REVISION"))) {
			e.Unbounded = true
		}
		if own && src.Path != "" {
			e.add(".", src.Path)
			e.addKustomize(src)
		}
		if !own && slices.ContainsFunc(sources, func(s argo.ApplicationSource) bool { return s.Ref != "" && r.Is(s) }) && src.Chart == "" && src.Path != "" {
			// An override file in the other repository may name value files of this one.
			e.Unbounded = true
		}
		e.addHelm(src, own, sources)
	}
	return e
}

// Reached reports whether a change of some paths can change the render.
func (e *Extent) Reached(changed []string) bool {
	if len(changed) == 0 || e.Unbounded || len(e.Paths) == 0 {
		return len(changed) > 0 && e.Unbounded
	}
	return slices.ContainsFunc(changed, func(name string) bool {
		return name == ".gitmodules" || slices.ContainsFunc(e.Paths, func(p string) bool { return within(name, p) || within(p, name) })
	})
}

// maxSearched is the size above which a file is taken to hold any text.
const maxSearched = 4 << 20

// MayHold reports whether a text can be in what the sources read.
func (e *Extent) MayHold(text string) bool {
	return e.Unbounded || e.Foreign || slices.ContainsFunc(e.files, func(name string) bool {
		if info, err := e.repository.Tree.Stat(name); err != nil || info.Size() > maxSearched || path.Ext(name) == ".tgz" {
			return true
		}
		data, err := e.repository.Tree.ReadFile(name)
		return err != nil || bytes.Contains(data, []byte(text))
	})
}

func within(name, folder string) bool {
	return folder == "." || strings.HasPrefix(name, folder) && (len(name) == len(folder) || name[len(folder)] == '/')
}

// add takes in a path as it is written in a folder.
func (e *Extent) add(dir, written string) {
	if strings.HasPrefix(written, "/") {
		dir = "."
	}
	name := path.Join(dir, written)
	switch climbs := strings.TrimLeft(written, "./"); {
	case e.Unbounded, !fs.ValidPath(name):
		// Nothing outside the repository can be read.
		return
	case slices.Contains(strings.Split(climbs, "/"), ".."):
		// What it climbs out of may be a link.
		e.Unbounded = true
		return
	case slices.ContainsFunc(e.Paths, func(p string) bool { return within(name, p) }):
		return
	}
	e.Paths = append(e.Paths, name)
	var info fs.FileInfo
	var err error
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		if info, err = e.repository.Tree.Lstat(name[:end]); errors.Is(err, fs.ErrNotExist) {
			return
		} else if err != nil || end < len(name) && info.Mode()&fs.ModeSymlink != 0 {
			e.Unbounded = true
			return
		}
	}
	e.visit(name, info.Mode().Type())
}

func (e *Extent) visit(name string, kind fs.FileMode) {
	tree := e.repository.Tree
	switch {
	case e.Unbounded:
		return
	case kind.IsDir():
		entries, err := tree.ReadDir(name)
		e.Unbounded = err != nil
		for _, entry := range entries {
			e.visit(path.Join(name, entry.Name()), entry.Type())
		}
		return
	case kind&fs.ModeSymlink != 0:
		// Below a link to a folder, ".." has two meanings.
		target, err := tree.ReadLink(name)
		if info, failure := tree.Stat(name); err != nil || failure != nil || info.IsDir() {
			e.Unbounded = true
			return
		}
		e.add(path.Dir(name), target)
	}
	e.files = append(e.files, name)
	e.follow(name)
}
