package image

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
)

const (
	publicKeyBlock = "PUBLIC KEY"
	leastRSABits   = 2048
)

// Keys are the public keys that may sign an image.
type Keys []crypto.PublicKey

// ParseKeys reads one or more PEM blocks of the type PUBLIC KEY, as cosign.pub holds: ECDSA, Ed25519 or RSA.
// An error never quotes the text, which may be a private key given by mistake.
func ParseKeys(text []byte) (Keys, error) {
	var keys Keys
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		key, err := parseKey(block)
		if err != nil {
			return nil, fmt.Errorf("key %d: %w", len(keys)+1, err)
		}
		keys = append(keys, key)
	}
	switch {
	case len(keys) != bytes.Count(text, []byte("-----BEGIN ")):
		return nil, errors.New("a key is not valid PEM")
	case len(keys) == 0:
		return nil, errors.New("no public key is given: one starts with -----BEGIN PUBLIC KEY-----")
	}
	return keys, nil
}

func parseKey(block *pem.Block) (crypto.PublicKey, error) {
	if block.Type != publicKeyBlock {
		return nil, fmt.Errorf("is of the type %.40q, not %q", block.Type, publicKeyBlock)
	}
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return nil, errors.New("is not a valid public key")
	}
	return key, usable(key)
}

func usable(key crypto.PublicKey) error {
	switch key := key.(type) {
	case *ecdsa.PublicKey, ed25519.PublicKey:
		return nil
	case *rsa.PublicKey:
		if key.N.BitLen() < leastRSABits {
			return fmt.Errorf("has %d bits, and an RSA key needs %d", key.N.BitLen(), leastRSABits)
		}
		return nil
	}
	return errors.New("is not an ECDSA, Ed25519 or RSA key")
}

// PublicKey returns a signer's public key in the form that ParseKeys reads.
func PublicKey(key crypto.Signer) ([]byte, error) {
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: publicKeyBlock, Bytes: der}), nil
}

// SignBytes returns the signature that cosign makes of a message, before it is put in base64.
func SignBytes(key crypto.Signer, message []byte) ([]byte, error) {
	if err := usable(key.Public()); err != nil {
		return nil, fmt.Errorf("the key %w", err)
	}
	if _, whole := key.Public().(ed25519.PublicKey); whole {
		return key.Sign(rand.Reader, message, crypto.Hash(0))
	}
	sum := sha256.Sum256(message)
	return key.Sign(rand.Reader, sum[:], crypto.SHA256)
}

// Signed reports whether one of the keys made this signature of the message.
func (keys Keys) Signed(message, signature []byte) bool {
	sum := sha256.Sum256(message)
	for _, key := range keys {
		var made bool
		switch key := key.(type) {
		case *ecdsa.PublicKey:
			made = ecdsa.VerifyASN1(key, sum[:], signature)
		case ed25519.PublicKey:
			made = ed25519.Verify(key, message, signature)
		case *rsa.PublicKey:
			made = rsa.VerifyPKCS1v15(key, crypto.SHA256, sum[:], signature) == nil
		}
		if made {
			return true
		}
	}
	return false
}
