package git

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/moorcd/moor/internal/reach"
)

const (
	maxRedirects = 5
	listingPath  = "/info/refs?service=git-upload-pack"
	fetchPath    = "/git-upload-pack"
	// Some hosts serve Git only to agents that start with git/.
	userAgent = "git/2 (moor)"
)

// webEndpoint speaks Git's smart HTTP protocol.
type webEndpoint struct {
	shared *shared
	// url holds no login, and ends in no slash.
	url    *url.URL
	access reach.Access
	// app, if set, makes the password.
	app *installation
	// inURL says that the login was written in the URL, and elsewhere that a redirect has cost it.
	inURL, elsewhere bool
}

func (s *shared) newWebEndpoint(address string, access reach.Access) (*webEndpoint, error) {
	u, err := url.Parse(strings.TrimRight(address, "/"))
	// The parser's error would quote the password.
	if err != nil || u.Hostname() == "" {
		return nil, errBadURL
	}
	e := &webEndpoint{shared: s, url: u, access: access}
	switch {
	case access.BearerToken != "":
	case access.Password == "" && (access.GitHubApp.ID != "" || access.GitHubApp.PrivateKey != ""):
		e.app = s.installationOf(access, u)
	case access.IsZero() && u.User != nil:
		e.access.Password, _ = u.User.Password()
		e.access.Username, e.inURL = u.User.Username(), true
	case !access.IsZero():
		// Hosts that take a token as the password want some user name beside it.
		e.access.Username = cmp.Or(access.Username, u.User.Username(), tokenUser)
	}
	u.User = nil
	return e, nil
}

// transportOf shares connections among the logins that reach servers in the same way.
func (s *shared) transportOf(access reach.Access) (http.RoundTripper, error) {
	access.Username, access.Password, access.BearerToken, access.GitHubApp = "", "", "", reach.GitHubApp{}
	key := access.Digest()
	if transport, known := s.transports.get(key); known {
		return transport, nil
	}
	transport, err := access.Transport()
	if err == nil {
		s.transports.put(key, transport, 1)
	}
	return transport, err
}

func closeConnections(transport http.RoundTripper) {
	(&http.Client{Transport: transport}).CloseIdleConnections()
}

func basic(username, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(username+":"+password))
}

// authorization returns the value of the Authorization header, or "" without a login.
func (e *webEndpoint) authorization(ctx context.Context) (string, error) {
	switch {
	case e.app != nil:
		token, err := e.app.Token(ctx)
		return basic(tokenUser, token), err
	case e.access.BearerToken != "":
		return "Bearer " + e.access.BearerToken, nil
	case e.access.IsZero():
		return "", nil
	}
	return basic(e.access.Username, e.access.Password), nil
}

func (e *webEndpoint) scrub(text string) string {
	if e.app != nil {
		text = e.app.Scrub(text)
	}
	return e.access.Scrub(text)
}

// send makes one request below the repository's URL. It follows no redirect.
func (e *webEndpoint) send(ctx context.Context, method, path string, header http.Header, body []byte) (*http.Response, error) {
	transport, err := e.shared.transportOf(e.access)
	if err != nil {
		return nil, err
	}
	for renewed := false; ; renewed = true {
		request, err := http.NewRequestWithContext(ctx, method, e.url.String()+path, bytes.NewReader(body))
		if err != nil {
			return nil, errBadURL
		}
		request.Header.Set("User-Agent", userAgent)
		maps.Copy(request.Header, header)
		request.Header.Set("Cache-Control", "no-cache")
		// A fetch changes nothing, so it may be sent again if a kept connection turns out closed.
		request.Header["Idempotency-Key"] = nil
		login, err := e.authorization(ctx)
		if err != nil {
			return nil, err
		} else if login != "" {
			request.Header.Set("Authorization", login)
		}
		response, err := transport.RoundTrip(request)
		if err != nil {
			return nil, e.access.Explain(e.url.Scheme+"://"+e.url.Host, causeOf(ctx, err))
		}
		if response.StatusCode != http.StatusUnauthorized || e.app == nil || renewed {
			return response, nil
		}
		_ = response.Body.Close()
		e.app.Revoked(login)
	}
}

// list makes the one request itself, on a connection that stays open, where git
// ls-remote takes three processes and two or three requests. That also settles
// redirects, so that a fetch never has to follow one.
func (e *webEndpoint) list(ctx context.Context) (*listing, error) {
	for range maxRedirects + 1 {
		refs, next, err := e.listOrRedirect(ctx)
		if err != nil {
			return nil, err
		} else if next == nil {
			return &listing{from: e, refs: refs}, nil
		}
		if e, err = e.follow(next); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("too many redirects")
}

func (e *webEndpoint) listOrRedirect(ctx context.Context) (map[string]ref, *url.URL, error) {
	response, err := e.send(ctx, http.MethodGet, listingPath, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if next, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return nil, next, nil
	}
	if err := e.check(response.StatusCode); err != nil {
		return nil, nil, err
	}
	body := io.LimitReader(response.Body, maxListingBytes)
	refs, err := parseRefs(body, "# service=git-upload-pack")
	if err != nil {
		return nil, nil, fmt.Errorf("list refs: %s", e.scrub(causeOf(ctx, err).Error()))
	}
	_, _ = io.Copy(io.Discard, body) // Reading to the end lets the connection be used again.
	return refs, nil, nil
}

// follow returns the endpoint that a redirect leads to. Another host gets no login of any kind.
func (e *webEndpoint) follow(to *url.URL) (*webEndpoint, error) {
	if to.Scheme != "https" && to.Scheme != e.url.Scheme {
		return nil, errors.New("it redirects from https to an unencrypted address")
	}
	to.User, to.RawQuery, to.Fragment = nil, "", ""
	base, isListing := strings.CutSuffix(to.String(), "/info/refs")
	if !isListing {
		return nil, fmt.Errorf("it redirects to a page on %s that is no repository, such as one to sign in; the request had %s", to.Host, e.login())
	}
	next := *e
	var err error
	if next.url, err = url.Parse(base); err != nil {
		return nil, errBadURL
	}
	if !reach.MayShareLogin(e.url, to) {
		next.app, next.elsewhere, next.access = nil, true, e.access.WithoutLogin()
	}
	return &next, nil
}

// login says what the endpoint logs in with.
func (e *webEndpoint) login() string {
	if e.inURL && !e.elsewhere {
		return "the credentials in the URL"
	}
	return e.access.String()
}

// check returns what an HTTP status means, or nil for success.
func (e *webEndpoint) check(status int) error {
	sent := e.app != nil || e.access.BearerToken != "" || !e.access.IsZero()
	switch {
	case status == http.StatusOK:
		return nil
	case !isDenial(status):
		return fmt.Errorf("the server answered HTTP %d %s", status, http.StatusText(status))
	case e.elsewhere:
		return fmt.Errorf("redirected to %s, which answered HTTP %d; credentials are not sent to another host, so use the new URL", e.url.Host, status)
	case !sent && status == http.StatusNotFound:
		return errors.New("not found (HTTP 404); if it is private, add a repository Secret for this URL")
	case !sent && e.access.Secret != "":
		return fmt.Errorf("authentication required (HTTP %d), but Secret %s has no password, token or GitHub App", status, e.access.Secret)
	case !sent:
		return fmt.Errorf("authentication required (HTTP %d), but no repository Secret has credentials for this URL", status)
	case status == http.StatusNotFound:
		return fmt.Errorf("not found (HTTP 404), or not visible with %s", e.login())
	}
	return fmt.Errorf("authentication failed (HTTP %d): the server refused %s", status, e.login())
}

// isDenial reports whether other credentials might change an answer. Azure DevOps
// meets a bad login with 203 and a sign-in page.
func isDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound || status == http.StatusNonAuthoritativeInfo
}
