package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render"
)

// offlineRemote answers each request of a render with something empty, so that the local part of a source can be checked.
type offlineRemote struct {
	mu    sync.Mutex
	names []string
}

func (r *offlineRemote) note(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.names = append(r.names, name)
}

func (r *offlineRemote) asked() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.names)
}

var versionInRange = regexp.MustCompile(`\d+(\.\d+){0,2}(-[\w.]+)?`)

func (r *offlineRemote) Chart(_ context.Context, _, name, version string) (render.Content, error) {
	r.note("the chart " + name)
	metadata := fmt.Sprintf("apiVersion: v2\nname: %q\nversion: %q\n", name, cmp.Or(versionInRange.FindString(version), "0.0.0"))
	chart := fstest.MapFS{"Chart.yaml": {Data: []byte(metadata)}}
	return render.Content{Tree: madeUpTree(func(string) fstest.MapFS { return chart })}, nil
}

// Git returns a repository that has an empty kustomization in whichever folder is asked for.
func (r *offlineRemote) Git(_ context.Context, repoURL, _ string) (render.Content, error) {
	r.note(manifest.RedactURL(repoURL))
	return render.Content{Tree: madeUpTree(func(name string) fstest.MapFS {
		if strings.HasPrefix(strings.ToLower(path.Base(name)), "kustomization") {
			name = path.Dir(name)
		}
		return fstest.MapFS{path.Join(name, "kustomization.yaml"): {Data: []byte("namePrefix: none-\n")}}
	})}, nil
}

func (r *offlineRemote) File(_ context.Context, url string) ([]byte, error) {
	r.note(manifest.RedactURL(url))
	return []byte("apiVersion: v1\nkind: List\nitems: []\n"), nil
}

// madeUpTree is a source.Tree whose files depend on the name that is asked for.
type madeUpTree func(name string) fstest.MapFS

func (t madeUpTree) Open(name string) (fs.File, error)          { return t(name).Open(name) }
func (t madeUpTree) ReadFile(name string) ([]byte, error)       { return t(name).ReadFile(name) }
func (t madeUpTree) ReadDir(name string) ([]fs.DirEntry, error) { return t(name).ReadDir(name) }
func (t madeUpTree) Stat(name string) (fs.FileInfo, error)      { return t(name).Stat(name) }
func (t madeUpTree) Lstat(name string) (fs.FileInfo, error)     { return t(name).Lstat(name) }
func (t madeUpTree) ReadLink(name string) (string, error)       { return t(name).ReadLink(name) }
func (t madeUpTree) ID(string) (string, error)                  { return "empty", nil }
