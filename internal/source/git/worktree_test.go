package git

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func inClone(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
	return string(output)
}

func TestWorkTreeIsWhatACommitWouldHold(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	const first = `git init -q -b main origin; cd origin; git config user.name a; git config user.email a@example.com
mkdir app same; echo old >app/edited; echo x >app/removed; echo x >same/file; echo '*.tmp' >.gitignore; echo '* text' >.gitattributes
git add .; git commit -qm first; git tag stable; git branch 1.x; cd ..;`
	for name, clone := range map[string]string{
		"loose":    "git clone -q origin work",
		"packed":   "git clone -q --no-local origin work",
		"borrowed": "git -C origin gc -q; git clone -q --shared origin work",
		"linked":   "git clone -q origin main; git -C main worktree add -q --detach ../work",
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			inClone(t, top, first+clone+`; cd work; printf 'new\r\n' >app/edited; rm app/removed; echo x >app/a.tmp; ln -s edited app/link`)
			const state = `find . -path '*/.git/*' -type f | sort | xargs cksum`
			before := inClone(t, top, state)
			w, err := OpenWorkTree(t.Context(), filepath.Join(top, "work", "app"))
			if err != nil {
				t.Fatal(err)
			}
			defer w.Close()
			files, errFiles := w.Files(t.Context())
			head, errHead := w.Commit(t.Context(), "origin/main")
			if errFiles != nil || errHead != nil {
				t.Fatal(errFiles, errHead)
			}
			inClone(t, top, "echo later >work/app/edited")
			var stores Stores
			now, then := stores.Open(files, Request{}).Tree, stores.Open(head, Request{}).Tree
			changed, err := Changed(then, now)
			if want := []string{"app/edited", "app/link", "app/removed"}; err != nil || !slices.Equal(changed, want) {
				t.Errorf("changed: %q, %v", changed, err)
			}
			is, _ := fs.ReadFile(now, "app/link")
			was, _ := fs.ReadFile(then, "app/edited")
			if string(is) != "new\n" || string(was) != "old\n" || files.SHA != head.SHA || files.Equal(head) {
				t.Errorf("the file is %q and was %q, at %s and %s", is, was, files.SHA, head.SHA)
			}
			if missing, err := w.Commit(t.Context(), "--all"); missing != nil || err != nil {
				t.Errorf("an option was taken for a revision: %v", err)
			}
			pinned := slices.DeleteFunc(strings.Fields("HEAD main unknown 1.x 2.x v1.2.3 stable 0123abc refs/heads/x refs/tags/x"), func(r string) bool { return !w.Pinned(r) })
			if diff := cmp.Diff(strings.Fields("2.x v1.2.3 stable 0123abc refs/tags/x"), pinned); diff != "" {
				t.Errorf("pinned (-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(before, inClone(t, top, state)); diff != "" {
				t.Errorf("the clone was written to:\n%s", diff)
			}
		})
	}
}

func TestSameRepository(t *testing.T) {
	for other, want := range map[string]bool{
		"git@example.com:Org/repo.git": true, "ssh://git@example.com:2222/org/repo": true, "https://token@example.com/org/repo/": true,
		"https://example.com:8443/org/repo": false, "https://example.com/org/repo2": false, "oci://example.com/org/repo": false, "/org/repo": false,
	} {
		if got := SameRepository("https://example.com/org/repo", other); got != want {
			t.Errorf("%s: got %t", other, got)
		}
	}
}
