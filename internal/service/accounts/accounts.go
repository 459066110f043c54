// Package accounts serves sign-in: sessions, local accounts and their tokens.
package accounts

import (
	"context"
	"errors"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/service/api"
)

// Service knows who may sign in.
type Service struct{ env *api.Env }

// New returns a service that has made no request yet.
func New(env *api.Env) *Service { return &Service{env: env} }

// Handlers returns the package's part of the API.
func (s *Service) Handlers() []api.Handler { return nil }

// Authenticate says whose a token is.
func (s *Service) Authenticate(context.Context, string) (auth.Identity, error) {
	return auth.Identity{}, errors.New("no session information")
}
