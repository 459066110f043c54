package gate

import (
	"strings"

	"github.com/gobwas/glob"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// Localized returns the project's spec as it would be written in the cluster itself: it permits there what the project
// does, and tells nothing of other clusters, of roles or of logins.
func (l Limits) Localized() argo.AppProjectSpec {
	const local = argo.KubernetesInternalAPIServerAddr
	spec := *l.Project.Spec.DeepCopy()
	destinations, windows, accounts := spec.Destinations, spec.SyncWindows, spec.DestinationServiceAccounts
	spec.Destinations, spec.SyncWindows, spec.DestinationServiceAccounts = nil, nil, nil
	spec.Roles, spec.SourceNamespaces, spec.PermitOnlyProjectScopedClusters = nil, nil, false
	for i, pattern := range spec.SourceRepos {
		// A login is no part of the address that a pattern matches.
		if bare := strings.TrimPrefix(pattern, "!"); manifest.NormalizeRepoURL(bare) == manifest.NormalizeRepoURL(manifest.RedactURL(bare)) {
			spec.SourceRepos[i] = strings.TrimSuffix(pattern, bare) + manifest.RedactURL(bare)
		}
	}
	for _, d := range destinations {
		server := d.Server != "" && matches(strings.TrimSuffix(d.Server, "/"), l.Server)
		name := d.Name != "" && matches(d.Name, l.Name)
		there := argo.ApplicationDestination{Namespace: d.Namespace}
		if server || name {
			there.Server = local
		} else if denies(d.Server) {
			there.Server = noCluster
		}
		if denies(d.Name) && !name {
			there.Name = noCluster
		}
		if there.Server != "" || there.Name != "" {
			spec.Destinations = append(spec.Destinations, there)
		}
	}
	for _, w := range windows {
		if w != nil && l.localize(w) {
			spec.SyncWindows = append(spec.SyncWindows, w)
		}
	}
	for _, account := range accounts {
		// A pattern that cannot be read stays, since it stops the apps.
		if servers, err := glob.Compile(strings.TrimRight(account.Server, "/")); err == nil && servers.Match(l.Server) {
			account.Server = local
		} else if err == nil {
			continue
		}
		spec.DestinationServiceAccounts = append(spec.DestinationServiceAccounts, account)
	}
	return spec
}

// localize rewrites a window's clusters, and reports whether it can concern any app of this one.
func (l Limits) localize(w *argo.SyncWindow) bool {
	if len(w.Clusters) == 0 {
		return true
	}
	switch here, err := (&window{SyncWindow: &argo.SyncWindow{Clusters: w.Clusters}}).concerns("", "", l); {
	case err != nil:
		// It keeps the windows closed there too.
		return true
	case here:
		w.Clusters = []string{argo.KubernetesInternalAPIServerAddr}
		return true
	}
	w.Clusters = nil
	return !w.UseAndOperator && len(w.Applications)+len(w.Namespaces) > 0
}
