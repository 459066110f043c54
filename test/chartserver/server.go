// Package chartserver is a Helm repository on loopback, for tests.
package chartserver

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// Front is the part of a test server that notes requests and lets a test come between.
type Front struct {
	// URL is the server's address, and Host that without its scheme.
	URL, Host string

	mu       sync.Mutex
	requests []string
	wrap     func(http.Handler) http.Handler
}

// Listen serves a handler until the test ends, over TLS unless config is nil.
func Listen(t testing.TB, config *tls.Config, handler http.Handler) *Front {
	f := &Front{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		f.requests = append(f.requests, r.Method+" "+r.URL.Path)
		next := handler
		if f.wrap != nil {
			next = f.wrap(next)
		}
		f.mu.Unlock()
		next.ServeHTTP(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if server.TLS = config; config == nil {
		server.Start()
	} else {
		server.StartTLS()
	}
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	f.URL, f.Host = server.URL, server.Listener.Addr().String()
	return f
}

// Requests returns how many have arrived whose method and path, as in "GET /index.yaml", hold a text.
func (f *Front) Requests(text string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(f.requests), func(r string) bool { return !strings.Contains(r, text) }))
}

// Intercept puts a handler in front of the server for later requests. Nil removes it.
func (f *Front) Intercept(wrap func(next http.Handler) http.Handler) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.wrap = wrap
}

// Fail answers all later requests with a status, until Intercept(nil).
func (f *Front) Fail(status int) {
	f.Intercept(func(http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
	})
}

// Server is a running repository. It honours If-None-Match.
type Server struct {
	*Front

	mu                 sync.Mutex
	files              map[string][]byte
	entries            map[string][]Entry
	username, password string
}

// Entry is one version of a chart in the index.
type Entry struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
	Digest  string   `json:"digest,omitempty"`
}

// Start runs an empty repository until the test ends, over TLS unless config is nil.
func Start(t testing.TB, config *tls.Config) *Server {
	s := &Server{files: map[string][]byte{}, entries: map[string][]Entry{}}
	s.Front = Listen(t, config, http.HandlerFunc(s.serve))
	return s
}

// RequireAuth makes the server refuse requests without this login.
func (s *Server) RequireAuth(username, password string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.username, s.password = username, password
}

// Put serves a file at a path, which has no leading slash.
func (s *Server) Put(path string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files["/"+path] = content
}

// Publish serves what Chart returns, and lists it by a relative URL.
func (s *Server) Publish(name, version string, files Files) Entry {
	archive, path := Chart(name, version, files), "charts/"+name+"-"+version+".tgz"
	entry := Entry{Name: name, Version: version, URLs: []string{path}, Digest: fmt.Sprintf("%x", sha256.Sum256(archive))}
	s.Put(path, archive)
	s.List(entry)
	return entry
}

// List puts an entry into the index, in place of any of its version.
func (s *Server) List(entry Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries[entry.Name] = append(slices.DeleteFunc(s.entries[entry.Name], func(e Entry) bool { return e.Version == entry.Version }), entry)
	// Strings, maps and slices always marshal.
	s.files["/index.yaml"], _ = yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": s.entries})
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	username, password, _ := r.BasicAuth()
	s.mu.Lock()
	content, found := s.files[r.URL.Path]
	admitted := s.password == "" || username == s.username && password == s.password
	s.mu.Unlock()
	switch {
	case !admitted:
		w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
		// Real servers echo logins too, and a client must not pass that on.
		http.Error(w, "no access for "+username+":"+password, http.StatusUnauthorized)
	case !found:
		http.NotFound(w, r)
	default:
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}
