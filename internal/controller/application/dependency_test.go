package application

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
)

func inArgoCD(name string) types.NamespacedName {
	if namespace, name, ok := strings.Cut(name, "/"); ok {
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	return types.NamespacedName{Namespace: "argocd", Name: name}
}

// graphOf has an app for each key, annotated with its value.
func graphOf(annotations map[string]string) graph {
	apps := map[types.NamespacedName]*argo.Application{}
	for name, value := range annotations {
		key := inArgoCD(name)
		apps[key] = &argo.Application{ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, UID: types.UID(name), Annotations: map[string]string{dependsOn: value},
		}}
	}
	return func(key types.NamespacedName) *argo.Application { return apps[key] }
}

func TestNeeds(t *testing.T) {
	for _, test := range []struct {
		apps        map[string]string
		order, fail string
	}{
		{map[string]string{"web": " "}, "[]", ""},
		{map[string]string{"web": "api, cache,\n", "api": "db", "cache": "db absent"}, "[argocd/db argocd/api argocd/absent argocd/cache]", ""},
		{map[string]string{"web": "team/api", "team/api": "db"}, "[team/db team/api]", ""},
		{map[string]string{"web": "web"}, "[]", "cycle: web -> web"},
		{map[string]string{"web": "api", "api": "team/db", "team/db": "argocd/api"}, "[team/db argocd/api]", "cycle: api -> team/db -> api"},
		{map[string]string{"web": "api", "api": `["db"]`}, "[argocd/api]", `of app api: "[\"db\"]" is not NAME`},
		{map[string]string{"web": "a/b/c"}, "[]", `"a/b/c" is not NAME`},
	} {
		order, err := graphOf(test.apps).needs(inArgoCD("web"))
		if fmt.Sprint(order) != test.order || (err == nil) != (test.fail == "") || !strings.Contains(fmt.Sprint(err), test.fail) {
			t.Errorf("%v: got %v, %v", test.apps, order, err)
		}
	}
}

func TestWhoHoldsADeletion(t *testing.T) {
	g := graphOf(map[string]string{"db": "loop", "loop": "db", "web": "db", "team/web": "argocd/db"})
	holds := func(name string) bool { return g.holdsDeletion(g(inArgoCD(name)), g(inArgoCD("db")), "argocd") }
	if !holds("web") || !holds("loop") || !holds("team/web") {
		t.Error("an app that stays does not hold the deletion")
	}
	g(inArgoCD("web")).DeletionTimestamp, g(inArgoCD("loop")).DeletionTimestamp = &metav1.Time{}, &metav1.Time{}
	g(inArgoCD("team/web")).Spec.Project = "tenant"
	if got := []bool{holds("web"), holds("loop"), holds("team/web")}; !slices.Equal(got, []bool{true, false, false}) {
		t.Errorf("a dependent that goes, one in a cycle and a tenant's: %v", got)
	}
}

func TestOtherCommit(t *testing.T) {
	app := &argo.Application{Spec: argo.ApplicationSpec{Source: &argo.ApplicationSource{RepoURL: "https://example.com/shop.git"}}}
	app.Status.Sync.Revision = "old"
	for want, sources := range map[string][]argo.ApplicationSource{
		"old": {{RepoURL: "https://example.com/shop", TargetRevision: "HEAD"}},
		"":    {{RepoURL: "https://example.com/shop", TargetRevision: "v1"}, {RepoURL: "https://example.com/other"}},
	} {
		for _, source := range sources {
			if got := otherCommit(app, argo.ApplicationSources{source}, []string{"new"}); got != want {
				t.Errorf("%s at %q: got %q", source.RepoURL, source.TargetRevision, got)
			}
		}
	}
}
