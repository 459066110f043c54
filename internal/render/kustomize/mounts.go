package kustomize

import (
	"crypto/rand"
	"fmt"
	"path"
	"strings"

	"github.com/moorcd/moor/internal/render/tool"
)

// mountBase is the folder in which Kustomize sees each repository. That is not
// the root, where a path with too many ".." would come to rest instead of being refused.
const mountBase = "/.moor"

// mount is one repository of a build.
type mount struct {
	files tool.Files
	// path is random, so that no repository can name a file of another.
	path string
	// address is set for a remote base.
	address gitAddress
}

// folder is one without links in a repository.
type folder struct {
	*mount
	name string
}

func (f folder) abs() string { return path.Join(f.path, f.name) }

// virtualFile is a file that no repository has.
type virtualFile struct {
	// label is its name in messages.
	label string
	data  []byte
	// rendered says that it is a chart's output, which needs no decrypting or tracing.
	rendered bool
	// configuredIn is the name of the kustomization file whose chart it is.
	configuredIn string
	// absent says that it only hides a real file.
	absent bool
}

// layout is all that Kustomize can read. What a kustomization names by URL
// appears in its folder under a made-up name: a file as a virtual one, and a
// repository as a link to its mount.
type layout struct {
	mounts []*mount
	// links and virtual go by absolute path.
	links   map[string]*mount
	virtual map[string]virtualFile
}

func newLayout() layout {
	return layout{links: map[string]*mount{}, virtual: map[string]virtualFile{}}
}

func (l *layout) mount(files tool.Files) *mount {
	for _, m := range l.mounts {
		if m.files == files {
			return m
		}
	}
	l.mounts = append(l.mounts, &mount{files: files, path: path.Join(mountBase, rand.Text())})
	return l.mounts[len(l.mounts)-1]
}

func (l *layout) newName() string {
	return fmt.Sprintf(".moor-%d-input", len(l.links)+len(l.virtual))
}

// addLink returns the name by which a kustomization in dir reaches a repository.
func (l *layout) addLink(dir folder, to *mount) string {
	name := l.newName()
	l.links[path.Join(dir.abs(), name)] = to
	return name
}

// addFile returns the name by which a kustomization in dir reaches a file.
func (l *layout) addFile(dir folder, file virtualFile) string {
	name := l.newName()
	l.virtual[path.Join(dir.abs(), name)] = file
	return name
}

// find returns the repository that holds a clean absolute path, if one does, and the path's name in it.
func (l *layout) find(abs string) (*mount, string) {
	for link, m := range l.links {
		if name, inside := cutFolder(abs, link); inside {
			return m, name
		}
	}
	for _, m := range l.mounts {
		if name, inside := cutFolder(abs, m.path); inside {
			return m, name
		}
	}
	return nil, ""
}

// cutFolder returns a clean path relative to a folder, and whether it is in that folder.
func cutFolder(name, dir string) (string, bool) {
	if dir == "." {
		return name, true
	}
	rest, inside := strings.CutPrefix(name+"/", dir+"/")
	return path.Clean("./" + rest), inside
}

// describe puts the users' names in the place of made-up ones in a message.
func (l *layout) describe(text string) string {
	var pairs []string
	addTree := func(name string, m *mount) {
		pairs = append(pairs, name+"/", m.files.Describe(""), name, m.files.Describe("."))
	}
	for link, m := range l.links {
		addTree(link, m)
		addTree(path.Base(link), m)
	}
	for abs, file := range l.virtual {
		if !file.absent {
			pairs = append(pairs, abs, file.label, path.Base(abs), file.label)
		}
	}
	for _, m := range l.mounts {
		addTree(m.path, m)
	}
	return strings.NewReplacer(append(pairs, mountBase+"/", "../")...).Replace(text)
}
