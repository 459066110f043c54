package application

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/settings"
)

// accountFor returns the user that an app acts as on a server, or "" for the cluster's own login. The first entry that matches counts.
func accountFor(app *argo.Application, project *argo.AppProject, server string, s *settings.Settings) (string, error) {
	if !s.Impersonation {
		return "", nil
	}
	namespace := app.Spec.Destination.Namespace
	for i, entry := range project.Spec.DestinationServiceAccounts {
		servers, errServer := glob.Compile(strings.TrimRight(entry.Server, "/"))
		namespaces, errNamespace := glob.Compile(entry.Namespace)
		if err := cmp.Or(errServer, errNamespace); err != nil {
			return "", fmt.Errorf("spec.destinationServiceAccounts[%d] has a pattern that cannot be read: %w", i, err)
		}
		if !servers.Match(server) || !namespaces.Match(namespace) {
			continue
		}
		home, name, qualified := strings.Cut(entry.DefaultServiceAccount, ":")
		if !qualified {
			home, name = cmp.Or(namespace, app.Namespace), home
		}
		// The API server takes any other text for the name of an ordinary user.
		if len(validation.IsDNS1123Label(home)) > 0 || len(validation.IsDNS1123Subdomain(name)) > 0 {
			return "", fmt.Errorf("spec.destinationServiceAccounts[%d].defaultServiceAccount: %q is no service account; write name or namespace:name", i, home+":"+name)
		}
		return "system:serviceaccount:" + home + ":" + name, nil
	}
	if s.ImpersonationOptional {
		return "", nil
	}
	return "", fmt.Errorf("no matching service account for server %s and namespace %q; impersonation is on, so add one to spec.destinationServiceAccounts", server, namespace)
}

// unusedAccounts warns of a limit that a project's owner may believe to be in force.
func unusedAccounts(s *pipeline.Subject) []argo.ApplicationCondition {
	if s.Settings.Impersonation || len(s.Project.Spec.DestinationServiceAccounts) == 0 {
		return nil
	}
	return []argo.ApplicationCondition{{
		Type: "ImpersonationWarning",
		Message: "project " + s.Project.Name + ": spec.destinationServiceAccounts has no effect, and the app is synced with the cluster's own login. " +
			`To use the accounts, set application.sync.impersonation.enabled: "true" in argocd-cm`,
	}}
}
