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

func (s *scene) serveAzure() {
	s.cloud.HandleFunc("GET /metadata/identity/oauth2/token", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Metadata") != "true" || r.FormValue("api-version") != "2018-02-01" {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = fmt.Fprintf(w, `{"access_token": "node %s %s", "expires_in": "86400", "expires_on": "%d"}`,
			r.FormValue("client_id"), r.FormValue("resource"), s.now().Add(time.Hour).Unix())
	})
	s.cloud.HandleFunc("POST /{tenant}/oauth2/v2.0/token", func(w http.ResponseWriter, r *http.Request) {
		proof := r.PostFormValue("client_secret")
		if strings.HasSuffix(r.PostFormValue("client_assertion_type"), ":jwt-bearer") {
			proof = r.PostFormValue("client_assertion")
		}
		signed, err := jwt.Parse(proof, testPublicKey, jwt.WithAudience(s.secure.URL+r.URL.Path), jwt.WithSubject("app"), jwt.WithExpirationRequired())
		if err == nil && signed.Header["x5t#S256"] != nil {
			proof = "certificate"
		}
		if proof == "hunter2" || r.PostFormValue("grant_type") != "client_credentials" {
			w.WriteHeader(http.StatusUnauthorized)
			_ = json.NewEncoder(w).Encode(object{"error": "invalid_client", "error_description": "AADSTS7000215: " + proof + " is wrong. Trace ID: hunter2"})
			return
		}
		grant(w, strings.Join([]string{r.PathValue("tenant"), r.PostFormValue("client_id"), proof, r.PostFormValue("scope")}, " "))
	})
}

func TestAKS(t *testing.T) {
	const (
		app   = "AZURE_TENANT_ID=corp AZURE_CLIENT_ID=app "
		spn   = app + "AAD_LOGIN_METHOD=spn "
		scope = " 6dae42f8-4368-4678-94ff-3960e28e3630/.default"
	)
	for name, c := range map[string]struct{ env, want string }{
		"workload identity":   {app + "AZURE_FEDERATED_TOKEN_FILE=<dir>/token AZURE_AUTHORITY_HOST=<secure>/", "corp app jwt" + scope},
		"secret":              {spn + "AZURE_CLIENT_SECRET=a&b~c", "corp app a&b~c" + scope},
		"kubelogin's names":   {"AAD_LOGIN_METHOD=spn AZURE_TENANT_ID=corp AAD_SERVICE_PRINCIPAL_CLIENT_ID=old AAD_SERVICE_PRINCIPAL_CLIENT_SECRET=s", "corp old s" + scope},
		"another application": {spn + "AZURE_CLIENT_SECRET=s AAD_SERVER_APPLICATION_ID=api://own/", "corp app s api://own/.default"},
		"certificate":         {spn + "AZURE_CLIENT_SECRET=s AZURE_CLIENT_CERTIFICATE_PATH=<dir>/pair.pem", "corp app certificate" + scope},
		"managed identity":    {app + "AAD_LOGIN_METHOD=msi", "node app " + aksApplication},

		"wrong secret":      {spn + "AZURE_CLIENT_SECRET=hunter2", "error: answered 401: invalid_client: AADSTS7000215: (hidden) is wrong."},
		"no secret":         {spn, "error: neither AZURE_CLIENT_SECRET nor"},
		"no key":            {spn + "AZURE_CLIENT_CERTIFICATE_PATH=<dir>/cert.pem", "error: does not hold an RSA key"},
		"not a certificate": {spn + "AZURE_CLIENT_CERTIFICATE_PATH=<dir>/token", "error: neither PEM nor a PFX"},
		"no token file":     {app, "error: AZURE_FEDERATED_TOKEN_FILE is not set"},
		"no client":         {"", "error: AZURE_CLIENT_ID is not set"},
		"tenant is no path": {spn + "AZURE_TENANT_ID=../a", "error: AZURE_TENANT_ID must be"},
		"no TLS":            {spn + "AZURE_CLIENT_SECRET=hunter2 AZURE_AUTHORITY_HOST=<plain>", "error: must be an https URL"},
		"needs a person":    {"AAD_LOGIN_METHOD=devicecode", "error: must be workloadidentity, spn or msi"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.serveAzure()
			s.write("token", "jwt\n")
			s.write("cert.pem", string(certPEM("app")))
			s.write("pair.pem", string(keyPEM())+string(s.ca())+string(certPEM("app")))
			got, err := s.who(s.helper("azure", c.env))
			s.expect(got, err, c.want)
		})
	}
}

func TestAManagedIdentitysTokenEndsWhenAzureSays(t *testing.T) {
	s := newScene(t)
	s.serveAzure()
	token := must(aks{s.with(s.variables("AAD_LOGIN_METHOD=msi"))}.token(t.Context()))
	if want := s.now().Add(time.Hour).Unix(); token.expiry.Unix() != want {
		t.Errorf("ends at %d, want %d", token.expiry.Unix(), want)
	}
}
