package auth

import (
	"crypto/sha256"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// TicketLife is how long a user has to sign in with a provider.
const TicketLife = 15 * time.Minute

// Ticket is a sign-in under way. The browser keeps it, so that no other can finish the sign-in, and any replica can.
type Ticket struct {
	State     string `json:"state"`
	Site      string `json:"site"`
	ReturnURL string `json:"return"`
}

type ticketClaims struct {
	Ticket
	jwt.RegisteredClaims
}

// ticketKey differs from the key of tokens, so that neither can pass for the other.
func ticketKey(key []byte) []byte {
	sum := sha256.Sum256(append([]byte("ticket\x00"), key...))
	return sum[:]
}

// Seal returns the ticket in a form that cannot be altered.
func (t Ticket) Seal(key []byte, now time.Time) (string, error) {
	if len(key) == 0 {
		return "", errNoKey
	}
	claims := ticketClaims{t, jwt.RegisteredClaims{ExpiresAt: jwt.NewNumericDate(now.Add(TicketLife))}}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(ticketKey(key))
}

// OpenTicket undoes Seal.
func OpenTicket(sealed string, key []byte, now time.Time) (Ticket, error) {
	var claims ticketClaims
	_, err := jwt.ParseWithClaims(sealed, &claims, func(*jwt.Token) (any, error) { return ticketKey(key), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithTimeFunc(func() time.Time { return now }))
	if err != nil || len(key) == 0 {
		return Ticket{}, errors.New("this browser did not start this sign-in at this address, or did so over 15 minutes ago; start again")
	}
	return claims.Ticket, nil
}
