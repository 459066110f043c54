package auth

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/rpc"
)

const (
	// DexPath is where users reach Dex, below the server's URL.
	DexPath = "/api/dex"
	// CallbackPath is where a provider sends a browser back to, below the server's URL or a command's.
	CallbackPath = "/auth/callback"
	// DexClient is the id under which Dex knows the server.
	DexClient = "argo-cd"
	// DexCLIClient is the id under which Dex knows commands.
	DexCLIClient = "argo-cd-cli"

	defaultDexServer = "argocd-dex-server:5556"
)

// DexScopes returns the scopes that Dex is asked for. With federated:id it tells the id that the user has upstream.
func DexScopes() []string { return append(DefaultScopes(), "federated:id") }

// Dex is dex.config.
type Dex struct {
	Issuer     string
	Connectors []rpc.DexConnector
	// fields have their references to Secrets resolved.
	fields map[string]any
}

// DexServer says how the server reaches Dex.
type DexServer struct {
	// Address is HOST:PORT, or a URL.
	Address string
	// Plaintext chooses HTTP for an address that is no URL.
	Plaintext bool
	// Strict checks Dex's certificate.
	Strict bool
}

// DexAddress checks the address of a DexServer.
func DexAddress(text string) (string, error) {
	text = strings.TrimSpace(text)
	if _, err := (DexServer{Address: text}).URL(); err != nil {
		return "", err
	}
	return text, nil
}

// URL returns the address with its scheme.
func (s DexServer) URL() (*url.URL, error) {
	address := s.Address
	if !strings.Contains(address, "://") {
		address = map[bool]string{true: "http://", false: "https://"}[s.Plaintext] + address
	}
	address, err := siteURL(address)
	if err != nil {
		return nil, errors.New("the address of Dex must be HOST:PORT, or a URL that starts with https:// or http://")
	}
	return url.Parse(address)
}

// redirecting are the types of connector that send the browser elsewhere and back.
var redirecting = []string{"bitbucket-cloud", "gitea", "github", "gitlab", "google", "linkedin", "microsoft", "oauth", "oidc", "openshift", "saml"}

func parseDex(text, site string, follow func(string) string) (*Dex, error) {
	written, err := yamlMap(text)
	if err != nil || len(written) == 0 {
		return nil, err
	}
	if site == "" {
		return nil, errors.New("it needs the key url, which says where users reach Moor")
	}
	connectors, _ := written["connectors"].([]any)
	if len(connectors) == 0 {
		return nil, errors.New("connectors must be a list with at least one entry")
	}
	resolve := func(value string) string {
		if target := follow(value); target != value {
			return strings.TrimSpace(target)
		}
		return value
	}
	d := &Dex{Issuer: site + DexPath, fields: mapTexts(written, resolve).(map[string]any)}
	for i, entry := range connectors {
		connector, _ := entry.(map[string]any)
		kind := textOf(connector, "type")
		if kind == "" {
			return nil, fmt.Errorf("connector %d has no type", i+1)
		}
		d.Connectors = append(d.Connectors, rpc.DexConnector{Name: textOf(connector, "name"), Type: kind})
		// Dex expands variables in a connector's config. A reference that leads to no Secret is taken for one.
		config, ok := mapTexts(connector["config"], func(value string) string {
			if target := resolve(value); target != value || !strings.HasPrefix(value, "$") {
				return strings.ReplaceAll(target, "$", "$$")
			}
			return value
		}).(map[string]any)
		if slices.Contains(redirecting, kind) {
			if !ok {
				return nil, fmt.Errorf("connector %d has no config", i+1)
			}
			config["redirectURI"] = d.Issuer + "/callback"
		}
		if ok {
			d.fields["connectors"].([]any)[i].(map[string]any)["config"] = config
		}
	}
	return d, nil
}

// dexClientSecret is derived as in Argo CD, so that a Dex which Argo CD has configured accepts it.
func dexClientSecret(key []byte) string {
	digest := sha256.Sum256(key)
	return base64.URLEncoding.EncodeToString(digest[:])[:40]
}

// DexFile returns the configuration file of Dex. web is its section of that name. The file holds secrets.
func (c *Config) DexFile(web map[string]string) ([]byte, error) {
	if err := cmp.Or(c.ProblemWith("url"), c.ProblemWith("additionalUrls"), c.ProblemWith("dex.config")); err != nil {
		return nil, err
	}
	if c.Dex == nil {
		return nil, errors.New(inConfigMap + " has no dex.config")
	}
	if len(c.Key) == 0 {
		return nil, errNoKey
	}
	var callbacks []string
	for _, site := range c.Sites() {
		callbacks = append(callbacks, site+CallbackPath)
	}
	file, oauth2 := maps.Clone(c.Dex.fields), map[string]any{"skipApprovalScreen": true}
	written, _ := file["oauth2"].(map[string]any)
	maps.Copy(oauth2, written)
	others, _ := file["staticClients"].([]any)
	file["issuer"], file["web"], file["oauth2"], file["storage"] = c.Dex.Issuer, web, oauth2, map[string]string{"type": "memory"}
	file["staticClients"] = append([]any{
		map[string]any{"id": DexClient, "name": "Moor", "secret": dexClientSecret(c.Key), "redirectURIs": callbacks},
		// Dex lets a public client that lists no address come back to any port of localhost.
		map[string]any{"id": DexCLIClient, "name": "Moor CLI", "public": true},
	}, others...)
	return yaml.Marshal(file)
}
