package lint

import (
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/deploy"
	"github.com/moorcd/moor/internal/manifest"
)

// kinds knows the schemas and the versions of built-in kinds, of those that Moor reads, and of the CRDs among the inputs.
type kinds struct {
	scheme *runtime.Scheme
	// minor is that of the Kubernetes version.
	minor int
	// served lists the built-in APIs of that version, as group/version and as group/version/Kind.
	served []string
	shapes goShapes
	// custom may have several definitions of a kind, as when two clusters run two releases of an operator.
	custom  map[schema.GroupKind][]definition
	learned map[manifest.Digest]bool
}

// definition has the versions that a CRD serves.
type definition map[string]customVersion

type customVersion struct {
	shape      *shape
	deprecated bool
}

func newKinds(scheme *runtime.Scheme, minor int) *kinds {
	k := &kinds{scheme: scheme, minor: minor, shapes: goShapes{}, custom: map[schema.GroupKind][]definition{}, learned: map[manifest.Digest]bool{}}
	k.served = k.listServed()
	return k
}

// learn notes the kind that an object defines, if it is a CRD.
func (k *kinds) learn(o *manifest.Object) {
	if o.GroupKind() != manifest.CRDKind || o.Version != "v1" || k.learned[o.Digest] {
		return
	}
	k.learned[o.Digest] = true
	spec, versions := o.Body()["spec"], definition{}
	for _, v := range manifest.Items(spec, "versions") {
		if manifest.Field(v, "served") != false {
			versions[textAt(v, "name")] = customVersion{
				shapeOfSchema(manifest.Field(v, "schema", "openAPIV3Schema"), k.shapes.of(reflect.TypeFor[metav1.ObjectMeta]())),
				manifest.Field(v, "deprecated") == true,
			}
		}
	}
	if kind := (schema.GroupKind{Group: textAt(spec, "group"), Kind: textAt(spec, "names", "kind")}); len(versions) > 0 {
		k.custom[kind] = append(k.custom[kind], versions)
	}
}

// definitions reads one of Moor's own CRDs only once it is needed, since they are large.
func (k *kinds) definitions(kind schema.GroupKind) []definition {
	if _, known := k.custom[kind]; !known {
		k.custom[kind] = nil
		// A file has the kind's plural for a name.
		files, _ := fs.Glob(deploy.CRDs, "crds/"+kind.Group+"_"+strings.TrimSuffix(strings.ToLower(kind.Kind), "y")+"*")
		for _, file := range files {
			data, _ := deploy.CRDs.ReadFile(file)
			objects, _ := manifest.Decode(file, data)
			for _, o := range objects {
				k.learn(o)
			}
		}
	}
	return k.custom[kind]
}

func (k *kinds) check(o *manifest.Object, body map[string]any, isFragment bool) []problem {
	if definitions := k.definitions(o.GroupKind()); len(definitions) > 0 {
		var verdicts [][]problem
		for _, d := range definitions {
			verdicts = append(verdicts, d.check(o, body, isFragment))
		}
		return slices.MinFunc(verdicts, func(a, b []problem) int { return len(a) - len(b) })
	}
	problems, isServed := k.checkVersion(o.GVK())
	t, known := k.scheme.AllKnownTypes()[o.GVK()]
	switch {
	case !isServed:
		return problems
	case known:
		return append(problems, k.shapes.of(t).check(nil, body, isFragment)...)
	case k.scheme.IsGroupRegistered(o.Group) && len(problems) == 0:
		return k.checkUnknown(o.GVK())
	}
	return append(problems, k.shapes.of(reflect.TypeFor[metav1.ObjectMeta]()).check(field("metadata"), body["metadata"], isFragment)...)
}

func (d definition) check(o *manifest.Object, body map[string]any, isFragment bool) []problem {
	version, isServed := d[o.Version]
	var fix string
	if current := slices.DeleteFunc(slices.Sorted(maps.Keys(d)), func(name string) bool { return d[name].deprecated }); len(current) > 0 {
		fix = "Use " + o.Group + "/" + newest(current) + "."
	}
	if !isServed {
		return []problem{{rule: badSchema, at: field("apiVersion"), text: "is a version that the CRD does not serve", fix: fix}}
	}
	problems := version.shape.check(nil, body, isFragment)
	if version.deprecated {
		problems = append(problems, problem{rule: deprecatedAPI, at: field("apiVersion"), text: "is a version that the CRD deprecates", fix: fix})
	}
	return problems
}

// checkUnknown explains a kind or a version that a built-in group does not have.
func (k *kinds) checkUnknown(gvk schema.GroupVersionKind) []problem {
	if k.minor != NewestMinor && strings.Contains(gvk.Version, "alpha") || k.minor > NewestMinor {
		return nil // Another release may have it.
	}
	var siblings, homes []string
	for known := range k.scheme.AllKnownTypes() {
		if known.GroupVersion() == gvk.GroupVersion() {
			siblings = append(siblings, known.Kind)
		} else if known.Kind == gvk.Kind && k.successor(known.GroupKind()) != "" {
			homes = append(homes, k.successor(known.GroupKind()))
		}
	}
	if len(homes) > 0 {
		return []problem{{rule: badSchema, at: field("apiVersion"), text: fmt.Sprintf("is %s, which has no %s", gvk.GroupVersion(), gvk.Kind), fix: "Use " + slices.Min(homes) + "."}}
	}
	p := problem{rule: badSchema, at: field("kind"), text: "is not a kind of " + gvk.GroupVersion().String(), fix: "Check the kind and the apiVersion."}
	slices.Sort(siblings)
	if meant := nearest(gvk.Kind, siblings); meant != "" {
		p.fix = "Did you mean " + meant + "?"
	}
	return []problem{p}
}
