package gate

import (
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// Bounds are the most that a cluster's owner lets the projects of a hub permit. Their patterns have no wildcards but * and **.
type Bounds struct {
	Namespaces, Repositories []string
	ClusterResources         []argo.ClusterResourceRestrictionItem
	// Sealed, if set, is the control namespace. Nothing may be written to it, and no app or set anywhere, since one could name another project.
	Sealed string
}

// noCluster is a server that permits nothing, so that its entry only forbids a namespace. Argo CD's API refuses the shorter !*.
const noCluster = "!**"

// Narrow returns a spec, for the local cluster of a name, that permits nothing which the given one or the bounds do not.
// Where two patterns overlap and neither holds the other, it permits less than both. To narrow the result changes nothing.
func (b Bounds) Narrow(spec argo.AppProjectSpec, cluster string) argo.AppProjectSpec {
	spec.SourceRepos = b.sources(spec.SourceRepos)
	spec.Destinations = b.destinations(spec.Destinations, cluster)
	var whitelist []argo.ClusterResourceRestrictionItem
	for _, own := range spec.ClusterResourceWhitelist {
		for _, bound := range b.ClusterResources {
			group, sameGroup := meetKinds(own.Group, bound.Group)
			kind, sameKind := meetKinds(own.Kind, bound.Kind)
			name, sameName := own.Name+bound.Name, true
			if own.Name != "" && bound.Name != "" {
				name, sameName = meetKinds(own.Name, bound.Name)
			}
			if sameGroup && sameKind && sameName {
				whitelist = with(whitelist, argo.ClusterResourceRestrictionItem{Group: group, Kind: kind, Name: name})
			}
		}
	}
	if spec.ClusterResourceWhitelist = whitelist; b.Sealed != "" {
		spec.ClusterResourceBlacklist = with(spec.ClusterResourceBlacklist, argo.ClusterResourceRestrictionItem{Kind: manifest.NamespaceKind.Kind, Name: b.Sealed})
		for _, kind := range []string{"Application", "ApplicationSet"} {
			spec.NamespaceResourceBlacklist = with(spec.NamespaceResourceBlacklist, metav1.GroupKind{Group: argo.GroupVersion.Group, Kind: kind})
		}
	}
	return spec
}

func with[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(slices.Clip(list), item)
}

func (b Bounds) sources(patterns []string) (narrowed []string) {
	if slices.Contains(b.Repositories, "*") {
		return patterns
	}
	// An entry that forbids also permits all else, so it cannot stay. A bound that it may touch goes instead.
	normal := func(pattern string) string {
		if pattern = manifest.NormalizeRepoURL(pattern); pattern == "*" {
			return "**"
		}
		return pattern
	}
	var forbidden []string
	for _, pattern := range patterns {
		if bare, negated := strings.CutPrefix(pattern, "!"); negated {
			forbidden = append(forbidden, normal(bare))
		}
	}
	for _, bound := range b.Repositories {
		if slices.ContainsFunc(forbidden, func(pattern string) bool { return mayOverlap(pattern, normal(bound)) }) {
			continue
		}
		for _, own := range patterns {
			// Each keeps its spelling, since Argo CD tells more of them apart.
			if len(forbidden) > 0 || !holds(normal(bound), normal(own), '/') && holds(normal(own), normal(bound), '/') {
				narrowed = with(narrowed, bound)
			} else if holds(normal(bound), normal(own), '/') {
				narrowed = with(narrowed, own)
			}
		}
	}
	return narrowed
}

func (b Bounds) destinations(entries []argo.ApplicationDestination, cluster string) []argo.ApplicationDestination {
	const local = argo.KubernetesInternalAPIServerAddr
	var permitted, forbidden []argo.ApplicationDestination
	for _, d := range entries {
		server, name := d.Server != "" && matches(strings.TrimSuffix(d.Server, "/"), local), d.Name != "" && matches(d.Name, cluster)
		bare, negated := strings.CutPrefix(d.Namespace, "!")
		switch {
		case denies(d.Name) && !name:
			return nil
		case denies(d.Server) && !server:
			forbidden = with(forbidden, argo.ApplicationDestination{Server: noCluster, Namespace: d.Namespace})
			if negated && name {
				return nil
			}
			continue
		case !server && !name:
			continue
		case negated:
			forbidden, bare = with(forbidden, argo.ApplicationDestination{Server: noCluster, Namespace: bare}), "*"
		}
		for _, bound := range b.Namespaces {
			if holds(bound, bare, 0) {
				permitted = with(permitted, argo.ApplicationDestination{Server: local, Namespace: bare})
			} else if holds(bare, bound, 0) {
				permitted = with(permitted, argo.ApplicationDestination{Server: local, Namespace: bound})
			}
		}
	}
	if b.Sealed != "" {
		forbidden = with(forbidden, argo.ApplicationDestination{Server: noCluster, Namespace: b.Sealed})
	}
	return append(permitted, forbidden...)
}

// special are the characters of a pattern, but for the star, that do not stand for themselves.
const special = `?[]{}\`

func literal(pattern string) bool { return !strings.ContainsAny(pattern, "*"+special) }

// meetKinds returns the narrower of two patterns of a list of kinds, if one holds the other.
func meetKinds(own, bound string) (string, bool) {
	if literal(bound) {
		ok, err := path.Match(own, bound)
		return bound, ok && err == nil
	} else if holds(bound, own, 0) {
		return own, true
	}
	return bound, holds(own, bound, 0)
}

// holds reports whether a pattern surely matches all that another does. One star does not match the separator, unless that is 0.
func holds(outer, inner string, separator byte) bool {
	if strings.ContainsAny(outer, special) {
		if separator == 0 {
			return literal(inner) && matches(outer, inner)
		}
		return literal(inner) && matches(outer, inner, rune(separator))
	}
	if i := strings.IndexAny(inner, special); i >= 0 {
		inner = strings.TrimRight(inner[:i], "*") + "**"
	}
	// reached[j] says that the part of outer so far can stand for the first j parts of inner.
	parts := partsOf(inner)
	reached := make([]bool, len(parts)+1)
	reached[0] = true
	for _, own := range partsOf(outer) {
		next := make([]bool, len(reached))
		next[0] = reached[0] && own[0] == '*'
		for j, part := range parts {
			if own[0] == '*' {
				spans := own == "**" || separator == 0 || part != "**" && part[0] != separator
				next[j+1] = reached[j+1] || next[j] && spans
			} else {
				next[j+1] = reached[j] && own == part
			}
		}
		reached = next
	}
	return reached[len(parts)]
}

// partsOf splits a pattern into bytes and double stars.
func partsOf(pattern string) (parts []string) {
	for pattern != "" {
		n := 1
		if strings.HasPrefix(pattern, "**") {
			n = 2
		}
		parts, pattern = append(parts, pattern[:n]), pattern[n:]
	}
	return parts
}

// mayOverlap reports whether some URL may match both a project's pattern and a bound.
func mayOverlap(pattern, bound string) bool {
	if literal(bound) {
		return !matches("!"+pattern, bound, '/')
	} else if literal(pattern) {
		return matches(bound, pattern, '/')
	}
	a, b := pattern[:strings.IndexAny(pattern, "*"+special)], bound[:strings.IndexAny(bound, "*"+special)]
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}
