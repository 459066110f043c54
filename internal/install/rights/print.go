package rights

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

// rulesIn returns the rules for a namespace, or with "" for the cluster, less what a wider grant has.
func rulesIn(verbs map[grant]sets.Set[string], namespace string) (rules []rbacv1.PolicyRule) {
	grants := slices.SortedFunc(maps.Keys(verbs), func(a, b grant) int {
		return cmp.Or(strings.Compare(a.group, b.group), strings.Compare(a.resource, b.resource), strings.Compare(a.name, b.name))
	})
	for _, g := range grants {
		needed := verbs[g]
		for _, wider := range []grant{{"", g.group, g.resource, ""}, {"", g.group, g.resource, g.name}, {g.namespace, g.group, g.resource, ""}} {
			if wider != g {
				needed = needed.Difference(verbs[wider])
			}
		}
		if g.namespace != namespace || len(needed) == 0 {
			continue
		}
		rule := rbacv1.PolicyRule{APIGroups: []string{g.group}, Resources: []string{g.resource}, Verbs: sets.List(needed)}
		if g.name != "" {
			rule.ResourceNames = []string{g.name}
		}
		i := slices.IndexFunc(rules, func(other rbacv1.PolicyRule) bool {
			alike := other.APIGroups[0] == g.group && slices.Equal(other.Verbs, rule.Verbs) && (g.name == "") == (other.ResourceNames == nil)
			return alike && (g.name == "" || other.Resources[0] == g.resource)
		})
		switch {
		case i < 0:
			rules = append(rules, rule)
		case g.name == "":
			rules[i].Resources = append(rules[i].Resources, g.resource)
		default:
			rules[i].ResourceNames = append(rules[i].ResourceNames, g.name)
		}
	}
	return rules
}

// Roles returns a role and a binding of some name for each namespace that needs one, and for the cluster, as a YAML stream.
func (r *Rights) Roles(name string, holder rbacv1.Subject) (stream []byte, err error) {
	namespaces := sets.New[string]()
	for g := range r.verbs {
		namespaces.Insert(g.namespace)
	}
	for _, namespace := range sets.List(namespaces) {
		kind, metadata, rules := "ClusterRole", map[string]string{"name": name}, rulesIn(r.verbs, namespace)
		if namespace != "" {
			kind, metadata["namespace"] = "Role", namespace
		}
		if len(rules) == 0 {
			continue
		}
		for _, object := range []map[string]any{
			{"kind": kind, "rules": rules},
			{"kind": kind + "Binding", "roleRef": rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name}, "subjects": []rbacv1.Subject{holder}},
		} {
			object["apiVersion"], object["metadata"] = rbacv1.SchemeGroupVersion.String(), metadata
			text, err := yaml.Marshal(object)
			if err != nil {
				return nil, err
			}
			stream = append(append(stream, "---\n"...), text...)
		}
	}
	return stream, nil
}

// Values returns the chart's values for the rights. The chart has one list of rules for all its namespaces, so they may grant more than Roles.
func (r *Rights) Values() ([]byte, error) {
	values, joined := map[string]any{}, map[grant]sets.Set[string]{}
	for g, verbs := range r.verbs {
		if g.namespace == "" && len(r.cluster.Namespaces) > 0 {
			return nil, errors.New("the chart grants nothing cluster-scoped to a Moor with namespaces; print the roles instead")
		}
		g.namespace = ""
		joined[g] = joined[g].Union(verbs)
	}
	if values["rbac"] = map[string]any{"rules": rulesIn(joined, "")}; len(r.cluster.Namespaces) > 0 {
		values["namespaces"] = r.cluster.Namespaces
	}
	return yaml.Marshal(values)
}
