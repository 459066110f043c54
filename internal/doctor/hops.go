package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Hop is a step on the way to a server.
type Hop string

// The hops, in order. A proxy makes the connection, and SSH has a host key in place of TLS.
const (
	NameHop        Hop = "name"
	ProxyHop       Hop = "proxy"
	ConnectionHop  Hop = "connection"
	TLSHop         Hop = "TLS"
	HostKeyHop     Hop = "host key"
	CredentialsHop Hop = "credentials"
	// These two are listed only when they fail: no request can be made, or the server does not give what was asked for.
	SetupHop  Hop = "setup"
	AnswerHop Hop = "answer"
)

// HopResult is the outcome of one hop.
type HopResult struct {
	Name   Hop    `json:"name"`
	Status Status `json:"status"`
}

// route is the way to a server. The name that is looked up is the proxy's, if there is one.
type route struct{ server, proxy *url.URL }

// hops lists them up to one that has failed, or all if none has.
func (r route) hops(failed Hop) (results []HopResult) {
	if failed == SetupHop {
		return []HopResult{{failed, Failed}}
	}
	all := []Hop{NameHop, ConnectionHop}
	if r.proxy != nil {
		all[1] = ProxyHop
	}
	switch {
	case r.server.Scheme == "https":
		all = append(all, TLSHop)
	case r.server.Scheme == "ssh" && failed != AnswerHop:
		all = append(all, HostKeyHop)
	}
	if failed != AnswerHop {
		all = append(all, CredentialsHop)
	}
	for _, hop := range all {
		if hop == failed {
			break
		}
		results = append(results, HopResult{hop, OK})
	}
	if failed != "" {
		results = append(results, HopResult{failed, Failed})
	}
	return results
}

// sshPatience is how long a request over SSH may take before it is looked into.
const sshPatience = 2 * time.Second

// attempt is what has come of trying a route.
type attempt struct {
	// stopped is the hop that a request without a login did not get past. It is empty if that was sent.
	stopped Hop
	// err is nil if the request that Moor would make has worked.
	err error
	// shown are the server's certificates.
	shown []*x509.Certificate
}

// try makes the request that Moor would make, which alone decides. Beside it, knock goes the same way without a login,
// to see how far that gets.
func (r route) try(ctx context.Context, request func(context.Context) error, knock func(context.Context) ([]*x509.Certificate, error)) (a attempt) {
	var failure error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		failure = request(ctx)
	}()
	if r.server.Scheme == "ssh" {
		// There is no certificate to see, and hosts ban those who keep connecting without a word.
		select {
		case <-ended:
			if failure == nil {
				return a
			}
		case <-time.After(sshPatience):
		}
	}
	p := &progress{route: r, at: SetupHop}
	shown, err := knock(httptrace.WithClientTrace(ctx, p.trace()))
	<-ended
	if a.shown, a.err = shown, failure; failure != nil && err != nil && p.hop() != "" {
		a.stopped, a.err = p.hop(), err
	}
	if errors.Is(a.err, context.DeadlineExceeded) {
		a.err = cmp.Or(context.Cause(ctx), a.err)
	}
	return a
}

// progress follows one request. A dial may outlive it.
type progress struct {
	route
	mu sync.Mutex
	// at is the hop under way, and empty once the request has been sent.
	at Hop
	// shaken says that a handshake is over.
	shaken bool
}

func (p *progress) trace() *httptrace.ClientTrace {
	move := func(to Hop, from ...Hop) {
		p.mu.Lock()
		defer p.mu.Unlock()
		// The first handshake may be the proxy's own.
		if own := to == TLSHop && p.proxy != nil && p.proxy.Scheme == "https" && !p.shaken; !own && slices.Contains(from, p.at) {
			p.at = to
		}
	}
	second := p.hops("")[1].Name
	return &httptrace.ClientTrace{
		DNSStart:          func(httptrace.DNSStartInfo) { move(NameHop, SetupHop) },
		ConnectStart:      func(_, _ string) { move(second, SetupHop, NameHop) },
		TLSHandshakeStart: func() { move(TLSHop, second) },
		TLSHandshakeDone: func(_ tls.ConnectionState, err error) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.shaken = err == nil
		},
		WroteRequest: func(httptrace.WroteRequestInfo) { move("", SetupHop, second, TLSHop) },
	}
}

func (p *progress) hop() Hop {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.at
}

// fromEnvironment is the remedy for a proxy that no Secret names.
func (r route) fromEnvironment() remedy {
	return remedy{
		"The proxy is that of this machine's HTTPS_PROXY or HTTP_PROXY. Correct that variable or, to go without the proxy:",
		"export NO_PROXY=" + shell(r.server.Hostname()) + `,"${NO_PROXY:-$no_proxy}"`,
	}
}

// renew is the remedy for a server's own certificate, which nothing on Moor's side mends.
func (r route) renew() remedy {
	address := r.server.Host
	if r.server.Port() == "" {
		address += ":443"
	}
	return remedy{
		"Have the server's owner renew its certificate. This shows the dates of the one in use:",
		shell("openssl", "s_client", "-connect", address) + " </dev/null | openssl x509 -noout -subject -dates",
	}
}

func outOfDate(err error) bool {
	invalid, is := errors.AsType[x509.CertificateInvalidError](err)
	return is && invalid.Reason == x509.Expired
}
