package e2e

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/programs"
)

func init() {
	maps.Copy(kinds, map[string]kindInfo{
		"EndpointSlice": {"discovery.k8s.io/v1", "endpointslices", "_name_"},
		"HTTPRoute":     {"gateway.networking.k8s.io/v1", "httproutes", "_name_"},
		"NetworkPolicy": {"networking.k8s.io/v1", "networkpolicies", "_name_"},
	})
}

const (
	untilPromoted = "{pause: {}}"
	webImage      = "{.spec.template.spec.containers[0].image}"
	// routeWeights are those of the first rule, as "web=80 web-canary=20 ".
	routeWeights = "{range .spec.rules[0].backendRefs[*]}{.name}={.weight} {end}"
	byRoute      = "spec: {route: web, drain: 1s}"
)

// web is a Deployment of two pods that read the ConfigMap "settings".
func web(version int) object {
	return deployment("web", "spec: {replicas: 2}").container(fmt.Sprintf("{image: 'web:%d', envFrom: [{configMapRef: {name: settings}}]}", version))
}

func settingsOf(value string) object { return configMap("settings", "data: {k: "+value+"}") }

func trial(steps ...string) object {
	return thing("moorcd.io/v1alpha1", "Canary", "trial", "spec: {deployment: web, steps: ["+strings.Join(steps, ", ")+"]}")
}

// shop is web with its settings and Service, and more objects.
func shop(more ...object) files {
	return app(web(1), settingsOf("first")).and(webService("")).and(app(more...))
}

func webService(spec string) files {
	return files{"app/service.yaml": service("web", "spec: {selector: {app: web}}", "spec: {"+spec+"}")}
}

func withRoute(tree files) files {
	return tree.and(files{"app/route.yaml": thing("gateway.networking.k8s.io/v1", "HTTPRoute", "web",
		"spec: {parentRefs: [{name: edge}], rules: [{backendRefs: [{name: web, port: 80}]}]}")})
}

// mayCall gives the story a project whose checks may call any server on loopback.
func (s *story) mayCall() {
	s.add(project().annotate("moorcd.io/check-urls", "http://127.0.0.1:*"))
}

// canary returns the app's only run, or an empty one.
func (s *story) canary() moor.CanaryRun {
	s.Helper()
	var state moor.ApplicationState
	if live := s.live("ApplicationState/" + s.appName); live != nil {
		s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &state))
	}
	if runs := state.Spec.Canaries; runs != nil && len(runs.Runs) > 0 {
		return runs.Runs[0]
	}
	return moor.CanaryRun{}
}

func (s *story) canaryUntil(what string, done func(moor.CanaryRun) bool) (run moor.CanaryRun) {
	s.Helper()
	if !s.poll(func() bool { run = s.canary(); return done(run) }) {
		s.Fatalf("the canary is still not %s: %+v", what, run)
	}
	return run
}

// canaryAt waits until the canary stands as a step needs it. Steps count from 1.
func (s *story) canaryAt(step int32) moor.CanaryRun {
	s.Helper()
	return s.canaryUntil(fmt.Sprint("at step ", step), func(run moor.CanaryRun) bool {
		return run.Phase == moor.CanaryRunning && run.Step == step-1 && !run.Waiting
	})
}

func (s *story) canarySays(phase moor.CanaryPhase, words ...string) moor.CanaryRun {
	s.Helper()
	return s.canaryUntil(fmt.Sprintf("%s with %q", phase, words), func(run moor.CanaryRun) bool {
		return run.Phase == phase && s.holdsAll(run.Message+" "+run.Reason, words)
	})
}

func (s *story) steer(conn rpc.Conn, action moor.CanaryAction) {
	s.Helper()
	call(s, conn, rpc.SteerCanary, &rpc.CanaryRequest{Name: s.appName, Action: action})
}

// aborts waits until the sync of a commit has failed with some words, and checks that the canary is gone.
func (s *story) aborts(sha string, words ...string) {
	s.Helper()
	state := s.until("the sync has failed", func(app *argo.Application) bool {
		state := app.Status.OperationState
		return app.Operation == nil && state.Phase == argo.OperationFailed && state.SyncResult.Revision == sha
	}).Status.OperationState
	s.check(s.holdsAll(state.Message, words) && state.RetryCount == 0, "after %d retries the sync says %q, want %q", state.RetryCount, state.Message, words)
	s.noCanaryLeft()
}

func (s *story) temporary(namespace string) (refs []string) {
	s.Helper()
	for _, kind := range []string{"Deployment", "Pod", "Service", "ConfigMap", "Secret", "Job", "NetworkPolicy"} {
		list, err := s.resource(kind, namespace).List(s.Context(), metav1.ListOptions{LabelSelector: "moorcd.io/canary"})
		s.must(err)
		for _, item := range list.Items {
			refs = append(refs, kind+"/"+item.GetName())
		}
	}
	return refs
}

func (s *story) noCanaryLeft() {
	s.Helper()
	left := s.temporary("")
	s.check(len(left) == 0, "the canary has left %q", left)
}

// letPodsStart releases the hanging pods that match a selector, until something is so.
func (s *story) letPodsStart(selector string, done func() bool) {
	s.Helper()
	s.eventually("the pods "+selector+" have done their part", func() bool {
		for _, pod := range s.list("Pod", metav1.ListOptions{LabelSelector: selector}) {
			if pod.GetAnnotations()[sandbox.Outcome] == sandbox.Hang {
				s.edit("Pod/"+pod.GetName(), fmt.Sprintf("metadata: {annotations: {%s: null}}", sandbox.Outcome))
			}
		}
		return done()
	})
}

// traffic sees each change of the story's EndpointSlices, and plays the gateway if there is a route.
type traffic struct {
	*story
	// silent makes the gateway take no notice of the route.
	silent atomic.Bool

	mu     sync.Mutex
	slices map[string]discoveryv1.EndpointSlice
	// weights are those that the gateway has last accepted. With no route, all goes to web.
	weights map[string]int64
	// guarded says that from now on each Service that gets traffic must have a ready endpoint.
	guarded bool
}

var gatewayAPI = sync.OnceValue(func() error {
	crd, err := programs.GatewayCRD(context.Background(), "httproutes")
	if err != nil {
		return err
	}
	return shared.cluster.InstallCRDs(context.Background(), crd)
})

func (s *story) traffic(routed bool) *traffic {
	s.Helper()
	t := &traffic{story: s, slices: map[string]discoveryv1.EndpointSlice{}, weights: map[string]int64{"web": 1}}
	ctx, stop := context.WithCancel(s.Context())
	var players sync.WaitGroup
	s.Cleanup(func() { stop(); players.Wait() })
	endpoints := s.resource("EndpointSlice", "")
	list, err := endpoints.List(ctx, metav1.ListOptions{})
	s.must(err)
	changes, err := watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{WatchFuncWithContext: endpoints.Watch})
	s.must(err)
	players.Go(func() {
		for change := range changes.ResultChan() {
			t.see(change)
		}
	})
	if routed {
		s.must(gatewayAPI())
		players.Go(func() { t.playGateway(ctx) })
	}
	return t
}

func (t *traffic) see(change watch.Event) {
	var slice discoveryv1.EndpointSlice
	if object, ok := change.Object.(*unstructured.Unstructured); !ok || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &slice) != nil {
		t.Errorf("the watch of EndpointSlices has sent %v", change)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.slices[slice.Name] = slice; change.Type == watch.Deleted {
		delete(t.slices, slice.Name)
	}
	for service, weight := range t.weights {
		stable, canary := t.count(service)
		t.check(!t.guarded || weight == 0 || stable+canary > 0, "Service %s has weight %d and no ready endpoint", service, weight)
	}
}

func (t *traffic) count(service string) (stable, canary int) {
	for _, slice := range t.slices {
		for _, endpoint := range slice.Endpoints {
			switch {
			case slice.Labels[discoveryv1.LabelServiceName] != service || !*endpoint.Conditions.Ready:
			case strings.HasPrefix(endpoint.TargetRef.Name, "web-canary-"):
				canary++
			default:
				stable++
			}
		}
	}
	return stable, canary
}

// reaches waits until a Service has so many ready endpoints of the real pods and of the canary's.
func (t *traffic) reaches(service string, stable, canary int) {
	t.Helper()
	var haveStable, haveCanary int
	if !t.poll(func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		haveStable, haveCanary = t.count(service)
		t.guarded = t.guarded || service == "web" && haveStable > 0
		return haveStable == stable && haveCanary == canary
	}) {
		t.Fatalf("Service %s has %d real and %d canary endpoints, want %d and %d", service, haveStable, haveCanary, stable, canary)
	}
}

func (t *traffic) playGateway(ctx context.Context) {
	routes, ticks, accepted := t.resource("HTTPRoute", ""), time.NewTicker(100*time.Millisecond), int64(0)
	defer ticks.Stop()
	for range ticks.C {
		route, err := routes.Get(ctx, "web", metav1.GetOptions{})
		if ctx.Err() != nil {
			return
		}
		if err != nil || route.GetGeneration() == accepted || t.silent.Load() {
			continue
		}
		rules, _, _ := unstructured.NestedSlice(route.Object, "spec", "rules")
		weights := map[string]int64{}
		for _, backend := range rules[0].(map[string]any)["backendRefs"].([]any) {
			weights[backend.(map[string]any)["name"].(string)] = backend.(map[string]any)["weight"].(int64)
		}
		// The watch of EndpointSlices may lag, so this asks the pods.
		if pods, err := t.resource("Pod", "").List(ctx, metav1.ListOptions{LabelSelector: "moorcd.io/canary", FieldSelector: "status.phase=Running"}); err == nil {
			t.check(weights["web-canary"] == 0 || len(pods.Items) > 0, "the route sends to the canary before a pod of it runs")
		}
		if !t.takeOn(weights) {
			continue
		}
		route.Object["status"] = parse(fmt.Sprintf(`parents: [{controllerName: example.com/gateway, parentRef: {name: edge}, conditions: [
  {type: Accepted, status: "True", reason: Accepted, message: "", observedGeneration: %d, lastTransitionTime: "2026-01-01T00:00:00Z"}]}]`, route.GetGeneration()))
		if _, err := routes.UpdateStatus(ctx, route, metav1.UpdateOptions{}); err == nil {
			accepted = route.GetGeneration()
		}
	}
}

// takeOn sends traffic by some weights, unless the canary is to get some and its endpoints have not been seen yet.
func (t *traffic) takeOn(weights map[string]int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, ready := t.count("web-canary"); weights["web-canary"] > 0 && ready == 0 {
		return false
	}
	t.weights = weights
	return true
}

// untouchedSince checks that Moor has not written to some objects since it had made so many writes.
func (s *story) untouchedSince(before int, refs ...string) {
	s.Helper()
	for _, write := range s.writes()[before:] {
		_, ref, _ := strings.Cut(write, " ")
		s.check(!slices.Contains(refs, ref), "Moor has written too early: %s", write)
	}
}
