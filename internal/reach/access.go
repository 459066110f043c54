// Package reach says how a repository is reached: the login, the certificates
// that are trusted and the proxy. Settings are parsed into it, and each kind of
// source connects through it.
package reach

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"strings"
)

// Access is all that is needed to reach one repository. The zero value reaches
// a public one. However it is printed, only the Secret's name shows.
type Access struct {
	Credentials
	BearerToken string
	// SSHPrivateKey, ClientCert and ClientKey are in PEM.
	SSHPrivateKey         string
	ClientCert, ClientKey string
	GitHubApp             GitHubApp

	// Insecure accepts any certificate and any SSH host key, InsecureIgnoreHostKey only the latter.
	Insecure, InsecureIgnoreHostKey bool
	// PlainHTTP reaches a registry without TLS.
	PlainHTTP bool
	// EnableOCI says that a Helm repository is a registry.
	EnableOCI bool
	// Proxy, if set, stands in for the environment's proxies, and NoProxy for its exceptions.
	Proxy, NoProxy string
	// Trust may be nil, which leaves the system's authorities and no SSH host.
	Trust *Trust
}

// GitHubApp is a login that is traded for short-lived tokens.
type GitHubApp struct {
	// InstallationID, if empty, is looked up by the repository's name.
	ID, InstallationID string
	PrivateKey         string
	// BaseURL is that of the REST API. If empty, github.com's.
	BaseURL string
}

// Format hides the key for every verb.
func (g GitHubApp) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "GitHub App "+g.ID) }

// MarshalText hides the key from encoders.
func (g GitHubApp) MarshalText() ([]byte, error) { return fmt.Append(nil, g), nil }

// HasLogin reports whether there is any means to log in with.
func (a Access) HasLogin() bool {
	return !a.IsZero() || a.BearerToken != "" || a.SSHPrivateKey != "" || a.ClientCert != "" || a.GitHubApp.PrivateKey != ""
}

// String says where the login came from.
func (a Access) String() string {
	switch {
	case !a.HasLogin():
		return "no credentials"
	case a.Secret == "":
		return "the given credentials"
	}
	return "the credentials of Secret " + a.Secret
}

// Format prints String for every verb.
func (a Access) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, a.String()) }

// LogValue gives String to slog.
func (a Access) LogValue() slog.Value { return slog.StringValue(a.String()) }

// MarshalText gives String to encoders.
func (a Access) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// Digest changes with anything that changes the outcome of a request. The Secret's name does not.
func (a Access) Digest() [32]byte {
	sum := sha256.New()
	for _, field := range []string{
		a.Username, a.Password, a.BearerToken, a.SSHPrivateKey, a.ClientCert, a.ClientKey, a.Proxy, a.NoProxy,
		a.GitHubApp.ID, a.GitHubApp.InstallationID, a.GitHubApp.PrivateKey, a.GitHubApp.BaseURL,
	} {
		_, _ = fmt.Fprintf(sum, "%d:%s", len(field), field)
	}
	_, _ = fmt.Fprint(sum, a.Insecure, a.InsecureIgnoreHostKey, a.PlainHTTP, a.EnableOCI)
	if a.Trust != nil {
		_, _ = sum.Write(a.Trust.digest[:])
	}
	return [32]byte(sum.Sum(nil))
}

// Scrub removes the login from text that a server or a proxy may have echoed it in.
func (a Access) Scrub(text string) string {
	text = scrubLogin(text, a.Username, a.Password)
	text = scrubLogin(text, "", a.BearerToken)
	if proxy, err := parseProxy(a.Proxy); err == nil && proxy.User != nil {
		password, _ := proxy.User.Password()
		text = scrubLogin(text, proxy.User.Username(), password)
	}
	return text
}

func scrubLogin(text, username, password string) string {
	if username == "" && password == "" {
		return text
	}
	secrets := []string{base64.StdEncoding.EncodeToString([]byte(username + ":" + password)), password, url.QueryEscape(password)}
	// Some hosts take a token as the user name. A short name beside a password is no token.
	if password == "" || len(username) >= 16 {
		secrets = append(secrets, username)
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// Origin names where a setting of the Access is to be changed.
func (a Access) Origin() string {
	if a.Secret == "" {
		return "the repository's Secret"
	}
	return "Secret " + a.Secret
}
