package gpg

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newGet(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "get KEYID",
		Short:   "Show a GPG key",
		Example: "  moor gpg get 4AEE18F83AFDEB23",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: ids(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			key, err := rpc.GetGPGKey.Call(cmd.Context(), client, &rpc.GPGKeyQuery{KeyID: args[0]})
			if err != nil {
				return err
			}
			return output.Print(client.Out, key, func() error {
				err := command.Table(client.Out, [][]string{
					{"Key ID:", key.KeyID}, {"Key fingerprint:", key.Fingerprint}, {"Key subtype:", strings.ToUpper(key.SubType)}, {"Key owner:", key.Owner},
				})
				if err == nil {
					_, err = fmt.Fprint(client.Out, "\n", key.KeyData)
				}
				return err
			})
		},
	}
	output.Bind(cmd, "wide")
	return cmd
}
