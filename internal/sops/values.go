package sops

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const nonceBytes = 32

var (
	errNotEncrypted = errors.New("is not encrypted, though the file's rules say that it is; edit the file with sops")
	errAltered      = errors.New("was changed, moved or copied from another file since it was encrypted")
	errMAC          = errors.New("its MAC does not match: a value was added, removed or changed without sops")
)

// opener decrypts the values of one file in place, and sums them up in their order.
type opener struct {
	cipher           cipher.AEAD
	encrypted        selector
	macOnlyEncrypted bool
	sum              hash.Hash
	// isObject says that the current document is a Kubernetes object.
	isObject bool
	secrets  []string
}

// open decrypts the documents, verifies the MAC, and returns the secret values.
func (f *file) open(key []byte) ([]string, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, errors.New("its data key is damaged")
	}
	o := opener{sum: sha512.New()}
	if o.cipher, err = cipher.NewGCMWithNonceSize(block, nonceBytes); err != nil {
		return nil, err
	}
	if o.encrypted, err = selectorOf(f.metadata); err != nil {
		return nil, err
	}
	if o.macOnlyEncrypted = strings.EqualFold(f.metadata["mac_only_encrypted"], "true"); o.macOnlyEncrypted {
		// The format starts such a sum differently, so that the setting cannot be flipped.
		start := sha256.Sum256([]byte("sops"))
		o.sum.Write(start[:])
	}
	for _, document := range f.documents {
		o.isObject = text(document, "apiVersion") != "" && text(document, "kind") != ""
		if _, err := o.walk(document, nil); err != nil {
			return nil, err
		}
	}
	modified, err := time.Parse(time.RFC3339, f.metadata["lastmodified"])
	if err != nil {
		return nil, errors.New("sops.lastmodified is not a time")
	}
	mac, _, err := o.unseal(f.metadata["mac"], modified.Format(time.RFC3339))
	if err != nil || subtle.ConstantTimeCompare([]byte(mac), fmt.Appendf(nil, "%X", o.sum.Sum(nil))) != 1 {
		return nil, errMAC
	}
	slices.Sort(o.secrets)
	return slices.Compact(o.secrets), nil
}

// walk opens all that is below n. path has the keys that lead to n; list indexes are no part of it.
// It reports whether n is a comment, which SOPS stores as an item when it stands in a list.
func (o *opener) walk(n *yaml.Node, path []string) (comment bool, err error) {
	switch n.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			if comment, err = o.walk(pair[1], append(path, pair[0].Value)); comment {
				err = fmt.Errorf("the value at %s %w", strings.Join(append(path, pair[0].Value), "."), errAltered)
			}
			if err != nil {
				return false, err
			}
		}
	case yaml.SequenceNode:
		items := n.Content[:0]
		for _, item := range n.Content {
			if comment, err = o.walk(item, path); err != nil {
				return false, err
			} else if !comment {
				items = append(items, item)
			}
		}
		n.Content = items
	default:
		if comment, err = o.leaf(n, path); err != nil {
			err = fmt.Errorf("the value at %s %w", strings.Join(path, "."), err)
		}
		return comment, err
	}
	return false, nil
}

func (o *opener) leaf(n *yaml.Node, path []string) (comment bool, err error) {
	if n.Kind == yaml.AliasNode {
		return false, errors.New("is a YAML alias, which sops does not write")
	}
	if n.Value == "" || n.ShortTag() == "!!null" {
		return false, nil
	}
	if !o.encrypted(path, n.Value) {
		var value any
		if n.Decode(&value) != nil {
			return false, errors.New("does not fit its YAML tag")
		}
		if !o.macOnlyEncrypted {
			o.sum.Write([]byte(canonical(value)))
		}
		return false, nil
	}
	plain, kind, err := o.unseal(n.Value, strings.Join(path, ":")+":")
	if err != nil || kind == "comment" {
		return err == nil, err
	}
	value, err := typed(plain, kind)
	if err != nil {
		return false, errAltered
	}
	o.sum.Write([]byte(canonical(value)))
	if kind != "bool" && (!o.isObject || !identifies(path)) {
		o.secrets = append(o.secrets, plain)
	}
	if value, is := value.(string); is {
		*n = *textNode(value)
		return false, nil
	}
	return false, n.Encode(value)
}

// identifies reports whether path is part of an object's identity, which its app's status shows.
func identifies(path []string) bool {
	return slices.Contains([]string{"apiVersion", "kind", "metadata:name", "metadata:namespace"}, strings.Join(path, ":"))
}

// unseal decrypts ENC[AES256_GCM,data:…,iv:…,tag:…,type:…], which is bound to its place in the file.
func (o *opener) unseal(sealed, place string) (plain, kind string, err error) {
	rest, found := strings.CutPrefix(sealed, valuePrefix)
	if !found {
		return "", "", errNotEncrypted
	}
	var parts [3][]byte
	for i, label := range []string{"data:", "iv:", "tag:"} {
		var field string
		field, rest, _ = strings.Cut(rest, ",")
		if parts[i], err = base64.StdEncoding.DecodeString(strings.TrimPrefix(field, label)); err != nil {
			return "", "", errAltered
		}
	}
	if len(parts[1]) != nonceBytes {
		return "", "", errAltered
	}
	opened, err := o.cipher.Open(nil, parts[1], append(parts[0], parts[2]...), []byte(place))
	if err != nil {
		return "", "", errAltered
	}
	return string(opened), strings.TrimSuffix(strings.TrimPrefix(rest, "type:"), "]"), nil
}

// typed returns errors that quote plain.
func typed(plain, kind string) (any, error) {
	switch kind {
	case "str", "bytes":
		return plain, nil
	case "int":
		return strconv.ParseInt(plain, 10, 64)
	case "float":
		return strconv.ParseFloat(plain, 64)
	case "bool":
		return strconv.ParseBool(plain)
	case "time":
		return time.Parse(time.RFC3339Nano, plain)
	}
	return nil, errors.ErrUnsupported
}

// canonical spells a value as the MAC does.
func canonical(value any) string {
	switch value := value.(type) {
	case bool:
		if value {
			return "True"
		}
		return "False"
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

// selector reports whether a file's rules have the value at path encrypted.
type selector func(path []string, value string) bool

func selectorOf(metadata map[string]string) (selector, error) {
	if metadata["encrypted_comment_regex"] != "" || metadata["unencrypted_comment_regex"] != "" {
		// Editors move comments, so here a value's own form says what it is. The MAC still has to agree.
		return func(_ []string, value string) bool { return strings.HasPrefix(value, valuePrefix) }, nil
	}
	for _, rule := range []string{"encrypted_regex", "unencrypted_regex", "encrypted_suffix", "unencrypted_suffix"} {
		pattern := metadata[rule]
		if pattern == "" {
			continue
		}
		if strings.HasSuffix(rule, "suffix") {
			pattern = regexp.QuoteMeta(pattern) + "$"
		}
		keys, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("sops.%s is not a regular expression", rule)
		}
		selects := strings.HasPrefix(rule, "encrypted")
		return func(path []string, _ string) bool { return slices.ContainsFunc(path, keys.MatchString) == selects }, nil
	}
	return func(path []string, _ string) bool {
		return !slices.ContainsFunc(path, func(key string) bool { return strings.HasSuffix(key, "_unencrypted") })
	}, nil
}
