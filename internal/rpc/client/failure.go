package client

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
)

const maxFailureBytes = 1 << 20

// unreachable explains a request that got no reply. It leaves out the URL, whose query may hold a password.
func unreachable(r *http.Request, err error) error {
	if failed := (*url.Error)(nil); errors.As(err, &failed) {
		err = failed.Err
	}
	var untrusted *tls.CertificateVerificationError
	switch {
	case r.Context().Err() != nil:
		return r.Context().Err()
	case errors.As(err, &untrusted):
		return rpc.Errorf(rpc.Unavailable, "%s: %w: %w", r.URL.Host, ErrUntrusted, untrusted.Err)
	case errors.Is(err, http.ErrSchemeMismatch), errors.As(err, &tls.RecordHeaderError{}):
		return rpc.Errorf(rpc.Unavailable, "%s: %w", r.URL.Host, ErrNoTLS)
	}
	return rpc.Errorf(rpc.Unavailable, "cannot reach %s: %w", r.URL.Host, err)
}

func brokenOff(r *http.Request, err error) error {
	if r.Context().Err() != nil {
		return r.Context().Err()
	}
	return rpc.Errorf(rpc.Unavailable, "the reply of %s broke off: %w", r.URL.Host, err)
}

// refusal returns the server's error, or says what answered in the server's place.
func refusal(r *http.Request, response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxFailureBytes)) // A part says enough.
	var unary rpc.Failure
	if json.Unmarshal(body, &unary) == nil && unary.Code != rpc.OK && unary.Message != "" {
		return rpc.Errorf(unary.Code, "%s", unary.Message)
	}
	var stream struct{ Error rpc.StreamFailure }
	if json.Unmarshal(body, &stream) == nil && stream.Error.Code != rpc.OK {
		return rpc.Errorf(stream.Error.Code, "%s", stream.Error.Message)
	}
	next, err := response.Location()
	redirects := err == nil && response.StatusCode/100 == 3
	switch plain := r.URL.Scheme == "http"; {
	case plain && redirects && next.Scheme == "https" && next.Hostname() == r.URL.Hostname(),
		plain && response.StatusCode == http.StatusBadRequest && strings.Contains(string(body), "HTTPS"):
		return rpc.Errorf(rpc.Unavailable, "%s: %w", r.URL.Host, ErrNeedsTLS)
	case redirects:
		return rpc.Errorf(rpc.Unknown, "%s redirects to %s://%s%.100s, where the token is not sent; name that server, or give a proxy in front of it the header that it asks for",
			r.URL.Host, next.Scheme, next.Host, next.EscapedPath())
	}
	code := rpc.Unknown
	if response.StatusCode >= http.StatusBadGateway && response.StatusCode <= http.StatusGatewayTimeout {
		code = rpc.Unavailable
	}
	what := "something that is no reply of the API"
	if media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); media == "text/html" {
		what = "a web page"
	}
	return rpc.Errorf(code, "%s answered %d %s with %s; check the address, its root path and any proxy in front of the server",
		r.URL.Host, response.StatusCode, http.StatusText(response.StatusCode), what)
}
