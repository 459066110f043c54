package sso

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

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
