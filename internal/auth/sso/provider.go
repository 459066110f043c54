// Package sso talks to an OpenID Connect provider, for the server and for moor login.
package sso

import (
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/rpc"
)

const (
	// keysLife is how long a key that the provider has withdrawn may go on counting, while the provider answers.
	keysLife = 5 * time.Minute
	// askPause lies between two requests for the keys, however many bad tokens come.
	askPause = time.Second
	// logoutEvent marks the token by which a provider tells a client that a user has signed out.
	logoutEvent = "http://schemas.openid.net/event/backchannel-logout"
)

// Provider is one client's view of a provider. Errors that say it cannot be reached have the code Unavailable.
type Provider struct {
	config *auth.OIDC
	client *http.Client

	latest atomic.Pointer[view]
	flight singleflight.Group
	groups *cache.LRUExpireCache
}

// view is what is known of the provider.
type view struct {
	// facts are from the last time that it answered, or nil.
	*facts
	asked time.Time
	// err is why it did not answer the last time.
	err error
}

type facts struct {
	Scopes     []string `json:"scopes_supported"`
	Algorithms []string `json:"id_token_signing_alg_values_supported"`
	KeysURL    string   `json:"jwks_uri"`
	// ClientLogins are the ways in which the token endpoint takes a client's secret.
	ClientLogins []string `json:"token_endpoint_auth_methods_supported"`

	endpoint    oauth2.Endpoint
	userInfoURL string
	keys        oidc.StaticKeySet
}

// New returns a provider that has made no request yet.
func New(config *auth.OIDC, transport http.RoundTripper) *Provider {
	p := &Provider{config: config, client: newClient(transport), groups: cache.NewLRUExpireCache(maxCachedUsers)}
	p.latest.Store(&view{})
	return p
}

func unavailable(err error) error {
	return rpc.Errorf(rpc.Unavailable, "the identity provider cannot be used: %w", err)
}

// ask has the provider asked about itself, unless that has just been done. All who wait share one request.
func (p *Provider) ask(ctx context.Context) <-chan singleflight.Result {
	return p.flight.DoChan("", func() (any, error) {
		next := *p.latest.Load()
		if time.Since(next.asked) >= askPause {
			found, err := p.discover(context.WithoutCancel(ctx))
			if next.asked, next.err = time.Now(), nil; err != nil {
				next.err = unavailable(err)
			} else {
				next.facts = found
			}
			p.latest.Store(&next)
		}
		return &next, nil
	})
}

func (p *Provider) fresh(ctx context.Context) (*facts, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-p.ask(ctx):
		v := result.Val.(*view)
		return v.facts, v.err
	}
}

// known returns what the provider has last said. It waits for old news to be renewed, but not for a provider that is down, so sessions outlast outages.
func (p *Provider) known(ctx context.Context) (*facts, error) {
	v := p.latest.Load()
	switch age := time.Since(v.asked); {
	case v.facts == nil:
		return p.fresh(ctx)
	case age > keysLife && v.err == nil:
		if now, err := p.fresh(ctx); err == nil || ctx.Err() != nil {
			return now, err
		}
	case age > keysLife/2:
		p.ask(ctx)
	}
	return v.facts, nil
}

func (p *Provider) discover(ctx context.Context) (*facts, error) {
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.config.Issuer)
	if err != nil {
		// It may quote a whole error page.
		return nil, fmt.Errorf("discover %s: %.300s", p.config.Issuer, err.Error())
	}
	f := &facts{endpoint: provider.Endpoint(), userInfoURL: provider.UserInfoEndpoint()}
	if err := provider.Claims(f); err != nil {
		return nil, err
	}
	if err := p.checkTLS(f); err != nil {
		return nil, err
	}
	// Whoever can check a token by a shared secret can also make one.
	f.Algorithms = slices.DeleteFunc(f.Algorithms, func(name string) bool { return !slices.Contains(publicKeyAlgorithms, name) })
	body, err := p.get(ctx, f.KeysURL, "")
	if err != nil {
		return nil, err
	}
	var set struct{ Keys []json.RawMessage }
	if json.Unmarshal(body, &set) != nil {
		return nil, fmt.Errorf("%s holds no set of keys", f.KeysURL)
	}
	for _, raw := range set.Keys {
		// A key of a kind that is not known must not void the others.
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() && key.Use != "enc" {
			f.keys.PublicKeys = append(f.keys.PublicKeys, crypto.PublicKey(key.Key))
		}
	}
	return f, nil
}

// checkTLS keeps an issuer with TLS from having secrets sent, or its keys fetched, in the clear.
func (p *Provider) checkTLS(f *facts) error {
	hasTLS := func(address string) bool { return strings.HasPrefix(strings.ToLower(address), "https://") }
	used := [][2]string{{"authorization_endpoint", f.endpoint.AuthURL}, {"token_endpoint", f.endpoint.TokenURL}, {"jwks_uri", f.KeysURL}}
	if p.config.EnableUserInfoGroups && p.config.UserInfoPath == "" {
		used = append(used, [2]string{"userinfo_endpoint", f.userInfoURL})
	}
	for _, endpoint := range used {
		if name, address := endpoint[0], endpoint[1]; hasTLS(p.config.Issuer) && address != "" && !hasTLS(address) {
			return fmt.Errorf("its %s has no TLS, though its issuer has: %.300q", name, address)
		}
	}
	return nil
}

var publicKeyAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.EdDSA,
}

// signed returns the payload of a JWT that the provider has signed. A key that is not known may be a new one.
func (p *Provider) signed(ctx context.Context, token string) (*facts, []byte, error) {
	f, err := p.known(ctx)
	if err != nil {
		return nil, nil, err
	}
	payload, err := f.keys.VerifySignature(ctx, token)
	if err == nil {
		return f, payload, nil
	}
	if f, err = p.fresh(ctx); err != nil {
		return nil, nil, err
	}
	if payload, err = f.keys.VerifySignature(ctx, token); err != nil {
		return nil, nil, auth.ErrSignature
	}
	return f, payload, nil
}

// checked is an oidc.KeySet for a token whose signature has been checked.
type checked []byte

func (payload checked) VerifySignature(context.Context, string) ([]byte, error) { return payload, nil }

// Claims are what a valid ID token says.
type Claims struct {
	All     map[string]any
	Subject string
	Expires time.Time
	nonce   string
}

// Verify checks an ID token: its issuer, signature, time and audience.
func (p *Provider) Verify(ctx context.Context, token string) (*Claims, error) {
	said, err := auth.Peek(token)
	if err != nil {
		return nil, err
	}
	// Google may leave out the scheme, which go-oidc allows it alone.
	if issuer, _ := said["iss"].(string); issuer != p.config.Issuer && "https://"+issuer != p.config.Issuer {
		return nil, auth.ErrIssuer
	}
	f, payload, err := p.signed(ctx, token)
	if err != nil {
		return nil, err
	}
	verifier := oidc.NewVerifier(p.config.Issuer, checked(payload), &oidc.Config{SkipClientIDCheck: true, SupportedSigningAlgs: f.Algorithms})
	id, err := verifier.Verify(ctx, token)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return nil, auth.ErrExpired
	} else if err != nil {
		return nil, err
	}
	if !p.config.Accepts(id.Audience) {
		return nil, auth.ErrAudience
	}
	// It has the keys, issuer, audience and subject of an ID token, and a bearer's token has no nonce to tell them apart.
	if events, _ := said["events"].(map[string]any); events[logoutEvent] != nil {
		return nil, errors.New("the token is a logout token, not an ID token")
	}
	claims := &Claims{Subject: id.Subject, Expires: id.Expiry, nonce: id.Nonce}
	return claims, id.Claims(&claims.All)
}
