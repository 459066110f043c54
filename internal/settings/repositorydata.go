package settings

// Data returns what a repository Secret needs for exactly one URL of a kind to be reached with the same login.
// The proxy is left out: it belongs to the network that this Moor is in.
func (r Repository) Data(kind, url string) map[string][]byte {
	data := map[string][]byte{}
	for key, value := range map[string]string{
		"type": kind, "url": url, "username": r.Username, "password": r.Password, "bearerToken": r.BearerToken,
		"tlsClientCertData": r.ClientCert, "tlsClientCertKey": r.ClientKey,
		"githubAppID": r.GitHubApp.ID, "githubAppInstallationID": r.GitHubApp.InstallationID,
		"githubAppPrivateKey": r.GitHubApp.PrivateKey, "githubAppEnterpriseBaseUrl": r.GitHubApp.BaseURL,
	} {
		if value != "" {
			data[key] = []byte(value)
		}
	}
	if r.SSHPrivateKey != "" {
		// The ssh program, which Argo CD runs, takes no key without its last line end.
		data["sshPrivateKey"] = []byte(r.SSHPrivateKey + "\n")
	}
	for key, on := range map[string]bool{
		"insecure": r.Insecure, "insecureIgnoreHostKey": r.InsecureIgnoreHostKey, "insecureOCIForceHttp": r.PlainHTTP, "enableOCI": r.EnableOCI,
	} {
		if on {
			data[key] = []byte("true")
		}
	}
	return data
}
