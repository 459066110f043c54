package gitserver_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moorcd/moor/test/gitserver"
)

func TestCloneAndPush(t *testing.T) {
	server, err := gitserver.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	repo, err := server.Repo("team/shop")
	if err != nil {
		t.Fatal(err)
	}
	for _, files := range []gitserver.Files{{"a b.txt": "a", "old/b": "b"}, {"old": gitserver.Delete}} {
		if _, err := repo.Commit(files); err != nil {
			t.Fatal(err)
		}
	}
	repo.RequireAuth("user", "password")

	work := t.TempDir()
	git := func(args ...string) error {
		cmd := exec.Command("git", append([]string{"-c", "user.name=Moor", "-c", "user.email=moor@example.com"}, args...)...)
		cmd.Dir, cmd.Env = work, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
		return cmd.Run()
	}
	if git("clone", repo.URL, ".") == nil {
		t.Fatal("cloned without the password")
	}
	if err := git("clone", strings.Replace(repo.URL, "://", "://user:password@", 1), "."); err != nil {
		t.Fatal(err)
	}
	// Git sends a push of this size in chunks.
	large := make([]byte, 2<<20)
	_, _ = rand.Read(large)
	if err := os.WriteFile(filepath.Join(work, "large"), large, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"add", "large"}, {"commit", "-m", "Add"}, {"push"}} {
		if err := git(args...); err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
	}
	if got, err := repo.Git("ls-tree", "-r", "--name-only", "main"); got != "a b.txt\nlarge" {
		t.Errorf("files = %q, %v", got, err)
	}
}
