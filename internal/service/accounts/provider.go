package accounts

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/auth/sso"
)

// dexTLSSecret holds the certificate that Dex serves with.
const dexTLSSecret = "argocd-dex-server-tls"

// outside holds the connections to the provider and to Dex. They last, with what they have learnt, until their settings change.
type outside struct {
	made madeFrom
	// provider and dex are nil unless they are set up.
	provider *sso.Provider
	dex      *DexRoute
}

type madeFrom struct {
	provider   *auth.OIDC
	skipVerify bool
	dexIssuer  string
	dexServer  auth.DexServer
}

func (s *Service) connect(config *auth.Config, last outside) outside {
	o := outside{made: madeFrom{provider: config.Provider(), skipVerify: config.SkipVerify, dexServer: config.DexServer}}
	if config.Dex != nil {
		o.made.dexIssuer = config.Dex.Issuer
	}
	if s.DexAddress != "" {
		o.made.dexServer.Address = s.DexAddress
	}
	if reflect.DeepEqual(o.made, last.made) {
		return last
	}
	if config.Dex != nil {
		var err error
		if o.dex, err = s.newDexRoute(config.Dex.Issuer, o.made.dexServer); err != nil {
			s.env.Log.Error("a setting of sign-in is not valid, and is not used", "error", err)
		}
	}
	switch provider := o.made.provider; {
	case provider == nil:
	case provider.Issuer != o.made.dexIssuer:
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.TLSClientConfig = &tls.Config{RootCAs: pool([]byte(provider.RootCA)), InsecureSkipVerify: config.SkipVerify}
		o.provider = sso.New(provider, transport)
	case o.dex != nil:
		o.provider = sso.New(provider, o.dex)
	}
	return o
}

// pool returns nil, which stands for the system's authorities, if there is no certificate.
func pool(pem []byte) *x509.CertPool {
	if certificates := x509.NewCertPool(); certificates.AppendCertsFromPEM(pem) {
		return certificates
	}
	return nil
}

// guest says whose a provider's token is.
func (st *state) guest(ctx context.Context, token string) (auth.Identity, error) {
	if st.provider == nil {
		return auth.Identity{}, auth.ErrIssuer
	}
	idToken, accessToken := auth.SplitAccess(token)
	claims, err := st.provider.Verify(ctx, idToken)
	if err == nil {
		err = st.provider.AddGroups(ctx, claims, accessToken)
	}
	if err != nil {
		return auth.Identity{}, err
	}
	return st.Guest(st.made.provider.Issuer, claims.All, claims.Expires)
}

// DexRoute carries requests for Dex's public address straight to Dex, and not by way of the load balancer.
type DexRoute struct {
	// Issuer is the public address.
	Issuer    *url.URL
	server    *url.URL
	transport *http.Transport
}

// Dex returns the way to Dex, or nil if there is no dex.config. The plane must be ready.
func (s *Service) Dex() *DexRoute { return s.now().dex }

func (s *Service) newDexRoute(issuer string, server auth.DexServer) (route *DexRoute, err error) {
	route = &DexRoute{transport: &http.Transport{ResponseHeaderTimeout: time.Minute, IdleConnTimeout: 90 * time.Second}}
	if route.Issuer, err = url.Parse(issuer); err != nil {
		return nil, err
	}
	if route.server, err = server.URL(); err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	route.transport.DialContext = dialer.DialContext
	route.transport.DialTLSContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		// Argo CD's own Dex makes itself a new certificate at each start, so it is checked only on request.
		trust := &tls.Config{InsecureSkipVerify: !server.Strict}
		if server.Strict {
			secret, err := s.env.Plane.Stores.Secrets.Get(ctx, named(dexTLSSecret))
			if err == nil {
				trust.RootCAs = pool(fmt.Appendf(nil, "%s\n%s", secret.Data["ca.crt"], secret.Data["tls.crt"]))
			} else if !apierrors.IsNotFound(err) {
				return nil, fmt.Errorf("read Secret %s: %w", dexTLSSecret, err)
			}
		}
		return (&tls.Dialer{NetDialer: dialer, Config: trust}).DialContext(ctx, network, address)
	}
	return route, nil
}

// RoundTrip implements http.RoundTripper. Nothing but Dex can be reached by it.
func (d *DexRoute) RoundTrip(r *http.Request) (*http.Response, error) {
	if !strings.EqualFold(r.URL.Host, d.Issuer.Host) {
		return nil, fmt.Errorf("%s is not the host of Dex; its issuer must be %s", r.URL.Host, d.Issuer)
	}
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host, r.Host = d.server.Scheme, d.server.Host, d.server.Host
	return d.transport.RoundTrip(r)
}
