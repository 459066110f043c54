package git

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/moorcd/moor/internal/source"
)

// endpoint is how to reach a repository. Other transports and trust settings belong here.
type endpoint struct {
	// url holds no login.
	url   string
	login source.Credentials
}

func parseEndpoint(address string, login source.Credentials) (endpoint, error) {
	address = strings.TrimSpace(address)
	if scheme, _, _ := strings.Cut(strings.ToLower(address), "://"); scheme != "http" && scheme != "https" {
		return endpoint{}, errors.New("only http:// and https:// URLs are supported")
	}
	u, err := url.Parse(address)
	// The parser's error would quote the password.
	if err != nil || u.Hostname() == "" {
		return endpoint{}, errors.New("the URL is not valid")
	}
	if strings.ContainsAny(address, "?#") {
		return endpoint{}, errors.New("the URL may not have a query or a fragment")
	}
	if login.IsZero() {
		login.Username = u.User.Username()
		login.Password, _ = u.User.Password()
	}
	login.Username = cmp.Or(login.Username, u.User.Username())
	u.User = nil
	return endpoint{url: strings.TrimRight(u.String(), "/"), login: login}, nil
}

// authorization returns the value of the Authorization header, or "" without a login.
func (e endpoint) authorization() string {
	if e.login.IsZero() {
		return ""
	}
	// Hosts that take a token as the password want some user name beside it.
	pair := cmp.Or(e.login.Username, "x-access-token") + ":" + e.login.Password
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
}

// scrub removes the login from text that a server may have echoed it in.
func (e endpoint) scrub(text string) string {
	if e.login.IsZero() {
		return text
	}
	text = strings.ReplaceAll(text, strings.TrimPrefix(e.authorization(), "Basic "), "***")
	text = strings.ReplaceAll(text, cmp.Or(e.login.Password, e.login.Username), "***")
	// Some hosts take a token as the user name. A short name is no token.
	if len(e.login.Username) >= 16 {
		text = strings.ReplaceAll(text, e.login.Username, "***")
	}
	return text
}

// mayShareLogin reports whether a login for one URL may be sent to another: the
// same server, or the same host's upgrade to TLS.
func mayShareLogin(from, to *url.URL) bool {
	if !strings.EqualFold(from.Hostname(), to.Hostname()) {
		return false
	}
	if from.Scheme == to.Scheme {
		return portOf(from) == portOf(to)
	}
	return to.Scheme == "https" && portOf(from) == "80" && portOf(to) == "443"
}

func portOf(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// deniedError is an answer that other credentials might change.
type deniedError struct {
	status int
	// sent says whether the request had a login.
	sent bool
	// elsewhere is the host that answered, if a redirect led to another.
	elsewhere string
}

func (e *deniedError) Error() string { return e.explain(source.Credentials{}).Error() }

func (e *deniedError) explain(given source.Credentials) error {
	login := given.String()
	switch {
	case e.elsewhere != "":
		return fmt.Errorf("redirected to %s, which answered HTTP %d; credentials are not sent to another host, so use the new URL", e.elsewhere, e.status)
	case !e.sent && e.status == http.StatusNotFound:
		return errors.New("not found (HTTP 404); if it is private, add a repository Secret for this URL")
	case !e.sent && given.Secret != "":
		return fmt.Errorf("authentication required (HTTP %d), but Secret %s has no username or password", e.status, given.Secret)
	case !e.sent:
		return fmt.Errorf("authentication required (HTTP %d), but no repository Secret has credentials for this URL", e.status)
	case given.IsZero():
		login = "the credentials in the URL"
	}
	if e.status == http.StatusNotFound {
		return fmt.Errorf("not found (HTTP 404), or not visible with %s", login)
	}
	return fmt.Errorf("authentication failed (HTTP %d): the server refused %s", e.status, login)
}
