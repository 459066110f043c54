package link

import (
	"bytes"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/hpke"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"slices"
)

// HubKey is the identity of a hub, which its replicas share.
type HubKey struct {
	private *ecdh.PrivateKey
	opener  hpke.PrivateKey
	// replica signs errands.
	replica ed25519.PrivateKey
}

// NewHubKey returns a new key, in PEM.
func NewHubKey() ([]byte, error) {
	private, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
}

var errHubKey = errors.New("it is not a P-256 private key in PKCS #8 PEM")

// ParseHubKey reads what NewHubKey has made.
func ParseHubKey(text []byte) (*HubKey, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errHubKey
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	signer, ok := parsed.(*ecdsa.PrivateKey)
	if !ok {
		return nil, errHubKey
	}
	private, err := signer.ECDH()
	if err != nil || private.Curve() != ecdh.P256() {
		return nil, errHubKey
	}
	opener, err := hpke.NewDHKEMPrivateKey(private)
	if err != nil {
		return nil, err
	}
	seed, err := hkdf.Key(sha256.New, private.Bytes(), nil, "moor link replica", ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	return &HubKey{private, opener, ed25519.NewKeyFromSeed(seed)}, nil
}

// Public returns what tokens pin.
func (k *HubKey) Public() []byte { return k.private.PublicKey().Bytes() }

// Derive returns a secret for one purpose, which is the same in each replica and after a restore.
func (k *HubKey) Derive(purpose string) []byte {
	secret, _ := hkdf.Key(sha256.New, k.private.Bytes(), nil, purpose, sha256.Size) // It fails only for other lengths.
	return secret
}

func (k *HubKey) String() string { return Fingerprint(k.Public()) }

// Fingerprint names a public key, as ssh does.
func Fingerprint(public []byte) string {
	sum := sha256.Sum256(public)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

func publicOf(key ed25519.PrivateKey) []byte { return key.Public().(ed25519.PublicKey) }

func verify(public, message, signature []byte) bool {
	return len(public) == ed25519.PublicKeySize && ed25519.Verify(public, message, signature)
}

// lineage lists an agent's earlier public keys, oldest first, each followed by its signature of the next. It leads
// a hub from whichever of them it has to the current one, so a rotation needs no answer and no old private key.
type lineage []byte

const (
	generation = ed25519.PublicKeySize + ed25519.SignatureSize
	// generations are two years' worth.
	generations = 24
)

func succession(next []byte) []byte { return slices.Concat([]byte("moor link successor\x00"), next) }

// extend returns the lineage of the key that follows old.
func (l lineage) extend(old ed25519.PrivateKey, next []byte) lineage {
	return slices.Concat(l[max(0, len(l)-(generations-1)*generation):], publicOf(old), ed25519.Sign(old, succession(next)))
}

// leads reports whether each key from one on has signed the next, up to another.
func (l lineage) leads(from, to []byte) bool {
	if len(l)%generation != 0 {
		return false
	}
	for len(l) > 0 && !bytes.Equal(l[:ed25519.PublicKeySize], from) {
		l = l[generation:]
	}
	for ; len(l) > 0; l = l[generation:] {
		next, last := to, len(l) == generation
		if !last {
			next = l[generation:][:ed25519.PublicKeySize]
		}
		if signed := verify(l[:ed25519.PublicKeySize], succession(next), l[ed25519.PublicKeySize:generation]); !signed || last {
			return signed
		}
	}
	return false
}
