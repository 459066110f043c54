package e2e

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
)

// loseCommitsAfter makes the story's repository what a backup taken at a commit would give.
func (s *story) loseCommitsAfter(sha string) {
	s.Helper()
	// Requests wait meanwhile: a poll between the two steps would find a mere force push.
	done := make(chan struct{})
	defer close(done)
	s.repo.Require(func(*http.Request) bool { <-done; return true })
	s.git("update-ref", "refs/heads/main", sha)
	s.git("gc", "--quiet", "--prune=now")
}

// staysBefore waits until a move between two commits is held, checks that nothing is written, and returns the plan's digest.
func (s *story) staysBefore(from, to string, words ...string) string {
	s.Helper()
	digest := s.heldPlan()
	s.says(append(words, "from commit "+from[:12], "its ancestor "+to[:12], "moor app approve _control_/"+s.appName)...)
	s.stillRuns()
	return digest
}

func TestRecoveryMovesBackThatAPersonMadeAreNotHeld(t *testing.T) {
	s := begin(t)
	first := s.deploy(saying("first"))
	second := s.ship(saying("second"))
	s.ship(saying("third"))

	s.git("update-ref", "refs/heads/main", second)
	s.refresh()
	s.synced(second)

	// The edit explains it, whatever the server has lost.
	s.moorApp("pause", "--reason", "two changes at once")
	s.reports("Paused")
	s.loseCommitsAfter(first)
	s.change("source: {targetRevision: '" + first + "'}")
	s.moorApp("resume")
	s.synced(first)
	s.has("ConfigMap/a", value, "first")
}

func TestRecoveryAsksAgainAboutAForcePush(t *testing.T) {
	s := begin(t)
	first := s.deploy(saying("first"))
	second := s.ship(saying("second"))
	s.repo.Require(func(r *http.Request) bool { return r.Method == http.MethodGet })
	s.git("update-ref", "refs/heads/main", first)
	s.refresh()
	s.staysBefore(second, first, "could not be asked")

	s.repo.Require(func(*http.Request) bool { return true })
	s.synced(first)
}

func TestRecoveryHoldsASourceWhoseServerLostCommits(t *testing.T) {
	s := beginAlone(t, "{}")
	other := s.newRepo("-other")
	steady := s.commitTo(other, "main", app(configMap("steady")))
	first := s.commit(saying("first"))
	s.create("source: null", "sources: [{repoURL: '"+other.URL+"', path: app}, {repoURL: _repo_, path: app, targetRevision: main}]")
	s.synced(steady, first)
	second := s.push(saying("second").and(app(configMap("new").wave(1))))
	s.synced(steady, second)

	before := len(s.writes())
	s.holdAsFromABackup(s.heldKey())
	s.reports("RestoreHold")
	s.loseCommitsAfter(first)
	s.refresh()
	s.desk().moor(0, "recover accept _name_ --yes -n _control_", "Accepted 1.")
	digest := s.staysBefore(second, first, "_repo_", "stale mirror")
	// Nothing could prove the ancestry again.
	data := s.replicas[0].DataDir
	s.restart(func() { s.must(os.RemoveAll(data + "/git")) })
	s.check(s.staysBefore(second, first) == digest, "the restart made another plan")
	s.check(len(s.writes()) == before, "Moor wrote without approval: %q", s.writes()[before:])

	s.moorApp("approve", "--digest", digest)
	s.synced(steady, first)
	s.has("ConfigMap/a", value, "first")
	s.absent("ConfigMap/new")
}

func TestRecoveryHoldEndsWhenAMirrorCatchesUp(t *testing.T) {
	s := begin(t)
	first := s.deploy(saying("first").and(app(task("migrate").hook("PreSync"))))
	second := s.ship(saying("second"))
	origin := s.newRepo("-origin")
	s.git("push", "--quiet", origin.Dir, "main")

	before := len(s.writes())
	s.loseCommitsAfter(first)
	s.refresh()
	s.staysBefore(second, first)
	s.git("fetch", "--quiet", origin.Dir, "main:main")
	s.settlesAs(argo.SyncStatusCodeSynced)
	s.check(len(s.writes()) == before, "Moor wrote: %q", s.writes()[before:])
}

func TestRecoveryHoldsAnOldOperation(t *testing.T) {
	s := begin(t)
	first := s.deploy(saying("first"))
	s.commit(saying("never fetched"))
	third := s.ship(saying("third"))
	s.change(manual)

	s.startSync("initiatedBy: {username: null, automated: true}", "sync: {revision: '"+first+"'}")
	s.staysBefore(third, first, "does not ask for")
	s.has("ConfigMap/a", value, "third")

	s.moorApp("terminate")
	s.fails()
	s.sync("sync: {revision: '" + first + "'}")
	s.has("ConfigMap/a", value, "first")
}

// The spec and the status are rewound together, and the witness is lost. Only the destination knows better.
func TestRecoveryWithoutAWitnessHoldsAnOldPin(t *testing.T) {
	s := beginApart(t)
	far := s.remote()
	s.register(far, token(far.cluster.MoorToken))
	first := s.commit(saying("first").and(in("accepted", configMap("b"))))
	accepted := s.sibling("accepted")
	accepted.create(toRemote, syncOptions(uncollected), "source: {path: accepted, targetRevision: '"+first+"'}")
	accepted.synced(first)
	s.create(toRemote, syncOptions(uncollected), "source: {targetRevision: '"+first+"'}")
	deployed := s.synced(first).Status.History[0].DeployedAt
	snapshot, err := s.cluster.Snapshot(t.Context())
	s.must(err)

	s.eventually("the clock has moved on", func() bool { return time.Now().Unix() > deployed.Unix() })
	s.commit(saying("skipped"))
	later := s.commit(saying("later").and(app(configMap("new"))).and(in("accepted", configMap("b", "data: {k: later}"))))
	for _, app := range []*story{s, accepted} {
		app.change("source: {targetRevision: '" + later + "'}")
		app.synced(later)
	}

	data := s.replicas[0].DataDir
	s.restart(func() {
		s.must(os.RemoveAll(data))
		s.must(s.cluster.Restore(t.Context(), snapshot, sandbox.RestoreOptions{Bump: true, RestartAPIServer: true}))
		s.holdAsFromABackup(accepted.heldKey())
	})
	// No report could show that its revision was rewound, so to accept it is not to approve that.
	s.desk().moor(0, "recover accept _name_-accepted --yes -n _control_", "Accepted 1.")
	accepted.staysBefore(later, first, "does not record")
	far.has("ConfigMap/b", value, "later")

	digest := s.staysBefore(later, first, "ConfigMap", "does not record")
	far.has("ConfigMap/a", value, "later")
	far.exist("ConfigMap/new")

	s.moorApp("approve", "--digest", digest)
	s.synced(first)
	far.has("ConfigMap/a", value, "first")
	far.absent("ConfigMap/new")
	// What follows is plain drift again.
	far.edit("ConfigMap/a", "data: {k: later}")
	far.gets("ConfigMap/a", value, "first")
}
