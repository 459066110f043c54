package auth

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The list must fit in a Secret, and no one user may fill it.
const (
	maxRevoked        = 20_000
	maxRevokedPerUser = 2_000
)

// ErrRevoked says that a token's bearer has signed out.
var ErrRevoked = errors.New("the session has been signed out")

// Revoked is the list of sessions that were signed out before their time. It holds digests, from which no token can be made.
type Revoked map[string]revocation

type revocation struct {
	user string
	// until is when the token expires anyway, or 0 for never.
	until int64
}

// ParseRevoked reads what Encode has written.
func ParseRevoked(data []byte) Revoked {
	r := Revoked{}
	for line := range strings.Lines(string(data)) {
		if words := strings.Fields(line); len(words) == 3 {
			until, _ := strconv.ParseInt(words[2], 10, 64) // A time that cannot be read never comes.
			r[words[0]] = revocation{words[1], until}
		}
	}
	return r
}

// Encode returns the list as lines of text.
func (r Revoked) Encode() []byte {
	var text bytes.Buffer
	for _, token := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintln(&text, token, r[token].user, r[token].until)
	}
	return text.Bytes()
}

// Has reports whether a token is on the list.
func (r Revoked) Has(token string) bool {
	if len(r) == 0 {
		return false
	}
	_, listed := r[fingerprint(token)]
	return listed
}

// Add puts a valid token on the list, and drops those that have expired.
func (r Revoked) Add(token string, bearer Identity, now time.Time) error {
	added, own := revocation{user: digest([]byte(bearer.Subject), 6)}, 0
	if !bearer.Expires.IsZero() {
		added.until = bearer.Expires.Unix()
	}
	for key, entry := range r {
		if entry.until != 0 && entry.until < now.Add(-clockSkew).Unix() {
			delete(r, key)
		} else if entry.user == added.user {
			own++
		}
	}
	if len(r) >= maxRevoked || own >= maxRevokedPerUser {
		return errors.New("too many sessions have been signed out and have not yet expired; this one stays valid")
	}
	r[fingerprint(token)] = added
	return nil
}

// fingerprint rests on what a token says, since one token can be spelled and signed in several ways, and Dex's have no id.
func fingerprint(token string) string {
	claims, _ := Peek(token)
	said, _ := json.Marshal(claims) // It has been JSON.
	return digest(said, 15)
}

func digest(data []byte, length int) string {
	sum := sha256.Sum256(data)
	return base64.RawURLEncoding.EncodeToString(sum[:length])
}
