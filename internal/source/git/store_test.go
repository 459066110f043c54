package git_test

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/moorcd/moor/internal/source/git"
)

// noise returns text that compresses to about half of its size.
func noise(seed byte, size int) string {
	data := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return hex.EncodeToString(data)
}

func (f *fixture) stored(pattern string) []string {
	f.t.Helper()
	paths, err := filepath.Glob(filepath.Join(f.stores.Dir, "*", pattern))
	if err != nil {
		f.t.Fatal(err)
	}
	return paths
}

func (f *fixture) storedBytes() (size int64) {
	for _, path := range f.stored("objects/pack/*.pack") {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

func TestManySmallFetches(t *testing.T) {
	f := setUp(t)
	large, growing := noise(1, 400<<10), noise(2, 4<<10)
	sha := f.commit(files{"large": large, "growing": growing})
	first := f.wantCommit(f.now("main"), sha)

	// A reader keeps going while packs are added and merged.
	stop := make(chan struct{})
	var reader sync.WaitGroup
	commits := make(chan git.Commit, 1)
	reader.Go(func() {
		for {
			select {
			case <-stop:
				return
			case commit := <-commits:
				f.wantFile(first, "growing", growing)
				f.wantFile(commit, "large", large)
			}
		}
	})
	want := map[git.Commit]string{}
	content := growing
	for i := range 30 {
		content += strconv.Itoa(i) + "\n"
		sha := f.commit(files{"growing": content})
		commit := f.wantCommit(f.now("main"), sha)
		want[commit] = content
		commits <- commit
	}
	close(stop)
	reader.Wait()
	for commit, content := range want {
		f.wantFile(commit, "growing", content)
		if info, err := commit.Tree.Stat("growing"); err != nil || info.Size() != int64(len(content)) {
			t.Errorf("Stat = %v, %v; want size %d", info, err, len(content))
		}
	}
	if packs := f.stored("objects/pack/*.pack"); len(packs) > 24 {
		t.Errorf("31 fetches left %d packs", len(packs))
	}
	if size := f.storedBytes(); size > 400<<10 {
		t.Errorf("the store has %d bytes, so the large file was fetched more than once", size)
	}
}

func TestFetchLeavesOutHistory(t *testing.T) {
	f := setUp(t)
	f.commit(files{"a": noise(1, 400<<10)})
	sha := f.commit(files{"a": "small"})
	f.wantCommit(f.now("main"), sha)
	if size := f.storedBytes(); size > 4<<10 {
		t.Errorf("the store has %d bytes", size)
	}
}

func TestRestartAfterKill(t *testing.T) {
	f := setUp(t)
	large := noise(1, 100<<10)
	sha := f.commit(files{"a": "1", "large": large})
	f.wantCommit(f.now("main"), sha)
	size := f.storedBytes()
	store := filepath.Dir(f.stored("objects")[0])
	for _, name := range []string{"scratch-1/shallow.lock", "scratch-1/objects/pack/tmp_pack_x", "objects/pack/pack-0.pack", "recent"} {
		path := filepath.Join(store, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("half"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	f.open(f.stores.Dir)
	f.wantFile(f.wantCommit(f.now("main"), sha), "large", large)
	next := f.commit(files{"a": "2"})
	f.wantFile(f.wantCommit(f.now("main"), next), "a", "2")
	if left := f.stored("scratch-*"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	if grown := f.storedBytes() - size; grown > 4<<10 {
		t.Errorf("the store grew by %d bytes, so it was not used again", grown)
	}
}

func TestLostDataDir(t *testing.T) {
	f := setUp(t)
	sha := f.commit(files{"a": "1", "b": "1"})
	request := f.now("main")
	f.wantCommit(request, sha)
	if err := os.RemoveAll(f.stores.Dir); err != nil {
		t.Fatal(err)
	}
	f.wantFile(f.wantCommit(request, sha), "a", "1")
	if err := os.RemoveAll(f.stores.Dir); err != nil {
		t.Fatal(err)
	}
	sha = f.commit(files{"a": "2"})
	f.wantFile(f.wantCommit(f.now("main"), sha), "b", "1")
}

func TestDamagedStoreHeals(t *testing.T) {
	for _, pattern := range []string{"*.pack", "*.idx"} {
		f := setUp(t)
		content := noise(1, 64<<10)
		sha := f.commit(files{"a": content})
		f.wantCommit(f.now("main"), sha)
		path := f.stored("objects/pack/" + pattern)[0]
		if err := errors.Join(os.Chmod(path, 0o600), os.Truncate(path, 1000)); err != nil {
			t.Fatal(err)
		}
		f.open(f.stores.Dir)
		if _, err := f.wantCommit(f.now("main"), sha).Tree.ReadFile("a"); errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a damaged %s looks like a deleted file: %v", pattern, err)
		}
		f.wantFile(f.wantCommit(f.now("main"), sha), "a", content)
	}
}

func TestStoreSizeLimit(t *testing.T) {
	f := setUp(t)
	f.stores.MaxStoreBytes = 100 << 10
	var commits []git.Commit
	for seed := range byte(3) {
		content := noise(seed, 120<<10)
		sha := f.commit(files{"a": content})
		commits = append(commits, f.wantCommit(f.now("main"), sha))
		f.wantFile(commits[seed], "a", content)
		if size := f.storedBytes(); size > f.stores.MaxStoreBytes {
			t.Errorf("the store has %d bytes", size)
		}
	}
	if _, err := commits[0].Tree.ReadFile("a"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a dropped commit: got %v, want an error other than ErrNotExist", err)
	}
	if count := f.requestsDuring(func() { f.wantCommit(git.Request{URL: f.repo.URL}, commits[2].SHA) }); count != 0 {
		t.Errorf("that read cost the newest commit %d requests", count)
	}

	sha := f.commit(files{"a": noise(9, 400<<10)})
	f.wantError(f.now("main"), "102400 bytes", "limits.storeSize")
	f.stores.SetMaxStoreBytes(1 << 20)
	f.wantCommit(f.now("main"), sha)
}

func TestZeroValueAndClose(t *testing.T) {
	f := setUp(t)
	sha := f.commit(files{"a": "1"})
	t.Setenv("TMPDIR", t.TempDir())
	f.stores = &git.Stores{}
	commit := f.wantCommit(f.now("main"), sha)
	if err := f.stores.Close(); err != nil {
		t.Fatal(err)
	}
	f.wantError(f.now("main"), "closed")
	if _, err := commit.Tree.ReadFile("a"); err == nil {
		t.Error("read a file after Close")
	}
	if left, err := os.ReadDir(os.TempDir()); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}
