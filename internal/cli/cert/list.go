package cert

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newList(client *command.Client) *cobra.Command {
	var (
		output command.Output
		query  rpc.CertificateQuery
		order  string
	)
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the host keys and certificates",
		Example: "  moor cert list --cert-type ssh --hostname-pattern '*.example.com'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if order != "hostname" && order != "type" {
				return fmt.Errorf("--sort %q is neither hostname nor type", order)
			}
			list, err := rpc.ListCertificates.Call(cmd.Context(), client, &query)
			if err != nil {
				return err
			}
			slices.SortStableFunc(list.Items, func(a, b rpc.Certificate) int {
				if order == "type" && a.CertType != b.CertType {
					return cmp.Compare(a.CertType, b.CertType)
				}
				return cmp.Compare(a.ServerName, b.ServerName)
			})
			rows := [][]string{{"HOSTNAME", "TYPE", "SUBTYPE", "INFO"}}
			for _, c := range list.Items {
				rows = append(rows, []string{c.ServerName, c.CertType, c.CertSubType, c.CertInfo})
			}
			return output.Print(client.Out, list.Items, func() error { return command.Table(client.Out, rows) })
		},
	}
	output.Bind(cmd, "wide")
	cmd.Flags().StringVar(&query.CertType, "cert-type", "", "only ssh, or only https")
	cmd.Flags().StringVar(&query.HostNamePattern, "hostname-pattern", "", "only the hosts that match; it may hold * and ?")
	cmd.Flags().StringVar(&order, "sort", "hostname", "order: hostname or type")
	return cmd
}
