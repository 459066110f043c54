// Package sops decrypts SOPS files with age identities. It reads no environment
// variable, file or network, so a file cannot make Moor contact a key service.
//
// The format is read here, not by github.com/getsops/sops, because that
// module's tree and store packages import the SDKs of AWS, Azure, Google Cloud,
// Huawei Cloud and Vault. Moor would link, build and initialise them all and use
// none, and that module's decryption looks for keys in the environment and runs
// programs. The cryptography is age's and the standard library's.
package sops

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// valuePrefix starts every encrypted value. Every file has at least one, its MAC.
const valuePrefix = "ENC[AES256_GCM,"

// file is an encrypted file in any of the formats.
type file struct {
	// documents are maps, without the metadata.
	documents []*yaml.Node
	// metadata has the flat keys that SOPS uses in dotenv files, such as age__list_0__map_enc.
	metadata map[string]string
	// write prints the documents in the file's own format.
	write func() ([]byte, error)
}

// Encrypted reports whether data is a SOPS file for Moor to decrypt. Other data
// costs one search for a fixed string.
//
// A document that only embeds such a file in a value is not one. Nor is a
// SopsSecret, which an operator in the cluster expects to get encrypted.
func Encrypted(data []byte) bool {
	if !bytes.Contains(data, []byte(valuePrefix)) {
		return false
	}
	data = normalise(data)
	if isDotenv(data) || isINI(data) {
		return true
	}
	f, err := read("", data)
	return err == nil && f.metadata["mac"] != "" && !f.forOperator()
}

// Decrypt returns the content of a SOPS file, in its own format and without its
// comments, once the MAC has been verified. identities is the text of an age key
// file. The format is told from the content; name settles only whether a lone
// "data" key in JSON is a binary file, and starts every error.
//
// secrets holds the texts and numbers that were encrypted, for redaction, except
// those that identify a Kubernetes object. No error quotes a value or a key.
func Decrypt(name string, data []byte, identities string) (plain []byte, secrets []string, err error) {
	plain, secrets, err = decrypt(name, normalise(data), identities)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: cannot decrypt: %w", name, err)
	}
	return plain, secrets, nil
}

func decrypt(name string, data []byte, identities string) ([]byte, []string, error) {
	f, err := read(name, data)
	if err != nil {
		return nil, nil, err
	}
	if f.metadata["mac"] == "" {
		return nil, nil, errors.New("it has no SOPS metadata with a MAC")
	}
	key, err := dataKey(f.metadata, identities)
	if err != nil {
		return nil, nil, err
	}
	secrets, err := f.open(key)
	if err != nil {
		return nil, nil, err
	}
	plain, err := f.write()
	if err != nil {
		return nil, nil, errors.New("the decrypted content cannot be written in the file's format")
	}
	return plain, secrets, nil
}

// normalise undoes what an editor on Windows does. SOPS escapes a carriage
// return that belongs to a value, so none is lost.
func normalise(data []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), []byte("\r\n"), []byte("\n"))
}

func (f *file) forOperator() bool {
	for _, document := range f.documents {
		if text(document, "kind") != "SopsSecret" || !strings.HasPrefix(text(document, "apiVersion"), "isindir.github.com/") {
			return false
		}
	}
	return len(f.documents) > 0
}

// text returns the scalar under key in a map, or "".
func text(mapping *yaml.Node, key string) string {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1].Value
		}
	}
	return ""
}
