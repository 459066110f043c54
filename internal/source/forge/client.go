package forge

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source/githubapp"
)

const (
	requestTime = time.Minute
	maxBody     = 32 << 20
)

// client asks one API with one login.
type client struct {
	hosts *Hosts
	key   clientKey
	// account is what the host counts requests against.
	account [32]byte
	base    *url.URL
	home    *reach.HomeClient
	way     reach.Access
	// header has the login, unless app gives it.
	header http.Header
	app    *githubapp.Installation
}

// refusal is an answer other than 200. Its text leaves out the host's own words, which may echo a login.
type refusal struct {
	text   string
	status int
	// said is the body, if that is a JSON object. Otherwise a proxy or a web page has answered, and not the API.
	said string
}

func (r *refusal) Error() string { return r.text }

// absence returns the API's words if err is its own answer that there is no such thing.
func absence(err error) (said string, absent bool) {
	if r, refused := errors.AsType[*refusal](err); refused && r.status == http.StatusNotFound {
		return r.said, r.said != ""
	}
	return "", false
}

func isAbsent(err error) bool {
	_, absent := absence(err)
	return absent
}

// get decodes the answer for an escaped path, and returns its header.
func (c *client) get(ctx context.Context, path string, query url.Values, into any) (http.Header, error) {
	address, err := url.Parse(c.base.String() + path)
	if err != nil {
		return nil, err
	}
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	key := answerKey{c.key, fmt.Sprintf("%T %s", into, address)}
	kept := c.hosts.answers.get(key)
	got, err := c.send(ctx, address, kept.header.Get("Etag"))
	switch {
	case err != nil:
		return nil, err
	case got.status == http.StatusNotModified && kept.body != nil:
		header := kept.header.Clone()
		maps.Copy(header, got.header)
		return header, json.Unmarshal(kept.body, into)
	case got.status != http.StatusOK:
		return nil, c.refusal(path, got)
	case strings.HasPrefix(got.header.Get("X-Github-Sso"), "partial-results"):
		return nil, fmt.Errorf("%s%s gave a partial answer: %s are not authorized for single sign-on", c.base, path, c.way)
	case json.Unmarshal(got.body, into) != nil:
		return nil, c.strange(path)
	}
	c.hosts.answers.keep(key, got.header, into)
	return got.header, nil
}

// has reports whether there is something at a path. Means judges the API's words if it says no.
func (c *client) has(ctx context.Context, path string, query url.Values, means func(said string) bool) (bool, error) {
	_, err := c.get(ctx, path, query, &anything{})
	if said, absent := absence(err); absent && means(said) {
		return false, nil
	}
	return err == nil, err
}

// confirmLogin is for hosts that take a token that has ended for none, and list what is public with no error.
// It asks for a path that they refuse to a stranger with 401. A good token may lack the right to it.
func (c *client) confirmLogin(ctx context.Context, path string) error {
	if !c.way.HasLogin() {
		return nil
	}
	_, err := c.get(ctx, path, nil, &anything{})
	if r, refused := errors.AsType[*refusal](err); refused && (r.status == http.StatusForbidden || r.status == http.StatusNotFound) {
		return nil
	}
	return err
}

func saying(words string) func(string) bool {
	return func(said string) bool { return strings.Contains(said, words) }
}

func notSaying(words string) func(string) bool {
	return func(said string) bool { return !strings.Contains(said, words) }
}

// anything takes any JSON, and keeps none of it.
type anything struct{}

func (*anything) UnmarshalJSON([]byte) error { return nil }

func (c *client) strange(path string) error {
	return fmt.Errorf("the answer of %s%s is not what the API gives; is it a login page, or is api wrong?", c.base, path)
}

func (c *client) refusal(path string, got answer) error {
	r := &refusal{status: got.status, text: fmt.Sprintf("%s%s answered HTTP %d %s", c.base, path, got.status, http.StatusText(got.status))}
	if bytes.HasPrefix(bytes.TrimSpace(got.body), []byte("{")) && json.Valid(got.body) {
		r.said = string(got.body)
	}
	// Azure DevOps sends its login page with 203.
	denied := got.status == http.StatusUnauthorized || got.status == http.StatusForbidden || got.status == http.StatusNonAuthoritativeInfo
	switch {
	case denied && c.way.HasLogin():
		r.text += ": it refuses " + c.way.String()
	case denied:
		r.text += ": it wants a login; set " + c.key.loginField
	case got.status == http.StatusNotFound && r.said == "":
		r.text += ", and not in the way of the API; is api wrong?"
	case got.status == http.StatusNotFound:
		r.text += ": it does not exist, or cannot be seen with " + c.way.String()
	}
	return r
}

// send asks once, or twice if the token of a GitHub App has ended early.
func (c *client) send(ctx context.Context, address *url.URL, etag string) (answer, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, requestTime, fmt.Errorf("no answer within %s", requestTime))
	defer cancel()
	header := c.header.Clone()
	if etag != "" {
		header.Set("If-None-Match", etag)
	}
	for renewed := false; ; renewed = true {
		if c.app != nil {
			token, err := c.app.Token(ctx)
			if err != nil {
				return answer{}, c.explain(err)
			}
			header.Set("Authorization", "Bearer "+token)
		}
		response, err := c.home.Do(ctx, c, http.MethodGet, address, header)
		if err != nil {
			return answer{}, c.explain(err)
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode != http.StatusUnauthorized || c.app == nil || renewed {
			return answer{response.StatusCode, response.Header, body}, err
		}
		c.app.Revoked(header.Get("Authorization"))
	}
}

func (c *client) explain(err error) error {
	if limit, limited := errors.AsType[*reach.RateLimitError](err); limited {
		return limit
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted && c.key.ownCA {
		return fmt.Errorf("cannot reach %s: TLS: its certificate is not signed by an authority of caRef", c.base)
	}
	if c.app != nil {
		return errors.New(c.app.Scrub(err.Error()))
	}
	return err
}

// RoundTrip is the way of every request and every redirect. It keeps them at
// home and within the rate limit, and gives only bodies that have arrived whole.
func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	// Even without the login: what another host lists to a stranger is not the list.
	if !c.home.IsHome(request.URL) {
		return nil, errors.New("it redirects to another server, such as a login page; set api to the API's own address")
	}
	if until := c.hosts.limits.Until(c.account); c.hosts.now().Before(until) {
		return nil, &reach.RateLimitError{Host: c.base.Host, Until: until}
	}
	response, err := c.home.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	_ = response.Body.Close()
	until, refused := c.hosts.limits.Note(c.account, response.StatusCode, response.Header, body, c.hosts.now())
	switch {
	case refused:
		return nil, &reach.RateLimitError{Host: c.base.Host, Until: until}
	case err != nil:
		return nil, fmt.Errorf("the answer broke off: %w", err)
	case len(body) > maxBody:
		return nil, fmt.Errorf("the answer is larger than %d MiB", maxBody>>20)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// pathOf joins names to a path in which each stays one segment.
func pathOf(names ...string) string {
	var path strings.Builder
	for _, name := range names {
		path.WriteString("/" + url.PathEscape(name))
	}
	return path.String()
}

// pathThrough escapes the path of a file or the name of a branch, and keeps its slashes.
func pathThrough(name string) string { return pathOf(strings.Split(name, "/")...) }
