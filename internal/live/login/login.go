// Package login turns a cluster Secret into a client's configuration.
package login

import (
	"errors"
	"net/http"
	"net/url"

	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/settings"
)

// Config returns how to reach a cluster. It does no I/O. Local is how Moor reaches its own cluster.
func Config(cluster settings.Cluster, local *rest.Config) (*rest.Config, error) {
	if cluster.Err != nil {
		return nil, cluster.Err
	}
	if cluster.Local() {
		return rest.CopyConfig(local), nil
	}
	c := cluster.Config
	if c.AWS != nil || c.Exec != nil {
		return nil, errors.New("awsAuthConfig and execProviderConfig are not supported")
	}
	config := &rest.Config{
		Host: cluster.Server, BearerToken: c.BearerToken, Username: c.Username, Password: c.Password,
		TLSClientConfig: rest.TLSClientConfig{
			Insecure: c.TLS.Insecure, ServerName: c.TLS.ServerName, CAData: c.TLS.CAData, CertData: c.TLS.CertData, KeyData: c.TLS.KeyData,
		},
		DisableCompression: c.DisableCompression, UserAgent: "moor", QPS: -1, WarningHandler: rest.NoWarnings{},
	}
	if proxy, err := url.Parse(c.ProxyURL); err == nil && c.ProxyURL != "" {
		config.Proxy = http.ProxyURL(proxy)
	}
	return config, nil
}
