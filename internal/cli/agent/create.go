package agent

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newCreate(client *command.Client) *cobra.Command {
	var p properties
	var o tokenOptions
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make an agent, and print the command that installs it",
		Long: `Makes an agent, which apps can name as their destination at once, and prints the
one command to run against its cluster. The token in that works once, expires,
and pins this hub's key. It is shown only now.`,
		Example: "  moor agent create eu-1 --env prod --label region=eu --image registry.example.com/moor:1.0\n" +
			"  moor agent create legacy --env prod --attach --image registry.example.com/moor:1.0",
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			labels, removed, err := parseLabels(p.labels)
			if len(removed) > 0 {
				return fmt.Errorf("--label %q is not of the form key=value", removed[0]+"-")
			}
			request, requestErr := o.request(client, args[0])
			if err := cmp.Or(err, requestErr); err != nil {
				return err
			}
			token, err := rpc.CreateAgent.Call(cmd.Context(), client, &rpc.AgentCreateRequest{
				AgentTokenRequest: request, Environment: p.environment, Labels: labels, ShareCredentials: p.shareCredentials, LocalProject: p.localProject,
			})
			if err != nil {
				return err
			}
			return o.print(client.Streams, token, "Run this against the agent's cluster")
		},
	}
	p.bind(cmd, "label, as key=value (repeatable)")
	o.bind(cmd)
	return cmd
}
