package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

// draft returns the story's Application as a client would send it.
func (s *story) draft(spec ...string) *argo.Application {
	s.Helper()
	var app argo.Application
	s.must(json.Unmarshal(s.encode(s.application(spec...)), &app))
	return &app
}

// tenant returns a way in for a new user who may take some actions on the apps of the story's own project.
func (s *story) tenant(name string, actions ...string) rpc.Conn {
	s.Helper()
	var policy strings.Builder
	for _, action := range actions {
		fmt.Fprintf(&policy, "p, _name_-%s, applications, %s, _name_/*, allow\n", name, action)
	}
	return s.as(s.userToken("_name_-"+name, policy.String()))
}

func (s *story) mergePatch(patch string) *rpc.ApplicationPatchRequest {
	return &rpc.ApplicationPatchRequest{Name: s.appName, PatchType: "merge", Patch: string(s.encode(parse(patch)))}
}

// watchUntil follows a watch until it sends an event of a type.
func (s *story) watchUntil(conn rpc.Conn, q *rpc.ApplicationQuery, kind string) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), *patience)
	defer cancel()
	seen := errors.New("seen")
	err := rpc.WatchApplications.Call(ctx, conn, q, func(e *rpc.ApplicationWatchEvent) error {
		if e.Application.Name != s.appName {
			return fmt.Errorf("an event of app %s", e.Application.Name)
		} else if e.Type == kind {
			return seen
		}
		return nil
	})
	s.check(errors.Is(err, seen), "the watch sent no %s: %v", kind, err)
}

func TestAPIAppsFromCreationToDeletion(t *testing.T) {
	s := begin(t)
	s.add(project("spec: {sourceRepos: ['_repo_']}"))
	owner := s.tenant("owner", "get", "create", "update", "sync", "delete")
	first := s.commit(app(configMap("a")).and(files{"broken/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: ["}))
	create := func(spec ...string) *rpc.ApplicationCreateRequest {
		return &rpc.ApplicationCreateRequest{Application: s.draft(append([]string{ownProject, manual}, spec...)...)}
	}
	callFails(s, owner, rpc.CreateApplication, create("project: default"), rpc.PermissionDenied, "create, default/_name_")
	callComesToFail(s, owner, rpc.CreateApplication, create("source: {path: broken}"), rpc.InvalidArgument, "broken/a.yaml")
	callFails(s, owner, rpc.CreateApplication, create("source: {repoURL: '_repo_-other'}"), rpc.InvalidArgument, "not permitted")
	callFails(s, owner, rpc.CreateApplication, create("destination: {server: null, name: nowhere}"), rpc.InvalidArgument, "spec.destination")
	s.absent(s.ref())

	request := create("source: {path: broken}")
	request.Validate, request.Application.Operation = new(false), &argo.Operation{Sync: &argo.SyncOperation{}}
	request.Application.Status.History = argo.RevisionHistories{{ID: 7}}
	created := call(s, owner, rpc.CreateApplication, request)
	s.check(created.Operation == nil && created.Status.History == nil && created.ManagedFields == nil, "the new app is %+v", created)
	s.check(call(s, owner, rpc.CreateApplication, request).UID == created.UID, "an equal app was made anew")
	request = create()
	callFails(s, owner, rpc.CreateApplication, request, rpc.InvalidArgument, "upsert")
	request.Upsert = true
	call(s, owner, rpc.CreateApplication, request)
	s.announces("ResourceCreated", "_name_-owner created application")

	list := call(s, owner, rpc.ListApplications, &rpc.ApplicationQuery{Limit: 1})
	s.check(list.Total == 1 && list.Continue == "" && list.Items[0].Spec.Source.Path == "app", "the tenant's list is %+v", list)
	s.watchUntil(owner, &rpc.ApplicationQuery{}, rpc.Added)

	second := s.commit(app(configMap("b")))
	got := call(s, owner, rpc.GetApplication, &rpc.ApplicationQuery{Name: s.name, Refresh: "normal"})
	s.check(got.Status.Sync.Revision == second && got.Status.Sync.Status == argo.SyncStatusCodeOutOfSync, "after a refresh the app is %+v", got.Status.Sync)

	started := call(s, owner, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name, Revision: first[:10], Infos: []*argo.Info{{Name: "why", Value: "a test"}}})
	s.check(started.Operation.Sync.Revision == first && started.Operation.InitiatedBy.Username == s.name+"-owner", "the operation is %+v", started.Operation)
	s.succeeds()
	s.exist("ConfigMap/a")
	s.absent("ConfigMap/b")
	s.announces("OperationStarted", "_name_-owner initiated sync to", first)

	got.Spec.Info, got.Status.History = []argo.Info{{Name: "team", Value: "x"}}, nil
	s.check(len(call(s, owner, rpc.UpdateApplication, &rpc.ApplicationUpdateRequest{Application: got}).Status.History) == 1, "an update replaced the status")
	got.Spec.Source.Path = "absent"
	callFails(s, owner, rpc.UpdateApplicationSpec, &rpc.ApplicationUpdateSpecRequest{Name: s.name, Spec: &got.Spec}, rpc.InvalidArgument, "absent")
	call(s, owner, rpc.PatchApplication, s.mergePatch("metadata: {labels: {team: x}}"))
	s.has(s.ref(), "{.spec.info[0].value} {.spec.source.path} {.metadata.labels.team}", "x app x")

	callFails(s, owner, rpc.DeleteApplication, &rpc.ApplicationDeleteRequest{Name: s.name, PropagationPolicy: "orphan"}, rpc.InvalidArgument, "propagation policy")
	call(s, owner, rpc.DeleteApplication, &rpc.ApplicationDeleteRequest{Name: s.name, Cascade: new(false)})
	s.watchUntil(owner, &rpc.ApplicationQuery{ResourceVersion: list.ResourceVersion}, rpc.Deleted)
	s.exist("ConfigMap/a")
	callFails(s, owner, rpc.GetApplication, &rpc.ApplicationQuery{Name: s.name}, rpc.PermissionDenied, "permission denied")
	callFails(s, owner, rpc.GetApplication, &rpc.ApplicationQuery{Name: s.name, Project: []string{s.name}}, rpc.NotFound, "_name_")

	call(s, owner, rpc.CreateApplication, create())
	call(s, owner, rpc.DeleteApplication, &rpc.ApplicationDeleteRequest{Name: s.name, PropagationPolicy: "background"})
	s.goes(s.ref(), "ConfigMap/a")
	s.announces("ResourceDeleted", "with its objects")
}

func TestAPIAppsKeepToRights(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.propose(app(configMap("a")), ownProject, manual)
	s.becomes(argo.SyncStatusCodeOutOfSync)
	editor, syncer, admin := s.tenant("editor", "get", "update"), s.tenant("syncer", "get", "sync"), s.as(s.adminToken())
	name := &rpc.ApplicationRef{Name: s.name}
	for patch, right := range map[string]string{
		"spec: {project: default}":                                      "create, default/",
		"metadata: {finalizers: [" + argo.ResourcesFinalizerName + "]}": "delete, _name_/",
		"metadata: {annotations: {" + approvalAnnotation + ": now}}":    "approve, _name_/",
	} {
		callFails(s, editor, rpc.PatchApplication, s.mergePatch(patch), rpc.PermissionDenied, right)
	}
	callFails(s, editor, rpc.PatchApplication, s.mergePatch("operation: {sync: {}}"), rpc.InvalidArgument, "operation cannot be patched")
	callFails(s, editor, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name}, rpc.PermissionDenied, "sync")
	callFails(s, editor, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: s.name}, rpc.PermissionDenied, "sync")
	callFails(s, editor, rpc.ResumeApplication, name, rpc.PermissionDenied, "sync")
	callFails(s, editor, rpc.DeleteApplication, &rpc.ApplicationDeleteRequest{Name: s.name}, rpc.PermissionDenied, "delete")
	callFails(s, syncer, rpc.PatchApplication, s.mergePatch("spec: {info: []}"), rpc.PermissionDenied, "update")

	// Without a controller the operation stays where replies could show it.
	local := &rpc.ApplicationSyncRequest{Name: s.name, Manifests: []string{string(s.encode(secret("s", "stringData: {k: open-sesame}")))}}
	callFails(s, syncer, rpc.SyncApplication, local, rpc.PermissionDenied, "override")
	s.edit(s.ref(), "metadata: {annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}")
	replies := []any{call(s, admin, rpc.SyncApplication, local), call(s, syncer, rpc.ListApplications, &rpc.ApplicationQuery{})}
	s.check(!strings.Contains(string(s.encode(replies)), "sesame"), "a reply holds a Secret's value")
	callFails(s, syncer, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name}, rpc.FailedPrecondition, "another operation")
	callFails(s, syncer, rpc.GetApplication, &rpc.ApplicationQuery{Name: s.name, Refresh: "hard"}, rpc.FailedPrecondition, "skip-reconcile")
	call(s, editor, rpc.PatchApplication, s.mergePatch("metadata: {annotations: {argocd.argoproj.io/skip-reconcile: null}}"))
	s.succeeds()
	s.exist("Secret/s")
	s.absent("ConfigMap/a")

	call(s, admin, rpc.PatchApplication, s.mergePatch("spec: {project: default}"))
	callFails(s, syncer, rpc.GetApplicationState, name, rpc.PermissionDenied, "permission denied")
	s.check(call(s, syncer, rpc.ListApplications, &rpc.ApplicationQuery{}).Total == 0, "an app that has moved is still listed")
}

func TestAPISyncMindsWindowsPausesAndOtherSyncs(t *testing.T) {
	s := begin(t)
	s.add(project("spec: {syncWindows: [{kind: deny, schedule: '* * * * *', duration: 1h, applications: ['*']}]}"))
	s.propose(app(configMap("a"), task("slow").hook("PostSync").hanging()), ownProject, manual)
	// With that, Moor has the project.
	s.becomes(argo.SyncStatusCodeOutOfSync)
	admin, name, sync := s.as(s.adminToken()), &rpc.ApplicationRef{Name: s.name}, &rpc.ApplicationSyncRequest{Name: s.name}
	windows := call(s, admin, rpc.GetApplicationSyncWindows, name)
	s.check(!windows.CanSync && len(windows.ActiveWindows) == 1 && len(windows.AssignedWindows) == 1, "the windows are %+v", windows)
	callFails(s, admin, rpc.SyncApplication, sync, rpc.PermissionDenied, "blocked by sync window")
	s.change("project: default")

	paused := call(s, admin, rpc.PauseApplication, &rpc.ApplicationPauseRequest{Name: s.name, Reason: "lunch", Until: "1h"})
	s.check(paused.Pause.By == "admin" && paused.Pause.Until.After(time.Now()), "the pause is %+v", paused.Pause)
	callFails(s, admin, rpc.SyncApplication, sync, rpc.FailedPrecondition, "paused: lunch")
	s.check(call(s, admin, rpc.ResumeApplication, name).Pause != nil, "resume found no pause")

	callFails(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name, Revision: "no-such"}, rpc.FailedPrecondition, "no-such")
	callFails(s, admin, rpc.TerminateOperation, name, rpc.InvalidArgument, "no operation")
	call(s, admin, rpc.SyncApplication, sync)
	s.appears("Pod/slow")
	callFails(s, admin, rpc.SyncApplication, sync, rpc.FailedPrecondition, "another operation")
	call(s, admin, rpc.TerminateOperation, name)
	s.check(strings.Contains(s.fails().Message, "terminated"), "the operation was not terminated")
}

func TestAPISyncAndRollbackOfSeveralSources(t *testing.T) {
	s := begin(t)
	first := s.commit(app(configMap("a", "data: {k: one}")).and(in("more", configMap("b", "data: {k: one}"))))
	s.create(manual)
	admin := s.as(s.adminToken())
	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name})
	s.succeeds()
	second := s.commit(app(configMap("a", "data: {k: two}")).and(in("more", configMap("b", "data: {k: two}"))))
	s.change("source: null, sources: [{repoURL: '_repo_', path: app}, {repoURL: '_repo_', path: more}]")

	started := call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name, SourcePositions: []int64{2}, Revisions: []string{first}})
	s.check(fmt.Sprint(started.Operation.Sync.Revisions) == fmt.Sprint([]string{second, first}), "the revisions are %v", started.Operation.Sync.Revisions)
	s.check(started.Status.OperationState == nil, "the reply shows the end of the sync before")
	s.succeeds()
	s.has("ConfigMap/a", "{.data.k}", "two")
	s.has("ConfigMap/b", "{.data.k}", "one")

	call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: s.name, ID: 0, Prune: true})
	s.succeeds()
	s.has("ConfigMap/a", "{.data.k}", "one")
	s.goes("ConfigMap/b")
	s.check(call(s, admin, rpc.GetApplicationState, &rpc.ApplicationRef{Name: s.name}).Pin == nil, "an app that does not sync by itself is pinned")
}

func TestAPIRollbackPinsUntilNewOutputOrResume(t *testing.T) {
	s := beginAlone(t, "{}")
	admin, name := s.as(s.adminToken()), &rpc.ApplicationRef{Name: s.name}
	// Each render makes up another value, which must not pass for a new commit.
	version := func(k string) files {
		return chart("", showing(k), "{apiVersion: v1, kind: ConfigMap, metadata: {name: random}, data: {k: '{{ randAlpha 24 }}'}}")
	}
	good := s.deploy(version("good"))
	s.ship(version("bad"))
	rollBack := func() {
		s.Helper()
		call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: s.name, ID: 0})
		s.succeeds()
	}
	staysAt := func(want string) {
		s.Helper()
		s.settlesAs(argo.SyncStatusCodeOutOfSync)
		s.has("ConfigMap/a", "{.data.k}", want)
		s.reports("Pinned", good, "by admin")
	}
	callFails(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name, Revision: good}, rpc.FailedPrecondition, "auto-sync currently set to main")
	callFails(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: s.name, ID: 9}, rpc.InvalidArgument, "no sync with id 9")
	rollBack()
	staysAt("good")

	s.restart(func() {
		s.commit(files{"other/README": "another app's commit"})
		s.edit("ConfigMap/a", "data: {k: edited}")
	})
	staysAt("edited")
	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name, DryRun: true})
	s.succeeds()
	staysAt("edited")
	s.check(call(s, admin, rpc.ResumeApplication, name).Pin.HistoryID == 0, "resume lifted another pin")
	s.gets("ConfigMap/a", "{.data.k}", "bad")
	s.synced()

	rollBack()
	staysAt("good")
	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name})
	s.succeeds()
	s.reportsNothing()

	// A rollback works while the newest commit does not render.
	s.push(version("{{ fail `broken` }}"))
	rollBack()
	s.reports("Pinned")
	s.ship(version("fixed"))
	s.has("ConfigMap/a", "{.data.k}", "fixed")
	s.announces("PinLifted", "new output")
	s.check(call(s, admin, rpc.GetApplicationState, name).Pin == nil, "the pin is still stored")
	s.reportsNothing()
}

func TestAPISyncOfExactlyOnePlan(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), configMap("b").wave(1)), manual)
	admin := s.as(s.adminToken())
	seen := func() *rpc.ApplicationSyncRequest {
		return &rpc.ApplicationSyncRequest{Name: s.name, Prune: true, PlanDigest: s.desk().document(2, "plan _name_ -n _control_").Apps[0].Digest}
	}
	request := seen()
	s.commit(app(configMap("c")))
	call(s, admin, rpc.SyncApplication, request)
	s.check(strings.Contains(s.fails().Message, "no longer the one"), "the sync failed for another reason")
	s.absent("ConfigMap/a", "ConfigMap/c")
	call(s, admin, rpc.SyncApplication, seen())
	s.succeeds()
	s.exist("ConfigMap/a", "ConfigMap/b", "ConfigMap/c")
}

func TestAPIApprovals(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.deploy(app(configMap("a"), configMap("b").options("Prune=confirm")), ownProject)
	reviewer, syncer := s.tenant("reviewer", "get", "approve"), s.tenant("syncer", "get", "sync")
	waiting := func() (state rpc.ApplicationState) {
		s.Helper()
		s.eventually("an approval is asked for", func() bool {
			list := call(s, reviewer, rpc.ListApprovals, &rpc.ApprovalQuery{}).Items
			if len(list) == 1 {
				state = list[0]
			}
			return len(list) == 1
		})
		return state
	}
	sha := s.push(without("b"))
	held := waiting().Deletions
	s.check(len(held.Items) == 1 && held.Items[0].Name == "b", "the deletions are %+v", held)
	s.check(len(call(s, s.tenant("stranger"), rpc.ListApprovals, &rpc.ApprovalQuery{}).Items) == 0, "a stranger sees what waits")
	approval := &rpc.ApplicationApproveRequest{Name: s.name, Deletions: held.Digest}
	callFails(s, syncer, rpc.ApproveApplication, approval, rpc.PermissionDenied, "approve")
	callFails(s, reviewer, rpc.ApproveApplication, &rpc.ApplicationApproveRequest{Name: s.name, Deletions: strings.Repeat("0", 64)}, rpc.FailedPrecondition, "other deletions")
	s.exist("ConfigMap/b")
	call(s, reviewer, rpc.ApproveApplication, approval)
	s.synced(sha)
	s.announces("_name_-reviewer approved the deletion of ConfigMap/b")

	s.enact(reviewAll)
	sha = s.push(app(configMap("c")))
	s.heldPlan()
	call(s, reviewer, rpc.ApproveApplication, &rpc.ApplicationApproveRequest{Name: s.name, Digest: waiting().Plan.Digest})
	s.synced(sha)
	s.announces("PlanApproved", "by _name_-reviewer")
	s.eventually("nothing waits", func() bool { return len(call(s, reviewer, rpc.ListApprovals, &rpc.ApprovalQuery{}).Items) == 0 })
}

func TestAPIRefreshSaysThatNoControllerAnswers(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a")))
	s.restart(func() {
		out, err := s.tryMoorApp("get", "--refresh")
		s.check(err != nil && strings.Contains(out, "no controller answers"), "moor app get --refresh: %v: %s", err, out)
	})
}
