package credential

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/settings"
)

// Certificate is the first to expire among those under one key.
type Certificate struct {
	Ref
	Key      string
	Subject  string
	NotAfter time.Time
}

// Expiring returns the first certificate to expire in some PEM, which may be a chain or a list of authorities.
// One that has a successor there, of the same subject, does not count. It reports false if there is no certificate.
func Expiring(ref Ref, key string, data []byte) (Certificate, bool) {
	var all []*x509.Certificate
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if parsed, err := x509.ParseCertificate(block.Bytes); err == nil {
			all = append(all, parsed)
		}
	}
	slices.SortStableFunc(all, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	for i, c := range all {
		if !slices.ContainsFunc(all[i+1:], func(later *x509.Certificate) bool { return bytes.Equal(later.RawSubject, c.RawSubject) }) {
			return Certificate{ref, key, c.Subject.String(), c.NotAfter}, true
		}
	}
	return Certificate{}, false
}

// Certificates returns those of the repository and cluster Secrets, of argocd-server-tls and of argocd-tls-certs-cm among objects.
func Certificates(objects []Object) (found []Certificate) {
	for _, o := range objects {
		add := func(key string, data []byte) {
			if c, ok := Expiring(o.Ref, key, data); ok {
				found = append(found, c)
			}
		}
		switch role := o.role(); {
		case role == settings.ClusterSecret:
			config := settings.ParseClusters([]settings.Secret{o.parsed()})[0].Config.TLS
			add("config.tlsClientConfig.caData", config.CAData)
			add("config.tlsClientConfig.certData", config.CertData)
		case role != "":
			add("tlsClientCertData", o.data["tlsClientCertData"])
		case o.Ref == Ref{Secret, settings.ServerTLSSecret}:
			add(corev1.TLSCertKey, o.data[corev1.TLSCertKey])
		case o.Ref == Ref{ConfigMap, reach.TLSCertsConfigMap}:
			for _, host := range slices.Sorted(maps.Keys(o.data)) {
				add(host, o.data[host])
			}
		}
	}
	return found
}

// Warning says that the certificate has expired, or will within some time, or returns "". Within zero, it never warns.
func (c Certificate) Warning(now time.Time, within time.Duration) string {
	verb := "expires"
	switch {
	case within == 0 || c.NotAfter.After(now.Add(within)):
		return ""
	case !c.NotAfter.After(now):
		verb = "expired"
	}
	return fmt.Sprintf("%s: the certificate %q in %s %s at %s", c.Ref, c.Subject, c.Key, verb, c.NotAfter.UTC().Format(time.RFC3339))
}

// Needs reports whether a target is reached with a certificate.
func (r Routes) Needs(t Target, c Certificate) bool {
	if c.Kind == ConfigMap {
		return t.trusts(c.Name, c.Key) && !t.Access(r.Repositories).Insecure
	}
	return c.Kind == Secret && slices.Contains(r.secretsOf(t), c.Name)
}
