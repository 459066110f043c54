package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
)

// These stories need no Argo CD: kubectl applies as it does, with the same code and field manager.

const argoCDManager = "argocd-controller"

func TestMigrateLeavesRecordsForClientSideApply(t *testing.T) {
	s := begin(t)
	s.clientSideApply(secret("login", "stringData: {user: ada}"), argoCDManager)
	s.edit("Secret/login", "stringData: {foreign: v}")
	s.deploy(app(
		secret("login", "stringData: {user: bob}"), configMap("new", "data: {dropped: v}"), configMap("opted", "data: {dropped: v}").options("ServerSideApply=true"),
	))
	s.has("ConfigMap/opted", `{.metadata.annotations.kubectl\.kubernetes\.io/last-applied-configuration}`, "")
	s.rests()

	s.change(manual)
	s.clientSideApply(secret("login", "stringData: {user: eve}"), argoCDManager)
	s.has("Secret/login", "{.data}", `{"foreign":"dg==","user":"ZXZl"}`)
	s.clientSideApply(configMap("new"), argoCDManager)
	s.has("ConfigMap/new", "{.data}", `{"k":"v"}`)
}

func TestMigrateDropsAKeyOfStringDataThatWasAppliedServerSide(t *testing.T) {
	s := begin(t)
	for _, name := range []string{"alone", "shared"} {
		applied := secret(name, "stringData: {user: ada, dropped: v}").mark("tracking-id", "_name_:/Secret:_name_/"+name)
		_, err := s.cluster.RunKubectl(s.Context(), s.encode(applied), "apply", "--server-side", "--namespace", s.name, "--field-manager", argoCDManager, "--filename=-")
		s.must(err)
	}
	s.edit("Secret/shared", "stringData: {foreign: v}")
	s.deploy(app(secret("alone", "stringData: {user: ada}"), secret("shared", "stringData: {user: ada}")), syncOptions("ServerSideApply=true"))
	s.has("Secret/alone", "{.data}", `{"user":"YWRh"}`)
	s.has("Secret/shared", "{.data}", `{"foreign":"dg==","user":"YWRh"}`)
	s.rests()
}

func TestMigrateKeepsAPasswordThatAnotherControllerRendered(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(chart("", showing("{{ randAlphaNum 16 }}")))
	password := s.get("ConfigMap/a", value)
	// What is left is the status as Argo CD writes it.
	s.restart(func() { s.edit(s.ref(), "status: {operationState: {operation: {info: null}}}") })
	s.settle()
	s.ship(files{"README.md": "for another app"})
	s.restart()
	s.settle()
	s.has("ConfigMap/a", value, password)
	s.rests()
	s.ship(chart("", showing("{{ randAlphaNum 8 }}")))
	s.check(len(s.get("ConfigMap/a", value)) == 8, "a commit for the app was not carried out")
}

func TestMigrateCarriesOutACommitThatLandsDuringTheHandOver(t *testing.T) {
	s := beginAlone(t, "{}")
	policy := func(rule string) object {
		return thing("networking.k8s.io/v1", "NetworkPolicy", "a", "spec: {podSelector: {}, ingress: [{"+rule+"}]}")
	}
	const peers = "from: [{podSelector: {}}]"
	s.deploy(app(policy(peers + ", ports: [{port: 80}]")))
	s.restart(func() {
		s.edit(s.ref(), "status: {operationState: {operation: {info: null}}}")
		// An operator has written the list, so that the port could pass for its addition.
		_, err := s.resource("NetworkPolicy", "").Patch(s.Context(), "a", types.JSONPatchType,
			[]byte(`[{"op": "add", "path": "/spec/ingress/0/ports/0/endPort", "value": 81}]`), metav1.PatchOptions{FieldManager: "operator"})
		s.must(err)
		s.commit(files{"README.md": "for another app"})
	})
	s.settlesAs(argo.SyncStatusCodeSynced)
	s.has("NetworkPolicy/a", "{..endPort}", "81")

	var sha string
	s.restart(func() { sha = s.commit(app(policy(peers))) })
	s.synced(sha)
	s.has("NetworkPolicy/a", "{.spec.ingress}", `[{"from":[{"podSelector":{}}]}]`)
}
