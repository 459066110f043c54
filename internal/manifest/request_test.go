package manifest

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestRequestPaths(t *testing.T) {
	secrets := Resource{GroupVersionKind: SecretKind.WithVersion("v1"), Plural: "secrets"}
	roles := Resource{GroupVersionKind: schema.GroupVersionKind{Group: "a.b", Version: "v2"}, Plural: "roles"}
	for want, got := range map[string]string{
		"/api/v1/secrets":                          secrets.Path("", ""),
		"/api/v1/namespaces/n/secrets/a":           secrets.Path("n", "a"),
		"/apis/a.b/v2/roles/a:b%2F..%3Fx=1%23%20y": roles.Path("", "a:b/..?x=1# y"),
		"/a?dryRun=All":                            Request{Path: "/a"}.DryRun().Path,
		"/a?force=true&dryRun=All":                 Request{Path: "/a?force=true"}.DryRun().Path,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
