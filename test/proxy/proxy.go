// Package proxy is an HTTP proxy on loopback, for tests. It forwards plain
// requests and opens tunnels for CONNECT.
//
// It reaches 127.0.0.1 and nothing else. Every name that ends in .test leads
// there too, so a server under such a name is reachable only through the proxy.
package proxy

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Proxy is a running proxy.
type Proxy struct {
	// URL is its address, without a login.
	URL string

	ctx     context.Context
	forward http.Handler

	mu       sync.Mutex
	login    string
	requests []string
}

// Start runs a proxy until the test ends.
func Start(t testing.TB) *Proxy { return StartTLS(t, nil) }

// StartTLS is Start for a proxy that is itself reached over TLS.
func StartTLS(t testing.TB, config *tls.Config) *Proxy {
	quiet := log.New(io.Discard, "", 0)
	p := &Proxy{ctx: t.Context(), forward: &httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, FlushInterval: -1, ErrorLog: quiet,
		Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true, DisableCompression: true},
	}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	server.Config.ErrorLog, server.TLS = quiet, config
	if config == nil {
		server.Start()
	} else {
		server.StartTLS()
	}
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.URL = server.URL
	return p
}

// RequireAuth makes the proxy refuse requests without this login.
func (p *Proxy) RequireAuth(username, password string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.login = "Basic " + base64.StdEncoding.EncodeToString([]byte(username+":"+password))
}

// URLWith returns URL with a login in it.
func (p *Proxy) URLWith(username, password string) string {
	return strings.Replace(p.URL, "://", "://"+username+":"+password+"@", 1)
}

// Requests returns those that were let through, such as "CONNECT git.test:443" or "GET http://git.test/path".
func (p *Proxy) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *Proxy) admit(r *http.Request) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.login != "" && r.Header.Get("Proxy-Authorization") != p.login {
		return false
	}
	p.requests = append(p.requests, r.Method+" "+r.RequestURI)
	return true
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case !p.admit(r):
		w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	default:
		p.forward.ServeHTTP(w, r)
	}
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	server, err := dial(r.Context(), "tcp", r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = server.Close() }()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()
	defer context.AfterFunc(p.ctx, func() { _ = server.Close() })()
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || host != "127.0.0.1" && host != "localhost" && !strings.HasSuffix(host, ".test") {
		return nil, fmt.Errorf("%s is not on this machine", address)
	}
	return (&net.Dialer{}).DialContext(ctx, network, "127.0.0.1:"+port)
}
