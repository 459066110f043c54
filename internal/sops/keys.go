package sops

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
)

const keyBytes = 32

// wrappedKey matches the metadata key of a wrapped data key. Its groups are the key group and the kind of master key.
var wrappedKey = regexp.MustCompile(`^(?:key_groups__list_(\d+)__map_)?([a-z_]+)__list_\d+__map_enc$`)

// dataKey unwraps the key of a file's values. With several key groups, each holds a Shamir share of it.
func dataKey(metadata map[string]string, keyFile string) ([]byte, error) {
	identities, err := ParseIdentities(keyFile)
	if err != nil {
		return nil, err
	}
	shares := map[string][]byte{} // By key group; nil for one that stays shut.
	var recipients, others []string
	for _, field := range slices.Sorted(maps.Keys(metadata)) {
		match := wrappedKey.FindStringSubmatch(field)
		if match == nil {
			continue
		}
		group, kind := match[1], match[2]
		share := shares[group]
		if kind != "age" {
			others = append(others, kind)
		} else if recipients = append(recipients, metadata[strings.TrimSuffix(field, "enc")+"recipient"]); share == nil {
			share = unwrap(metadata[field], identities)
		}
		shares[group] = share
	}
	opened := slices.DeleteFunc(slices.Collect(maps.Values(shares)), func(share []byte) bool { return share == nil })
	needed, _ := strconv.Atoi(metadata["shamir_threshold"]) // Absent means all.
	if needed < 2 {
		needed = len(shares)
	}
	switch {
	case len(opened) == 0:
		return nil, fmt.Errorf("none of the age keys opens it: %s", describe(recipients, others))
	case len(shares) == 1:
		return opened[0], nil
	case len(opened) < needed:
		return nil, fmt.Errorf("the age keys open %d of its key groups and %d are needed: %s", len(opened), needed, describe(recipients, others))
	}
	return combine(opened)
}

func describe(recipients, others []string) string {
	description := "it has no age recipient"
	if len(recipients) > 0 {
		description = "its age recipients are " + strings.Join(recipients, ", ")
	}
	if len(others) > 0 {
		slices.Sort(others)
		description += "; Moor does not use its " + strings.Join(slices.Compact(others), ", ") + " keys"
	}
	return description
}

// ParseIdentities reads a key file by line, because age's own errors may quote it.
// It passes over the identities of age plugins, which need a program.
func ParseIdentities(keyFile string) ([]age.Identity, error) {
	var identities []age.Identity
	for i, line := range strings.Split(string(normalise([]byte(keyFile))), "\n") {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			if strings.HasPrefix(word, "AGE-PLUGIN-") {
				continue
			}
			parsed, err := age.ParseIdentities(strings.NewReader(word))
			if err != nil {
				return nil, fmt.Errorf("line %d of the age keys is neither a comment nor a valid AGE-SECRET-KEY", i+1)
			}
			identities = append(identities, parsed...)
		}
	}
	if len(identities) == 0 {
		return nil, errors.New("the age keys hold no AGE-SECRET-KEY")
	}
	return identities, nil
}

// unwrap returns nil unless one of the identities opens the armored key.
func unwrap(armored string, identities []age.Identity) []byte {
	opened, err := age.Decrypt(armor.NewReader(strings.NewReader(armored)), identities...)
	if err != nil {
		return nil
	}
	key, err := io.ReadAll(opened)
	if err != nil {
		return nil
	}
	return key
}

// combine interpolates Shamir shares at zero. A share is a y for each byte of the key, then its x.
func combine(shares [][]byte) ([]byte, error) {
	if slices.ContainsFunc(shares, func(share []byte) bool { return len(share) != keyBytes+1 }) {
		return nil, errors.New("one of its key groups is damaged")
	}
	key := make([]byte, keyBytes)
	for i, share := range shares {
		weight := byte(1)
		for j, other := range shares {
			if i != j {
				weight = multiply(weight, multiply(other[keyBytes], invert(share[keyBytes]^other[keyBytes])))
			}
		}
		for k := range key {
			key[k] ^= multiply(share[k], weight)
		}
	}
	return key, nil
}

// multiply works in AES's field GF(2^8), without branching on its operands.
func multiply(a, b byte) (product byte) {
	for range 8 {
		product ^= -(b & 1) & a
		a, b = a<<1^-(a>>7)&0x1b, b>>1
	}
	return product
}

// invert returns a^254, which is 1/a.
func invert(a byte) byte {
	inverse := byte(1)
	for range 7 {
		a = multiply(a, a)
		inverse = multiply(inverse, a)
	}
	return inverse
}
