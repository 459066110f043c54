package backup

import (
	"bytes"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

// reach says in which namespaces Moor looks for what.
type reach struct {
	home       string
	apps, sets settings.Namespaces
	// unread is why the settings do not tell. All namespaces count then.
	unread error
}

const (
	appNamespacesKey = "application.namespaces"
	setNamespacesKey = "applicationsetcontroller.namespaces"
)

// reachOf reads only the two settings that it needs, so that a slip in another stops no backup.
func reachOf(objects []*manifest.Object, home string) reach {
	params := map[string]string{}
	if i := slices.IndexFunc(objects, func(o *manifest.Object) bool { return o.Key == configMaps.key(home, settings.ParamsConfigMap) }); i >= 0 {
		body := objects[i].Body()
		for _, key := range []string{appNamespacesKey, setNamespacesKey} {
			params[key] = manifest.TextAt(body, "data", key)
		}
	}
	parsed, err := settings.Parse(nil, params, nil)
	if err != nil {
		all, _ := settings.ParseNamespaces([]string{"*"}) // It is a valid pattern.
		return reach{home, all, all, err}
	}
	return reach{home, parsed.ApplicationNamespaces, parsed.ApplicationSets.Namespaces, nil}
}

func (r reach) abroad(k *kind) settings.Namespaces {
	return map[*kind]settings.Namespaces{apps: r.apps, states: r.apps, stacks: r.apps, sets: r.sets}[k]
}

func (r reach) leavesHome(k *kind) bool { return len(r.abroad(k)) > 0 }

func (r reach) covers(k *kind, namespace string) bool {
	return namespace == r.home || r.abroad(k).Match(namespace)
}

func secretData(u *unstructured.Unstructured) map[string][]byte {
	coded, _ := u.Object["data"].(map[string]any)
	data := map[string][]byte{}
	for key := range coded {
		// The API server stores no other, and refuses a file's.
		data[key], _ = base64.StdEncoding.DecodeString(manifest.TextAt(coded, key))
	}
	return data
}

// clustersOf returns the clusters that the Secrets among some objects register.
func clustersOf(objects []*manifest.Object) settings.Clusters {
	var all []settings.Secret
	for _, o := range objects {
		if secrets.has(o.Key) {
			u := open(o)
			all = append(all, settings.Secret{Name: o.Name, Labels: u.GetLabels(), Annotations: u.GetAnnotations(), Data: secretData(u)})
		}
	}
	return settings.ParseClusters(all)
}

// deploysHere reports whether an app's destination is the cluster that Moor runs against.
func deploysHere(app map[string]any, clusters settings.Clusters) bool {
	cluster, err := clusters.Find(manifest.TextAt(app, "spec", "destination", "server"), manifest.TextAt(app, "spec", "destination", "name"), manifest.TextAt(app, "spec", "project"))
	return err == nil && cluster.Server == argo.KubernetesInternalAPIServerAddr
}

// reference is a Secret or ConfigMap that Moor reads because another object names it.
type reference struct {
	from, to manifest.Key
	// plugin marks the ConfigMap of a generator's plugin, which names a Secret in turn.
	plugin bool
	// onlyKeys marks a Secret of a destination. It is Moor's only if it holds age keys: an app's author can name any.
	onlyKeys bool
}

func references(objects []*manifest.Object, home string) (all []reference) {
	clusters := clustersOf(objects)
	for _, o := range objects {
		switch {
		case projects.has(o.Key):
			for _, name := range o.Marks.List(pipeline.SOPSKeys) {
				all = append(all, reference{from: o.Key, to: secrets.key(home, name)})
			}
		case sets.has(o.Key):
			all = append(all, generatorReferences(o.Key, manifest.Items(o.Body(), "spec", "generators"), home)...)
		case apps.has(o.Key) && strings.TrimSpace(o.Marks[pipeline.SOPS]) != "":
			app := o.Body()
			namespace := manifest.TextAt(app, "spec", "destination", "namespace")
			// With another namespace before it, the name is one that the project lists.
			name := strings.TrimPrefix(strings.TrimSpace(o.Marks[pipeline.SOPS]), namespace+"/")
			if !strings.Contains(name, "/") && len(validation.IsDNS1123Label(namespace)) == 0 && deploysHere(app, clusters) {
				all = append(all, reference{from: o.Key, to: secrets.key(namespace, name), onlyKeys: true})
			}
		}
	}
	return all
}

func generatorReferences(set manifest.Key, generators []any, home string) (all []reference) {
	var walk func(value any)
	walk = func(value any) {
		fields, _ := value.(map[string]any)
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			name := manifest.TextAt(fields, field)
			switch {
			case field == "template" || field == "values":
			case name == "":
				walk(fields[field])
			case field == "secretName":
				all = append(all, reference{from: set, to: secrets.key(set.Namespace, name)})
			case field == "appSecretName":
				all = append(all, reference{from: set, to: secrets.key(home, name)})
			case field == "configMapName":
				all = append(all, reference{from: set, to: configMaps.key(set.Namespace, name)})
			}
		}
	}
	for _, generator := range generators {
		walk(manifest.Field(generator, "scmProvider"))
		walk(manifest.Field(generator, "pullRequest"))
		if name := manifest.TextAt(generator, "plugin", "configMapRef", "name"); name != "" {
			all = append(all, reference{from: set, to: configMaps.key(home, name), plugin: true})
		}
		children := slices.Concat(manifest.Items(generator, "matrix", "generators"), manifest.Items(generator, "merge", "generators"))
		all = append(all, generatorReferences(set, children, home)...)
	}
	return all
}

// pluginToken returns the Secret that a plugin's ConfigMap names. What is no reference may be a pasted token, and must reach no warning.
func pluginToken(configMap *manifest.Object) []reference {
	token, refers := strings.CutPrefix(strings.TrimSpace(manifest.TextAt(configMap.Body(), "data", "token")), "$")
	name, _, elsewhere := strings.Cut(token, ":")
	if !refers || !elsewhere || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil
	}
	return []reference{{from: configMap.Key, to: secrets.key(configMap.Namespace, name)}}
}

func holdsAgeKey(secret *unstructured.Unstructured) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(secretData(secret))), func(value []byte) bool {
		return bytes.Contains(value, []byte(secretKeyPrefix))
	})
}
