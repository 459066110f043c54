package auth

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/moorcd/moor/api/argo"
)

// clockSkew is how far the clock of another replica may be ahead.
const clockSkew = time.Minute

// MaxToken bounds the length of a token. One with thousands of groups fits.
const MaxToken = 128 << 10

var (
	// ErrExpired says that a token's time is up.
	ErrExpired = errors.New("the token has expired")
	// ErrMalformed says that a text is no token at all.
	ErrMalformed = errors.New("the token is malformed")
	// ErrSignature says that a token was not signed by its issuer.
	ErrSignature = errors.New("the token's signature is not valid")
	// ErrAudience says that a token was issued for another service.
	ErrAudience = errors.New("the token is meant for another audience")
	// ErrIssuer says that a token is neither Moor's nor its provider's.
	ErrIssuer = errors.New("the token is from an issuer that this server does not know")

	errNoKey = fmt.Errorf("%s has no %s", inSecret, SigningKeyName)
)

// AccountToken returns a token for a capability of a local account. With a zero time it never expires.
func AccountToken(key []byte, account, capability, id string, issuedAt, expires time.Time) (string, error) {
	return sign(key, account+":"+capability, id, issuedAt, expires)
}

// ProjectToken returns a token for a project's role. With a zero time it never expires.
func ProjectToken(key []byte, project, role, id string, issuedAt, expires time.Time) (string, error) {
	return sign(key, "proj:"+project+":"+role, id, issuedAt, expires)
}

func sign(key []byte, subject, id string, issuedAt, expires time.Time) (string, error) {
	if len(key) == 0 {
		return "", errNoKey
	}
	claims := jwt.RegisteredClaims{Issuer: Issuer, Subject: subject, ID: id, IssuedAt: jwt.NewNumericDate(issuedAt), NotBefore: jwt.NewNumericDate(issuedAt)}
	if !expires.IsZero() {
		claims.ExpiresAt = jwt.NewNumericDate(expires)
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
}

// ProjectRole splits a subject of the form proj:PROJECT:ROLE.
func ProjectRole(subject string) (project, role string, ok bool) {
	if parts := strings.Split(subject, ":"); len(parts) == 3 && parts[0] == "proj" {
		return parts[1], parts[2], true
	}
	return "", "", false
}

// Peek returns what a token says of itself, unchecked.
func Peek(token string) (jwt.MapClaims, error) {
	claims := jwt.MapClaims{}
	if len(token) > MaxToken {
		return nil, ErrMalformed
	}
	token, _ = SplitAccess(token)
	if _, _, err := jwt.NewParser().ParseUnverified(token, claims); err != nil {
		return nil, ErrMalformed
	}
	return claims, nil
}

// IsSession reports whether a token says that it comes from a sign-in, and is no API token or project token.
func IsSession(token string) bool {
	claims, err := Peek(token)
	subject := textOf(claims, "sub")
	_, _, isRole := ProjectRole(subject)
	_, capability := splitSubject(subject)
	return err == nil && (claims["iss"] != Issuer || !isRole && capability == Login)
}

// splitSubject reads ACCOUNT:CAPABILITY. The oldest API tokens name only the account.
func splitSubject(subject string) (account, capability string) {
	parts := append(strings.Split(subject, ":"), "")
	if parts[1] == Login {
		return parts[0], Login
	}
	return parts[0], APIKey
}

// Verify checks a token of a local account or a project role. project returns nil for one that does not exist.
func (c *Config) Verify(token string, now time.Time, project func(name string) *argo.AppProject) (Identity, error) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return c.Key, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithoutClaimsValidation())
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return Identity{}, ErrMalformed
	case err != nil || len(c.Key) == 0:
		return Identity{}, ErrSignature
	case claims.Issuer != Issuer:
		return Identity{}, ErrIssuer
	case len(claims.Audience) > 0:
		return Identity{}, ErrAudience
	case claims.ExpiresAt != nil && !now.Before(claims.ExpiresAt.Time):
		return Identity{}, ErrExpired
	case claims.NotBefore != nil && claims.NotBefore.After(now.Add(clockSkew)):
		return Identity{}, errors.New("the token is not valid yet")
	case claims.IssuedAt == nil:
		return Identity{}, errors.New("the token does not say when it was issued")
	}
	subject := claims.Subject
	if name, role, ok := ProjectRole(subject); !ok {
		subject, err = c.checkAccount(claims)
	} else if !roleHasToken(project(name), role, claims.ID, claims.IssuedAt.Unix()) {
		err = fmt.Errorf("project %s has no role %s with this token", name, role)
	}
	if err != nil {
		return Identity{}, err
	}
	identity := Identity{Subject: subject, Name: subject, Issuer: Issuer, Claims: map[string]any{"iss": Issuer, "sub": subject, "jti": claims.ID}}
	if claims.ExpiresAt != nil {
		identity.Expires = claims.ExpiresAt.Time
	}
	return identity, nil
}

func (c *Config) checkAccount(claims jwt.RegisteredClaims) (string, error) {
	name, capability := splitSubject(claims.Subject)
	account, exists := c.Accounts[name]
	if !exists {
		return "", fmt.Errorf("account %s does not exist", name)
	}
	if err := account.Allows(capability); err != nil {
		return "", err
	}
	switch {
	case claims.ID == "":
		return "", errors.New("the token has no id")
	case capability == APIKey && !account.HasToken(claims.ID):
		return "", fmt.Errorf("account %s has no token with the id %s", name, claims.ID)
	case claims.IssuedAt.Before(account.PasswordChanged):
		return "", fmt.Errorf("the password of account %s has changed since the token was issued", name)
	}
	return name, nil
}

// Allows says why the account cannot use a capability, or returns nil.
func (a Account) Allows(capability string) error {
	switch {
	case !a.Enabled:
		return fmt.Errorf("account %s is disabled", a.Name)
	case !a.Can(capability):
		return fmt.Errorf("account %s does not have the capability %s; add it to accounts.%[1]s in argocd-cm", a.Name, capability)
	}
	return nil
}

// roleHasToken looks where any version of Argo CD has kept a role's tokens.
func roleHasToken(project *argo.AppProject, name, id string, issuedAt int64) bool {
	if project == nil {
		return false
	}
	i := slices.IndexFunc(project.Spec.Roles, func(role argo.ProjectRole) bool { return role.Name == name })
	return i >= 0 && slices.ContainsFunc(slices.Concat(project.Spec.Roles[i].JWTTokens, project.Status.JWTTokensByRole[name].Items), func(t argo.JWTToken) bool {
		// Time and id must both fit, or a deleted token would live on in a later one of its id, or in another of the same
		// second. Argo CD gives a record that has no id its time for one.
		unnamed := id == "" || t.ID == "" || t.ID == strconv.FormatInt(t.IssuedAt, 10)
		return t.IssuedAt == issuedAt && (id == t.ID || unnamed)
	})
}
