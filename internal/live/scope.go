package live

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// Scope is the part of a cluster that may be used. The zero value is all of it.
type Scope struct {
	// Namespaces, if there are any, are the only ones.
	Namespaces []string
	// ClusterResources allows cluster-scoped objects although Namespaces is set.
	ClusterResources bool
	// Installed says that Namespaces are those that Moor was installed for, and not a cluster Secret's.
	Installed bool
}

// Has reports whether the objects of a namespace are in scope, or with "" the cluster-scoped ones.
func (s Scope) Has(namespace string) bool {
	return len(s.Namespaces) == 0 || namespace == "" && s.ClusterResources || slices.Contains(s.Namespaces, namespace)
}

// parts returns the namespaces in which a kind is listed. "" stands for the whole cluster.
func (s Scope) parts(resource manifest.Resource) []string {
	switch {
	case resource.Namespaced && len(s.Namespaces) > 0:
		return s.Namespaces
	case s.Has(""):
		return []string{""}
	}
	return nil
}

// Scope returns the part of the cluster that the view covers.
func (c *Cluster) Scope() Scope { return c.options.Scope }

// Admits says why an object is out of scope, or nil.
func (c *Cluster) Admits(key manifest.Key) error {
	switch scope := c.Scope(); {
	case scope.Has(key.Namespace):
		return nil
	case scope.Installed && key.Namespace == "":
		return fmt.Errorf("%s is cluster-scoped, and Moor is installed for some namespaces only; take it out of the app, or empty the chart's value namespaces", key)
	case scope.Installed:
		return fmt.Errorf("%s is outside the namespaces that Moor is installed for (%s); add %s to the chart's value namespaces", key, strings.Join(scope.Namespaces, ", "), key.Namespace)
	case key.Namespace == "":
		return fmt.Errorf(`%s is cluster-scoped, and the Secret of cluster %s lists namespaces; set clusterResources: "true" in it`, key, c.options.Name)
	default:
		return fmt.Errorf("%s is outside the namespaces that the Secret of cluster %s lists: %s", key, c.options.Name, strings.Join(scope.Namespaces, ", "))
	}
}
