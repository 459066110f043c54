package programs

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const (
	script = "#!/bin/sh\n"
	// workingConda puts both programs under the prefix, which is its fifth argument.
	workingConda = script + `mkdir -p "$5/bin" && for p in one two; do echo '#!/bin/sh' > "$5/bin/$p"; chmod +x "$5/bin/$p"; done`
	failingConda = script + "echo no such package; exit 1"
)

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
}

// tinySet makes a checkout that pins two empty programs, and a PATH that holds only the basics and the given files.
func tinySet(t *testing.T, onPath map[string]string) (store, Set) {
	t.Helper()
	root, bin := t.TempDir(), filepath.Join(t.TempDir(), "path")
	write(t, filepath.Join(root, "tools", "tiny"), map[string]string{
		"go.mod":          "module pin\ngo 1.26\nrequire example.com/tiny v1.2.3\nreplace example.com/tiny => ./src\ntool example.com/tiny/one\ntool example.com/tiny/two\n",
		"src/go.mod":      "module example.com/tiny\ngo 1.26\n",
		"src/one/main.go": "package main\nfunc main() {}\n",
		"src/two/main.go": "package main\nfunc main() {}\n",
	})
	write(t, bin, map[string]string{"unrelated": script})
	write(t, bin, onPath)
	for _, name := range []string{"go", "mkdir", "chmod"} {
		file, err := exec.LookPath(name)
		if err := cmp.Or(err, os.Symlink(file, filepath.Join(bin, name))); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	return store{root: root, dir: t.TempDir()}, Set{
		Name: "tiny", module: "example.com/tiny", programs: map[string][]string{"one": nil, "two": nil},
		fromPath: true, condaPackages: []string{"tiny"}, condaVersion: "1.0",
	}
}

func TestRoutes(t *testing.T) {
	const built, fetched = "tiny-v1.2.3-go", "tiny-v1.0-conda"
	for name, tc := range map[string]struct {
		onPath                 map[string]string
		forced, folder, errHas string
	}{
		"the whole set on PATH":      {onPath: map[string]string{"one": script, "two": script, "conda": workingConda}, folder: "path"},
		"half the set on PATH":       {onPath: map[string]string{"one": script, "mamba": workingConda}, folder: fetched},
		"no conda":                   {folder: built},
		"conda fails":                {onPath: map[string]string{"micromamba": failingConda}, folder: built},
		"conda delivers nothing":     {onPath: map[string]string{"micromamba": script}, folder: built},
		"go is forced":               {onPath: map[string]string{"one": script, "two": script, "conda": workingConda}, forced: "go", folder: built},
		"conda is forced and fails":  {onPath: map[string]string{"conda": failingConda}, forced: "conda", errHas: "no such package"},
		"conda is forced and absent": {forced: "conda", errHas: "is on PATH"},
	} {
		t.Run(name, func(t *testing.T) {
			s, set := tinySet(t, tc.onPath)
			var progress strings.Builder
			s.forced, s.progress = tc.forced, &progress
			paths, err := s.get(t.Context(), set)
			if tc.errHas != "" {
				if err == nil || !strings.Contains(err.Error(), tc.errHas) {
					t.Fatalf("got error %v, want one with %q", err, tc.errHas)
				}
				return
			}
			if err != nil || filepath.Base(filepath.Dir(paths["two"])) != tc.folder {
				t.Fatalf("got %v, %v; want programs in %s", paths, err, tc.folder)
			}
			progress.Reset()
			if again, err := s.get(t.Context(), set); err != nil || again["two"] != paths["two"] || progress.Len() > 0 {
				t.Errorf("the second call gave %v, %v and said %q; want the same programs and silence", again, err, progress.String())
			}
		})
	}
}

func TestCallersShareOneFetch(t *testing.T) {
	s, set := tinySet(t, map[string]string{"conda": workingConda})
	progress := make([]strings.Builder, 4)
	var callers sync.WaitGroup
	for i := range progress {
		callers.Go(func() {
			own := s
			own.progress = &progress[i]
			if paths, err := own.get(t.Context(), set); err != nil || len(paths) != 2 {
				t.Errorf("got %v, %v", paths, err)
			}
		})
	}
	callers.Wait()
	fetches := 0
	for i := range progress {
		fetches += strings.Count(progress[i].String(), "from conda-forge")
	}
	if fetches != 1 {
		t.Errorf("fetched %d times, want once", fetches)
	}
}

func TestLinterIsOneVersionByEitherRoute(t *testing.T) {
	root, err := Root()
	if err != nil {
		t.Fatal(err)
	}
	if pinned, err := Linter().pinnedVersion(root); err != nil || pinned != "v"+Linter().condaVersion {
		t.Errorf("tools/ pins %q (%v), conda-forge gives %s", pinned, err, Linter().condaVersion)
	}
}
