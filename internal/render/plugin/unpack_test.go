package plugin

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestUnpackRefusesWhatLeadsOutside(t *testing.T) {
	file := func(name string) tar.Header { return tar.Header{Typeflag: tar.TypeReg, Name: name} }
	link := func(name, target string) tar.Header {
		return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
	}
	outer := t.TempDir()
	for name, headers := range map[string][]tar.Header{
		"a name that goes up":   {file("../x")},
		"an absolute name":      {file(filepath.Join(outer, "x"))},
		"a link that goes up":   {link("a", "..")},
		"an absolute link":      {link("a", outer)},
		"a link through a link": {link("a", "."), link("b", "a/..")},
		"a link below a link":   {link("a", "."), link("a/b", "..")},
		"a folder over a link":  {link("a", "."), {Typeflag: tar.TypeDir, Name: "a"}, link("a/b", "..")},
		"a file over a link":    {link("a", "b"), file("a")},
		"a hard link":           {{Typeflag: tar.TypeLink, Name: "a", Linkname: "../x"}},
		"a pipe":                {{Typeflag: tar.TypeFifo, Name: "a"}},
		"too many entries":      {file("a"), file("b"), file("c"), file("d")},
	} {
		var archive bytes.Buffer
		writer := tar.NewWriter(&archive)
		for _, header := range headers {
			if err := writer.WriteHeader(&header); err != nil {
				t.Fatal(err)
			}
		}
		folder := filepath.Join(outer, name)
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		if unpack(folder, &archive, 3*entryBytes, false) == nil {
			t.Errorf("%s was accepted", name)
		}
		if _, err := os.Lstat(filepath.Join(outer, "x")); err == nil {
			t.Fatalf("%s wrote outside", name)
		}
	}
}
