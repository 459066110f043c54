package repositories

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/certs"
)

const (
	keyA = "AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	keyB = "AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestKnownHostsKeepWhatIsNotAskedFor(t *testing.T) {
	const untouched = "# ours\n@revoked a ssh-ed25519 " + keyA + "\nnot a key\n"
	data := map[string]string{reach.KnownHostsKey: untouched + "a,[b]:2222 ssh-ed25519 " + keyA + " note"}
	add := func(host, key string, upsert bool) (int, error) {
		added, err := addHostKey(data, rpc.Certificate{ServerName: host, CertSubType: "ssh-ed25519", CertData: []byte(key)}, upsert)
		return len(added), err
	}
	if n, err := add("a", keyA, false); n != 0 || err != nil {
		t.Errorf("the same key again: %d, %v", n, err)
	}
	for _, bad := range [][2]string{{"a", keyB}, {"*", keyA}, {"c d", keyA}, {"c", "junk"}, {"c\n*", keyA}} {
		if _, err := add(bad[0], bad[1], false); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
	_, err := add("c", keyB+" comment\n* ssh-ed25519 "+keyA, false)
	must(t, err)
	_, err = add("a", keyB, true)
	must(t, err)
	if got, want := data[reach.KnownHostsKey], untouched+"[b]:2222 ssh-ed25519 "+keyA+" note\nc ssh-ed25519 "+keyB+"\na ssh-ed25519 "+keyB+"\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	for _, c := range []struct {
		query rpc.CertificateQuery
		want  int
	}{
		{rpc.CertificateQuery{HostNamePattern: "*", CertType: "tls"}, 0}, {rpc.CertificateQuery{HostNamePattern: "*", CertSubType: "ssh-rsa"}, 0},
		{rpc.CertificateQuery{HostNamePattern: "[b]:*"}, 1}, {rpc.CertificateQuery{HostNamePattern: "*"}, 2},
	} {
		chosen, err := chooser(c.query)
		if must(t, err); len(removeHostKeys(data, chosen)) != c.want {
			t.Errorf("%+v does not remove %d", c.query, c.want)
		}
	}
	if got := data[reach.KnownHostsKey]; got != untouched {
		t.Errorf("got\n%s", got)
	}
}

func TestAuthoritiesAreStoredWithoutAKey(t *testing.T) {
	ca, data := certs.New(t), map[string]string{}
	entry := rpc.Certificate{ServerName: "Git.example.com", CertData: []byte(ca.Key + ca.Cert)}
	if added, err := addAuthorities(data, entry, false); err != nil || len(added) != 1 || data["git.example.com"] != ca.Cert {
		t.Errorf("got %v, %v, %q", added, err, data)
	}
	for want, bad := range map[string]rpc.Certificate{
		"upsert":             {ServerName: entry.ServerName, CertData: []byte(certs.New(t).Cert)},
		"not a list":         {ServerName: "other", CertData: []byte(ca.Key)},
		"leave out the sche": {ServerName: "https://other", CertData: entry.CertData},
	} {
		if _, err := addAuthorities(data, bad, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	chosen, err := chooser(rpc.CertificateQuery{HostNamePattern: "*.example.com", CertSubType: "ssh-rsa"})
	if must(t, err); len(removeAuthorities(data, chosen)) > 0 {
		t.Error("a type of SSH key chooses a certificate")
	}
}

func TestGPGKeys(t *testing.T) {
	var text string
	for _, name := range []string{"rsa", "revoked"} {
		data, err := os.ReadFile("../../signature/testdata/gpg-" + name + ".asc")
		must(t, err)
		text += string(data)
	}
	keys, err := readPublicKeys(text)
	must(t, err)
	data := map[string]string{}
	result, err := addKeys(data, append(keys, keys[0]), false)
	must(t, err)
	first, second := describeKey(keys[0]), describeKey(keys[1])
	if len(result.Created.Items) != 2 || len(result.Skipped) != 1 || !strings.HasPrefix(first.SubType, "rsa") || data[first.KeyID] == "" {
		t.Errorf("got %+v, %+v", result, result.Created)
	}
	if stored := keysIn(map[string]string{"": data[second.KeyID]}); len(stored) != 1 || !stored[0].Revoked(time.Now()) {
		t.Error("a stored key has lost its revocation")
	}

	data["both"], err = armoured(keys...)
	must(t, err)
	must(t, removeKey(data, strings.ToLower(first.Fingerprint)))
	if left := keysIn(data); len(data) != 2 || len(left) != 2 || !named(second.KeyID)(left[0]) || !named(second.KeyID)(left[1]) {
		t.Errorf("%d entries with %d keys are left", len(data), len(left))
	}
}

func TestAPrivateGPGKeyIsRefused(t *testing.T) {
	key, err := openpgp.NewEntity("Test", "", "test@example.com", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	must(t, err)
	if got := describeKey(key); got.SubType != "ed25519" || got.Owner != "Test <test@example.com>" {
		t.Errorf("got %+v", got)
	}
	for _, label := range []string{openpgp.PrivateKeyType, openpgp.PublicKeyType} {
		var text strings.Builder
		w, err := armor.Encode(&text, label, nil)
		must(t, err)
		must(t, key.SerializePrivate(w, nil))
		must(t, w.Close())
		if _, err := readPublicKeys(text.String()); err == nil || !strings.Contains(err.Error(), "private key") {
			t.Errorf("as a %s: %v", label, err)
		}
	}
}
