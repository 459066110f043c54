package main

import (
	"crypto"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/crypto/nacl/secretbox"
	"golang.org/x/crypto/scrypt"

	"github.com/moorcd/moor/internal/signature/image"
)

const passwordVariable = "COSIGN_PASSWORD"

// readKey reads a private key in PEM, as openssl or cosign generate-key-pair writes one.
func readKey(file, password string) (crypto.Signer, error) {
	if strings.Contains(file, "-----BEGIN") {
		return nil, errors.New("name the file that holds the key, and do not give the key itself")
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	key, err := parseKey(text, password)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	signer, signs := key.(crypto.Signer)
	if !signs {
		return nil, fmt.Errorf("%s: this kind of key cannot sign", file)
	}
	if _, err := image.SignBytes(signer, nil); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return signer, nil
}

func parseKey(text []byte, password string) (any, error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		switch block.Type {
		case "PRIVATE KEY":
			return x509.ParsePKCS8PrivateKey(block.Bytes)
		case "EC PRIVATE KEY":
			return x509.ParseECPrivateKey(block.Bytes)
		case "RSA PRIVATE KEY":
			return x509.ParsePKCS1PrivateKey(block.Bytes)
		case "ENCRYPTED SIGSTORE PRIVATE KEY", "ENCRYPTED COSIGN PRIVATE KEY":
			plain, err := decrypt(block.Bytes, password)
			if err != nil {
				return nil, err
			}
			return x509.ParsePKCS8PrivateKey(plain)
		}
	}
	return nil, errors.New("it holds neither a private key of cosign nor an unencrypted one in PEM")
}

// decrypt opens the envelope in which cosign keeps a key.
func decrypt(envelope []byte, password string) ([]byte, error) {
	var sealed struct {
		KDF struct {
			Name   string
			Params struct{ N, R, P int }
			Salt   []byte
		}
		Cipher struct {
			Name  string
			Nonce []byte
		}
		Ciphertext []byte
	}
	if json.Unmarshal(envelope, &sealed) != nil || sealed.KDF.Name != "scrypt" || sealed.Cipher.Name != "nacl/secretbox" ||
		len(sealed.Cipher.Nonce) != 24 || sealed.KDF.Params.R < 1 || sealed.KDF.Params.P < 1 {
		return nil, errors.New("the key is damaged, or encrypted in an unknown way")
	}
	secret, err := scrypt.Key([]byte(password), sealed.KDF.Salt, sealed.KDF.Params.N, sealed.KDF.Params.R, sealed.KDF.Params.P, 32)
	if err != nil {
		return nil, err
	}
	plain, opened := secretbox.Open(nil, sealed.Ciphertext, (*[24]byte)(sealed.Cipher.Nonce), (*[32]byte)(secret))
	if !opened {
		return nil, errors.New(passwordVariable + " does not hold the key's password")
	}
	return plain, nil
}
