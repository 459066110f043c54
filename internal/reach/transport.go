package reach

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	connectTime = 30 * time.Second
	answerTime  = 2 * time.Minute
)

// Transport returns a transport with the Access's authorities, client
// certificate and proxy. It adds no login. Each one has its own connections, so
// keep it for as long as the Digest stays. It has a CloseIdleConnections method.
func (a Access) Transport() (http.RoundTripper, error) {
	t := &transport{access: a, hosts: map[string]*hostTransport{}}
	if a.ClientCert != "" || a.ClientKey != "" {
		pair, err := tls.X509KeyPair([]byte(a.ClientCert), []byte(a.ClientKey))
		if err != nil {
			return nil, fmt.Errorf("%s: tlsClientCertData and tlsClientCertKey are not a certificate and its key in PEM", a.Origin())
		}
		t.certificate = pair
	}
	var err error
	if t.proxy, err = a.proxyFunc(); err != nil {
		return nil, err
	}
	return t, nil
}

// transport has one http.Transport for each host, since each has its own authorities.
type transport struct {
	access      Access
	certificate tls.Certificate
	proxy       func(*url.URL) (*url.URL, error)

	mu    sync.Mutex
	hosts map[string]*hostTransport
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy, err := t.proxy(request.URL)
	var next *hostTransport
	if err == nil {
		next, err = t.to(request.URL, proxy)
	}
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := next.RoundTrip(request)
	if err == nil && proxy != nil && response.StatusCode == http.StatusProxyAuthRequired {
		_ = response.Body.Close()
		return nil, proxyRefusal(response.StatusCode)
	}
	return response, err
}

func (t *transport) to(target, proxy *url.URL) (*hostTransport, error) {
	key := target.Scheme + "://" + target.Host
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.hosts[key]; known != nil {
		return known, nil
	}
	config, err := t.access.tlsConfig(target.Hostname())
	if err != nil {
		return nil, err
	}
	next := &hostTransport{}
	// It is sent even if the server names other authorities, so that it is the server that says no.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		next.asked.Store(true)
		return &t.certificate, nil
	}
	next.Transport = &http.Transport{
		Proxy: http.ProxyURL(proxy), DialContext: (&net.Dialer{Timeout: connectTime}).DialContext, TLSClientConfig: config,
		TLSHandshakeTimeout: connectTime, ResponseHeaderTimeout: answerTime, IdleConnTimeout: 90 * time.Second, MaxIdleConnsPerHost: 4,
		// Without pings, one dead connection would swallow every later request.
		ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{SendPingTimeout: connectTime},
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
			if answer.StatusCode != http.StatusOK {
				return proxyRefusal(answer.StatusCode)
			}
			return nil
		},
	}
	if proxy != nil && proxy.Scheme == "https" {
		// This dials the first hop, which is judged by its own authorities.
		next.DialTLSContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return t.access.dialProxy(ctx, proxy) }
	}
	t.hosts[key] = next
	return next, nil
}

// hostTransport notices a refusal of the client certificate. In TLS 1.3 that comes
// after the handshake, and is often seen only as a broken connection.
type hostTransport struct {
	*http.Transport
	// asked says that the server has asked for a certificate, and given no answer since.
	asked atomic.Bool
}

type certificateRefusal struct{ error }

func (r certificateRefusal) Unwrap() error { return r.error }

func (h *hostTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := h.Transport.RoundTrip(request)
	if err == nil {
		h.asked.Store(false)
	} else if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); h.asked.Load() && !untrusted && brokeOff(request.Context(), err) {
		err = certificateRefusal{err}
	}
	return response, err
}

// brokeOff reports whether the server ended a connection that it had accepted.
func brokeOff(ctx context.Context, err error) bool {
	step, isNetwork := errors.AsType[*net.OpError](err)
	_, byProxy := errors.AsType[proxyRefusal](err)
	return ctx.Err() == nil && !os.IsTimeout(err) && !byProxy && (!isNetwork || step.Op != "dial" && step.Op != "proxyconnect")
}

func (t *transport) CloseIdleConnections() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, next := range t.hosts {
		next.CloseIdleConnections()
	}
}

func (a Access) tlsConfig(host string) (*tls.Config, error) {
	if a.Insecure {
		return &tls.Config{InsecureSkipVerify: true}, nil // The repository's Secret asks for it.
	}
	roots, err := a.Trust.roots(host)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, err
}

// Explain puts a failure to reach an address into words that say which step
// failed and which Secret or ConfigMap could mend it. The result wraps the cause
// and shows no login. Nil gives nil.
func (a Access) Explain(address string, err error) error {
	if err == nil {
		return nil
	}
	target, _ := url.Parse(address)
	// Its text has the query, which may be signed. After a redirect, it knows the host that failed.
	if failed := (*url.Error)(nil); errors.As(err, &failed) {
		target, _ = url.Parse(failed.URL)
		err = failed.Err
	}
	if target == nil || target.Host == "" {
		host, _, _ := strings.Cut(address, "/")
		target = &url.URL{Scheme: "https", Host: host}
	}
	address, _, _ = strings.Cut(manifest.RedactURL(address), "?")
	return &explained{cause: err, text: "cannot reach " + address + ": " + a.Scrub(a.reason(target, err))}
}

func (a Access) reason(target *url.URL, err error) string {
	var (
		host      = target.Hostname()
		refusal   proxyRefusal
		step      *net.OpError
		authority x509.UnknownAuthorityError
		invalid   *tls.CertificateVerificationError
	)
	switch {
	case errors.As(err, &refusal) && refusal == http.StatusProxyAuthRequired:
		return a.proxyName(target) + " wants a login, or refused the one in its URL (HTTP 407)"
	case errors.As(err, &refusal):
		return fmt.Sprintf("%s would not connect to it (HTTP %d)", a.proxyName(target), int(refusal))
	case errors.As(err, &step) && (step.Op == "proxyconnect" || step.Op == "socks connect"):
		return fmt.Sprintf("connect to %s: %v", a.proxyName(target), step.Err)
	case errors.As(err, &authority) && a.Trust.certificates(host) != "":
		return fmt.Sprintf("TLS: its certificate is not signed by an authority that ConfigMap %s has for %s", TLSCertsConfigMap, host)
	case errors.As(err, &authority):
		return fmt.Sprintf("TLS: its certificate is signed by an unknown authority; add that to ConfigMap %s under the key %s", TLSCertsConfigMap, host)
	case errors.As(err, &invalid):
		return "TLS: its certificate is not valid: " + strings.TrimPrefix(invalid.Err.Error(), "x509: ")
	case errors.As(err, &certificateRefusal{}) && a.ClientCert == "":
		return fmt.Sprintf("TLS: the server wants a client certificate; set tlsClientCertData and tlsClientCertKey in %s (%v)", a.Origin(), err)
	case errors.As(err, &certificateRefusal{}):
		return fmt.Sprintf("TLS: the server refused the client certificate of %s (%v)", a.Origin(), err)
	}
	return err.Error()
}

type explained struct {
	text  string
	cause error
}

func (e *explained) Error() string { return e.text }
func (e *explained) Unwrap() error { return e.cause }
