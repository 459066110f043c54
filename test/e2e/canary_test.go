package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/rpc"
)

// exporter stands for the pods' metrics, and answers probes.
type exporter struct {
	*httptest.Server
	// errors is the ratio that it reports, in percent.
	errors atomic.Int32
}

func (s *story) exporter() *exporter {
	e := &exporter{}
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		_, _ = fmt.Fprintf(w, "error_ratio{track=\"canary\"} %g\nerror_ratio{track=\"real\"} 0\n", float64(e.errors.Load())/100)
	}))
	s.Cleanup(e.Close)
	return e
}

// queryCheck and probeCheck give a call the longest timeout that there is, since the machine may be busy.
func queryCheck(url, query, more string) string {
	return fmt.Sprintf("{check: {name: errors, prometheus: {url: %q, query: %q, max: 0.05}, timeout: 1m%s}}", url, query, more)
}

func probeCheck(url, more string) string {
	return fmt.Sprintf("{check: {name: smoke, http: {url: %q}, timeout: 1m%s}}", url, more)
}

func jobCheck(annotations string) string {
	return "{check: {name: tests, job: {backoffLimit: 0, template: {metadata: {labels: {app: tests}, annotations: {" + annotations +
		"}}, spec: {restartPolicy: Never, containers: [{name: main, image: tests}]}}}}}"
}

func TestCanaryPromotesAGoodReleaseAndAbortsABadOne(t *testing.T) {
	type mode struct{ routed, autoscaled bool }
	each(t, map[string]mode{"ByPods": {}, "ByRoute": {routed: true}, "Autoscaled": {autoscaled: true}}, func(s *story, m mode) {
		if m.routed {
			s.notIn(namespaced, "it needs a CRD, and rights to its kind")
		}
		metrics, flow := s.exporter(), s.traffic(m.routed)
		prom := s.scrape(prometheusPrograms(s.T)["prometheus"], metrics.Listener.Addr().String())
		// A scrape that is late marks its series as stale, which hides them from all but a range.
		const lastRatio = "last_over_time(error_ratio[5m])"
		steps := trial("{weight: 0}", probeCheck(metrics.URL, ""), untilPromoted, "{weight: 20}", untilPromoted, "{weight: 50}", untilPromoted,
			queryCheck(prom.url, lastRatio, ", count: 2, interval: 1s"), jobCheck(""))
		size, tree := "spec: {replicas: 4}", files{}
		if m.routed {
			steps, tree = steps.with(byRoute), withRoute(tree)
		}
		if m.autoscaled {
			// Git's count is not the autoscaler's, which has no metrics here, and so no health.
			size, tree = "spec: {replicas: 1}", app(thing("autoscaling/v2", "HorizontalPodAutoscaler", "scaler",
				"spec: {minReplicas: 4, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}").wave(2))
		}
		s.mayCall()
		s.deploy(shop(web(1).with(size), steps, configMap("old").wave(-1), configMap("later").wave(1)).and(tree), ownProject)
		flow.reaches("web", 4, 0)
		s.check(s.canary().ID == "", "the first install has had a canary")
		d, stable := s.desk(), 4
		promote := func() { d.moor(0, "app promote _name_ "+hubNamespace, "Canary trial is asked to end its pause") }
		stands := func(step, weight int32, pods int) {
			s.Helper()
			run := s.canaryAt(step)
			flow.reaches("web-canary", 0, pods)
			if weights := fmt.Sprintf("web=%d web-canary=%d ", 100-weight, weight); m.routed && weight > 0 {
				s.has("HTTPRoute/web", routeWeights, weights)
				s.has(s.ref(), `{.status.resources[?(@.kind=="HTTPRoute")].status}`, "Synced")
			}
			if m.routed || weight == 0 {
				pods = 0
			}
			flow.reaches("web", stable, pods)
			s.check(run.Weight == weight, "at step %d the weight is %d, want %d", step, run.Weight, weight)
			s.canaryUntil(fmt.Sprint("at a share of ", weight), func(run moor.CanaryRun) bool { return run.Share == weight })
		}
		half := func() int {
			if m.routed {
				return stable / 2
			}
			return stable
		}

		s.Log("a good release")
		before := len(s.writes())
		good := s.push(app(web(2).with(size), settingsOf("second"), configMap("later", "data: {k: second}").wave(1), configMap("beside")).and(without("old")))
		stands(3, 0, 1)
		s.exist("ConfigMap/beside")
		s.has("Deployment/web-canary", webImage, "web:2")
		s.has("ConfigMap/"+s.get("Deployment/web-canary", "{.spec.template.spec.containers[0].envFrom[0].configMapRef.name}"), value, "second")
		flow.silent.Store(m.routed)
		promote()
		if m.routed {
			s.gets("HTTPRoute/web", routeWeights, "web=80 web-canary=20 ")
			s.canarySays(moor.CanaryRunning, "waiting for Gateway edge to accept")
			s.stillRuns()
			run := s.canary()
			s.check(run.Step == 3 && run.Share == 0, "with no word from the gateway, the canary is at step %d and %d%%", run.Step+1, run.Share)
			flow.silent.Store(false)
		}
		stands(5, 20, 1)
		if m.autoscaled {
			stable = 8
			s.edit("Deployment/web", "spec: {replicas: 8}", "scale")
			stands(5, 20, 2)
		}
		promote()
		stands(7, 50, half())
		s.untouchedSince(before, "Deployment/web", "ConfigMap/settings", "ConfigMap/later", "ConfigMap/old")
		prom.finds(`count(error_ratio) == 2`)
		promote()
		s.synced(good)
		s.noCanaryLeft()
		s.has("Deployment/web", webImage+" {.spec.replicas} {.status.updatedReplicas} {.spec.selector}", fmt.Sprintf(`web:2 %d %[1]d {"matchLabels":{"app":"web"}}`, stable))
		s.wrote("change ConfigMap/settings", "change Deployment/web", "delete Deployment/web-canary", "delete ConfigMap/old", "change ConfigMap/later")
		s.announces("CanaryPromoted")
		flow.reaches("web", stable, 0)
		s.rests()

		s.Log("a bad release")
		metrics.errors.Store(40)
		before = len(s.writes())
		bad := s.push(app(web(3).with(size), settingsOf("third"), configMap("later", "data: {k: third}").wave(1)).and(without("beside")))
		stands(3, 0, 1)
		promote()
		stands(5, 20, stable/4)
		promote()
		stands(7, 50, half())
		prom.finds(`error_ratio == 0.4`)
		promote()
		s.aborts(bad, "canary trial was aborted", "check errors has failed", "0.4", "at most 0.05")
		s.settlesAs(argo.SyncStatusCodeOutOfSync)
		s.untouchedSince(before, "Deployment/web", "ConfigMap/settings", "ConfigMap/later", "ConfigMap/beside")
		flow.reaches("web", stable, 0)
		if m.routed {
			s.has("HTTPRoute/web", routeWeights, "web=1 ")
		}
		d.moor(0, "app canary _name_ "+hubNamespace, "Aborted", "█! the value is 0.4", "Passed by ")
	})
}

func TestCanaryPassesOnlyANumberWithinItsBounds(t *testing.T) {
	s := begin(t)
	metrics, away := s.exporter(), httptest.NewServer(nil)
	prom := s.scrape(prometheusPrograms(t)["prometheus"], metrics.Listener.Addr().String())
	s.Cleanup(away.Close)
	s.mayCall()
	s.deploy(shop(), ownProject)
	// Prometheus listens before it answers queries.
	prom.finds("vector(1)")
	// The port is given up only just before its use, or another story's server might get it.
	away.Close()
	for i, c := range [][2]string{
		{queryCheck(away.URL, "0", ""), "cannot be reached"},
		{queryCheck(prom.url, "no_such_metric", ""), "the result is empty"},
		{queryCheck(prom.url, "0 / 0", ", failureLimit: 1, interval: 1s"), "failed 2 times, at last since the value is NaN"},
		{queryCheck(prom.url, "error_ratio{", ""), "parse error"},
		{jobCheck("sandbox.moorcd.io/outcome: fail"), "the Job has failed"},
	} {
		s.aborts(s.push(app(web(i+2), trial(c[0]))), c[1])
	}
	s.has("Deployment/web", webImage, "web:1")
}

func TestCanaryFollowsTheCommitsThatChangeItsPods(t *testing.T) {
	s := begin(t)
	flow, d := s.traffic(false), s.desk()
	s.deploy(shop(trial("{weight: 25}", untilPromoted, untilPromoted)))
	flow.reaches("web", 2, 0)

	s.Log("another change leaves it alone")
	s.push(app(web(2)))
	first := s.canaryAt(2)
	s.check(first.Weight == 25 && first.Share == 33, "one pod beside two is shown as %d%% of %d%%", first.Share, first.Weight)
	d.moor(0, "app promote _name_ "+hubNamespace)
	s.canaryAt(3)
	s.push(app(configMap("beside"), web(2).with("metadata: {labels: {team: shop}}"), trial("{weight: 25}", untilPromoted, untilPromoted, "{weight: 30}")))
	s.appears("ConfigMap/beside")
	s.canaryUntil("given the new step", func(run moor.CanaryRun) bool { return len(run.Steps) == 4 })
	s.check(s.canaryAt(3).ID == first.ID, "the canary has started again")
	s.wroteTimes(0, "change Deployment/web-canary")

	s.Log("new configuration starts it again")
	sha := s.push(app(settingsOf("second")))
	second := s.canaryAt(2)
	s.check(second.ID != first.ID, "the canary has gone on")

	s.Log("what was aborted is not tried again, unless a person asks")
	d.moor(0, "app abort _name_ "+hubNamespace)
	s.aborts(sha, "has asked for it")
	sha = s.push(app(configMap("more")))
	s.aborts(sha, "not tried again", "has asked for it")
	s.exist("ConfigMap/more")
	s.check(s.canary().ID == second.ID, "the canary has run again")
	d.moor(3, "app promote _name_ "+hubNamespace, "no canary under way")
	s.startSync()
	s.check(s.canaryAt(2).ID != second.ID, "a sync by hand has no new canary")

	s.Log("a sync that is terminated, and a commit that goes back, take it away")
	d.moor(0, "app terminate _name_ "+hubNamespace)
	s.canarySays(moor.CanaryAborted, "its sync has ended")
	s.noCanaryLeft()
	s.push(app(web(3)))
	s.canaryAt(2)
	s.ship(app(web(1), settingsOf("first")))
	s.canarySays(moor.CanaryAborted, "newer commit")
	s.noCanaryLeft()
	s.has("Deployment/web", "{.metadata.generation}", "1")
}

func TestCanaryIsAbortedByItsPods(t *testing.T) {
	s := begin(t)
	flow := s.traffic(false)
	s.deploy(shop(trial("{weight: 50}", untilPromoted)))
	flow.reaches("web", 2, 0)
	s.aborts(s.push(app(web(2).failing())), "pod web-canary-", "told to fail")
	s.announces("Warning CanaryAborted")

	sha := s.push(app(web(3)))
	s.canaryAt(2)
	pod := "Pod/" + s.list("Pod", metav1.ListOptions{LabelSelector: "moorcd.io/canary"})[0].GetName()
	s.edit(pod, "metadata: {annotations: {sandbox.moorcd.io/outcome: hang}}")
	s.edit(pod, "status: {conditions: [{type: Ready, status: 'False', message: the probe fails, lastTransitionTime: '2100-01-01T00:00:00Z'}]}", "status")
	s.aborts(sha, "is no longer ready: the probe fails")

	s.aborts(s.push(app(web(4).hanging(), trial(untilPromoted).with("spec: {timeout: 1s}"))), "after 1s it was still waiting for the canary's pods")
	s.has("Deployment/web", "{.metadata.generation}", "1")
}

func TestCanaryDoesNotRunForAHealOrARollback(t *testing.T) {
	s := begin(t)
	d := s.desk()
	s.deploy(shop(trial(untilPromoted)))
	s.edit("Deployment/web", "spec: {template: {spec: {containers: [{name: main, image: 'web:edited'}]}}}")
	s.gets("Deployment/web", webImage, "web:1")
	s.edit("ConfigMap/settings", "data: {k: edited}")
	s.gets("ConfigMap/settings", value, "first")
	s.synced()
	s.ship(app(web(1).with("spec: {replicas: 1}")))
	s.check(s.canary().ID == "", "a heal or a new size has had a canary")

	sha := s.push(app(web(2)))
	run := s.canaryAt(1)
	d.moor(0, "app skip _name_ "+hubNamespace)
	s.synced(sha)
	d.moor(0, "app rollback _name_ 0 "+hubNamespace)
	s.has("Deployment/web", webImage, "web:1")
	s.check(s.canary().ID == run.ID, "the rollback has had a canary")
}

func TestCanaryTriesConfigurationInANamespaceOfItsOwn(t *testing.T) {
	s := begin(t)
	s.notIn(namespaced, "it needs a second namespace")
	flow, admin := s.traffic(false), s.desk()
	s.add(thing("v1", "Namespace", "_name_-smoke"))
	s.appears("ServiceAccount/_name_-smoke/default")
	pods := web(1).container("envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}]")
	s.deploy(shop(pods, secret("login", "stringData: {password: first}"), trial(untilPromoted, "{weight: 50}", untilPromoted).with("spec: {smokeNamespace: _name_-smoke}")))
	flow.reaches("web", 2, 0)
	sha := s.push(app(secret("login", "stringData: {password: "+planMarker+"}")))
	id := s.canaryAt(1).ID
	s.noCanaryLeft()
	s.exist("Deployment/_name_-smoke/web-canary", "Service/_name_-smoke/web-canary", "ConfigMap/_name_-smoke/settings-canary-"+id)
	s.has("Secret/_name_-smoke/login-canary-"+id, "{.data.password}", planMarker64+"=")
	admin.moor(0, "app promote _name_ "+hubNamespace)
	s.canaryAt(3)
	flow.reaches("web", 2, 2)
	s.eventually("the smoke stage is gone", func() bool { return len(s.temporary("_name_-smoke")) == 0 })
	s.absent("ConfigMap/settings-canary-" + id)
	s.wroteTimes(0, "change Secret/login")
	admin.moor(0, "app promote _name_ --full "+hubNamespace)
	s.synced(sha)
	s.has("Deployment/web", "{.metadata.generation} {.status.updatedReplicas}", "2 2")
	s.noCanaryLeft()
	s.rests()
	everything := string(s.encode(s.live("ApplicationState/_name_"))) + string(s.encode(s.app())) + s.events() + s.log()
	s.check(!strings.Contains(everything, planMarker) && !strings.Contains(everything, planMarker64), "the secret is in the state, the status, an Event or the log")
}

func TestCanaryStaysOutOfServicesAndWithinNetworkPolicies(t *testing.T) {
	s := begin(t)
	flow := s.traffic(false)
	labelled := func(version int) object {
		return web(version).with("spec: {template: {metadata: {labels: {tier: front}}}}")
	}
	s.add(service("foreign", "spec: {selector: {tier: front}}"))
	fence := thing("networking.k8s.io/v1", "NetworkPolicy", "fence", "spec: {podSelector: {matchLabels: {app: web}}, policyTypes: [Egress]}")
	s.deploy(shop(labelled(1), fence, trial(untilPromoted, "{weight: 50}", untilPromoted)).and(webService("ports: [{port: 80, name: a}, {port: 81, name: b}]")))
	flow.reaches("web", 2, 0)
	s.push(app(labelled(2)).and(webService("ports: [{port: 80, name: a}]")))
	id := s.canaryAt(1).ID
	flow.reaches("web-canary", 0, 1)
	flow.reaches("foreign", 2, 0)
	s.has("NetworkPolicy/fence-canary-"+id, "{.spec.podSelector.matchLabels} {.spec.policyTypes}", `{"moorcd.io/canary":"web-canary"} ["Egress"]`)
	s.desk().moor(0, "app promote _name_ "+hubNamespace)
	s.canaryAt(3)
	flow.reaches("web", 2, 2)
	s.has("Service/web", "{.spec.ports[*].port}", "80 81")

	s.Log("the deletion of the app leaves its objects, and nothing of the canary")
	s.remove(s.ref())
	s.eventually("the canary is gone", func() bool { return len(s.temporary("")) == 0 })
	s.exist("Deployment/web", "NetworkPolicy/fence")
}

func TestCanaryIsRefusedWithTheReason(t *testing.T) {
	type row struct {
		change files
		want   string
	}
	claim := thing("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
	each(t, map[string]row{
		"Recreate":      {app(web(2).with("spec: {strategy: {type: Recreate}}")), "strategy is Recreate, so that its pods cannot run twice"},
		"ReadWriteOnce": {app(web(2).with("spec: {template: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}")), "PersistentVolumeClaim _name_/data, which is ReadWriteOnce"},
		"URL":           {app(web(2), trial(probeCheck("http://127.0.0.1:1/health", ""))), "spec.steps[0].check: http://127.0.0.1:1/health is not permitted in project default"},
		"Typo":          {app(web(2), trial("{wieght: 5}")), `(app/trial.yaml:1): unknown field "spec.steps[0].wieght"`},
		"Selector":      {app(web(2).with("spec: {template: {metadata: {labels: {track: green}}}}")).and(webService("selector: {track: green}")), "the new selector of Service _name_/web misses the running pods"},
		"Port":          {app(web(2)).and(webService("ports: [{port: 80, targetPort: 9090}]")), "port 80 of Service _name_/web changes"},
		"Name":          {app(web(2)), "the name of its Service _name_/web-canary is taken"},
	}, func(s *story, r row) {
		s.add(claim)
		s.add(service("web-canary"))
		s.deploy(shop(trial(untilPromoted)), noRetry)
		before := len(s.writes())
		s.push(r.change)
		s.says(r.want)
		s.settle()
		s.check(len(s.writes()) == before, "Moor has written %q", s.writes()[before:])
	})
}

func TestCanaryIsInThePlanAndUnderPolicy(t *testing.T) {
	s := begin(t)
	s.notIn(headless, "it signs in")
	s.add(project())
	s.enact(`deny contains "a release needs a canary with a pause" if {
	input.operation.type == "sync"
	not input.operation.rollback
	some step in input.steps
	step.kind == "Deployment"
	some path in step.changed
	startswith(path, "spec.template")
	not paused(step)
}
paused(step) if step.canary.spec.steps[_].pause
require_approval contains "a canary is reviewed" if { some step in input.steps; step.canary.runs }
deny contains "too large" if { input.operation.type == "canary"; input.steps[_].after.spec.replicas > 1 }`)
	s.deploy(shop(), ownProject, noRetry)
	s.push(app(web(2)))
	s.says("a release needs a canary with a pause")

	s.push(app(trial("{weight: 25}", untilPromoted, "{weight: 50}", untilPromoted), settingsOf("second")))
	digest, d := s.heldPlan(), s.desk()
	d.moor(2, "app plan _name_ "+hubNamespace, "Canary trial, before Deployment _name_/web changes", "1. weight 25%: 1 of 3 pods, which is 33%",
		"2. pause until promoted", "waits until canary trial has passed", digest)
	sha := s.push(app(trial("{weight: 20}", untilPromoted, "{weight: 50}", untilPromoted)))
	digest = s.heldPlan(digest)
	s.check(s.canary().ID == "", "the canary has begun with no approval")
	d.moor(0, "app approve _name_ "+hubNamespace+" --digest "+digest)
	run := s.canaryAt(2)

	s.Log("to leave a step out takes the right to approve, and an order is for the step that was seen")
	developer := s.as(s.userToken("_name_", "p, _name_, applications, get, _name_/*, allow\np, _name_, applications, sync, _name_/*, allow"))
	for _, action := range []moor.CanaryAction{moor.CanarySkip, moor.CanaryPromoteFully} {
		callFails(s, developer, rpc.SteerCanary, &rpc.CanaryRequest{Name: s.appName, Action: action}, rpc.PermissionDenied, "approve")
	}
	earlier := &moor.CanaryTarget{Run: run.ID, Phase: run.Phase, Step: 0}
	callFails(s, developer, rpc.SteerCanary, &rpc.CanaryRequest{Name: s.appName, Action: moor.CanaryPromote, Seen: earlier}, rpc.FailedPrecondition, "moved on")
	s.steer(developer, moor.CanaryPromote)
	s.aborts(sha, "denied", "too large")
}

func TestCanaryOfAnAgentIsSteeredFromTheHub(t *testing.T) {
	s := beginHub(t)
	a, d := s.agent("eu", agentSetup{}), s.desk()
	s.deploy(shop(trial(untilPromoted)), toAgent("eu"))
	s.push(app(web(2)))
	// No pod runs in an agent's cluster.
	s.canarySays(moor.CanaryRunning, "pods to be ready")
	a.appears("Deployment/web-canary")
	a.has("Deployment/web", webImage, "web:1")
	d.moor(0, "app promote _name_ --full "+hubNamespace)
	a.gets("Deployment/web", webImage, "web:2")
	s.canarySays(moor.CanaryPromoting, "to be healthy")
	s.gets("ApplicationState/_name_", "{.spec.canaryOrder}", "")
}
