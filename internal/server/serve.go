package server

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/rpc"
)

const headerTimeout = 10 * time.Second

// Serve answers on a listener until ctx ends, and closes it. With no certificates it speaks plain HTTP only.
// With them it speaks TLS, and sends plain HTTP there unless server.insecure is set.
func (s *Server) Serve(ctx context.Context, listener net.Listener, certificates *Certificates) error {
	httpServer := &http.Server{
		Handler: s.Handler(), ReadHeaderTimeout: headerTimeout, ReadTimeout: cmp.Or(s.readTimeout, time.Minute), IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 256 << 10, Protocols: &http.Protocols{},
		BaseContext: func(net.Listener) context.Context { return context.WithValue(context.Background(), servingKey{}, ctx) },
		// Pings find a dead client, and keep a load balancer from dropping a quiet gRPC stream.
		HTTP2:    &http.HTTP2Config{SendPingTimeout: 30 * time.Second, WriteByteTimeout: time.Minute},
		ErrorLog: slog.NewLogLogger(cmp.Or(s.Log, slog.New(slog.DiscardHandler)).Handler(), slog.LevelDebug),
	}
	httpServer.Protocols.SetHTTP1(true)
	httpServer.Protocols.SetHTTP2(true)
	httpServer.Protocols.SetUnencryptedHTTP2(true)
	if certificates != nil {
		httpServer.Handler = s.preferTLS(httpServer.Handler)
		listener = sniff(ctx, listener, &tls.Config{GetCertificate: certificates.get, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}})
	}
	defer context.AfterFunc(ctx, func() { _ = httpServer.Close() })()
	if err := httpServer.Serve(listener); ctx.Err() == nil {
		return fmt.Errorf("serve: %w", err)
	}
	return nil
}

func (s *Server) isProbe(r *http.Request) bool {
	return s.path(r) == rpc.HealthPage.Path || s.path(r) == rpc.ReadyPage.Path
}

// preferTLS lets only the health checks through in the clear, since probes often come that way.
func (s *Server) preferTLS(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.TLS != nil || s.settings().Serving.Insecure || s.isProbe(r):
			next.ServeHTTP(w, r)
		case s.Settings != nil && s.Settings() == nil:
			refuse(w, r, rpc.Errorf(rpc.Unavailable, "the server is not ready; see its /healthz"))
		case isGRPC(r) || r.Host == "" || !strings.HasPrefix(r.URL.Path, "/"):
			refuse(w, r, rpc.Errorf(rpc.FailedPrecondition, "this port speaks TLS: drop --plaintext or, behind a proxy that ends TLS, set server.insecure in argocd-cmd-params-cm"))
		default:
			w.Header().Set("Location", "https://"+r.Host+r.URL.RequestURI())
			reply(w, http.StatusTemporaryRedirect, "this port speaks HTTPS; behind a proxy that ends TLS, set server.insecure in argocd-cmd-params-cm")
		}
	})
}

// sniffer tells TLS from plain HTTP by a connection's first byte. It waits for that apart from Accept, so that a silent client holds up nobody.
type sniffer struct {
	net.Listener
	config *tls.Config
	ready  chan accepted
	closed <-chan struct{}
	stop   context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

// tlsHandshake is the type of a TLS client's first record.
const tlsHandshake = 0x16

func sniff(ctx context.Context, listener net.Listener, config *tls.Config) net.Listener {
	ctx, stop := context.WithCancel(ctx)
	s := &sniffer{listener, config, make(chan accepted), ctx.Done(), stop}
	go func() {
		for ctx.Err() == nil {
			// http.Server decides whether to go on after an error, and how soon.
			if conn, err := listener.Accept(); err != nil {
				s.offer(accepted{err: err})
			} else {
				go s.greet(conn)
			}
		}
	}()
	return s
}

func (s *sniffer) greet(raw net.Conn) {
	first := make([]byte, 1)
	err := raw.SetReadDeadline(time.Now().Add(headerTimeout))
	if err == nil {
		_, err = io.ReadFull(raw, first)
	}
	var conn net.Conn = peeked{raw, io.MultiReader(bytes.NewReader(first), raw)}
	if first[0] == tlsHandshake {
		conn = tls.Server(conn, s.config)
	}
	if errors.Join(err, raw.SetReadDeadline(time.Time{})) != nil || !s.offer(accepted{conn: conn}) {
		_ = raw.Close() // Nothing was sent on it.
	}
}

func (s *sniffer) offer(a accepted) bool {
	select {
	case s.ready <- a:
		return true
	case <-s.closed:
		return false
	}
}

func (s *sniffer) Accept() (net.Conn, error) {
	select {
	case a := <-s.ready:
		return a.conn, a.err
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

func (s *sniffer) Close() error {
	s.stop()
	return s.Listener.Close()
}

// peeked is a connection with its first byte put back.
type peeked struct {
	net.Conn
	whole io.Reader
}

func (p peeked) Read(data []byte) (int, error) { return p.whole.Read(data) }
