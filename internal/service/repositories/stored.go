package repositories

import (
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

// stored returns the Secrets of a type, in the order of their names.
func stored(env *api.Env, secretType string) (secrets []settings.Secret) {
	for _, name := range env.Plane.Current().Repositories.Secrets(secretType) {
		if data := env.Plane.Secret(name); data != nil {
			secrets = append(secrets, settings.Secret{Name: name, Data: data})
		}
	}
	return secrets
}

// OfProject returns the repositories that belong to a project, with no login and no connection state.
func OfProject(env *api.Env, project string) (found []*rpc.Repository) {
	for _, secret := range stored(env, settings.RepositorySecret) {
		if r := reply(secret, env.Plane.Current().Repositories); project != "" && r.Project == project {
			found = append(found, r)
		}
	}
	return found
}
