package apply_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/apply"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/test/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scene is an app of the test's own, in the namespace "default".
type scene struct {
	*testing.T
	server *sandbox.Cluster
	config *rest.Config
	view   *live.Cluster
	app    string
}

func resourceOf(kind string) manifest.Resource {
	return manifest.Resource{GroupVersionKind: manifest.SecretKind.WithVersion("v1").GroupVersion().WithKind(kind), Plural: strings.ToLower(kind) + "s", Namespaced: true}
}

func (s *scene) item(kind, name string, finalizers ...any) *plan.Item {
	key := manifest.Key{Kind: kind, Namespace: "default", Name: s.app + "-" + name}
	body := map[string]any{"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": key.Name, "namespace": key.Namespace, "finalizers": finalizers}}
	manifest.Tracking{}.Mark(body, key, manifest.Claim{App: s.app})
	return &plan.Item{Key: key, Resource: resourceOf(kind), Desired: must(manifest.New(body, manifest.Origin{}))}
}

// extra creates an object, and returns it as one that has left Git.
func (s *scene) extra(name string, finalizers ...any) *plan.Item {
	item := s.item("Secret", name, finalizers...)
	item.Live, item.Desired = s.sync(item)[0].Live, nil
	return item
}

func (s *scene) sync(items ...*plan.Item) []apply.Outcome {
	project := &argo.AppProject{Spec: argo.AppProjectSpec{Destinations: []argo.ApplicationDestination{{Server: "*", Namespace: "*"}}}}
	p := plan.Sync(items, plan.Options{Prune: true, Sync: manifest.Options{"PrunePropagationPolicy=background"}})
	permit := must(gate.Check(p, gate.Rules{Limits: gate.Limits{Project: project, Server: "here"}}).Permit(p.Steps))
	return must(apply.New(s.config, s.view)).Run(s.Context(), permit)
}

func (s *scene) kubectl(args ...string) string {
	return must(s.server.RunKubectl(s.Context(), nil, args...))
}

func (s *scene) exists(item *plan.Item) bool {
	return must(s.view.Read(s.Context(), item.Resource, item.Key)) != nil
}

// cached returns the app's Secrets that the view does not know to be on their way out.
func (s *scene) cached() []*manifest.Live {
	return slices.DeleteFunc(must(s.view.Objects(s.Context(), s.app, resourceOf("Secret"))), func(o *manifest.Live) bool { return o.Deleting })
}

func TestRun(t *testing.T) {
	server := must(sandbox.Start(t.Context(), sandbox.Options{APIServerOnly: true}))
	t.Cleanup(server.Stop)
	for name, test := range map[string]func(*scene){
		"writes-are-seen-at-once": writesAreSeenAtOnce, "a-failure-stops-nothing": aFailureStopsNothing,
		"a-changed-object-is-not-deleted": aChangedObjectIsNotDeleted, "gone-already": goneAlready,
		"an-outage-is-a-conflict": anOutageIsAConflict, "out-of-scope": outOfScope,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &scene{T: t, server: server, config: server.Config, app: name, view: must(live.Connect(t.Context(), server.Config, live.Options{}))}
			s.view.Follow(s.app, live.Interest{resourceOf("Secret"): nil})
			<-s.view.Listing(resourceOf("Secret"))
			test(s)
		})
	}
}

func writesAreSeenAtOnce(s *scene) {
	items := []*plan.Item{s.item("ConfigMap", "last")}
	for i := range 30 {
		items = append(items, s.item("Secret", fmt.Sprint(i)))
	}
	outcomes := s.sync(items...)
	if n := len(s.cached()); n != 30 || len(outcomes) != 31 {
		s.Fatalf("after %d steps the view has %d Secrets", len(outcomes), n)
	}
	version := func(o apply.Outcome) string { return fmt.Sprintf("%20s", o.Live.ResourceVersion) }
	for _, o := range outcomes {
		if o.Err != nil || version(o) > version(outcomes[30]) {
			s.Errorf("%s failed with %v, or was written after the next kind", o.Step.Key, o.Err)
		}
		o.Step.Desired, o.Step.Live = nil, o.Live
	}
	s.sync(items...)
	if n := len(s.cached()); n != 0 || slices.ContainsFunc(items, s.exists) {
		s.Errorf("after the prune the view has %d Secrets, or the cluster has some", n)
	}
}

func aFailureStopsNothing(s *scene) {
	later := s.item("ConfigMap", "later")
	if outcomes := s.sync(s.item("Secret", "NOT_A_NAME"), later); !apierrors.IsInvalid(outcomes[0].Err) || !s.exists(later) {
		s.Errorf("got %+v", outcomes)
	}
}

func aChangedObjectIsNotDeleted(s *scene) {
	touched, reborn, later := s.extra("touched"), s.extra("reborn"), s.item("ConfigMap", "later")
	s.kubectl("annotate", "--overwrite", "secret", touched.Name, manifest.TrackingID+"=other:/Secret:default/"+touched.Name)
	s.kubectl("delete", "secret", reborn.Name)
	s.extra("reborn")
	outcomes := s.sync(touched, reborn, later)
	if len(outcomes) != 2 || !apierrors.IsConflict(outcomes[0].Err) || !apierrors.IsConflict(outcomes[1].Err) {
		s.Errorf("got %+v", outcomes)
	}
	if cached := s.cached(); len(cached) != 1 || cached[0].UID == reborn.Live.UID {
		s.Errorf("the next plan would start from %v", cached)
	}
	if !s.exists(touched) || !s.exists(reborn) || s.exists(later) {
		s.Error("a plan that was out of date went on")
	}
}

func goneAlready(s *scene) {
	pruned, hook := s.extra("pruned"), s.extra("hook", manifest.HookFinalizer)
	hook.Desired, hook.Verdict.Way.Recreate = s.item("Secret", "hook").Desired, true
	s.kubectl("patch", "secret", hook.Name, "--type=merge", `--patch={"metadata":{"finalizers":null}}`)
	s.kubectl("delete", "secret", pruned.Name, hook.Name)
	for i, o := range s.sync(pruned, hook) {
		if o.Err != nil || o.Step.Verb != []plan.Verb{plan.Prune, plan.Recreate}[i] {
			s.Errorf("%s %s: %v", o.Step.Verb, o.Step.Key, o.Err)
		}
	}
}

// cutAfterAWrite loses the answer to the first write, and all requests after it.
type cutAfterAWrite struct {
	next http.RoundTripper
	cut  *atomic.Bool
}

func (c cutAfterAWrite) RoundTrip(r *http.Request) (*http.Response, error) {
	if !c.cut.Load() {
		response, err := c.next.RoundTrip(r)
		if err != nil || r.Method == http.MethodGet {
			return response, err
		}
		response.Body.Close()
		c.cut.Store(true)
	}
	return nil, errors.New("the line is cut")
}

func anOutageIsAConflict(s *scene) {
	far, cut := *s, &atomic.Bool{}
	far.config = rest.CopyConfig(s.config)
	far.config.Wrap(func(next http.RoundTripper) http.RoundTripper { return cutAfterAWrite{next, cut} })
	far.view = must(live.Connect(s.Context(), far.config, live.Options{Name: "far", Probe: time.Minute}))
	first, later := s.item("Secret", "first"), s.item("ConfigMap", "later")
	outcomes := far.sync(first, later)
	if len(outcomes) != 1 || !apierrors.IsConflict(outcomes[0].Err) || !strings.Contains(outcomes[0].Err.Error(), "cluster far is unreachable") {
		s.Errorf("got %+v", outcomes)
	}
	if !s.exists(first) || s.exists(later) {
		s.Error("the first write did not arrive, or the plan went on")
	}
}

func outOfScope(s *scene) {
	limited, item := *s, s.item("Secret", "outside")
	limited.view = must(live.Connect(s.Context(), s.config, live.Options{Scope: live.Scope{Namespaces: []string{"elsewhere"}}}))
	if err := limited.sync(item)[0].Err; !strings.Contains(fmt.Sprint(err), "outside the namespaces") || s.exists(item) {
		s.Errorf("got %v", err)
	}
}
