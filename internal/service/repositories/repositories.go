// Package repositories serves repositories, credential templates, and the certificates and keys that Moor trusts.
package repositories

import "github.com/moorcd/moor/internal/service/api"

// Handlers returns the package's part of the API.
func Handlers(*api.Env) []api.Handler { return nil }
