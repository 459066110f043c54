package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"
)

// recipientsOrOwn returns the recipients that the flags name or, if there are none, that of the user's own key, with its file.
func (o *backupOptions) recipientsOrOwn(streams Streams) (recipients []age.Recipient, keyFile string, err error) {
	if len(o.recipients)+len(o.recipientFiles) > 0 || o.askPassphrase || o.passphraseFile != "" {
		recipients, err = o.readRecipients(streams)
		return recipients, "", err
	}
	home, err := os.UserHomeDir()
	if err != nil && os.Getenv("XDG_CONFIG_HOME") == "" {
		return nil, "", fmt.Errorf("there is no folder to keep a key in (%w); give --recipient", err)
	}
	keyFile = filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "moor", "backup.key")
	text, err := os.ReadFile(keyFile)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = createKey(keyFile)
	}
	if err != nil {
		return nil, "", err
	}
	if identities, err := age.ParseIdentities(bytes.NewReader(text)); err == nil {
		if own, is := identities[0].(*age.X25519Identity); is {
			return []age.Recipient{own.Recipient()}, keyFile, nil
		}
	}
	return nil, "", fmt.Errorf("%s holds no secret key of age; move it away, or give --recipient", keyFile)
}

// createKey never replaces a key: earlier backups would be lost with it.
func createKey(name string) ([]byte, error) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, "# public key: %s\n%s\n", identity.Recipient(), identity)
	_, err = file.Write(text)
	return text, errors.Join(err, file.Sync(), file.Close())
}
