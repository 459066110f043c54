package reach

import (
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"strings"
)

// The ConfigMaps in the control namespace that say which servers are trusted.
const (
	TLSCertsConfigMap   = "argocd-tls-certs-cm"
	KnownHostsConfigMap = "argocd-ssh-known-hosts-cm"
	// KnownHostsKey is the key of KnownHostsConfigMap.
	KnownHostsKey = "ssh_known_hosts"
)

// Trust is what is known of servers' identities. It never changes, and nil knows nothing.
type Trust struct {
	authorities map[string]string
	knownHosts  string
	digest      [32]byte
}

// NewTrust takes certificates in PEM by host name, and the text of a known_hosts
// file. What is malformed in them fails only the host that it is for.
func NewTrust(authorities map[string]string, knownHosts string) *Trust {
	t := &Trust{authorities: map[string]string{}, knownHosts: knownHosts}
	for host, certificates := range authorities {
		t.authorities[strings.ToLower(host)] = certificates
	}
	t.digest = sha256.Sum256(fmt.Appendf(nil, "%q %q", t.authorities, knownHosts))
	return t
}

// KnownHosts returns the text of the known_hosts file.
func (t *Trust) KnownHosts() string {
	if t == nil {
		return ""
	}
	return t.knownHosts
}

func (t *Trust) certificates(host string) string {
	if t == nil {
		return ""
	}
	return strings.TrimSpace(t.authorities[strings.ToLower(host)])
}

// roots returns the authorities that may vouch for a host, or nil for the
// system's. An entry replaces those, so it also pins the host.
func (t *Trust) roots(host string) (*x509.CertPool, error) {
	certificates := t.certificates(host)
	if certificates == "" {
		return nil, nil
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM([]byte(certificates)) {
		return nil, fmt.Errorf("ConfigMap %s: %s holds no certificate in PEM", TLSCertsConfigMap, host)
	}
	return pool, nil
}
