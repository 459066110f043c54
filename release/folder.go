package main

import (
	"crypto"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moorcd/moor/internal/signature/image"
)

const (
	checksumsFile = "SHA256SUMS"
	signatureFile = checksumsFile + ".sig"
)

// folder holds the options that the image and the archives share, and writes their files.
type folder struct {
	root, version, keyFile string
	// key is nil if nothing is to be signed.
	key crypto.Signer
}

func (f *folder) bind(flags *flag.FlagSet) {
	flags.StringVar(&f.root, "out", filepath.Join("bin", "release"), "`folder` that gets a folder for each version")
	flags.StringVar(&f.version, "version", "", "`version` to stamp (default: what Go takes from Git)")
	flags.StringVar(&f.keyFile, "key", "", "`file` of the private key to sign with")
}

// check finds what is wrong with the options before minutes are spent on a build.
func (f *folder) check() (err error) {
	if err = checkVersion(f.version); err == nil && f.keyFile != "" {
		f.key, err = readKey(f.keyFile, os.Getenv(passwordVariable))
	}
	return err
}

// write adds files to the folder of a version, and lists all that is there in its checksums.
func (f *folder) write(out io.Writer, version string, files map[string][]byte) error {
	dir := filepath.Join(f.root, version)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// A signature of the earlier list would not hold.
	if err := os.Remove(filepath.Join(dir, signatureFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	sums, err := checksums(dir)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, checksumsFile), sums, 0o644); err != nil {
		return err
	}
	if f.key == nil {
		say(out, "Wrote %s, not signed:\n%s", dir, sums)
		return nil
	}
	signature, err := image.SignBytes(f.key, sums)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, signatureFile), base64.StdEncoding.AppendEncode(nil, signature), 0o644); err != nil {
		return err
	}
	say(out, "Wrote %s, signed:\n%s", dir, sums)
	return nil
}

// checksums returns what sha256sum prints of the release's files.
func checksums(dir string) (sums []byte, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() || !strings.HasPrefix(entry.Name(), "moor_") {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), entry.Name())
	}
	return sums, nil
}
