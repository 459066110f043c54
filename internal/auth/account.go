package auth

import (
	"encoding/json"
	"slices"
	"time"
)

// Admin is the account that always exists.
const Admin = "admin"

// The capabilities of an account.
const (
	// Login lets it sign in with its password.
	Login = "login"
	// APIKey lets it have API tokens.
	APIKey = "apiKey"
)

// The keys of argocd-secret that an account has, after its prefix.
const (
	passwordKey = "password"
	mtimeKey    = "passwordMtime"
	tokensKey   = "tokens"
)

// Account is a local account.
type Account struct {
	Name         string
	Enabled      bool
	Capabilities []string
	// PasswordHash is bcrypt's. With none, no password fits.
	PasswordHash string
	// PasswordChanged ends the tokens that were issued before it.
	PasswordChanged time.Time
	Tokens          []TokenRecord
}

// TokenRecord is what argocd-secret keeps of an API token. Without it the token is refused.
type TokenRecord struct {
	ID        string `json:"id"`
	IssuedAt  int64  `json:"iat"`
	ExpiresAt int64  `json:"exp,omitempty"`
}

// Can reports whether the account has a capability.
func (a Account) Can(capability string) bool { return slices.Contains(a.Capabilities, capability) }

// HasToken reports whether the account has an API token of an id.
func (a Account) HasToken(id string) bool {
	return slices.ContainsFunc(a.Tokens, func(t TokenRecord) bool { return t.ID == id })
}

// IssueTime returns the time to write in a token that is made now. SetPassword dates a change a moment ahead.
func (a Account) IssueTime(now time.Time) time.Time {
	if ahead := a.PasswordChanged.Sub(now); ahead > 0 && ahead < clockSkew {
		return a.PasswordChanged
	}
	return now
}

func secretKey(account, key string) string {
	if account == Admin {
		return Admin + "." + key
	}
	return "accounts." + account + "." + key
}

// PasswordKey returns the key of argocd-secret that holds PasswordHash.
func (a Account) PasswordKey() string { return secretKey(a.Name, passwordKey) }

// HasPassword reports whether the data of argocd-secret holds a password for an account.
func HasPassword(data map[string][]byte, account string) bool {
	return len(data[secretKey(account, passwordKey)]) > 0
}

// SetPassword stores a hash in the data of argocd-secret. Tokens tell their time in seconds, so the change is dated to
// the next one: that ends the tokens of this second too.
func (a Account) SetPassword(data map[string][]byte, hash string, now time.Time) {
	data[secretKey(a.Name, passwordKey)] = []byte(hash)
	data[secretKey(a.Name, mtimeKey)] = []byte(a.IssueTime(now).Add(time.Second).UTC().Format(time.RFC3339))
}

// SetTokens stores the list of API tokens in the data of argocd-secret.
func (a Account) SetTokens(data map[string][]byte, tokens []TokenRecord) {
	if len(tokens) == 0 {
		delete(data, secretKey(a.Name, tokensKey))
		return
	}
	data[secretKey(a.Name, tokensKey)], _ = json.Marshal(tokens) // Texts and numbers always encode.
}
