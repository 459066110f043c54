package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

func decoded[T any](s *story, o object) *T {
	s.Helper()
	value := new(T)
	s.must(json.Unmarshal(s.encode(o), value))
	return value
}

func TestAPIProjectTokensAreNeitherForgedNorRevived(t *testing.T) {
	s := begin(t)
	admin, name := s.as(s.adminToken()), &rpc.ProjectQuery{Name: s.name}
	given := decoded[argo.AppProject](s, project(`spec: {roles: [{name: ci, jwtTokens: [{iat: 1, id: forged}],
		policies: ["p, proj:_name_:ci, applications, sync, _name_/*, allow"]}]}`))
	made := call(s, admin, rpc.CreateProject, &rpc.ProjectCreateRequest{Project: given})
	s.check(len(made.Spec.Roles[0].JWTTokens) == 0, "a new project has tokens: %v", made.Spec.Roles)
	issue := func(id string) string {
		return call(s, admin, rpc.CreateProjectToken, &rpc.ProjectTokenCreateRequest{Project: s.name, Role: "ci", ID: id}).Token
	}
	first, second := issue("first"), issue("second")
	s.check(s.can(first, "sync", "applications", "_name_/web") && !s.can(first, "sync", "applications", "default/web"), "the token must reach its project and no other")
	seen := call(s, s.as(first), rpc.ListProjects, &rpc.ProjectQuery{}).Items
	s.check(len(seen) == 1 && seen[0].Name == s.name, "the token sees %d projects", len(seen))
	callFails(s, s.as(first), rpc.CreateProjectToken, &rpc.ProjectTokenCreateRequest{Project: s.name, Role: "ci"}, rpc.PermissionDenied, "projects, update")

	old := call(s, admin, rpc.GetProject, name)
	call(s, admin, rpc.DeleteProjectToken, &rpc.ProjectTokenDeleteRequest{Project: s.name, Role: "ci", ID: "first"})
	callFails(s, admin, rpc.UpdateProject, &rpc.ProjectUpdateRequest{Project: old}, rpc.Aborted, "modified")
	old.ResourceVersion = call(s, admin, rpc.GetProject, name).ResourceVersion
	call(s, admin, rpc.UpdateProject, &rpc.ProjectUpdateRequest{Project: old})
	given.Spec.Description = "replaced"
	call(s, admin, rpc.CreateProject, &rpc.ProjectCreateRequest{Project: given, Upsert: true})
	s.has("AppProject/_name_", "{.spec.description} {.spec.roles[0].jwtTokens[*].id} {.status.jwtTokensByRole.ci.items[*].id}", "replaced second second")
	callFails(s, s.as(first), rpc.GetProject, name, rpc.Unauthenticated, "")
	call(s, s.as(second), rpc.GetProject, name)
	events := fmt.Sprint(call(s, admin, rpc.ListProjectEvents, name).Items)
	s.check(strings.Contains(events, `admin deleted the token "first"`) && !strings.Contains(events, first), "events: %s", events)

	s.edit("AppProject/_name_", `spec: {roles: [{name: ci}]}`)
	s.eventually("the role has lost its right", func() bool { return !s.can(second, "sync", "applications", "_name_/web") })
	call(s, s.as(second), rpc.GetProject, name)
}

func TestAPIProjectChangesTakeRightsAndSpareApps(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.propose(app(configMap("a")), ownProject)
	s.synced()
	admin, owner := s.as(s.adminToken()), s.as(s.userToken("_name_", "p, _name_, projects, *, _name_, allow"))
	changed := func(patch string) *argo.AppProject { return decoded[argo.AppProject](s, project(patch)) }
	for patch, right := range map[string]string{
		"spec: {sourceRepos: ['*', 'https://git.example.com/a']}": "repositories, update, https://git.example.com/a",
		"spec: {destinations: [{name: in-cluster}]}":              "clusters, update",
		"spec: {namespaceResourceWhitelist: []}":                  "clusters, update",
		"metadata: {annotations: {moorcd.io/allow: policies}}":    "clusters, update",
	} {
		callFails(s, owner, rpc.UpdateProject, &rpc.ProjectUpdateRequest{Project: changed(patch)}, rpc.PermissionDenied, right)
	}
	callFails(s, owner, rpc.CreateProject, &rpc.ProjectCreateRequest{Project: changed("spec: {sourceRepos: ['*', a]}"), Upsert: true}, rpc.PermissionDenied, "repositories")
	call(s, owner, rpc.UpdateProject, &rpc.ProjectUpdateRequest{Project: changed(frozen("description: mine"))})
	s.check(len(call(s, owner, rpc.GetProjectWindows, &rpc.ProjectQuery{Name: s.name}).Windows) == 1, "the window is not active")
	callFails(s, owner, rpc.GetDetailedProject, &rpc.ProjectQuery{Name: "default"}, rpc.PermissionDenied, "")

	callFails(s, admin, rpc.UpdateProject, &rpc.ProjectUpdateRequest{Project: changed("spec: {sourceRepos: [a], destinations: null}")},
		rpc.InvalidArgument, "a source from 1 of its apps and the destination from 1")
	callFails(s, admin, rpc.DeleteProject, &rpc.ProjectQuery{Name: s.name}, rpc.InvalidArgument, "1 applications")
	call(s, admin, rpc.UpdateProject, &rpc.ProjectUpdateRequest{Project: changed("spec: {}")})
	call(s, admin, rpc.UpdateProject, &rpc.ProjectUpdateRequest{Project: changed("spec: {namespaceResourceWhitelist: []}")})
	call(s, admin, rpc.UpdateProject, &rpc.ProjectUpdateRequest{Project: changed("spec: {description: open}")})
	s.has("AppProject/_name_", "{.spec.description} {.spec.namespaceResourceWhitelist}", "open []")
}

func TestAPIInvalidPolicyOnlyNarrows(t *testing.T) {
	s := beginAlone(t, "{}")
	const get, sync = "p, ada, applications, get, */*, allow\n", "p, ada, applications, sync, */*, allow\n"
	ada := s.userToken("ada", get+sync)
	s.configure("argocd-rbac-cm", object{"policy.ada.csv": get + "p, ada, applications, delete, */*, allow\ng, bob\n"})
	s.eventually("the removed right is gone", func() bool { return !s.can(ada, "sync", "applications", "a/b") })
	s.check(s.can(ada, "get", "applications", "a/b") && !s.can(ada, "delete", "applications", "a/b"), "ada must keep get, and not gain delete")
	s.eventually("an Event names the line", func() bool {
		events, err := s.resource("Event", s.control).List(s.Context(), metav1.ListOptions{FieldSelector: "reason=InvalidPolicy"})
		return err == nil && strings.Contains(fmt.Sprint(events.Items), "policy.ada.csv, line 3")
	})
	s.check(strings.Contains(s.log(), "policy.ada.csv, line 3"), "the log does not name the line")

	s.restart()
	s.eventually("admin has its rights", func() bool { return s.can(s.adminToken(), "sync", "applications", "a/b") })
	s.check(!s.can(ada, "get", "applications", "a/b"), "a policy that was invalid at start gives a right")
	s.configure("argocd-rbac-cm", object{"policy.ada.csv": "p, ada, applications, delete, */*, allow"})
	s.eventually("the mended policy counts", func() bool { return s.can(ada, "delete", "applications", "a/b") })
	s.check(!s.can(ada, "delete/apps/Deployment/n/web", "applications", "a/b"), "delete on an app reaches its objects")
	s.configure("argocd-cm", object{"server.rbac.disableApplicationFineGrainedRBACInheritance": "false"})
	s.eventually("it does when asked", func() bool { return s.can(ada, "delete/apps/Deployment/n/web", "applications", "a/b") })
}

func TestAPISetsKeepToTheirProject(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.propose(environments("a").and(app(configMap("a"))))
	tenant, stranger := s.as(s.userToken("_name_", "p, _name_, applicationsets, *, _name_/*, allow")), s.as(s.userToken("_name_-other", ""))
	set := func(spec ...string) *argo.ApplicationSet {
		return decoded[argo.ApplicationSet](s, s.applicationSet(append([]string{rows("a"), "template: {spec: {project: _name_}}"}, spec...)...))
	}
	name := &rpc.SetQuery{Name: s.name}
	callFails(s, tenant, rpc.CreateSet, &rpc.SetCreateRequest{Set: set("template: {spec: {project: default}}")}, rpc.PermissionDenied, "default/_name_")
	callComesToFail(s, tenant, rpc.CreateSet, &rpc.SetCreateRequest{Set: set("template: {metadata: {name: " + s.appName + "}}")}, rpc.PermissionDenied, "take over")
	callFails(s, stranger, rpc.GenerateSet, &rpc.SetGenerateRequest{Set: set()}, rpc.PermissionDenied, "")
	call(s, tenant, rpc.CreateSet, &rpc.SetCreateRequest{Set: set()})
	s.Cleanup(func() { _, _ = rpc.DeleteSet.Call(context.Background(), s.as(s.adminToken()), name) })
	s.check(!strings.Contains(s.get(setRef, "{.spec.generators}"), "template"), "a generator was stored with an empty template")
	s.eventually("the tree has the app", func() bool {
		return slices.ContainsFunc(call(s, tenant, rpc.GetSetTree, name).Nodes, func(n rpc.ResourceNode) bool { return n.Name == s.name+"-a" })
	})
	s.check(strings.Contains(fmt.Sprint(call(s, tenant, rpc.ListSetEvents, name).Items), s.name+" created the ApplicationSet"), "no Event names the user")
	s.check(len(call(s, stranger, rpc.ListSets, &rpc.SetListQuery{}).Items) == 0, "a stranger sees a set")
	callFails(s, stranger, rpc.DeleteSet, name, rpc.PermissionDenied, "")
	callFails(s, stranger, rpc.GetSet, &rpc.SetQuery{Name: "missing"}, rpc.PermissionDenied, "")

	// An open stream loses the set with the right to see it.
	ctx, cancel := context.WithTimeout(s.Context(), *patience)
	defer cancel()
	lost := errors.New("lost")
	err := rpc.WatchSets.Call(ctx, tenant, &rpc.SetWatchQuery{}, func(event *rpc.SetWatchEvent) error {
		s.check(event.Set.Name == s.name, "the stream has the set %s", event.Set.Name)
		switch event.Type {
		case rpc.Added:
			s.userToken("_name_", "")
			s.edit(setRef, "metadata: {labels: {later: hidden}}")
		case rpc.Deleted:
			s.check(event.Set.Labels["later"] == "", "the stream has a version from after the right had gone")
			return lost
		}
		return nil
	})
	s.check(errors.Is(err, lost), "the stream ended with: %v", err)
}
