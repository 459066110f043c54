package git_test

import (
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/test/gitserver"
)

type files = gitserver.Files

// fixture is a server with one repository, and stores to fetch it into.
type fixture struct {
	t      testing.TB
	server *gitserver.Server
	repo   *gitserver.Repo
	stores *git.Stores
}

func setUp(t testing.TB) *fixture {
	t.Helper()
	server, err := gitserver.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	repo, err := server.Repo("shop")
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, server: server, repo: repo}
	f.open(t.TempDir())
	return f
}

// open replaces the stores, as a restart does.
func (f *fixture) open(dir string) {
	stores := &git.Stores{Dir: dir}
	f.stores = stores
	f.t.Cleanup(func() {
		if err := stores.Close(); err != nil {
			f.t.Error(err)
		}
	})
}

func (f *fixture) commit(changes files) string { return f.commitTo("main", changes) }

func (f *fixture) commitTo(branch string, changes files) string {
	f.t.Helper()
	sha, err := f.repo.CommitTo(branch, changes)
	if err != nil {
		f.t.Fatal(err)
	}
	return sha
}

func (f *fixture) git(args ...string) string {
	f.t.Helper()
	out, err := f.repo.Git(args...)
	if err != nil {
		f.t.Fatal(err)
	}
	return out
}

// now is a request for what a revision means at this moment.
func (f *fixture) now(revision string) git.Request {
	return git.Request{URL: f.repo.URL, Revision: revision, NotBefore: time.Now()}
}

func (f *fixture) wantCommit(request git.Request, sha string) git.Commit {
	f.t.Helper()
	commit, err := f.stores.Resolve(f.t.Context(), request)
	if err != nil || commit.SHA != sha {
		f.t.Fatalf("Resolve(%q) = %q, %v; want %s", request.Revision, commit.SHA, err, sha)
	}
	return commit
}

func (f *fixture) wantError(request git.Request, parts ...string) {
	f.t.Helper()
	commit, err := f.stores.Resolve(f.t.Context(), request)
	if err == nil {
		f.t.Fatalf("Resolve(%q) = %s, want an error", request.Revision, commit.SHA)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			f.t.Errorf("Resolve(%q): error %q lacks %q", request.Revision, err, part)
		}
	}
	if strings.Contains(err.Error(), password) {
		f.t.Errorf("error shows the password: %v", err)
	}
}

func (f *fixture) wantFile(commit git.Commit, name, content string) {
	f.t.Helper()
	if got, err := commit.Tree.ReadFile(name); err != nil || string(got) != content {
		f.t.Errorf("%s = %.40q, %v; want %.40q", name, got, err, content)
	}
}

// requestsDuring counts the HTTP requests that action causes.
func (f *fixture) requestsDuring(action func()) int {
	before := f.server.Requests()
	action()
	return f.server.Requests() - before
}

const password = "hunter2-s3cret"

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// via is a request for main at another address, or with other means.
func (f *fixture) via(url string, access reach.Access) git.Request {
	return git.Request{URL: url, Access: access, Revision: "main", NotBefore: time.Now()}
}
