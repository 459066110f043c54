package auth

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
)

func withPassword(t *testing.T, password string) *Config {
	t.Helper()
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	return parse(data{"accounts.bare": "login"}, data{"admin.password": string(hash) + "\n"}, nil)
}

func TestLockOut(t *testing.T) {
	var g Gatekeeper
	config, now := withPassword(t, "right"), noon
	guess := func(times int, name, password string, want Verdict) {
		t.Helper()
		for range times {
			if got := g.Check(config, name, password, now); got != want {
				t.Fatalf("%s with %q: %s, want %s", name, password, got, want)
			}
		}
	}
	// These two are compared with the admin's hash, to take as long.
	guess(1, "bare", "right", Wrong)
	guess(6, "nobody", "right", NoAccount)
	guess(4, Admin, "wrong", Wrong)
	guess(1, Admin, "right", Right)
	guess(5, Admin, "wrong", Wrong)
	now = now.Add(lockTime)
	guess(1, Admin, "right", Locked)
	now = now.Add(time.Second)
	guess(1, Admin, "right", Right)
	guess(5, Admin, "", Wrong)
	config = withPassword(t, "new")
	guess(1, Admin, "new", Right)
	if len(g.failures) != 1 {
		t.Errorf("it remembers %v", g.failures)
	}
}

func TestGuessesAtOnceAreAllCounted(t *testing.T) {
	var g Gatekeeper
	var group sync.WaitGroup
	var answered atomic.Int32
	config := withPassword(t, "right")
	for range 30 {
		group.Go(func() {
			if g.Check(config, Admin, "wrong", noon) != Locked {
				answered.Add(1)
			}
		})
	}
	if group.Wait(); answered.Load() != maxFailures {
		t.Errorf("%d guesses were answered", answered.Load())
	}
}
