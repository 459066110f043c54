package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

// syncsAsPlanned tells the story of a partial sync and a rollback, each held to its plan. The app's objects are in there.
func (s *story) syncsAsPlanned(there *story, spec ...string) {
	s.Helper()
	s.deploy(app(configMap("a", "data: {k: first}"), configMap("b")), spec...)
	admin, name := s.as(s.adminToken()), s.appName
	isRefused := func() {
		s.Helper()
		s.check(strings.Contains(s.fails().Message, "no longer the one"), "the operation failed for another reason")
	}

	// From here on the spec has another source than the first entry of the history.
	s.commit(files{"next/a.json": string(s.encode(configMap("a", "data: {k: second}"))), "next/c.json": string(s.encode(configMap("c")))})
	s.edit(s.ref(), "spec: {syncPolicy: {automated: null}, source: {path: next}}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	only := []argo.SyncOperationResource{{Kind: "ConfigMap", Namespace: s.name, Name: "a"}, {Kind: "ConfigMap", Namespace: s.name, Name: "c"}}
	whole := call(s, admin, rpc.PlanSync, &rpc.SyncPlanRequest{Name: name, Prune: true}).Apps[0]
	part := call(s, admin, rpc.PlanSync, &rpc.SyncPlanRequest{Name: name, Prune: true, Resources: only}).Apps[0]
	s.replyHolds(whole, `"create":1,"update":1`, `"delete":1`)
	s.replyHolds(part, `"create":1,"update":1`, `"delete":0`)
	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: name, Prune: true, Resources: only, PlanDigest: whole.Digest})
	isRefused()
	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: name, Prune: true, Resources: only, PlanDigest: part.Digest})
	s.succeeds()
	there.exist("ConfigMap/b", "ConfigMap/c")

	back := &rpc.SyncPlanRequest{Name: name, Prune: true, Rollback: new(int64(0))}
	seen := call(s, admin, rpc.PlanSync, back).Apps[0]
	s.replyHolds(seen, `"path":"app"`, `"before":"second","after":"first"`, `"delete":1`)
	there.edit("ConfigMap/a", "data: {k: edited}")
	s.eventually("the plan is another", func() bool { return call(s, admin, rpc.PlanSync, back).Apps[0].Digest != seen.Digest })
	call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: name, Prune: true, PlanDigest: seen.Digest})
	isRefused()
	there.has("ConfigMap/a", "{.data.k}", "edited")
	call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: name, Prune: true, PlanDigest: call(s, admin, rpc.PlanSync, back).Apps[0].Digest})
	s.succeeds()
	there.has("ConfigMap/a", "{.data.k}", "first")
	there.wroteTimes(1, "delete ConfigMap/c")

	callFails(s, admin, rpc.PlanSync, &rpc.SyncPlanRequest{Name: name, Rollback: new(int64(9))}, rpc.InvalidArgument, "no sync with id 9")
	callFails(s, admin, rpc.PlanSync, &rpc.SyncPlanRequest{Name: name, Rollback: new(int64(0)), Resources: only}, rpc.InvalidArgument, "synced whole")
	callFails(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: name, PlanDigest: "abc"}, rpc.InvalidArgument, "64 hexadecimal digits")
}

func TestAPIRefusedPlanLeavesThePinAsItWas(t *testing.T) {
	s := begin(t)
	s.needsThePort()
	s.deploy(saying("first"))
	s.ship(saying("second"))
	admin, name, stale := s.as(s.adminToken()), s.appName, strings.Repeat("0", 64)
	pinned := func() bool { return strings.Contains(messages(s.settle()), "pinned by a rollback") }

	call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: name, PlanDigest: stale})
	s.fails()
	s.check(!pinned(), "a rollback that was refused has pinned the app")

	back := call(s, admin, rpc.PlanSync, &rpc.SyncPlanRequest{Name: name, Rollback: new(int64(0))}).Apps[0]
	call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: name, PlanDigest: back.Digest})
	s.succeeds()
	s.check(pinned(), "the rollback has not pinned the app")

	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: name, PlanDigest: stale})
	s.fails()
	s.check(pinned(), "a sync that was refused has ended the pin")
	s.has("ConfigMap/a", value, "first")

	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: name, PlanDigest: call(s, admin, rpc.PlanSync, &rpc.SyncPlanRequest{Name: name}).Apps[0].Digest})
	s.succeeds()
	s.check(!pinned(), "the sync has not ended the pin")
}

// approvesWhatIsShown waits for a held plan of a kind, checks that the API shows that very plan, and approves it.
func (s *story) approvesWhatIsShown(kind string, words ...string) {
	s.Helper()
	admin, ref := s.as(s.adminToken()), &rpc.ApplicationRef{Name: s.appName}
	var state *rpc.ApplicationState
	s.eventually("a plan waits", func() bool {
		state = call(s, admin, rpc.GetApplicationState, ref)
		return state.Plan != nil && (state.Approval == nil || state.Approval.Digest != state.Plan.Digest)
	})
	shown := call(s, admin, rpc.GetPendingPlan, ref).Apps[0]
	s.check(state.Waiting.Kind == kind && shown.Digest == state.Plan.Digest, "%+v waits with %+v, and the plan shown is %+v", state.Waiting, state.Plan, shown)
	s.replyHolds(shown, append(words, "production needs a review")...)
	call(s, admin, rpc.ApproveApplication, &rpc.ApplicationApproveRequest{Name: s.appName, Digest: shown.Digest})
}

func TestAPIPlansOfPartialSyncsAndRollbacks(t *testing.T) {
	s := begin(t)
	s.syncsAsPlanned(s)
}

func TestFleetPlansOfPartialSyncsAndRollbacks(t *testing.T) {
	s := beginHub(t)
	s.syncsAsPlanned(s.agent("eu", agentSetup{}).story, toAgent("eu"))

	s.add(policyOf(reviewAll))
	s.edit("Policy/_name_", "spec: {projects: null}")
	admin := s.as(s.adminToken())
	s.eventually("the agent has the policy", func() bool {
		return len(call(s, admin, rpc.PlanSync, &rpc.SyncPlanRequest{Name: s.appName}).Apps[0].Findings) > 0
	})
	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.appName})
	s.approvesWhatIsShown("sync", `"after":"second"`)
	s.succeeds()
}

func TestAPIShowsThePlanThatWaits(t *testing.T) {
	s := begin(t)
	s.add(project())
	farewell := configMap("farewell", "metadata: {annotations: {argocd.argoproj.io/hook: PreDelete}}")
	s.deploy(app(configMap("a", "data: {k: first}"), configMap("b"), farewell), ownProject, noSelfHeal)
	admin, name := s.as(s.adminToken()), s.appName
	callFails(s, admin, rpc.GetPendingPlan, &rpc.ApplicationRef{Name: name}, rpc.FailedPrecondition, "no running operation")
	s.enact(reviewAll)

	sha := s.push(app(configMap("a", "data: {k: second}"), configMap("c", "metadata: {annotations: {argocd.argoproj.io/hook: PreSync}}")))
	s.approvesWhatIsShown("sync", `"after":"second"`, `"hooks":1`)
	s.synced(sha)

	s.edit("ConfigMap/a", "data: {k: edited}")
	s.edit("ConfigMap/b", "data: {k: edited}")
	s.gets(s.ref(), listed("a", "status")+" "+listed("b", "status"), "OutOfSync OutOfSync")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: name, Resources: []argo.SyncOperationResource{{Kind: "ConfigMap", Name: "a"}}})
	s.approvesWhatIsShown("partial-sync", `"update":1`, `"hooks":0`)
	s.succeeds()

	call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: name})
	s.heldPlan()
	inbox := callUntil(s, admin, rpc.ListApprovals, &rpc.ApprovalQuery{Projects: []string{s.name}}, func(list *rpc.ApplicationStateList) bool {
		return len(list.Items) == 1 && list.Items[0].Waiting.Kind == "rollback"
	})
	s.replyHolds(inbox, `"by":"admin"`)
	s.approvesWhatIsShown("rollback", `"after":"first"`, `"update":2`)
	s.succeeds()

	s.cascade()
	s.approvesWhatIsShown("deletion", `"name":"farewell"`, `"delete":0`)
	s.approvesWhatIsShown("deletion", `"action":"delete"`, `"name":"a"`)
	s.goes(s.ref(), "ConfigMap/a", "ConfigMap/b")
}

func TestAPIApprovesTheDeletionsOfASet(t *testing.T) {
	s := begin(t)
	s.commit(environments("e0"))
	var envs []string
	for i := range 12 {
		envs = append(envs, fmt.Sprint("e", i))
	}
	s.addSet(s.applicationSet(rows(envs...), idleApps, "syncPolicy: {preserveResourcesOnDeletion: true}"))
	s.gets(setRef, "{.status.resourcesCount}", "12")
	s.changeSet(rows("e0"))

	reader := s.as(s.userToken("_name_-reader", "p, _name_-reader, applicationsets, get, */_name_, allow\n"))
	var holds []rpc.SetHold
	s.eventually("the set's deletions wait", func() bool {
		holds = call(s, reader, rpc.ListApprovals, &rpc.ApprovalQuery{}).Sets
		return len(holds) == 1
	})
	s.replyHolds(holds, "11 of the set's 12", `"name":"_name_-e11"`)
	s.check(len(call(s, s.tenant("stranger"), rpc.ListApprovals, &rpc.ApprovalQuery{}).Sets) == 0, "a stranger sees what waits")

	admin, approval := s.as(s.adminToken()), &rpc.SetApproveRequest{Name: s.name, Deletions: holds[0].Deletions.Digest}
	callFails(s, reader, rpc.ApproveSet, approval, rpc.PermissionDenied, "approve")
	callFails(s, admin, rpc.ApproveSet, &rpc.SetApproveRequest{Name: s.name, Deletions: strings.Repeat("0", 64)}, rpc.FailedPrecondition, "other deletions")
	s.has(setRef, "{.status.resourcesCount}", "12")
	call(s, admin, rpc.ApproveSet, approval)
	s.check(len(call(s, reader, rpc.ListApprovals, &rpc.ApprovalQuery{}).Sets) == 0, "what is approved still waits")
	s.gets(setRef, setApps, "_name_-e0")
}
