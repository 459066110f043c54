package gpg

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newAdd(client *command.Client) *cobra.Command {
	var (
		from   string
		upsert bool
	)
	cmd := &cobra.Command{
		Use:     "add",
		Short:   "Add GPG public keys",
		Long:    "Reads public keys in ASCII armour, and adds them to argocd-gpg-keys-cm. A key\ncounts only for the projects that name it.",
		Example: "  gpg --armor --export alice@example.com | moor gpg add\n  moor gpg add --from alice.asc",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			data, err := client.Input(from, "GPG public keys in ASCII armour")
			if err != nil {
				return err
			}
			if bytes.Contains(data, []byte("PRIVATE KEY BLOCK")) {
				return errors.New("the input holds a private key, and was not sent; give the public one, from gpg --armor --export")
			}
			result, err := rpc.CreateGPGKeys.Call(cmd.Context(), client, &rpc.GPGKeyCreateRequest{PublicKey: &rpc.GPGKey{KeyData: string(data)}, Upsert: upsert})
			if err != nil {
				return err
			}
			skipped := ""
			if len(result.Skipped) > 0 {
				skipped = fmt.Sprintf(", and skipped %d that exist; --upsert replaces those", len(result.Skipped))
			}
			_, err = fmt.Fprintf(client.Out, "Created %d key(s)%s.\n", len(cmp.Or(result.Created, &rpc.GPGKeyList{}).Items), skipped)
			return err
		},
	}
	cmd.Flags().StringVarP(&from, "from", "f", "", "file to read (default: the input)")
	cmd.Flags().BoolVar(&upsert, "upsert", false, "replace keys that exist, such as by copies that expire later")
	return cmd
}
