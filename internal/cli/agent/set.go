package agent

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newSet(client *command.Client) *cobra.Command {
	var p properties
	cmd := &cobra.Command{
		Use:     "set NAME",
		Short:   "Change an agent's environment, labels, local project or sharing of credentials",
		Long:    "Changes what the flags name, and leaves the rest. ApplicationSets that select\nclusters by label follow the change.",
		Example: "  moor agent set eu-1 --env staging --label tier=1 --label region-\n  moor agent set eu-1 --share-credentials=false",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: names(client),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request, changed := &rpc.AgentUpdateRequest{Name: args[0]}, cmd.Flags().Changed
			if request.Labels, request.RemoveLabels, err = parseLabels(p.labels); err != nil {
				return err
			}
			if changed("env") {
				request.Environment = &p.environment
			}
			if changed("local-project") {
				request.LocalProject = &p.localProject
			}
			if changed("share-credentials") {
				request.ShareCredentials = &p.shareCredentials
			}
			if _, err := rpc.UpdateAgent.Call(cmd.Context(), client, request); err != nil {
				return err
			}
			_, err = fmt.Fprintf(client.Out, "Agent '%s' updated\n", args[0])
			return err
		},
	}
	p.bind(cmd, "label to set, as key=value, or to remove, as key- (repeatable)")
	cmd.MarkFlagsOneRequired("env", "label", "local-project", "share-credentials")
	return cmd
}
