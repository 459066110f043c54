package gpg

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newRemove(client *command.Client) *cobra.Command {
	return &cobra.Command{
		Use:     "rm KEYID",
		Short:   "Remove a GPG key",
		Long:    "Removes a key. Projects that demand signatures then refuse what it has signed.",
		Example: "  moor gpg rm 4AEE18F83AFDEB23",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: ids(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := rpc.DeleteGPGKey.Call(cmd.Context(), client, &rpc.GPGKeyQuery{KeyID: args[0]}); err != nil {
				return err
			}
			_, err := fmt.Fprintf(client.Out, "Deleted key with key ID %s\n", args[0])
			return err
		},
	}
}
