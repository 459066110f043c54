package image_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/moorcd/moor/internal/signature/image"
	"github.com/moorcd/moor/test/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newKey() crypto.Signer { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func push(r *registry.Registry, version string) string {
	return r.PushImage("moor", "latest", map[string]string{image.VersionLabel: version})
}

func TestEachSignerOfAnImageIsRecognised(t *testing.T) {
	r := registry.Start(t, nil)
	r.RequireBasic("builder", "secret")
	login := remote.WithAuth(&authn.Basic{Username: "builder", Password: "secret"})
	reference := push(r, "v1.2.3")
	keys := []crypto.Signer{newKey(), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), must(rsa.GenerateKey(rand.Reader, 2048))}
	for _, key := range slices.Concat(keys, keys) {
		check(t, image.Sign(t.Context(), reference, key, login))
	}
	for _, key := range keys {
		trusted := append(must(image.PublicKey(newKey())), must(image.PublicKey(key))...)
		if build, err := image.Verify(t.Context(), reference, trusted, login); err != nil || build.Version != "v1.2.3" {
			t.Errorf("%T: got %+v, %v", key, build, err)
		}
	}
	list := must(remote.Image(image.SignatureTag(must(name.NewDigest(reference))), login))
	if got := len(must(list.Layers())); got != len(keys) {
		t.Errorf("%d keys signed twice and left %d signatures", len(keys), got)
	}
	if _, err := image.Verify(t.Context(), reference, must(image.PublicKey(keys[0]))); err == nil || errors.Is(err, image.ErrUnsigned) {
		t.Errorf("without a login: got %v, want the registry's refusal", err)
	}
}

func TestVerifyRefuses(t *testing.T) {
	r, key := registry.Start(t, nil), newKey()
	signed := func(reference string, by crypto.Signer) string {
		check(t, image.Sign(t.Context(), reference, by))
		return reference
	}
	index := func(references ...string) string {
		var entries []mutate.IndexAddendum
		for _, reference := range references {
			entries = append(entries, mutate.IndexAddendum{Add: must(remote.Image(must(name.NewDigest(reference))))})
		}
		index := mutate.AppendManifests(empty.Index, entries...)
		reference := must(name.NewDigest(references[0])).Context().Digest(must(index.Digest()).String())
		check(t, remote.WriteIndex(reference, index))
		return reference.String()
	}
	good, borrower := signed(push(r, "v1"), key), push(r, "v2")
	check(t, remote.Write(image.SignatureTag(must(name.NewDigest(borrower))), must(remote.Image(image.SignatureTag(must(name.NewDigest(good)))))))
	repository, _, _ := strings.Cut(good, "@")

	if build, err := image.Verify(t.Context(), signed(index(good, good), key), must(image.PublicKey(key))); err != nil || build.Version != "v1" {
		t.Errorf("a signed index: got %+v, %v", build, err)
	}
	for what, tc := range map[string]struct {
		reference, want string
		unsigned        bool
	}{
		"a tag":                       {repository + ":latest", "by its digest", false},
		"no signature":                {push(r, "v3"), "has no tag sha256-", true},
		"another key":                 {signed(push(r, "v4"), newKey()), "by other keys", true},
		"another image's signature":   {borrower, "of another image", true},
		"an index of a signed image":  {index(good), "has no tag sha256-", true},
		"no version":                  {signed(push(r, ""), key), "has no label", false},
		"two versions":                {signed(index(good, borrower), key), "differ in version", false},
		"a signed image that is gone": {signed(repository+"@sha256:"+strings.Repeat("0", 64), key), "MANIFEST_UNKNOWN", false},
	} {
		build, err := image.Verify(t.Context(), tc.reference, must(image.PublicKey(key)))
		if build.Version != "" || err == nil || !strings.Contains(err.Error(), tc.want) || errors.Is(err, image.ErrUnsigned) != tc.unsigned {
			t.Errorf("%s: got %+v, %v; want an error with %q", what, build, err, tc.want)
		}
	}
}

func TestParseKeysRefuses(t *testing.T) {
	public := string(must(image.PublicKey(newKey())))
	private := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(newKey()))}))
	for text, want := range map[string]string{
		"":                                     "no public key is given: one starts with -----BEGIN PUBLIC KEY-----",
		public + private:                       `key 2: is of the type "PRIVATE KEY", not "PUBLIC KEY"`,
		public + public[:80]:                   "a key is not valid PEM",
		strings.Replace(public, "MF", "AA", 1): "key 1: is not a valid public key",
		string(must(image.PublicKey(must(rsa.GenerateKey(rand.Reader, 1024))))): "key 1: has 1024 bits, and an RSA key needs 2048",
	} {
		if _, err := image.ParseKeys([]byte(text)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
