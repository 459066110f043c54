package agents

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

// check says what is wrong with an agent as it would be stored.
func check(agent *moor.Agent) error {
	const label = "at most 63 lower-case letters, digits and hyphens, with no hyphen at either end"
	switch environment := agent.Spec.Environment; {
	case len(validation.IsDNS1123Label(agent.Name)) > 0:
		return rpc.Errorf(rpc.InvalidArgument, "%.80q cannot be the name of an agent, which has %s", agent.Name, label)
	case environment != "" && len(validation.IsDNS1123Label(environment)) > 0:
		return rpc.Errorf(rpc.InvalidArgument, "%.80q cannot be an environment, which has %s", environment, label)
	}
	for _, key := range slices.Sorted(maps.Keys(agent.Labels)) {
		if problems := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(agent.Labels[key])...); len(problems) > 0 {
			return rpc.Errorf(rpc.InvalidArgument, "label %.80q: %s", key, strings.Join(problems, "; "))
		}
	}
	return remotes.CheckProject(agent.Spec.LocalProject)
}

func checkGiven(labels map[string]string) error {
	if _, given := labels[moor.EnvironmentLabel]; given {
		return rpc.Errorf(rpc.InvalidArgument, "the label %s follows from the agent's environment; set that", moor.EnvironmentLabel)
	}
	return nil
}

// judge says why a caller may not make an agent as it is to be, given how it was. The right on the agent itself has been checked.
func (s *service) judge(c *api.Caller, before, after *moor.Agent) error {
	if err := check(after); err != nil {
		return err
	}
	if after.Spec.ShareCredentials && !before.Spec.ShareCredentials {
		if err := s.mayShare(c); err != nil {
			return err
		}
	}
	if project := after.Spec.LocalProject; project != before.Spec.LocalProject {
		// The agent decides which apps appear there.
		project = cmp.Or(project, argo.DefaultAppProjectName)
		if err := c.Require(access.Applications, access.Create, project+"/"+after.Name+".*"); err != nil {
			return err
		}
		if _, err := s.env.Plane.ProjectFor(project, s.env.Plane.Namespace); err != nil && project != argo.DefaultAppProjectName {
			return rpc.Errorf(rpc.InvalidArgument, "the local project: %w", err)
		}
	}
	return nil
}

// mayShare guards logins that the API shows to nobody: whoever runs the agent can read those that it is sent.
func (s *service) mayShare(c *api.Caller) error {
	denied := func(name string) bool {
		data := s.env.Plane.Secret(name)
		return !c.May(access.Repositories, access.Update, remotes.Object(strings.TrimSpace(string(data["project"])), strings.TrimSpace(string(data["url"]))))
	}
	known := s.env.Plane.Current().Repositories
	secrets := slices.Concat(known.Secrets(settings.RepositorySecret), known.Secrets(settings.RepoCredsSecret))
	if !remotes.MayAll(c.May, access.Repositories, access.Update) || slices.ContainsFunc(secrets, denied) {
		return rpc.Errorf(rpc.PermissionDenied, "permission denied: whoever runs an agent that shares credentials can read the logins of its apps' repositories; "+
			"that takes the right to update all repositories")
	}
	return nil
}

// mayName says why a new agent may not have a name. It would be sent each app that has it as its destination.
func (s *service) mayName(c *api.Caller, name string) error {
	clusters := s.env.Plane.Current().Clusters.WithLocal()
	if name == argo.KubernetesInClusterName || slices.ContainsFunc(clusters, func(other settings.Cluster) bool {
		return other.Name == name && !other.Agent
	}) {
		return rpc.Errorf(rpc.AlreadyExists, "a cluster has the name %q; choose another", name)
	}
	others := slices.ContainsFunc(s.env.Plane.Apps.List(), func(app *argo.Application) bool {
		to := app.Spec.Destination
		return (to.Name == name || settings.AgentAt(to.Server) == name) && !c.May(access.Applications, access.Update, s.env.Object(app))
	})
	if others && (!remotes.MayAll(c.May, access.Clusters, access.Create) || slices.ContainsFunc(clusters, func(other settings.Cluster) bool {
		return !c.May(access.Clusters, access.Create, remotes.Object(other.Project, other.Server))
	})) {
		return rpc.Errorf(rpc.PermissionDenied, "permission denied: apps that you may not update have this name as their destination; that takes the right to create all clusters")
	}
	return nil
}
