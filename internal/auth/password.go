package auth

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"
)

// An account is locked after maxFailures wrong passwords in a row, each within lockTime of the last, and for lockTime.
const (
	maxFailures = 5
	lockTime    = 300 * time.Second
)

// Hash returns what argocd-secret keeps of a password.
func Hash(password string) (string, error) {
	if password == "" {
		return "", errors.New("the password is empty")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if errors.Is(err, bcrypt.ErrPasswordTooLong) {
		return "", errors.New("the password is longer than 72 bytes, which is all that bcrypt reads")
	}
	return string(hash), err
}

// CheckNewPassword says why a password may not be set, or returns nil.
func (c *Config) CheckNewPassword(password string) error {
	if !c.PasswordPattern.MatchString(password) {
		return fmt.Errorf("the new password does not match passwordPattern, %s", c.PasswordPattern)
	}
	return nil
}

// Verdict is the outcome of a guess at a password. All but Right must look alike to the guesser.
type Verdict string

// The verdicts.
const (
	Right     Verdict = "right password"
	Wrong     Verdict = "wrong password"
	Locked    Verdict = "locked"
	NoAccount Verdict = "no such account"
)

// Gatekeeper checks passwords, and locks an account whose password is being guessed. The zero value is ready.
type Gatekeeper struct {
	mu sync.Mutex
	// failures has only accounts that exist, so made-up names neither fill it nor push anyone out.
	failures map[string]failures
}

type failures struct {
	count int
	last  time.Time
	// hash is what was guessed at. A new password lifts the lock.
	hash string
}

// Check judges a guess. It does the same work whatever the verdict, which is that of one bcrypt.
func (g *Gatekeeper) Check(c *Config, name, password string, now time.Time) Verdict {
	account, exists := c.Accounts[name]
	hash := c.hashFor(account)
	right := bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil && hash == account.PasswordHash && password != ""
	if !exists {
		return NoAccount
	}
	// Guesses are counted after the slow part, one by one, so running many at once wins no more answers.
	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.failures[name]
	if now.Sub(before.last) > lockTime || before.hash != account.PasswordHash {
		before = failures{}
	}
	switch {
	case before.count >= maxFailures:
		return Locked
	case right:
		delete(g.failures, name)
		return Right
	case g.failures == nil:
		g.failures = map[string]failures{}
	}
	g.failures[name] = failures{before.count + 1, now, account.PasswordHash}
	return Wrong
}

// hashFor returns an account's hash. For one that has none it returns another's, which costs as much to compare with.
func (c *Config) hashFor(account Account) string {
	if _, err := bcrypt.Cost([]byte(account.PasswordHash)); err == nil {
		return account.PasswordHash
	}
	for _, name := range c.AccountNames() {
		if _, err := bcrypt.Cost([]byte(c.Accounts[name].PasswordHash)); err == nil {
			return c.Accounts[name].PasswordHash
		}
	}
	return ""
}
