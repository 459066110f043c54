package settings

import (
	"fmt"
	"slices"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Excluded reports whether Moor leaves a kind alone on a cluster: it neither
// watches, applies nor prunes it. Exclusions beat inclusions, and a cluster that
// some inclusion names has only the kinds that are included.
func (s *Settings) Excluded(kind schema.GroupKind, clusterURL string) bool {
	matches := func(f filter) bool { return f.matches(kind, clusterURL) }
	if alwaysExcluded(kind) || slices.ContainsFunc(s.exclusions, matches) {
		return true
	}
	restricted := slices.ContainsFunc(s.inclusions, func(f filter) bool { return matchesAny(f.clusters, clusterURL) })
	return restricted && !slices.ContainsFunc(s.inclusions, matches)
}

func alwaysExcluded(kind schema.GroupKind) bool {
	return kind.Group == "events.k8s.io" || kind.Group == "metrics.k8s.io" ||
		kind == schema.GroupKind{Kind: "Event"} || kind == schema.GroupKind{Group: "coordination.k8s.io", Kind: "Lease"}
}

// filter picks kinds on clusters. An empty list matches everything.
type filter struct {
	groups, clusters []*glob.Pattern
	kinds            []string
}

func (f filter) matches(kind schema.GroupKind, clusterURL string) bool {
	return matchesAny(f.groups, kind.Group) && matchesAny(f.clusters, clusterURL) &&
		(len(f.kinds) == 0 || slices.Contains(f.kinds, "*") || slices.Contains(f.kinds, kind.Kind))
}

func matchesAny(patterns []*glob.Pattern, value string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(g *glob.Pattern) bool { return g.Match(value) })
}

type filterSpec struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
}

func filters(value string) ([]filter, error) {
	specs, err := fromYAML[[]*filterSpec](value)
	if err != nil {
		return nil, err
	}
	all := make([]filter, len(specs))
	for i, spec := range specs {
		if spec == nil {
			return nil, fmt.Errorf("entry %d is empty, and would match every kind", i+1)
		}
		all[i].kinds = spec.Kinds
		if all[i].groups, err = compile(spec.APIGroups); err != nil {
			return nil, err
		}
		if all[i].clusters, err = compile(spec.Clusters); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func compile(patterns []string) ([]*glob.Pattern, error) {
	globs := make([]*glob.Pattern, len(patterns))
	for i, pattern := range patterns {
		var err error
		if globs[i], err = glob.Compile(pattern); err != nil {
			return nil, fmt.Errorf("%q is not a valid pattern: %w", pattern, err)
		}
	}
	return globs, nil
}

// defaultExclusions are the kinds that Argo CD's installation excludes, less
// Endpoints and EndpointSlice. It excludes those to spare its watches; Moor
// watches only kinds that an app uses, and people do write them by hand.
func defaultExclusions() []filter {
	in := func(groups string, kinds ...string) filter {
		return filter{groups: []*glob.Pattern{glob.MustCompile(groups)}, kinds: kinds}
	}
	return []filter{
		in("{authentication,authorization}.k8s.io", "LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectReview",
			"SelfSubjectRulesReview", "SubjectAccessReview", "TokenReview"),
		in("certificates.k8s.io", "CertificateSigningRequest"),
		in("cert-manager.io", "CertificateRequest"),
		in("cilium.io", "CiliumEndpoint", "CiliumEndpointSlice", "CiliumIdentity"),
		in("{kyverno.io,reports.kyverno.io,wgpolicyk8s.io}", "AdmissionReport", "BackgroundScanReport", "ClusterAdmissionReport",
			"ClusterBackgroundScanReport", "ClusterEphemeralReport", "ClusterPolicyReport", "EphemeralReport", "PolicyReport", "UpdateRequest"),
	}
}
