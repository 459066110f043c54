package e2e

import (
	"os/exec"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/gitserver"
)

func TestRecoveryIsAcceptedOnlyByThoseWhoMayApprove(t *testing.T) {
	s := beginAlone(t, "{}")
	d := s.desk()
	s.add(project())
	s.deploy(app(configMap("a"), configMap("b")).and(in("other", configMap("c"))), ownProject)
	other := s.neighbour()
	other.synced()
	d.moor(0, "recover accept --all -n _control_", "Nothing to accept. Nothing is held.")
	viewer := s.as(s.userToken("viewer", "p, viewer, applications, get, _name_/*, allow\np, viewer, applications, sync, _name_/*, allow"))
	leadToken := s.userToken("lead", "p, lead, applications, get, _name_/*, allow\np, lead, applications, approve, _name_/*, allow")
	lead := s.as(leadToken)

	var keys []guard.Key
	for _, name := range []string{s.appName, other.appName, s.name + "-unwritten"} {
		keys = append(keys, guard.Key{Kind: guard.App, Namespace: s.control, Name: name})
	}
	hold, err := s.guardStore().Place(s.Context(), "ada", "backup monday", keys...)
	s.must(err)
	s.push(without("b"))
	s.reports("RestoreHold")

	seen := call(s, viewer, rpc.GetRecovery, &rpc.RecoveryQuery{Plans: true})
	if diff := gocmp.Diff(map[string]string{"Application": "Restored held, deletes ConfigMap/b"}, s.findings(seen)); diff != "" || seen.OthersHeld != 2 {
		s.Errorf("a tenant sees %d others, and (-want +got):\n%s", seen.OthersHeld, diff)
	}
	own := []string{s.appName}
	callFails(s, viewer, rpc.GetRecovery, &rpc.RecoveryQuery{Apps: []string{other.appName}}, rpc.PermissionDenied, "permission denied")
	callFails(s, viewer, rpc.AcceptRecovery, &rpc.RecoveryAcceptRequest{Apps: own}, rpc.PermissionDenied, "applications, approve, _name_/_name_")
	for _, foreign := range []string{other.appName, s.name + "-unwritten", "unheard-of"} {
		callFails(s, lead, rpc.AcceptRecovery, &rpc.RecoveryAcceptRequest{Apps: []string{s.appName, foreign}}, rpc.PermissionDenied, "permission denied")
	}
	callFails(s, lead, rpc.AcceptRecovery, &rpc.RecoveryAcceptRequest{Apps: own, Restore: "earlier"}, rpc.FailedPrecondition, "the last restore is not")
	callFails(s, lead, rpc.AcceptRecovery, &rpc.RecoveryAcceptRequest{Restore: hold.ID}, rpc.InvalidArgument, "accepts nothing")
	callFails(s, lead, rpc.AcceptRecovery, &rpc.RecoveryAcceptRequest{Apps: []string{" "}}, rpc.InvalidArgument, "neither NAME nor")
	d.moor(exitError, "recover accept -n _control_", "or give --all")
	d.moor(exitError, "recover accept _name_ --all -n _control_", "not both")
	d.moor(exitError, "recover accept _name_ typo --yes -n _control_", "did not concern Application _control_/typo")
	d.moor(exitError, "recover accept --appset _name_ --yes -n _control_", "did not concern ApplicationSet")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.exist("ConfigMap/b")

	// Through a server, all is what the caller may see.
	cmd := exec.CommandContext(s.Context(), shared.binary, "recover", "accept", "--all", "--yes", "--server", s.replicas[0].URL)
	cmd.Env = []string{"HOME=" + s.TempDir(), "MOOR_AUTH_TOKEN=" + leadToken}
	out, err := cmd.CombinedOutput()
	s.check(err == nil && s.holdsAll(string(out), []string{"This DELETES", "ConfigMap _name_/b", "Accepted 1. 2 still held"}), "accept ended with %v:\n%s", err, out)
	s.goes("ConfigMap/b")
	s.announces("RestoreAccepted", "lead accepted")
	other.reports("RestoreHold")
	again := call(s, lead, rpc.AcceptRecovery, &rpc.RecoveryAcceptRequest{Apps: own})
	s.check(len(again.Released) == 0 && again.StillHeld == 2, "a second accept gives %+v", again)
	d.moor(0, "recover --brief -n _control_", "ada restored a backup", "app _control_/_name_: accepted by lead", "app _control_/_name_-other: held")
}

func TestRecoveryReportWarnsOfWhatARolloutPrunes(t *testing.T) {
	s := beginAlone(t, "{}")
	s.setParams("{enable.progressive.syncs: 'true'}")
	s.commit(in("envs/one", configMap("a"), configMap("b")))
	s.addSet(s.applicationSet(rows("one"), "strategy: {type: RollingSync, rollingSync: {steps: [{matchExpressions: [{key: env, operator: In, values: [one]}]}]}}"))
	one := s.sibling("one")
	s.appears(one.ref())
	one.synced()
	s.holdAsFromABackup(one.heldKey(), guard.Key{Kind: guard.Set, Namespace: s.control, Name: s.name})
	s.setReports("ResourcesUpToDate=False", "RestoreHold")
	one.push(files{"envs/one/b.yaml": gitserver.Delete})
	one.becomes(argo.SyncStatusCodeOutOfSync)

	d := s.desk()
	d.moor(exitDenied, "recover accept --appset _name_ -n _control_", "its rollout may sync and prune _name_-one", "--yes")
	d.moor(exitDenied, "recover accept _name_-one -n _control_", "This DELETES", "ConfigMap _name_/b", "--yes")
	s.exist("ConfigMap/b")
	d.moor(0, "recover accept --all --yes -n _control_", "Accepted 2.")
	s.goes("ConfigMap/b")
}

func TestRecoveryReportWarnsOfAMissingWitness(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a")))
	d := s.desk()
	s.check(!strings.Contains(d.moor(0, "recover -n _control_", "Nothing is held."), "Warning"), "there is a warning while the witness is kept")
	d.moor(0, "recover -n _name_", "There is no anchor in this namespace")

	// A new replica has an empty data folder.
	s.must(s.retire(s.replicas[0]).Terminate())
	s.addReplica()
	s.staysCalm("the loss of the witness")
	d.moor(0, "recover -n _control_", "Nothing is held.", "Warning:", "with no witness", "cannot be proved")
}
