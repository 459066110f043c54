package repositories

import (
	"strconv"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/settings"
)

// keys pairs the keys of a Secret with the fields of a message. Each is a *string, a *bool or an *int64.
type keys map[string]any

func repositoryKeys(r *rpc.Repository) keys {
	return keys{
		"url": &r.Repo, "type": &r.Type, "name": &r.Name, "project": &r.Project,
		"username": &r.Username, "password": &r.Password, "bearerToken": &r.BearerToken, "sshPrivateKey": &r.SSHPrivateKey,
		"tlsClientCertData": &r.TLSClientCertData, "tlsClientCertKey": &r.TLSClientCertKey,
		"githubAppID": &r.GitHubAppID, "githubAppInstallationID": &r.GitHubAppInstallationID,
		"githubAppPrivateKey": &r.GitHubAppPrivateKey, "githubAppEnterpriseBaseUrl": &r.GitHubAppEnterpriseBaseURL,
		"gcpServiceAccountKey": &r.GCPServiceAccountKey, "useAzureWorkloadIdentity": &r.UseAzureWorkloadIdentity,
		"azureServicePrincipalClientId": &r.AzureServicePrincipalClientID, "azureServicePrincipalTenantId": &r.AzureServicePrincipalTenantID,
		"azureServicePrincipalClientSecret": &r.AzureServicePrincipalClientSecret, "azureActiveDirectoryEndpoint": &r.AzureActiveDirectoryEndpoint,
		"insecure": &r.Insecure, "insecureIgnoreHostKey": &r.InsecureIgnoreHostKey, "insecureOCIForceHttp": &r.InsecureOCIForceHTTP,
		"enableOCI": &r.EnableOCI, "enableLfs": &r.EnableLFS, "forceHttpBasicAuth": &r.ForceHTTPBasicAuth, "depth": &r.Depth,
		"proxy": &r.Proxy, "noProxy": &r.NoProxy, "webhookManifestCacheWarmDisabled": &r.WebhookManifestCacheWarmDisabled,
	}
}

// templateKeys differ from those of a repository in how Azure's end.
func templateKeys(t *rpc.RepoCreds) keys {
	return keys{
		"url": &t.URL, "type": &t.Type,
		"username": &t.Username, "password": &t.Password, "bearerToken": &t.BearerToken, "sshPrivateKey": &t.SSHPrivateKey,
		"tlsClientCertData": &t.TLSClientCertData, "tlsClientCertKey": &t.TLSClientCertKey,
		"githubAppID": &t.GitHubAppID, "githubAppInstallationID": &t.GitHubAppInstallationID,
		"githubAppPrivateKey": &t.GitHubAppPrivateKey, "githubAppEnterpriseBaseUrl": &t.GitHubAppEnterpriseBaseURL,
		"gcpServiceAccountKey": &t.GCPServiceAccountKey, "useAzureWorkloadIdentity": &t.UseAzureWorkloadIdentity,
		"azureServicePrincipalClientID": &t.AzureServicePrincipalClientID, "azureServicePrincipalTenantID": &t.AzureServicePrincipalTenantID,
		"azureServicePrincipalClientSecret": &t.AzureServicePrincipalClientSecret, "azureActiveDirectoryEndpoint": &t.AzureActiveDirectoryEndpoint,
		"insecureOCIForceHttp": &t.InsecureOCIForceHTTP, "enableOCI": &t.EnableOCI, "forceHttpBasicAuth": &t.ForceHTTPBasicAuth,
		"proxy": &t.Proxy, "noProxy": &t.NoProxy,
	}
}

// read sets the fields. A value that is not of its field's type counts as absent.
func (k keys) read(data map[string][]byte) {
	for key, field := range k {
		switch text := strings.TrimSpace(string(data[key])); field := field.(type) {
		case *string:
			*field = text
		case *bool:
			*field, _ = strconv.ParseBool(text)
		case *int64:
			*field, _ = strconv.ParseInt(text, 10, 64)
		}
	}
}

// write sets or removes each of the keys, and leaves all others as they are.
func (k keys) write(data map[string][]byte) {
	for key, field := range k {
		var text string
		switch field := field.(type) {
		case *string:
			text = *field
		case *bool:
			if *field {
				text = "true"
			}
		case *int64:
			if *field != 0 {
				text = strconv.FormatInt(*field, 10)
			}
		}
		if delete(data, key); text != "" {
			data[key] = []byte(text)
		}
	}
}

// reply returns what may be shown of a repository Secret. A field that is not named here never leaves the server.
func reply(secret settings.Secret, known settings.Repositories) *rpc.Repository {
	var r rpc.Repository
	repositoryKeys(&r).read(secret.Data)
	_, hasLogin := secret.Repository()
	inherited := !hasLogin && known.Inherit(secret).HasLogin()
	return &rpc.Repository{
		Repo: redact(r.Repo), Type: kindOf(secret), Name: r.Name, Project: r.Project,
		HasLogin: hasLogin || inherited, InheritedCreds: inherited,
		Insecure: r.Insecure || r.InsecureIgnoreHostKey, InsecureOCIForceHTTP: r.InsecureOCIForceHTTP,
		EnableOCI: r.EnableOCI, EnableLFS: r.EnableLFS, ForceHTTPBasicAuth: r.ForceHTTPBasicAuth, Depth: r.Depth,
		Proxy: manifest.RedactAddress(r.Proxy), NoProxy: r.NoProxy, UseAzureWorkloadIdentity: r.UseAzureWorkloadIdentity,
		GitHubAppID: r.GitHubAppID, GitHubAppInstallationID: r.GitHubAppInstallationID,
		GitHubAppEnterpriseBaseURL:       manifest.RedactAddress(r.GitHubAppEnterpriseBaseURL),
		WebhookManifestCacheWarmDisabled: r.WebhookManifestCacheWarmDisabled,
	}
}

// templateReply is reply for a repo-creds Secret.
func templateReply(secret settings.Secret) rpc.RepoCreds {
	own, _ := secret.Repository()
	return rpc.RepoCreds{
		URL: redact(own.URL), Type: kindOf(secret), EnableOCI: own.EnableOCI, HasSSHKey: own.SSHPrivateKey != "", HasClientCert: own.ClientCert != "",
	}
}

// redact removes a login from a repository's address. Only in user@host:path is a name without a scheme that of an SSH user.
func redact(address string) string {
	if host, _, _ := strings.Cut(address, "/"); strings.Contains(host[strings.LastIndex(host, "@")+1:], ":") || strings.HasPrefix(host, "git@") {
		return manifest.RedactURL(address)
	}
	return manifest.RedactAddress(address)
}
