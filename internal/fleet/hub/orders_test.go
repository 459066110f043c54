package hub

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

func TestOnlyTheLoginsOfLiveAppsGoDown(t *testing.T) {
	secret := func(role, url, password, project string) settings.Secret {
		return settings.Secret{Name: password, Labels: map[string]string{settings.SecretTypeLabel: role}, Data: map[string][]byte{
			"url": []byte(url), "username": []byte("git"), "password": []byte(password), "project": []byte(project), "proxy": []byte("http://hidden"),
		}}
	}
	repositories := settings.ParseRepositories([]settings.Secret{
		secret(settings.RepoCredsSecret, "https://git.example/team", "template", ""),
		secret(settings.RepositorySecret, "https://git.example/team/web", "hidden-by-project", "other"),
		secret(settings.RepositorySecret, "https://git.example/unused", "hidden-unused", ""),
		secret(settings.RepositorySecret, "https://git.example/frozen", "hidden-frozen", ""),
	})
	live, twin, frozen := newScene(t), newScene(t), newScene(t)
	twin.name = "twin"
	frozen.name, frozen.held, frozen.app.Spec.Source.RepoURL = "frozen", "held", "https://git.example/frozen"
	w, courses := plainWorld(), []*course{&live.course, &twin.course, &frozen.course}
	without := w.orders(courses, nil, nil)
	if a := without.Assignment; a.Credentials != nil || !a.Withheld {
		t.Errorf("got %+v", a)
	}
	w.repositories = &repositories
	with := w.orders(courses, nil, nil)
	if got := fmt.Sprintf("%s", with.Assignment.Credentials); got != "[{default map[password:template type:git url:https://git.example/team/web username:git]}]" {
		t.Error(got)
	}
	if with.Digest == without.Digest || with.Digest != w.orders([]*course{courses[2], courses[0], courses[1]}, nil, nil).Digest {
		t.Error("the digest does not follow the assignment alone")
	}
}

func TestWhatIsAboutTheHubsObjectStaysThere(t *testing.T) {
	s := newScene(t)
	s.app.Labels = map[string]string{manifest.DefaultInstanceLabel: "hidden", "team": "shop"}
	s.app.Annotations = map[string]string{
		manifest.TrackingID: "hidden", manifest.LastApplied: "hidden", "notifications.argoproj.io/subscribe.slack": "hidden",
		depend.Annotation: "hidden, db", manifest.Protect: "true",
	}
	s.beside, s.state.Approval = []string{"db"}, &moor.Approval{By: "hidden", Project: "other"}
	app := plainWorld().assigned(&s.course)
	if text, _ := json.Marshal(app); strings.Contains(string(text), "hidden") || fmt.Sprint(app.Labels, app.Annotations) != "map[team:shop] map[moorcd.io/depends-on:db moorcd.io/protect:true]" {
		t.Errorf("got %s", text)
	}
}

func TestAnAppThatMovesTakesNoObjectAlong(t *testing.T) {
	app := newScene(t).app
	app.Finalizers = []string{argo.ResourcesFinalizerName}
	for settled, want := range map[bool]string{true: "[{web u1 []  <nil>}]", false: "[]"} {
		orders := plainWorld().orders(nil, []leaver{{app: app, settled: settled}}, nil)
		if got := fmt.Sprint(orders.Tombstones); got != want || !orders.Assignment.Apps[0].Frozen {
			t.Errorf("settled %t: got %s and %+v", settled, got, orders.Assignment)
		}
	}
}

func TestAnAppWithNowhereToGoCanBePausedAndLetGo(t *testing.T) {
	for name, c := range map[string]struct {
		deleted, held, dropped bool
		finalizers             []string
	}{
		"as it is":                 {},
		"deleted with no cascade":  {deleted: true, dropped: true},
		"deleted with its objects": {deleted: true, finalizers: []string{argo.ResourcesFinalizerName}},
		"deleted before a restore": {deleted: true, held: true},
	} {
		app := newScene(t).app
		if app.Finalizers = append(app.Finalizers, c.finalizers...); c.deleted {
			app.DeletionTimestamp = new(metav1.Now())
		}
		orders := plainWorld().orders(nil, []leaver{{app: app, pause: &moor.Pause{Reason: "typo"}, held: c.held}}, nil)
		if given := orders.Assignment.Apps[0]; (len(orders.Tombstones) == 1) != c.dropped || (given.Pause == nil) != c.dropped {
			t.Errorf("%s: got %v and %+v", name, orders.Tombstones, given)
		}
	}
}

func TestAnAppMovesOnlyToWhereItCanRun(t *testing.T) {
	edge, plain := settings.Cluster{Name: "edge", Server: "agent://edge", Agent: true}, settings.Cluster{Name: "plain", Server: "https://plain.example"}
	var enrolled, revoked moor.Agent
	if err := json.Unmarshal([]byte(`{"status": {"key": {}}}`), &enrolled); err != nil {
		t.Fatal(err)
	}
	revoked.Status.Key, revoked.Status.State = enrolled.Status.Key, moor.AgentRevoked
	for name, c := range map[string]struct {
		cluster      settings.Cluster
		agent        *moor.Agent
		permitted    string
		scoped, want bool
	}{
		"an agent":                    {edge, &enrolled, "*", false, true},
		"one that has never enrolled": {edge, &moor.Agent{}, "*", false, false},
		"one that is revoked":         {edge, &revoked, "*", false, false},
		"one that is forbidden":       {edge, &enrolled, "plain", false, false},
		"a cluster":                   {plain, nil, "plain", false, true},
		"a forbidden cluster":         {plain, nil, "edge", false, false},
		"one of no project":           {plain, nil, "*", true, false},
	} {
		project := &argo.AppProject{ObjectMeta: metav1.ObjectMeta{Name: "prod"}, Spec: argo.AppProjectSpec{
			Destinations: []argo.ApplicationDestination{{Name: c.permitted, Namespace: "shop"}}, PermitOnlyProjectScopedClusters: c.scoped,
		}}
		if got := receives(c.cluster, c.agent, project, "shop"); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestALocalAppChoosesNeitherItsProjectNorItsParent(t *testing.T) {
	agent := &moor.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: "argocd", Name: "edge"}, Spec: moor.AgentSpec{LocalProject: "seen"}}
	app := likeness(nil, agent, &wire.AppReport{
		Name: "db", Labels: map[string]string{manifest.DefaultInstanceLabel: "root", "not a key": "", "team": "shop"},
		Spec: &argo.ApplicationSpec{Project: "admin", Destination: argo.ApplicationDestination{Name: "in-cluster", Namespace: "shop"}},
	}, manifest.Tracking{})
	owner, name := moor.LocalApp(app)
	if got := fmt.Sprintln(app.Name, owner, name, app.Spec.Project, app.Spec.Destination, app.Labels); got != "edge.db edge db seen {agent://edge shop } map[team:shop]\n" {
		t.Error(got)
	}
}
