// Package gitserver serves Git repositories on loopback with git's own programs,
// over HTTP, HTTPS and SSH, for tests and the demo.
package gitserver

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const maxRequestBytes = 256 << 20

// Server serves the repositories in one folder, for fetching and pushing.
type Server struct {
	// URL is the server's address, such as http://127.0.0.1:41234.
	URL string

	dir      string
	backend  http.Handler
	http     *http.Server
	requests atomic.Int64

	mu    sync.Mutex
	repos map[string]*Repo
	wrap  func(next http.Handler) http.Handler
}

// Start serves the repositories in dir, which it creates, on a free loopback port.
func Start(dir string) (*Server, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("start Git server: %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, fmt.Errorf("start Git server: %w", err)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, fmt.Errorf("start Git server: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start Git server: %w", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), dir: dir, repos: map[string]*Repo{}}
	s.backend = &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Dir: dir,
		// The backend accepts pushes from any named user.
		Env:    append(isolation(), "GIT_PROJECT_ROOT="+dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=git"),
		Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
	}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.http.Serve(listener) }() // It returns when Close is called.
	return s, nil
}

// Close stops the server and leaves the repositories on disk.
func (s *Server) Close() error { return s.http.Close() }

// Requests returns how many HTTP requests have arrived.
func (s *Server) Requests() int { return int(s.requests.Load()) }

// Intercept puts a handler in front of the server, to watch, delay or fail
// requests. Nil removes it.
func (s *Server) Intercept(wrap func(next http.Handler) http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wrap = wrap
}

// Repo returns the repository of that name. The first call creates it, empty
// and with main as its default branch.
func (s *Server) Repo(name string) (*Repo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if repo, ok := s.repos[name]; ok {
		return repo, nil
	}
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("repository name %q leaves the server's folder", name)
	}
	repo := &Repo{URL: s.URL + "/" + name + ".git", Dir: filepath.Join(s.dir, name+".git"), name: name}
	if err := os.MkdirAll(repo.Dir, 0o750); err != nil {
		return nil, fmt.Errorf("create repository %s: %w", name, err)
	}
	if _, err := repo.Git("init", "--quiet", "--bare", "--template=", "--initial-branch=main"); err != nil {
		return nil, err
	}
	s.repos[name] = repo
	return repo, nil
}

// ServeHTTP lets a test offer the repositories at another address.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	s.mu.Lock()
	wrap := s.wrap
	s.mu.Unlock()
	var handler http.Handler = http.HandlerFunc(s.serve)
	if wrap != nil {
		handler = wrap(handler)
	}
	handler.ServeHTTP(w, r)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	name, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/info/refs")
	name, _, _ = strings.Cut(name, "/git-upload-pack")
	name, _, _ = strings.Cut(name, "/git-receive-pack")
	repo := s.find(name)
	if repo == nil {
		http.NotFound(w, r)
		return
	}
	if !repo.admits(r) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "authentication required", http.StatusUnauthorized)
		return
	}
	// CGI needs the length of a body, and git sends large ones in chunks.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	s.backend.ServeHTTP(w, r)
}

// find returns the repository at a path, or nil.
func (s *Server) find(path string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repos[strings.TrimSuffix(strings.TrimPrefix(path, "/"), ".git")]
}

// ServeTLS serves a handler, such as a Server, over HTTPS on loopback until the test ends. It returns the address.
func ServeTLS(t testing.TB, handler http.Handler, config *tls.Config) string {
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.EnableHTTP2, server.Config.ErrorLog = config, true, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// isolation keeps git from reading the configuration of the machine and its user.
func isolation() []string {
	return []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "LC_ALL=C"}
}
