package permission

import (
	"context"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/test/sandbox"
)

const adasRights = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: ada, namespace: default}
rules:
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ada, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ada}
subjects: [{kind: User, name: ada}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: none, namespace: default}
spec: {hard: {configmaps: "0"}}
`

func TestARefusalNamesItsRule(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs an API server")
	}
	cluster, err := sandbox.Start(t.Context(), sandbox.Options{APIServerOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	if err := cluster.Apply(t.Context(), []byte(adasRights)); err != nil {
		t.Fatal(err)
	}
	if _, err := cluster.RunKubectl(t.Context(), nil, "patch", "quota", "none", "--subresource=status", "--type=merge",
		`--patch={"status": {"hard": {"configmaps": "0"}, "used": {"configmaps": "0"}}}`); err != nil {
		t.Fatal(err)
	}
	config := dynamic.ConfigFor(cluster.Config)
	config.Impersonate.UserName = "ada"
	config.Wrap(Advising)
	config.Wrap(Advising)
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	// The API server learns of roles and quotas by watches.
	if err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := cluster.RunKubectl(ctx, nil, "create", "configmap", "probe", "--as=ada", "--dry-run=server")
		return err != nil && strings.Contains(err.Error(), "exceeded quota"), nil
	}); err != nil {
		t.Fatal(err)
	}
	const rbac, inDefault = "/apis/rbac.authorization.k8s.io/v1/namespaces/default/", " to a Role of the user ada in namespace default"
	for _, c := range []struct{ method, path, body, want string }{
		{"GET", "/apis/apps/v1/deployments", "", `{apiGroups: ["apps"], resources: [deployments], verbs: [get, list, watch]} to a ClusterRole of the user ada`},
		{"GET", "/api/v1/namespaces/default/pods/web/log", "", `{apiGroups: [""], resources: [pods/log], verbs: [get]}` + inDefault},
		{"DELETE", "/api/v1/nodes/a", "", `{apiGroups: [""], resources: [nodes], verbs: [delete]} to a ClusterRole of the user ada`},
		{
			"POST", rbac + "roles", `{"metadata": {"name": "more"}, "rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]}`,
			`{apiGroups: ["rbac.authorization.k8s.io"], resources: [roles], verbs: [escalate]}` + inDefault + ", or else the rules that it would grant",
		},
		{
			"POST", rbac + "rolebindings", `{"metadata": {"name": "more"}, "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"}}`,
			`{apiGroups: ["rbac.authorization.k8s.io"], resources: [roles, clusterroles], verbs: [bind]}` + inDefault + ", or else the rules that it would grant",
		},
		// No rule lifts a quota.
		{"POST", "/api/v1/namespaces/default/configmaps", `{"metadata": {"generateName": "a-"}}`, ""},
	} {
		err := client.Verb(c.method).AbsPath(c.path).SetHeader("Content-Type", "application/json").Body([]byte(c.body)).Do(t.Context()).Error()
		if !apierrors.IsForbidden(err) {
			t.Errorf("%s %s: got %v, want a refusal", c.method, c.path, err)
		} else if _, got, _ := strings.Cut(err.Error(), adviceStart); got != c.want {
			t.Errorf("%s %s: got %v, want the advice %q", c.method, c.path, err, c.want)
		}
	}
}
