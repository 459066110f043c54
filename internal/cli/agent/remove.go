package agent

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newRevoke(client *command.Client) *cobra.Command {
	return forEach(client, &cobra.Command{
		Use:   "revoke NAME...",
		Short: "Shut agents out at once",
		Long: `Voids each agent's key and token, after asking. It goes on syncing the apps that
it has, with any logins that it was sent, but hears nothing more from the hub.
'moor agent token' lets it, or another cluster, enrol again.`,
		Example: "  moor agent revoke eu-1",
	}, "Revoke agent %s? It will need a new token, and its apps will go on running.", "revoked", func(ctx context.Context, query *rpc.AgentQuery) error {
		_, err := rpc.RevokeAgent.Call(ctx, client, query)
		return err
	})
}

func newRemove(client *command.Client) *cobra.Command {
	return forEach(client, &cobra.Command{
		Use:   "rm NAME...",
		Short: "Remove agents",
		Long: `Removes each agent from the hub, after asking, which also shuts it out. Its apps
stay, here and in its cluster, where 'moor uninstall' stops the agent itself. But
an ApplicationSet treats it like any cluster that has gone.`,
		Example: "  moor agent rm eu-1",
	}, "Remove agent %s? Its apps will be Unknown, and their objects will stay.", "removed", func(ctx context.Context, query *rpc.AgentQuery) error {
		_, err := rpc.DeleteAgent.Call(ctx, client, query)
		return err
	})
}

// forEach makes a command ask a question about each agent that it names, and then act.
func forEach(client *command.Client, cmd *cobra.Command, question, done string, act func(context.Context, *rpc.AgentQuery) error) *cobra.Command {
	var yes bool
	cmd.Args, cmd.ValidArgsFunction = cobra.MinimumNArgs(1), names(client)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		for _, name := range args {
			sure, outcome := yes, "was left as it is"
			if !sure {
				sure, err = client.Confirm(fmt.Sprintf(question, name))
			}
			if sure && err == nil {
				outcome, err = done, act(cmd.Context(), &rpc.AgentQuery{Name: name})
			}
			if err != nil {
				return err
			}
			_, _ = fmt.Fprintf(client.Out, "Agent '%s' %s\n", name, outcome)
		}
		return nil
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}
