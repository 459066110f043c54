package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
	"github.com/moorcd/moor/test/sandbox"
)

// addReplicaAs starts a replica whose requests have a name in the audit log. intercept, if set, may answer them itself.
func (s *story) addReplicaAs(name string, intercept func(http.ResponseWriter, *http.Request) (answered bool)) *sandbox.Moor {
	s.Helper()
	config := rest.CopyConfig(s.cluster.Config)
	config.BearerToken = s.cluster.MoorToken
	transport, err := rest.TransportFor(config)
	s.must(err)
	target, err := url.Parse(config.Host)
	s.must(err)
	forward := &httputil.ReverseProxy{Transport: transport, ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Set("User-Agent", "moor/"+s.name+"/"+name)
	}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept == nil || !intercept(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	kubeconfig := filepath.Join(s.TempDir(), "kubeconfig")
	s.must(os.WriteFile(kubeconfig, fmt.Appendf(nil,
		"{apiVersion: v1, kind: Config, current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: %q}}]}", proxy.URL), 0o600))
	moor := s.addReplica("--kubeconfig", kubeconfig)
	s.Cleanup(func() {
		moor.Kill()
		proxy.Close()
	})
	return moor
}

// attemptsOf returns the writes that a named replica has tried, successful or not.
func (s *story) attemptsOf(name string) []sandbox.Write {
	s.Helper()
	all, err := s.cluster.Writes()
	s.must(err)
	return slices.DeleteFunc(slices.Clone(all), func(w sandbox.Write) bool { return w.UserAgent != "moor/"+s.name+"/"+name || w.DryRun })
}

// retire has the story no longer count on a replica.
func (s *story) retire(moor *sandbox.Moor) *sandbox.Moor {
	s.replicas, s.ended = slices.DeleteFunc(slices.Clone(s.replicas), func(m *sandbox.Moor) bool { return m == moor }), append(s.ended, moor)
	return moor
}

func TestSyncSurvivesAKilledAndAFrozenLeader(t *testing.T) {
	s := beginAlone(t, "{}")
	var apps []*story
	each := func(act func(app *story, id string)) {
		for i, app := range apps {
			act(app, fmt.Sprint("a", i))
		}
	}
	tree := files{}
	for i := range 3 {
		apps = append(apps, s.sibling(fmt.Sprint("a", i)))
	}
	each(func(_ *story, id string) {
		tree = tree.and(in(id,
			task(id+"-pre").hook("PreSync").hanging(), configMap(id+"-first"),
			task(id+"-mid").hook("Sync").wave(1).hanging(), configMap(id+"-second").wave(2),
			task("x").hook("PostSync").mark("hook-delete-policy", "HookSucceeded").with("metadata: {name: null, generateName: "+id+"-post-}")))
	})
	sha := s.commit(tree)
	each(func(app *story, id string) { app.create("source: {path: " + id + "}") })
	each(func(_ *story, id string) { s.awaitsWrite("create Pod/" + id + "-pre") })

	// The frozen one hears nothing of the Lease when it wakes, so only its own clock can stop it.
	var cutOff atomic.Value
	standbys := map[string]*sandbox.Moor{}
	for _, name := range []string{"second", "third"} {
		standbys[name] = s.addReplicaAs(name, func(w http.ResponseWriter, r *http.Request) bool {
			cut := cutOff.Load() == name && strings.Contains(r.URL.Path, "/leases")
			if cut {
				w.WriteHeader(http.StatusBadGateway)
			}
			return cut
		})
	}
	s.retire(s.replicas[0]).Kill()
	each(func(_ *story, id string) { s.release(id + "-pre") })
	each(func(app *story, id string) {
		s.appears("Pod/" + id + "-mid")
		app.stillRuns()
	})

	work := func(name string) []sandbox.Write {
		return slices.DeleteFunc(s.attemptsOf(name), func(w sandbox.Write) bool { return w.Resource == "leases" })
	}
	frozen, last := "second", "third"
	if len(work(frozen)) == 0 {
		frozen, last = last, frozen
	}
	s.check(len(work(last)) == 0, "a standby wrote: %+v", work(last))
	s.must(standbys[frozen].Freeze())
	cutOff.Store(frozen)
	s.eventually("the last replica has taken over", func() bool { return strings.Contains(standbys[last].Log(), "self=true") })
	// With the new leader held back, the old one wakes to find the next waves due and its Applications unchanged.
	s.must(standbys[last].Freeze())
	each(func(_ *story, id string) { s.release(id + "-mid") })
	each(func(_ *story, id string) { s.gets("Pod/"+id+"-mid", "{.status.phase}", "Succeeded") })
	before := len(work(frozen))
	s.must(standbys[frozen].Thaw())
	s.eventually("the thawed replica has stepped down", func() bool {
		return strings.Contains(standbys[frozen].Log(), "could not be renewed") || len(work(frozen)) > before
	})
	s.must(standbys[last].Thaw())

	each(func(app *story, id string) {
		s.check(app.synced(sha).Status.OperationState.RetryCount == 0, "%s needed a second attempt", id)
		for _, hook := range []string{"-pre", "-mid", "-post-"} {
			s.wroteTimes(1, "create Pod/"+id+hook)
		}
		s.wrote("create Pod/"+id+"-pre", "create ConfigMap/"+id+"-first", "create Pod/"+id+"-mid", "create ConfigMap/"+id+"-second")
	})
	for _, w := range work(frozen)[before:] {
		s.Errorf("the thawed replica tried to %s", describe(w))
	}

	// It is a standby like any other.
	cutOff.Store("")
	s.must(s.retire(standbys[last]).Terminate())
	apps[0].ship(in("a0", configMap("later")).and(files{"a0/a0-pre.yaml": configMap("x"), "a0/a0-mid.yaml": configMap("y")}))
}

func TestSyncThroughAStandbyAndOverAHandOver(t *testing.T) {
	s := beginAlone(t, "{timeout.reconciliation: 0s}")
	s.deploy(app(configMap("a")).and(in("other", configMap("b"))), noSelfHeal)
	s.neighbour().synced()
	leader, token := s.replicas[0], s.adminToken()
	s.replicas = []*sandbox.Moor{s.addReplicaAs("standby", nil), leader}
	standby := s.as(token)

	for i := range 2 {
		s.commit(app(configMap("a", fmt.Sprintf("data: {k: v%d}", i))))
		s.check(s.deliver(gitHosts(s.repo.URL)[0], "") == http.StatusOK, "the standby refused the push")
		s.gets("ConfigMap/a", value, fmt.Sprint("v", i))
	}
	s.check(s.deliver(gitHosts("https://example.com/nobody/s.git")[0], "") == http.StatusOK, "the standby refused a push that concerns no app")
	writes := s.attemptsOf("standby")
	s.check(len(writes) == 2 && writes[1].Name == "moor-webhooks", "two pushes cost the standby these writes: %+v", writes)

	s.synced()
	s.edit("ConfigMap/a", "data: {k: edited}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	got := call(s, standby, rpc.GetApplication, &rpc.ApplicationQuery{Name: s.name, Refresh: "normal"})
	s.check(got.Status.Sync.Status == argo.SyncStatusCodeOutOfSync, "after a refresh the app is %s", got.Status.Sync.Status)
	diff := call(s, standby, rpc.GetDiff, &rpc.DiffQuery{Name: s.name})
	s.check(len(diff.Objects) == 1, "the diff is %+v", diff)
	s.watchUntil(standby, &rpc.ApplicationQuery{Name: s.name}, "ADDED")

	s.change(manual)
	s.commit(app(task("migrate").hook("PreSync").hanging()))
	call(s, standby, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name})
	s.awaitsWrite("create Pod/migrate")
	// The leader stops with an operation running and a stream open.
	streaming, open := context.WithCancel(s.Context())
	defer open()
	go func() {
		defer open()
		conn := client.New(client.Options{URL: leader.URL, Token: token, Transport: http.DefaultTransport})
		_ = rpc.WatchApplications.Call(s.Context(), conn, &rpc.ApplicationQuery{}, func(*rpc.ApplicationWatchEvent) error { open(); return nil })
	}()
	<-streaming.Done()
	first := s.get("Lease/_control_/moor", "{.spec.holderIdentity}")
	s.must(s.retire(leader).Terminate())
	s.check(s.get("Lease/_control_/moor", "{.spec.holderIdentity}") != first, "the leader ended without giving the Lease up")
	s.release("migrate")
	s.succeeds()
	s.has("ConfigMap/a", value, "v1")
	s.wroteTimes(1, "create Pod/migrate")
}

func TestSyncOutlastsABusyAPIServer(t *testing.T) {
	s := beginAlone(t, "{}")
	s.must(s.retire(s.replicas[0]).Terminate())
	// That is more often than either client repeats a request.
	const refusals = 12
	var seen sync.Map
	moor := s.addReplicaAs("throttled", func(w http.ResponseWriter, r *http.Request) bool {
		count, _ := seen.LoadOrStore(fmt.Sprint(r.Method, r.URL.Path, r.URL.Query().Has("dryRun")), &atomic.Int32{})
		busy := count.(*atomic.Int32).Add(1) <= refusals
		if busy {
			w.Header().Set("Retry-After", "0")
			http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
		}
		return busy
	})
	s.deploy(app(configMap("a"), configMap("b").wave(1), configMap("hook").hook("PreSync").mark("hook-delete-policy", "HookSucceeded")), noRetry)
	s.ship(without("b"))
	s.goes("ConfigMap/b", "ConfigMap/hook")
	s.wroteTimes(2, "create ConfigMap/hook")
	s.succeeds()
	s.check(!strings.Contains(moor.Log(), "could not be renewed"), "the Lease was lost")
}
