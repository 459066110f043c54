package git_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

// travel gives the stores a clock, and returns what moves it on.
func (f *fixture) travel() func(time.Duration) {
	var ahead atomic.Int64
	f.stores.SetClock(func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) })
	return func(by time.Duration) { ahead.Add(int64(by)) }
}

func TestOldCommitsAreTrimmed(t *testing.T) {
	f := setUp(t)
	advance := f.travel()
	var shas []string
	for seed := range byte(5) {
		shas = append(shas, f.commit(files{"a": noise(seed, 100<<10), "shared": "1"}))
		f.wantCommit(f.now("main"), shas[seed])
	}
	f.git("tag", "-a", "-m", "release", "v1", shas[1])
	f.wantCommit(f.now(shas[0][:8]), shas[0])
	full := f.storedBytes()
	if f.must(f.stores.Tidy()); f.storedBytes() > full || f.storedBytes() < 250<<10 {
		t.Errorf("the store went from %d to %d bytes while all was in use", full, f.storedBytes())
	}

	advance(2 * time.Hour)
	tip, tagged := f.wantCommit(f.now("main"), shas[4]), f.wantCommit(f.now("v1"), shas[1])
	if f.must(f.stores.Tidy()); f.storedBytes() > 130<<10 {
		t.Errorf("the store has %d bytes for two commits", f.storedBytes())
	}
	f.wantFile(tip, "shared", "1")
	f.wantFile(tagged, "a", noise(1, 100<<10))
	if count := f.requestsDuring(func() { f.wantCommit(f.now("v1"), shas[1]) }); count != 1 {
		t.Errorf("a kept tag took %d requests", count)
	}
	f.wantFile(f.wantCommit(f.now(shas[2]), shas[2]), "a", noise(2, 100<<10))
	f.wantFile(f.wantCommit(f.now(shas[0][:8]), shas[0]), "a", noise(0, 100<<10))
}

func TestUnusedStoresAreRemoved(t *testing.T) {
	f := setUp(t)
	advance := f.travel()
	gone := f.other("gone")
	sha, goneSHA := f.commit(files{"a": "1"}), gone.commit(files{"a": "2"})
	gone.wantCommit(gone.now("main"), goneSHA)
	for _, want := range []int{2, 2, 1} {
		advance(10 * time.Hour)
		f.wantCommit(f.now("main"), sha)
		if f.must(f.stores.Tidy()); len(f.stored("objects")) != want {
			t.Errorf("the stores are %v, want %d", f.stored("objects"), want)
		}
	}
	gone.wantFile(gone.wantCommit(gone.now("main"), goneSHA), "a", "2")
}

func TestFlippedByteHeals(t *testing.T) {
	f, random := setUp(t), rand.New(rand.NewPCG(3, 4))
	content := noise(1, 600)
	sha := f.commit(files{"dir/a": content})
	for round := range 12 {
		f.wantFile(f.wantCommit(f.now("main"), sha), "dir/a", content)
		paths := f.stored("objects/pack/*.*[kx]")
		path := paths[random.IntN(len(paths))]
		data, err := os.ReadFile(path)
		f.must(err)
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		f.must(errors.Join(os.Chmod(path, 0o600), os.WriteFile(path, data, 0o600)))
		if f.open(f.stores.Dir); round%2 == 1 {
			content += "more\n"
			sha = f.commit(files{"dir/a": content})
		}
		// The read that finds the damage may fail, but it never lies.
		got, err := f.wantCommit(f.now("main"), sha).Tree.ReadFile("dir/a")
		if err == nil && string(got) != content || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("round %d: read %.40q, %v", round, got, err)
		}
	}
}
