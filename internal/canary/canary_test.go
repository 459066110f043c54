package canary

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

const shop = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: front}, spec: {selector: {app: web}}}
---
{apiVersion: v1, kind: Service, metadata: {name: other}, spec: {selector: {app: other}}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: elsewhere}, spec: {rules: [{backendRefs: [{name: other}]}]}}
---
`

func defined(t *testing.T, spec string, more ...string) ([]*Definition, error) {
	t.Helper()
	text := shop + strings.Join(append(more, "{apiVersion: moorcd.io/v1alpha1, kind: Canary, metadata: {name: trial}, spec: {"+spec+"}}"), "\n---\n")
	objects, err := manifest.Decode("app.yaml", []byte("---"+text))
	if err != nil {
		t.Fatal(err)
	}
	return Define(objects)
}

func TestAMistakeIsNamedWithItsPlace(t *testing.T) {
	steps := func(list string) string { return "deployment: web, steps: [" + list + "]" }
	query := func(fields string) string {
		return steps("{check: {name: a, prometheus: {url: 'http://p', query: up, " + fields + "}}}")
	}
	for spec, want := range map[string]string{
		"steps: [{weight: 1}]":                         "spec.deployment is required",
		"deployment: api, steps: [{weight: 1}]":        `spec.deployment: the app has no Deployment "api"`,
		steps(""):                                      "spec.steps has 0 steps",
		steps("{pause: null}"):                         "spec.steps[0] must have exactly one of",
		steps("{weight: 5, pause: {}}"):                "spec.steps[0] must have exactly one of",
		steps("{weight: 50}, {weight: 10}"):            "spec.steps[1].weight is 10, and must be from 50 to 100",
		steps("{weight: 101}"):                         "spec.steps[0].weight is 101",
		steps("{weight: 0.2}"):                         "spec.steps.weight",
		steps("{weight: '20%'}"):                       "spec.steps.weight",
		steps("{pause: {duration: 60}}"):               "spec.steps.pause.duration",
		steps("{pause: {duration: 1d}}"):               `spec.steps[0].pause.duration: "1d" is not a length of time`,
		steps("{pause: {Duration: 1m}}"):               `unknown field "spec.steps[0].pause.Duration"`,
		query("maximum: 1"):                            `unknown field "spec.steps[0].check.prometheus.maximum"`,
		query("token: null"):                           "spec.steps[0].check.prometheus needs min, max or both",
		query("min: 2, max: 1"):                        "min is above max",
		steps("{check: {name: a, http: {url: web}}}"):  `spec.steps[0].check.http.url: "web" is not an address`,
		steps("{check: {name: a, job: {spec: {}}}}"):   "spec.steps[0].check.job must be the spec of a Job",
		steps("{check: {name: a, count: 0, job: {}}}"): "count must be at least 1",
		steps("{weight: 1}") + ", service: other":      "does not select the pods",
		steps("{weight: 1}") + ", route: elsewhere":    "spec.route: no rule of HTTPRoute elsewhere",
	} {
		if _, err := defined(t, spec); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "app.yaml:") {
			t.Errorf("%s: got %v, want %s", spec, err, want)
		}
	}
	second := "{apiVersion: v1, kind: Service, metadata: {name: admin}, spec: {selector: {app: web}}}"
	if _, err := defined(t, steps("{weight: 1}"), second); err == nil || !strings.Contains(err.Error(), "front, admin") {
		t.Errorf("with two Services: %v", err)
	}
}

func TestPodsComeAsNearToAWeightAsTheyCan(t *testing.T) {
	byPods, byRoute, roomy := &Definition{}, &Definition{Route: &manifest.Object{}}, &Definition{}
	roomy.written.MaxReplicas = new(int32(20))
	for _, c := range []struct {
		d            *Definition
		weight       int32
		stable, want int64
	}{
		{byPods, 0, 10, 1}, {byPods, 1, 4, 1}, {byPods, 20, 4, 1}, {byPods, 25, 9, 3}, {byPods, 90, 4, 4}, {byPods, 100, 4, 4},
		{roomy, 80, 4, 16}, {roomy, 100, 4, 20}, {byRoute, 21, 10, 3}, {byRoute, 100, 10, 10}, {byRoute, 50, 0, 1},
	} {
		if got := c.d.replicas(c.weight, c.stable); got != c.want {
			t.Errorf("weight %d beside %d pods gets %d, want %d", c.weight, c.stable, got, c.want)
		}
	}
}

func TestWeightsAreExactAndCanBeUndone(t *testing.T) {
	random, canaries := rand.New(rand.NewPCG(1, 2)), standIns{"a-canary": "a", "b-canary": "b"}
	for range 500 {
		var rules []any
		for range 1 + random.IntN(3) {
			var backends []any
			for range 1 + random.IntN(4) {
				backends = append(backends, map[string]any{
					"name": string(rune('a' + random.IntN(3))), "namespace": []string{"shop", "shop", "far"}[random.IntN(3)], "weight": random.Int64N(4) * 50,
				})
			}
			rules = append(rules, map[string]any{"backendRefs": backends})
		}
		shares := map[string]int64{"a-canary": 1 + random.Int64N(100), "b-canary": random.Int64N(2) * 30}
		weighted := runtime.DeepCopyJSONValue(rules).([]any)
		weigh(weighted, "shop", canaries, shares)
		for i, rule := range weighted {
			before, after := totals(rules[i]), totals(rule)
			if after["a-canary"]*before[""]*100 != before["a"]*shares["a-canary"]*after[""] || after["c"]*before[""] != before["c"]*after[""] {
				t.Fatalf("%v at %v has become %v", rules[i], shares, rule)
			}
		}
		for name, share := range unweigh(weighted, "shop", canaries) {
			if share != shares[name] {
				t.Fatalf("the share of %s is read as %d, want %d", name, share, shares[name])
			}
		}
		if diff := cmp.Diff(rules, weighted); diff != "" {
			t.Fatal(diff)
		}
	}
}

// totals returns the weight of each Service of the shop in a rule, and under "" that of all backends.
func totals(rule any) map[string]int64 {
	sums := map[string]int64{}
	for _, backend := range manifest.Items(rule, "backendRefs") {
		if sums[""] += weightOf(backend); serviceOf(backend, "shop") != "" {
			sums[serviceOf(backend, "shop")] += weightOf(backend)
		}
	}
	return sums
}

func TestIsolationLeavesEverySelectorAndChangesLittle(t *testing.T) {
	pod := map[string]string{"app": "web", "tier": "front", "team": strings.Repeat("a", 63), "empty": ""}
	selectors := []map[string]string{{"app": "web", "tier": "front"}, {"app": "web"}, {"team": pod["team"]}, {"empty": ""}, {"tier": "back"}, {}}
	labels := isolated(pod, isolating(pod, selectors))
	for _, selector := range selectors {
		if selects(selector, labels) {
			t.Errorf("%v selects %v", selector, labels)
		}
	}
	if labels["tier"] != "front" || labels["app"] != "web-canary" || labels["empty"] != "canary" || len(labels["team"]) != 63 {
		t.Errorf("the labels are %v", labels)
	}
}

func TestAPodThatIsStartingIsNoFault(t *testing.T) {
	pod := func(readySince, container string) map[string]any {
		objects, err := manifest.Decode("pod.yaml", fmt.Appendf(nil, `
apiVersion: v1
kind: Pod
metadata: {name: a}
status: {phase: Running, conditions: [{type: Ready, status: "False", lastTransitionTime: %q}], containerStatuses: [{name: a, %s}]}`, readySince, container))
		if err != nil {
			t.Fatal(err)
		}
		return objects[0].Body()
	}
	const early, started, late = "2026-01-01T00:00:00Z", "state: {running: {startedAt: '2026-01-01T00:00:05Z'}}", "2026-01-01T00:09:00Z"
	for _, c := range [][3]string{
		{early, "state: {waiting: {reason: ContainerCreating}}", ""},
		{early, started, ""},
		{late, started, "is no longer ready"},
		{early, "restartCount: 1, " + started, "has crashed"},
		{early, "state: {waiting: {reason: ImagePullBackOff}}", "is failing"},
	} {
		if got := faultOf(pod(c[0], c[1])); !strings.HasPrefix(got, c[2]) || c[2] == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c[1], got, c[2])
		}
	}
}

func TestAnEditOfTheStepsSkipsNone(t *testing.T) {
	release := func(steps string) *Release {
		all, err := defined(t, "deployment: web, steps: ["+steps+"]")
		if err != nil {
			t.Fatal(err)
		}
		return &Release{definition: all[0]}
	}
	for steps, want := range map[string]int32{
		"{weight: 5}, {pause: {}}, {weight: 50}, {pause: {duration: 9m}}": 2,
		"{weight: 5}, {pause: {}}, {weight: 60}":                          2,
		"{weight: 5}, {weight: 50}, {pause: {duration: 1m}}":              1,
		"{weight: 6}, {pause: {}}, {weight: 50}":                          0,
	} {
		run := &moor.CanaryRun{Phase: moor.CanaryRunning}
		release("{weight: 5}, {pause: {}}, {weight: 50}, {pause: {duration: 1m}}").align(run)
		end(run, moor.CanaryPassed, "")
		end(run, moor.CanaryPassed, "")
		if release(steps).align(run); run.Step != want || run.Steps[want].Outcome != "" {
			t.Errorf("%s: the run is at %d, want %d: %+v", steps, run.Step, want, run.Steps)
		}
	}
}

func TestAnOrderCountsOnceAndOnlyForItsRun(t *testing.T) {
	pause := moor.CanaryStepRun{Kind: moor.CanaryApproval}
	run := &moor.CanaryRun{ID: "a", Phase: moor.CanaryRunning, Steps: []moor.CanaryStepRun{pause, pause, pause}}
	for _, id := range []string{"earlier", "a", "a"} {
		obey(run, &moor.CanaryOrder{Action: moor.CanaryPromote, Targets: []moor.CanaryTarget{{Run: id, Phase: moor.CanaryRunning}}})
	}
	if run.Step != 1 {
		t.Errorf("the run is at %d, want 1", run.Step)
	}
}

func TestAPromotionDoesNotOvertakeAnAbort(t *testing.T) {
	in := func(phase moor.CanaryPhase) []moor.CanaryRun { return []moor.CanaryRun{{ID: "a", Phase: phase}} }
	order := &moor.CanaryOrder{Action: moor.CanaryAbort, Targets: []moor.CanaryTarget{{Run: "a"}}}
	for to, want := range map[moor.CanaryPhase]bool{moor.CanaryPromoting: true, moor.CanaryRunning: false, moor.CanaryAborting: false} {
		if got := Overtakes(in(moor.CanaryRunning), in(to), order); got != want {
			t.Errorf("on the way to %s: got %t", to, got)
		}
	}
}

func TestARunWhosePodsAreNotKnownCanBeAborted(t *testing.T) {
	run := &moor.CanaryRun{ID: "a", Phase: moor.CanaryRunning}
	Next(run, Scene{Blind: errors.New("forbidden"), Order: &moor.CanaryOrder{Action: moor.CanaryAbort, Targets: []moor.CanaryTarget{{Run: "a"}}}})
	if run.Phase != moor.CanaryAborted {
		t.Errorf("the run is %s", run.Phase)
	}
}

func TestTheWayBackWaitsOnlyForTheOldWeightsToGo(t *testing.T) {
	for condition, waits := range map[string]bool{
		`"type": "ResolvedRefs", "status": "False"`:                                    false,
		`"type": "PartiallyInvalid", "status": "True", "message": "Dropped Rule(s) 2"`: false,
		`"type": "PartiallyInvalid", "status": "True", "message": "Fall Back to 1"`:    true,
	} {
		live, err := manifest.ParseLive([]byte(`{"metadata": {"name": "web"}, "spec": {"parentRefs": [{"name": "edge"}]}, "status": {"parents": [
			{"parentRef": {"name": "edge"}, "conditions": [{"type": "Accepted", "status": "True"}, {`+condition+`}]}]}}`), routeKind.WithVersion("v1"), manifest.Tracking{})
		if err != nil {
			t.Fatal(err)
		}
		if r := (route{item: &plan.Item{Live: live}}); r.unaccepted(true) == "" || (r.unaccepted(false) != "") != waits {
			t.Errorf("with %s, a weight is %q and the way back %q", condition, r.unaccepted(true), r.unaccepted(false))
		}
	}
}
