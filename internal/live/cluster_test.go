package live

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

var errCut = errors.New("the line is cut")

func cutting(path string) *func(*http.Request) error {
	return new(func(r *http.Request) error {
		if strings.Contains(r.URL.Path, path) {
			return errCut
		}
		return nil
	})
}

func TestObjectsFollowTheirOwner(t *testing.T) {
	s := newScene(t)
	s.put(configMaps, "old", s.a, nil)
	s.follow(s.a, Interest{configMaps: {s.key(configMaps, "absent")}})
	s.follow(s.b, Interest{configMaps: nil})
	s.put(configMaps, "new", s.a, nil)
	s.awaitNames(s.a, configMaps, "new old")
	s.told.Clear()
	s.put(configMaps, "old", s.b, nil)
	s.awaitNews(s.a)
	s.awaitNews(s.b)
	s.awaitNames(s.b, configMaps, "old")
	s.remove(configMaps, "new")
	s.awaitNames(s.a, configMaps, "")

	if s.Follow(s.a, nil); !s.Followed(manifest.ConfigMapKind) {
		t.Error("the watch ended while an app still follows the kind")
	}
	if s.Follow(s.b, nil); s.Followed(manifest.ConfigMapKind) || !strings.HasPrefix(s.names(s.b, configMaps), "error") {
		t.Error("the watch outlives its last follower")
	}
}

func TestUntrackedObjectsAreKeptOnlyByName(t *testing.T) {
	s := newScene(t)
	s.put(secrets, "listed", "", nil)
	s.follow(s.a, Interest{secrets: nil})
	s.put(secrets, "watched", "", nil)
	s.put(secrets, "ours", s.a, nil)
	s.awaitNames(s.a, secrets, "ours")
	keys := []manifest.Key{s.key(secrets, "listed"), s.key(secrets, "watched")}
	onlyNames := func() {
		t.Helper()
		store := s.kindOf(secrets.GroupVersionKind).storeOf("")
		store.mu.Lock()
		defer store.mu.Unlock()
		for _, key := range keys {
			if object, known := store.objects[nameOf(key)]; !known || object != nil {
				t.Errorf("%s: known is %t, kept whole is %t", key, known, object != nil)
			}
		}
	}
	onlyNames()
	s.follow(s.a, Interest{secrets: keys})
	for range 2 {
		if got := s.names(s.a, secrets); got != "listed ours watched" {
			t.Errorf("once they are rendered, the app has %q", got)
		}
		// The second look needs no request.
		s.before.Store(cutting("/namespaces/"))
	}
	s.follow(s.a, Interest{secrets: nil})
	onlyNames()
}

func TestAKindFailsAlone(t *testing.T) {
	s := newScene(t)
	s.put(secrets, "s", s.a, nil)
	s.put(configMaps, "c", s.a, nil)
	s.before.Store(cutting("/secrets"))
	s.follow(s.a, Interest{secrets: nil, configMaps: nil})
	if bad, good := s.names(s.a, secrets), s.names(s.a, configMaps); !strings.Contains(bad, errCut.Error()) || good != "c" {
		t.Errorf("the Secrets are %q and the ConfigMaps %q", bad, good)
	}
	s.told.Clear()
	s.before.Store(nil)
	s.awaitNews(s.a)
	s.awaitNames(s.a, secrets, "s")
}

func TestAListWithoutAWatchIsNotTrusted(t *testing.T) {
	s := newScene(t)
	s.before.Store(new(func(r *http.Request) error {
		if r.URL.Query().Has("watch") {
			return errCut
		}
		return nil
	}))
	s.follow(s.a, Interest{secrets: nil})
	if got := s.names(s.a, secrets); !strings.Contains(got, errCut.Error()) {
		t.Errorf("got %q", got)
	}
}

// A CRD may be made again under another plural.
func TestAReplacedWatchKeepsItsFollowers(t *testing.T) {
	s := newScene(t)
	s.put(configMaps, "rendered", "", nil)
	former := configMaps
	former.Plural = "formers"
	s.follow(s.a, Interest{former: {s.key(configMaps, "rendered")}})
	s.follow(s.b, Interest{configMaps: nil})
	if got := s.names(s.a, configMaps); got != "rendered" {
		t.Errorf("the other app has %q", got)
	}
}

func TestConcurrentAppsReadTheirWrites(t *testing.T) {
	s := newScene(t)
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			app := fmt.Sprint(s.a, i)
			for round := range 15 {
				s.follow(app, Interest{configMaps: {s.key(configMaps, app)}, secrets: nil})
				written := must(s.Record(configMaps, s.put(configMaps, app, app, map[string]any{"data": map[string]any{"round": fmt.Sprint(round)}})))
				if objects, err := s.Objects(t.Context(), app, configMaps); err != nil || len(objects) != 1 || objects[0].ResourceVersion != written.ResourceVersion {
					t.Errorf("%s, round %d: got %d objects and %v, want version %s", app, round, len(objects), err, written.ResourceVersion)
				}
				if (round+i)%3 == 0 {
					s.Follow(app, nil)
				}
			}
		})
	}
	must(s.Sweep(t.Context(), time.Now()))
	group.Wait()
}

func TestTheViewCannotWrite(t *testing.T) {
	s := newScene(t)
	s.put(configMaps, "there", "", nil)
	create := s.applying(configMaps, "absent", "", nil)
	remove := manifest.Request{Method: http.MethodDelete, Path: configMaps.Path(s.namespace, "there"), Body: []byte("{}")}
	for _, request := range []manifest.Request{create, remove, remove.DryRun()} {
		if _, err := s.conn.Send(t.Context(), request); !errors.Is(err, errReadOnly) {
			t.Errorf("%s %s: got %v", request.Method, request.Path, err)
		}
	}
	if _, err := s.conn.Shell(t.Context(), manifest.Request{Path: "/api/v1/namespaces/a/pods/b/exec"}); !errors.Is(err, errReadOnly) {
		t.Errorf("a shell: got %v", err)
	}
	if answer, err := s.DryRun(t.Context(), create); err != nil || !strings.Contains(string(answer), `"uid"`) {
		t.Errorf("a dry run gives %s, %v", answer, err)
	}
	if must(s.Read(t.Context(), configMaps, s.key(configMaps, "absent"))) != nil || must(s.Read(t.Context(), configMaps, s.key(configMaps, "there"))) == nil {
		t.Error("the cluster has changed")
	}
}

func TestSweep(t *testing.T) {
	s := newScene(t)
	accounts := manifest.Resource{GroupVersionKind: configMaps.GroupVersion().WithKind("ServiceAccount"), Plural: "serviceaccounts", Namespaced: true}
	s.put(configMaps, "watched", s.a, nil)
	s.put(secrets, "unwatched", s.b, nil)
	s.put(accounts, "excluded", s.a, nil)
	s.put(secrets, "child", s.a, map[string]any{"metadata": map[string]any{
		"ownerReferences": []any{map[string]any{"apiVersion": "v1", "kind": "Pod", "name": "p", "uid": "u"}},
	}})
	s.follow(s.a, Interest{configMaps: nil})
	began := time.Now()
	sweep := must(s.Sweep(t.Context(), began))
	if got := fmt.Sprint(sweep.Kinds(s.a), sweep.Kinds(s.b), sweep.Unread, len(sweep.Occupants(s.namespace))); got != "[ConfigMap] [Secret] [] 2" {
		t.Errorf("got %s", got)
	}
	if must(s.Sweep(t.Context(), began)) != sweep {
		t.Error("the sweep is not shared")
	}
	s.before.Store(cutting("/secrets"))
	if sweep = must(s.Sweep(t.Context(), time.Now())); len(sweep.Unread) != 1 || sweep.Unread[0].Kind != "Secret" || len(sweep.Kinds(s.a)) != 1 {
		t.Errorf("with one kind failing, %v are unread and the app has %v", sweep.Unread, sweep.Kinds(s.a))
	}
}
