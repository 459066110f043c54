package live

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/manifest"
)

// Loose is a namespaced object that is not the child of another.
type Loose struct {
	manifest.Key
	// Owner is the app that its marks name, if any.
	Owner string
}

// surveyed holds the namespaces whose loose objects are wanted. "" stands for all.
type surveyed map[string]bool

func (s surveyed) has(namespace string) bool { return s[""] || s[namespace] }

// Survey makes later sweeps note the loose objects of a namespace, or with "" of
// all, for an app. It lasts until EndSurvey, or until the app is forgotten.
func (c *Cluster) Survey(app, namespace string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.surveys[app] = namespace
}

// EndSurvey undoes Survey.
func (c *Cluster) EndSurvey(app string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.surveys, app)
}

func (c *Cluster) surveyed() surveyed {
	c.mu.RLock()
	defer c.mu.RUnlock()
	namespaces := surveyed{}
	for _, namespace := range c.surveys {
		namespaces[namespace] = true
	}
	return namespaces
}

// Loose returns the loose objects of a namespace, in no order, unless the sweep began before its survey.
func (s *Sweep) Loose(namespace string) (objects []Loose, ok bool) {
	objects, ok = s.loose[namespace]
	return objects, ok
}

func (s *Sweep) addLoose(object Loose) {
	for _, namespace := range []string{object.Namespace, ""} {
		if others, ok := s.loose[namespace]; ok {
			s.loose[namespace] = append(others, object)
		}
	}
}

// parentAnnotations name the parents of objects that have no owner reference.
var parentAnnotations = map[schema.GroupKind]string{
	manifest.SecretKind: "kubernetes.io/service-account.name",
	{Group: "operators.coreos.com", Kind: "ClusterServiceVersion"}: "olm.operatorGroup",
}

func standsAlone(object *manifest.Live) bool {
	if object.Dependent || object.GroupKind() == (schema.GroupKind{Kind: "Endpoints"}) {
		return false
	}
	name, ok := parentAnnotations[object.GroupKind()]
	return !ok || manifest.Field(object.Body(), "metadata", "annotations", name) == nil
}
