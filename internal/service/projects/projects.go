// Package projects serves AppProjects, their roles and their tokens.
package projects

import "github.com/moorcd/moor/internal/service/api"

// Handlers returns the package's part of the API.
func Handlers(*api.Env) []api.Handler { return nil }
