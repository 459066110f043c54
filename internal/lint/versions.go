package lint

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// NewestMinor is the minor version of the Kubernetes whose types are built in.
const NewestMinor = 37

// lifetime has the minor versions of Kubernetes in which an API version came, was deprecated and went. Zero is never.
type lifetime struct {
	introduced, deprecated, removed int
	// heir is the kind that took over, if it is another.
	heir schema.GroupKind
	// fix is for a kind whose heir has no built-in type.
	fix string
}

const podSecurityFix = "Use Pod Security Admission, which labels of the Namespace set."

// withoutTypes has the API versions that have no Go type to ask.
var withoutTypes = map[string]lifetime{
	"autoscaling/v2beta1 HorizontalPodAutoscaler": {deprecated: 22, removed: 25},
	"autoscaling/v2beta2 HorizontalPodAutoscaler": {deprecated: 23, removed: 26},
	"batch/v2alpha1 CronJob":                      {removed: 21},
	"extensions/v1beta1 PodSecurityPolicy":        {deprecated: 11, removed: 16, fix: podSecurityFix},
	"policy/v1beta1 PodSecurityPolicy":            {deprecated: 21, removed: 25, fix: podSecurityFix},
	"apiregistration.k8s.io/v1beta1 APIService":   {deprecated: 19, removed: 22, fix: "Use apiregistration.k8s.io/v1."},
}

func (k *kinds) lifetime(gvk schema.GroupVersionKind) lifetime {
	life := withoutTypes[gvk.GroupVersion().String()+" "+gvk.Kind]
	object, _ := k.scheme.New(gvk) // Nil has none of the methods.
	if o, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		_, life.introduced = o.APILifecycleIntroduced()
	}
	if o, ok := object.(interface{ APILifecycleDeprecated() (int, int) }); ok {
		_, life.deprecated = o.APILifecycleDeprecated()
	}
	if o, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, life.removed = o.APILifecycleRemoved()
	}
	if o, ok := object.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); ok {
		life.heir = o.APILifecycleReplacement().GroupKind()
	}
	return life
}

func (k *kinds) reached(minor int) bool { return minor != 0 && k.minor >= minor }

// successor returns the best apiVersion that the cluster has for a kind, or "".
func (k *kinds) successor(kind schema.GroupKind) string {
	var served []string
	for _, gv := range k.scheme.VersionsForGroupKind(kind) {
		if life := k.lifetime(gv.WithKind(kind.Kind)); life.introduced <= k.minor && !k.reached(life.removed) && !k.reached(life.deprecated) {
			served = append(served, gv.Version)
		}
	}
	if len(served) == 0 {
		return ""
	}
	return kind.WithVersion(newest(served)).GroupVersion().String()
}

// listServed leaves out alpha versions, which are off by default. A chart that asks for an API must get the cluster's answer, or it would pick a removed one.
func (k *kinds) listServed() []string {
	served := []string{"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	for gvk, t := range k.scheme.AllKnownTypes() {
		_, isResource := t.FieldByName("ObjectMeta")
		if life := k.lifetime(gvk); isResource && life.introduced <= k.minor && !k.reached(life.removed) && !strings.Contains(gvk.Version, "alpha") {
			served = append(served, gvk.GroupVersion().String(), gvk.GroupVersion().String()+"/"+gvk.Kind)
		}
	}
	slices.Sort(served)
	return slices.Compact(served)
}

func newest(versions []string) string {
	return slices.MaxFunc(versions, version.CompareKubeAwareVersionStrings)
}

func (k *kinds) checkVersion(gvk schema.GroupVersionKind) (problems []problem, isServed bool) {
	life := k.lifetime(gvk)
	p := problem{at: field("apiVersion"), text: "is " + gvk.GroupVersion().String(), fix: life.fix}
	switch {
	case k.reached(life.removed):
		p.rule, p.text = removedAPI, p.text+fmt.Sprintf(", which Kubernetes 1.%d removed", life.removed)
	case life.introduced > k.minor:
		p.rule, p.text, p.fix = badSchema, p.text+fmt.Sprintf(", which Kubernetes has only from 1.%d", life.introduced), "Upgrade the cluster first."
	case k.reached(life.deprecated):
		p.rule, p.text, isServed = deprecatedAPI, p.text+fmt.Sprintf(", which Kubernetes 1.%d deprecated", life.deprecated), true
		if life.removed != 0 {
			p.text += fmt.Sprintf(" and 1.%d removes", life.removed)
		}
	default:
		return nil, true
	}
	if life.heir.Empty() {
		life.heir = gvk.GroupKind()
	}
	if next := k.successor(life.heir); next != "" && life.heir.Kind == gvk.Kind {
		p.fix = "Use " + next + "."
	} else if next != "" {
		p.fix = "Use " + life.heir.Kind + " of " + next + "."
	}
	return []problem{p}, isServed
}
