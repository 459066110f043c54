package source_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/test/chartserver"
)

func TestVersionsPick(t *testing.T) {
	versions := source.Versions{Names: []string{"1.2.0", "nightly", "v1.10.0", "1.2", "1.2.7", "1.11.0-rc.1", "2.0.0+b1", "2.0.0+b2", "3.0.0-beta"}}
	for want, result := range map[string]string{
		"1.2.0": "1.2.0", "v1.2.0": "1.2.0", "1.10.0": "v1.10.0", "1.2": "1.2", "1.2.x": "1.2.7", "1": "v1.10.0", "^1.0.0": "v1.10.0",
		">=1.0.0-0 <2.0.0-0": "1.11.0-rc.1", "1.11.0-rc.1": "1.11.0-rc.1", "2.0.0+b1": "2.0.0+b1", "2.0.0": "2.0.0+b2",
		"": "2.0.0+b2", "*": "2.0.0+b2", "~1.2 || 9.x": "1.2.7", "nightly": "nightly",
		"3.x":  `no version matches "3.x": the highest is 3.0.0-beta`,
		"HEAD": `"HEAD" is neither a version nor a range of versions`,
	} {
		at, err := versions.Pick(want)
		got := versions.Names[at]
		if errors.Is(err, reach.ErrAbsent) {
			got = err.Error()
		}
		if got != result {
			t.Errorf("Pick(%q) gave %q, want %q", want, got, result)
		}
	}
}

func TestAnswersAreSharedAndAsFreshAsAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var answers source.Answers[string, int]
		defer answers.Close()
		var asked atomic.Int64
		outcome := make(chan error)
		get := func(ctx context.Context, notBefore time.Time) (int, error) {
			return answers.Get(ctx, "key", source.Question[int]{NotBefore: notBefore, Timeout: time.Minute,
				Ask: func(ctx context.Context, previous int) (int, error) {
					asked.Add(1)
					select {
					case err := <-outcome:
						return previous + 1, err
					case <-ctx.Done():
						return 0, context.Cause(ctx)
					}
				}})
		}
		var callers sync.WaitGroup
		expect := func(notBefore time.Time, want string) {
			callers.Go(func() {
				if got := fmt.Sprint(get(t.Context(), notBefore)); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			})
			synctest.Wait()
		}

		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := get(impatient, time.Time{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a caller that left got %v", err)
		}
		expect(time.Time{}, "1 <nil>")
		expect(time.Now(), "2 <nil>")
		expect(time.Now(), "2 <nil>")
		other := source.Question[int]{Timeout: time.Minute, Ask: func(context.Context, int) (int, error) { return 7, nil }}
		if got, _ := answers.Get(t.Context(), "other", other); got != 7 {
			t.Errorf("another key gave %d", got)
		}
		outcome <- nil
		outcome <- nil
		callers.Wait()

		time.Sleep(time.Second)
		failedAt := time.Now()
		for range 2 {
			expect(failedAt, "0 timed out after 1m0s")
			callers.Wait()
		}
		expect(time.Now().Add(time.Hour), "3 <nil>")
		outcome <- nil
		callers.Wait()
		if asked.Load() != 4 {
			t.Errorf("the server was asked %d times, want 4", asked.Load())
		}
	})
}

// tarball packs headers, and gives each file its own name as content.
func tarball(t *testing.T, headers ...tar.Header) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, header := range headers {
		if header.Typeflag == 0 {
			header.Typeflag, header.Size = tar.TypeReg, int64(len(header.Name))
		}
		if err := archive.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
		_, _ = archive.Write([]byte(header.Name)[:header.Size])
	}
	_, _ = archive.Close(), zipper.Close()
	return packed.Bytes()
}

func tarLink(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

func archiveOf(packed []byte, downloads *int) source.Archive {
	return source.Archive{Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(packed)), Download: func(context.Context) (io.ReadCloser, error) {
		*downloads++
		return io.NopCloser(bytes.NewReader(packed)), nil
	}}
}

func archiveTree(t *testing.T, archives *source.Archives, archive source.Archive) source.Tree {
	t.Helper()
	t.Cleanup(archives.Close)
	artifact, err := archives.Get(t.Context(), archive)
	if err != nil {
		t.Fatal(err)
	}
	return artifact.Tree
}

func TestArchiveIsAFileSystem(t *testing.T) {
	headers := []tar.Header{
		{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "made by git"}},
		{Typeflag: tar.TypeDir, Name: "./"}, {Name: "./a/b/c"}, {Typeflag: tar.TypeDir, Name: "a/"}, {Name: "/top"}, {Name: "a/" + strings.Repeat("long", 40)},
		tarLink("a/up", "../top"), tarLink("short", "a/b"), {Typeflag: tar.TypeLink, Name: "hard", Linkname: "./a/b/c"},
	}
	tree := archiveTree(t, &source.Archives{}, archiveOf(append(tarball(t, headers...), make([]byte, 512)...), new(int)))
	if err := fstest.TestFS(tree, "a/b/c", "top", "hard"); err != nil {
		t.Error(err)
	}
	for name, want := range map[string]string{"a/up": "/top", "short/c": "./a/b/c", "hard": "./a/b/c"} {
		if got, err := tree.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
		}
	}
	if _, err := tree.Stat("top/below"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a name below a file gave %v", err)
	}

	next := archiveTree(t, &source.Archives{}, archiveOf(tarball(t, append(headers, tar.Header{Name: "a/b/c"})...), new(int)))
	for name, changes := range map[string]bool{".": true, "a": true, "short/c": true, "top": false, "hard": false} {
		before, _ := tree.ID(name)
		if after, err := next.ID(name); err != nil || (before != after) != changes {
			t.Errorf("the ID of %s went from %s to %s, %v", name, before, after, err)
		}
	}
}

func TestArchiveLinksStayInside(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	if err := os.WriteFile(outside, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	tree := archiveTree(t, &source.Archives{Dir: filepath.Dir(outside)}, archiveOf(tarball(t,
		tarLink("absolute", outside), tarLink("up", "../outside"), tarLink("self", "."), tarLink("twice", "self/../outside"), tarLink("loop", "loop"),
	), new(int)))
	for name, want := range map[string]string{"absolute": "outside the archive", "up": "outside the archive", "twice": "outside the archive", "loop": "circle"} {
		if _, err := tree.ReadFile(name); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("reading %s gave %v", name, err)
		}
	}
}

func TestArchivesThatAreRefused(t *testing.T) {
	good := tarball(t, tar.Header{Name: "top/file"})
	var crowd []tar.Header
	for i := range 60 {
		crowd = append(crowd, tar.Header{Name: fmt.Sprint(i, strings.Repeat("/d", 2000))})
	}
	for want, c := range map[string]struct {
		packed []byte
		edit   func(*source.Archive)
	}{
		`"a/../../b" of the archive: its name leads outside`: {packed: tarball(t, tar.Header{Name: "a/../../b"})},
		`"out" is both a folder and a file or link`:          {packed: tarball(t, tarLink("out", ".."), tar.Header{Name: "out/file"})},
		"hard link to no earlier file":                       {packed: tarball(t, tar.Header{Typeflag: tar.TypeLink, Name: "a", Linkname: "../b"})},
		"neither an ordinary file":                           {packed: tarball(t, tar.Header{Typeflag: tar.TypeFifo, Name: "pipe"})},
		"at most 100000 entries":                             {packed: tarball(t, crowd...)},
		"not a gzipped tar archive: gzip: invalid header":    {packed: []byte("<html>Please sign in</html>")},
		"not a gzipped tar archive: unexpected EOF":          {packed: good[:len(good)-10]},
		"has no Chart.yaml":                                  {good, func(a *source.Archive) { a.Chart = true }},
		"but had announced sha256:000":                       {good, func(a *source.Archive) { a.Digest = "sha256:" + strings.Repeat("0", 64) }},
		"limit of 1Mi when unpacked (limits.artifactSize": {
			chartserver.Archive(chartserver.Files{"zeros": strings.Repeat("\x00", 2<<20)}), func(a *source.Archive) { a.MaxBytes = 1 << 20 },
		},
	} {
		archives, archive := &source.Archives{Dir: t.TempDir()}, archiveOf(c.packed, new(int))
		if c.edit != nil {
			c.edit(&archive)
		}
		if _, err := archives.Get(t.Context(), archive); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %.300v, want %q", err, want)
		}
		if left, _ := os.ReadDir(archives.Dir); len(left) > 0 {
			t.Errorf("%s: the cache holds %v", want, left)
		}
	}
}

// If tar dies in a pipe, gzip still ends its own stream well, and the digest is that of what is left.
func TestAnArchiveThatIsCutShortIsRefused(t *testing.T) {
	reader, err := gzip.NewReader(bytes.NewReader(tarball(t, tar.Header{Name: "web/Chart.yaml"}, tar.Header{Name: strings.Repeat("long", 40)})))
	if err != nil {
		t.Fatal(err)
	}
	whole, _ := io.ReadAll(reader)
	cut := func(size int) source.Archive {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, _ = zipper.Write(whole[:size])
		_ = zipper.Close()
		return archiveOf(packed.Bytes(), new(int))
	}
	archives := &source.Archives{}
	for size := 0; size < len(whole); size += 256 {
		if _, err := archives.Get(t.Context(), cut(size)); err == nil {
			t.Errorf("the first %d of %d bytes passed for an archive", size, len(whole))
		}
	}
	archiveTree(t, archives, cut(len(whole)))
	archiveTree(t, archives, archiveOf(tarball(t), new(int)))
	chart := cut(1024)
	chart.Chart = true
	archiveTree(t, archives, chart)
}

func TestArchivesOnDisk(t *testing.T) {
	dir, downloads := t.TempDir(), 0
	archive := archiveOf(tarball(t, tar.Header{Name: "file"}), &downloads)
	restart := func(why string, want int) {
		t.Helper()
		content, err := archiveTree(t, &source.Archives{Dir: dir}, archive).ReadFile("file")
		if string(content) != "file" || downloads != want {
			t.Fatalf("%s: read %q, %v after %d downloads, want %d", why, content, err, downloads, want)
		}
	}
	restart("at first", 1)
	restart("from disk", 1)
	names, _ := filepath.Glob(filepath.Join(dir, "*"))
	stored, _ := os.ReadFile(names[0])
	stored[512] ^= 1
	if err := os.WriteFile(names[0], stored, 0o600); err != nil {
		t.Fatal(err)
	}
	restart("after damage", 2)
	restart("after the repair", 2)
	archive.Scope = "someone else"
	restart("in another scope", 3)
	archive.MaxBytes = 1024
	if _, err := (&source.Archives{Dir: dir}).Get(t.Context(), archive); !strings.Contains(fmt.Sprint(err), "limits.artifactSize") {
		t.Errorf("under a lower limit got %v", err)
	}
}

func TestArchivesAreTrimmed(t *testing.T) {
	archives := &source.Archives{Dir: t.TempDir(), MaxBytes: 5000}
	for _, name := range []string{"unused.tar", "crashed.part"} {
		name, longAgo := filepath.Join(archives.Dir, name), time.Now().AddDate(0, -1, 0)
		if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Chtimes(name, longAgo, longAgo)); err != nil {
			t.Fatal(err)
		}
	}
	var trees []source.Tree
	for i, want := range []int{1, 2, 2, 2} {
		trees = append(trees, archiveTree(t, archives, archiveOf(tarball(t, tar.Header{Name: fmt.Sprint(i)}), new(int))))
		if left, _ := os.ReadDir(archives.Dir); len(left) != want {
			t.Errorf("after archive %d the cache holds %v", i, left)
		}
	}
	if content, err := trees[0].ReadFile("0"); string(content) != "0" {
		t.Errorf("a tree that was trimmed while held gave %q, %v", content, err)
	}
}
