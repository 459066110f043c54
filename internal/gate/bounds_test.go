package gate

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

func localLimits(spec argo.AppProjectSpec) Limits {
	return Limits{Project: &argo.AppProject{Spec: spec}, Server: argo.KubernetesInternalAPIServerAddr, Name: argo.KubernetesInClusterName}
}

func inNamespaces(patterns ...string) (list []argo.ApplicationDestination) {
	for _, pattern := range patterns {
		list = append(list, argo.ApplicationDestination{Server: "*", Namespace: pattern})
	}
	return list
}

func TestNarrowKeepsWhatBothPermit(t *testing.T) {
	b := Bounds{
		Namespaces: []string{"team-*", "shop", "argocd"}, Repositories: []string{"https://git.test/acme/*", "https://charts.test/**", "git@git.test:ops/base.git"},
		ClusterResources: []argo.ClusterResourceRestrictionItem{{Kind: "Namespace", Name: "team-*"}, {Group: "rbac.authorization.k8s.io", Kind: "*"}}, Sealed: "argocd",
	}
	l := localLimits(b.Narrow(argo.AppProjectSpec{
		SourceRepos: []string{"!https://charts.test/private"}, Destinations: inNamespaces("!team-secret"),
		ClusterResourceWhitelist: []argo.ClusterResourceRestrictionItem{{Group: "", Kind: "*"}, {Group: "*", Kind: "ClusterRole"}},
	}, argo.KubernetesInClusterName))
	for namespace, want := range map[string]bool{"team-a": true, "shop": true, "team-secret": false, "argocd": false, "kube-system": false, "": false} {
		if err := l.Destination(namespace); (err == nil) != want {
			t.Errorf("namespace %q: %v", namespace, err)
		}
	}
	for url, want := range map[string]bool{
		"https://git.test/acme/shop.git": true, "ssh://git@git.test/ops/base": true, "https://git.test/other/shop": false, "https://charts.test/private": false,
	} {
		if err := l.Source(url); (err == nil) != want {
			t.Errorf("%s: %v", url, err)
		}
	}
	for key, want := range map[manifest.Key]bool{
		{Kind: "Namespace", Name: "team-a"}: true, {Kind: "Namespace", Name: "kube-system"}: false, {Kind: "Node", Name: "a"}: false,
		{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "a"}: true, {Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding", Name: "a"}: false,
		{Kind: "ConfigMap", Namespace: "shop", Name: "a"}: true, {Group: "argoproj.io", Kind: "Application", Namespace: "shop", Name: "a"}: false,
	} {
		if err := l.Object(key); (err == nil) != want {
			t.Errorf("%s: %v", key, err)
		}
	}
}

// The patterns come from so few parts that they often overlap.
func TestNarrowNeverPermitsMore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(parts ...string) (s string) {
		for range 1 + random.IntN(3) {
			s += parts[random.IntN(len(parts))]
		}
		return s
	}
	some := func(negate bool, parts ...string) (list []string) {
		for range 1 + random.IntN(3) {
			if list = append(list, text(parts...)); negate && random.IntN(5) == 0 {
				list[len(list)-1] = "!" + list[len(list)-1]
			}
		}
		return list
	}
	permitted := 0
	for range 1500 {
		b := Bounds{Namespaces: some(false, "a", "b", "*"), Repositories: some(false, "a", "b", "/a", "*", "/**"), Sealed: "ab"}
		spec := argo.AppProjectSpec{
			Destinations: inNamespaces(some(true, "a", "b", "*", "?", "{a,bb}")...), SourceRepos: some(true, "a", "b", "/a", "*", "/**", "[ab]"),
		}
		narrowed := b.Narrow(spec, argo.KubernetesInClusterName)
		bounds := localLimits(argo.AppProjectSpec{Destinations: inNamespaces(b.Namespaces...), SourceRepos: b.Repositories})
		again := localLimits(b.Narrow(narrowed, argo.KubernetesInClusterName))
		for range 20 {
			namespace, url := text("a", "b"), text("a", "b", "/a")
			for i, permits := range []func(Limits) bool{
				func(l Limits) bool { return l.Destination(namespace) == nil }, func(l Limits) bool { return l.Source(url) == nil },
			} {
				got, most := permits(localLimits(narrowed)), permits(localLimits(spec)) && permits(bounds) && (i == 1 || namespace != b.Sealed)
				if got && !most || got != permits(again) {
					t.Fatalf("%q within %+v: permitted: %t, and when narrowed again: %t\n%s", []string{namespace, url}[i], b, got, permits(again), cmp.Diff(spec, narrowed))
				} else if got {
					permitted++
				}
			}
		}
	}
	if permitted < 500 {
		t.Errorf("only %d were permitted", permitted)
	}
}
