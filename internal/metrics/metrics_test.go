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
	m.Handler().ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/", http.NoBody))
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
