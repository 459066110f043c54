package gate

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
)

// Limits are a project's limits on one destination cluster.
type Limits struct {
	Project *argo.AppProject
	// Server and Name are both spellings of the cluster.
	Server, Name string
}

// matches applies one of a project's patterns. A leading ! turns it around.
func matches(pattern, value string, separators ...rune) bool {
	pattern, negated := strings.CutPrefix(pattern, "!")
	if pattern == "*" || pattern == value {
		return !negated
	}
	compiled, err := glob.Compile(pattern, separators...)
	// A pattern that cannot be read allows nothing, whichever way round it is.
	return err == nil && compiled.Match(value) != negated
}

func denies(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// Source says why the project does not permit a repository, or nil.
func (l Limits) Source(repoURL string) error {
	url, allowed := manifest.NormalizeRepoURL(repoURL), false
	for _, pattern := range l.Project.Spec.SourceRepos {
		bare, negated := strings.CutPrefix(pattern, "!")
		if pattern = manifest.NormalizeRepoURL(bare); negated {
			pattern = "!" + pattern
		}
		if matches(pattern, url, '/') {
			allowed = true
		} else if negated {
			allowed = false
			break
		}
	}
	if !allowed {
		return fmt.Errorf("repository %s is not permitted in project %s: see its sourceRepos", manifest.RedactURL(repoURL), l.Project.Name)
	}
	return nil
}

// Destination says why the project does not permit a namespace of the cluster, or nil.
func (l Limits) Destination(namespace string) error {
	allowed := false
	for _, d := range l.Project.Spec.Destinations {
		server := d.Server != "" && matches(strings.TrimSuffix(d.Server, "/"), l.Server)
		name := d.Name != "" && matches(d.Name, l.Name)
		inNamespace := matches(d.Namespace, namespace)
		if (server || name) && inNamespace {
			allowed = true
		} else if denies(d.Name) && !name || denies(d.Server) && !server && inNamespace || denies(d.Namespace) && (server || name) {
			allowed = false
			break
		}
	}
	if !allowed {
		return fmt.Errorf("destination %s, namespace %q, is not permitted in project %s: see its destinations", l.Server, namespace, l.Project.Name)
	}
	return nil
}

// shellMatch applies a pattern of a list of kinds. The two differ for a pattern
// that cannot be read, so that it allows nothing in either kind of list.
type shellMatch func(pattern, value string) bool

func surelyMatches(pattern, value string) bool {
	ok, err := path.Match(pattern, value)
	return ok && err == nil || pattern == "*"
}

func mayMatch(pattern, value string) bool {
	ok, err := path.Match(pattern, value)
	return ok || err != nil || pattern == "*"
}

// Allow is the annotation in which an AppProject lists what its apps may do that those of other projects may not.
const Allow = "moorcd.io/allow"

// reserved has the word in Allow for each of Moor's kinds that takes one.
var reserved = map[string]string{"Policy": "policies", "Agent": "agents"}

var errCompanion = errors.New("no app may deploy this kind: it holds Moor's own record of approvals")

// Object says why the project's apps may not write an object, or nil.
func (l Limits) Object(key manifest.Key) error {
	if key.Group == moor.GroupVersion.Group && key.Kind == "ApplicationState" {
		return errCompanion
	}
	if guards(key) {
		return errGuard
	}
	if word := reserved[key.Kind]; word != "" && key.Group == moor.GroupVersion.Group && !slices.Contains(manifest.Marks(l.Project.Annotations).List(Allow), word) {
		return fmt.Errorf("the apps of project %s may not change %s: add %[2]s to the project's annotation %s", l.Project.Name, word, Allow)
	}
	spec := &l.Project.Spec
	list := ""
	if key.Namespace == "" {
		names := func(match shellMatch) func(argo.ClusterResourceRestrictionItem) bool {
			return func(i argo.ClusterResourceRestrictionItem) bool {
				return match(i.Group, key.Group) && match(i.Kind, key.Kind) && (i.Name == "" || match(i.Name, key.Name))
			}
		}
		if slices.ContainsFunc(spec.ClusterResourceBlacklist, names(mayMatch)) {
			list = "clusterResourceBlacklist"
		} else if !slices.ContainsFunc(spec.ClusterResourceWhitelist, names(surelyMatches)) {
			list = "clusterResourceWhitelist"
		}
	} else {
		names := func(match shellMatch) func(metav1.GroupKind) bool {
			return func(i metav1.GroupKind) bool { return match(i.Group, key.Group) && match(i.Kind, key.Kind) }
		}
		if slices.ContainsFunc(spec.NamespaceResourceBlacklist, names(mayMatch)) {
			list = "namespaceResourceBlacklist"
		} else if spec.NamespaceResourceWhitelist != nil && !slices.ContainsFunc(spec.NamespaceResourceWhitelist, names(surelyMatches)) {
			list = "namespaceResourceWhitelist"
		}
	}
	switch {
	case list != "":
		return fmt.Errorf("resource %s:%s is not permitted in project %s: see its %s", key.Group, key.Kind, l.Project.Name, list)
	case key.Namespace != "":
		return l.Destination(key.Namespace)
	}
	return nil
}
