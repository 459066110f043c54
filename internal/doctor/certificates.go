package doctor

import (
	"cmp"
	"context"
	"crypto/x509"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/credential"
)

// storedCertificates looks at those in Secrets and ConfigMaps. If one that has expired is in use, the hop that needs it fails.
func (e *Exam) storedCertificates(_ context.Context, c Check) (found []Check) {
	if err := cmp.Or(e.configMapsErr, e.secretsErr); err != nil {
		return []Check{e.unread(c, err, Failed)}
	}
	var objects []credential.Object
	for i := range e.secrets {
		objects = append(objects, credential.OfSecret(&e.secrets[i]))
	}
	for i := range e.configMaps {
		objects = append(objects, credential.OfConfigMap(&e.configMaps[i]))
	}
	for _, certificate := range credential.Certificates(objects) {
		if warning := certificate.Warning(time.Now(), e.settings.ExpiryWarning); warning != "" {
			c.Subject = certificate.String()
			found = append(found, c.with(Warning, strings.TrimPrefix(warning, c.Subject+": "), e.reissue(certificate)))
		}
	}
	if len(found) == 0 {
		return []Check{c.passes("none is about to expire")}
	}
	return found
}

func (e *Exam) reissue(c credential.Certificate) remedy {
	const pair = "a new certificate and its key, in PEM,"
	switch {
	case c.Kind == credential.ConfigMap:
		return e.trust(c.Key)
	case c.Key == corev1.TLSCertKey:
		return e.replace(c.Name, pair, corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	case strings.HasPrefix(c.Key, "config."):
		return e.reconfigure(c.Name, "a new certificate")
	}
	return e.replace(c.Name, pair, "tlsClientCertData", "tlsClientCertKey")
}

func (e *Exam) trust(host string) remedy {
	return remedy{
		"Get the certificate of the server's authority from its owner, save it as ca.pem, then:", e.moor("cert", "add-tls", host, "--from=ca.pem", "--upsert"),
	}
}

// expiringServer warns of a server's own certificate, but only in the last quarter of its life: many are short-lived, and renewed before that.
func (e *Exam) expiringServer(way route, shown []*x509.Certificate) []Check {
	if len(shown) == 0 {
		return nil
	}
	leaf := shown[0]
	within := min(e.settings.ExpiryWarning, leaf.NotAfter.Sub(leaf.NotBefore)/4)
	certificate := credential.Certificate{Ref: credential.Ref{Kind: "server", Name: way.server.Host}, Key: "use", Subject: leaf.Subject.String(), NotAfter: leaf.NotAfter}
	c := Check{Name: "certificate", Subject: certificate.String()}
	if warning := certificate.Warning(time.Now(), within); warning != "" {
		return []Check{c.with(Warning, strings.TrimPrefix(warning, c.Subject+": "), way.renew())}
	}
	return nil
}
