package forge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source/githubapp"
)

// site is what a generator says about reaching its host.
type site struct {
	// field is the generator's field for the host, for messages.
	field string
	// names are the fields that become parts of paths.
	names map[string]string
	// api is as it was typed. Without it and publicAPI, there is no address.
	api, publicAPI string
	// root returns the path that the API has below an address, if it adds one.
	root     func(*url.URL) string
	login    login
	insecure bool
	ca       *argo.ConfigMapKeyRef
}

// login says where a secret is kept, and how it is shown to the host.
type login struct {
	field    string
	ref      *argo.SecretRef
	required bool
	// header and prefix carry a token. Without a header, the secret is the password of username.
	header, prefix string
	username       string
	// app names the Secret of a GitHub App that is installed on account. It wins over ref.
	app, account string
}

func bearer(field string, ref *argo.SecretRef) login {
	return login{field: field, ref: ref, header: "Authorization", prefix: "Bearer "}
}

// below returns a root that adds a path, unless the address ends in it.
func below(path string) func(*url.URL) string {
	return func(u *url.URL) string {
		if strings.HasSuffix(u.Path, path) {
			return ""
		}
		return path
	}
}

// connect checks a site and reads its Secrets. It sends nothing.
func (h *Hosts) connect(ctx context.Context, s site, access Access) (*client, error) {
	h.start.Do(h.init)
	for _, field := range slices.Sorted(maps.Keys(s.names)) {
		switch name := s.names[field]; name {
		case "":
			return nil, fmt.Errorf("%s is not set", field)
		case ".", "..":
			return nil, fmt.Errorf("%s: %q is not a name", field, name)
		}
	}
	if s.api != "" {
		if _, err := parseAPI(s.api); err != nil {
			return nil, fmt.Errorf("api %w", err)
		}
		if access.Allowed != nil {
			if err := access.Allowed(s.api); err != nil {
				return nil, fmt.Errorf("api: %w", err)
			}
		}
	}
	way, err := s.readLogin(ctx, access)
	if err != nil {
		return nil, err
	}
	base, err := s.address(way.GitHubApp.BaseURL)
	if err != nil {
		return nil, err
	}
	way.Insecure, way.Trust, way.Proxy, way.NoProxy = s.insecure, access.Trust, access.Proxy, access.NoProxy
	if s.ca != nil {
		if way.Trust, err = readAuthorities(ctx, s.ca, base.Hostname(), access); err != nil {
			return nil, fmt.Errorf("caRef: %w", err)
		}
	}
	return h.clientOf(s, base, way)
}

// parseAPI does not quote what it refuses, which may hold a password.
func parseAPI(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(address), "/"))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("is not an http or https URL")
	case u.User != nil || strings.ContainsAny(address, "?#"):
		return nil, errors.New("must not hold a login, a query or a fragment")
	}
	return u, nil
}

// address returns the root of the API. OfApp is the address in the Secret of a GitHub App.
func (s site) address(ofApp string) (*url.URL, error) {
	address := cmp.Or(s.api, ofApp, s.publicAPI)
	if address == "" {
		return nil, errors.New("api is not set")
	}
	u, err := parseAPI(address)
	if err != nil {
		return nil, fmt.Errorf("appSecretName: githubAppEnterpriseBaseUrl %w", err)
	}
	if s.root == nil {
		return u, nil
	}
	return url.Parse(u.String() + s.root(u))
}

func (s site) readLogin(ctx context.Context, access Access) (way reach.Access, err error) {
	l := s.login
	switch {
	case l.app != "":
		if way, err = readGitHubApp(ctx, l.app, s.api, access); err != nil {
			return way, fmt.Errorf("appSecretName: %w", err)
		}
		return way, nil
	case l.ref == nil && l.required:
		return way, fmt.Errorf("%s is not set", l.field)
	case l.ref == nil:
		return way, nil
	case l.ref.SecretName == "" || l.ref.Key == "":
		return way, fmt.Errorf("%s needs secretName and key", l.field)
	case access.Secret == nil:
		return way, fmt.Errorf("%s: Secrets cannot be read here", l.field)
	}
	secret, err := access.Secret(ctx, l.ref.SecretName, l.ref.Key)
	if err != nil {
		return way, fmt.Errorf("%s: %w", l.field, err)
	}
	way.Secret = l.ref.SecretName
	if l.header == "" {
		secret = strings.TrimRight(secret, "\r\n")
		way.Username, way.Password = l.username, secret
	} else {
		secret = strings.TrimSpace(secret)
		way.BearerToken = secret
	}
	// To go on without a login would list only what is public.
	if secret == "" || strings.ContainsFunc(secret, unicode.IsControl) {
		return way, fmt.Errorf("%s: key %s of Secret %s is empty, or more than one line", l.field, l.ref.Key, l.ref.SecretName)
	}
	return way, nil
}

func readAuthorities(ctx context.Context, ref *argo.ConfigMapKeyRef, host string, access Access) (*reach.Trust, error) {
	if access.ConfigMap == nil {
		return nil, errors.New("ConfigMaps cannot be read here")
	}
	data, err := access.ConfigMap(ctx, ref.ConfigMapName)
	if err != nil {
		return nil, err
	}
	if !x509.NewCertPool().AppendCertsFromPEM([]byte(data[ref.Key])) {
		return nil, fmt.Errorf("ConfigMap %s has no certificate in PEM under the key %s", ref.ConfigMapName, ref.Key)
	}
	return reach.NewTrust(map[string]string{host: data[ref.Key]}, ""), nil
}

type clientKey struct {
	scope, field, loginField, account string
	ownCA                             bool
}

func (h *Hosts) clientOf(s site, base *url.URL, way reach.Access) (*client, error) {
	key := clientKey{scope: way.Scope(base.String()), field: s.field, loginField: s.login.field, ownCA: s.ca != nil}
	if s.login.app != "" && way.GitHubApp.InstallationID == "" {
		key.account = strings.ToLower(s.login.account)
	}
	if known, found := h.clients.Get(key); found {
		return known.(*client), nil
	}
	home, err := way.Client(base)
	if err != nil {
		return nil, err
	}
	c := &client{hosts: h, key: key, base: base, home: home, way: way, header: http.Header{"Accept": {"application/json"}}}
	// A limit binds the login, whichever Secret it is kept in.
	c.account = sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		strings.ToLower(base.Host), way.Username, way.Password, way.BearerToken, way.GitHubApp.ID, way.GitHubApp.InstallationID, key.account,
	}))
	switch {
	case s.login.app != "":
		way.GitHubApp.BaseURL = base.String()
		account := url.PathEscape(s.login.account)
		c.app = &githubapp.Installation{
			Access: way, Places: []string{"orgs/" + account, "users/" + account}, Now: h.now,
			Transport: func() (http.RoundTripper, error) { return c, nil },
		}
	case way.BearerToken != "":
		c.header.Set(s.login.header, s.login.prefix+way.BearerToken)
	case way.Password != "":
		c.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(way.Username+":"+way.Password)))
	}
	h.clients.Add(key, c)
	return c, nil
}
