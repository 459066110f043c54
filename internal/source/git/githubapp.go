package git

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source/githubapp"
)

// tokenUser is the user name that goes with a token.
const tokenUser = githubapp.User

type installation = githubapp.Installation

type installationKey struct {
	access             [32]byte
	secret, repository string
}

// installationOf shares tokens among the repositories of an installation.
func (s *shared) installationOf(access reach.Access, repository *url.URL) *installation {
	key := installationKey{access: access.Digest(), secret: access.Secret}
	if access.GitHubApp.InstallationID == "" {
		key.repository = strings.TrimSuffix(strings.Trim(repository.EscapedPath(), "/"), ".git")
	}
	known, found := s.installations.get(key)
	if !found {
		known = &installation{
			Access: access, Places: []string{"repos/" + key.repository}, Now: s.now,
			Transport: func() (http.RoundTripper, error) { return s.transportOf(access) },
		}
		s.installations.put(key, known, 1)
	}
	return known
}
