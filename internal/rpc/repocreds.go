package rpc

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The methods on credential templates.
var (
	ListRepoCreds = unary[RepoCredsQuery, RepoCredsList]("repocreds.RepoCredsService/ListRepositoryCredentials",
		"Lists the credential templates that the caller may see.", "GET /api/v1/repocreds")
	CreateRepoCreds = unary[RepoCredsCreateRequest, RepoCreds]("repocreds.RepoCredsService/CreateRepositoryCredentials",
		"Adds a credential template.", "POST /api/v1/repocreds creds")
	UpdateRepoCreds = unary[RepoCredsUpdateRequest, RepoCreds]("repocreds.RepoCredsService/UpdateRepositoryCredentials",
		"Replaces a credential template's login and options.", "PUT /api/v1/repocreds/{creds.url} creds")
	DeleteRepoCreds = unary[RepoCredsQuery, Empty]("repocreds.RepoCredsService/DeleteRepositoryCredentials",
		"Removes a credential template.", "DELETE /api/v1/repocreds/{url}")
)

// RepoCreds is the login for all repositories below a URL that have none of their own. A reply holds no login.
type RepoCreds struct {
	URL                               string `json:"url" protobuf:"bytes,1,opt,name=url"`
	Username                          string `json:"username,omitempty" protobuf:"bytes,2,opt,name=username"`
	Password                          string `json:"password,omitempty" protobuf:"bytes,3,opt,name=password"`
	SSHPrivateKey                     string `json:"sshPrivateKey,omitempty" protobuf:"bytes,4,opt,name=sshPrivateKey"`
	TLSClientCertData                 string `json:"tlsClientCertData,omitempty" protobuf:"bytes,5,opt,name=tlsClientCertData"`
	TLSClientCertKey                  string `json:"tlsClientCertKey,omitempty" protobuf:"bytes,6,opt,name=tlsClientCertKey"`
	GitHubAppPrivateKey               string `json:"githubAppPrivateKey,omitempty" protobuf:"bytes,7,opt,name=githubAppPrivateKey"`
	GitHubAppID                       int64  `json:"githubAppID,omitempty" protobuf:"varint,8,opt,name=githubAppID"`
	GitHubAppInstallationID           int64  `json:"githubAppInstallationID,omitempty" protobuf:"varint,9,opt,name=githubAppInstallationID"`
	GitHubAppEnterpriseBaseURL        string `json:"githubAppEnterpriseBaseUrl,omitempty" protobuf:"bytes,10,opt,name=githubAppEnterpriseBaseUrl"`
	EnableOCI                         bool   `json:"enableOCI,omitempty" protobuf:"varint,11,opt,name=enableOCI"`
	Type                              string `json:"type,omitempty" protobuf:"bytes,12,opt,name=type"`
	GCPServiceAccountKey              string `json:"gcpServiceAccountKey,omitempty" protobuf:"bytes,13,opt,name=gcpServiceAccountKey"`
	Proxy                             string `json:"proxy,omitempty" protobuf:"bytes,19,opt,name=proxy"`
	ForceHTTPBasicAuth                bool   `json:"forceHttpBasicAuth,omitempty" protobuf:"varint,20,opt,name=forceHttpBasicAuth"`
	NoProxy                           string `json:"noProxy,omitempty" protobuf:"bytes,23,opt,name=noProxy"`
	UseAzureWorkloadIdentity          bool   `json:"useAzureWorkloadIdentity,omitempty" protobuf:"varint,24,opt,name=useAzureWorkloadIdentity"`
	BearerToken                       string `json:"bearerToken,omitempty" protobuf:"bytes,25,opt,name=bearerToken"`
	InsecureOCIForceHTTP              bool   `json:"insecureOCIForceHttp,omitempty" protobuf:"varint,26,opt,name=insecureOCIForceHttp"`
	AzureServicePrincipalClientID     string `json:"azureServicePrincipalClientId,omitempty" protobuf:"bytes,29,opt,name=azureServicePrincipalClientId"`
	AzureServicePrincipalClientSecret string `json:"azureServicePrincipalClientSecret,omitempty" protobuf:"bytes,30,opt,name=azureServicePrincipalClientSecret"`
	AzureServicePrincipalTenantID     string `json:"azureServicePrincipalTenantId,omitempty" protobuf:"bytes,31,opt,name=azureServicePrincipalTenantId"`
	AzureActiveDirectoryEndpoint      string `json:"azureActiveDirectoryEndpoint,omitempty" protobuf:"bytes,32,opt,name=azureActiveDirectoryEndpoint"`
	// HasSSHKey and HasClientCert say, in a reply, which kinds of login there are.
	HasSSHKey     bool `json:"hasSshKey,omitempty"`
	HasClientCert bool `json:"hasClientCert,omitempty"`
}

// RepoCredsList is a list of credential templates.
type RepoCredsList struct {
	Metadata metav1.ListMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Items    []RepoCreds     `json:"items" protobuf:"bytes,2,rep,name=items"`
}

// RepoCredsQuery names a credential template. A list does not heed it.
type RepoCredsQuery struct {
	URL string `json:"url,omitempty" protobuf:"bytes,1,opt,name=url"`
}

// RepoCredsCreateRequest adds a credential template.
type RepoCredsCreateRequest struct {
	Creds *RepoCreds `json:"creds,omitempty" protobuf:"bytes,1,opt,name=creds"`
	// Upsert replaces one that exists and differs.
	Upsert bool `json:"upsert,omitempty" protobuf:"varint,2,opt,name=upsert"`
}

// RepoCredsUpdateRequest replaces the credential template with the same URL.
type RepoCredsUpdateRequest struct {
	Creds *RepoCreds `json:"creds,omitempty" protobuf:"bytes,1,opt,name=creds"`
}
