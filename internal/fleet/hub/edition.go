package hub

import "github.com/moorcd/moor/api/argo"

// Edition returns the wire.App's Edition under which an app is assigned.
func Edition(app *argo.Application) string { return editionOf(app) }
