package linktest

import (
	"crypto/tls"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/moorcd/moor/test/certs"
)

// Line stands in front of a hub, as a load balancer does that ends TLS, and can be cut. Nobody trusts its certificate.
type Line struct {
	// URL is where it listens.
	URL string

	mu     sync.Mutex
	target string
	cut    bool
	conns  map[net.Conn]bool
	// carried is all that has passed, either way, with TLS taken off.
	carried strings.Builder
}

// NewLine returns a line to the plain HTTP server at a URL. It lasts until the test ends.
func NewLine(t testing.TB, target string) *Line {
	t.Helper()
	config := certs.New(t).ServerConfig("ingress.example.com")
	config.NextProtos = nil
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	if err != nil {
		t.Fatal(err)
	}
	l := &Line{URL: "https://" + listener.Addr().String(), conns: map[net.Conn]bool{}}
	l.Point(target)
	t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go l.relay(near)
		}
	}()
	return l
}

func (l *Line) relay(near net.Conn) {
	defer near.Close()
	l.mu.Lock()
	target, cut := l.target, l.cut
	l.conns[near] = true
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.conns, near)
	}()
	if cut {
		return
	}
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, io.TeeReader(near, tap{l}))
	}()
	_, _ = io.Copy(near, io.TeeReader(far, tap{l}))
}

type tap struct{ *Line }

func (t tap) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.carried.Write(data)
}

// Carried returns all that the line has seen, in the clear.
func (l *Line) Carried() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.carried.String()
}

// Cut breaks all connections, and each new one until Mend.
func (l *Line) Cut() { l.reset(func() { l.cut = true }) }

// Mend undoes Cut.
func (l *Line) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut = false
}

// Point breaks all connections, and has new ones go to another server.
func (l *Line) Point(target string) {
	l.reset(func() { l.target = strings.TrimPrefix(target, "http://") })
}

func (l *Line) reset(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	for conn := range l.conns {
		_ = conn.(*tls.Conn).NetConn().Close()
	}
}
