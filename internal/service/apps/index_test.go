package apps

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	var value T
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &value); err != nil {
		t.Fatal(err)
	}
	return &value
}

// world feeds an index as the plane would.
type world struct {
	*index
	t       *testing.T
	apps    map[string]*argo.Application
	version int
}

func newWorld(t *testing.T) *world {
	return &world{index: newIndex("argocd"), t: t, apps: map[string]*argo.Application{}}
}

func (w *world) put(name, text string) {
	app, before := parse[argo.Application](w.t, text), w.apps[name]
	w.version++
	app.Namespace, app.Name, app.ResourceVersion = "argocd", name, strconv.Itoa(w.version)
	if namespace, plain, qualified := strings.Cut(name, "/"); qualified {
		app.Namespace, app.Name = namespace, plain
	}
	if app.UID = types.UID(app.ResourceVersion); before != nil {
		app.UID = before.UID
	}
	w.apps[name] = app
	w.note(before, app)
}

func (w *world) remove(name string) {
	last := w.apps[name].DeepCopy()
	w.version++
	last.ResourceVersion = strconv.Itoa(w.version)
	delete(w.apps, name)
	w.note(last, nil)
}

func notSecret(_ access.Resource, _, object string) bool {
	return !strings.HasPrefix(object, "secret/")
}

func namesOf(list *rpc.ApplicationList) string {
	var names []string
	for _, app := range list.Items {
		names = append(names, strings.TrimPrefix(manifest.NameOf(&app).String(), "argocd/"))
	}
	return strings.Join(names, " ")
}

func TestListFilters(t *testing.T) {
	w := newWorld(t)
	w.put("web", `metadata: {labels: {tier: front}}, spec: {source: {repoURL: "https://me:hunter2@git.example/Web.git", path: charts/Site}},
  status: {sync: {status: Synced}, health: {status: Degraded}}`)
	w.put("db", `spec: {project: data, sources: [{repoURL: "https://git.example/a"}, {repoURL: "https://git.example/web"}], destination: {namespace: store}}`)
	w.put("team/db", `spec: {project: data}, status: {sync: {status: OutOfSync}}`)
	w.put("vault", `spec: {project: secret}`)
	for query, want := range map[string]string{
		``:                                   "db team/db web",
		`name: db`:                           "db team/db",
		`name: team/db`:                      "team/db",
		`appNamespace: argocd`:               "db web",
		`projects: [default], project: [""]`: "web",
		`project: [data, secret]`:            "db team/db",
		`selector: "tier!=front"`:            "db team/db",
		`repo: "https://git.example/web"`:    "db web",
		`search: "SITE web"`:                 "web",
		`search: store`:                      "db",
		`search: hunter2`:                    "",
		`search: vault`:                      "",
		`sync: ["outofsync,Unknown"]`:        "db team/db",
		`sync: [Synced], health: [Degraded]`: "web",
		`health: [fine]`:                     `health: "fine" is none of`,
		`selector: "a b"`:                    "selector: ",
		`limit: -1`:                          "limit: -1 is negative",
		`continue: "???"`:                    "continue: it is not",
	} {
		list, err := w.page(parse[rpc.ApplicationQuery](t, query), notSecret)
		if err != nil {
			if rpc.CodeOf(err) != rpc.InvalidArgument || want == "" || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%s: %v, want %s", query, err, want)
			}
		} else if namesOf(list) != want || list.Total != int64(len(list.Items)) {
			t.Errorf("%s: got %q of %d, want %q", query, namesOf(list), list.Total, want)
		}
	}
}

func TestPagesSurviveChangesBetweenThem(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"e", "b", "d", "c", "f"} {
		w.put(name, "")
	}
	w.put("g", "spec: {project: secret}")
	var pages []string
	for q := (rpc.ApplicationQuery{Limit: 2}); ; {
		list, err := w.page(&q, notSecret)
		if err != nil {
			t.Fatal(err)
		}
		if pages = append(pages, fmt.Sprintf("%s of %d", namesOf(list), list.Total)); len(pages) == 1 {
			w.remove("c")
			w.put("a", "")
			w.put("ee", "")
		}
		if q.Continue = list.Continue; q.Continue == "" {
			break
		}
	}
	if diff := cmp.Diff([]string{"b c of 5", "d e of 6", "ee f of 6"}, pages); diff != "" {
		t.Error(diff)
	}
}

// follow starts a watch whose reader takes events only when the returned function is called.
func (w *world) follow(query string, may access.Rights) (read func() []string) {
	ctx, events := w.t.Context(), make(chan string)
	q := parse[rpc.ApplicationQuery](w.t, query)
	go func() {
		_ = w.watch(ctx, q, may, func(e *rpc.ApplicationWatchEvent) error {
			select {
			case events <- e.Type + " " + e.Application.Name + " " + e.Application.ResourceVersion:
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		})
	}()
	return func() (got []string) {
		for {
			synctest.Wait()
			select {
			case e := <-events:
				got = append(got, e)
			default:
				return got
			}
		}
	}
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWatchFollowsFiltersAndRights(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.put("a", "")
		w.put("b", "")
		w.put("c", "spec: {project: secret}")
		var revoked atomic.Bool
		read := w.follow("selector: '!hidden'", func(r access.Resource, action, object string) bool {
			return !revoked.Load() && notSecret(r, action, object)
		})
		expect(t, read(), "ADDED a 1", "ADDED b 2")
		w.put("a", "spec: {project: secret}")
		expect(t, read(), "DELETED a 1")
		w.put("c", "")
		expect(t, read(), "ADDED c 5")
		w.put("c", "metadata: {labels: {hidden: x}}")
		expect(t, read(), "DELETED c 5")
		w.put("b", "")
		expect(t, read(), "MODIFIED b 7")
		revoked.Store(true)
		w.put("b", "")
		w.put("d", "")
		expect(t, read())
	})
}

func TestWatchResumesFromAVersion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		for _, name := range []string{"same", "edited", "gone", "reborn"} {
			w.put(name, "")
		}
		w.put("edited", "")
		w.remove("gone")
		w.remove("reborn")
		w.put("reborn", "")
		expect(t, w.follow("resourceVersion: '4'", notSecret)(), "DELETED gone 3", "DELETED reborn 4", "MODIFIED edited 5", "ADDED reborn 8")
		expect(t, w.follow("resourceVersion: '8'", notSecret)())
		expect(t, w.follow("resourceVersion: '1', name: same", notSecret)(), "ADDED same 1")
		expect(t, w.follow("resourceVersion: '3', name: gone", notSecret)(), "DELETED gone 3")

		// The reader comes from a replica that is ahead.
		read := w.follow("resourceVersion: '9'", notSecret)
		w.put("same", "")
		expect(t, read())
		w.put("same", "")
		expect(t, read(), "MODIFIED same 10")
	})
}

func TestASlowReaderHoldsNothingUpAndEndsUpRight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.put("first", "")
		w.put("gone", "")
		read := w.follow("", notSecret)
		synctest.Wait()
		w.remove("gone")
		for i := range 2 * remembered {
			w.put(fmt.Sprint("app-", i%5), "")
		}
		events, has := read(), map[string]string{}
		for _, e := range events {
			words := strings.Fields(e)
			if has[words[1]] = words[2]; words[0] == rpc.Deleted {
				delete(has, words[1])
			}
		}
		if !maps.EqualFunc(has, w.apps, func(version string, app *argo.Application) bool { return version == app.ResourceVersion }) || len(events) != 8 {
			t.Errorf("the reader has %v after %q", has, events)
		}
	})
}
