package cluster

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newList(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the clusters, and whether each can be reached",
		Example: "  moor cluster list\n  moor cluster list -o server",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := rpc.ListClusters.Call(cmd.Context(), client, &rpc.ClusterQuery{})
			if err != nil {
				return err
			}
			return show(client.Out, output, list.Items)
		},
	}
	output.Bind(cmd, "wide", "server")
	return cmd
}

func show(w io.Writer, output command.Output, clusters []rpc.Cluster) error {
	var servers [][]string
	rows := [][]string{{"SERVER", "NAME", "VERSION", "STATUS", "MESSAGE", "PROJECT"}}
	for _, c := range clusters {
		server, state := c.Server, c.Info.ConnectionState
		if len(c.Namespaces) > 0 {
			server += fmt.Sprintf(" (%d namespaces)", len(c.Namespaces))
		}
		servers, rows = append(servers, []string{c.Server}), append(rows, []string{server, c.Name, c.Info.ServerVersion, state.Status, state.Message, c.Project})
	}
	if output.Form == "server" {
		rows = servers
	}
	return output.Print(w, clusters, func() error { return command.Table(w, rows) })
}
