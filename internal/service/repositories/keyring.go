package repositories

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/moorcd/moor/internal/rpc"
)

// keysIn reads a ConfigMap's entries as the check of a signature does. One may hold any number of keys, under any name.
func keysIn(data map[string]string) (all openpgp.EntityList) {
	for _, name := range slices.Sorted(maps.Keys(data)) {
		keys, _ := openpgp.ReadArmoredKeyRing(strings.NewReader(data[name]))
		all = append(all, keys...)
	}
	return all
}

func named(name string) func(*openpgp.Entity) bool {
	name = strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(name, " ", "")), "0X")
	return func(key *openpgp.Entity) bool {
		described := describeKey(key)
		return name == described.KeyID || name == described.Fingerprint
	}
}

func describeKey(key *openpgp.Entity) rpc.GPGKey {
	primary := key.PrimaryKey
	described := rpc.GPGKey{KeyID: fmt.Sprintf("%016X", primary.KeyId), Fingerprint: fmt.Sprintf("%X", primary.Fingerprint)}
	if identity := key.PrimaryIdentity(); identity != nil {
		described.Owner = identity.Name
	}
	bits, _ := primary.BitLength()
	switch curve, err := primary.Curve(); {
	case primary.PubKeyAlgo == packet.PubKeyAlgoDSA:
		described.SubType = fmt.Sprint("dsa", bits)
	case err != nil:
		described.SubType = fmt.Sprint("rsa", bits)
	default:
		described.SubType = strings.ToLower(strings.Replace(string(curve), "Curve", "ed", 1))
	}
	return described
}

// armoured writes only the public parts of keys.
func armoured(keys ...*openpgp.Entity) (string, error) {
	var text strings.Builder
	w, err := armor.Encode(&text, openpgp.PublicKeyType, nil)
	if err != nil {
		return "", err
	}
	for _, key := range keys {
		if err := key.Serialize(w); err != nil {
			return "", err
		}
	}
	err = w.Close()
	return text.String() + "\n", err
}

// readPublicKeys reads every block of a text.
func readPublicKeys(text string) (all openpgp.EntityList, err error) {
	const begin = "-----BEGIN PGP "
	for i, block := range strings.Split(text, begin)[1:] {
		keys, err := openpgp.ReadArmoredKeyRing(strings.NewReader(begin + block))
		switch {
		case strings.HasPrefix(block, "PRIVATE"), slices.ContainsFunc(keys, func(key *openpgp.Entity) bool { return key.PrivateKey != nil }):
			return nil, rpc.Errorf(rpc.InvalidArgument, "the data holds a private key; give only the public one, from gpg --armor --export")
		case err != nil:
			return nil, rpc.Errorf(rpc.InvalidArgument, "block %d of the data is not a GPG public key: %w", i+1, err)
		}
		all = append(all, keys...)
	}
	if len(all) == 0 {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the data holds no GPG public key in ASCII armour; get one from gpg --armor --export")
	}
	return all, nil
}

// addKeys stores each key under its ID, as Argo CD demands.
func addKeys(data map[string]string, keys openpgp.EntityList, upsert bool) (*rpc.GPGKeysCreated, error) {
	result, known := &rpc.GPGKeysCreated{Created: &rpc.GPGKeyList{Items: []rpc.GPGKey{}}}, keysIn(data)
	for _, key := range keys {
		described := describeKey(key)
		if slices.ContainsFunc(known, named(described.KeyID)) {
			if !upsert {
				result.Skipped = append(result.Skipped, described.KeyID)
				continue
			}
			if err := removeKey(data, described.KeyID); err != nil {
				return nil, err
			}
		}
		// The entry of that name may hold other keys.
		text, err := armoured(append(keysIn(map[string]string{"": data[described.KeyID]}), key)...)
		if err != nil {
			return nil, fmt.Errorf("key %s: %w", described.KeyID, err)
		}
		data[described.KeyID], known, result.Created.Items = text, append(known, key), append(result.Created.Items, described)
	}
	return result, nil
}

// removeKey takes a key out of every entry that holds it.
func removeKey(data map[string]string, name string) (err error) {
	for entry, text := range data {
		keys := keysIn(map[string]string{entry: text})
		switch others := slices.DeleteFunc(slices.Clone(keys), named(name)); len(others) {
		case len(keys):
		case 0:
			delete(data, entry)
		default:
			if data[entry], err = armoured(others...); err != nil {
				return fmt.Errorf("entry %s: %w", entry, err)
			}
		}
	}
	return nil
}
