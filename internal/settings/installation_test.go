package settings

import (
	"slices"
	"strings"
	"testing"
)

func TestInstallationID(t *testing.T) {
	for _, c := range []struct{ shared, own, want string }{{"", "a", "a"}, {"a", "", "a"}, {"a", "a", "a"}} {
		s, err := ParseInstalled(map[string]string{"installationID": c.shared}, nil, nil, map[string]string{"installationID": c.own, "later": "key"})
		if err != nil || s.Tracking.InstallationID != c.want {
			t.Errorf("%+v: got %+v, %v", c, s, err)
		}
	}
	_, err := ParseInstalled(map[string]string{"installationID": "a"}, nil, nil, map[string]string{"installationID": "b", "namespaces": "team-*"})
	for _, want := range []string{`moor-installation: installationID: is "b", but "a" in argocd-cm`, "moor-installation: namespaces: entry 1"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyTheLocalClusterUnderMoorsOwnLoginIsConfined(t *testing.T) {
	s, local := &Settings{OnlyNamespaces: []string{"a", "b"}}, localCluster().Server
	for name, c := range map[string]struct {
		cluster Cluster
		want    []string
	}{
		"local":          {localCluster(), []string{"a", "b"}},
		"remote":         {Cluster{Server: "https://example.com"}, nil},
		"own namespaces": {Cluster{Server: local, Namespaces: []string{"c"}}, []string{"c"}},
		"own login":      {Cluster{Server: local, Config: ClusterConfig{BearerToken: "t"}}, nil},
	} {
		if got := s.Confine(c.cluster).Namespaces; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestPlaces(t *testing.T) {
	for _, c := range []struct{ only, patterns, want []string }{
		{nil, nil, nil},
		{nil, []string{"team-*"}, []string{""}},
		{[]string{"home", "shop", "team-a"}, nil, nil},
		{[]string{"home", "shop", "team-a"}, []string{"team-*", "home"}, []string{"team-a"}},
	} {
		patterns, _ := ParseNamespaces(c.patterns)
		if got := (&Settings{OnlyNamespaces: c.only}).Places(patterns, "home"); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
