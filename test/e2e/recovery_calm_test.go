package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/guard"
)

// staysCalm checks that a commit is synced, which is only done after a look at the anchor, and that nothing was taken for a restore.
func (s *story) staysCalm(after string) {
	s.Helper()
	sha := s.push(app(configMap("a", fmt.Sprintf("data: {k: %q}", after))))
	s.eventually("after "+after+", a commit is synced or held", func() bool { return s.get("ConfigMap/a", value) == after || s.lastHold() != nil })
	if hold := s.lastHold(); hold != nil {
		s.Fatalf("after %s there is a hold: %s", after, hold.Detail)
	}
	s.synced(sha)
	events := s.list("Event", metav1.ListOptions{FieldSelector: "reason=RestoreDetected"})
	s.check(len(events) == 0, "after %s there is an alarm: %v", after, events)
}

func TestRecoveryRaisesNoAlarmOverAnOutage(t *testing.T) {
	s := beginApart(t)
	s.deploy(app(configMap("a")).and(in("other", configMap("b"))))
	other := s.neighbour()
	other.synced()

	s.must(s.cluster.Compact(s.Context()))
	s.staysCalm("a compaction")

	s.cluster.KillAPIServer()
	s.must(s.cluster.StartAPIServer(s.Context()))
	s.staysCalm("a restart of the API server")

	// Nothing is as the witness has it, the Lease has run out, and etcd has forgotten how that came about.
	s.restart(func() {
		s.edit(s.ref(), "spec: {"+noSelfHeal+"}")
		s.remove(other.ref())
		s.sibling("new").create("source: {path: other}")
		s.eventually("the Lease has run out", func() bool {
			renewed, err := time.Parse(time.RFC3339, s.get("Lease/_control_/moor", "{.spec.renewTime}"))
			s.must(err)
			length, err := time.ParseDuration(s.get("Lease/_control_/moor", "{.spec.leaseDurationSeconds}s"))
			s.must(err)
			return time.Since(renewed) > length
		})
		s.must(s.cluster.Compact(s.Context()))
	})
	s.staysCalm("a long downtime")
	s.check(!strings.Contains(s.desk().moor(0, "recover -n _control_", "No restore is on record.", "Nothing is held."), "Warning"), "the report has a warning")
}

func TestRecoveryRaisesNoAlarmOverAChangeOfLeader(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a")))
	first, second := s.replicas[0], s.addReplica()
	s.must(s.retire(first).Terminate())
	s.staysCalm("a change of leader")

	// The first one's witness is a whole term behind.
	s.must(s.retire(second).Terminate())
	s.must(first.Start(s.Context()))
	s.staysCalm("the return of the former leader")
}

func TestRecoveryRaisesNoAlarmOverAKillBeforeTheWitnessIsWritten(t *testing.T) {
	s := beginAlone(t, "{}")
	s.must(s.retire(s.replicas[0]).Terminate())
	direct, err := rest.HTTPClientFor(s.cluster.Config)
	s.must(err)
	// Once armed, it lets a write of the anchor reach etcd, and keeps the answer from Moor.
	var armed, stored atomic.Bool
	s.addReplicaAs("doomed", func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPut || !strings.HasSuffix(r.URL.Path, "/"+guard.AnchorName) || !armed.Load() {
			return false
		}
		write, err := http.NewRequestWithContext(r.Context(), r.Method, s.cluster.Config.Host+r.URL.RequestURI(), r.Body)
		if err != nil {
			return false
		}
		write.Header.Set("Content-Type", r.Header.Get("Content-Type"))
		if response, err := direct.Do(write); err == nil {
			stored.CompareAndSwap(false, response.StatusCode == http.StatusOK)
			_ = response.Body.Close()
		}
		<-r.Context().Done()
		return true
	})
	s.deploy(app(configMap("a")))
	armed.Store(true)
	s.edit(s.ref(), "spec: {"+noSelfHeal+"}")
	s.eventually("the anchor is ahead of the witness", stored.Load)
	s.restart(func() { armed.Store(false) })
	s.staysCalm("a kill between the two writes")
}
