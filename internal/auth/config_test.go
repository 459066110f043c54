package auth

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const minimalOIDC = "issuer: https://id.example.com\nclientID: moor\n"

func TestABadValueIsNamedAndNotQuoted(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"admin.enabled", "maybe", "not true or false"},
		{"accounts.ci", "apikey", `"apikey" is not login or apiKey`},
		{"users.session.duration", "-1h", "not a duration"},
		{"passwordPattern", "(", "missing closing )"},
		{"url", "moor.example.com", "starts with https://"},
		{"url", "https://ada:s3cret@moor.example.com", "with no user"},
		{"additionalUrls", "https://moor.example.com", "not a YAML list"},
		{"oidc.config", "s3cret", "not a YAML map"},
		{"oidc.config", "a: b\nclientSecret: [s3cret", "see line 2"},
		{"oidc.config", "issuer: argocd\nclientID: a", "issuer: it must be a URL"},
		{"oidc.config", "issuer: https://id.example.com", "clientID is missing"},
		{"oidc.config", minimalOIDC + "clientSecret: $s3cret", "leads to no key"},
		{"oidc.config", minimalOIDC + "requestedScopes: s3cret", "wrong type"},
		{"oidc.config", minimalOIDC + "rootCA: s3cret", "rootCA holds no certificate"},
		{"oidc.config", minimalOIDC + "logoutURL: 'javascript:s3cret'", "logoutURL must start"},
		{"dex.config", "connectors: [s3cret]", "connector 1 has no type"},
		{"dex.config", "connectors: [{type: github}]", "connector 1 has no config"},
		{"dex.config", "connectors: s3cret", "must be a list"},
	} {
		configMap := data{"url": "https://moor.example.com"}
		configMap[c.key] = c.value
		got := fmt.Sprint(parse(configMap, nil, nil).Problems)
		if !strings.HasPrefix(got, "[ConfigMap argocd-cm: "+c.key+": ") || !strings.Contains(got, c.want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: %s: got %s, want %q", c.key, c.value, got, c.want)
		}
	}
}

func TestABadValueKeepsTheLastGoodOneOrLetsNobodyIn(t *testing.T) {
	good := parse(data{"users.session.duration": "2d", "oidc.config": minimalOIDC, "accounts.ci": "apiKey, login"}, data{"accounts.ci.tokens": `[{"id": "a"}]`}, nil)
	bad := data{"users.session.duration": "soon", "oidc.config": "{", "admin.enabled": "si", "users.anonymous.enabled": "si", "accounts.ci": "apiKey, logn"}
	kept := parse(bad, data{"accounts.ci.tokens": "["}, good)
	if ci := kept.Accounts["ci"]; kept.SessionDuration != 48*time.Hour || kept.OIDC != good.OIDC || !kept.Accounts[Admin].Enabled || !ci.HasToken("a") || ci.Can(Login) {
		t.Errorf("after good values: %+v", kept)
	}
	if first := parse(bad, nil, nil); first.SessionDuration != 24*time.Hour || first.OIDC != nil || first.Accounts[Admin].Enabled || first.Anonymous {
		t.Errorf("with none before: %+v", first)
	}
}

func TestDexDoesNotStandInForABadOIDCConfig(t *testing.T) {
	settings := data{"url": "https://moor.example.com", "dex.config": "connectors: [{type: github, id: github, name: GitHub, config: {clientID: a}}]"}
	onlyDex := parse(settings, nil, nil)
	settings["oidc.config"] = "{"
	if first := parse(settings, nil, nil); first.Provider() != nil || parse(settings, nil, first).Provider() != nil {
		t.Error("after a start with a bad oidc.config, the Dex that it had replaced lets users in")
	}
	if parse(settings, nil, onlyDex).Provider() == nil {
		t.Error("a Dex that was in use must stay so")
	}
}

func TestOIDC(t *testing.T) {
	o := parse(data{"oidc.config": "issuer: $issuer\nclientID: 218734629384756123\nclientSecret: $secret\nazure: {useWorkloadIdentity: true}"},
		data{"issuer": "https://id.example.com/\n", "secret": "a: b"}, nil).Provider()
	want := &OIDC{
		Issuer: "https://id.example.com/", ClientID: "218734629384756123", ClientSecret: "a: b",
		RequestedScopes: DefaultScopes(), AllowedAudiences: []string{"218734629384756123"}, Unread: []string{"azure"},
	}
	if diff := cmp.Diff(want, o); diff != "" {
		t.Fatal(diff)
	}
	if !o.Accepts([]string{"other", o.ClientID}) || o.Accepts([]string{""}) || o.Accepts(nil) {
		t.Error("only its own audience may be accepted")
	}
	if o.NoAudienceIsFine = true; !o.Accepts(nil) || o.Accepts([]string{"other"}) {
		t.Error("skipAudienceCheckWhenTokenHasNoAudience is only for tokens with none")
	}
}

func TestAGuestCannotPassForAnAccountOrARole(t *testing.T) {
	config := parse(data{"accounts.ci": "apiKey"}, nil, nil)
	for subject, want := range (data{
		"ada": "ada", "urn:ada": "urn:ada", "admin": "sso:admin", "ci": "sso:ci",
		"role:admin": "sso:role:admin", "proj:shop:ci": "sso:proj:shop:ci", "sso:admin": "sso:sso:admin",
	}) {
		for _, claims := range []map[string]any{{"sub": subject}, {"sub": "x", "email": "admin", "federated_claims": map[string]any{"user_id": subject}}} {
			if got, err := config.Guest("https://id.example.com", claims, noon); err != nil || got.Subject != want || got.Name != want || got.Account() != "" {
				t.Errorf("%v: got %+v, %v", claims, got, err)
			}
		}
	}
	if _, err := config.Guest("https://id.example.com", nil, noon); err == nil {
		t.Error("a token with no subject is accepted")
	}
}

func TestReturnURL(t *testing.T) {
	const site = "https://moor.example.com/cd"
	config := parse(data{"url": site + "/", "additionalUrls": "[http://inner.example.com]"}, nil, nil)
	for asked, want := range (data{
		"": site + "/", "/cd/apps?a=b": site + "/apps?a=b", "apps": site + "/apps", site: site, "http://inner.example.com/a": "http://inner.example.com/a",
		"/other": "", "/cdx": "", "/cd/../other": "", "/cd/%2e%2e/other": "", "http://moor.example.com/cd": "", "//other.example/cd": "", `/cd/\beside`: "",
		"https://moor.example.com.other.example/cd": "", "https://moor.example.com@other.example/cd": "", "https:other.example": "", "javascript:a": "", "/cd/\n": "",
	}) {
		if got, err := config.ReturnURL(site, asked); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", asked, got, err)
		}
	}
	if config.Site("INNER.example.com") != "http://inner.example.com" || config.Site("other.example") != site {
		t.Error("a host must choose among the sites")
	}
}

func TestDexFile(t *testing.T) {
	config := parse(data{"url": "https://moor.example.com", "additionalUrls": "[https://inner.example.com]", "dex.config": `
staticClients: [{id: other, secret: $password}]
connectors:
- {type: github, id: github, name: GitHub, config: {clientID: $FROM_ENV, clientSecret: $password}}
- {type: ldap, id: ldap, config: {port: 636}}`}, data{"password": "a$b\n"}, nil)
	file, err := config.DexFile(data{"http": "0.0.0.0:5556"})
	if err != nil {
		t.Fatal(err)
	}
	// The secret of argo-cd is: printf %s KEY | openssl dgst -sha256 -binary | basenc --base64url | head -c 40
	if diff := cmp.Diff(`connectors:
- config:
    clientID: $FROM_ENV
    clientSecret: a$$b
    redirectURI: https://moor.example.com/api/dex/callback
  id: github
  name: GitHub
  type: github
- config:
    port: 636
  id: ldap
  type: ldap
issuer: https://moor.example.com/api/dex
oauth2:
  skipApprovalScreen: true
staticClients:
- id: argo-cd
  name: Moor
  redirectURIs:
  - https://moor.example.com/auth/callback
  - https://inner.example.com/auth/callback
  secret: 8KV4UdZBF5l43cXwPH5nLjc-ldijTbsGRBkFibVI
- id: argo-cd-cli
  name: Moor CLI
  public: true
- id: other
  secret: a$b
storage:
  type: memory
web:
  http: 0.0.0.0:5556
`, string(file)); diff != "" {
		t.Error(diff)
	}
}
