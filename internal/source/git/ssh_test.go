package git_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/proxy"
)

func keyAccess(key gitserver.SSHKey, knownHosts string) reach.Access {
	return reach.Access{Credentials: reach.Credentials{Secret: "deploy"}, SSHPrivateKey: key.Private, Trust: reach.NewTrust(nil, knownHosts)}
}

func TestSSHFetches(t *testing.T) {
	for _, old := range []bool{false, true} {
		f := setUp(t).other("it's here")
		user, host := gitserver.NewSSHKey(t), gitserver.NewSSHKey(t)
		base := f.server.ServeSSH(t, gitserver.SSH{User: user, HostKeys: []ssh.Signer{host}, OldProtocol: old})
		access, url := keyAccess(user, gitserver.HostName(base)+" "+host.Public), f.repo.At(base)
		f.wantError(f.via(url, access), "the repository is empty")
		large := noise(1, 4<<20)
		behind, tip := f.commit(files{"a": "1"}), f.commit(files{"a": large})
		f.wantFile(f.wantCommit(f.via(url, access), tip), "a", large)
		request := f.via(url, access)
		request.Revision = behind
		f.wantFile(f.wantCommit(request, behind), "a", "1")
		request.Revision = strings.Repeat("1", 40)
		f.wantError(request, "not found")
		f.wantError(f.via(base+"/absent.git", access), "no such repository", "Secret deploy")
	}
}

func TestSSHLoginAndHostKeys(t *testing.T) {
	f := setUp(t)
	sha := f.commit(files{"a": "1"})
	curve, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	f.must(err)
	modulus, err := rsa.GenerateKey(rand.Reader, 2048)
	f.must(err)
	user, host, stranger, authority := gitserver.NewSSHKey(t), gitserver.NewSSHKey(t), gitserver.NewSSHKey(t), gitserver.NewSSHKey(t)
	second, third := gitserver.SSHKeyOf(t, curve), gitserver.SSHKeyOf(t, modulus)
	certificate := &ssh.Certificate{Key: host.PublicKey(), CertType: ssh.HostCert, ValidPrincipals: []string{"127.0.0.1"}, ValidBefore: ssh.CertTimeInfinity}
	f.must(certificate.SignCert(rand.Reader, authority))
	certified, err := ssh.NewCertSigner(certificate, host)
	f.must(err)
	base := f.server.ServeSSH(t, gitserver.SSH{User: user, HostKeys: []ssh.Signer{host, second, third, certified}})
	url, name := f.repo.At(base), gitserver.HostName(base)+" "

	for _, line := range []string{name + host.Public, name + second.Public, name + third.Public, "@cert-authority " + name + authority.Public} {
		f.wantCommit(f.via(url, keyAccess(user, line)), sha)
	}
	for lines, want := range map[string]string{
		"":                         "add this line to ssh_known_hosts in ConfigMap argocd-ssh-known-hosts-cm: " + name + host.Public,
		"127.0.0.1 " + host.Public: "is unknown",
		name + stranger.Public:     "has changed",
		"@cert-authority " + name + stranger.Public:        "is unknown",
		name + host.Public + "\n@revoked * " + host.Public: "is revoked",
	} {
		f.wantError(f.via(url, keyAccess(user, lines)), want)
	}
	careless := keyAccess(user, name+stranger.Public)
	careless.Insecure = true
	f.wantCommit(f.via(url, careless), sha)

	for key, want := range map[string]string{stranger.Private: "refused the SSH key of Secret deploy", "": "has no sshPrivateKey", password: "not a private key"} {
		f.wantError(f.via(url, keyAccess(gitserver.SSHKey{Private: key}, name+host.Public)), want)
	}

	through, access := proxy.Start(t), keyAccess(user, name+host.Public)
	through.RequireAuth("ada", password)
	access.Proxy = through.URLWith("eve", password)
	f.wantError(f.via(url, access), "HTTP 407", "Secret deploy")
	access.Proxy = through.URLWith("ada", password)
	f.wantCommit(f.via(url, access), sha)
	if got := through.Requests(); len(got) != 2 {
		t.Errorf("the proxy saw %q, want the listing and the fetch", got)
	}
}
