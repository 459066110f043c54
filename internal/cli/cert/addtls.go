package cert

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newAddTLS(client *command.Client) *cobra.Command {
	var a addition
	cmd := &cobra.Command{
		Use:     "add-tls HOST",
		Short:   "Trust certificates for an HTTPS server",
		Long:    "Reads certificates in PEM, and adds them to argocd-tls-certs-cm. For that host,\nthey replace the system's authorities.",
		Example: "  moor cert add-tls git.example.com --from ca.pem",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := client.Input(a.from, "certificates in PEM")
			if err != nil {
				return err
			}
			added, err := a.send(cmd.Context(), client, rpc.Certificate{ServerName: args[0], CertType: rpc.CertificateTLS, CertData: data})
			if err == nil {
				_, err = fmt.Fprintf(client.Out, "Created entry with %d PEM certificates for repository server %s\n", added, args[0])
			}
			return err
		},
	}
	a.bind(cmd)
	return cmd
}
