package e2e

import (
	"fmt"
	"testing"

	"github.com/moorcd/moor/test/sandbox"
)

func TestRecoveryOfARestoredDestination(t *testing.T) {
	s := begin(t)
	far := s.remote()
	s.register(far, token(far.cluster.MoorToken))
	s.deploy(saying("first").and(app(secret("old"))), toRemote, syncOptions(uncollected))
	snapshot, err := far.cluster.Snapshot(t.Context())
	s.must(err)
	s.ship(without("old"))
	// After this sync the app's status no longer names the kind.
	sha := s.ship(saying("second").and(app(configMap("new"))))
	heals := func() {
		s.Helper()
		far.gets("ConfigMap/a", value, "second")
		far.appears("ConfigMap/new")
		far.goes("Secret/old")
		s.synced(sha)
		far.edit("ConfigMap/a", "data: {k: edited}")
		far.gets("ConfigMap/a", value, "second")
		s.synced(sha)
	}

	// Or etcd would soon overtake the API server's cache.
	for i := range 100 {
		far.add(configMap(fmt.Sprint("filler", i)))
	}
	s.must(far.cluster.Restore(t.Context(), snapshot, sandbox.RestoreOptions{}))
	s.loses("restart all of its API servers")
	before := len(far.writes())
	s.settle()
	far.has("ConfigMap/a", value, "first")
	s.check(len(far.writes()) == before, "Moor wrote to a cluster that it cannot see: %q", far.writes()[before:])
	far.cluster.KillAPIServer()
	s.must(far.cluster.StartAPIServer(t.Context()))
	heals()

	s.must(far.cluster.Restore(t.Context(), snapshot, sandbox.RestoreOptions{Bump: true}))
	heals()
}
