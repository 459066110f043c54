package helm

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parseText(t testing.TB, text string) (*index, error) {
	return parseIndex(t.Context(), io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
}

func TestIndexLayouts(t *testing.T) {
	const usual = `apiVersion: v1
entries:
  empty: []
  web:
  - annotations:
      version: 9.9.9
      changes: |
        - version: 8.8.8
    dependencies:
    - name: db
      version: 7.7.7
    description: "A long
      version: 6.6.6"

    urls:
    - a.tgz
    - mirror.tgz
    # version: 5.5.5
    version: 1.10
  - version: "2.0.0"
    urls: [b.tgz]
    maintainers:
    - name: team
generated: "2026-01-01T00:00:00Z"
`
	want := []release{{version: "1.10", url: "a.tgz"}, {version: "2.0.0", url: "b.tgz"}}
	for name, c := range map[string]struct {
		text     string
		streamed bool
	}{
		"Helm":           {usual, true},
		"Windows":        {"\ufeff---\r\n" + strings.ReplaceAll(usual, "\n", "\r\n"), true},
		"indented":       {"entries:\n    'web':\n        -   name: web\n            urls:\n                - a.tgz\n            \"version\": '1.10'\n        -\n          version: 2.0.0\n          urls: [b.tgz]\n        -\n", true},
		"flow versions":  {"entries:\n  web:\n  - {version: '1.10', urls: [a.tgz]}\n  - {version: 2.0.0,\n    urls: [b.tgz]}\n", true},
		"unused anchors": {"entries:\n  web:\n  - keywords: &k [a]\n    urls: [a.tgz]\n    version: 1.10\n  - keywords: *k\n    urls: [b.tgz]\n    version: 2.0.0\n", true},
		"used anchors":   {"entries:\n  web:\n  - appVersion: &v 1.10\n    urls: [a.tgz]\n    version: *v\n  - urls: [b.tgz]\n    version: 2.0.0\n", false},
		"flow entries":   {"entries: {web: [{version: 1.10, urls: [a.tgz]}, {version: 2.0.0, urls: [b.tgz]}]}", false},
		"JSON":           {`{"serverInfo": {"a": [1]}, "entries": {"none": null, "web": [{"version": "1.10", "urls": ["a.tgz"]}, null, {"version": "2.0.0", "urls": ["b.tgz"]}]}}`, true},
	} {
		text := c.text
		if c.streamed {
			// Past this size there is no other way to read it.
			text += strings.Repeat(strings.Repeat(" ", 1023)+"\n", maxWholeBytes/1024)
		}
		parsed, err := parseText(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, parsed.charts["web"].releases, cmp.AllowUnexported(release{})); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestTextsThatAreNoIndex(t *testing.T) {
	for _, text := range []string{"", "<html>private</html>", "kind: private", `{"private": 1}`, "entries:\n  web: private\n", `{"entries": {"web": [{"version": "1.0.0"}`} {
		if _, err := parseText(t, text); !strings.Contains(fmt.Sprint(err), "not the index") || strings.Contains(err.Error(), "private") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

// largeIndex has entries of about 1.7 kB, as public repositories do.
func largeIndex(charts, versions int) string {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nentries:\n")
	filler := strings.Repeat("    - name: component\n      repository: oci://registry.example.com/charts\n      version: 2.x.x\n", 15)
	for c := range charts {
		fmt.Fprintf(&text, "  chart%d:\n", c)
		for v := range versions {
			fmt.Fprintf(&text, "  - apiVersion: v2\n    created: \"2026-01-01T00:00:00Z\"\n    dependencies:\n%s    digest: %064x\n"+
				"    name: chart%d\n    urls:\n    - https://charts.example.com/stable/chart%[3]d-1.%d.0.tgz\n    version: 1.%[4]d.0\n", filler, v, c, v)
		}
	}
	return text.String()
}

func TestLargeIndexIsKeptCompactly(t *testing.T) {
	text := largeIndex(10, 600)
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	parsed, err := parseText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	if kept := heap() - before; kept > len(text)/4 {
		t.Errorf("%d bytes are kept of an index of %d", kept, len(text))
	}
	for name, c := range parsed.charts {
		if found, err := parsed.find(name, "1.x"); len(c.releases) != 600 || found.digest != fmt.Sprintf("sha256:%064x", 599) {
			t.Errorf("%s has %d versions, and the highest is %v, %v", name, len(c.releases), found, err)
		}
	}
}

func BenchmarkIndexOf50MB(b *testing.B) {
	text := largeIndex(100, 306)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := parseText(b, text); err != nil {
			b.Fatal(err)
		}
	}
}
