package rights

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/manifest"
)

func testCluster(namespaces ...string) Cluster {
	return Cluster{
		Namespaces: namespaces,
		Resource: func(kind schema.GroupKind) (manifest.Resource, bool) {
			global := strings.HasPrefix(kind.Kind, "Cluster") || kind == manifest.NamespaceKind || kind == manifest.CRDKind
			return manifest.Resource{GroupVersionKind: kind.WithVersion("v1"), Plural: strings.ToLower(kind.Kind) + "s", Namespaced: !global}, kind.Kind != "Goose"
		},
		Children: func(kind schema.GroupKind) ([]schema.GroupKind, bool) {
			return map[string][]schema.GroupKind{"Job": {podKind}}[kind.Kind], false
		},
	}
}

func object(apiVersion, kind, annotations, more string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: a, annotations: {%s}}, %s}\n", apiVersion, kind, annotations, more)
}

func TestFor(t *testing.T) {
	const (
		rbac = "rbac.authorization.k8s.io/v1"
		all  = "create,delete,get,list,patch,watch"
		hook = "argocd.argoproj.io/hook: PreSync"
	)
	configMap, goose := object("v1", "ConfigMap", "", ""), object("example.com/v1", "Goose", "", "")
	respecting := testCluster("shop", "till")
	respecting.RespectRBAC = true
	for name, c := range map[string]struct {
		cluster Cluster
		objects string
		app     App
		// want has a line for each rule, but for those on events and for the digest. A line with no colon is an error.
		want []string
	}{
		"watches are cluster-wide": {testCluster(), configMap, App{}, []string{": configmaps get,list,watch", "shop: configmaps create,delete,patch"}},
		"or in each namespace":     {testCluster("shop", "till"), configMap, App{}, []string{"shop: configmaps " + all, "till: configmaps get,list,watch"}},
		"or only where it is":      {respecting, configMap, App{}, []string{"shop: configmaps " + all}},
		"a replacement":            {testCluster("shop"), configMap, App{Options: manifest.Options{"Replace=true"}}, []string{"shop: configmaps create,delete,get,list,patch,update,watch"}},
		"a hook, its pods and logs": {testCluster("shop"), object("batch/v1", "Job", hook, ""), App{},
			[]string{"shop: pods get,list,watch", "shop: pods/log get", "shop: jobs " + all}},
		"a Helm test never runs": {testCluster("shop"), object("v1", "Pod", "helm.sh/hook: test", ""), App{}, []string{"shop: pods get,list,watch"}},
		"what Git has dropped": {testCluster("shop"), "", App{Former: []manifest.Key{{Kind: "Service", Namespace: "shop", Name: "old"}}},
			[]string{"shop: services delete,get,list,patch,watch"}},
		"values from a Secret": {testCluster("shop"), "", App{Watched: []schema.GroupKind{manifest.SecretKind}}, []string{"shop: secrets get,list,watch"}},
		"a namespace to create": {testCluster(), "", App{Options: manifest.Options{"CreateNamespace=true"}},
			[]string{": namespaces get,list,watch", ": namespaces create,patch shop"}},
		"a role and a binding": {testCluster("shop"), object(rbac, "Role", "", "") + object(rbac, "RoleBinding", "", "roleRef: {kind: ClusterRole, name: view}"), App{},
			[]string{"shop: clusterroles bind view", "shop: rolebindings,roles " + all, "shop: roles escalate a"}},
		"a role that is a hook": {testCluster("shop"), object(rbac, "Role", hook, ""), App{}, []string{"shop: roles create,delete,escalate,get,list,patch,watch"}},
		"a kind that the app defines": {testCluster(), goose + object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "spec: {group: example.com, scope: Namespaced, names: {kind: Goose, plural: geese}}"), App{},
			[]string{": customresourcedefinitions create,get,list,patch,watch", ": geese get,list,watch", "shop: geese create,delete,patch"}},
		"a kind that nothing defines": {testCluster(), goose, App{}, []string{"does not serve its kind"}},
		"an object out of reach":      {testCluster("shop"), object(rbac, "ClusterRole", "", ""), App{}, []string{"outside the namespaces"}},
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			app := c.app
			app.Namespace = "shop"
			if app.Objects, err = manifest.Decode("app.yaml", []byte(c.objects)); err != nil {
				t.Fatal(err)
			}
			r, err := For([]App{app}, c.cluster)
			if err != nil {
				if !strings.Contains(err.Error(), c.want[0]) {
					t.Fatal(err)
				}
				return
			}
			var got []string
			for _, namespace := range []string{"", "shop", "till"} {
				for _, rule := range rulesIn(r.verbs, namespace) {
					line := strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", namespace, strings.Join(rule.Resources, ","), strings.Join(rule.Verbs, ","), strings.Join(rule.ResourceNames, ",")))
					if rule.Resources[0] != "events" && !strings.HasSuffix(line, "get default") && !strings.HasSuffix(line, "get kube-system") {
						got = append(got, line)
					}
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
