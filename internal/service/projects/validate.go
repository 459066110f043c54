package projects

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/settings"
)

// normalize spells each policy as Argo CD's commands look for it, with one space after each comma.
func normalize(project *argo.AppProject) {
	for _, role := range project.Spec.Roles {
		for i, policy := range role.Policies {
			fields := strings.Split(policy, ",")
			for j := range fields {
				fields[j] = strings.TrimSpace(fields[j])
			}
			role.Policies[i] = strings.Join(fields, ", ")
		}
	}
}

// validate says why the API does not store a project, or nil.
func validate(project *argo.AppProject) error {
	if len(validation.IsDNS1123Subdomain(project.Name)) > 0 {
		return errors.New("its name is not valid; use lower-case letters, digits, '-' and '.', at most 253")
	}
	spec := &project.Spec
	return cmp.Or(
		each("sourceRepos", spec.SourceRepos, itself, func(url string) error { return checkPatterns(url) }),
		each("sourceNamespaces", spec.SourceNamespaces, itself, func(pattern string) error {
			_, err := settings.ParseNamespaces([]string{pattern})
			return err
		}),
		each("destinations", spec.Destinations, func(d argo.ApplicationDestination) any { return [2]string{cmp.Or(d.Server, d.Name), d.Namespace} },
			func(d argo.ApplicationDestination) error { return checkPatterns(d.Server, d.Name, d.Namespace) }),
		each("roles", spec.Roles, func(role argo.ProjectRole) any { return role.Name },
			func(role argo.ProjectRole) error { return access.CheckRole(project.Name, &role) }),
		each("syncWindows", spec.SyncWindows, windowIdentity, checkWindow),
		each("destinationServiceAccounts", spec.DestinationServiceAccounts,
			func(a argo.ApplicationDestinationServiceAccount) any { return [2]string{a.Server, a.Namespace} }, checkAccount),
	)
}

func itself(text string) any { return text }

// each checks the items of a list, of which no two may have the same identity.
func each[T any](field string, items []T, identity func(T) any, check func(T) error) error {
	var seen []any
	for i, item := range items {
		if err := check(item); err != nil {
			return fmt.Errorf("spec.%s[%d]: %w", field, i, err)
		}
		id := identity(item)
		if first := slices.IndexFunc(seen, func(other any) bool { return reflect.DeepEqual(id, other) }); first >= 0 {
			return fmt.Errorf("spec.%s[%d]: it already exists, as entry %d", field, i, first)
		}
		seen = append(seen, id)
	}
	return nil
}

// checkPatterns quotes none, since a URL may hold a password.
func checkPatterns(patterns ...string) error {
	for _, pattern := range patterns {
		if pattern == "!*" {
			return errors.New("!* would forbid everything; remove the entries that permit instead")
		}
		if _, err := glob.Compile(strings.TrimPrefix(pattern, "!")); err != nil {
			return fmt.Errorf("a pattern cannot be read: %w", err)
		}
	}
	return nil
}

func windowIdentity(w *argo.SyncWindow) any {
	return fmt.Sprintf("%q %q %q %q %q %q %q %t", w.Kind, w.Schedule, w.Duration, cmp.Or(w.TimeZone, "UTC"), w.Applications, w.Namespaces, w.Clusters, w.UseAndOperator)
}

func checkWindow(w *argo.SyncWindow) error {
	switch {
	case w == nil:
		return errors.New("it is empty")
	case len(w.Description) > 255:
		return errors.New("its description is longer than 255 characters")
	}
	return gate.CheckWindow(w)
}

func checkAccount(a argo.ApplicationDestinationServiceAccount) error {
	switch {
	case strings.Contains(a.Server+a.Namespace, "!"):
		return errors.New("server and namespace may not hold an exclamation mark")
	case strings.TrimSpace(a.DefaultServiceAccount) == "" || strings.ContainsAny(a.DefaultServiceAccount, `!*[]{}\/`):
		return fmt.Errorf("defaultServiceAccount %q is not NAME or NAMESPACE:NAME", a.DefaultServiceAccount)
	}
	return checkPatterns(a.Server, a.Namespace)
}
