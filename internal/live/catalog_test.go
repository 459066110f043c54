package live

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestCatalog(t *testing.T) {
	s := newScene(t)
	began := time.Now()
	s.before.Store(cutting("/"))
	if _, err := s.Catalog(t.Context(), began); err == nil {
		t.Fatal("there is a catalog without a cluster")
	}
	s.before.Store(nil)
	catalog, err := s.Catalog(t.Context(), began)
	if err != nil {
		t.Fatalf("the failure outlasts its cause: %v", err)
	}
	if r, ok := catalog.Preferred(schema.GroupKind{Group: "apps", Kind: "Deployment"}); !ok || r.Plural != "deployments" || !r.Scalable || !r.Namespaced {
		t.Errorf("Deployments are %+v", r)
	}
	s.before.Store(cutting("/"))
	if must(s.Catalog(t.Context(), time.Now())) != catalog {
		t.Error("the last answer does not stand through an outage")
	}
}

// A chart that asks for an API would otherwise stop rendering objects, and they would be pruned.
func TestASilentGroupKeepsItsAPIVersions(t *testing.T) {
	s := newScene(t)
	const group, version, kind = "silent.example", "silent.example/v1", "silent.example/v1/Thing"
	// The Service does not exist, so nothing is ever dialled.
	s.put(services, "v1."+group, "", map[string]any{"spec": map[string]any{
		"group": group, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100, "insecureSkipTLSVerify": true,
		"service": map[string]any{"namespace": s.namespace, "name": "absent"},
	}})
	s.await("a silent group", func() bool { return must(s.Catalog(t.Context(), time.Now())).Silent(group) })
	catalog := must(s.Catalog(t.Context(), time.Now()))
	if !slices.Contains(catalog.APIVersions, version) {
		t.Errorf("%s is registered, but is not among the API versions", version)
	}
	// As if the group had answered before.
	catalog.APIVersions = append(catalog.APIVersions, kind)
	if !slices.Contains(must(s.Catalog(t.Context(), time.Now())).APIVersions, kind) {
		t.Errorf("%s is forgotten", kind)
	}
	s.remove(services, "v1."+group)
	s.await("the group to go", func() bool { return !slices.Contains(must(s.Catalog(t.Context(), time.Now())).APIVersions, kind) })
}
