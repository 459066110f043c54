package account

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newCanI(client *command.Client) *cobra.Command {
	return &cobra.Command{
		Use:               "can-i ACTION RESOURCE OBJECT",
		Short:             "Say whether you may do something",
		Long:              "Print yes or no, by the rules of argocd-rbac-cm and of project roles. The exit code is 0 for both.",
		Example:           "  moor account can-i sync applications 'shop/*'\n  moor account can-i create clusters '*'",
		Args:              cobra.ExactArgs(3),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			answer, err := rpc.CanI.Call(cmd.Context(), client, &rpc.CanIRequest{Action: args[0], Resource: args[1], Subresource: args[2]})
			if err == nil {
				_, err = fmt.Fprintln(client.Out, words.Plain(answer.Value))
			}
			return err
		},
	}
}
