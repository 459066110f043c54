package live

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
)

// For returns the connection as one of a view: it acts as the view's account, and shares its outages.
func (c *Conn) For(view *Cluster) *Conn {
	bound := &Conn{client: new(*c.client), base: c.base, account: view.account, remote: view.link != nil}
	if bound.remote {
		bound.client.Transport = guard{c.client.Transport, view.link}
	}
	return bound
}

// guard ties requests to a link.
type guard struct {
	next http.RoundTripper
	link *link
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	up, err := g.link.check(request.Context())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(up, cancel)
	body := &guardedBody{
		blame: func() error { return g.link.blame(ctx, up) },
		end:   func() { stop(); cancel() },
	}
	response, err := roundTrip(g.next, request.WithContext(ctx))
	if err != nil {
		defer body.end()
		return nil, cmp.Or(body.blame(), err)
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		// The body is the connection now, and has pings of its own.
		body.end()
		return response, nil
	}
	body.ReadCloser, response.Body = response.Body, body
	if suspect(response.StatusCode) {
		if outage := body.blame(); outage != nil {
			body.Close()
			return nil, outage
		}
	}
	return response, nil
}

type guardedBody struct {
	io.ReadCloser
	blame func() error
	end   func()
}

func (b *guardedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(b.blame(), err)
	}
	return n, err
}

func (b *guardedBody) Close() error {
	defer b.end()
	return b.ReadCloser.Close()
}

// roundTrip returns when the request's context ends, even if a program that is to give the login hangs.
func roundTrip(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	type answer struct {
		response *http.Response
		err      error
	}
	answers, ctx := make(chan answer), request.Context()
	go func() {
		response, err := cmp.Or(next, http.DefaultTransport).RoundTrip(request)
		select {
		case answers <- answer{response, err}:
		case <-ctx.Done():
			if err == nil {
				response.Body.Close()
			}
		}
	}()
	select {
	case a := <-answers:
		return a.response, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

type waitKey struct{}

// WithWait returns a context whose requests to a probed cluster are made inside wait, which
// may be called from several goroutines at once. So a caller can let go of what others need.
func WithWait(ctx context.Context, wait func(request func())) context.Context {
	return context.WithValue(ctx, waitKey{}, wait)
}
