package repositories

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/access"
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

func text(secret settings.Secret, key string) string {
	return strings.TrimSpace(string(secret.Data[key]))
}

func kindOf(secret settings.Secret) string {
	return cmp.Or(strings.ToLower(text(secret, "type")), "git")
}

func declares(secret settings.Secret, url, project string) bool {
	return text(secret, "project") == project && settings.SameRepository(text(secret, "url"), url)
}

// title names a repository or a template in messages.
func title(secretType, url, project string) string {
	name := "repository " + redact(url)
	if secretType == settings.RepoCredsSecret {
		name = "credential template " + redact(url)
	}
	if project != "" {
		name += " of project " + project
	}
	return strings.TrimSpace(name)
}

// permitted returns the Secrets of a type on which a caller may take an action.
func (s *service) permitted(c *api.Caller, secretType, action string) []settings.Secret {
	return slices.DeleteFunc(stored(s.env, secretType), func(secret settings.Secret) bool {
		return s.require(c, action, text(secret, "project"), text(secret, "url")) != nil
	})
}

// find returns the Secrets for a URL in one project, at least one. With no project named, that is the shared
// ones or else the only project's that the caller may see. One that is missing is refused as one that is forbidden.
func (s *service) find(c *api.Caller, secretType, action, url, project string) ([]settings.Secret, error) {
	var projects []string
	for _, secret := range stored(s.env, secretType) {
		owner, address := text(secret, "project"), text(secret, "url")
		if settings.SameRepository(address, url) && (s.require(c, access.Get, owner, address) == nil || s.require(c, action, owner, address) == nil) {
			projects = append(projects, owner)
		}
	}
	slices.Sort(projects)
	if projects = slices.Compact(projects); project == "" && len(projects) > 0 {
		if project = projects[0]; project != "" && len(projects) > 1 {
			return nil, rpc.Errorf(rpc.InvalidArgument, "%s is in the projects %s; name one", title(secretType, url, ""), strings.Join(projects, ", "))
		}
	}
	found := slices.DeleteFunc(s.permitted(c, secretType, action), func(secret settings.Secret) bool { return !declares(secret, url, project) })
	switch {
	case len(found) > 0:
		return found, nil
	case c.Local:
		return nil, rpc.Errorf(rpc.NotFound, "there is no %s", title(secretType, url, project))
	}
	return nil, api.ErrDenied
}
