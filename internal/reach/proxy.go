package reach

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"
)

// proxyRefusal is the status with which a proxy turned a request down.
type proxyRefusal int

func (r proxyRefusal) Error() string { return fmt.Sprintf("the proxy answered HTTP %d", int(r)) }

func parseProxy(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	// The parser's error would quote the password.
	if err != nil || proxy.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errors.New("proxy is not an http, https or socks5 URL")
	}
	return proxy, nil
}

// proxyFunc returns what picks the proxy for a URL. The environment's is never
// used for loopback. A repository's own is, since it was set for that one URL.
func (a Access) proxyFunc() (func(*url.URL) (*url.URL, error), error) {
	if a.Proxy == "" {
		return httpproxy.FromEnvironment().ProxyFunc(), nil
	}
	proxy, err := parseProxy(a.Proxy)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Origin(), err)
	}
	pick := (&httpproxy.Config{HTTPProxy: proxy.String(), HTTPSProxy: proxy.String(), NoProxy: a.NoProxy}).ProxyFunc()
	return func(target *url.URL) (*url.URL, error) {
		ip, _ := netip.ParseAddr(target.Hostname())
		if (target.Hostname() == "localhost" || ip.IsLoopback()) && !excepted(a.NoProxy, target, ip) {
			return proxy, nil
		}
		return pick(target)
	}, nil
}

// ProxyFor returns the proxy that a server is reached through, or nil. For the scheme ssh it is that of Dial.
func (a Access) ProxyFor(server *url.URL) (*url.URL, error) {
	if server.Scheme == "ssh" {
		if a.Proxy == "" {
			return nil, nil
		}
		server = &url.URL{Scheme: "https", Host: server.Host}
	}
	pick, err := a.proxyFunc()
	if err != nil {
		return nil, err
	}
	return pick(server)
}

// excepted reports whether a noProxy list names a loopback address.
func excepted(list string, target *url.URL, ip netip.Addr) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(entry string) bool {
		entry = strings.TrimSpace(entry)
		network, _ := netip.ParsePrefix(entry)
		return entry == "*" || entry == target.Host || entry == target.Hostname() || network.Contains(ip)
	})
}

func (a Access) proxyName(target *url.URL) string {
	if proxy, err := parseProxy(a.Proxy); err == nil {
		return "the proxy " + proxy.Host + " of " + a.Origin()
	}
	if proxy, _ := httpproxy.FromEnvironment().ProxyFunc()(target); proxy != nil {
		return "the proxy " + proxy.Host + " of " + strings.ToUpper(target.Scheme) + "_PROXY"
	}
	return "the proxy"
}

// Dial connects to host:port for a protocol other than HTTP, through the
// repository's own proxy if it has one. The environment's are for HTTP alone.
func (a Access) Dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	proxy, err := a.ProxyFor(&url.URL{Scheme: "ssh", Host: address})
	switch {
	case err != nil:
		return nil, err
	case proxy == nil:
		return (&net.Dialer{}).DialContext(ctx, "tcp", address)
	case strings.HasPrefix(proxy.Scheme, "socks"):
		dialer, err := socks.FromURL(proxy, socks.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", address)
	}
	conn, err := a.dialProxy(ctx, proxy)
	if err != nil {
		return nil, &net.OpError{Op: "proxyconnect", Net: "tcp", Err: err}
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	reader, err := connect(conn, proxy, address)
	if err != nil {
		_ = conn.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return tunnel{conn, reader}, nil
}

func (a Access) dialProxy(ctx context.Context, proxy *url.URL) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: connectTime}
	if proxy.Scheme == "http" {
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "80")))
	}
	config, err := a.tlsConfig(proxy.Hostname())
	if err != nil {
		return nil, err
	}
	return (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "443")))
}

// connect asks a proxy for a tunnel, and returns what reads from it.
func connect(conn net.Conn, proxy *url.URL, address string) (io.Reader, error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	answer, err := http.ReadResponse(reader, request) // The body is the tunnel.
	if err != nil {
		return nil, err
	}
	if answer.StatusCode != http.StatusOK {
		return nil, proxyRefusal(answer.StatusCode)
	}
	return reader, nil
}

// tunnel keeps what a server sent right behind the proxy's answer.
type tunnel struct {
	net.Conn
	reader io.Reader
}

func (t tunnel) Read(buffer []byte) (int, error) { return t.reader.Read(buffer) }
