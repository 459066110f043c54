package signature

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// KeysConfigMap holds the GPG keys that projects may name.
const KeysConfigMap = "argocd-gpg-keys-cm"

// clockSkew is how far ahead a signer's clock may be.
const clockSkew = 5 * time.Minute

// Keyring holds GPG public keys. It never changes, and nil holds none.
type Keyring struct {
	keys openpgp.EntityList
	// unreadable names the entries that hold no key.
	unreadable []string
	digest     [32]byte
}

// NewKeyring reads keys in armour. An entry that cannot be read costs only its own key.
func NewKeyring(entries map[string]string) *Keyring {
	k := &Keyring{digest: sha256.Sum256(fmt.Appendf(nil, "%q", entries))}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		keys, err := openpgp.ReadArmoredKeyRing(strings.NewReader(entries[name]))
		if err != nil {
			k.unreadable = append(k.unreadable, name)
		}
		k.keys = append(k.keys, keys...)
	}
	return k
}

// Unreadable names the entries that hold no key.
func (k *Keyring) Unreadable() []string { return k.unreadable }

func (k *Keyring) sum() (digest [32]byte) {
	if k != nil {
		digest = k.digest
	}
	return digest
}

func (s Signers) verifyGPG(signed Signed, now time.Time) error {
	issuer, err := issuerOf(signed.Signature)
	if err != nil {
		return err
	}
	ring := s.GPG
	if ring == nil {
		ring = &Keyring{}
	}
	by := fmt.Sprintf("is signed with the GPG key %016X", issuer)
	candidates := ring.keys.KeysById(issuer)
	if len(candidates) == 0 && len(ring.unreadable) > 0 {
		return fmt.Errorf("%s, which is not in ConfigMap %s; these entries there hold no readable key: %s", by, KeysConfigMap, strings.Join(ring.unreadable, ", "))
	} else if len(candidates) == 0 {
		return fmt.Errorf("%s, which is not in ConfigMap %s", by, KeysConfigMap)
	}
	var trusted openpgp.EntityList
	for _, key := range candidates {
		if key.Entity.Revoked(now) || key.Revoked(now) {
			return fmt.Errorf("%s, which is revoked", by)
		}
		if s.names(key.PublicKey) || s.names(key.Entity.PrimaryKey) {
			trusted = append(trusted, key.Entity)
		}
	}
	if len(trusted) == 0 {
		return fmt.Errorf("%s, which the project does not allow", by)
	}
	config := &packet.Config{Time: func() time.Time { return now.Add(clockSkew) }}
	_, err = openpgp.CheckArmoredDetachedSignature(trusted, bytes.NewReader(signed.Payload), bytes.NewReader(signed.Signature), config)
	switch {
	case errors.Is(err, pgperrors.ErrKeyExpired):
		return fmt.Errorf("%s, which has expired", by)
	case errors.Is(err, pgperrors.ErrKeyRevoked):
		return fmt.Errorf("%s, which is revoked", by)
	case err != nil:
		return fmt.Errorf("%s, but the signature is not valid: %w", by, err)
	}
	return nil
}

func issuerOf(signature []byte) (uint64, error) {
	block, err := armor.Decode(bytes.NewReader(signature))
	if err != nil {
		return 0, errMalformed
	}
	first, err := packet.Read(block.Body)
	if parsed, ok := first.(*packet.Signature); err == nil && ok && parsed.IssuerKeyId != nil {
		return *parsed.IssuerKeyId, nil
	}
	return 0, errMalformed
}

// names reports whether the project lists a key. An ID of fewer than 16 digits is easy to forge, and names none.
func (s Signers) names(key *packet.PublicKey) bool {
	return slices.ContainsFunc(s.Keys, func(name string) bool {
		name = strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(name, " ", "")), "0X")
		return name == fmt.Sprintf("%016X", key.KeyId) || name == fmt.Sprintf("%X", key.Fingerprint)
	})
}
