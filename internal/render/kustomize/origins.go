package kustomize

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	kresource "sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/moorcd/moor/internal/manifest"
)

// origins traces a built object to the file that defined it, by its kind and
// by its name without the prefixes and suffixes of the build. Kustomize's own
// origin annotations would be exact, but they make a build with many patches
// eight times slower, and a replacement can copy them into the output.
type origins struct {
	defined            map[identity][]definition
	prefixes, suffixes []string
}

type identity struct{ kind, name string }

type definition struct{ file, namespace string }

func (o *origins) add(id identity, at definition) {
	if o.defined == nil {
		o.defined = map[identity][]definition{}
	}
	o.defined[id] = append(o.defined[id], at)
}

func (o *origins) addResources(file string, text []byte) {
	documents, _ := manifest.Documents(file, text) // The build reports what does not parse.
	for _, document := range documents {
		items, _ := manifest.Field(document.Value, "items").([]any)
		for _, object := range append(items, document.Value) {
			kind, _ := manifest.Field(object, "kind").(string)
			name, _ := manifest.Field(object, "metadata", "name").(string)
			namespace, _ := manifest.Field(object, "metadata", "namespace").(string)
			o.add(identity{kind, name}, definition{file, namespace})
		}
	}
}

func (o *origins) addKustomization(file string, k *types.Kustomization) {
	generated := func(kind string, g types.GeneratorArgs) {
		if behavior := types.NewGenerationBehavior(g.Behavior); behavior != types.BehaviorMerge && behavior != types.BehaviorReplace {
			o.add(identity{kind, g.Name}, definition{file, g.Namespace})
		}
	}
	for _, g := range k.ConfigMapGenerator {
		generated("ConfigMap", g.GeneratorArgs)
	}
	for _, g := range k.SecretGenerator {
		generated("Secret", g.GeneratorArgs)
	}
	if k.NamePrefix != "" {
		o.prefixes = append(o.prefixes, k.NamePrefix)
	}
	if k.NameSuffix != "" {
		o.suffixes = append(o.suffixes, k.NameSuffix)
	}
}

// mendOriginAnnotation takes made-up names out of the annotation that buildMetadata may ask for.
func (b *build) mendOriginAnnotation(r *kresource.Resource) error {
	if len(b.links)+len(b.virtual) == 0 {
		return nil
	}
	origin, _ := r.GetOrigin() // One that does not parse is the user's own.
	if origin == nil {
		return nil
	}
	for abs, file := range b.virtual {
		if file.configuredIn != "" && path.Base(abs) == path.Base(origin.Path) {
			origin.Path, origin.ConfiguredIn = "", path.Join(path.Dir(origin.Path), file.configuredIn)
			origin.ConfiguredBy.APIVersion, origin.ConfiguredBy.Kind = konfig.BuiltinPluginApiVersion, inflatorKind
		}
	}
	for _, name := range []*string{&origin.Path, &origin.ConfiguredIn} {
		at := madeUpName.FindStringSubmatch(*name)
		if at == nil {
			continue
		}
		*name = b.describe(at[1])
		for link, m := range b.links {
			if path.Base(link) == at[1] && m.address.repository != "" {
				*name, origin.Repo, origin.Ref = at[2], manifest.RedactURL(m.address.repository), m.address.revision
			}
		}
	}
	return r.SetOrigin(origin)
}

// madeUpName matches the last name of a layout in a path, and what follows it.
var madeUpName = regexp.MustCompile(`.*(\.moor-\d+-input)/?(.*)`)

// hashSuffix is what a generator adds to a name.
var hashSuffix = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// find returns the file that defined an object, or "" if none or several may have.
func (o *origins) find(kind, namespace, name string) string {
	var files, inNamespace []string
	for _, earlier := range o.earlierNames(name) {
		for _, at := range o.defined[identity{kind, earlier}] {
			files = append(files, at.file)
			if at.namespace == namespace && namespace != "" {
				inNamespace = append(inNamespace, at.file)
			}
		}
	}
	for _, candidates := range [][]string{files, inNamespace} {
		if candidates = slices.Compact(candidates); len(candidates) == 1 {
			return candidates[0]
		}
	}
	return ""
}

// earlierNames returns all the names that the build may have turned into name.
func (o *origins) earlierNames(name string) []string {
	names := []string{name}
	add := func(earlier string) {
		if !slices.Contains(names, earlier) {
			names = append(names, earlier)
		}
	}
	add(hashSuffix.ReplaceAllString(name, ""))
	for i := 0; i < len(names); i++ {
		for _, prefix := range o.prefixes {
			add(strings.TrimPrefix(names[i], prefix))
		}
		for _, suffix := range o.suffixes {
			add(strings.TrimSuffix(names[i], suffix))
		}
	}
	return names
}
