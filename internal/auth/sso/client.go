package sso

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	patience = 10 * time.Second
	maxReply = 1 << 20
)

func newClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: bounded{transport}, Timeout: patience, CheckRedirect: func(r *http.Request, via []*http.Request) error {
		first := via[0]
		elsewhere := r.URL.Host != first.URL.Host && (first.Method != http.MethodGet || first.Header.Get("Authorization") != "")
		if elsewhere || len(via) > 5 || first.URL.Scheme == "https" && r.URL.Scheme != "https" {
			return errors.New("a redirect is not followed in circles, away from TLS, or with credentials to another host")
		}
		return nil
	}}
}

// bounded limits the size of replies.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}

// errRefused says that the provider does not take an access token.
var errRefused = errors.New("the identity provider no longer accepts this sign-in")

// get returns a reply's body. The access token may be empty.
func (p *Provider) get(ctx context.Context, address, accessToken string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if accessToken != "" {
		request.Header.Set("Authorization", "Bearer "+accessToken)
	}
	response, err := p.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case accessToken != "" && (code == http.StatusUnauthorized || code == http.StatusForbidden):
		return nil, errRefused
	case code != http.StatusOK:
		return nil, fmt.Errorf("%s answered %d %s", address, code, http.StatusText(code))
	}
	return io.ReadAll(response.Body)
}
