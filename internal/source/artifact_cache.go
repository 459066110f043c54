package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	defaultArtifactBytes = 512 << 20
	defaultArchivesBytes = 4 << 30
	defaultDownloadTime  = 5 * time.Minute
	// archiveIdleTime is how long an archive that nobody asks for stays on disk.
	archiveIdleTime = 7 * 24 * time.Hour
	archiveSuffix   = ".tar"
	scratchSuffix   = ".part"
)

// Archives downloads gzipped tar archives and keeps them on disk. It is safe for
// concurrent use. Set the fields before the first call, and Close it after the last.
//
// An archive is one file and is read in place. None of its names or links ever
// reaches the file system, so none can lead out of it.
type Archives struct {
	// Dir is a cache: it may be lost at any time, and processes may share it. If
	// empty, archives are nameless temporary files that go with the process.
	Dir string
	// MaxBytes bounds Dir. Those used longest ago go first. If zero, 4 GiB.
	MaxBytes int64
	// Timeout bounds one download. If zero, 5 minutes.
	Timeout time.Duration

	open     Answers[archiveKey, *archiveTree]
	trimming sync.Mutex
}

// Archive names an archive and says how to get it.
type Archive struct {
	// Scope names the place that has it and the credentials used there. An archive is
	// found again only in its scope, since anyone can name a digest that they may not read.
	Scope string
	// Digest is "sha256:" and 64 hex digits. If it is empty, nothing is verified, and
	// Scope alone names the archive, until Fresh or the end of the process.
	Digest string
	// Chart makes the archive's top folder the tree's root, and demands a Chart.yaml in it.
	Chart bool
	// MaxBytes bounds its size, both packed and unpacked. If zero, 512 MiB.
	MaxBytes int64
	// NotBefore is how recent a failure must be for it to be repeated.
	NotBefore time.Time
	// Fresh applies NotBefore also to an archive that was fetched without a Digest.
	Fresh bool
	// Download asks the server for it.
	Download func(context.Context) (io.ReadCloser, error)
}

type archiveKey struct {
	file     string
	chart    bool
	maxBytes int64
}

// Get returns an archive's content, with no Revision. It downloads only what it
// does not have, or has in a damaged file. A tree can be read for as long as it is held.
func (a *Archives) Get(ctx context.Context, want Archive) (Artifact, error) {
	want.MaxBytes = cmp.Or(want.MaxBytes, defaultArtifactBytes)
	sum := sha256.Sum256([]byte(want.Digest + "\x00" + want.Scope))
	key := archiveKey{hex.EncodeToString(sum[:]) + archiveSuffix, want.Chart, want.MaxBytes}
	tree, err := a.open.Get(ctx, key, Question[*archiveTree]{
		NotBefore: want.NotBefore, Timeout: cmp.Or(a.Timeout, defaultDownloadTime),
		Stands: func(*archiveTree, time.Time) bool { return want.Digest != "" || !want.Fresh },
		Ask: func(ctx context.Context, _ *archiveTree) (*archiveTree, error) {
			defer a.trim(key.file)
			if tree, err := a.load(key.file, want); err == nil {
				return tree, nil
			}
			return a.download(ctx, key.file, want)
		},
	})
	if err != nil {
		return Artifact{}, err
	}
	if now := time.Now(); a.Dir != "" && tree.touched.Swap(now.Unix()/3600) != now.Unix()/3600 {
		_ = os.Chtimes(filepath.Join(a.Dir, key.file), now, now) // At worst it is trimmed early.
	}
	return Artifact{Digest: tree.digest, Tree: tree}, nil
}

// Close ends all downloads and waits for them.
func (a *Archives) Close() { a.open.Close() }

// Scratch returns an empty file that has no name, and so goes when it is closed.
func (a *Archives) Scratch() (*os.File, error) {
	file, err := a.create()
	if err == nil {
		_ = os.Remove(file.Name()) // If that fails, trim finds it.
	}
	return file, err
}

func (a *Archives) create() (file *os.File, err error) {
	if a.Dir != "" {
		err = os.MkdirAll(a.Dir, 0o700)
	}
	if err == nil {
		file, err = os.CreateTemp(a.Dir, "moor-*"+scratchSuffix)
	}
	if err != nil {
		return nil, fmt.Errorf("write to the cache: %w", err)
	}
	return file, nil
}

func (a *Archives) load(name string, want Archive) (*archiveTree, error) {
	if a.Dir == "" || want.Digest == "" {
		return nil, os.ErrNotExist
	}
	file, err := os.Open(filepath.Join(a.Dir, name))
	if err != nil {
		return nil, err
	}
	tree, err := openArchive(file, want.Digest, want)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return tree, nil
}

func (a *Archives) download(ctx context.Context, name string, want Archive) (tree *archiveTree, err error) {
	body, err := want.Download(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	file, err := a.create()
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	digest, err := storeArchive(file, body, want)
	if err == nil {
		tree, err = openArchive(file, digest, want)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	if a.Dir != "" {
		// The open file serves this process even if the folder has been lost meanwhile.
		_ = os.Rename(file.Name(), filepath.Join(a.Dir, name))
	}
	return tree, nil
}

// trim removes what is old, over the bound or left by a crash, other than the newest file.
func (a *Archives) trim(newest string) {
	if a.Dir == "" {
		return
	}
	a.trimming.Lock()
	defer a.trimming.Unlock()
	entries, _ := os.ReadDir(a.Dir) // What cannot be listed cannot be removed.
	var files []os.FileInfo
	var total int64
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case err != nil:
		case strings.HasSuffix(entry.Name(), archiveSuffix):
			files, total = append(files, info), total+info.Size()
		case strings.HasSuffix(entry.Name(), scratchSuffix) && time.Since(info.ModTime()) > time.Hour:
			_ = os.Remove(filepath.Join(a.Dir, entry.Name()))
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	removed := map[string]bool{}
	for _, file := range files {
		isDue := total > cmp.Or(a.MaxBytes, defaultArchivesBytes) || time.Since(file.ModTime()) > archiveIdleTime
		if isDue && file.Name() != newest && os.Remove(filepath.Join(a.Dir, file.Name())) == nil {
			removed[file.Name()], total = true, total-file.Size()
		}
	}
	if len(removed) > 0 {
		// An open file keeps its space until the last holder of its tree lets go.
		a.open.Forget(func(key archiveKey) bool { return removed[key.file] })
	}
}
