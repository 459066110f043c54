package git

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/moorcd/moor/internal/reach"
)

// endpoint is a repository with the means to reach it. Moor makes every
// connection itself, so logins, keys and trust never leave this process.
type endpoint interface {
	// list asks the server for its refs.
	list(ctx context.Context) (*listing, error)
	// relay lets one run of git fetch from the server, until ctx ends.
	relay(ctx context.Context) (*relay, error)
	// scrub removes the login from text that a server may have echoed it in.
	scrub(text string) string
}

// scpForm matches [user@]host:path.
var scpForm = regexp.MustCompile(`^((?:[^@/:\s]+@)?(?:\[[0-9a-fA-F:.]+\]|[\w.-]+)):(.+)$`)

var errBadURL = errors.New("the URL is not valid")

func (s *shared) newEndpoint(address string, access reach.Access) (endpoint, error) {
	scheme, _, hasScheme := strings.Cut(strings.ToLower(address), "://")
	isWeb := hasScheme && (scheme == "http" || scheme == "https")
	isSSH := hasScheme && scheme == "ssh" || !hasScheme && scpForm.MatchString(address)
	switch {
	case !isWeb && !isSSH:
		return nil, errors.New("the URL must start with https://, http:// or ssh://, or have the form user@host:path")
	case strings.ContainsAny(address, "?#"):
		return nil, errors.New("the URL may not have a query or a fragment")
	case isSSH:
		return newSSHEndpoint(address, access)
	}
	return s.newWebEndpoint(address, access)
}

// Server returns the scheme and host at which a repository is reached. That of SSH always has a port.
func Server(address string) (*url.URL, error) {
	e, err := new(shared).newEndpoint(strings.TrimSpace(address), reach.Access{})
	if err != nil {
		return nil, err
	}
	if web, is := e.(*webEndpoint); is {
		return &url.URL{Scheme: web.url.Scheme, Host: web.url.Host}, nil
	}
	return &url.URL{Scheme: "ssh", Host: e.(*sshEndpoint).address}, nil
}

// causeOf prefers the reason why ctx ended to the error that its end caused.
func causeOf(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}
