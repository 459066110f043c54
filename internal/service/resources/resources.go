// Package resources serves what an app deploys: its manifests, differences, plans, objects, events and logs.
package resources

import "github.com/moorcd/moor/internal/service/api"

// Handlers returns the package's part of the API.
func Handlers(*api.Env) []api.Handler { return nil }
