package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/grpcconn"
	"github.com/moorcd/moor/test/registry"
)

// peculiarity is how a method differs from the rule: that it refuses an outsider, and works for the admin with a request from world.values.
type peculiarity struct {
	// fields, in YAML, are merged into the request.
	fields string
	// open says that an outsider gets an answer, which must show nothing of the victim's.
	open bool
	// fails is in the error that the admin gets, for lack of something that the world does not have.
	fails string
}

var (
	open     = peculiarity{open: true}
	listsAll = peculiarity{open: true, fields: "name: ''"}
	anyItem  = peculiarity{fields: "{name: '', kind: '', version: '', namespace: ''}"}
	ofWeb    = peculiarity{fields: "{group: apps, kind: Deployment, resourceName: web}"}
	unscoped = peculiarity{fields: "appProject: ''"}
)

var peculiar = map[*rpc.Method]peculiarity{
	rpc.ListApplications.Method: listsAll, rpc.WatchApplications.Method: listsAll, rpc.ListSets.Method: open, rpc.WatchSets.Method: listsAll,
	rpc.ListProjects.Method: listsAll, rpc.ListApprovals.Method: open, rpc.ListAccounts.Method: open, rpc.CanI.Method: open,
	rpc.ListClusters.Method:     {open: true, fields: "id: null"},
	rpc.ListRepositories.Method: {open: true, fields: "{repo: '', appProject: ''}"}, rpc.OldListRepositories.Method: {open: true, fields: "{repo: '', appProject: ''}"},
	rpc.GetRepository.Method: unscoped, rpc.DeleteRepository.Method: unscoped, rpc.OldDeleteRepository.Method: unscoped, rpc.RenameRepository.Method: unscoped,
	rpc.ManagedResources.Method: anyItem, rpc.ResourceTree.Method: anyItem, rpc.WatchResourceTree.Method: anyItem,
	rpc.RunResourceAction.Method: ofWeb, rpc.RunResourceActionV2.Method: ofWeb,
	rpc.PatchResource.Method: {fields: "patchType: application/merge-patch+json"},
	rpc.PodLogs.Method:       {fields: "{kind: '', resourceName: ''}"},
	rpc.ListRepoCreds.Method: open, rpc.ListNotificationServices.Method: open, rpc.ListNotificationTemplates.Method: open, rpc.ListNotificationTriggers.Method: open,
	rpc.GetChartDetails.Method:    {fails: "is no chart"},
	rpc.ListHelmCharts.Method:     {fails: "get the index"},
	rpc.ListOCITags.Method:        {fails: "not the address of a registry"},
	rpc.TerminateOperation.Method: {fails: "no operation is in progress"},
	rpc.DeleteProject.Method:      {fails: "is referenced by"},
	rpc.ListResourceEvents.Method: {fields: "resourceName: ''"},
	rpc.SyncApplication.Method:    {fields: "revision: ''"},
	rpc.ListAgentUpgrades.Method:  open,
	rpc.UpgradeAgent.Method:       {fields: "image: 'sha256:" + strings.Repeat("a", 64) + "'", fails: "only a connected one"},
	rpc.ListAgents.Method:         open, rpc.CompareAgentSettings.Method: open,
	rpc.CreateAgent.Method:    {fields: "name: fresh"},
	rpc.GetRights.Method:      {open: true, fields: "questions: [{resource: applications, action: get}]"},
	rpc.GetPendingPlan.Method: {fails: "has no running operation"},
	rpc.SteerCanary.Method:    {fields: "action: abort", fails: "no canary"},
	rpc.ApproveSet.Method:     {fields: "name: victim", fails: "no deletions"},
	rpc.ListStacks.Method:     open,
	rpc.WatchSummaries.Method: open,
	rpc.GetRecovery.Method:    open,
	rpc.AcceptRecovery.Method: {fields: "{apps: [_name_-victim], sets: [victim]}", fails: "nothing is held"},
}

// publicCalls are all that may answer without a token.
var publicCalls = []string{
	"/api/badge", "/api/dex/{rest=**}", "/api/link", "/api/webhook", "/auth/callback", "/auth/login", "/auth/logout", "/healthz", "/readyz",
	"/", "/login", "/user-info", "/inbox", "/recovery", "/applications/{rest=**}", "/applicationsets/{rest=**}", "/create/{rest=**}", "/edit/{rest=**}",
	"/fleet/{rest=**}", "/settings/{rest=**}", "/stacks/{rest=**}", "/assets/{name=**}", "/licenses.md", "/shell",
	"cluster.SettingsService/Get", "session.SessionService/Create", "session.SessionService/Delete", "session.SessionService/GetUserInfo", "version.VersionService/Version",
}

// way is one route or protocol of a method.
type way struct {
	name   string
	method *rpc.Method
	conn   func(token string) rpc.Conn
}

func (s *story) ways(m *rpc.Method) (ways []way) {
	for _, route := range m.Routes {
		only := *m
		only.Routes = []rpc.Route{route}
		ways = append(ways, way{route.Verb + " " + route.Path, &only, s.as})
	}
	for name, web := range map[string]bool{"gRPC ": false, "grpc-web ": true} {
		if !m.Own() {
			ways = append(ways, way{name + m.Name, m, func(token string) rpc.Conn { return grpcconn.Conn{URL: s.replicas[0].URL, Token: token, Web: web} }})
		}
	}
	return ways
}

var errHeardEnough = errors.New("heard enough")

// ask returns all that a call answers, which must hold no secret. It leaves a stream at its first reply, except that a watch
// of a list runs until a change that is made then has come through.
func (w *world) ask(way way, token string, request any) (string, error) {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), *patience)
	defer cancel()
	watched := map[string]string{rpc.WatchApplications.Name: "Application/_name_", rpc.WatchSets.Name: "ApplicationSet/_name_"}[way.method.Name]
	var heard, mark string
	err := way.conn(token).Call(ctx, way.method, request, func(reply any) error {
		data, err := json.Marshal(reply)
		if heard += string(data); watched != "" && mark == "" {
			mark = rand.Text()
			w.edit(watched, "metadata: {annotations: {mark: '"+mark+"'}}")
		}
		if way.method.Streams && strings.Contains(heard, mark) {
			return errHeardEnough
		}
		return err
	})
	w.check(!w.leaks(fmt.Sprint(heard, err)), "%s gives a secret away: %.3000s %v", way.name, heard, err)
	if errors.Is(err, errHeardEnough) {
		err = nil
	}
	return heard, err
}

// TestAPIGuardsEveryRoute walks the lists that the server is built from. A new method passes once it refuses strangers,
// and once the admin's call of it works, which shows that the refused requests were well formed and named real things.
func TestAPIGuardsEveryRoute(t *testing.T) {
	w := newWorld(beginAlone(t, "{}"))
	w.settle()
	bad, before := w.badTokens(), w.state()
	for _, m := range rpc.Methods() {
		w.check(m.Public == slices.Contains(publicCalls, m.Name), "%s is public: %t", m.Name, m.Public)
		for _, way := range w.ways(m) {
			w.refusesStrangers(m, way, bad)
			if !m.Public {
				w.refusesOutsider(m, way)
			}
		}
	}
	for _, page := range rpc.Pages() {
		w.guardsPage(page, bad)
	}
	w.settle()
	if diff := gocmp.Diff(before, w.state()); diff != "" {
		t.Errorf("refused calls have changed something: %s", diff)
	}

	w.browsesCharts()
	methods := rpc.Methods()
	slices.SortStableFunc(methods, func(a, b *rpc.Method) int { return cmp.Compare(harm(a), harm(b)) })
	for i, m := range methods {
		ways := w.ways(m)
		if harm(m) > 0 {
			ways = ways[i%len(ways):][:1]
		}
		for _, way := range ways {
			w.servesAdmin(m, way)
		}
	}
	w.check(!w.leaks(w.log()), "Moor's log holds a secret")
}

// browsesCharts scans the replies that need more than the world's Git repository. Of the other calls that fail for
// the admin, two reply with nothing, and one with names alone.
func (w *world) browsesCharts() {
	w.Helper()
	index, images := chartserver.Start(w, nil), registry.Start(w, nil)
	index.Publish("web", "1.0.0", nil)
	images.PushChart("team", "web", "1.0.0", nil)
	index.RequireAuth(victim, planMarker)
	images.RequireBasic(victim, planMarker)
	image, charted := "oci://"+images.Host+"/team/web", w.sibling("chart")
	for kind, url := range map[string]string{"helm": index.URL, "oci": image} {
		w.add(secret(victim+"-"+kind, "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repository}}",
			fmt.Sprintf("stringData: {type: %s, url: '%s', insecureOCIForceHttp: 'true', username: %s, password: %s}", kind, url, victim, planMarker)))
	}
	w.add(charted.application(manual, fromChart(index.URL, "1.0.0")))
	for m, request := range map[*rpc.Method]any{
		rpc.ListHelmCharts.Method: &rpc.RepoQuery{Repo: index.URL, ForceRefresh: true}, rpc.ListOCITags.Method: &rpc.RepoQuery{Repo: image},
		rpc.GetChartDetails.Method: &rpc.RevisionQuery{Name: charted.appName, Revision: "1.0.0"},
	} {
		for _, way := range w.ways(m) {
			var err error
			w.poll(func() bool {
				_, err = w.ask(way, w.admin, request)
				return err == nil
			})
			w.check(err == nil, "%s does not work for the admin: %v", way.name, err)
		}
	}
}

// harm orders the admin's calls, so that each finds what it needs.
func harm(m *rpc.Method) int {
	switch {
	case m == rpc.DeleteSession.Method:
		return 3
	case strings.Contains(m.Name, "/Delete"):
		return 2
	case len(m.Routes) == 0 || m.Writes():
		return 1
	}
	return 0
}

func (w *world) refusesStrangers(m *rpc.Method, way way, bad map[string]string) {
	w.Helper()
	request := w.request(m, victim)
	if m == rpc.CreateSession.Method {
		request = &rpc.SessionRequest{Username: "nobody", Password: "guess"}
	}
	for name, token := range bad {
		heard, err := w.ask(way, token, request)
		if m.Public {
			w.check(!strings.Contains(heard, victim) && !strings.Contains(heard, "admin"), "%s, %s: got %.500s", way.name, name, heard)
		} else {
			w.check(rpc.CodeOf(err) == rpc.Unauthenticated && heard == "", "%s, %s: got code %d, %v %.500s", way.name, name, rpc.CodeOf(err), err, heard)
		}
	}
}

func (w *world) refusesOutsider(m *rpc.Method, way way) {
	w.Helper()
	// It may also claim that the things are in its own project, and then be told that they are not.
	for claimed, absent := range map[string]rpc.Code{victim: rpc.PermissionDenied, "other": rpc.NotFound} {
		heard, err := w.ask(way, w.outsider, w.request(m, claimed))
		ok := heard == "" && (rpc.CodeOf(err) == rpc.PermissionDenied || rpc.CodeOf(err) == absent)
		if peculiar[m].open {
			ok = err == nil && !strings.Contains(heard, victim)
		}
		w.check(ok, "%s, for an outsider who names project %s: got code %d, %v %.500s", way.name, claimed, rpc.CodeOf(err), err, heard)
	}
}

func (w *world) servesAdmin(m *rpc.Method, way way) {
	w.Helper()
	var err error
	fails := peculiar[m].fails
	// An earlier call may still be at work, or not have reached the caches.
	passing := []rpc.Code{rpc.FailedPrecondition, rpc.Aborted, rpc.NotFound}
	if harm(m) == 2 {
		// Until the cache has the app again, nothing keeps its project from being deleted.
		w.eventually("the victim's app is listed", func() bool {
			w.build()
			return call(w.story, w.as(w.admin), rpc.ListApplications, &rpc.ApplicationQuery{Name: w.appName}).Total == 1
		})
		passing = append(passing, rpc.PermissionDenied)
	}
	w.poll(func() bool {
		_, err = w.ask(way, w.admin, w.request(m, victim))
		if err == nil {
			return fails == ""
		}
		return !slices.Contains(passing, rpc.CodeOf(err)) || fails != "" && strings.Contains(err.Error(), fails)
	})
	w.check((err == nil) == (fails == "") && strings.Contains(fmt.Sprint(err), fails),
		"%s does not work for the admin; give it a handler, or teach the walk its request: code %d, %v", way.name, rpc.CodeOf(err), err)
}

func (w *world) guardsPage(page *rpc.Page, bad map[string]string) {
	w.Helper()
	w.check(page.Public == slices.Contains(publicCalls, page.Path), "%s is public: %t", page.Path, page.Public)
	fixed, _, _ := strings.Cut(page.Path, "{")
	verb, path := strings.Replace(page.Verb, "*", http.MethodGet, 1), fixed+"?name="+w.appName
	for name, token := range bad {
		status, body := w.rest(token, verb, path, "{}")
		w.check((page.Public || status == http.StatusUnauthorized) && !w.leaks(body) && !strings.Contains(body, victim) && !strings.Contains(body, "Synced"),
			"%s, %s: got %d %.500s", page.Path, name, status, body)
	}
	if !page.Public {
		status, body := w.rest(w.admin, verb, path, "{}")
		want := http.StatusOK
		if page == rpc.TerminalPage {
			want = http.StatusNotFound // It is off.
		}
		w.check(status == want && !w.leaks(body), "%s, for the admin: got %d %.500s", page.Path, status, body)
	}
}
