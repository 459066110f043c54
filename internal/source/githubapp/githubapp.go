// Package githubapp trades the key of a GitHub App for short-lived tokens.
package githubapp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/moorcd/moor/internal/reach"
)

const (
	// User is the user name that goes with a token.
	User = "x-access-token"
	// PublicAPI is the address of github.com's REST API.
	PublicAPI = "https://api.github.com"
	// renewalMargin is how long before its end a token is replaced. It outlasts a fetch.
	renewalMargin = 10 * time.Minute
	maxRedirects  = 5
)

// Installation gets and keeps the tokens of a GitHub App on one account. All
// fields are needed. It is safe for concurrent use.
type Installation struct {
	Access reach.Access
	// Places are where to look for the installation, in turn, if the Secret has
	// no ID for it. They are escaped paths such as repos/OWNER/NAME or orgs/NAME.
	Places    []string
	Transport func() (http.RoundTripper, error)
	Now       func() time.Time

	renewing sync.Mutex
	current  atomic.Pointer[appToken]
}

type appToken struct {
	value        string
	renew, lapse time.Time
}

// Token returns a token that is not about to end. While GitHub gives no new one, the old one serves to its last.
func (i *Installation) Token(ctx context.Context) (string, error) {
	i.renewing.Lock()
	defer i.renewing.Unlock()
	old := i.current.Load()
	if old != nil && i.Now().Before(old.renew) {
		return old.value, nil
	}
	fresh, err := i.newToken(ctx)
	switch {
	case err == nil:
		i.current.Store(fresh)
		return fresh.value, nil
	case old != nil && i.Now().Before(old.lapse):
		return old.value, nil
	}
	return "", fmt.Errorf("get a token for the GitHub App of %s: %w", i.Access.Origin(), err)
}

// Revoked takes note that the server refused an Authorization header, basic or bearer.
func (i *Installation) Revoked(authorization string) {
	token := strings.TrimPrefix(authorization, "Bearer ")
	if _, password, basic := (&http.Request{Header: http.Header{"Authorization": {authorization}}}).BasicAuth(); basic {
		token = password
	}
	if old := i.current.Load(); old != nil && old.value == token {
		i.current.CompareAndSwap(old, &appToken{value: old.value})
	}
}

// Scrub removes the current token from text.
func (i *Installation) Scrub(text string) string {
	if token := i.current.Load(); token != nil {
		return reach.Access{Credentials: reach.Credentials{Username: User, Password: token.value}}.Scrub(text)
	}
	return text
}

func (i *Installation) newToken(ctx context.Context) (*appToken, error) {
	proof, err := i.proof()
	if err != nil {
		return nil, err
	}
	id, err := i.id(ctx, proof)
	if err != nil {
		return nil, err
	}
	var granted struct {
		Token     string    `json:"token"`
		ExpiresAt time.Time `json:"expires_at"`
	}
	asked := i.Now()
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

func (i *Installation) id(ctx context.Context, proof string) (id string, err error) {
	if id = i.Access.GitHubApp.InstallationID; id != "" {
		if _, err := strconv.ParseUint(id, 10, 64); err != nil {
			return "", errors.New("githubAppInstallationID is not a number")
		}
		return id, nil
	}
	for _, place := range i.Places {
		var found struct{ ID int64 }
		if _, err = i.call(ctx, http.MethodGet, "/"+place+"/installation", proof, &found); err == nil {
			return strconv.FormatInt(found.ID, 10), nil
		}
	}
	return "", fmt.Errorf("find its installation, since githubAppInstallationID is not set: %w", err)
}

// proof returns a JSON Web Token that shows GitHub that the app is asking.
func (i *Installation) proof() (string, error) {
	app := i.Access.GitHubApp
	if app.ID == "" {
		return "", errors.New("githubAppID is not set")
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(app.PrivateKey))
	if err != nil {
		return "", errors.New("githubAppPrivateKey is not an RSA private key in PEM")
	}
	// GitHub allows ten minutes, and the clocks may differ either way.
	now := i.Now()
	return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: app.ID, IssuedAt: jwt.NewNumericDate(now.Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(key)
}

// call decodes an answer of the API, and returns the server's time if it gave one.
func (i *Installation) call(ctx context.Context, method, path, proof string, answer any) (time.Time, error) {
	transport, err := i.Transport()
	if err != nil {
		return time.Time{}, err
	}
	base := strings.TrimRight(cmp.Or(i.Access.GitHubApp.BaseURL, PublicAPI), "/")
	request, err := http.NewRequestWithContext(ctx, method, base+path, nil)
	if err != nil {
		return time.Time{}, errors.New("githubAppEnterpriseBaseUrl is not a valid URL")
	}
	request.Header.Set("Authorization", "Bearer "+proof)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("User-Agent", "moor")
	client := http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > maxRedirects || !reach.MayShareLogin(request.URL, next.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return time.Time{}, i.Access.Explain(base, cmp.Or(context.Cause(ctx), err))
	}
	defer func() { _ = response.Body.Close() }()
	decoder := json.NewDecoder(io.LimitReader(response.Body, 8<<20))
	if response.StatusCode/100 != 2 {
		var refusal struct{ Message string }
		_ = decoder.Decode(&refusal) // The status says enough without it.
		said := strings.Fields(strings.ReplaceAll(cmp.Or(refusal.Message, http.StatusText(response.StatusCode)), proof, "***"))
		return time.Time{}, fmt.Errorf("%s answered HTTP %d: %.500s", request.URL.Host, response.StatusCode, strings.Join(said, " "))
	}
	if decoder.Decode(answer) != nil {
		return time.Time{}, fmt.Errorf("the answer of %s is not that of GitHub's API; githubAppEnterpriseBaseUrl usually ends in /api/v3", request.URL.Host)
	}
	date, _ := http.ParseTime(response.Header.Get("Date"))
	return date, nil
}
