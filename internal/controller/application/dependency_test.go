package application

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

func TestWhoHoldsADeletion(t *testing.T) {
	apps := map[types.NamespacedName]*argo.Application{}
	add := func(namespace, name, dependencies string) *argo.Application {
		app := &argo.Application{ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, UID: types.UID(namespace + name), Annotations: map[string]string{dependsOn: dependencies},
		}}
		apps[manifest.NameOf(app)] = app
		return app
	}
	db, loop, web, tenant := add("argocd", "db", "loop"), add("argocd", "loop", "db"), add("argocd", "web", "db"), add("team", "web", "argocd/db")
	holds := func(dependent *argo.Application, admitted bool) bool {
		return graph(func(key types.NamespacedName) *argo.Application { return apps[key] }).holdsDeletion(dependent, db, "argocd", admitted)
	}
	if !holds(web, true) || !holds(loop, true) || !holds(tenant, true) {
		t.Error("an app that stays does not hold the deletion")
	}
	if holds(tenant, false) {
		t.Error("a tenant holds the deletion by naming a project that it may not use")
	}
	web.DeletionTimestamp, loop.DeletionTimestamp, tenant.Spec.Project = &metav1.Time{}, &metav1.Time{}, "tenant"
	if got := []bool{holds(web, true), holds(loop, true), holds(tenant, true)}; !slices.Equal(got, []bool{true, false, false}) {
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
