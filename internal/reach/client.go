package reach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// Scope names a place together with the Access used there, for Archive.Scope and as a key of
// Answers. It holds the Secret's name too, so that a shared failure never names another's Secret.
func (a Access) Scope(address string) string {
	digest := a.Digest()
	return string(digest[:]) + a.Secret + "\x00" + address
}

// HomeClient talks to one server, its home, and to the others that it refers to.
// Those get neither its login nor its client certificate.
type HomeClient struct {
	access     Access
	home       *url.URL
	own, other http.RoundTripper
}

// Client returns a client for the server of a URL.
func (a Access) Client(home *url.URL) (c *HomeClient, err error) {
	c = &HomeClient{access: a, home: home}
	if c.own, err = a.Transport(); err != nil {
		return nil, err
	}
	if c.other, err = a.WithoutLogin().Transport(); err != nil {
		return nil, err
	}
	return c, nil
}

// WithoutLogin returns the way to a repository, without anything that identifies the caller.
func (a Access) WithoutLogin() Access {
	return Access{
		Credentials: Credentials{Secret: a.Secret},
		Insecure:    a.Insecure, PlainHTTP: a.PlainHTTP, Proxy: a.Proxy, NoProxy: a.NoProxy, Trust: a.Trust,
	}
}

// MayShareLogin reports whether a login for one web address may be sent to another: it has
// the same scheme, host and port, or moves from plain HTTP to TLS on the usual ports.
func MayShareLogin(from, to *url.URL) bool {
	place := func(u *url.URL) string {
		if u.Scheme == "http" {
			return "http:" + cmp.Or(u.Port(), "80")
		}
		return u.Scheme + ":" + cmp.Or(u.Port(), "443")
	}
	return strings.EqualFold(from.Hostname(), to.Hostname()) &&
		(place(to) == place(from) || place(from) == "http:80" && place(to) == "https:443")
}

// IsHome reports whether a URL may have the home's login.
func (c *HomeClient) IsHome(u *url.URL) bool { return MayShareLogin(c.home, u) }

// RoundTrip sends a request as it is. It adds no login.
func (c *HomeClient) RoundTrip(request *http.Request) (*http.Response, error) {
	if c.IsHome(request.URL) {
		return c.own.RoundTrip(request)
	}
	return c.other.RoundTrip(request)
}

// Close ends the connections that are not in use. The client can still be used.
func (c *HomeClient) Close() {
	for _, transport := range []http.RoundTripper{c.own, c.other} {
		(&http.Client{Transport: transport}).CloseIdleConnections()
	}
}

// Do sends a request without a body and follows redirects, though never from TLS to
// plain HTTP. Through adds the login and sends each hop by c. Failures on the way,
// those of reading the body included, are put into words.
func (c *HomeClient) Do(ctx context.Context, through http.RoundTripper, method string, u *url.URL, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, u.String(), nil)
	if err != nil {
		return nil, c.access.Explain(u.String(), err)
	}
	for name, values := range header {
		request.Header[name] = values
	}
	request.Header.Set("User-Agent", "moor")
	client := http.Client{Transport: through, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		next.Header.Del("Referer") // It would show a signed query to the next host.
		switch {
		case len(via) >= 10:
			return errors.New("it redirects more than 10 times")
		case next.URL.Scheme != "https" && via[len(via)-1].URL.Scheme == "https":
			return errors.New("it redirects from https to an address without TLS")
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, c.access.Explain(u.String(), err)
	}
	response.Body = explainedBody{response.Body, func(err error) error {
		return c.access.Explain(u.String(), fmt.Errorf("the download broke off: %w", cmp.Or(context.Cause(ctx), err)))
	}}
	return response, nil
}

// Refusal puts a status other than success into words. At is who gave it. A
// server's own words are left out, since they may echo a login in any encoding.
func (c *HomeClient) Refusal(at *url.URL, status int) error {
	address, _, _ := strings.Cut(manifest.RedactURL(at.String()), "?")
	text := fmt.Sprintf("%s answered HTTP %d %s", address, status, http.StatusText(status))
	switch {
	case status == http.StatusNotFound || status == http.StatusGone:
		return Absent("%s", text)
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
		return errors.New(text)
	case !c.access.HasLogin():
		return fmt.Errorf("%s: authentication is required, and no repository Secret gives a login for it", text)
	case !c.IsHome(at):
		return fmt.Errorf("%s: authentication is required, and %s go only to %s", text, c.access, c.home.Host)
	}
	return fmt.Errorf("%s: authentication failed with %s", text, c.access)
}

type explainedBody struct {
	io.ReadCloser
	explain func(error) error
}

func (b explainedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}
