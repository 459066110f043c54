package repo

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newCredsAdd(client *command.Client) *cobra.Command {
	var l login
	cmd := &cobra.Command{
		Use:     "add URL",
		Short:   "Add a login for all repositories below a URL",
		Long:    "Stores a credential template. Each repository below the URL that has no login of\nits own uses it.",
		Example: "  moor repocreds add https://git.example.com/team --username ci < token.txt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := l.complete(client.Streams, args[0]); err != nil {
				return err
			}
			added, err := rpc.CreateRepoCreds.Call(cmd.Context(), client, &rpc.RepoCredsCreateRequest{Creds: l.template(), Upsert: l.upsert})
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(client.Out, "Repository credentials for '%s' added\n", words.Plain(added.URL))
			return err
		},
	}
	l.bind(cmd)
	cmd.Flags().StringVar(&l.Proxy, "proxy-url", "", "proxy for these repositories")
	return cmd
}

func (l *login) template() *rpc.RepoCreds {
	return &rpc.RepoCreds{
		URL: l.Repo, Type: l.Type, Proxy: l.Proxy, EnableOCI: l.EnableOCI, InsecureOCIForceHTTP: l.InsecureOCIForceHTTP,
		Username: l.Username, Password: l.Password, BearerToken: l.BearerToken, ForceHTTPBasicAuth: l.ForceHTTPBasicAuth,
		SSHPrivateKey: l.SSHPrivateKey, TLSClientCertData: l.TLSClientCertData, TLSClientCertKey: l.TLSClientCertKey,
		GitHubAppID: l.GitHubAppID, GitHubAppInstallationID: l.GitHubAppInstallationID,
		GitHubAppPrivateKey: l.GitHubAppPrivateKey, GitHubAppEnterpriseBaseURL: l.GitHubAppEnterpriseBaseURL,
		GCPServiceAccountKey: l.GCPServiceAccountKey, UseAzureWorkloadIdentity: l.UseAzureWorkloadIdentity,
		AzureServicePrincipalClientID: l.AzureServicePrincipalClientID, AzureServicePrincipalTenantID: l.AzureServicePrincipalTenantID,
		AzureServicePrincipalClientSecret: l.AzureServicePrincipalClientSecret, AzureActiveDirectoryEndpoint: l.AzureActiveDirectoryEndpoint,
	}
}

func newCredsList(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the credential templates",
		Example: "  moor repocreds list -o url",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := rpc.ListRepoCreds.Call(cmd.Context(), client, &rpc.RepoCredsQuery{})
			if err != nil {
				return err
			}
			var addresses [][]string
			rows := [][]string{{"URL PATTERN", "USERNAME", "SSH_CREDS", "TLS_CREDS"}}
			for _, t := range list.Items {
				addresses = append(addresses, []string{t.URL})
				rows = append(rows, []string{t.URL, "-", strconv.FormatBool(t.HasSSHKey), strconv.FormatBool(t.HasClientCert)})
			}
			if output.Form == "url" {
				rows = addresses
			}
			return output.Print(client.Out, list.Items, func() error { return command.Table(client.Out, rows) })
		},
	}
	output.Bind(cmd, "wide", "url")
	return cmd
}

func newCredsRemove(client *command.Client) *cobra.Command {
	return &cobra.Command{
		Use:     "rm URL...",
		Short:   "Remove credential templates",
		Example: "  moor repocreds rm https://git.example.com/team",
		Args:    cobra.MinimumNArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if list, err := rpc.ListRepoCreds.Call(cmd.Context(), client, &rpc.RepoCredsQuery{}); err == nil {
				for _, t := range list.Items {
					names = append(names, words.Plain(t.URL))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, address := range args {
				address = manifest.RedactURL(address)
				if _, err := rpc.DeleteRepoCreds.Call(cmd.Context(), client, &rpc.RepoCredsQuery{URL: address}); err != nil {
					return err
				}
				_, _ = fmt.Fprintf(client.Out, "Repository credentials for '%s' removed\n", address)
			}
			return nil
		},
	}
}
