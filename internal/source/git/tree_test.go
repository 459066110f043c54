package git_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/test/gitserver"
)

func (f *fixture) tree(changes files) source.Tree {
	f.t.Helper()
	sha := f.commit(changes)
	return f.wantCommit(f.now("main"), sha).Tree
}

func TestTreeIsAFileSystem(t *testing.T) {
	tree := setUp(t).tree(files{
		"a.b": "1", "a/b": "2", "a-b": "3", "a/c/d é.yaml": "4", "empty": "", "link": gitserver.Symlink("a/b"),
	})
	if err := fstest.TestFS(tree, "a.b", "a/b", "a-b", "a/c/d é.yaml", "empty", "link"); err != nil {
		t.Error(err)
	}
}

// A commit and its checkout must read alike, or moor render would differ from a sync.
func TestLinksInCommitAndFolder(t *testing.T) {
	f := setUp(t)
	link := gitserver.Symlink
	commit := f.tree(files{
		"base/deep/x": "x", "base/y": "y",
		"app/file": link("../base/y"), "app/folder": link("../base/deep/"), "app/chain": link("file"), "app/root": link(".."),
		"app/up": link("folder/../y"), "app/dangling": link("absent"), "app/loop": link("loop"),
		"app/out": link("../../outside"), "app/absolute": link("/outside"), "app/detour": link("../../work/base/y"),
	})
	work := filepath.Join(t.TempDir(), "work")
	f.git("worktree", "add", "--detach", work, "main")
	folder, err := source.Dir(work)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = folder.Close() }()

	for _, tree := range []source.Tree{commit, folder} {
		for name, want := range map[string]string{"app/file": "y", "app/folder/x": "x", "app/chain": "y", "app/root/base/y": "y", "app/up": "y"} {
			if got, err := tree.ReadFile(name); err != nil || string(got) != want {
				t.Errorf("%T: %s = %q, %v; want %q", tree, name, got, err, want)
			}
		}
		for name, absent := range map[string]bool{
			"app/dangling": true, "app/none": true, "base/y/below": true,
			"app/loop": false, "app/out": false, "app/out/x": false, "app/absolute": false, "app/detour": false, "../outside": false,
		} {
			_, readErr := tree.ReadFile(name)
			_, statErr := tree.Stat(name)
			_, idErr := tree.ID(name)
			for _, err := range []error{readErr, statErr, idErr} {
				if err == nil || errors.Is(err, fs.ErrNotExist) != absent {
					t.Errorf("%T: %s: got %v; want an error, with ErrNotExist %t", tree, name, err, absent)
				}
			}
		}
		if entries, err := tree.ReadDir("app"); err != nil || len(entries) != 10 {
			t.Errorf("%T: ReadDir = %v, %v", tree, entries, err)
		}
		if target, err := tree.ReadLink("app/out"); err != nil || target != "../../outside" {
			t.Errorf("%T: ReadLink = %q, %v", tree, target, err)
		}
		if id(t, tree, "app/folder") != id(t, tree, "base/deep") || id(t, tree, "app") == id(t, tree, "base") {
			t.Errorf("%T: IDs do not follow content", tree)
		}
	}
}

func id(t *testing.T, tree source.Tree, name string) string {
	t.Helper()
	id, err := tree.ID(name)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestIDChangesWithContent(t *testing.T) {
	f := setUp(t)
	before := f.tree(files{"a/deep/x": "1", "b/y": "1"})
	after := f.tree(files{"a/deep/x": "2"})
	for name, changed := range map[string]bool{".": true, "a": true, "a/deep/x": true, "b": false, "b/y": false} {
		if got := id(t, before, name) != id(t, after, name); got != changed {
			t.Errorf("ID of %s changed: %t", name, got)
		}
	}
}

func TestSubmoduleIsNeitherEmptyNorAbsent(t *testing.T) {
	tree := setUp(t).tree(files{"app/a": "1", "app/lib": gitserver.Submodule(strings.Repeat("1", 40))})
	_, listErr := tree.ReadDir("app/lib")
	_, readErr := tree.ReadFile("app/lib/x.yaml")
	_, statErr := tree.Stat("app/lib/kustomization.yaml")
	_, openErr := tree.Open("app/lib")
	walkErr := fs.WalkDir(tree, "app", func(_ string, _ fs.DirEntry, err error) error { return err })
	for _, err := range []error{listErr, readErr, statErr, openErr, walkErr} {
		if !errors.Is(err, git.ErrSubmodule) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v, want ErrSubmodule", err)
		}
	}
	if entries, err := tree.ReadDir("app"); err != nil || len(entries) != 2 {
		t.Errorf("ReadDir of its parent = %v, %v", entries, err)
	}
}

func monorepo(apps int) files {
	all := files{}
	for i := range apps {
		all[fmt.Sprintf("apps/%d/a.yaml", i)] = fmt.Sprintf("%sname: %d\n", noise(0, 400), i)
	}
	return all
}

func TestConcurrentReads(t *testing.T) {
	all := monorepo(500)
	tree := setUp(t).tree(all)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for name, want := range all {
				got, err := tree.ReadFile(name)
				if err != nil || string(got) != want {
					t.Errorf("%s = %.20q, %v", name, got, err)
				}
				clear(got) // The caller owns it.
			}
		})
	}
	readers.Wait()
}

func BenchmarkMonorepo(b *testing.B) {
	f := setUp(b)
	tree := f.tree(monorepo(10_000))
	request := f.now("main")
	b.Run("resolve again", func(b *testing.B) {
		for b.Loop() {
			if _, err := f.stores.Resolve(b.Context(), request); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("read a file", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			if _, err := tree.ReadFile(fmt.Sprintf("apps/%d/a.yaml", i%10_000)); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("new commit", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			b.StopTimer()
			sha := f.commit(files{"apps/1/a.yaml": fmt.Sprint(i)})
			b.StartTimer()
			f.wantCommit(f.now("main"), sha)
		}
	})
}
