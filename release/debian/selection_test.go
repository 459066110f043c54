package debian

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/release/tree"
)

func packages(t *testing.T) (list []*Package) {
	text := tree.Text([]byte("text"))
	for _, p := range []Package{
		{Control: "Package: tool\n", Files: tree.Tree{
			"bin/tool": tree.Link("../share/tool"), "bin/other": text, "usr/share/doc/tool": tree.Link("base"),
			"usr/bin/loop": tree.Link("loop"), "usr/bin/dangling": tree.Link("/nowhere"),
		}},
		{Control: "Package: base\nVersion: 1\n", Files: tree.Tree{"share/tool": text, "usr/share/doc/base/copyright": text, "usr/share/doc/base/README": text}},
		{Control: "Package: lawless\n", Files: tree.Tree{"usr/bin/lawless": text}},
	} {
		data, err := p.Files.Tar()
		if err == nil {
			p.Files, err = unpack(data)
		}
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, &p)
	}
	return list
}

func TestAFileBringsItsTargetItsCopyrightAndItsRecord(t *testing.T) {
	s := Select(packages(t))
	if err := s.Take("usr/bin/tool"); err != nil {
		t.Fatal(err)
	}
	files := s.Tree()
	want := []string{"bin", "share/tool", "usr/bin/tool", "usr/share/doc/base/copyright", "usr/share/doc/tool", "var/lib/dpkg/status"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(files))); diff != "" {
		t.Error(diff)
	}
	const status = "Package: tool\nStatus: install ok installed\n\n\nPackage: base\nStatus: install ok installed\nVersion: 1\n\n"
	if diff := cmp.Diff(status, string(files["var/lib/dpkg/status"].Content)); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		"usr/bin/absent":   "no package has /usr/bin/absent",
		"usr/bin/dangling": "no package has /nowhere",
		"usr/bin/loop":     "/usr/bin/loop is a loop of links",
		"usr/bin/lawless":  "no package has /usr/share/doc/lawless/copyright",
	} {
		if err := Select(packages(t)).Take(file); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
