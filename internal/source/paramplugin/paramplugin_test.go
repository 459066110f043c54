package paramplugin

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/moorcd/moor/api/argo"
)

const token = "s3cret-t0ken"

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func call(t *testing.T, handler http.HandlerFunc, changes map[string]string) ([]map[string]any, error) {
	data := map[string]string{"baseUrl": serve(t, handler) + "/hook/", "token": "$plugin.token"}
	maps.Copy(data, changes)
	g := &argo.PluginGenerator{
		ConfigMapRef: argo.PluginConfigMapRef{Name: "plugin"},
		Input:        argo.PluginInput{Parameters: argo.PluginParameters{"tiers": {Raw: []byte(`[1,"a"]`)}}},
	}
	return Call(t.Context(), "shops", g, Access{
		ConfigMap: func(context.Context, string) (map[string]string, error) { return data, nil },
		Secret: func(_ context.Context, name, key string) (string, error) {
			if place := name + " " + key; place != "argocd-secret plugin.token" && place != "own key" {
				return "", fmt.Errorf("no key %s in Secret %s", key, name)
			}
			return token + "\n", nil
		},
	})
}

func respond(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestCall(t *testing.T) {
	for _, c := range []struct {
		token, list string
		want        []map[string]any
	}{
		{"$plugin.token", `[{"name": "a", "size": {"cpu": 2}}]`, []map[string]any{{"name": "a", "size": map[string]any{"cpu": 2.0}}}},
		{"$own:key", "[]", nil},
		{"$own:key", "null", nil},
	} {
		got, err := call(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			const want = `POST /hook/api/v1/getparams.execute Bearer ` + token + ` {"applicationSetName":"shops","input":{"parameters":{"tiers":[1,"a"]}}}`
			if asked := fmt.Sprintf("%s %s %s %s", r.Method, r.RequestURI, r.Header.Get("Authorization"), body); asked != want {
				t.Errorf("the plugin was asked %s, want %s", asked, want)
			}
			respond(200, `{"output": {"parameters": `+c.list+`}}`)(w, r)
		}, map[string]string{"token": c.token})
		if diff := cmp.Diff(c.want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", c.list, err, diff)
		}
	}
}

func TestFailures(t *testing.T) {
	const noList = "is not JSON with a list of objects"
	unasked := func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }
	for _, c := range []struct {
		handler http.HandlerFunc
		changes map[string]string
		want    string
	}{
		{respond(200, ""), nil, noList},
		{respond(200, "{}"), nil, noList},
		{respond(200, `{"output": {}}`), nil, noList},
		{respond(200, `{"output": {"parameters": [null]}}`), nil, noList},
		{respond(200, `{"output": {"parameters": [{}`), nil, noList},
		{respond(200, "<html>"+token), nil, noList},
		{respond(200, strings.Repeat(" ", maxAnswer+1)), nil, "larger than 32 MiB"},
		{respond(403, token), nil, "authentication failed with the credentials of Secret argocd-secret"},
		{respond(500, token), nil, "HTTP 500"},
		{http.RedirectHandler(serve(t, unasked), http.StatusTemporaryRedirect).ServeHTTP, nil, "HTTP 307"},
		{func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}, map[string]string{"requestTimeout": "1"}, "no answer within the requestTimeout of 1s"},
		{unasked, map[string]string{"token": token}, "ConfigMap plugin: token must point to a Secret"},
		{unasked, map[string]string{"token": "$own:none"}, "no key none in Secret own"},
		{unasked, map[string]string{"baseUrl": ""}, "baseUrl is not an http or https URL"},
		{unasked, map[string]string{"requestTimeout": "5s"}, "requestTimeout is not a whole number"},
	} {
		if got, err := call(t, c.handler, c.changes); got != nil || err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v and the error %v, want only an error with %q and no token", got, err, c.want)
		}
	}
}
