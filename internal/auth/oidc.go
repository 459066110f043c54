package auth

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

// OIDC is oidc.config, with its references to Secrets resolved.
type OIDC struct {
	Name                   string                    `json:"name"`
	Issuer                 string                    `json:"issuer"`
	ClientID               string                    `json:"clientID"`
	ClientSecret           string                    `json:"clientSecret"`
	CLIClientID            string                    `json:"cliClientID"`
	RequestedScopes        []string                  `json:"requestedScopes"`
	RequestedIDTokenClaims map[string]*rpc.OIDCClaim `json:"requestedIDTokenClaims"`
	// AllowedAudiences are by default the two clients.
	AllowedAudiences []string `json:"allowedAudiences"`
	// NoAudienceIsFine accepts a token that names no audience at all.
	NoAudienceIsFine bool   `json:"skipAudienceCheckWhenTokenHasNoAudience"`
	RootCA           string `json:"rootCA"`
	LogoutURL        string `json:"logoutURL"`
	DomainHint       string `json:"domainHint"`

	EnableUserInfoGroups    bool   `json:"enableUserInfoGroups"`
	UserInfoBaseURL         string `json:"userInfoBaseURL"`
	UserInfoPath            string `json:"userInfoPath"`
	UserInfoCacheExpiration string `json:"userInfoCacheExpiration"`
	// UserInfoLife is UserInfoCacheExpiration as a value. With zero, an answer stands as long as the token.
	UserInfoLife time.Duration `json:"-"`
	// Unread are the fields that are set and have no effect.
	Unread []string `json:"-"`
}

// DefaultScopes returns the scopes that are asked for unless others are set.
func DefaultScopes() []string { return []string{"openid", "profile", "email", "groups"} }

func parseOIDC(text string, follow func(string) string) (*OIDC, error) {
	fields, err := yamlMap(text)
	if err != nil || len(fields) == 0 {
		return nil, err
	}
	var o OIDC
	var lost error
	resolved, _ := json.Marshal(mapTexts(fields, func(value string) string {
		target := follow(value)
		if target == value && IsReference(value) {
			lost = errors.New("a value that starts with $ leads to no key of argocd-secret, nor of a Secret with the label app.kubernetes.io/part-of: argocd")
		}
		return strings.TrimSpace(target)
	}))
	// The YAML decoder takes a number, such as a client's id, for the text that it is meant to be.
	if err := yaml.Unmarshal(resolved, &o); err != nil {
		if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
			return nil, fmt.Errorf("%s has the wrong type", wrong.Field)
		}
		return nil, errors.New("a field has the wrong type")
	}
	for _, field := range []string{"azure", "refreshTokenThreshold"} {
		if fields[field] != nil {
			o.Unread = append(o.Unread, field)
		}
	}
	if err := cmp.Or(lost, o.check()); err != nil {
		return nil, err
	}
	if len(o.RequestedScopes) == 0 {
		o.RequestedScopes = DefaultScopes()
	}
	if len(o.AllowedAudiences) == 0 {
		o.AllowedAudiences = []string{o.ClientID, o.CLIClientID}
	}
	o.AllowedAudiences = slices.DeleteFunc(o.AllowedAudiences, func(audience string) bool { return audience == "" })
	return &o, nil
}

func (o *OIDC) check() (err error) {
	if _, err := siteURL(o.Issuer); err != nil {
		return fmt.Errorf("issuer: %w", err)
	}
	if _, err := siteURL(cmp.Or(o.UserInfoBaseURL, o.Issuer)); err != nil {
		return fmt.Errorf("userInfoBaseURL: %w", err)
	}
	if o.UserInfoLife, err = Duration(cmp.Or(o.UserInfoCacheExpiration, "0")); err != nil {
		return fmt.Errorf("userInfoCacheExpiration: %w", err)
	}
	switch {
	case o.ClientID == "":
		return errors.New("clientID is missing")
	case o.RootCA != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(o.RootCA)):
		return errors.New("rootCA holds no certificate in PEM")
	case o.LogoutURL != "" && !strings.HasPrefix(o.LogoutURL, "https://") && !strings.HasPrefix(o.LogoutURL, "http://"):
		return errors.New("logoutURL must start with https:// or http://")
	}
	return nil
}

var (
	referencePattern = regexp.MustCompile(`^\$[\w.-]+(:[\w.-]+)?$`)
	linePattern      = regexp.MustCompile(`line \d+`)
)

// IsReference reports whether a value has the form $key or $secret:key.
func IsReference(value string) bool { return referencePattern.MatchString(strings.TrimSpace(value)) }

// yamlMap decodes a setting that may hold secrets, and so quotes none of it.
func yamlMap(text string) (fields map[string]any, _ error) {
	exact := func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }
	if err := yaml.Unmarshal([]byte(text), &fields, exact); err != nil {
		if line := linePattern.FindString(err.Error()); line != "" {
			return nil, fmt.Errorf("it is not valid YAML; see %s", line)
		}
		return nil, errors.New("it is not a YAML map")
	}
	return fields, nil
}

// mapTexts returns a copy of decoded YAML in which each text is replaced.
func mapTexts(value any, replace func(string) string) any {
	return manifest.MapLeaves(value, func(leaf any) any {
		if text, ok := leaf.(string); ok {
			return replace(text)
		}
		return leaf
	})
}

// Provider returns the provider that signs users in, which may be Dex, or nil.
func (c *Config) Provider() *OIDC {
	if c.OIDC != nil || c.Dex == nil || c.unreadOIDC {
		return c.OIDC
	}
	return &OIDC{
		Issuer: c.Dex.Issuer, ClientID: DexClient, ClientSecret: dexClientSecret(c.Key), CLIClientID: DexCLIClient,
		RequestedScopes: DexScopes(), AllowedAudiences: []string{DexClient, DexCLIClient},
	}
}

// Accepts reports whether a token with these audiences is meant for this server.
func (o *OIDC) Accepts(audiences []string) bool {
	return len(audiences) == 0 && o.NoAudienceIsFine ||
		slices.ContainsFunc(audiences, func(audience string) bool { return slices.Contains(o.AllowedAudiences, audience) })
}

// LogoutAt returns where a browser goes to end its session with the provider too, before it comes back to a site.
func (o *OIDC) LogoutAt(idToken, site string) string {
	return cmp.Or(strings.NewReplacer("{{token}}", url.QueryEscape(idToken), "{{logoutRedirectURL}}", url.QueryEscape(site)).Replace(o.LogoutURL), site)
}

// Guest returns who the verified claims of a provider's token stand for. A provider chooses its subjects, so one that
// a local account or a role goes by gets the prefix "sso:".
func (c *Config) Guest(issuer string, claims map[string]any, expires time.Time) (Identity, error) {
	federated, _ := claims["federated_claims"].(map[string]any)
	subject := cmp.Or(textOf(federated, "user_id"), textOf(claims, "sub"))
	if subject == "" {
		return Identity{}, errors.New("the token has no subject")
	}
	prefix, _, prefixed := strings.Cut(subject, ":")
	if _, taken := c.Accounts[subject]; taken || prefixed && slices.Contains([]string{"proj", "role", "sso"}, prefix) {
		subject = "sso:" + subject
	}
	name := textOf(claims, "email")
	if !strings.Contains(name, "@") {
		// In the audit trail, too, nobody may pass for a local account.
		name = subject
	}
	return Identity{Subject: subject, Name: name, Issuer: issuer, Claims: claims, Expires: expires}, nil
}

func textOf(fields map[string]any, key string) string {
	text, _ := fields[key].(string)
	return text
}
