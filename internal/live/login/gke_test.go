package login

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func grant(w http.ResponseWriter, token string) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, token)
}

func testPublicKey(*jwt.Token) (any, error) { return testKey().Public(), nil }

func (s *scene) serveGoogle() {
	s.cloud.HandleFunc("GET /computeMetadata/v1/instance/service-accounts/default/token", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Metadata-Flavor") != "Google" || !strings.HasSuffix(r.FormValue("scopes"), "/userinfo.email") {
			w.WriteHeader(http.StatusForbidden)
		}
		grant(w, "workload")
	})
	s.cloud.HandleFunc("POST /google", func(w http.ResponseWriter, r *http.Request) {
		claims := jwt.MapClaims{}
		_, err := jwt.ParseWithClaims(r.FormValue("assertion"), claims, testPublicKey, jwt.WithAudience(s.googleTokens))
		switch {
		case err == nil && claims["scope"] == strings.Join(googleScopes, " "):
			grant(w, fmt.Sprint(claims["iss"]))
		case r.FormValue("refresh_token") == "good":
			grant(w, "user")
		case r.FormValue("subject_token") != "":
			grant(w, "federated-"+r.FormValue("subject_token"))
		default:
			http.Error(w, "cannot use "+r.FormValue("refresh_token"), http.StatusBadRequest)
		}
	})
	s.cloud.HandleFunc("POST /impersonate", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(object{"accessToken": "robot for " + r.Header.Get("Authorization"), "expireTime": time.Now().Add(time.Hour)})
	})
}

func TestGKE(t *testing.T) {
	const (
		named    = "GOOGLE_APPLICATION_CREDENTIALS=<dir>/key.json"
		external = `{"type": "external_account", "audience": "pool", "subject_token_type": "jwt", "token_url": "<secure>/google", `
	)
	for name, c := range map[string]struct{ env, path, file, want string }{
		"metadata server":  {"", "key.json", "", "workload"},
		"its address":      {"GCE_METADATA_HOST=<host>", "key.json", "", "workload"},
		"key file":         {named, "key.json", fmt.Sprintf(`{"type": "service_account", "client_email": "moor@p.test", "private_key": %q}`, keyPEM()), "moor@p.test"},
		"gcloud's file":    {"", ".config/gcloud/application_default_credentials.json", `{"type": "authorized_user", "refresh_token": "good"}`, "user"},
		"external account": {named, "key.json", external + `"credential_source": {"file": "<dir>/token"}}`, "federated-jwt"},
		"impersonation": {
			named, "key.json", external + `"credential_source": {"file": "<dir>/token"}, "service_account_impersonation_url": "<secure>/impersonate"}`,
			"robot for Bearer federated-jwt",
		},
		"executable":       {named, "key.json", external + `"credential_source": {"executable": {"command": "true"}}}`, "error: executable is not supported"},
		"absent file":      {named, "other.json", "", "error: GOOGLE_APPLICATION_CREDENTIALS: stat <dir>/key.json"},
		"key for its path": {`GOOGLE_APPLICATION_CREDENTIALS={"private_key":"hunter2"}`, "key.json", "", "error: is not the path of a file"},
		"not JSON":         {named, "key.json", "hunter2", "error: not a credentials file"},
		"unknown type":     {named, "key.json", `{"type": "hunter2"}`, "error: type must be"},
		"refused":          {named, "key.json", `{"type": "authorized_user", "refresh_token": "hunter2"}`, "error: cannot use (hidden)"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.serveGoogle()
			s.write("token", "jwt")
			s.write(c.path, c.file)
			got, err := s.who(s.helper("gcp", c.env))
			s.expect(got, err, c.want)
		})
	}
}
