package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/moorcd/moor/internal/reach"
)

const scheme = "oci://"

// repository is one repository of a registry, as one Access reaches it.
type repository struct {
	// url is where the registry's API has it.
	url      *url.URL
	path     string
	registry name.Registry
	access   reach.Access
	client   *reach.HomeClient
	// idle holds transports that have logged in. One serves one request at a time, since it is not safe for more.
	idle chan http.RoundTripper
	// limits holds up this repository alone. A registry may go on serving others: it may be a cache
	// of many, or count only pulls, and not the question whether a tag has moved.
	limits  reach.RateLimits
	account [32]byte
}

var pathPattern = regexp.MustCompile(`^[a-z0-9]+([._-]+[a-z0-9]+)*(/[a-z0-9]+([._-]+[a-z0-9]+)*)*$`)

func newRepository(address string, access reach.Access) (*repository, error) {
	host, path, _ := strings.Cut(address, "/")
	base := &url.URL{Scheme: "https"}
	options := []name.Option{name.StrictValidation}
	if access.PlainHTTP {
		base.Scheme, options = "http", append(options, name.Insecure)
	}
	registry, err := name.NewRegistry(host, options...)
	switch {
	case strings.Contains(host, "@"):
		return nil, errors.New("a registry's address cannot hold a login; put that in a repository Secret")
	case err != nil || strings.Contains(address, "://"):
		return nil, errors.New("it is not the address of a registry, such as oci://registry.example.com/team/name")
	case !pathPattern.MatchString(path):
		return nil, errors.New("after the host it must have a name of lower-case letters, digits and separators, without a tag or digest")
	}
	if base.Host = registry.RegistryStr(); base.Host == name.DefaultRegistry && !strings.Contains(path, "/") {
		path = "library/" + path
	}
	base.Path = "/v2/" + path
	client, err := access.Client(base)
	return &repository{url: base, path: path, registry: registry, access: access, account: access.Digest(), client: client, idle: make(chan http.RoundTripper, 2)}, err
}

// do returns a response with the status 200.
func (r *repository) do(ctx context.Context, method string, at *url.URL, header http.Header) (*http.Response, error) {
	through, err := r.login(ctx)
	if err != nil {
		return nil, err
	}
	response, err := r.client.Do(ctx, renewing{through}, method, at, header)
	if limit, limited := errors.AsType[*reach.RateLimitError](err); limited {
		return nil, limit
	}
	if renewal := (*loginError)(nil); errors.As(err, &renewal) {
		return nil, r.explainLogin(ctx, renewal.error)
	}
	if err != nil {
		return nil, err
	}
	// After a refusal the next request starts afresh, in case the registry has changed its kind of login.
	if response.StatusCode != http.StatusUnauthorized {
		select {
		case r.idle <- through:
		default:
		}
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, r.client.Refusal(response.Request.URL, response.StatusCode)
	}
	// This ends a row of refusals. Its header is left out, so that the last manifest before a limit still gets its layer.
	r.limits.Note(r.account, response.StatusCode, nil, nil, time.Now())
	return response, nil
}

// login returns a transport that answers the registry's challenge, with basic authentication or with tokens.
func (r *repository) login(ctx context.Context) (http.RoundTripper, error) {
	select {
	case through := <-r.idle:
		return through, nil
	default:
	}
	login := authn.Anonymous
	switch a := r.access; {
	case a.Username != "":
		login = authn.FromConfig(authn.AuthConfig{Username: a.Username, Password: a.Password})
	case a.Password != "":
		// That is how Helm reads a password without a name.
		login = authn.FromConfig(authn.AuthConfig{IdentityToken: a.Password})
	case a.BearerToken != "":
		login = authn.FromConfig(authn.AuthConfig{RegistryToken: a.BearerToken})
	}
	through, err := transport.NewWithContext(ctx, r.registry, login, wire{r}, []string{"repository:" + r.path + ":pull"})
	if err != nil {
		return nil, r.explainLogin(ctx, err)
	}
	return through, nil
}

// explainLogin never passes on the library's text where that may quote a server's answer.
func (r *repository) explainLogin(ctx context.Context, err error) error {
	var (
		limit   *reach.RateLimitError
		failed  *wireError
		refused *transport.Error
	)
	switch {
	case errors.As(err, &limit):
		return limit
	case errors.As(err, &failed):
		err = r.access.Explain(failed.url.String(), cmp.Or(context.Cause(ctx), failed.error))
		if errors.Is(err, http.ErrSchemeMismatch) || strings.Contains(err.Error(), "does not look like a TLS handshake") {
			err = fmt.Errorf(`%w; for a registry without TLS set insecureOCIForceHttp: "true" in its Secret`, err)
		}
	case errors.As(err, &refused) && refused.Request != nil:
		// A token service may be on another host, and does get the login. Its 404 says nothing of a tag.
		service, _ := r.access.Client(refused.Request.URL)
		err = errors.New(service.Refusal(refused.Request.URL, refused.StatusCode).Error())
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, errScheme):
		err = errors.New("the registry refers to an address without TLS")
	case errors.Is(err, errRedirect):
		err = errRedirect
	case strings.HasPrefix(err.Error(), "invalid realm"):
		err = errors.New(r.access.Scrub(err.Error()))
	default:
		err = errors.New("the registry's token service gave no token")
	}
	return fmt.Errorf("log in: %w", err)
}

// wire carries the library's requests. The library would fall back to plain HTTP for
// private addresses, and send the login there; here only the Secret chooses the scheme.
// It also keeps them within the rate limit, those for tokens included.
type wire struct{ *repository }

var (
	errScheme   = errors.New("it is an address without TLS")
	errRedirect = errors.New("the registry's token service redirects the login to another host")
)

func (w wire) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != w.url.Scheme && (request.URL.Host == w.url.Host || !w.access.PlainHTTP) {
		return nil, errScheme
	}
	// A POST has the login in its body, which net/http sends again wherever a 307 or 308 leads.
	if from := request.Response; from != nil && request.Method == http.MethodPost && !reach.MayShareLogin(from.Request.URL, request.URL) {
		return nil, errRedirect
	}
	if until := w.limits.Until(w.account); time.Now().Before(until) {
		return nil, &reach.RateLimitError{Host: w.url.Host, Until: until}
	}
	response, err := w.client.RoundTrip(request)
	if err != nil {
		return nil, &wireError{err, request.URL}
	}
	// A challenge and a token come before each refusal, and must not pass for the end of a limit.
	if response.StatusCode > http.StatusUnauthorized {
		if until, refused := w.limits.Note(w.account, response.StatusCode, response.Header, nil, time.Now()); refused {
			_ = response.Body.Close()
			return nil, &reach.RateLimitError{Host: w.url.Host, Until: until}
		}
	}
	return response, nil
}

// wireError is a failure to reach a server.
type wireError struct {
	error
	url *url.URL
}

func (e *wireError) Unwrap() error { return e.error }

// renewing marks the failures that come from renewing a token in the middle of a request.
type renewing struct{ next http.RoundTripper }

type loginError struct{ error }

func (t renewing) RoundTrip(request *http.Request) (*http.Response, error) {
	// The library writes its header into the request.
	request = request.Clone(request.Context())
	response, err := t.next.RoundTrip(request)
	if failed := (*wireError)(nil); err != nil && (!errors.As(err, &failed) || failed.url.Path != request.URL.Path) {
		err = &loginError{err}
	}
	return response, err
}
