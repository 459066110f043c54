package cert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newRemove(client *command.Client) *cobra.Command {
	var query rpc.CertificateQuery
	cmd := &cobra.Command{
		Use:     "rm HOST",
		Short:   "Stop trusting the host keys and certificates of a host",
		Long:    "Removes the entries of the hosts that match. HOST may hold * and ?.",
		Example: "  moor cert rm git.example.com\n  moor cert rm '[git.example.com]:2222' --cert-type ssh --cert-sub-type ssh-rsa",
		Args:    cobra.ExactArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) (hosts []string, _ cobra.ShellCompDirective) {
			if list, err := rpc.ListCertificates.Call(cmd.Context(), client, &query); err == nil {
				for _, c := range list.Items {
					hosts = append(hosts, words.Plain(c.ServerName))
				}
			}
			return slices.Compact(hosts), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if query.HostNamePattern = args[0]; strings.Trim(args[0], "*") == "" {
				return errors.New("that would remove every host's entries; name a host or a domain")
			}
			removed, err := rpc.DeleteCertificates.Call(cmd.Context(), client, &query)
			if err != nil {
				return err
			}
			for _, c := range removed.Items {
				_, _ = fmt.Fprintf(client.Out, "Removed cert for '%s' of type '%s' (subtype '%s')\n", words.Plain(c.ServerName), c.CertType, c.CertSubType)
			}
			if len(removed.Items) == 0 {
				_, _ = fmt.Fprintln(client.Out, "No certificates were removed, since none matched")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&query.CertType, "cert-type", "", "only ssh, or only https")
	cmd.Flags().StringVar(&query.CertSubType, "cert-sub-type", "", "only SSH keys of this type, such as ssh-rsa")
	return cmd
}
