package login

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
)

const (
	// renewEarly is how long before its end a credential is replaced, at most.
	renewEarly = 2 * time.Minute
	// retryPause keeps a login that fails, or that the server refuses, from being tried for every request.
	retryPause = 5 * time.Second
)

// credential is a token, a client certificate, or both.
type credential struct {
	token     string
	cert, key []byte
	// expiry is zero if there is none.
	expiry time.Time
	// transport shows the certificate.
	transport http.RoundTripper
}

// source gets a new credential. Its errors hold no secret.
type source func(context.Context) (*credential, error)

// session keeps the credential of one cluster fresh. One fetch runs at a time.
type session struct {
	secret, host string
	anonymous    *rest.Config
	fetch        source
	now          func() time.Time
	limit        time.Duration

	mu      sync.Mutex
	current *credential
	err     error
	// due is when to fetch again, and zero for never.
	due      time.Time
	fetching chan struct{}
	// refused is the last credential that a 401 put out of use.
	refused   *credential
	refusedAt time.Time
}

// get returns the credential to use. A fetch outlives ctx, since other requests wait for it too.
func (s *session) get(ctx context.Context) (*credential, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil && s.err == nil || !s.due.IsZero() && !s.now().Before(s.due) {
		if s.fetching == nil {
			s.fetching = make(chan struct{})
			go s.renew(context.WithoutCancel(ctx))
		}
		fetching := s.fetching
		s.mu.Unlock()
		select {
		case <-fetching:
			s.mu.Lock()
		case <-ctx.Done():
			s.mu.Lock()
			return nil, fmt.Errorf("log in with cluster Secret %s: %w", s.secret, ctx.Err())
		}
	}
	// If a renewal fails, the old credential serves for as long as it lasts.
	if s.err != nil && (s.current == nil || s.current == s.refused || !s.now().Before(s.current.expiry)) {
		return nil, s.err
	}
	return s.current, nil
}

func (s *session) renew(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	fresh, err := s.fetch(ctx)
	if err == nil && len(fresh.cert) > 0 {
		config := rest.CopyConfig(s.anonymous)
		config.CertData, config.KeyData = fresh.cert, fresh.key
		fresh.transport, err = rest.TransportFor(config)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.fetching)
	s.fetching = nil
	now := s.now()
	if err != nil {
		// Not wrapped: a token service's refused connection or timeout must not pass for the API server's.
		s.err, s.due = fmt.Errorf("log in with cluster Secret %s: %s", s.secret, err.Error()), now.Add(retryPause)
		return
	}
	if s.current != nil && s.current.transport != nil {
		utilnet.CloseIdleConnectionsFor(s.current.transport)
	}
	s.current, s.err, s.due = fresh, nil, time.Time{}
	if left := fresh.expiry.Sub(now); !fresh.expiry.IsZero() {
		s.due = now.Add(max(left-min(renewEarly, left/4), time.Second))
	}
}

// refuse notes that the server did not accept a credential, and reports whether get will give another.
func (s *session) refuse(used *credential) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	if used != s.current || used == s.refused {
		return true
	}
	if now.Before(s.refusedAt.Add(retryPause)) {
		return false
	}
	s.refused, s.refusedAt, s.due = used, now, now
	return true
}

// authenticator adds a session's credential to requests.
type authenticator struct {
	session *session
	next    http.RoundTripper
}

// WrappedRoundTripper lets client-go find the transport below.
func (a *authenticator) WrappedRoundTripper() http.RoundTripper { return a.next }

// RoundTrip sends a request once more after a 401, which the server gives before it does anything.
func (a *authenticator) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host != a.session.host {
		// A redirect does not take the credential along.
		return a.next.RoundTrip(request)
	}
	response, used, err := a.send(request, request.Body)
	if err != nil || response.StatusCode != http.StatusUnauthorized || !a.session.refuse(used) {
		return response, err
	}
	body := request.Body
	if body != nil && body != http.NoBody {
		if request.GetBody == nil {
			return response, nil
		}
		body, err = request.GetBody()
	}
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	response, _, err = a.send(request, body)
	return response, err
}

func (a *authenticator) send(request *http.Request, body io.ReadCloser) (*http.Response, *credential, error) {
	used, err := a.session.get(request.Context())
	if err != nil {
		if body != nil {
			_ = body.Close()
		}
		return nil, nil, err
	}
	request = request.Clone(request.Context())
	request.Body = body
	if used.token != "" {
		request.Header.Set("Authorization", "Bearer "+used.token)
	}
	next := a.next
	if used.transport != nil {
		next = used.transport
	}
	response, err := next.RoundTrip(request)
	return response, used, err
}
