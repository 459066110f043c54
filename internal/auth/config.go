package auth

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/yaml"
)

// Where the settings are.
const (
	inConfigMap = "ConfigMap argocd-cm"
	inParams    = "ConfigMap argocd-cmd-params-cm"
	inSecret    = "Secret argocd-secret"
)

// SigningKeyName is the key of argocd-secret that signs tokens.
const SigningKeyName = "server.secretkey"

// SigningKey returns the key that signs tokens, from the data of argocd-secret. It is empty until one has been made.
func SigningKey(data map[string][]byte) []byte { return data[SigningKeyName] }

// Sources are what a Config is read from. Any may be nil.
type Sources struct {
	// ConfigMap, Params and Secret are the data of argocd-cm, argocd-cmd-params-cm and argocd-secret.
	ConfigMap, Params map[string]string
	Secret            map[string][]byte
	// Follow resolves a value of the form $key or $secret:key, and returns any other as it is.
	Follow func(string) string
}

// Config says who may sign in, and how. Nobody changes it after Parse.
type Config struct {
	Key      []byte
	Accounts map[string]Account
	// Anonymous lets callers in who have no token.
	Anonymous bool
	// SessionDuration is how long a sign-in with a password lasts. Zero is for ever.
	SessionDuration time.Duration
	PasswordPattern *regexp.Regexp
	// URL and AdditionalURLs are where users reach the server. They end in no slash.
	URL            string
	AdditionalURLs []string
	// OIDC is nil unless oidc.config is set. It wins over Dex.
	OIDC *OIDC
	// unreadOIDC says that oidc.config is bad, and that nobody signed users in before it. Dex must not step in then.
	unreadOIDC bool
	// SkipVerify turns off the check of the provider's certificate.
	SkipVerify bool
	// Dex is nil unless dex.config is set.
	Dex       *Dex
	DexServer DexServer
	// Problems are the bad values. For each, the last good one stands, or else the one that lets nobody in.
	Problems []Problem
}

// Problem is a bad value. Its reason quotes no secret.
type Problem struct {
	In, Key string
	Err     error
}

func (p Problem) Error() string { return fmt.Sprintf("%s: %s: %v", p.In, p.Key, p.Err) }

var defaultPasswordPattern = regexp.MustCompile(`^.{8,32}$`)

// Reads reports whether a key of a ConfigMap is a setting of sign-in.
func Reads(configMap, key string) bool {
	if "ConfigMap "+configMap == inParams {
		return slices.Contains([]string{"server.dex.server", "server.dex.server.plaintext", "server.dex.server.strict.tls"}, key)
	}
	_, isAccount := accountOf(key)
	return isAccount || slices.Contains([]string{
		"admin.enabled", "users.anonymous.enabled", "users.session.duration", "passwordPattern", "url", "additionalUrls",
		"oidc.config", "oidc.tls.insecure.skip.verify", "dex.config",
	}, key)
}

func accountOf(key string) (name string, ok bool) {
	rest, ok := strings.CutPrefix(key, "accounts.")
	name, suffix, _ := strings.Cut(rest, ".")
	return name, ok && name != "" && (suffix == "" || suffix == "enabled")
}

// Parse reads the settings. Each key stands alone, so that a slip in one never keeps a token alive that another ends. last may be nil.
func Parse(s Sources, last *Config) *Config {
	if last == nil {
		last = &Config{SessionDuration: 24 * time.Hour, PasswordPattern: defaultPasswordPattern}
	}
	if s.Follow == nil {
		s.Follow = func(value string) string { return value }
	}
	c := &Config{Key: SigningKey(s.Secret), Accounts: map[string]Account{}}
	cm, params := place{c, inConfigMap, s.ConfigMap}, place{c, inParams, s.Params}
	c.Anonymous = read(cm, "users.anonymous.enabled", false, last.Anonymous, boolean)
	c.SessionDuration = read(cm, "users.session.duration", 24*time.Hour, last.SessionDuration, Duration)
	c.PasswordPattern = read(cm, "passwordPattern", defaultPasswordPattern, last.PasswordPattern, func(text string) (*regexp.Regexp, error) {
		return regexp.Compile(strings.TrimSpace(text))
	})
	c.URL = read(cm, "url", "", last.URL, siteURL)
	c.AdditionalURLs = read(cm, "additionalUrls", nil, last.AdditionalURLs, siteURLs)
	c.SkipVerify = read(cm, "oidc.tls.insecure.skip.verify", false, last.SkipVerify, boolean)
	c.OIDC = read(cm, "oidc.config", nil, last.OIDC, func(text string) (*OIDC, error) { return parseOIDC(text, s.Follow) })
	c.unreadOIDC = c.ProblemWith("oidc.config") != nil && last.Provider() == nil
	c.Dex = read(cm, "dex.config", nil, last.Dex, func(text string) (*Dex, error) { return parseDex(text, c.URL, s.Follow) })
	c.DexServer = DexServer{
		Address:   read(params, "server.dex.server", defaultDexServer, last.DexServer.Address, DexAddress),
		Plaintext: read(params, "server.dex.server.plaintext", false, last.DexServer.Plaintext, boolean),
		Strict:    read(params, "server.dex.server.strict.tls", false, last.DexServer.Strict || last.Accounts == nil, boolean),
	}

	names := []string{Admin}
	for key := range s.ConfigMap {
		if name, ok := accountOf(key); ok {
			names = append(names, name)
		}
	}
	secret := place{c, inSecret, map[string]string{}}
	for key, value := range s.Secret {
		secret.data[key] = string(value)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c.Accounts[name] = readAccount(name, cm, secret, last.Accounts[name])
	}
	return c
}

func readAccount(name string, cm, secret place, last Account) Account {
	a := Account{Name: name, Enabled: true, PasswordHash: strings.TrimSpace(secret.data[secretKey(name, passwordKey)])}
	if name == Admin {
		a.Capabilities = []string{Login}
		a.Enabled = read(cm, "admin.enabled", true, last.Enabled, boolean)
	}
	a.Enabled = read(cm, "accounts."+name+".enabled", a.Enabled, last.Enabled, boolean)
	// A word that is not known grants nothing, and must not keep another from being taken away.
	for _, word := range strings.Fields(strings.ReplaceAll(cm.data["accounts."+name], ",", " ")) {
		if word != Login && word != APIKey {
			cm.fail("accounts."+name, fmt.Errorf("%q is not %s or %s", word, Login, APIKey))
		} else if !a.Can(word) {
			a.Capabilities = append(a.Capabilities, word)
		}
	}
	a.PasswordChanged = read(secret, secretKey(name, mtimeKey), time.Time{}, last.PasswordChanged, func(text string) (time.Time, error) {
		changed, err := time.Parse(time.RFC3339, strings.TrimSpace(text))
		if err != nil {
			return changed, errors.New("it is not a time such as 2026-01-31T12:00:00Z")
		}
		return changed.Truncate(time.Second), nil
	})
	a.Tokens = read(secret, secretKey(name, tokensKey), nil, last.Tokens, func(text string) (tokens []TokenRecord, _ error) {
		if json.Unmarshal([]byte(text), &tokens) != nil {
			return nil, errors.New("it is not a JSON list of tokens with id, iat and exp")
		}
		return tokens, nil
	})
	return a
}

// AccountNames returns the names of the accounts, in order.
func (c *Config) AccountNames() []string { return slices.Sorted(maps.Keys(c.Accounts)) }

// ProblemWith returns what is wrong with a key, or nil.
func (c *Config) ProblemWith(key string) error {
	if i := slices.IndexFunc(c.Problems, func(p Problem) bool { return p.Key == key }); i >= 0 {
		return c.Problems[i]
	}
	return nil
}

// place is a ConfigMap or Secret that is being read.
type place struct {
	config *Config
	name   string
	data   map[string]string
}

func (p place) fail(key string, err error) {
	p.config.Problems = append(p.config.Problems, Problem{p.name, key, err})
}

// read returns a key's value: unset if it is absent or blank, and last if it is bad.
func read[T any](p place, key string, unset, last T, parse func(string) (T, error)) T {
	if strings.TrimSpace(p.data[key]) == "" {
		return unset
	}
	value, err := parse(p.data[key])
	if err != nil {
		p.fail(key, err)
		return last
	}
	return value
}

func boolean(text string) (bool, error) {
	on, err := strconv.ParseBool(strings.TrimSpace(text))
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", text)
	}
	return on, nil
}

// Duration reads a length of time, which may also be in days.
func Duration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration such as 90m, 12h or 30d", text)
	}
	return d, nil
}

var errNoURL = errors.New("it must be a URL that starts with https:// or http://, with no user, query or fragment")

func siteURL(text string) (string, error) {
	text = strings.TrimRight(strings.TrimSpace(text), "/")
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || cmp.Or(u.RawQuery, u.Fragment) != "" {
		return "", errNoURL
	}
	return text, nil
}

func siteURLs(text string) (urls []string, err error) {
	if yaml.Unmarshal([]byte(text), &urls) != nil {
		return nil, errors.New("it is not a YAML list of URLs")
	}
	for i := range urls {
		if urls[i], err = siteURL(urls[i]); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return urls, nil
}
