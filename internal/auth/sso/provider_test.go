package sso

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"github.com/moorcd/moor/internal/auth"
)

func TestOldKeysCountOnlyWhileTheProviderIsDown(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"issuer": "http://" + r.Host, "jwks_uri": "http://" + r.Host + "/keys"})
	}))
	defer server.Close()
	p, old := New(&auth.OIDC{Issuer: server.URL}, server.Client().Transport), &facts{}
	for _, down := range []bool{false, true} {
		if p.latest.Store(&view{facts: old, asked: time.Now().Add(-2 * keysLife)}); down {
			server.Close()
		}
		if got, err := p.known(t.Context()); err != nil || (got == old) != down {
			t.Errorf("the provider is down: %t; the old keys count: %t, %v", down, got == old, err)
		}
	}
}

// startProvider runs a provider with TLS. It gives one reply, with some more fields, for its metadata, keys and tokens.
func startProvider(t *testing.T, more map[string]any) *Provider {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		self := "https://" + r.Host
		reply := map[string]any{"issuer": self, "authorization_endpoint": self, "token_endpoint": self, "jwks_uri": self}
		maps.Copy(reply, more)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply)
	}))
	t.Cleanup(server.Close)
	return New(&auth.OIDC{Issuer: server.URL, ClientID: "moor", AllowedAudiences: []string{"moor"}}, server.Client().Transport)
}

func TestAProviderWithTLSHasNoEndpointWithout(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	defer plain.Close()
	for _, field := range []string{"authorization_endpoint", "token_endpoint", "jwks_uri", "userinfo_endpoint"} {
		p := startProvider(t, map[string]any{field: plain.URL})
		p.config.EnableUserInfoGroups = true
		if _, err := p.Start(t.Context(), Attempt{}); !strings.Contains(fmt.Sprint(err), field+" has no TLS") {
			t.Errorf("with %s on plain HTTP, got %v", field, err)
		}
	}
	if _, err := startProvider(t, map[string]any{"userinfo_endpoint": plain.URL}).Start(t.Context(), Attempt{}); err != nil {
		t.Errorf("an endpoint that is not used gave %v", err)
	}
}

func TestALogoutTokenIsNoSession(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	p := startProvider(t, map[string]any{"keys": []jose.JSONWebKey{{Key: key.Public()}}})
	for event, want := range map[string]string{"http://schemas.openid.net/event/backchannel-logout": "logout token", "other": "<nil>"} {
		token, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{
			"iss": p.config.Issuer, "sub": "ada", "aud": "moor", "exp": time.Now().Add(time.Hour).Unix(), "events": map[string]any{event: struct{}{}},
		}).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := p.Verify(t.Context(), token); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with the event %s, got %v, want %s", event, err, want)
		}
	}
}
