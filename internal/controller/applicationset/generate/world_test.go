package generate_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/forge"
)

// world answers every request alike, and counts them.
type world struct {
	Files, Links map[string]string
	Declared     settings.Clusters   `json:"clusters"`
	Pulls        []forge.PullRequest `json:"pullRequests"`
	Found        []forge.Repository  `json:"repositories"`
	Answers      []map[string]any    `json:"plugin"`

	tree     fs.FS
	err      error
	requests int
}

func (w *world) Clusters() settings.Clusters { return w.Declared }

func (w *world) Commit(context.Context, string, string) (fs.FS, error) {
	w.requests++
	return w.tree, w.err
}

func (w *world) PullRequests(context.Context, *argo.PullRequestGenerator) ([]forge.PullRequest, error) {
	w.requests++
	return w.Pulls, w.err
}

func (w *world) Repositories(context.Context, *argo.SCMProviderGenerator) ([]forge.Repository, error) {
	w.requests++
	return w.Found, w.err
}

func (w *world) Plugin(context.Context, *argo.PluginGenerator) ([]map[string]any, error) {
	w.requests++
	return w.Answers, w.err
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, name string, into any) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	check(t, err)
	check(t, yaml.UnmarshalStrict(text, into))
}

func newWorld(t testing.TB) *world {
	t.Helper()
	w, outside := &world{}, t.TempDir()
	load(t, "world.yaml", w)
	place := func(name string) string {
		name = filepath.Join(outside, "repository", name)
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		return name
	}
	check(t, os.WriteFile(place("../outside.yaml"), []byte("name: outside"), 0o644))
	for name, content := range w.Files {
		check(t, os.WriteFile(place(name), []byte(content), 0o644))
	}
	for name, target := range w.Links {
		check(t, os.Symlink(target, place(name)))
	}
	tree, err := source.Dir(place("."))
	check(t, err)
	t.Cleanup(func() { tree.Close() })
	w.tree = tree
	return w
}

func setOf(t testing.TB, spec string) *argo.ApplicationSet {
	t.Helper()
	set := &argo.ApplicationSet{}
	check(t, yaml.UnmarshalStrict([]byte(spec), &set.Spec))
	return set
}
