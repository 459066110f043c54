package auth

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/moorcd/moor/api/argo"
)

const testKey = "a key of the server"

var noon = time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)

type data = map[string]string

func parse(configMap, secret data, last *Config) *Config {
	s := Sources{ConfigMap: configMap, Secret: map[string][]byte{SigningKeyName: []byte(testKey)}}
	for key, value := range secret {
		s.Secret[key] = []byte(value)
	}
	s.Follow = func(value string) string {
		if target, ok := secret[strings.TrimPrefix(value, "$")]; ok && strings.HasPrefix(value, "$") {
			return target
		}
		return value
	}
	return Parse(s, last)
}

// tokenOf signs claims, given as JSON, on top of an issuer and a time.
func tokenOf(t *testing.T, method jwt.SigningMethod, key any, claims string) string {
	t.Helper()
	all := jwt.MapClaims{"iss": "argocd", "iat": 1000}
	if err := json.Unmarshal([]byte(claims), &all); err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	token, err := jwt.NewWithClaims(method, all).SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func shop(name string) *argo.AppProject {
	if name != "shop" {
		return nil
	}
	return &argo.AppProject{
		Spec: argo.AppProjectSpec{Roles: []argo.ProjectRole{{Name: "ci", JWTTokens: []argo.JWTToken{{ID: "in-spec", IssuedAt: 1}, {IssuedAt: 2}}}, {Name: "other"}}},
		Status: argo.AppProjectStatus{JWTTokensByRole: map[string]argo.JWTTokens{
			"ci": {Items: []argo.JWTToken{{ID: "in-status", IssuedAt: 1000}, {ID: "3", IssuedAt: 3}}}, "gone": {Items: []argo.JWTToken{{ID: "a", IssuedAt: 1000}}},
		}},
	}
}

func TestVerify(t *testing.T) {
	config := parse(
		data{"accounts.ci": "apiKey", "accounts.ada": "login, apiKey", "accounts.off": "login", "accounts.off.enabled": "false"},
		data{"accounts.ci.tokens": `[{"id":"a","iat":1000}]`, "accounts.ada.passwordMtime": "1970-01-01T00:16:40Z"}, nil)
	for claims, want := range map[string]string{
		`{"sub": "admin:login", "jti": "x"}`:                       "is admin",
		`{"sub": "ci:apiKey", "jti": "a", "nbf": 1000}`:            "is ci",
		`{"sub": "ci", "jti": "a"}`:                                "is ci",
		`{"sub": "ada:login", "jti": "x"}`:                         "is ada",
		`{"sub": "ada:login", "jti": "x", "iat": 999}`:             "has changed since",
		`{"sub": "ada:apiKey", "jti": "a"}`:                        "has no token",
		`{"sub": "ci:apiKey", "jti": "deleted"}`:                   "has no token",
		`{"sub": "ci:login", "jti": "a"}`:                          "capability login",
		`{"sub": "admin", "jti": "a"}`:                             "capability apiKey",
		`{"sub": "off:login", "jti": "a"}`:                         "is disabled",
		`{"sub": "nobody:login", "jti": "a"}`:                      "does not exist",
		`{"jti": "a"}`:                                             "does not exist",
		`{"sub": "admin:login"}`:                                   "has no id",
		`{"sub": "admin:login", "jti": "x", "iat": null}`:          "when it was issued",
		`{"sub": "admin:login", "jti": "x", "exp": 1769860801}`:    "is admin",
		`{"sub": "admin:login", "jti": "x", "exp": 1769860800}`:    "has expired",
		`{"sub": "admin:login", "jti": "x", "exp": "never"}`:       "malformed",
		`{"sub": "admin:login", "jti": "x", "nbf": 1769860830}`:    "is admin",
		`{"sub": "admin:login", "jti": "x", "nbf": 1769870000}`:    "not valid yet",
		`{"sub": "admin:login", "jti": "x", "aud": "other"}`:       "another audience",
		`{"sub": "admin:login", "jti": "x", "iss": "other"}`:       "issuer",
		`{"sub": "proj:shop:ci", "jti": "in-status"}`:              "is proj:shop:ci",
		`{"sub": "proj:shop:ci", "jti": "in-spec", "iat": 1}`:      "is proj:shop:ci",
		`{"sub": "proj:shop:ci", "jti": "in-spec"}`:                "with this token",
		`{"sub": "proj:shop:ci"}`:                                  "is proj:shop:ci",
		`{"sub": "proj:shop:ci", "jti": "unrecorded", "iat": 2}`:   "is proj:shop:ci",
		`{"sub": "proj:shop:ci", "jti": "unrecorded", "iat": 3}`:   "is proj:shop:ci",
		`{"sub": "proj:shop:ci", "iat": 4}`:                        "with this token",
		`{"sub": "proj:shop:ci", "jti": "deleted-in-that-second"}`: "with this token",
		`{"sub": "proj:shop:other", "jti": "in-status"}`:           "with this token",
		`{"sub": "proj:shop:gone", "jti": "a"}`:                    "with this token",
		`{"sub": "proj:bank:ci", "jti": "in-status"}`:              "with this token",
	} {
		identity, err := config.Verify(tokenOf(t, jwt.SigningMethodHS256, []byte(testKey), claims), noon, shop)
		got := "is " + identity.Subject
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %q", claims, got, want)
		}
	}
}

func TestOnlyHS256WithTheKeyCounts(t *testing.T) {
	const claims = `{"sub": "admin:login", "jti": "x"}`
	for name, token := range map[string]string{
		"another key": tokenOf(t, jwt.SigningMethodHS256, []byte("another"), claims),
		"HS512":       tokenOf(t, jwt.SigningMethodHS512, []byte(testKey), claims),
		"none":        tokenOf(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, claims),
		"with a tail": JoinAccess(tokenOf(t, jwt.SigningMethodHS256, []byte(testKey), claims), "a"),
		"no token":    "a.b.c",
	} {
		if _, err := parse(nil, nil, nil).Verify(token, noon, shop); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	if _, err := Parse(Sources{}, nil).Verify(tokenOf(t, jwt.SigningMethodHS256, []byte{}, claims), noon, shop); err == nil {
		t.Error("the empty key has signed a token")
	}
	if _, err := ProjectToken(nil, "shop", "ci", "a", noon, time.Time{}); err == nil {
		t.Error("a token was made with no key")
	}
}

func TestANewPasswordEndsTheTokensOfItsOwnSecond(t *testing.T) {
	secret := map[string][]byte{SigningKeyName: []byte(testKey)}
	config := Parse(Sources{Secret: secret}, nil)
	issue := func() string {
		token, err := AccountToken(config.Key, Admin, Login, "x", config.Accounts[Admin].IssueTime(noon), time.Time{})
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	for range 2 {
		before := issue()
		config.Accounts[Admin].SetPassword(secret, "hash", noon)
		config = Parse(Sources{Secret: secret}, nil)
		_, old := config.Verify(before, noon, shop)
		if _, fresh := config.Verify(issue(), noon, shop); old == nil || fresh != nil {
			t.Errorf("the old token: %v; the new one: %v", old, fresh)
		}
	}
}

func TestRevoked(t *testing.T) {
	token := func(claims string) string { return tokenOf(t, jwt.SigningMethodHS256, []byte(testKey), claims) }
	brief, endless, late := token(`{"jti": "a"}`), token(`{"jti": "b"}`), token(`{"jti": "c"}`)
	r := Revoked{}
	add := func(token string, expires, now time.Time) {
		if err := r.Add(token, Identity{Subject: "ada", Expires: expires}, now); err != nil {
			t.Fatal(err)
		}
		r = ParseRevoked(r.Encode())
	}
	add(brief, noon.Add(time.Hour), noon)
	add(endless, time.Time{}, noon)
	resigned := tokenOf(t, jwt.SigningMethodHS512, []byte(testKey), `{"jti": "a"}`)
	if !r.Has(brief) || !r.Has(JoinAccess(brief, "a")) || !r.Has(resigned) || r.Has(late) {
		t.Errorf("wrong list:\n%s", r.Encode())
	}
	if add(late, time.Time{}, noon.Add(2*time.Hour)); r.Has(brief) || !r.Has(endless) {
		t.Errorf("only what has expired may go:\n%s", r.Encode())
	}
	for i := 0; len(r) < maxRevokedPerUser; i++ {
		r[time.Duration(i).String()] = r[fingerprint(late)]
	}
	if r.Add(brief, Identity{Subject: "ada"}, noon) == nil || r.Add(brief, Identity{Subject: "bob"}, noon) != nil {
		t.Error("the limit must stop one user, and no other")
	}
	for claims, want := range map[string]bool{
		`{"sub": "ada:login"}`: true, `{"sub": "ada", "iss": "https://id.example.com"}`: true, `{"sub": "ada"}`: false, `{"sub": "proj:login:ci"}`: false,
	} {
		if IsSession(token(claims)) != want {
			t.Errorf("%s is a session: %t", claims, !want)
		}
	}
}

func TestTicket(t *testing.T) {
	key, ticket := []byte(testKey), Ticket{State: "a", Site: "https://moor.example.com", ReturnURL: "https://moor.example.com/apps"}
	sealed, err := ticket.Seal(key, noon)
	if opened, openErr := OpenTicket(sealed, key, noon); err != nil || opened != ticket {
		t.Fatalf("got %+v, %v, %v", opened, err, openErr)
	}
	_, late := OpenTicket(sealed, key, noon.Add(TicketLife+time.Second))
	_, token := OpenTicket(tokenOf(t, jwt.SigningMethodHS256, key, `{"exp": 2000000000}`), key, noon)
	if late == nil || token == nil {
		t.Errorf("a late ticket: %v; a token for a ticket: %v", late, token)
	}
}
