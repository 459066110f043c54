package helm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/reach"
)

// address is a URL, without a login in it, and the Access that is meant for its host.
type address struct {
	url    *url.URL
	access reach.Access
}

// parseAddress uses a login in the URL if the Access has none.
func parseAddress(text string, access reach.Access) (address, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "":
		// The parser's error would quote a password.
		return address{}, errors.New("it is not a valid URL")
	case u.Scheme != "http" && u.Scheme != "https":
		return address{}, fmt.Errorf("the scheme %s is not supported; use https or http", u.Scheme)
	case slices.Contains(strings.Split(strings.ReplaceAll(u.Path, `\`, "/"), "/"), ".."):
		// It would match one repository's Secret and project, and lead to another repository.
		return address{}, errors.New(`its path may not hold ".."`)
	}
	if u.User != nil && access.IsZero() {
		password, _ := u.User.Password()
		access.Credentials = reach.Credentials{Username: u.User.Username(), Password: password}
	}
	u.User, u.Fragment = nil, ""
	return address{u, access}, nil
}

// asFolder ends the path with one slash, so that relative links start from it.
func (a address) asFolder() address {
	u := *a.url
	u.Path = strings.TrimRight(u.Path, "/") + "/"
	u.RawPath = strings.TrimRight(a.url.EscapedPath(), "/") + "/"
	return address{&u, a.access}
}

// validators are what a server needs to say that nothing has changed.
type validators struct{ etag, modified string }

func validatorsOf(response *http.Response) validators {
	if etag := response.Header.Get("ETag"); etag != "" {
		return validators{etag: etag}
	}
	// Times have whole seconds, so a second change within the same one would be missed for ever.
	modified, err := http.ParseTime(response.Header.Get("Last-Modified"))
	sent, _ := http.ParseTime(response.Header.Get("Date"))
	if err != nil || sent.Sub(modified).Seconds() < 2 {
		return validators{}
	}
	return validators{modified: response.Header.Get("Last-Modified")}
}

func (v validators) header() http.Header {
	switch {
	case v.etag != "":
		return http.Header{"If-None-Match": {v.etag}}
	case v.modified != "":
		return http.Header{"If-Modified-Since": {v.modified}}
	}
	return nil
}

// get returns a response with the status 200, or 304 if the header allows that.
// The login goes to the address's own host alone.
func (a address) get(ctx context.Context, target *url.URL, header http.Header) (*http.Response, error) {
	client, err := a.access.Client(a.url)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(ctx, login{client, a.access}, http.MethodGet, target, header)
	if err != nil {
		client.Close()
		return nil, err
	}
	response.Body = lastBody{response.Body, client}
	isConditional := header.Get("If-None-Match") != "" || header.Get("If-Modified-Since") != ""
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusNotModified && isConditional {
		return response, nil
	}
	_ = response.Body.Close()
	err = client.Refusal(response.Request.URL, response.StatusCode)
	if a.access.HasLogin() && !client.IsHome(target) && response.StatusCode == http.StatusUnauthorized {
		err = fmt.Errorf("%w unless helm.passCredentials is set", err)
	}
	return nil, err
}

type login struct {
	client *reach.HomeClient
	access reach.Access
}

func (l login) RoundTrip(request *http.Request) (*http.Response, error) {
	if l.client.IsHome(request.URL) {
		request = request.Clone(request.Context())
		if !l.access.IsZero() {
			request.SetBasicAuth(l.access.Username, l.access.Password)
		} else if l.access.BearerToken != "" {
			request.Header.Set("Authorization", "Bearer "+l.access.BearerToken)
		}
	}
	return l.client.RoundTrip(request)
}

// lastBody takes its client's connections with it.
type lastBody struct {
	io.ReadCloser
	client *reach.HomeClient
}

func (b lastBody) Close() error {
	defer b.client.Close()
	return b.ReadCloser.Close()
}
