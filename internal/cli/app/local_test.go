package app

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLocalFilesTakeTheirPlaceInTheRepository(t *testing.T) {
	clone, plain := t.TempDir(), t.TempDir()
	for _, root := range []string{clone, plain} {
		for name, content := range map[string]string{".gitignore": ".env", "app/.env": "", "app/a.yaml": "", "base/b.json": ""} {
			file := filepath.Join(root, name)
			if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if out, err := exec.CommandContext(t.Context(), "git", "init", clone).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, c := range map[string]struct {
		local localFiles
		want  string
	}{
		"the top of a clone":        {localFiles{dir: clone}, ".gitignore app/a.yaml base/b.json"},
		"the app's folder in one":   {localFiles{dir: clone + "/app"}, ".gitignore app/a.yaml base/b.json"},
		"another folder in one":     {localFiles{dir: clone + "/base"}, "app/b.json"},
		"a folder outside any":      {localFiles{dir: plain + "/app"}, "app/.env app/a.yaml"},
		"some files of a top alone": {localFiles{dir: plain, isRoot: true, patterns: []string{"*.json"}}, "base/b.json"},
	} {
		packed, err := c.local.pack(t.Context(), "app")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		unzipped, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		archive := tar.NewReader(unzipped)
		for header, err := archive.Next(); err == nil; header, err = archive.Next() {
			names = append(names, header.Name)
		}
		if diff := cmp.Diff(strings.Fields(c.want), names); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
