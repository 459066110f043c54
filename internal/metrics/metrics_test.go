package metrics

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
)

func TestClassify(t *testing.T) {
	for request, want := range map[string]string{
		"GET /api/v1/namespaces":                             "List namespaces",
		"GET /api/v1/namespaces/a":                           "Get namespaces",
		"GET /api/v1/secrets watch=true":                     "Watch secrets",
		"PATCH /apis/apps/v1/namespaces/a/deployments/b":     "Patch deployments",
		"DELETE /k8s/clusters/c/api/v1/namespaces/api/pods/": "Delete pods",
		"GET /apis/apps/v1":                                  " ",
		"GET /readyz":                                        " ",
	} {
		words := append(strings.Fields(request), "")
		if verb, resource := classify(words[0], words[1], words[2]); verb+" "+resource != want {
			t.Errorf("%s: got %q %q, want %q", request, verb, resource, want)
		}
	}
}

func scrape(m *Metrics) string {
	recorder := httptest.NewRecorder()
	m.Handler(Controller, API, Repositories).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/", http.NoBody))
	return recorder.Body.String()
}

func TestAppsAreShownWithoutTheirPasswordsAndOnlyWhileTheyExist(t *testing.T) {
	const url = "https://ada:hunter2@git.example.com/a.git"
	app := &argo.Application{
		ObjectMeta: metav1.ObjectMeta{Namespace: "argocd", Name: "shop", Labels: map[string]string{"a.io/team": "\"pay\"\n\xff"}},
		Spec:       argo.ApplicationSpec{Source: &argo.ApplicationSource{RepoURL: url}},
		Status: argo.ApplicationStatus{
			Resources:      []argo.ResourceStatus{{Status: "OutOfSync"}, {Status: "Synced"}},
			Conditions:     []argo.ApplicationCondition{{Type: "SyncError"}, {Type: "SyncError"}},
			OperationState: &argo.OperationState{Phase: argo.OperationFailed},
		},
	}
	m, state := New("argocd"), State{Apps: []App{{Application: app, Server: "s"}}}
	if err := m.Follow(func() State { return state }, []string{"a.io/team"}); err != nil {
		t.Fatal(err)
	}
	m.Synced(app, "s")
	m.Synced(app, "s")
	m.GitRequest(url, true, time.Second, errors.New("no"))
	text := scrape(m)
	for _, want := range []string{
		`argocd_app_sync_total{dest_server="s",dry_run="false",name="shop",namespace="argocd",phase="Failed",project="default"} 2`,
		`argocd_app_condition{condition="SyncError",name="shop",namespace="argocd",project="default"} 2`,
		`moor_app_out_of_sync_objects{name="shop",namespace="argocd",project="default"} 1`,
		`argocd_app_labels{label_a_io_team="\"pay\"\n` + "\uFFFD" + `",name="shop"`,
		`git.example.com/a",sync_status="Unknown"} 1`, `git.example.com/a.git"} 1`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
	if strings.Contains(text, "hunter2") {
		t.Errorf("the password is in:\n%s", text)
	}
	state = State{}
	if m.Forget(types.NamespacedName{Namespace: "argocd", Name: "shop"}); strings.Contains(scrape(m), "shop") {
		t.Error("the app is still shown")
	}
	if err := m.Follow(nil, []string{"a.b", "a/b"}); err == nil {
		t.Error("two labels of one name were taken")
	}
}

func TestEachMetricOfArgoCDsDashboardIsServed(t *testing.T) {
	meta := metav1.ObjectMeta{Namespace: "argocd", Name: "shop"}
	app := &argo.Application{ObjectMeta: meta, Status: argo.ApplicationStatus{OperationState: &argo.OperationState{
		Phase: argo.OperationSucceeded, StartedAt: metav1.Unix(10, 0), FinishedAt: new(metav1.Unix(17, 0)),
	}}}
	app.OwnerReferences = []metav1.OwnerReference{{APIVersion: "argoproj.io/v1alpha1", Kind: "ApplicationSet", Name: "shop", Controller: new(true)}}
	m, state := New("argocd"), State{
		Leading: true, Queue: 5, Apps: []App{{Application: app, Server: "s"}},
		Sets:     []*argo.ApplicationSet{{ObjectMeta: meta}},
		Clusters: []Cluster{{Server: "s", Version: "v1", Reachable: true, Kinds: 3, Objects: 4, Connected: time.Now()}},
	}
	if err := m.Follow(func() State { return state }, nil); err != nil {
		t.Fatal(err)
	}
	m.Synced(app, "s")
	m.Reconciled("argocd", "s", 9*time.Second)
	m.GitRequest("https://git.example.com/a", true, time.Second, errors.New("no"))
	text := scrape(m)
	for _, want := range []string{
		`argocd_app_reconcile_bucket{dest_server="s",namespace="argocd",le="0.25"} 0`, `argocd_app_reconcile_bucket{dest_server="s",namespace="argocd",le="16"} 1`,
		`argocd_app_sync_duration_seconds_total{dest_server="s",name="shop",namespace="argocd",project="default"} 7`,
		`argocd_git_request_duration_seconds_sum{repo="https://git.example.com/a",request_type="fetch"} 1`, `argocd_git_fetch_fail_total{repo="https://git.example.com/a"} 1`,
		`argocd_cluster_connection_status{k8s_version="v1",server="s"} 1`, `argocd_cluster_api_resource_objects{server="s"} 4`, `argocd_cluster_cache_age_seconds{server="s"}`,
		`argocd_appset_info{name="shop",namespace="argocd",`, `argocd_appset_owned_applications{name="shop",namespace="argocd"} 1`, `workqueue_depth{name=`,
	} {
		if !strings.Contains(text, "\n"+want) {
			t.Errorf("no %s", want)
		}
	}
}

func TestAnSSHRepositoryHasArgoCDsLabel(t *testing.T) {
	m, app := New("argocd"), &argo.Application{Spec: argo.ApplicationSpec{Source: &argo.ApplicationSource{RepoURL: "git@git.example.com:team/Shop.git"}}}
	if err := m.Follow(func() State { return State{Apps: []App{{Application: app}}} }, nil); err != nil {
		t.Fatal(err)
	}
	if text := scrape(m); !strings.Contains(text, `repo="git@git.example.com/team/shop"`) {
		t.Errorf("got:\n%s", text)
	}
}
