// Package certs makes certificate authorities and certificates for tests.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"
)

// Pair is a certificate and its private key, both in PEM.
type Pair struct {
	Cert, Key string
	// TLS is the same pair for a tls.Config.
	TLS tls.Certificate
}

// CA is a certificate authority. Its Cert is what a client must trust.
type CA struct {
	Pair
	t testing.TB
	// until, if set, is when the certificates that it issues expire.
	until time.Time
}

// Until returns the authority issuing certificates that expire at a time, and not in a year.
func (ca *CA) Until(end time.Time) *CA { return &CA{ca.Pair, ca.t, end} }

// New returns an authority that nobody trusts yet.
func New(t testing.TB) *CA {
	t.Helper()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test authority " + rand.Text()},
		IsCA:    true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	return &CA{Pair: issue(t, template, nil), t: t}
}

// Pool returns a pool with the authority alone.
func (ca *CA) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(ca.TLS.Leaf)
	return pool
}

// Server returns a certificate for names and addresses. With none, it is for 127.0.0.1 and localhost.
func (ca *CA) Server(hosts ...string) Pair {
	ca.t.Helper()
	if len(hosts) == 0 {
		hosts = []string{"127.0.0.1", "localhost"}
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: hosts[0]}, NotAfter: ca.until, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return issue(ca.t, template, &ca.TLS)
}

// Client returns a client certificate.
func (ca *CA) Client() Pair {
	ca.t.Helper()
	return issue(ca.t, &x509.Certificate{Subject: pkix.Name{CommonName: "client"}, NotAfter: ca.until, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}, &ca.TLS)
}

// ServerConfig returns the configuration of a server with a certificate as Server makes it.
func (ca *CA) ServerConfig(hosts ...string) *tls.Config {
	ca.t.Helper()
	return &tls.Config{Certificates: []tls.Certificate{ca.Server(hosts...).TLS}, MinVersion: tls.VersionTLS12}
}

// MutualConfig is ServerConfig for a server that demands a client certificate from this authority.
func (ca *CA) MutualConfig(hosts ...string) *tls.Config {
	ca.t.Helper()
	config := ca.ServerConfig(hosts...)
	config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, ca.Pool()
	return config
}

// issue signs a new key's certificate. With no issuer it signs itself.
func issue(t testing.TB, template *x509.Certificate, issuer *tls.Certificate) Pair {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatalf("make a certificate: %v", err)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	if template.NotBefore = time.Now().AddDate(-1, 0, 0); template.NotAfter.IsZero() {
		template.NotAfter = time.Now().AddDate(1, 0, 0)
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(err)
	pair := Pair{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}
	pair.TLS, err = tls.X509KeyPair([]byte(pair.Cert), []byte(pair.Key))
	check(err)
	return pair
}
