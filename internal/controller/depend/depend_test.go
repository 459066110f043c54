package depend

import (
	"fmt"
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
func graphOf(annotations map[string]string) Graph {
	apps := map[types.NamespacedName]*argo.Application{}
	for name, value := range annotations {
		key := inArgoCD(name)
		apps[key] = &argo.Application{ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Annotations: map[string]string{Annotation: value},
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
		order, err := graphOf(test.apps).Needs(inArgoCD("web"))
		if fmt.Sprint(order) != test.order || (err == nil) != (test.fail == "") || !strings.Contains(fmt.Sprint(err), test.fail) {
			t.Errorf("%v: got %v, %v", test.apps, order, err)
		}
	}
}
