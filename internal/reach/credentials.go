package reach

import (
	"fmt"
	"io"
	"log/slog"
)

// Credentials are a login to a repository. The zero value is no login. However
// they are printed, logged or marshalled, only the Secret's name shows.
type Credentials struct {
	// Secret is the name of the Secret that they came from, for messages.
	Secret string
	// Username is hidden too, since some hosts take a token there.
	Username, Password string
}

// IsZero reports whether there is nothing to log in with.
func (c Credentials) IsZero() bool { return c.Username == "" && c.Password == "" }

// String says where the credentials came from.
func (c Credentials) String() string {
	switch {
	case c.IsZero():
		return "no credentials"
	case c.Secret == "":
		return "the given credentials"
	}
	return "the credentials of Secret " + c.Secret
}

// Format prints String for every verb.
func (c Credentials) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, c.String()) }

// LogValue gives String to slog.
func (c Credentials) LogValue() slog.Value { return slog.StringValue(c.String()) }

// MarshalText gives String to encoders.
func (c Credentials) MarshalText() ([]byte, error) { return []byte(c.String()), nil }
