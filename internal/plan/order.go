package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// kindOrder is Argo CD's order within a wave. All other kinds follow.
var kindOrder = []string{
	"Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy", "PodDisruptionBudget",
	"ServiceAccount", "Secret", "ConfigMap", "StorageClass", "PersistentVolume", "PersistentVolumeClaim",
	"CustomResourceDefinition", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service", "DaemonSet",
	"Pod", "ReplicationController", "ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet", "Job",
	"CronJob", "IngressClass", "Ingress", "APIService",
}

// rank orders the steps of a wave. Those of one rank and kind run side by side.
func (s *Step) rank() int {
	switch {
	case s.Desired == nil || s.Verb == Prune:
		return -1
	case !manifest.BuiltInGroup(s.Group) || !slices.Contains(kindOrder, s.Kind):
		return len(kindOrder)
	}
	return slices.Index(kindOrder, s.Kind)
}

// SameBatch reports whether two steps of a wave may run at the same time.
func (s *Step) SameBatch(other *Step) bool {
	return s.rank() == other.rank() && (s.rank() < 0 || s.Kind == other.Kind)
}

var phaseOrder = []argo.SyncPhase{argo.SyncPhasePreSync, argo.SyncPhaseSync, argo.SyncPhasePostSync, argo.SyncPhaseSyncFail}

func (s *Step) compareWave(other *Step) int {
	return cmp.Or(slices.Index(phaseOrder, s.Phase)-slices.Index(phaseOrder, other.Phase), cmp.Compare(s.Wave, other.Wave))
}

func (p *Plan) sort() {
	slices.SortFunc(p.Steps, func(a, b *Step) int {
		return cmp.Or(a.compareWave(b), a.rank()-b.rank(), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), a.Key.Compare(b.Key))
	})
}

// MayMend reports whether a step that is still to run may remove the cause for which another's dry run was refused.
func (p *Plan) MayMend(s *Step, results *Results) bool {
	refusal := s.Verdict.Refusal
	return refusal.Ordering && slices.ContainsFunc(p.Steps, func(other *Step) bool {
		order := other.compareWave(s)
		switch {
		case other == s || order > 0 || len(other.Requests) == 0 || !results.Pending(other):
			return false
		case refusal.NoNamespace:
			// A planned Namespace is a need. Only what an earlier wave runs can make another.
			return order < 0 && other.Applies()
		}
		// An update frees a port or a host name, or raises a quota, but makes nothing exist.
		return order < 0 || other.Verb != Update || slices.Contains([]string{"Service", "Ingress", "ResourceQuota"}, other.Kind)
	})
}

// PruneWaves returns the distinct waves of the extra objects, in order.
func PruneWaves(items []*Item) []int {
	var waves []int
	for _, item := range items {
		if item.Extra() && !item.Deferred() {
			waves = append(waves, item.Marks().Wave())
		}
	}
	slices.Sort(waves)
	return slices.Compact(waves)
}

// placePrunes mirrors the waves of the extra objects, so that what came last goes first.
func (p *Plan) placePrunes() {
	waves, last := p.options.PruneWaves, 0
	for _, s := range p.Steps {
		if i, ok := slices.BinarySearch(waves, s.Wave); ok && s.Desired == nil {
			s.Wave = waves[len(waves)-1-i]
		}
		if s.Phase == argo.SyncPhaseSync {
			last = max(last, s.Wave)
		}
	}
	for _, s := range p.Steps {
		if s.Desired == nil && (p.options.Sync.On("PruneLast") || s.Marks().Options(nil).On("PruneLast")) {
			s.Wave = last + 1
		}
	}
	// An app that this sync creates or changes may be the heir of what it prunes, so it must be there first.
	for _, child := range p.Steps {
		if child.GroupKind() != manifest.ApplicationKind || !child.Applies() || child.Hook != "" {
			continue
		}
		for _, s := range p.Steps {
			if s.Removes() {
				s.Wave = max(s.Wave, child.Wave+1)
			}
		}
	}
}

// Defines returns the kind that a CRD defines, and whether it is namespaced.
func Defines(crd *manifest.Object) (kind schema.GroupKind, namespaced bool) {
	spec := crd.Body()["spec"]
	kind.Group, _ = manifest.Field(spec, "group").(string)
	kind.Kind, _ = manifest.Field(spec, "names", "kind").(string)
	return kind, manifest.Field(spec, "scope") != "Cluster"
}

// link ties each step to the Namespace and the CRD that it needs, and moves those ahead of it.
func (p *Plan) link() {
	namespaces, crds := map[string]*Step{}, map[string][]*Step{}
	for _, s := range p.Steps {
		switch {
		case s.Desired == nil:
		case s.GroupKind() == manifest.NamespaceKind:
			namespaces[s.Name] = s
			if s.Implied {
				s.Phase, s.Wave = argo.SyncPhasePreSync, -1
			}
		case s.GroupKind() == manifest.CRDKind:
			_, group, _ := strings.Cut(s.Name, ".")
			crds[group] = append(crds[group], s)
		}
	}
	defines := map[*Step]schema.GroupKind{}
	for _, s := range p.Steps {
		if s.Desired == nil {
			continue
		}
		defined := false
		for _, crd := range crds[s.Group] {
			if _, ok := defines[crd]; !ok {
				defines[crd], _ = Defines(crd.Desired)
			}
			if defines[crd] == s.GroupKind() {
				s.need(crd, crd.Applies())
				defined = true
			}
		}
		if namespace := namespaces[s.Namespace]; namespace != nil {
			s.need(namespace, namespace.Verb == Create)
		}
		if !s.Served() && !defined && !p.options.Of(s.Item).On("SkipDryRunOnMissingResource") {
			s.Problem = fmt.Errorf("the cluster does not serve kind %s in %s. Check the spelling, install its CRD, "+
				"or set the sync option SkipDryRunOnMissingResource=true if an earlier wave does", s.Kind, s.Desired.GVK().GroupVersion())
		}
	}
}

func (s *Step) need(first *Step, outstanding bool) {
	if first.Hook == "" && s.Phase != argo.SyncPhaseSyncFail && first.compareWave(s) > 0 {
		first.Phase, first.Wave = s.Phase, s.Wave
	}
	if outstanding && first.compareWave(s) <= 0 {
		s.Needs = append(s.Needs, first)
	}
}
