// Package cert holds the commands on the SSH host keys and TLS certificates of repositories' servers.
package cert

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

// Command returns moor cert.
func Command(client *command.Client) *cobra.Command {
	return client.Bind(command.Group("cert", "Manage the SSH host keys and TLS certificates that Moor trusts",
		newAddSSH(client), newAddTLS(client), newList(client), newRemove(client)))
}

// addition holds the flags of the commands that add.
type addition struct {
	from   string
	upsert bool
}

func (a *addition) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.from, "from", "", "file to read (default: the input)")
	cmd.Flags().BoolVar(&a.upsert, "upsert", false, "replace what exists and differs")
}

// send returns how many entries were new.
func (a *addition) send(ctx context.Context, client *command.Client, entries ...rpc.Certificate) (int, error) {
	added, err := rpc.CreateCertificates.Call(ctx, client, &rpc.CertificateCreateRequest{Certificates: &rpc.CertificateList{Items: entries}, Upsert: a.upsert})
	if err != nil {
		return 0, err
	}
	return len(added.Items), nil
}
