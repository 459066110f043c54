package settings

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/reach"
)

func TestWhatADigestGoesBy(t *testing.T) {
	const hosts = reach.KnownHostsConfigMap
	for name, c := range map[string]struct {
		configMap, a, b string
		same            bool
	}{
		"the end of a block":   {ArgoCDConfigMap, "a: 1\nb: 2\n", "a: 1\r\nb: 2", true},
		"indentation":          {ArgoCDConfigMap, "  a: 1\nb: 2", "a: 1\nb: 2", false},
		"the order of lines":   {ArgoCDConfigMap, "a\nb", "b\na", false},
		"the order of hosts":   {hosts, "# ours\na key\n\nb  key\n", "b key\na key", true},
		"the key of a host":    {hosts, "a key", "a other", false},
		"a host in a comment":  {hosts, "a key", "# a key", false},
		"a blank and a number": {MoorConfigMap, "", "1", false},
	} {
		of := func(value string) Digests {
			return Digest(map[string]data{c.configMap: {reach.KnownHostsKey: value}}, nil)
		}
		if same := len(Compare(of(c.a), of(c.b))) == 0; same != c.same {
			t.Errorf("%s: same is %t", name, same)
		}
	}
}

// Other versions of Moor compare with these.
func TestDigestsStayTheSame(t *testing.T) {
	configMaps := map[string]data{ArgoCDConfigMap: {"a": "true", "b": "true"}, MoorConfigMap: {}, "other": {"a": "true"}}
	want := Digests{ArgoCDConfigMap: {"a": "5074f94ba0102bc36df4063c29a5db10", "b": "7d110594c74c792ba76834678f95fa9a"}}
	if diff := cmp.Diff(want, Digest(configMaps, nil)); diff != "" {
		t.Error(diff)
	}
	if len(Compare(want, Digest(configMaps, []byte("secret")))) != 2 {
		t.Error("the secret does not go into each digest")
	}
}

func TestCompareGroupsTheSides(t *testing.T) {
	side := func(argocd, moor data) Digests {
		return Digest(map[string]data{ArgoCDConfigMap: argocd, MoorConfigMap: moor}, nil)
	}
	got := Compare(
		side(data{"same": "1", "odd": "1"}, nil),
		side(data{"same": "1", "odd": "2", "blank": ""}, data{"new": "1"}),
		side(data{"same": "1", "odd": "1"}, data{"new": "2"}),
	)
	want := []Disagreement{{ArgoCDConfigMap, "blank", []int{0, 1, 0}}, {ArgoCDConfigMap, "odd", []int{1, 2, 1}}, {MoorConfigMap, "new", []int{0, 1, 2}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
