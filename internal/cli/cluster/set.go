package cluster

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newSet(client *command.Client) *cobra.Command {
	var m metadata
	cmd := &cobra.Command{
		Use:     "set SERVER|NAME",
		Short:   "Change a cluster's name, namespaces, labels or annotations",
		Long:    "Replaces what the flags name, and leaves the rest. The labels given replace all\nof the cluster's, and so do annotations and namespaces.",
		Example: "  moor cluster set prod --label region=eu --label tier=1\n  moor cluster set prod --namespace '*'",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: names(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := &rpc.ClusterUpdateRequest{Cluster: &rpc.Cluster{}, ID: idOf(args[0])}
			for flag, field := range map[string]string{"name": "name", "namespace": "namespaces", "label": "labels", "annotation": "annotations"} {
				if cmd.Flags().Changed(flag) {
					request.UpdatedFields = append(request.UpdatedFields, field)
				}
			}
			if err := m.fill(request.Cluster); err != nil {
				return err
			}
			if _, err := rpc.UpdateCluster.Call(cmd.Context(), client, request); err != nil {
				return err
			}
			_, err := fmt.Fprintf(client.Out, "Cluster '%s' updated.\n", args[0])
			return err
		},
	}
	m.bind(cmd)
	// With no field named, an update would replace them all.
	cmd.MarkFlagsOneRequired("name", "namespace", "label", "annotation")
	return cmd
}
