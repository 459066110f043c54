package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moorcd/moor/api/moor"
)

// canaryIsOnlyHeld waits until the canary's pods are gone, so that letGo strips no finalizer but the story's own.
func (s *story) canaryIsOnlyHeld() {
	s.Helper()
	s.startsGoing("Deployment/web-canary")
	s.gets("Deployment/web-canary", "{.metadata.finalizers[*]}", "example.com/held")
}

// Each step is kept from ending until Moor has been killed in it.
func TestCanaryResumesAfterAKillAtEveryStep(t *testing.T) {
	t.Parallel()
	for name, routed := range map[string]bool{"ByPods": false, "ByRoute": true} {
		t.Run(name, func(t *testing.T) {
			s := beginAlone(t, "{}")
			if routed {
				s.notIn(namespaced, "it needs a CRD, and rights to its kind")
			}
			var calls atomic.Int32
			probed := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if calls.Add(1) == 2 {
					<-r.Context().Done()
				}
			}))
			t.Cleanup(probed.Close)
			flow, d := s.traffic(routed), s.desk()
			steps := trial("{weight: 0}", probeCheck(probed.URL, ", count: 2, interval: 1s"), "{weight: 50}", "{pause: {duration: 1h}}",
				jobCheck("sandbox.moorcd.io/outcome: hang"), untilPromoted)
			tree := files{}
			if routed {
				steps, tree = steps.with(byRoute), withRoute(tree)
			}
			s.mayCall()
			s.deploy(shop(steps, configMap("old")).and(tree), ownProject)
			flow.reaches("web", 2, 0)
			sha := s.push(app(web(2).hanging(), settingsOf("second")).and(without("old")))

			s.Log("while its first pod starts")
			s.awaitsWrite("create Deployment/web-canary")
			id := s.canary().ID
			s.restart()
			s.letPodsStart("moorcd.io/canary", func() bool { return calls.Load() == 2 })

			s.Log("in the middle of a call")
			s.restart(func() { flow.silent.Store(routed) })

			s.Log("while its share rises")
			if routed {
				s.gets("HTTPRoute/web", routeWeights, "web=50 web-canary=50 ")
			} else {
				s.gets("Deployment/web-canary", "{.spec.replicas}", "2")
			}
			s.restart(func() { flow.silent.Store(false) })
			s.letPodsStart("moorcd.io/canary", func() bool { run := s.canary(); return run.Step == 3 && !run.Waiting })

			s.Log("in a pause, for longer than is left of it")
			const left = 3 * time.Second
			var back time.Time
			s.restart(func() {
				run := s.canary()
				run.ElapsedMillis, back = (time.Hour - left).Milliseconds(), time.Now().Add(left)
				s.edit("ApplicationState/_name_", "spec: {canaries: {runs: ["+string(s.encode(run))+"]}}")
				s.eventually("that time has passed", func() bool { return time.Now().After(back) })
			})
			s.canaryAt(5)
			s.check(time.Since(back) >= left, "the pause has ended %s after Moor was back, with %s left of it", time.Since(back), left)

			s.Log("while a Job runs")
			s.eventually("the audit log has the Job", func() bool { return strings.Contains(fmt.Sprint(s.writes()), "create Job/") })
			s.restart()
			s.release("tests")

			s.Log("while it waits for a person, who answers meanwhile")
			s.canaryAt(6)
			s.has("Deployment/web", webImage, "web:1")
			s.restart(func() { d.moor(0, "app promote _name_ "+hubNamespace) })

			s.Log("while the real pods start")
			s.canarySays(moor.CanaryPromoting, "to be healthy")
			s.edit("Deployment/web-canary", "metadata: {finalizers: [example.com/held]}")
			s.restart(func() { flow.silent.Store(routed) })
			s.letPodsStart("app=web", func() bool { return s.canary().Phase == moor.CanaryDraining })
			if routed {
				s.Log("while it drains")
				s.canarySays(moor.CanaryDraining, "waiting for Gateway edge")
				s.restart()
				s.stillRuns()
				flow.reaches("web-canary", 0, 1)
				flow.silent.Store(false)
			}

			s.Log("while it is cleaned up")
			s.canaryIsOnlyHeld()
			s.exist("ConfigMap/old")
			s.restart(func() { s.letGo("Deployment/web-canary") })
			s.synced(sha)
			run := s.canary()
			s.check(run.ID == id && run.Phase == moor.CanaryPromoted && run.Steps[1].Passes == 2 && calls.Load() == 3, "after %d calls the run is %+v", calls.Load(), run)
			s.noCanaryLeft()
			s.wroteTimes(1, "create Job/")
			s.wroteTimes(1, "create Deployment/web-canary")
			s.goes("ConfigMap/old")

			s.Log("while a bad one is aborted")
			before := len(s.writes())
			sha = s.push(app(web(3), steps.with("spec: {steps: [{weight: 50}, {pause: {}}]}")))
			s.canaryAt(2)
			s.edit("Deployment/web-canary", "metadata: {finalizers: [example.com/held]}")
			d.moor(0, "app abort _name_ "+hubNamespace)
			s.canaryIsOnlyHeld()
			s.restart(func() { s.letGo("Deployment/web-canary") })
			s.aborts(sha, "has asked for it")

			s.Log("with the record of the run lost")
			sha = s.push(app(web(4)))
			id = s.canaryAt(2).ID
			s.restart(func() { s.remove("ApplicationState/_name_") })
			s.canaryUntil("started again", func(run moor.CanaryRun) bool { return run.ID != id && run.Step == 1 && !run.Waiting })
			d.moor(0, "app abort _name_ "+hubNamespace)
			s.aborts(sha, "has asked for it")
			s.untouchedSince(before, "Deployment/web", "ConfigMap/settings")
			if routed {
				s.has("HTTPRoute/web", routeWeights, "web=1 ")
			}
		})
	}
}
