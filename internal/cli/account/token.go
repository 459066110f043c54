package account

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newGenerateToken(client *command.Client) *cobra.Command {
	var which accountFlag
	var expiresIn, id string
	cmd := &cobra.Command{
		Use:     "generate-token",
		Short:   "Make an API token for a local account",
		Long:    "Make an API token and print it. It cannot be shown again. The account needs the capability apiKey.",
		Example: "  moor account generate-token --account ci --expires-in 90d --id pipeline",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			life, err := auth.Duration(expiresIn)
			if err != nil {
				return fmt.Errorf("--expires-in: %w", err)
			}
			name, err := which.resolve(cmd.Context(), client)
			if err != nil {
				return err
			}
			// Rounded down, half a second would mean for ever.
			made, err := rpc.CreateAccountToken.Call(cmd.Context(), client, &rpc.AccountTokenRequest{Name: name, ID: id, ExpiresIn: int64(math.Ceil(life.Seconds()))})
			if err == nil {
				_, err = fmt.Fprintln(client.Out, words.Plain(made.Token))
			}
			return err
		},
	}
	which.bind(cmd, client)
	cmd.Flags().StringVarP(&expiresIn, "expires-in", "e", "0s", "how long the token lasts, such as 12h or 90d; 0s is for ever")
	cmd.Flags().StringVar(&id, "id", "", "name of the token (default: a UUID)")
	return cmd
}

func newDeleteToken(client *command.Client) *cobra.Command {
	var which accountFlag
	cmd := &cobra.Command{
		Use:     "delete-token ID",
		Short:   "End an API token",
		Example: "  moor account delete-token --account ci pipeline",
		Args:    cobra.ExactArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
			if name, err := which.resolve(cmd.Context(), client); err == nil && len(args) == 0 {
				if account, err := rpc.GetAccount.Call(cmd.Context(), client, &rpc.AccountQuery{Name: name}); err == nil {
					for _, token := range account.Tokens {
						ids = append(ids, words.Plain(token.ID))
					}
				}
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := which.resolve(cmd.Context(), client)
			if err == nil {
				_, err = rpc.DeleteAccountToken.Call(cmd.Context(), client, &rpc.AccountTokenQuery{Name: name, ID: args[0]})
			}
			return err
		},
	}
	which.bind(cmd, client)
	return cmd
}
