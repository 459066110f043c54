package gate

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

const (
	anywhere = `destinations: [{server: "*", namespace: "*"}]`
	anything = anywhere + `, sourceRepos: ["*"], clusterResourceWhitelist: [{group: "*", kind: "*"}]`
)

func limitsOf(t *testing.T, spec string) Limits {
	t.Helper()
	project := &argo.AppProject{}
	if err := yaml.UnmarshalStrict([]byte("{metadata: {name: team}, spec: {"+spec+"}}"), project); err != nil {
		t.Fatal(err)
	}
	return Limits{Project: project, Server: "https://kubernetes.default.svc", Name: "in-cluster"}
}

func TestSource(t *testing.T) {
	for patterns, want := range map[string]bool{
		``:                                     false,
		`"*"`:                                  true,
		`"https://git.example/org/shop"`:       true,
		`"https://GIT.example:443/org/shop/"`:  true,
		`"https://git.example/org/sho"`:        false,
		`"https://git.example/org/*"`:          true,
		`"https://git.example/*"`:              false,
		`"https://git.example/**"`:             true,
		`"*", "!https://git.example/org/shop"`: false,
		`"!https://git.example/org/*", "*"`:    false,
		`"!https://git.example/other/*"`:       true,
		`"https://git.example/[org"`:           false,
		`"*", "!https://git.example/[org"`:     false,
	} {
		err := limitsOf(t, "sourceRepos: ["+patterns+"]").Source("https://me:hunter2@git.example/org/shop.git")
		if (err == nil) != want || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("[%s]: got %v, want permitted %t", patterns, err, want)
		}
	}
}

func TestDestination(t *testing.T) {
	const all = `{server: "*", namespace: "*"}, `
	for destinations, want := range map[string]bool{
		``:  false,
		all: true,
		`{server: "https://kubernetes.default.svc/", namespace: shop}`: true,
		`{name: "in-*", namespace: "sh*"}`:                             true,
		`{namespace: shop}`:                                            false,
		`{server: "*"}`:                                                false,
		`{server: "*", namespace: other}, {server: "https://far.example", namespace: shop}`: false,
		`{server: "*", namespace: "!kube-*"}`:                                               true,
		all + `{server: "*", namespace: "!shop"}`:                                           false,
		all + `{name: in-cluster, namespace: "!shop"}`:                                      false,
		all + `{server: "https://far.example", namespace: "!shop"}`:                         true,
		all + `{server: "!https://kubernetes.*", namespace: shop}`:                          false,
		all + `{server: "!https://kubernetes.*", namespace: other}`:                         true,
		all + `{name: "!in-cluster", namespace: "*"}`:                                       false,
	} {
		if err := limitsOf(t, "destinations: ["+destinations+"]").Destination("shop"); (err == nil) != want {
			t.Errorf("[%s]: got %v, want permitted %t", destinations, err, want)
		}
	}
}

func TestObject(t *testing.T) {
	deployment := manifest.Key{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	namespace := manifest.Key{Kind: "Namespace", Name: "shop"}
	for _, c := range []struct {
		spec string
		key  manifest.Key
		want string
	}{
		{anywhere, deployment, ""},
		{`destinations: [{server: "*", namespace: other}]`, deployment, "destinations"},
		{anywhere + `, namespaceResourceBlacklist: [{group: "a*", kind: "*"}]`, deployment, "namespaceResourceBlacklist"},
		{anywhere + `, namespaceResourceBlacklist: [{group: "", kind: Deployment}]`, deployment, ""},
		{anywhere + `, namespaceResourceWhitelist: [{group: apps, kind: Deployment}]`, deployment, ""},
		{anywhere + `, namespaceResourceWhitelist: []`, deployment, "namespaceResourceWhitelist"},
		{anywhere, namespace, "clusterResourceWhitelist"},
		{`clusterResourceWhitelist: [{group: "", kind: Namespace, name: "sh*"}]`, namespace, ""},
		{`clusterResourceWhitelist: [{group: "", kind: Namespace, name: "team-*"}]`, namespace, "clusterResourceWhitelist"},
		{anything + `, clusterResourceBlacklist: [{group: "", kind: Namespace, name: shop}]`, namespace, "clusterResourceBlacklist"},
		{anything, manifest.Key{Group: "moorcd.io", Kind: "ApplicationState", Namespace: "argocd", Name: "a"}, "no app may deploy"},
		// A pattern that cannot be read allows nothing.
		{`clusterResourceWhitelist: [{group: "", kind: "[Namespace"}]`, namespace, "clusterResourceWhitelist"},
		{anything + `, clusterResourceBlacklist: [{group: "", kind: Namespace, name: "[a-z"}]`, namespace, "clusterResourceBlacklist"},
		{anywhere + `, namespaceResourceBlacklist: [{group: apps, kind: "[Deployment"}]`, deployment, "namespaceResourceBlacklist"},
	} {
		err := limitsOf(t, c.spec).Object(c.key)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %s: got %v, want %q", c.spec, c.key, err, c.want)
		}
	}
}

func TestAnAgentIsDeployedOnlyWhereTheProjectAllowsIt(t *testing.T) {
	limits := limitsOf(t, anything)
	for allow, permitted := range map[string]bool{"": false, "policies": false, "sops, agents": true} {
		limits.Project.Annotations = map[string]string{Allow: allow}
		err := limits.Object(manifest.Key{Group: "moorcd.io", Kind: "Agent", Namespace: "argocd", Name: "prod"})
		if (err == nil) != permitted || err != nil && !strings.Contains(err.Error(), "add agents to the project's annotation moorcd.io/allow") {
			t.Errorf("with %q: got %v", allow, err)
		}
		if err := limits.Object(manifest.Key{Group: "agent.k8s.elastic.co", Kind: "Agent", Namespace: "shop", Name: "logs"}); err != nil {
			t.Errorf("another group's Agent gives %v", err)
		}
	}
}
