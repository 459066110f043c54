package backup

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"filippo.io/age"
)

const secretKeyPrefix = "AGE-SECRET-KEY-"

// IsSecretKey reports whether a text holds a secret key of age, and so must be in no message.
func IsSecretKey(text string) bool { return strings.Contains(strings.ToUpper(text), secretKeyPrefix) }

// ParseRecipients reads public keys of age, with comments after #. Its errors quote nothing.
func ParseRecipients(text string) (recipients []age.Recipient, err error) {
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			parsed, err := age.ParseRecipients(strings.NewReader(word))
			if err != nil && strings.Contains(text, "\n") {
				return nil, fmt.Errorf("line %d %s", i+1, whyNoRecipient(word))
			} else if err != nil {
				return nil, errors.New("it " + whyNoRecipient(word))
			}
			recipients = append(recipients, parsed...)
		}
	}
	if len(recipients) == 0 {
		return nil, errors.New("it holds no public key")
	}
	return recipients, nil
}

func whyNoRecipient(word string) string {
	switch {
	case IsSecretKey(word):
		return "is a secret key; give its public key, which age-keygen -y prints"
	case strings.HasPrefix(word, "ssh-"):
		return "is an SSH key; give a public key of age, which starts with age1"
	}
	return "is not a whole public key as age-keygen makes them, which starts with age1"
}

// Keys are what a backup may be opened with.
type Keys struct {
	Identities []age.Identity
	// Passphrase is called only for a backup that has one. It may be nil.
	Passphrase func() (string, error)
}

const (
	ageStart        = "age-encryption.org/"
	passphraseStart = ageStart + "v1\n-> scrypt "
)

func (k Keys) decrypt(r *bufio.Reader) (io.Reader, error) {
	identities, mismatch := k.Identities, "none of the given keys opens it"
	switch locked := startsWith(r, passphraseStart); {
	case locked && k.Passphrase == nil:
		return nil, errors.New("it is encrypted with a passphrase; give that with --passphrase-file")
	case locked:
		passphrase, err := k.Passphrase()
		if err != nil {
			return nil, err
		}
		identity, err := age.NewScryptIdentity(passphrase)
		if err != nil {
			return nil, err
		}
		identities, mismatch = []age.Identity{identity}, "the passphrase is wrong"
	case len(identities) == 0:
		return nil, errors.New("it is encrypted to public keys; give the file of one's secret key with --identity")
	}
	plain, err := age.Decrypt(r, identities...)
	if _, shut := errors.AsType[*age.NoIdentityMatchError](err); shut {
		return nil, errors.New(mismatch)
	} else if err != nil {
		return nil, errDamaged
	}
	return plain, nil
}
