package gpg

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newList(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the GPG keys",
		Example: "  moor gpg list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := rpc.ListGPGKeys.Call(cmd.Context(), client, &rpc.GPGKeyQuery{})
			if err != nil {
				return err
			}
			rows := [][]string{{"KEYID", "TYPE", "IDENTITY"}}
			for _, key := range list.Items {
				rows = append(rows, []string{key.KeyID, strings.ToUpper(key.SubType), key.Owner})
			}
			return output.Print(client.Out, list.Items, func() error { return command.Table(client.Out, rows) })
		},
	}
	output.Bind(cmd, "wide")
	return cmd
}
