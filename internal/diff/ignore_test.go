package diff_test

import (
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

func TestRulesFor(t *testing.T) {
	key := manifest.Key{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	for want, entries := range map[int][]argo.ResourceIgnoreDifferences{
		3: {{Group: "apps", Kind: "Deployment"}, {Group: "*", Kind: "*"}, {Group: "a*", Kind: "Dep*", Namespace: "shop", Name: "web"}},
		0: {{Kind: "Deployment"}, {Group: "apps"}, {Group: "*", Kind: "*", Name: "w*"}, {Group: "*", Kind: "*", Namespace: "other"}},
	} {
		if got := must(diff.Compile(entries)).For(key); len(got) != want {
			t.Errorf("%d of %+v apply, want %d", len(got), entries, want)
		}
	}
}

func TestBadRulesAreNamed(t *testing.T) {
	for want, entry := range map[string]argo.ResourceIgnoreDifferences{
		"ignoreDifferences[1].kind":              {Kind: "[a"},
		"ignoreDifferences[1].jsonPointers":      {JSONPointers: []string{"spec/replicas"}},
		"ignoreDifferences[1].jqPathExpressions": {JQPathExpressions: []string{".a["}},
	} {
		if _, err := diff.Compile([]argo.ResourceIgnoreDifferences{{}, entry}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEndlessQueryIsStopped(t *testing.T) {
	rules := must(diff.Compile([]argo.ResourceIgnoreDifferences{{JQPathExpressions: []string{"until(false; .)"}}}))
	desired := desiredOf(parse(web))
	_, err := diff.NewPair(desired, must(manifest.ParseLive(desired.JSON, desired.GVK(), manifest.Tracking{})), diff.Options{Ignore: rules})
	if err == nil || !strings.Contains(err.Error(), "ran past its limit") {
		t.Errorf("got %v", err)
	}
}
