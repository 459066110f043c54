package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/backup"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/sandbox"
)

const (
	takeBackup    = "backup state.backup --namespace _control_ --recipients-file public.txt"
	restoreBackup = "restore state.backup --identity key.txt"
	acceptBackup  = "recover accept --all --yes --control-namespace _control_"
)

// archivist returns a desk with a new pair of keys.
func (s *story) archivist() *desk {
	s.Helper()
	key, err := age.GenerateX25519Identity()
	s.must(err)
	d := s.desk()
	d.write(files{"key.txt": key.String() + "\n", "public.txt": "# Ada\r\n" + key.Recipient().String() + "\r\n"})
	return d
}

// at returns the desk, with its files, as it stands in another story.
func (d *desk) at(s *story) *desk {
	return &desk{story: s, dir: d.dir, kubeconfig: s.cluster.Kubeconfig}
}

// writesNothing is moor for a command that must store nothing.
func (d *desk) writesNothing(code int, line string, words ...string) string {
	d.Helper()
	before := len(d.commandWrites())
	out := d.moor(code, line, words...)
	wrote := d.commandWrites()[before:]
	d.check(len(wrote) == 0, "moor %s wrote: %+v", line, wrote)
	return out
}

// previews checks what a restore would do about some objects.
func (d *desk) previews(line string, want map[string]string) {
	d.Helper()
	var preview backup.Preview
	d.must(json.Unmarshal([]byte(d.writesNothing(exitChanged, line+" --dry-run -o json")), &preview))
	got := map[string]string{}
	for _, item := range preview.Items {
		got[item.Kind+"/"+item.Name] = strings.Join(slices.Concat([]string{string(item.Action)}, item.Sets, item.Removes), " ")
	}
	for ref, action := range want {
		d.check(got[d.expand(ref)] == action, "the preview has %q for %s, want %q; all: %v", got[d.expand(ref)], ref, action, got)
	}
}

// movedTo returns the story as it is told in another control namespace or cluster, where no Moor runs yet.
func (s *story) movedTo(c *cluster, control string) *story {
	moved, stage := *s, *s.stage
	moved.stage, stage.cluster, stage.control, stage.replicas, stage.ended = &stage, c, s.expand(control), nil, nil
	s.Cleanup(func() {
		if s.Failed() {
			moved.report()
		}
		for _, moor := range stage.replicas {
			moor.Kill()
			if err := checkLog(moor.Log()); err != nil {
				s.Error(err)
			}
		}
	})
	return &moved
}

// beginUnattended starts a story with a control namespace that no Moor looks at.
func beginUnattended(t *testing.T) *story {
	t.Helper()
	s := newStory(t)
	s.cluster, s.control = shared.cluster, s.name+"-control"
	s.add(thing("v1", "Namespace", s.control))
	s.add(thing("v1", "Namespace", s.name))
	return s
}

// abandon ends the story's Moor for good.
func (s *story) abandon() {
	s.replicas[0].Kill()
	s.replicas, s.ended = nil, append(s.ended, s.replicas...)
}

// waitsForAccept checks that an automatic app which differs from Git has started no sync.
func (s *story) waitsForAccept() {
	s.Helper()
	s.reports("RestoreHold")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	app := s.refresh()
	s.check(app.Operation == nil && app.Status.Sync.Status == argo.SyncStatusCodeOutOfSync, "%s has begun to sync", s.appName)
}

func TestRecoveryBackupIntoAnEmptyCluster(t *testing.T) {
	s := beginAlone(t, "{}")
	far, local, d := s.remote(), s.sibling("local"), s.archivist()
	s.register(far, token(far.cluster.MoorToken))
	s.repo.RequireAuth("ada", planMarker)
	s.setGitSecret(object{"url": s.repo.URL, "username": "ada", "password": planMarker})
	s.configure("argocd-cmd-params-cm", object{"application.namespaces": "_name_"})
	s.add(project(`spec: {sourceNamespaces: [_name_], roles: [{name: ci, policies: ["p, proj:_name_:ci, applications, sync, _name_/*, allow"]}]}`).
		annotate("moorcd.io/allow", "sops").annotate("moorcd.io/sops-keys", "keys"))
	s.add(s.ageKey("key.txt").with("metadata: {namespace: _control_}"))
	s.add(secret("argocd-dex-server-tls", "metadata: {namespace: _control_}"))
	s.add(secret("unrelated", "metadata: {namespace: _control_}"))
	s.add(policyOf(`warn contains "mind the gap" if false`))
	s.add(s.sibling("tenant").application(ownProject, manual, "source: {path: tenant}").with("metadata: {namespace: _name_}"))
	s.deploy(saying("first"), ownProject, toRemote)
	s.ship(saying("second"))
	s.commit(in("local", configMap("migrated").hook("PreSync")).and(files{"local/db.yaml": s.sopsFile("secret.enc.yaml")}))
	local.add(local.application(ownProject, noSelfHeal, "source: {path: local}").annotate("moorcd.io/sops", "_control_/keys"))
	local.succeeds()
	accountToken := s.userToken("ci", "p, ci, applications, get, */*, allow")
	projectToken := call(s, s.as(s.adminToken()), rpc.CreateProjectToken, &rpc.ProjectTokenCreateRequest{Project: s.name, Role: "ci"}).Token

	d.writesNothing(exitSame, takeBackup, "Policy 1, AppProject 2, Application 3")
	info, err := os.Stat(filepath.Join(d.dir, "state.backup"))
	s.must(err)
	s.check(info.Mode() == 0o600, "the backup has the mode %s", info.Mode())
	s.abandon()
	third := s.commit(saying("third"))

	started, err := sandbox.Start(s.Context(), sandbox.Options{APIServerOnly: true, Audit: true})
	s.must(err)
	s.Cleanup(started.Stop)
	client, err := dynamic.NewForConfig(started.Config)
	s.must(err)
	fresh := s.movedTo(&cluster{Cluster: started, client: client}, "_control_")
	d = d.at(fresh)
	d.writesNothing(exitError, restoreBackup+" --yes", "no CRD", "moor install --crds-only")
	s.must(started.InstallMoorBriefly(s.Context(), shared.binary))
	d.previews(restoreBackup, map[string]string{"Namespace/_control_": "create", "Application/_name_-tenant": "create", "Secret/keys": "create", "Secret/unrelated": ""})
	d.writesNothing(exitError, restoreBackup, "Application _control_/_name_", "add --yes")
	d.moor(exitSame, restoreBackup+" --yes", "are held", "moor recover accept --all")
	d.writesNothing(exitSame, restoreBackup+" --yes", "0 to create, 0 to change", "Nothing to restore")
	for _, ref := range []string{
		"Application/_name_", "Application/_name_-local", "Application/_name_/_name_-tenant", "AppProject/_name_", "AppProject/default", "Policy/_name_",
		"Secret/_control_/_name_", clusterSecret, "Secret/_control_/keys", "Secret/_control_/argocd-secret", "ConfigMap/_control_/argocd-cm", "ConfigMap/_control_/argocd-rbac-cm",
		"Secret/_control_/argocd-dex-server-tls",
	} {
		fresh.exist(ref)
		fields := "{.metadata.labels} {.metadata.annotations} {.spec} {.data} {.status.history} {.status.jwtTokensByRole}"
		if diff := cmp.Diff(s.get(ref, fields), fresh.get(ref, fields)); diff != "" {
			s.Errorf("%s is not as it was:\n%s", ref, diff)
		}
	}
	fresh.has("Application/_name_", "{.status.history[*].id} {.status.sync}{.status.health}", "0 1 ")

	fresh.addReplica()
	local = fresh.sibling("local")
	fresh.waitsForAccept()
	local.waitsForAccept()
	far.has("ConfigMap/a", value, "second")
	fresh.absent("ConfigMap/migrated", "Secret/db")
	s.check(fresh.can(accountToken, "get", "applications", "_name_/_name_"), "the account's token no longer works")
	s.check(fresh.can(projectToken, "sync", "applications", "_name_/_name_"), "the project's token no longer works")
	fresh.signIn("admin", fresh.adminPassword())
	d.writesNothing(exitSame, restoreBackup+" --yes", "Nothing to restore")

	d.moor(exitSame, acceptBackup)
	fresh.synced(third)
	far.has("ConfigMap/a", value, "third")
	// It does not heal itself, and still has to fill the new cluster.
	local.synced()
	fresh.wrote("create ConfigMap/migrated", "create Secret/db")
	fresh.has("Secret/db", "{.data.password}", encoded(sopsMarker))
}

// refuseStates has the API server refuse to store, though not to try, ApplicationStates in the control namespace. It returns the end of that.
func (s *story) refuseStates() (relent func()) {
	s.Helper()
	s.must(s.cluster.Apply(s.Context(), []byte(s.expand(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: _control_}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: _control_}}
    resourceRules: [{apiGroups: [moorcd.io], apiVersions: ['*'], operations: [CREATE], resources: [applicationstates]}]
  validations: [{expression: has(request.dryRun) && request.dryRun, message: not today}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: _control_}
spec: {policyName: _control_, validationActions: [Deny]}`))))
	stores := func() bool {
		_, err := s.tryAdd(thing("moorcd.io/v1alpha1", "ApplicationState", "probe", "metadata: {namespace: _control_}"), metav1.CreateOptions{})
		if err == nil {
			s.remove("ApplicationState/probe")
		}
		return err == nil
	}
	s.eventually("states are refused", func() bool { return !stores() })
	return func() {
		s.runKubectl("delete validatingadmissionpolicybinding,validatingadmissionpolicy _control_")
		s.eventually("states are stored", stores)
	}
}

func TestRecoveryBackupUnderARunningMoor(t *testing.T) {
	s := beginAlone(t, "{}")
	paused, d, admin := s.sibling("paused"), s.archivist(), s.as(s.adminToken())
	s.deploy(saying("good").and(environments("dev", "paused")))
	s.ship(saying("bad"))
	call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: s.name, ID: 0})
	s.reports("Pinned")
	s.succeeds()
	s.addSet(s.applicationSet(rows("dev", "paused")))
	s.sibling("dev").synced()
	paused.synced()
	call(s, admin, rpc.PauseApplication, &rpc.ApplicationPauseRequest{Name: paused.appName, Reason: "a fix by hand"})
	s.edit("AppProject/default", "spec: {sourceRepos: [_repo_]}")
	s.abandon()
	// None of this may come back.
	paused.startSync()
	paused.approve()
	s.edit("ApplicationState/_name_-paused", "spec: {approval: {digest: "+strings.Repeat("a", 64)+", by: ada, at: '2026-03-02T09:30:00Z'}}")
	s.sibling("dev").cascade()
	d.moor(exitSame, takeBackup, "ApplicationSet 1, Application 3, ApplicationState 2")
	s.commit(in("envs/dev", configMap("dev", "data: {k: new}")).and(in("envs/paused", configMap("paused", "data: {k: new}"))))

	moved := s.movedTo(s.cluster, "_name_-new")
	moved.add(thing("v1", "Namespace", moved.control))
	if *profile != "" {
		// The chart refuses an installationID that another Moor has, as the shared one has the empty one.
		s.helm("uninstall moor")
		moved.add(thing("v1", "ConfigMap", "argocd-cm", "data: {installationID: _name_}", "metadata: {namespace: _control_}"))
	}
	moved.addReplica()
	moved.appears("AppProject/default")
	moved.adminToken()
	d, restore := d.at(moved), restoreBackup+" --namespace _control_"
	d.previews(restore, map[string]string{"AppProject/default": "change spec.sourceRepos", "Secret/argocd-initial-admin-secret": "change data.password"})
	relent := moved.refuseStates()
	d.moor(exitError, restore+" --yes", "data.server.secretkey", "was being deleted", "had a sync pending", "not today", "Run it again")
	// Moor sees the app before its pin.
	moved.waitsForAccept()
	relent()
	d.moor(exitSame, restore+" --yes", "2 to create, 0 to change", "are held")
	d.writesNothing(exitSame, restore+" --yes", "Nothing to restore")

	written := slices.DeleteFunc(d.commandWrites(), func(w sandbox.Write) bool { return w.Namespace != moved.control })
	s.check(written[0].Name == "moor-recovery", "the first write is not the hold: %+v", written[0])
	s.check(!slices.ContainsFunc(written, func(w sandbox.Write) bool { return w.Verb == "delete" }), "the restore has deleted something")
	moved.has(appOf("dev"), "{.metadata.ownerReferences[*].uid} {.metadata.deletionTimestamp}", moved.get(setRef, uid)+" ")
	moved.has("ApplicationState/_name_", "{.metadata.ownerReferences[*].uid}", moved.get("Application/_name_", uid))
	moved.has(appOf("paused"), "{.operation}{.metadata.annotations}", "")
	moved.has("ApplicationState/_name_-paused", "{.spec.pause.reason}{.spec.approval}{.metadata.ownerReferences}", "a fix by hand")
	moved.sibling("dev").waitsForAccept()
	moved.has("ConfigMap/dev", value, "v")
	moved.eventually("the old session works", func() bool { return moved.can(s.adminToken(), "sync", "applications", "default/_name_") })

	d.moor(exitSame, acceptBackup)
	moved.gets("ConfigMap/dev", value, "new")
	moved.settlesAs(argo.SyncStatusCodeOutOfSync)
	moved.reports("Pinned", "by admin")
	moved.has("ConfigMap/a", value, "good")
	moved.sibling("paused").settlesAs(argo.SyncStatusCodeOutOfSync)
	moved.has("ConfigMap/paused", value, "v")
	moved.exist(appOf("dev"), appOf("paused"), "ApplicationState/_name_", "ApplicationState/_name_-paused")
}

// restoreHolds reads the stored hold, and needs no Moor.
func (s *story) restoreHolds(key guard.Key) bool {
	s.Helper()
	store, err := guard.NewStore(s.cluster.Config, s.control)
	s.must(err)
	hold, err := store.Hold(s.Context())
	s.must(err)
	return hold.Holds(key)
}

func TestRecoveryBackupMendsALiveNamespace(t *testing.T) {
	s := beginUnattended(t)
	d := s.desk()
	d.write(files{"phrase.txt": "correct horse\r\n"})
	applyRBAC := func(data string) {
		rbac := thing("v1", "ConfigMap", "argocd-rbac-cm", "metadata: {namespace: _control_}", "data: "+data)
		_, err := s.cluster.RunKubectl(s.Context(), s.encode(rbac), "apply", "--server-side", "--field-manager", manifest.FieldManager, "--filename=-")
		s.must(err)
	}
	applyRBAC("{policy.default: 'role:admin', scopes: '[groups]'}")
	s.setGitSecret(object{"url": s.repo.URL, "password": planMarker})
	s.add(secret("host", "metadata: {namespace: _control_}", "stringData: {token: "+planMarker+"}"))
	s.add(secret("plugin", "metadata: {namespace: _control_}", "stringData: {token: "+planMarker+"}"))
	s.add(configMap("plugin", "metadata: {namespace: _control_}", "data: {token: '$plugin:token'}"))
	s.add(s.applicationSet(`generators: [{matrix: {generators: [{plugin: {configMapRef: {name: plugin}}},
		{pullRequest: {gitlab: {project: a, tokenRef: {secretName: host, key: token}, caRef: {configMapName: absent, key: ca}}}}]}}]`))
	s.add(s.application().held())
	s.configure("argocd-cmd-params-cm", object{"application.namespaces": "_name_"})
	d.moor(exitError, "backup state.backup --namespace _name_ --passphrase-file phrase.txt", "has no Application, project or settings")
	d.moor(exitSame, "backup state.backup --namespace _control_ --passphrase-file phrase.txt",
		"ConfigMap 3, Secret 3, ApplicationSet 1, Application 1", "refers to ConfigMap _control_/absent, which does not exist")

	s.setGitSecret(object{"password": "overwritten", "sshPrivateKey": "overwritten"})
	s.edit("Secret/_control_/host", "{immutable: true, stringData: {token: overwritten}}")
	s.remove("ConfigMap/_control_/argocd-rbac-cm")
	s.remove(s.ref())
	s.add(s.sibling("new").application())
	s.remove("ConfigMap/_control_/argocd-cmd-params-cm")
	s.add(s.sibling("tenant").application().with("metadata: {namespace: _name_}"))
	const restore = "restore state.backup --passphrase-file phrase.txt --yes"
	d.writesNothing(exitError, restore, "refused", "immutable", "--skip", "sets data.password; removes data.sshPrivateKey", "is being deleted", "_name_-new", "is not in the backup")
	d.moor(exitError, restore+" --skip secret/host", "are held", "run this again when they have gone")
	s.has("Secret/_control_/_name_", "{.data.password}{.data.sshPrivateKey}", encoded(planMarker))
	s.exist("Application/_name_-new")
	s.check(s.restoreHolds(guard.Key{Kind: guard.App, Namespace: s.name, Name: s.name + "-tenant"}), "an app that the restored settings bring into view is not held")
	// A field that its source drops must go, as it would have before.
	applyRBAC("{scopes: '[groups]'}")
	s.has("ConfigMap/_control_/argocd-rbac-cm", "{.data}", `{"scopes":"[groups]"}`)

	s.letGo(s.ref())
	d.moor(exitSame, restore+" --only Application/_name_", "1 to create, 0 to change")
	s.exist(s.ref())
	s.has("ConfigMap/_control_/argocd-rbac-cm", "{.data}", `{"scopes":"[groups]"}`)
}

func TestRecoveryBackupHeedsWhatChangedSinceThePreview(t *testing.T) {
	s := beginUnattended(t)
	s.add(s.applicationSet(rows("dev")))
	s.add(s.application().with(fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: _name_, uid: %q}]}", s.get(setRef, uid))))
	taken, _, err := backup.Take(s.Context(), s.cluster.Config, s.control)
	s.must(err)
	s.remove(s.ref())
	restore, err := backup.Plan(s.Context(), s.cluster.Config, taken, backup.Options{Only: []string{"Application"}})
	s.must(err)

	s.add(s.sibling("late").application())
	s.remove(setRef)
	s.add(s.applicationSet(rows("dev")))
	s.must(restore.Run(s.Context()))
	for _, name := range []string{s.name, s.name + "-late"} {
		s.check(s.restoreHolds(guard.Key{Kind: guard.App, Namespace: s.control, Name: name}), "%s is not held", name)
	}
	// With the UID of the set that has gone, the garbage collector would delete it.
	s.has(s.ref(), "{.metadata.ownerReferences[*].uid}", s.get(setRef, uid))
}

func TestRecoveryBackupIsNotRestoredUnderArgoCD(t *testing.T) {
	s := beginUnattended(t)
	d := s.archivist()
	s.add(project())
	d.moor(exitSame, takeBackup)
	s.remove("AppProject/_name_")
	s.add(deployment("argocd-application-controller", "metadata: {namespace: _control_}"))
	d.writesNothing(exitError, restoreBackup+" --yes", "heeds no hold", "scale --replicas=0 deployment/argocd-application-controller")
}
