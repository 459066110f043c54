package install

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func valuesOf(t *testing.T, text string) (v Values) {
	t.Helper()
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestValuesLieOverEarlierOnes(t *testing.T) {
	defaults := valuesOf(t, "proxy: '', settings: {}, podSecurityContext: {runAsUser: 1}")
	for name, c := range map[string]struct{ earlier, given, want string }{
		"maps merge, lists do not":     {"settings: {a: 1}, namespaces: [a]", "settings: {b: 2}, namespaces: [b]", "settings: {a: 1, b: 2}, namespaces: [b]"},
		"a null removes":               {"settings: {a: 1, b: 2}, proxy: p", "settings: {a: null}, proxy: null", "settings: {b: 2}"},
		"and stays to remove defaults": {"", "podSecurityContext: {runAsUser: null}", "podSecurityContext: {runAsUser: null}"},
		"a new tag drops the digest":   {"image: {repository: r, tag: a, digest: d}", "image: {tag: b}", "image: {repository: r, tag: b}"},
		"a new repository does not":    {"image: {repository: r, digest: d}", "image: {repository: s}", "image: {repository: s, digest: d}"},
	} {
		t.Run(name, func(t *testing.T) {
			earlier := valuesOf(t, c.earlier)
			if diff := cmp.Diff(valuesOf(t, c.want), valuesOf(t, c.given).over(earlier, defaults)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if !earlier.equal(valuesOf(t, c.earlier)) {
				t.Errorf("the earlier values have become %v", earlier)
			}
		})
	}
}

func TestGoesBack(t *testing.T) {
	for _, c := range []struct{ running, next, want string }{
		{"r:5000/moor:v1.10.0", "r:5000/moor:v1.9.0", "is older"},
		{"moor:1.2.0@sha256:b", "moor:v1.2.0-rc.1", "is older"},
		{"moor:v1.2.0", "moor:v1.2.0-fips", ""},
		{"moor:v0.1.0", "moor:v1.0.0", ""},
		{"moor@sha256:b", "moor:v1.0.0", "ran before"},
		{"moor@sha256:b", "moor:nightly", ""},
		{"mirror/moor:v1.0.0", "moor:v1.0.0", ""},
	} {
		if got := goesBack(c.running, c.next, []string{"moor:v1.0.0"}); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("from %s to %s: %q, want %q", c.running, c.next, got, c.want)
		}
	}
}
