package applicationset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/moorcd/moor/api/argo"
)

// at is the status of an app that has compared the spec of the fixtures.
func at(revision, sync, health string) string {
	return fmt.Sprintf("status: {health: {status: %s}, sync: {status: %s, revision: %s, comparedTo: {source: {repoURL: repo, targetRevision: main}, destination: {name: in-cluster}}}}",
		health, sync, revision)
}

// stage plays a rollout of the apps dev, prod1 and prod2, which start Healthy at r1.
type stage struct {
	*testing.T
	set      *argo.ApplicationSet
	template string
	// extra is merged into the template of one app.
	extra map[string]string
	live  map[string]*argo.Application
	last  rollout
	now   time.Time
}

func newStage(t *testing.T) *stage {
	s := &stage{T: t, set: setWith(twoSteps), live: map[string]*argo.Application{}, now: noon}
	s.set.Spec.Strategy.RollingSync.Steps[1].MaxUpdate = new(intstr.FromString("10%"))
	s.all(at("r1", "Synced", "Healthy"))
	s.expect("")
	return s
}

func (s *stage) put(name string, pieces ...string) {
	s.live[name] = liveApp(name, append(pieces, s.extra[name], "metadata: {labels: {env: "+strings.TrimRight(name, "12")+"}}")...)
}

func (s *stage) all(pieces ...string) {
	for _, name := range []string{"dev", "prod1", "prod2"} {
		s.put(name, pieces...)
	}
}

func (s *stage) ran(phase string) string {
	return fmt.Sprintf("status: {operationState: {phase: %s, startedAt: %q, operation: {initiatedBy: {username: %s}}}}", phase, s.now.Format(time.RFC3339), rolloutUser)
}

func (s *stage) expect(want string) {
	s.Helper()
	var generated, live []*argo.Application
	for name, app := range s.live {
		generated, live = append(generated, generatedApp(name, s.template, s.extra[name], "metadata: {labels: {env: "+app.Labels["env"]+"}}")), append(live, app)
	}
	s.now = s.now.Add(time.Minute)
	s.last = roll(stepsOf(s.set), mustDecide(s.T, s.set, generated, among(live...)).members, s.last.entries, s.last.vouched, s.now)
	var got []string
	for _, app := range s.last.refresh {
		got, s.live[app.Name] = append(got, "refresh "+app.Name), refreshing(app)
	}
	for _, u := range s.last.stops {
		got, s.live[u.Live.Name] = append(got, "stop "+u.Live.Name), u.Next
	}
	for _, u := range s.last.syncs {
		got, s.live[u.Live.Name] = append(got, "sync "+u.Live.Name+" to "+u.Next.Operation.Sync.Revision), u.Next
	}
	if text := strings.Join(slices.DeleteFunc(append(got, s.last.obstacle), func(line string) bool { return line == "" }), ", "); text != want {
		s.Fatalf("got %q, want %q; the entries are %+v", text, want, s.last.entries)
	}
}

const refreshAll = "refresh dev, refresh prod1, refresh prod2"

func TestRolloutTakesNoStaleHealthy(t *testing.T) {
	s := newStage(t)
	s.put("prod1", at("r2", "OutOfSync", "Healthy"))
	s.expect(refreshAll)
	s.expect("")
	s.all(at("r2", "OutOfSync", "Healthy"))
	s.expect("sync dev to r2")
	s.expect("")
	s.put("dev", at("r2", "Synced", "Progressing"), s.ran("Succeeded"))
	s.expect("")
	s.put("dev", at("r2", "Synced", "Degraded"), s.ran("Succeeded"))
	s.expect("app dev is Degraded")
	s.put("dev", at("r2", "Synced", "Healthy"))
	s.expect(refreshAll)
	s.all(at("r2", "OutOfSync", "Healthy"))
	s.put("dev", at("r2", "Synced", "Healthy"))
	s.expect("sync prod1 to r2")
	s.expect("")
	s.put("prod1", at("r2", "Synced", "Healthy"), s.ran("Succeeded"))
	s.expect("sync prod2 to r2")
	s.put("prod2", at("r2", "Synced", "Healthy"), s.ran("Succeeded"))
	if s.expect(""); s.last.step != 0 {
		t.Errorf("the rollout is still at step %d", s.last.step)
	}
}

func TestRolloutWaitsUntilANewSpecIsCompared(t *testing.T) {
	s := newStage(t)
	s.template = edited
	s.expect("")
	const compared = "status: {sync: {comparedTo: {source: {path: edited}}}}"
	s.all(edited, at("r1", "OutOfSync", "Healthy"), compared)
	s.put("dev", edited, at("r1", "Synced", "Healthy"))
	s.expect("")
	s.put("dev", edited, at("r1", "OutOfSync", "Healthy"), compared)
	s.expect("sync dev to r1")
}

func TestRolloutStopsAtAFailedHook(t *testing.T) {
	s := newStage(t)
	s.all(at("r2", "OutOfSync", "Healthy"))
	s.expect("sync dev to r2")
	failed := s.ran("Failed")
	s.put("dev", at("r2", "Synced", "Healthy"), failed)
	s.expect("the sync of app dev has failed; commit a fix, or sync it by hand")
	s.put("dev", at("r3", "Synced", "Healthy"), failed)
	s.expect("sync dev to r3")
}

func TestRolloutRepeatsARequestThatWasLost(t *testing.T) {
	s := newStage(t)
	for range 2 {
		s.all(at("r2", "OutOfSync", "Healthy"))
		s.expect("sync dev to r2")
	}
}

func TestRolloutLeavesAPausedApp(t *testing.T) {
	s := newStage(t)
	s.all(at("r2", "OutOfSync", "Healthy"))
	delete(s.live, "dev")
	s.live["paused"] = liveApp("paused", dev, at("r2", "OutOfSync", "Healthy"))
	s.expect("app paused is paused")
}

func TestRolloutEndsAnOutdatedSyncWhenItsStepComes(t *testing.T) {
	s := newStage(t)
	const asked, stale = "operation: {initiatedBy: {username: " + rolloutUser + "}}", "status: {conditions: [{type: SyncOutdated}]}"
	s.all(at("r2", "OutOfSync", "Healthy"))
	s.put("prod2", at("r2", "OutOfSync", "Progressing"), s.ran("Running"), asked, stale)
	s.put("dev", at("r2", "OutOfSync", "Progressing"), s.ran("Running"), asked)
	s.expect("")
	s.put("dev", at("r2", "OutOfSync", "Progressing"), s.ran("Running"), asked, stale)
	s.expect("stop dev")
	s.expect("")
	s.put("dev", at("r2", "OutOfSync", "Progressing"), s.ran("Failed"))
	s.expect("sync dev to r2")
}

func needing(names string) string {
	return "metadata: {annotations: {moorcd.io/depends-on: '" + names + "'}}"
}

func TestRolloutSyncsDependenciesFirst(t *testing.T) {
	s := newStage(t)
	s.extra = map[string]string{"prod1": needing("prod2")}
	compared := func() {
		s.all(at("r2", "OutOfSync", "Healthy"))
		s.put("dev", at("r2", "Synced", "Healthy"))
	}
	compared()
	s.expect(refreshAll)
	compared()
	s.expect("sync prod2 to r2")
	s.put("prod2", at("r2", "Synced", "Healthy"), s.ran("Succeeded"))
	s.expect("sync prod1 to r2")

	s.extra = map[string]string{"dev": needing("prod1")}
	s.all(at("r3", "OutOfSync", "Healthy"))
	s.expect("app dev depends on app prod1, which is not ready and is not of this step or an earlier one")
}

func TestStepLimit(t *testing.T) {
	for most, want := range map[intstr.IntOrString]int{
		intstr.FromInt(0): 0, intstr.FromInt(3): 3, intstr.FromString("0%"): 0, intstr.FromString("1%"): 1, intstr.FromString("50%"): 3,
	} {
		if got := (steps{{MaxUpdate: &most}}).limit(1, 7); got != want {
			t.Errorf("%s of 7: got %d, want %d", &most, got, want)
		}
	}
}
