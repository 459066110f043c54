package proj

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

const none = "<none>"

func (c commands) list() *cobra.Command {
	var output command.Output
	cmd := c.leaf("list", "List the projects that you may see", "list\nlist -o name", func(ctx context.Context, _ []string) error {
		list, err := rpc.ListProjects.Call(ctx, c, &rpc.ProjectQuery{})
		if err != nil {
			return err
		}
		return output.Print(c.Out, append([]argo.AppProject{}, list.Items...), func() error {
			if output.Form == "name" {
				return c.say(texts(list.Items, func(p argo.AppProject) string { return p.Name })...)
			}
			rows := [][]string{{
				"NAME", "DESCRIPTION", "DESTINATIONS", "SOURCES", "CLUSTER-RESOURCE-WHITELIST", "NAMESPACE-RESOURCE-BLACKLIST",
				"SIGNATURE-KEYS", "ORPHANED-RESOURCES", "DESTINATION-SERVICE-ACCOUNTS",
			}}
			for i := range list.Items {
				spec := &list.Items[i].Spec
				rows = append(rows, []string{
					list.Items[i].Name, spec.Description, brief(texts(spec.Destinations, destination), "destinations"), brief(texts(spec.SourceRepos, manifest.RedactURL), "repos"),
					brief(texts(spec.ClusterResourceWhitelist, clusterKind), "resources"), brief(texts(spec.NamespaceResourceBlacklist, namespacedKind), "resources"),
					brief(texts(spec.SignatureKeys, keyID), "keys"), orphans(spec), brief(texts(spec.DestinationServiceAccounts, account), "destinationServiceAccounts"),
				})
			}
			return command.Table(c.Out, rows)
		})
	})
	output.Bind(cmd, "wide", "name")
	return cmd
}

func (c commands) get() *cobra.Command {
	var output command.Output
	cmd := c.leaf("get PROJECT", "Show a project's limits", "get shop\nget shop -o yaml", func(ctx context.Context, args []string) error {
		details, err := rpc.GetDetailedProject.Call(ctx, c, &rpc.ProjectQuery{Name: args[0]})
		if err != nil {
			return err
		}
		project := details.Project
		project.SetGroupVersionKind(argo.GroupVersion.WithKind("AppProject"))
		return output.Print(c.Out, project, func() error {
			spec, rows := &project.Spec, [][]string{{"Name:", project.Name}, {"Description:", project.Spec.Description}}
			rows = field(rows, "Destinations:", texts(spec.Destinations, destination))
			rows = field(rows, "Repositories:", texts(spec.SourceRepos, manifest.RedactURL))
			rows = field(rows, "Source Namespaces:", spec.SourceNamespaces)
			rows = field(rows, "Scoped Repositories:", texts(details.Repositories, func(r *rpc.Repository) string { return r.Repo }))
			rows = field(rows, "Allowed Cluster Resources:", texts(spec.ClusterResourceWhitelist, clusterKind))
			rows = field(rows, "Denied Cluster Resources:", texts(spec.ClusterResourceBlacklist, clusterKind))
			rows = field(rows, "Scoped Clusters:", texts(details.Clusters, func(c *rpc.Cluster) string { return c.Server }))
			if spec.NamespaceResourceWhitelist != nil {
				rows = field(rows, "Allowed Namespaced Resources:", texts(spec.NamespaceResourceWhitelist, namespacedKind))
			}
			rows = field(rows, "Denied Namespaced Resources:", texts(spec.NamespaceResourceBlacklist, namespacedKind))
			rows = field(rows, "Signature keys:", texts(spec.SignatureKeys, keyID))
			rows = field(rows, "Global Projects:", texts(details.GlobalProjects, func(p *argo.AppProject) string { return p.Name }))
			return command.Table(c.Out, append(rows, []string{"Orphaned Resources:", orphans(spec)}))
		})
	})
	output.Bind(cmd, "wide")
	return cmd
}

func texts[T any](items []T, text func(T) string) (list []string) {
	for _, item := range items {
		list = append(list, text(item))
	}
	return list
}

// field adds a row for each value, and labels the first.
func field(rows [][]string, label string, values []string) [][]string {
	if len(values) == 0 {
		values = []string{none}
	}
	for _, value := range values {
		rows, label = append(rows, []string{label, value}), ""
	}
	return rows
}

func brief(values []string, plural string) string {
	if len(values) > 1 {
		return fmt.Sprintf("%d %s", len(values), plural)
	}
	return cmp.Or(strings.Join(values, ""), none)
}

func destination(d argo.ApplicationDestination) string {
	return cmp.Or(d.Server, d.Name) + "," + d.Namespace
}

func clusterKind(k argo.ClusterResourceRestrictionItem) string {
	return strings.TrimSuffix(k.Group+"/"+k.Kind+"/"+k.Name, "/")
}

func namespacedKind(k metav1.GroupKind) string { return k.Group + "/" + k.Kind }

func keyID(key argo.SignatureKey) string { return key.KeyID }

func account(a argo.ApplicationDestinationServiceAccount) string {
	return a.Server + "," + a.Namespace + "," + a.DefaultServiceAccount
}

func orphans(spec *argo.AppProjectSpec) string {
	settings := spec.OrphanedResources
	if settings == nil {
		return "disabled"
	}
	text := fmt.Sprintf("enabled (warn=%t", settings.Warn != nil && *settings.Warn)
	if len(settings.Ignore) > 0 {
		text += fmt.Sprintf(", ignored %d", len(settings.Ignore))
	}
	return text + ")"
}
