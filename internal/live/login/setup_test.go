package login

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/settings"
)

// TestMain leaves no way to a real cloud: a test gets its machine from newScene or not at all.
func TestMain(m *testing.M) {
	thisMachine = func() machine { panic("use the machine of a scene") }
	http.DefaultClient = &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { panic("use the client of a place") },
	}}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type object = map[string]any

// scene is a machine whose every address is a stand-in on loopback, and which can dial no other.
type scene struct {
	*testing.T
	machine
	dir string
	// plain and secure both serve cloud.
	cloud         *http.ServeMux
	plain, secure *httptest.Server
	// api answers with who is asking, and the request's body. It refuses tokens that start with "bad".
	api     *httptest.Server
	elapsed atomic.Int64
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	s := &scene{T: t, dir: t.TempDir(), cloud: http.NewServeMux()}
	s.plain, s.secure = httptest.NewServer(s.cloud), httptest.NewTLSServer(s.cloud)
	s.api = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		for _, certificate := range r.TLS.PeerCertificates {
			who += "CN=" + certificate.Subject.CommonName
		}
		if strings.HasPrefix(who, "bad") {
			w.WriteHeader(http.StatusUnauthorized)
		}
		if to := r.URL.Query().Get("redirect"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, _ = fmt.Fprintf(w, "%s%s", who, must(io.ReadAll(r.Body)))
	}))
	s.api.TLS, s.api.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequestClientCert}, log.New(io.Discard, "", 0)
	s.api.StartTLS()
	for _, server := range []*httptest.Server{s.plain, s.secure, s.api} {
		t.Cleanup(server.Close)
	}
	transport, start := s.secure.Client().Transport.(*http.Transport).Clone(), time.Now()
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != s.plain.Listener.Addr().String() && address != s.secure.Listener.Addr().String() {
			t.Errorf("%s is not a stand-in of this test", address)
			return nil, os.ErrPermission
		}
		return (&net.Dialer{}).DialContext(ctx, network, address)
	}
	s.machine = machine{
		env: map[string]string{"HOME": s.dir, "PATH": os.Getenv("PATH")}, transport: transport, limit: time.Minute,
		now:      func() time.Time { return start.Add(time.Duration(s.elapsed.Load())) },
		metadata: s.plain.URL, ecsAgent: s.plain.URL, googleTokens: s.secure.URL + "/google",
		sts:   func(string, bool) string { return s.secure.URL + "/sts" },
		entra: func(string) string { return s.secure.URL },
	}
	return s
}

func (s *scene) pass(d time.Duration) { s.elapsed.Add(int64(d)) }

// expand fills in the scene's folder and addresses.
func (s *scene) expand(text string) string {
	return strings.NewReplacer("<dir>", s.dir, "<plain>", s.plain.URL, "<secure>", s.secure.URL, "<host>", s.plain.Listener.Addr().String()).Replace(text)
}

func (s *scene) write(name, content string) {
	path := filepath.Join(s.dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(s.expand(content)), 0o600))
}

// variables reads "A=b C=d".
func (s *scene) variables(text string) map[string]string {
	env := map[string]string{}
	for entry := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = s.expand(value)
	}
	return env
}

func (s *scene) ca() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.api.Certificate().Raw})
}

func clusterOf(server string, config object) settings.Cluster {
	return settings.ParseClusters([]settings.Secret{{
		Name: "prod", Labels: map[string]string{settings.SecretTypeLabel: settings.ClusterSecret},
		Data: map[string][]byte{"server": []byte(server), "config": must(json.Marshal(config))},
	}})[0]
}

// client returns a client of the stand-in API server, for a Secret with that config.
func (s *scene) client(config object) (*http.Client, error) {
	if config["tlsClientConfig"] == nil {
		config["tlsClientConfig"] = object{"caData": s.ca()}
	}
	made, err := s.config(clusterOf(s.api.URL, config), nil)
	if err != nil {
		return nil, err
	}
	return rest.HTTPClientFor(made)
}

func (s *scene) post(client *http.Client, path, body string) (string, error) {
	response, err := client.Post(s.api.URL+path, "text/plain", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("status %d", response.StatusCode)
	}
	return string(must(io.ReadAll(response.Body))), nil
}

// who returns what the API server sees of a Secret's login.
func (s *scene) who(config object) (string, error) {
	client, err := s.client(config)
	if err != nil {
		return "", err
	}
	return s.post(client, "", "")
}

// helper is a config that calls argocd-k8s-auth.
func (s *scene) helper(args, env string) object {
	return object{"execProviderConfig": object{"command": "/usr/local/bin/argocd-k8s-auth", "args": strings.Fields(s.expand(args)), "env": s.variables(env)}}
}

// expect checks an outcome. A want that starts with "error: " is part of an error. All secrets of the tests have hunter2 in them.
func (s *scene) expect(got string, err error, want string) {
	s.Helper()
	switch part, fails := strings.CutPrefix(s.expand(want), "error: "); {
	case !fails && (err != nil || got != part):
		s.Errorf("got %q, %v; want %q", got, err, part)
	case fails && (err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "hunter2")):
		s.Errorf("got %q, %v; want an error with %q and no secret", got, err, part)
	}
}

var testKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func keyPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(testKey()))})
}

func certPEM(name string) []byte {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour)}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, testKey().Public(), testKey()))})
}
