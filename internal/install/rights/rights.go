// Package rights works out the least Kubernetes permissions with which Moor can deploy some apps. It holds no client.
package rights

import (
	"cmp"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// App is what one app does in its cluster.
type App struct {
	Name string
	// Namespace is that of its destination.
	Namespace string
	Options   manifest.Options
	// Objects are all that it renders, hooks included. Former are those that it has deployed and may still have to prune.
	Objects []*manifest.Object
	Former  []manifest.Key
	// Watched are the kinds that are watched for it, beside those of its objects: such as Secrets for its values.
	Watched []schema.GroupKind
}

// Cluster is what is known of the apps' destination.
type Cluster struct {
	// Resource finds a kind that is served.
	Resource func(schema.GroupKind) (manifest.Resource, bool)
	// Children returns the kinds that a tree shows below a kind, and whether any other may be there too.
	Children func(schema.GroupKind) (kinds []schema.GroupKind, anything bool)
	// Namespaces, if there are any, are the only ones that Moor watches. ClusterResources then allows cluster-scoped objects.
	Namespaces       []string
	ClusterResources bool
	// RespectRBAC says that a kind need only be watched in the namespaces where an app has it.
	RespectRBAC bool
}

// grant is a resource in a namespace, or with "" across the cluster. name, if set, is the only object.
type grant struct{ namespace, group, resource, name string }

// Rights are permissions.
type Rights struct {
	// Notes say what the rights leave out.
	Notes []string

	cluster Cluster
	defined map[schema.GroupKind]manifest.Resource
	verbs   map[grant]sets.Set[string]
}

var (
	read    = []string{"get", "list", "watch"}
	podKind = schema.GroupKind{Kind: "Pod"}
)

// For returns the rights that some apps need to be synced, healed, pruned, deleted and looked at.
func For(apps []App, cluster Cluster) (*Rights, error) {
	r := &Rights{cluster: cluster, defined: map[schema.GroupKind]manifest.Resource{}, verbs: map[grant]sets.Set[string]{}}
	for _, app := range apps {
		for _, o := range app.Objects {
			if o.GroupKind() == manifest.CRDKind {
				kind, namespaced := plan.Defines(o)
				plural, _ := manifest.Field(o.Body(), "spec", "names", "plural").(string)
				r.defined[kind] = manifest.Resource{GroupVersionKind: kind.WithVersion(""), Plural: plural, Namespaced: namespaced}
			}
		}
	}
	for _, app := range apps {
		if err := r.addApp(app); err != nil {
			return nil, fmt.Errorf("app %s: %w", app.Name, err)
		}
	}
	// A plan's digest is keyed with the UID of one of these.
	if len(cluster.Namespaces) == 0 {
		r.Allow("", "", "namespaces", "kube-system", "get")
	} else {
		r.Allow(slices.Min(cluster.Namespaces), "", "serviceaccounts", "default", "get")
	}
	return r, nil
}

// Allow adds verbs on a resource in a namespace, or with "" across the cluster. name, if set, is the only object.
func (r *Rights) Allow(namespace, group, resource, name string, verbs ...string) {
	g := grant{namespace, group, resource, name}
	r.verbs[g] = r.verbs[g].Union(sets.New(verbs...))
}

func (r *Rights) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

func (r *Rights) resource(kind schema.GroupKind) (manifest.Resource, bool) {
	if resource, served := r.cluster.Resource(kind); served {
		return resource, true
	}
	resource, defined := r.defined[kind]
	return resource, defined
}

func (r *Rights) admits(namespace string) bool {
	c := r.cluster
	return len(c.Namespaces) == 0 || namespace == "" && c.ClusterResources || slices.Contains(c.Namespaces, namespace)
}

func (r *Rights) addApp(app App) error {
	for _, o := range app.Objects {
		resource, known := r.resource(o.GroupKind())
		if !known {
			return fmt.Errorf("%s: the cluster does not serve its kind, and none of these apps defines it", o.Describe())
		}
		namespace := placeOf(resource, cmp.Or(o.Namespace, app.Namespace))
		if !r.admits(namespace) {
			return fmt.Errorf("%s is outside the namespaces that Moor may use", o.Describe())
		}
		if r.watch(resource, namespace); !o.Marks.IsHook() || len(o.Marks.Hooks()) > 0 {
			r.write(o, resource, namespace, o.Marks.Options(app.Options))
			r.look(resource.GroupKind(), namespace, app)
		}
	}
	for _, key := range app.Former {
		if resource, known := r.resource(key.GroupKind()); known && key.GroupKind() != manifest.CRDKind && r.admits(key.Namespace) {
			// A patch defers a deletion, hands an object over or lets a hook go.
			r.Allow(key.Namespace, resource.Group, resource.Plural, "", "patch", "delete")
			r.watch(resource, key.Namespace)
			r.look(key.GroupKind(), key.Namespace, app)
		}
	}
	for _, kind := range app.Watched {
		if resource, known := r.resource(kind); known {
			r.watch(resource, placeOf(resource, app.Namespace))
		}
	}
	if resource, _ := r.resource(manifest.NamespaceKind); app.Options.On("CreateNamespace") && app.Namespace != "" && r.admits("") {
		r.watch(resource, "")
		r.Allow("", "", resource.Plural, app.Namespace, "create", "patch")
	}
	return nil
}

func placeOf(resource manifest.Resource, namespace string) string {
	if resource.Namespaced {
		return namespace
	}
	return ""
}

// watch allows what the live cache does, which follows a kind wherever Moor may look.
func (r *Rights) watch(resource manifest.Resource, namespace string) {
	places := r.cluster.Namespaces
	switch {
	case !r.admits(namespace):
		return
	case len(places) == 0 || !resource.Namespaced:
		places = []string{""}
	case r.cluster.RespectRBAC:
		places = []string{namespace}
	}
	for _, place := range places {
		r.Allow(place, resource.Group, resource.Plural, "", read...)
	}
}

func (r *Rights) write(o *manifest.Object, resource manifest.Resource, namespace string, options manifest.Options) {
	allow := func(verbs ...string) { r.Allow(namespace, resource.Group, resource.Plural, "", verbs...) }
	if allow("create", "patch"); o.GroupKind() != manifest.CRDKind || o.Marks.IsHook() {
		allow("delete")
	}
	if options.On("Replace") {
		allow("update")
	}
	if o.GroupKind() == manifest.NamespaceKind {
		r.note("Moor cannot see all that a Namespace holds with these rights, so the deletion of one waits for approval")
	}
	if o.Group != rbacv1.GroupName {
		return
	}
	// The API server lets nobody grant what they do not have, unless they may escalate or bind.
	if ref := manifest.Field(o.Body(), "roleRef"); ref != nil {
		name, _ := manifest.Field(ref, "name").(string)
		r.Allow(namespace, o.Group, map[bool]string{true: "roles", false: "clusterroles"}[manifest.Field(ref, "kind") == "Role"], name, "bind")
		r.note("whoever can change these apps can give out the roles that they bind")
	} else {
		name := o.Name
		if o.Marks.IsHook() || options.On("Force") || options.Get("ServerSideApply") == "false" {
			// These are tried or made by a POST, whose URL has no name.
			name = ""
		}
		r.Allow(namespace, o.Group, resource.Plural, name, "escalate")
		r.note("with escalate, whoever can change these apps can put any right into their roles")
	}
}

// look allows the tree, the events and the logs below the objects of a kind.
func (r *Rights) look(kind schema.GroupKind, namespace string, app App) {
	if events := cmp.Or(namespace, "default"); r.admits(events) {
		r.Allow(events, "", "events", "", "list")
	}
	if namespace = cmp.Or(namespace, app.Namespace); namespace == "" || !r.admits(namespace) {
		return
	}
	if kind == podKind {
		r.Allow(namespace, "", "pods/log", "", "get")
	}
	children, anything := r.cluster.Children(kind)
	if anything {
		r.note("a %s may own objects of any kind, and its tree shows only those that these rights cover", kind.Kind)
	}
	for _, child := range children {
		if resource, known := r.resource(child); known {
			r.Allow(namespace, resource.Group, resource.Plural, "", read...)
			r.look(child, namespace, app)
		}
	}
}
