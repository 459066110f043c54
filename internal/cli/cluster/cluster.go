// Package cluster holds the commands on the clusters that apps deploy to.
package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// Command returns moor cluster.
func Command(client *command.Client) *cobra.Command {
	return client.Bind(command.Group("cluster", "Manage the clusters that apps deploy to",
		newAdd(client), newGet(client), newList(client), newRemove(client), newSet(client)))
}

// idOf takes a server's address, or else a name.
func idOf(argument string) *rpc.ClusterID {
	if strings.HasPrefix(argument, "https://") || strings.HasPrefix(argument, "http://") {
		return &rpc.ClusterID{Value: argument}
	}
	return &rpc.ClusterID{Type: "name", Value: argument}
}

func names(client *command.Client) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (found []string, _ cobra.ShellCompDirective) {
		if list, err := rpc.ListClusters.Call(cmd.Context(), client, &rpc.ClusterQuery{}); err == nil {
			for _, c := range list.Items {
				found = append(found, words.Plain(cmp.Or(c.Name, c.Server)))
			}
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

// metadata holds the flags that add and set share.
type metadata struct {
	name                            string
	namespaces, labels, annotations []string
}

func (m *metadata) bind(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&m.name, "name", "", "name by which apps know the cluster")
	f.StringArrayVar(&m.namespaces, "namespace", nil, "a namespace that Moor may use, or * for all (repeatable)")
	f.StringArrayVar(&m.labels, "label", nil, "label, as key=value (repeatable)")
	f.StringArrayVar(&m.annotations, "annotation", nil, "annotation, as key=value (repeatable)")
}

func (m *metadata) fill(c *rpc.Cluster) (err error) {
	if c.Name = m.name; !slices.Equal(m.namespaces, []string{"*"}) {
		c.Namespaces = m.namespaces
	}
	if c.Labels, err = pairs("label", m.labels); err == nil {
		c.Annotations, err = pairs("annotation", m.annotations)
	}
	return err
}

func pairs(flag string, given []string) (map[string]string, error) {
	all := map[string]string{}
	for _, pair := range given {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("--%s %q is not of the form key=value", flag, pair)
		}
		all[key] = value
	}
	return all, nil
}
