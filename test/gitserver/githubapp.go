package gitserver

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The numbers that a GitHubApp has.
const (
	AppID          = "1234"
	InstallationID = "5678"
)

// GitHubApp stands in for the part of GitHub's REST API that gives an app its
// installation tokens, at /api/v3 as on an enterprise server. It keeps the
// documented rules: a JSON Web Token signed with RS256, issued in the past by
// the app, and ending within ten minutes, buys a token that ends in an hour.
type GitHubApp struct {
	http.Handler
	// PrivateKey is the app's, in PKCS #1 as GitHub hands it out.
	PrivateKey string

	key *rsa.PublicKey

	mu     sync.Mutex
	ahead  time.Duration
	down   bool
	tokens map[string]time.Time
	// refused counts the requests for a repository with a token that is no longer good.
	refused int
}

// NewGitHubApp registers an app with a new key.
func NewGitHubApp(t testing.TB) *GitHubApp {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	g := &GitHubApp{
		PrivateKey: string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		key:        &key.PublicKey, tokens: map[string]time.Time{},
	}
	mux := http.NewServeMux()
	mux.Handle("GET /api/v3/repos/{owner}/{repo}/installation", g.asApp(func(r *http.Request) (int, any) {
		if strings.HasSuffix(r.PathValue("repo"), ".git") {
			return refusal(http.StatusNotFound, "Not Found")
		}
		return http.StatusOK, map[string]any{"id": json.Number(InstallationID)}
	}))
	mux.Handle("POST /api/v3/app/installations/{id}/access_tokens", g.asApp(func(r *http.Request) (int, any) {
		if r.PathValue("id") != InstallationID {
			return refusal(http.StatusNotFound, "Not Found")
		}
		token, end := "ghs_"+rand.Text(), g.now().Add(time.Hour).Truncate(time.Second)
		g.tokens[token] = end
		return http.StatusCreated, map[string]any{"token": token, "expires_at": end.UTC(), "repository_selection": "all"}
	}))
	g.Handler = mux
	return g
}

func refusal(status int, message string) (int, any) {
	return status, map[string]string{"message": message, "status": strconv.Itoa(status)}
}

func (g *GitHubApp) asApp(answer func(*http.Request) (int, any)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		status, body := refusal(http.StatusServiceUnavailable, "Service Unavailable")
		if fault := g.faultOf(r); fault != "" {
			status, body = refusal(http.StatusUnauthorized, fault)
		} else if !g.down {
			status, body = answer(r)
		}
		w.Header().Set("Date", g.now().UTC().Format(http.TimeFormat))
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
}

// faultOf says what is wrong with a request's JSON Web Token.
func (g *GitHubApp) faultOf(r *http.Request) string {
	const undecodable = "A JSON web token could not be decoded"
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	parts := strings.Split(token, ".")
	if !isBearer || len(parts) != 3 {
		return undecodable
	}
	part := func(i int) []byte {
		data, _ := base64.RawURLEncoding.DecodeString(parts[i])
		return data
	}
	var claims struct {
		Alg      string
		Iat, Exp int64
		Iss      json.Number
	}
	sum, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), g.now().Unix()
	switch {
	case json.Unmarshal(part(0), &claims) != nil || json.Unmarshal(part(1), &claims) != nil || claims.Alg != "RS256",
		claims.Iss != AppID, rsa.VerifyPKCS1v15(g.key, crypto.SHA256, sum[:], part(2)) != nil:
		return undecodable
	case claims.Iat == 0 || claims.Iat > now:
		return "'Issued at' claim ('iat') must be in the past"
	case claims.Exp <= now || claims.Exp > now+600:
		return "'Expiration time' claim ('exp') must be within the next ten minutes"
	}
	return ""
}

// Admits is for Repo.Require. It wants a token that has not ended, as the password of x-access-token.
func (g *GitHubApp) Admits(r *http.Request) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	username, token, _ := r.BasicAuth()
	end, issued := g.tokens[token]
	if issued && !g.now().Before(end) {
		g.refused++
		return false
	}
	return issued && username == "x-access-token"
}

func (g *GitHubApp) now() time.Time { return time.Now().Add(g.ahead) }

// Now returns the stand-in's time.
func (g *GitHubApp) Now() time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.now()
}

// Advance moves that time on.
func (g *GitHubApp) Advance(by time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ahead += by
}

// SetDown takes the API out of service, or back in. Tokens stay good.
func (g *GitHubApp) SetDown(down bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.down = down
}

// EndTokens makes all tokens end now, ahead of their time.
func (g *GitHubApp) EndTokens() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for token := range g.tokens {
		g.tokens[token] = time.Time{}
	}
}

// Tokens returns all that were issued, and how often one was shown after its end.
func (g *GitHubApp) Tokens() (issued []string, refused int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for token := range g.tokens {
		issued = append(issued, token)
	}
	return issued, g.refused
}
