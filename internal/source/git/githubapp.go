package git

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/moorcd/moor/internal/reach"
)

const (
	// tokenUser is the user name that goes with a token.
	tokenUser = "x-access-token"
	gitHubAPI = "https://api.github.com"
	// renewalMargin is how long before its end a token is replaced. It outlasts a fetch.
	renewalMargin = 10 * time.Minute
)

// installation gets and keeps the tokens of a GitHub App on one account.
type installation struct {
	shared *shared
	access reach.Access
	// repository, as owner/name, is what finds the installation if the Secret has no ID for it.
	repository string

	renewing sync.Mutex
	current  atomic.Pointer[appToken]
}

type appToken struct {
	value        string
	renew, lapse time.Time
}

type installationKey struct {
	access             [32]byte
	secret, repository string
}

// installationOf shares tokens among the repositories of an installation.
func (s *shared) installationOf(access reach.Access, repository *url.URL) *installation {
	key := installationKey{access: access.Digest(), secret: access.Secret}
	if access.GitHubApp.InstallationID == "" {
		key.repository = strings.TrimSuffix(strings.Trim(repository.EscapedPath(), "/"), ".git")
	}
	known, found := s.installations.get(key)
	if !found {
		known = &installation{shared: s, access: access, repository: key.repository}
		s.installations.put(key, known, 1)
	}
	return known
}

// token returns a token that is not about to end. While GitHub gives no new one, the old one serves to its last.
func (i *installation) token(ctx context.Context) (string, error) {
	i.renewing.Lock()
	defer i.renewing.Unlock()
	old := i.current.Load()
	if old != nil && i.shared.now().Before(old.renew) {
		return old.value, nil
	}
	fresh, err := i.newToken(ctx)
	switch {
	case err == nil:
		i.current.Store(fresh)
		return fresh.value, nil
	case old != nil && i.shared.now().Before(old.lapse):
		return old.value, nil
	}
	return "", fmt.Errorf("get a token for the GitHub App of %s: %w", i.access.Origin(), err)
}

// revoked takes note that the server refused an Authorization header.
func (i *installation) revoked(authorization string) {
	if old := i.current.Load(); old != nil && basic(tokenUser, old.value) == authorization {
		i.current.CompareAndSwap(old, &appToken{value: old.value})
	}
}

func (i *installation) scrub(text string) string {
	if token := i.current.Load(); token != nil {
		return reach.Access{Credentials: reach.Credentials{Username: tokenUser, Password: token.value}}.Scrub(text)
	}
	return text
}

func (i *installation) newToken(ctx context.Context) (*appToken, error) {
	proof, err := i.proof()
	if err != nil {
		return nil, err
	}
	id := i.access.GitHubApp.InstallationID
	if id == "" {
		var found struct{ ID int64 }
		if _, err := i.call(ctx, http.MethodGet, "/repos/"+i.repository+"/installation", proof, &found); err != nil {
			return nil, fmt.Errorf("find its installation, since githubAppInstallationID is not set: %w", err)
		}
		id = strconv.FormatInt(found.ID, 10)
	} else if _, err := strconv.ParseUint(id, 10, 64); err != nil {
		return nil, errors.New("githubAppInstallationID is not a number")
	}
	var granted struct {
		Token     string    `json:"token"`
		ExpiresAt time.Time `json:"expires_at"`
	}
	asked := i.shared.now()
	answered, err := i.call(ctx, http.MethodPost, "/app/installations/"+id+"/access_tokens", proof, &granted)
	if err != nil {
		return nil, err
	} else if granted.Token == "" {
		return nil, errors.New("the answer has no token; is githubAppEnterpriseBaseUrl the address of the API?")
	}
	// Both times are GitHub's, so a difference between the clocks does not count.
	life := granted.ExpiresAt.Sub(cmp.Or(answered, asked))
	return &appToken{value: granted.Token, lapse: asked.Add(life), renew: asked.Add(life - min(renewalMargin, life/2))}, nil
}

// proof returns a JSON Web Token that shows GitHub that the app is asking.
func (i *installation) proof() (string, error) {
	app := i.access.GitHubApp
	if app.ID == "" {
		return "", errors.New("githubAppID is not set")
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(app.PrivateKey))
	if err != nil {
		return "", errors.New("githubAppPrivateKey is not an RSA private key in PEM")
	}
	// GitHub allows ten minutes, and the clocks may differ either way.
	now := i.shared.now()
	return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: app.ID, IssuedAt: jwt.NewNumericDate(now.Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(key)
}

// call decodes an answer of the API, and returns the server's time if it gave one.
func (i *installation) call(ctx context.Context, method, path, proof string, answer any) (time.Time, error) {
	transport, err := i.shared.transportOf(i.access)
	if err != nil {
		return time.Time{}, err
	}
	base := strings.TrimRight(cmp.Or(i.access.GitHubApp.BaseURL, gitHubAPI), "/")
	request, err := http.NewRequestWithContext(ctx, method, base+path, nil)
	if err != nil {
		return time.Time{}, errors.New("githubAppEnterpriseBaseUrl is not a valid URL")
	}
	request.Header.Set("Authorization", "Bearer "+proof)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("User-Agent", userAgent)
	client := http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > maxRedirects || !reach.MayShareLogin(request.URL, next.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return time.Time{}, i.access.Explain(base, causeOf(ctx, err))
	}
	defer func() { _ = response.Body.Close() }()
	decoder := json.NewDecoder(io.LimitReader(response.Body, 8<<20))
	if response.StatusCode/100 != 2 {
		var refusal struct{ Message string }
		_ = decoder.Decode(&refusal) // The status says enough without it.
		said := inOneLine(strings.ReplaceAll(cmp.Or(refusal.Message, http.StatusText(response.StatusCode)), proof, "***"))
		return time.Time{}, fmt.Errorf("%s answered HTTP %d: %s", request.URL.Host, response.StatusCode, said)
	}
	if decoder.Decode(answer) != nil {
		return time.Time{}, fmt.Errorf("the answer of %s is not that of GitHub's API; githubAppEnterpriseBaseUrl usually ends in /api/v3", request.URL.Host)
	}
	date, _ := http.ParseTime(response.Header.Get("Date"))
	return date, nil
}
