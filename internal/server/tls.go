package server

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/moorcd/moor/internal/settings"
)

// Certificates gives the serving certificate: that of the files if they are named, else that of the Secret
// argocd-server-tls, else that of argocd-secret, else a self-signed one. A new one counts from the next connection.
type Certificates struct {
	// CertFile and KeyFile hold PEM.
	CertFile, KeyFile string
	// Secret returns the data of a Secret of the control namespace, or nil.
	Secret func(name string) map[string][]byte
	// Log is told of each change, and of a certificate that is not valid.
	Log *slog.Logger

	mu sync.Mutex
	// seen is the last pair that was looked at. current was made from it, unless it was not valid.
	seen                pemPair
	current, selfSigned *tls.Certificate
}

type pemPair struct {
	source    string
	cert, key []byte
}

// Check says why the files cannot be used, if they are named.
func (c *Certificates) Check() error {
	if c.CertFile == "" {
		return nil
	}
	if _, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile); err != nil {
		return fmt.Errorf("serving certificate %s: %w", c.CertFile, err)
	}
	return nil
}

func (c *Certificates) find() (pemPair, error) {
	if c.CertFile != "" {
		certPEM, certErr := os.ReadFile(c.CertFile)
		keyPEM, keyErr := os.ReadFile(c.KeyFile)
		return pemPair{c.CertFile, certPEM, keyPEM}, errors.Join(certErr, keyErr)
	}
	for _, name := range []string{settings.ServerTLSSecret, settings.ArgoCDSecret} {
		if data := c.Secret(name); len(data[corev1.TLSCertKey])+len(data[corev1.TLSPrivateKeyKey]) > 0 {
			return pemPair{"Secret " + name, data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]}, nil
		}
	}
	return pemPair{}, nil
}

// get keeps the last good certificate while the new one is not valid.
func (c *Certificates) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	pair, err := c.find()
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case pair.source == "":
		c.current = nil
	case pair.source != c.seen.source || !bytes.Equal(pair.cert, c.seen.cert) || !bytes.Equal(pair.key, c.seen.key):
		var next tls.Certificate
		if err == nil {
			next, err = tls.X509KeyPair(pair.cert, pair.key)
		}
		if err != nil {
			c.Log.Error("the serving certificate is not valid, and is not used", "source", pair.source, "error", err)
			break
		}
		c.Log.Info("using a serving certificate", "source", pair.source)
		c.current = &next
	}
	if c.seen = pair; c.current != nil {
		return c.current, nil
	}
	if c.selfSigned == nil {
		certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback}, nil)
		if err != nil {
			return nil, err
		}
		made, err := tls.X509KeyPair(certPEM, keyPEM)
		if err != nil {
			return nil, err
		}
		c.selfSigned = &made
	}
	return c.selfSigned, nil
}
