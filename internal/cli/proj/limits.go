package proj

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// add puts an item on a list, unless it has one that is the same. what and where name both, for the line that is printed.
func add[T any](list *[]T, item T, same func(T) bool, what, where string) (string, error) {
	if slices.ContainsFunc(*list, same) {
		return "", unchanged(what + " already present in " + where)
	}
	*list = append(*list, item)
	return what + " added to " + where, nil
}

func remove[T any](list *[]T, same func(T) bool, what, where string) (string, error) {
	if !slices.ContainsFunc(*list, same) {
		return "", unchanged(what + " not present in " + where)
	}
	*list = slices.DeleteFunc(*list, same)
	return what + " removed from " + where, nil
}

func is[T comparable](item T) func(T) bool { return func(other T) bool { return other == item } }

// must makes it an error that there was nothing to do, where Argo CD's command fails too.
func must(done string, err error) (string, error) {
	if err != nil {
		return "", errors.New(err.Error())
	}
	return done, nil
}

// editing returns a command that edits the project which its first argument names. edit gets the other arguments.
func (c commands) editing(use, short, example string, edit func(spec *argo.AppProjectSpec, args []string) (string, error)) *cobra.Command {
	return c.leaf(use, short, example, func(ctx context.Context, args []string) error {
		return c.change(ctx, args[0], func(spec *argo.AppProjectSpec) (string, error) { return edit(spec, args[1:]) })
	})
}

func sameRepo(url string) func(string) bool {
	return func(other string) bool { return manifest.NormalizeRepoURL(other) == manifest.NormalizeRepoURL(url) }
}

func (c commands) addSource() *cobra.Command {
	return c.editing("add-source PROJECT URL", "Permit a repository, or with a leading ! forbid one", "add-source shop 'https://git.example.com/shop/*'",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			return add(&spec.SourceRepos, args[0], sameRepo(args[0]), fmt.Sprintf("Source repository '%s'", manifest.RedactURL(args[0])), "the project")
		})
}

func (c commands) removeSource() *cobra.Command {
	return c.editing("remove-source PROJECT URL", "Remove an entry from a project's repositories", "remove-source shop https://git.example.com/old.git",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			return remove(&spec.SourceRepos, sameRepo(args[0]), fmt.Sprintf("Source repository '%s'", manifest.RedactURL(args[0])), "the project")
		})
}

func sameDestination(cluster, namespace string) func(argo.ApplicationDestination) bool {
	return func(d argo.ApplicationDestination) bool {
		return d.Namespace == namespace && (d.Server == cluster || d.Server == "" && d.Name == cluster)
	}
}

func (c commands) addDestination() *cobra.Command {
	var byName bool
	cmd := c.editing("add-destination PROJECT SERVER NAMESPACE", "Permit a namespace of a cluster",
		"add-destination shop https://kubernetes.default.svc 'shop-*'\nadd-destination shop staging shop --name",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			d := argo.ApplicationDestination{Server: args[0], Namespace: args[1]}
			if byName {
				d.Server, d.Name = "", args[0]
			}
			return must(add(&spec.Destinations, d, sameDestination(args[0], args[1]), fmt.Sprintf("Destination '%s'", destination(d)), "the project"))
		})
	cmd.Flags().BoolVar(&byName, "name", false, "take SERVER for a cluster's name")
	return cmd
}

func (c commands) removeDestination() *cobra.Command {
	return c.editing("remove-destination PROJECT SERVER NAMESPACE", "Remove an entry from a project's destinations, by server or name", "remove-destination shop staging shop",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			return must(remove(&spec.Destinations, sameDestination(args[0], args[1]), fmt.Sprintf("Destination '%s,%s'", args[0], args[1]), "the project"))
		})
}

func (c commands) addSourceNamespace() *cobra.Command {
	return c.editing("add-source-namespace PROJECT NAMESPACE", "Let the apps of a namespace use a project", "add-source-namespace shop 'team-*'",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			return add(&spec.SourceNamespaces, args[0], is(args[0]), fmt.Sprintf("Source namespace '%s'", args[0]), "the project")
		})
}

func (c commands) removeSourceNamespace() *cobra.Command {
	return c.editing("remove-source-namespace PROJECT NAMESPACE", "Remove an entry from a project's source namespaces", "remove-source-namespace shop 'team-*'",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			return remove(&spec.SourceNamespaces, is(args[0]), fmt.Sprintf("Source namespace '%s'", args[0]), "the project")
		})
}

// kinds returns one of the commands VERB-SCOPE-resource. It adds to the list of its verb's name, and removes from the other.
func (c commands) kinds(verb, scope string) *cobra.Command {
	name, list, use, kind := verb+"-"+scope+"-resource", "allow", " PROJECT GROUP KIND [NAME]", "'' Namespace"
	if scope == "namespace" {
		list, use, kind = "deny", " PROJECT GROUP KIND", "networking.k8s.io NetworkPolicy"
	}
	short := fmt.Sprintf("Add a %s-scoped kind to the %s list, or with --list remove it from the other", scope, verb)
	if verb != list {
		short = fmt.Sprintf("Remove a %s-scoped kind from the %s list, or with --list add it to the other", scope, list)
	}
	cmd := c.editing(name+use, short, name+" shop "+kind, func(spec *argo.AppProjectSpec, args []string) (string, error) {
		cluster, namespaced, where := &spec.ClusterResourceWhitelist, &spec.NamespaceResourceWhitelist, "allowed "
		adding := verb == "allow"
		switch list {
		case "allow", "white":
		case "deny", "black":
			cluster, namespaced, where, adding = &spec.ClusterResourceBlacklist, &spec.NamespaceResourceBlacklist, "denied ", !adding
		default:
			return "", fmt.Errorf("--list: %q is not allow or deny", list)
		}
		item := kindOf(args)
		if scope == "cluster" {
			return toggle(cluster, item, adding, fmt.Sprintf("Kind '%s'", clusterKind(item)), where+"cluster resources")
		}
		return toggle(namespaced, metav1.GroupKind{Group: item.Group, Kind: item.Kind}, adding, fmt.Sprintf("Kind '%s'", clusterKind(item)), where+"namespaced resources")
	})
	cmd.Flags().StringVarP(&list, "list", "l", list, "the list to change: allow or deny")
	return cmd
}

func toggle[T comparable](list *[]T, item T, adding bool, what, where string) (string, error) {
	if adding {
		return add(list, item, is(item), what, where)
	}
	return remove(list, is(item), what, where)
}
