package signature

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The commits and tags in testdata were signed by git with GnuPG and OpenSSH, the day before this.
var today = time.Date(2026, 12, 26, 0, 0, 0, 0, time.UTC)

const (
	rsaKey     = "D14CEC5F9B34761CC63492059832E4419CBD9F8E"
	primaryKey = "8DCDB21B5A149810"
	subKey     = "0AAC0A3E84754848"
	sshKey     = "SHA256:4PLT6zbp+TjDzzHHM1Os6CIKzilhEw13tk5Sxd4HJlA"
)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func split(name, object string) Signed {
	if strings.HasSuffix(name, ".tag") {
		return OfTag([]byte(object))
	}
	return OfCommit([]byte(object))
}

func signers(t *testing.T, keys ...string) Signers {
	t.Helper()
	entries := map[string]string{"broken": "not a key"}
	for _, name := range []string{"rsa", "sub", "expiring", "revoked"} {
		entries[name] = read(t, "gpg-"+name+".asc")
	}
	allowed, err := ParseAllowedSigners(fmt.Sprintf("# The team\nada@example.com,ada@example.org %s"+
		"bob@example.com namespaces=\"git\",valid-before=\"20270101Z\" %sfiles@example.org namespaces=\"file\" %s",
		read(t, "ssh-ed25519.pub"), read(t, "ssh-rsa.pub"), read(t, "ssh-ecdsa.pub")))
	if err != nil {
		t.Fatal(err)
	}
	return Signers{Keys: keys, GPG: NewKeyring(entries), SSH: allowed}
}

func TestVerify(t *testing.T) {
	later := today.AddDate(2, 0, 0)
	for _, test := range []struct {
		file, key string
		now       time.Time
		want      string
	}{
		{file: "gpg-rsa.commit", key: rsaKey},
		{file: "gpg-rsa.commit", key: strings.ToLower(rsaKey[24:])},
		{file: "gpg-rsa.tag", key: rsaKey[24:]},
		{file: "gpg-rsa.commit", key: rsaKey[32:], want: "9832E4419CBD9F8E, which the project does not allow"},
		{file: "gpg-rsa.commit", key: primaryKey, want: "does not allow"},
		{file: "gpg-sub.commit", key: primaryKey},
		{file: "gpg-sub.commit", key: subKey},
		{file: "gpg-expiring.commit", key: "5F334E10071754E6"},
		{file: "gpg-expiring.commit", key: "5F334E10071754E6", now: later, want: "has expired"},
		{file: "gpg-revoked.commit", key: "31E96A8188B13096", want: "is revoked"},
		{file: "ssh-ed25519.commit", key: sshKey},
		{file: "ssh-ed25519.tag", key: "ssh:ada@example.org"},
		{file: "ssh-ed25519.commit", key: "ssh:bob@example.com", want: sshKey + ", which the project does not allow"},
		{file: "ssh-ed25519.commit", key: "ada@example.com", want: "does not allow"},
		{file: "ssh-rsa.commit", key: "ssh:*@example.com"},
		{file: "ssh-rsa.commit", key: "ssh:*", now: later, want: "not valid at this time"},
		{file: "ssh-ecdsa.commit", key: "SHA256:zUyb95hA2InuPBsUau1WWqBxrw7ReXvgYAczjTWPEV4"},
		{file: "ssh-ecdsa.commit", key: "ssh:*", want: "does not allow"},
	} {
		object, now := read(t, test.file), cmp.Or(test.now, today)
		err := signers(t, test.key).Verify(split(test.file, object), now)
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s with %s: got %v, want %q", test.file, test.key, err, test.want)
		}
		if err := signers(t, test.key).Verify(split(test.file, strings.Replace(object, "Ada", "Eve", 1)), now); err == nil {
			t.Errorf("%s passes with another author", test.file)
		}
	}
}

func TestKeyThatIsNotInTheRing(t *testing.T) {
	signed := OfCommit([]byte(read(t, "gpg-rsa.commit")))
	for want, ring := range map[string]*Keyring{"not in ConfigMap argocd-gpg-keys-cm": nil, "no readable key: A": NewKeyring(map[string]string{"A": "x"})} {
		if err := (Signers{Keys: []string{rsaKey}, GPG: ring}).Verify(signed, today); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyTheSignedPayloadPasses(t *testing.T) {
	trusted, random := signers(t, rsaKey, sshKey), rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"gpg-rsa.commit", "gpg-rsa.tag", "ssh-ed25519.commit", "ssh-ed25519.tag"} {
		object := read(t, name)
		for range 300 {
			at := random.IntN(len(object))
			changed := object[:at] + []string{"", "\n", " ", "x", "\ngpgsig "}[random.IntN(5)] + object[at+random.IntN(2):]
			if signed := split(name, changed); trusted.Verify(signed, today) == nil && !bytes.Equal(signed.Payload, split(name, object).Payload) {
				t.Errorf("this passes:\n%s", changed)
			}
		}
	}
}

func TestBadAllowedSigners(t *testing.T) {
	key := read(t, "ssh-ed25519.pub")
	for text, want := range map[string]string{
		"\nada":                         "line 2: write the principals",
		key:                             "line 1: write the principals",
		"ada cert-authority " + key:     `"cert-authority" is not supported`,
		`ada valid-after="soon" ` + key: `"soon" is not a time`,
	} {
		if _, err := ParseAllowedSigners(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
