package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/sandbox"
)

func TestInstallRBACFollowsTheRelease(t *testing.T) {
	s := beginEmpty(t)
	d := s.desk()
	s.commit(app(configMap("a")))
	s.create()
	d.moor(exitSame, "install rbac _name_ -n _control_", "no release was found")
	d.moor(exitSame, installFirst+" --name prod --installation-id _name_ --set rbac.create=false,agent.enabled=true,agent.upgrades=true"+here)
	s.must(s.cluster.Apply(s.Context(), []byte(d.moor(exitSame, "install rbac _name_ -n _control_"))))
	may := func(request string) bool {
		// A no ends kubectl with an error.
		answer, _ := s.cluster.RunKubectl(s.Context(), nil, strings.Fields(s.expand("auth can-i --as system:serviceaccount:_control_:prod-moor "+request))...)
		return strings.HasPrefix(answer, "yes")
	}
	s.eventually("the release's account has its rights", func() bool {
		return may("create configmaps -n _name_") && may("patch deployments/prod-moor -n _control_")
	})
	s.check(!may("patch deployments/other -n _control_"), "it may patch any Deployment")
}

func TestInstallRBACIsEnoughAndNoMore(t *testing.T) {
	const rbac = "rbac.authorization.k8s.io"
	t.Parallel()
	for name, c := range map[string]struct {
		// limit is the flag for the namespaces, and more is what only this case deploys.
		limit  string
		values bool
		more   []object
	}{
		"roles, cluster-wide": {more: []object{widgetCRD(anything), widget("w"), clusterRole("_name_", "rules: [{apiGroups: [''], resources: [nodes], verbs: [delete]}]")}},
		"values, namespaced":  {limit: " --namespaces _name_", values: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := beginEmpty(t)
			d := s.desk()
			// Git has dropped this one since an earlier sync.
			s.add(service("old").mark("tracking-id", "_name_:/Service:_name_/old").mark("installation-id", "_name_"))
			s.add(thing("v1", "ConfigMap", "argocd-cm", "metadata: {namespace: _control_}", "data: {installationID: _name_}"))
			binding := func(name, kind, role string) object {
				return thing(rbac+"/v1", "RoleBinding", name, "roleRef: {apiGroup: "+rbac+", kind: "+kind+", name: "+role+"}", "subjects: [{kind: ServiceAccount, name: default}]")
			}
			s.commit(app(append(c.more, deployment("web"), configMap("a").options("Replace=true"), job("migrate").hook("PreSync"),
				thing(rbac+"/v1", "Role", "reader", "rules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]"),
				binding("reads", "Role", "reader"), binding("views", "ClusterRole", "view"))...))

			install := installFirst + " --set server.plaintext=true" + here
			if c.values {
				d.write(files{"app.yaml": s.application()})
				d.write(files{"rights.yaml": d.moor(exitSame, "install rbac -f app.yaml -n _control_ -o values"+c.limit)})
				d.moor(exitSame, install+" -f rights.yaml")
				s.create()
			} else {
				s.create()
				var roles string
				d.unchanging(func() { roles = d.moor(exitSame, "install rbac _name_ -n _control_", "with escalate") })
				s.must(s.cluster.Apply(s.Context(), []byte(roles)))
				d.moor(exitSame, install+" --set rbac.create=false")
			}
			s.runInstalled()
			s.succeeds()
			s.goes("Service/old")
			s.synced()
			s.edit("ConfigMap/a", "data: {k: edited}")
			s.gets("ConfigMap/a", value, "v")
			// The second run deletes the hook first.
			s.sync()
			s.succeeds()

			conn := s.as(s.adminToken())
			tree := call(s, conn, rpc.ResourceTree, &rpc.ResourcesQuery{ApplicationName: s.appName})
			s.check(len(nodesOfKind(tree, "ReplicaSet")) == 1 && len(nodesOfKind(tree, "Pod")) >= 1, "the tree is %+v", tree)
			call(s, conn, rpc.ListResourceEvents, &rpc.ResourceEventsQuery{Name: s.appName, ResourceName: "web", ResourceNamespace: s.name})
			for request, want := range map[string]bool{
				"get pods --subresource log -n _name_": true, "get secrets -n _name_": false, "delete pods -n _name_": false, "create services -n _name_": false,
				"create deployments -n default": false, "bind clusterroles/cluster-admin -n _name_": false, "escalate roles/other -n _name_": false,
			} {
				// A no ends kubectl with an error.
				answer, _ := s.cluster.RunKubectl(s.Context(), nil, strings.Fields(s.expand("auth can-i --as system:serviceaccount:_control_:moor "+request))...)
				s.check(strings.HasPrefix(answer, map[bool]string{true: "yes", false: "no"}[want]), "may it %s? %q", request, answer)
			}

			s.cascade()
			s.goes(s.ref(), "Deployment/web", "RoleBinding/views")
			all, err := s.cluster.Writes()
			s.must(err)
			for _, w := range all {
				s.check(w.User != sandbox.MoorUser || w.Code != http.StatusForbidden || !strings.Contains(w.Namespace+w.Name, s.name), "Moor was refused %+v", w)
			}
		})
	}
}
