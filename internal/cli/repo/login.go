package repo

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

// login holds the flags that repositories and templates share.
type login struct {
	rpc.Repository
	upsert bool
	// files holds, for each field that is read from a file, the flag that names it.
	files map[*string]*pflag.Flag
}

func (l *login) bind(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&l.Type, "type", "git", "one of git, helm, oci")
	f.StringVar(&l.Username, "username", "", "user name; with no --password, that is asked for, or read from the input")
	f.StringVar(&l.Password, "password", "", "password or token")
	f.StringVar(&l.BearerToken, "bearer-token", "", "token to send in place of a user name and a password")
	f.Int64Var(&l.GitHubAppID, "github-app-id", 0, "ID of a GitHub App")
	f.Int64Var(&l.GitHubAppInstallationID, "github-app-installation-id", 0, "ID of the app's installation (default: looked up)")
	f.StringVar(&l.GitHubAppEnterpriseBaseURL, "github-app-enterprise-base-url", "", "address of the API of GitHub Enterprise")
	f.BoolVar(&l.EnableOCI, "enable-oci", false, "the Helm repository is a registry")
	f.BoolVar(&l.InsecureOCIForceHTTP, "insecure-oci-force-http", false, "reach the registry without TLS")
	f.BoolVar(&l.upsert, "upsert", false, "replace one that exists and differs")
	f.BoolVar(&l.ForceHTTPBasicAuth, "force-http-basic-auth", false, onlyStored)
	f.BoolVar(&l.UseAzureWorkloadIdentity, "use-azure-workload-identity", false, onlyStored)
	f.StringVar(&l.AzureServicePrincipalClientID, "azure-service-principal-client-id", "", onlyStored)
	f.StringVar(&l.AzureServicePrincipalClientSecret, "azure-service-principal-client-secret", "", onlyStored)
	f.StringVar(&l.AzureServicePrincipalTenantID, "azure-service-principal-tenant-id", "", onlyStored)
	f.StringVar(&l.AzureActiveDirectoryEndpoint, "azure-active-directory-endpoint", "", onlyStored)
	l.files = map[*string]*pflag.Flag{}
	file := func(field *string, name, usage string) {
		f.String(name, "", usage)
		l.files[field] = f.Lookup(name)
	}
	file(&l.SSHPrivateKey, "ssh-private-key-path", "file with an SSH private key")
	file(&l.TLSClientCertData, "tls-client-cert-path", "file with a client certificate in PEM")
	file(&l.TLSClientCertKey, "tls-client-cert-key-path", "file with the key of that certificate")
	file(&l.GitHubAppPrivateKey, "github-app-private-key-path", "file with the private key of the GitHub App")
	file(&l.GCPServiceAccountKey, "gcp-service-account-key-path", onlyStored)
	cmd.MarkFlagsRequiredTogether("tls-client-cert-path", "tls-client-cert-key-path")
}

const onlyStored = "stored for Argo CD; Moor does not act on it"

// complete reads the files that the flags name, and asks for a password that is missing.
func (l *login) complete(streams command.Streams, address string) (err error) {
	l.Repo = address
	for field, flag := range l.files {
		if name := flag.Value.String(); name != "" {
			data, err := streams.Input(name, "a key or a certificate")
			if err != nil {
				return fmt.Errorf("--%s: %w", flag.Name, err)
			}
			*field = string(data)
		}
	}
	if lower := strings.ToLower(address); l.SSHPrivateKey != "" && (strings.HasPrefix(lower, "https://") || strings.HasPrefix(lower, "http://")) {
		return errors.New("--ssh-private-key-path needs an SSH address, such as git@example.com:team/app.git")
	}
	if l.Username != "" && l.Password == "" && l.BearerToken == "" {
		l.Password, err = streams.AskSecret("Password: ")
	}
	return err
}
