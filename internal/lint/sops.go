package lint

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

const encryptedValue = "ENC[AES256_GCM,"

// Legible stands in for decrypting a SOPS file, for which lint has no keys. It takes out SOPS's
// own record, and the objects whose kind or name is encrypted. Other values stay as they are.
func Legible(data []byte) []byte {
	documents, err := legibleDocuments("", data)
	var out []byte
	if err != nil || slices.ContainsFunc(documents, func(d manifest.Document) bool { return scalar(d.Value) != "" }) {
		for line := range bytes.Lines(data) {
			if !bytes.HasPrefix(line, []byte("sops_")) {
				out = append(out, line...)
			}
		}
		return out
	}
	for _, d := range documents {
		text, _ := json.Marshal(d.Value) // It was decoded.
		out = append(append(append(out, "---\n"...), text...), '\n')
	}
	return out
}

func legibleDocuments(file string, data []byte) ([]manifest.Document, error) {
	documents, err := manifest.Documents(file, data)
	return slices.DeleteFunc(documents, func(d manifest.Document) bool {
		body, _ := d.Value.(map[string]any)
		delete(body, "sops")
		return strings.Contains(textAt(body, "apiVersion")+textAt(body, "kind")+textAt(body, "metadata", "name")+textAt(body, "metadata", "namespace"), encryptedValue)
	}), err
}

// decode reads a plain file as a render does, except that it needs no keys.
func decode(file string, text []byte) ([]*manifest.Object, error) {
	if !bytes.Contains(text, []byte(encryptedValue)) {
		return manifest.DecodeIfManifest(file, text)
	}
	documents, err := legibleDocuments(file, text)
	if err != nil {
		return manifest.DecodeIfManifest(file, text)
	}
	var objects []*manifest.Object
	for _, d := range documents {
		if textAt(d.Value, "apiVersion") == "" || textAt(d.Value, "kind") == "" {
			continue
		}
		found, err := manifest.FromValue(d.Value, d.Origin)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}
