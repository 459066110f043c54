package cluster

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newRemove(client *command.Client) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "rm SERVER|NAME...",
		Short: "Remove clusters",
		Long: `Deletes the Secret of each cluster, after asking. Its apps turn Unknown. Nothing
in the cluster itself is touched, not even the account that 'cluster add' made.`,
		Example: "  moor cluster rm prod",
		Args:    cobra.MinimumNArgs(1), ValidArgsFunction: names(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, argument := range args {
				if !yes {
					if sure, err := client.Confirm(fmt.Sprintf("Remove cluster %s? Its apps will be Unknown, and their objects will stay.", argument)); err != nil {
						return err
					} else if !sure {
						_, _ = fmt.Fprintf(client.Out, "Cluster '%s' was kept\n", argument)
						continue
					}
				}
				if _, err := rpc.DeleteCluster.Call(cmd.Context(), client, &rpc.ClusterQuery{ID: idOf(argument)}); err != nil {
					return err
				}
				_, _ = fmt.Fprintf(client.Out, "Cluster '%s' removed\n", argument)
				_, _ = fmt.Fprintf(client.Err, "Its login still works. If 'cluster add' made it, revoke it there with: kubectl -n kube-system delete serviceaccount %s\n", manager)
			}
			return nil
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}
