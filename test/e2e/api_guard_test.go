package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

func TestAPIApprovalStaysInItsProject(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.add(project("metadata: {name: _name_-lab}"))
	s.deploy(app(configMap("a")), ownProject)
	s.enact(reviewAll)
	sha := s.push(app(configMap("b")))
	approval := &rpc.ApplicationApproveRequest{Name: s.appName, Digest: s.heldPlan()}
	author := s.as(s.userToken("_name_", "p, _name_, applications, *, _name_*/*, allow\np, _name_, applications, approve, _name_/*, deny"))
	callFails(s, author, rpc.ApproveApplication, approval, rpc.PermissionDenied, "approve")

	// The pause keeps the app from syncing while it is where the policy does not reach.
	ref := &rpc.ApplicationRef{Name: s.appName}
	call(s, author, rpc.PauseApplication, &rpc.ApplicationPauseRequest{Name: s.appName, Reason: "it moves"})
	s.until("paused", func(app *argo.Application) bool { return strings.Contains(messages(app), "it moves") })
	call(s, author, rpc.PatchApplication, s.mergePatch("spec: {project: _name_-lab}"))
	call(s, author, rpc.ApproveApplication, approval)
	call(s, author, rpc.PatchApplication, s.mergePatch("spec: {project: _name_}"))
	call(s, author, rpc.ResumeApplication, ref)
	s.refresh()
	approval.Digest = s.heldPlan()
	s.check(call(s, author, rpc.GetApplicationState, ref).Approval == nil, "the approval counts in another project")
	s.exist("ConfigMap/a")
	call(s, s.as(s.adminToken()), rpc.ApproveApplication, approval)
	s.synced(sha)
}

func TestAPIProjectsAndSetsHideLogins(t *testing.T) {
	s := begin(t)
	const url = "https://ada:swordfish@git.example.com/shop"
	s.add(project("spec: {sourceRepos: ['"+url+"']}").annotate("kubectl.kubernetes.io/last-applied-configuration", url))
	s.addSet(s.applicationSet(rows(), "template: {spec: {project: _name_, source: {repoURL: '"+url+"'}}}"))
	owner := s.as(s.userToken("_name_", "p, _name_, projects, *, _name_, allow\np, _name_, applicationsets, *, _name_/*, allow"))

	set := call(s, owner, rpc.GetSet, &rpc.SetQuery{Name: s.name})
	s.replyHolds([]any{set, call(s, owner, rpc.ListSets, &rpc.SetListQuery{})}, "!swordfish", "+@git.example.com/shop")
	callFails(s, owner, rpc.CreateSet, &rpc.SetCreateRequest{Set: set, Upsert: true}, rpc.InvalidArgument, "holds a mask")

	edit := func(change func(*argo.AppProject)) *rpc.ProjectUpdateRequest {
		shown := call(s, owner, rpc.GetProject, &rpc.ProjectQuery{Name: s.name})
		s.replyHolds(shown, "!swordfish", "+@git.example.com/shop")
		change(shown)
		return &rpc.ProjectUpdateRequest{Project: shown}
	}
	s.replyHolds(call(s, owner, rpc.UpdateProject, edit(func(p *argo.AppProject) { p.Spec.Description = "edited" })), "!swordfish", "edited")
	stored := s.live("AppProject/_control_/_name_")
	s.replyHolds(stored.Object["spec"], url)
	s.replyHolds(stored.GetAnnotations(), url)
	callFails(s, owner, rpc.UpdateProject, edit(func(p *argo.AppProject) { p.Annotations = map[string]string{"moorcd.io/sops-keys": "bank"} }),
		rpc.PermissionDenied, "moorcd.io/sops-keys")
}

func TestAPIProjectTokenBeforeAnySignIn(t *testing.T) {
	s := beginAlone(t, "{}")
	s.add(project("spec: {roles: [{name: ci}]}"))
	out, err := exec.CommandContext(s.Context(), shared.binary, "proj", "role", "create-token", s.name, "ci", "--token-only",
		"--kubeconfig", s.cluster.Kubeconfig, "--control-namespace", s.control).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.eventually("the token counts", func() bool {
		_, err := try(s, s.as(strings.TrimSpace(string(out))), rpc.GetProject, &rpc.ProjectQuery{Name: s.name})
		return err == nil
	})
	s.check(s.adminToken() != "", "the admin cannot sign in")
}
