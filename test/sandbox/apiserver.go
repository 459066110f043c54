package sandbox

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// The cluster's users. All have full access; their names tell them apart in the audit log.
const (
	AdminUser        = "admin"
	MoorUser         = "moor"
	controlPlaneUser = "control-plane"
)

func (c *Cluster) startAPIServer(ctx context.Context, options Options) error {
	if err := c.createEtcd(ctx); err != nil {
		return err
	}
	address, err := FreeAddress()
	if err != nil {
		return err
	}
	if err := c.writeCredentials("https://" + address); err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(address)
	// No controller would lift a new node's taint, nor, with an API server alone, make service accounts.
	disabled := "TaintNodesByCondition"
	if options.APIServerOnly {
		disabled += ",ServiceAccount"
	}
	args := []string{
		"--etcd-servers=http://" + c.etcdAddress, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + port,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--client-ca-file=tls.crt",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-key-file=tls.key", "--service-account-signing-key-file=tls.key", "--service-account-issuer=sandbox",
		"--disable-admission-plugins=" + disabled, "--profiling=false",
	}
	if c.frugal {
		args = append(args, "--enable-priority-and-fairness=false")
	}
	if options.Audit {
		c.audit.file = c.file("audit.log")
		if err := os.WriteFile(c.file("audit.yaml"), []byte(cmp.Or(options.AuditPolicy, auditPolicy)), 0o600); err != nil {
			return err
		}
		args = append(args, "--audit-policy-file=audit.yaml", "--audit-log-path="+c.audit.file, "--audit-log-maxsize=10000")
	}
	c.apiServerArgs = args
	return c.StartAPIServer(ctx)
}

func (c *Cluster) awaitAPIServer(ctx context.Context) error {
	raw, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(c.Config))
	if err != nil {
		return err
	}
	if c.client, err = dynamic.NewForConfig(c.Config); err != nil {
		return err
	}
	return await(ctx, "the API server", c.daemons, func(ctx context.Context) error {
		if err := raw.Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
			return err
		}
		_, err := c.client.Resource(core("namespaces")).Get(ctx, "default", metav1.GetOptions{})
		return err
	})
}

func core(resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Version: "v1", Resource: resource}
}

// writeCredentials writes the server's certificate, and a token and kubeconfig for each user.
func (c *Cluster) writeCredentials(server string) error {
	cert, key, err := selfSigned()
	if err != nil {
		return fmt.Errorf("make a certificate: %w", err)
	}
	var tokens []byte
	for _, user := range []string{AdminUser, MoorUser, controlPlaneUser} {
		token := rand.Text()
		tokens = fmt.Appendf(tokens, "%s,%s,%[2]s,system:masters\n", token, user)
		if err := writeKubeconfig(c.kubeconfigOf(user), server, cert, user, token); err != nil {
			return err
		}
		if user == MoorUser {
			c.MoorToken = token
		}
		if user == AdminUser {
			c.Kubeconfig = c.kubeconfigOf(user)
			c.Config = &rest.Config{Host: server, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: cert}, QPS: -1}
		}
	}
	return cmp.Or(
		os.WriteFile(c.file("tls.crt"), cert, 0o600),
		os.WriteFile(c.file("tls.key"), key, 0o600),
		os.WriteFile(c.file("tokens.csv"), tokens, 0o600))
}

func writeKubeconfig(file, server string, authority []byte, user, token string) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"sandbox": {Server: server, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"sandbox": {Cluster: "sandbox", AuthInfo: user}},
		CurrentContext: "sandbox",
	}, file)
}

func (c *Cluster) kubeconfigOf(user string) string { return c.file(user + ".kubeconfig") }

// selfSigned returns a certificate for 127.0.0.1 that is its own authority, and its key, as PEM.
func selfSigned() (cert, key []byte, err error) {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "sandbox"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		IsCA:        true, BasicConstraintsValid: true,
	}
	return issue(template, nil)
}

// ClientCertificate returns a certificate and its key, as PEM, that log in as MoorUser.
func (c *Cluster) ClientCertificate() (cert, key []byte, err error) {
	authority, err := tls.LoadX509KeyPair(c.file("tls.crt"), c.file("tls.key"))
	if err != nil {
		return nil, nil, err
	}
	return issue(&x509.Certificate{
		Subject:   pkix.Name{CommonName: MoorUser, Organization: []string{"system:masters"}},
		NotBefore: authority.Leaf.NotBefore, NotAfter: authority.Leaf.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, &authority)
}

// issue makes a key and its certificate. Without an authority, that signs itself.
func issue(template *x509.Certificate, authority *tls.Certificate) (cert, key []byte, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if authority == nil {
		authority = &tls.Certificate{Leaf: template, PrivateKey: private}
	}
	if cert, err = x509.CreateCertificate(rand.Reader, template, authority.Leaf, private.Public(), authority.PrivateKey); err != nil {
		return nil, nil, err
	}
	if key, err = x509.MarshalECPrivateKey(private); err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key}), nil
}
