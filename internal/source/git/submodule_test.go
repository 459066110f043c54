package git_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/test/gitserver"
)

func module(path, url string) string {
	return fmt.Sprintf("[submodule \"name of %s\"]\n\tpath = %[1]s\n\turl = %s\n", path, url)
}

// other returns the fixture for another repository of the server.
func (f *fixture) other(name string) *fixture {
	f.t.Helper()
	other := *f
	var err error
	other.repo, err = f.server.Repo(name)
	f.must(err)
	return &other
}

func (f *fixture) withSubmodules(rules string, allow func(url string) (reach.Access, error)) git.Commit {
	f.t.Helper()
	request := f.now("main")
	request.Submodule, request.SubmoduleRules = allow, rules
	return f.wantCommit(request, f.git("rev-parse", "main"))
}

func anonymously(string) (reach.Access, error) { return reach.Access{}, nil }

func wantSubmoduleError(t *testing.T, commit git.Commit, name, part string) {
	t.Helper()
	_, err := commit.Tree.ReadFile(name)
	if !errors.Is(err, git.ErrSubmodule) || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), part) {
		t.Errorf("%s: got %v, want a submodule's error with %q", name, err, part)
	}
}

func TestSubmodules(t *testing.T) {
	f := setUp(t)
	lib, deep := f.other("team/lib"), f.other("team/deep")
	pinned := lib.commit(files{
		"x": "lib", "up": gitserver.Symlink("../../a"),
		"deep": gitserver.Submodule(deep.commit(files{"y": "deep"})), ".gitmodules": module("deep", "../deep.git"),
	})
	lib.commit(files{"x": "later"})
	lib.repo.RequireAuth("git", password)
	f.commit(files{
		"a": "shop", "link": gitserver.Symlink("vendor/lib/deep/y"), "vendor/lib": gitserver.Submodule(pinned), "skipped": gitserver.Submodule(pinned),
		".gitmodules": module("vendor/lib", "../team/lib.git") + module("skipped", "../absent.git") + "\tupdate = none\n",
	})
	loggedIn := func(url string) (access reach.Access, _ error) {
		if url == lib.repo.URL {
			access.Credentials = goodLogin
		}
		return access, nil
	}
	commit := f.withSubmodules("logged in", loggedIn)
	if count := f.requestsDuring(func() {
		f.wantFile(commit, "a", "shop")
		_, listErr := commit.Tree.ReadDir("vendor")
		_, statErr := commit.Tree.Stat("vendor/lib")
		_, idErr := commit.Tree.ID(".")
		f.must(errors.Join(listErr, statErr, idErr))
	}); count != 0 {
		t.Errorf("reading beside the submodule took %d requests", count)
	}
	f.wantFile(commit, "vendor/lib/x", "lib")
	f.wantFile(commit, "vendor/lib/up", "shop")
	f.wantFile(commit, "link", "deep")
	f.must(fstest.TestFS(commit.Tree, "vendor/lib/deep/y", "skipped"))

	again := f.withSubmodules("logged in", loggedIn)
	if count := f.requestsDuring(func() { f.wantFile(again, "link", "deep") }); count != 0 {
		t.Errorf("the same submodules took %d requests again", count)
	}
	wantSubmoduleError(t, f.withSubmodules("anonymous", anonymously), "vendor/lib/x", "authentication required")
	narrow := f.withSubmodules("narrow", func(url string) (reach.Access, error) {
		if url == deep.repo.URL {
			return reach.Access{}, errors.New("not permitted")
		}
		return loggedIn(url)
	})
	wantSubmoduleError(t, narrow, "link", "not permitted")
	for _, folder := range []string{".", "vendor", "vendor/lib"} {
		first, _ := commit.Tree.ID(folder)
		same, _ := again.Tree.ID(folder)
		if other, _ := narrow.Tree.ID(folder); first != same || first == other {
			t.Errorf("%s has the IDs %q and %q, and under other rules %q", folder, first, same, other)
		}
	}
}

func TestSubmoduleBorrowsTheLoginOnlyOnItsParentsServer(t *testing.T) {
	f, away := setUp(t), setUp(t)
	near, own := f.other("near"), f.other("own")
	content := files{".gitmodules": module("near", near.repo.URL) + module("own", "../own.git") + module("away", away.repo.URL)}
	for name, lib := range map[string]*fixture{"near": near, "own": own, "away": away} {
		content[name] = gitserver.Submodule(lib.commit(files{"x": name}))
		lib.repo.RequireAuth("git", password)
	}
	request := f.via(f.repo.URL, reach.Access{Credentials: goodLogin})
	request.Submodule = func(url string) (access reach.Access, _ error) {
		if url == own.repo.URL {
			access.Secret = "own"
		}
		return access, nil
	}
	commit := f.wantCommit(request, f.commit(content))
	f.wantFile(commit, "near/x", "near")
	wantSubmoduleError(t, commit, "own/x", "Secret own has no password")
	wantSubmoduleError(t, commit, "away/x", "authentication required")
}

func TestSubmodulesThatCannotBeHad(t *testing.T) {
	f := setUp(t)
	f.commit(files{"lib": gitserver.Submodule(strings.Repeat("1", 40))})
	wantSubmoduleError(t, f.withSubmodules("", anonymously), "lib/x", "has no .gitmodules")
	for modules, want := range map[string]string{
		"[submodule":                        "malformed",
		module("other", "../shop.git"):      "no URL for it",
		module("lib", "../../../shop.git"):  "leads out of the server",
		module("lib", f.repo.Dir):           "must start with https://",
		module("lib", "file://"+f.repo.Dir): "must start with https://",
		module("lib", "../absent.git"):      "HTTP 404",
		module("lib", "./"):                 "not found",
	} {
		f.commit(files{".gitmodules": modules})
		wantSubmoduleError(t, f.withSubmodules("", anonymously), "lib/x", want)
	}
}

func TestSilentSubmoduleLetsItsReaderGo(t *testing.T) {
	f := setUp(t)
	f.stores.Timeout = 12 * time.Second
	f.commit(files{"lib": gitserver.Submodule(f.other("lib").commit(files{"x": "lib"})), ".gitmodules": module("lib", "../lib.git")})
	commit := f.withSubmodules("", anonymously)
	_, release := f.holdFirstAnswer()
	for range 2 {
		wantSubmoduleError(t, commit, "lib/x", "the fetch goes on")
	}
	release()
	lib := f.other("lib")
	lib.wantCommit(lib.now("main"), lib.git("rev-parse", "main"))
	f.wantFile(commit, "lib/x", "lib")
}

func TestLFSPointerFailsOnlyItsReader(t *testing.T) {
	f := setUp(t)
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize 12345\n"
	sha := f.commit(files{"large.json": pointer, "notes": "A pointer reads:\n" + pointer})
	commit := f.wantCommit(f.now("main"), sha)
	f.wantFile(commit, "notes", "A pointer reads:\n"+pointer)
	f.must(fs.WalkDir(commit.Tree, ".", func(_ string, _ fs.DirEntry, err error) error { return err }))
	if _, err := commit.Tree.ReadFile("large.json"); !errors.Is(err, git.ErrLFS) || !strings.Contains(err.Error(), "large.json") {
		t.Errorf("got %v, want ErrLFS", err)
	}
}
