package live

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/test/sandbox"
)

// audited is a scene whose view is probed often.
type audited struct {
	*scene
	audits, rebuilds atomic.Int32
}

// newAudited connects to a cluster. While deaf is set, the watches that are opened report nothing.
func newAudited(t *testing.T, config *rest.Config, deaf *atomic.Bool) *audited {
	s := &audited{scene: newScene(t)}
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/events") {
				s.audits.Add(1)
			}
			if r.URL.Query().Has("watch") && deaf.Load() {
				body, end := io.Pipe()
				context.AfterFunc(r.Context(), func() { end.CloseWithError(r.Context().Err()) })
				return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
			}
			return promptly(next, r)
		})
	})
	s.Cluster = must(Connect(t.Context(), config, Options{Name: "far", Probe: time.Second, Rewound: func(string) { s.rebuilds.Add(1) }}))
	return s
}

// awaitAudits returns when so many more have ended.
func (s *audited) awaitAudits(n int32) {
	s.Helper()
	goal := s.audits.Load() + n + 1
	s.await("audits", func() bool { return s.audits.Load() >= goal })
}

func TestASilentWatchIsReplaced(t *testing.T) {
	var deaf atomic.Bool
	deaf.Store(true)
	s := newAudited(t, server.Config, &deaf)
	s.put(configMaps, "before", s.a, nil)
	s.follow(s.a, Interest{configMaps: nil})
	deaf.Store(false)
	built := s.Built()
	s.remove(configMaps, "before")
	s.put(configMaps, "after", s.a, nil)
	s.awaitNames(s.a, configMaps, "after")
	if !s.Built().After(built) {
		t.Error("the cache passes for the old one")
	}
}

func TestAnObjectThatKeepsChangingRaisesNoAlarm(t *testing.T) {
	s := newAudited(t, server.Config, new(atomic.Bool))
	s.follow(s.a, Interest{configMaps: nil})
	goal, n := s.audits.Load()+4, 0
	s.await("audits", func() bool {
		n++
		must(s.Record(configMaps, s.put(configMaps, "busy", s.a, map[string]any{"data": map[string]any{"n": fmt.Sprint(n)}})))
		if err := s.Reachable(); err != nil {
			t.Fatal(err)
		}
		return s.audits.Load() >= goal
	})
	if n := s.rebuilds.Load(); n != 0 {
		t.Errorf("it was rebuilt %d times", n)
	}
}

// No object that is watched shows this restore, and no list does.
func TestARestoreIsSeenByEtcdsRevisionAlone(t *testing.T) {
	far := must(sandbox.Start(t.Context(), sandbox.Options{APIServerOnly: true}))
	t.Cleanup(far.Stop)
	s, conn := newAudited(t, far.Config, new(atomic.Bool)), must(Dial(far.Config))
	put := func(resource manifest.Resource, name, owner string) {
		must(conn.Send(t.Context(), s.applying(resource, name, owner, nil)))
	}
	put(namespaces, s.namespace, "")
	put(configMaps, "kept", s.a)
	s.follow(s.a, Interest{configMaps: nil})
	snapshot := must(far.Snapshot(t.Context()))
	for i := range 200 {
		put(secrets, fmt.Sprint("other", i), "")
	}
	s.awaitAudits(2)

	if err := far.Restore(t.Context(), snapshot, sandbox.RestoreOptions{}); err != nil {
		t.Fatal(err)
	}
	s.await("the advice", func() bool { return strings.Contains(s.names(s.a, configMaps), "restart all of its API servers") })
	put(configMaps, "meanwhile", s.a)

	far.KillAPIServer()
	if err := far.StartAPIServer(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.awaitNames(s.a, configMaps, "kept meanwhile")
	put(configMaps, "later", s.a)
	s.awaitNames(s.a, configMaps, "kept later meanwhile")
}

func TestAListThatGoesBackOnTheWatch(t *testing.T) {
	object := func(name, version string) *manifest.Live {
		return &manifest.Live{Key: manifest.Key{Name: name}, ResourceVersion: version, Owner: "a"}
	}
	s := newStore(func(string) {})
	s.replace(emptyList(), "1")
	s.observe(object("changed", "5"), false)
	s.observe(object("gone", "6"), true)
	s.observe(object("overtaken", "7"), false)
	s.observe(object("last", "8"), false)
	s.record(object("overtaken", "20"))
	for listed, want := range map[*manifest.Live]bool{
		object("changed", "5"): false, object("changed", "9"): false, object("gone", "9"): false, object("overtaken", "7"): false,
		object("changed", "3"): true, object("gone", "2"): true,
	} {
		if got := s.contradicts(map[name]*manifest.Live{nameOf(listed.Key): listed}); got != want {
			t.Errorf("%s at %s: got %t", listed.Name, listed.ResourceVersion, got)
		}
	}
}
