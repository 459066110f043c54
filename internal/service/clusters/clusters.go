// Package clusters serves the clusters that apps deploy to.
package clusters

import "github.com/moorcd/moor/internal/service/api"

// Handlers returns the package's part of the API.
func Handlers(*api.Env) []api.Handler { return nil }
