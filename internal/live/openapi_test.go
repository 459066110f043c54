package live

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

func TestOpenAPILeavesOutOnlyWhatIsUnavailable(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/openapi/v3":
			_, _ = io.WriteString(w, `{"paths": {"apis/down.io/v1": {}, "apis/closed.io/v1": {}, "api/v1": {}, "apis/down.io": {}, "version": {}}}`)
		case "/openapi/v3/api/v1":
			_, _ = io.WriteString(w, "core")
		case "/openapi/v3/apis/down.io/v1":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	cluster, err := Connect(t.Context(), &rest.Config{Host: server.URL}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	all, err := cluster.OpenAPI(t.Context(), func(group string) bool { return group != "closed.io" })
	var got strings.Builder
	for _, schemas := range all {
		fmt.Fprintf(&got, "%s=%s;", schemas.GroupVersion, schemas.Document)
	}
	if want := "v1=core;down.io/v1=;"; err != nil || got.String() != want {
		t.Errorf("got %s, %v; want %s", &got, err, want)
	}
	if _, err := cluster.OpenAPI(t.Context(), func(string) bool { return true }); err == nil || !strings.Contains(err.Error(), "closed.io/v1") {
		t.Errorf("got %v, want an error that names the forbidden group", err)
	}
}
