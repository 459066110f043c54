package cluster

import (
	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newGet(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "get SERVER|NAME...",
		Short:   "Show clusters, without their logins",
		Example: "  moor cluster get prod\n  moor cluster get https://prod.example.com:6443 -o json",
		Args:    cobra.MinimumNArgs(1), ValidArgsFunction: names(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			var clusters []rpc.Cluster
			for _, argument := range args {
				found, err := rpc.GetCluster.Call(cmd.Context(), client, &rpc.ClusterQuery{ID: idOf(argument)})
				if err != nil {
					return err
				}
				clusters = append(clusters, *found)
			}
			if len(clusters) > 1 {
				return show(client.Out, output, clusters)
			}
			return output.Print(client.Out, clusters[0], func() error { return show(client.Out, output, clusters) })
		},
	}
	output.Bind(cmd, "yaml", "wide", "server")
	return cmd
}
